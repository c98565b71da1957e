#include "submaps/submap.h"

#include "volume/sensor_model.h"

namespace sigmaslam {
namespace {

constexpr int kOverlapColumns = 24;
constexpr int kOverlapDepths = 4;
constexpr double kLeastRepeatedShare = 0.25;  // of the newer surface, that the older submap knows
constexpr double kLeastAgreement = 0.7;       // of that, where it has a surface too

}  // namespace

double view_overlap(const DepthImage& image, const Pose& volume_from_camera, double max_range,
                    const Volume& volume) {
  VolumeReader reader(volume);
  const int stride = std::max(1, image.depth.cols / kOverlapColumns);
  int samples = 0;
  int known = 0;
  for (int y = stride / 2; y < image.depth.rows; y += stride) {
    for (int x = stride / 2; x < image.depth.cols; x += stride) {
      const double depth =
          std::min<double>(image.depth(y, x) - kRampSigmas * image.sigma(y, x), max_range);
      if (!(image.depth(y, x) > 0 && depth > 0)) continue;
      for (int i = 0; i < kOverlapDepths; ++i) {
        // Each sample stands for an equal part of the pixel's cone.
        const double share = std::cbrt((i + 0.5) / kOverlapDepths);
        const Vec3 point = volume_from_camera * image.camera.back_project({x, y}, share * depth);
        ++samples;
        known += reader.cell_at(point).known() ? 1 : 0;
      }
    }
  }
  return samples == 0 ? 1 : static_cast<double>(known) / samples;
}

bool repeats(const Submap& newer, const Submap& older) {
  constexpr int kStride = 7;  // shares no factor with a block's side
  const Pose older_from_newer = older.world_from_volume.inverse() * newer.world_from_volume;
  VolumeReader reader(older.volume);
  double surface = 0;
  double known = 0;
  double agreeing = 0;
  newer.volume.for_each_block([&](const Index3& first, const Block& block) {
    for (int i = 0; i < cells_at(block.level); i += kStride) {
      if (!block.cells[i].occupied() || block.cells[i].hits == 0) continue;
      const Index3 voxel = first + unflatten(i, kBlockBits - block.level) * (1 << block.level);
      const Cell& cell = reader.cell_at(older_from_newer * newer.volume.centre(voxel, block.level));
      surface += 1;
      known += cell.known() ? 1 : 0;
      agreeing += cell.known() && !cell.clear() ? 1 : 0;
    }
  });
  return known >= kLeastRepeatedShare * surface && agreeing >= kLeastAgreement * known;
}

}  // namespace sigmaslam
