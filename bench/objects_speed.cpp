// The default object mapper's CPU time for one frame.

#include <fmt/format.h>

#include <ctime>

#include "base/random.h"
#include "objects/mapper.h"

namespace sigmaslam {
namespace {

constexpr int kRow = 20;          // objects
constexpr double kSpacing = 0.7;  // m
constexpr double kSigma = 0.02;   // m
constexpr int kFrames = 2000;

ObservationFrame frame_of(int index, int first_object, int count, Random& random) {
  ObservationFrame frame{.stamp = index * 100 * kMillisecond,
                         .camera = Vec3(std::sin(0.02 * index), -3, 1)};
  for (int object = first_object; object < first_object + count; ++object) {
    const int row = object / kRow;
    const Vec3 noise{random.normal(kSigma), random.normal(kSigma), random.normal(kSigma)};
    frame.observations.push_back({kSpacing * Vec3(object % kRow, row, 0) + noise,
                                  kSigma * kSigma * Mat3::Identity(),
                                  fmt::format("class {}", object % 3), 0.8});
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
