#pragma once

#include <filesystem>
#include <optional>

#include "io/stream/sensors.h"

namespace sigmaslam {

/// Each gives nothing if the folder is not of its kind. `given` is what --calib says.
std::optional<Sensors> open_euroc(const RecordingRequest& request, const Calibration& given);
std::optional<Sensors> open_tum_rgbd(const RecordingRequest& request, const Calibration& given);
std::optional<Sensors> open_kitti_odometry(const RecordingRequest& request,
                                           const Calibration& given);
std::optional<Sensors> open_kitti_raw(const RecordingRequest& request, const Calibration& given);

/// A file that must be in the folder, in any case of letters; opening it says so if it is not.
std::filesystem::path entry(const std::filesystem::path& folder, std::string_view name);

/// An image in a file of its own.
StoredImage stored_file(Stamp stamp, const std::filesystem::path& file);

/// The images that a table of `stamp, file name` rows lists, with names relative to `folder`.
Source<StoredImage> list_images(const std::filesystem::path& table,
                                const std::filesystem::path& folder,
                                std::optional<Stamp> (*parse_stamp)(std::string_view));

std::size_t count_rows(const std::filesystem::path& table);

}  // namespace sigmaslam
