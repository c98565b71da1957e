#include "sim/texture.h"

#include <opencv2/imgproc.hpp>

#include "sim/streams.h"

namespace sigmaslam::sim {
namespace {

constexpr int kSide = 2048;  // longer than a wall, so that no wall repeats itself
constexpr int kMidGrey = 128;

/// Noise about mid grey with the same energy in each octave, as natural surfaces have.
cv::Mat1b fractal_noise(int side, double amplitude, Random& random) {
  cv::Mat1f sum(4, 4, kMidGrey);
  while (sum.rows < side) {
    for (float& value : sum) value += static_cast<float>(random.uniform(-amplitude, amplitude));
    cv::resize(sum, sum, {}, 2, 2, cv::INTER_CUBIC);
  }
  return sum;
}

/// Polygons and ellipses of sizes from a radius of `largest` down. Those of each octave cover the
/// same area.
void scatter_shapes(cv::Mat1b& image, int largest, double coverage, Random& random) {
  constexpr int kMinRadius = 3;
  for (int radius = largest; radius >= kMinRadius; radius /= 2) {
    const auto count = static_cast<int>(coverage * image.rows * image.cols / (2 * radius * radius));
    for (int i = 0; i < count; ++i) {
      const int corners = random.chance(0.2) ? 12 : 3 + random.below(2);
      const cv::Point2d centre(random.uniform(0, image.cols), random.uniform(0, image.rows));
      const double turn = random.uniform(0, 2 * CV_PI);
      const cv::Point2d axis =
          cv::Point2d(std::cos(turn), std::sin(turn)) * radius * random.uniform(0.8, 1.6);
      const cv::Point2d across = cv::Point2d(-axis.y, axis.x) * random.uniform(0.3, 1);
      std::array<cv::Point, 12> outline;
      for (int corner = 0; corner < corners; ++corner) {
        const double angle = (corner + 0.5) * 2 * CV_PI / corners;
        outline[corner] = centre + axis * std::cos(angle) + across * std::sin(angle);
      }
      cv::fillConvexPoly(image, outline.data(), corners, random.below(256));
    }
  }
}

/// Rows of blocks, each of its own length and shade.
void lay_blocks(cv::Mat1b& image, cv::Size block, int joint, int joint_shade, Random& random) {
  image = static_cast<std::uint8_t>(joint_shade);
  for (int y = 0; y < image.rows; y += block.height) {
    for (int x = -random.below(block.width); x < image.cols;) {
      const int length = block.width / 2 + random.below(block.width);
      cv::rectangle(image, cv::Rect(x, y, length - joint, block.height - joint),
                    random.uniform(60, 190), cv::FILLED);
      x += length;
    }
  }
}

cv::Mat1b draw(Pattern pattern, Random& random) {
  if (pattern == Pattern::kDots) {
    constexpr int kDotSide = 512;
    constexpr int kDotCount = 5000;
    cv::Mat1b dots(kDotSide, kDotSide, std::uint8_t{0});
    for (int i = 0; i < kDotCount; ++i) {
      cv::circle(dots, {random.below(kDotSide), random.below(kDotSide)}, 1, 255, cv::FILLED);
    }
    return dots;
  }
  cv::Mat1b image(kSide, kSide, kMidGrey);
  if (pattern == Pattern::kPlaster) scatter_shapes(image, 12, 0.006, random);
  if (pattern == Pattern::kShapes) scatter_shapes(image, 160, 0.14, random);
  if (pattern == Pattern::kBricks) lay_blocks(image, {64, 32}, 3, 240, random);
  if (pattern == Pattern::kPlanks) {
    lay_blocks(image, {160, 32}, 2, 10, random);
    scatter_shapes(image, 3, 0.01, random);  // knots
  }
  cv::Mat1b grain;
  cv::resize(fractal_noise(kSide / 2, 16, random), grain, image.size());
  cv::addWeighted(image, 0.85, grain, 1, -0.85 * kMidGrey, image);
  return image;
}

}  // namespace

Texture::Texture(Pattern pattern, int seed) {
  Random random = random_for(seed, Stream::kTextures, static_cast<std::uint64_t>(pattern));
  cv::Mat1b image = draw(pattern, random);
  cv::GaussianBlur(image, image, {3, 3}, 0.6);
  for (float scale = 1; image.rows > 2; scale /= 2) {
    Level& level = levels_.emplace_back(Level{.mask = image.rows - 1, .scale = scale});
    cv::copyMakeBorder(image, level.texels, 0, 1, 0, 1, cv::BORDER_WRAP);
    cv::resize(image, image, {}, 0.5, 0.5, cv::INTER_AREA);
  }
}

}  // namespace sigmaslam::sim
