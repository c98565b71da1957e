#include "objects/segmentation.h"

#include <Eigen/Eigenvalues>
#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>

#include "base/random.h"

namespace sigmaslam {
namespace {

using Cell = BoxSamples::Cell;
using Cells = std::vector<const Cell*>;
using Plane = Eigen::Hyperplane<double, 3>;

constexpr int kPlaneTrials = 48;
constexpr int kNeighbourDraws = 6;
constexpr std::size_t kJury = 96;  // cells that a trial is scored on
constexpr int kBackgroundPlanes = 4;
constexpr double kMinPlaneShare = 0.1;
constexpr std::size_t kMinPlaneCells = 12;
constexpr double kPlaneThickness = 0.012;  // m, to either side
constexpr double kRingStart = 1.1;         // boxes are often a little too tight
// What fills this much of a box stays: it may be a book that lies in the table's plane.
constexpr double kMostShare = 0.85;
constexpr double kMaxSlope = 4;  // of a connected surface against the image plane
// Of the depth. A larger sigma marks a guess, which can run smoothly into the wall behind.
constexpr double kMostNoise = 0.015;
constexpr double kSpillWeight = 3;
constexpr double kMinMaskShare = 0.2;  // a smaller piece is what the mask's edge has caught

constexpr double kSideWidth = 0.08;    // of a cell's offset
constexpr double kOccluderGap = 0.05;  // of the depth; more than the floor before an object comes
constexpr double kHiddenShare = 0.3;

bool lies_on(const Plane& plane, const Cell& cell) {
  // Depth errs along the ray, which meets the plane at a slant.
  const double slant = std::abs(plane.offset()) / cell.point.z();
  return plane.absDistance(cell.point) < kPlaneThickness + 2 * cell.sigma * slant;
}

std::size_t count_on(const Plane& plane, const Cells& cells) {
  return std::ranges::count_if(cells, [&](const Cell* cell) { return lies_on(plane, *cell); });
}

/// The least-squares plane of the cells on `rough`.
Plane refine(const Plane& rough, const Cells& cells) {
  Vec3 sum = Vec3::Zero();
  Mat3 squares = Mat3::Zero();
  double count = 0;
  for (const Cell* cell : cells) {
    if (!lies_on(rough, *cell)) continue;
    sum += cell->point;
    squares += cell->point * cell->point.transpose();
    ++count;
  }
  Eigen::SelfAdjointEigenSolver<Mat3> solver;
  solver.computeDirect(squares - sum * sum.transpose() / count);
  return {solver.eigenvectors().col(0), sum / count};
}

/// The plane that holds most cells, by random sample consensus, if it holds `min_count`.
std::optional<Plane> largest_plane(const Cells& cells, std::size_t min_count) {
  const std::size_t needed = std::max(min_count, kMinPlaneCells);
  if (cells.size() < needed) return std::nullopt;
  Random random(cells.size());
  const auto pick = [&] { return cells[random.below(static_cast<int>(cells.size()))]; };
  Cells jury(kJury);
  std::ranges::generate(jury, pick);
  // The nearest of a few is far likelier than any one to lie on the same surface.
  const auto step_from = [&](const Vec3& start) {
    Vec3 step = Vec3::Constant(HUGE_VAL);
    for (int i = 0; i < kNeighbourDraws; ++i) {
      const Vec3 other = pick()->point - start;
      if (other.squaredNorm() < step.squaredNorm()) step = other;
    }
    return step;
  };
  std::optional<Plane> best;
  std::size_t most = 0;
  for (int trial = 0; trial < kPlaneTrials; ++trial) {
    const Vec3 start = pick()->point;
    const Vec3 first = step_from(start);
    const Vec3 normal = first.cross(step_from(start));
    if (normal.isZero()) continue;
    const Plane plane(normal.normalized(), start);
    if (const std::size_t count = count_on(plane, jury); count > most) {
      most = count;
      best = plane;
    }
  }
  if (!best) return std::nullopt;
  const Plane plane = refine(*best, cells);
  return count_on(plane, cells) >= needed ? std::optional(plane) : std::nullopt;
}

/// Takes the piece that is connected with `seed` out of `open`.
Cells take_piece(const BoxSamples& samples, int seed, std::vector<bool>& open) {
  open[seed] = false;
  Cells piece{&samples.cells[seed]};
  for (std::size_t next = 0; next < piece.size(); ++next) {
    const Cell& cell = *piece[next];
    const int index = static_cast<int>(&cell - samples.cells.data());
    const double reach = kMaxSlope * samples.pitch * cell.point.z() +
                         std::min(2 * cell.sigma, kMostNoise * cell.point.z());
    for (int neighbour = 0; neighbour < 9; ++neighbour) {
      const int dx = neighbour % 3 - 1;
      const int x = index % samples.columns + dx;
      const int other = index + (neighbour / 3 - 1) * samples.columns + dx;
      if (x < 0 || x >= samples.columns || other < 0 || other >= std::ssize(open)) continue;
      if (!open[other] || std::abs(samples.cells[other].point.z() - cell.point.z()) > reach)
        continue;
      open[other] = false;
      piece.push_back(&samples.cells[other]);
    }
  }
  return piece;
}

/// The object reaches all four sides of its box, is heavy in the middle, and stops at the sides.
double likeness(const Cells& piece) {
  Eigen::AlignedBox2d span;
  double inside = 0;
  double spilled = 0;
  for (const Cell* cell : piece) {
    if (cell->offset() >= kRingStart) ++spilled;
    if (cell->offset() > 1) continue;
    inside += 1.5 - cell->offset();
    span.extend(cell->place);
  }
  if (inside == 0) return -1;
  return span.volume() * std::sqrt(inside) * inside / (inside + kSpillWeight * spilled);
}

Cells likeliest_piece(const BoxSamples& samples, const Cells& inside, const Cells& ring) {
  std::vector<bool> open(samples.cells.size(), false);
  for (const Cells* cells : {&inside, &ring}) {
    for (const Cell* cell : *cells) open[cell - samples.cells.data()] = true;
  }
  Cells best;
  double best_likeness = -1;
  for (const Cell* seed : inside) {
    const int index = static_cast<int>(seed - samples.cells.data());
    if (!open[index]) continue;
    Cells piece = take_piece(samples, index, open);
    if (const double score = likeness(piece); score > best_likeness) {
      best_likeness = score;
      best = std::move(piece);
    }
  }
  std::erase_if(best, [](const Cell* cell) { return cell->offset() > 1; });
  return best;
}

/// Something in front may part an object, so a mask can hold several pieces of it.
Cells large_pieces(const BoxSamples& samples, const Cells& masked) {
  Cells kept;
  for (Cells left = masked; !left.empty();) {
    const Cells piece = likeliest_piece(samples, left, {});
    if (!kept.empty() && piece.size() < kMinMaskShare * masked.size()) break;
    kept.insert(kept.end(), piece.begin(), piece.end());
    std::erase_if(left, [&](const Cell* cell) { return std::ranges::count(piece, cell) > 0; });
  }
  return kept;
}

/// Left, top, right and bottom: whether something nearer than the object stands at that side.
std::array<bool, 4> hidden_sides(const BoxSamples& samples, const Cells& piece) {
  const Cell& nearest =
      **std::ranges::min_element(piece, {}, [](const Cell* c) { return c->point.z(); });
  const double limit = (1 - kOccluderGap) * nearest.point.z() - 2 * nearest.sigma;
  std::array<double, 4> balance{};
  for (const Cell& cell : samples.cells) {
    if (!cell.valid() || std::abs(cell.offset() - 1) > kSideWidth) continue;
    const int axis = std::abs(cell.place.x()) > std::abs(cell.place.y()) ? 0 : 1;
    balance[axis + (cell.place[axis] > 0 ? 2 : 0)] +=
        (cell.point.z() < limit ? 1 : 0) - kHiddenShare;
  }
  return {balance[0] > 0, balance[1] > 0, balance[2] > 0, balance[3] > 0};
}

}  // namespace

Segment segment_object(const BoxSamples& samples,
                       const std::function<bool(const Vec3&)>& is_claimed) {
  Cells ring;
  Cells inside;
  for (const Cell& cell : samples.cells) {
    if (!cell.valid() || cell.offset() > BoxSamples::kRing) continue;
    if (cell.offset() > 1) {
      ring.push_back(&cell);
    } else if (cell.on_mask == samples.has_mask) {
      inside.push_back(&cell);
    }
  }
  const auto most = static_cast<std::ptrdiff_t>(kMostShare * inside.size());
  const auto erase_unless_most = [&](const auto& is_other) {
    if (std::ranges::count_if(inside, is_other) < std::min(most, std::ssize(inside))) {
      std::erase_if(inside, is_other);
    }
    std::erase_if(ring, is_other);
  };

  Segment segment;
  const auto min_count = static_cast<std::size_t>(kMinPlaneShare * ring.size());
  for (int i = 0; i < kBackgroundPlanes; ++i) {
    Cells outer = ring;
    std::erase_if(outer, [](const Cell* cell) { return cell->offset() < kRingStart; });
    const std::optional<Plane> plane = largest_plane(outer, min_count);
    if (!plane) break;
    segment.planes.emplace_back(plane->normal());
    erase_unless_most([&](const Cell* cell) { return lies_on(*plane, *cell); });
  }
  if (!samples.has_mask) {
    erase_unless_most([&](const Cell* cell) { return is_claimed(cell->point); });
  }

  const Cells piece =
      samples.has_mask ? large_pieces(samples, inside) : likeliest_piece(samples, inside, ring);
  for (const Cell* cell : piece) {
    segment.points.push_back(cell->point);
    segment.places.push_back(cell->place);
  }
  segment.hidden = hidden_sides(samples, piece);
  if (const auto face = largest_plane(piece, 0)) segment.planes.emplace_back(face->normal());
  return segment;
}

}  // namespace sigmaslam
