// Makes examples for the depth networks from one scene: degraded pictures go through the product's
// matchers. An example is two NumPy files, NAME.cues.npy and NAME.values.npy.
// Usage: make_depth_data OUT_PREFIX SEED stereo|multi_view COUNT [MIDDLEBURY_SCENE]

#include <fmt/format.h>
#include <tbb/global_control.h>

#include <opencv2/imgproc.hpp>

#include "base/error.h"
#include "depth/multi_view_matcher.h"
#include "depth/stereo_evidence.h"
#include "depth_scenes.h"
#include "io/files.h"
#include "io/image_file.h"

namespace sigmaslam::training {
namespace {

constexpr int kCueScale = 32;  // cues are stored as bytes; depth_data.py undoes this

/// What all pictures of one example share.
struct Flaws {
  /// Shrinking a picture by `shrink` has averaged that much of its noise and blur away.
  Flaws(Random& random, double shrink, bool is_real)
      : gain(random.chance(0.3) ? log_uniform(random, 0.2, 2.8) : random.uniform(0.8, 1.3)),
        gamma(log_uniform(random, 0.75, 1.3)),
        mismatch(random.chance(0.5) ? 0.02 : 0.18),
        blur(random.chance(0.5) ? 0 : random.uniform(0.3, 1.3) / std::sqrt(shrink)),
        noise(log_uniform(random, 0.15, 4) / shrink),
        jpeg_quality(random.chance(0.2) ? 70 + random.below(25) : 0),
        none(is_real && random.chance(0.3)) {}

  double gain, gamma;
  double mismatch;  // the sigma of one picture's log exposure
  double blur;      // px
  double noise;     // grey levels
  int jpeg_quality;
  bool none;  // a real picture has flaws of its own
};

/// Soft patches of light that differ between the views, as reflections do.
cv::Mat1f sheen(cv::Size size, double strength, Random& random) {
  cv::Mat1f light(6, 8);
  for (float& value : light) value = static_cast<float>(1 + random.normal(strength));
  cv::resize(light, light, size, 0, 0, cv::INTER_CUBIC);
  return light;
}

cv::Mat1b degraded(const cv::Mat1b& picture, const Flaws& flaws, Random& random) {
  if (flaws.none) return picture;
  cv::Mat1f light;
  picture.convertTo(light, CV_32F, 1.0 / 255);
  if (flaws.blur > 0) cv::GaussianBlur(light, light, {}, flaws.blur * random.uniform(0.8, 1.2));
  cv::pow(light, flaws.gamma * std::exp(random.normal(flaws.mismatch / 4)), light);
  const double gain = 255 * flaws.gain * std::exp(random.normal(flaws.mismatch));
  cv::multiply(light, sheen(light.size(), flaws.mismatch / 8, random), light, gain);
  cv::Mat1f noise(light.size());
  cv::RNG(random.below(1 << 30)).fill(noise, cv::RNG::NORMAL, 0, flaws.noise);
  cv::Mat1b result;
  cv::add(light, noise, result, cv::noArray(), CV_8U);
  if (flaws.jpeg_quality > 0) return decode_image(encode_jpeg(result, flaws.jpeg_quality));
  return result;
}

cv::Mat1b misrectified(const cv::Mat1b& picture, Random& random) {
  if (random.chance(0.5)) return picture;
  const double roll = random.normal(0.5) / picture.cols;
  const double shift = random.normal(0.3) - roll * picture.cols / 2;
  cv::Mat1b result;
  cv::warpAffine(picture, result, cv::Matx23d(1, 0, 0, roll, 1, shift), picture.size(),
                 cv::INTER_CUBIC, cv::BORDER_REPLICATE);
  return result;
}

void save_planes(const std::string& file, const cv::Mat& planes, int height) {
  constexpr std::size_t kHeaderBytes = 118;
  const std::string header = fmt::format(
      "{{'descr': '{}', 'fortran_order': False, 'shape': ({}, {}, {})}}",
      planes.depth() == CV_32F ? "<f4" : "|i1", planes.rows / height, height, planes.cols);
  const std::string_view bytes(planes.ptr<char>(), planes.total() * planes.elemSize());
  write_file(file, fmt::format("\x93NUMPY\x01{:c}{:c}{:c}{:{}}\n{}", 0, kHeaderBytes, 0, header,
                               kHeaderBytes - 1, bytes));
}

/// The values are the candidates and then the truth, which is NaN where `measured` is 0.
void save(const std::string& name, const NetworkInput& input, cv::Mat1f truth,
          const cv::Mat1f& measured) {
  cv::Mat cues;
  input.cues().convertTo(cues, CV_8S, kCueScale);
  save_planes(name + ".cues.npy", cues, truth.rows);
  cv::Mat values;
  cv::vconcat(input.candidates(), truth.setTo(std::nanf(""), measured <= 0), values);
  save_planes(name + ".values.npy", values, truth.rows);
}

void make_stereo(const StereoScene& scene, const std::string& name, Random& random) {
  const Flaws flaws(random, 1, scene.is_real);
  const cv::Mat1b left = degraded(scene.left, flaws, random);
  const cv::Mat1b right =
      degraded(flaws.none ? scene.right : misrectified(scene.right, random), flaws, random);
  const double range = known_quantile(scene.disparity, 0.995) * random.uniform(1, 2);
  StereoEvidence evidence(16 * (static_cast<int>(range) / 16 + 1));
  evidence.match(left, right);
  const NetworkInput& input = evidence.gather();
  const cv::Mat1f truth = on_grid(scene.disparity, input.size());
  save(name, input, truth.clone(), truth);
}

/// As odometry would give them: on texture, a few percent off, and now and then quite wrong.
std::vector<Vec3> landmarks_of(const MultiViewScene& scene, const cv::Mat1b& picture,
                               Random& random) {
  std::vector<Vec3> landmarks;
  if (random.chance(0.35)) return landmarks;
  cv::Mat1f corner;
  cv::cornerMinEigenVal(picture, corner, 3);
  const double error = log_uniform(random, 0.005, 0.05);
  const int cell = 8 + random.below(16);
  for (int y = 0; y + cell <= picture.rows; y += cell) {
    for (int x = 0; x + cell <= picture.cols; x += cell) {
      double strength = 0;
      cv::Point at;
      cv::minMaxLoc(corner({x, y, cell, cell}), nullptr, &strength, nullptr, &at);
      at += cv::Point(x, y);
      if (strength < 1e-4 || scene.depth(at) == 0 || random.chance(0.4)) continue;
      const double off = random.normal(random.chance(0.05) ? 0.4 : error);
      landmarks.push_back(scene.camera.back_project({at.x, at.y}, scene.depth(at) * std::exp(off)));
    }
  }
  return landmarks;
}

void make_multi_view(const MultiViewScene& scene, const std::string& name, Random& random) {
  const Flaws flaws(random, 2, false);
  const cv::Mat1b seen(scene.depth.size(), 255);
  const double turn_error = log_uniform(random, 0.02, 0.3) / scene.camera.fx;
  const double shift_error = log_uniform(random, 0.002, 0.03);  // of the baseline
  std::vector<PosedPicture> views;
  for (const Pose& pose : scene.world_from_cameras) {
    const double baseline = (pose.translation() - scene.world_from_cameras[0].translation()).norm();
    const Vec3 shift = normal_vector(random, shift_error * baseline);
    const Pose error(Rotation::exp(normal_vector(random, turn_error)), shift);
    const cv::Mat1b picture = degraded(scene.pictures[views.size()], flaws, random);
    views.push_back({SweepPicture::of(picture, seen), views.empty() ? pose : pose * error});
  }
  MultiViewMatcher matcher(scene.camera);
  matcher.match(views[0], std::span(views).subspan(1));
  cv::Mat1f log_depth;
  cv::log(scene.depth, log_depth);
  save(name, matcher.gather(landmarks_of(scene, views[0].picture.grey, random)), log_depth,
       scene.depth);
}

}  // namespace
}  // namespace sigmaslam::training

int main(int argc, char** argv) try {
  using namespace sigmaslam::training;
  if (argc != 5 && argc != 6) {
    throw sigmaslam::InputError(
        "usage: make_depth_data OUT_PREFIX SEED stereo|multi_view COUNT [MIDDLEBURY_SCENE]");
  }
  const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
  cv::setNumThreads(0);
  const int seed = std::stoi(argv[2]);
  const auto scenes = argc == 6 ? middlebury_scenes(argv[5]) : simulated_scenes(seed);
  const bool is_stereo = argv[3] == std::string_view("stereo");
  sigmaslam::Random random(seed, is_stereo ? 1 : 2);
  for (int i = 0; i < std::stoi(argv[4]); ++i) {
    const std::string name = fmt::format("{}-{}", argv[1], i);
    if (is_stereo) {
      make_stereo(scenes->stereo(random), name, random);
    } else {
      make_multi_view(scenes->multi_view(random), name, random);
    }
  }
} catch (const sigmaslam::InputError& error) {
  fmt::println(stderr, "{}", error.what());
  return 2;
}
