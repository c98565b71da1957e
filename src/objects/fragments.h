#pragma once

#include "objects/stored_objects.h"

namespace sigmaslam {

/// With hindsight, an object that was seen little often proves to come from a well-seen one. If it
/// lies in or round one of its class, as a couch's corner does, it becomes part of that. If its
/// boxes showed one, but took their depth from what stood before or behind it, it goes.
StoredObjects without_fragments(StoredObjects stored);

}  // namespace sigmaslam
