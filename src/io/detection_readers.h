#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <opencv2/core/types.hpp>
#include <string>
#include <vector>

#include "base/skips.h"
#include "data/detection.h"
#include "io/class_names.h"

/// The formats behind DetectionFile.
namespace sigmaslam {

/// Gathers the boxes of each picture, and counts the bad ones.
struct DetectionSink {
  std::filesystem::path classes;  // the user's list, if any
  cv::Size picture;

  std::map<std::string, std::vector<Detection>> by_name;
  std::size_t boxes = 0;
  Skips skips;

  /// `parse` throws InputError with the bare cause for a bad box, and `place` says where it stands.
  void add(const std::string& name, const std::function<Detection()>& parse,
           const std::function<std::string()>& place);
};

/// Throws InputError, with the bare cause, unless `id` is a whole number that has a name.
std::string class_name_of(double id, const ClassNames& classes);

/// Our own list of frames, COCO's results, or a COCO data set.
void read_json_detections(const std::filesystem::path& file, DetectionSink& sink);

/// A text file for each picture.
void read_yolo_detections(const std::filesystem::path& folder, DetectionSink& sink);

}  // namespace sigmaslam
