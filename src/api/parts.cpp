#include "sigmaslam/parts.h"

#include "api/conversions.h"
#include "api/map.h"
#include "depth/depth_estimator.h"
#include "objects/object_map.h"
#include "pipeline/depth_mask.h"
#include "run/run.h"
#include "submaps/submap_set.h"

namespace sigmaslam::v1 {
namespace {

/// Given poses never move, so one keyframe carries everything.
class GivenPose {
 public:
  core::Estimate operator()(Stamp stamp, const Pose& world_from_body) {
    const core::Pose pose = inward(world_from_body);
    if (!first_) first_ = pose;
    return {.stamp = stamp,
            .status = TrackingStatus::kTracking,
            .world_from_body = pose,
            .world_from_keyframe = *first_};
  }

 private:
  std::optional<core::Pose> first_;
};

}  // namespace

struct DepthEstimator::State {
  State(const core::Rig& rig, const RunRequest& request)
      : arena(request.threads), converter(rig), estimator(rig, request.options.depth), mask(rig) {}

  Arena arena;
  InputConverter converter;
  core::DepthEstimator estimator;
  DepthMask mask;
};

DepthEstimator::DepthEstimator(const Rig& rig, const Config& config)
    : state_(guarded([&] { return std::make_unique<State>(inward(rig), request_of(config)); })) {}

DepthEstimator::~DepthEstimator() = default;

DepthImage DepthEstimator::estimate(const Frame& frame) {
  return state_->arena.run([&] {
    core::DepthImage image = state_->estimator.estimate(state_->converter.frame(frame));
    state_->mask.apply(image);
    return outward(image);
  });
}

struct OccupancyMapper::State {
  explicit State(const RunRequest& request)
      : arena(request.threads), submaps(request.options.map) {}

  Arena arena;
  SubmapSet submaps;
  GivenPose estimate;
};

OccupancyMapper::OccupancyMapper(const Config& config)
    : state_(guarded([&] { return std::make_unique<State>(request_of(config)); })) {}

OccupancyMapper::~OccupancyMapper() = default;

void OccupancyMapper::add(const DepthImage& image, const Pose& world_from_body) {
  state_->arena.run([&] {
    state_->submaps.integrate(inward(image), state_->estimate(image.stamp, world_from_body));
  });
}

Map OccupancyMapper::map() const {
  return state_->arena.run([&] {
    return map_of(std::make_shared<SubmapSet>(state_->submaps), state_->arena.threads());
  });
}

struct ObjectMapper::State {
  State(const core::Rig& rig, const RunRequest& request)
      : arena(request.threads), converter(rig), objects(rig, request.options.objects) {}

  Arena arena;
  InputConverter converter;
  ObjectMap objects;
  GivenPose estimate;
  std::optional<Stamp> last;
};

ObjectMapper::ObjectMapper(const Rig& rig, const Config& config)
    : state_(guarded([&] { return std::make_unique<State>(inward(rig), request_of(config)); })) {}

ObjectMapper::~ObjectMapper() = default;

Associations ObjectMapper::add(const std::vector<Detection>& detections, const DepthImage& image,
                               const Pose& world_from_body, const Mat6& covariance,
                               const Image& picture) {
  return state_->arena.run([&] {
    core::Estimate estimate = state_->estimate(image.stamp, world_from_body);
    estimate.covariance = inward(covariance);
    const core::DepthImage depth = inward(image);
    const std::vector<core::Detection> boxes = inward_all(detections);
    const View view = picture.pixels != nullptr ? state_->converter.picture(0, picture) : View();
    advance(state_->last, image.stamp, "depth image");
    return outward(FrameAssociations{image.stamp, boxes,
                                     state_->objects.update(boxes, depth, estimate, view)});
  });
}

std::vector<Object> ObjectMapper::objects() const {
  return state_->arena.run([&] { return outward_all(state_->objects.confirmed()); });
}

}  // namespace sigmaslam::v1
