// ROS 1's bag format 2.0. A record is a counted header of name=value fields, then counted data.

#include "io/bag/bag_file.h"
#include "io/byte_reader.h"
#include "io/limits.h"

namespace sigmaslam {
namespace {

enum Operation : std::uint8_t {
  kMessageData = 2,
  kBagHeader = 3,
  kIndex = 4,
  kChunkData = 5,
  kChunkInfo = 6,
  kConnection = 7,
};

/// Finds fields by name. A header has a handful, so no table is built.
ByteReader field(std::string_view header, std::string_view name) {
  for (ByteReader fields(header); !fields.rest().empty();) {
    const std::string_view pair = fields.counted();
    if (pair.size() > name.size() && pair[name.size()] == '=' && pair.starts_with(name)) {
      return ByteReader(pair.substr(name.size() + 1));
    }
  }
  throw InputError(fmt::format("a record lacks its field '{}'", name));
}

Stamp get_ros1_time(ByteReader& bytes) {
  const Stamp seconds = bytes.get<std::uint32_t>();
  return seconds * kSecond + bytes.get<std::uint32_t>();
}

struct Ros1Record {
  std::string header;
  std::uint64_t begin = 0;  // of its data
  std::uint64_t size = 0;
};

Ros1Record ros1_record_at(ByteWindow& window, std::uint64_t offset) {
  const std::uint64_t header_size = ByteReader(window.view(offset, 4)).get<std::uint32_t>();
  ByteReader bytes(window.view(offset + 4, header_size + 4));
  return {std::string(bytes.take(header_size)), offset + 8 + header_size,
          bytes.get<std::uint32_t>()};
}

class Ros1File final : public ChunkedFile {
 public:
  explicit Ros1File(const std::filesystem::path& path) : ChunkedFile(path) {
    format = "ROS 1 bag";
    walk(kRos1Magic.size());
  }

 private:
  std::uint64_t walk_record(ByteWindow& window, std::uint64_t offset) override {
    try {
      return note_record(window, offset);
    } catch (const InputError&) {
      if (offset < messages_end_) throw;
      return file().size();  // all the messages are there
    }
  }

  std::uint64_t note_record(ByteWindow& window, std::uint64_t offset) {
    const auto [header, begin, size] = ros1_record_at(window, offset);
    switch (field(header, "op").get<std::uint8_t>()) {
      case kBagHeader:
        read_bag_header(header);
        break;
      case kChunkData:
        read_chunk_header(header, begin, size);
        break;
      case kIndex:
        for (ByteReader entries(window.view(begin, size)); !entries.rest().empty();
             entries.take(4)) {
          indexed_chunk().tally(field(header, "conn").get<std::uint32_t>(), get_ros1_time(entries));
        }
        break;
      case kConnection:
        read_connection(header, window.view(begin, size));
        break;
      case kChunkInfo:
        break;
      default:
        throw InputError("a record is of an unknown kind");
    }
    return begin + size;
  }

  /// A writer fills in where the index is as it closes the file. Behind that lie no messages.
  void read_bag_header(std::string_view header) {
    const auto index = field(header, "index_pos").get<std::uint64_t>();
    closed = index != 0 && index <= file().size();
    if (closed) messages_end_ = index;
  }

  void read_chunk_header(std::string_view header, std::uint64_t begin, std::uint64_t size) {
    BagBlock chunk{begin, begin + size, compression_named(field(header, "compression").rest()),
                   field(header, "size").get<std::uint32_t>()};
    if (size == 0 && !closed) {  // the sizes are filled in when the chunk is full
      chunk.end = file().size() + 1;
      chunk.unpacked_size = limits::kRecordBytes;
    }
    add_chunk(std::move(chunk));
  }

  void read_connection(std::string_view header, std::string_view data) {
    add_channel(field(header, "conn").get<std::uint32_t>(),
                {std::string(field(header, "topic").rest()),
                 std::string(field(data, "type").rest()), Serialisation::kRos1});
  }

  std::optional<LoadedBlock::Entry> take_record(ByteWindow& window,
                                                std::uint64_t& offset) override {
    const auto [header, begin, size] = ros1_record_at(window, offset);
    window.require(begin, size);
    offset = begin + size;
    const auto operation = field(header, "op").get<std::uint8_t>();
    if (operation == kConnection) read_connection(header, window.view(begin, size));
    if (operation != kMessageData) return std::nullopt;
    ByteReader time = field(header, "time");
    return LoadedBlock::Entry{field(header, "conn").get<std::uint32_t>(), get_ros1_time(time),
                              begin, size};
  }

  std::uint64_t messages_end_ = file().size();
};

}  // namespace

std::unique_ptr<BagFile> open_ros1_file(const std::filesystem::path& path) {
  return std::make_unique<Ros1File>(path);
}

}  // namespace sigmaslam
