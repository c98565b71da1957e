#pragma once

#include <opencv2/core/mat.hpp>

namespace sigmaslam {

/// Sets each pixel of `out` to `function` of that pixel in each of `images`. All are continuous.
template <class Function, class... Pixel>
void map_pixels(const cv::Mat1f& out, const Function& function, const cv::Mat_<Pixel>&... images) {
  [&function, count = out.total()](float* to, const Pixel*... from) {
    for (std::size_t i = 0; i < count; ++i) to[i] = function(from[i]...);
  }(cv::Mat1f(out)[0], images[0]...);
}

}  // namespace sigmaslam
