#pragma once

#include "objects/landmark.h"
#include "objects/mapper.h"

namespace sigmaslam {

/// The paper's four methods: a hard gate within a class, one-to-one assignment, and fusion in
/// information form, with or without a discount for repeated views.
class GatedMapper final : public Mapper {
 public:
  GatedMapper(const ObjectOptions& options, Expiry expiry);

  std::vector<Association> update(const ObservationFrame& frame) override;
  void move_anchors(const KeyframePoses& poses) override;
  [[nodiscard]] std::vector<MapObject> objects() const override;
  [[nodiscard]] StoredObjects store() const override;
  void load(StoredObjects stored, RunId run) override;

 private:
  struct Track {
    ObjectLandmark landmark;
    Vec3 mean;
    Mat3 covariance;
  };

  [[nodiscard]] MapObject describe(const Track& track) const;
  [[nodiscard]] bool is_confirmed(const Track& track) const;
  [[nodiscard]] double cost(const Observation& observation, const Track& track) const;
  void fuse(const Observation& observation, const ObservationFrame& frame, Track& track) const;

  ObjectOptions options_;
  Expiry expiry_;
  bool euclidean_;
  bool correlated_;
  std::vector<Track> tracks_;
  ObjectId next_id_ = 0;
  RunId run_ = kUnnamedRun;
};

}  // namespace sigmaslam
