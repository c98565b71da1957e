#include "places/descriptor.h"

#include <cmath>
#include <numbers>
#include <opencv2/imgproc.hpp>

namespace sigmaslam {
namespace {

constexpr int kSamples = 64;
constexpr double kRadius = 13;  // px
constexpr int kMargin = static_cast<int>(kRadius * Describer::kLargestScale) + 2;

using Samples = Eigen::Array<float, kSamples, 1>;

struct Pattern {
  Samples x;
  Samples y;
};

/// A sunflower's spiral, a little denser in the middle.
const Pattern& pattern() {
  static const Pattern spiral = [] {
    Pattern made;
    for (int i = 0; i < kSamples; ++i) {
      const double radius = kRadius * std::pow((i + 0.5) / kSamples, 0.6);
      const double angle = 2 * std::numbers::pi * i / (std::numbers::phi * std::numbers::phi);
      made.x[i] = static_cast<float>(radius * std::cos(angle));
      made.y[i] = static_cast<float>(radius * std::sin(angle));
    }
    return made;
  }();
  return spiral;
}

/// The pattern's x axis lies along `axis`, whose length is its scale.
Samples sample(const cv::Mat1b& picture, const Eigen::Vector2f& centre,
               const Eigen::Vector2f& axis) {
  const auto& [x, y] = pattern();
  using Indices = Eigen::Array<int, kSamples, 1>;
  const Indices columns = (centre.x() + 0.5F + axis.x() * x - axis.y() * y).cast<int>();
  const Indices rows = (centre.y() + 0.5F + axis.y() * x + axis.x() * y).cast<int>();
  Samples samples;
  for (int i = 0; i < kSamples; ++i) samples[i] = picture(rows[i], columns[i]);
  return samples;
}

}  // namespace

Describer::Describer(const cv::Mat1b& picture) {
  cv::Mat1b blurred;
  cv::GaussianBlur(picture, blurred, {5, 5}, 0);
  cv::copyMakeBorder(blurred, smooth_, kMargin, kMargin, kMargin, kMargin, cv::BORDER_REPLICATE);
}

Descriptor Describer::describe(const Vec2& pixel, double scale) const {
  const Eigen::Vector2f centre = (pixel.array() + kMargin).cast<float>();
  const auto length = static_cast<float>(scale);
  Samples upright = sample(smooth_, centre, {length, 0});
  upright -= upright.mean();
  const Eigen::Vector2f brightest((upright * pattern().x).sum(), (upright * pattern().y).sum());
  const Samples turned = sample(smooth_, centre, length * brightest.normalized());

  // On the spiral, samples a Fibonacci number apart are neighbours. Distant pairs would mostly
  // repeat which side is the brighter, which the turn has made the same for all points.
  constexpr std::array<int, 4> kSteps{5, 8, 13, 21};
  Descriptor descriptor{};
  for (std::size_t word = 0; word < descriptor.size(); ++word) {
    for (int i = 0; i < kSamples; ++i) {
      descriptor[word] |= std::uint64_t{turned[i] < turned[(i + kSteps[word]) % kSamples]} << i;
    }
  }
  return descriptor;
}

}  // namespace sigmaslam
