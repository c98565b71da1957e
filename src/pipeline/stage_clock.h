#pragma once

#include <chrono>
#include <mutex>
#include <string_view>
#include <vector>

#include "data/run_result.h"

namespace sigmaslam {

/// Adds up the time of each stage, from any thread.
class StageClock {
 public:
  /// Counts its own lifetime.
  class Lap {
   public:
    Lap(StageClock& clock, std::string_view stage) : clock_(clock), stage_(stage) {}
    Lap(const Lap&) = delete;
    Lap& operator=(const Lap&) = delete;
    ~Lap() {
      clock_.add(stage_,
                 std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count());
    }

   private:
    StageClock& clock_;
    std::string_view stage_;
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  };

  template <class Work>
  auto time(std::string_view stage, Work work) {
    const Lap lap(*this, stage);
    return work();
  }

  /// The costliest first.
  [[nodiscard]] std::vector<StageTime> stages() const;

 private:
  void add(std::string_view stage, double seconds);

  mutable std::mutex mutex_;
  std::vector<StageTime> stages_;
};

}  // namespace sigmaslam
