#include "io/class_names.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "io/limits.h"
#include "io/text.h"
#include "io/yaml.h"

namespace sigmaslam {
namespace {

constexpr std::string_view kCoco80 =
    "person,bicycle,car,motorcycle,airplane,bus,train,truck,boat,traffic light,fire hydrant,"
    "stop sign,parking meter,bench,bird,cat,dog,horse,sheep,cow,elephant,bear,zebra,giraffe,"
    "backpack,umbrella,handbag,tie,suitcase,frisbee,skis,snowboard,sports ball,kite,baseball bat,"
    "baseball glove,skateboard,surfboard,tennis racket,bottle,wine glass,cup,fork,knife,spoon,"
    "bowl,banana,apple,sandwich,orange,broccoli,carrot,hot dog,pizza,donut,cake,chair,couch,"
    "potted plant,bed,dining table,toilet,tv,laptop,mouse,remote,keyboard,cell "
    "phone,microwave,"
    "oven,toaster,sink,refrigerator,book,clock,vase,scissors,teddy bear,hair drier,toothbrush";

constexpr std::size_t kMaxId = 1'000'000;
constexpr std::size_t kMaxFileBytes = 64 * limits::kMegabyte;

/// Without a comment, and without the quotes and empty cells that a spreadsheet adds.
std::string_view name_in(std::string_view line) {
  line = line.substr(0, std::min(line.find(" # "), line.find("\t#")));
  line = trim(line.substr(0, line.find_last_not_of(",; \t") + 1));
  if (line.starts_with('#')) return {};
  const bool is_quoted = line.size() >= 2 && line.front() == '"' && line.back() == '"';
  return is_quoted ? trim(line.substr(1, line.size() - 2)) : line;
}

/// The names by their ids, if all lines are like "3: chair" or, from id 0 on, like "3 chair".
/// "1 euro" and "2 euro" are names.
std::optional<std::vector<std::string>> numbered(const std::vector<std::string>& lines) {
  std::vector<std::string> names;
  for (const std::string_view line : lines) {
    const std::size_t end = line.find_first_of(":,; \t");
    const auto id = parse_number<std::size_t>(line.substr(0, end));
    if (end == std::string_view::npos || !id || *id < names.size() || *id > kMaxId ||
        (names.empty() && *id > 0 && line[end] == ' ')) {
      return std::nullopt;
    }
    names.resize(*id);
    names.emplace_back(name_in(line.substr(end + 1)));
  }
  return names;
}

std::vector<std::string> read_lines(const std::filesystem::path& file) {
  const std::string text = read_text(file, kMaxFileBytes);
  std::vector<std::string> names;
  std::size_t number = 0;
  for (const auto line : std::views::split(text, '\n')) {
    ++number;
    const std::string_view name = name_in({line.begin(), line.end()});
    if (!is_utf8(name)) throw InputError(file, number, "is not UTF-8 text; save the file as UTF-8");
    if (!name.empty()) names.emplace_back(name);
  }
  return numbered(names).value_or(names);
}

bool is_yaml_or_json(const std::filesystem::path& file) {
  const std::string extension = lower_case(file.extension().string());
  return extension == ".yaml" || extension == ".yml" || extension == ".json";
}

}  // namespace

ClassNames::ClassNames(const std::filesystem::path& file) {
  if (file.empty()) {
    names_ = split_list(kCoco80);
  } else if (is_yaml_or_json(file)) {
    const YamlField root = YamlField::load(file);
    *this = listed_in(root.find("names").value_or(root.find("id2label").value_or(root)));
  } else {
    names_ = read_lines(file);
  }
  if (names_.empty()) throw InputError(file, "holds no class names");
}

ClassNames ClassNames::listed_in(const YamlField& field) {
  std::vector<std::string> names;
  if (!field.is_map()) {
    for (const YamlField& item : field.items()) names.push_back(item.text());
    return of(std::move(names));
  }
  for (const std::string& key : field.keys()) {
    const auto id = parse_number<std::size_t>(key);
    if (!id || *id > kMaxId) {
      throw field.error(
          fmt::format("must give names by class ids up to 1e6, and has the key {}", excerpt(key)));
    }
    names.resize(std::max(names.size(), *id + 1));
    names[*id] = field[key].text();
  }
  return of(std::move(names));
}

ClassNames ClassNames::of(std::vector<std::string> names) {
  ClassNames classes;
  classes.names_ = std::move(names);
  return classes;
}

ClassNames ClassNames::coco_categories() {
  std::vector<std::string> names = split_list(kCoco80);
  for (const int unused : {0, 12, 26, 29, 30, 45, 66, 68, 69, 71, 83}) {
    names.emplace(names.begin() + unused);
  }
  return of(std::move(names));
}

std::optional<std::string> ClassNames::name(std::int64_t id) const {
  if (id < 0 || std::cmp_greater_equal(id, names_.size())) return std::nullopt;
  if (names_[id].empty() || names_[id] == "N/A") return std::nullopt;
  return names_[id];
}

}  // namespace sigmaslam
