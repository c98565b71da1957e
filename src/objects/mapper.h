#pragma once

#include <memory>
#include <vector>

#include "data/constraint.h"
#include "data/map_object.h"
#include "objects/object_options.h"
#include "objects/observation.h"
#include "objects/stored_objects.h"

namespace sigmaslam {

/// Matches observations with objects and fuses them.
class Mapper {
 public:
  virtual ~Mapper() = default;

  /// Gives an association for each observation. Stamps must not fall, and covariances must be
  /// positive definite.
  virtual std::vector<Association> update(const ObservationFrame& frame) = 0;

  /// Objects whose keyframe is not listed stay where they are.
  virtual void move_anchors(const KeyframePoses& poses) = 0;

  /// In order of ids, tentative ones too.
  [[nodiscard]] virtual std::vector<MapObject> objects() const = 0;

  /// What the updates since the last call say of the keyframes, with `objects.couple`.
  virtual std::vector<Constraint> take_constraints() { return {}; }

  /// Those that were ever confirmed, without the list of runs. Observations must have had surfaces.
  [[nodiscard]] virtual StoredObjects store() const = 0;

  /// Puts `stored` in the place of all objects. What is observed from now on is of `run`.
  virtual void load(StoredObjects stored, RunId run) = 0;
};

/// The paper's methods drop an object 20 s after its last detection, confirmed or not.
enum class Expiry { kAll, kTentativeOnly };

std::unique_ptr<Mapper> make_mapper(const ObjectOptions& options, Expiry expiry);

}  // namespace sigmaslam
