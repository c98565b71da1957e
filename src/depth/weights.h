#pragma once

#include <string_view>

namespace sigmaslam {

/// The files of weights/. They are compiled in, so that no installation can lose them.
std::string_view stereo_weights();
std::string_view multi_view_weights();

}  // namespace sigmaslam
