#pragma once

#include <optional>
#include <vector>

#include "check/survey.h"

namespace sigmaslam::check {

constexpr std::size_t kFewestStereoMatches = 25;

/// The calibration's geometry of the watched camera and its partner.
class Epipolar {
 public:
  /// In the check's pixels, from where a point at infinity would be.
  struct Offset {
    double along = 0;   // the disparity: positive for a point in front of the cameras
    double across = 0;  // 0 for a true match
  };

  /// The survey must have a partner, and outlive this.
  explicit Epipolar(const Survey& survey);

  [[nodiscard]] const Vec3& baseline() const { return own_from_other_.translation(); }

  [[nodiscard]] std::optional<Offset> offset(const Match& stereo) const;

  /// The same for a match between two pictures of the watched camera.
  [[nodiscard]] std::optional<Offset> flow(const Match& step) const;

 private:
  [[nodiscard]] std::optional<Offset> between(const std::optional<Vec3>& from,
                                              const std::optional<Vec3>& to,
                                              const Rotation& turn) const;

  const Camera* own_;
  const Camera* other_;
  Pose own_from_other_;
};

std::vector<Match> all_stereo_matches(const Survey& survey);

}  // namespace sigmaslam::check
