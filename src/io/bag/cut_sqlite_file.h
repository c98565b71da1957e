#pragma once

#include "io/bag/bag_file.h"

namespace sigmaslam {

/// What a SQLite file's header says of its pages.
struct SqlitePages {
  std::uint64_t size = 0;
  std::uint64_t usable = 0;  // bytes of each
  std::uint64_t count = 0;
};

SqlitePages sqlite_pages(const InputFile& file);

/// The whole messages, on `database`'s topics, in a file that is shorter than its header says.
std::unique_ptr<BagFile> open_cut_sqlite_file(const std::filesystem::path& path,
                                              const BagFile& database);

}  // namespace sigmaslam
