#pragma once

#include "io/bag/bag_file.h"

namespace sigmaslam {

/// Messages that never were in a file, such as the first of each live topic.
class MemoryFile final : public BagFile {
 public:
  MemoryFile() {
    format = "ROS 2";
    closed = true;
    blocks.emplace_back();
  }

  void add(const Channel& channel, std::string_view bytes) {
    const auto id = static_cast<std::uint32_t>(messages_.entries.size());
    add_channel(id, channel);
    blocks[0].tally(id, id);
    messages_.entries.push_back({id, id, messages_.bytes.size(), bytes.size()});
    messages_.bytes += bytes;
  }

  void load(const BagBlock& /*block*/, LoadedBlock& loaded) override { loaded = messages_; }

  /// load() leaves nothing to fetch.
  void fetch(std::uint64_t /*at*/, std::size_t /*offset*/,
             std::span<char> /*into*/) const override {}

 private:
  LoadedBlock messages_;
};

}  // namespace sigmaslam
