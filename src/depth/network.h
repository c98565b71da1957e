#pragma once

#include "depth/disparity.h"
#include "depth/network_input.h"
#include "inference/model.h"

namespace sigmaslam {

// The two kinds of model that docs/networks.md specifies. A model that breaks its contract is an
// InputError. Where it gives no finite value with a positive sigma, the result is unknown.

/// The model in `file` or, if that is empty, the built-in one.
Model load_model(const std::string& file, std::string_view built_in, std::string_view device);

/// Chooses among a matcher's candidates.
class ChoiceNetwork {
 public:
  /// `output` names the value that it must give.
  ChoiceNetwork(Model model, std::string_view output);

  [[nodiscard]] static bool is_one(const Model& model);

  /// In the unit of the candidates.
  Disparity run(const NetworkInput& input);

 private:
  Model model_;
};

/// Finds the disparity from the two pictures alone.
class PictureNetwork {
 public:
  explicit PictureNetwork(Model model);

  /// Grey or RGB, of 8 bits.
  Disparity run(const cv::Mat& left, const cv::Mat& right);

 private:
  Model model_;
};

}  // namespace sigmaslam
