#include "pipeline/depth_mask.h"

#include <algorithm>

namespace sigmaslam {
namespace {

std::vector<cv::Point> hidden_pixels(const RigCamera& source, const DepthImage& image) {
  std::vector<cv::Point> hidden;
  if (source.mask.empty()) return hidden;
  const Rotation source_from_view =
      source.body_from_camera.so3().inverse() * image.body_from_camera.so3();
  for (int y = 0; y < image.depth.rows; ++y) {
    for (int x = 0; x < image.depth.cols; ++x) {
      const auto pixel =
          source.model.project(source_from_view * image.camera.back_project(Vec2(x, y), 1));
      if (pixel && is_masked(source.mask, *pixel)) hidden.emplace_back(x, y);
    }
  }
  return hidden;
}

}  // namespace

void DepthMask::apply(DepthImage& image) {
  if (!hidden_) {
    const auto distance = [&](const RigCamera& camera) {
      return (camera.body_from_camera.translation() - image.body_from_camera.translation()).norm();
    };
    hidden_ = hidden_pixels(*std::ranges::min_element(cameras_, {}, distance), image);
  }
  for (const cv::Point& pixel : *hidden_) image.depth(pixel) = 0;
}

}  // namespace sigmaslam
