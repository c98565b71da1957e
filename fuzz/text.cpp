// Every text format. The first byte picks the file that the rest replaces.

#include <array>

#include "harness.h"
#include "io/class_names.h"
#include "io/config_file.h"
#include "io/ply.h"
#include "io/trajectory_file.h"

using namespace sigmaslam;

namespace {

constexpr std::array kFiles{"euroc/mav0/cam0/data.csv",
                            "euroc/mav0/cam1/sensor.yaml",
                            "euroc/mav0/imu0/data.csv",
                            "euroc/mav0/imu0/sensor.yaml",
                            "tum/depth.txt",
                            "tum/camera_info.yaml",
                            "tum/detections.json",
                            "odometry/calib.txt",
                            "odometry/times.txt",
                            "raw/calib_cam_to_cam.txt",
                            "raw/oxts/timestamps.txt",
                            "raw/oxts/data/0000000001.txt",
                            "euroc/calibration.yaml",
                            "poses.txt",
                            "config.yaml",
                            "classes.txt",
                            "mesh.ply"};

void use(const std::filesystem::path& file, std::string_view name) {
  RecordingRequest request{scratch() / name.substr(0, name.find('/'))};
  if (name == "poses.txt") {
    read_trajectory(file);
  } else if (name == "mesh.ply") {
    read_ply(file);
  } else if (name == "classes.txt") {
    std::ignore = ClassNames(file);
  } else if (name == "config.yaml") {
    OptionTable table;
    table.add_section("input", request.options);
    load_config(file, table);
  } else {
    if (name.ends_with("calibration.yaml")) request.calibration = {file};
    if (name.ends_with(".json")) request.detections = file;
    read_through(*open_recording(request));
  }
}

}  // namespace

void fuzz_one(std::string_view input) {
  if (input.empty()) return;
  const std::string_view name = kFiles[static_cast<unsigned char>(input[0]) % kFiles.size()];
  const std::filesystem::path file = scratch() / name;
  const std::string clean = read_file(file);
  write_file(file, input.substr(1));
  try {
    use(file, name);
  } catch (const InputError&) {
    write_file(file, clean);
    throw;
  }
  write_file(file, clean);
}
