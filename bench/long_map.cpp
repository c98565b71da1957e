// Maps one simulated lap of a room again and again along its true poses, on one thread, and prints
// each lap's cost. With `new`, each lap lies 12 m on from the last, and so is a new room.
// Usage: bench_long_map same|new [LAPS]

#include <fmt/format.h>
#include <tbb/global_control.h>

#include <opencv2/core.hpp>

#include "cost.h"
#include "depth/depth_estimator.h"
#include "sim/simulation.h"
#include "submaps/submap_set.h"

namespace sigmaslam {
namespace {

void measure(double room_pitch, int laps) {
  const Simulation simulation({.rig = "rgbd", .width = 320, .frame_rate = 7, .rest = 0});
  DepthEstimator estimator(simulation.rig(), {});
  std::vector<DepthImage> images;
  for (std::size_t i = 0; i < simulation.frame_stamps().size(); ++i) {
    images.push_back(estimator.estimate(simulation.render(i).frame));
  }
  const long megabytes_before = peak_megabytes();
  SubmapSet map({});
  fmt::println("lap, ms of CPU an image, submaps, MB of cells in memory, MB of growth in the peak");
  for (int lap = 0; lap < laps; ++lap) {
    const double start = cpu_seconds();
    for (const DepthImage& image : images) {
      Pose pose = simulation.state_at(image.stamp).world_from_body;
      pose.translation().x() += lap * room_pitch;
      map.integrate(image, {.world_from_body = pose, .world_from_keyframe = pose});
    }
    fmt::println("{} {:.2f} {} {} {}", lap + 1, 1e3 * (cpu_seconds() - start) / images.size(),
                 map.size(), map.resident_bytes() >> 20, peak_megabytes() - megabytes_before);
  }
}

}  // namespace
}  // namespace sigmaslam

int main(int argc, char** argv) {
  const std::string_view rooms = argc > 1 ? argv[1] : "";
  if (rooms != "same" && rooms != "new") {
    fmt::println(stderr, "usage: {} same|new [LAPS]", argv[0]);
    return 2;
  }
  const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
  cv::setNumThreads(0);
  sigmaslam::measure(rooms == "new" ? 12 : 0, argc > 2 ? std::stoi(argv[2]) : 10);
}
