#include "volume/chunk.h"

#include <algorithm>

namespace sigmaslam {
namespace {

/// What coarse cells say of finer ones counts as this many images at most, so that detail, and a
/// new obstacle in free space, soon outweigh it.
constexpr float kInheritedWeight = 2;

/// L at `position`, in cells from the first cell's centre. It extrapolates towards the block's
/// faces, so that a plane stays a plane without a look at other blocks.
std::int16_t interpolate(const Block& block, const Eigen::Array3f& position, const Cell& parent) {
  const int bits = kBlockBits - block.level;
  const Index3 base = position.cast<int>().min((1 << bits) - 2);
  const Eigen::Array3f far = position - base.cast<float>();
  float sum = 0;
  for (int corner = 0; corner < 8; ++corner) {
    const Index3 step = unflatten(corner, 1);
    const Cell& cell = block.cells[flatten(base + step, bits)];
    if (!cell.known()) return parent.log_odds;
    sum += (step == 1).select(far, 1 - far).prod() * cell.log_odds;
  }
  constexpr float kLimit = -kFreeLogOdds * Cell::kLogOddsSteps;
  return nearest_int(std::clamp(sum, -kLimit, kLimit));
}

void upsample(const Block& coarse, int level, std::span<Cell> fine) {
  const auto inherit = [](Cell cell) {
    cell.weight = std::min<int>(cell.weight, kInheritedWeight * Cell::kWeightSteps);
    cell.hits = std::min<int>(cell.hits, kInheritedWeight);
    return cell;
  };
  if (coarse.level == kCoarsestLevel) {
    std::ranges::fill(fine, inherit(coarse.cells[0]));
    return;
  }
  const float scale = 1.0F / (1 << (coarse.level - level));
  for (int i = 0; i < std::ssize(fine); ++i) {
    const Index3 index = unflatten(i, kBlockBits - level);
    const Cell& parent = coarse.at(index * (1 << level));
    fine[i] = inherit(parent);
    if (!parent.known() || parent.clear()) continue;
    fine[i].log_odds = interpolate(coarse, (index.cast<float>() + 0.5F) * scale - 0.5F, parent);
  }
}

/// A coarse cell is occupied if any part of it is, and free only if all of it is.
Cell downsample(const Block& fine, int level, const Index3& index) {
  const int bits = level - fine.level;
  std::array<CellMean, 2> means;  // of the free parts and of the occupied ones
  bool any_unknown = false;
  for (int part = 0; part < 1 << (3 * bits); ++part) {
    const Cell& cell = fine.at(index * (1 << level) + unflatten(part, bits) * (1 << fine.level));
    means[cell.free() ? 0 : 1].add(cell);
    any_unknown |= !cell.known();
  }
  const Cell occupied = means[1].mean();
  return occupied.known() || any_unknown ? occupied : means[0].mean();
}

/// True if L reaches zero among a block's cells, or at its slope would do so just beyond them.
bool holds_surface(const Block& block) {
  const int bits = kBlockBits - block.level;
  for (int i = 0; i < cells_at(block.level); ++i) {
    const Cell& cell = block.cells[i];
    if (cell.hits == 0) continue;
    for (int axis = 0; axis < 3; ++axis) {
      const Cell& other = block.cells[i ^ 1 << (axis * bits)];
      if (other.known() &&
          2 * std::abs(cell.log_odds) <= 3 * std::abs(cell.log_odds - other.log_odds)) {
        return true;
      }
    }
  }
  return false;
}

int coarsest_faithful_level(const Block& block) {
  if (block.level == kCoarsestLevel || holds_surface(block)) return block.level;
  const auto far_from_surface = [](const Cell& cell) {
    return 2 * cell.log_odds < kFreeLogOdds * Cell::kLogOddsSteps;
  };
  const bool uniform = std::ranges::all_of(block.all(), far_from_surface) ||
                       std::ranges::none_of(block.all(), &Cell::known);
  return uniform ? kCoarsestLevel : std::max(block.level, 1);
}

}  // namespace

Chunk::Chunk(const Chunk& other, std::pmr::memory_resource* memory) : cells_(memory) {
  repack(other, 0);
}

std::span<Cell> Chunk::refine(int slot, int level) {
  if (entries_[slot] == kAbsent || block(slot).level > level) {
    const std::size_t count = cells_at(level);
    if (cells_.size() + count > cells_.capacity()) repack(*this, count + cells_.size() / 4 + 64);
    const std::size_t offset = cells_.size();
    cells_.resize(offset + count);
    if (entries_[slot] != kAbsent) upsample(block(slot), level, {&cells_[offset], count});
    entries_[slot] = offset << kLevelBits | level;
  }
  const Entry entry = entries_[slot];
  return std::span(cells_).subspan(entry >> kLevelBits, cells_at(entry & kLevelMask));
}

void Chunk::coarsen(int slot, int level) {
  const Block fine = block(slot);
  if (level <= fine.level) return;
  // In place: no coarse cell lies later in the array than its first part.
  Cell* cells = &cells_[entries_[slot] >> kLevelBits];
  for (int i = 0; i < cells_at(level); ++i) {
    cells[i] = downsample(fine, level, unflatten(i, kBlockBits - level));
  }
  const bool absent = level == kCoarsestLevel && !cells[0].known();
  entries_[slot] = absent ? kAbsent : (entries_[slot] & ~kLevelMask) | level;
}

void Chunk::compact() {
  for (int slot = 0; slot < kChunkBlocks; ++slot) {
    coarsen(slot, coarsest_faithful_level(block(slot)));
  }
  repack(*this, 0);
}

void Chunk::repack(const Chunk& source, std::size_t spare) {
  std::size_t used = 0;
  for (const Entry entry : source.entries_) {
    if (entry != kAbsent) used += cells_at(entry & kLevelMask);
  }
  std::pmr::vector<Cell> packed(cells_.get_allocator());
  packed.reserve(used + spare);
  for (int slot = 0; slot < kChunkBlocks; ++slot) {
    if (source.entries_[slot] == kAbsent) continue;
    const Block old = source.block(slot);
    entries_[slot] = packed.size() << kLevelBits | old.level;
    packed.insert(packed.end(), old.all().begin(), old.all().end());
  }
  cells_ = std::move(packed);
}

}  // namespace sigmaslam
