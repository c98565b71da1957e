#pragma once

#include <string>

namespace sigmaslam {

/// A detector's box in the first camera's picture, as it was taken (not rectified).
struct Detection {
  double x1 = 0;  // px
  double y1 = 0;
  double x2 = 0;
  double y2 = 0;
  std::string class_name;
  double score = 1;
};

}  // namespace sigmaslam
