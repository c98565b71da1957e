#include <memory>
#include <numbers>

#include "base/error.h"
#include "commands.h"
#include "eval/trajectory_consistency.h"
#include "eval/trajectory_error.h"
#include "eval/trajectory_truth.h"
#include "io/trajectory_file.h"
#include "scores.h"

namespace sigmaslam::cli {
namespace {

struct TrajectoryArguments {
  std::filesystem::path estimate;
  std::filesystem::path truth;
  std::filesystem::path covariance;
  std::string align = "rigid";
  double max_difference = 0.01;
  int delta = 1;
  bool hilti = false;
  bool json = false;
};

Alignment parse_alignment(const std::string& name) {
  if (name == "rigid") return Alignment::kRigid;
  if (name == "similarity") return Alignment::kSimilarity;
  if (name == "none") return Alignment::kNone;
  throw InputError(fmt::format("--align is rigid, similarity or none, not '{}'", name));
}

void add_errors(const std::string& name, const PoseErrors& errors, std::vector<Score>& scores) {
  if (errors.position.empty()) return;
  const ErrorStatistics position = error_statistics(errors.position);
  const double degrees = error_statistics(errors.rotation).rmse * 180 / std::numbers::pi;
  scores.insert(scores.end(), {{name + "_rmse_m", position.rmse},
                               {name + "_mean_m", position.mean},
                               {name + "_median_m", position.median},
                               {name + "_max_m", position.max},
                               {name + "_rotation_rmse_deg", degrees}});
}

std::string time_span(const Trajectory& trajectory) {
  if (trajectory.empty()) return "no poses";
  return fmt::format("{} to {} s", format_seconds(trajectory.front().stamp),
                     format_seconds(trajectory.back().stamp));
}

std::vector<Score> score_trajectory(const TrajectoryArguments& arguments) {
  if (arguments.estimate.empty() || arguments.truth.empty()) {
    throw InputError("eval needs an estimate and a truth; see `sigmaslam eval --help`");
  }
  if (arguments.delta < 1) throw InputError("--delta must be 1 or more");
  if (!(arguments.max_difference >= 0 && arguments.max_difference <= 1e6)) {
    throw InputError("--max-difference must lie between 0 and 1e6 seconds");
  }
  const Alignment alignment = parse_alignment(arguments.align);
  const Trajectory estimate = read_trajectory(arguments.estimate);
  const Trajectory truth = read_true_trajectory(arguments.truth);
  if (arguments.hilti) return {{"hilti_score", hilti_score(estimate, truth)}};

  std::vector<PosePair> pairs =
      match_poses(estimate, truth, from_seconds(arguments.max_difference));
  if (pairs.empty()) {
    throw InputError(arguments.estimate,
                     fmt::format("no stamp ({}) lies within {} s of one of the truth's ({})",
                                 time_span(estimate), arguments.max_difference, time_span(truth)));
  }
  std::vector<Score> scores{{"poses", static_cast<double>(estimate.size())},
                            {"matched", static_cast<double>(pairs.size())}};
  const double scale = align_estimates(pairs, alignment);
  if (alignment == Alignment::kSimilarity) scores.push_back({"scale", scale});
  add_errors("ate", absolute_errors(pairs), scores);
  add_errors("rpe", relative_errors(pairs, arguments.delta), scores);
  if (!arguments.covariance.empty()) {
    const PoseConsistency found =
        pose_consistency(estimate, read_covariances(arguments.covariance, estimate), truth);
    scores.insert(scores.end(), {{"nees", found.nees},
                                 {"nees_position", found.position_nees},
                                 {"nees_rotation", found.rotation_nees},
                                 {"nees_poses", static_cast<double>(found.poses)},
                                 {"nees_gauge_dof", found.yaw_gauge ? 4.0 : 6.0}});
    if (found.yaw_gauge) {
      scores.insert(scores.end(), {{"truth_tilt_deg", found.tilt * 180 / std::numbers::pi},
                                   {"nees_levelled", found.levelled_nees}});
    }
  }
  return scores;
}

Command eval_trajectory_command() {
  const auto a = std::make_shared<TrajectoryArguments>();
  return {.name = "trajectory",
          .help = "Absolute and relative error of a trajectory, and its NEES",
          .arguments =
              {{"estimate", &a->estimate, "Poses in TUM or EuRoC format"},
               {"truth", &a->truth, "True poses, or a recording's folder that holds them"},
               {"--align", &a->align, "rigid, similarity or none"},
               {"--max-difference", &a->max_difference, "Seconds between stamps that still match"},
               {"--delta", &a->delta, "Matched poses between the two ends of a relative error"},
               {"--covariance", &a->covariance, "The run's covariance.csv, for the NEES"},
               {"--hilti", &a->hilti, "Hilti 2022's score; the truth holds its control points"},
               {"--json", &a->json, "Print one JSON object"}},
          .run = [a] {
            print_scores(score_trajectory(*a), a->json);
            return 0;
          }};
}

}  // namespace

Command eval_command() {
  Command command = eval_trajectory_command();  // what `eval` does without a subcommand
  command.name = "eval";
  command.help = "Score a result against the truth; a trajectory, unless a subcommand is named";
  command.subcommands.push_back(eval_trajectory_command());
  command.subcommands.push_back(eval_depth_command());
  command.subcommands.push_back(eval_mesh_command());
  command.subcommands.push_back(eval_objects_command());
  return command;
}

}  // namespace sigmaslam::cli
