#pragma once

#include <string>
#include <vector>

#include "geometry/vectors.h"

namespace sigmaslam::report {

struct Series {
  std::string name;
  std::string colour;        // a class of the page
  std::vector<Vec2> points;  // one that is not finite breaks the line
};

/// A coloured stretch of the x axis.
struct Stretch {
  double from = 0;
  double to = 0;
  std::string colour;
};

struct Chart {
  std::string x_label;
  int height = 200;           // px, for a width of 600
  bool equal_scales = false;  // a plan; else x rises along each series, as time does
  std::vector<Series> series;
  std::vector<Stretch> stretches;

  /// SVG with a legend, of bounded size however many points there are. Empty if there are none.
  [[nodiscard]] std::string markup() const;
};

std::string legend_entry(std::string_view name, std::string_view colour);

/// At most about 2,000 of `points`, with both ends and every break.
std::vector<Vec2> thin_path(const std::vector<Vec2>& points);

}  // namespace sigmaslam::report
