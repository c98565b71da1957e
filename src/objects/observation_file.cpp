#include "objects/observation_file.h"

#include <Eigen/Cholesky>
#include <cmath>
#include <nlohmann/json.hpp>

#include "io/detection_file.h"
#include "io/text.h"
#include "objects/look.h"

namespace sigmaslam {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t kMaxFileBytes = std::size_t{1} << 30;
constexpr std::size_t kMaxObservations = 1000;  // in a frame
constexpr double kMaxSeconds = 4e9;             // the difference of two stamps must fit a Stamp
constexpr double kMaxCoordinate = 1e8;          // m; room for Earth-centred coordinates
constexpr double kMinSigma = 1e-6;              // m
constexpr double kMaxSigma = 1e3;               // m
constexpr double kMaxAsymmetry = 1e-4;

const Json& field(const Json& parent, const char* name) {
  if (!parent.contains(name)) throw InputError(fmt::format("'{}' is missing", name));
  return parent[name];
}

/// JSON has no NaN; most writers put null for it.
double number(const Json& value, const char* name) {
  if (value.is_null()) return NAN;
  if (value.is_number()) return value.get<double>();
  throw InputError(
      fmt::format("'{}' holds a JSON {} where a number belongs", name, value.type_name()));
}

template <int Count>
Mat<Count, 1> numbers(const Json& parent, const char* name) {
  const Json& list = field(parent, name);
  if (!list.is_array() || list.size() != Count) {
    throw InputError(fmt::format("'{}' must be a flat list of {} numbers", name, Count));
  }
  Mat<Count, 1> values;
  for (int i = 0; i < Count; ++i) values[i] = number(list[i], name);
  return values;
}

/// An observation as it is written, before its values are checked.
struct Entry {
  Observation observation;
  std::vector<float> embedding;
};

bool has(const Json& parent, const char* name) {
  return parent.contains(name) && !parent[name].is_null();
}

Entry parse_entry(const Json& json) {
  const Json& label = field(json, "class");
  const std::string name(label.is_string() ? trim(label.get_ref<const std::string&>()) : "");
  if (name.empty()) throw InputError("'class' must be a name in quotes");
  Entry entry{{.position = numbers<3>(json, "position"),
               .covariance = numbers<9>(json, "covariance").reshaped(3, 3),
               .class_name = name,
               .score = json.contains("score") ? number(json["score"], "score") : 1}};
  if (has(json, "class_scores")) {
    if (!json["class_scores"].is_object()) {
      throw InputError("'class_scores' must give a number for each class's name");
    }
    for (const auto& [other, score] : json["class_scores"].items()) {
      entry.observation.class_scores[std::string(trim(other))] = number(score, "class_scores");
    }
  }
  if (has(json, "embedding")) {
    if (!json["embedding"].is_array()) throw InputError("'embedding' must be a list of numbers");
    for (const Json& value : json["embedding"]) {
      entry.embedding.push_back(static_cast<float>(number(value, "embedding")));
    }
  }
  return entry;
}

bool is_place(const Vec3& point) { return (point.array().abs() <= kMaxCoordinate).all(); }

std::optional<std::string> fault_of(const Entry& entry) {
  const Observation& observation = entry.observation;
  const Mat3& covariance = observation.covariance;
  if (!is_place(observation.position)) return "its position is not finite, or is beyond 1e8 m";
  if (!(observation.score >= 0 && observation.score <= 1))
    return "its score is not between 0 and 1";
  if (!(covariance.array().abs() <= kMaxSigma * kMaxSigma).all()) {
    return "its covariance is not finite, or is beyond 1e6 m^2";
  }
  if (!covariance.isApprox(covariance.transpose(), kMaxAsymmetry)) {
    return "its covariance is not symmetric";
  }
  const double least = kMinSigma * kMinSigma * (1 + covariance.trace());
  if ((covariance - least * Mat3::Identity()).llt().info() != Eigen::Success) {
    return "its covariance is not positive definite";
  }
  return extras_fault(observation.class_scores, entry.embedding);
}

/// The observations, good or bad, go to `entries`.
ObservationLine parse_line(std::string_view text, std::vector<Entry>& entries) {
  const Json json = Json::parse(text);
  if (!json.is_object()) throw InputError("each line must be one JSON object");
  ObservationLine line{.seconds = number(field(json, "t"), "t")};
  if (!(std::abs(line.seconds) <= kMaxSeconds)) {
    throw InputError("'t' must be in seconds, and at most 4e9");
  }
  line.frame.stamp = from_seconds(line.seconds);
  if (has(json, "camera")) {
    line.frame.camera = numbers<3>(json, "camera");
    if (!is_place(*line.frame.camera))
      throw InputError("'camera' is not finite, or is beyond 1e8 m");
  }
  const Json& observations = field(json, "observations");
  if (!observations.is_array()) throw InputError("'observations' must be a list");
  if (observations.size() > kMaxObservations) {
    throw InputError(fmt::format("a frame may hold at most {} observations", kMaxObservations));
  }
  for (const Json& entry : observations) entries.push_back(parse_entry(entry));
  return line;
}

Json to_list(const auto& values) {
  return std::vector<double>(values.data(), values.data() + values.size());
}

Json describe(const MapObject& object) {
  return {{"id", object.id},
          {"class", object.class_name},
          {"position", to_list(object.position)},
          {"covariance", to_list(object.covariance)},
          {"confirmed", object.confirmed},
          {"class_probabilities", object.class_probabilities},
          {"existence", object.existence},
          {"observations", object.observations}};
}

Json describe(const Association& association) {
  Json candidates = Json::array();
  for (const auto& [id, probability] : association.candidates) {
    candidates.push_back({{"id", id}, {"probability", probability}});
  }
  return {{"new", association.is_new}, {"candidates", std::move(candidates)}};
}

}  // namespace

ObservationReader::ObservationReader(const std::filesystem::path& file)
    : file_(file), text_(read_text(file, kMaxFileBytes)) {}

std::string_view ObservationReader::next_text() {
  std::string_view text;
  while (text.empty() && offset_ < text_.size()) {
    const std::size_t end = std::min(text_.find('\n', offset_), text_.size());
    text = trim(std::string_view(text_).substr(offset_, end - offset_));
    offset_ = end + 1;
    ++line_;
  }
  return text;
}

std::optional<ObservationLine> ObservationReader::next() {
  const std::string_view text = next_text();
  if (text.empty()) {
    if (!last_stamp_) throw InputError(file_, "holds no frames");
    if (kept_any_ || skips_.tallies().empty()) return std::nullopt;
    throw InputError("no observation can be used; the first is in " +
                     skips_.tallies().begin()->second.first);
  }
  ObservationLine line;
  std::vector<Entry> entries;
  try {
    line = parse_line(text, entries);
    for (const Entry& entry : entries) embedding_length_.require(entry.embedding);
  } catch (const Json::exception& fault) {
    const std::string_view what = fault.what();  // "[code] parse error at line 1, column 9: cause"
    throw error(fmt::format("is not a whole JSON value (write null for NaN): {}",
                            excerpt(what.substr(what.find(": ") + 2))));
  } catch (const InputError& fault) {
    throw error(fault.what());
  }
  if (last_stamp_ && line.frame.stamp < *last_stamp_) {
    throw error(fmt::format("time runs backward, from {} to {} s; sort the lines by 't'",
                            to_seconds(*last_stamp_), line.seconds));
  }
  last_stamp_ = line.frame.stamp;

  for (Entry& entry : entries) {
    const std::optional<std::string> fault = fault_of(entry);
    line.kept.push_back(!fault);
    if (fault) {
      const std::string cause = fmt::format("observation {}: {}", line.kept.size(), *fault);
      skips_.add("observations", error(cause).what());
      continue;
    }
    Observation& observation = entry.observation;
    observation.look = look_of_embedding(entry.embedding);
    observation.covariance = observation.covariance.selfadjointView<Eigen::Lower>();
    line.frame.observations.push_back(std::move(observation));
    kept_any_ = true;
  }
  return line;
}

std::string format_state(const ObservationLine& line, std::span<const MapObject> objects,
                         std::span<const Association> associations) {
  Json state = {{"t", line.seconds},
                {"landmarks", Json::array()},
                {"assignments", Json::array()},
                {"associations", Json::array()}};
  for (const MapObject& object : objects) state["landmarks"].push_back(describe(object));
  auto next = associations.begin();
  for (const bool kept : line.kept) {
    const Association association = kept ? *next++ : Association{};
    state["assignments"].push_back(association.id ? Json(*association.id) : Json());
    state["associations"].push_back(describe(association));
  }
  return state.dump() + "\n";
}

}  // namespace sigmaslam
