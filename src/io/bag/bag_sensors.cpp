#include "io/bag/bag_sensors.h"

#include "io/bag/bag_calibration.h"
#include "io/text.h"

namespace sigmaslam {
namespace {

/// A topic's messages in order of their header stamps, which may differ a little from the order
/// in which they were logged. A message that is far out of place stays there, to be found out.
template <class Value>
class TopicSource {
 public:
  using Parse = std::function<Reading<Value>(const Message&, std::size_t number)>;

  TopicSource(const std::shared_ptr<Bag>& bag, const Topic& topic, Parse parse)
      : bag_(bag), reader_(bag, topic), parse_(std::move(parse)) {}

  std::optional<Reading<Value>> read() {
    fill();
    if (window_.empty()) {
      if (!error_.empty()) throw InputError(error_);
      return std::nullopt;
    }
    auto first = window_.begin();
    for (auto other = first; first->value && overtaken_ < kWindow && other != window_.end();
         ++other) {
      if (other->value && other->value->stamp < first->value->stamp) first = other;
    }
    overtaken_ = first == window_.begin() ? 0 : overtaken_ + 1;
    Reading<Value> reading = std::move(*first);
    window_.erase(first);
    return reading;
  }

 private:
  static constexpr std::size_t kWindow = 4;

  void fill() {
    while (!ended_ && window_.size() < kWindow) {
      std::optional<Message> message;
      try {
        message = reader_.next();
        if (!message) error_ = bag_->corruption();
      } catch (const InputError& error) {
        error_ = error.what();
      }
      ended_ = !message;
      try {
        if (message) window_.push_back(parse_(*message, ++count_));
      } catch (const InputError& error) {
        window_.push_back({.number = count_, .fault = error.what()});
      }
    }
  }

  std::shared_ptr<Bag> bag_;
  TopicReader reader_;
  Parse parse_;
  std::deque<Reading<Value>> window_;
  std::size_t count_ = 0;
  std::size_t overtaken_ = 0;  // how often the front was
  bool ended_ = false;
  std::string error_;
};

std::string name_of(const Bag& bag, const Topic& topic) {
  return fmt::format("{}, {}", bag.path().string(), printable(topic.name));
}

template <class Value>
Source<Value> source_of(const std::shared_ptr<Bag>& bag, const Topic& topic,
                        typename TopicSource<Value>::Parse parse) {
  const auto source = std::make_shared<TopicSource<Value>>(bag, topic, std::move(parse));
  return {name_of(*bag, topic), "message", [source] { return source->read(); }};
}

Source<StoredImage> images_of(const std::shared_ptr<Bag>& bag, const Topic& topic) {
  const auto parse = [name = name_of(*bag, topic), type = topic.type](const Message& message,
                                                                      std::size_t number) {
    const ImageMessage image = parse_image(message, type);
    const std::string place = fmt::format("{}, message {}", name, number);
    const auto load = [image, place] {
      try {
        return image.decode();
      } catch (const InputError& error) {
        throw InputError(place, error.what());
      }
    };
    return Reading<StoredImage>{number, StoredImage{image.header.stamp, "", place, load}};
  };
  return source_of<StoredImage>(bag, topic, parse);
}

}  // namespace

std::optional<Sensors> open_bag(const RecordingRequest& request, const Calibration& given) {
  const std::shared_ptr<Bag> bag = Bag::open(request.path);
  if (!bag) return std::nullopt;
  InputOptions options = request.options;
  if (!request.detections.empty()) options.detections = InputOptions::kNone;
  Calibration used = given;
  const ChosenTopics topics = choose_topics(bag, options, used);
  return bag_sensors(bag, topics, used, request);
}

Sensors bag_sensors(const std::shared_ptr<Bag>& bag, const ChosenTopics& topics,
                    const Calibration& used, const RecordingRequest& request) {
  constexpr double kMillimetres = 1000;
  Sensors sensors{.format = bag->format(),
                  .frame_count = topics.cameras[0].topic.count,
                  .warnings = bag->cuts()};
  sensors.warnings.insert(sensors.warnings.end(), topics.warnings.begin(), topics.warnings.end());
  std::optional<Source<ImuSample>> imu;
  if (topics.imu) {
    imu = source_of<ImuSample>(bag, *topics.imu, [](const Message& message, std::size_t number) {
      return checked_sample(number, parse_imu(message));
    });
  }
  const BagCalibration calibration(bag, topics);
  set_rig(sensors, calibration.combine(used, request.options, sensors), std::move(imu));

  for (const ImageTopic& camera : topics.cameras)
    sensors.cameras.push_back(images_of(bag, camera.topic));
  if (topics.depth) {
    sensors.depth = {images_of(bag, topics.depth->topic), kMillimetres,
                     calibration.registration(sensors.rig.cameras[0].model)};
  }
  if (topics.detections) {
    sensors.detections = source_of<StampedDetections>(
        bag, *topics.detections,
        [classes = ClassNames(request.classes)](const Message& message, std::size_t number) {
          return Reading<StampedDetections>{number, parse_detections(message, classes)};
        });
  }
  return sensors;
}

}  // namespace sigmaslam
