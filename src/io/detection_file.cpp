#include "io/detection_file.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "io/limits.h"
#include "io/text.h"

namespace sigmaslam {
namespace {

using Json = nlohmann::json;

/// "rgb/12.50.png" and "12.50" both give "12.50".
std::string stem_of(std::string_view name) {
  name.remove_prefix(name.find_last_of("/\\") + 1);
  const std::size_t dot = name.rfind('.');
  const bool has_extension =
      dot != std::string_view::npos && name.find_first_not_of("0123456789", dot + 1) < name.size();
  return std::string(has_extension ? name.substr(0, dot) : name);
}

/// Python writes NaN and Infinity, which JSON lacks. As null they spoil one box, not the file.
std::string with_nulls(std::string_view text) {
  std::string json;
  json.reserve(text.size());
  bool quoted = false;
  while (!text.empty()) {
    std::size_t length = quoted && text.front() == '\\' ? 2 : 1;
    std::string_view piece = text.substr(0, length);
    if (text.front() == '"') quoted = !quoted;
    for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
      if (quoted || !text.starts_with(word)) continue;
      piece = "null";
      length = word.size();
    }
    json += piece;
    text.remove_prefix(std::min(length, text.size()));
  }
  return json;
}

/// Hands each entry of the outer list to `take` and forgets it, to keep memory small.
template <class Take>
void for_each_entry(const std::filesystem::path& file, Take take) {
  const std::string text = with_nulls(read_text(file, limits::kDetectionFileBytes));
  const auto visit = [&](int depth, Json::parse_event_t event, Json& value) {
    using Event = Json::parse_event_t;
    if (std::cmp_greater(depth, limits::kNesting)) {
      throw InputError(file, fmt::format("nests past the limit of {}", limits::kNesting));
    }
    if (depth == 0 && (event == Event::object_start || event == Event::value)) {
      throw InputError(file, R"(must be a list of {"file_name", "detections"} entries)");
    }
    if (depth != 1 || event == Event::object_start || event == Event::array_start) return true;
    take(value);
    return false;
  };
  try {
    std::ignore = Json::parse(text, visit, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const Json::exception& error) {
    const std::string_view cause = error.what();
    throw InputError(file, fmt::format("is not valid JSON: {}",
                                       cause.substr(cause.find(' ') + 1).substr(0, 200)));
  }
}

double number_or_nan(const Json& value) {
  if (value.is_string()) return parse_number<double>(value.get<std::string>()).value_or(NAN);
  return value.is_number() ? value.get<double>() : NAN;
}

/// Throws InputError with the bare cause.
Detection parse_box(const Json& box, const ClassNames& classes) {
  if (!box.contains("bbox") || !box["bbox"].is_array() || box["bbox"].size() != 4) {
    throw InputError("a box has no bbox of four numbers");
  }
  if (!box.contains("category_id")) throw InputError("a box has no category_id");
  const double id = number_or_nan(box["category_id"]);
  const bool whole = std::abs(id) < 1e9 && id == std::floor(id);
  const auto name = whole ? classes.name(static_cast<std::int64_t>(id)) : std::nullopt;
  if (!name) {
    throw InputError(
        fmt::format("category_id {} is not in 0 to {}; name your classes with --classes",
                    box["category_id"].dump().substr(0, 40), classes.size() - 1));
  }
  const Json& corners = box["bbox"];
  const char* score = box.contains("detection_score") ? "detection_score" : "score";
  Detection detection{number_or_nan(corners[0]),
                      number_or_nan(corners[1]),
                      number_or_nan(corners[2]),
                      number_or_nan(corners[3]),
                      *name,
                      box.contains(score) ? number_or_nan(box[score]) : 1};
  if (const auto fault = box_fault(detection)) throw InputError(*fault);
  return detection;
}

}  // namespace

std::optional<std::string> box_fault(const Detection& box) {
  const auto is_pixel = [](double value) { return std::abs(value) < 2 * limits::kImageSide; };
  if (!std::ranges::all_of(std::array{box.x1, box.y1, box.x2, box.y2}, is_pixel) ||
      box.x2 <= box.x1 || box.y2 <= box.y1 || std::max(box.x2, box.y2) <= 1) {
    return fmt::format("[{}, {}, {}, {}] is not a box of x1, y1, x2, y2 in pixels", box.x1, box.y1,
                       box.x2, box.y2);
  }
  if (!(box.score >= 0 && box.score <= 1))
    return fmt::format("score {} is not in 0 to 1", box.score);
  return std::nullopt;
}

DetectionFile::DetectionFile(const std::filesystem::path& file, const ClassNames& classes) {
  std::size_t entries = 0;
  std::size_t boxes = 0;
  for_each_entry(file, [&](const Json& entry) {
    ++entries;
    if (!entry.contains("file_name") || !entry["file_name"].is_string() ||
        !entry.contains("detections") ||
        !(entry["detections"].is_array() || entry["detections"].is_null())) {
      throw InputError(
          file, fmt::format(R"(entry {} needs a "file_name" and a list of "detections")", entries));
    }
    example_ = entry["file_name"].get<std::string>();
    std::vector<Detection>& detections = by_stem_[stem_of(example_)];
    for (const Json& box : entry["detections"]) {
      ++boxes;
      try {
        detections.push_back(parse_box(box, classes));
      } catch (const InputError& error) {
        skips_.add("boxes",
                   fmt::format("{}, {}: {}", file.string(), excerpt(example_), error.what()));
      }
    }
  });
  if (entries == 0) throw InputError(file, "lists no frames");

  // Boxes of x, y, width, height look right where the size exceeds the corner, and are not.
  const std::size_t bad = skips_.count("boxes");
  if (bad > 1 && bad * 4 > boxes) {
    throw InputError(fmt::format("{} of {} boxes are bad. The first: {}", bad, boxes,
                                 skips_.tallies().begin()->second.first));
  }
  for (const auto& [stem, detections] : by_stem_) {
    const auto stamp =
        stem.find('.') == std::string::npos ? parse_nanoseconds(stem) : parse_seconds(stem);
    if (stamp) stem_at_[*stamp] = stem;
  }
}

std::optional<std::vector<Detection>> DetectionFile::find(const std::string& name,
                                                          Stamp stamp) const {
  if (const auto named = by_stem_.find(stem_of(name)); !name.empty() && named != by_stem_.end()) {
    return named->second;
  }
  constexpr Stamp kRounding = kMillisecond;
  const auto near = stem_at_.lower_bound(stamp - kRounding);
  // A name such as 000017 is a frame's number, not a time.
  if (near == stem_at_.end() || near->first > stamp + kRounding ||
      (!name.empty() && near->first < kSecond)) {
    return std::nullopt;
  }
  return by_stem_.at(near->second);
}

}  // namespace sigmaslam
