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

/// The same from a pose that is right to within a few pixels, and so without descriptors.
std::optional<PlaceMatch> verify_place(const Place& place, const Glance& glance,
                                       const Pose& place_from_body);

/// About how many of the place's landmarks a glance at that pose could find.
double expected_sightings(const Place& place, const Glance& glance, const Pose& place_from_body);

}  // namespace sigmaslam
