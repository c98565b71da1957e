#pragma once

#include <opencv2/core/mat.hpp>
#include <string_view>

namespace sigmaslam {

constexpr std::string_view kPngSignature = "\x89PNG\r\n\x1A\n";

cv::Mat decode_png(std::string_view bytes);
cv::Mat decode_jpeg(std::string_view bytes);
cv::Mat decode_pfm(std::string_view bytes);

/// Any PNG, at libpng's speed. decode_png() leaves palettes, few bits and interlacing to it.
cv::Mat decode_png_with_libpng(std::string_view bytes);

/// Reverses the bytes of each 16-bit or 32-bit sample, in place.
void swap_byte_order(cv::Mat& image);

}  // namespace sigmaslam
