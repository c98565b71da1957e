#pragma once

#include <functional>
#include <memory>

namespace sigmaslam {

/// Work that runs beside its caller if a thread is free, and else when it is waited for. A result
/// is only read after wait(), so it cannot depend on the number of threads.
class Job {
 public:
  /// A live job has a thread of its own, of low priority, so it ends without being waited for.
  explicit Job(bool live = false);
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job();

  /// Waits for the work before it first.
  void start(std::function<void()> work);

  /// Rethrows what the work threw.
  void wait();

  /// Whether wait() would have to wait. Never for a job that is not live: that one is always waited
  /// for.
  [[nodiscard]] bool is_busy() const;

 private:
  struct Group;
  std::unique_ptr<Group> group_;
};

/// Calls `work` with at most `threads` threads for it and all its jobs; 0 means one for each core.
void with_threads(int threads, const std::function<void(int threads)>& work);

}  // namespace sigmaslam
