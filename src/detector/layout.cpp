#include "detector/layout.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.h"

namespace sigmaslam {
namespace {

using Kind = Layout::Kind;

constexpr std::int64_t kMaxFinalRows = 1000;

/// The first output of floats with `rank` axes and a batch of one that `fits`.
template <class Fits>
std::optional<std::size_t> find_output(std::span<const Tensor> outputs, std::size_t rank,
                                       Fits fits) {
  const auto found = std::ranges::find_if(outputs, [&](const Tensor& output) {
    return output.values.index() == 0 && output.shape.size() == rank && output.shape[0] == 1 &&
           fits(output.shape);
  });
  return found == outputs.end() ? std::nullopt : std::optional(found - outputs.begin());
}

std::optional<Layout> detr_layout(std::span<const Tensor> outputs, const ClassNames& classes) {
  const auto count = static_cast<std::int64_t>(classes.size());
  const auto is_named_logits = [&](const TensorShape& shape) {
    return std::ranges::any_of(outputs, [&](const Tensor& output) {
      return &output.shape == &shape && output.name.ends_with("logits");
    });
  };
  // With three or four classes the logits have the boxes' shape, and only their name tells.
  const auto boxes = find_output(outputs, 3, [&](const TensorShape& shape) {
    return shape[2] == 4 && !is_named_logits(shape);
  });
  if (!boxes) return std::nullopt;
  const TensorShape& of_boxes = outputs[*boxes].shape;
  const auto logits = find_output(outputs, 3, [&](const TensorShape& shape) {
    return &shape != &of_boxes && shape[1] == of_boxes[1] &&
           (shape[2] == count || shape[2] == count + 1);
  });
  if (!logits) return std::nullopt;
  return Layout{outputs[*logits].shape[2] == count ? Kind::kDetrSigmoid : Kind::kDetrSoftmax,
                classes, *logits, *boxes};
}

std::optional<Layout> table_layout(std::span<const Tensor> outputs, cv::Size input,
                                   const ClassNames& classes) {
  const auto table = find_output(outputs, 3, [](const TensorShape& /*shape*/) { return true; });
  if (!table) return std::nullopt;
  Layout layout{.classes = classes, .table = *table, .boxes = *table};
  if (outputs.size() == 2) {
    layout.prototypes =
        find_output(outputs, 4, [](const TensorShape& shape) { return shape[2] * shape[3] > 0; });
  }
  const std::int64_t weights = layout.prototypes ? outputs[*layout.prototypes].shape[1] : 0;
  const std::int64_t plain = 4 + static_cast<std::int64_t>(classes.size()) + weights;
  const std::int64_t rows = outputs[*table].shape[1];
  const std::int64_t columns = outputs[*table].shape[2];
  std::int64_t cells = 0;
  for (const int stride : kYoloStrides) cells += (input / stride).area();

  if (columns == 6 + weights && rows <= kMaxFinalRows && rows != cells && rows != 3 * cells) {
    layout.kind = Kind::kYoloFinal;
  } else if (rows == plain && (columns == cells || columns > plain + 1)) {
    layout.is_transposed = true;
  } else if (columns == plain + 1) {
    layout.kind = rows == cells ? Kind::kYoloGrid : Kind::kYoloObjectness;
  } else if (columns == plain) {
    layout.kind = rows == cells || rows > kMaxFinalRows ? Kind::kYolo : Kind::kDetrPacked;
  } else {
    return std::nullopt;
  }
  return layout;
}

}  // namespace

Layout layout_of(std::span<const Tensor> outputs, cv::Size input,
                 const std::optional<ClassNames>& classes) {
  const ClassNames names = classes.value_or(ClassNames());
  std::optional<Layout> layout = detr_layout(outputs, names);
  if (!layout && !classes) layout = detr_layout(outputs, ClassNames::coco_categories());
  if (!layout) layout = table_layout(outputs, input, names);
  if (layout) return *layout;
  std::vector<std::string> shapes;
  for (const Tensor& output : outputs) {
    shapes.push_back(fmt::format("{} {}", output.name, output.shape));
  }
  throw InputError(fmt::format(
      "its outputs ({}) are those of no DETR or YOLO detector with {} classes. If it has another "
      "number of classes, name them with --classes",
      fmt::join(shapes, ", "), names.size()));
}

}  // namespace sigmaslam
