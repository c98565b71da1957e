#pragma once

#include <span>
#include <vector>

#include "data/constraint.h"
#include "objects/match.h"
#include "objects/track_table.h"

/// Each glimpse is a max-mixture factor between its keyframe and the objects that it may show, with
/// the association probabilities for weights, and a null component for none of them.
namespace sigmaslam {

/// Solves for the objects, with the keyframes held. Each glimpse that has shifted against its
/// object goes to its dominant component, and the objects are fitted again. Gives those that were.
std::vector<Track*> refine_objects(TrackTable& tracks);

/// What the frame's matches say of its keyframe against older ones that saw the same objects from
/// the same side. Call it before the matches are applied. Each old glimpse serves once.
std::vector<Constraint> constrain_keyframes(std::span<const ObjectMatch> matches,
                                            const ObservationFrame& frame);

}  // namespace sigmaslam
