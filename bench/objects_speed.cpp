// The default object mapper's CPU time for one frame, with embeddings of 128 numbers.

#include <fmt/format.h>

#include <ctime>

#include "base/random.h"
#include "objects/look.h"
#include "objects/mapper.h"

namespace sigmaslam {
namespace {

constexpr int kRow = 20;          // objects
constexpr double kSpacing = 0.7;  // m
constexpr double kSigma = 0.02;   // m
constexpr int kFrames = 2000;

/// One of an object's three sides, with noise.
LookVector look_of(int object, Random& random) {
  constexpr int kLength = 128;
  static const std::vector<float> noise = [] {
    Random draws(2);
    std::vector<float> values(1 << 20);
    for (float& value : values) value = static_cast<float>(draws.normal());
    return values;
  }();
  const auto draw = [](std::int64_t seed) {
    return Eigen::Map<const Eigen::VectorXf>(&noise[seed * 131 % (noise.size() - kLength)],
                                             kLength);
  };
  const Eigen::VectorXf values = draw(object) + 0.7F * draw(30'000 + 3 * object + random.below(3)) +
                                 0.2F * draw(random.below(1 << 20));
  return look_of_embedding({values.data(), kLength});
}

ObservationFrame frame_of(int index, int first_object, int count, Random& random) {
  ObservationFrame frame{.stamp = index * 100 * kMillisecond,
                         .camera = Vec3(std::sin(0.02 * index), -3, 1)};
  for (int object = first_object; object < first_object + count; ++object) {
    const int row = object / kRow;
    const Vec3 noise{random.normal(kSigma), random.normal(kSigma), random.normal(kSigma)};
    frame.observations.push_back({kSpacing * Vec3(object % kRow, row, 0) + noise,
                                  kSigma * kSigma * Mat3::Identity(),
                                  fmt::format("class {}", object % 3), 0.8});
    frame.observations.back().look = look_of(object, random);
  }
  return frame;
}

void time_updates(int detections, int objects) {
  Random random(1);
  const std::unique_ptr<Mapper> mapper = make_mapper({}, Expiry::kAll);
  int index = 0;
  // A look at the first objects' neighbours as well, so that they are not taken for them.
  for (int first = 0; first < objects; first += 100) {
    for (int look = 0; look < 6; ++look) {
      mapper->update(frame_of(index++, first, std::min(200, objects - first), random));
    }
  }
  std::vector<ObservationFrame> frames(kFrames);
  for (ObservationFrame& frame : frames) frame = frame_of(index++, 0, detections, random);

  const std::clock_t start = std::clock();
  for (const ObservationFrame& frame : frames) mapper->update(frame);
  const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  fmt::println("{} detections, {} objects: {:.3f} ms a frame", detections, mapper->objects().size(),
               1000 * seconds / kFrames);
}

}  // namespace
}  // namespace sigmaslam

int main() {
  sigmaslam::time_updates(6, 6);
  sigmaslam::time_updates(50, 200);
  sigmaslam::time_updates(50, 20'000);
}
