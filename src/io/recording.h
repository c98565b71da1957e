#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/error.h"
#include "base/skips.h"
#include "data/frame.h"
#include "data/imu_sample.h"
#include "data/trajectory.h"
#include "geometry/rig.h"
#include "io/input_options.h"

namespace sigmaslam {

struct RecordingRequest {
  std::filesystem::path path;
  std::vector<std::filesystem::path> calibration;  // these override what the recording holds
  std::filesystem::path detections;                // if given, frames come with its boxes
  std::filesystem::path classes;                   // the names of class ids; COCO-80 if empty
  InputOptions options;
};

/// An image that has another size than its camera's calibration.
class WrongImageSize : public InputError {
 public:
  WrongImageSize(const std::string& image, cv::Size actual, const RigCamera& camera);

  cv::Size actual;
  cv::Size calibrated;
};

/// A frame whose images are not decoded yet, so that this can happen on other threads, or never.
struct PendingFrame {
  Stamp stamp = 0;                   // as recorded: Rig::time_offset is not applied
  std::string name;                  // the first camera's file name; empty in a bag
  std::vector<Stamp> camera_stamps;  // each camera's own; they differ if it is not synchronised
  std::optional<std::vector<Detection>> detections;

  /// Gives a view for each camera of the rig. With `false` it fills in only the grey images, which
  /// are the same either way. It may be called from any thread, more than once, and after the
  /// Recording is gone. Throws InputError for an image that is bad or has the wrong size.
  std::function<std::vector<View>(bool colour_and_depth_too)> decode;
};

/// A stream of IMU samples and frames from a folder or a bag.
class Recording {
 public:
  using Item = std::variant<ImuSample, PendingFrame>;

  virtual ~Recording() = default;

  [[nodiscard]] virtual const Rig& rig() const = 0;

  /// For people: "EuRoC", "TUM RGB-D" and so on.
  [[nodiscard]] virtual std::string format() const = 0;

  /// The body's name in a bag's tf tree; empty for a folder.
  [[nodiscard]] virtual const std::string& body_frame() const = 0;

  /// From a file, or from a bag's topic.
  [[nodiscard]] virtual bool has_detections() const = 0;

  /// For a progress bar. Frames that turn out to be bad may be in it.
  [[nodiscard]] virtual std::optional<std::size_t> frame_count() const = 0;

  /// The next item in order of stamps, a sample before a frame of the same stamp; nothing at the
  /// end. Each kind's stamps rise strictly. A lone bad sample or frame is left out and counted in
  /// skips(). Anything worse throws InputError, once all that came before it has been given.
  virtual std::optional<Item> next() = 0;

  /// Kinds: "imu_samples", "frames", "boxes", and "images" for those of other cameras than the
  /// first, or of depth, that belong to no frame.
  [[nodiscard]] virtual const Skips& skips() const = 0;

  /// What the user should know about how it was opened: a sensor left out, a bag cut short.
  [[nodiscard]] virtual const std::vector<std::string>& warnings() const = 0;
};

/// Finds the format and the sensors. Never opens ground truth. Throws InputError, also for a
/// detection file that matches no frame.
std::unique_ptr<Recording> open_recording(const RecordingRequest& request);

/// The poses of the recording's body, for `--poses`: from a TUM or EuRoC file, or from a bag's
/// Odometry, PoseStamped or tf messages.
Trajectory read_poses(const std::filesystem::path& path, const Recording& recording,
                      const InputOptions& options);

}  // namespace sigmaslam
