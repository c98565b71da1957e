#include "io/ply.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <sstream>

#include "base/error.h"
#include "io/files.h"
#include "io/text.h"

namespace sigmaslam {
namespace {

static_assert(std::endian::native == std::endian::little);

struct ScalarType {
  std::string_view name;
  std::string_view sized_name;
  std::size_t size;
  double (*decode)(const char*);
};

template <class T>
constexpr ScalarType scalar(std::string_view name, std::string_view sized_name) {
  return {name, sized_name, sizeof(T), [](const char* bytes) {
            T value;
            std::memcpy(&value, bytes, sizeof(T));
            return static_cast<double>(value);
          }};
}

constexpr std::array kScalarTypes = {
    scalar<std::int8_t>("char", "int8"),    scalar<std::uint8_t>("uchar", "uint8"),
    scalar<std::int16_t>("short", "int16"), scalar<std::uint16_t>("ushort", "uint16"),
    scalar<std::int32_t>("int", "int32"),   scalar<std::uint32_t>("uint", "uint32"),
    scalar<float>("float", "float32"),      scalar<double>("double", "float64")};

struct Property {
  std::string name;
  const ScalarType* type = nullptr;
  const ScalarType* count_type = nullptr;  // of a list
};

struct Element {
  std::string name;
  std::size_t count = 0;
  std::vector<Property> properties;

  [[nodiscard]] std::optional<std::size_t> find(std::string_view property) const {
    const auto found = std::ranges::find(properties, property, &Property::name);
    if (found == properties.end()) return std::nullopt;
    return found - properties.begin();
  }
};

class PlyReader {
 public:
  explicit PlyReader(const std::filesystem::path& file)
      : file_(file), bytes_(read_file(file)), rest_(skip_byte_order_mark(bytes_, file)) {}

  Mesh read() {
    Mesh mesh;
    for (const Element& element : read_header()) {
      if (element.count > rest_.size()) fail("it ends before its data does");
      if (element.name == "vertex") {
        read_vertices(element, mesh);
      } else {
        read_faces(element, mesh);
      }
    }
    for (const auto& triangle : mesh.triangles) {
      if (std::ranges::max(triangle) >= mesh.vertices.size()) fail("a face names no vertex");
    }
    return mesh;
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const { throw InputError(file_, cause); }

  std::string_view next_line() {
    const std::size_t end = rest_.find('\n');
    if (end == std::string_view::npos) fail("not a PLY file: it has no complete header");
    const std::string_view line = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return trim(line);
  }

  [[nodiscard]] const ScalarType* type_named(std::string_view name) const {
    for (const ScalarType& type : kScalarTypes) {
      if (name == type.name || name == type.sized_name) return &type;
    }
    fail(fmt::format("unknown property type {}", excerpt(name)));
  }

  std::vector<Element> read_header() {
    if (next_line() != "ply") fail("not a PLY file: it does not start with \"ply\"");
    std::vector<Element> elements;
    for (std::string_view line = next_line(); line != "end_header"; line = next_line()) {
      std::array<std::string, 5> words;
      std::istringstream stream{std::string(line)};
      for (std::string& word : words) stream >> word;
      const auto count = parse_number<std::size_t>(words[2]);
      if (words[0] == "format") {
        format_ = words[1];
      } else if (words[0] == "element" && count) {
        elements.push_back({words[1], *count});
      } else if (words[0] == "property" && !elements.empty()) {
        elements.back().properties.push_back(
            words[1] == "list" ? Property{words[4], type_named(words[3]), type_named(words[2])}
                               : Property{words[2], type_named(words[1])});
      } else if (words[0] != "comment" && words[0] != "obj_info" && !line.empty()) {
        fail(fmt::format("bad header line {}", excerpt(line)));
      }
    }
    if (format_ != "ascii" && format_ != "binary_little_endian" && format_ != "binary_big_endian") {
      fail(fmt::format("unknown format {}", excerpt(format_)));
    }
    return elements;
  }

  double next_value(const ScalarType& type) {
    if (format_ == "ascii") return next_word();
    if (rest_.size() < type.size) fail("it ends before its data does");
    std::array<char, sizeof(double)> bytes{};
    rest_.copy(bytes.data(), type.size);
    rest_.remove_prefix(type.size);
    if (format_ == "binary_big_endian") std::reverse(bytes.begin(), bytes.begin() + type.size);
    return type.decode(bytes.data());
  }

  double next_word() {
    constexpr std::string_view kBlanks = " \t\r\n";
    const std::size_t start = rest_.find_first_not_of(kBlanks);
    if (start == std::string_view::npos) fail("it ends before its data does");
    const std::string_view word = rest_.substr(start, rest_.find_first_of(kBlanks, start) - start);
    rest_.remove_prefix(start + word.size());
    const auto value = parse_number<double>(word);
    if (!value) fail(fmt::format("{} is not a number", excerpt(word)));
    return *value;
  }

  [[nodiscard]] std::uint32_t as_index(double value) const {
    if (!(value >= 0 && value <= UINT32_MAX)) fail("a list has a bad length or index");
    return static_cast<std::uint32_t>(value);
  }

  /// Fills `values_` with the scalars of one row, and `polygon_` with its vertex indices.
  void read_row(const Element& element) {
    values_.clear();
    polygon_.clear();
    for (const Property& property : element.properties) {
      const bool is_list = property.count_type != nullptr;
      values_.push_back(next_value(is_list ? *property.count_type : *property.type));
      if (!is_list) continue;
      const bool is_polygon = property.name == "vertex_indices" || property.name == "vertex_index";
      for (std::uint32_t left = as_index(values_.back()); left > 0; --left) {
        const double value = next_value(*property.type);
        if (is_polygon) polygon_.push_back(as_index(value));
      }
    }
  }

  void read_vertices(const Element& element, Mesh& mesh) {
    const std::array axes = {element.find("x"), element.find("y"), element.find("z")};
    const std::array channels = {element.find("red"), element.find("green"), element.find("blue")};
    if (!axes[0] || !axes[1] || !axes[2]) fail("its vertices lack x, y or z");
    for (std::size_t row = 0; row < element.count; ++row) {
      read_row(element);
      mesh.vertices.emplace_back(values_[*axes[0]], values_[*axes[1]], values_[*axes[2]]);
      if (!mesh.vertices.back().allFinite()) fail(fmt::format("vertex {} is not finite", row));
      if (!channels[0] || !channels[1] || !channels[2]) continue;
      auto& colour = mesh.colours.emplace_back();
      for (int i = 0; i < 3; ++i) {
        const bool is_share = element.properties[*channels[i]].type->sized_name[0] == 'f';
        const double value = values_[*channels[i]] * (is_share ? 255 : 1);
        colour[i] = static_cast<std::uint8_t>(std::lround(std::clamp(value, 0.0, 255.0)));
      }
    }
  }

  void read_faces(const Element& element, Mesh& mesh) {
    for (std::size_t row = 0; row < element.count; ++row) {
      read_row(element);
      if (element.name != "face") continue;
      for (std::size_t i = 2; i < polygon_.size(); ++i) {
        mesh.triangles.push_back({polygon_[0], polygon_[i - 1], polygon_[i]});
      }
    }
  }

  std::filesystem::path file_;
  std::string bytes_;
  std::string_view rest_;
  std::string format_;
  std::vector<double> values_;
  std::vector<std::uint32_t> polygon_;
};

}  // namespace

std::string ply_bytes(const Mesh& mesh) {
  const bool coloured = !mesh.colours.empty();
  std::string bytes = fmt::format(
      "ply\nformat binary_little_endian 1.0\n"
      "element vertex {}\nproperty float x\nproperty float y\nproperty float z\n{}"
      "element face {}\nproperty list uchar int vertex_indices\nend_header\n",
      mesh.vertices.size(),
      coloured ? "property uchar red\nproperty uchar green\nproperty uchar blue\n" : "",
      mesh.triangles.size());
  bytes.reserve(bytes.size() + 15 * mesh.vertices.size() + 13 * mesh.triangles.size());
  const auto append = [&](const auto& value) {
    bytes.append(reinterpret_cast<const char*>(value.data()), sizeof(value));
  };
  for (std::size_t i = 0; i < mesh.vertices.size(); ++i) {
    append(mesh.vertices[i]);
    if (coloured) append(mesh.colours[i]);
  }
  for (const auto& triangle : mesh.triangles) {
    bytes.push_back(3);
    append(triangle);
  }
  return bytes;
}

Mesh read_ply(const std::filesystem::path& file) { return PlyReader(file).read(); }

}  // namespace sigmaslam
