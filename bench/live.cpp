// Plays a recording to LiveSlam in real time, while a second thread asks the map, and prints the
// diagnostics and the memory every 30 s. Each round after the first starts with a jump of the
// clock.
//   bench_live RECORDING [ROUNDS [SPEED]]
#include <fmt/format.h>
#include <unistd.h>

#include <fstream>
#include <thread>

#include "sigmaslam/sigmaslam.h"

namespace {

using namespace sigmaslam;
using Clock = std::chrono::steady_clock;

void print(const LiveSlam& slam, Clock::time_point start) {
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  const Diagnostics now = slam.diagnostics();
  fmt::println(
      "{:5.0f} s: {} frames, {} dropped, {} shed from the maps; picture to pose {:.1f} ms, 99% "
      "{:.1f} ms; {:.0f} MB, {:.1f} CPU s",
      std::chrono::duration<double>(Clock::now() - start).count(), now.frames, now.dropped_frames,
      now.shed_dense_frames, 1e3 * now.median_latency, 1e3 * now.p99_latency,
      pages * static_cast<double>(getpagesize()) / 1e6,
      static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
  std::fflush(stdout);
}

void play(Recording& recording, LiveSlam& slam, double speed) {
  const Clock::time_point start = Clock::now();
  std::optional<Stamp> first;
  while (const auto step = recording.next()) {
    if (!first) first = step->frame.stamp;
    std::this_thread::sleep_until(start +
                                  std::chrono::nanoseconds(step->frame.stamp - *first) / speed);
    for (const ImuSample& sample : step->samples) slam.add(sample);
    slam.add(step->frame);
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  const int rounds = argc > 2 ? std::stoi(argv[2]) : 1;
  const double speed = argc > 3 ? std::stod(argv[3]) : 1;
  LiveSlam slam(Recording({argv[1]}).rig());
  const Clock::time_point start = Clock::now();
  {
    const std::jthread planner([&](const std::stop_token& stop) {
      for (int turn = 1; !stop.stop_requested(); ++turn) {
        std::this_thread::sleep_for(std::chrono::milliseconds(200));
        const Vec3 here = slam.predict().value_or(Estimate()).world_from_body.position;
        if (slam.has_dense_map()) std::ignore = slam.map().cast_ray(here, {1, 0, 0}, 5);
        std::ignore = slam.objects();
        if (turn % 25 == 0) std::ignore = slam.trajectory();
        if (turn % 150 == 0) print(slam, start);
      }
    });
    for (int round = 0; round < rounds; ++round) {
      Recording recording({argv[1]}, {.threads = 1});
      play(recording, slam, speed);
    }
  }
  print(slam, start);
  fmt::println("{} loops", slam.loops().size());
}
