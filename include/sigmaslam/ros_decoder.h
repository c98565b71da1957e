#pragma once

#include <string_view>

#include "sigmaslam/values.h"

namespace sigmaslam::v1 {

/// A serialised ROS 2 message.
struct RosMessage {
  std::string topic{};
  std::string type{};  // such as "sensor_msgs/msg/Image"
  std::string bytes{};
};

struct StampedImage {
  Stamp stamp = 0;
  Image image{};
};

struct StampedDetections {
  Stamp stamp = 0;
  std::vector<Detection> detections{};
  std::vector<std::string> faults{};  // of the boxes that were left out
};

/// Reads serialised ROS 2 messages as a bag's are read. It needs no ROS. Any thread may call any
/// method.
class SIGMASLAM_API RosDecoder {
 public:
  /// Finds the rig from a message of each sensor's topic, and from CameraInfo and tf_static or else
  /// from `calibration`. The options `input.*` choose among the topics.
  explicit RosDecoder(const std::vector<RosMessage>& first_messages,
                      const std::vector<std::filesystem::path>& calibration = {},
                      const std::filesystem::path& classes = {}, const Config& config = {});
  ~RosDecoder();

  [[nodiscard]] Rig rig() const;

  /// The name in tf of the rig's body.
  [[nodiscard]] std::string body_frame() const;
  [[nodiscard]] std::vector<std::string> warnings() const;

  /// Of any message that starts with a header.
  static Stamp stamp(std::string_view bytes);

  static ImuSample imu(std::string_view bytes);
  [[nodiscard]] StampedImage image(int camera, std::string_view bytes) const;

  /// In metres, and registered to the first camera.
  [[nodiscard]] StampedImage depth(std::string_view bytes) const;
  [[nodiscard]] StampedDetections detections(std::string_view bytes) const;

  /// Takes a message of /tf, or of /tf_static. It keeps the last 30 s.
  void add_transforms(std::string_view bytes, bool is_static);

  /// The body's pose in a frame of tf, if the transforms so far reach that time.
  [[nodiscard]] std::optional<Pose> body_pose(const std::string& frame, Stamp stamp) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sigmaslam::v1
