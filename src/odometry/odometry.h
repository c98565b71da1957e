#pragma once

#include <memory>
#include <optional>

#include "base/skips.h"
#include "data/constraint.h"
#include "data/estimate.h"
#include "data/frame.h"
#include "data/imu_sample.h"
#include "data/motion.h"
#include "odometry/body_frame.h"
#include "odometry/history.h"
#include "odometry/piece.h"
#include "odometry/predictor.h"

namespace sigmaslam {

/// Estimates the rig's pose from its cameras and, if it has one, its IMU. After tracking is lost
/// it starts a new piece where the last one ended, with a covariance that says so.
/// Keyframes' poses are those of the stated body (see Estimate).
class Odometry {
 public:
  /// Throws InputError for a rig that cannot know its scale.
  Odometry(const Rig& rig, const OdometryOptions& options);

  void add(const ImuSample& sample);

  /// It counts from the next keyframe on, if the window still holds its keyframes or their parents.
  void add(const Constraint& constraint);

  /// Frames come in order, each after the IMU samples up to its time.
  Estimate process(const Frame& frame);

  /// At the last frame that had a pose.
  [[nodiscard]] const Motion& motion() const { return motion_; }

  /// The keyframe that the last frame became, if it did.
  [[nodiscard]] const std::optional<KeyframeRecord>& last_keyframe() const {
    return last_keyframe_;
  }

  /// Each of these gives what has come about since it was last called.
  std::vector<KeyframeLink> take_links() { return std::exchange(departures_.links, {}); }
  std::vector<RetiredKeyframe> take_retired();

  /// The keyframes that have not retired yet.
  [[nodiscard]] std::vector<RetiredKeyframe> recent_keyframes() const;

  /// All of them: those that have left the window hang on their parents.
  [[nodiscard]] KeyframePoses keyframe_poses() const;

  /// Every frame that was tracked, if all the keyframes were at `poses`.
  [[nodiscard]] Trajectory trajectory(const KeyframePoses& poses) const;

  /// As the longest piece has it, but for a stated calibration that is about right.
  [[nodiscard]] Rig refined_rig() const;

  /// True if the stated calibration has proved wrong.
  [[nodiscard]] bool has_replaced_calibration() const;

  /// Takes the longest piece's calibration from those of all pieces, as hindsight has them.
  void adopt(const std::map<int, Mounting>& mountings);

  /// Adds what was wrong with the IMU.
  void report(Skips& skips, std::vector<std::string>& warnings) const;

  /// The pieces that have given poses.
  [[nodiscard]] int tracked_pieces() const { return tracked_pieces_; }

 private:
  /// The frame's pose relative to the newest keyframe's map, or nothing while there is none.
  std::optional<UncertainPose> start_piece(const Frame& frame, Stamp time);
  std::optional<UncertainPose> follow(const Frame& frame, Stamp time);

  void note_keyframe(Stamp stamp, const Pose& first_found, std::size_t links_before);
  void allow_for_movers(double seconds);
  [[nodiscard]] bool needs_keyframe(Stamp time, const Piece::Tracked& tracked) const;
  [[nodiscard]] bool knows_its_motion(Stamp time) const;
  [[nodiscard]] const Mounting& mounting() const { return piece_->window().mounting(); }
  [[nodiscard]] BodyFrame body() const;
  [[nodiscard]] BodyFrame best_body() const { return {rig_, best_mounting_, best_covariance_}; }
  [[nodiscard]] Pose shifted_from_odom() const;
  [[nodiscard]] Estimate estimate(Stamp stamp, TrackingStatus status,
                                  const UncertainPose& pose) const;

  Rig rig_;
  OdometryOptions options_;
  Predictor predictor_;
  Mounting best_mounting_;  // of the longest piece
  Mat6 best_covariance_ = Mat6::Zero();
  int best_piece_ = 0;
  Stamp longest_piece_ = 0;
  std::unique_ptr<Piece> piece_;  // never null; it has no keyframes before the first start
  History history_;
  Departures departures_;
  std::optional<KeyframeRecord> last_keyframe_;

  Motion motion_;
  Rotation first_rotation_;  // of the body

  Skips skips_;
  std::size_t frames_without_imu_ = 0;
  std::size_t contradictions_ = 0;
  double seconds_with_movers_ = 0;
  int pieces_ = 0;
  int tracked_pieces_ = 0;
  bool is_running_ = false;      // else the next good frame starts a piece
  bool is_initialised_ = false;  // the current piece
  Stamp start_time_ = 0;         // these three are on the IMU's clock
  Stamp last_time_ = 0;
  Stamp last_seen_time_ = 0;            // when vision last held the pose
  std::optional<Estimate> last_known_;  // the last estimate with a pose
  Pose smooth_from_odom_;               // takes back what the adjustments have added
  UncertainPose piece_origin_{
      {}, Mat6::Zero()};  // how unsure the piece is beyond what its window knows
};

}  // namespace sigmaslam
