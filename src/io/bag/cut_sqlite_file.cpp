// A SQLite bag that lost its end has lost inner pages of its table, so SQLite cannot find the rows.
// This looks for the leaves instead. Sections are those of https://sqlite.org/fileformat2.html.

#include "io/bag/cut_sqlite_file.h"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "io/byte_reader.h"
#include "io/limits.h"

namespace sigmaslam {
namespace {

constexpr std::uint64_t kLinkBytes = 4;  // an overflow page starts with the number of the next

std::uint64_t big_endian(std::string_view bytes) {
  std::uint64_t value = 0;
  for (const char byte : bytes) value = value << 8U | static_cast<std::uint8_t>(byte);
  return value;
}

std::uint64_t take_varint(ByteReader& reader) {
  std::uint64_t value = 0;
  for (int i = 0; i < 8; ++i) {
    const auto byte = reader.get<std::uint8_t>();
    value = value << 7U | (byte & 0x7FU);
    if (byte < 0x80) return value;
  }
  return value << 8U | reader.get<std::uint8_t>();
}

/// By its serial type (2.1).
std::int64_t take_integer(ByteReader& reader, std::uint64_t type) {
  if (type == 8 || type == 9) return static_cast<std::int64_t>(type - 8);
  if (type < 1 || type > 6) throw InputError("a column is no integer");
  const std::uint64_t bytes = type < 5 ? type : 2 * type - 4;
  const std::uint64_t spare = 64 - 8 * bytes;
  return static_cast<std::int64_t>(big_endian(reader.take(bytes)) << spare) >> spare;
}

struct Row {
  std::uint64_t id = 0;
  LoadedBlock::Entry entry;    // `at` is where its cell lies in the file
  std::string_view head;       // the part of its data that is in the cell
  std::uint64_t overflow = 0;  // the page with the next part
};

class CutSqliteFile final : public BagFile {
 public:
  CutSqliteFile(const std::filesystem::path& path, const BagFile& database)
      : file_(path), pages_(sqlite_pages(file_)) {
    format = database.format;
    channels = database.channels;
    find_leaves();
    gather_blocks();
  }

  void load(const BagBlock& block, LoadedBlock& loaded) override {
    std::string bytes;
    for (std::uint64_t leaf = block.begin; leaf < block.end; ++leaf) {
      for (const Row& row : rows_of(leaves_[leaf].second, bytes)) {
        if (broken_.contains(row.entry.at)) continue;
        LoadedBlock::Entry& entry = loaded.entries.emplace_back(row.entry);
        entry.in_file = entry.size > LoadedBlock::kLargeMessage;
        if (entry.in_file) continue;
        entry.at = loaded.bytes.size();
        loaded.bytes.resize(entry.at + entry.size);
        copy(row, 0, std::span(loaded.bytes).subspan(entry.at));
      }
    }
  }

  void fetch(std::uint64_t at, std::size_t offset, std::span<char> into) const override {
    const std::string cell = file_.read(at, pages_.usable - at % pages_.size);
    copy(parse_cell(cell, at), offset, into);
  }

 private:
  [[nodiscard]] std::uint64_t start_of(std::uint64_t page) const {
    return (page - 1) * pages_.size;
  }

  /// How much of a record stays in its cell (1.6).
  [[nodiscard]] std::uint64_t local_size(std::uint64_t size) const {
    const std::uint64_t most = pages_.usable - 35;
    if (size <= most) return size;
    const std::uint64_t least = (pages_.usable - 12) * 32 / 255 - 23;
    const std::uint64_t fitted = least + (size - least) % (pages_.usable - kLinkBytes);
    return fitted <= most ? fitted : least;
  }

  /// Throws InputError unless it holds an id (stored as NULL), a known topic, a time and a blob.
  [[nodiscard]] Row parse_cell(std::string_view bytes, std::uint64_t at) const {
    ByteReader cell(bytes);
    const std::uint64_t size = take_varint(cell);
    Row row{.id = take_varint(cell)};
    const std::uint64_t local = local_size(size);
    ByteReader record(cell.take(local));
    if (local < size) row.overflow = big_endian(cell.take(kLinkBytes));

    const std::uint64_t header_size = take_varint(record);
    std::array<std::uint64_t, 4> types{};
    for (std::uint64_t& type : types) type = take_varint(record);
    const bool four_columns = header_size == local - record.rest().size();
    const std::int64_t topic = take_integer(record, types[1]);
    const Stamp time = take_integer(record, types[2]);
    row.head = record.rest();
    row.entry = {static_cast<std::uint32_t>(topic), time, at, size - local + row.head.size()};
    if (!four_columns || types[0] != 0 || row.entry.size > limits::kRecordBytes ||
        types[3] != 12 + 2 * row.entry.size || !channels.contains(row.entry.channel)) {
      throw InputError("a row is no message");
    }
    return row;
  }

  /// The messages of a page, as views into `bytes`. An overflow page cannot pass for a leaf: its
  /// link would start with that byte only in a file of over 218 million pages.
  std::vector<Row> rows_of(std::uint64_t page, std::string& bytes) const {
    constexpr char kTableLeaf = 0x0D;
    bytes = file_.read(start_of(page), pages_.usable);
    if (bytes.size() < pages_.usable || bytes[0] != kTableLeaf) return {};
    ByteReader header(bytes);
    const std::uint64_t count = big_endian(header.take(8).substr(3, 2));
    if (count > header.rest().size() / 2) return {};
    std::vector<Row> rows;
    std::uint64_t used = 0;
    for (std::uint64_t i = 0; i < count; ++i) {
      const std::uint64_t at = big_endian(header.take(2));
      if (at >= bytes.size()) return {};
      try {
        rows.push_back(parse_cell(std::string_view(bytes).substr(at), start_of(page) + at));
      } catch (const InputError&) {
        continue;  // of another table, or of a topic that was lost
      }
      used += rows.back().head.size();
      if (used > bytes.size()) return {};  // its cells overlap
    }
    return rows;
  }

  /// Whether all its data are in the file. A page serves once, which ends a cyclic chain.
  bool claim_overflow(const Row& row, std::vector<bool>& claimed) const {
    std::uint64_t page = row.overflow;
    for (std::uint64_t left = row.entry.size - row.head.size(); left > 0;) {
      const std::uint64_t part = std::min(left, pages_.usable - kLinkBytes);
      if (page < 2 || start_of(page) + kLinkBytes + part > file_.size() || claimed[page - 1]) {
        return false;
      }
      claimed[page - 1] = true;
      page = big_endian(file_.read(start_of(page), kLinkBytes));
      left -= part;
    }
    return page == 0;
  }

  void copy(const Row& row, std::size_t offset, std::span<char> into) const {
    std::string bytes;
    std::string_view part = row.head;
    for (std::uint64_t page = row.overflow;;) {
      const std::size_t skipped = std::min(offset, part.size());
      offset -= skipped;
      into = into.subspan(part.copy(into.data(), into.size(), skipped));
      if (into.empty()) return;
      if (page == 0) throw InputError("a message ends too soon");
      bytes = file_.read(start_of(page), pages_.usable);
      ByteReader reader(bytes);
      page = big_endian(reader.take(kLinkBytes));
      part = reader.rest();
    }
  }

  void find_leaves() {
    std::string bytes;
    for (std::uint64_t page = 2; start_of(page) < file_.size(); ++page) {
      const std::vector<Row> rows = rows_of(page, bytes);
      if (!rows.empty()) leaves_.emplace_back(rows.front().id, page);
    }
    std::ranges::sort(leaves_);
  }

  void gather_blocks() {
    std::vector<bool> claimed(file_.size() / pages_.size + 1);
    std::string bytes;
    for (std::size_t leaf = 0; leaf < leaves_.size(); ++leaf) {
      if (blocks.empty() || blocks.back().unpacked_size > limits::kMegabyte) {
        blocks.push_back({.begin = leaf});
      }
      BagBlock& block = blocks.back();
      block.end = leaf + 1;
      for (const Row& row : rows_of(leaves_[leaf].second, bytes)) {
        if (claim_overflow(row, claimed)) {
          block.unpacked_size += row.entry.size;
          block.tally(row.entry.channel, row.entry.log_time);
        } else {
          broken_.insert(row.entry.at);
        }
      }
    }
  }

  InputFile file_;
  SqlitePages pages_;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> leaves_;  // first row's id, and page
  std::set<std::uint64_t> broken_;  // cells whose data are not all there
};

}  // namespace

SqlitePages sqlite_pages(const InputFile& file) {
  const std::string bytes = file.read(0, 32);
  const std::string_view header = ByteReader(bytes).take(32);  // 1.3
  const std::uint64_t stated = big_endian(header.substr(16, 2));
  const std::uint64_t size = stated == 1 ? 65536 : stated;
  const std::uint64_t reserved = big_endian(header.substr(20, 1));
  if (size < 480 + reserved) throw InputError("its pages are too small");
  return {size, size - reserved, big_endian(header.substr(28, 4))};
}

std::unique_ptr<BagFile> open_cut_sqlite_file(const std::filesystem::path& path,
                                              const BagFile& database) {
  return std::make_unique<CutSqliteFile>(path, database);
}

}  // namespace sigmaslam
