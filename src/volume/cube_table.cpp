#include "volume/cube_table.h"

#include <map>

namespace sigmaslam {
namespace {

using Edge = std::pair<int, int>;  // the free corner, then the solid one

/// A face's corners, counter-clockwise seen from outside.
std::array<int, 4> face_corners(int axis, int side) {
  const int base = side << axis;
  const int u = 1 << (axis + 2 - side) % 3;
  const int v = 1 << (axis + 1 + side) % 3;
  return {base, base + u, base + u + v, base + v};
}

/// The surface's outline on the faces, as each crossed edge's successor. Each run of free corners
/// is cut off by itself, so solid corners on a diagonal stay joined and thin things stay whole.
std::map<Edge, Edge> outline(int free_corners) {
  std::map<Edge, Edge> next;
  for (int face = 0; face < 6; ++face) {
    const std::array<int, 4> corners = face_corners(face / 2, face % 2);
    const auto corner = [&](int i) { return corners[i % 4]; };
    const auto is_free = [&](int i) { return (free_corners >> corner(i) & 1) != 0; };
    for (int before = 0; before < 4; ++before) {
      if (is_free(before) || !is_free(before + 1)) continue;
      int last = before + 1;
      while (is_free(last + 1)) ++last;
      next[{corner(last), corner(last + 1)}] = {corner(before + 1), corner(before)};
    }
  }
  return next;
}

CubeCase triangulate(int free_corners) {
  CubeCase result;
  for (std::map<Edge, Edge> next = outline(free_corners); !next.empty();) {
    const auto apex = static_cast<std::uint8_t>(result.edges.size());
    for (Edge edge = next.begin()->first; next.contains(edge); edge = next.extract(edge).mapped()) {
      result.edges.emplace_back(edge.first, edge.second);
    }
    for (std::size_t i = apex + 2; i < result.edges.size(); ++i) {
      result.triangles.push_back(
          {apex, static_cast<std::uint8_t>(i - 1), static_cast<std::uint8_t>(i)});
    }
  }
  return result;
}

}  // namespace

const std::array<CubeCase, 256>& cube_cases() {
  static const auto cases = [] {
    std::array<CubeCase, 256> all;
    for (int i = 0; i < 256; ++i) all[i] = triangulate(i);
    return all;
  }();
  return cases;
}

}  // namespace sigmaslam
