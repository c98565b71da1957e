#pragma once

#include <optional>
#include <span>

#include "places/descriptor_index.h"
#include "places/place.h"

namespace sigmaslam {

/// Finds the pose of `glance` in `place`: roughly from descriptors, then exactly by aligning the
/// patch of every landmark that should be in view. Nothing unless enough of them are there.
/// `mounting` gives the lenses of the shrunk pictures.
std::optional<PlaceMatch> verify_place(const Place& place, const DescriptorIndex& index,
                                       const Glance& glance, std::span<const Feature> features,
                                       Mounting mounting);

}  // namespace sigmaslam
