#pragma once

#include <memory>
#include <vector>

#include "data/map_object.h"
#include "objects/object_options.h"
#include "objects/observation.h"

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
};

/// The paper's methods drop an object 20 s after its last detection, confirmed or not.
enum class Expiry { kAll, kTentativeOnly };

std::unique_ptr<Mapper> make_mapper(const ObjectOptions& options, Expiry expiry);

}  // namespace sigmaslam
