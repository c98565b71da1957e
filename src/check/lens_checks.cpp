#include <cmath>

#include "check/checks.h"
#include "check/epipolar.h"
#include "check/statistics.h"

namespace sigmaslam::check {
namespace {

Camera without_distortion(const Camera& camera) {
  Pinhole pinhole = camera.intrinsics();
  const double focal = pixels_per_radian(camera) * pixel_size(camera);
  pinhole.fy *= focal / pinhole.fx;
  pinhole.fx = focal;
  return Camera(pinhole);
}

/// Rectifying puts a pair's matches on one row, or column, whatever the calibration says.
std::optional<std::string> stereo_evidence(const Survey& survey) {
  if (!survey.partner) return std::nullopt;
  const Epipolar stated(survey);
  const int across = std::abs(stated.baseline().x()) > std::abs(stated.baseline().y()) ? 1 : 0;
  std::vector<double> off_row;
  std::vector<double> off_line;
  for (const Match& match : all_stereo_matches(survey)) {
    const auto offset = stated.offset(match);
    if (!offset) continue;
    off_row.push_back(std::abs((match.to - match.from)[across]) / pixel_size(survey.camera()));
    off_line.push_back(std::abs(offset->across));
  }
  if (off_row.size() < kFewestStereoMatches) return std::nullopt;
  const double row = quantile(off_row, 0.75);
  const double line = quantile(off_line, 0.75);
  if (row > 0.8 || line < 0.6 || line < 3 * row) return std::nullopt;
  return fmt::format(
      "stereo matches lie within {:.2f} px of one row, but {:.2f} px off the "
      "calibration's epipolar lines",
      row, line);
}

/// The motion between frames fits the true lens best.
std::optional<std::string> motion_evidence(const Survey& survey, const std::vector<Turn>& turns) {
  constexpr double kClearRatio = 1.3;
  constexpr std::size_t kFewestSteps = 8;
  const std::vector<Turn> ideal_turns = measure_turns(survey, without_distortion(survey.camera()));
  std::vector<double> stated;
  std::vector<double> ideal;
  std::size_t against = 0;
  for (const Turn& turn : turns) {
    const auto other = std::ranges::find(ideal_turns, turn.step, &Turn::step);
    if (other == ideal_turns.end()) continue;
    if (other->misfit > kClearRatio * turn.misfit) ++against;
    if (turn.misfit <= kClearRatio * other->misfit) continue;
    stated.push_back(turn.misfit);
    ideal.push_back(other->misfit);
  }
  if (ideal.size() < std::max({kFewestSteps, 5 * against, turns.size() / 3})) return std::nullopt;
  return fmt::format(
      "points move as in a camera without distortion: they fit that to {:.2f} px, and "
      "the calibration's lens to {:.2f} px",
      median(ideal), median(stated));
}

}  // namespace

Findings check_resolution(const Survey& survey) {
  const std::string fix =
      "Use the calibration for this image size, or scale its resolution, focal "
      "lengths and principal point to it";
  if (survey.wrong_size) {
    return {
        {Severity::kFault, "resolution", fmt::format("{}. {}", survey.wrong_size->what(), fix)}};
  }
  // A crop moves the principal point too, but rarely by one factor along both axes.
  for (const RigCamera& camera : survey.rig.cameras) {
    const Pinhole& pinhole = camera.model.intrinsics();
    const double across = 2 * pinhole.cx / pinhole.width;
    const double down = 2 * pinhole.cy / pinhole.height;
    const bool scaled = std::max(across, down) < 0.8 || std::min(across, down) > 1.25;
    if (!scaled || std::abs(across - down) > 0.3 * std::abs(across)) continue;
    return {{Severity::kFault, "resolution",
             fmt::format(
                 "the principal point of {}, ({:.0f}, {:.0f}), is the middle of an image of about "
                 "{:.0f}x{:.0f}, not of {}x{}. {}",
                 camera.name, pinhole.cx, pinhole.cy, 2 * pinhole.cx, 2 * pinhole.cy, pinhole.width,
                 pinhole.height, fix)}};
  }
  return {};
}

Findings check_rectified(const Survey& survey, const std::vector<Turn>& turns) {
  if (survey.camera().is_ideal()) return {};
  auto evidence = stereo_evidence(survey);
  if (!evidence) evidence = motion_evidence(survey, turns);
  if (!evidence) return {};
  return {{Severity::kFault, "already-rectified",
           *evidence + ". Record the raw images, or give the calibration of the rectified ones, "
                       "which has no distortion"}};
}

}  // namespace sigmaslam::check
