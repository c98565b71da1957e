// Runs the whole system on one thread through a small simulated RGB-D recording, and prints the
// cost of each tenth and of the whole. The rooms share the time; one room is circled again and
// again. Usage: bench_long_run ROOMS SECONDS

#include <fmt/format.h>

#include <map>
#include <opencv2/core.hpp>

#include "cost.h"
#include "pipeline/dense_mapper.h"
#include "pipeline/map_stage.h"
#include "pipeline/slam.h"
#include "sim/simulation.h"

namespace sigmaslam {
namespace {

void measure(int rooms, double duration) {
  const Simulation simulation({.duration = duration,
                               .rig = "rgbd",
                               .width = 320,
                               .colour = false,
                               .frame_rate = 15,
                               .rest = 0,
                               .exposure_time = 0,
                               .rooms = rooms});
  Slam slam(simulation.rig(), {});
  const std::size_t tenth = simulation.frame_stamps().size() / 10;
  fmt::println(
      "tenth, ms of CPU a frame, submaps, MB of cells in memory, peak MB of the process, ms a "
      "frame by stage");
  std::map<std::string, double> before;
  double all_seconds = 0;
  for (std::size_t part = 0; part < 10; ++part) {
    double seconds = 0;
    for (std::size_t i = part * tenth; i < (part + 1) * tenth; ++i) {
      Frame frame = simulation.render(i).frame;
      frame.detections.reset();
      seconds -= cpu_seconds();
      slam.add(frame);
      seconds += cpu_seconds();
    }
    all_seconds += seconds;
    const auto map = slam.dense().map()->snapshot();
    fmt::print("{} {:.2f} {} {} {}", part + 1, 1e3 * seconds / tenth, map->size(),
               map->resident_bytes() >> 20, peak_megabytes());
    for (const StageTime& stage : slam.clock().stages()) {
      const double spent = stage.seconds - std::exchange(before[stage.name], stage.seconds);
      fmt::print(", {} {:.2f}", stage.name, 1e3 * spent / tenth);
    }
    fmt::print("\n");
  }
  const double start = cpu_seconds();
  const RunResult result = slam.finish();
  const double finishing = cpu_seconds() - start;
  fmt::println("finishing took {:.1f} s of CPU, for {} triangles; the process peaked at {} MB",
               finishing, result.mesh.value_or(Mesh()).triangles.size(), peak_megabytes());
  fmt::println("all in all {:.2f} ms a frame", 1e2 * (all_seconds + finishing) / tenth);
}

}  // namespace
}  // namespace sigmaslam

int main(int argc, char** argv) {
  if (argc != 3) {
    fmt::println(stderr, "usage: {} ROOMS SECONDS", argv[0]);
    return 2;
  }
  cv::setNumThreads(0);
  sigmaslam::with_threads(1,
                          [&](int) { sigmaslam::measure(std::stoi(argv[1]), std::stod(argv[2])); });
}
