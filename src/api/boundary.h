#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <type_traits>

#include "base/error.h"
#include "sigmaslam/values.h"

namespace sigmaslam {
struct RunRequest;
}

/// The public types have the names of the modules' own, which are `core::` here.
namespace sigmaslam::v1 {

namespace core = ::sigmaslam;

/// Calls `work`, and gives its bad input the public type.
template <class Work>
auto guarded(const Work& work) {
  try {
    return work();
  } catch (const core::InputError& error) {
    throw InputError(error.what());
  }
}

/// The options, the threads and the map that `config` names.
core::RunRequest request_of(const Config& config);

/// Notes a stamp, which must be later than the last.
void advance(std::optional<Stamp>& last, Stamp stamp, std::string_view what);

/// The threads of one object. Its jobs start and end inside, so it must outlive them.
class Arena {
 public:
  explicit Arena(int threads);
  ~Arena();

  [[nodiscard]] int threads() const;

  /// One call at a time, and guarded.
  template <class Work>
  auto run(const Work& work) {
    if constexpr (std::is_void_v<decltype(work())>) {
      execute(work);
    } else {
      std::optional<decltype(work())> result;
      execute([&] { result.emplace(work()); });
      return *std::move(result);
    }
  }

 private:
  void execute(const std::function<void()>& work);

  struct Threads;
  std::unique_ptr<Threads> threads_;
  std::mutex mutex_;
};

/// The same for a call that belongs to no such object, and may run beside others.
template <class Work>
auto with_arena(int threads, const Work& work) {
  return Arena(threads).run(work);
}

}  // namespace sigmaslam::v1
