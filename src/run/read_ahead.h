#pragma once

#include <deque>
#include <exception>
#include <optional>
#include <vector>

#include "io/recording.h"
#include "pipeline/job.h"
#include "pipeline/stage_clock.h"

namespace sigmaslam {

/// Reads a recording a few frames ahead, and decodes them on spare threads.
class ReadAhead {
 public:
  /// A frame, with the samples since the last one up to the time when it was taken.
  struct Step {
    std::vector<ImuSample> samples;
    std::optional<Frame> frame;  // nothing if it could not be decoded
  };

  ReadAhead(Recording& recording, bool colour_and_depth_too, StageClock& clock);

  /// Nothing at the end. A lone bad frame is counted in skips(). Anything worse throws InputError,
  /// once all that came before it has been given.
  std::optional<Step> next();

  [[nodiscard]] const Skips& skips() const { return skips_; }

 private:
  struct Slot {
    Frame frame;
    Job decoding;
  };

  void read_more();
  [[nodiscard]] bool needs_more() const;

  Recording& recording_;
  bool colour_and_depth_too_;
  StageClock& clock_;
  std::deque<ImuSample> samples_;
  std::deque<Slot> slots_;
  bool has_ended_ = false;
  std::exception_ptr failure_;
  Skips skips_;
  int bad_in_a_row_ = 0;
  std::string first_cause_;  // of those
  bool has_good_frame_ = false;
};

}  // namespace sigmaslam
