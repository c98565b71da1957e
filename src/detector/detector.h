#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "data/frame.h"

namespace sigmaslam {

struct DetectorRequest {
  std::filesystem::path model;
  std::filesystem::path classes;  // if empty, the model's own names, or else COCO's
  std::string input = "auto";     // as objects.detector_input
  double min_score = 0;           // 0 chooses by the family
  std::string device = "cpu";
};

/// An ONNX detector of the DETR or YOLO families; docs/detections.md lists the layouts.
class Detector {
 public:
  /// Runs the model once, to learn its layout. Throws InputError if that is none that we know.
  explicit Detector(const DetectorRequest& request);
  ~Detector();

  /// The surest first, with class scores, and with masks if the model gives them.
  std::vector<Detection> detect(const View& picture);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace sigmaslam
