// EuRoC's layout, which TUM-VI shares.

#include <fmt/ranges.h>

#include <algorithm>

#include "io/calibration/formats.h"
#include "io/folders/folders.h"
#include "io/table_reader.h"
#include "io/text.h"

namespace sigmaslam {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> camera_folders(const fs::path& root) {
  std::vector<std::string> names;
  for (const fs::path& folder : list_folder(root)) {
    const std::string name = folder.filename().string();
    if (lower_case(name).starts_with("cam") && parse_number<unsigned>(name.substr(3))) {
      names.push_back(name);
    }
  }
  return names;
}

Reading<ImuSample> parse_sample(const TableReader& row) {
  constexpr std::size_t kColumns = 7;
  const auto stamp = parse_nanoseconds(row.fields()[0]);
  std::array<double, kColumns> v{};
  bool good = stamp.has_value();
  for (std::size_t i = 1; i < kColumns && good; ++i) {
    const auto value = row.number(i);
    good = value.has_value();
    v[i] = value.value_or(0);
  }
  const bool accel_first =
      row.column_name(1).starts_with('a') && row.column_name(4).find_first_of("wg") == 0;
  if (accel_first) std::rotate(v.begin() + 1, v.begin() + 4, v.end());
  if (good) return checked_sample(row.line(), {*stamp, {v[1], v[2], v[3]}, {v[4], v[5], v[6]}});
  return {.number = row.line(),
          .fault = fmt::format("{} is not a stamp in nanoseconds and six finite numbers",
                               excerpt(row.row()))};
}

Source<ImuSample> read_imu(const fs::path& table) {
  if (!TableReader(table).next_data()) {
    throw InputError(table, "holds no samples; --set input.imu=none runs without the IMU");
  }
  return {table.string(), "line", [rows = std::make_shared<TableReader>(table)] {
            return rows->next_data() ? std::optional(parse_sample(*rows)) : std::nullopt;
          }};
}

Calibration own_calibration(const fs::path& root, const std::vector<std::string>& cameras,
                            const std::optional<fs::path>& imu) {
  if (!find_entry(root / cameras[0], "sensor.yaml")) {
    // TUM-VI keeps Kalibr's files beside mav0.
    std::vector<fs::path> files;
    for (const char* name : {"camchain.yaml", "imu_config.yaml"}) {
      if (const auto file = find_entry(root / ".." / "dso", name)) files.push_back(*file);
    }
    return read_calibration(files);
  }
  Calibration calibration;
  if (imu) calibration = read_kalibr(YamlField::load(entry(*imu, "sensor.yaml")));
  if (imu && !calibration.body_from_imu) calibration.body_from_imu = Pose();
  for (const std::string& name : cameras) {
    calibration.cameras.push_back(
        read_euroc_camera(YamlField::load(entry(root / name, "sensor.yaml"))));
    calibration.cameras.back().name = name;
  }
  return calibration;
}

/// Names each camera by its folder: in order if there are as many, else cam1 goes with cam1.
void match_folders(Calibration& calibration, const std::vector<std::string>& folders) {
  if (calibration.cameras.size() == folders.size()) {
    const auto is_folder = [&](const auto& camera) {
      return std::ranges::count(folders, camera.name) > 0;
    };
    const bool by_name = std::ranges::all_of(calibration.cameras, is_folder);
    for (std::size_t i = 0; i < folders.size() && !by_name; ++i)
      calibration.cameras[i].name = folders[i];
  }
  std::erase_if(calibration.cameras,
                [&](const auto& camera) { return std::ranges::count(folders, camera.name) == 0; });
}

}  // namespace

std::optional<Sensors> open_euroc(const RecordingRequest& request, const Calibration& given) {
  const fs::path root = find_entry(request.path, "mav0").value_or(request.path);
  const std::vector<std::string> present = camera_folders(root);
  if (present.empty()) return std::nullopt;
  std::vector<std::string> folders = split_list(request.options.cameras);
  if (folders.empty()) folders = present;
  for (const std::string& name : folders) {
    if (std::ranges::count(present, name) == 1) continue;
    throw InputError(root, fmt::format("input.cameras names {}, but the cameras here are {}",
                                       excerpt(name), fmt::join(present, ", ")));
  }
  std::optional<fs::path> imu = find_entry(root, "imu0");
  if (request.options.imu == InputOptions::kNone) imu.reset();

  Sensors sensors{.format = "EuRoC"};
  Calibration calibration =
      calibrate(given, [&] { return own_calibration(root, folders, imu); }, sensors);
  match_folders(calibration, folders);
  if (calibration.cameras.empty()) {
    throw InputError(root / folders[0] / "sensor.yaml",
                     "is missing, so the camera has no calibration. Pass one with --calib");
  }
  if (calibration.cameras.size() < folders.size()) {
    sensors.warnings.push_back(fmt::format("the calibration describes only {} of the cameras {}",
                                           calibration.cameras.size(), fmt::join(folders, ", ")));
  }
  set_rig(sensors, calibration,
          imu ? std::optional(read_imu(entry(*imu, "data.csv"))) : std::nullopt);
  for (const RigCamera& camera : sensors.rig.cameras) {
    const fs::path folder = root / camera.name;
    sensors.cameras.push_back(
        list_images(entry(folder, "data.csv"), entry(folder, "data"), parse_nanoseconds));
  }
  sensors.frame_count = count_rows(sensors.cameras[0].name);
  return sensors;
}

}  // namespace sigmaslam
