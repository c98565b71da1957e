// The three containers, and through them the choice of topics, tf and the streams.

#include "harness.h"

using namespace sigmaslam;

void fuzz_one(std::string_view input) {
  const std::filesystem::path file = scratch() / "input.bag";
  write_file(file, input);
  const auto recording = open_recording({file});
  read_through(*recording);
  read_poses(file, *recording, {});
}
