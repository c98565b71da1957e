#include "run/read_ahead.h"

#include "base/error.h"

namespace sigmaslam {

ReadAhead::ReadAhead(Recording& recording, bool colour_and_depth_too, StageClock& clock)
    : recording_(recording), colour_and_depth_too_(colour_and_depth_too), clock_(clock) {}

bool ReadAhead::needs_more() const {
  constexpr std::size_t kFramesAhead = 6;
  return !has_ended_ &&
         (slots_.size() < kFramesAhead ||
          slots_.back().frame.stamp <= slots_.front().frame.stamp + recording_.rig().time_offset);
}

void ReadAhead::read_more() {
  std::optional<Recording::Item> item;
  try {
    item = recording_.next();
  } catch (const InputError&) {
    failure_ = std::current_exception();
  }
  if (!item) {
    has_ended_ = true;
  } else if (const auto* sample = std::get_if<ImuSample>(&*item)) {
    samples_.push_back(*sample);
  } else {
    auto& pending = std::get<PendingFrame>(*item);
    Slot& slot = slots_.emplace_back();
    slot.frame = {pending.stamp, {}, std::move(pending.detections)};
    slot.decoding.start([this, &slot, decode = std::move(pending.decode)] {
      slot.frame.views = clock_.time("decoding", [&] { return decode(colour_and_depth_too_); });
    });
  }
}

std::optional<ReadAhead::Step> ReadAhead::next() {
  constexpr int kMostBadInARow = 5;
  while (needs_more()) read_more();
  if (slots_.empty()) {
    if (failure_) std::rethrow_exception(failure_);
    if (bad_in_a_row_ > 0 && !has_good_frame_) throw InputError(first_cause_);
    return std::nullopt;
  }

  Step step;
  Slot& slot = slots_.front();
  const Stamp taken = slot.frame.stamp + recording_.rig().time_offset;
  for (; !samples_.empty() && samples_.front().stamp <= taken; samples_.pop_front()) {
    step.samples.push_back(samples_.front());
  }
  try {
    slot.decoding.wait();
    step.frame = std::move(slot.frame);
    bad_in_a_row_ = 0;
    has_good_frame_ = true;
  } catch (const InputError& error) {
    skips_.add("frames", error.what());
    if (bad_in_a_row_++ == 0) first_cause_ = error.what();
    if (bad_in_a_row_ > kMostBadInARow) {
      throw InputError(
          fmt::format("{} (and the {} frames after it are bad too)", first_cause_, kMostBadInARow));
    }
  }
  slots_.pop_front();
  return step;
}

}  // namespace sigmaslam
