#pragma once

#include <string_view>
#include <vector>

#include "data/frame.h"
#include "inference/model.h"

namespace sigmaslam {

/// Makes a detector's inputs from a picture.
class Feed {
 public:
  /// Throws InputError, with the bare cause, if the model takes anything but a picture and a mask.
  explicit Feed(const std::vector<Port>& inputs);

  /// Stretches the picture over the input, or else pads it. `values` is as objects.detector_input.
  /// Gives the part of the input that the picture fills.
  cv::Rect fill(const View& picture, bool stretch, std::string_view values);

  /// They last until the next fill().
  [[nodiscard]] std::vector<Tensor> tensors() const;

  [[nodiscard]] cv::Size size() const { return size_; }

 private:
  Port picture_;
  std::optional<Port> mask_;
  cv::Size size_;
  std::vector<float> planes_;
  std::vector<std::int64_t> ones_;
};

}  // namespace sigmaslam
