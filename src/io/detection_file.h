#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/skips.h"
#include "base/time.h"
#include "data/detection.h"

namespace sigmaslam {

/// A detector's boxes for a recording, in one of the formats of docs/detections.md.
/// open_recording() reads one, if the request names it, and hands the boxes out with the frames.
class DetectionFile {
 public:
  /// A bad box is left out and counted. Throws InputError if the file has another form, or if so
  /// many boxes are bad that the rest are probably misread too.
  /// `classes` may be empty. `picture` is the first camera's size.
  DetectionFile(const std::filesystem::path& path, const std::filesystem::path& classes,
                cv::Size picture);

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

/// What is wrong with a detection's class scores or its embedding, or nothing.
std::optional<std::string> extras_fault(const std::map<std::string, double>& class_scores,
                                        std::span<const float> embedding);

constexpr std::size_t kMaxEmbeddingLength = 4096;

/// All embeddings of one file must come from one model.
class EmbeddingLength {
 public:
  /// Throws InputError, with the bare cause, if it is not empty or as long as the first.
  void require(std::span<const float> embedding);

 private:
  std::size_t length_ = 0;
};

}  // namespace sigmaslam
