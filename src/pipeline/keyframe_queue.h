#pragma once

#include <utility>
#include <vector>

#include "loops/loop_closer.h"

namespace sigmaslam {

/// The keyframes that wait while a live run's loop search is busy. Each holds its pictures, so the
/// oldest gives way: it still enters the graph, but is neither searched nor remembered as a place.
class KeyframeQueue {
 public:
  static constexpr std::size_t kCapacity = 16;

  void push(KeyframeNews news) {
    waiting_.push_back(std::move(news));
    if (waiting_.size() <= kCapacity) return;
    prepend(std::move(waiting_[0].links), waiting_[1].links);
    prepend(std::move(waiting_[0].constraints), waiting_[1].constraints);
    waiting_.erase(waiting_.begin());
    ++shed_;
  }

  std::vector<KeyframeNews> take() { return std::exchange(waiting_, {}); }

  [[nodiscard]] std::size_t shed() const { return shed_; }

 private:
  template <class Value>
  static void prepend(std::vector<Value> older, std::vector<Value>& newer) {
    older.insert(older.end(), newer.begin(), newer.end());
    newer = std::move(older);
  }

  std::vector<KeyframeNews> waiting_;
  std::size_t shed_ = 0;
};

}  // namespace sigmaslam
