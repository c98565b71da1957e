#include <memory>

#include "base/error.h"
#include "commands.h"
#include "eval/object_error.h"
#include "eval/trajectory_error.h"
#include "eval/trajectory_truth.h"
#include "io/trajectory_file.h"
#include "scores.h"

namespace sigmaslam::cli {
namespace {

constexpr Stamp kMaxStampDifference = 10 * kMillisecond;

struct EvalObjectsArguments {
  std::filesystem::path estimate;
  std::filesystem::path truth;
  std::filesystem::path trajectory;
  double max_distance = 0.75;
  bool json = false;
};

/// Takes the run's world to the truth's.
Pose alignment_of(const EvalObjectsArguments& arguments) {
  if (arguments.trajectory.empty()) return {};
  if (!std::filesystem::is_directory(arguments.truth)) {
    throw InputError(arguments.truth, "with --trajectory, name the recording's folder instead");
  }
  std::vector<PosePair> pairs =
      match_poses(read_trajectory(arguments.trajectory), read_true_trajectory(arguments.truth),
                  kMaxStampDifference);
  const std::vector<PosePair> before = pairs;
  align_estimates(pairs, Alignment::kRigid);
  return pairs.front().estimate * before.front().estimate.inverse();
}

std::vector<Score> score_objects(const EvalObjectsArguments& arguments) {
  if (!(arguments.max_distance > 0)) throw InputError("--max-distance must be above 0");
  std::vector<MapObject> estimates = read_objects(arguments.estimate);
  const std::vector<MapObject> truth = read_objects(std::filesystem::is_directory(arguments.truth)
                                                        ? arguments.truth / "truth" / "objects.json"
                                                        : arguments.truth);
  const Pose truth_from_run = alignment_of(arguments);
  const Mat3 turn = truth_from_run.rotationMatrix();
  for (MapObject& object : estimates) {
    object.position = truth_from_run * object.position;
    object.covariance = turn * object.covariance * turn.transpose();
  }
  const ObjectErrors errors = object_errors(estimates, truth, arguments.max_distance);
  return {{"objects", static_cast<double>(estimates.size())},
          {"true_objects", static_cast<double>(truth.size())},
          {"matched", static_cast<double>(errors.matched)},
          {"precision", errors.precision},
          {"recall", errors.recall},
          {"f1", errors.f1},
          {"position_rmse_m", errors.position_rmse},
          {"size_error", errors.size_error},
          {"nees", errors.nees},
          {"coverage_9545", errors.coverage}};
}

}  // namespace

Command eval_objects_command() {
  const auto a = std::make_shared<EvalObjectsArguments>();
  return {
      .name = "objects",
      .help = "How many true objects a map has, and how well it places them",
      .arguments = {{"estimate", &a->estimate, "A run's objects.json", true},
                    {"truth", &a->truth, "A simulated recording's folder, or its objects.json",
                     true},
                    {"--trajectory", &a->trajectory,
                     "The run's poses, to align its world with the truth"},
                    {"--max-distance", &a->max_distance, "Metres between objects that still match"},
                    {"--json", &a->json, "Print one JSON object"}},
      .run = [a] {
        print_scores(score_objects(*a), a->json);
        return 0;
      }};
}

}  // namespace sigmaslam::cli
