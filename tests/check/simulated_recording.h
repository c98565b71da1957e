#pragma once

#include <map>
#include <opencv2/core/utility.hpp>

#include "io/recording.h"
#include "sim/simulation.h"

namespace sigmaslam::test {

/// A simulation that draws each frame once, and only if it is asked for.
class Footage {
 public:
  explicit Footage(const SimOptions& options, const std::optional<Rig>& rig = std::nullopt)
      : simulation(options, rig) {
    cv::setNumThreads(0);  // as the program does; its idle threads spin
  }

  std::vector<View> views(std::size_t index) {
    index = std::min(index, simulation.frame_stamps().size() - 1);
    auto& views = frames_[index];
    if (views.empty()) views = simulation.render(index).frame.views;
    return views;
  }

  const Simulation simulation;

 private:
  std::map<std::size_t, std::vector<View>> frames_;
};

/// A recording of it, with its parts open for planting faults.
class SimulatedRecording : public Recording {
 public:
  explicit SimulatedRecording(Footage& footage)
      : stated(footage.simulation.stated_rig()),
        samples(footage.simulation.imu_samples()),
        stamps(footage.simulation.frame_stamps()),
        views([&footage](std::size_t index) { return footage.views(index); }) {}

  [[nodiscard]] const Rig& rig() const override { return stated; }
  [[nodiscard]] std::string format() const override { return "simulated"; }
  [[nodiscard]] std::optional<std::size_t> frame_count() const override { return stamps.size(); }
  [[nodiscard]] bool has_detections() const override { return false; }
  [[nodiscard]] const std::string& body_frame() const override { return body_frame_; }
  [[nodiscard]] const Skips& skips() const override { return skips_; }
  [[nodiscard]] const std::vector<std::string>& warnings() const override { return warnings_; }

  std::optional<Item> next() override {
    const bool frames_left = frame_ < stamps.size();
    if (sample_ < samples.size() && (!frames_left || samples[sample_].stamp <= stamps[frame_])) {
      return samples[sample_++];
    }
    if (!frames_left) return std::nullopt;
    const std::size_t index = frame_++;
    PendingFrame frame{.stamp = stamps[index], .decode = [this, index](bool) {
                         ++decoded;
                         return views(index);
                       }};
    frame.camera_stamps.assign(stated.cameras.size(), frame.stamp + second_camera_delay);
    frame.camera_stamps[0] = frame.stamp;
    return frame;
  }

  Rig stated;
  std::vector<ImuSample> samples;
  std::vector<Stamp> stamps;
  std::function<std::vector<View>(std::size_t)> views;
  Stamp second_camera_delay = 0;
  int decoded = 0;

 private:
  std::size_t sample_ = 0;
  std::size_t frame_ = 0;
  std::string body_frame_;
  Skips skips_;
  std::vector<std::string> warnings_;
};

}  // namespace sigmaslam::test
