#include "pipeline/object_stage.h"

#include "detector/detector.h"

namespace sigmaslam {
namespace {

// A model's size stands for its cost, as a measured time would differ from run to run. This gives
// DETR with ResNet-50 two frames a second, and the smallest YOLOs all that they are offered.
constexpr double kModelBytesPerSecond = 350e6;
constexpr double kLeastRate = 1;                     // Hz
constexpr Stamp kSlowInterval = 200 * kMillisecond;  // from here on, keyframes are preferred

Stamp interval_of(const ObjectOptions& options) {
  if (options.detector_rate > 0) return from_seconds(std::min(1 / options.detector_rate, 1e6));
  const auto bytes = static_cast<double>(std::filesystem::file_size(options.detector));
  return from_seconds(std::min(bytes / kModelBytesPerSecond, 1 / kLeastRate));
}

}  // namespace

ObjectStage::ObjectStage(const Rig& rig, const ObjectOptions& options, StageClock& clock,
                         const std::string& device)
    : clock_(clock), objects_(rig, options) {
  if (options.detector.empty()) return;
  detector_ = std::make_unique<Detector>(DetectorRequest{options.detector, options.detector_classes,
                                                         options.detector_input,
                                                         options.detector_score, device});
  detector_interval_ = interval_of(options);
}

ObjectStage::~ObjectStage() = default;

/// A keyframe may come a little early. Without one, as at rest or with given poses, any frame
/// serves.
bool ObjectStage::wants(const Frame& frame, bool is_keyframe) {
  if (!detector_) return frame.detections.has_value();
  const bool is_preferred = is_keyframe && detector_interval_ >= kSlowInterval;
  const Stamp interval = is_preferred ? detector_interval_ / 2 : detector_interval_;
  if (last_wanted_ && frame.stamp - *last_wanted_ < interval) return false;
  // An early frame is paid for by the next, so the rate holds.
  last_wanted_ = last_wanted_ && is_preferred
                     ? std::max(frame.stamp, *last_wanted_ + detector_interval_)
                     : frame.stamp;
  return true;
}

void ObjectStage::process(DenseTask& task) {
  std::unique_lock lock(mutex_);
  objects_.move_anchors(task.anchors);
  if (!task.for_objects || task.depth.depth.empty()) return;
  lock.unlock();
  const View& picture = task.frame.views[0];
  std::vector<Detection> detections =
      detector_ ? clock_.time("detector", [&] { return detector_->detect(picture); })
                : *task.frame.detections;
  const StageClock::Lap lap(clock_, "objects");
  lock.lock();
  std::vector<Association> associations =
      objects_.update(detections, task.depth, task.estimate, picture);
  last_frame_ = {task.frame.stamp, std::move(detections), std::move(associations)};
  std::ranges::copy(objects_.take_constraints(), std::back_inserter(task.constraints));
}

void ObjectStage::adopt(const MapPart& objects, const KeyframePoses& poses, RunId run) {
  const std::scoped_lock lock(mutex_);
  objects_.adopt(objects, poses, run);
}

std::optional<MapPart> ObjectStage::save(RunId run) const {
  const std::scoped_lock lock(mutex_);
  return objects_.save(run);
}

void ObjectStage::weed(const KeyframePoses& final_poses) {
  const std::scoped_lock lock(mutex_);
  objects_.move_anchors(final_poses);
  objects_.weed();
}

void ObjectStage::finish(const KeyframePoses& final_poses, RunResult& result) {
  const std::scoped_lock lock(mutex_);
  objects_.move_anchors(final_poses);
  objects_.settle();
  result.skips.merge(objects_.skips());
  result.objects = objects_.confirmed();
}

std::vector<MapObject> ObjectStage::objects() const {
  const std::scoped_lock lock(mutex_);
  return objects_.confirmed();
}

FrameAssociations ObjectStage::last_frame() const {
  const std::scoped_lock lock(mutex_);
  return last_frame_;
}

}  // namespace sigmaslam
