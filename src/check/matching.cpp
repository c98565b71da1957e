#include "check/matching.h"

#include <Eigen/LU>
#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "vision/corners.h"

namespace sigmaslam::check {
namespace {

constexpr int kLongestSide = 1000;  // px
constexpr int kCells = 110;
constexpr double kLeastCorrelation = 0.9;

Pyramid pyramid_of(cv::Mat1b picture, const Camera& camera) {
  for (int size = pixel_size(camera); size > 1; size /= 2) cv::pyrDown(picture, picture);
  return Pyramid(picture);
}

/// How far the picture as a whole has moved, up to a quarter of its size.
Vec2 overall_shift(const Pyramid& from, const Pyramid& to) {
  constexpr int kLevel = Pyramid::kLevels - 1;
  const cv::Mat1b& before = from.image(kLevel);
  const cv::Point margin(before.cols / 4, before.rows / 4);
  cv::Mat1f scores;
  cv::matchTemplate(to.image(kLevel), before(cv::Rect(margin, cv::Point(before.size()) - margin)),
                    scores, cv::TM_CCOEFF_NORMED);
  const auto best =
      static_cast<int>(std::max_element(scores.begin(), scores.end()) - scores.begin());
  return Vec2(best % scores.cols - margin.x, best / scores.cols - margin.y) * (1 << kLevel);
}

/// The best of the places, if no other that is well apart from it comes close.
std::optional<Vec2> clear_best(const std::vector<Vec2>& places, const std::vector<double>& scores) {
  constexpr double kApart = 12;  // px
  constexpr double kLead = 0.04;
  if (places.empty()) return std::nullopt;
  const auto best = std::ranges::max_element(scores) - scores.begin();
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (scores[i] > scores[best] - kLead && (places[i] - places[best]).norm() > kApart) {
      return std::nullopt;
    }
  }
  return places[best];
}

}  // namespace

int pixel_size(const Camera& camera) {
  int size = 1;
  while (std::max(camera.width(), camera.height()) > kLongestSide * size) size *= 2;
  return size;
}

double pixels_per_radian(const Camera& camera) {
  Mat<2, 3> jacobian;
  return camera.project(Vec3::UnitZ(), &jacobian) ? jacobian(0, 0) / pixel_size(camera) : 1;
}

Corners::Corners(const cv::Mat1b& picture, const Camera& camera)
    : camera_(&camera), pyramid_(pyramid_of(picture, camera)) {
  const cv::Mat1b& image = pyramid_.image(0);
  corners_ = find_corners(pyramid_, CellGrid(image.cols, image.rows, kCells));
}

std::vector<Match> Corners::follow(const Corners& later) const {
  constexpr int kStartLevel = 3;
  const double size = pixel_size(*camera_);
  const Vec2 shift = overall_shift(pyramid_, later.pyramid_);
  std::vector<Match> matches;
  for (const Vec2& corner : corners_) {
    const auto found = Patch(pyramid_, corner).align(later.pyramid_, corner + shift, kStartLevel);
    if (found && found->correlation > kLeastCorrelation) {
      matches.push_back({size * corner, size * found->pixel});
    }
  }
  return matches;
}

std::vector<Match> Corners::find_across(const cv::Mat1b& picture, const Camera& camera,
                                        const Pose& own_from_other) const {
  constexpr int kLevel = 2;
  constexpr double kStep = 1 << kLevel;  // px
  constexpr int kStepsAlong = 28;        // each way
  constexpr int kStepsAcross = 7;
  const Pyramid other = pyramid_of(picture, camera);
  const double own_size = pixel_size(*camera_);
  const double size = pixel_size(camera);
  const Mat3 turn = own_from_other.so3().inverse().matrix();
  std::vector<Match> matches;
  for (const Vec2& corner : corners_) {
    const auto ray = camera_->unproject(own_size * corner);
    Mat<2, 3> own_jacobian;
    Mat<2, 3> jacobian;
    if (!ray || !camera_->project(*ray, &own_jacobian)) continue;
    const auto infinity = camera.project(turn * *ray, &jacobian);
    if (!infinity) continue;
    const PatchWarp warp{own_size / size * jacobian * turn * own_jacobian.transpose() *
                         (own_jacobian * own_jacobian.transpose()).inverse()};
    const Vec2 along = kStep * (jacobian * turn * own_from_other.translation()).normalized();
    std::vector<Vec2> places;
    for (int i = -kStepsAlong; i <= kStepsAlong; ++i) {
      for (int j = -kStepsAcross; j <= kStepsAcross; ++j) {
        const Vec2 place = *infinity / size + i * along + j * Vec2(-along.y(), along.x());
        if (camera.contains(size * place)) places.push_back(place);
      }
    }
    const Patch patch(pyramid_, corner);
    const auto guess = clear_best(places, patch.correlations(other, places, kLevel, warp));
    const auto found = guess ? patch.align(other, *guess, kLevel, warp) : std::nullopt;
    if (found && found->correlation > kLeastCorrelation) {
      matches.push_back({own_size * corner, size * found->pixel});
    }
  }
  return matches;
}

}  // namespace sigmaslam::check
