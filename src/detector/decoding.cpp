#include "detector/decoding.h"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

#include "io/detection_mask.h"

namespace sigmaslam {
namespace {

using Kind = Layout::Kind;
using Table = Eigen::Map<const Eigen::ArrayXXf, 0, Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>>;

constexpr std::size_t kMaxBoxes = 300;
constexpr double kSameClassOverlap = 0.5;  // intersection over union
constexpr double kAnyOverlap = 0.85;
constexpr float kLeastClassScore = 0.01F;

/// One row for each proposal.
Table table_of(const Tensor& tensor, bool is_transposed) {
  const std::int64_t outer = tensor.shape[1];
  const std::int64_t inner = tensor.shape[2];
  return is_transposed ? Table(tensor.floats().data(), inner, outer, {inner, 1})
                       : Table(tensor.floats().data(), outer, inner, {1, inner});
}

Eigen::ArrayXf scores_of(const Table& table, Eigen::Index row, const Layout& layout) {
  const auto count = static_cast<Eigen::Index>(layout.classes.size());
  const auto values = table.row(row).transpose();
  switch (layout.kind) {
    case Kind::kDetrSoftmax: {
      const Eigen::ArrayXf odds = (values - values.maxCoeff()).exp();
      return odds.head(count) / odds.sum();
    }
    case Kind::kDetrSigmoid:
      return 1 / (1 + (-values).exp());
    case Kind::kYoloObjectness:
    case Kind::kYoloGrid:
      return values[4] * values.segment(5, count);
    case Kind::kYoloFinal: {
      Eigen::ArrayXf scores = Eigen::ArrayXf::Zero(count);
      if (values[5] >= 0 && values[5] < static_cast<float>(count)) {
        scores[static_cast<Eigen::Index>(values[5])] = values[4];
      }
      return scores;
    }
    default:
      return values.segment(4, count);
  }
}

/// The centre and the size, from their offsets in a cell of the grids.
Eigen::Array4d from_grid(const Eigen::Array4d& box, int cell, cv::Size input) {
  for (const int stride : kYoloStrides) {
    const cv::Size grid = input / stride;
    if (cell < grid.area()) {
      const auto [row, column] = std::div(cell, grid.width);
      return stride *
             Eigen::Array4d(box[0] + column, box[1] + row, std::exp(box[2]), std::exp(box[3]));
    }
    cell -= grid.area();
  }
  return Eigen::Array4d::Zero();
}

cv::Rect2d box_of(const Table& boxes, Eigen::Index row, const Layout& layout, cv::Size input) {
  Eigen::Array4d box = boxes.row(row).head<4>().transpose().cast<double>();
  if (layout.kind == Kind::kYoloFinal) return {box[0], box[1], box[2] - box[0], box[3] - box[1]};
  if (layout.kind == Kind::kYoloGrid) box = from_grid(box, static_cast<int>(row), input);
  if (layout.is_detr()) box *= Eigen::Array4d(input.width, input.height, input.width, input.height);
  return {box[0] - box[2] / 2, box[1] - box[3] / 2, box[2], box[3]};
}

struct Proposal {
  Eigen::Index row = 0;
  Eigen::Index label = 0;
  float score = 0;
  cv::Rect2d box;
};

bool repeats(const Proposal& a, const Proposal& b, const Layout& layout) {
  const double shared = (a.box & b.box).area();
  // These models have learned not to repeat themselves, so what overlaps is a neighbour.
  const bool is_pruned = layout.is_detr() || layout.kind == Kind::kYoloFinal;
  const double most = a.label == b.label && !is_pruned ? kSameClassOverlap : kAnyOverlap;
  return shared > most * (a.box.area() + b.box.area() - shared);
}

cv::Mat1b mask_of(const Proposal& proposal, const Table& table, const Tensor& prototypes,
                  cv::Size input) {
  const std::int64_t count = prototypes.shape[1];
  const std::int64_t height = prototypes.shape[2];
  const std::int64_t width = prototypes.shape[3];
  const Eigen::Map<const Eigen::ArrayXXf> planes(prototypes.floats().data(), height * width, count);
  const auto weights = table.row(proposal.row).tail(count);
  return sample_mask(proposal.box, [&](cv::Point2d point) {
    const auto cell = [](double share, std::int64_t size) {
      return std::min(static_cast<std::int64_t>(share * size), size - 1);
    };
    const auto at =
        cell(point.y / input.height, height) * width + cell(point.x / input.width, width);
    return (planes.row(at) * weights).sum() > 0;
  });
}

}  // namespace

std::vector<Detection> decode_outputs(std::span<const Tensor> outputs, const Layout& layout,
                                      cv::Size input, double min_score) {
  const Table table = table_of(outputs[layout.table], layout.is_transposed);
  const Table boxes = table_of(outputs[layout.boxes], layout.is_transposed);
  std::vector<Proposal> proposals;
  for (Eigen::Index row = 0; row < table.rows(); ++row) {
    Proposal proposal{row};
    proposal.score = scores_of(table, row, layout).maxCoeff(&proposal.label);
    if (!(proposal.score >= min_score) || !layout.classes.name(proposal.label)) continue;
    const cv::Rect2d box = box_of(boxes, row, layout, input);
    if (!std::isfinite(box.x + box.y + box.area())) continue;
    proposal.box = box & cv::Rect2d({}, cv::Size2d(input));
    if (!proposal.box.empty()) proposals.push_back(proposal);
  }
  std::ranges::stable_sort(proposals, std::greater(), &Proposal::score);

  std::vector<Proposal> kept;
  std::vector<Detection> detections;
  for (const Proposal& next : proposals) {
    if (kept.size() == kMaxBoxes) break;
    if (std::ranges::any_of(kept,
                            [&](const Proposal& old) { return repeats(old, next, layout); })) {
      continue;
    }
    kept.push_back(next);
    Detection detection{
        next.box.x, next.box.y, next.box.br().x, next.box.br().y, *layout.classes.name(next.label),
        next.score};
    const Eigen::ArrayXf scores = scores_of(table, next.row, layout);
    for (Eigen::Index label = 0; label < scores.size(); ++label) {
      const auto name = layout.classes.name(label);
      if (name && scores[label] >= kLeastClassScore) detection.class_scores[*name] = scores[label];
    }
    if (layout.prototypes)
      detection.mask = mask_of(next, table, outputs[*layout.prototypes], input);
    detections.push_back(std::move(detection));
  }
  return detections;
}

}  // namespace sigmaslam
