#pragma once

#include <optional>
#include <span>
#include <vector>

#include "objects/observation.h"
#include "objects/oriented_box.h"

namespace sigmaslam {

/// One surface of an object, hung on the keyframe that it was seen from. It is a max-mixture factor
/// between that keyframe and each object that it may show (objects/back_end.h).
struct Glimpse {
  Surface surface;  // in the keyframe's frame
  Anchor anchor;
  Stamp stamp = 0;
  std::vector<Association::Candidate> components;
  double weight = 1;          // the probability that it shows the object that holds it
  Vec3 shift = Vec3::Zero();  // m that it has moved against that object, since that was decided
  bool is_spent = false;      // it has constrained the trajectory

  /// From a surface in the world.
  static Glimpse of(Surface surface, const Anchor& anchor, Stamp stamp);

  [[nodiscard]] Surface in_world() const;
  [[nodiscard]] Vec3 middle() const { return anchor.world_from_keyframe * surface.middle; }
  [[nodiscard]] Vec3 camera() const { return anchor.world_from_keyframe * surface.camera; }
};

/// An object's extent, from a bounded number of well-spread glimpses. The first of them always
/// stays, and hangs on the object's own keyframe.
class Shape {
 public:
  static constexpr std::size_t kMaxGlimpses = 20;

  struct Fit {
    OrientedBox box;
    Mat3 centre_covariance = Mat3::Zero();  // from not knowing where each face is
    std::vector<Vec3> probes;               // a few points that stand for the surface

    /// The share of the surface that lies within `margin` of another box.
    [[nodiscard]] double share_inside(const OrientedBox& other, double margin) const;
  };

  Shape() = default;
  explicit Shape(std::vector<Glimpse> glimpses);

  void add(Glimpse glimpse);
  void absorb(const Shape& other);

  /// The object has moved by `new_from_old`. Each glimpse moves so too, unless `poses` lists its
  /// keyframe.
  void follow(const KeyframePoses& poses, const std::optional<Pose>& new_from_old);

  /// Takes out the glimpses that have shifted by more than `distance`.
  std::vector<Glimpse> take_shifted(double distance);

  /// Hangs every glimpse on `anchor`, with points as exact as a map file holds them.
  void hang_on(const Anchor& anchor);

  /// Marks and gives the glimpse from before `stamp` that is nearest in direction to `surface`, if
  /// one is whole, unspent and within `min_cosine`.
  const Glimpse* spend(const Surface& surface, Stamp stamp, double min_cosine);

  /// The share of the points that lie within `margin` of most glimpses' boxes.
  [[nodiscard]] double agreement(std::span<const Vec3> points, double margin) const;

  [[nodiscard]] bool empty() const { return glimpses_.empty(); }
  [[nodiscard]] const std::vector<Glimpse>& glimpses() const { return glimpses_; }

  /// From all glimpses; after a change it takes a fraction of a millisecond. The shape must not be
  /// empty.
  [[nodiscard]] const Fit& fit() const;

  /// A fit that may lack the last few glimpses, and costs nothing.
  [[nodiscard]] const Fit& recent_fit() const { return recent_fit_; }
  void refit() { recent_fit_ = fit(); }

 private:
  void keep(Glimpse glimpse);

  std::vector<Glimpse> glimpses_;
  mutable std::optional<Fit> fit_;
  Fit recent_fit_;
  int added_ = 0;
  int next_fit_ = 0;  // a value of added_
};

}  // namespace sigmaslam
