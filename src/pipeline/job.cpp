#include "pipeline/job.h"

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <exception>
#include <utility>

namespace sigmaslam {

struct Job::Group {
  tbb::task_group tasks;
  std::exception_ptr failure;
};

Job::Job() : group_(std::make_unique<Group>()) {}

Job::~Job() { group_->tasks.wait(); }

void Job::start(std::function<void()> work) {
  wait();
  group_->tasks.run([group = group_.get(), work = std::move(work)] {
    try {
      // While it waits in a parallel loop, a thread must not pick up another long job.
      tbb::this_task_arena::isolate(work);
    } catch (...) {
      group->failure = std::current_exception();
    }
  });
}

void Job::wait() {
  group_->tasks.wait();
  if (group_->failure) std::rethrow_exception(std::exchange(group_->failure, nullptr));
}

void with_threads(int threads, const std::function<void(int threads)>& work) {
  if (threads == 0) threads = tbb::info::default_concurrency();
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  tbb::task_arena(threads).execute([&] { work(threads); });
}

}  // namespace sigmaslam
