// MCAP, version 0. A record is an opcode, a 64-bit length and its content.

#include <algorithm>

#include "io/bag/bag_file.h"
#include "io/byte_reader.h"

namespace sigmaslam {
namespace {

enum Opcode : std::uint8_t {
  kInvalid = 0,
  kFooter = 2,
  kSchema = 3,
  kChannel = 4,
  kMessage = 5,
  kChunk = 6,
  kMessageIndex = 7,
};

constexpr std::uint64_t kRecordHead = 9;
constexpr std::uint64_t kMessageHead = 22;

Stamp get_time(ByteReader& bytes) { return static_cast<Stamp>(bytes.get<std::uint64_t>()); }

struct Record {
  std::uint8_t opcode = kInvalid;
  std::uint64_t begin = 0;  // of its content
  std::uint64_t size = 0;
};

Record record_at(ByteWindow& window, std::uint64_t offset) {
  ByteReader head(window.view(offset, kRecordHead));
  const Record record{head.get<std::uint8_t>(), offset + kRecordHead, head.get<std::uint64_t>()};
  if (record.opcode == kInvalid) throw InputError("a record is of no kind");
  return record;
}

LoadedBlock::Entry message_at(ByteWindow& window, std::uint64_t begin, std::uint64_t size) {
  ByteReader head(window.view(begin, std::min(size, kMessageHead)));
  const auto channel = head.get<std::uint16_t>();
  head.take(4);  // sequence
  const Stamp log_time = get_time(head);
  head.take(8);  // publish time
  return {channel, log_time, begin + kMessageHead, size - kMessageHead};
}

class McapFile final : public ChunkedFile {
 public:
  explicit McapFile(const std::filesystem::path& path) : ChunkedFile(path) {
    format = "MCAP";
    const std::uint64_t size = file().size();
    closed = size >= 2 * kMcapMagic.size() &&
             file().read(size - kMcapMagic.size(), kMcapMagic.size()) == kMcapMagic;
    walk(kMcapMagic.size());
  }

 private:
  std::uint64_t walk_record(ByteWindow& window, std::uint64_t offset) override {
    const auto [opcode, begin, size] = record_at(window, offset);
    if (opcode == kFooter) return file().size();
    if (opcode == kChunk) read_chunk_header(window, begin);
    if (size > file().size() - begin) throw InputError("it ends too soon");

    if (opcode == kSchema || opcode == kChannel) {
      define(opcode, ByteReader(window.view(begin, size)));
    } else if (opcode == kMessage) {
      const auto message = message_at(window, begin, size);
      add_loose_message(offset, begin + size, message.channel, message.log_time);
    } else if (opcode == kMessageIndex) {
      ByteReader content(window.view(begin, size));
      const auto channel = content.get<std::uint16_t>();
      for (ByteReader entries(content.counted()); !entries.rest().empty(); entries.take(8)) {
        indexed_chunk().tally(channel, get_time(entries));
      }
    }
    return begin + size;
  }

  void read_chunk_header(ByteWindow& window, std::uint64_t begin) {
    constexpr std::uint64_t kTimes = 16;
    constexpr std::uint64_t kFixed = kTimes + 16;
    ByteReader fixed(window.view(begin + kTimes, kFixed - kTimes));
    BagBlock chunk{.unpacked_size = fixed.get<std::uint64_t>(),
                   .checksum = fixed.get<std::uint32_t>()};
    const std::uint64_t name_size = fixed.get<std::uint32_t>();
    ByteReader rest(window.view(begin + kFixed, name_size + 8));
    chunk.compression = compression_named(rest.take(name_size));
    chunk.begin = begin + kFixed + name_size + 8;
    chunk.end = chunk.begin + rest.get<std::uint64_t>();
    add_chunk(std::move(chunk));
  }

  /// A channel whose schema is not known yet is passed over: the chunk that first uses it has both.
  void define(std::uint8_t opcode, ByteReader content) {
    const auto id = content.get<std::uint16_t>();
    if (opcode == kSchema) {
      constexpr std::size_t kLongEnough = 2048;  // for add_channel() to refuse it
      schemas_.try_emplace(id, content.counted().substr(0, kLongEnough));
      return;
    }
    const auto schema = schemas_.find(content.get<std::uint16_t>());
    if (schema == schemas_.end()) return;
    const std::string_view topic = content.counted();
    const std::string_view encoding = content.counted();
    add_channel(id, {std::string(topic), schema->second,
                     encoding == "cdr"    ? Serialisation::kCdr
                     : encoding == "ros1" ? Serialisation::kRos1
                                          : Serialisation::kOther});
  }

  std::optional<LoadedBlock::Entry> take_record(ByteWindow& window,
                                                std::uint64_t& offset) override {
    const auto [opcode, begin, size] = record_at(window, offset);
    window.require(begin, size);
    offset = begin + size;
    if (opcode == kSchema || opcode == kChannel)
      define(opcode, ByteReader(window.view(begin, size)));
    return opcode == kMessage ? std::optional(message_at(window, begin, size)) : std::nullopt;
  }

  std::map<std::uint16_t, std::string> schemas_{{0, ""}};  // 0 means none
};

}  // namespace

std::unique_ptr<BagFile> open_mcap_file(const std::filesystem::path& path) {
  return std::make_unique<McapFile>(path);
}

}  // namespace sigmaslam
