#include <cmath>

#include "check/checks.h"
#include "check/epipolar.h"
#include "check/statistics.h"

namespace sigmaslam::check {
namespace {

constexpr double kOnLine = 1.5;  // px

/// Shares of the matches.
struct Tally {
  double possible = 0;  // on the epipolar line, and not behind the cameras
  double behind = 0;    // on the line, but behind them
};

Tally tally(const Epipolar& geometry, const std::vector<Match>& matches, bool swapped) {
  Tally shares;
  for (const auto& [from, to] : matches) {
    const auto offset = geometry.offset(swapped ? Match{to, from} : Match{from, to});
    if (!offset || std::abs(offset->across) > kOnLine) continue;
    (offset->along < -1 ? shares.behind : shares.possible) +=
        1 / static_cast<double>(matches.size());
  }
  return shares;
}

std::optional<Finding> judge_order(const Survey& survey, const Epipolar& geometry,
                                   const std::vector<Match>& matches) {
  const Tally stated = tally(geometry, matches, false);
  const Tally swapped = tally(geometry, matches, true);
  const double better = std::max(swapped.possible, stated.behind);
  if (better < 0.6 || stated.possible > better / 2) return std::nullopt;
  const std::string& own = survey.rig.cameras[survey.watched].name;
  const std::string& other = survey.rig.cameras[*survey.partner].name;
  return Finding{
      Severity::kFault, "stereo-swapped",
      fmt::format("{:.0f}% of the stereo matches fit the calibration, and {:.0f}% with left and "
                  "right exchanged. Exchange the images of {} and {}, or, if they are right, "
                  "invert the transform between the two",
                  100 * stated.possible, 100 * better, own, other)};
}

std::optional<Finding> judge_stamps(const Survey& survey) {
  constexpr double kNegligible = 0.001;  // s
  constexpr double kHarmful = 0.004;
  std::vector<double> sizes = survey.stereo_delays;
  for (double& size : sizes) size = std::abs(size);
  const double typical = sizes.empty() ? 0 : median(sizes);
  if (typical < kNegligible) return std::nullopt;
  return Finding{
      typical > kHarmful ? Severity::kFault : Severity::kWarning, "stereo-unsynchronised",
      fmt::format("the two cameras' stamps differ by {:.1f} ms. Trigger them together, and "
                  "give both pictures one stamp",
                  1e3 * typical)};
}

/// For each frame with enough matches, the medians across the epipolar lines.
struct Drifts {
  std::vector<double> offsets;  // px
  std::vector<double> speeds;   // px / s
};

Drifts measure_drifts(const Survey& survey, const Epipolar& geometry) {
  constexpr std::size_t kFewest = 8;
  Drifts drifts;
  for (const Step& step : survey.steps) {
    std::vector<double> offsets;
    std::vector<double> speeds;
    for (const Match& match : step.stereo) {
      const auto followed = std::ranges::find(step.matches, match.from, &Match::from);
      const auto offset = geometry.offset(match);
      const auto flow = followed == step.matches.end() ? std::nullopt : geometry.flow(*followed);
      if (!offset || !flow) continue;
      offsets.push_back(offset->across);
      speeds.push_back(flow->across / to_seconds(step.end - step.begin));
    }
    if (offsets.size() < kFewest) continue;
    drifts.offsets.push_back(median(offsets));
    drifts.speeds.push_back(median(speeds));
  }
  return drifts;
}

/// A wrong calibration keeps the matches off their lines by the same in every frame. A delay moves
/// them with the motion.
std::optional<Finding> judge_delay(const Drifts& drifts) {
  constexpr std::size_t kFewestFrames = 4;
  if (drifts.offsets.size() < kFewestFrames) return std::nullopt;
  const auto centred = [](const std::vector<double>& values) -> Eigen::VectorXd {
    const Eigen::Map<const Eigen::ArrayXd> array(values.data(), std::ssize(values));
    return array - array.mean();
  };
  const Eigen::VectorXd offsets = centred(drifts.offsets);
  const Eigen::VectorXd speeds = centred(drifts.speeds);
  std::vector<double> swings = drifts.offsets;
  for (double& swing : swings) swing = std::abs(swing - median(drifts.offsets));
  const double swing = quantile(swings, 0.7);
  const double correlation = offsets.normalized().dot(speeds.normalized());
  const double delay = offsets.dot(speeds) / speeds.squaredNorm();
  // Over a long delay the motion changes, and no longer predicts the offset.
  const bool follows_motion =
      swing > 0.4 && std::abs(correlation) > 0.75 && std::abs(delay) > 0.004;
  if (!follows_motion && swing < 3) return std::nullopt;
  return Finding{
      Severity::kFault, "stereo-unsynchronised",
      fmt::format("stereo matches leave their epipolar lines by {:.1f} px as the rig moves{}. "
                  "Trigger the cameras together, and check that their pictures are paired rightly",
                  swing,
                  follows_motion
                      ? fmt::format(": the second picture is taken about {:.0f} ms {} the first",
                                    1e3 * std::abs(delay), delay > 0 ? "after" : "before")
                      : "")};
}

}  // namespace

Findings check_stereo(const Survey& survey) {
  if (!survey.partner) return {};
  const auto stamps = judge_stamps(survey);
  if (stamps && stamps->severity == Severity::kFault) return {*stamps};
  const std::vector<Match> matches = all_stereo_matches(survey);
  if (matches.size() < kFewestStereoMatches) {
    return {{Severity::kNote, "too-few-matches",
             fmt::format("only {} points were found in both cameras, too few to check the pair. "
                         "It needs texture in view, and a calibration that is roughly right",
                         matches.size())}};
  }
  const Epipolar geometry(survey);
  if (const auto finding = judge_order(survey, geometry, matches)) return {*finding};
  if (const auto finding = judge_delay(measure_drifts(survey, geometry))) return {*finding};

  Findings findings;
  if (stamps) findings.push_back(*stamps);
  const double possible = tally(geometry, matches, false).possible;
  if (possible < 0.5) {
    findings.push_back(
        {Severity::kWarning, "stereo-calibration",
         fmt::format("only {:.0f}% of the stereo matches lie within {} px of their epipolar "
                     "lines. Calibrate the pair again",
                     100 * possible, kOnLine)});
  }
  return findings;
}

}  // namespace sigmaslam::check
