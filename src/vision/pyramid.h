#pragma once

#include <cstdint>
#include <opencv2/core/mat.hpp>
#include <vector>

namespace sigmaslam {

/// Borrowed pixels. Kernels read whole vectors, so four bytes after the last pixel must be
/// readable.
struct Pixels {
  const std::uint8_t* data = nullptr;
  int width = 0;
  int height = 0;
  int stride = 0;
};

/// A lightly smoothed picture at halving sizes. Pixel p of level 0 lies at p / 2^level.
class Pyramid {
 public:
  static constexpr int kLevels = 5;

  Pyramid() = default;
  explicit Pyramid(const cv::Mat1b& image) { assign(image); }

  /// Reuses the memory of the last picture.
  void assign(const cv::Mat1b& image);

  [[nodiscard]] const cv::Mat1b& image(int level) const { return levels_[level]; }
  [[nodiscard]] Pixels pixels(int level) const {
    const cv::Mat1b& image = levels_[level];
    return {image.data, image.cols, image.rows, static_cast<int>(image.step)};
  }

 private:
  std::vector<cv::Mat1b> levels_;
};

}  // namespace sigmaslam
