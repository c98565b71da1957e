#include "store/container.h"

#include <libdeflate.h>
#include <sqlite3.h>

#include <mutex>

#include "base/error.h"
#include "io/files.h"

namespace sigmaslam {
namespace {

namespace fs = std::filesystem;

constexpr std::uint32_t kApplicationId = 0x5349474D;  // "SIGM"
constexpr std::size_t kChecksumBytes = 4;

using Database = std::unique_ptr<sqlite3, decltype(&sqlite3_close_v2)>;
using Statement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

/// If it fails, so does each use. A map file never changes in place, so it needs no locks.
Database open_database(const fs::path& file, int flags) {
  sqlite3* handle = nullptr;
  sqlite3_open_v2(fs::absolute(file).c_str(), &handle, flags, "unix-none");
  return {handle, sqlite3_close_v2};
}

/// Null if it fails.
Statement prepare(const Database& database, const char* sql) {
  sqlite3_stmt* handle = nullptr;
  sqlite3_prepare_v2(database.get(), sql, -1, &handle, nullptr);
  return {handle, sqlite3_finalize};
}

/// The CRC-32 of the file's first `size` bytes, with its lowest byte first.
std::string checksum_of(const InputFile& file, std::uint64_t size) {
  std::string buffer(std::size_t{1} << 18, '\0');
  std::uint32_t crc = 0;
  for (std::uint64_t at = 0; at < size; at += buffer.size()) {
    const auto wanted = std::span(buffer).first(std::min<std::uint64_t>(buffer.size(), size - at));
    crc = libdeflate_crc32(crc, buffer.data(), file.read(at, wanted));
  }
  std::string bytes;
  for (std::size_t i = 0; i < kChecksumBytes; ++i) bytes += static_cast<char>(crc >> (8 * i));
  return bytes;
}

/// Gives errno, or 0.
int write_database(const fs::path& file, std::span<const Blob> rows) {
  const Database database = open_database(file, SQLITE_OPEN_READWRITE);
  const auto run = [&](const std::string& sql) {
    return sqlite3_exec(database.get(), sql.c_str(), nullptr, nullptr, nullptr) == SQLITE_OK;
  };
  const auto failure = [&] {
    if (sqlite3_errcode(database.get()) == SQLITE_FULL) return ENOSPC;
    const int error = sqlite3_system_errno(database.get());
    return error == 0 ? EIO : error;
  };
  if (!run(fmt::format("PRAGMA page_size = 4096; PRAGMA journal_mode = OFF;"
                       "PRAGMA synchronous = OFF; BEGIN;"
                       "PRAGMA application_id = {}; PRAGMA user_version = {};"
                       "CREATE TABLE parts (id INTEGER PRIMARY KEY, data BLOB NOT NULL)",
                       kApplicationId, kMapVersion))) {
    return failure();
  }
  const Statement insert = prepare(database, "INSERT INTO parts VALUES (?, ?)");
  for (std::int64_t id = 0; id < std::ssize(rows); ++id) {
    const std::string data = rows[id].packed();
    sqlite3_bind_int64(insert.get(), 1, id);
    sqlite3_bind_blob64(insert.get(), 2, data.data(), data.size(), SQLITE_STATIC);
    if (sqlite3_step(insert.get()) != SQLITE_DONE) return failure();
    sqlite3_reset(insert.get());
  }
  return run("COMMIT") ? 0 : failure();
}

void check_whole(const InputFile& file) {
  // SQLite's header (https://www.sqlite.org/fileformat.html, section 1.3).
  constexpr std::string_view kMagic("SQLite format 3\0", 16);
  constexpr std::size_t kHeaderBytes = 100;
  constexpr int kPageSizeAt = 16;
  constexpr int kPageCountAt = 28;
  constexpr int kUserVersionAt = 60;
  constexpr int kApplicationIdAt = 68;
  const std::string header = file.read(0, kHeaderBytes);
  const auto number = [&](int at, int bytes) {
    std::uint64_t value = 0;
    for (const std::uint8_t byte : header.substr(at, bytes)) value = value << 8 | byte;
    return value;
  };
  if (header.size() < kHeaderBytes && kMagic.starts_with(header.substr(0, kMagic.size()))) {
    throw InputError(file.path(), fmt::format("is cut short: it has {} bytes", file.size()));
  }
  if (!header.starts_with(kMagic) || number(kApplicationIdAt, 4) != kApplicationId) {
    throw InputError(file.path(), "is not a SigmaSLAM map, or its first bytes are damaged");
  }
  if (const std::uint64_t version = number(kUserVersionAt, 4); version > kMapVersion) {
    throw InputError(file.path(),
                     fmt::format("has format version {}, and this release reads up to version {}; "
                                 "a newer release of SigmaSLAM is needed",
                                 version, kMapVersion));
  }
  const std::uint64_t size = number(kPageSizeAt, 2) * number(kPageCountAt, 4);
  if (file.size() < size + kChecksumBytes) {
    throw InputError(file.path(), fmt::format("is cut short: it has {} of {} bytes", file.size(),
                                              size + kChecksumBytes));
  }
  if (file.read(size, kChecksumBytes + 1) != checksum_of(file, size)) {
    throw InputError(file.path(), "is damaged: its checksum does not match");
  }
}

}  // namespace

void write_container(const fs::path& file, std::span<const Blob> rows,
                     const std::function<void()>& before_replacing) {
  PartialFile partial(file);
  partial.check(write_database(partial.path(), rows));
  const InputFile written(partial.path());
  partial.append(checksum_of(written, written.size()));
  if (before_replacing) before_replacing();
  partial.commit(Durability::kOnDisk);
}

struct Container::Reader {
  explicit Reader(const fs::path& path)
      : file(path), database(open_database(path, SQLITE_OPEN_READONLY)), checksum(last_bytes()) {
    check_whole(file);
    sqlite3_db_config(database.get(), SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
    select = prepare(database, "SELECT data FROM parts WHERE id = ?");
    if (!select) {
      throw InputError(path, fmt::format("cannot be opened: {}", sqlite3_errmsg(database.get())));
    }
  }

  std::string read(std::uint64_t id) {
    const std::scoped_lock lock(mutex);
    sqlite3_reset(select.get());
    sqlite3_bind_int64(select.get(), 1, static_cast<std::int64_t>(id));
    const void* data =
        sqlite3_step(select.get()) == SQLITE_ROW ? sqlite3_column_blob(select.get(), 0) : nullptr;
    // Another map's rows would pass their own checksums, and be saved as this one's.
    if (last_bytes() != checksum) {
      throw InputError(file.path(), "was written over while in use; replace a map by renaming");
    }
    if (data == nullptr) {
      throw InputError(file.path(), fmt::format("is damaged: part {} cannot be read", id));
    }
    return {static_cast<const char*>(data),
            static_cast<std::size_t>(sqlite3_column_bytes(select.get(), 0))};
  }

  [[nodiscard]] std::string last_bytes() const {
    return file.read(file.size() - kChecksumBytes, kChecksumBytes);
  }

  InputFile file;
  Database database;
  std::string checksum;
  Statement select{nullptr, sqlite3_finalize};
  std::mutex mutex;
};

Container::Container(const fs::path& file) : reader_(std::make_shared<Reader>(file)) {}

Blob Container::row(std::uint64_t id) const {
  return Blob([reader = reader_, id] { return reader->read(id); });
}

}  // namespace sigmaslam
