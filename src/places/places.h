#pragma once

#include <optional>
#include <span>

#include "places/descriptor_index.h"
#include "places/place.h"

namespace sigmaslam {

struct Recognition {
  const Place* place = nullptr;
  PlaceMatch match;

  [[nodiscard]] Pose map_from_body(const KeyframePoses& poses) const {
    return poses.at(place->keyframe) * match.place_from_body;
  }

  [[nodiscard]] KeyframeLink loop_from(KeyframeId keyframe) const {
    return {keyframe, place->keyframe, match.place_from_body, match.covariance};
  }
};

/// How hard to look for candidates.
struct Retrieval {
  std::size_t most = 3;
  int fewest_votes = 8;
  int largest_distance = 48;  // bits
};

/// Holds places, of any rigs, and finds them in later pictures.
class Places {
 public:
  void add(Place place);

  [[nodiscard]] const std::vector<Place>& all() const { return places_; }

  /// For a better range.
  [[nodiscard]] Place::Point& point(int place, int index) { return places_[place].points[index]; }

  /// At the scale of each kind of camera that has made places.
  [[nodiscard]] std::vector<Feature> features_of(const Glance& glance) const;

  /// The places that look most like `features`, the best first. `is_wanted` follows all().
  [[nodiscard]] std::vector<const Place*> candidates(std::span<const Feature> features,
                                                     const std::vector<bool>& is_wanted,
                                                     const Retrieval& retrieval = {}) const;

  // The last two look only among the places whose keyframes have `poses`, as those of a map do.

  /// A clear match with one of the places that show most of what is seen from `map_from_body`.
  [[nodiscard]] std::optional<Recognition> find_near(const Glance& glance,
                                                     const Pose& map_from_body,
                                                     const KeyframePoses& poses) const;

  /// For when it is not known where the glance is: the best match, if it is clear, and if none
  /// nearly as good puts the glance elsewhere. A `guess` adds what find_near() makes of it.
  [[nodiscard]] std::optional<Recognition> recognise(const Glance& glance,
                                                     std::span<const Feature> features,
                                                     const KeyframePoses& poses,
                                                     const std::optional<Pose>& guess = {}) const;

 private:
  std::vector<Place> places_;
  DescriptorIndex index_;
  std::vector<int> place_of_entry_;
  std::vector<double> focal_lengths_;  // of the places' cameras, without near repeats
};

}  // namespace sigmaslam
