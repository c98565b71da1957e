#pragma once

#include <opencv2/core/mat.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "geometry/vectors.h"

namespace sigmaslam::report {

/// Users' text, as text in HTML or SVG. Bytes that are not UTF-8 become U+FFFD.
std::string escape(std::string_view text);

std::string base64(std::string_view bytes);

/// A titled box of the page. `title` and `body` are markup; an empty body gives nothing.
/// `shape` may be "wide" or "tall".
std::string card(std::string_view title, std::string_view body, std::string_view shape = "");

/// Cells are markup. No rows give nothing, and too many are cut short with a note.
std::string table(const std::vector<std::string>& header,
                  const std::vector<std::vector<std::string>>& rows);

/// A picture inside the page, with SVG drawn over it in its pixels. `format` is "png" or "jpeg".
std::string picture(std::string_view file, std::string_view format, cv::Size size,
                    std::string_view overlay);

/// An SVG line through `points`, lifted where one is not finite. `style` is a class of the page.
std::string polyline(std::span<const Vec2> points, std::string_view style);

std::string page(std::string_view title, std::string_view body);

}  // namespace sigmaslam::report
