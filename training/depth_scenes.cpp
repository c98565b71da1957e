#include "depth_scenes.h"

#include <opencv2/imgproc.hpp>

#include "base/quantile.h"
#include "depth/multi_view_matcher.h"
#include "io/image_file.h"
#include "sim/imager.h"
#include "sim/rigs.h"

namespace sigmaslam::training {
namespace {

Pinhole centred(cv::Size size, double focal) {
  return {size.width, size.height, focal, focal, (size.width - 1) / 2.0, (size.height - 1) / 2.0};
}

void fade(sim::Paint& paint, double contrast) {
  const sim::Colour mean = (paint.dark + paint.light) / 2;
  const sim::Colour half = (paint.light - mean) * static_cast<float>(contrast);
  paint.dark = mean - half;
  paint.light = mean + half;
}

void add_clutter(sim::Scene& scene, Random& random) {
  const auto brightness = static_cast<float>(random.uniform(0.1, 0.8));
  sim::Paint paint{.pattern = static_cast<sim::Pattern>(random.below(4)),
                   .texels_per_metre = static_cast<float>(log_uniform(random, 60, 600)),
                   .dark = sim::Colour::Constant(brightness / 3),
                   .light = sim::Colour::Constant(brightness * 5 / 3)};
  fade(paint, log_uniform(random, 0.03, 1.5));
  const bool is_pole = random.chance(0.3);
  const Vec2 section = is_pole ? Vec2::Constant(log_uniform(random, 0.015, 0.15))
                               : Vec2{log_uniform(random, 0.05, 1), log_uniform(random, 0.1, 1)};
  const double height = is_pole ? random.uniform(0.5, 3) : log_uniform(random, 0.1, 1.5);
  const bool stands = random.chance(0.55);
  const Vec3 place{random.uniform(-4, 4), random.uniform(-3.7, 3.7),
                   stands ? 0 : random.uniform(0, 2.6)};
  const Rotation turn =
      stands ? Rotation::rotZ(random.uniform(0, 6.3)) : Rotation::exp(normal_vector(random, 1.5));
  const double taper = random.chance(0.25) ? random.uniform(0.2, 1) : 1;
  scene.add_prism({turn, place}, section, taper * section, height, random.chance(0.3) ? 20 : 4,
                  paint);
}

sim::Scene cluttered_room(int seed) {
  Random random(seed);
  sim::Scene scene = sim::build_rooms({.seed = seed});
  const double faintest = log_uniform(random, 0.01, 0.6);
  for (sim::Face& face : scene.faces) fade(face.paint, log_uniform(random, faintest, 1.3));
  for (int count = random.below(70); count > 0; --count) add_clutter(scene, random);
  return scene;
}

class SimulatedScenes : public SceneSource {
 public:
  explicit SimulatedScenes(int seed) : scene_(cluttered_room(seed)), tracer_(scene_, seed) {}

  StereoScene stereo(Random& random) const override {
    const Pinhole camera = centred({512, 320}, log_uniform(random, 230, 650));
    const sim::Imager imager = imager_of(camera, random);
    sim::Shot shot;
    const sim::Picture left = first_picture(imager, shot, random);
    const double focal_baseline =
        log_uniform(random, 8, 100) * known_quantile(left.true_depth, 0.01);
    shot.viewpoint.world_from_camera *= Pose::transX(focal_baseline / camera.fx);
    cv::Mat1f disparity = focal_baseline / left.true_depth;
    disparity.setTo(0, left.true_depth == 0);
    return {left.view.grey, imager.take(tracer_, shot, random).view.grey, disparity};
  }

  MultiViewScene multi_view(Random& random) const override {
    const Pinhole camera = centred({224, 136}, log_uniform(random, 100, 260));
    const sim::Imager imager = imager_of(camera, random);
    sim::Shot shot;
    const sim::Picture first = first_picture(imager, shot, random);
    Pose pose = shot.viewpoint.world_from_camera;
    MultiViewScene scene{camera, {first.view.grey}, {pose}, first.true_depth};

    const int sources = 1 + random.below(MultiViewMatcher::kMostSources);
    const double spacing = known_quantile(first.true_depth, 0.5) *
                           log_uniform(random, 0.02, std::min(0.2, 0.35 / sources));
    Vec3 heading = normal_vector(random, 1).cwiseProduct(Vec3(1, 0.5, 1));
    if (random.chance(0.15)) heading = -Vec3::UnitZ();  // it has driven straight ahead
    const Vec3 turn = normal_vector(random, log_uniform(random, 0.01, 0.25) / sources);
    for (int i = 0; i < sources; ++i) {
      heading = heading.normalized() + normal_vector(random, 0.1);
      pose *= Pose(Rotation::exp(turn + normal_vector(random, 0.01)), spacing * heading);
      shot.viewpoint.world_from_camera = pose;
      shot.turn = shake(random);
      scene.pictures.push_back(imager.take(tracer_, shot, random).view.grey);
      scene.world_from_cameras.push_back(pose);
    }
    return scene;
  }

 private:
  static sim::Imager imager_of(const Pinhole& camera, Random& random) {
    return {
        {.model = Camera(camera)}, false, {.image_noise = 0, .vignetting = random.uniform(0, 0.5)}};
  }

  /// The turn while the shutter is open, rad.
  static Eigen::Vector3f shake(Random& random) {
    return normal_vector(random, random.chance(0.3) ? 0.006 : 0).cast<float>();
  }

  /// From a random place that is clear of the clutter, which it leaves in `shot`.
  sim::Picture first_picture(const sim::Imager& imager, sim::Shot& shot, Random& random) const {
    constexpr double kClearance = 0.5;  // m
    while (true) {
      const Vec3 place{random.uniform(-3.2, 3.2), random.uniform(-3.1, 3.1),
                       random.uniform(0.3, 2.2)};
      const Rotation yaw = Rotation::rotZ(std::atan2(-place.y(), -place.x()) + random.normal(1.1));
      const Rotation pitch = Rotation::rotY(0.1 + random.normal(0.25));
      const Rotation roll = Rotation::rotX(random.normal(random.chance(0.1) ? 1.5 : 0.1));
      shot.viewpoint.world_from_camera = {yaw * pitch * roll * sim::forward_from_camera(), place};
      shot.turn = shake(random);
      sim::Picture picture = imager.take(tracer_, shot, random);
      if (known_quantile(picture.true_depth, 0.01) > kClearance) return picture;
    }
  }

  sim::Scene scene_;
  sim::Tracer tracer_;
};

class MiddleburyScenes : public SceneSource {
 public:
  explicit MiddleburyScenes(const std::filesystem::path& folder)
      : pair_{to_grey(read_image(folder / "view1.png")),
              to_grey(read_image(folder / "view5.png"))} {
    to_grey(read_image(folder / "disp1.png")).convertTo(pair_.disparity, CV_32F, 1.0 / 3);
  }

  /// Shifting the right picture's rows moves and tilts the whole scene.
  StereoScene stereo(Random& random) const override {
    StereoScene scene = varied(log_uniform(random, 0.7, 1.35), random);
    const double least = known_quantile(scene.disparity, 0);
    const double top = random.chance(0.5) ? 0 : random.uniform(-0.3, 0.9) * least;
    const double bottom = random.chance(0.6) ? top : random.uniform(-30, 0.9 * least);
    const double tilt = (bottom - top) / scene.left.rows;
    cv::warpAffine(scene.right.clone(), scene.right, cv::Matx23d(1, tilt, top, 0, 1, 0),
                   scene.right.size(), cv::INTER_CUBIC, cv::BORDER_REPLICATE);
    for (int y = 0; y < scene.left.rows; ++y) {
      cv::Mat1f row = scene.disparity.row(y);
      cv::subtract(row, top + tilt * y, row, row > 0);
    }
    return scene;
  }

  MultiViewScene multi_view(Random& random) const override {
    constexpr double kFocal = 200;
    constexpr double kBaseline = 0.2;
    StereoScene pair = varied(random.uniform(0.4, 0.55), random);
    const double side = random.chance(0.5) ? 1 : -1;
    for (cv::Mat image : std::array<cv::Mat, 3>{pair.left, pair.right, pair.disparity}) {
      if (side < 0) cv::flip(image, image, 1);
    }
    cv::Mat1f depth = kFocal * kBaseline / pair.disparity;
    depth.setTo(0, pair.disparity == 0);
    return {centred(depth.size(), kFocal),
            {pair.left, pair.right},
            {Pose(), Pose::transX(side * kBaseline)},
            depth};
  }

 private:
  /// Resized, cut to a multiple of the grid's step, and at times upside down.
  StereoScene varied(double scale, Random& random) const {
    const cv::Size size(
        cv::Size2d(scale * pair_.left.cols, scale * random.uniform(0.85, 1.15) * pair_.left.rows));
    const int step = NetworkInput::kGridStep;
    const int left = random.below(size.width / 6);
    const cv::Rect kept(left, 0, (size.width - left) / step * step, size.height / step * step);
    const bool upside_down = random.chance(0.3);
    const auto vary = [&](const cv::Mat& image, int interpolation) {
      cv::Mat result;
      cv::resize(image, result, size, 0, 0, interpolation);
      if (upside_down) cv::flip(result, result, 0);
      return result(kept).clone();
    };
    const int smooth = scale < 0.8 ? cv::INTER_AREA : cv::INTER_CUBIC;
    return {vary(pair_.left, smooth), vary(pair_.right, smooth),
            vary(pair_.disparity, cv::INTER_NEAREST_EXACT) * size.width / pair_.left.cols, true};
  }

  StereoScene pair_;
};

}  // namespace

std::unique_ptr<SceneSource> simulated_scenes(int seed) {
  return std::make_unique<SimulatedScenes>(seed);
}

std::unique_ptr<SceneSource> middlebury_scenes(const std::filesystem::path& folder) {
  return std::make_unique<MiddleburyScenes>(folder);
}

double known_quantile(const cv::Mat1f& values, double share) {
  std::vector<float> known;
  std::copy_if(values.begin(), values.end(), std::back_inserter(known),
               [](float value) { return value > 0; });
  return known.empty() ? 0 : quantile(known, share);
}

}  // namespace sigmaslam::training
