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
  }
};

}  // namespace sigmaslam
