#include "api/inbox.h"

#include <algorithm>
#include <utility>

namespace sigmaslam {
namespace {

constexpr Stamp kWidestPairing = 20 * kMillisecond;
constexpr Stamp kStrayDistance = 2 * kSecond;
constexpr std::size_t kMaxPictures = 32;  // of each camera, beyond the backlog

/// A minute at 1 kHz. Tracking starts afresh after 5 s without a frame, and needs none so old.
constexpr std::size_t kMaxSamples = 60'000;

auto duration_of(double seconds) { return std::chrono::nanoseconds(from_seconds(seconds)); }

void raise(std::optional<Stamp>& newest, Stamp stamp) {
  newest = std::max(newest.value_or(stamp), stamp);
}

}  // namespace

Inbox::Inbox(const Rig& rig, const v1::LiveLimits& limits)
    : has_imu_(rig.imu.has_value()),
      has_depth_(rig.cameras.at(0).has_depth),
      time_offset_(rig.time_offset),
      limits_(limits),
      cameras_(rig.cameras.size()),
      tolerance_(kWidestPairing) {}

std::optional<Stamp> Inbox::on_our_clock(Stamp stamp, std::optional<Stamp> last,
                                         bool is_first_camera) {
  constexpr int kStraysOfAJump = 3;
  constexpr Stamp kPause = 6 * kSecond;  // after which the odometry starts a new piece
  constexpr Stamp kFarthest = 4'000'000'000 * kSecond;  // the sum of two does not overflow
  if (stamp < -kFarthest || stamp > kFarthest) {
    ++counts_.stray_messages;
    return std::nullopt;
  }
  if (newest_ && std::abs(stamp + shift_ - *newest_) > kStrayDistance) {
    if (last && stamp + shift_ > *last && stamp + shift_ - *last <= kStrayDistance)
      return stamp + shift_;
    if (!is_first_camera || ++strays_in_a_row_ < kStraysOfAJump) {
      ++counts_.stray_messages;
      return std::nullopt;
    }
    if (stamp + shift_ < *newest_) {
      ++counts_.clock_jumps;
      while (!cameras_[0].waiting.empty()) drop_oldest_frame();
      shift_ = *newest_ + kPause - stamp;
    }
  }
  strays_in_a_row_ = 0;
  raise(newest_, stamp + shift_);
  return stamp + shift_;
}

template <class Value>
// NOLINTNEXTLINE(performance-unnecessary-value-param): it is moved into the map
bool Inbox::insert(Stream<Value>& stream, std::optional<Stamp> stamp, Value value, Time now,
                   std::size_t capacity) {
  if (!stamp) return false;
  if (stream.used == stamp || stream.waiting.contains(*stamp)) {
    ++counts_.duplicate_messages;
    return false;
  }
  if (stream.used > stamp) {
    ++counts_.late_messages;
    return false;
  }
  raise(stream.newest, *stamp);
  stream.waiting.try_emplace(*stamp, std::move(value), now);
  if (stream.waiting.size() > capacity) stream.waiting.erase(stream.waiting.begin());
  return true;
}

std::optional<ImuSample> Inbox::add(ImuSample sample, Time now) {
  const std::optional<Stamp> stamp = on_our_clock(sample.stamp, samples_.newest);
  sample.stamp = stamp.value_or(0);
  if (!insert(samples_, stamp, sample, now, kMaxSamples)) return std::nullopt;
  ++counts_.imu_samples;
  return sample;
}

void Inbox::add_picture(int camera, Stamp stamp, View view, Time now) {
  constexpr Stamp kNarrowestPairing = 2 * kMillisecond;
  const std::size_t capacity = kMaxPictures + limits_.backlog;
  Stream<View>& stream = cameras_[camera];
  const std::optional<Stamp> last = stream.newest;
  const std::optional<Stamp> ours = on_our_clock(stamp, last, camera == 0);
  if (camera == 0 && ours && stream.waiting.size() == capacity) drop_oldest_frame();
  if (!insert(stream, ours, std::move(view), now, capacity) || camera != 0) return;
  if (last && ours > last)
    tolerance_ = std::clamp((*ours - *last) / 2, kNarrowestPairing, kWidestPairing);
}

void Inbox::add_depth(Stamp stamp, cv::Mat1f depth, Time now) {
  insert(depths_, on_our_clock(stamp, depths_.newest), std::move(depth), now,
         kMaxPictures + limits_.backlog);
}

void Inbox::add_detections(Stamp stamp, std::vector<Detection> detections, Time now) {
  const std::optional<Stamp> ours = on_our_clock(stamp, boxes_.newest);
  if (ours) raise(newest_boxes_, *ours);
  insert(boxes_, ours, std::move(detections), now, kMaxPictures + limits_.backlog);
}

void Inbox::add(Frame frame, Time now) {
  cv::Mat1f depth = frame.views[0].depth;
  for (std::size_t i = 0; i < frame.views.size(); ++i)
    add_picture(static_cast<int>(i), frame.stamp, std::move(frame.views[i]), now);
  if (has_depth_) add_depth(frame.stamp, std::move(depth), now);
  // Boxes that come with their frame are no reason to wait for others.
  if (frame.detections) {
    insert(boxes_, on_our_clock(frame.stamp, boxes_.newest), *std::move(frame.detections), now,
           kMaxPictures + limits_.backlog);
  }
}

template <class Value>
auto Inbox::partner(const Stream<Value>& stream, Stamp stamp) const {
  const typename decltype(stream.waiting)::value_type* nearest = nullptr;
  for (auto at = stream.waiting.lower_bound(stamp - tolerance_);
       at != stream.waiting.end() && at->first <= stamp + tolerance_; ++at) {
    if (nearest == nullptr || std::abs(at->first - stamp) < std::abs(nearest->first - stamp))
      nearest = &*at;
  }
  return nearest;
}

template <class Value>
std::optional<Value> Inbox::take_partner(Stream<Value>& stream, Stamp stamp) {
  const auto* found = partner(stream, stamp);
  std::optional<Value> value;
  if (found != nullptr) value = found->second.value;
  raise(stream.used, found != nullptr ? found->first : stamp + 1);
  stream.waiting.erase(stream.waiting.begin(), stream.waiting.upper_bound(*stream.used));
  return value;
}

std::optional<Inbox::Time> Inbox::completed_at(Stamp stamp) const {
  Time last = Time::min();
  const auto has = [&](const auto& stream) {
    const auto* found = partner(stream, stamp);
    if (found != nullptr) last = std::max(last, found->second.arrival);
    return found != nullptr;
  };
  if (!std::ranges::all_of(cameras_, has) || (has_depth_ && !has(depths_))) return std::nullopt;
  return last;
}

bool Inbox::has_imu_for(Stamp stamp) const {
  return !has_imu_ || samples_.newest >= stamp + time_offset_;
}

std::optional<Inbox::Time> Inbox::ready_at(Stamp stamp) const {
  const std::optional<Time> completed = completed_at(stamp);
  if (!completed) return std::nullopt;
  const bool awaits_boxes =
      newest_boxes_ > stamp - kStrayDistance && newest_boxes_ < stamp - tolerance_;
  return *completed + duration_of(std::max(has_imu_for(stamp) ? 0 : limits_.imu_wait,
                                           awaits_boxes ? limits_.detection_wait : 0));
}

std::optional<Inbox::Time> Inbox::deadline() const {
  for (const auto& [stamp, entry] : cameras_[0].waiting) {
    if (const std::optional<Time> ready = ready_at(stamp)) return ready;
  }
  return std::nullopt;
}

void Inbox::drop_oldest_frame() {
  Stream<View>& first = cameras_[0];
  first.used = first.waiting.begin()->first;
  ++(completed_at(*first.used) ? counts_.dropped_frames : counts_.incomplete_frames);
  first.waiting.erase(first.waiting.begin());
}

std::optional<Inbox::Step> Inbox::take(Time now) {
  std::vector<Stamp> ready;
  for (const auto& [stamp, entry] : cameras_[0].waiting) {
    const std::optional<Time> at = ready_at(stamp);
    if (at > now) break;
    if (at) ready.push_back(stamp);
  }
  if (ready.empty()) return std::nullopt;
  const Stamp stamp = ready[ready.size() - std::min<std::size_t>(ready.size(), limits_.backlog)];
  while (cameras_[0].waiting.begin()->first < stamp) drop_oldest_frame();

  Step step{.frame = {.stamp = stamp}, .shift = shift_, .arrival = *completed_at(stamp)};
  if (!has_imu_for(stamp)) ++counts_.frames_without_imu;
  for (Stream<View>& camera : cameras_) step.frame.views.push_back(*take_partner(camera, stamp));
  if (has_depth_) step.frame.views[0].depth = *take_partner(depths_, stamp);
  step.frame.detections = take_partner(boxes_, stamp);
  const auto end = samples_.waiting.upper_bound(stamp + time_offset_);
  for (auto at = samples_.waiting.begin(); at != end; at = samples_.waiting.erase(at)) {
    step.samples.push_back(at->second.value);
    samples_.used = at->first;
  }
  return step;
}

}  // namespace sigmaslam
