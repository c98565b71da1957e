#pragma once

#include <optional>
#include <vector>

#include "io/stream/sensors.h"

namespace sigmaslam {

/// From 16 bits or floats, of which `scale` is the value at one metre. What is unknown becomes 0.
cv::Mat1f depth_in_metres(const cv::Mat& image, double scale);

/// Turns one frame's stored images into views. It does not change, so threads may share it.
class ViewDecoder {
 public:
  ViewDecoder(const Sensors& sensors, const InputOptions& options);

  [[nodiscard]] std::vector<View> decode(const std::vector<StoredImage>& pictures,
                                         const std::optional<StoredImage>& depth,
                                         bool colour_and_depth_too) const;

  /// Of 8 bits, grey or RGB.
  [[nodiscard]] cv::Mat decode_picture(std::size_t camera, const StoredImage& stored) const;
  [[nodiscard]] cv::Mat1f decode_depth(const StoredImage& stored) const;

 private:
  std::vector<RigCamera> cameras_;
  int image_bits_;
  double integer_depth_scale_ = 0;
  double float_depth_scale_ = 1;
  std::function<cv::Mat1f(const cv::Mat1f&)> registration_;
};

}  // namespace sigmaslam
