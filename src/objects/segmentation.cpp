#include "objects/segmentation.h"

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>

#include "base/random.h"

namespace sigmaslam {
namespace {

using Cell = BoxSamples::Cell;
using Cells = std::vector<const Cell*>;
using Plane = Eigen::Hyperplane<double, 3>;

constexpr int kPlaneTrials = 32;
constexpr int kBackgroundPlanes = 3;
constexpr double kMinPlaneShare = 0.2;
constexpr std::size_t kMinPlaneCells = 12;
constexpr double kPlaneThickness = 0.012;  // m, to either side
constexpr double kRingStart = 1.05;        // boxes are often a little too tight
constexpr double kFlatShare = 0.85;  // a plane that fills this much of a box holds a flat object
constexpr double kMaxSlope = 4;      // of a connected surface against the image plane

bool lies_on(const Plane& plane, const Cell& cell) {
  // Depth errs along the ray, which meets the plane at a slant.
  const double slant = std::abs(plane.offset()) / cell.point.z();
  return plane.absDistance(cell.point) < kPlaneThickness + 2 * cell.sigma * slant;
}

std::size_t count_on(const Plane& plane, const Cells& cells) {
  return std::ranges::count_if(cells, [&](const Cell* cell) { return lies_on(plane, *cell); });
}

/// The plane that holds most cells, by random sample consensus, if it holds `min_count`.
std::optional<Plane> largest_plane(const Cells& cells, std::size_t min_count) {
  std::size_t most = std::max(min_count, kMinPlaneCells);
  if (cells.size() <= most) return std::nullopt;
  Random random(cells.size());
  const auto pick = [&] { return cells[random.below(static_cast<int>(cells.size()))]->point; };
  std::optional<Plane> best;
  for (int trial = 0; trial < kPlaneTrials; ++trial) {
    const Vec3 a = pick();
    const Vec3 ab = pick() - a;
    const Vec3 normal = ab.cross(pick() - a);
    if (normal.isZero()) continue;
    const Plane plane(normal.normalized(), a);
    if (const std::size_t count = count_on(plane, cells); count > most) {
      most = count;
      best = plane;
    }
  }
  return best;
}

/// The connected piece of `open` cells with most weight near the box's centre.
Cells central_piece(const BoxSamples& samples, std::vector<bool> open) {
  const int count = static_cast<int>(samples.cells.size());
  Cells best;
  double best_weight = -1;
  for (int seed = 0; seed < count; ++seed) {
    if (!open[seed]) continue;
    open[seed] = false;
    Cells piece{&samples.cells[seed]};
    double weight = 0;
    for (std::size_t next = 0; next < piece.size(); ++next) {
      const Cell& cell = *piece[next];
      weight += 1.1 - cell.offset * cell.offset;
      const int index = static_cast<int>(&cell - samples.cells.data());
      const double reach = kMaxSlope * samples.pitch * cell.point.z() + 2 * cell.sigma;
      for (int dy = -1; dy <= 1; ++dy) {
        for (int dx = -1; dx <= 1; ++dx) {
          const int x = index % samples.columns + dx;
          const int other = index + dy * samples.columns + dx;
          if (x < 0 || x >= samples.columns || other < 0 || other >= count || !open[other])
            continue;
          if (std::abs(samples.cells[other].point.z() - cell.point.z()) > reach) continue;
          open[other] = false;
          piece.push_back(&samples.cells[other]);
        }
      }
    }
    if (weight > best_weight) {
      best_weight = weight;
      best = std::move(piece);
    }
  }
  return best;
}

}  // namespace

Segment segment_object(const BoxSamples& samples) {
  Cells ring;
  Cells inside;
  for (const Cell& cell : samples.cells) {
    if (!cell.valid()) continue;
    if (cell.offset <= 1) inside.push_back(&cell);
    if (cell.offset >= kRingStart && cell.offset <= BoxSamples::kRing) ring.push_back(&cell);
  }

  Segment segment;
  const auto min_count = static_cast<std::size_t>(kMinPlaneShare * ring.size());
  for (int i = 0; i < kBackgroundPlanes; ++i) {
    const std::optional<Plane> plane = largest_plane(ring, min_count);
    if (!plane) break;
    segment.planes.emplace_back(plane->normal());
    const auto on_plane = [&](const Cell* cell) { return lies_on(*plane, *cell); };
    std::erase_if(ring, on_plane);
    if (count_on(*plane, inside) < kFlatShare * inside.size()) std::erase_if(inside, on_plane);
  }

  std::vector<bool> open(samples.cells.size(), false);
  for (const Cell* cell : inside) open[cell - samples.cells.data()] = true;
  const Cells piece = central_piece(samples, std::move(open));
  for (const Cell* cell : piece) segment.points.push_back(cell->point);
  if (const auto face = largest_plane(piece, kMinPlaneShare * piece.size())) {
    segment.planes.emplace_back(face->normal());
  }
  return segment;
}

}  // namespace sigmaslam
