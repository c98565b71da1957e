#include "base/parallel.h"

#include <tbb/parallel_invoke.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>

namespace sigmaslam {

void for_each_index(std::size_t count, const std::function<void(std::size_t)>& work) {
  constexpr std::size_t kBatches = 32;  // taking one costs as much as the smallest work
  const std::size_t batch = 1 + count / kBatches;
  std::atomic<std::size_t> next = 0;
  const auto share = [&] {
    for (std::size_t first = next.fetch_add(batch); first < count; first = next.fetch_add(batch)) {
      for (std::size_t index = first; index < std::min(first + batch, count); ++index) work(index);
    }
  };
  // While it waits for the other, this thread must not pick up a long job.
  tbb::this_task_arena::isolate([&] { tbb::parallel_invoke(share, share); });
}

}  // namespace sigmaslam
