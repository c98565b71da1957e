#include "io/bag/bag_file.h"

#include <libdeflate.h>

#include <algorithm>
#include <utility>

#include "io/limits.h"

namespace sigmaslam {
namespace {

void check_record_size(std::uint64_t size) {
  if (size <= limits::kRecordBytes) return;
  throw InputError(
      fmt::format("a record claims {} bytes; the limit is {}", size, limits::kRecordBytes));
}

}  // namespace

void BagBlock::tally(std::uint32_t channel, Stamp log_time) {
  Share& share = shares[channel];
  share.first_log_time = share.count++ == 0 ? log_time : std::min(share.first_log_time, log_time);
}

void BagFile::add_channel(std::uint32_t id, const Channel& channel) {
  constexpr std::size_t kLongestName = 1024;
  if (channel.topic.size() > kLongestName || channel.type.size() > kLongestName) {
    throw InputError(fmt::format("a topic or type has a name of over {} bytes", kLongestName));
  }
  if (channels.size() >= limits::kChannels) {
    throw InputError(fmt::format("it has more channels than the limit of {}", limits::kChannels));
  }
  channels.try_emplace(id, channel);
}

void ByteWindow::require(std::uint64_t offset, std::uint64_t count) const {
  check_record_size(count);
  if (offset > end_ || count > end_ - offset) throw InputError("it ends too soon");
}

std::string_view ByteWindow::view(std::uint64_t offset, std::uint64_t count) {
  constexpr std::uint64_t kLeastRead = 4096;
  require(offset, count);
  if (offset < offset_ || offset + count > offset_ + bytes_.size()) {
    buffer_ = file_->read(offset, std::max(count, kLeastRead));
    bytes_ = buffer_;
    offset_ = offset;
  }
  return bytes_.substr(offset - offset_, count);
}

void ChunkedFile::add_chunk(BagBlock chunk) {
  chunk.cut_off = chunk.end > file_.size() || chunk.end < chunk.begin;
  if (chunk.cut_off) chunk.end = file_.size();
  check_record_size(chunk.end - chunk.begin);
  check_record_size(chunk.unpacked_size);
  if (chunk.cut_off) fault = fmt::format("the chunk at byte {} ends too soon", chunk.begin);
  blocks.push_back(std::move(chunk));
  last_is_loose_ = false;
}

void ChunkedFile::add_loose_message(std::uint64_t begin, std::uint64_t end, std::uint32_t channel,
                                    Stamp log_time) {
  check_record_size(end - begin);
  if (end > file_.size()) throw InputError("it ends too soon");
  if (!last_is_loose_ || end - blocks.back().begin > limits::kMegabyte) blocks.push_back({begin});
  last_is_loose_ = true;
  BagBlock& block = blocks.back();
  block.end = end;
  block.unpacked_size = end - block.begin;
  block.tally(channel, log_time);
}

BagBlock& ChunkedFile::indexed_chunk() {
  if (blocks.empty() || last_is_loose_) throw InputError("an index follows no chunk");
  return blocks.back();
}

std::string ChunkedFile::unpack(const BagBlock& block) const {
  std::string bytes = file_.read(block.begin, block.end - block.begin);
  if (block.compression != Compression::kNone) {
    bytes = decompress(block.compression, bytes, block.unpacked_size);
  }
  if (block.cut_off) return bytes;
  if (bytes.size() != block.unpacked_size) {
    throw InputError(fmt::format("it has {} bytes, not the {} that it claims", bytes.size(),
                                 block.unpacked_size));
  }
  if (block.checksum != 0 && block.checksum != libdeflate_crc32(0, bytes.data(), bytes.size())) {
    throw InputError("its checksum is wrong");
  }
  return bytes;
}

void ChunkedFile::load(const BagBlock& block, LoadedBlock& loaded) {
  const bool whole = block.compression != Compression::kNone || block.checksum != 0;
  if (whole) loaded.bytes = unpack(block);
  ByteWindow window = whole ? ByteWindow(loaded.bytes) : ByteWindow(file_, block.end);
  const std::uint64_t end = whole ? loaded.bytes.size() : block.end;
  try {
    for (std::uint64_t offset = whole ? 0 : block.begin; offset < end;) {
      std::optional<LoadedBlock::Entry> entry = take_record(window, offset);
      if (!entry) continue;
      entry->in_file = !whole && entry->size > LoadedBlock::kLargeMessage;
      if (!whole && !entry->in_file) {
        loaded.bytes += window.view(std::exchange(entry->at, loaded.bytes.size()), entry->size);
      }
      loaded.entries.push_back(*entry);
    }
  } catch (const InputError&) {
    if (!block.cut_off) throw;
  }
}

void ChunkedFile::fetch(std::uint64_t at, std::size_t offset, std::span<char> into) const {
  if (file_.read(at + offset, into) != into.size()) throw InputError("the file has become shorter");
}

void ChunkedFile::walk(std::uint64_t offset) {
  try {
    ByteWindow window(file_, file_.size());
    while (offset < file_.size() && fault.empty()) offset = walk_record(window, offset);
  } catch (const InputError& error) {
    fault = fmt::format("at byte {}: {}", offset, error.what());
  }

  const auto unknown = [&](const auto& share) { return !channels.contains(share.first); };
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    BagBlock& block = blocks[i];
    const bool index_may_be_cut = !closed && i + 1 == blocks.size();
    if (!block.shares.empty() && !index_may_be_cut && std::ranges::none_of(block.shares, unknown))
      continue;
    try {
      LoadedBlock loaded;
      load(block, loaded);
      block.shares.clear();
      for (const auto& entry : loaded.entries) block.tally(entry.channel, entry.log_time);
    } catch (const InputError& error) {
      fault = fmt::format("the chunk at byte {}: {}", block.begin, error.what());
      blocks.resize(i);
    }
  }
}

}  // namespace sigmaslam
