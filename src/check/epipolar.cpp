#include "check/epipolar.h"

namespace sigmaslam::check {

Epipolar::Epipolar(const Survey& survey)
    : own_(&survey.camera()),
      other_(&survey.rig.cameras[*survey.partner].model),
      own_from_other_(survey.rig.cameras[survey.watched].body_from_camera.inverse() *
                      survey.rig.cameras[*survey.partner].body_from_camera) {}

std::optional<Epipolar::Offset> Epipolar::offset(const Match& stereo) const {
  return between(own_->unproject(stereo.from), other_->unproject(stereo.to), own_from_other_.so3());
}

std::optional<Epipolar::Offset> Epipolar::flow(const Match& step) const {
  return between(own_->unproject(step.from), own_->unproject(step.to), Rotation());
}

std::optional<Epipolar::Offset> Epipolar::between(const std::optional<Vec3>& from,
                                                  const std::optional<Vec3>& to,
                                                  const Rotation& turn) const {
  if (!from || !to) return std::nullopt;
  const Vec3 normal = from->cross(baseline()).normalized();
  const Vec3 moved = pixels_per_radian(*own_) * (turn * *to);
  return Offset{from->cross(normal).dot(moved), normal.dot(moved)};
}

std::vector<Match> all_stereo_matches(const Survey& survey) {
  std::vector<Match> matches;
  for (const Step& step : survey.steps) {
    matches.insert(matches.end(), step.stereo.begin(), step.stereo.end());
  }
  return matches;
}

}  // namespace sigmaslam::check
