#include "objects/matcher.h"

#include <ankerl/unordered_dense.h>

#include <algorithm>

#include "objects/graph_scorer.h"
#include "objects/joint_association.h"

namespace sigmaslam {
namespace {

// The Chinese-restaurant prior: an object draws an observation in proportion to its count, and
// "new or clutter" in proportion to the concentration, spread over a room.
constexpr int kMaxCount = 20;
constexpr double kConcentration = 0.5;
constexpr double kRoomVolume = 40;  // m^3

constexpr double kMinOdds = 1e-3;
constexpr double kMaxReach = 20;  // m
constexpr double kMinChosenProbability = 0.3;
constexpr double kSureProbability = 0.9;
constexpr int kSettledObservations = 3;

constexpr double kBirthSigmas = 1.5;
constexpr double kSurenessGain = 0.002;
// Unbounded, the threshold would flag a fixed share of the matches, however good they all are.
constexpr double kMaxBirthThreshold = 1 - kMinChosenProbability;

/// No object beyond this distance could pass the gate.
double reach_of(const Observation& observation, const Fix& fix, const SensorModel& sensor) {
  const double variance =
      sensor.noise.scale * fix.covariance.trace() + observation.pose_covariance.trace();
  const double radius = observation.surface ? observation.surface->radius : 0;
  return std::min(Matcher::kBaseReach + 2 * radius + 4 * std::sqrt(variance), kMaxReach);
}

void weigh(std::vector<ObjectMatch>& matches) {
  ankerl::unordered_dense::map<ObjectId, int> numbers;
  std::vector<Pairing> pairings;
  for (int i = 0; i < std::ssize(matches); ++i) {
    for (const ObjectMatch::Candidate& candidate : matches[i].candidates) {
      const auto entry = numbers.try_emplace(candidate.id(), numbers.size()).first;
      pairings.push_back({i, entry->second, candidate.odds});
    }
  }
  weigh_jointly(pairings);
  auto pairing = pairings.begin();
  for (ObjectMatch& match : matches) {
    for (ObjectMatch::Candidate& candidate : match.candidates) {
      candidate.probability = pairing++->probability;
    }
    std::ranges::sort(match.candidates, std::greater(), &ObjectMatch::Candidate::probability);
  }
}

bool is_sure(const ObjectMatch& match) {
  return match.chosen != nullptr && match.chosen->probability > kSureProbability &&
         match.chosen->track->landmark().observations >= kSettledObservations;
}

}  // namespace

Matcher::Matcher(const ObjectOptions& options)
    : options_(options),
      appearance_(options),
      sureness_(kMinChosenProbability),
      sureness_squared_(sureness_ * sureness_) {}

std::vector<ObjectMatch> Matcher::match(const ObservationFrame& frame, TrackTable& tracks,
                                        const SensorModel& sensor) {
  std::vector<ObjectMatch> matches;
  matches.reserve(frame.observations.size());
  for (const Observation& observation : frame.observations) {
    matches.push_back(gate(observation, frame, tracks, sensor));
  }
  weigh(matches);
  consult_neighbours(matches, frame.stamp);
  choose(matches);
  learn(matches);
  return matches;
}

double Matcher::prior_odds(const Track& track, Stamp stamp) const {
  const ObjectLandmark& landmark = track.landmark();
  return std::max(landmark.existence.probability(), kLeastExistence) *
         std::min(landmark.observations, kMaxCount) * kRoomVolume / kConcentration *
         (options_.tracking_prior ? track.prior().odds(stamp - landmark.last_stamp) : 1);
}

ObjectMatch Matcher::gate(const Observation& observation, const ObservationFrame& frame,
                          TrackTable& tracks, const SensorModel& sensor) const {
  ObjectMatch match{&observation, fix_of(observation, frame), appearance_.look_of(observation)};
  std::vector<ObjectMatch::Candidate>& candidates = match.candidates;
  const auto consider = [&](Track* track) {
    const Track::Likelihood likelihood = track->explain(observation, match.fix, sensor);
    const double odds = prior_odds(*track, frame.stamp) * (likelihood.inlier + likelihood.outlier);
    if (!(odds > kMinOdds)) return;
    const auto place =
        std::ranges::upper_bound(candidates, odds, std::greater(), &ObjectMatch::Candidate::odds);
    candidates.insert(place, {track, likelihood, odds});
  };
  if (options_.candidates == 0) {
    for (auto& [id, track] : tracks) consider(&track);
  } else {
    tracks.for_each_within(match.fix.position, reach_of(observation, match.fix, sensor), consider);
    if (std::ssize(candidates) > options_.candidates) candidates.resize(options_.candidates);
  }
  for (ObjectMatch::Candidate& candidate : candidates) {
    candidate.strangeness = appearance_.strangeness(match.look, observation.class_name,
                                                    candidate.track->landmark().looks);
    candidate.look_log_ratio = appearance_.log_ratio(candidate.strangeness);
    candidate.odds *= std::exp(candidate.look_log_ratio);
  }
  return match;
}

void Matcher::consult_neighbours(std::vector<ObjectMatch>& matches, Stamp stamp) {
  if (!options_.graph_scorer && !graph_watcher) return;
  const PairGraph graph = graph_of(matches, stamp);
  if (graph_watcher) graph_watcher(graph);
  if (!options_.graph_scorer) return;
  const std::vector<float> corrections = score_graph(graph);
  // Neighbours say which object it is, not whether it is new: how often boxes are false is not to
  // be learned from a simulation. The other observations' claims are in the probabilities already.
  std::size_t node = 0;
  for (ObjectMatch& match : matches) {
    const double known = match.known();
    for (ObjectMatch::Candidate& candidate : match.candidates) {
      candidate.probability = std::exp(graph.nodes[node].log_odds + corrections[node]);
      ++node;
    }
    const double scale = known / match.known();
    for (ObjectMatch::Candidate& candidate : match.candidates) candidate.probability *= scale;
    std::ranges::sort(match.candidates, std::greater(), &ObjectMatch::Candidate::probability);
  }
}

double Matcher::birth_threshold() const {
  if (!options_.adaptive_birth) return kMinChosenProbability;
  const double sigma = std::sqrt(std::max(0.0, sureness_squared_ - sureness_ * sureness_));
  return std::clamp(sureness_ - kBirthSigmas * sigma, kMinChosenProbability, kMaxBirthThreshold);
}

/// One to one, the surest pairs first.
void Matcher::choose(std::vector<ObjectMatch>& matches) const {
  std::vector<std::pair<ObjectMatch*, const ObjectMatch::Candidate*>> pairs;
  const double threshold = birth_threshold();
  for (ObjectMatch& match : matches) {
    // Doubt between two objects is no reason for a third, so it is their sum that is tested.
    if (match.known() < threshold) continue;
    for (const ObjectMatch::Candidate& candidate : match.candidates) {
      if (candidate.probability > kMinChosenProbability) pairs.emplace_back(&match, &candidate);
    }
  }
  std::ranges::stable_sort(pairs, std::greater(),
                           [](const auto& pair) { return pair.second->probability; });
  ankerl::unordered_dense::set<ObjectId> taken;
  for (const auto& [match, candidate] : pairs) {
    if (match->chosen == nullptr && taken.insert(candidate->id()).second) match->chosen = candidate;
  }
  for (ObjectMatch& match : matches) {
    match.is_new = match.chosen == nullptr && 1 - match.known() > kMinChosenProbability;
  }
}

void Matcher::learn(const std::vector<ObjectMatch>& matches) {
  for (auto match = matches.begin(); match != matches.end(); ++match) {
    const double best = match->candidates.empty() ? 0 : match->candidates[0].probability;
    sureness_ += kSurenessGain * (best - sureness_);
    sureness_squared_ += kSurenessGain * (best * best - sureness_squared_);

    if (!is_sure(*match) || !match->chosen->strangeness) continue;
    appearance_.note_match(*match->chosen->strangeness);
    const std::string& label = match->observation->class_name;
    const auto other = std::find_if(match + 1, matches.end(), [&](const ObjectMatch& next) {
      return is_sure(next) && next.observation->class_name == label;
    });
    if (other == matches.end()) continue;
    const LookMixture& theirs = other->chosen->track->landmark().looks;
    if (const auto strangeness = appearance_.strangeness(match->look, label, theirs)) {
      appearance_.note_mismatch(*strangeness);
    }
  }
}

}  // namespace sigmaslam
