#pragma once

#include <vector>

#include "loops/correction.h"
#include "loops/loop_options.h"
#include "loops/place_memory.h"

namespace sigmaslam {

/// What the odometry knows once it has made a keyframe.
struct KeyframeNews {
  KeyframeRecord record;
  Frame frame;
  Estimate estimate;
  std::vector<KeyframeLink> links;      // since the last keyframe
  std::vector<Constraint> constraints;  // likewise
  KeyframePoses poses;                  // of all keyframes
};

/// The map that a run starts from, as far as loops go. Its keyframes have the ids up to -1.
struct KnownMap {
  MapGraph graph;
  std::span<const Place> places;
  bool is_final = false;  // the run adds no places
};

/// Closes the loops that reach beyond the odometry's window, joins the pieces of a lost track, and
/// ties the run to its map. With loops turned off it still remembers places, and makes ties.
class LoopCloser {
 public:
  LoopCloser(const Rig& rig, const LoopOptions& options, KnownMap map);

  /// Takes every keyframe, in order.
  void add(KeyframeNews news);

  /// Fits the graph a last time. Nothing may be added after this.
  void finish();

  [[nodiscard]] const Correction& correction() const { return correction_; }
  [[nodiscard]] const PoseGraph& graph() const { return graph_; }

  /// Of the loops that stand within the run.
  [[nodiscard]] std::vector<LoopSighting> sightings() const;

  /// The run's own. Once it is tied, only those that are in the map and add to it.
  [[nodiscard]] std::vector<Place> new_places() const;

 private:
  /// Follows graph_.loops().
  struct Offer {
    std::vector<Sighting> sightings;  // none for a tie
    int piece = 0;
    int old_piece = 0;          // -1 for the map
    bool repeats_view = false;  // the old place shows enough of it
  };

  [[nodiscard]] bool is_adrift(int piece) const;
  [[nodiscard]] bool is_due(const KeyframeRecord& record,
                            std::span<const Place::Point> points) const;
  /// Of the run's own.
  [[nodiscard]] std::vector<bool> wanted_places(const KeyframeRecord& record) const;
  [[nodiscard]] std::optional<Pose> pose_by_waiting_tie(KeyframeId keyframe) const;
  /// Offers the graph a loop, if there is one. True if an old place shows this view.
  bool search(const KeyframeNews& news, const Glance& glance, std::size_t points);
  Verdict offer(const KeyframeNews& news, Recognition found, std::size_t points);
  void find_pieces_in_map();

  LoopOptions options_;
  bool remembers_;
  Glancer glancer_;
  PlaceMemory memory_;
  PoseGraph graph_;
  Correction correction_;
  std::vector<Offer> offers_;
  Mark searched_;
  int hurried_searches_ = 0;  // left to make at every keyframe, because a loop waits for others
};

}  // namespace sigmaslam
