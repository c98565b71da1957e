#include <opencv2/core.hpp>

#include "api/conversions.h"
#include "io/calibration.h"
#include "io/image_file.h"
#include "io/limits.h"
#include "io/stream/view_decoder.h"

namespace sigmaslam::v1 {
namespace {

/// Lets a cv::Mat hold the owner of pixels that it did not allocate.
class OwnerKeeper final : public cv::MatAllocator {
 public:
  using Owner = std::shared_ptr<const void>;

  static cv::Mat attach(cv::Mat image, Owner owner) {
    static const OwnerKeeper* const keeper = new OwnerKeeper;  // images may outlive statics
    image.u = new cv::UMatData(keeper);
    image.u->refcount = 1;
    image.u->userdata = new Owner(std::move(owner));
    return image;
  }

  void deallocate(cv::UMatData* data) const override {
    delete static_cast<Owner*>(data->userdata);
    delete data;
  }

  // No cv::Mat has this as its allocator, so these two are never called.
  cv::UMatData* allocate(int /*dims*/, const int* /*sizes*/, int /*type*/, void* /*data*/,
                         std::size_t* /*step*/, cv::AccessFlag /*flags*/,
                         cv::UMatUsageFlags /*usage*/) const override {
    return nullptr;
  }
  bool allocate(cv::UMatData* /*data*/, cv::AccessFlag /*flags*/,
                cv::UMatUsageFlags /*usage*/) const override {
    return false;
  }
};

int type_of(PixelFormat format) {
  constexpr std::array kTypes{CV_8UC1, CV_8UC3, CV_16UC1, CV_32FC1};
  return kTypes.at(static_cast<std::size_t>(format));
}

/// Valid for as long as the caller's pixels are.
cv::Mat borrow(const Image& image) {
  if (image.pixels == nullptr) return {};
  guarded([&] { limits::check_image_size(image.width, image.height); });
  const int type = type_of(image.format);
  const std::size_t row = static_cast<std::size_t>(image.width) * CV_ELEM_SIZE(type);
  if (image.stride != 0 && (image.stride < row || image.stride % CV_ELEM_SIZE1(type) != 0)) {
    throw InputError(
        fmt::format("a stride of {} does not suit rows of {} bytes", image.stride, row));
  }
  return {image.height, image.width, type, const_cast<void*>(image.pixels), image.stride};
}

void require(const Image& image, std::string_view name, std::array<PixelFormat, 2> formats,
             std::string_view kind, const core::Pinhole& camera) {
  if (image.pixels == nullptr) throw InputError(fmt::format("{} is missing", name));
  if (image.format != formats[0] && image.format != formats[1])
    throw InputError(fmt::format("{} must be {}", name, kind));
  if (image.width != camera.width || image.height != camera.height) {
    throw InputError(fmt::format("{} is {}x{}, but its camera is {}x{}", name, image.width,
                                 image.height, camera.width, camera.height));
  }
}

cv::Mat1f metres(const Image& image, std::string_view name, const core::Pinhole& camera) {
  require(image, name, {PixelFormat::kMillimetres, PixelFormat::kMetres},
          "of 16-bit millimetres or float metres", camera);
  return depth_in_metres(borrow(image), image.format == PixelFormat::kMetres ? 1 : 1000);
}

core::Pinhole pinhole_of(const Pinhole& camera) {
  return {camera.width, camera.height, camera.fx, camera.fy, camera.cx, camera.cy};
}

RigCamera rig_camera_of(const Camera& camera, std::size_t index) {
  RigCamera own{.name = fmt::format("cam{}", index),
                .body_from_camera = inward(camera.body_from_camera)};
  try {
    own.model = core::Camera(pinhole_of(camera.intrinsics), static_cast<core::Lens>(camera.lens),
                             camera.coefficients);
  } catch (const core::InputError& error) {
    throw InputError(fmt::format("camera {}: {}", index, error.what()));
  }
  if (camera.mask.pixels != nullptr) {
    require(camera.mask, fmt::format("the mask of camera {}", index),
            {PixelFormat::kGrey, PixelFormat::kGrey}, "grey", own.model.intrinsics());
    own.mask = borrow(camera.mask) > 0;
  }
  return own;
}

}  // namespace

core::Vec3 inward(const Vec3& vector) {
  core::Vec3 own(vector.data());
  if (!own.allFinite()) throw InputError("a vector holds NaN or infinity");
  return own;
}

core::Mat6 inward(const Mat6& covariance) {
  const core::Mat6 own(covariance.data());
  if (!own.allFinite() || own.diagonal().minCoeff() < 0)
    throw InputError("a covariance holds NaN, infinity or a negative variance");
  return (own + own.transpose()) / 2;
}

core::Pose inward(const Pose& pose) {
  Eigen::Vector4d quaternion(pose.orientation.data());
  const double excess = std::abs(quaternion.norm() - 1);
  if (!(excess < 0.01)) throw InputError("an orientation is not a quaternion of length 1");
  // Normalising once more would change the last bits of a pose that came from here.
  if (excess > 1e-12) quaternion.normalize();
  core::Pose own;
  std::copy_n(quaternion.data(), 4, own.so3().data());
  own.translation() = inward(pose.position);
  return own;
}

cv::Mat inward(const Image& image) {
  const cv::Mat borrowed = borrow(image);
  if (borrowed.empty() || !image.owner || !borrowed.isContinuous()) return borrowed.clone();
  return OwnerKeeper::attach(borrowed, image.owner);
}

core::Rig inward(const Rig& rig) {
  if (rig.cameras.empty() || rig.cameras.size() > limits::kCameras)
    throw InputError(fmt::format("a rig needs from 1 to {} cameras", limits::kCameras));
  if (std::abs(to_seconds(rig.time_offset)) > 1)
    throw InputError("the rig's time offset is over a second; its unit is the nanosecond");
  core::Rig own{.time_offset = rig.time_offset};
  for (const Camera& camera : rig.cameras)
    own.cameras.push_back(rig_camera_of(camera, own.cameras.size()));
  own.cameras[0].has_depth = rig.has_depth;
  if (const std::optional<Imu>& imu = rig.imu) {
    for (const double noise :
         {imu->gyro_noise, imu->accel_noise, imu->gyro_walk, imu->accel_walk}) {
      if (!(noise > 0 && std::isfinite(noise)))
        throw InputError("the IMU's noise must be positive");
    }
    own.imu = {inward(imu->body_from_imu),
               {imu->gyro_noise, imu->accel_noise, imu->gyro_walk, imu->accel_walk}};
  }
  return own;
}

core::Detection inward(const Detection& detection) {
  if (detection.mask.pixels != nullptr && detection.mask.format != PixelFormat::kGrey)
    throw InputError("a detection's mask must be grey");
  const auto& [x1, y1, x2, y2] = detection.box;
  return {x1,
          y1,
          x2,
          y2,
          detection.class_name,
          detection.score,
          detection.class_scores,
          detection.embedding,
          inward(detection.mask)};
}

core::DepthImage inward(const DepthImage& image) {
  const core::Pinhole camera =
      guarded([&] { return core::Camera(pinhole_of(image.camera)).intrinsics(); });
  core::DepthImage own{.stamp = image.stamp,
                       .camera = camera,
                       .body_from_camera = inward(image.body_from_camera),
                       .depth = metres(image.depth, "the depth", camera),
                       .sigma = metres(image.sigma, "the sigma", camera)};
  own.depth.setTo(0, own.sigma == 0);
  if (image.colour.pixels == nullptr) {
    own.colour = cv::Mat3b(own.depth.size(), cv::Vec3b::all(200));
  } else {
    require(image.colour, "the colour", {PixelFormat::kRgb, PixelFormat::kRgb}, "RGB", camera);
    own.colour = inward(image.colour);
  }
  return own;
}

InputConverter::InputConverter(const core::Rig& rig)
    : cameras_(rig.cameras), has_imu_(rig.imu.has_value()) {}

core::ImuSample InputConverter::sample(const ImuSample& sample) const {
  if (!has_imu_) throw InputError("there is an IMU sample, but the rig has no IMU");
  const auto reading = checked_sample(
      0, {sample.stamp, core::Vec3(sample.gyro.data()), core::Vec3(sample.accel.data())});
  if (!reading.value) throw InputError(reading.fault);
  return *reading.value;
}

core::Frame InputConverter::frame(const Frame& frame) const {
  if (frame.images.size() != cameras_.size()) {
    throw InputError(fmt::format("the frame has {} images, but the rig has {} cameras",
                                 frame.images.size(), cameras_.size()));
  }
  core::Frame own{.stamp = frame.stamp};
  for (const Image& image : frame.images)
    own.views.push_back(picture(static_cast<int>(own.views.size()), image));
  if (cameras_[0].has_depth || frame.depth.pixels != nullptr)
    own.views[0].depth = depth(frame.depth);
  if (frame.detections) own.detections = inward_all(*frame.detections);
  return own;
}

View InputConverter::picture(int camera, const Image& image) const {
  if (camera < 0 || std::cmp_greater_equal(camera, cameras_.size()))
    throw InputError(fmt::format("the rig has no camera {}", camera));
  require(image, fmt::format("the image of camera {}", camera),
          {PixelFormat::kGrey, PixelFormat::kRgb}, "8-bit grey or RGB",
          cameras_[camera].model.intrinsics());
  const cv::Mat pixels = inward(image);
  return {.grey = to_grey(pixels), .colour = pixels.channels() == 3 ? pixels : cv::Mat()};
}

cv::Mat1f InputConverter::depth(const Image& image) const {
  if (!cameras_[0].has_depth)
    throw InputError("there is a depth image, but the rig's has_depth is false");
  return metres(image, "the depth image", cameras_[0].model.intrinsics());
}

Pose operator*(const Pose& a_from_b, const Pose& b_from_c) {
  return outward(inward(a_from_b) * inward(b_from_c));
}

Pose inverse(const Pose& a_from_b) { return outward(inward(a_from_b).inverse()); }

Mat3 rotation(const Pose& pose) { return outward(inward(pose).rotationMatrix()); }

Rig read_rig(const std::vector<std::filesystem::path>& files) {
  return guarded([&] {
    const Calibration calibration = read_calibration(files);
    if (calibration.cameras.empty()) throw InputError("the calibration describes no camera");
    return outward(make_rig(calibration, true));
  });
}

}  // namespace sigmaslam::v1
