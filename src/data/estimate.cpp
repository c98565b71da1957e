#include "data/estimate.h"

#include <array>

namespace sigmaslam {

std::string_view status_name(TrackingStatus status) {
  constexpr std::array<std::string_view, 4> kNames{"initialising", "tracking", "imu_only", "lost"};
  return kNames.at(static_cast<std::size_t>(status));
}

}  // namespace sigmaslam
