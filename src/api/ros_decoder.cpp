#include "sigmaslam/ros_decoder.h"

#include "api/conversions.h"
#include "io/bag/bag_sensors.h"
#include "io/bag/memory_file.h"
#include "io/bag/tf_tree.h"
#include "io/stream/view_decoder.h"
#include "run/run.h"

namespace sigmaslam::v1 {
namespace {

Message message_of(std::string_view bytes) {
  return {.serialisation = Serialisation::kCdr, .data = bytes, .size = bytes.size()};
}

std::shared_ptr<Bag> bag_of(const std::vector<RosMessage>& messages) {
  auto file = std::make_unique<MemoryFile>();
  for (const RosMessage& message : messages)
    file->add({message.topic, message.type, Serialisation::kCdr}, message.bytes);
  return Bag::of("the ROS graph", std::move(file));
}

/// Valid for as long as the bytes are.
StoredImage stored(std::string_view bytes, const Topic& topic) {
  const ImageMessage image = parse_image(message_of(bytes), topic.type);
  return {image.header.stamp, "", topic.name, [image] { return image.decode(); }};
}

}  // namespace

struct RosDecoder::State {
  State(const std::shared_ptr<Bag>& bag, const RecordingRequest& request)
      : classes(request.classes), tree(bag) {
    Calibration given = read_calibration(request.calibration);
    topics = choose_topics(bag, request.options, given);
    sensors = bag_sensors(bag, topics, given, request);
    sensors.rig.cameras[0].has_depth = sensors.depth.has_value();
    views.emplace(sensors, request.options);
  }

  ClassNames classes;
  ChosenTopics topics;
  Sensors sensors;
  std::optional<ViewDecoder> views;
  std::mutex tree_mutex;
  TfTree tree;
};

RosDecoder::RosDecoder(const std::vector<RosMessage>& first_messages,
                       const std::vector<std::filesystem::path>& calibration,
                       const std::filesystem::path& classes, const Config& config) {
  RecordingRequest request = request_of(config).recording;
  request.calibration = calibration;
  request.classes = classes;
  state_ = guarded([&] { return std::make_unique<State>(bag_of(first_messages), request); });
}

RosDecoder::~RosDecoder() = default;

Rig RosDecoder::rig() const { return outward(state_->sensors.rig); }

std::string RosDecoder::body_frame() const { return state_->sensors.body_frame; }

std::vector<std::string> RosDecoder::warnings() const { return state_->sensors.warnings; }

Stamp RosDecoder::stamp(std::string_view bytes) {
  return guarded([&] { return parse_header(message_of(bytes)).stamp; });
}

ImuSample RosDecoder::imu(std::string_view bytes) {
  return guarded([&] { return outward(parse_imu(message_of(bytes))); });
}

StampedImage RosDecoder::image(int camera, std::string_view bytes) const {
  if (camera < 0 || std::cmp_greater_equal(camera, state_->topics.cameras.size()))
    throw InputError(fmt::format("the rig has no camera {}", camera));
  return guarded([&] {
    const StoredImage image = stored(bytes, state_->topics.cameras[camera].topic);
    return StampedImage{image.stamp, outward(state_->views->decode_picture(camera, image))};
  });
}

StampedImage RosDecoder::depth(std::string_view bytes) const {
  if (!state_->topics.depth) throw InputError("the rig has no depth");
  return guarded([&] {
    const StoredImage image = stored(bytes, state_->topics.depth->topic);
    return StampedImage{image.stamp, outward(state_->views->decode_depth(image))};
  });
}

StampedDetections RosDecoder::detections(std::string_view bytes) const {
  return guarded([&] {
    const core::StampedDetections parsed = parse_detections(message_of(bytes), state_->classes);
    return StampedDetections{parsed.stamp, outward_all(parsed.boxes), parsed.faults};
  });
}

void RosDecoder::add_transforms(std::string_view bytes, bool is_static) {
  const auto transforms = guarded([&] { return parse_transforms(message_of(bytes), kTfType); });
  const std::scoped_lock lock(state_->tree_mutex);
  for (const TransformMessage& transform : transforms) {
    if (is_static) {
      state_->tree.add_static(transform);
    } else {
      state_->tree.add_live(transform);
    }
  }
}

std::optional<Pose> RosDecoder::body_pose(const std::string& frame, Stamp stamp) const {
  const std::scoped_lock lock(state_->tree_mutex);
  const auto pose = state_->tree.at(frame, state_->sensors.body_frame, stamp);
  if (!pose) return std::nullopt;
  return outward(*pose);
}

}  // namespace sigmaslam::v1
