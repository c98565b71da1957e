#pragma once

#include <deque>

#include "graph/paths.h"

namespace sigmaslam {

enum class Verdict {
  kRefused,  // the odometry rules it out
  kWaiting,  // for more loops that agree with it
  kAccepted,
};

/// Decides which loops to believe, and changes its mind when more of them speak against one.
class LoopGate {
 public:
  using Edges = std::vector<const Relation*>;

  struct Loop {
    Relation relation;
    bool is_accepted = false;
  };

  /// `links` are the odometry's edges.
  Verdict offer(const Relation& relation, const Edges& links);

  /// All that were not refused, in the order of their offers.
  [[nodiscard]] const std::deque<Loop>& loops() const { return loops_; }

  /// `edges` and the accepted loops.
  [[nodiscard]] Edges with_accepted(Edges edges) const;

  /// Counts the times that loops were taken back.
  [[nodiscard]] int retractions() const { return retractions_; }

 private:
  std::vector<Loop*> waiting();
  bool overrule(const Relation& relation, const Edges& links);

  std::deque<Loop> loops_;
  int retractions_ = 0;
};

}  // namespace sigmaslam
