#include "objects/shape.h"

#include <algorithm>

namespace sigmaslam {
namespace {

constexpr std::size_t kMaxViews = 20;
constexpr std::size_t kProbes = 32;
constexpr int kMaxFitInterval = 16;  // views
constexpr double kSideMargin = 0.1;  // of a surface's radius
constexpr double kMinAgreement = 0.65;

constexpr double kSeenFaceSigma = 0.04;  // of the box's longest side
constexpr double kHiddenFaceSigma = 0.5;
constexpr double kCutDoubt = 0.3;  // a part of an object says little about the whole's faces

/// How little one view adds to another: they look from one place and show the same part.
double spacing(const Surface& a, const Surface& b) {
  return (a.camera - b.camera).norm() + (a.middle - b.middle).norm();
}

}  // namespace

void Shape::add(const Surface& surface) {
  keep(surface);
  if (++added_ < next_fit_) return;
  recent_fit_ = fit();
  next_fit_ = added_ + std::min(added_, kMaxFitInterval);
}

void Shape::absorb(const Shape& other) {
  if (other.empty()) return;
  for (const Surface& view : other.views_) keep(view);
  recent_fit_ = fit();
}

void Shape::keep(const Surface& surface) {
  views_.push_back(surface);
  if (views_.size() <= kMaxViews) return;
  std::size_t spare = 0;
  double least = HUGE_VAL;
  for (std::size_t i = 1; i < views_.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      if (const double gap = spacing(views_[i], views_[j]); gap < least) {
        least = gap;
        spare = i;
      }
    }
  }
  views_.erase(views_.begin() + static_cast<std::ptrdiff_t>(spare));
}

void Shape::move(const Pose& new_from_old) {
  for (Surface& view : views_) view.move(new_from_old);
  for (Vec3& probe : recent_fit_.probes) probe = new_from_old * probe;
  const Mat3 turn = new_from_old.rotationMatrix();
  recent_fit_.box.centre = new_from_old * recent_fit_.box.centre;
  recent_fit_.box.axes = turn * recent_fit_.box.axes;
  recent_fit_.centre_covariance = turn * recent_fit_.centre_covariance * turn.transpose();
}

/// Whatever stood before or behind the object in one view falls outside the boxes of the others.
std::vector<Vec3> Shape::agreed_points() const {
  std::vector<Vec3> points;
  for (const Surface& source : views_) {
    for (const Vec3& point : source.points) {
      int inside = 0;
      int outside = 0;
      for (const Surface& view : views_) {
        if (view.is_beyond(point, false, kSideMargin * view.radius)) {
          ++outside;
        } else if (!view.is_beyond(point, true, 0)) {
          ++inside;
        }
      }
      if (inside >= kMinAgreement * (inside + outside)) points.push_back(point);
    }
  }
  return points.empty() ? views_.front().points : points;
}

/// A face is known if some view had it in the picture, and not from straight behind.
double Shape::face_sigma(const OrientedBox& box, int axis, double sign) const {
  const Vec3 outward = sign * box.axes.col(axis);
  const double scale = box.size.maxCoeff();
  const Vec3 past_face = box.centre + (0.5 * box.size[axis] + kSideMargin * scale) * outward;
  double doubt = 1;
  for (const Surface& view : views_) {
    if (view.is_beyond(past_face, true, 0)) continue;
    const double behind = std::max(0.0, outward.dot((past_face - view.camera).normalized()));
    doubt = std::min(doubt, std::max(behind * behind, view.is_cut() ? kCutDoubt : 0));
  }
  return scale * std::lerp(kSeenFaceSigma, kHiddenFaceSigma, doubt);
}

Shape::Fit Shape::fit() const {
  const std::vector<Vec3> points = agreed_points();
  std::vector<Vec3> normals;
  for (const Surface& view : views_) {
    normals.insert(normals.end(), view.planes.begin(), view.planes.end());
  }
  Fit fit{.box = fit_box(points, normals)};
  for (int axis = 0; axis < 3; ++axis) {
    const double sigma =
        0.5 * std::hypot(face_sigma(fit.box, axis, -1), face_sigma(fit.box, axis, 1));
    const Vec3 spread = sigma * fit.box.axes.col(axis);
    fit.centre_covariance += spread * spread.transpose();
  }
  for (std::size_t i = 0; i < kProbes; ++i)
    fit.probes.push_back(points[i * points.size() / kProbes]);
  return fit;
}

}  // namespace sigmaslam
