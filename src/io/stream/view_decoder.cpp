#include "io/stream/view_decoder.h"

#include "io/image_file.h"

namespace sigmaslam {
namespace {

void check_size(const cv::Mat& image, const StoredImage& stored, const RigCamera& camera) {
  if (image.cols != camera.model.width() || image.rows != camera.model.height()) {
    throw WrongImageSize(stored.place, image.size(), camera);
  }
}

}  // namespace

cv::Mat1f depth_in_metres(const cv::Mat& image, double scale) {
  cv::Mat1f depth;
  image.convertTo(depth, CV_32F, 1 / scale);
  if (image.depth() != CV_32F) return depth;
  // ROS marks unknown, too near and too far with NaN and the infinities.
  for (float& value : std::span(depth[0], depth.total())) {
    if (!(value > 0 && std::isfinite(value))) value = 0;
  }
  return depth;
}

WrongImageSize::WrongImageSize(const std::string& image, cv::Size actual, const RigCamera& camera)
    : InputError(image, fmt::format("the image is {}x{}, but the calibration of {} is for {}x{}",
                                    actual.width, actual.height, camera.name, camera.model.width(),
                                    camera.model.height())),
      actual(actual),
      calibrated(camera.model.width(), camera.model.height()) {}

ViewDecoder::ViewDecoder(const Sensors& sensors, const InputOptions& options)
    : cameras_(sensors.rig.cameras), image_bits_(options.image_bits) {
  if (!sensors.depth) return;
  const bool chosen = options.depth_scale > 0;
  integer_depth_scale_ = chosen ? options.depth_scale : sensors.depth->integer_scale;
  float_depth_scale_ = chosen ? options.depth_scale : 1;
  registration_ = sensors.depth->registration;
}

std::vector<View> ViewDecoder::decode(const std::vector<StoredImage>& pictures,
                                      const std::optional<StoredImage>& depth,
                                      bool colour_and_depth_too) const {
  std::vector<View> views(pictures.size());
  for (std::size_t i = 0; i < pictures.size(); ++i) {
    const cv::Mat image = decode_picture(i, pictures[i]);
    views[i].grey = to_grey(image);
    if (colour_and_depth_too && image.channels() == 3) views[i].colour = image;
  }
  if (colour_and_depth_too && depth) views[0].depth = decode_depth(*depth);
  return views;
}

cv::Mat ViewDecoder::decode_picture(std::size_t camera, const StoredImage& stored) const {
  cv::Mat image = stored.load();
  check_size(image, stored, cameras_[camera]);
  if (image.depth() == CV_32F) throw InputError(stored.place, "holds floats, not a picture");
  if (image.depth() == CV_16U) image.convertTo(image, CV_8U, 255.0 / ((1 << image_bits_) - 1));
  return image;
}

cv::Mat1f ViewDecoder::decode_depth(const StoredImage& stored) const {
  const cv::Mat image = stored.load();
  if (image.type() != CV_16UC1 && image.type() != CV_32FC1)
    throw InputError(stored.place, "is no depth image, which has one channel of 16 bits or floats");
  cv::Mat1f depth =
      depth_in_metres(image, image.type() == CV_16UC1 ? integer_depth_scale_ : float_depth_scale_);
  if (registration_) {
    try {
      return registration_(depth);
    } catch (const InputError& error) {
      throw InputError(stored.place, error.what());
    }
  }
  check_size(depth, stored, cameras_[0]);
  return depth;
}

}  // namespace sigmaslam
