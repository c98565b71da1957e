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

LoadedBlock::Entry parse_message(ByteReader content) {
  const auto channel = content.get<std::uint16_t>();
  content.take(4);  // sequence
  const Stamp log_time = get_time(content);
  content.take(8);  // publish time
  return {channel, log_time, content.rest()};
}

class McapFile final : public ChunkedFile {
 public:
  explicit McapFile(const std::filesystem::path& path) : ChunkedFile(path) {
    format = "MCAP";
    const std::uint64_t size = file().size();
    closed = size >= 2 * kMcapMagic.size() &&
             view(size - kMcapMagic.size(), kMcapMagic.size()) == kMcapMagic;
    walk(kMcapMagic.size());
  }

 private:
  std::uint64_t walk_record(std::uint64_t offset) override {
    ByteReader head(view(offset, kRecordHead));
    const auto opcode = head.get<std::uint8_t>();
    const auto size = head.get<std::uint64_t>();
    const std::uint64_t begin = offset + kRecordHead;
    if (opcode == kInvalid) throw InputError("a record is of no kind");
    if (opcode == kFooter) return file().size();
    if (opcode == kChunk) read_chunk_header(begin);
    if (size > file().size() - begin) throw InputError("it ends too soon");

    if (opcode == kSchema || opcode == kChannel) {
      define(opcode, ByteReader(view(begin, size)));
    } else if (opcode == kMessage) {
      const auto message = parse_message(ByteReader(view(begin, std::min(size, kMessageHead))));
      add_loose_message(offset, begin + size, message.channel, message.log_time);
    } else if (opcode == kMessageIndex) {
      ByteReader content(view(begin, size));
      const auto channel = content.get<std::uint16_t>();
      for (ByteReader entries(content.counted()); !entries.rest().empty(); entries.take(8)) {
        indexed_chunk().tally(channel, get_time(entries));
      }
    }
    return begin + size;
  }

  void read_chunk_header(std::uint64_t begin) {
    constexpr std::uint64_t kTimes = 16;
    constexpr std::uint64_t kFixed = kTimes + 16;
    ByteReader fixed(view(begin + kTimes, kFixed - kTimes));
    Block chunk{.unpacked_size = fixed.get<std::uint64_t>(),
                .checksum = fixed.get<std::uint32_t>()};
    const std::uint64_t name_size = fixed.get<std::uint32_t>();
    ByteReader rest(view(begin + kFixed, name_size + 8));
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

  void take_record(std::string_view& bytes, LoadedBlock& loaded) override {
    ByteReader record(bytes);
    const auto opcode = record.get<std::uint8_t>();
    const ByteReader content(record.take(record.get<std::uint64_t>()));
    bytes = record.rest();
    if (opcode == kInvalid) throw InputError("a record is of no kind");
    if (opcode == kMessage) loaded.entries.push_back(parse_message(content));
    if (opcode == kSchema || opcode == kChannel) define(opcode, content);
  }

  std::map<std::uint16_t, std::string> schemas_{{0, ""}};  // 0 means none
};

}  // namespace

std::unique_ptr<BagFile> open_mcap_file(const std::filesystem::path& path) {
  return std::make_unique<McapFile>(path);
}

}  // namespace sigmaslam
