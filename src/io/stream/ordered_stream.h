#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/skips.h"
#include "base/time.h"

namespace sigmaslam {

/// One row or message of a sensor: a value with a `stamp`, or else why there is none.
template <class Value>
struct Reading {
  std::size_t number = 0;
  std::optional<Value> value;
  std::string fault;
};

/// A sensor's readings as they are stored.
template <class Value>
struct Source {
  std::string name;                                     // "imu0/data.csv"
  std::string unit;                                     // what a reading's number counts: "line"
  std::function<std::optional<Reading<Value>>()> read;  // nothing at the end
};

/// A sensor's good values, with strictly rising stamps. A few bad readings are left out and
/// counted; more end the stream with an error, which waits until all before it has been taken.
template <class Value>
class OrderedStream {
 public:
  static constexpr std::size_t kLongestBadRun = 5;

  OrderedStream(Source<Value> source, Skips& skips, std::string kind)
      : source_(std::move(source)), skips_(&skips), kind_(std::move(kind)) {}

  [[nodiscard]] const std::string& name() const { return source_.name; }

  /// The next value, or null at the end. Throws InputError if the end is an error.
  const Value* front() {
    const Value* value = peek(0);
    if (value == nullptr && error_) throw InputError(*error_);
    return value;
  }

  /// Looks `ahead` places past the front; null at an end of either kind.
  const Value* peek(std::size_t ahead) {
    while (good_.size() <= ahead && judge_next()) {
    }
    return ahead < good_.size() ? &good_[ahead] : nullptr;
  }

  /// Takes the value that front() gave.
  Value pop() {
    Value value = std::move(good_.front());
    good_.pop_front();
    return value;
  }

 private:
  void read_ahead() {
    try {
      while (!source_ended_ && unjudged_.size() <= kLongestBadRun + 1) {
        auto reading = source_.read();
        source_ended_ = !reading;
        if (reading) unjudged_.push_back(*std::move(reading));
      }
    } catch (const InputError& error) {
      source_ended_ = true;
      error_ = error.what();
    }
  }

  bool judge_next() {
    read_ahead();
    if (unjudged_.empty()) return false;
    Reading<Value> reading = std::move(unjudged_.front());
    unjudged_.pop_front();
    ++judged_;
    if (reading.value) reading.fault = stamp_fault(reading.value->stamp);
    if (!reading.fault.empty()) {
      reject(reading);
      return true;
    }
    if (last_) interval_ = gap(*last_, reading.value->stamp);
    last_ = reading.value->stamp;
    bad_run_ = 0;
    good_.push_back(*std::move(reading.value));
    return true;
  }

  /// In seconds. Any two stamps may be subtracted so.
  static double gap(Stamp from, Stamp to) {
    return static_cast<double>(static_cast<long double>(to) - from) * 1e-9;
  }

  static bool is_leap(double seconds, double usual) {
    return usual > 0 && seconds > std::max(100 * usual, 1.0);
  }

  [[nodiscard]] std::string stamp_fault(Stamp stamp) const {
    if (stamp < 0) return "its stamp is negative";
    if (last_ && stamp == *last_) return "it has the same stamp as the one before";
    if (last_ && stamp < *last_) {
      return fmt::format("its time runs backwards, by {:.6g} s", gap(stamp, *last_));
    }
    std::vector<Stamp> later;
    for (const Reading<Value>& reading : unjudged_) {
      if (reading.value) later.push_back(reading.value->stamp);
    }
    // To keep a stamp that jumped forwards would cost all those that it passed.
    const auto passed = std::ranges::count_if(
        later, [&](Stamp other) { return other < stamp && (!last_ || other > *last_); });
    const bool at_end = source_ended_ && std::cmp_equal(passed, later.size());
    if (passed > 1 || (at_end && last_ && is_leap(gap(*last_, stamp), interval_))) {
      return "its time jumps forwards, alone";
    }
    if (!last_ && later.size() > 2 && later[1] > later[0] &&
        is_leap(gap(stamp, later[0]), gap(later[0], later[2]))) {
      return fmt::format("it is {:.6g} s before all the others", gap(stamp, later[0]));
    }
    return "";
  }

  void reject(const Reading<Value>& reading) {
    constexpr std::size_t kFewestForShare = 20;
    const std::string cause =
        fmt::format("{}, {} {}: {}", source_.name, source_.unit, reading.number, reading.fault);
    skips_->add(kind_, cause);
    if (bad_run_++ == 0) run_cause_ = cause;
    // Some drivers send each sample twice, which loses nothing.
    if (!reading.value || reading.value->stamp != last_) ++lost_;

    if (bad_run_ > kLongestBadRun) {
      error_ = fmt::format("{}; the {} {}s after it are bad too", run_cause_, kLongestBadRun,
                           source_.unit);
    } else if (lost_ > kFewestForShare && lost_ * 10 > judged_) {
      error_ =
          fmt::format("{}; {} of the first {} {}s are bad", cause, lost_, judged_, source_.unit);
    } else if (!last_ && source_ended_ && unjudged_.empty()) {
      error_ = run_cause_;
    } else {
      return;
    }
    source_ended_ = true;
    unjudged_.clear();
  }

  Source<Value> source_;
  Skips* skips_;
  std::string kind_;
  std::deque<Reading<Value>> unjudged_;
  std::deque<Value> good_;
  bool source_ended_ = false;
  std::optional<std::string> error_;
  std::optional<Stamp> last_;
  double interval_ = 0;  // s, between the last two good values
  std::size_t judged_ = 0;
  std::size_t lost_ = 0;
  std::size_t bad_run_ = 0;
  std::string run_cause_;
};

}  // namespace sigmaslam
