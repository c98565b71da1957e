#pragma once

#include "depth/disparity.h"

namespace sigmaslam {

/// Guesses the unknown pixels from the ends of their gap along the row, with a sigma to match. Most
/// gaps are background that the right camera cannot see, so the farther end is taken. A map is
/// better off without these guesses.
void fill_holes(Disparity& disparity);

}  // namespace sigmaslam
