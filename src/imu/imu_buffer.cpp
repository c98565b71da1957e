#include "imu/imu_buffer.h"

#include <algorithm>

namespace sigmaslam {

bool ImuBuffer::add(const ImuSample& sample) {
  constexpr double kLargestAccelLeap = 8 * kGravity;
  constexpr double kLargestGyroLeap = 10;            // rad / s
  constexpr Stamp kLongestLeap = 50 * kMillisecond;  // what lasts longer is real
  if (sample.accel.isZero(0) && sample.gyro.isZero(0)) return false;
  if (!empty()) {
    const ImuSample& last = samples_.back();
    const bool leaps = (sample.accel - last.accel).norm() > kLargestAccelLeap ||
                       (sample.gyro - last.gyro).norm() > kLargestGyroLeap;
    if (sample.stamp <= last.stamp || (leaps && sample.stamp - last.stamp < kLongestLeap))
      return false;
  }
  samples_.push_back(sample);
  return true;
}

void ImuBuffer::forget_before(Stamp stamp) {
  while (samples_.size() > 1 && samples_[1].stamp <= stamp) samples_.pop_front();
}

template <class Visit>
void ImuBuffer::for_each_step(Stamp begin, Stamp end, Visit visit) const {
  constexpr Stamp kLongestStep = 10 * kMillisecond;
  constexpr Stamp kShortestGap = 25 * kMillisecond;  // 50 Hz is still a signal
  constexpr Stamp kShortestHold = 11 * kMillisecond;

  auto after = std::ranges::upper_bound(samples_, begin, {}, &ImuSample::stamp);
  for (Stamp start = begin; start < end;) {
    const bool beyond = after == samples_.end();
    const Stamp stop = std::min({end, start + kLongestStep, beyond ? end : after->stamp});
    const ImuSample& next = beyond ? samples_.back() : *after;
    const ImuSample& last = after == samples_.begin() ? next : after[-1];
    double fraction = 0;
    Stamp blind = beyond ? end - last.stamp : next.stamp - begin;
    if (&last != &next) {
      blind = next.stamp - last.stamp;
      fraction = to_seconds(start + (stop - start) / 2 - last.stamp) / to_seconds(blind);
    }
    visit(ImuStep{to_seconds(stop - start), last.gyro + fraction * (next.gyro - last.gyro),
                  last.accel + fraction * (next.accel - last.accel),
                  blind > (beyond ? kShortestHold : kShortestGap) ? to_seconds(blind) : 0});
    start = stop;
    if (!beyond && stop == after->stamp) ++after;
  }
}

Preintegration ImuBuffer::integrate(const NavState& from, Stamp begin, Stamp end) const {
  Preintegration motion(noise_, from);
  for_each_step(begin, end, [&](const ImuStep& step) { motion.integrate(step); });
  return motion;
}

ImuStep ImuBuffer::mean(Stamp begin, Stamp end) const {
  ImuStep total{.seconds = to_seconds(end - begin)};
  for_each_step(begin, end, [&](const ImuStep& step) {
    total.gyro += step.gyro * (step.seconds / total.seconds);
    total.accel += step.accel * (step.seconds / total.seconds);
  });
  return total;
}

}  // namespace sigmaslam
