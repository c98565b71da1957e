#include <turbojpeg.h>

#include <memory>

#include "base/error.h"
#include "io/image/codecs.h"
#include "io/image_file.h"
#include "io/limits.h"

namespace sigmaslam {
namespace {

using Codec = std::unique_ptr<void, decltype(&tj3Destroy)>;

Codec make_codec(int direction) {
  Codec codec(tj3Init(direction), &tj3Destroy);
  if (!codec) throw std::bad_alloc();
  return codec;
}

}  // namespace

cv::Mat decode_jpeg(std::string_view bytes) {
  constexpr int kMaxProgressiveScans = 100;  // encoders write about ten
  const Codec codec = make_codec(TJINIT_DECOMPRESS);
  // To libjpeg a cut-off picture is only a warning, and it fills in the rest with grey.
  tj3Set(codec.get(), TJPARAM_STOPONWARNING, 1);
  tj3Set(codec.get(), TJPARAM_SCANLIMIT, kMaxProgressiveScans);
  const auto check = [&](int status) {
    if (status != 0) throw InputError(fmt::format("bad JPEG: {}", tj3GetErrorStr(codec.get())));
  };

  const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
  check(tj3DecompressHeader(codec.get(), data, bytes.size()));
  const int width = tj3Get(codec.get(), TJPARAM_JPEGWIDTH);
  const int height = tj3Get(codec.get(), TJPARAM_JPEGHEIGHT);
  if (width < 0) throw InputError("bad JPEG: it ends before its picture");
  limits::check_image_size(width, height);
  const bool grey = tj3Get(codec.get(), TJPARAM_COLORSPACE) == TJCS_GRAY;
  cv::Mat image(height, width, grey ? CV_8UC1 : CV_8UC3);
  check(
      tj3Decompress8(codec.get(), data, bytes.size(), image.data, 0, grey ? TJPF_GRAY : TJPF_RGB));
  return image;
}

std::string encode_jpeg(const cv::Mat& image, int quality) {
  CV_Assert(image.type() == CV_8UC1 || image.type() == CV_8UC3);
  const bool grey = image.channels() == 1;
  const Codec codec = make_codec(TJINIT_COMPRESS);
  tj3Set(codec.get(), TJPARAM_QUALITY, quality);
  tj3Set(codec.get(), TJPARAM_SUBSAMP, grey ? TJSAMP_GRAY : TJSAMP_420);
  unsigned char* data = nullptr;
  std::size_t size = 0;
  const int status = tj3Compress8(codec.get(), image.data, image.cols, static_cast<int>(image.step),
                                  image.rows, grey ? TJPF_GRAY : TJPF_RGB, &data, &size);
  const std::unique_ptr<void, decltype(&tj3Free)> owner(data, &tj3Free);
  if (status != 0) throw std::runtime_error(tj3GetErrorStr(codec.get()));
  return {reinterpret_cast<const char*>(data), size};
}

}  // namespace sigmaslam
