// KITTI's odometry sequences and raw drives. Of the two stereo pairs the grey one comes first.

#include <algorithm>
#include <chrono>
#include <map>

#include "io/calibration/fields.h"
#include "io/folders/folders.h"
#include "io/image_file.h"
#include "io/table_reader.h"
#include "io/text.h"

namespace sigmaslam {
namespace {

namespace fs = std::filesystem;

using ParseTime = std::optional<Stamp> (*)(const TableReader&);

/// Rows of `name: numbers`.
class CalibrationTable {
 public:
  explicit CalibrationTable(fs::path file) : file_(std::move(file)) {
    for (TableReader table(file_); table.next();) {
      const std::string_view name = table.fields()[0];
      std::vector<double>& values = rows_[std::string(name.substr(0, name.find(':')))];
      for (std::size_t i = 1; table.number(i); ++i) values.push_back(*table.number(i));
    }
  }

  template <int Rows, int Columns>
  [[nodiscard]] Mat<Rows, Columns> get(const std::string& name) const {
    const auto row = rows_.find(name);
    if (row == rows_.end() || row->second.size() != static_cast<std::size_t>(Rows) * Columns) {
      throw InputError(
          fmt::format("the field {} is missing or lacks its {} numbers", name, Rows * Columns));
    }
    return Eigen::Map<const Mat<Columns, Rows>>(row->second.data()).transpose();
  }

  [[nodiscard]] Pose transform(const std::string& suffix) const {
    return {checked_rotation(get<3, 3>("R" + suffix)), checked_position(get<3, 1>("T" + suffix))};
  }

  /// Gives what `make` gives, and names this file in what it throws.
  template <class Make>
  [[nodiscard]] auto use(const Make& make) const {
    try {
      return make(*this);
    } catch (const InputError& error) {
      throw InputError(file_, error.what());
    }
  }

 private:
  fs::path file_;
  std::map<std::string, std::vector<double>> rows_;
};

Pinhole pinhole_of(const Mat3& k, const cv::Size& size) {
  return {size.width, size.height, k(0, 0), k(1, 1), k(0, 2), k(1, 2)};
}

/// P = K [I | -position], in the rectified frame of camera 0.
CalibratedCamera rectified_camera(const Mat<3, 4>& p, const cv::Size& size) {
  const Camera model = make_camera(pinhole_of(p.leftCols<3>(), size));
  const Vec3 position = -p.leftCols<3>().triangularView<Eigen::Upper>().solve(p.col(3));
  return {.model = model, .body_from_camera = Pose(Rotation(), checked_position(position))};
}

std::optional<Stamp> parse_elapsed(const TableReader& row) {
  return parse_seconds(row.fields()[0]);
}

/// "2011-09-26 13:02:25.964389445", taken as UTC.
std::optional<Stamp> parse_date(const TableReader& row) {
  const auto& fields = row.fields();
  if (fields.size() != 2 || fields[0].size() != 10 || fields[1].size() < 8) return std::nullopt;
  const auto year = parse_number<int>(fields[0].substr(0, 4));
  const auto month = parse_number<unsigned>(fields[0].substr(5, 2));
  const auto day = parse_number<unsigned>(fields[0].substr(8, 2));
  const auto hours = parse_number<int>(fields[1].substr(0, 2));
  const auto minutes = parse_number<int>(fields[1].substr(3, 2));
  const auto seconds = parse_seconds(fields[1].substr(6));
  if (!year || !month || !day || !hours || !minutes || !seconds) return std::nullopt;
  namespace chrono = std::chrono;
  const chrono::year_month_day date{chrono::year(*year), chrono::month(*month), chrono::day(*day)};
  if (!date.ok() || *year < 1970 || *year > 2200 || std::abs(*seconds) > 61 * kSecond)
    return std::nullopt;
  const Stamp days = chrono::sys_days(date).time_since_epoch().count();
  return ((days * 24 + *hours) * 60 + *minutes) * 60 * kSecond + *seconds;
}

/// Row n of `times` belongs to the file with the number n in `folder`.
template <class Value, class Make>
Source<Value> numbered_files(const fs::path& times, ParseTime parse_time, const fs::path& folder,
                             Make make) {
  const std::vector<fs::path> files = list_folder(folder);
  if (files.empty()) throw InputError(folder, "is missing or empty");
  const std::size_t digits = files[0].stem().native().size();
  auto read = [=, rows = std::make_shared<TableReader>(times),
               extension = files[0].extension().string(),
               index = std::make_shared<std::size_t>()]() -> std::optional<Reading<Value>> {
    if (!rows->next_data()) return std::nullopt;
    const fs::path file = folder / fmt::format("{:0{}}{}", (*index)++, digits, extension);
    const auto stamp = parse_time(*rows);
    if (!stamp) return Reading<Value>{rows->line(), {}, excerpt(rows->row()) + " is not a time"};
    return make(rows->line(), *stamp, file);
  };
  return {times.string(), "line", read};
}

Reading<StoredImage> image_reading(std::size_t line, Stamp stamp, const fs::path& file) {
  return {line, stored_file(stamp, file)};
}

/// Takes ax, ay, az and wx, wy, wz. The other columns are the GPS's solution, which is the truth.
Reading<ImuSample> oxts_reading(std::size_t line, Stamp stamp, const fs::path& file) {
  constexpr std::size_t kAccel = 11;
  constexpr std::size_t kGyro = 17;
  try {
    TableReader table(file);
    table.next();
    const auto vector = [&](std::size_t first) {
      const auto at = [&](std::size_t i) { return table.number(first + i).value_or(NAN); };
      return Vec3(at(0), at(1), at(2));
    };
    return checked_sample(line, {stamp, vector(kGyro), vector(kAccel)});
  } catch (const InputError& error) {
    return {.number = line, .fault = error.what()};
  }
}

/// The numbers and folders of the first pair of which the left camera is there.
std::map<int, fs::path> camera_folders(const fs::path& root, int digits) {
  std::map<int, fs::path> folders;
  for (int i = 0; i < 4 && (i != 2 || folders.empty()); ++i) {
    const auto folder = find_entry(root, fmt::format("image_{:0{}}", i, digits));
    if (folder && (i % 2 == 0 || !folders.empty())) folders[i] = *folder;
  }
  return folders;
}

/// Sizes differ between sequences, and the odometry files do not state them.
cv::Size image_size(const fs::path& folder) {
  const std::vector<fs::path> files = list_folder(folder);
  if (files.empty()) throw InputError(folder, "is missing or empty");
  try {
    return read_image(files.front()).size();
  } catch (const InputError&) {
    return read_image(files.back()).size();
  }
}

Calibration read_raw_calibration(const fs::path& root, const std::map<int, fs::path>& folders) {
  const fs::path day = find_entry(root, "calib_cam_to_cam.txt") ? root : root / "..";
  const auto read_transform = [&](std::string_view name) {
    return CalibrationTable(entry(day, name)).use([](const auto& table) {
      return table.transform("");
    });
  };
  Calibration calibration;
  Pose body_from_first;  // camera 0, unrectified
  if (find_entry(day, "calib_imu_to_velo.txt")) {
    body_from_first =
        (read_transform("calib_velo_to_cam.txt") * read_transform("calib_imu_to_velo.txt"))
            .inverse();
    calibration.body_from_imu = Pose();
  }
  const CalibrationTable cameras(entry(day, "calib_cam_to_cam.txt"));
  for (const auto& [number, folder] : folders) {
    const cv::Size size = image_size(entry(folder, "data"));
    const std::string id = fmt::format("_{:02}", number);
    calibration.cameras.push_back(cameras.use([&](const CalibrationTable& table) {
      if (table.get<2, 1>("S" + id) == Vec2(size.width, size.height)) {  // an unrectified drive
        const Mat<5, 1> d = table.get<5, 1>("D" + id);
        const Pinhole pinhole = pinhole_of(table.get<3, 3>("K" + id), size);
        return CalibratedCamera{"", make_camera(pinhole, Lens::kRadialTangential, {d.data(), 5}),
                                body_from_first * table.transform(id).inverse()};
      }
      CalibratedCamera camera = rectified_camera(table.get<3, 4>("P_rect" + id), size);
      const Pose rectified_from_first(checked_rotation(table.get<3, 3>("R_rect_00")), Vec3::Zero());
      camera.body_from_camera =
          body_from_first * rectified_from_first.inverse() * *camera.body_from_camera;
      return camera;
    }));
  }
  return calibration;
}

/// Keeps as many cameras as both the calibration and the folders have, under the folders' names.
void match_folders(Calibration& calibration, std::map<int, fs::path>& folders) {
  while (folders.size() > calibration.cameras.size()) folders.erase(std::prev(folders.end()));
  calibration.cameras.resize(folders.size());
  auto camera = calibration.cameras.begin();
  for (const auto& [number, folder] : folders) (camera++)->name = folder.filename().string();
}

}  // namespace

std::optional<Sensors> open_kitti_odometry(const RecordingRequest& request,
                                           const Calibration& given) {
  std::map<int, fs::path> folders = camera_folders(request.path, 1);
  if (folders.empty()) return std::nullopt;
  const auto read_own = [&] {
    const CalibrationTable cameras(entry(request.path, "calib.txt"));
    Calibration own;
    for (const auto& [number, folder] : folders) {
      const cv::Size size = image_size(folder);
      own.cameras.push_back(
          cameras.use([&, name = fmt::format("P{}", number)](const CalibrationTable& table) {
            return rectified_camera(table.get<3, 4>(name), size);
          }));
    }
    return own;
  };
  Sensors sensors{.format = "KITTI odometry"};
  Calibration calibration = calibrate(given, read_own, sensors);
  match_folders(calibration, folders);
  set_rig(sensors, calibration, std::nullopt);
  const fs::path times = entry(request.path, "times.txt");
  for (const auto& [number, folder] : folders) {
    sensors.cameras.push_back(
        numbered_files<StoredImage>(times, parse_elapsed, folder, image_reading));
  }
  sensors.frame_count = count_rows(times);
  return sensors;
}

std::optional<Sensors> open_kitti_raw(const RecordingRequest& request, const Calibration& given) {
  std::map<int, fs::path> folders = camera_folders(request.path, 2);
  if (folders.empty()) return std::nullopt;
  Sensors sensors{.format = "KITTI raw"};
  Calibration calibration =
      calibrate(given, [&] { return read_raw_calibration(request.path, folders); }, sensors);
  match_folders(calibration, folders);
  for (const auto& [number, folder] : folders) {
    sensors.cameras.push_back(numbered_files<StoredImage>(
        entry(folder, "timestamps.txt"), parse_date, entry(folder, "data"), image_reading));
  }
  sensors.frame_count = count_rows(sensors.cameras[0].name);

  std::optional<Source<ImuSample>> imu;
  const auto oxts = find_entry(request.path, "oxts");
  if (oxts && request.options.imu != InputOptions::kNone) {
    const fs::path times = entry(*oxts, "timestamps.txt");
    if (count_rows(times) > 2 * *sensors.frame_count) {
      imu = numbered_files<ImuSample>(times, parse_date, entry(*oxts, "data"), oxts_reading);
    } else {
      sensors.warnings.push_back(
          oxts->string() +
          " is not used: one sample a frame is too few. An unsynced drive has ten");
    }
  }
  set_rig(sensors, calibration, std::move(imu));
  return sensors;
}

}  // namespace sigmaslam
