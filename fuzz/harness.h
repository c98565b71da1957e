#pragma once

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <string_view>

#include "io/files.h"
#include "io/recording.h"

/// The property of every target: any input gives a result that keeps its promises, or InputError.
void fuzz_one(std::string_view input);

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {  // NOLINT
  try {
    fuzz_one({reinterpret_cast<const char*>(data), size});
  } catch (const sigmaslam::InputError&) {
    return 0;
  }
  return 0;
}

namespace sigmaslam {

/// What make_corpus.py wrote: whole recordings, of which a target replaces one file.
inline std::filesystem::path scratch() { return std::getenv("FUZZ_SCRATCH"); }

inline void read_through(Recording& recording) {
  Stamp last = 0;
  while (const auto item = recording.next()) {
    const Stamp stamp = std::visit([](const auto& value) { return value.stamp; }, *item);
    if (stamp < last) std::abort();
    last = stamp;
    try {
      if (const auto* frame = std::get_if<PendingFrame>(&*item)) frame->decode(true);
    } catch (const InputError&) {
      continue;
    }
  }
}

}  // namespace sigmaslam
