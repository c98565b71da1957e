#include "io/stream/sensors.h"

namespace sigmaslam {

void set_rig(Sensors& sensors, const Calibration& calibration,
             std::optional<Source<ImuSample>> imu) {
  sensors.rig = make_rig(calibration, imu.has_value());
  if (sensors.rig.imu) {
    sensors.imu = std::move(imu);
  } else if (imu) {
    sensors.warnings.push_back(fmt::format(
        "{} is not used: the calibration does not say where the IMU is relative to the cameras. "
        "Pass one that does with --calib, such as Kalibr's camchain-imucam file",
        imu->name));
  }
}

Reading<ImuSample> checked_sample(std::size_t number, const ImuSample& sample) {
  constexpr double kLargest = 1e5;  // past any range, even in the wrong units
  if (sample.gyro.norm() < kLargest && sample.accel.norm() < kLargest) return {number, sample};
  return {.number = number, .fault = "the IMU sample holds NaN or a value that no IMU gives"};
}

Calibration calibrate(const Calibration& given, const std::function<Calibration()>& read_own,
                      Sensors& sensors) {
  try {
    return overlay(read_own(), given);
  } catch (const InputError& error) {
    if (given.cameras.empty()) throw;
    sensors.warnings.push_back(
        fmt::format("only --calib is used, not the recording's own calibration: {}", error.what()));
    return given;
  }
}

}  // namespace sigmaslam
