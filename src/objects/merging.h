#pragma once

#include "objects/stored_objects.h"

namespace sigmaslam {

/// The objects of two maps in one frame, each once. Those of `first` keep their ids. No run counts
/// twice, so a map adds nothing to itself or to one that descends from it.
StoredObjects merge_objects(StoredObjects first, StoredObjects second);

}  // namespace sigmaslam
