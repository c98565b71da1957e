#pragma once

#include <string>

#include "base/options.h"

namespace sigmaslam {

struct DepthOptions {
  int max_pixels = 240'000;
  double nearest = 0.4;
  double sensor_noise = 0.002;
  std::string source = "fused";
  bool network = true;
  std::string sigma = "learned";
  std::string stereo_model;
  std::string multi_view_model;
  std::string device = "cpu";

  void declare(OptionTable& table) {
    table.add("max_pixels", max_pixels, {4'000, 4'000'000}, "px",
              "Pictures with more pixels than this are shrunk before depth is taken from them. "
              "Multi-view depth uses an eighth of it beside stereo, and else a quarter");
    table.add("nearest", nearest, {0.05, 100}, "m",
              "The nearest surface that stereo searches for, if a third of the width reaches it");
    table.add("sensor_noise", sensor_noise, {0, 0.1}, "1/m",
              "A depth sensor's standard deviation, divided by the depth squared");
    table.add("source", source, {"fused", "stereo", "multi-view"},
              "`fused` joins stereo and multi-view depth, and takes a depth sensor alone. "
              "`stereo` uses one frame at a time, and `multi-view` one camera");
    table.add("network", network, "Let the networks correct and fill in the matchers' results");
    table.add("sigma", sigma, {"learned", "quadratic"},
              "`quadratic` gives every match the same sigma in pixels, for comparison");
    table.add("stereo_model", stereo_model, {}, "An ONNX file in place of the stereo network");
    table.add("multi_view_model", multi_view_model, {},
              "An ONNX file in place of the multi-view network");
    table.add("device", device, {"cpu", "cuda"}, "Where networks run. `--device` sets this");
  }
};

}  // namespace sigmaslam
