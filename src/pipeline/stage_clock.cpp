#include "pipeline/stage_clock.h"

#include <algorithm>

namespace sigmaslam {

void StageClock::add(std::string_view stage, double seconds) {
  const std::scoped_lock lock(mutex_);
  auto found = std::ranges::find(stages_, stage, &StageTime::name);
  if (found == stages_.end()) found = stages_.insert(found, {std::string(stage)});
  found->seconds += seconds;
  ++found->calls;
}

std::vector<StageTime> StageClock::stages() const {
  const std::scoped_lock lock(mutex_);
  std::vector<StageTime> sorted = stages_;
  std::ranges::sort(sorted, std::greater(), &StageTime::seconds);
  return sorted;
}

}  // namespace sigmaslam
