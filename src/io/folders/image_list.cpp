#include <algorithm>

#include "io/folders/folders.h"
#include "io/image_file.h"
#include "io/table_reader.h"
#include "io/text.h"

namespace sigmaslam {
namespace {

/// All that follows the stamp, as blanks may lie inside a name.
std::string file_name(const TableReader& table) {
  const auto& fields = table.fields();
  const bool blanks_part = table.row().find_first_of(",;") == std::string_view::npos;
  const bool more_columns = fields.size() > 2 && table.number(2);  // TUM-VI's exposure times
  std::string name(fields[1].begin(),
                   blanks_part && !more_columns ? fields.back().end() : fields[1].end());
  std::erase(name, '"');
  std::ranges::replace(name, '\\', '/');
  return name;
}

}  // namespace

std::filesystem::path entry(const std::filesystem::path& folder, std::string_view name) {
  return find_entry(folder, name).value_or(folder / name);
}

StoredImage stored_file(Stamp stamp, const std::filesystem::path& file) {
  return {stamp, file.filename().string(), file.string(),
          [file] { return read_image(entry(file.parent_path(), file.filename().native())); }};
}

Source<StoredImage> list_images(const std::filesystem::path& table,
                                const std::filesystem::path& folder,
                                std::optional<Stamp> (*parse_stamp)(std::string_view)) {
  auto read = [rows = std::make_shared<TableReader>(table), folder,
               parse_stamp]() -> std::optional<Reading<StoredImage>> {
    if (!rows->next_data()) return std::nullopt;
    Reading<StoredImage> reading{.number = rows->line()};
    const auto stamp = parse_stamp(rows->fields()[0]);
    if (stamp && rows->fields().size() > 1) {
      reading.value = stored_file(*stamp, folder / file_name(*rows));
    } else {
      reading.fault = fmt::format("{} is not a stamp in {} and a file name", excerpt(rows->row()),
                                  parse_stamp == parse_seconds ? "seconds" : "nanoseconds");
    }
    return reading;
  };
  return {table.string(), "line", read};
}

std::size_t count_rows(const std::filesystem::path& table) {
  std::size_t count = 0;
  for (TableReader rows(table); rows.next_data();) ++count;
  return count;
}

}  // namespace sigmaslam
