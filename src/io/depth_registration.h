#pragma once

#include <opencv2/core/mat.hpp>
#include <vector>

#include "geometry/camera.h"
#include "geometry/pose.h"

namespace sigmaslam {

/// Moves depth images from the sensor that measured them into another camera's picture.
class DepthRegistration {
 public:
  DepthRegistration(const Camera& sensor, const Camera& camera, const Pose& camera_from_sensor);

  /// In metres along each optical axis, 0 where unknown. Each pixel covers its footprint in the
  /// picture and the nearest wins, so a finer picture has no holes and what is hidden stays hidden.
  /// Throws InputError if `depth` does not have the sensor's size.
  cv::Mat1f operator()(const cv::Mat1f& depth) const;

 private:
  cv::Size sensor_size_;
  Camera camera_;
  Vec3 sensor_position_;               // in the camera's frame
  std::vector<Eigen::Vector3f> rays_;  // to depth 1, along the camera's axes; zero if there is none
  Vec2 half_footprint_;                // px, of a pixel that is as far from both
};

}  // namespace sigmaslam
