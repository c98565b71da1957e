#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "data/trajectory.h"
#include "io/bag/bag.h"
#include "io/bag/messages.h"

namespace sigmaslam {

/// Calls `use` with every transform or pose of a topic. A message that cannot be read is passed
/// over; if most cannot, throws InputError.
void for_each_transform(const std::shared_ptr<Bag>& bag, const Topic& topic,
                        const std::function<void(const TransformMessage&)>& use);

/// The frames of tf and how they hang together.
class TfTree {
 public:
  /// Holds the bag's tf_static.
  explicit TfTree(const std::shared_ptr<Bag>& bag);

  void add_static(const TransformMessage& transform);

  /// A transform of /tf as it arrives. A link keeps its last 30 s.
  void add_live(const TransformMessage& transform);

  /// Adds the transforms of a topic such as /tf.
  void add_moving(const std::shared_ptr<Bag>& bag, const Topic& topic);

  /// Nothing unless fixed links join the two. A frame is joined to itself, unless it has no name.
  [[nodiscard]] std::optional<Pose> fixed(const std::string& to, const std::string& from) const;

  /// The same through moving links too, if their poses cover `stamp`.
  [[nodiscard]] std::optional<Pose> at(const std::string& to, const std::string& from,
                                       Stamp stamp) const;

  /// world_from_body at each stamp of the busiest link between them; empty if they are not joined.
  [[nodiscard]] Trajectory follow(const std::string& world, const std::string& body) const;

  [[nodiscard]] std::string root_of(const std::string& frame) const {
    return ancestors(frame).back();
  }
  [[nodiscard]] bool contains(const std::string& frame) const;

  /// The frames that move relative to their parents.
  [[nodiscard]] std::vector<std::string> moving_frames() const;

 private:
  struct Link {
    std::string parent;
    Trajectory poses;  // parent_from_child
    bool moves = false;
  };
  struct Step {
    const Link* link;
    bool upwards;
  };

  /// The frame itself first, and the root last.
  [[nodiscard]] std::vector<std::string> ancestors(const std::string& frame) const;

  /// The links whose product, left to right, is to_from_from.
  [[nodiscard]] std::optional<std::vector<Step>> path(const std::string& to,
                                                      const std::string& from) const;

  static std::optional<Pose> product(const std::vector<Step>& steps, std::optional<Stamp> stamp);

  std::map<std::string, Link> links_;  // by child
};

/// Sorts by stamp and keeps the first of each.
void sort_poses(Trajectory& poses);

}  // namespace sigmaslam
