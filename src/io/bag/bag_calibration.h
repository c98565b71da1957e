#pragma once

#include <functional>
#include <string>

#include "io/bag/tf_tree.h"
#include "io/bag/topic_choice.h"

namespace sigmaslam {

/// What CameraInfo and tf_static say about the chosen topics. Errors are InputError.
class BagCalibration {
 public:
  BagCalibration(const std::shared_ptr<Bag>& bag, const ChosenTopics& topics);

  /// The bag's own calibration under `given`. Sets the body's frame and may add warnings.
  [[nodiscard]] Calibration combine(const Calibration& given, const InputOptions& options,
                                    Sensors& sensors) const;

  /// For DepthStream: empty if the depth is registered to `camera`, the first, already.
  [[nodiscard]] std::function<cv::Mat1f(const cv::Mat1f&)> registration(const Camera& camera) const;

 private:
  [[nodiscard]] Camera model_of(const ImageTopic& image) const;

  /// A tf frame is the unrectified camera's, and rectifying turns the camera.
  [[nodiscard]] Pose frame_from_rectified(const ImageTopic& image) const;
  [[nodiscard]] Pose frame_from_camera(const ImageTopic& image) const;

  /// The pose of the camera that took `image`, in the first camera's tf frame.
  [[nodiscard]] std::optional<Pose> place(const ImageTopic& image) const;

  std::filesystem::path path_;
  const ChosenTopics* topics_;
  TfTree tree_;
  std::string imu_frame_;
};

}  // namespace sigmaslam
