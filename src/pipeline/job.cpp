#include "pipeline/job.h"

#include <sys/resource.h>
#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <exception>
#include <future>
#include <opencv2/core/base.hpp>
#include <utility>

namespace sigmaslam {

struct Job::Group {
  bool live = false;
  std::future<void> thread;
  tbb::task_group tasks;
  std::exception_ptr failure;
};

Job::Job(bool live) : group_(std::make_unique<Group>()) { group_->live = live; }

Job::~Job() { group_->tasks.wait(); }

void Job::start(std::function<void()> work) {
  wait();
  work = [inner = std::move(work)] {
    cv::ipp::setUseIPP(false);  // for this thread: it asks the CPU what it is on each call
    inner();
  };
  if (group_->live) {
    group_->thread = std::async(std::launch::async, [work = std::move(work)] {
      constexpr int kNiceness = 10;  // on Linux, of this thread alone
      setpriority(PRIO_PROCESS, 0, kNiceness);
      tbb::task_arena(1).execute(work);  // its parallel loops must not take tracking's core
    });
    return;
  }
  group_->tasks.run([group = group_.get(), work = std::move(work)] {
    try {
      // While it waits in a parallel loop, a thread must not pick up another long job.
      tbb::this_task_arena::isolate(work);
    } catch (...) {
      group->failure = std::current_exception();
    }
  });
}

bool Job::is_busy() const {
  return group_->thread.valid() &&
         group_->thread.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
}

void Job::wait() {
  if (group_->thread.valid()) group_->thread.get();
  group_->tasks.wait();
  if (group_->failure) std::rethrow_exception(std::exchange(group_->failure, nullptr));
}

void with_threads(int threads, const std::function<void(int threads)>& work) {
  if (threads == 0) threads = tbb::info::default_concurrency();
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  tbb::task_arena(threads).execute([&] { work(threads); });
}

}  // namespace sigmaslam
