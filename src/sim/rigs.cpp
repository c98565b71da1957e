#include "sim/rigs.h"

#include <numbers>

#include <fmt/format.h>
#include "sim/streams.h"

namespace sigmaslam::sim {
namespace {

constexpr double kDegree = std::numbers::pi / 180;

/// `aspect` is the height and `focal` the focal length, both over the width.
Pinhole pinhole(int width, double aspect, double focal) {
  const auto height = static_cast<int>(std::lround(width * aspect));
  return {width, height, focal * width, focal * width, (width - 1) / 2.0, (height - 1) / 2.0};
}

void add_camera(Rig& rig, const Camera& model, const Vec3& position, const Rotation& turn) {
  // No real rig is square to the last digit, and a bug can hide in one that is.
  const auto index = static_cast<double>(rig.cameras.size());
  const Rotation flaw = Rotation::exp(0.4 * kDegree * Vec3(1 - index, 0.5 * index - 1, index));
  rig.cameras.push_back({.name = fmt::format("cam{}", rig.cameras.size()),
                         .model = model,
                         .body_from_camera = {turn * forward_from_camera() * flaw, position}});
}

}  // namespace

Rotation forward_from_camera() {
  return Rotation::rotZ(-90 * kDegree) * Rotation::rotX(-90 * kDegree);
}

Rig built_in_rig(const SimOptions& options) {
  Rig rig;
  if (options.rig == "rgbd") {
    rig.cameras.push_back(
        {.name = "cam0", .model = Camera(pinhole(options.width, 0.75, 0.82)), .has_depth = true});
    return rig;
  }
  const bool fisheye = options.rig == "fisheye-imu";
  const Camera model = fisheye
                           ? Camera(pinhole(options.width, 0.75, 0.49), Lens::kEquidistant,
                                    std::array{-0.037, -0.009, 0.009, -0.004})
                           : Camera(pinhole(options.width, 0.625, 0.62), Lens::kRadialTangential,
                                    std::array{-0.2, 0.05, 2e-4, -1e-4});
  add_camera(rig, model, {0.04, 0.06, 0.01}, {});
  if (options.rig != "mono-imu") add_camera(rig, model, {0.04, -0.05, 0.01}, {});
  if (fisheye) {
    add_camera(rig, model, {-0.02, 0, 0.05}, Rotation::rotY(-90 * kDegree));
    add_camera(rig, model, {-0.02, -0.07, 0.01}, Rotation::rotZ(-100 * kDegree));
    add_camera(rig, model, {-0.02, 0.07, 0.01}, Rotation::rotZ(100 * kDegree));
  }
  if (options.rig != "stereo") rig.imu = RigImu{};
  return rig;
}

Rig miscalibrate(Rig rig, const SimOptions& options) {
  Random random = random_for(options.seed, Stream::kCalibration);
  Vec6 error;
  error.head<3>() = options.calibration_shift * normal_vector(random, 1).normalized();
  error.tail<3>() = options.calibration_turn * kDegree * normal_vector(random, 1).normalized();
  const Pose first = rig.cameras[0].body_from_camera;
  const Pose stated_from_true = perturb(first, error) * first.inverse();
  for (RigCamera& camera : rig.cameras) {
    camera.body_from_camera = stated_from_true * camera.body_from_camera;
  }
  return rig;
}

}  // namespace sigmaslam::sim
