#include "io/bag/bag.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "io/limits.h"
#include "io/text.h"

namespace sigmaslam {
namespace {

namespace fs = std::filesystem;

/// "a/msg/B" is ROS 2's "a/B".
Topic topic_of(const Channel& channel) {
  Topic topic{channel.topic, channel.type, channel.serialisation};
  if (const std::size_t at = topic.type.find("/msg/"); at != std::string::npos)
    topic.type.erase(at, 4);
  return topic;
}

auto key_of(const Topic& topic) { return std::tie(topic.name, topic.type, topic.serialisation); }

bool has_bag_extension(const fs::path& path) {
  const std::string name = lower_case(path.filename().native());
  const auto ends = [&](const char* extension) { return name.ends_with(extension); };
  // `rosbag reindex` and `rosbag compress` keep the original beside their result.
  return !ends(".orig.bag") && !ends(".orig.active") &&
         std::ranges::any_of(
             std::array{".bag", ".bag.active", ".db3", ".mcap", ".db3.zstd", ".mcap.zstd"}, ends);
}

std::string magic_of(const fs::path& path) { return InputFile(path).read(0, 16); }

/// Null for another kind of file.
std::unique_ptr<BagFile> open_plain(const fs::path& path) {
  const std::string magic = magic_of(path);
  if (magic.starts_with(kRos1Magic)) return open_ros1_file(path);
  if (magic.starts_with(kMcapMagic)) return open_mcap_file(path);
  if (magic.starts_with(kSqliteMagic)) return open_sqlite_file(path);
  return nullptr;
}

/// rosbag2 can compress a whole file, which then has to be unpacked to be read out of order. The
/// copy loses its name as soon as it is open, so it goes with the process.
std::unique_ptr<BagFile> open_compressed(const fs::path& path) {
  std::error_code error;
  std::string name = (fs::temp_directory_path(error) / "sigmaslam-XXXXXX").string();
  const int descriptor = ::mkstemp(name.data());
  if (descriptor < 0)
    throw InputError("it cannot be unpacked; set TMPDIR to a folder that can be written");
  ::close(descriptor);
  const std::unique_ptr<const char, int (*)(const char*)> remover(name.c_str(), &::unlink);
  decompress_zstd_file(InputFile(path), name);
  return open_plain(name);
}

/// metadata.yaml adds nothing to what the files say, and a crash leaves none.
std::vector<fs::path> files_of(const fs::path& path) {
  if (lower_case(path.filename().native()) == "metadata.yaml")
    return files_of(fs::absolute(path).parent_path());
  if (!fs::is_directory(path)) {
    const std::string magic = magic_of(path);
    const auto starts = [&](std::string_view start) { return magic.starts_with(start); };
    const bool is_bag =
        std::ranges::any_of(std::array{kRos1Magic, kMcapMagic, kSqliteMagic}, starts);
    return is_bag || has_bag_extension(path) ? std::vector{path} : std::vector<fs::path>();
  }
  std::vector<fs::path> files = list_folder(path);
  std::erase_if(files, [](const fs::path& file) {
    const bool unpacked_too =
        file.extension() == ".zstd" && fs::exists(fs::path(file).replace_extension());
    return !has_bag_extension(file) || unpacked_too || fs::is_directory(file);
  });
  return files;
}

}  // namespace

Message Message::in_memory(std::size_t most) const {
  if (!fetch) return *this;
  const auto bytes = std::make_shared<std::string>(std::min(size, most), '\0');
  fetch(0, *bytes);
  return {log_time, serialisation, *bytes, bytes, bytes->size()};
}

std::shared_ptr<Bag> Bag::open(const fs::path& path) {
  const std::vector<fs::path> files = files_of(path);
  if (files.empty()) return nullptr;
  std::shared_ptr<Bag> bag(new Bag(path));
  for (const fs::path& file : files) {
    try {
      bag->add_file(file);
    } catch (const InputError& error) {
      // A power loss can leave the last of several files without even its header.
      if (bag->files_.empty() || file != files.back()) throw;
      bag->cuts_.push_back(fmt::format("{}; the files before it are read", error.what()));
    }
  }
  bag->gather_topics();
  return bag;
}

std::shared_ptr<Bag> Bag::of(const std::string& name, std::unique_ptr<BagFile> content) {
  std::shared_ptr<Bag> bag(new Bag(name));
  bag->add_content(name, std::move(content));
  bag->gather_topics();
  return bag;
}

void Bag::add_file(const fs::path& path) {
  const bool compressed = magic_of(path).starts_with(kZstdMagic);
  std::unique_ptr<BagFile> content;
  try {
    content = compressed ? open_compressed(path) : open_plain(path);
  } catch (const InputError& error) {
    throw InputError(path, fmt::format("cannot be read as a bag: {}", error.what()));
  }
  if (!content) throw InputError(path, "does not start as a ROS 1 (2.0), SQLite or MCAP bag does");
  add_content(path, std::move(content));
}

void Bag::add_content(const fs::path& path, std::unique_ptr<BagFile> content) {
  if (!content->closed) {
    cuts_.push_back(fmt::format("{} was cut off{}, and is read as far as it goes", path.string(),
                                content->fault.empty() ? "" : " (" + content->fault + ")"));
  } else if (!content->fault.empty() && corruption_.empty()) {
    corruption_ = fmt::format("{} is corrupt: {}", path.string(), content->fault);
  }
  const std::size_t blocks = content->blocks.size();
  files_.push_back({path, std::move(content), decltype(File::loaded)(blocks)});
}

void Bag::gather_topics() {
  std::map<std::tuple<std::string, std::string, Serialisation>, std::size_t> counts;
  for (const File& file : files_) {
    std::map<std::uint32_t, std::size_t> of_channel;
    for (const BagBlock& block : file.content->blocks) {
      for (const auto& [id, share] : block.shares) of_channel[id] += share.count;
    }
    for (const auto& [id, channel] : file.content->channels) {
      const Topic topic = topic_of(channel);
      counts[key_of(topic)] += of_channel[id];
    }
  }
  for (const auto& [key, count] : counts) {
    topics_.push_back({std::get<0>(key), std::get<1>(key), std::get<2>(key), count});
  }
}

std::string Bag::describe() const {
  constexpr std::size_t kMostLines = 200;
  std::string text = topics_.empty() ? "It holds no topics." : "It holds:";
  for (std::size_t i = 0; i < std::min(topics_.size(), kMostLines); ++i) {
    const Topic& topic = topics_[i];
    text += fmt::format(
        "\n  {}  {}  {} messages{}", printable(topic.name), printable(topic.type), topic.count,
        topic.serialisation == Serialisation::kOther ? ", not in a ROS encoding" : "");
  }
  if (topics_.size() > kMostLines)
    text += fmt::format("\n  and {} more", topics_.size() - kMostLines);
  for (const std::string& cut : cuts_) text += "\n" + cut;
  return corruption_.empty() ? text : text + "\n" + corruption_;
}

std::shared_ptr<const LoadedBlock> Bag::load(std::size_t file, std::size_t block) {
  constexpr std::size_t kRecentBlocks = 4;
  File& source = files_[file];
  if (auto shared = source.loaded[block].lock()) return shared;
  // Not make_shared, whose memory would last as long as the weak pointer.
  const std::shared_ptr<LoadedBlock> loaded(new LoadedBlock);
  try {
    source.content->load(source.content->blocks[block], *loaded);
  } catch (const InputError& error) {
    throw InputError(source.path, fmt::format("is corrupt in block {} of {}: {}", block + 1,
                                              source.loaded.size(), error.what()));
  }
  source.loaded[block] = loaded;
  recent_.push_back(loaded);
  if (recent_.size() > kRecentBlocks) recent_.pop_front();
  return loaded;
}

TopicReader::TopicReader(std::shared_ptr<Bag> bag, const Topic& topic)
    : bag_(std::move(bag)), channels_(bag_->files_.size()), serialisation_(topic.serialisation) {
  for (std::size_t file = 0; file < channels_.size(); ++file) {
    const BagFile& content = *bag_->files_[file].content;
    for (const auto& [id, channel] : content.channels) {
      if (channel.topic != topic.name) continue;
      const Topic other = topic_of(channel);
      if (key_of(other) == key_of(topic)) channels_[file].push_back(id);
    }
    for (std::size_t block = 0; block < content.blocks.size(); ++block) {
      std::optional<Stamp> first;
      for (const auto& [id, share] : content.blocks[block].shares) {
        if (!std::ranges::binary_search(channels_[file], id)) continue;
        first = std::min(first.value_or(share.first_log_time), share.first_log_time);
      }
      if (first) visits_.push_back({*first, file, block});
    }
  }
  std::ranges::stable_sort(visits_, {}, &Visit::first_log_time);
}

void TopicReader::take_block(const Visit& visit) {
  const auto block = bag_->load(visit.file, visit.block);
  pending_bytes_ = (pending_.empty() ? 0 : pending_bytes_) + block->bytes.size();
  for (const LoadedBlock::Entry& entry : block->entries) {
    if (!std::ranges::binary_search(channels_[visit.file], entry.channel)) continue;
    Message& message = pending_.emplace_back(entry.log_time, serialisation_);
    message.size = entry.size;
    if (entry.in_file) {
      message.fetch = [file = bag_->files_[visit.file].content, at = entry.at](
                          std::size_t offset, std::span<char> into) {
        file->fetch(at, offset, into);
      };
    } else {
      message.data = std::string_view(block->bytes).substr(entry.at, entry.size);
      message.owner = block;
    }
  }
  if (!std::ranges::is_sorted(pending_, {}, &Message::log_time)) {
    std::ranges::stable_sort(pending_, {}, &Message::log_time);
  }
}

std::optional<Message> TopicReader::next() {
  // Blocks may overlap in time. Past this much overlap, the order is the blocks' own.
  constexpr std::size_t kMostOverlap = 256 * limits::kMegabyte;
  while (!visits_.empty() &&
         (pending_.empty() || (visits_.front().first_log_time < pending_.front().log_time &&
                               pending_bytes_ < kMostOverlap))) {
    take_block(visits_.front());
    visits_.pop_front();
  }
  if (pending_.empty()) return std::nullopt;
  Message message = std::move(pending_.front());
  pending_.pop_front();
  return message;
}

}  // namespace sigmaslam
