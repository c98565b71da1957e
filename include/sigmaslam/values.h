#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#define SIGMASLAM_API __attribute__((visibility("default")))

/// Units are SI, stamps are nanoseconds, and matrices are row-major.
namespace sigmaslam::v1 {

/// Something that the caller gave is wrong. The message names the cause.
class SIGMASLAM_API InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

SIGMASLAM_API const char* version();

using Stamp = std::int64_t;
using Vec3 = std::array<double, 3>;
using Mat3 = std::array<double, 9>;
using Mat6 = std::array<double, 36>;

struct Config {
  std::filesystem::path file{};                   // a YAML file of options
  std::map<std::string, std::string> settings{};  // as `sigmaslam options` lists them; these win
  int threads = 0;                                // 0: one for each core
  std::filesystem::path map{};                    // a map.sigmap to start from
  bool localise_only = false;                     // leave that map as it is
};

/// Throws InputError for an option that is unknown or out of range, as all that take one do.
SIGMASLAM_API void check_config(const Config& config);

/// Named `a_from_b`: it takes a point in frame b to frame a.
struct Pose {
  Vec3 position{};
  std::array<double, 4> orientation{0, 0, 0, 1};  // a Hamilton quaternion: x, y, z, w
};

SIGMASLAM_API Pose operator*(const Pose& a_from_b, const Pose& b_from_c);
SIGMASLAM_API Pose inverse(const Pose& a_from_b);
SIGMASLAM_API Mat3 rotation(const Pose& pose);

struct StampedPose {
  Stamp stamp = 0;
  Pose world_from_body{};
};

enum class PixelFormat {
  kGrey,         // 8 bits
  kRgb,          // 8 bits each
  kMillimetres,  // 16 bits; 0 where unknown
  kMetres,       // float; 0, NaN or infinite where unknown
};

/// Pixels that lie elsewhere. Without an `owner`, a call copies what it keeps. With one, it may
/// keep the owner instead, and the pixels must not change while it does.
struct Image {
  int width = 0;
  int height = 0;
  PixelFormat format = PixelFormat::kGrey;
  const void* pixels = nullptr;  // null for no image
  std::size_t stride = 0;        // bytes from one row to the next; 0 if there is no padding
  std::shared_ptr<const void> owner{};
};

/// An ideal camera: x right, y down, z forward. Pixel (0, 0) is the centre of the first pixel.
struct Pinhole {
  int width = 0;
  int height = 0;
  double fx = 0;
  double fy = 0;
  double cx = 0;
  double cy = 0;
};

/// Each with its coefficients in order. Those left out are zero.
enum class Lens {
  kRadialTangential,  // k1 k2 p1 p2 k3 k4 k5 k6, as in OpenCV
  kEquidistant,       // k1 k2 k3 k4
  kDoubleSphere,      // xi alpha
  kExtendedUnified,   // alpha beta
  kOmnidirectional,   // xi k1 k2 p1 p2
};

struct Camera {
  Pinhole intrinsics{};
  Lens lens = Lens::kRadialTangential;
  std::vector<double> coefficients{};
  Pose body_from_camera{};
  Image mask{};  // grey, and 0 where the camera sees the robot
};

/// The noise is in continuous-time densities, and its defaults suit a consumer MEMS part.
struct Imu {
  Pose body_from_imu{};
  double gyro_noise = 2e-4;
  double accel_noise = 2e-3;
  double gyro_walk = 2e-5;
  double accel_walk = 3e-3;
};

/// The sensors on one rigid body. All cameras take their pictures together.
struct Rig {
  std::vector<Camera> cameras{};
  std::optional<Imu> imu{};
  bool has_depth = false;  // each frame has a depth image, registered to the first camera
  Stamp time_offset = 0;   // a picture stamped t was taken at t + time_offset on the IMU's clock
};

/// From calibration files, in any format that `--calib` reads.
SIGMASLAM_API Rig read_rig(const std::vector<std::filesystem::path>& files);

/// In the IMU's frame.
struct ImuSample {
  Stamp stamp = 0;
  Vec3 gyro{};
  Vec3 accel{};  // at rest it points up
};

/// A detector's box in the first camera's picture, as it was taken.
struct Detection {
  std::array<double, 4> box{};  // x1, y1, x2, y2
  std::string class_name{};
  double score = 1;

  // Each of the rest may be empty.
  std::map<std::string, double> class_scores{};  // for the other classes too
  std::vector<float> embedding{};                // of one length for all detections
  Image mask{};                                  // grey, of any size, stretched over the box
};

struct Frame {
  Stamp stamp = 0;
  std::vector<Image> images{};                         // one for each camera, grey or RGB
  Image depth{};                                       // if the rig has depth
  std::optional<std::vector<Detection>> detections{};  // nothing if no detector saw this frame
};

enum class Status { kInitialising, kTracking, kImuOnly, kLost, kRelocalising };

/// Where the body is. The poses mean nothing unless has_pose().
struct Estimate {
  Stamp stamp = 0;
  Status status = Status::kInitialising;
  Pose world_from_body{};
  Mat6 covariance{};      // of position, then rotation, along the world's axes
  Pose odom_from_body{};  // in a frame that drifts but never jumps

  // Along the body's axes.
  Vec3 velocity{};
  Mat3 velocity_covariance{};
  Vec3 angular_velocity{};  // zero without an IMU

  [[nodiscard]] bool has_pose() const {
    return status == Status::kTracking || status == Status::kImuOnly;
  }
};

/// Depth as an ideal camera on the rig would see it. The images have that camera's size.
struct DepthImage {
  Stamp stamp = 0;
  Pinhole camera{};
  Pose body_from_camera{};
  Image depth{};   // metres along the optical axis, 0 where unknown
  Image sigma{};   // metres, one standard deviation
  Image colour{};  // RGB
};

/// A covariance by its own axes.
struct Ellipsoid {
  Pose pose{};  // world from those axes
  Vec3 sigmas{};
};

struct Object {
  std::int64_t id = 0;
  std::string class_name{};  // the likeliest
  std::map<std::string, double> class_probabilities{};
  Vec3 position{};
  Mat3 covariance{};     // of the position
  Vec3 size{};           // full extents
  Mat3 axes{};           // its columns are the directions of `size`
  double existence = 0;  // the probability that it is real and still there
  int observations = 0;
  Image thumbnail{};

  /// World from the box: `position` and `axes` as one.
  [[nodiscard]] SIGMASLAM_API Pose pose() const;
  [[nodiscard]] SIGMASLAM_API Ellipsoid uncertainty() const;
};

/// Which objects the boxes of one frame may show.
struct Associations {
  struct Box {
    Detection detection{};
    std::map<std::int64_t, double> probabilities{};  // by object; the rest is "new or clutter"
  };

  Stamp stamp = 0;  // 0 before the first frame
  std::vector<Box> boxes{};
};

}  // namespace sigmaslam::v1
