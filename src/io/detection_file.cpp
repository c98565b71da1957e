#include "io/detection_file.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "io/detection_readers.h"
#include "io/limits.h"
#include "io/text.h"

namespace sigmaslam {
namespace {

std::string_view folder_of(std::string_view name) {
  return name.substr(0, name.find_last_of("/\\") + 1);
}

/// "rgb/12.50.png" and "12.50" both give "12.50".
std::string stem_of(std::string_view name) {
  name.remove_prefix(folder_of(name).size());
  const std::size_t dot = name.rfind('.');
  const bool has_extension =
      dot != std::string_view::npos && name.find_first_not_of("0123456789", dot + 1) < name.size();
  return std::string(has_extension ? name.substr(0, dot) : name);
}

/// A frame's number, as COCO's image_id gives it: "000017" gives "17".
std::string without_zeros(const std::string& stem) {
  const auto number = parse_number<std::uint64_t>(stem);
  return number ? std::to_string(*number) : stem;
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

std::optional<std::string> extras_fault(const std::map<std::string, double>& class_scores,
                                        std::span<const float> embedding) {
  for (const auto& [name, score] : class_scores) {
    if (!(score >= 0 && score <= 1)) {
      return fmt::format("the class score {} of {} is not in 0 to 1", score, excerpt(name));
    }
  }
  if (embedding.size() > kMaxEmbeddingLength) {
    return fmt::format("the embedding is longer than {} numbers", kMaxEmbeddingLength);
  }
  if (!std::ranges::all_of(embedding, [](float value) { return std::isfinite(value); })) {
    return "the embedding is not all finite numbers";
  }
  return std::nullopt;
}

void EmbeddingLength::require(std::span<const float> embedding) {
  if (length_ == 0) length_ = embedding.size();
  if (embedding.empty() || embedding.size() == length_) return;
  throw InputError(fmt::format("an embedding has {} numbers, and those before it have {}",
                               embedding.size(), length_));
}

void DetectionSink::add(const std::string& name, const std::function<Detection()>& parse,
                        const std::function<std::string()>& place) {
  ++boxes;
  std::vector<Detection>& detections = by_name[name];
  try {
    detections.push_back(parse());
  } catch (const InputError& error) {
    skips.add("boxes", fmt::format("{}: {}", place(), error.what()));
  }
}

std::string class_name_of(double id, const ClassNames& classes) {
  const bool whole = std::abs(id) < 1e9 && id == std::floor(id);
  const auto name = whole ? classes.name(static_cast<std::int64_t>(id)) : std::nullopt;
  if (name) return *name;
  throw InputError(fmt::format("class id {} names no class in 0 to {}; name yours with --classes",
                               id, classes.size() - 1));
}

DetectionFile::DetectionFile(const std::filesystem::path& path,
                             const std::filesystem::path& classes, cv::Size picture) {
  DetectionSink sink{classes, picture};
  if (std::error_code error; std::filesystem::is_directory(path, error)) {
    read_yolo_detections(path, sink);
  } else {
    read_json_detections(path, sink);
  }
  if (sink.by_name.empty()) throw InputError(path, "lists no frames");
  example_ = sink.by_name.begin()->first;
  skips_ = std::move(sink.skips);

  // Boxes of x, y, width, height look right where the size exceeds the corner, and are not.
  const std::size_t bad = skips_.count("boxes");
  if (bad > 1 && bad * 4 > sink.boxes) {
    throw InputError(fmt::format("{} of {} boxes are bad. The first: {}", bad, sink.boxes,
                                 skips_.tallies().begin()->second.first));
  }
  EmbeddingLength length;
  std::map<std::string, std::string_view> first_names;
  for (auto& [name, detections] : sink.by_name) {
    try {
      for (const Detection& box : detections) length.require(box.embedding);
    } catch (const InputError& error) {
      throw InputError(path, fmt::format("{}: {}", excerpt(name), error.what()));
    }
    const std::string stem = without_zeros(stem_of(name));
    const std::string_view first = first_names.try_emplace(stem, name).first->second;
    if (folder_of(first) != folder_of(name)) {
      throw InputError(path, fmt::format("{} and {} name the same frame; keep only the boxes of "
                                         "this recording's first camera",
                                         excerpt(first), excerpt(name)));
    }
    std::ranges::move(detections, std::back_inserter(by_stem_[stem]));
    const auto stamp =
        stem.find('.') == std::string::npos ? parse_nanoseconds(stem) : parse_seconds(stem);
    if (stamp) stem_at_[*stamp] = stem;
  }
}

std::optional<std::vector<Detection>> DetectionFile::find(const std::string& name,
                                                          Stamp stamp) const {
  if (const auto named = by_stem_.find(without_zeros(stem_of(name)));
      !name.empty() && named != by_stem_.end()) {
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
