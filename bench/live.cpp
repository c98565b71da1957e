// Plays a recording to LiveSlam in real time, while a second thread asks the map as a planner
// would. It prints a row for every 30 s, and one for the whole run. Each round after the first
// starts with a jump of the clock, so that loops have to join it to the others.
//   bench_live RECORDING [ROUNDS [SPEED]]
#include <fmt/format.h>
#include <unistd.h>

#include <fstream>
#include <mutex>
#include <thread>

#include "base/quantile.h"
#include "sigmaslam/sigmaslam.h"

namespace {

using namespace sigmaslam;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

/// From just before a frame is added until another thread holds its estimate.
class Stopwatch {
 public:
  void start(Stamp stamp) {
    const std::scoped_lock lock(mutex_);
    starts_[stamp] = Clock::now();
  }

  void stop(Stamp stamp) {
    const std::scoped_lock lock(mutex_);
    milliseconds_.push_back(1e3 * Seconds(Clock::now() - starts_.at(stamp)).count());
  }

  std::vector<double> since(std::size_t first) {
    const std::scoped_lock lock(mutex_);
    return {milliseconds_.begin() + static_cast<std::ptrdiff_t>(first), milliseconds_.end()};
  }

 private:
  std::mutex mutex_;
  std::map<Stamp, Clock::time_point> starts_;
  std::vector<double> milliseconds_;
};

void print_row(std::string_view name, std::vector<double> latencies, const LiveSlam& slam) {
  if (latencies.empty()) return;
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  const Diagnostics so_far = slam.diagnostics();
  fmt::println("| {} | {:.1f} | {:.1f} | {:.1f} | {} | {} | {} | {} | {} | {:.0f} | {:.1f} |", name,
               quantile(latencies, 0.5), quantile(latencies, 0.99), std::ranges::max(latencies),
               so_far.frames, so_far.dropped_frames, so_far.shed_dense_frames,
               so_far.shed_loop_keyframes, slam.loops().size(),
               pages * static_cast<double>(getpagesize()) / 1e6,
               static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
  std::fflush(stdout);
}

void play(Recording& recording, LiveSlam& slam, double speed, Stopwatch& stopwatch) {
  const Clock::time_point start = Clock::now();
  std::optional<Stamp> first;
  while (const auto step = recording.next()) {
    if (!first) first = step->frame.stamp;
    std::this_thread::sleep_until(start +
                                  std::chrono::nanoseconds(step->frame.stamp - *first) / speed);
    for (const ImuSample& sample : step->samples) slam.add(sample);
    stopwatch.start(step->frame.stamp);
    slam.add(step->frame);
  }
  std::this_thread::sleep_for(250ms);  // for the last estimate
}

void plan_and_print(const std::stop_token& stop, const LiveSlam& slam, Stopwatch& stopwatch) {
  const Clock::time_point start = Clock::now();
  std::size_t printed = 0;
  for (int turn = 1; !stop.stop_requested(); ++turn) {
    std::this_thread::sleep_until(start + turn * 200ms);
    const Vec3 here = slam.predict().value_or(Estimate()).world_from_body.position;
    if (slam.has_dense_map()) std::ignore = slam.map().cast_ray(here, {1, 0, 0}, 5);
    std::ignore = slam.objects();
    if (turn % 25 == 0) std::ignore = slam.trajectory();
    if (turn % 150 != 0) continue;
    const std::vector<double> latencies = stopwatch.since(printed);
    printed += latencies.size();
    print_row(fmt::format("to {} s", turn / 5), latencies, slam);
  }
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 2) throw InputError("usage: bench_live RECORDING [ROUNDS [SPEED]]");
  const int rounds = argc > 2 ? std::stoi(argv[2]) : 1;
  const double speed = argc > 3 ? std::stod(argv[3]) : 1;
  LiveSlam slam(Recording({argv[1]}).rig());
  Stopwatch stopwatch;
  fmt::println(
      "Latencies are of each row's own frames; the rest is since the start.\n\n"
      "| Span | Median, ms | 99%, ms | Worst, ms | Tracked | Dropped | Shed from the maps | "
      "Shed from the loop search | Loops | MB | CPU s "
      "|\n|---|---|---|---|---|---|---|---|---|---|---|");
  {
    const std::jthread planner(plan_and_print, std::cref(slam), std::ref(stopwatch));
    const std::jthread controller([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        if (const auto estimate = slam.next_estimate(0.1)) stopwatch.stop(estimate->stamp);
      }
    });
    for (int round = 0; round < rounds; ++round) {
      Recording recording({argv[1]}, {.threads = 1});
      play(recording, slam, speed, stopwatch);
    }
  }
  print_row("all", stopwatch.since(0), slam);
} catch (const std::exception& error) {
  fmt::println(stderr, "error: {}", error.what());
  return 2;
}
