#pragma once

#include <filesystem>
#include <opencv2/core/mat.hpp>
#include <string>
#include <string_view>

namespace sigmaslam {

/// A PNG, JPEG or grey PFM, told by its content, with one channel or three (RGB; alpha is dropped)
/// of 8 bits, 16 bits or float. Throws InputError if it is cut short, corrupt or past the limits.
cv::Mat decode_image(std::string_view bytes);

/// The same, with the file's name in the error.
cv::Mat read_image(const std::filesystem::path& file);

/// A decoded image as 8-bit grey; 16 bits span the same range. May share the pixels.
cv::Mat1b to_grey(const cv::Mat& image);

/// Grey or RGB, of 8 or 16 bits. To save any of these: `write_file(path, encode_png(image))`.
std::string encode_png(const cv::Mat& image);

/// Grey or RGB, of 8 bits.
std::string encode_jpeg(const cv::Mat& image, int quality = 90);

std::string encode_pfm(const cv::Mat1f& image);

}  // namespace sigmaslam
