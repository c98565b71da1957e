#include "io/table_reader.h"

#include <algorithm>
#include <cmath>

#include "io/limits.h"
#include "io/text.h"

namespace sigmaslam {

TableReader::TableReader(const std::filesystem::path& file) : file_(file) {
  refill();
  position_ = buffer_.size() - skip_byte_order_mark(buffer_, file).size();
}

bool TableReader::refill() {
  constexpr std::size_t kBlock = 1 << 16;
  const std::string block = file_.read(file_offset_, kBlock);
  file_offset_ += block.size();
  buffer_.erase(0, position_);
  buffer_ += block;
  position_ = 0;
  return !block.empty();
}

bool TableReader::next_line() {
  for (bool more = true;; more = refill()) {
    std::string_view rest = std::string_view(buffer_).substr(position_);
    if (after_return_ && !rest.empty()) {
      after_return_ = false;
      if (rest.front() == '\n') {
        rest.remove_prefix(1);
        ++position_;
      }
    }
    const auto* end = std::ranges::find_if(rest, [](char c) { return c == '\n' || c == '\r'; });
    const bool ended = end != rest.end();
    if (ended || !more) {
      row_ = {rest.begin(), end};
      after_return_ = ended && *end == '\r';
      position_ += row_.size() + (ended ? 1 : 0);
      line_ += rest.empty() ? 0 : 1;
      return !rest.empty();
    }
    if (rest.size() > limits::kLineBytes) {
      throw InputError(path(), line_ + 1,
                       fmt::format("is longer than the limit of {} bytes", limits::kLineBytes));
    }
  }
}

void TableReader::split() {
  const auto holds = [&](char c) { return row_.find(c) != std::string_view::npos; };
  const char separator = holds(';') ? ';' : holds(',') ? ',' : ' ';
  fields_.clear();
  for (std::string_view rest = row_; !rest.empty();) {
    const std::size_t end = separator == ' ' ? rest.find_first_of(" \t") : rest.find(separator);
    std::string_view field = trim(rest.substr(0, end));
    if (field.size() >= 2 && field.front() == '"' && field.back() == '"') {
      field = trim(field.substr(1, field.size() - 2));
    }
    fields_.push_back(field);
    rest = end == std::string_view::npos ? std::string_view() : trim(rest.substr(end + 1));
  }
  while (!fields_.empty() && fields_.back().empty()) fields_.pop_back();
}

bool TableReader::next() {
  while (next_line()) {
    row_ = trim(row_.substr(0, std::min(row_.find(" #"), row_.find("\t#"))));
    split();
    if (!fields_.empty() && !fields_.front().starts_with('#')) {
      ++rows_;
      return true;
    }
    if (rows_ == 0 && !fields_.empty()) note_names();
  }
  return false;
}

bool TableReader::next_data() {
  if (!next()) return false;
  const bool names = rows_ == 1 && std::ranges::none_of(fields_, [](std::string_view field) {
                       return !field.empty() && field.front() >= '0' && field.front() <= '9';
                     });
  if (names) note_names();
  return !names || next();
}

void TableReader::note_names() {
  names_.clear();
  for (const std::string_view field : fields_) {
    const std::string_view name = trim(field.substr(0, field.find_first_of("[(")));
    if (!name.empty() && name != "#") names_.push_back(lower_case(name));
  }
}

std::string_view TableReader::column_name(std::size_t column) const {
  return column < names_.size() ? names_[column] : std::string_view();
}

std::optional<double> TableReader::number(std::size_t field) const {
  if (field >= fields_.size()) return std::nullopt;
  const auto value = parse_number<double>(fields_[field]);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

}  // namespace sigmaslam
