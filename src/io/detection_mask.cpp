#include "io/detection_mask.h"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

#include "base/error.h"
#include "io/limits.h"

namespace sigmaslam {

cv::Mat1b sample_mask(const cv::Rect2d& box, const std::function<bool(cv::Point2d)>& holds) {
  constexpr int kSide = 32;
  cv::Mat1b mask(kSide, kSide);
  for (int y = 0; y < kSide; ++y) {
    for (int x = 0; x < kSide; ++x) {
      const cv::Point2d offset((x + 0.5) * box.width, (y + 0.5) * box.height);
      mask(y, x) = holds(box.tl() + offset / kSide) ? 1 : 0;
    }
  }
  return mask;
}

Polygon polygon_of(std::span<const double> coordinates) {
  const auto is_pixel = [](double value) { return std::abs(value) < 2 * limits::kImageSide; };
  if (coordinates.size() % 2 != 0 || !std::ranges::all_of(coordinates, is_pixel)) {
    throw InputError("a polygon is not a list of x and y in pixels");
  }
  Polygon polygon;
  for (std::size_t i = 0; i < coordinates.size(); i += 2) {
    polygon.emplace_back(cv::Point2d(coordinates[i], coordinates[i + 1]));
  }
  return polygon;
}

cv::Mat1b mask_of_polygons(const cv::Rect2d& box, std::span<const Polygon> polygons) {
  return sample_mask(box, [&](cv::Point2d point) {
    return std::ranges::any_of(polygons, [&](const Polygon& polygon) {
      return polygon.size() >= 3 && cv::pointPolygonTest(polygon, point, false) >= 0;
    });
  });
}

cv::Mat1b mask_of_runs(const cv::Rect2d& box, std::span<const std::int64_t> runs,
                       cv::Size picture) {
  std::vector<std::int64_t> ends;
  std::int64_t end = 0;
  for (const std::int64_t run : runs) {
    if (run < 0 || run > picture.area()) throw InputError("a mask has a run of impossible length");
    ends.push_back(end += run);
  }
  if (end != picture.area()) {
    throw InputError(fmt::format("a mask has {} pixels, and the picture has {}x{}", end,
                                 picture.width, picture.height));
  }
  return sample_mask(box, [&](cv::Point2d point) {
    if (!cv::Rect2d({}, cv::Size2d(picture)).contains(point)) return false;
    const int pixel = static_cast<int>(point.x) * picture.height + static_cast<int>(point.y);
    return (std::ranges::upper_bound(ends, pixel) - ends.begin()) % 2 == 1;
  });
}

/// Each letter from '0' on holds five bits of a signed number, the lowest first, and a sixth if
/// more follow. From the fourth on, a number is the change from the run before the last.
std::vector<std::int64_t> unpack_runs(std::string_view letters) {
  constexpr int kMostBits = 35;
  std::vector<std::int64_t> runs;
  std::int64_t value = 0;
  int bits = 0;
  for (const char letter : letters) {
    const std::int64_t code = letter - '0';
    if (code < 0 || code >= 64 || bits == kMostBits)
      throw InputError("a mask's counts are garbled");
    value |= (code & 31) << bits;
    bits += 5;
    if ((code & 32) != 0) continue;
    if ((code & 16) != 0) value -= std::int64_t{1} << bits;
    if (runs.size() > 2) value += runs[runs.size() - 2];
    runs.push_back(std::clamp<std::int64_t>(value, -1, limits::kImagePixels + 1));
    value = bits = 0;
  }
  return runs;
}

}  // namespace sigmaslam
