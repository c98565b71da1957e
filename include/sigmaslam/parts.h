#pragma once

#include "sigmaslam/map.h"

/// Parts of the system for use alone, as behind another odometry. Any thread may call any method.
namespace sigmaslam::v1 {

/// Depth and its sigma, from the rig's depth sensor if it has one, else from its stereo pair.
class SIGMASLAM_API DepthEstimator {
 public:
  explicit DepthEstimator(const Rig& rig, const Config& config = {});
  ~DepthEstimator();

  DepthImage estimate(const Frame& frame);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

class SIGMASLAM_API OccupancyMapper {
 public:
  explicit OccupancyMapper(const Config& config = {});
  ~OccupancyMapper();

  /// The image may lack its colour.
  void add(const DepthImage& image, const Pose& world_from_body);

  [[nodiscard]] Map map() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

class SIGMASLAM_API ObjectMapper {
 public:
  explicit ObjectMapper(const Rig& rig, const Config& config = {});
  ~ObjectMapper();

  /// Call it for each frame that the detector saw, also if it found nothing: that is evidence too.
  /// `covariance` is the pose's, as in Estimate. `picture`, the first camera's, tells objects apart
  /// by their looks.
  Associations add(const std::vector<Detection>& detections, const DepthImage& image,
                   const Pose& world_from_body, const Mat6& covariance = {},
                   const Image& picture = {});

  /// The confirmed ones.
  [[nodiscard]] std::vector<Object> objects() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sigmaslam::v1
