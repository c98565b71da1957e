#pragma once

#include <vector>

#include "../tests/objects/box_world.h"
#include "objects/mapper.h"
#include "objects/measurement.h"
#include "objects/sight.h"

namespace sigmaslam {

/// Two rows of like chairs behind pillars, with a few bins. The camera passes three times, each in
/// another light. Its poses drift, most of all while it is away between passes. A loop closes
/// halfway through the second pass, and the last adjustment comes at the end. Before the third
/// pass, one bin is carried to the other end.
class Rows {
 public:
  enum class Looks {
    kIdentical,
    kShades,      // the chairs differ a little in colour and stripes
    kEmbeddings,  // identical in the picture, but the detector gives 128 numbers
    kNone,        // no pictures, depth or sizes, as in `sigmaslam objects`
  };

  struct Step {
    ObservationFrame frame;
    std::vector<int> sources;  // the true box of each observation; -1 if it is on none
    KeyframePoses corrected;   // before this frame
  };

  Rows(Looks looks, int seed) : looks_(looks), random_(seed, static_cast<int>(looks)) { furnish(); }

  /// Gives each step to `take`, and then the final poses of the keyframes.
  template <class Take>
  KeyframePoses play(Take take) {
    for (int pass = 0; pass < 3; ++pass) {
      if (pass > 0) be_away(pass == 2);
      const double side = pass > 0 && random_.chance(0.3) ? -1 : 1;
      const bool goes_back = random_.chance(0.5);
      const double distance = random_.uniform(2.4, 3);
      for (int i = 0; i < kFramesInPass; ++i) {
        const double along = 1.0 * (goes_back ? kFramesInPass - i : i) / kFramesInPass;
        const double x = along * (length_ + 2) - 1;
        const Pose pose = test::BoxWorld::looking({x, 0.55 - side * distance, 1.7}, {x, 0.55, 0.4});
        step(pose, i % 5 == 0, pass == 1 && i == kFramesInPass / 2, take);
      }
    }
    return adjusted();
  }

  [[nodiscard]] const std::vector<test::BoxWorld::Box>& boxes() const { return world_.boxes; }

 private:
  static constexpr int kFramesInPass = 50;
  static constexpr double kDriftPerKeyframe = 0.01;  // m, along each level axis
  static constexpr double kAdjustedSigma = 0.01;     // m
  static constexpr int kEmbeddingLength = 128;

  Vec3 normal(double sigma) {
    return {random_.normal(sigma), random_.normal(sigma), random_.normal(sigma)};
  }

  Eigen::ArrayXf noise() {
    return Eigen::ArrayXf::NullaryExpr(kEmbeddingLength,
                                       [&] { return static_cast<float>(random_.uniform(-1, 1)); });
  }

  void furnish() {
    world_.rig.cameras[0].model = Camera(world_.depth_camera.resized(256, 192));
    const double spacing = random_.uniform(0.6, 0.9);
    length_ = 7 * spacing;
    for (int i = 0; i < 16; ++i) {
      world_.boxes.push_back(
          {"chair", {spacing * (i % 8), i < 8 ? 0 : 1.1, 0.4}, {0.45, 0.45, 0.8}});
      if (looks_ != Looks::kShades) continue;
      const Vec3 tint = normal(12);
      world_.boxes.back().colour += cv::Vec3d(tint.x(), tint.y(), tint.z());
      world_.boxes.back().stripes = normal(15);
    }
    for (int i = 0; i < 3; ++i) {
      const double x = (i + random_.uniform(0.1, 0.6)) * length_ / 3;
      world_.boxes.push_back({"bin", {x, i == 1 ? 1.8 : -0.7, 0.2}, {0.3, 0.3, 0.4}});
      world_.boxes.back().colour = {random_.uniform(40, 220), random_.uniform(40, 220),
                                    random_.uniform(40, 220)};
    }
    for (int i = 0; i < 3; ++i) {
      world_.boxes.push_back(
          {"", {random_.uniform(0, length_), i == 1 ? 2.25 : -1.15, 1}, {0.3, 0.3, 2}});
    }
    // What chairs share outweighs what tells them apart, and so does the side that is seen.
    const Eigen::ArrayXf common = noise();
    for (std::size_t i = 0; i < world_.boxes.size(); ++i) {
      embeddings_.push_back({common + 0.4F * noise(), 0.4F * noise(), 0.4F * noise()});
      errors_.push_back(normal(1));
    }
    misjudgement_ = std::exp(random_.normal(0.3));
    sensor_sigma_ = random_.uniform(0.02, 0.12);
    if (looks_ == Looks::kNone && random_.chance(0.6)) misjudgement_ = 0;
  }

  void drift(double sigma) {
    offset_ += misjudgement_ * normal(sigma).cwiseProduct(Vec3(1, 1, 0.2));
    variance_ += sigma * sigma;
  }

  void be_away(bool carry_bin) {
    stamp_ += 20 * kSecond;
    drift(random_.uniform(0.05, 0.3));
    world_.light = random_.uniform(0.8, 1.2);
    // Without depth images nothing shows that a place is empty.
    if (carry_bin && looks_ != Looks::kNone) world_.boxes[16].centre.x() = length_ + 0.3;
  }

  KeyframePoses adjusted() {
    KeyframePoses poses;
    for (KeyframeId id = 0; id <= keyframe_; ++id) poses[id] = Pose::trans(normal(kAdjustedSigma));
    return poses;
  }

  [[nodiscard]] std::vector<float> embedding_of(int box, const Pose& pose) {
    const Eigen::Vector3f from =
        (pose.translation() - world_.boxes[box].centre).normalized().cast<float>();
    const auto& [own, by_x, by_y] = embeddings_[box];
    const Eigen::ArrayXf values = own + from.x() * by_x + from.y() * by_y + 0.4F * noise();
    return {values.begin(), values.end()};
  }

  /// Jitter, wrong labels and a false box now and then.
  void spoil(test::BoxWorld::Shot& shot, const Pose& pose) {
    for (std::size_t i = 0; i < shot.detections.size(); ++i) {
      if (random_.chance(0.05)) shot.detections[i].class_name = "table";
      if (looks_ == Looks::kEmbeddings)
        shot.detections[i].embedding = embedding_of(shot.sources[i], pose);
    }
    if (!random_.chance(0.1)) return;
    const Vec2 corner{random_.uniform(0, 220), random_.uniform(60, 160)};
    shot.detections.push_back(
        {corner.x(), corner.y(), corner.x() + 30, corner.y() + 30, "chair", 0.4});
    shot.sources.push_back(-1);
  }

  /// With errors that last for a second or so, outliers, and no word of the drift.
  Observation point_of(const Detection& detection, int box) {
    Vec3 position{random_.uniform(-1, length_ + 1), random_.uniform(-1, 2),
                  random_.uniform(0, 1.2)};
    if (box >= 0) {
      errors_[box] = 0.9 * errors_[box] + normal(std::sqrt(1 - 0.9 * 0.9));
      position = world_.boxes[box].centre + offset_ + sensor_sigma_ * errors_[box];
      if (random_.chance(sensor_sigma_)) position += normal(0.2);
    }
    return {position, sensor_sigma_ * sensor_sigma_ / 2 * Mat3::Identity(), detection.class_name,
            detection.score};
  }

  /// The box of a chair that is mostly hidden often gets the depth of the one in front.
  [[nodiscard]] bool lies_on(const Surface& surface, int box) const {
    const Vec3 offset = surface.middle - offset_ - world_.boxes[box].centre;
    return (offset.cwiseAbs() - 0.5 * world_.boxes[box].size).maxCoeff() < 0.05;
  }

  template <class Take>
  void step(const Pose& pose, bool is_keyframe, bool closes_loop, Take& take) {
    stamp_ += 100 * kMillisecond;
    Step step;
    if (closes_loop) {
      step.corrected = adjusted();
      offset_ = step.corrected.at(keyframe_).translation();
      variance_ = 0;
    }
    if (is_keyframe) {
      ++keyframe_;
      drift(kDriftPerKeyframe);
    }
    Estimate estimate{.stamp = stamp_, .world_from_body = Pose::trans(offset_) * pose};
    estimate.covariance.diagonal().head<3>() = variance_ * Vec3(1, 1, 0.04);
    test::BoxWorld::Shot shot = world_.shoot(pose, random_, 0.15);
    spoil(shot, pose);
    step.frame = {
        stamp_, estimate.world_from_body.translation(), {}, {keyframe_, Pose::trans(offset_)}};
    const Sight sight(world_.rig.cameras[0], shot.depth, estimate.world_from_body, 10);
    if (looks_ == Looks::kNone) {
      for (std::size_t i = 0; i < shot.sources.size(); ++i) {
        step.frame.observations.push_back(point_of(shot.detections[i], shot.sources[i]));
      }
      step.sources = shot.sources;
    } else {
      Skips skips;
      step.frame.observations = measure(shot.detections, sight, estimate, shot.picture, skips);
      step.frame.sight = &sight;
      for (const Observation& seen : step.frame.observations) {
        const int source = shot.sources[seen.detection];
        step.sources.push_back(source >= 0 && lies_on(*seen.surface, source) ? source : -1);
      }
    }
    take(step);
  }

  Looks looks_;
  Random random_;
  test::BoxWorld world_;
  double length_ = 0;  // m
  std::vector<std::array<Eigen::ArrayXf, 3>> embeddings_;
  std::vector<Vec3> errors_;
  double sensor_sigma_ = 0;  // m

  Stamp stamp_ = 0;
  KeyframeId keyframe_ = -1;
  Vec3 offset_ = Vec3::Zero();  // of the estimated poses
  double variance_ = 0;         // m^2, of that offset, as it is reported
  double misjudgement_ = 1;     // the true drift over the reported
};

}  // namespace sigmaslam
