#include "io/stream/frame_assembler.h"

#include <cstdlib>

namespace sigmaslam {
namespace {

constexpr Stamp kDepthTolerance = 20 * kMillisecond;
constexpr Stamp kSlowestPeriod = 100 * kMillisecond;
constexpr Stamp kStampJitter = 2 * kMillisecond;
constexpr Stamp kLongestTail = 2 * kSecond;  // that the first camera may run on alone

Stamp distance(Stamp a, Stamp b) { return std::abs(a - b); }

/// True if the front is too early for `stamp`, or the value after it is nearer by over `margin`.
template <class Value>
bool front_is_stale(OrderedStream<Value>& stream, Stamp stamp, Stamp tolerance, Stamp margin) {
  const Value* front = stream.front();
  if (front == nullptr) return false;
  const Value* second = stream.peek(1);
  return front->stamp < stamp - tolerance ||
         (second != nullptr &&
          distance(second->stamp, stamp) < distance(front->stamp, stamp) - margin);
}

}  // namespace

FrameAssembler::FrameAssembler(Sensors& sensors, const InputOptions& options, Skips& skips)
    : skips_(&skips),
      decoder_(std::make_shared<ViewDecoder>(sensors, options)),
      first_(std::move(sensors.cameras.front()), skips, "frames"),
      period_(kSlowestPeriod) {
  for (std::size_t i = 1; i < sensors.cameras.size(); ++i) {
    others_.emplace_back(std::move(sensors.cameras[i]), skips, "images");
  }
  if (sensors.depth) depth_.emplace(std::move(sensors.depth->images), skips, "images");
  if (sensors.detections) boxes_.emplace(*std::move(sensors.detections), skips, "boxes");
}

void FrameAssembler::drop_unpaired(OrderedStream<StoredImage>& images) {
  skips_->add("images", images.pop().place + ": the first camera has no picture at its time");
}

// Cameras that are out of step are still paired, up to a little over half a period, so that the
// check can measure by how much; camera_stamps tells it.
std::optional<StoredImage> FrameAssembler::take_picture(OrderedStream<StoredImage>& camera,
                                                        Stamp stamp) {
  const Stamp tolerance = period_ / 2 + std::min(kStampJitter, period_ / 4);
  while (front_is_stale(camera, stamp, tolerance, kStampJitter)) drop_unpaired(camera);
  const StoredImage* front = camera.front();
  if (front == nullptr || distance(front->stamp, stamp) > tolerance) return std::nullopt;
  return camera.pop();
}

std::optional<StoredImage> FrameAssembler::take_depth(Stamp stamp) {
  const StoredImage* following = first_.peek(0);
  const auto suits_following = [&](const StoredImage* image) {
    return following != nullptr &&
           distance(image->stamp, following->stamp) < distance(image->stamp, stamp);
  };
  while (front_is_stale(*depth_, stamp, kDepthTolerance, 0)) {
    // Keep a near enough image if the nearer one will go to the following picture.
    if (depth_->front()->stamp >= stamp - kDepthTolerance && suits_following(depth_->peek(1)))
      break;
    drop_unpaired(*depth_);
  }
  const StoredImage* front = depth_->front();
  if (front == nullptr || distance(front->stamp, stamp) > kDepthTolerance) return std::nullopt;
  if (suits_following(front)) {
    // The following picture needs it only if no later depth image is near enough.
    const StoredImage* second = depth_->peek(1);
    if (second == nullptr || distance(second->stamp, following->stamp) > kDepthTolerance) {
      return std::nullopt;
    }
  }
  return depth_->pop();
}

std::optional<std::vector<Detection>> FrameAssembler::take_boxes(Stamp stamp) {
  const Stamp tolerance = std::min(period_ / 2, kDepthTolerance);
  while (front_is_stale(*boxes_, stamp, tolerance, 0)) {
    skips_->add("boxes", fmt::format("{}: no frame has the stamp {}", boxes_->name(),
                                     format_seconds(boxes_->pop().stamp)));
  }
  const StampedDetections* front = boxes_->front();
  if (front == nullptr || distance(front->stamp, stamp) > tolerance) return std::nullopt;
  for (const std::string& fault : front->faults)
    skips_->add("boxes", boxes_->name() + ": " + fault);
  return boxes_->pop().boxes;
}

void FrameAssembler::skip_frame(const StoredImage& picture, OrderedStream<StoredImage>& lacking) {
  const std::string cause =
      fmt::format("{}: no image at the time of {}", lacking.name(), picture.place);
  if (lacking.front() == nullptr && last_frame_ && picture.stamp - *last_frame_ > kLongestTail) {
    throw InputError(fmt::format("{}: it ends at {} s, while the first camera goes on",
                                 lacking.name(), format_seconds(*last_frame_)));
  }
  if (first_lack_.empty()) first_lack_ = cause;
  skips_->add("frames", cause);
}

std::optional<PendingFrame> FrameAssembler::next() {
  while (first_.front() != nullptr) {
    std::vector<StoredImage> pictures{first_.pop()};
    const Stamp stamp = pictures[0].stamp;
    if (const StoredImage* following = first_.peek(0)) {
      period_ = std::min(period_, std::max(following->stamp - stamp, 2 * kStampJitter));
    }

    OrderedStream<StoredImage>* lacking = nullptr;
    for (auto& camera : others_) {
      if (auto picture = take_picture(camera, stamp)) {
        pictures.push_back(*std::move(picture));
      } else {
        lacking = &camera;
      }
    }
    std::optional<StoredImage> depth = depth_ ? take_depth(stamp) : std::nullopt;
    if (depth_ && !depth) lacking = &*depth_;
    if (lacking != nullptr) {
      skip_frame(pictures[0], *lacking);
      continue;
    }

    last_frame_ = stamp;
    PendingFrame frame{.stamp = stamp, .name = pictures[0].name};
    for (const StoredImage& picture : pictures) frame.camera_stamps.push_back(picture.stamp);
    if (boxes_) frame.detections = take_boxes(stamp);
    frame.decode = [decoder = decoder_, pictures = std::move(pictures), depth = std::move(depth)](
                       bool everything) { return decoder->decode(pictures, depth, everything); };
    return frame;
  }
  if (last_frame_) return std::nullopt;
  if (first_lack_.empty()) throw InputError(first_.name(), "holds no images");
  throw InputError(first_lack_ + ", nor at that of any other picture. Are they on one clock?");
}

}  // namespace sigmaslam
