#pragma once

#include <optional>
#include <vector>

#include "io/stream/sensors.h"

namespace sigmaslam {

/// Turns one frame's stored images into views. It does not change, so threads may share it.
class ViewDecoder {
 public:
  ViewDecoder(const Sensors& sensors, const InputOptions& options);

  [[nodiscard]] std::vector<View> decode(const std::vector<StoredImage>& pictures,
                                         const std::optional<StoredImage>& depth,
                                         bool colour_and_depth_too) const;

 private:
  [[nodiscard]] cv::Mat1f decode_depth(const StoredImage& stored) const;

  std::vector<RigCamera> cameras_;
  int image_bits_;
  double integer_depth_scale_ = 0;
  double float_depth_scale_ = 1;
  std::function<cv::Mat1f(const cv::Mat1f&)> registration_;
};

}  // namespace sigmaslam
