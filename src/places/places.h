#pragma once

#include <optional>
#include <span>

#include "data/frame.h"
#include "places/descriptor_index.h"
#include "places/place.h"

namespace sigmaslam {

/// Remembers keyframes as places, and recognises them in later ones.
class Places {
 public:
  explicit Places(const Rig& rig);

  [[nodiscard]] Glance glance_at(const KeyframeRecord& record, const Frame& frame) const;

  /// The record's landmarks whose range is known well enough to find a pose by.
  [[nodiscard]] std::vector<Place::Point> usable_points(const KeyframeRecord& record) const;

  /// Keyframes come in order of id.
  void add(KeyframeId keyframe, Glance glance, std::vector<Place::Point> points);

  [[nodiscard]] const std::vector<Place>& all() const { return places_; }

  [[nodiscard]] std::vector<Feature> features_of(const Glance& glance) const;

  /// The few places that look most like `features`, the best first. `is_wanted` follows all().
  [[nodiscard]] std::vector<const Place*> candidates(std::span<const Feature> features,
                                                     const std::vector<bool>& is_wanted) const;

  /// As verify_place(), with the sightings in the pixels of the whole pictures.
  [[nodiscard]] std::optional<PlaceMatch> verify(const Place& place, const Glance& glance,
                                                 std::span<const Feature> features) const;

 private:
  Mounting shrunk_;
  std::vector<int> halvings_;          // of each camera's pictures
  std::optional<int> second_of_pair_;  // it sees what the first does
  std::vector<Place> places_;
  DescriptorIndex index_;
  std::vector<int> place_of_entry_;
};

}  // namespace sigmaslam
