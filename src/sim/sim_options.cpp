#include "sim/sim_options.h"

#include <fmt/format.h>

namespace sigmaslam {
namespace {

constexpr double kMaxDuration = 3600;  // s

void add_episode(OptionTable& table, std::string_view name, Episode& episode,
                 std::string_view what) {
  table.add(fmt::format("{}_length", name), episode.length, {0, kMaxDuration}, "s",
            fmt::format("For how long {}", what));
  table.add(fmt::format("{}_start", name), episode.start, {0, kMaxDuration}, "s",
            fmt::format("From when {}", what));
}

}  // namespace

void SimOptions::declare(OptionTable& table) {
  table.add("seed", seed, {0, 2e9}, "", "Chooses the room, the motion and all noise");
  table.add("duration", duration, {0.01, kMaxDuration}, "s", "Length of the recording");
  table.add("true_depth_interval", true_depth_interval, {1, 1e6}, "frames",
            "How often the true depth is written");

  table.add("rig", rig, {"stereo-imu", "mono-imu", "stereo", "rgbd", "fisheye-imu"},
            "The sensors, unless a calibration gives them");
  table.add("width", width, {32, 4096}, "px", "Image width of a built-in rig");
  table.add("colour", colour, "The first camera sees colour");
  table.add("frame_rate", frame_rate, {0.1, 200}, "Hz", "Rate of the cameras");
  table.add("imu_rate", imu_rate, {20, 2000}, "Hz", "Rate of the IMU");

  table.add("motion", motion, {"handheld", "wheeled"},
            "Swaying in all six axes, or at constant speed on the floor");
  table.add("speed", speed, {0, 10}, "m/s", "Mean speed along the path");
  table.add("shake", shake, {0, 5}, "", "Scales the turning sway of hand-held motion");
  table.add("gaze", gaze, {-180, 180}, "deg",
            "Where the first camera looks: 0 ahead, 90 at the room's middle, -90 at the walls");
  table.add("rest", rest, {0, kMaxDuration}, "s", "Time at rest first; 0 starts in motion");
  add_episode(table, "parked", parked, "the rig stands still");

  table.add("imu_noise", imu_noise, {0, 100}, "",
            "The IMU's noise and biases over their stated size");
  table.add("image_noise", image_noise, {0, 100}, "grey levels", "Pixel noise at mid grey");
  table.add("exposure_time", exposure_time, {0, 0.1}, "s", "Sets the motion blur");
  table.add("exposure_drift", exposure_drift, {0, 0.9}, "", "Slow relative change of brightness");
  table.add("vignetting", vignetting, {0, 1}, "", "Share of the light lost in the corners");
  table.add("depth_noise", depth_noise, {0, 10}, "", "Scales a depth sensor's noise");
  table.add("detection_noise", detection_noise, {0, 5}, "",
            "Scales the jitter, misses, wrong labels and false alarms of the detections");

  table.add("rooms", rooms, {1, 100}, "",
            "Exact copies in a row: a lap of each, and then laps of the last");
  table.add("blank", blank, {"none", "half", "all"},
            "No texture on the walls, floor and ceiling: in one half of the room, which is then "
            "empty, or in all of it");
  table.add("moving_object", moving_object,
            "A large textured box swings through the room's middle");
  table.add("projector", projector, "A projector on the rig casts dots that all cameras see");
  add_episode(table, "blackout", blackout, "the images are black");
  add_episode(table, "exposure_step", exposure_step, "the brightness is off by a step");
  table.add("exposure_step_gain", exposure_step_gain, {0, 100}, "", "The factor of that step");
  add_episode(table, "imu_gap", imu_gap, "the IMU gives no samples");
  table.add("dropped_frames", dropped_frames, {0, 0.9}, "", "Share of frames lost at random");
  table.add("calibration_shift", calibration_shift, {0, 1}, "m",
            "Error of the cameras' stated position against the IMU");
  table.add("calibration_turn", calibration_turn, {0, 180}, "deg",
            "Error of the cameras' stated orientation against the IMU");
  table.add("calibration_delay", calibration_delay, {-1, 1}, "s",
            "Each picture is taken this long after its stamp, which the calibration does not say");
}

}  // namespace sigmaslam
