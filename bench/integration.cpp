// Maps a recording along its true poses on one thread, and prints the map's cost. With a truth
// folder (surface.ply, and depth images in millimetres under the frames' names) it scores it too.
// Usage: bench_integration RECORDING [KEY=VALUE...], with the depth, map and bench options.

#include <tbb/global_control.h>

#include <opencv2/calib3d.hpp>

#include "depth/rectification.h"
#include "eval/trajectory_truth.h"
#include "io/image_file.h"
#include "io/ply.h"
#include "io/recording.h"
#include "map_truth.h"
#include "pipeline/depth_stage.h"
#include "pipeline/slam_options.h"

namespace sigmaslam {
namespace {

struct BenchOptions {
  int every = 3;
  bool sgbm = false;

  void declare(OptionTable& table) {
    table.add("every", every, {1, 1000}, "frames", "One of this many enters the map");
    table.add("sgbm", sgbm, "Take depth from the baseline: OpenCV's SGBM, with a quadratic sigma");
  }
};

/// With the yardstick's settings, and the speckle filter that OpenCV's manual advises.
DepthImage sgbm_depth(const RectifiedPair& pair, const Frame& frame) {
  constexpr float kDisparitySigma = 0.5;  // px
  const auto sgbm = cv::StereoSGBM::create(0, 128, 5, 200, 800, 1, 63, 10, 100, 2,
                                           cv::StereoSGBM::MODE_SGBM_3WAY);
  const View& left = frame.views[pair.left_index];
  cv::Mat sixteenths;
  sgbm->compute(pair.left.smooth(left.grey), pair.right.smooth(frame.views[pair.right_index].grey),
                sixteenths);
  const double focal_baseline = pair.camera.fx * pair.baseline;
  cv::Mat1f depth = cv::Mat(16 * focal_baseline / cv::Mat1f(sixteenths));
  depth.setTo(0, sixteenths <= 0);
  const cv::Mat1f sigma = cv::Mat(depth.mul(depth, kDisparitySigma / focal_baseline));
  return {frame.stamp, pair.camera, pair.body_from_left, depth, sigma, pair.left.colour(left)};
}

void print_storage(const SubmapSet& map, const KeyframePoses& anchors) {
  double start = cpu_seconds();
  std::vector<MapPart> parts = map.save(1);
  std::size_t bytes = 0;
  for (MapPart& part : parts) {
    part.body = Blob([packed = part.body.packed()] { return packed; });
    bytes += part.body.packed().size();
  }
  const double saving = cpu_seconds() - start;
  start = cpu_seconds();
  SubmapSet loaded({});
  loaded.adopt(parts, anchors);
  for (const Submap& submap : loaded.submaps()) std::ignore = submap.volume();
  fmt::println("saved as {} MB in {:.2f} s of CPU, and all loaded in {:.2f} s", bytes >> 20, saving,
               cpu_seconds() - start);
}

/// Calls `visit(frame, rig, world_from_body)` for each frame that has a true pose.
template <class Visit>
void for_each_frame(const std::filesystem::path& folder, Visit visit) {
  const auto recording = open_recording({.path = folder});
  const Trajectory poses = read_true_trajectory(folder);
  while (const auto item = recording->next()) {
    const auto* frame = std::get_if<PendingFrame>(&*item);
    if (frame == nullptr) continue;
    if (const auto pose = pose_at(poses, frame->stamp, kSecond))
      visit(*frame, recording->rig(), *pose);
  }
}

void measure(const std::filesystem::path& folder, const SlamOptions& options,
             const BenchOptions& bench) {
  SubmapSet map(options.map);
  StageClock clock;
  std::optional<DepthStage> depth;
  std::optional<RectifiedPair> pair;
  KeyframePoses anchors;
  int frames = 0;
  int images = 0;
  double seconds = 0;
  for_each_frame(folder, [&](const PendingFrame& frame, const Rig& rig, const Pose& pose) {
    if (frames++ % bench.every != 0) return;
    DenseTask task{{frame.stamp, frame.decode(true)},
                   {.stamp = frame.stamp,
                    .world_from_body = pose,
                    .keyframe = images,
                    .world_from_keyframe = pose}};
    if (bench.sgbm) {
      if (!pair) pair = RectifiedPair::of(rig, options.depth.max_pixels);
      task.depth = sgbm_depth(*pair, task.frame);
    } else {
      if (!depth) depth.emplace(rig, options.depth, clock);
      depth->add_own_depth(task);
      depth->add_multi_view(task);
    }
    if (task.depth.depth.empty()) return;
    if (images++ == 0)
      fmt::println("{}x{} depth images", task.depth.depth.cols, task.depth.depth.rows);
    seconds -= cpu_seconds();
    if (map.integrate(task.depth, task.estimate)) anchors[task.estimate.keyframe] = pose;
    seconds += cpu_seconds();
  });
  fmt::println("{} images, {:.2f} ms of CPU each; {} submaps, {} MB of cells in memory", images,
               1e3 * seconds / images, map.size(), map.resident_bytes() >> 20);
  const double start = cpu_seconds();
  const Mesh mesh = map.mesh();
  fmt::println("mesh of {} triangles in {:.2f} s of CPU; the process peaked at {} MB",
               mesh.triangles.size(), cpu_seconds() - start, peak_megabytes());
  print_storage(map, anchors);

  if (!std::filesystem::exists(folder / "truth" / "surface.ply")) return;
  Seen seen;
  for_each_frame(folder, [&](const PendingFrame& frame, const Rig& rig, const Pose& pose) {
    const std::filesystem::path file = folder / "truth" / "depth" / frame.name;
    if (!std::filesystem::exists(file)) return;
    seen.add(read_image(file), rig.cameras[0].model, pose * rig.cameras[0].body_from_camera);
  });
  print_quality(map, mesh, read_ply(folder / "truth" / "surface.ply"), seen);
}

}  // namespace
}  // namespace sigmaslam

int main(int argc, char** argv) {
  if (argc < 2) {
    fmt::println(stderr, "usage: {} RECORDING [KEY=VALUE...]", argv[0]);
    return 2;
  }
  const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
  cv::setNumThreads(0);
  sigmaslam::SlamOptions options;
  sigmaslam::BenchOptions bench;
  sigmaslam::OptionTable table;
  options.add_sections(table);
  table.add_section("bench", bench);
  for (int i = 2; i < argc; ++i) table.set(argv[i]);
  sigmaslam::measure(argv[1], options, bench);
}
