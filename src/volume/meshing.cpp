#include "volume/meshing.h"

#include <algorithm>
#include <numeric>

#include "volume/cube_table.h"
#include "volume/hit_threshold.h"

namespace sigmaslam {
namespace {

constexpr std::uint32_t kNoVertex = UINT32_MAX;
constexpr std::uint32_t kLeastPieceVertices = 40;

class Mesher {
 public:
  explicit Mesher(const Volume& volume) : volume_(volume), reader_(volume), threshold_(volume) {}

  Mesh run() {
    Index3 chunk = Index3::Zero();
    volume_.for_each_block([&](const Index3& first, const Block&) {
      if ((shifted(first, kChunkBits) != chunk).any()) inner_vertices_.clear();
      chunk = shifted(first, kChunkBits);
      march(first);
    });
    return std::move(mesh_);
  }

 private:
  using CellPair = std::pair<const Cell*, const Cell*>;
  using VertexMap = ankerl::unordered_dense::map<CellPair, std::uint32_t>;
  static constexpr int kSide = kBlockVoxels + 1;

  /// `offset` counts voxels from the block's first, up to the first of the next block.
  [[nodiscard]] const Block& block_at(const Index3& offset) const {
    return blocks_[flatten(shifted(offset, kBlockBits), 1)];
  }

  /// Marches the cubes that start in one block, in steps of the finest cells that they touch.
  /// Where cells are larger, some of a cube's corners coincide, and some triangles collapse.
  void march(const Index3& first) {
    int level = kCoarsestLevel;
    for (int i = 0; i < 8; ++i) {
      blocks_[i] = reader_.block(first + unflatten(i, 1) * kBlockVoxels);
      level = std::min(level, blocks_[i].level);
    }
    if (level == kCoarsestLevel) return;

    // Bit x of a row is set where that cell is free.
    std::array<std::array<unsigned, kSide>, kSide> rows;
    const int count = kBlockVoxels >> level;
    for (int z = 0; z <= count; ++z) {
      for (int y = 0; y <= count; ++y) {
        unsigned row = 0;
        for (int x = 0; x <= count; ++x) {
          const Index3 offset(x << level, y << level, z << level);
          row |= static_cast<unsigned>(block_at(offset).at(offset).outside()) << x;
        }
        rows[z][y] = row;
      }
    }
    for_each_index(Index3::Zero(), Index3::Constant(count - 1), [&](const Index3& cube) {
      unsigned free_corners = 0;
      for (int i = 0; i < 4; ++i) {
        free_corners |= (rows[cube.z() + i / 2][cube.y() + i % 2] >> cube.x() & 3) << (2 * i);
      }
      if (free_corners != 0 && free_corners != 255) {
        add_triangles(cube_cases()[free_corners], first, cube, level);
      }
    });
  }

  void add_triangles(const CubeCase& cube_case, const Index3& first, const Index3& cube,
                     int level) {
    std::array<std::uint32_t, 12> vertices{};
    for (std::size_t i = 0; i < cube_case.edges.size(); ++i) {
      const CubeEdge edge = cube_case.edges[i];
      vertices[i] = vertex_between(first, (cube + unflatten(edge.free, 1)) * (1 << level),
                                   (cube + unflatten(edge.solid, 1)) * (1 << level));
    }
    for (const auto& corners : cube_case.triangles) {
      const std::array triangle = {vertices[corners[0]], vertices[corners[1]],
                                   vertices[corners[2]]};
      const auto [a, b, c] = triangle;
      if (a == b || b == c || c == a || std::ranges::max(triangle) == kNoVertex) continue;
      mesh_.triangles.push_back(triangle);
    }
  }

  std::uint32_t vertex_between(const Index3& first, const Index3& free_offset,
                               const Index3& solid_offset) {
    const Cell& free = block_at(free_offset).at(free_offset);
    const Cell& solid = block_at(solid_offset).at(solid_offset);
    const int level = std::max(block_at(free_offset).level, block_at(solid_offset).level);
    if (std::min(free.hits, solid.hits) < threshold_.at(first, level)) return kNoVertex;

    bool on_seam = false;
    const auto centre = [&](const Index3& offset) {
      const int own = block_at(offset).level;
      const Index3 corner = first + shifted(offset, own) * (1 << own);
      on_seam |= (shifted(corner, kChunkBits) * kChunkVoxels == corner).any();
      return volume_.centre(corner, own);
    };
    const Vec3 from = centre(free_offset);
    const Vec3 to = centre(solid_offset);
    const auto [entry, is_new] = (on_seam ? seam_vertices_ : inner_vertices_)
                                     .try_emplace({&free, &solid}, mesh_.vertices.size());
    if (is_new) {
      const float share = static_cast<float>(free.log_odds) / (free.log_odds - solid.log_odds);
      mesh_.vertices.emplace_back((from + share * (to - from)).cast<float>());
      CellMean mean;
      mean.add(free, 1 - share);
      mean.add(solid, share);
      mesh_.colours.push_back(mean.mean().colour);
    }
    return entry->second;
  }

  const Volume& volume_;
  VolumeReader reader_;
  HitThreshold threshold_;
  std::array<Block, 8> blocks_;  // one block and those after it
  VertexMap inner_vertices_;     // of the current chunk
  VertexMap seam_vertices_;      // that cubes of another chunk may share
  Mesh mesh_;
};

/// For each vertex, the first vertex of its connected piece.
std::vector<std::uint32_t> find_pieces(const Mesh& mesh) {
  std::vector<std::uint32_t> parent(mesh.vertices.size());
  std::iota(parent.begin(), parent.end(), 0);
  const auto root = [&](std::uint32_t vertex) {
    while (parent[vertex] != vertex) vertex = parent[vertex] = parent[parent[vertex]];
    return vertex;
  };
  for (const auto& triangle : mesh.triangles) {
    const std::array roots = {root(triangle[0]), root(triangle[1]), root(triangle[2])};
    for (const std::uint32_t each : roots) parent[each] = std::ranges::min(roots);
  }
  for (std::uint32_t& each : parent) each = parent[each];
  return parent;
}

/// Drops the connected pieces that have few vertices, and so the vertices that no triangle uses.
void remove_specks(Mesh& mesh) {
  std::vector<std::uint32_t> index = find_pieces(mesh);
  std::vector<std::uint32_t> sizes(index.size());
  for (const std::uint32_t piece : index) ++sizes[piece];

  std::uint32_t kept = 0;
  for (std::size_t i = 0; i < index.size(); ++i) {
    index[i] = sizes[index[i]] < kLeastPieceVertices ? kNoVertex : kept++;
    if (index[i] == kNoVertex) continue;
    mesh.vertices[index[i]] = mesh.vertices[i];
    mesh.colours[index[i]] = mesh.colours[i];
  }
  mesh.vertices.resize(kept);
  mesh.colours.resize(kept);
  std::erase_if(mesh.triangles, [&](const auto& each) { return index[each[0]] == kNoVertex; });
  for (auto& triangle : mesh.triangles) {
    for (std::uint32_t& vertex : triangle) vertex = index[vertex];
  }
}

}  // namespace

Mesh surface_mesh(const Volume& volume) {
  Mesh mesh = Mesher(volume).run();
  remove_specks(mesh);
  return mesh;
}

}  // namespace sigmaslam
