#include "submaps/distance_field.h"

#include "volume/trilinear.h"

namespace sigmaslam {
namespace {

constexpr float kFar = 1e12F;

/// Replaces f(i) by the least of f(j) + (i - j)^2: the lower envelope of parabolas.
class LineTransform {
 public:
  void operator()(float* line, int count, int stride) {
    envelope_.clear();
    for (int i = 0; i < count; ++i) {
      Parabola next{static_cast<double>(i), line[i * stride], -kFar};
      while (!envelope_.empty()) {
        const Parabola& last = envelope_.back();
        next.from = ((next.height - last.height) / (i - last.centre) + i + last.centre) / 2;
        if (next.from > last.from) break;
        envelope_.pop_back();
      }
      envelope_.push_back(next);
    }
    for (int i = count - 1; i >= 0; --i) {
      while (envelope_.size() > 1 && envelope_.back().from > i) envelope_.pop_back();
      const Parabola& lowest = envelope_.back();
      line[i * stride] = static_cast<float>(lowest.height + std::pow(i - lowest.centre, 2));
    }
  }

 private:
  struct Parabola {
    double centre;
    double height;
    double from;  // it is the lowest from here on
  };

  std::vector<Parabola> envelope_;
};

/// For each cell, the squared distance in cells to the nearest one whose flag is `target`.
std::vector<float> squared_distances(const Index3& size, const std::vector<bool>& flags,
                                     bool target) {
  std::vector<float> squares(flags.size());
  for (std::size_t i = 0; i < flags.size(); ++i) squares[i] = flags[i] == target ? 0 : kFar;
  const Index3 strides(1, size.x(), size.x() * size.y());
  LineTransform transform;
  for (int axis = 0; axis < 3; ++axis) {
    Index3 last = size - 1;
    last[axis] = 0;
    for_each_index(Index3::Zero(), last, [&](const Index3& start) {
      transform(&squares[(start * strides).sum()], size[axis], strides[axis]);
    });
  }
  return squares;
}

}  // namespace

DistanceField::DistanceField(const Vec3& origin, double resolution, const Index3& size,
                             const std::vector<bool>& free)
    : origin_(origin),
      resolution_(resolution),
      size_(size),
      distances_(squared_distances(size, free, false)) {
  const std::vector<float> inside = squared_distances(size, free, true);
  for (std::size_t i = 0; i < free.size(); ++i) {
    // The boundary lies half a cell before the nearest centre.
    const float cells = free[i] ? std::sqrt(distances_[i]) - 0.5F : 0.5F - std::sqrt(inside[i]);
    distances_[i] = cells * static_cast<float>(resolution);
  }
}

std::optional<DistanceSample> DistanceField::at(const Vec3& point) const {
  const Eigen::Array3d position = (point - origin_).array() / resolution_ - 0.5;
  if (!(position >= 0 && position < (size_ - 1).cast<double>()).all()) return std::nullopt;
  const Index3 first = position.cast<int>();
  std::array<double, 8> corners{};
  for (int i = 0; i < 8; ++i) {
    const Index3 cell = first + unflatten(i, 1);
    corners[i] = distances_[cell.x() + size_.x() * (cell.y() + size_.y() * cell.z())];
  }
  const auto [distance, gradient] = trilinear(corners, position - first.cast<double>());
  return DistanceSample{distance, gradient / resolution_};
}

}  // namespace sigmaslam
