// ROS 2's SQLite storage. Rows are read by id, which is the order in which they were written.

#include <sqlite3.h>

#include <array>
#include <cstring>
#include <mutex>
#include <utility>

#include "io/bag/bag_file.h"
#include "io/bag/cut_sqlite_file.h"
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

  /// From the start again, with these values for its two parameters.
  void restart(std::int64_t first, std::int64_t second) {
    sqlite3_reset(statement_);
    sqlite3_bind_int64(statement_, 1, first);
    sqlite3_bind_int64(statement_, 2, second);
  }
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

/// SQLite reads a large message with one system call for each 4 kB page. This takes the place of a
/// file's methods, and reads ahead where pages follow each other. The file must not change.
class ReadAhead : sqlite3_io_methods {
 public:
  /// Must outlast `database`.
  void attach(sqlite3* database) {
    sqlite3_file* file = nullptr;
    sqlite3_file_control(database, "main", SQLITE_FCNTL_FILE_POINTER, static_cast<void*>(&file));
    plain_ = file->pMethods;
    static_cast<sqlite3_io_methods&>(*this) = *plain_;
    xRead = [](sqlite3_file* from, void* into, int count, sqlite3_int64 offset) {
      return static_cast<const ReadAhead*>(from->pMethods)->read(from, into, count, offset);
    };
    file->pMethods = this;
  }

 private:
  static constexpr int kBytes = 65536;

  int read(sqlite3_file* file, void* into, int count, sqlite3_int64 offset) const {
    const bool follows = std::exchange(next_, offset + count) == offset;
    if (offset < end_ - kBytes || offset + count > end_) {
      if (!follows || count >= kBytes) return plain_->xRead(file, into, count, offset);
      const bool filled = plain_->xRead(file, buffer_.data(), kBytes, offset) == SQLITE_OK;
      end_ = filled ? offset + kBytes : 0;
      if (!filled) return plain_->xRead(file, into, count, offset);
    }
    std::memcpy(into, &buffer_[offset - (end_ - kBytes)], count);
    return SQLITE_OK;
  }

  const sqlite3_io_methods* plain_ = nullptr;
  mutable std::array<char, kBytes> buffer_;
  mutable sqlite3_int64 end_ = 0;   // of the buffer, in the file
  mutable sqlite3_int64 next_ = 0;  // where the last read ended
};

/// A crash leaves messages in the write-ahead log, and so does a recorder that is still running.
bool has_log(const std::filesystem::path& path) {
  std::error_code error;
  return std::filesystem::file_size(path.string() + "-wal", error) > 0 && !error;
}

/// SQLite leaves no files beside an immutable one, and ignores its log.
std::string uri_of(const std::filesystem::path& path, bool immutable) {
  std::string uri = "file://";
  for (const char c : std::filesystem::absolute(path).string()) {
    uri += c == '/' ? "/" : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return uri + (immutable ? "?immutable=1" : "");
}

class SqliteFile final : public BagFile {
 public:
  explicit SqliteFile(const std::filesystem::path& path) {
    format = "ROS 2 SQLite bag";
    const InputFile file(path);
    const SqlitePages pages = sqlite_pages(file);
    closed = pages.count * pages.size <= file.size();
    const bool immutable = !has_log(path);
    sqlite3* database = nullptr;
    const int status =
        sqlite3_open_v2(uri_of(path, immutable).c_str(), &database,
                        SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, nullptr);
    database_.reset(database);
    if (status != SQLITE_OK) throw InputError(sqlite3_errstr(status));
    if (immutable) read_ahead_.attach(database);
    sqlite3_limit(database, SQLITE_LIMIT_LENGTH, limits::kRecordBytes);
    sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
    // With this SQLite opens a file that is shorter than its header says. Nothing is written.
    sqlite3_db_config(database, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1, nullptr);

    try {
      read_topics();
      if (closed || !immutable) walk();
    } catch (const InputError& error) {
      if (channels.empty()) throw;
      fault = error.what();
    }
  }

  void load(const BagBlock& block, LoadedBlock& loaded) override {
    const std::scoped_lock lock(mutex_);
    if (!rows_) {
      rows_.emplace(database_.get(), fmt::format("SELECT topic_id, timestamp, rowid, length(data), "
                                                 "CASE WHEN length(data) <= {} THEN data END "
                                                 "FROM messages WHERE rowid BETWEEN ? AND ?",
                                                 LoadedBlock::kLargeMessage));
    }
    Query& rows = *rows_;
    rows.restart(static_cast<std::int64_t>(block.begin), static_cast<std::int64_t>(block.end));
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
    const auto row = static_cast<std::int64_t>(at);
    sqlite3_blob* blob = blob_.release();
    int status = blob != nullptr ? sqlite3_blob_reopen(blob, row)
                                 : sqlite3_blob_open(database_.get(), "main", "messages", "data",
                                                     row, 0, &blob);
    blob_.reset(blob);
    if (status == SQLITE_OK) {
      status = sqlite3_blob_read(blob, into.data(), static_cast<int>(into.size()),
                                 static_cast<int>(offset));
    }
    if (status == SQLITE_OK) return;
    blob_.reset();  // it is of no use after a failure
    throw InputError(sqlite3_errstr(status));
  }

 private:
  static std::uint64_t checked_size(std::uint64_t size) {
    if (size <= limits::kRecordBytes) return size;
    throw InputError(
        fmt::format("a message has {} bytes; the limit is {}", size, limits::kRecordBytes));
  }

  static std::size_t count(const BagBlock& block) {
    std::size_t total = 0;
    for (const auto& [channel, share] : block.shares) total += share.count;
    return total;
  }

  void read_topics() {
    for (Query topics(database_.get(), "SELECT id, name, type, serialization_format FROM topics");
         topics.next();) {
      add_channel(topics.integer(0),
                  {std::string(topics.bytes(1)), std::string(topics.bytes(2)),
                   topics.bytes(3) == "cdr" ? Serialisation::kCdr : Serialisation::kOther});
    }
  }

  void walk() {
    // length() reads a row's header only.
    Query rows(database_.get(),
               "SELECT rowid, topic_id, timestamp, length(data) FROM messages ORDER BY rowid");
    while (rows.next()) {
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

  ReadAhead read_ahead_;
  std::unique_ptr<sqlite3, decltype(&sqlite3_close)> database_{nullptr, &sqlite3_close};
  // These two are kept, as SQLite compiles a program for each.
  std::optional<Query> rows_;
  mutable std::unique_ptr<sqlite3_blob, decltype(&sqlite3_blob_close)> blob_{nullptr,
                                                                             &sqlite3_blob_close};
  mutable std::mutex mutex_;
};

}  // namespace

std::unique_ptr<BagFile> open_sqlite_file(const std::filesystem::path& path) {
  auto database = std::make_unique<SqliteFile>(path);
  // A crash during a checkpoint leaves a short file too, but its log holds the missing pages.
  if (database->closed || (has_log(path) && database->fault.empty())) return database;
  return open_cut_sqlite_file(path, *database);
}

}  // namespace sigmaslam
