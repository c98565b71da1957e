#include "io/bag/bag_calibration.h"

#include "io/depth_registration.h"
#include "io/text.h"

namespace sigmaslam {
namespace {

template <class Make>
auto blame_info(const std::filesystem::path& bag, const ImageTopic& image, Make make) {
  try {
    return make();
  } catch (const InputError& error) {
    throw InputError(bag, fmt::format("{} cannot be used: {}. Pass a calibration with --calib FILE",
                                      printable(image.info_topic), error.what()));
  }
}

bool same_intrinsics(const ImageTopic& a, const ImageTopic& b) {
  constexpr double kTolerance = 0.5;  // px
  const auto near = [](double x, double y) { return std::abs(x - y) < kTolerance; };
  return a.size == b.size && (a.info_topic.empty() || b.info_topic.empty() || a.info.k[0] == 0 ||
                              b.info.k[0] == 0 || std::ranges::equal(a.info.k, b.info.k, near));
}

}  // namespace

BagCalibration::BagCalibration(const std::shared_ptr<Bag>& bag, const ChosenTopics& topics)
    : path_(bag->path()), topics_(&topics), tree_(bag) {
  if (!topics.imu) return;
  try_first_messages(bag, *topics.imu,
                     [&](const Message& message) { imu_frame_ = parse_header(message).frame; });
}

Camera BagCalibration::model_of(const ImageTopic& image) const {
  if (image.info_topic.empty()) {
    throw InputError(path_, printable(image.topic.name) +
                                " has no CameraInfo; pass a calibration with --calib FILE");
  }
  return blame_info(path_, image, [&] {
    return image.is_rectified ? image.info.rectified_camera() : image.info.raw_camera();
  });
}

Pose BagCalibration::frame_from_rectified(const ImageTopic& image) const {
  return blame_info(path_, image,
                    [&] { return Pose(image.info.rectified_from_raw().inverse(), Vec3::Zero()); });
}

Pose BagCalibration::frame_from_camera(const ImageTopic& image) const {
  return image.is_rectified ? frame_from_rectified(image) : Pose();
}

std::optional<Pose> BagCalibration::place(const ImageTopic& image) const {
  const ImageTopic& first = topics_->cameras[0];
  if (&image == &first) return frame_from_camera(image);
  if (const auto link = tree_.fixed(first.frame, image.frame); link && image.frame != first.frame) {
    return *link * frame_from_camera(image);
  }
  // Both cameras of a stereo pair may name the left one's frame. Then P holds the baseline.
  const Vec3 baseline = blame_info(path_, image, [&]() -> Vec3 {
    return image.info.rectified_position() - first.info.rectified_position();
  });
  if (baseline.isZero()) return std::nullopt;
  return frame_from_rectified(first) * Pose(Rotation(), baseline) *
         frame_from_rectified(image).inverse() * frame_from_camera(image);
}

Calibration BagCalibration::combine(const Calibration& given, const InputOptions& options,
                                    Sensors& sensors) const {
  const std::vector<ImageTopic>& cameras = topics_->cameras;
  const std::string& first = cameras[0].frame;
  const std::string wanted = options.body_frame.empty() ? "base_link" : options.body_frame;
  // Drivers that give all their sensors one frame's name do not mean that they are in one place.
  const std::string imu = imu_frame_ == first ? "" : imu_frame_;
  const bool given_places_imu = given.body_from_imu && !given.cameras.empty() && topics_->imu;
  const auto joined = [&](const std::string& frame) {
    return tree_.fixed(frame, first) || (given_places_imu && tree_.fixed(frame, imu));
  };

  std::string& body = sensors.body_frame;
  body = joined(wanted) ? wanted : joined(imu) || given_places_imu ? imu : first;
  if (!options.body_frame.empty() && body != wanted) {
    sensors.warnings.push_back(
        fmt::format("tf_static does not join {} to the sensors, so the body is the {}",
                    excerpt(wanted), body == first ? "first camera" : "IMU"));
  }

  Calibration own{.body_from_imu = tree_.fixed(body, imu)};
  if (given_places_imu && body == imu) own.body_from_imu = Pose();
  const Pose body_from_first = tree_.fixed(body, first).value_or(Pose());
  for (const ImageTopic& camera : cameras) {
    own.cameras.push_back({.model = given.cameras.empty() ? model_of(camera) : Camera()});
    if (const auto pose = place(camera))
      own.cameras.back().body_from_camera = body_from_first * *pose;
  }
  Calibration calibration = overlay(own, given);
  for (std::size_t i = 0; i < cameras.size(); ++i)
    calibration.cameras[i].name = printable(cameras[i].topic.name);
  return calibration;
}

std::function<cv::Mat1f(const cv::Mat1f&)> BagCalibration::registration(
    const Camera& camera) const {
  constexpr double kSamePlace = 1e-4;  // m and rad
  const ImageTopic& depth = *topics_->depth;
  const ImageTopic& picture = topics_->cameras[0];
  std::optional<Pose> link = tree_.fixed(picture.frame, depth.frame);
  const bool alike = same_intrinsics(depth, picture);
  if (alike && (!link || link->log().norm() < kSamePlace)) return {};
  if (!link || depth.info_topic.empty()) {
    throw InputError(
        path_,
        fmt::format("the depth on {} is not registered to {}, and {}. Record that too, or pass "
                    "--set input.depth=none",
                    printable(depth.topic.name), printable(picture.topic.name),
                    link ? "it has no CameraInfo"
                         : fmt::format("tf_static does not join {} to {}", excerpt(depth.frame),
                                       excerpt(picture.frame))));
  }
  const Camera sensor = model_of(depth);
  if (cv::Size(sensor.width(), sensor.height()) != depth.size) {
    throw WrongImageSize(path_.string(), depth.size, {printable(depth.topic.name), sensor});
  }
  return DepthRegistration(sensor, camera,
                           frame_from_camera(picture).inverse() * *link * frame_from_camera(depth));
}

}  // namespace sigmaslam
