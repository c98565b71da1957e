#include "submaps/submap_format.h"

#include "io/stored.h"
#include "submaps/submap_generated.h"
#include "volume/sensor_model.h"

namespace sigmaslam {
namespace {

constexpr std::uint8_t kNoBlock = 4;

stored::ChunkIndex stored_index(const Eigen::Vector3i& index) {
  return {index.x(), index.y(), index.z()};
}

Eigen::Vector3i index_of(const stored::ChunkIndex& index) {
  return {index.x(), index.y(), index.z()};
}

/// A vector in a builder, to be filled in once the builder has stopped growing.
template <class Value>
struct Plane {
  Plane(flatbuffers::FlatBufferBuilder& builder, std::size_t count) {
    Value* unused = nullptr;
    offset = builder.CreateUninitializedVector(count, &unused);
  }

  Value* data(flatbuffers::FlatBufferBuilder& builder) const {
    return flatbuffers::GetMutableTemporaryPointer(builder, offset)->data();
  }

  flatbuffers::Offset<flatbuffers::Vector<Value>> offset;
};

void check_counts(const stored::SubmapBody& cells) {
  require_sound(cells.levels()->size() == std::size_t{cells.chunks()->size()} * kChunkBlocks,
                "a submap's blocks");
  std::size_t count = 0;
  for (const std::uint8_t level : *cells.levels()) {
    require_sound(level <= kNoBlock, "a submap's blocks");
    if (level != kNoBlock) count += cells_at(level);
  }
  for (const std::size_t size :
       {cells.log_odds()->size(), cells.weights()->size(), cells.hits()->size(),
        cells.green()->size(), cells.red_less_green()->size(), cells.blue_less_green()->size()}) {
    require_sound(size == count, "a submap's cells");
  }
}

/// Fills `block` from the stored cells that start at `first`.
void read_block(const stored::SubmapBody& cells, std::uint32_t first, std::span<Cell> block) {
  const auto& log_odds = *cells.log_odds();
  const auto& weights = *cells.weights();
  const auto& hits = *cells.hits();
  const auto& green = *cells.green();
  const auto& red = *cells.red_less_green();
  const auto& blue = *cells.blue_less_green();
  for (std::uint32_t i = first; Cell& cell : block) {
    if (weights[i] > 0) {
      cell = {log_odds[i],
              weights[i],
              {static_cast<std::uint8_t>(red[i] + green[i]), green[i],
               static_cast<std::uint8_t>(blue[i] + green[i])},
              hits[i]};
    }
    ++i;
  }
}

}  // namespace

std::string encode_header(const SubmapHeader& header) {
  flatbuffers::FlatBufferBuilder builder;
  std::vector<flatbuffers::Offset<stored::SubmapSource>> sources;
  sources.reserve(header.provenance.latest.size());
  for (const auto& [run, latest] : header.provenance.latest) {
    sources.push_back(stored::CreateSubmapSource(builder, run, latest));
  }
  const stored::Transform anchor = to_stored(header.volume_from_anchor);
  const stored::ChunkIndex lowest = stored_index(header.chunk_bounds.min());
  const stored::ChunkIndex highest = stored_index(header.chunk_bounds.max());
  return finished(builder,
                  stored::CreateSubmapHeadDirect(builder, header.voxel_size, &anchor, &lowest,
                                                 &highest, header.generation, &sources));
}

SubmapHeader decode_header(const std::string& bytes) {
  const auto& from = verified<stored::SubmapHead>(bytes, "a submap");
  require_sound(from.generation() < INT_MAX && !from.sources()->empty(), "a submap's history");
  SubmapHeader header{from.voxel_size(),
                      from_stored(*from.volume_from_anchor()),
                      {index_of(*from.lowest_chunk()), index_of(*from.highest_chunk())},
                      static_cast<int>(from.generation())};
  require_sound(header.voxel_size >= kMinVoxelSize && header.voxel_size <= kMaxVoxelSize,
                "a submap's voxel size");
  require_sound(!header.chunk_bounds.isEmpty() &&
                    is_near_mappable(box_of_chunks(header.chunk_bounds, header.voxel_size)),
                "a submap's extent");
  for (const stored::SubmapSource* source : *from.sources()) {
    header.provenance.add(source->run(), source->latest());
  }
  return header;
}

std::string encode_cells(const Volume& volume) {
  std::vector<stored::ChunkIndex> indices;
  std::vector<std::uint8_t> levels;
  std::size_t count = 0;
  for (const auto& [key, chunk] : volume.chunks()) {
    indices.emplace_back(key[0], key[1], key[2]);
    for (int slot = 0; slot < kChunkBlocks; ++slot) {
      const Block block = chunk.block(slot);
      levels.push_back(block.absent() ? kNoBlock : block.level);
      if (!block.absent()) count += cells_at(block.level);
    }
  }
  flatbuffers::FlatBufferBuilder builder(count * sizeof(Cell) + 2 * levels.size() + 1024);
  const auto chunks = builder.CreateVectorOfStructs(indices);
  const auto stored_levels = builder.CreateVector(levels);
  const Plane<std::int16_t> log_odds(builder, count);
  const Plane<std::uint16_t> weights(builder, count);
  const Plane<std::uint8_t> hits(builder, count);
  const Plane<std::uint8_t> green(builder, count);
  const Plane<std::uint8_t> red(builder, count);
  const Plane<std::uint8_t> blue(builder, count);
  std::size_t next = 0;
  volume.for_each_block([&](const Index3&, const Block& block) {
    const auto fill = [&]<class Value>(const Plane<Value>& plane, auto field) {
      std::ranges::transform(block.all(), plane.data(builder) + next, [&](const Cell& cell) {
        return flatbuffers::EndianScalar(static_cast<Value>(std::invoke(field, cell)));
      });
    };
    fill(log_odds, &Cell::log_odds);
    fill(weights, &Cell::weight);
    fill(hits, &Cell::hits);
    fill(green, [](const Cell& cell) { return cell.colour[1]; });
    fill(red, [](const Cell& cell) { return cell.colour[0] - cell.colour[1]; });
    fill(blue, [](const Cell& cell) { return cell.colour[2] - cell.colour[1]; });
    next += block.all().size();
  });
  return finished(builder, stored::CreateSubmapBody(builder, chunks, stored_levels, log_odds.offset,
                                                    weights.offset, hits.offset, green.offset,
                                                    red.offset, blue.offset));
}

Volume decode_cells(const std::string& bytes, const SubmapHeader& header) {
  const auto& cells = verified<stored::SubmapBody>(bytes, "a submap's cells");
  check_counts(cells);
  Volume volume(header.voxel_size);
  auto level = cells.levels()->begin();
  std::uint32_t next = 0;
  for (const stored::ChunkIndex* entry : *cells.chunks()) {
    const Eigen::Vector3i index = index_of(*entry);
    require_sound(header.chunk_bounds.contains(index) && volume.find(index) == nullptr,
                  "a submap's chunks");
    Chunk& chunk = volume.obtain(index);
    for (int slot = 0; slot < kChunkBlocks; ++slot, ++level) {
      if (*level == kNoBlock) continue;
      read_block(cells, next, chunk.refine(slot, *level));
      next += cells_at(*level);
    }
  }
  return volume;
}

}  // namespace sigmaslam
