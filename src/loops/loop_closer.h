#pragma once

#include <vector>

#include "loops/correction.h"
#include "loops/loop_options.h"
#include "places/places.h"

namespace sigmaslam {

/// What the odometry knows once it has made a keyframe.
struct KeyframeNews {
  KeyframeRecord record;
  Frame frame;
  Estimate estimate;
  std::vector<KeyframeLink> links;  // since the last keyframe
  KeyframePoses poses;              // of all keyframes
};

/// Closes the loops that reach beyond the odometry's window, and joins the pieces of a lost track.
class LoopCloser {
 public:
  LoopCloser(const Rig& rig, const LoopOptions& options);

  /// Takes every keyframe, in order.
  void add(KeyframeNews news);

  /// Fits the graph a last time. Nothing may be added after this.
  void finish();

  [[nodiscard]] const Correction& correction() const { return correction_; }

  /// Of the loops that stand.
  [[nodiscard]] std::size_t loop_count() const;
  [[nodiscard]] std::vector<LoopSighting> sightings() const;

 private:
  /// Where the rig was when something was last done.
  struct Mark {
    Stamp stamp = 0;
    int piece = -1;
    Pose odom_from_body;
  };

  [[nodiscard]] std::vector<bool> wanted_places(const KeyframeRecord& record) const;
  /// Offers the graph a loop, if there is one. True if an old place shows all of this view.
  bool search(const KeyframeNews& news, const Glance& glance);
  [[nodiscard]] bool is_new_place(std::span<const Place::Point> points) const;
  void cover(const Mark& here, std::span<const Place::Point> points);

  LoopOptions options_;
  Places places_;
  PoseGraph graph_;
  Correction correction_;
  std::vector<Mark> place_marks_;                 // follows places_.all()
  std::vector<std::vector<Sighting>> sightings_;  // follows graph_.loops()
  std::vector<bool> is_covered_;                  // by landmark id: some place shows it
  Mark searched_;
  Mark covered_;
  int hurried_searches_ = 0;  // left to make at every keyframe, because a loop waits for others
};

}  // namespace sigmaslam
