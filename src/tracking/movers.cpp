#include "tracking/movers.h"

#include <algorithm>

namespace sigmaslam {

void Movers::note(Stamp stamp, std::span<const Residual> residuals, double reach) {
  // Reflections and corners where two edges cross stray too, but each in its own way.
  constexpr int kFewestTogether = 5;
  constexpr double kAlike = 0.4;  // of the error
  for (const Residual& one : residuals) {
    if (!one.is_outlier) continue;
    const auto together = std::ranges::count_if(residuals, [&](const Residual& other) {
      return other.camera == one.camera && (other.pixel - one.pixel).norm() < reach &&
             (other.error - one.error).norm() < kAlike * one.error.norm();
    });
    if (together >= kFewestTogether) sightings_[one.landmark->id] = {stamp, one.landmark->point};
  }
}

void Movers::forget_old(Stamp now) {
  constexpr double kMemory = 3;  // s
  std::erase_if(sightings_,
                [&](const auto& entry) { return to_seconds(now - entry.second.stamp) > kMemory; });
}

std::vector<bool> Movers::judge(const Viewpoint& view, std::span<const Spot> spots,
                                double reach) const {
  constexpr int kFewest = 5;  // single outliers are everywhere
  constexpr double kLargestRangeRatio = 1.7;
  std::vector<Spot> moved;
  for (const auto& [id, seen] : sightings_) {
    Mat<2, 3> unused;
    if (const auto pixel = view.project(seen.point.seen_from(view.centre), unused)) {
      moved.push_back({*pixel, seen.point.inverse_range_from(view.centre)});
    }
  }

  std::vector<bool> verdicts;
  for (const Spot& spot : spots) {
    const auto is_near = [&](const Spot& other) {
      return (other.pixel - spot.pixel).squaredNorm() < reach * reach &&
             other.inverse_range < kLargestRangeRatio * spot.inverse_range &&
             spot.inverse_range < kLargestRangeRatio * other.inverse_range;
    };
    const auto count = std::ranges::count_if(moved, is_near);
    verdicts.push_back(count >= kFewest && count > 0.3 * std::ranges::count_if(spots, is_near));
  }
  return verdicts;
}

}  // namespace sigmaslam
