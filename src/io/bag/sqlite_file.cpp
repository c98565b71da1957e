// ROS 2's SQLite storage. Rows are read by id, as a cut-off file's index of times is not whole.

#include <sqlite3.h>

#include <algorithm>
#include <array>
#include <mutex>

#include "io/bag/bag_file.h"
#include "io/byte_reader.h"
#include "io/limits.h"

namespace sigmaslam {
namespace {

class Query {
 public:
  Query(sqlite3* database, const std::string& sql) : database_(database) {
    if (sqlite3_prepare_v2(database, sql.c_str(), -1, &statement_, nullptr) != SQLITE_OK) fail();
  }
  Query(const Query&) = delete;
  Query& operator=(const Query&) = delete;
  ~Query() { sqlite3_finalize(statement_); }

  bool next() {
    const int status = sqlite3_step(statement_);
    if (status != SQLITE_ROW && status != SQLITE_DONE) fail();
    return status == SQLITE_ROW;
  }
  [[nodiscard]] std::int64_t integer(int column) const {
    return sqlite3_column_int64(statement_, column);
  }
  [[nodiscard]] std::string_view bytes(int column) const {
    const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_, column));
    return {data, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
  }

 private:
  [[noreturn]] void fail() const { throw InputError(sqlite3_errmsg(database_)); }

  sqlite3* database_;
  sqlite3_stmt* statement_ = nullptr;
};

/// Immutable, so that SQLite leaves no files beside it, unless a crash left messages in its log.
std::string uri_of(const std::filesystem::path& path) {
  std::string uri = "file://";
  for (const char c : std::filesystem::absolute(path).string()) {
    uri += c == '/' ? "/" : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  std::error_code error;
  const bool has_log = std::filesystem::file_size(path.string() + "-wal", error) > 0 && !error;
  return uri + (has_log ? "" : "?immutable=1");
}

/// The header's count of pages, times their size.
std::uint64_t stated_size(const InputFile& file) {
  const std::string header = file.read(16, 16);
  ByteReader fields(header);
  const std::uint64_t page_size = __builtin_bswap16(fields.get<std::uint16_t>());
  fields.take(10);
  return (page_size == 1 ? 65536 : page_size) * __builtin_bswap32(fields.get<std::uint32_t>());
}

class SqliteFile final : public BagFile {
 public:
  explicit SqliteFile(const std::filesystem::path& path) {
    format = "ROS 2 SQLite bag";
    const InputFile file(path);
    closed = stated_size(file) <= file.size();
    sqlite3* database = nullptr;
    const int status =
        sqlite3_open_v2(uri_of(path).c_str(), &database,
                        SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, nullptr);
    database_.reset(database);
    if (status != SQLITE_OK) throw InputError(sqlite3_errstr(status));
    sqlite3_limit(database, SQLITE_LIMIT_LENGTH, limits::kRecordBytes);
    sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
    // With this SQLite opens a file that is shorter than its header says. Nothing is written.
    sqlite3_db_config(database, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1, nullptr);

    for (Query topics(database, "SELECT id, name, type, serialization_format FROM topics");
         topics.next();) {
      add_channel(topics.integer(0),
                  {std::string(topics.bytes(1)), std::string(topics.bytes(2)),
                   topics.bytes(3) == "cdr" ? Serialisation::kCdr : Serialisation::kOther});
    }
    try {
      walk();
    } catch (const InputError& error) {
      fault = error.what();
    }
    if (!closed && !blocks.empty()) trim_last_block();
  }

  void load(const Block& block, LoadedBlock& loaded) override {
    const std::scoped_lock lock(mutex_);
    Query rows(database_.get(),
               fmt::format("SELECT topic_id, timestamp, rowid, length(data), "
                           "CASE WHEN length(data) <= {} THEN data END "
                           "FROM messages WHERE rowid BETWEEN {} AND {}",
                           LoadedBlock::kLargeMessage, static_cast<std::int64_t>(block.begin),
                           static_cast<std::int64_t>(block.end)));
    for (std::size_t left = count(block); left > 0 && rows.next(); --left) {
      const std::uint64_t size = checked_size(rows.integer(3));
      const bool in_file = size > LoadedBlock::kLargeMessage;
      const std::string_view data = rows.bytes(4);
      loaded.entries.push_back({static_cast<std::uint32_t>(rows.integer(0)), rows.integer(1),
                                in_file ? rows.integer(2) : loaded.bytes.size(),
                                in_file ? size : data.size(), in_file});
      loaded.bytes += data;
    }
  }

  void fetch(std::uint64_t at, std::size_t offset, std::span<char> into) const override {
    const std::scoped_lock lock(mutex_);
    sqlite3_blob* blob = nullptr;
    int status = sqlite3_blob_open(database_.get(), "main", "messages", "data",
                                   static_cast<std::int64_t>(at), 0, &blob);
    if (status == SQLITE_OK) {
      status = sqlite3_blob_read(blob, into.data(), static_cast<int>(into.size()),
                                 static_cast<int>(offset));
    }
    sqlite3_blob_close(blob);
    if (status != SQLITE_OK) throw InputError(sqlite3_errstr(status));
  }

 private:
  static std::uint64_t checked_size(std::uint64_t size) {
    if (size <= limits::kRecordBytes) return size;
    throw InputError(
        fmt::format("a message has {} bytes; the limit is {}", size, limits::kRecordBytes));
  }

  static std::size_t count(const Block& block) {
    std::size_t total = 0;
    for (const auto& [channel, share] : block.shares) total += share.count;
    return total;
  }

  void walk() {
    // length() reads a row's header only.
    Query rows(database_.get(),
               "SELECT rowid, topic_id, timestamp, length(data) FROM messages ORDER BY rowid");
    while (rows.next()) {
      // SQLite fills up a page that is cut in two with zeros.
      if (!blocks.empty() && rows.integer(0) <= static_cast<std::int64_t>(blocks.back().end)) {
        throw InputError("its rows are out of order");
      }
      const std::uint64_t size = checked_size(rows.integer(3));
      if (blocks.empty() || blocks.back().unpacked_size > limits::kMegabyte) {
        blocks.push_back({.begin = static_cast<std::uint64_t>(rows.integer(0))});
      }
      blocks.back().end = rows.integer(0);
      blocks.back().unpacked_size += size;
      blocks.back().tally(rows.integer(1), rows.integer(2));
    }
  }

  [[nodiscard]] bool is_whole(const LoadedBlock::Entry& entry) const {
    std::array<char, 1> last{};
    try {
      if (entry.in_file) fetch(entry.at, entry.size - 1, last);
    } catch (const InputError&) {
      return false;
    }
    return true;
  }

  /// A row's header may be there and its data not. Drops rows from the end until the rest load.
  void trim_last_block() {
    while (!blocks.empty()) {
      LoadedBlock loaded;
      try {
        load(blocks.back(), loaded);
      } catch (const InputError&) {
        loaded.bytes.clear();
      }
      const auto broken = std::ranges::find_if_not(
          loaded.entries, [&](const auto& entry) { return is_whole(entry); });
      loaded.entries.erase(broken, loaded.entries.end());
      if (!loaded.entries.empty()) loaded.entries.pop_back();  // its last page may be half zeros
      blocks.back().shares.clear();
      for (const auto& entry : loaded.entries) blocks.back().tally(entry.channel, entry.log_time);
      if (!loaded.entries.empty()) return;
      blocks.pop_back();
    }
  }

  std::unique_ptr<sqlite3, decltype(&sqlite3_close)> database_{nullptr, &sqlite3_close};
  mutable std::mutex mutex_;
};

}  // namespace

std::unique_ptr<BagFile> open_sqlite_file(const std::filesystem::path& path) {
  return std::make_unique<SqliteFile>(path);
}

}  // namespace sigmaslam
