#pragma once

#include <cstdint>
#include <functional>
#include <opencv2/core/mat.hpp>
#include <span>
#include <string_view>
#include <vector>

/// Masks as Detection holds them. Coordinates are in pixels, from the picture's corner.
namespace sigmaslam {

/// Asks `holds` about a grid of points over the box, as fine as the depth is sampled.
cv::Mat1b sample_mask(const cv::Rect2d& box, const std::function<bool(cv::Point2d)>& holds);

using Polygon = std::vector<cv::Point2f>;

/// The rest throw InputError with the bare cause. `coordinates` are x1, y1, x2, y2 and so on.
Polygon polygon_of(std::span<const double> coordinates);

cv::Mat1b mask_of_polygons(const cv::Rect2d& box, std::span<const Polygon> polygons);

/// COCO's run lengths: off and on by turns, down each column of the picture.
cv::Mat1b mask_of_runs(const cv::Rect2d& box, std::span<const std::int64_t> runs, cv::Size picture);

/// From the letters that COCO's tools pack them into.
std::vector<std::int64_t> unpack_runs(std::string_view letters);

}  // namespace sigmaslam
