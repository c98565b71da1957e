#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "io/files.h"

namespace sigmaslam {

/// Streams the rows of a text table. It passes over a byte-order mark, blank lines and # comments,
/// and takes any line end. A row's fields are parted by the first of semicolon, comma and blanks
/// that it holds; they may be in double quotes.
class TableReader {
 public:
  explicit TableReader(const std::filesystem::path& file);

  /// Moves to the next row; false at the end. The views below last until the next call.
  bool next();

  /// As next(), but passes over a first row of column names.
  bool next_data();

  [[nodiscard]] std::string_view row() const { return row_; }
  [[nodiscard]] const std::vector<std::string_view>& fields() const { return fields_; }

  /// A column's name, in lower case and without its unit in brackets, from the last comment or row
  /// of names before the data. Empty if there is none.
  [[nodiscard]] std::string_view column_name(std::size_t column) const;

  /// Nothing if the field is absent, is not a number or is not finite.
  [[nodiscard]] std::optional<double> number(std::size_t field) const;

  /// Names this file and line.
  [[nodiscard]] InputError error(std::string_view cause) const { return {path(), line_, cause}; }

  [[nodiscard]] const std::filesystem::path& path() const { return file_.path(); }
  [[nodiscard]] std::size_t line() const { return line_; }

 private:
  bool next_line();
  bool refill();
  void split();
  void note_names();

  InputFile file_;
  std::uint64_t file_offset_ = 0;
  std::string buffer_;
  std::size_t position_ = 0;  // in the buffer
  bool after_return_ = false;
  std::size_t line_ = 0;
  std::size_t rows_ = 0;
  std::string_view row_;
  std::vector<std::string_view> fields_;
  std::vector<std::string> names_;
};

}  // namespace sigmaslam
