#pragma once

#include <Eigen/Geometry>
#include <opencv2/imgproc.hpp>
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
    cv::Vec3d colour{60, 90, 160};
    Vec3 stripes = Vec3::Zero();  // rad/m
  };

  std::vector<Box> boxes;
  double light = 1;
  Pinhole depth_camera{128, 96, 90, 90, 63.5, 47.5};
  Rig rig{.cameras = {{.model = Camera(depth_camera.resized(640, 480))}}};

  static Pose looking(const Vec3& from, const Vec3& at) {
    const Vec3 forward = (at - from).normalized();
    const Vec3 right = forward.cross(Vec3::UnitZ()).normalized();
    Mat3 axes;
    axes << right, forward.cross(right), forward;
    return {Eigen::Quaterniond(axes), from};
  }

  /// What the two cameras give at one pose.
  struct Shot {
    DepthImage depth;
    View picture;  // right only for a detector in the depth camera's place
    std::vector<Detection> detections;
    std::vector<int> sources;  // the box of each detection
  };

  [[nodiscard]] Shot shoot(const Pose& pose, Random& random, double miss_rate = 0) const {
    Shot shot{.depth = {.camera = depth_camera}};
    cv::Mat1i hits;
    cast(pose, shot.depth.depth, hits);
    shot.depth.sigma = cv::Mat1f(hits.size(), kSigma);
    cv::Mat3b colour(hits.size());
    const RigCamera& detector = rig.cameras[0];
    const Pose detector_from_body = detector.body_from_camera.inverse();
    std::vector<Eigen::AlignedBox2d> outlines(boxes.size());
    for (int y = 0; y < hits.rows; ++y) {
      for (int x = 0; x < hits.cols; ++x) {
        float& depth = shot.depth.depth(y, x);
        const Vec3 point = depth_camera.back_project(Vec2(x, y), depth);
        colour(y, x) = paint(pose * point, hits(y, x), random);
        if (depth > 0) depth += static_cast<float>(kSigma * std::sqrt(3) * random.uniform(-1, 1));
        if (hits(y, x) < 0) continue;
        const auto pixel = detector.model.project(detector_from_body * point);
        if (pixel && detector.model.contains(*pixel)) outlines[hits(y, x)].extend(*pixel);
      }
    }
    cv::resize(colour, shot.picture.colour, {detector.model.width(), detector.model.height()}, 0, 0,
               cv::INTER_NEAREST);
    cv::cvtColor(shot.picture.colour, shot.picture.grey, cv::COLOR_RGB2GRAY);

    const double jitter = detector.model.width() / 320.0;  // px
    for (int i = 0; i < std::ssize(boxes); ++i) {
      if (boxes[i].class_name.empty() || outlines[i].sizes().minCoeff() < 10 * jitter) continue;
      if (random.chance(miss_rate)) continue;
      const auto edge = [&](double place) { return place + random.normal(jitter); };
      const Vec2 low = outlines[i].min().array() - jitter;
      const Vec2 high = outlines[i].max().array() + jitter;
      shot.detections.push_back(
          {edge(low.x()), edge(low.y()), edge(high.x()), edge(high.y()), boxes[i].class_name, 0.7});
      shot.sources.push_back(i);
    }
    return shot;
  }

  /// Shows `map` the view from `pose`, and tells it that the pose was `estimate`'s.
  std::vector<Association> show(ObjectMap& map, const Pose& pose, const Estimate& estimate,
                                Random& random, double miss_rate = 0) const {
    const Shot shot = shoot(pose, random, miss_rate);
    return map.update(shot.detections, shot.depth, estimate, shot.picture);
  }

 private:
  static constexpr float kSigma = 0.004F;

  /// The pixels that the box may cover.
  [[nodiscard]] cv::Rect footprint(const Box& box, const Pose& camera_from_world) const {
    const cv::Rect whole(0, 0, depth_camera.width, depth_camera.height);
    Eigen::AlignedBox2d bounds;
    int behind = 0;
    for (int corner = 0; corner < 8; ++corner) {
      const Vec3 sign(corner % 2 - 0.5, (corner >> 1) % 2 - 0.5, (corner >> 2) - 0.5);
      const Vec3 point = camera_from_world * Vec3(box.centre + sign.cwiseProduct(box.size));
      if (point.z() < 0.01) ++behind;
      bounds.extend(depth_camera.project(point));
    }
    if (behind > 0) return behind == 8 ? cv::Rect() : whole;
    return whole & cv::Rect(cv::Point(cvFloor(bounds.min().x()), cvFloor(bounds.min().y())),
                            cv::Point(cvCeil(bounds.max().x()), cvCeil(bounds.max().y())));
  }

  /// Each pixel's depth, or 0, and its box, or -1.
  void cast(const Pose& pose, cv::Mat1f& depth, cv::Mat1i& hits) const {
    depth.create(depth_camera.height, depth_camera.width);
    hits = cv::Mat1i(depth.size(), -1);
    cv::Mat_<cv::Vec3d> inverse_rays(depth.size());
    const Vec3& origin = pose.translation();
    const Mat3 turn = pose.rotationMatrix();
    for (int y = 0; y < depth.rows; ++y) {
      for (int x = 0; x < depth.cols; ++x) {
        const Vec3 inverse = (turn * depth_camera.back_project(Vec2(x, y), 1)).cwiseInverse();
        inverse_rays(y, x) = {inverse.x(), inverse.y(), inverse.z()};
        depth(y, x) = static_cast<float>(std::max(0.0, -origin.z() * inverse.z()));
      }
    }
    for (int i = 0; i < std::ssize(boxes); ++i) {
      const cv::Rect region = footprint(boxes[i], pose.inverse());
      for (int y = region.y; y < region.br().y; ++y) {
        for (int x = region.x; x < region.br().x; ++x) {
          const Eigen::Map<const Vec3> inverse(inverse_rays(y, x).val);
          const Vec3 middle = (boxes[i].centre - origin).cwiseProduct(inverse);
          const Vec3 half = 0.5 * boxes[i].size.cwiseProduct(inverse.cwiseAbs());
          const double entry = (middle - half).maxCoeff();
          const bool is_hidden = depth(y, x) > 0 && entry >= depth(y, x);
          if (entry <= 0 || entry >= (middle + half).minCoeff() || is_hidden) continue;
          depth(y, x) = static_cast<float>(entry);
          hits(y, x) = i;
        }
      }
    }
  }

  /// Each face has its own shade, and each box its stripes.
  [[nodiscard]] cv::Vec3b paint(const Vec3& point, int hit, Random& random) const {
    const double shade = light * random.uniform(0.96, 1.04);
    if (hit < 0) return shade * cv::Vec3d(150, 140, 125);
    const Box& box = boxes[hit];
    const Vec3 offset = point - box.centre;
    int face = 0;
    offset.cwiseQuotient(box.size).cwiseAbs().maxCoeff(&face);
    const bool is_striped = std::sin(offset.dot(box.stripes)) > 0;
    return shade * (0.7 + 0.15 * face) * (is_striped ? 0.75 : 1) * box.colour;
  }
};

}  // namespace sigmaslam::test
