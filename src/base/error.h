#pragma once

#include <fmt/format.h>

#include <filesystem>
#include <stdexcept>
#include <string_view>

namespace sigmaslam {

/// Something that the user gave us is wrong. The message names the cause and, if known, the fix.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;

  InputError(const std::filesystem::path& file, std::string_view cause)
      : std::runtime_error(fmt::format("{}: {}", file.string(), cause)) {}

  InputError(const std::filesystem::path& file, std::size_t line, std::string_view cause)
      : std::runtime_error(fmt::format("{}, line {}: {}", file.string(), line, cause)) {}
};

}  // namespace sigmaslam
