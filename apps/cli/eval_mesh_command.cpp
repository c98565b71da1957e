#include <memory>

#include "base/error.h"
#include "commands.h"
#include "eval/mesh_error.h"
#include "eval/trajectory_error.h"
#include "eval/trajectory_truth.h"
#include "io/ply.h"
#include "io/trajectory_file.h"
#include "scores.h"

namespace sigmaslam::cli {
namespace {

constexpr double kSpacing = 0.01;  // m

struct MeshArguments {
  std::filesystem::path estimate;
  std::filesystem::path truth;
  std::filesystem::path trajectory;
  std::filesystem::path true_trajectory;
  double threshold = 0.2;
  bool no_icp = false;
  bool json = false;
};

Pose align_trajectories(const MeshArguments& arguments) {
  if (arguments.trajectory.empty() != arguments.true_trajectory.empty()) {
    throw InputError("give both --trajectory and --true-trajectory, or neither");
  }
  if (arguments.trajectory.empty()) return {};
  const std::vector<PosePair> pairs =
      match_poses(read_trajectory(arguments.trajectory),
                  read_true_trajectory(arguments.true_trajectory), 10 * kMillisecond);
  std::vector<PosePair> aligned = pairs;
  align_estimates(aligned, Alignment::kRigid);
  return aligned[0].estimate * pairs[0].estimate.inverse();
}

std::vector<Score> score_mesh(const MeshArguments& arguments) {
  if (!(arguments.threshold > 0)) throw InputError("--threshold must be above 0");
  Pose truth_from_estimate = align_trajectories(arguments);
  const Mesh estimate = read_ply(arguments.estimate);
  const Mesh truth = read_ply(arguments.truth);
  const std::vector<Vec3> points = thin_points(estimate.vertices, kSpacing);
  const std::vector<Vec3> true_points = sample_surface(truth, kSpacing);
  if (points.empty()) throw InputError(arguments.estimate, "it has no vertices");
  if (true_points.empty()) throw InputError(arguments.truth, "it has no surface");

  const MeshDistance true_surface(truth);
  const Pose guess = truth_from_estimate;
  if (!arguments.no_icp) truth_from_estimate = align_to_surface(points, true_surface, guess);
  const ErrorStatistics errors =
      error_statistics(distances_to(true_surface, points, truth_from_estimate));
  const double completeness = share_within(MeshDistance(estimate), true_points,
                                           truth_from_estimate.inverse(), arguments.threshold);
  return {{"points", static_cast<double>(points.size())},
          {"true_points", static_cast<double>(true_points.size())},
          {"accuracy_mean_m", errors.mean},
          {"accuracy_median_m", errors.median},
          {"accuracy_rmse_m", errors.rmse},
          {"completeness", completeness},
          {"icp_shift_m", (truth_from_estimate.translation() - guess.translation()).norm()}};
}

}  // namespace

Command eval_mesh_command() {
  const auto a = std::make_shared<MeshArguments>();
  return {.name = "mesh",
          .help = "Accuracy and completeness of a mesh",
          .arguments =
              {{"estimate", &a->estimate, "A PLY mesh or point cloud", true},
               {"truth", &a->truth, "The true surface, as a PLY mesh or point cloud", true},
               {"--trajectory", &a->trajectory, "Poses in the mesh's frame, for a first alignment"},
               {"--true-trajectory", &a->true_trajectory, "True poses, or a recording's folder"},
               {"--threshold", &a->threshold, "Metres within which the truth counts as mapped"},
               {"--no-icp", &a->no_icp, "Do not refine the alignment on the surfaces"},
               {"--json", &a->json, "Print one JSON object"}},
          .run = [a] {
            print_scores(score_mesh(*a), a->json);
            return 0;
          }};
}

}  // namespace sigmaslam::cli
