#include "eval/trajectory_truth.h"

#include "base/error.h"
#include "io/trajectory_file.h"

namespace sigmaslam {

Trajectory read_true_trajectory(const std::filesystem::path& file_or_recording) {
  if (!std::filesystem::is_directory(file_or_recording)) return read_trajectory(file_or_recording);
  for (const char* name : {"mav0/state_groundtruth_estimate0/data.csv",
                           "state_groundtruth_estimate0/data.csv", "groundtruth.txt"}) {
    if (std::filesystem::exists(file_or_recording / name)) {
      return read_trajectory(file_or_recording / name);
    }
  }
  throw InputError(file_or_recording,
                   "holds neither state_groundtruth_estimate0/data.csv nor groundtruth.txt; name "
                   "the file of true poses");
}

}  // namespace sigmaslam
