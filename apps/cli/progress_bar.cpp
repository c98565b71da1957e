#include "progress_bar.h"

#include <fmt/format.h>
#include <unistd.h>

#include <indicators/progress_bar.hpp>

namespace sigmaslam::cli {

struct ProgressBar::Bar {
  indicators::ProgressBar bar{indicators::option::BarWidth{20},
                              indicators::option::Stream{std::cerr}};
};

ProgressBar::ProgressBar() : bar_(isatty(STDERR_FILENO) != 0 ? std::make_unique<Bar>() : nullptr) {}

ProgressBar::~ProgressBar() {
  if (bar_ && last_shown_ > 0) std::cerr << '\n';
}

void ProgressBar::show(const RunProgress& progress) {
  const double period = bar_ ? 0.1 : 10;  // s
  if (progress.wall_seconds - last_shown_ < period && progress.frames != progress.total_frames)
    return;
  last_shown_ = progress.wall_seconds;
  const std::string text =
      fmt::format("frame {}{}, {:.1f}x real time, {}", progress.frames,
                  progress.total_frames ? fmt::format(" of {}", *progress.total_frames) : "",
                  progress.recorded_seconds / progress.wall_seconds, status_name(progress.status));
  if (!bar_) return fmt::println(stderr, "{}", text);
  bar_->bar.set_option(indicators::option::PostfixText{text});
  // At 100 the bar would end its line itself.
  bar_->bar.set_progress(progress.total_frames ? 99 * progress.frames / *progress.total_frames : 0);
}

}  // namespace sigmaslam::cli
