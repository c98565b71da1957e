#include "check/imu_signal.h"

#include <algorithm>

namespace sigmaslam::check {

void ImuSignal::add(const ImuSample& sample) {
  Vec6 reading;
  reading << sample.gyro, sample.accel;
  Vec6 integral = Vec6::Zero();
  if (!stamps_.empty()) {
    integral =
        integrals_.back() + (last_ + reading) / 2 * to_seconds(sample.stamp - stamps_.back());
  }
  stamps_.push_back(sample.stamp);
  integrals_.push_back(integral);
  last_ = reading;
}

Vec6 ImuSignal::integral_at(Stamp stamp) const {
  const auto after =
      std::upper_bound(stamps_.begin() + 1, stamps_.end() - 1, stamp) - stamps_.begin();
  const double fraction =
      to_seconds(stamp - stamps_[after - 1]) / to_seconds(stamps_[after] - stamps_[after - 1]);
  return integrals_[after - 1] + fraction * (integrals_[after] - integrals_[after - 1]);
}

ImuSample ImuSignal::mean(Stamp begin, Stamp end) const {
  const Vec6 mean = (integral_at(end) - integral_at(begin)) / to_seconds(end - begin);
  return {begin + (end - begin) / 2, mean.head<3>(), mean.tail<3>()};
}

std::vector<ImuSample> ImuSignal::window_means() const {
  constexpr Stamp kWindow = 200 * kMillisecond;
  std::vector<ImuSample> means;
  for (std::size_t begin = 0, end = 0; end < stamps_.size(); ++end) {
    if (stamps_[end] - stamps_[begin] < kWindow) continue;
    means.push_back(mean(stamps_[begin], stamps_[end]));
    begin = end;
  }
  return means;
}

}  // namespace sigmaslam::check
