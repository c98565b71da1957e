#include "objects/shape.h"

#include <algorithm>

namespace sigmaslam {
namespace {

constexpr std::size_t kProbes = 32;
constexpr int kMaxFitInterval = 16;  // glimpses
constexpr double kSideMargin = 0.1;  // of a surface's radius
constexpr double kMinViewShare = 0.65;
constexpr double kSameGlimpse = 0.005;  // m

constexpr double kSeenFaceSigma = 0.04;  // of the box's longest side
constexpr double kHiddenFaceSigma = 0.5;
constexpr double kCutDoubt = 0.3;  // a part of an object says little about the whole's faces

/// A glimpse in the world.
struct Placed : Surface {
  double weight = 1;
};

std::vector<Placed> place(std::span<const Glimpse> glimpses) {
  std::vector<Placed> views;
  views.reserve(glimpses.size());
  for (const Glimpse& glimpse : glimpses) views.push_back({glimpse.in_world(), glimpse.weight});
  return views;
}

/// Where a glimpse was taken from, and of what.
struct Stance {
  Vec3 camera;
  Vec3 middle;

  explicit Stance(const Glimpse& glimpse) : camera(glimpse.camera()), middle(glimpse.middle()) {}

  /// How much one adds to the other.
  [[nodiscard]] double spacing(const Stance& other) const {
    return (camera - other.camera).norm() + (middle - other.middle).norm();
  }
};

/// Whatever stood before or behind the object in one view falls outside the boxes of the others.
bool is_agreed(const Vec3& point, std::span<const Placed> views, double margin) {
  double inside = 0;
  double outside = 0;
  for (const Placed& view : views) {
    if (view.is_beyond(point, false, margin + kSideMargin * view.radius)) {
      outside += view.weight;
    } else if (!view.is_beyond(point, true, 0)) {
      inside += view.weight;
    }
  }
  return inside >= kMinViewShare * (inside + outside);
}

/// A face is known if some view had it in the picture, and not from straight behind.
double face_sigma(std::span<const Placed> views, const OrientedBox& box, int axis, double sign) {
  const Vec3 outward = sign * box.axes.col(axis);
  const double scale = box.size.maxCoeff();
  const Vec3 past_face = box.centre + (0.5 * box.size[axis] + kSideMargin * scale) * outward;
  double doubt = 1;
  for (const Surface& view : views) {
    if (view.is_beyond(past_face, true, 0)) continue;
    const double behind = std::max(0.0, outward.dot((past_face - view.camera).normalized()));
    doubt = std::min(doubt, std::max(behind * behind, view.is_cut() ? kCutDoubt : 0));
  }
  return scale * std::lerp(kSeenFaceSigma, kHiddenFaceSigma, doubt);
}

Shape::Fit fit_to(std::span<const Placed> views) {
  std::vector<Vec3> points;
  std::vector<Vec3> normals;
  for (const Surface& view : views) {
    std::ranges::copy_if(view.points, std::back_inserter(points),
                         [&](const Vec3& point) { return is_agreed(point, views, 0); });
    normals.insert(normals.end(), view.planes.begin(), view.planes.end());
  }
  if (points.empty()) points = views.front().points;
  Shape::Fit fit{.box = fit_box(points, normals)};
  for (int axis = 0; axis < 3; ++axis) {
    const double sigma =
        0.5 * std::hypot(face_sigma(views, fit.box, axis, -1), face_sigma(views, fit.box, axis, 1));
    const Vec3 spread = sigma * fit.box.axes.col(axis);
    fit.centre_covariance += spread * spread.transpose();
  }
  for (std::size_t i = 0; i < kProbes; ++i) {
    fit.probes.push_back(points[i * points.size() / kProbes]);
  }
  return fit;
}

}  // namespace

Glimpse Glimpse::of(Surface surface, const Anchor& anchor, Stamp stamp) {
  surface.move(anchor.world_from_keyframe.inverse());
  return {std::move(surface), anchor, stamp};
}

Surface Glimpse::in_world() const {
  Surface placed = surface;
  placed.move(anchor.world_from_keyframe);
  return placed;
}

double Shape::Fit::share_inside(const OrientedBox& other, double margin) const {
  const auto inside = std::ranges::count_if(
      probes, [&](const Vec3& probe) { return other.contains(probe, margin); });
  return static_cast<double>(inside) / static_cast<double>(probes.size());
}

Shape::Shape(std::vector<Glimpse> glimpses)
    : glimpses_(std::move(glimpses)), added_(static_cast<int>(glimpses_.size())) {
  refit();
}

void Shape::add(Glimpse glimpse) {
  keep(std::move(glimpse));
  if (++added_ < next_fit_) return;
  refit();
  next_fit_ = added_ + std::min(added_, kMaxFitInterval);
}

void Shape::absorb(const Shape& other) {
  if (other.empty()) return;
  for (const Glimpse& theirs : other.glimpses_) {
    const auto is_same = [stance = Stance(theirs)](const Glimpse& ours) {
      return stance.spacing(Stance(ours)) < kSameGlimpse;
    };
    if (std::ranges::none_of(glimpses_, is_same)) keep(theirs);
  }
  refit();
}

void Shape::keep(Glimpse glimpse) {
  glimpses_.push_back(std::move(glimpse));
  std::size_t spare = 0;
  if (glimpses_.size() > kMaxGlimpses) {
    const std::vector<Stance> stances(glimpses_.begin(), glimpses_.end());
    double least = HUGE_VAL;
    for (std::size_t i = 1; i < stances.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        if (const double gap = stances[i].spacing(stances[j]); gap < least) {
          least = gap;
          spare = i;
        }
      }
    }
    glimpses_.erase(glimpses_.begin() + static_cast<std::ptrdiff_t>(spare));
  }
  if (spare != kMaxGlimpses) fit_.reset();
}

void Shape::follow(const KeyframePoses& poses, const std::optional<Pose>& new_from_old) {
  for (Glimpse& glimpse : glimpses_) {
    Pose& pose = glimpse.anchor.world_from_keyframe;
    const Pose carried = new_from_old ? *new_from_old * pose : pose;
    const auto found = poses.find(glimpse.anchor.keyframe);
    const Pose& next = found == poses.end() ? carried : found->second;
    glimpse.shift += next * glimpse.surface.middle - carried * glimpse.surface.middle;
    if (next.params() != pose.params()) fit_.reset();
    pose = next;
  }
  if (!new_from_old) return;
  for (Vec3& probe : recent_fit_.probes) probe = *new_from_old * probe;
  const Mat3 turn = new_from_old->rotationMatrix();
  recent_fit_.box.centre = *new_from_old * recent_fit_.box.centre;
  recent_fit_.box.axes = turn * recent_fit_.box.axes;
  recent_fit_.centre_covariance = turn * recent_fit_.centre_covariance * turn.transpose();
}

std::vector<Glimpse> Shape::take_shifted(double distance) {
  if (empty()) return {};
  const auto shifted =
      std::stable_partition(glimpses_.begin() + 1, glimpses_.end(),
                            [&](const Glimpse& one) { return one.shift.norm() <= distance; });
  std::vector<Glimpse> taken(std::make_move_iterator(shifted),
                             std::make_move_iterator(glimpses_.end()));
  glimpses_.erase(shifted, glimpses_.end());
  if (!taken.empty()) *this = Shape(std::move(glimpses_));
  return taken;
}

void Shape::hang_on(const Anchor& anchor) {
  for (Glimpse& glimpse : glimpses_) {
    if (glimpse.anchor.keyframe != anchor.keyframe) {
      glimpse.surface.move(anchor.world_from_keyframe.inverse() *
                           glimpse.anchor.world_from_keyframe);
    }
    glimpse.anchor = anchor;
    for (Vec3& point : glimpse.surface.points) point = point.cast<float>().eval().cast<double>();
  }
  fit_.reset();
}

const Glimpse* Shape::spend(const Surface& surface, Stamp stamp, double min_cosine) {
  const Vec3 direction = (surface.camera - surface.middle).normalized();
  Glimpse* best = nullptr;
  for (Glimpse& glimpse : glimpses_) {
    if (glimpse.is_spent || glimpse.stamp > stamp || glimpse.surface.is_cut()) continue;
    const double cosine = direction.dot((glimpse.camera() - glimpse.middle()).normalized());
    if (cosine <= min_cosine) continue;
    min_cosine = cosine;
    best = &glimpse;
  }
  if (best != nullptr) best->is_spent = true;
  return best;
}

double Shape::agreement(std::span<const Vec3> points, double margin) const {
  const std::vector<Placed> views = place(glimpses_);
  const auto agreed = std::ranges::count_if(
      points, [&](const Vec3& point) { return is_agreed(point, views, margin); });
  return static_cast<double>(agreed) / static_cast<double>(points.size());
}

const Shape::Fit& Shape::fit() const {
  if (!fit_) fit_ = fit_to(place(glimpses_));
  return *fit_;
}

}  // namespace sigmaslam
