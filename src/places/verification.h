#pragma once

#include <optional>
#include <span>

#include "places/place.h"

namespace sigmaslam {

/// Finds the pose of `glance` in `place`: roughly from descriptors, then exactly by aligning the
/// patch of every landmark that should be in view. Nothing unless enough of them are there.
/// The two may be of different rigs.
std::optional<PlaceMatch> verify_place(const Place& place, const Glance& glance,
                                       std::span<const Feature> features);

}  // namespace sigmaslam
