#pragma once

#include <functional>

#include "sigmaslam/slam.h"

namespace sigmaslam::v1 {

/// A folder or a bag, with the files that `sigmaslam run` takes beside it.
struct Source {
  std::filesystem::path path{};
  std::vector<std::filesystem::path> calibration{};
  std::filesystem::path detections{};
  std::filesystem::path classes{};
};

/// Reads a recording in the order that Slam needs.
class SIGMASLAM_API Recording {
 public:
  /// A frame, after the samples since the last one.
  struct Step {
    std::vector<ImuSample> samples{};
    Frame frame{};
  };

  explicit Recording(const Source& source, const Config& config = {});
  ~Recording();

  [[nodiscard]] Rig rig() const;

  /// Nothing at the end. A lone bad frame is passed over.
  std::optional<Step> next();

  /// How it was opened, and what has been passed over so far.
  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

struct Run {
  Source source{};
  std::filesystem::path out{};    // if empty, no file is written
  std::filesystem::path poses{};  // if given, map along these
  std::vector<std::filesystem::path> masks{};
  Config config{};

  /// Called with the count of frames after each one. False ends the run with what it has.
  std::function<bool(std::size_t)> goes_on{};
};

/// What `sigmaslam run` does. Bad input in mid-run throws once the part before it is written.
SIGMASLAM_API Result run(const Run& request);

/// What `sigmaslam merge` does. Says how each map was used, and throws if one overlaps no other.
SIGMASLAM_API std::vector<std::string> merge(const std::vector<std::filesystem::path>& maps,
                                             const std::filesystem::path& out,
                                             const Config& config = {});

}  // namespace sigmaslam::v1
