#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/bag/bag.h"
#include "io/bag/messages.h"
#include "io/calibration.h"
#include "io/input_options.h"

namespace sigmaslam {

/// An image topic, with what its first messages show.
struct ImageTopic {
  Topic topic;
  std::string frame;
  cv::Size size;
  bool is_depth = false;
  bool is_rectified = false;  // by its name, as ROS has it: image_rect, image_rect_raw
  std::string fault;          // why none of its first images can be decoded
  std::string info_topic;     // of its CameraInfo; empty if it has none
  CameraInfo info;
};

struct ChosenTopics {
  std::vector<ImageTopic> cameras;
  std::optional<ImageTopic> depth;
  std::optional<Topic> imu;
  std::optional<Topic> detections;
  std::vector<std::string> warnings;
};

/// Takes what the options name, else what the calibration names, else the only choice. Where
/// there are several, the InputError lists them and the option to pass. Leaves in `given` only the
/// cameras that are chosen, in the same order.
ChosenTopics choose_topics(const std::shared_ptr<Bag>& bag, const InputOptions& options,
                           Calibration& given);

/// Gives `use` the topic's first few messages until it does not throw. Gives the last cause if it
/// always did, else nothing.
std::string try_first_messages(const std::shared_ptr<Bag>& bag, const Topic& topic,
                               const std::function<void(const Message&)>& use);

/// The topics of these types that hold messages that we can read.
std::vector<Topic> topics_of_type(const Bag& bag, std::initializer_list<std::string_view> types);

/// The candidate that `name` names, or the only one if it is empty. `option` is its key in [input].
std::optional<Topic> choose_one(const Bag& bag, const std::vector<Topic>& candidates,
                                std::string_view name, std::string_view option);

}  // namespace sigmaslam
