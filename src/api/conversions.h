#pragma once

#include <algorithm>

#include "api/boundary.h"
#include "data/depth_image.h"
#include "data/frame.h"
#include "data/imu_sample.h"
#include "data/run_result.h"
#include "sigmaslam/slam.h"

namespace sigmaslam {
struct FrameAssociations;
}

/// inward() checks what a caller gives, and throws InputError; outward() shares the pixels.
namespace sigmaslam::v1 {

core::Vec3 inward(const Vec3& vector);
core::Mat6 inward(const Mat6& covariance);
core::Pose inward(const Pose& pose);
core::Rig inward(const Rig& rig);
core::Detection inward(const Detection& detection);
core::DepthImage inward(const DepthImage& image);

/// Empty for no image. The result may be kept.
cv::Mat inward(const Image& image);

template <int Rows, int Cols>
std::array<double, Rows * Cols> outward(const Mat<Rows, Cols>& matrix) {
  std::array<double, Rows * Cols> values{};
  Eigen::Map<Mat<Cols, Rows>>(values.data()) = matrix.transpose();
  return values;
}

Pose outward(const core::Pose& pose);
StampedPose outward(const core::StampedPose& pose);
Image outward(const cv::Mat& image);
Rig outward(const core::Rig& rig);
ImuSample outward(const core::ImuSample& sample);
Detection outward(const core::Detection& detection);
Frame outward(const core::Frame& frame);
Estimate outward(const core::Estimate& estimate);
DepthImage outward(const core::DepthImage& image);
Object outward(const MapObject& object);
Associations outward(const FrameAssociations& frame);
Occupancy outward(core::Occupancy occupancy);
Mesh outward(core::Mesh mesh);
FloorGrid outward(const core::FloorGrid& grid);
Result outward(RunResult result);

template <class Value>
auto inward_all(const std::vector<Value>& values) {
  std::vector<decltype(inward(values[0]))> all;
  all.reserve(values.size());
  for (const Value& value : values) all.push_back(inward(value));
  return all;
}

template <class Value>
auto outward_all(const std::vector<Value>& values) {
  std::vector<decltype(outward(values[0]))> all;
  all.reserve(values.size());
  for (const Value& value : values) all.push_back(outward(value));
  return all;
}

/// Checks a caller's input against a rig, and converts it. Threads may share it.
class InputConverter {
 public:
  explicit InputConverter(const core::Rig& rig);

  [[nodiscard]] core::ImuSample sample(const ImuSample& sample) const;
  [[nodiscard]] core::Frame frame(const Frame& frame) const;
  [[nodiscard]] View picture(int camera, const Image& image) const;
  [[nodiscard]] cv::Mat1f depth(const Image& image) const;

 private:
  std::vector<RigCamera> cameras_;
  bool has_imu_;
};

}  // namespace sigmaslam::v1
