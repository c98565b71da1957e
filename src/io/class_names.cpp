#include "io/class_names.h"

#include <utility>

#include "io/table_reader.h"
#include "io/text.h"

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

}  // namespace

ClassNames::ClassNames(const std::filesystem::path& file) {
  if (file.empty()) {
    names_ = split_list(kCoco80);
    return;
  }
  for (TableReader table(file); table.next();) {
    if (!is_utf8(table.row())) throw table.error("is not UTF-8 text; save the file as UTF-8");
    names_.emplace_back(table.row());
  }
  if (names_.empty()) throw InputError(file, "holds no class names");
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
