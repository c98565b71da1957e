#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/skips.h"
#include "data/map_object.h"
#include "io/detection_file.h"
#include "objects/observation.h"

namespace sigmaslam {

/// One line of an observations file.
struct ObservationLine {
  double seconds = 0;      // as written
  ObservationFrame frame;  // without the observations that were skipped
  std::vector<bool> kept;  // for each observation in the line
};

/// Reads a file of JSON lines; docs/objects.md has the format.
class ObservationReader {
 public:
  explicit ObservationReader(const std::filesystem::path& file);

  /// Nothing at the end. An observation whose values cannot be used is skipped and counted. Any
  /// other fault throws InputError, as does a file in which every observation was skipped.
  std::optional<ObservationLine> next();

  [[nodiscard]] const Skips& skips() const { return skips_; }

 private:
  /// The next line that is not blank; empty at the end.
  std::string_view next_text();
  [[nodiscard]] InputError error(std::string_view cause) const { return {file_, line_, cause}; }

  std::filesystem::path file_;
  std::string text_;
  std::size_t offset_ = 0;
  std::size_t line_ = 0;
  std::optional<Stamp> last_stamp_;
  EmbeddingLength embedding_length_;
  bool kept_any_ = false;
  Skips skips_;
};

/// The line of a states file that answers `line`, with its line end.
std::string format_state(const ObservationLine& line, std::span<const MapObject> objects,
                         std::span<const Association> associations);

}  // namespace sigmaslam
