// Calls all of LiveSlam from many threads at once, for ThreadSanitizer. It maps a recording with
// detections, across a jump of the clock, and then extends the saved map with the same recording.
//   live_stress RECORDING SCRATCH
#include <atomic>
#include <functional>
#include <iostream>
#include <thread>

#include "sigmaslam/sigmaslam.h"

namespace {

using namespace sigmaslam;
using namespace std::chrono_literals;
using Steps = std::vector<Recording::Step>;

constexpr double kPatience = 600;  // s

/// Until it is destroyed. Calls are refused before the first pose and after the end.
std::jthread repeat(std::chrono::milliseconds pause, std::function<void()> call) {
  return std::jthread([pause, call = std::move(call)](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      try {
        call();
      } catch (const InputError&) {  // NOLINT(bugprone-empty-catch)
      }
      std::this_thread::sleep_for(pause);
    }
  });
}

/// Each sensor sends from a thread of its own.
void push(LiveSlam& slam, const Recording::Step& step) {
  const Frame& frame = step.frame;
  std::vector<std::jthread> sensors;
  sensors.emplace_back([&] {
    for (const ImuSample& sample : step.samples) slam.add(sample);
  });
  if (frame.detections)
    sensors.emplace_back([&] { slam.add_detections(frame.stamp, *frame.detections); });
  for (int camera = 0; camera < std::ssize(frame.images); ++camera)
    sensors.emplace_back(
        [&, camera] { slam.add_image(camera, frame.stamp, frame.images[camera]); });
}

/// At the pace of tracking, which a sanitizer makes slow.
void play(LiveSlam& slam, const Steps& steps) {
  for (const Recording::Step& step : steps) {
    const std::size_t strays = slam.diagnostics().stray_messages;
    push(slam, step);
    if (slam.diagnostics().stray_messages == strays) slam.next_estimate(kPatience);
    std::this_thread::sleep_for(20ms);  // for the threads of low priority
  }
}

void run(const Rig& rig, const Config& config, const Steps& steps, int rounds,
         const std::filesystem::path& out) {
  LiveSlam slam(rig, config);
  std::atomic<int> saves = 0;
  const auto plan = [&] {
    const Vec3 here = slam.predict().value_or(Estimate()).world_from_body.position;
    const Map map = slam.map();
    std::ignore = map.cast_ray(here, {1, 0, 0}, 5);
    std::ignore = map.sweep_sphere(here, {0, 0, 0}, 0.1);
  };
  const std::array askers{
      repeat(50ms, plan),
      repeat(70ms, plan),
      repeat(30ms, [&] { std::ignore = std::pair(slam.objects(), slam.associations()); }),
      repeat(100ms, [&] { std::ignore = std::pair(slam.trajectory(), slam.loops()); }),
      repeat(3s, [&] { std::ignore = slam.map().mesh(); }),
      repeat(2s, [&] {
        slam.save(out.string() + ".sigmap");
        ++saves;
      })};
  for (int round = 0; round < rounds; ++round) play(slam, steps);
  const Result result = slam.finish(out);
  std::cout << result.trajectory.size() << " poses, " << result.mesh.triangles.size()
            << " triangles, " << result.objects.size() << " objects, " << saves << " saves\n";
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw InputError("usage: live_stress RECORDING SCRATCH");
  const std::filesystem::path folder = argv[1];
  const std::filesystem::path scratch = argv[2];
  // ThreadSanitizer cannot see how TBB orders its threads.
  Recording recording({.path = folder, .detections = folder / "detections.json"}, {.threads = 1});
  Steps steps;
  while (auto step = recording.next()) steps.push_back(*std::move(step));
  std::filesystem::create_directories(scratch);
  run(recording.rig(), {}, steps, 2, scratch / "first");
  run(recording.rig(), {.map = scratch / "first" / "map.sigmap"}, steps, 1, scratch / "second");
} catch (const InputError& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
