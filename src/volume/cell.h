#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>

#include "data/floor_grid.h"

namespace sigmaslam {

/// l_min of the inverse sensor model (equation 3): the log-odds of space seen to be empty.
constexpr float kFreeLogOdds = -5.015F;

/// Below this a cell is too far from any surface to say where that lies.
constexpr float kClearLogOdds = 0.9F * kFreeLogOdds;

/// Below this, an occupancy of 0.196, a cell is reported free. The surface lies at 0, so free space
/// ends 0.84 sigma before it: the less certain a surface, the wider its berth.
constexpr float kSafeLogOdds = -1.41F;

/// One cube of space, of any size. All zero is unknown.
struct Cell {
  static constexpr float kLogOddsSteps = 4096;
  static constexpr float kWeightSteps = 256;

  std::int16_t log_odds = 0;  // L of equation 4, times kLogOddsSteps
  std::uint16_t weight = 0;   // w of equation 4, times kWeightSteps
  std::array<std::uint8_t, 3> colour{};
  std::uint8_t hits = 0;  // the images that measured a surface close by; they give the colour

  [[nodiscard]] bool known() const { return weight > 0; }
  [[nodiscard]] bool outside() const { return log_odds < 0; }  // of the surface
  [[nodiscard]] bool free() const { return log_odds < kSafeLogOdds * kLogOddsSteps; }
  [[nodiscard]] bool occupied() const { return known() && !free(); }
  [[nodiscard]] bool clear() const { return log_odds < kClearLogOdds * kLogOddsSteps; }

  [[nodiscard]] Occupancy occupancy() const {
    return free() ? Occupancy::kFree : known() ? Occupancy::kOccupied : Occupancy::kUnknown;
  }

  bool operator==(const Cell&) const = default;
};

/// True if both are known, and a surface must have moved by over 1.8 sigma between them.
inline bool contradict(const Cell& a, const Cell& b) {
  return a.known() && b.known() && std::abs(a.log_odds - b.log_odds) > 3 * Cell::kLogOddsSteps;
}

/// What an earlier run's cell still counts for beside a later run's: all, unless they contradict.
/// Then the place has changed, and one good look outweighs it, though a far glance does not.
inline Cell discounted(Cell earlier, const Cell& later) {
  constexpr float kWeight = 0.25;  // images
  if (contradict(earlier, later)) {
    earlier.weight = std::min<int>(earlier.weight, kWeight * Cell::kWeightSteps);
    earlier.hits = std::min<int>(earlier.hits, 1);
  }
  return earlier;
}

/// Rounds to the nearest whole number, without a call into the maths library.
inline int nearest_int(float value) { return static_cast<int>(value + (value < 0 ? -0.5F : 0.5F)); }

/// A mean of cells, each with a share. Unknown cells do not count, nor colours that were not seen.
class CellMean {
 public:
  void add(const Cell& cell, float share = 1) {
    if (!cell.known()) return;
    shares_ += share;
    log_odds_ += share * cell.log_odds;
    weight_ += share * cell.weight;
    if (cell.hits == 0) return;
    hits_ += share * cell.hits;
    for (int i = 0; i < 3; ++i) colour_[i] += share * cell.hits * cell.colour[i];
  }

  [[nodiscard]] Cell mean() const {
    Cell cell;
    if (shares_ == 0) return cell;
    const float scale = 1 / shares_;
    cell.log_odds = nearest_int(log_odds_ * scale);
    cell.weight = nearest_int(weight_ * scale);
    if (hits_ == 0) return cell;
    cell.hits = nearest_int(hits_ * scale);
    for (int i = 0; i < 3; ++i) cell.colour[i] = nearest_int(colour_[i] / hits_);
    return cell;
  }

 private:
  float shares_ = 0;
  float log_odds_ = 0;
  float weight_ = 0;
  float hits_ = 0;
  std::array<float, 3> colour_{};
};

}  // namespace sigmaslam
