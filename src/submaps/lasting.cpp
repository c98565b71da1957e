// The methods of SubmapSet that carry it from one run to the next.

#include "base/error.h"
#include "submaps/submap_set.h"

namespace sigmaslam {
namespace {

Provenance provenance_of(const std::vector<Submap>& submaps) {
  Provenance all;
  for (const Submap& submap : submaps) all.add(submap.header().provenance);
  return all;
}

/// Numbers the generations of sorted submaps from `first` on, without gaps. Gives the next number.
int renumber(std::span<Submap> submaps, int first) {
  std::optional<int> last;
  for (Submap& submap : submaps) {
    if (std::exchange(last, submap.generation()) != submap.generation()) ++first;
    submap.set_generation(first - 1);
  }
  return first;
}

}  // namespace

std::vector<MapPart> SubmapSet::save(RunId run) const {
  std::vector<Submap> all = submaps_;
  std::erase_if(all, [](const Submap& submap) { return submap.header().chunk_bounds.isEmpty(); });
  renumber(all, 0);
  std::vector<MapPart> parts;
  parts.reserve(all.size());
  for (const Submap& submap : all) parts.push_back(submap.save(run));
  return parts;
}

void SubmapSet::adopt(std::span<const MapPart> parts, const KeyframePoses& poses) {
  std::vector<Submap> added;
  for (const MapPart& part : parts) {
    const double voxel_size = added.emplace_back(part, poses).header().voxel_size;
    const double held = (submaps_.empty() ? added : submaps_).front().header().voxel_size;
    if (voxel_size != held) {
      throw InputError(fmt::format(
          "a map with voxels of {0} m cannot join one with voxels of {1} m; make both with the "
          "same map.voxel_size",
          voxel_size, held));
    }
  }
  move_anchors(poses);
  const Provenance held = provenance_of(submaps_);
  const Provenance offered = provenance_of(added);
  if (held.covers(offered)) return;
  if (offered.covers(held)) {
    submaps_.clear();
  } else {
    std::erase_if(added, [&](const Submap& each) { return held.covers(each.header().provenance); });
    is_settled_ = false;
  }
  std::ranges::stable_sort(added, {}, &Submap::generation);
  const auto own = std::ranges::find(submaps_, Submap::kThisGeneration, &Submap::generation);
  renumber(added, renumber({submaps_.begin(), own}, 0));
  submaps_.insert(own, added.begin(), added.end());
  options_.volume.voxel_size = submaps_.front().header().voxel_size;
}

void SubmapSet::settle() {
  if (std::exchange(is_settled_, true) || submaps_.empty()) return;
  const int first_generation = submaps_.front().generation();
  for (std::size_t i = 0; i < submaps_.size();) {
    if (submaps_[i].generation() == first_generation || !merge_revisit(i, first_generation)) ++i;
    keep_to_budget();
  }
}

}  // namespace sigmaslam
