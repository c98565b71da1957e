#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "base/random.h"
#include "geometry/camera.h"
#include "geometry/pose.h"

#include <opencv2/core/mat.hpp>

namespace sigmaslam::training {

struct StereoScene {
  cv::Mat1b left, right;
  cv::Mat1f disparity;  // 0 where unknown
  bool is_real = false;
};

struct MultiViewScene {
  Pinhole camera;
  std::vector<cv::Mat1b> pictures;  // the reference first
  std::vector<Pose> world_from_cameras;
  cv::Mat1f depth;  // of the reference; 0 where unknown
};

/// Where clean examples come from. Each call gives another.
class SceneSource {
 public:
  virtual ~SceneSource() = default;
  virtual StereoScene stereo(Random& random) const = 0;
  virtual MultiViewScene multi_view(Random& random) const = 0;
};

/// One of the simulator's rooms, with faded paints and a clutter of boxes, poles and cylinders.
std::unique_ptr<SceneSource> simulated_scenes(int seed);

/// A folder with Middlebury's view1.png, view5.png and disp1.png, resized, flipped and sheared.
std::unique_ptr<SceneSource> middlebury_scenes(const std::filesystem::path& folder);

inline double log_uniform(Random& random, double low, double high) {
  return std::exp(random.uniform(std::log(low), std::log(high)));
}

inline Vec3 normal_vector(Random& random, double sigma) {
  return {random.normal(sigma), random.normal(sigma), random.normal(sigma)};
}

/// The value with `share` of the known, positive ones below it.
double known_quantile(const cv::Mat1f& values, double share);

}  // namespace sigmaslam::training
