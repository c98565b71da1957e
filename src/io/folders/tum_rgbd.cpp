#include "io/files.h"
#include "io/folders/folders.h"

namespace sigmaslam {

std::optional<Sensors> open_tum_rgbd(const RecordingRequest& request, const Calibration& given) {
  constexpr double kDepthScale = 5000;
  const std::filesystem::path& root = request.path;
  const auto colour = find_entry(root, "rgb.txt");
  const auto depth = find_entry(root, "depth.txt");
  if (!colour && !depth) return std::nullopt;
  if (!colour || !depth) throw InputError(root / (colour ? "depth.txt" : "rgb.txt"), "is missing");

  Sensors sensors{.format = "TUM RGB-D"};
  const auto read_own = [&] {
    const auto file = find_entry(root, "camera_info.yaml");
    return file ? read_calibration({&*file, 1}) : Calibration();
  };
  Calibration calibration = calibrate(given, read_own, sensors);
  if (calibration.cameras.empty()) {
    throw InputError(
        root,
        "a TUM RGB-D folder holds no calibration. Pass the colour camera's with "
        "--calib FILE (ROS camera_info or Kalibr), or save it here as camera_info.yaml");
  }
  calibration.cameras.resize(1);
  calibration.cameras[0].body_from_camera = Pose();
  set_rig(sensors, calibration, std::nullopt);
  sensors.cameras.push_back(list_images(*colour, root, parse_seconds));
  sensors.depth = {list_images(*depth, root, parse_seconds), kDepthScale};
  sensors.frame_count = count_rows(*colour);
  return sensors;
}

}  // namespace sigmaslam
