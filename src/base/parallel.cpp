#include "base/parallel.h"

#include <tbb/parallel_invoke.h>
#include <tbb/task_arena.h>

#include <atomic>

namespace sigmaslam {

void for_each_index(std::size_t count, const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  const auto share = [&] {
    for (std::size_t index = next++; index < count; index = next++) work(index);
  };
  // While it waits for the other, this thread must not pick up a long job.
  tbb::this_task_arena::isolate([&] { tbb::parallel_invoke(share, share); });
}

}  // namespace sigmaslam
