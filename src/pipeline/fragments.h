#pragma once

#include "io/map_part.h"

namespace sigmaslam {

/// The objects of merged maps, in which each that was seen little has become part of a well-seen
/// one of its class that it lies in or round. Pairing goes by centres and is one to one, so it
/// leaves one robot's corner of a couch beside another's whole couch.
MapPart without_fragments(const MapPart& objects, const KeyframePoses& poses);

}  // namespace sigmaslam
