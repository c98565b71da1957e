#include <fmt/ranges.h>

#include "check/checks.h"
#include "check/epipolar.h"
#include "check/statistics.h"

namespace sigmaslam::check {
namespace {

std::string timing(const std::vector<Stamp>& stamps) {
  constexpr double kGap = 1.8;  // periods
  if (stamps.size() < 2) return fmt::format("{} read", stamps.size());
  std::vector<double> steps;
  for (std::size_t i = 1; i < stamps.size(); ++i)
    steps.push_back(to_seconds(stamps[i] - stamps[i - 1]));
  const double period = median(steps);
  const auto gaps = std::ranges::count_if(steps, [&](double step) { return step > kGap * period; });
  const auto longest = std::ranges::max_element(steps);
  return fmt::format(
      "{} over {:.1f} s at {:.1f} Hz, {}", stamps.size(),
      to_seconds(stamps.back() - stamps.front()), 1 / period,
      gaps == 0
          ? "no gaps"
          : fmt::format("gaps: {}, the longest {:.0f} ms after {:.1f} s", gaps, 1e3 * *longest,
                        to_seconds(stamps[longest - steps.begin()] - stamps.front())));
}

std::string placement(const Pose& body_from_sensor) {
  const Vec3 turn = body_from_sensor.so3().log() / kDegree;
  return fmt::format("  in the body at ({:.3f}) m, rotation vector ({:.1f}) degrees",
                     fmt::join(body_from_sensor.translation(), ", "), fmt::join(turn, ", "));
}

void describe_camera(const RigCamera& camera, std::vector<std::string>& lines) {
  const Camera& model = camera.model;
  const Pinhole& pinhole = model.intrinsics();
  auto coefficients = model.coefficients();
  while (!coefficients.empty() && coefficients.back() == 0)
    coefficients = coefficients.first(coefficients.size() - 1);
  lines.push_back(fmt::format(
      "camera {}: {}x{}{}, focal length ({:.1f}, {:.1f}), principal point ({:.1f}, {:.1f})",
      camera.name, pinhole.width, pinhole.height, camera.has_depth ? " with depth" : "", pinhole.fx,
      pinhole.fy, pinhole.cx, pinhole.cy));
  lines.push_back(model.is_ideal() ? "  no distortion"
                                   : fmt::format("  {} ({:.4g})", lens_name(model.lens()),
                                                 fmt::join(coefficients, ", ")));
  lines.push_back(placement(camera.body_from_camera));
}

}  // namespace

std::vector<std::string> describe(const Recording& recording, const Survey& survey) {
  const Rig& rig = survey.rig;
  std::vector<std::string> lines{fmt::format("format: {}{}", recording.format(),
                                             survey.whole ? "" : ", of which the start was read"),
                                 "frames: " + timing(survey.frame_stamps)};
  for (const RigCamera& camera : rig.cameras) describe_camera(camera, lines);
  if (survey.partner) {
    lines.push_back(fmt::format("stereo: {} and {}, {:.3f} m apart",
                                rig.cameras[survey.watched].name, rig.cameras[*survey.partner].name,
                                Epipolar(survey).baseline().norm()));
  }
  if (!survey.depths.empty())
    lines.push_back(fmt::format("depth: median {:.2f} m", median(survey.depths)));
  if (rig.imu) {
    lines.push_back("IMU samples: " + timing(survey.imu.stamps()));
    lines.push_back(fmt::format(
        "  noise densities {:.2g} rad/s and {:.2g} m/s^2 per root Hz; time shift {:.1f} ms",
        rig.imu->noise.gyro, rig.imu->noise.accel, 1e3 * to_seconds(rig.time_offset)));
    lines.push_back(placement(rig.imu->body_from_imu));
  }
  Skips skips = recording.skips();
  skips.merge(survey.skips);
  for (const auto& [kind, tally] : skips.tallies()) {
    lines.push_back(fmt::format("skipped {}: {}; the first: {}", kind, tally.count, tally.first));
  }
  return lines;
}

}  // namespace sigmaslam::check
