#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <vector>

#include "data/frame.h"
#include "data/imu_sample.h"
#include "geometry/rig.h"
#include "sigmaslam/live_slam.h"

namespace sigmaslam {

/// Puts live messages in order, pairs them into frames, and sheds frames that tracking has no time
/// for. It is synchronous, and reads no clock. docs/live.md states its rules.
class Inbox {
 public:
  using Time = std::chrono::steady_clock::time_point;

  struct Step {
    std::vector<ImuSample> samples;
    Frame frame;
    Stamp shift = 0;  // added to the stamps, so that they rise across a jump of the clock
    Time arrival;     // of the last picture
  };

  Inbox(const Rig& rig, const v1::LiveLimits& limits);

  /// Gives the sample with its stamp shifted, unless it is left out.
  std::optional<ImuSample> add(ImuSample sample, Time now);
  void add_picture(int camera, Stamp stamp, View view, Time now);
  void add_depth(Stamp stamp, cv::Mat1f depth, Time now);
  void add_detections(Stamp stamp, std::vector<Detection> detections, Time now);
  void add(Frame frame, Time now);

  /// The next frame that has nothing to wait for at `now`.
  std::optional<Step> take(Time now);

  /// When take() may give a frame although no message has come.
  [[nodiscard]] std::optional<Time> deadline() const;

  [[nodiscard]] Stamp shift() const { return shift_; }

  /// Without the figures that only tracking knows.
  [[nodiscard]] const v1::Diagnostics& counts() const { return counts_; }

 private:
  template <class Value>
  struct Stream {
    struct Entry {
      Value value;
      Time arrival;
    };
    std::map<Stamp, Entry> waiting;
    std::optional<Stamp> used;  // the newest that has left
    std::optional<Stamp> newest;
  };

  /// The shifted stamp, unless it is a stray. `last` is the newest of its own stream, which may lag
  /// the others. Only the first camera can move the clock.
  std::optional<Stamp> on_our_clock(Stamp stamp, std::optional<Stamp> last,
                                    bool is_first_camera = false);

  template <class Value>
  bool insert(Stream<Value>& stream, std::optional<Stamp> stamp, Value value, Time now,
              std::size_t capacity);

  /// The entry that belongs to the first camera's picture at `stamp`, or null.
  template <class Value>
  auto partner(const Stream<Value>& stream, Stamp stamp) const;

  /// Takes that entry out, and those before it.
  template <class Value>
  std::optional<Value> take_partner(Stream<Value>& stream, Stamp stamp);

  /// When the frame's last picture came; nothing while one is missing.
  [[nodiscard]] std::optional<Time> completed_at(Stamp stamp) const;

  /// The time until which the frame waits for samples or boxes; nothing while it is incomplete.
  [[nodiscard]] std::optional<Time> ready_at(Stamp stamp) const;

  [[nodiscard]] bool has_imu_for(Stamp stamp) const;
  void drop_oldest_frame();

  bool has_imu_;
  bool has_depth_;
  Stamp time_offset_;
  v1::LiveLimits limits_;
  Stream<ImuSample> samples_;
  std::vector<Stream<View>> cameras_;
  Stream<cv::Mat1f> depths_;
  Stream<std::vector<Detection>> boxes_;
  std::optional<Stamp> newest_boxes_;  // that came apart from their frame
  std::optional<Stamp> newest_;        // of all
  Stamp tolerance_;                    // between the stamps of one frame's parts
  Stamp shift_ = 0;
  int strays_in_a_row_ = 0;
  v1::Diagnostics counts_;
};

}  // namespace sigmaslam
