#pragma once

#include <span>

namespace sigmaslam {

/// Replaces each position by the row's value there, linearly interpolated. Positions beyond the
/// row count as its ends.
void sample_row(std::span<const float> row, std::span<float> positions);

}  // namespace sigmaslam
