#pragma once

#include <opencv2/core/mat.hpp>
#include <string>
#include <vector>

#include "data/imu_sample.h"
#include "io/bag/bag.h"
#include "io/calibration/camera_info.h"
#include "io/class_names.h"
#include "io/stream/sensors.h"

// Every function here throws InputError with the bare cause.
namespace sigmaslam {

constexpr std::string_view kImageType = "sensor_msgs/Image";
constexpr std::string_view kCompressedImageType = "sensor_msgs/CompressedImage";
constexpr std::string_view kImuType = "sensor_msgs/Imu";
constexpr std::string_view kCameraInfoType = "sensor_msgs/CameraInfo";
constexpr std::string_view kDetectionsType = "vision_msgs/Detection2DArray";
constexpr std::string_view kTfType = "tf2_msgs/TFMessage";
constexpr std::string_view kOldTfType = "tf/tfMessage";
constexpr std::string_view kOdometryType = "nav_msgs/Odometry";
constexpr std::string_view kPoseType = "geometry_msgs/PoseStamped";
constexpr std::string_view kPoseWithCovarianceType = "geometry_msgs/PoseWithCovarianceStamped";
constexpr std::string_view kTransformType = "geometry_msgs/TransformStamped";

struct Header {
  Stamp stamp = 0;
  std::string frame;  // without the leading slash of old tf
};

/// An Image or a CompressedImage, not decoded yet.
struct ImageMessage {
  Header header;
  bool compressed = false;
  std::string encoding;  // a compressed one's format
  std::uint32_t width = 0;
  std::uint32_t height = 0;
  std::uint32_t step = 0;
  bool big_endian = false;
  Message source;
  std::size_t offset = 0;  // of the image's data in `source`
  std::size_t size = 0;

  /// As decode_image() would give it. Depth keeps its 16 bits or floats.
  [[nodiscard]] cv::Mat decode() const;
};

struct TransformMessage {
  Header header;      // its frame is the parent
  std::string child;  // empty for a pose, which does not say whose it is
  Pose parent_from_child;
};

Header parse_header(const Message& message);
ImageMessage parse_image(const Message& message, std::string_view type);
ImuSample parse_imu(const Message& message);

/// With binning and the region of interest applied, so that it describes the published image.
CameraInfo parse_camera_info(const Message& message);

/// From any of the types above that hold transforms or poses.
std::vector<TransformMessage> parse_transforms(const Message& message, std::string_view type);

StampedDetections parse_detections(const Message& message, const ClassNames& classes);

}  // namespace sigmaslam
