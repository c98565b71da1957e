// Maps a recording along its true poses on one thread, and prints the map's cost. With a truth
// folder (surface.ply, and depth images in millimetres under the frames' names) it scores it too.
// Usage: bench_integration RECORDING [EVERY_NTH_FRAME [MAX_PIXELS]]

#include <fmt/format.h>
#include <sys/resource.h>
#include <tbb/global_control.h>

#include <ctime>
#include <opencv2/core.hpp>

#include "base/random.h"
#include "depth/depth_estimator.h"
#include "eval/mesh_error.h"
#include "eval/trajectory_error.h"
#include "eval/trajectory_truth.h"
#include "io/image_file.h"
#include "io/ply.h"
#include "io/recording.h"
#include "submaps/submap_set.h"

namespace sigmaslam {
namespace {

double cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

long peak_megabytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss / 1024;
}

/// What the camera really had before it.
struct Seen {
  std::vector<Eigen::Vector3f> surface;  // within 5 m
  std::vector<Eigen::Vector3f> space;    // within 4 m

  void add(const cv::Mat1w& millimetres, const Camera& camera, const Pose& world_from_camera) {
    constexpr int kStride = 4;  // px
    for (int y = 0; y < millimetres.rows; y += kStride) {
      for (int x = 0; x < millimetres.cols; x += kStride) {
        const std::optional<Vec3> ray = camera.unproject({x, y});
        if (!ray || millimetres(y, x) == 0) continue;
        const auto at = [&](double range) -> Eigen::Vector3f {
          return (world_from_camera * Vec3(*ray * range)).cast<float>();
        };
        const double range = 1e-3 * millimetres(y, x) / ray->z();
        if (range < 5) surface.push_back(at(range));
        if (x % (8 * kStride) != 0 || y % (8 * kStride) != 0) continue;
        for (int i = 1; 0.1 * i < std::min(range, 4.0); ++i) space.push_back(at(0.1 * i));
      }
    }
  }
};

void print_quality(const SubmapSet& map, const Mesh& mesh, const Mesh& truth, const Seen& seen) {
  const MeshDistance true_surface(truth);
  const std::vector<Vec3> surface = thin_points(seen.surface, 0.05);
  const auto errors = distances_to(true_surface, thin_points(mesh.vertices, 0.01), {});
  fmt::println("mean distance to the true surface {:.2f} cm", 100 * error_statistics(errors).mean);
  fmt::println("seen surface with mesh within 10 cm {:.1f}%",
               100 * share_within(MeshDistance(mesh), surface, {}, 0.1));

  const auto buried = std::ranges::count_if(surface, [&](const Vec3& point) {
    // The query reaches up to half a voxel's diagonal past its radius.
    return map.sweep_sphere(point, point, 0.1 - 0.022) == Occupancy::kFree;
  });
  fmt::println("seen surface over 10 cm inside free space {:.3f}%",
               100.0 * buried / surface.size());

  std::vector<Vec3> space = thin_points(seen.space, 0.1);
  std::erase_if(space,
                [&](const Vec3& point) { return true_surface.nearest(point, 0.2).has_value(); });
  Random random(1);
  for (int i = 1; i < std::ssize(space); ++i) std::swap(space[i], space[random.below(i)]);
  const double start = cpu_seconds();
  const auto found = std::ranges::count_if(
      space, [&](const Vec3& point) { return map.occupancy(point) == Occupancy::kFree; });
  fmt::println("free space found {:.1f}%; {:.1f} million point queries a second, in random order",
               100.0 * found / space.size(), 1e-6 * space.size() / (cpu_seconds() - start));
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

void measure(const std::filesystem::path& folder, int every, const DepthOptions& options) {
  SubmapSet map({});
  std::optional<DepthEstimator> estimator;
  int frames = 0;
  int images = 0;
  double seconds = 0;
  for_each_frame(folder, [&](const PendingFrame& frame, const Rig& rig, const Pose& pose) {
    if (frames++ % every != 0) return;
    if (!estimator) estimator.emplace(rig, options);
    const DepthImage image = estimator->estimate({frame.stamp, frame.decode(true)});
    if (images++ == 0) fmt::println("{}x{} depth images", image.depth.cols, image.depth.rows);
    seconds -= cpu_seconds();
    map.integrate(image,
                  {.world_from_body = pose, .keyframe = images, .world_from_keyframe = pose});
    seconds += cpu_seconds();
  });
  fmt::println("{} images, {:.2f} ms of CPU each; {} submaps, {} MB of cells in memory", images,
               1e3 * seconds / images, map.size(), map.resident_bytes() >> 20);
  const double start = cpu_seconds();
  const Mesh mesh = map.mesh();
  fmt::println("mesh of {} triangles in {:.2f} s of CPU; the process peaked at {} MB",
               mesh.triangles.size(), cpu_seconds() - start, peak_megabytes());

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
    fmt::println(stderr, "usage: {} RECORDING [EVERY_NTH_FRAME [MAX_PIXELS]]", argv[0]);
    return 2;
  }
  const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
  cv::setNumThreads(0);
  sigmaslam::DepthOptions options;
  if (argc > 3) options.max_pixels = std::stoi(argv[3]);
  sigmaslam::measure(argv[1], argc > 2 ? std::max(1, std::stoi(argv[2])) : 1, options);
}
