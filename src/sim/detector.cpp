#include "sim/detector.h"

#include <Eigen/Geometry>

namespace sigmaslam::sim {
namespace {

struct Class {
  std::string_view name;
  std::string_view mistaken_for;
};

constexpr std::array<Class, 8> kClasses{{{"chair", "couch"},
                                         {"couch", "chair"},
                                         {"potted plant", "vase"},
                                         {"dining table", "chair"},
                                         {"tv", "laptop"},
                                         {"laptop", "tv"},
                                         {"refrigerator", "tv"},
                                         {"vase", "potted plant"}}};

constexpr double kMinArea = 6e-4;  // of the image; what shows less is never found
constexpr double kJitter = 0.025;  // of a box's size, on each side
constexpr double kMissRate = 0.1;  // the rest are probabilities
constexpr double kMistakeRate = 0.04;
constexpr double kFalseAlarmRate = 0.08;  // for each picture

const Class& class_named(std::string_view name) {
  return *std::ranges::find(kClasses, name, &Class::name);
}

Detection clipped(const Eigen::AlignedBox2d& box, cv::Size image, std::string_view name,
                  double score) {
  const Vec2 last(image.width - 1, image.height - 1);
  const Vec2 low = box.min().cwiseMax(0).cwiseMin(last - Vec2::Ones());
  const Vec2 high = box.max().cwiseMax(low + Vec2::Ones()).cwiseMin(last);
  return {low.x(), low.y(), high.x(), high.y(), std::string(name), score};
}

}  // namespace

std::vector<Detection> detect(const Scene& scene, const cv::Mat1i& faces, double noise,
                              Random random) {
  std::vector<Eigen::AlignedBox2d> boxes(scene.objects.size());
  std::vector<int> areas(scene.objects.size());
  for (int y = 0; y < faces.rows; ++y) {
    for (int x = 0; x < faces.cols; ++x) {
      const int object = faces(y, x) < 0 ? -1 : scene.faces[faces(y, x)].object;
      if (object < 0) continue;
      boxes[object].extend(Vec2(x, y));
      ++areas[object];
    }
  }
  std::vector<Detection> detections;
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    const double area = areas[i] / (kMinArea * static_cast<double>(faces.total()));
    if (area < 1 || random.chance(noise * kMissRate)) continue;
    const Vec2 sigma = noise * kJitter * boxes[i].sizes();
    for (Vec2* corner : {&boxes[i].min(), &boxes[i].max()}) {
      *corner += Vec2{random.normal(sigma.x()), random.normal(sigma.y())};
    }
    const Class& truth = class_named(scene.objects[i].class_name);
    const bool mistaken = random.chance(noise * kMistakeRate);
    const double score = (mistaken ? 0.6 : 0.9) - 0.3 / area + random.normal(0.05 * noise);
    detections.push_back(clipped(boxes[i], faces.size(), mistaken ? truth.mistaken_for : truth.name,
                                 std::clamp(score, 0.25, 0.99)));
  }
  if (random.chance(noise * kFalseAlarmRate)) {
    const Vec2 corner{random.uniform(0, 0.8 * faces.cols), random.uniform(0, 0.8 * faces.rows)};
    const Vec2 size = faces.rows * Vec2{random.uniform(0.05, 0.3), random.uniform(0.05, 0.3)};
    const std::string_view name = kClasses[random.below(kClasses.size())].name;
    detections.push_back(
        clipped({corner, corner + size}, faces.size(), name, random.uniform(0.25, 0.6)));
  }
  return detections;
}

}  // namespace sigmaslam::sim
