#pragma once

#include <map>
#include <set>
#include <span>
#include <vector>

#include "data/frame.h"
#include "data/keyframe_record.h"
#include "geometry/rig.h"
#include "solver/pose_fit.h"
#include "tracking/look.h"
#include "tracking/movers.h"
#include "vision/corners.h"

namespace sigmaslam {

/// A landmark found in the current frame.
struct Match {
  PointMatch point;
  Expectation expected;
  PatchMatch patch;

  [[nodiscard]] LandmarkId id() const { return point.landmark->id; }
  [[nodiscard]] int camera() const { return point.measurement.camera; }
};

/// What a keyframe adds to the estimator.
struct KeyframeSightings {
  std::vector<MapPoint> new_landmarks;
  std::vector<Sighting> sightings;
};

/// Finds landmarks in pictures, and makes new ones. It judges appearance only; geometry is for
/// the caller. Matches hold until set_map().
class Tracker {
 public:
  using Views = std::span<const Viewpoint>;
  using Matches = std::vector<Match>;

  /// Each picture is cut into about `cells` cells, with a landmark in each.
  Tracker(const Rig& rig, int cells, LandmarkId first_id);

  /// The frame must outlive the calls that follow.
  void set_frame(const Frame& frame);

  /// The landmarks, in order of id. Those that are absent are forgotten.
  void set_map(std::vector<MapPoint> points);

  /// Finds up to `most` of the last keyframe's landmarks, each in one camera. The views may be
  /// wrong by `sigma` pixels.
  Matches follow(Views views, double sigma, std::size_t most);

  /// Once the frame's pose is known, notes where the last follow()'s matches lay: to guide the next
  /// while a landmark's range is still vague, and, if the pose is sure, to learn what moves.
  void remember(Views views, double noise_scale, bool is_pose_sure);

  /// How far most of `found` have moved since the last keyframe at most, px.
  [[nodiscard]] double flow(const Matches& found) const;

  /// True if many of the last follow()'s matches stayed put in the picture while the views turned
  /// by `turn` pixels.
  [[nodiscard]] bool is_following_dots(double turn) const;

  /// From now on it takes a projector's dots out of the pictures.
  void remove_dots();
  [[nodiscard]] bool removes_dots() const { return removes_dots_; }

  /// Looks for older landmarks in the cells that `found` leaves empty.
  Matches find_again(Views views, double sigma, const Matches& found);

  [[nodiscard]] Stamp time_unseen(LandmarkId id) const {
    return frame_->stamp - known_.at(id).last_seen;
  }

  /// Finds the landmarks of `found` in the other cameras.
  Matches find_in_other_cameras(Views views, const Matches& found);

  /// Makes the frame a keyframe: `found` become the tracks, with new landmarks between them.
  KeyframeSightings make_keyframe(Views views, const Matches& found);

  /// Where the last keyframe saw them.
  [[nodiscard]] std::vector<KeyframeRecord::Point> tracks() const;

  [[nodiscard]] LandmarkId next_id() const { return next_id_; }
  [[nodiscard]] std::size_t track_count() const { return tracks_.size(); }

  /// Of the last keyframe's tracks, those that seem to lie on something that moves.
  [[nodiscard]] double moving_share() const { return moving_share_; }

  /// Of the tracks, 1 / m.
  [[nodiscard]] double typical_inverse_range() const { return typical_inverse_range_; }

 private:
  struct Known {
    Look look;
    const MapPoint* point = nullptr;
    double doubt = 1;     // times the sigma of its measurements
    Stamp last_seen = 0;  // in a keyframe
    int misses = 0;       // searches that failed since it was last found
  };

  struct Track {
    LandmarkId landmark = 0;
    int camera = 0;
    Vec2 pixel = Vec2::Zero();
    double range_change = 0;  // of the inverse distance, as the last frame suggests
  };

  /// One landmark to look for in one camera.
  struct Search {
    LandmarkId landmark = 0;
    int camera = 0;
    double range_change = 0;
  };

  const Pyramid& pyramid(int camera);
  Matches find_all(Views views, std::span<const Search> searches, double sigma);
  std::optional<Match> find(const Known& known, const Viewpoint& view, int camera, double sigma,
                            double range_change = 0);
  /// The first few landmarks, not `seen`, that should lie in each cell that `found` leaves empty.
  std::vector<std::vector<Known*>> lost_by_cell(const Viewpoint& view, int camera,
                                                const Matches& found,
                                                const std::set<LandmarkId>& seen);
  [[nodiscard]] bool touches_mask(int camera, const Vec2& pixel) const;
  [[nodiscard]] const Vec2& keyframe_pixel(const Match& match) const;
  void doubt_movers(Views views, KeyframeSightings& made);
  /// A landmark that has no id yet.
  struct Newborn {
    RayPoint point;
    Look look;
    std::vector<Measurement> measurements;
  };

  void spawn(Views views, int camera, std::span<const Vec2> corners, KeyframeSightings& made);
  std::optional<Newborn> measure_corner(Views views, int camera, const Vec2& pixel);
  [[nodiscard]] std::optional<Measurement> sensed_range(const Viewpoint& view, int camera,
                                                        const Vec2& pixel) const;

  std::vector<CellGrid> grids_;
  std::vector<cv::Mat1b> masks_;
  std::optional<int> second_of_pair_;  // it sees what the first does, so it hosts no landmarks
  const Frame* frame_ = nullptr;
  std::vector<Pyramid> pyramids_;
  std::vector<bool> is_built_;

  std::vector<MapPoint> points_;
  std::map<LandmarkId, Known> known_;
  std::vector<Known*> known_by_point_;  // as of set_map(), in order of id
  std::vector<Track> tracks_;           // in order of id
  bool removes_dots_ = false;
  Matches followed_;
  Movers movers_;
  double moving_share_ = 0;
  LandmarkId next_id_;
  double typical_inverse_range_ = 0.3;
};

}  // namespace sigmaslam
