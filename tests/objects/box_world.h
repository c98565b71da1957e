#pragma once

#include <Eigen/Geometry>
#include <string>
#include <vector>

#include "base/random.h"
#include "objects/object_map.h"

namespace sigmaslam::test {

/// A level floor with upright boxes on it, seen by a depth camera and a detector.
struct BoxWorld {
  struct Box {
    std::string class_name;  // empty for one that is never detected
    Vec3 centre;
    Vec3 size;
  };

  std::vector<Box> boxes;
  Pinhole depth_camera{128, 96, 90, 90, 63.5, 47.5};
  Rig rig{.cameras = {{.model = Camera(depth_camera.resized(640, 480))}}};

  static Pose looking(const Vec3& from, const Vec3& at) {
    const Vec3 forward = (at - from).normalized();
    const Vec3 right = forward.cross(Vec3::UnitZ()).normalized();
    Mat3 axes;
    axes << right, forward.cross(right), forward;
    return {Eigen::Quaterniond(axes), from};
  }

  /// Shows `map` the view from `pose`, and tells it that the pose was `estimate`'s.
  void show(ObjectMap& map, const Pose& pose, const Estimate& estimate, Random& random,
            double miss_rate = 0) const {
    DepthImage image{.stamp = estimate.stamp, .camera = depth_camera};
    image.depth = cv::Mat1f::zeros(depth_camera.height, depth_camera.width);
    image.sigma = cv::Mat1f(image.depth.size(), kSigma);
    const RigCamera& detector = rig.cameras[0];
    const Pose detector_from_body = detector.body_from_camera.inverse();
    const Mat3 turn = pose.rotationMatrix();
    std::vector<Eigen::AlignedBox2d> outlines(boxes.size());
    for (int y = 0; y < depth_camera.height; ++y) {
      for (int x = 0; x < depth_camera.width; ++x) {
        const Vec3 ray = depth_camera.back_project(Vec2(x, y), 1);
        const auto [depth, box] = cast(pose.translation(), turn * ray);
        if (std::isinf(depth)) continue;
        image.depth(y, x) = static_cast<float>(depth + random.normal(kSigma));
        if (box < 0) continue;
        const auto pixel = detector.model.project(detector_from_body * Vec3(depth * ray));
        if (pixel && detector.model.contains(*pixel)) outlines[box].extend(*pixel);
      }
    }
    std::vector<Detection> detections;
    for (std::size_t i = 0; i < boxes.size(); ++i) {
      if (boxes[i].class_name.empty() || outlines[i].sizes().minCoeff() < 20) continue;
      if (random.chance(miss_rate)) continue;
      const auto edge = [&](double place) { return place + random.normal(2); };
      const Vec2 low = outlines[i].min().array() - 2;
      const Vec2 high = outlines[i].max().array() + 2;
      detections.push_back(
          {edge(low.x()), edge(low.y()), edge(high.x()), edge(high.y()), boxes[i].class_name, 0.7});
    }
    map.update(detections, image, estimate);
  }

 private:
  static constexpr float kSigma = 0.004F;

  [[nodiscard]] std::pair<double, int> cast(const Vec3& origin, const Vec3& ray) const {
    std::pair<double, int> hit{ray.z() < 0 ? -origin.z() / ray.z() : HUGE_VAL, -1};
    const Vec3 inverse = ray.cwiseInverse();
    for (int i = 0; i < std::ssize(boxes); ++i) {
      const Vec3 middle = (boxes[i].centre - origin).cwiseProduct(inverse);
      const Vec3 half = 0.5 * boxes[i].size.cwiseProduct(inverse.cwiseAbs());
      const double entry = (middle - half).maxCoeff();
      if (entry > 0 && entry < (middle + half).minCoeff() && entry < hit.first) hit = {entry, i};
    }
    return hit;
  }
};

}  // namespace sigmaslam::test
