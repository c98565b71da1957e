#include <tbb/task_arena.h>

#include <memory>

#include "base/error.h"
#include "commands.h"
#include "io/calibration.h"
#include "sim/recording_writer.h"

namespace sigmaslam::cli {
namespace {

struct SimulateArguments {
  std::filesystem::path out;
  std::optional<int> seed;
  std::optional<int> threads;
  std::vector<std::filesystem::path> calibration;
  std::vector<std::string> settings;
};

std::optional<Rig> calibrated_rig(const std::vector<std::filesystem::path>& files) {
  if (files.empty()) return std::nullopt;
  Rig rig = make_rig(read_calibration(files), true);
  if (rig.cameras.empty()) {
    throw InputError(files[0], "describes no camera; add a --calib that does");
  }
  return rig;
}

int simulate(const SimulateArguments& arguments) {
  SimOptions options;
  OptionTable table;
  table.add_section("sim", options);
  for (const std::string& setting : arguments.settings) table.set(setting);
  if (arguments.seed) table.set("sim.seed", std::to_string(*arguments.seed));
  if (arguments.threads.value_or(1) < 1) throw InputError("--threads must be 1 or more");

  const int cores = tbb::this_task_arena::max_concurrency();
  tbb::task_arena(std::min(arguments.threads.value_or(cores), cores)).execute([&] {
    const Simulation simulation(options, calibrated_rig(arguments.calibration));
    write_recording(simulation, arguments.out);
    fmt::println("Wrote {} frames, {} IMU samples and their truth to {}",
                 simulation.frame_stamps().size(), simulation.imu_samples().size(),
                 arguments.out.string());
  });
  return 0;
}

}  // namespace

Command simulate_command() {
  const auto a = std::make_shared<SimulateArguments>();
  return {.name = "simulate",
          .help = "Make a synthetic recording with its truth",
          .arguments = {{"--out", &a->out, "The recording's folder", true},
                        {"--seed", &a->seed, "The value of sim.seed"},
                        {"--calib", &a->calibration, "Simulate this rig instead of a built-in one"},
                        {"--set", &a->settings, "KEY=VALUE, for a key under sim."},
                        {"--threads", &a->threads, "All cores by default; the result is the same"}},
          .run = [a] { return simulate(*a); }};
}

}  // namespace sigmaslam::cli
