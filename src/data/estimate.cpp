#include "data/estimate.h"

#include <array>

namespace sigmaslam {

std::string_view status_name(TrackingStatus status) {
  constexpr std::array<std::string_view, 5> kNames{"initialising", "tracking", "imu_only", "lost",
                                                   "relocalising"};
  return kNames.at(static_cast<std::size_t>(status));
}

}  // namespace sigmaslam
