// The part of Window that marginalises.
#include <Eigen/LU>
#include <algorithm>

#include "solver/cholesky.h"
#include "window/priors.h"
#include "window/selection.h"
#include "window/window.h"

namespace sigmaslam {

void Window::slide(bool is_settled, Departures& departures) {
  constexpr int kSpareWhileSettling = 20;
  while (recent_count_ > options_.recent_keyframes + (is_settled ? 0 : kSpareWhileSettling)) {
    retire_oldest_recent(departures);
  }
  while (std::ssize(keyframes_) - recent_count_ > options_.map_keyframes) {
    const KeyframeId id = stalest_keyframe(keyframes_, awake_, asleep_);
    const auto stalest = std::ranges::find(keyframes_, id, &Keyframe::id);
    // What its sleeping landmarks knew stays in the prior for good.
    std::erase_if(asleep_, [&](const auto& entry) { return entry.second.is_seen_by(*stalest); });
    departures.links.push_back(remove(stalest));
  }
  for (auto& [id, landmark] : awake_) landmark.weaken_needless_guess(is_settled);
}

void Window::retire_oldest_recent(Departures& departures) {
  const auto leaving = oldest_recent();
  if (inertial_) {
    add_imu_term(*leaving, *std::next(leaving), prior_);
    marginalise(leaving->index + 6, 9);
  }
  leaving->recent = false;
  --recent_count_;
  departures.retired.push_back(retired(*leaving));
  if (is_redundant(*leaving, awake_)) {
    if (inertial_) departures.retired.back().stand_in = keep_motion_of(*leaving);
    departures.links.push_back(remove(leaving));
    departures.links.back().was_redundant = departures.retired.back().was_redundant = true;
  }
  put_unseen_to_sleep();
}

/// A redundant keyframe says nothing new of the map, but where it was still tells the IMU's biases,
/// gravity, the scale and the calibration. That is kept, as seen from one other keyframe.
std::optional<Constraint> Window::keep_motion_of(const Keyframe& redundant) {
  constexpr double kWeight = 0.5;  // the other's observations have counted already
  constexpr double kVague = 0.05;  // m and rad, along what two views leave open
  const Keyframe* other = most_alike(redundant, awake_);
  if (other == nullptr) return std::nullopt;
  cost_.hessian.setZero(prior_.size(), prior_.size());
  cost_.gradient.setZero(prior_.size());
  for (const auto& [id, landmark] : awake_) {
    landmark.add_pair_to(cost_, calibration_moved_, redundant, *other, kWeight);
  }
  const Mat6 hessian = cost_.hessian.block<6, 6>(redundant.index, redundant.index);
  const Vec6 step = -Mat6(hessian + Mat6::Identity() / (kVague * kVague)).inverse() *
                    cost_.gradient.segment<6>(redundant.index);
  const RelativePose relative(*other, redundant, mounting_, mounting_);
  const Mat6 step_by_delta = relative.by_keyframe.inverse();
  Constraint seen{other->id, redundant.id,
                  perturb(relative.parent_from_keyframe, relative.by_keyframe * step),
                  step_by_delta.transpose() * hessian * step_by_delta};
  add(seen);
  return seen;
}

void Window::put_unseen_to_sleep() {
  for (auto next = awake_.begin(); next != awake_.end();) {
    const auto entry = next++;
    Landmark& landmark = entry->second;
    const auto& observations = landmark.observations();
    if (observations.back().keyframe->recent) continue;
    if (landmark.last_seen() == observations.front().keyframe->id) {
      awake_.erase(entry);  // it could not be tracked even once
      continue;
    }
    landmark.linearise(calibration_moved_, noise_scale_);
    landmark.add_to(prior_, calibration_moved_, 1);
    landmark.compact();
    asleep_.insert(awake_.extract(entry));
  }
}

KeyframeLink Window::remove(KeyframeIterator keyframe) {
  for (auto& [id, landmark] : awake_) landmark.drop_observations_in(*keyframe);
  std::erase_if(awake_, [](const auto& entry) { return !entry.second.is_determined(); });
  marginalise(keyframe->index, 6);
  KeyframeLink departure = link(*keyframe);
  keyframes_.erase(keyframe);
  return departure;
}

void Window::marginalise(int first, int count) {
  prior_.marginalise(first, count);
  for (Keyframe& keyframe : keyframes_) {
    if (keyframe.index > first) keyframe.index -= count;
  }
}

void Window::close(Departures& departures) {
  std::ranges::move(recent(), std::back_inserter(departures.retired));
  awake_.clear();
  asleep_.clear();
  for (; keyframes_.size() > 1; keyframes_.pop_front()) {
    departures.links.push_back(link(keyframes_.front()));
  }
}

KeyframeLink Window::link(const Keyframe& keyframe) const {
  const Keyframe& parent = parent_of(keyframe, keyframes_);
  const RelativePose relative(parent, keyframe, mounting_, mounting_);
  Eigen::MatrixXd jacobian = Eigen::MatrixXd::Zero(6, factor_.rows());
  jacobian.middleCols<6>(keyframe.factor_index) = relative.by_keyframe;
  jacobian.middleCols<6>(parent.factor_index) = relative.by_parent;
  return {keyframe.id, parent.id, relative.parent_from_keyframe, covariance_of(factor_, jacobian)};
}

RetiredKeyframe Window::retired(const Keyframe& keyframe) const {
  RetiredKeyframe record{keyframe, mounting_, keyframe.world_from_stated_body(mounting_),
                         options_.piece};
  for (const auto& [id, landmark] : awake_) {
    const std::size_t before = record.sightings.size();
    for (const Landmark::Observation& observation : landmark.observations()) {
      Measurement measurement = observation.measurement;
      if (observation.keyframe != &keyframe || measurement.kind == Measurement::Kind::kRangeGuess)
        continue;
      if (measurement.kind == Measurement::Kind::kPixel) measurement.whitener /= noise_scale_;
      record.sightings.push_back({id, measurement});
    }
    if (record.sightings.size() > before) record.landmarks.push_back(landmark.estimate());
  }
  return record;
}

std::vector<RetiredKeyframe> Window::recent() const {
  std::vector<RetiredKeyframe> records;
  for (const Keyframe& keyframe : keyframes_) {
    if (keyframe.recent) records.push_back(retired(keyframe));
  }
  return records;
}

}  // namespace sigmaslam
