#include "check/survey.h"

#include <algorithm>

#include "check/statistics.h"

namespace sigmaslam::check {
namespace {

constexpr int kStepsInBurst = 8;
constexpr Stamp kShortestStep = 90 * kMillisecond;
constexpr Stamp kPause = 500 * kMillisecond;  // between bursts; longer while nothing is gained
constexpr Stamp kLongestPause = 4 * kSecond;
constexpr int kBurstsOnAnyMotion = 2;  // the rest wait for the gyroscope to feel something
constexpr int kFramesPerBurst = 12;    // the most that are decoded, fruitless ones included
constexpr int kWrongSizesInARow = 3;   // fewer are bad frames
constexpr std::size_t kFewestMatches = 15;

bool shows_motion(const Step& step, const Camera& camera) {
  constexpr double kStill = 0.5;  // px
  std::vector<double> flows;
  flows.reserve(step.matches.size());
  for (const auto& [from, to] : step.matches) flows.push_back((to - from).norm());
  return flows.size() >= kFewestMatches && median(flows) > kStill * pixel_size(camera);
}

/// Chooses the frames that are worth decoding, and keeps no more than one of them.
class Watcher {
 public:
  Watcher(Survey& survey, int bursts) : survey_(&survey), bursts_wanted_(bursts) {}

  [[nodiscard]] bool done() const {
    return bursts_ == bursts_wanted_ || decoded_ >= kFramesPerBurst * bursts_wanted_ ||
           (survey_->wrong_size && decoded_ >= kWrongSizesInARow);
  }

  /// The stamp before which it wants no frame.
  [[nodiscard]] Stamp wake() const { return wake_.value_or(0); }

  void offer(const PendingFrame& frame) {
    const Stamp stamp = frame.stamp + survey_->rig.time_offset;
    if (done() || (wake_ && stamp < *wake_) || (!last_ && !worth_a_burst(stamp))) return;
    wake_ = stamp + kShortestStep;
    auto views = decode(frame);
    if (views.empty()) return;
    Shot shot{stamp, Corners(views[survey_->watched].grey, survey_->camera()), std::move(views)};
    if (!last_) sample_depth(shot.views[0].depth);
    if (!last_ || take_step(shot)) {
      last_ = std::move(shot);
      return;
    }
    const bool fruitful = steps_ > kStepsInBurst / 2;
    bursts_ += fruitful ? 1 : 0;
    pause_ = fruitful ? kPause : std::min(2 * pause_, kLongestPause);
    wake_ = stamp + pause_;
    steps_ = 0;
    last_.reset();
  }

 private:
  struct Shot {
    Stamp stamp;
    Corners corners;
    std::vector<View> views;
  };

  /// Only a changing rate of turn tells rotation and delay from the gyroscope's bias.
  [[nodiscard]] bool worth_a_burst(Stamp now) const {
    constexpr double kLeastChange = 0.05;  // rad / s
    const ImuSignal& imu = survey_->imu;
    if (bursts_ < kBurstsOnAnyMotion || imu.stamps().size() < 2) return true;
    const Vec3 change =
        imu.mean(now - kSecond / 5, now).gyro - imu.mean(now - 2 * kSecond, now).gyro;
    return change.norm() > kLeastChange;
  }

  std::vector<View> decode(const PendingFrame& frame) {
    ++decoded_;
    try {
      const bool with_depth = survey_->rig.cameras[0].has_depth && (!last_ || survey_->rig.imu);
      std::vector<View> views = frame.decode(with_depth);
      any_decoded_ = true;
      survey_->wrong_size.reset();
      return views;
    } catch (const WrongImageSize& error) {
      if (!any_decoded_) survey_->wrong_size = error;
    } catch (const InputError& error) {
      survey_->skips.add("frames", error.what());
    }
    return {};
  }

  void sample_depth(const cv::Mat1f& depth) {
    const int stride = std::max(1, depth.cols / 40);
    for (int y = stride / 2; y < depth.rows; y += stride) {
      for (int x = stride / 2; x < depth.cols; x += stride) {
        if (depth(y, x) > 0) survey_->depths.push_back(depth(y, x));
      }
    }
  }

  /// False if the burst ends with it.
  bool take_step(const Shot& shot) {
    Step step{last_->stamp, shot.stamp, last_->corners.follow(shot.corners)};
    const cv::Mat1f& depth = last_->views[survey_->watched].depth;
    for (const Match& match : depth.empty() ? std::span<Match>() : step.matches) {
      step.depths.push_back(depth(cv::Point(cv::Point2d(match.from.x(), match.from.y()))));
    }
    const bool moving = shows_motion(step, survey_->camera());
    // Across the pair: twice in a burst, and at the start of a recording that stays still.
    if (survey_->partner &&
        (moving ? steps_ % (kStepsInBurst / 2) == 0 : survey_->steps.size() < 2)) {
      const RigCamera& own = survey_->rig.cameras[survey_->watched];
      const RigCamera& other = survey_->rig.cameras[*survey_->partner];
      step.stereo =
          last_->corners.find_across(last_->views[*survey_->partner].grey, other.model,
                                     own.body_from_camera.inverse() * other.body_from_camera);
    }
    survey_->steps.push_back(std::move(step));
    return moving && ++steps_ < kStepsInBurst;
  }

  Survey* survey_;
  int bursts_wanted_;
  int bursts_ = 0;
  int steps_ = 0;  // in this burst
  int decoded_ = 0;
  bool any_decoded_ = false;
  Stamp pause_ = kPause / 2;
  std::optional<Stamp> wake_;
  std::optional<Shot> last_;
};

void read_items(Recording& recording, const SurveyPlan& plan, Survey& survey) {
  Watcher watcher(survey, plan.bursts);
  while (const auto item = recording.next()) {
    if (const auto* sample = std::get_if<ImuSample>(&*item)) {
      survey.imu.add(*sample);
      // Samples that go on long after the last frame tell nothing.
      if (!survey.frame_stamps.empty() && survey.imu.stamps().size() > 1 &&
          sample->stamp - survey.frame_stamps.back() > plan.horizon) {
        return;
      }
      continue;
    }
    const auto& frame = std::get<PendingFrame>(*item);
    survey.frame_stamps.push_back(frame.stamp);
    if (survey.partner) {
      survey.stereo_delays.push_back(to_seconds(frame.camera_stamps.at(*survey.partner) -
                                                frame.camera_stamps.at(survey.watched)));
    }
    watcher.offer(frame);
    const bool enough = !plan.read_to_horizon && watcher.done() &&
                        frame.stamp + survey.rig.time_offset > watcher.wake() + kLongestOffset;
    const bool awaits_imu = survey.rig.imu && survey.imu.stamps().empty();
    if (!awaits_imu && (enough || frame.stamp - survey.frame_stamps.front() > plan.horizon)) return;
  }
  survey.whole = true;
}

}  // namespace

Survey survey_recording(Recording& recording, const SurveyPlan& plan) {
  Survey survey{.rig = recording.rig()};
  if (const auto pair = find_stereo_pair(survey.rig)) {
    survey.watched = std::min(pair->first, pair->second);
    survey.partner = std::max(pair->first, pair->second);
  }
  try {
    read_items(recording, plan, survey);
  } catch (const InputError& error) {
    survey.read_error = error.what();
  }
  return survey;
}

}  // namespace sigmaslam::check
