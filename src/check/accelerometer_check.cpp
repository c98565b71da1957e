#include "check/checks.h"
#include "check/statistics.h"

namespace sigmaslam::check {

Findings check_accelerometer(const Survey& survey) {
  std::vector<double> sizes;
  for (const ImuSample& mean : survey.imu.window_means()) sizes.push_back(mean.accel.norm());
  if (sizes.empty()) return {};

  const double typical = median(sizes);
  const double low = quantile(sizes, 0.2);
  const double high = quantile(sizes, 0.8);
  // A racing drone may pull twice gravity for a long time.
  if (high > 0.7 * kGravity && low < 2.5 * kGravity) return {};
  const std::string measured = fmt::format(
      "the accelerometer reads {:.3g} in size, where gravity alone gives 9.81", typical);
  // Gravity is steady, while what is left without it comes and goes.
  const bool steady = high < 1.3 * low;
  if (steady && std::abs(typical - 1) < 0.15) {
    return {{Severity::kFault, "accelerometer-units",
             measured + ", so it is in g. Multiply it by 9.81"}};
  }
  if (typical < 0.7 * kGravity && (!steady || typical < 1)) {
    return {{Severity::kFault, "gravity-removed",
             measured + ", so gravity has been taken out. Record the raw acceleration"}};
  }
  return {{Severity::kFault, "accelerometer-units",
           fmt::format("{}. Convert it to m/s^2, by a factor of about {:.3g}", measured,
                       kGravity / typical)}};
}

}  // namespace sigmaslam::check
