#include "io/glb.h"

#include <Eigen/Geometry>
#include <cmath>
#include <nlohmann/json.hpp>

namespace sigmaslam {
namespace {

using Json = nlohmann::json;
using LinearColour = std::array<std::uint16_t, 4>;

constexpr int kUnsignedShort = 5123;
constexpr int kUnsignedInt = 5125;
constexpr int kFloat = 5126;
constexpr int kArrayBuffer = 34962;
constexpr int kElementArrayBuffer = 34963;

/// glTF's vertex colours are linear, not sRGB, and 8 bits of that would band in the shadows.
std::vector<LinearColour> linear_colours(const Mesh& mesh) {
  std::array<std::uint16_t, 256> linear{};
  for (int i = 0; i < 256; ++i) {
    const double c = i / 255.0;
    linear[i] =
        std::lround(UINT16_MAX * (c <= 0.04045 ? c / 12.92 : std::pow((c + 0.055) / 1.055, 2.4)));
  }
  std::vector<LinearColour> colours;
  colours.reserve(mesh.colours.size());
  for (const auto& [r, g, b] : mesh.colours) {
    colours.push_back({linear[r], linear[g], linear[b], UINT16_MAX});
  }
  return colours;
}

struct Document {
  Json json = {{"asset", {{"version", "2.0"}, {"generator", "SigmaSLAM"}}}};
  std::vector<std::string_view> buffers;
  std::size_t size = 0;

  /// Gives the accessor's index. `values` must outlive the document.
  template <class T>
  std::size_t add(const std::vector<T>& values, int target, Json accessor) {
    const std::size_t index = buffers.size();
    buffers.emplace_back(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
    json["bufferViews"].push_back({{"buffer", 0},
                                   {"byteOffset", size},
                                   {"byteLength", buffers.back().size()},
                                   {"target", target}});
    size += buffers.back().size();
    json["buffers"][0]["byteLength"] = size;
    accessor["bufferView"] = index;
    json["accessors"].push_back(std::move(accessor));
    return index;
  }
};

void add_mesh(const Mesh& mesh, const std::vector<LinearColour>& colours, Document& document) {
  Eigen::AlignedBox3f box;
  for (const Eigen::Vector3f& vertex : mesh.vertices) box.extend(vertex);
  Json primitive = {{"material", 0}};
  primitive["attributes"]["POSITION"] =
      document.add(mesh.vertices, kArrayBuffer,
                   {{"type", "VEC3"},
                    {"componentType", kFloat},
                    {"count", mesh.vertices.size()},
                    {"min", {box.min().x(), box.min().y(), box.min().z()}},
                    {"max", {box.max().x(), box.max().y(), box.max().z()}}});
  primitive["indices"] = document.add(
      mesh.triangles, kElementArrayBuffer,
      {{"type", "SCALAR"}, {"componentType", kUnsignedInt}, {"count", 3 * mesh.triangles.size()}});
  if (!colours.empty()) {
    primitive["attributes"]["COLOR_0"] = document.add(colours, kArrayBuffer,
                                                      {{"type", "VEC4"},
                                                       {"componentType", kUnsignedShort},
                                                       {"normalized", true},
                                                       {"count", colours.size()}});
  }
  document.json["meshes"][0]["primitives"][0] = primitive;
  document.json["materials"][0]["pbrMetallicRoughness"]["metallicFactor"] = 0;
  document.json["nodes"][0]["mesh"] = 0;
}

}  // namespace

std::string glb_bytes(const Mesh& mesh, const Vec3& up) {
  // The shortest turn, or half a turn about x where there is none.
  Eigen::Quaterniond turn(up.norm() + up.y(), -up.z(), 0, up.x());
  turn = turn.norm() > 1e-9 ? turn.normalized() : Eigen::Quaterniond(0, 1, 0, 0);
  Document document;
  document.json["scene"] = 0;
  document.json["scenes"][0]["nodes"][0] = 0;
  document.json["nodes"][0]["rotation"] = {turn.x(), turn.y(), turn.z(), turn.w()};
  const std::vector<LinearColour> colours = linear_colours(mesh);
  if (!mesh.triangles.empty()) add_mesh(mesh, colours, document);

  std::string text = document.json.dump();
  text.resize((text.size() + 3) / 4 * 4, ' ');
  const std::size_t total = 20 + text.size() + (document.size > 0 ? 8 + document.size : 0);
  std::string bytes = "glTF";
  bytes.reserve(total);
  const auto append_word = [&](std::size_t word) {
    for (int i = 0; i < 4; ++i) bytes.push_back(static_cast<char>(word >> (8 * i)));
  };
  append_word(2);
  append_word(total);
  append_word(text.size());
  bytes.append("JSON").append(text);
  if (document.size == 0) return bytes;
  append_word(document.size);
  bytes.append("BIN", 4);
  for (const std::string_view buffer : document.buffers) bytes += buffer;
  return bytes;
}

}  // namespace sigmaslam
