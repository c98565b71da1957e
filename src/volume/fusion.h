#pragma once

#include <functional>
#include <span>

#include "geometry/pose.h"
#include "volume/volume.h"

namespace sigmaslam {

struct PlacedVolume {
  const Volume* volume = nullptr;
  Pose volume_from_target;
  int generation = 0;
};

struct FusionRule {
  float max_weight = 0;
  int generation = 0;          // of what the target holds
  bool corrects_only = false;  // only cells that a later generation contradicts may change
};

/// The smallest box along the outer frame's axes that holds `box`.
Box transformed(const Pose& outer_from_inner, const Box& box);

/// Resamples `sources` into `target`, and compacts what it changes.
/// Each cell becomes the mean of all, by weight, at the finest level that any has there.
/// Sources come in order of generation, and discounted() weighs each against the next. All
/// must have one voxel size. It works through space in batches, and calls `after_batch` between.
void fuse(std::span<const PlacedVolume> sources, const FusionRule& rule, Volume& target,
          const std::function<void()>& after_batch = {});

}  // namespace sigmaslam
