#include <hwy/targets.h>
#include <png.h>

#include <opencv2/core.hpp>

#include "io/image/codecs.h"
#include "io/image_file.h"
#include "refusal.h"

namespace sigmaslam {
namespace {

using test::refusal;
using testing::HasSubstr;

/// Few levels, so that the Paeth predictor meets its ties, or all, so that sums wrap.
cv::Mat noise(int width, int type, int levels = 256) {
  cv::Mat bytes(9, width * CV_ELEM_SIZE(type), CV_8U);
  cv::RNG(width).fill(bytes, cv::RNG::UNIFORM, 0, levels);
  return cv::Mat(bytes.rows, width, type, bytes.data).clone();
}

bool same(const cv::Mat& a, const cv::Mat& b) {
  return a.type() == b.type() && a.size() == b.size() && cv::norm(a, b, cv::NORM_INF) == 0;
}

std::string written_by_libpng(const cv::Mat& image, int filter,
                              int interlace = PNG_INTERLACE_NONE) {
  constexpr std::array kColourTypes{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GA, PNG_COLOR_TYPE_RGB,
                                    PNG_COLOR_TYPE_RGBA};
  std::string bytes;
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(png);
  const auto append = [](png_structp png, png_bytep data, std::size_t size) {
    static_cast<std::string*>(png_get_io_ptr(png))->append(reinterpret_cast<char*>(data), size);
  };
  png_set_write_fn(png, &bytes, append, nullptr);
  png_set_IHDR(png, info, image.cols, image.rows, static_cast<int>(8 * image.elemSize1()),
               kColourTypes[image.channels() - 1], interlace, 0, 0);
  png_set_gAMA(png, info, 0.3);  // must not change the values
  png_set_filter(png, 0, filter);
  png_set_compression_buffer_size(png, 100);  // many chunks
  png_write_info(png, info);
  png_set_swap(png);
  for (int passes = png_set_interlace_handling(png); passes > 0; --passes) {
    for (int y = 0; y < image.rows; ++y) png_write_row(png, image.ptr(y));
  }
  png_write_end(png, nullptr);
  png_destroy_write_struct(&png, &info);
  return bytes;
}

TEST(Png, AgreesWithLibpngForEveryFilterOnEveryTarget) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (const int type : {CV_8UC1, CV_8UC2, CV_8UC3, CV_8UC4, CV_16UC1, CV_16UC3, CV_16UC4}) {
      for (const int filter : {PNG_FILTER_NONE, PNG_FILTER_SUB, PNG_FILTER_UP, PNG_FILTER_AVG,
                               PNG_FILTER_PAETH, PNG_ALL_FILTERS}) {
        for (const int width : {1, 5, 16, 33, 150}) {
          const std::string png =
              written_by_libpng(noise(width, type, width == 33 ? 5 : 256), filter);
          ASSERT_TRUE(same(decode_image(png), decode_png_with_libpng(png)))
              << hwy::TargetName(target) << " type " << type << " filter " << filter;
        }
      }
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(Png, KeepsEveryValue) {
  for (const int type : {CV_8UC1, CV_8UC3, CV_16UC1, CV_16UC3}) {
    const cv::Mat image = noise(40, type).colRange(2, 39);
    EXPECT_TRUE(same(decode_png_with_libpng(encode_png(image)), image));
    EXPECT_TRUE(
        same(decode_image(written_by_libpng(image, PNG_ALL_FILTERS, PNG_INTERLACE_ADAM7)), image));
  }
}

TEST(Jpeg, KeepsTheOrderOfColours) {
  const cv::Mat3b orange(16, 24, cv::Vec3b(250, 120, 10));
  EXPECT_LE(cv::norm(decode_image(encode_jpeg(orange)), orange, cv::NORM_INF), 2);
  EXPECT_NEAR(decode_image(encode_jpeg(to_grey(orange))).at<std::uint8_t>(3, 3), 146, 1);
}

TEST(Pfm, IsBottomUpInEitherByteOrder) {
  const cv::Mat1f image = (cv::Mat1f(2, 1) << 1, 2);
  const std::string little("Pf\n1 2\n-1\n\0\0\0\x40\0\0\x80\x3F", 18);
  EXPECT_EQ(encode_pfm(image), little);
  EXPECT_TRUE(same(decode_image(little), image));
  EXPECT_TRUE(same(decode_image({"Pf\n1 2\n1.0\n\x40\0\0\0\x3F\x80\0\0", 19}), image));
}

TEST(Images, EveryCutIsAnError) {
  const cv::Mat image = noise(20, CV_8UC3);
  for (const std::string& bytes :
       {encode_png(image), encode_jpeg(image), encode_pfm(cv::Mat1f(3, 3, 1.0F)),
        written_by_libpng(image, PNG_ALL_FILTERS, PNG_INTERLACE_ADAM7)}) {
    for (std::size_t size = 0; size < bytes.size(); ++size) {
      ASSERT_THROW(decode_image(bytes.substr(0, size)), InputError)
          << size << " of " << bytes.size();
    }
  }
}

TEST(Images, ADamagedPngIsRefusedOrUnchanged) {
  const cv::Mat image = noise(20, CV_16UC1);
  const std::string png = written_by_libpng(image, PNG_ALL_FILTERS);
  Random random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    refusal([&] { EXPECT_TRUE(same(decode_image(test::damaged(png, random)), image)); });
  }
}

TEST(Images, ASizePastTheLimitIsRefused) {
  EXPECT_THAT(refusal([] { decode_image("Pf\n16000 16000\n-1\n"); }), HasSubstr("the limits are"));
  EXPECT_THAT(refusal([] { decode_image(encode_png(cv::Mat1b::zeros(1, 20000))); }),
              HasSubstr("20000x1"));
}

}  // namespace
}  // namespace sigmaslam
