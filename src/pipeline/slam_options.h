#pragma once

#include "depth/depth_options.h"
#include "loops/loop_options.h"
#include "objects/object_options.h"
#include "odometry/odometry_options.h"
#include "submaps/map_options.h"

namespace sigmaslam {

struct DenseOptions {
  bool enabled = true;
  double rate = 7;
  double object_rate = 15;

  void declare(OptionTable& table) {
    table.add("enabled", enabled, "Build the dense map. `--no-dense` turns this off.");
    table.add("rate", rate, {0.1, 1000}, "Hz", "The most depth images that enter the map.");
    table.add("object_rate", object_rate, {0.1, 1000}, "Hz",
              "The most frames whose detections are used. Each needs a depth image.");
  }
};

struct SlamOptions {
  OdometryOptions odometry;
  LoopOptions loops;
  DenseOptions dense;
  DepthOptions depth;
  MapOptions map;
  ObjectOptions objects;

  /// Never wait for work beside tracking, and shed it instead. Results then depend on timing.
  bool live = false;

  /// False promises that no frame has detections. Without a dense map, no network is then loaded.
  bool has_detections = true;

  void add_sections(OptionTable& table) {
    table.add_section("odometry", odometry);
    table.add_section("loops", loops);
    table.add_section("dense", dense);
    table.add_section("depth", depth);
    table.add_section("map", map);
    table.add_section("objects", objects);
  }
};

}  // namespace sigmaslam
