#include "objects/oriented_box.h"

#include <Eigen/Geometry>
#include <algorithm>
#include <numbers>
#include <vector>

#include "objects/robust_depth.h"

namespace sigmaslam {
namespace {

constexpr std::size_t kSearchPoints = 128;
constexpr std::size_t kSearchNormals = 3;
constexpr double kParallel = 0.985;  // the cosine of 10 degrees
constexpr double kPerpendicular = 0.1;
constexpr double kAgreementWeight = 0.6;
constexpr int kTurns = 18;  // steps in a quarter turn
constexpr double kStrayShare = 0.01;
constexpr double kSizeWeight = 0.1;

/// Size alone would not do: two faces of a cube fit a diagonal box as tightly as the true one.
double looseness(const Eigen::Matrix3Xd& points, const Mat3& axes) {
  const Eigen::Matrix3Xd local = axes.transpose().lazyProduct(points);
  const Vec3 low = local.rowwise().minCoeff();
  const Vec3 high = local.rowwise().maxCoeff();
  double gap = 0;  // from each point to its nearest face
  for (const auto& point : local.colwise()) gap += (point - low).cwiseMin(high - point).minCoeff();
  return gap / static_cast<double>(points.cols()) + kSizeWeight * (high - low).sum();
}

/// The directions that most normals share, each the mean of its own.
std::vector<Vec3> commonest(std::span<const Vec3> normals) {
  std::vector<Vec3> left(normals.begin(), normals.end());
  std::vector<Vec3> modes;
  while (!left.empty() && modes.size() < kSearchNormals) {
    Vec3 mode = Vec3::Zero();
    Vec3 seed = left.front();
    for (const Vec3& normal : left) {
      Vec3 sum = Vec3::Zero();
      for (const Vec3& other : left) {
        const double cosine = normal.dot(other);
        if (std::abs(cosine) > kParallel) sum += cosine * other;
      }
      if (sum.norm() > mode.norm()) {
        mode = sum;
        seed = normal;
      }
    }
    modes.push_back(mode.normalized());
    std::erase_if(left, [&](const Vec3& normal) { return std::abs(normal.dot(seed)) > kParallel; });
  }
  return modes;
}

/// The same box's axes, ordered and signed to lie nearest to x, y and z.
Mat3 nearest_to_world(Mat3 axes) {
  for (int i = 2; i > 0; --i) {
    int nearest = 0;
    axes.row(i).head(i + 1).cwiseAbs().maxCoeff(&nearest);
    axes.col(i).swap(axes.col(nearest));
    if (axes(i, i) < 0) axes.col(i) *= -1;
  }
  axes.col(0) = axes.col(1).cross(axes.col(2));
  return axes;
}

Mat3 best_axes(std::span<const Vec3> points, std::span<const Vec3> normals) {
  const std::size_t count = std::min(points.size(), kSearchPoints);
  Eigen::Matrix3Xd few(3, count);
  for (std::size_t i = 0; i < count; ++i) few.col(i) = points[i * points.size() / count];

  std::vector<Vec3> pivots = commonest(normals);
  pivots.emplace_back(Vec3::UnitZ());
  Mat3 best = Mat3::Identity();
  double least = HUGE_VAL;
  for (const Vec3& pivot : pivots) {
    // Floors, walls and the faces of furniture all lie along or across the true vertical.
    const auto agreeing = std::ranges::count_if(normals, [&](const Vec3& normal) {
      const double cosine = std::abs(normal.dot(pivot));
      return cosine > kParallel || cosine < kPerpendicular;
    });
    const double doubt = 1 - kAgreementWeight * static_cast<double>(agreeing) /
                                 static_cast<double>(normals.size() + 1);
    for (int turn = 0; turn < kTurns; ++turn) {
      const Vec3 first =
          Eigen::AngleAxisd(turn * std::numbers::pi / 2 / kTurns, pivot) * pivot.unitOrthogonal();
      Mat3 axes;
      axes << first, pivot.cross(first), pivot;
      if (const double cost = doubt * looseness(few, axes); cost < least) {
        least = cost;
        best = axes;
      }
    }
  }
  return nearest_to_world(best);
}

}  // namespace

bool OrientedBox::meets_ray(const Vec3& origin, const Vec3& direction, double margin) const {
  const Eigen::Array3d start = axes.transpose() * (origin - centre);
  const Eigen::Array3d step = axes.transpose() * direction;
  const Eigen::Array3d half = 0.5 * size.array() + margin;
  const Eigen::Array3d one = (-half - start) / step;
  const Eigen::Array3d other = (half - start) / step;
  return std::max(0.0, one.min(other).maxCoeff()) <= one.max(other).minCoeff();
}

OrientedBox fit_box(std::span<const Vec3> points, std::span<const Vec3> normals) {
  OrientedBox box{.axes = best_axes(points, normals)};
  std::vector<double> along(points.size());
  for (int i = 0; i < 3; ++i) {
    std::ranges::transform(points, along.begin(),
                           [&](const Vec3& point) { return box.axes.col(i).dot(point); });
    const double low = quantile(along, kStrayShare);
    const double high = quantile(along, 1 - kStrayShare);
    box.centre += 0.5 * (low + high) * box.axes.col(i);
    box.size[i] = high - low;
  }
  return box;
}

}  // namespace sigmaslam
