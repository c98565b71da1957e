#include "detector/feed.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "base/error.h"

namespace sigmaslam {
namespace {

constexpr int kFreeSide = 640;  // px, where the model leaves the size open
constexpr int kMaxSide = 4096;
constexpr int kPadding = 114;  // the grey that YOLO is trained with
constexpr std::array kImageNetMean{0.485, 0.456, 0.406};
constexpr std::array kImageNetSigma{0.229, 0.224, 0.225};

bool allows(std::int64_t declared, std::int64_t size) { return declared < 0 || declared == size; }

/// Of the last two axes.
cv::Size size_of(const Port& port, cv::Size where_free) {
  const std::int64_t width = port.shape.back();
  const std::int64_t height = port.shape[port.shape.size() - 2];
  if (width == 0 || height == 0 || std::max(width, height) > kMaxSide) {
    throw InputError(fmt::format("its input {} must be 1 to {} px a side", port.text(), kMaxSide));
  }
  return {width < 0 ? where_free.width : static_cast<int>(width),
          height < 0 ? where_free.height : static_cast<int>(height)};
}

}  // namespace

Feed::Feed(const std::vector<Port>& inputs) {
  for (const Port& port : inputs) {
    const TensorShape& shape = port.shape;
    if (picture_.shape.empty() && port.type == Port::Type::kFloat && shape.size() == 4 &&
        allows(shape[0], 1) && allows(shape[1], 3)) {
      picture_ = port;
    } else if (!mask_ && port.type == Port::Type::kInt64 && shape.size() == 3) {
      mask_ = port;
    } else {
      throw InputError(fmt::format(
          "it has the input {}; a detector takes float[1, 3, height, width], and perhaps a mask",
          port.text()));
    }
  }
  if (picture_.shape.empty()) throw InputError("it takes no picture");
  size_ = size_of(picture_, {kFreeSide, kFreeSide});
  planes_.resize(3 * static_cast<std::size_t>(size_.area()));
  if (mask_) ones_.assign(size_of(*mask_, size_).area(), 1);
}

cv::Rect Feed::fill(const View& picture, bool stretch, std::string_view values) {
  cv::Mat3b colour = picture.colour;
  if (colour.empty()) cv::cvtColor(picture.grey, colour, cv::COLOR_GRAY2RGB);
  cv::Rect filled({}, size_);
  if (!stretch) {
    const double scale =
        std::min(1.0 * size_.width / colour.cols, 1.0 * size_.height / colour.rows);
    const cv::Size size(std::max(1, cvRound(scale * colour.cols)),
                        std::max(1, cvRound(scale * colour.rows)));
    filled = {cv::Point((size_ - size) / 2), size};
  }
  cv::Mat3b canvas(size_, cv::Vec3b::all(kPadding));
  cv::resize(colour, canvas(filled), filled.size(), 0, 0,
             2 * filled.width < colour.cols ? cv::INTER_AREA : cv::INTER_LINEAR);

  const bool is_bgr = values == "bgr-bytes";
  for (int channel = 0; channel < 3; ++channel) {
    const double mean = values == "imagenet" ? kImageNetMean[channel] : 0;
    const double sigma = values == "imagenet" ? kImageNetSigma[channel] : 1;
    cv::Mat1b bytes;
    cv::extractChannel(canvas, bytes, is_bgr ? 2 - channel : channel);
    cv::Mat1f plane(size_.height, size_.width, &planes_[channel * planes_.size() / 3]);
    bytes.convertTo(plane, CV_32F, is_bgr ? 1 : 1 / (255 * sigma), -mean / sigma);
  }
  return filled;
}

std::vector<Tensor> Feed::tensors() const {
  std::vector<Tensor> tensors{
      {picture_.name, {1, 3, size_.height, size_.width}, std::span<const float>(planes_)}};
  if (mask_) {
    const cv::Size size = size_of(*mask_, size_);
    tensors.push_back(
        {mask_->name, {1, size.height, size.width}, std::span<const std::int64_t>(ones_)});
  }
  return tensors;
}

}  // namespace sigmaslam
