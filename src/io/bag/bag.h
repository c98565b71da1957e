#pragma once

#include <deque>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/bag/bag_file.h"

namespace sigmaslam {

struct Topic {
  std::string name;
  std::string type;  // in ROS 1's spelling: "sensor_msgs/Image"
  Serialisation serialisation = Serialisation::kOther;
  std::size_t count = 0;
};

struct Message {
  Stamp log_time = 0;
  Serialisation serialisation = Serialisation::kOther;
  std::string_view data;              // empty while `fetch` is set
  std::shared_ptr<const void> owner;  // of the data
  std::size_t size = 0;

  /// Set for a message that is still in its file: reads a part, from any thread.
  std::function<void(std::size_t offset, std::span<char> into)> fetch;

  /// The message with its data in memory; if they have to be fetched, no more than `most` bytes.
  [[nodiscard]] Message in_memory(std::size_t most = SIZE_MAX) const;
};

/// A ROS 1 bag, or a ROS 2 bag in SQLite or MCAP, in one file or several.
class Bag {
 public:
  /// Null if `path` is neither a bag's file nor a folder with such files. Throws InputError.
  static std::shared_ptr<Bag> open(const std::filesystem::path& path);

  /// Of messages that are in no file. `name` stands for the path in errors.
  static std::shared_ptr<Bag> of(const std::string& name, std::unique_ptr<BagFile> content);

  Bag(const Bag&) = delete;
  Bag& operator=(const Bag&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] const std::string& format() const { return files_.front().content->format; }

  /// Sorted by name.
  [[nodiscard]] const std::vector<Topic>& topics() const { return topics_; }

  /// Each topic with its type and count, and any damage, for a message.
  [[nodiscard]] std::string describe() const;

  /// For each file that its writer did not finish, a line that says so.
  [[nodiscard]] const std::vector<std::string>& cuts() const { return cuts_; }

  /// Why a finished file cannot be read to its end; empty if all can.
  [[nodiscard]] const std::string& corruption() const { return corruption_; }

 private:
  friend class TopicReader;

  struct File {
    std::filesystem::path path;
    std::shared_ptr<BagFile> content;
    std::vector<std::weak_ptr<const LoadedBlock>> loaded;  // for each block
  };

  explicit Bag(std::filesystem::path path) : path_(std::move(path)) {}

  void add_file(const std::filesystem::path& path);
  void add_content(const std::filesystem::path& path, std::unique_ptr<BagFile> content);
  void gather_topics();
  std::shared_ptr<const LoadedBlock> load(std::size_t file, std::size_t block);

  std::filesystem::path path_;
  std::vector<File> files_;
  std::vector<Topic> topics_;
  std::vector<std::string> cuts_;
  std::string corruption_;
  std::deque<std::shared_ptr<const LoadedBlock>> recent_;
};

/// One topic's messages, in order of log time. Each topic has a reader of its own, so none has to
/// be queued while another lags; readers that are near each other share the blocks that they load.
class TopicReader {
 public:
  TopicReader(std::shared_ptr<Bag> bag, const Topic& topic);

  /// Throws InputError on reaching a corrupt block.
  std::optional<Message> next();

 private:
  struct Visit {
    Stamp first_log_time = 0;
    std::size_t file = 0;
    std::size_t block = 0;
  };

  void take_block(const Visit& visit);

  std::shared_ptr<Bag> bag_;
  std::vector<std::vector<std::uint32_t>> channels_;  // the topic's, for each file
  Serialisation serialisation_;
  std::deque<Visit> visits_;
  std::deque<Message> pending_;
  std::size_t pending_bytes_ = 0;  // of the blocks taken since `pending_` was last empty
};

}  // namespace sigmaslam
