#include "objects/look.h"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

namespace sigmaslam {
namespace {

constexpr int kHalf = kPictureLookLength / 2;
constexpr int kLightnessBins = 8;
constexpr int kChromaBins = (kHalf - kLightnessBins) / 2;
constexpr float kChromaRange = 48;  // a and b of most things lie within this of grey
constexpr int kGradientSide = 26;   // px, with a border of one
constexpr int kDirections = kHalf / 4;
constexpr float kNoiseGradient = 4;  // grey levels; keeps a plain surface's histogram even

/// `place` runs from 0 to 1 over the bins. The vote is shared between the two nearest.
void vote(Eigen::Ref<Eigen::ArrayXf> bins, float place, float weight) {
  const auto last = static_cast<float>(bins.size() - 1);
  const float at = std::clamp(place, 0.0F, 1.0F) * last;
  const float low = std::min(std::floor(at), last - 1);
  bins[static_cast<int>(low)] += weight * (1 - (at - low));
  bins[static_cast<int>(low) + 1] += weight * (at - low);
}

Eigen::ArrayXf colour_histograms(const cv::Mat3b& thumbnail, std::span<const Vec2> places) {
  const auto pixel_of = [](double place, int size) {
    return std::clamp(static_cast<int>(0.5 * (place + 1) * size), 0, size - 1);
  };
  cv::Mat3b colours(1, static_cast<int>(places.size()));
  std::ranges::transform(places, colours.begin(), [&](const Vec2& place) {
    return thumbnail(pixel_of(place.y(), thumbnail.rows), pixel_of(place.x(), thumbnail.cols));
  });
  cv::cvtColor(colours, colours, cv::COLOR_RGB2Lab);
  const auto chroma = [](float byte) { return 0.5F + 0.5F * (byte - 128) / kChromaRange; };
  Eigen::ArrayXf bins = Eigen::ArrayXf::Zero(kHalf);
  for (const cv::Vec3f lab : colours) {
    vote(bins.head(kLightnessBins), lab[0] / 255, 1);
    vote(bins.segment(kLightnessBins, kChromaBins), chroma(lab[1]), 1);
    vote(bins.tail(kChromaBins), chroma(lab[2]), 1);
  }
  return bins / bins.sum();
}

Eigen::ArrayXf gradient_histograms(const cv::Mat3b& thumbnail) {
  cv::Mat1b grey;
  cv::cvtColor(thumbnail, grey, cv::COLOR_RGB2GRAY);
  cv::resize(grey, grey, {kGradientSide, kGradientSide});
  constexpr float kQuarterPixels = 0.25F * kGradientSide * kGradientSide;
  // The last row is the first direction again.
  Eigen::Array<float, kDirections + 1, 4> bins = decltype(bins)::Zero();
  for (int y = 1; y + 1 < kGradientSide; ++y) {
    for (int x = 1; x + 1 < kGradientSide; ++x) {
      const auto dx = static_cast<float>(grey(y, x + 1) - grey(y, x - 1));
      const auto dy = static_cast<float>(grey(y + 1, x) - grey(y - 1, x));
      const float half_turns = cv::fastAtan2(dy, dx) / 180;
      vote(bins.col(2 * (2 * y / kGradientSide) + 2 * x / kGradientSide),
           half_turns - std::floor(half_turns), std::sqrt(dx * dx + dy * dy));
    }
  }
  bins.row(0) += bins.row(kDirections);
  const Eigen::ArrayXf all =
      bins.topRows<kDirections>().reshaped() + kNoiseGradient * kQuarterPixels / kDirections;
  return all / all.sum();
}

}  // namespace

cv::Mat3b thumbnail_of(const PixelBox& box, const View& picture) {
  const cv::Mat source = picture.colour.empty() ? cv::Mat(picture.grey) : cv::Mat(picture.colour);
  const auto pixel_of = [&](const Vec2& point) {
    return cv::Point(std::clamp(cvRound(point.x()), 0, source.cols - 1),
                     std::clamp(cvRound(point.y()), 0, source.rows - 1));
  };
  const cv::Rect region(pixel_of(box.min()), pixel_of(box.max()) + cv::Point(1, 1));
  const double scale =
      std::min(1.0, 1.0 * Thumbnail::kSide / std::max(region.width, region.height));
  const cv::Size size(std::max(1, cvRound(scale * region.width)),
                      std::max(1, cvRound(scale * region.height)));
  // Averaging a large box whole would cost more than the rest of its update.
  cv::Mat small;
  cv::resize(source(region), small, scale < 0.5 ? size * 2 : size);
  cv::resize(small, small, size, 0, 0, cv::INTER_AREA);
  if (small.channels() == 1) cv::cvtColor(small, small, cv::COLOR_GRAY2RGB);
  return small;
}

LookVector look_of_picture(const cv::Mat3b& thumbnail, std::span<const Vec2> places) {
  Eigen::ArrayXf shares(kPictureLookLength);
  shares << colour_histograms(thumbnail, places), gradient_histograms(thumbnail);
  return {LookVector::Kind::kPicture, (0.5F * shares).sqrt()};
}

LookVector look_of_embedding(std::span<const float> embedding) {
  const Eigen::VectorXd values =
      Eigen::Map<const Eigen::VectorXf>(embedding.data(), std::ssize(embedding)).cast<double>();
  if (values.isZero(0)) return {};
  return {LookVector::Kind::kEmbedding, values.normalized().cast<float>()};
}

}  // namespace sigmaslam
