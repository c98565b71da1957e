#pragma once

#include <cstddef>
#include <functional>

namespace sigmaslam {

/// Calls `work` for each index below `count`, shared with one more thread if one is free. For work
/// of about a millisecond: more threads would spin for longer than they help.
void for_each_index(std::size_t count, const std::function<void(std::size_t)>& work);

}  // namespace sigmaslam
