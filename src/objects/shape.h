#pragma once

#include <optional>
#include <span>
#include <vector>

#include "objects/observation.h"
#include "objects/oriented_box.h"

namespace sigmaslam {

/// An object's extent, from the surfaces seen in a bounded number of well-spread views.
class Shape {
 public:
  struct Fit {
    OrientedBox box;
    Mat3 centre_covariance = Mat3::Zero();  // from not knowing where each face is
    std::vector<Vec3> probes;               // a few points that stand for the surface
  };

  void add(const Surface& surface);
  void absorb(const Shape& other);
  void move(const Pose& new_from_old);

  [[nodiscard]] bool empty() const { return views_.empty(); }

  /// From all views; it takes a fraction of a millisecond. The shape must not be empty.
  [[nodiscard]] Fit fit() const;

  /// A fit that may lack the last few views, and costs nothing.
  [[nodiscard]] const Fit& recent_fit() const { return recent_fit_; }

 private:
  void keep(const Surface& surface);
  [[nodiscard]] std::vector<Vec3> agreed_points() const;
  [[nodiscard]] double face_sigma(const OrientedBox& box, int axis, double sign) const;

  std::vector<Surface> views_;
  Fit recent_fit_;
  int added_ = 0;
  int next_fit_ = 0;  // a value of added_
};

}  // namespace sigmaslam
