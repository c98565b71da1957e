#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/calibration.h"
#include "io/recording.h"
#include "io/stream/ordered_stream.h"

namespace sigmaslam {

/// An image that is not decoded yet.
struct StoredImage {
  Stamp stamp = 0;
  std::string name;               // its file's, if it has one
  std::string place;              // for messages
  std::function<cv::Mat()> load;  // as decode_image() gives it; errors name the place
};

struct StampedDetections {
  Stamp stamp = 0;
  std::vector<Detection> boxes;
  std::vector<std::string> faults;  // of the boxes that were left out
};

struct DepthStream {
  Source<StoredImage> images;
  double integer_scale = 0;  // a 16-bit image's value at one metre

  /// Moves depth in metres to the first camera's picture; empty if it is there already.
  std::function<cv::Mat1f(const cv::Mat1f&)> registration;
};

/// What a format's reader finds. The rest is the same for all formats.
struct Sensors {
  std::string format;
  Rig rig;
  std::string body_frame;
  std::vector<Source<StoredImage>> cameras;  // one for each of the rig's
  std::optional<Source<ImuSample>> imu;
  std::optional<DepthStream> depth;  // of the first camera
  std::optional<Source<StampedDetections>> detections;
  std::optional<std::size_t> frame_count;
  std::vector<std::string> warnings;
};

/// Sets the rig. `imu` is the recording's, if it has one; it is dropped, with a warning, if the
/// calibration does not place it.
void set_rig(Sensors& sensors, const Calibration& calibration,
             std::optional<Source<ImuSample>> imu);

/// A sample, or the fault of one whose values no IMU gives.
Reading<ImuSample> checked_sample(std::size_t number, const ImuSample& sample);

/// The recording's own calibration, from `read_own`, under the request's files. If those describe
/// the cameras, a fault in the recording's own is only a warning.
Calibration calibrate(const Calibration& given, const std::function<Calibration()>& read_own,
                      Sensors& sensors);

}  // namespace sigmaslam
