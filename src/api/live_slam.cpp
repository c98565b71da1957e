#include "sigmaslam/live_slam.h"

#include <condition_variable>
#include <deque>
#include <thread>

#include "api/inbox.h"
#include "api/session.h"
#include "base/quantile.h"
#include "pipeline/dense_mapper.h"

namespace sigmaslam::v1 {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t kRemembered = 1000;  // estimates and latencies
constexpr double kLongestWait = 3600;      // s

std::unique_ptr<Session::State> live_state(const Rig& rig, const Config& config,
                                           const LiveLimits& limits) {
  const auto is_wait = [](double seconds) { return seconds >= 0 && seconds <= 1; };
  if (limits.backlog < 1 || !is_wait(limits.imu_wait) || !is_wait(limits.detection_wait))
    throw InputError("the backlog must be at least 1, and each wait from 0 to 1 s");
  RunRequest request = request_of(config);
  request.options.live = true;
  request.threads = 1;  // for tracking; the dense work and the loops have threads of their own
  return guarded([&] { return std::make_unique<Session::State>(inward(rig), request); });
}

template <class Value>
void remember(std::deque<Value>& values, Value value) {
  values.push_back(std::move(value));
  if (values.size() > kRemembered) values.pop_front();
}

}  // namespace

/// The thread that tracks, and all that it shares with the callers.
class LiveSlam::Worker {
 public:
  Worker(State& state, const LiveLimits& limits)
      : state_(state), inbox_(state.rig, limits), thread_([this] { work(); }) {}
  ~Worker() { stop(Phase::kAbandoned); }

  template <class Put>
  void post(const Put& put) {
    const std::scoped_lock lock(mutex_);
    if (phase_ != Phase::kRunning) throw InputError("the run has finished");
    put(inbox_, Clock::now());
    if (inbox_.deadline()) input_.notify_one();
  }

  std::optional<Estimate> next_estimate(double timeout) {
    std::unique_lock lock(mutex_);
    output_.wait_for(
        lock, std::chrono::duration<double>(timeout > 0 ? std::min(timeout, kLongestWait) : 0),
        [&] { return !estimates_.empty() || has_ended_; });
    if (estimates_.empty()) {
      if (failure_) std::rethrow_exception(failure_);
      return std::nullopt;
    }
    const Estimate estimate = estimates_.front();
    estimates_.pop_front();
    return estimate;
  }

  Diagnostics diagnostics() {
    const std::scoped_lock lock(mutex_);
    Diagnostics figures = inbox_.counts();
    figures.status = status_;
    figures.frames = frames_;
    figures.shed_dense_frames = shed_dense_frames_;
    figures.shed_loop_keyframes = shed_loop_keyframes_;
    if (std::vector latencies(latencies_.begin(), latencies_.end()); !latencies.empty()) {
      figures.median_latency = quantile(latencies, 0.5);
      figures.p99_latency = quantile(latencies, 0.99);
    }
    return figures;
  }

  void drain() {
    stop(Phase::kDraining);
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  enum class Phase { kRunning, kDraining, kAbandoned };

  void stop(Phase phase) {
    {
      const std::scoped_lock lock(mutex_);
      phase_ = phase;
      input_.notify_one();
    }
    std::call_once(joined_, [&] { thread_.join(); });
  }

  std::optional<Inbox::Step> next_step() {
    std::unique_lock lock(mutex_);
    while (phase_ == Phase::kRunning) {
      if (auto step = inbox_.take(Clock::now())) return step;
      if (const auto deadline = inbox_.deadline()) {
        input_.wait_until(lock, *deadline);
      } else {
        input_.wait(lock);
      }
    }
    return phase_ == Phase::kDraining ? inbox_.take(Inbox::Time::max()) : std::nullopt;
  }

  void track(const Inbox::Step& step) {
    const auto [estimate, shed_dense, shed_loops] = state_.drive([&](core::Slam& slam) {
      for (const core::ImuSample& sample : step.samples) slam.add(sample);
      const Estimate tracked = state_.track(step.frame, step.shift);
      return std::tuple(tracked, slam.dense().shed_frames(), slam.shed_keyframes());
    });
    const std::scoped_lock lock(mutex_);
    remember(estimates_, estimate);
    remember(latencies_, std::chrono::duration<double>(Clock::now() - step.arrival).count());
    status_ = estimate.status;
    ++frames_;
    shed_dense_frames_ = shed_dense;
    shed_loop_keyframes_ = shed_loops;
    output_.notify_all();
  }

  void work() {
    std::exception_ptr failure;
    try {
      while (const auto step = next_step()) track(*step);
    } catch (...) {
      failure = std::current_exception();
    }
    const std::scoped_lock lock(mutex_);
    failure_ = failure;
    has_ended_ = true;
    output_.notify_all();
  }

  State& state_;
  std::mutex mutex_;
  std::condition_variable input_;
  std::condition_variable output_;
  Inbox inbox_;
  Phase phase_ = Phase::kRunning;
  std::deque<Estimate> estimates_;
  std::deque<double> latencies_;
  Status status_ = Status::kInitialising;
  std::size_t frames_ = 0;
  std::size_t shed_dense_frames_ = 0;
  std::size_t shed_loop_keyframes_ = 0;
  std::exception_ptr failure_;
  bool has_ended_ = false;
  std::once_flag joined_;
  std::thread thread_;  // last, so that it starts after what it uses
};

LiveSlam::LiveSlam(const Rig& rig, const Config& config, const LiveLimits& limits)
    : Session(live_state(rig, config, limits)),
      worker_(std::make_unique<Worker>(state(), limits)) {}

LiveSlam::~LiveSlam() = default;

void LiveSlam::add(const ImuSample& sample) {
  const core::ImuSample own = state().converter.sample(sample);
  worker_->post([&](Inbox& inbox, Inbox::Time now) {
    if (const auto shifted = inbox.add(own, now)) state().extrapolator.add(*shifted, inbox.shift());
  });
}

void LiveSlam::add(const Frame& frame) {
  core::Frame own = state().converter.frame(frame);
  worker_->post([&](Inbox& inbox, Inbox::Time now) { inbox.add(std::move(own), now); });
}

void LiveSlam::add_image(int camera, Stamp stamp, const Image& image) {
  const View view = state().converter.picture(camera, image);
  worker_->post(
      [&](Inbox& inbox, Inbox::Time now) { inbox.add_picture(camera, stamp, view, now); });
}

void LiveSlam::add_depth(Stamp stamp, const Image& depth) {
  const cv::Mat1f metres = state().converter.depth(depth);
  worker_->post([&](Inbox& inbox, Inbox::Time now) { inbox.add_depth(stamp, metres, now); });
}

void LiveSlam::add_detections(Stamp stamp, const std::vector<Detection>& detections) {
  const std::vector<core::Detection> own = inward_all(detections);
  worker_->post([&](Inbox& inbox, Inbox::Time now) { inbox.add_detections(stamp, own, now); });
}

std::optional<Estimate> LiveSlam::next_estimate(double timeout) {
  return worker_->next_estimate(timeout);
}

Diagnostics LiveSlam::diagnostics() const { return worker_->diagnostics(); }

Result LiveSlam::finish(const std::filesystem::path& out) {
  worker_->drain();
  return Session::finish(out);
}

}  // namespace sigmaslam::v1
