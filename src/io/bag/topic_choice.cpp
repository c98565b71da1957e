#include "io/bag/topic_choice.h"

#include <algorithm>
#include <set>

#include "io/text.h"

namespace sigmaslam {
namespace {

std::string_view without_slash(std::string_view name) {
  return name.substr(name.starts_with('/') ? 1 : 0);
}

bool same_name(std::string_view a, std::string_view b) {
  return without_slash(a) == without_slash(b);
}

/// An image topic's name without image_transport's ending.
std::string_view base_name(std::string_view name) {
  for (const std::string_view ending : {"/compressed", "/compressedDepth"}) {
    if (name.ends_with(ending)) name.remove_suffix(ending.size());
  }
  return without_slash(name);
}

/// Up to and with the last slash.
std::string_view name_space(std::string_view name) { return name.substr(0, name.rfind('/') + 1); }

InputError choice_error(const Bag& bag, std::string_view problem, const std::vector<Topic>& choices,
                        std::string_view option) {
  if (choices.empty()) return {bag.path(), fmt::format("{}. {}", problem, bag.describe())};
  std::string text = fmt::format("{}. Choose with --set input.{}={} from:", problem, option,
                                 option == "cameras" ? "TOPIC,TOPIC,..." : "TOPIC");
  for (const Topic& topic : choices)
    text += fmt::format("\n  {}  {} messages", printable(topic.name), topic.count);
  return {bag.path(), text};
}

std::vector<Topic> plain(const std::vector<ImageTopic>& images) {
  std::vector<Topic> topics(images.size());
  std::ranges::transform(images, topics.begin(), &ImageTopic::topic);
  return topics;
}

/// By the convention of image_transport it is the image's sibling; else the only one of its frame.
void find_camera_info(const std::shared_ptr<Bag>& bag, ImageTopic& image) {
  std::vector<Topic> infos = topics_of_type(*bag, {kCameraInfoType});
  const std::string_view base = base_name(image.topic.name);
  const auto is_sibling = [&](const Topic& info) {
    const std::string_view space = name_space(without_slash(info.name));
    return space == name_space(base) || space == std::string(base) + "/";
  };
  if (std::ranges::any_of(infos, is_sibling)) std::erase_if(infos, std::not_fn(is_sibling));
  if (infos.size() != 1 || !is_sibling(infos[0])) {
    std::erase_if(infos, [&](const Topic& info) {
      std::string frame;
      try_first_messages(bag, info,
                         [&](const Message& message) { frame = parse_header(message).frame; });
      return frame != image.frame;
    });
  }
  if (infos.size() != 1) return;
  try_first_messages(bag, infos[0], [&](const Message& message) {
    image.info = parse_camera_info(message);
    image.info_topic = infos[0].name;
    if (image.frame.empty()) image.frame = parse_header(message).frame;
  });
}

ImageTopic look_at(const std::shared_ptr<Bag>& bag, const Topic& topic) {
  const std::string name = lower_case(base_name(topic.name));
  ImageTopic image{.topic = topic,
                   .is_rectified = name.find("rect", name_space(name).size()) != std::string::npos};
  image.fault = try_first_messages(bag, topic, [&](const Message& message) {
    const ImageMessage parsed = parse_image(message, topic.type);
    const cv::Mat pixels = parsed.decode();
    image.frame = parsed.header.frame;
    image.size = pixels.size();
    const bool called_depth =
        name.find("depth") != std::string::npos || lower_case(parsed.encoding).starts_with("16uc1");
    image.is_depth = pixels.type() == CV_32FC1 || (pixels.type() == CV_16UC1 && called_depth);
  });
  if (image.fault.empty()) find_camera_info(bag, image);
  return image;
}

/// Of the same images under two transports, the raw ones come first.
const ImageTopic* find_image(const std::vector<ImageTopic>& images, std::string_view name) {
  for (const ImageTopic& image : images) {
    if (same_name(image.topic.name, name) || base_name(image.topic.name) == without_slash(name))
      return &image;
  }
  return nullptr;
}

/// The pictures or the depth images that can be decoded, each once.
std::vector<ImageTopic> usable(const std::vector<ImageTopic>& images, bool depth) {
  std::vector<ImageTopic> kept;
  for (const ImageTopic& image : images) {
    if (!image.fault.empty() || image.is_depth != depth) continue;
    if (find_image(kept, base_name(image.topic.name)) == nullptr) kept.push_back(image);
  }
  return kept;
}

ImageTopic named_image(const Bag& bag, const std::vector<ImageTopic>& images, std::string_view name,
                       std::string_view option) {
  const ImageTopic* image = find_image(images, name);
  if (image == nullptr)
    throw choice_error(bag, "it has no images on " + excerpt(name), plain(images), option);
  if (!image->fault.empty()) {
    throw InputError(bag.path(), fmt::format("the images on {} cannot be read: {}", excerpt(name),
                                             image->fault));
  }
  return *image;
}

std::vector<ImageTopic> cameras_by_option(const Bag& bag, const std::vector<ImageTopic>& images,
                                          const std::vector<std::string>& names,
                                          Calibration& given) {
  std::vector<ImageTopic> cameras;
  std::vector<CalibratedCamera> matched;
  for (const std::string& name : names) {
    cameras.push_back(named_image(bag, images, name, "cameras"));
    for (const CalibratedCamera& camera : given.cameras) {
      if (base_name(camera.topic) == base_name(name)) matched.push_back(camera);
    }
  }
  if (matched.size() == names.size()) given.cameras = matched;
  if (!given.cameras.empty() && given.cameras.size() != names.size()) {
    throw InputError(
        bag.path(), fmt::format("input.cameras names {} topics, but the calibration has {} cameras",
                                names.size(), given.cameras.size()));
  }
  return cameras;
}

void cameras_by_calibration(const Bag& bag, const std::vector<ImageTopic>& images,
                            Calibration& given, ChosenTopics& chosen) {
  const auto absent = [&](const CalibratedCamera& camera) {
    return camera.topic.empty() || find_image(images, camera.topic) == nullptr;
  };
  const std::vector<ImageTopic> pictures = usable(images, false);
  const std::size_t missing = std::ranges::count_if(given.cameras, absent);
  if (missing == 0 ||
      (missing < given.cameras.size() && pictures.size() == given.cameras.size() - missing)) {
    if (std::erase_if(given.cameras, absent) > 0) {
      chosen.warnings.push_back(
          fmt::format("the bag lacks {} of the calibration's cameras", missing));
    }
    for (const auto& camera : given.cameras)
      chosen.cameras.push_back(named_image(bag, images, camera.topic, "cameras"));
    return;
  }
  // In order of names, left comes before right and cam0 before cam1.
  chosen.cameras = pictures;
  if (pictures.size() > given.cameras.size()) {
    std::erase_if(chosen.cameras, [&](const ImageTopic& image) {
      return std::ranges::none_of(given.cameras, [&](const CalibratedCamera& camera) {
        return image.size == cv::Size(camera.model.width(), camera.model.height());
      });
    });
  }
  if (chosen.cameras.size() != given.cameras.size()) {
    throw choice_error(bag,
                       fmt::format("it is not clear which topics are the calibration's {} cameras",
                                   given.cameras.size()),
                       plain(pictures), "cameras");
  }
}

/// Without a calibration file: the pictures that have a CameraInfo, if they make one plain rig.
std::vector<ImageTopic> cameras_by_info(const Bag& bag, const std::vector<ImageTopic>& images) {
  const std::vector<ImageTopic> pictures = usable(images, false);
  std::vector<ImageTopic> cameras = pictures;
  std::erase_if(cameras, [](const ImageTopic& image) { return image.info_topic.empty(); });
  if (cameras.empty()) {
    throw InputError(
        bag.path(),
        "its images have no CameraInfo; pass a calibration with --calib FILE. " + bag.describe());
  }
  std::set<std::string> infos;
  for (const ImageTopic& camera : cameras) {
    if (!infos.insert(camera.info_topic).second || camera.size != cameras[0].size) {
      throw choice_error(bag, "it has several image topics", plain(pictures), "cameras");
    }
  }
  return cameras;
}

std::optional<ImageTopic> choose_depth(const Bag& bag, const std::vector<ImageTopic>& images,
                                       const std::vector<ImageTopic>& cameras,
                                       std::string_view name) {
  if (name == InputOptions::kNone) return std::nullopt;
  if (!name.empty()) return named_image(bag, images, name, "depth");
  std::vector<ImageTopic> depths = usable(images, true);
  std::erase_if(depths, [&](const ImageTopic& depth) {
    return find_image(cameras, base_name(depth.topic.name)) != nullptr;
  });
  // A driver may give its depth twice: as measured, and registered to the picture.
  const auto elsewhere = [&](const ImageTopic& depth) { return depth.frame != cameras[0].frame; };
  if (!std::ranges::all_of(depths, elsewhere)) std::erase_if(depths, elsewhere);
  return choose_one(bag, plain(depths), "", "depth") ? std::optional(depths[0]) : std::nullopt;
}

}  // namespace

std::string try_first_messages(const std::shared_ptr<Bag>& bag, const Topic& topic,
                               const std::function<void(const Message&)>& use) {
  constexpr int kMessagesToTry = 5;
  TopicReader reader(bag, topic);
  std::string fault = "it is empty";
  for (int i = 0; i < kMessagesToTry; ++i) {
    const auto message = reader.next();
    if (!message) break;
    try {
      use(*message);
      return "";
    } catch (const InputError& error) {
      fault = error.what();
    }
  }
  return fault;
}

std::vector<Topic> topics_of_type(const Bag& bag, std::initializer_list<std::string_view> types) {
  std::vector<Topic> topics;
  std::ranges::copy_if(bag.topics(), std::back_inserter(topics), [&](const Topic& topic) {
    return topic.count > 0 && topic.serialisation != Serialisation::kOther &&
           std::ranges::count(types, topic.type) > 0;
  });
  return topics;
}

std::optional<Topic> choose_one(const Bag& bag, const std::vector<Topic>& candidates,
                                std::string_view name, std::string_view option) {
  if (name == InputOptions::kNone || (name.empty() && candidates.empty())) return std::nullopt;
  for (const Topic& topic : candidates) {
    if (name.empty() ? candidates.size() == 1 : same_name(topic.name, name)) return topic;
  }
  throw choice_error(bag,
                     name.empty() ? fmt::format("it has several {} topics", option)
                                  : fmt::format("it has no {} topic {}", option, excerpt(name)),
                     candidates, option);
}

ChosenTopics choose_topics(const std::shared_ptr<Bag>& bag, const InputOptions& options,
                           Calibration& given) {
  std::vector<ImageTopic> images;
  std::string faults;
  for (const Topic& topic : topics_of_type(*bag, {kImageType, kCompressedImageType})) {
    const ImageTopic& image = images.emplace_back(look_at(bag, topic));
    if (!image.fault.empty())
      faults += fmt::format(" ({}: {})", printable(topic.name), image.fault);
  }
  const std::vector<std::string> names = split_list(options.cameras);
  const bool calibration_names_one =
      !given.cameras.empty() && find_image(images, given.cameras[0].topic) != nullptr;
  if (names.empty() && !calibration_names_one && usable(images, false).empty()) {
    throw InputError(bag->path(), fmt::format("it has no camera pictures that can be read{}. {}",
                                              faults, bag->describe()));
  }

  ChosenTopics chosen;
  if (!faults.empty()) chosen.warnings.push_back("some image topics cannot be read" + faults);
  if (!names.empty()) {
    chosen.cameras = cameras_by_option(*bag, images, names, given);
  } else if (!given.cameras.empty()) {
    cameras_by_calibration(*bag, images, given, chosen);
  } else {
    chosen.cameras = cameras_by_info(*bag, images);
  }
  chosen.depth = choose_depth(*bag, images, chosen.cameras, options.depth);

  const std::vector<Topic> imus = topics_of_type(*bag, {kImuType});
  const bool calibrated = options.imu.empty() && std::ranges::any_of(imus, [&](const Topic& imu) {
                            return same_name(imu.name, given.imu_topic);
                          });
  chosen.imu = choose_one(*bag, imus, calibrated ? given.imu_topic : options.imu, "imu");
  chosen.detections =
      choose_one(*bag, topics_of_type(*bag, {kDetectionsType}), options.detections, "detections");
  return chosen;
}

}  // namespace sigmaslam
