#pragma once

#include <map>
#include <opencv2/core/mat.hpp>
#include <string>
#include <vector>

namespace sigmaslam {

/// A detector's box in the first camera's picture, as it was taken (not rectified).
struct Detection {
  double x1 = 0;  // px
  double y1 = 0;
  double x2 = 0;
  double y2 = 0;
  std::string class_name;
  double score = 1;

  // Each of the rest may be empty.
  std::map<std::string, double> class_scores;  // for the other classes too; each from 0 to 1
  std::vector<float> embedding;                // of one length for all detections
  cv::Mat1b mask;  // non-zero on the object; of any size, and stretched over the box
};

}  // namespace sigmaslam
