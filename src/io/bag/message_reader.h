#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "io/bag/bag.h"
#include "io/byte_reader.h"
#include "io/limits.h"

namespace sigmaslam {

/// Takes a message's fields in turn. ROS 1 packs them, little-endian. ROS 2's CDR starts with four
/// bytes that give the byte order, aligns each number to its size, and ends strings with a zero.
class MessageReader {
 public:
  explicit MessageReader(const Message& message)
      : message_(message.in_memory()),
        bytes_(message_.data),
        ros1_(message.serialisation == Serialisation::kRos1) {
    if (ros1_) return;
    if (is_packed(message_)) {
      const auto unpacked = std::make_shared<const std::string>(
          decompress(Compression::kZstd, message_.data, limits::kRecordBytes));
      message_ = {message.log_time, message.serialisation, *unpacked, unpacked, unpacked->size()};
      bytes_ = ByteReader(message_.data);
    }
    const std::string_view kind = bytes_.take(4);
    if (kind[0] != 0 || (kind[1] != 0 && kind[1] != 1)) throw InputError("it is not plain CDR");
    big_endian_ = kind[1] == 0;
    size_ = bytes_.rest().size();
  }

  [[nodiscard]] bool is_ros1() const { return ros1_; }

  /// rosbag2 can compress each message by itself.
  static bool is_packed(const Message& message) {
    return message.serialisation == Serialisation::kCdr && message.data.starts_with(kZstdMagic);
  }

  /// In memory and unpacked.
  [[nodiscard]] const Message& message() const { return message_; }

  /// How much of message() has been taken.
  [[nodiscard]] std::size_t position() const { return message_.data.size() - bytes_.rest().size(); }

  /// CDR pads a message to four bytes.
  [[nodiscard]] bool at_end() const { return bytes_.rest().size() < (ros1_ ? 1 : 4); }

  template <class Number>
  Number get() {
    if (!ros1_) bytes_.take((bytes_.rest().size() - size_) % sizeof(Number));
    auto raw = bytes_.get<std::array<char, sizeof(Number)>>();
    if (big_endian_) std::ranges::reverse(raw);
    return std::bit_cast<Number>(raw);
  }

  template <std::size_t Count>
  std::array<double, Count> doubles() {
    std::array<double, Count> values{};
    for (double& value : values) value = get<double>();
    return values;
  }

  std::string_view blob() { return bytes_.take(get<std::uint32_t>()); }

  std::string_view string() {
    const std::string_view text = blob();
    return text.substr(0, text.size() - (!ros1_ && text.ends_with('\0') ? 1 : 0));
  }

 private:
  Message message_;
  ByteReader bytes_;
  bool ros1_;
  bool big_endian_ = false;
  std::size_t size_ = 0;
};

}  // namespace sigmaslam
