#include <fmt/ranges.h>

#include <Eigen/Eigenvalues>
#include <cmath>

#include "check/checks.h"
#include "check/gyro_fit.h"
#include "check/statistics.h"

namespace sigmaslam::check {
namespace {

// What online calibration absorbs, with a little to spare for the error of measuring it.
constexpr double kAbsorbedAngle = 3.3 * kDegree;
constexpr double kAbsorbedOffset = 0.032;  // s
// What is not worth a warning.
constexpr double kNegligibleAngle = 1.2 * kDegree;
constexpr double kNegligibleOffset = 0.006;  // s

constexpr int kFewestTurns = 10;
constexpr double kLeastAgreeing = 0.6;

/// A measured error and its standard deviation.
struct Measure {
  double size = 0;
  double sigma = 0;

  [[nodiscard]] bool exceeds(double limit) const {
    return size - 1.5 * sigma > limit && size > 4 * sigma;
  }
  [[nodiscard]] bool shows(double limit) const { return size > limit && size > 3 * sigma; }
};

/// Leaves out the axes that the motion tells nothing about, such as a wheeled robot's vertical.
Measure rotation_error(const GyroFit& fit, const Rotation& stated) {
  constexpr double kUnseenSigma = 15 * kDegree;
  Eigen::SelfAdjointEigenSolver<Mat3> axes;
  axes.computeDirect(fit.rotation_covariance);
  const Eigen::Array3d sigmas = axes.eigenvalues().cwiseAbs().cwiseSqrt();
  const Vec3 error =
      axes.eigenvectors().transpose() * (fit.model.camera_from_imu * stated.inverse()).log();
  const Vec3 seen = (sigmas < kUnseenSigma).select(error, 0);
  return {seen.norm(), seen.norm() / std::max((seen.array() / sigmas).matrix().norm(), 1e-9)};
}

bool is_convincing(const GyroFit& fit) {
  return fit.turning >= kFewestTurns && fit.agreeing >= kLeastAgreeing * fit.turning;
}

/// Of the explanations that fit, the one that needs the fewest faults.
GyroFit best_explanation(const std::vector<Turn>& turns, const ImuSignal& imu,
                         const Rotation& stated) {
  const double price = 4 + 0.15 * static_cast<double>(turns.size());  // of a fault, in cost

  std::optional<GyroFit> best;
  double least = 0;
  for (const double scale : {1.0, kDegree, -1.0}) {
    for (const bool any_rotation : {false, true}) {
      for (const bool any_offset : {false, true}) {
        const GyroFit fit = fit_gyro(turns, imu, {stated, 0, scale}, any_offset, any_rotation);
        // Shrunk 57 times, any reading fits a picture that stays still.
        if (scale != 1 && !is_convincing(fit)) continue;
        const bool turned = rotation_error(fit, stated).size > kAbsorbedAngle;
        const bool late = std::abs(fit.model.offset) > kAbsorbedOffset;
        const double cost = fit.cost + price * ((scale < 0 ? 2 : turned + (scale != 1)) + late);
        if (!best || cost < least) {
          best = fit;
          least = cost;
        }
      }
    }
  }
  return *best;
}

std::optional<Finding> judge_rotation(const GyroFit& fit, const Rotation& stated,
                                      const std::string& camera) {
  if (fit.model.scale < 0) {
    return Finding{Severity::kFault, "camera-imu-rotation",
                   "the gyroscope matches the pictures only in a mirror. Its axes are left-handed: "
                   "negate the one that its driver has reversed"};
  }
  const Measure error = rotation_error(fit, stated);
  if (!error.shows(kNegligibleAngle)) return std::nullopt;
  const std::string measured = fmt::format(
      "by the pictures and the gyroscope, {} is turned {:.1f} degrees from where its calibration "
      "has it",
      camera, error.size / kDegree);
  if (!error.exceeds(kAbsorbedAngle)) {
    return Finding{
        Severity::kWarning, "camera-imu-rotation",
        measured + ". A run copes with about 3 degrees; calibrate again for the best result"};
  }
  if (!rotation_error(fit, stated.inverse()).exceeds(kAbsorbedAngle)) {
    return Finding{Severity::kFault, "camera-imu-rotation",
                   measured +
                       ", and the inverse fits. Invert the transform: T_BS and T_imu_cam take "
                       "camera points to the IMU, Kalibr's T_cam_imu the other way"};
  }
  const Mat3 imu_from_camera = fit.model.camera_from_imu.inverse().matrix();
  return Finding{
      Severity::kFault, "camera-imu-rotation",
      fmt::format("{}. The rotation from camera to IMU that fits is [{:.3f}], row by row. "
                  "Correct the axes in the calibration, or calibrate again",
                  measured, fmt::join(imu_from_camera.reshaped<Eigen::RowMajor>(), ", "))};
}

std::optional<Finding> judge_offset(const GyroFit& fit, Stamp stated) {
  const Measure error{std::abs(fit.model.offset), fit.offset_sigma};
  if (!error.shows(kNegligibleOffset)) return std::nullopt;
  const bool fault = error.exceeds(kAbsorbedOffset);
  return Finding{
      fault ? Severity::kFault : Severity::kWarning, "clock-offset",
      fmt::format(
          "the pictures are stamped {:.0f} ms too {} for the IMU's clock. {} timeshift_cam_imu "
          "to {:.4f} in a Kalibr calibration (t_imu = t_cam + shift), or correct the stamps",
          1e3 * error.size, fit.model.offset > 0 ? "early" : "late",
          fault ? "Set" : "A run copes with about 30 ms; for the best result set",
          to_seconds(stated) + fit.model.offset)};
}

Finding too_little_motion(std::string_view what) {
  return {
      Severity::kNote, "too-little-motion",
      fmt::format("there is too little motion to tell {}. Turn the rig back and forth about all "
                  "three axes for a few seconds, with texture in view",
                  what)};
}

/// What the motion left open.
std::optional<Finding> judge_motion(const GyroFit& fit) {
  const bool offset_open = 2 * fit.offset_sigma > kAbsorbedOffset;
  const bool rotation_open = std::sqrt(fit.rotation_covariance.trace()) > kAbsorbedAngle;
  if (offset_open) return too_little_motion("the camera-IMU rotation or the clock offset");
  if (rotation_open) return too_little_motion("the camera-IMU rotation about every axis");
  return std::nullopt;
}

Finding in_degrees(std::string_view reading) {
  return {
      Severity::kFault, "gyroscope-units",
      fmt::format("the gyroscope reads {}, so it is in degrees a second. Multiply it by pi / 180",
                  reading)};
}

/// For when no model ties the gyroscope to the pictures.
Finding explain_failure(const GyroFit& fit, const ImuSignal& imu) {
  constexpr double kFastestLastingRate = 4;  // rad / s
  std::vector<double> rates;
  for (const ImuSample& mean : imu.window_means()) rates.push_back(mean.gyro.norm());
  if (std::ssize(rates) >= kFewestTurns && median(rates) > kFastestLastingRate) {
    return in_degrees(fmt::format("{:.3g} or more half of the time, which no rig keeps up in rad/s",
                                  median(rates)));
  }
  if (fit.turning < kFewestTurns) {
    return too_little_motion("the gyroscope's units, the camera-IMU rotation or the clock offset");
  }
  return {
      Severity::kWarning, "camera-imu-mismatch",
      fmt::format("no rotation, unit or offset up to 0.6 s makes the gyroscope agree with the "
                  "pictures: the best explains {} of {} turns. Check the clocks, the focal length "
                  "and the gyroscope's scale, unless much of what is in view moves",
                  fit.agreeing, fit.turning)};
}

std::optional<Finding> separate_clocks(const Survey& survey) {
  const std::vector<Stamp>& imu = survey.imu.stamps();
  if (imu.empty() || survey.frame_stamps.empty() || !survey.read_error.empty()) return std::nullopt;
  const Stamp first = survey.frame_stamps.front() + survey.rig.time_offset;
  const Stamp last = survey.frame_stamps.back() + survey.rig.time_offset;
  const bool imu_after = imu.front() > last + kLongestOffset;
  if (!imu_after && imu.back() > first - kLongestOffset) return std::nullopt;
  return Finding{
      Severity::kFault, "clock-offset",
      fmt::format("the IMU and the pictures share no time: the IMU starts {:.3f} s {} them. "
                  "Stamp both by one clock",
                  std::abs(to_seconds(imu.front() - first)), imu_after ? "after" : "before")};
}

}  // namespace

Findings check_gyroscope(const Survey& survey, const std::vector<Turn>& turns) {
  if (!survey.rig.imu) return {};
  if (const auto finding = separate_clocks(survey)) return {*finding};
  std::vector<Turn> usable;
  for (const Turn& turn : turns) {
    constexpr double kWorstMisfit = 1;  // px
    if (turn.misfit < kWorstMisfit &&
        survey.imu.covers(turn.step->begin - kLongestOffset, turn.step->end + kLongestOffset)) {
      usable.push_back(turn);
    }
  }
  const RigCamera& camera = survey.rig.cameras[survey.watched];
  const Rotation stated =
      camera.body_from_camera.so3().inverse() * survey.rig.imu->body_from_imu.so3();
  const GyroFit fit = usable.empty() ? GyroFit() : best_explanation(usable, survey.imu, stated);
  if (!is_convincing(fit)) return {explain_failure(fit, survey.imu)};

  Findings findings;
  if (fit.model.scale == kDegree)
    findings.push_back(in_degrees("about 57 times the turn in the pictures"));
  for (const auto& finding :
       {judge_rotation(fit, stated, camera.name), judge_offset(fit, survey.rig.time_offset)}) {
    if (finding) findings.push_back(*finding);
  }
  if (const auto open = judge_motion(fit); open && !has_fault(findings)) findings.push_back(*open);
  return findings;
}

}  // namespace sigmaslam::check
