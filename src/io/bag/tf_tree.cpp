#include "io/bag/tf_tree.h"

#include <algorithm>

#include "io/bag/topic_choice.h"
#include "io/limits.h"
#include "io/text.h"

namespace sigmaslam {

void for_each_transform(const std::shared_ptr<Bag>& bag, const Topic& topic,
                        const std::function<void(const TransformMessage&)>& use) {
  std::size_t bad = 0;
  for (TopicReader reader(bag, topic); const auto message = reader.next();) {
    std::vector<TransformMessage> transforms;
    try {
      transforms = parse_transforms(*message, topic.type);
    } catch (const InputError& error) {
      if (++bad * 2 <= topic.count) continue;
      throw InputError(bag->path(), fmt::format("the messages on {} cannot be read: {}",
                                                printable(topic.name), error.what()));
    }
    for (const TransformMessage& transform : transforms) use(transform);
  }
}

void sort_poses(Trajectory& poses) {
  std::ranges::stable_sort(poses, {}, &StampedPose::stamp);
  poses.erase(std::ranges::unique(poses, {}, &StampedPose::stamp).begin(), poses.end());
}

TfTree::TfTree(const std::shared_ptr<Bag>& bag) {
  for (const Topic& topic : topics_of_type(*bag, {kTfType, kOldTfType})) {
    if (!topic.name.ends_with("tf_static")) continue;
    for_each_transform(bag, topic,
                       [&](const TransformMessage& transform) { add_static(transform); });
  }
}

void TfTree::add_static(const TransformMessage& transform) {
  links_[transform.child] = {transform.header.frame, {{0, transform.parent_from_child}}};
}

void TfTree::add_live(const TransformMessage& transform) {
  constexpr Stamp kMemory = 30 * kSecond;
  constexpr Stamp kLatest = 2 * kSecond;  // one that is later still shows a jump of the clock
  const Stamp stamp = transform.header.stamp;
  Link& link = links_[transform.child];
  Trajectory& poses = link.poses;
  if (link.parent != transform.header.frame || !link.moves || stamp < poses.back().stamp - kLatest)
    link = {.parent = transform.header.frame, .moves = true};
  const auto from = [&](Stamp time) {
    return std::ranges::lower_bound(poses, time, {}, &StampedPose::stamp);
  };
  if (const auto place = from(stamp); place == poses.end() || place->stamp != stamp)
    poses.insert(place, {stamp, transform.parent_from_child});
  if (poses.front().stamp < stamp - kMemory - kSecond)
    poses.erase(poses.begin(), from(stamp - kMemory));
}

void TfTree::add_moving(const std::shared_ptr<Bag>& bag, const Topic& topic) {
  for_each_transform(bag, topic, [&](const TransformMessage& transform) {
    Link& link = links_.try_emplace(transform.child, Link{transform.header.frame}).first->second;
    if (link.parent != transform.header.frame) {
      throw InputError(bag->path(), fmt::format("the tf frame {} has two parents, {} and {}",
                                                excerpt(transform.child), excerpt(link.parent),
                                                excerpt(transform.header.frame)));
    }
    // ROS 1 often repeats a fixed link on /tf.
    const Pose& pose = transform.parent_from_child;
    link.poses.push_back({transform.header.stamp, pose});
    link.moves = link.moves || pose.params() != link.poses[0].world_from_body.params();
  });
  for (auto& [child, link] : links_) sort_poses(link.poses);
}

std::vector<std::string> TfTree::ancestors(const std::string& frame) const {
  std::vector<std::string> frames{frame};
  while (links_.contains(frames.back()) &&
         frames.size() < limits::kNesting) {  // a tree may be a loop
    frames.push_back(links_.at(frames.back()).parent);
  }
  return frames;
}

std::optional<std::vector<TfTree::Step>> TfTree::path(const std::string& to,
                                                      const std::string& from) const {
  if (to.empty() || from.empty()) return std::nullopt;
  const std::vector<std::string> above_to = ancestors(to);
  const std::vector<std::string> above_from = ancestors(from);
  const auto common = std::ranges::find_first_of(above_to, above_from);
  if (common == above_to.end()) return std::nullopt;
  std::vector<Step> steps;
  for (auto frame = above_to.begin(); frame != common; ++frame)
    steps.push_back({&links_.at(*frame), true});
  for (auto frame = std::ranges::find(above_from, *common); frame != above_from.begin();) {
    steps.push_back({&links_.at(*--frame), false});
  }
  return steps;
}

std::optional<Pose> TfTree::product(const std::vector<Step>& steps, std::optional<Stamp> stamp) {
  constexpr Stamp kLongestGap = 2 * kSecond;
  Pose result;
  for (const auto& [link, upwards] : steps) {
    std::optional<Pose> pose = link->poses[0].world_from_body;
    if (link->moves) pose = stamp ? pose_at(link->poses, *stamp, kLongestGap) : std::nullopt;
    if (!pose) return std::nullopt;
    result *= upwards ? pose->inverse() : *pose;
  }
  return result;
}

std::optional<Pose> TfTree::fixed(const std::string& to, const std::string& from) const {
  const auto steps = path(to, from);
  return steps ? product(*steps, std::nullopt) : std::nullopt;
}

std::optional<Pose> TfTree::at(const std::string& to, const std::string& from, Stamp stamp) const {
  const auto steps = path(to, from);
  return steps ? product(*steps, stamp) : std::nullopt;
}

Trajectory TfTree::follow(const std::string& world, const std::string& body) const {
  const auto steps = path(world, body);
  Trajectory trajectory;
  if (!steps || steps->empty()) return trajectory;
  const Step busiest = std::ranges::max(*steps, {}, [](const Step& step) {
    return std::pair(step.link->moves, step.link->poses.size());
  });
  for (const StampedPose& sample : busiest.link->poses) {
    if (const auto pose = product(*steps, sample.stamp))
      trajectory.push_back({sample.stamp, *pose});
  }
  return trajectory;
}

bool TfTree::contains(const std::string& frame) const {
  return links_.contains(frame) || std::ranges::any_of(links_, [&](const auto& entry) {
           return entry.second.parent == frame;
         });
}

std::vector<std::string> TfTree::moving_frames() const {
  std::vector<std::string> frames;
  for (const auto& [child, link] : links_) {
    if (link.moves) frames.push_back(child);
  }
  return frames;
}

}  // namespace sigmaslam
