#include <cmath>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "io/detection_file.h"
#include "io/detection_mask.h"
#include "io/detection_readers.h"
#include "io/limits.h"
#include "io/text.h"

namespace sigmaslam {
namespace {

using Json = nlohmann::json;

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

/// If the file is a list, hands each entry to `take` and forgets it, to keep memory small.
template <class Take>
Json parse_entries(const std::filesystem::path& file, Take take) {
  const std::string text = with_nulls(read_text(file, limits::kDetectionFileBytes));
  bool is_list = false;
  const auto visit = [&](int depth, Json::parse_event_t event, Json& value) {
    using Event = Json::parse_event_t;
    if (std::cmp_greater(depth, limits::kNesting)) {
      throw InputError(file, fmt::format("nests past the limit of {}", limits::kNesting));
    }
    is_list |= depth == 0 && event == Event::array_start;
    if (!is_list || depth != 1 || event == Event::object_start || event == Event::array_start) {
      return true;
    }
    take(value);
    return false;
  };
  try {
    return Json::parse(text, visit, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const Json::exception& error) {
    const std::string_view cause = error.what();
    throw InputError(file, fmt::format("is not valid JSON: {}{}",
                                       cause.substr(cause.find(' ') + 1).substr(0, 200),
                                       lower_case(file.extension().string()) == ".txt"
                                           ? ". For YOLO text files, give their folder"
                                           : ""));
  }
}

/// Null if it is absent.
const Json& member(const Json& parent, const char* name) {
  static const Json absent;
  return parent.contains(name) ? parent[name] : absent;
}

double number_or_nan(const Json& value) {
  if (value.is_string()) return parse_number<double>(trim(value.get<std::string>())).value_or(NAN);
  return value.is_number() ? value.get<double>() : NAN;
}

// From here to Reader, errors have the bare cause.

std::vector<double> numbers(const Json& list, std::string_view name) {
  if (!list.is_array()) throw InputError(fmt::format("a box's {} is not a list of numbers", name));
  std::vector<double> values;
  for (const Json& value : list) values.push_back(number_or_nan(value));
  return values;
}

cv::Mat1b parse_mask(const Json& segmentation, const Detection& box, cv::Size picture) {
  const cv::Rect2d bounds(box.x1, box.y1, box.x2 - box.x1, box.y2 - box.y1);
  if (segmentation.is_array()) {
    std::vector<Polygon> polygons;
    for (const Json& outline : segmentation)
      polygons.push_back(polygon_of(numbers(outline, "polygon")));
    return mask_of_polygons(bounds, polygons);
  }
  if (numbers(member(segmentation, "size"), "mask size") !=
      std::vector<double>{1.0 * picture.height, 1.0 * picture.width}) {
    throw InputError(
        fmt::format("a mask's size is not the picture's, [{}, {}]", picture.height, picture.width));
  }
  const Json& counts = member(segmentation, "counts");
  if (counts.is_string())
    return mask_of_runs(bounds, unpack_runs(counts.get<std::string>()), picture);
  std::vector<std::int64_t> runs;
  for (const double run : numbers(counts, "counts")) {
    runs.push_back(std::abs(run) <= limits::kImagePixels ? std::llround(run) : -1);
  }
  return mask_of_runs(bounds, runs, picture);
}

std::map<std::string, double> parse_class_scores(const Json& list, const ClassNames& classes) {
  constexpr double kNegligible = 0.01;
  const std::vector<double> scores = numbers(list, "class_scores");
  if (scores.size() != classes.size()) {
    throw InputError(
        fmt::format("a box has {} class_scores for {} classes", scores.size(), classes.size()));
  }
  std::map<std::string, double> by_name;
  for (std::int64_t id = 0; id < std::ssize(scores); ++id) {
    const bool is_negligible = scores[id] >= 0 && scores[id] < kNegligible;
    if (const auto name = classes.name(id); name && !is_negligible) by_name[*name] = scores[id];
  }
  return by_name;
}

enum class Corners { kBoth, kFirstAndSize };

Detection parse_box(const Json& box, Corners form, const ClassNames& classes, cv::Size picture) {
  const Json& bbox = member(box, "bbox");
  if (!bbox.is_array() || bbox.size() != 4) throw InputError("a box has no bbox of four numbers");
  if (!box.contains("category_id")) throw InputError("a box has no category_id");
  const std::vector<double> at = numbers(bbox, "bbox");
  const char* score = box.contains("detection_score") ? "detection_score" : "score";
  Detection detection{at[0],
                      at[1],
                      at[2] + (form == Corners::kBoth ? 0 : at[0]),
                      at[3] + (form == Corners::kBoth ? 0 : at[1]),
                      class_name_of(number_or_nan(box["category_id"]), classes),
                      box.contains(score) ? number_or_nan(box[score]) : 1};
  if (const auto fault = box_fault(detection)) throw InputError(*fault);
  if (const Json& scores = member(box, "class_scores"); !scores.empty()) {
    detection.class_scores = parse_class_scores(scores, classes);
  }
  if (const Json& embedding = member(box, "embedding"); !embedding.empty()) {
    const std::vector<double> values = numbers(embedding, "embedding");
    detection.embedding.assign(values.begin(), values.end());
  }
  if (const auto fault = extras_fault(detection.class_scores, detection.embedding)) {
    throw InputError(*fault);
  }
  if (const Json& mask = member(box, "segmentation"); !mask.empty()) {
    detection.mask = parse_mask(mask, detection, picture);
  }
  return detection;
}

/// A name or a number, as text.
std::string text_of(const Json& value) {
  return value.is_string() ? value.get<std::string>() : value.dump();
}

class Reader {
 public:
  Reader(const std::filesystem::path& file, DetectionSink& sink)
      : file_(file),
        sink_(sink),
        classes_(sink.classes),
        categories_(sink.classes.empty() ? ClassNames::coco_categories() : classes_) {}

  void add_entry(const Json& entry) {
    ++entries_;
    const Json& file_name = member(entry, "file_name");
    const Json& boxes = member(entry, "detections");
    if (entry.contains("image_id") && !entry.contains("detections")) {
      add_box(text_of(file_name.is_string() ? file_name : entry["image_id"]), entry,
              Corners::kFirstAndSize, categories_);
      require_coco_category(entry);
    } else if (file_name.is_string() && entry.contains("detections") &&
               (boxes.is_array() || boxes.is_null())) {
      const std::string name = text_of(file_name);
      sink_.by_name.try_emplace(name);
      for (const Json& box : boxes) add_box(name, box, Corners::kBoth, classes_);
    } else {
      throw InputError(file_, fmt::format(R"(entry {} needs a "file_name" and a list of )"
                                          R"("detections", or else COCO's "image_id")",
                                          entries_));
    }
  }

  void add_data_set(const Json& root) {
    if (!member(root, "images").is_array() || !member(root, "annotations").is_array()) {
      throw InputError(file_, R"(must be a list of {"file_name", "detections"} entries or of COCO )"
                              R"(results, or hold COCO's "images" and "annotations")");
    }
    if (sink_.classes.empty() && !member(root, "categories").empty())
      name_categories(root["categories"]);
    std::map<std::string, std::string> names;
    for (const Json& image : root["images"]) {
      const Json& id = member(image, "id");
      const Json& name = member(image, "file_name");
      sink_.by_name.try_emplace(names[text_of(id)] = text_of(name.is_string() ? name : id));
    }
    for (const Json& box : root["annotations"]) {
      const std::string id = text_of(member(box, "image_id"));
      if (!names.contains(id)) {
        throw InputError(file_,
                         fmt::format(R"(image_id {} is not among the "images")", excerpt(id)));
      }
      // A crowd's box is round many objects.
      if (number_or_nan(member(box, "iscrowd")) == 1) continue;
      add_box(names[id], box, Corners::kFirstAndSize, categories_);
    }
  }

 private:
  void add_box(const std::string& name, const Json& box, Corners form, const ClassNames& classes) {
    sink_.add(
        name, [&] { return parse_box(box, form, classes, sink_.picture); },
        [&] { return fmt::format("{}, {}", file_.string(), excerpt(name)); });
  }

  /// One id in a gap shows that every other would get a wrong name.
  void require_coco_category(const Json& box) const {
    const double id = number_or_nan(member(box, "category_id"));
    if (!sink_.classes.empty() || !(id >= 0 && id < static_cast<double>(categories_.size())) ||
        categories_.name(static_cast<std::int64_t>(id))) {
      return;
    }
    throw InputError(
        file_, fmt::format("category_id {} is none of COCO's, which run from 1 to 90 with gaps. "
                           "If the ids count your classes from 0, name them with --classes",
                           id));
  }

  void name_categories(const Json& categories) {
    constexpr double kMaxId = 1e6;
    std::vector<std::string> names;
    for (const Json& category : categories) {
      const double id = number_or_nan(member(category, "id"));
      if (!(id >= 0 && id <= kMaxId) || !member(category, "name").is_string()) {
        throw InputError(file_, R"(each of the "categories" needs an "id" up to 1e6 and a "name")");
      }
      names.resize(std::max(names.size(), static_cast<std::size_t>(id) + 1));
      names[static_cast<std::size_t>(id)] = trim(text_of(category["name"]));
    }
    categories_ = ClassNames::of(std::move(names));
  }

  const std::filesystem::path& file_;
  DetectionSink& sink_;
  ClassNames classes_;
  ClassNames categories_;  // for COCO's formats
  std::size_t entries_ = 0;
};

}  // namespace

void read_json_detections(const std::filesystem::path& file, DetectionSink& sink) {
  Reader reader(file, sink);
  const Json root = parse_entries(file, [&](const Json& entry) { reader.add_entry(entry); });
  if (!root.is_array()) reader.add_data_set(root);
}

}  // namespace sigmaslam
