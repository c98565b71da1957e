#pragma once

#include <filesystem>
#include <functional>

#include "store/stored_map.h"

namespace sigmaslam {

/// Its keyframes get the ids up to -1, so that those of a run can follow. Throws InputError for a
/// file that is no map, cut short, damaged, or of a newer version.
StoredMap read_map(const std::filesystem::path& file);

/// Replaces the file in one step, once the new one is on the disk. Throws InputError for a place
/// that cannot be written, and std::system_error for a full disk; the old file then stays.
/// `before_replacing` is called when nothing else is left to write.
void write_map(const std::filesystem::path& file, const StoredMap& map,
               const std::function<void()>& before_replacing = {});

}  // namespace sigmaslam
