#pragma once

#include "base/options.h"
#include "volume/floor_plan.h"
#include "volume/sensor_model.h"

namespace sigmaslam {

struct MapOptions {
  VolumeOptions volume;
  double min_overlap = 0.2;
  double max_path = 10;
  int memory_budget = 128;
  bool factors = true;
  HeightBand obstacle_band;

  void declare(OptionTable& table) {
    table.add("voxel_size", volume.voxel_size, {kMinVoxelSize, kMaxVoxelSize}, "m",
              "The finest cells, at surfaces");
    table.add("max_range", volume.max_range, {0.5, 40}, "m",
              "Greater depths give no surface, and clear space up to here");
    table.add("max_sigma", volume.max_sigma, {0.001, 2}, "m",
              "Less certain depths give no surface, and clear the space well in front of them");
    table.add("max_weight", volume.max_weight, {1, 200}, "images",
              "How much a cell remembers. Less follows change sooner; more averages more noise");
    table.add("min_overlap", min_overlap, {0, 0.9}, "",
              "A new submap starts when the current one holds less than this share of the view");
    table.add("max_path", max_path, {1, 1000}, "m",
              "A new submap starts after this much travel, which bounds the drift inside one");
    table.add("memory_budget", memory_budget, {0, 1'000'000}, "MB",
              "Past this, the oldest submaps move to nameless files in the temporary folder");
    table.add("factors", factors,
              "Correct the trajectory by aligning depth and submaps to submaps");
    table.add("obstacle_min_height", obstacle_band.low, {0.02, 10}, "m",
              "The 2D grid ignores what is lower than this above the floor");
    table.add("obstacle_max_height", obstacle_band.high, {0.05, 20}, "m",
              "The 2D grid ignores what is higher than this above the floor");
  }
};

}  // namespace sigmaslam
