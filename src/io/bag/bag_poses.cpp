#include <algorithm>

#include "io/bag/tf_tree.h"
#include "io/bag/topic_choice.h"
#include "io/recording.h"
#include "io/text.h"
#include "io/trajectory_file.h"

namespace sigmaslam {
namespace {

bool is_tf(const Topic& topic) { return topic.type == kTfType || topic.type == kOldTfType; }

/// A topic of poses goes before tf, which most bags have as well.
Topic choose_pose_topic(const Bag& bag, const InputOptions& options) {
  std::vector<Topic> topics = topics_of_type(
      bag,
      {kOdometryType, kPoseType, kPoseWithCovarianceType, kTransformType, kTfType, kOldTfType});
  std::erase_if(topics, [](const Topic& topic) { return topic.name.ends_with("tf_static"); });
  if (options.poses.empty() && !options.world_frame.empty()) {
    std::erase_if(topics, std::not_fn(is_tf));
  } else if (options.poses.empty() && !std::ranges::all_of(topics, is_tf)) {
    std::erase_if(topics, is_tf);
  }
  if (const auto topic = choose_one(bag, topics, options.poses, "poses")) return *topic;
  throw InputError(bag.path(), "it has no Odometry, PoseStamped or tf topic. " + bag.describe());
}

Trajectory poses_from_tf(const std::shared_ptr<Bag>& bag, const Topic& topic, std::string body,
                         const InputOptions& options) {
  TfTree tree(bag);
  tree.add_moving(bag, topic);
  const std::vector<std::string> moving = tree.moving_frames();
  if (options.body_frame.empty() && !tree.contains(body)) {
    if (moving.size() == 1) body = moving[0];
    if (tree.contains("base_link")) body = "base_link";
  }
  const std::string world = options.world_frame.empty() ? tree.root_of(body) : options.world_frame;
  Trajectory poses = tree.follow(world, body);
  if (poses.size() > 1) return poses;
  std::string frames;
  for (const std::string& frame : moving)
    frames += fmt::format("\n  {} in {}", printable(frame), printable(tree.root_of(frame)));
  throw InputError(
      bag->path(),
      fmt::format("tf has no poses of {} in {}. Choose with --set input.body_frame=FRAME and --set "
                  "input.world_frame=FRAME. The frames that move:{}",
                  excerpt(body), excerpt(world), frames.empty() ? " none" : frames));
}

/// A pose is the body's own, unless tf_static says how its frame and the body differ.
Trajectory poses_from_topic(const std::shared_ptr<Bag>& bag, const Topic& topic,
                            const std::string& body) {
  const TfTree tree(bag);
  Trajectory poses;
  for_each_transform(bag, topic, [&](const TransformMessage& pose) {
    const std::optional<Pose> child_from_body = tree.fixed(pose.child, body);
    if (!child_from_body && tree.contains(pose.child) && tree.contains(body)) {
      throw InputError(
          bag->path(),
          fmt::format("{} gives poses of {}, which tf_static does not join to the body, {}",
                      printable(topic.name), excerpt(pose.child), excerpt(body)));
    }
    poses.push_back({pose.header.stamp, pose.parent_from_child * child_from_body.value_or(Pose())});
  });
  sort_poses(poses);
  if (poses.empty()) throw InputError(bag->path(), printable(topic.name) + " holds no poses");
  return poses;
}

}  // namespace

Trajectory read_poses(const std::filesystem::path& path, const Recording& recording,
                      const InputOptions& options) {
  const std::shared_ptr<Bag> bag = Bag::open(path);
  if (!bag) return read_trajectory(path);
  const Topic topic = choose_pose_topic(*bag, options);
  const std::string& body =
      options.body_frame.empty() ? recording.body_frame() : options.body_frame;
  return is_tf(topic) ? poses_from_tf(bag, topic, body, options)
                      : poses_from_topic(bag, topic, body);
}

}  // namespace sigmaslam
