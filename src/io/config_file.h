#pragma once

#include <filesystem>

#include "base/options.h"

namespace sigmaslam {

/// Sets options from a YAML file of nested sections, of dotted keys, or of both.
/// Throws InputError, with the line, for an unknown key or a value that is not allowed.
void load_config(const std::filesystem::path& file, const OptionTable& table);

}  // namespace sigmaslam
