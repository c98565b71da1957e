#include "api/boundary.h"

#include <tbb/info.h>
#include <tbb/task_arena.h>

#include <opencv2/core/utility.hpp>

#include "io/config_file.h"
#include "run/run.h"

namespace sigmaslam::v1 {
namespace {

int usable_threads(int wanted) {
  if (wanted < 0) throw InputError("the number of threads must not be negative");
  const int cores = tbb::info::default_concurrency();
  return wanted == 0 ? cores : std::min(wanted, cores);
}

}  // namespace

const char* version() { return SIGMASLAM_VERSION; }

core::RunRequest request_of(const Config& config) {
  return guarded([&] {
    core::RunRequest request;
    const OptionTable table = request.option_table();
    if (!config.file.empty()) load_config(config.file, table);
    for (const auto& [key, value] : config.settings) table.set(key, value);
    request.threads = usable_threads(config.threads);
    request.map = config.map;
    request.localise_only = config.localise_only;
    return request;
  });
}

void check_config(const Config& config) { request_of(config); }

void advance(std::optional<Stamp>& last, Stamp stamp, std::string_view what) {
  if (last >= stamp) {
    throw InputError(fmt::format("the {} at {} s is not later than the last, at {} s", what,
                                 format_seconds(stamp), format_seconds(*last)));
  }
  last = stamp;
}

struct Arena::Threads {
  tbb::task_arena arena;
};

Arena::Arena(int threads) : threads_(new Threads{tbb::task_arena(usable_threads(threads))}) {
  // OpenCV's own pool would compete with ours for the same cores.
  static std::once_flag once;
  std::call_once(once, [] { cv::setNumThreads(0); });
}

Arena::~Arena() = default;

int Arena::threads() const { return threads_->arena.max_concurrency(); }

void Arena::execute(const std::function<void()>& work) {
  const std::scoped_lock lock(mutex_);
  guarded([&] { threads_->arena.execute(work); });
}

}  // namespace sigmaslam::v1
