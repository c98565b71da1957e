#pragma once

#include <string>

#include "base/options.h"

namespace sigmaslam {

struct ObjectOptions {
  std::string method = "bpda";
  int min_observations = 5;
  double max_depth = 10;
  double euclidean_gate = 0.45;
  double mahalanobis_gate = 11.345;
  double correlated_weight = 0.175;

  std::string appearance = "best-component";
  std::string features = "both";
  int components = 3;
  bool warm_start = true;
  bool tracking_prior = false;
  bool adaptive_birth = false;
  int candidates = 5;
  bool graph_scorer = false;
  bool reidentify = true;

  bool refine = true;
  bool couple = false;

  std::string detector;
  std::string detector_classes;
  std::string detector_input = "auto";
  double detector_rate = 0;
  double detector_score = 0;

  void declare(OptionTable& table) {
    table.add("method", method,
              {"bpda", "euclidean-independent", "euclidean-correlated", "mahalanobis-independent",
               "mahalanobis-correlated"},
              "How detections are matched with objects and fused");
    table.add("min_observations", min_observations, {1, 1000}, "",
              "Detections that an object needs before it is confirmed");
    table.add("max_depth", max_depth, {0.1, 100}, "m", "Depth beyond this places no object");
    table.add("euclidean_gate", euclidean_gate, {0.001, 100}, "m",
              "The euclidean methods match a detection and an object up to this far apart");
    table.add("mahalanobis_gate", mahalanobis_gate, {0.001, 1e6}, "",
              "The mahalanobis methods match up to this squared distance");
    table.add("correlated_weight", correlated_weight, {0.001, 1}, "",
              "In the correlated methods, the weight of a detection that repeats the last view");
    declare_appearance(table);
    table.add("refine", refine,
              "When keyframes move, decide again which object each view shows, and refit them");
    table.add("couple", couple, "Let objects that are seen again constrain the trajectory");
    declare_detector(table);
  }

 private:
  void declare_appearance(OptionTable& table) {
    table.add("appearance", appearance, {"best-component", "mixture", "off"},
              "How a detection's look is scored against an object's mixture of looks");
    table.add("features", features, {"both", "colour", "gradients"},
              "What makes the look of a detection that has no embedding");
    table.add("components", components, {1, 3}, "", "The most looks in an object's mixture");
    table.add("warm_start", warm_start, "Expect a new object's look to vary as its class's do");
    table.add("tracking_prior", tracking_prior,
              "Favour objects that were just seen, or just hidden, over lost ones");
    table.add("adaptive_birth", adaptive_birth,
              "Found a new object when a match is far less sure than the recent ones");
    table.add("candidates", candidates, {0, 100}, "",
              "The most objects weighed for a detection; 0 weighs all, without the spatial index");
    table.add("graph_scorer", graph_scorer,
              "Correct each match's odds by its neighbours', with a small learned network");
    table.add("reidentify", reidentify,
              "Give an object that has gone its id back where one of its look turns up");
  }

  void declare_detector(OptionTable& table) {
    table.add("detector", detector, {}, "An ONNX detector to run. `--detector` sets this");
    table.add("detector_classes", detector_classes, {},
              "A file of the detector's class names. `--classes` sets this");
    table.add("detector_input", detector_input, {"auto", "unit", "imagenet", "bgr-bytes"},
              "The detector takes RGB from 0 to 1, that less ImageNet's mean and over its "
              "deviation, or BGR from 0 to 255");
    table.add("detector_rate", detector_rate, {0, 1000}, "Hz",
              "The most frames that the detector sees; 0 chooses by the model's size");
    table.add("detector_score", detector_score, {0, 1}, "",
              "The least score of the detector's boxes; 0 chooses by its family");
  }
};

}  // namespace sigmaslam
