#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/skips.h"
#include "base/time.h"
#include "data/detection.h"
#include "io/class_names.h"

namespace sigmaslam {

/// A detector's boxes for a recording, from JSON:
/// `[{"file_name", "detections": [{"category_id", "detection_score", "bbox": [x1, y1, x2, y2]}]}]`.
/// open_recording() reads one, if the request names it, and hands the boxes out with the frames.
class DetectionFile {
 public:
  /// A bad box is left out and counted. Throws InputError if the file has another form, or if so
  /// many boxes are bad that the rest are probably misread too.
  DetectionFile(const std::filesystem::path& file, const ClassNames& classes);

  /// The boxes of the frame with this file name (folder and extension aside), or else of the entry
  /// whose name is this stamp, in seconds or nanoseconds. Nothing if the detector did not see it.
  [[nodiscard]] std::optional<std::vector<Detection>> find(const std::string& name,
                                                           Stamp stamp) const;

  /// A file name, to show in a message.
  [[nodiscard]] const std::string& example() const { return example_; }

  [[nodiscard]] const Skips& skips() const { return skips_; }

 private:
  std::map<std::string, std::vector<Detection>> by_stem_;
  std::map<Stamp, std::string> stem_at_;
  std::string example_;
  Skips skips_;
};

/// What is wrong with a box, or nothing.
std::optional<std::string> box_fault(const Detection& box);

}  // namespace sigmaslam
