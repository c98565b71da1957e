#pragma once

#include <cstring>
#include <string_view>

#include "base/error.h"

namespace sigmaslam {

/// Takes little-endian values from the front of some bytes. Throws InputError past their end.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  std::string_view take(std::uint64_t count) {
    if (count > rest_.size()) throw InputError("it ends too soon");
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  template <class Number>
  Number get() {
    Number value;
    const std::string_view bytes = take(sizeof value);
    std::memcpy(&value, bytes.data(), bytes.size());
    return value;
  }

  /// Bytes that follow their 32-bit count.
  std::string_view counted() { return take(get<std::uint32_t>()); }

  [[nodiscard]] std::string_view rest() const { return rest_; }

 private:
  std::string_view rest_;
};

}  // namespace sigmaslam
