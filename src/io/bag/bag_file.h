#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/time.h"
#include "io/bag/decompress.h"
#include "io/files.h"

namespace sigmaslam {

enum class Serialisation { kRos1, kCdr, kOther };

struct Channel {
  std::string topic;
  std::string type;  // as the file spells it
  Serialisation serialisation = Serialisation::kOther;
};

/// Messages that are read together: a chunk, or a run of about a megabyte.
struct BagBlock {
  struct Share {
    std::size_t count = 0;
    Stamp first_log_time = 0;
  };

  std::uint64_t begin = 0;  // bytes of the file, or rows or leaves of a database
  std::uint64_t end = 0;
  Compression compression = Compression::kNone;
  std::uint64_t unpacked_size = 0;
  std::uint32_t checksum = 0;             // CRC-32 of the unpacked bytes; 0 if there is none
  bool cut_off = false;                   // the file ends inside it
  std::map<std::uint32_t, Share> shares;  // by channel

  void tally(std::uint32_t channel, Stamp log_time);
};

/// Large messages stay in an uncompressed file until they are wanted. Then an image goes straight
/// into its pixels, on the thread that decodes it, and a topic that nobody reads costs nothing.
struct LoadedBlock {
  static constexpr std::size_t kLargeMessage = 16384;

  struct Entry {
    std::uint32_t channel = 0;
    Stamp log_time = 0;
    std::uint64_t at = 0;  // in `bytes`, or what fetch() needs
    std::uint64_t size = 0;
    bool in_file = false;
  };

  std::string bytes;
  std::vector<Entry> entries;
};

/// One file of a bag. Opening it walks the headers of its records and trusts no summary at the end,
/// so a file that lost its end is read like any other.
class BagFile {
 public:
  virtual ~BagFile() = default;

  /// Throws InputError with the bare cause.
  virtual void load(const BagBlock& block, LoadedBlock& loaded) = 0;

  /// Part of a message that load() left in the file. It may be called from any thread.
  virtual void fetch(std::uint64_t at, std::size_t offset, std::span<char> into) const = 0;

  std::string format;
  std::map<std::uint32_t, Channel> channels;
  std::vector<BagBlock> blocks;
  bool closed = false;  // its writer finished it
  std::string fault;    // why the walk stopped early, if it did

 protected:
  void add_channel(std::uint32_t id, const Channel& channel);
};

/// Views into part of a file, read a page at a time, or into bytes that are in memory.
class ByteWindow {
 public:
  ByteWindow(const InputFile& file, std::uint64_t end) : file_(&file), end_(end) {}
  explicit ByteWindow(std::string_view bytes) : bytes_(bytes), end_(bytes.size()) {}
  ByteWindow(const ByteWindow&) = delete;
  ByteWindow& operator=(const ByteWindow&) = delete;

  /// Throws InputError past the end or the limit on records.
  void require(std::uint64_t offset, std::uint64_t count) const;

  /// Lasts until the next call.
  std::string_view view(std::uint64_t offset, std::uint64_t count);

 private:
  const InputFile* file_ = nullptr;
  std::string buffer_;
  std::string_view bytes_;
  std::uint64_t offset_ = 0;  // of `bytes_`
  std::uint64_t end_;
};

/// What ROS 1 bags and MCAP share: a row of records, some of them chunks of more records.
class ChunkedFile : public BagFile {
 public:
  void load(const BagBlock& block, LoadedBlock& loaded) final;
  void fetch(std::uint64_t at, std::size_t offset, std::span<char> into) const final;

 protected:
  explicit ChunkedFile(const std::filesystem::path& path) : file_(path) {}

  /// Calls walk_record() from `offset` on, then looks into the chunks that no index describes.
  void walk(std::uint64_t offset);

  /// Notes the file's record at `offset`, and gives the offset of the next.
  virtual std::uint64_t walk_record(ByteWindow& window, std::uint64_t offset) = 0;

  /// Moves `offset` past one of a block's records. If that is a message, says where its data are.
  virtual std::optional<LoadedBlock::Entry> take_record(ByteWindow& window,
                                                        std::uint64_t& offset) = 0;

  /// Notes a chunk. Its end may lie past the file's.
  void add_chunk(BagBlock chunk);

  /// Notes a message that lies in no chunk.
  void add_loose_message(std::uint64_t begin, std::uint64_t end, std::uint32_t channel,
                         Stamp log_time);

  /// The chunk that an index record describes.
  BagBlock& indexed_chunk();

  [[nodiscard]] const InputFile& file() const { return file_; }

 private:
  [[nodiscard]] std::string unpack(const BagBlock& block) const;

  InputFile file_;
  bool last_is_loose_ = false;
};

constexpr std::string_view kRos1Magic = "#ROSBAG V2.0\n";
constexpr std::string_view kMcapMagic = "\x89MCAP0\r\n";
constexpr std::string_view kSqliteMagic = "SQLite format 3";

std::unique_ptr<BagFile> open_ros1_file(const std::filesystem::path& path);
std::unique_ptr<BagFile> open_mcap_file(const std::filesystem::path& path);
std::unique_ptr<BagFile> open_sqlite_file(const std::filesystem::path& path);

}  // namespace sigmaslam
