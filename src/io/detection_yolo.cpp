#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "io/detection_file.h"
#include "io/detection_mask.h"
#include "io/detection_readers.h"
#include "io/table_reader.h"
#include "io/text.h"

namespace sigmaslam {
namespace {

constexpr double kOverhang = 0.5;  // of the picture, that a box may reach past its edge

/// The values after the class.
std::vector<double> values_of(const TableReader& table) {
  std::vector<double> values;
  for (std::size_t field = 1; field < table.fields().size(); ++field) {
    const std::optional<double> value = table.number(field);
    if (!value) throw InputError(excerpt(table.fields()[field]) + " is not a finite number");
    values.push_back(*value);
  }
  if (values.size() < 4)
    throw InputError("a row needs a class, a centre x and y, a width and a height");
  return values;
}

/// Rows are "class x y width height [score] [track]", or "class x1 y1 x2 y2 x3 y3 ... [score]".
Detection parse_row(const TableReader& table, const ClassNames& classes, cv::Size picture) {
  std::vector<double> values = values_of(table);
  const auto is_track = [](double value) { return value >= 1 && value == std::floor(value); };
  if ((values.size() == 6 && is_track(values[5])) ||
      (values.size() == 5 && values[4] > 1 && is_track(values[4]))) {
    values.pop_back();
  }
  Detection box{.class_name = class_name_of(table.number(0).value_or(NAN), classes)};
  if (values.size() % 2 == 1) {
    box.score = values.back();
    values.pop_back();
  }
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (values[i] < -kOverhang || values[i] > 1 + kOverhang) {
      throw InputError(fmt::format("{} is not a share of the picture, from 0 to 1", values[i]));
    }
    values[i] *= i % 2 == 0 ? picture.width : picture.height;
  }

  cv::Rect2d bounds(values[0] - values[2] / 2, values[1] - values[3] / 2, values[2], values[3]);
  if (values.size() > 4) {
    const Polygon outline = polygon_of(values);
    const auto [left, right] = std::ranges::minmax(outline, {}, &cv::Point2f::x);
    const auto [top, bottom] = std::ranges::minmax(outline, {}, &cv::Point2f::y);
    bounds = {cv::Point2d(left.x, top.y), cv::Point2d(right.x, bottom.y)};
    box.mask = mask_of_polygons(bounds, {&outline, 1});
  }
  box.x1 = bounds.x;
  box.y1 = bounds.y;
  box.x2 = bounds.br().x;
  box.y2 = bounds.br().y;
  if (const auto fault = box_fault(box)) throw InputError(*fault);
  return box;
}

/// Where labelling tools and Ultralytics put the names. Empty if there are none.
std::filesystem::path find_classes(const std::filesystem::path& folder,
                                   const std::filesystem::path& labels) {
  for (const char* name : {"classes.txt", "data.yaml", "dataset.yaml"}) {
    for (const std::filesystem::path& place : {labels, folder}) {
      if (auto found = find_entry(place, name)) return *std::move(found);
    }
  }
  return {};
}

}  // namespace

void read_yolo_detections(const std::filesystem::path& folder, DetectionSink& sink) {
  const std::filesystem::path labels = find_entry(folder, "labels").value_or(folder);
  const std::filesystem::path own_classes = find_classes(folder, labels);
  const ClassNames classes(sink.classes.empty() ? own_classes : sink.classes);
  for (const std::filesystem::path& file : list_folder(labels)) {
    std::error_code absent;
    if (lower_case(file.extension().string()) != ".txt" || file == own_classes ||
        std::filesystem::equivalent(file, sink.classes, absent)) {
      continue;
    }
    const std::string name = file.filename().string();
    sink.by_name.try_emplace(name);
    for (TableReader table(file); table.next();) {
      sink.add(
          name, [&] { return parse_row(table, classes, sink.picture); },
          [&] { return fmt::format("{}, line {}", file.string(), table.line()); });
    }
  }
  if (sink.by_name.empty()) throw InputError(folder, "is a folder without YOLO .txt files");
}

}  // namespace sigmaslam
