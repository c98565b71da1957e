#include "volume/integration.h"

#include "volume/ray_pyramid.h"

namespace sigmaslam {
namespace {

/// Where free space meets unseen space, with no surface between them.
constexpr int kFrontierLevel = 2;

/// What an image says of a whole cube.
struct Sight {
  enum Kind { kUnseen, kClear, kMixed };

  Kind kind = kMixed;
  int sigma = 0;  // the largest of the rays through it, mm
};

class Integrator {
 public:
  Integrator(const DepthImage& image, const Pose& volume_from_camera, const VolumeOptions& options,
             Volume& volume)
      : image_(make_rays(image, options)),
        pyramid_(image_),
        max_weight_(options.max_weight),
        volume_(volume),
        eye_(volume_from_camera.translation() / volume.voxel_size()),
        voxels_from_camera_(volume_from_camera.rotationMatrix() / volume.voxel_size()),
        camera_from_voxels_(
            (volume_from_camera.rotationMatrix().transpose() * volume.voxel_size()).cast<float>()) {
    for (int corner = 0; corner < 8; ++corner) {
      corners_.row(corner) = camera_from_voxels_ * unflatten(corner, 1).cast<float>().matrix();
    }
  }

  void run() {
    if (pyramid_.whole().reach == 0) return;
    refine_at_surfaces();
    const Pinhole& camera = image_.camera;
    Box frustum(eye_);
    for (const double u : {-0.5, camera.width - 0.5}) {
      for (const double v : {-0.5, camera.height - 0.5}) {
        const Vec3 corner = camera.back_project({u, v}, pyramid_.whole().reach / kMillimetres);
        frustum.extend(eye_ + voxels_from_camera_ * corner);
      }
    }
    for_each_index(shifted(floor_index(frustum.min()), kChunkBits),
                   shifted(floor_index(frustum.max()), kChunkBits),
                   [&](const Index3& chunk) { descend(chunk * kChunkVoxels, kChunkVoxels, {}); });
  }

 private:
  Chunk& chunk_of(const Index3& voxel) {
    const Index3 index = shifted(voxel, kChunkBits);
    if (chunk_ == nullptr || (index != chunk_index_).any()) {
      chunk_index_ = index;
      chunk_ = &volume_.obtain(index);
    }
    return *chunk_;
  }

  /// Gives fine cells to the blocks within the hit band of each tile's nearest pixel. Minima and
  /// maxima alone would also refine all the empty space behind every depth edge.
  void refine_at_surfaces() {
    const RayPyramid::Level& grid = pyramid_.finest();
    const double middle = 0.5 * ((1 << grid.shift) - 1);
    for (int y = 0; y < grid.height; ++y) {
      for (int x = 0; x < grid.width; ++x) {
        const Ray ray = grid.tiles[y * grid.width + x].nearest;
        if (ray == RayPyramid::kNoSurface) continue;
        const Vec2 pixel((x << grid.shift) + middle, (y << grid.shift) + middle);
        const Vec3 direction =
            voxels_from_camera_ * image_.camera.back_project(pixel, 1 / kMillimetres);
        const double band = image_.hit_band(ray_sigma(ray));
        const int steps = 1 + static_cast<int>(band * direction.norm() / (kBlockVoxels / 2.0));
        for (int step = -steps; step <= steps; ++step) {
          const Index3 voxel =
              floor_index(eye_ + direction * (ray_depth(ray) + band * step / steps));
          chunk_of(voxel).refine(slot_of(voxel), ray_level(ray));
        }
      }
    }
  }

  [[nodiscard]] Eigen::Vector3f in_camera(const Index3& voxel, double offset) const {
    return camera_from_voxels_ *
           (voxel.cast<double>() + offset - eye_.array()).cast<float>().matrix();
  }

  /// Judges the cube of `size` voxels that starts at `first`.
  [[nodiscard]] Sight judge(const Index3& first, int size) const {
    using Eight = Eigen::Array<float, 8, 1>;
    const Pinhole& camera = image_.camera;
    const Eigen::Vector3f origin = in_camera(first, 0);
    const auto along = [&](int axis) -> Eight { return origin[axis] + corners_.col(axis) * size; };
    const Eight z = along(2);
    const float near = z.minCoeff() * kMillimetres;
    const float far = z.maxCoeff() * kMillimetres;
    if (far <= 0 || near >= pyramid_.whole().reach) return {Sight::kUnseen};

    // Pixel coordinates times depth, from the image's corner: these hold behind the camera too.
    Eight u = along(0) * static_cast<float>(camera.fx) + z * static_cast<float>(camera.cx + 0.5);
    Eight v = along(1) * static_cast<float>(camera.fy) + z * static_cast<float>(camera.cy + 0.5);
    if (u.maxCoeff() < 0 || v.maxCoeff() < 0 || (u - z * camera.width).minCoeff() > 0 ||
        (v - z * camera.height).minCoeff() > 0) {
      return {Sight::kUnseen};
    }
    if (near < 1) return {Sight::kMixed};

    u /= z;
    v /= z;
    const Eigen::Array4f box(u.minCoeff(), v.minCoeff(), u.maxCoeff(), v.maxCoeff());
    const Eigen::Array4f size_px(camera.width, camera.height, camera.width, camera.height);
    const Eigen::Array4i pixels = box.max(0).min(size_px - 1).cast<int>();
    const RayPyramid::Tile tile = pyramid_.over(pixels[0], pixels[1], pixels[2], pixels[3]);
    if (near >= tile.reach) return {Sight::kUnseen};
    const bool inside = (box >= 0 && box < size_px).all();
    return {inside && far < tile.clear_to ? Sight::kClear : Sight::kMixed, tile.sigma};
  }

  void descend(const Index3& first, int size, Sight sight) {
    if (sight.kind == Sight::kMixed) sight = judge(first, size);
    if (sight.kind == Sight::kUnseen) return;
    if (size == kBlockVoxels) {
      update_block(first, sight);
      return;
    }
    for (int child = 0; child < 8; ++child) {
      descend(first + unflatten(child, 1) * (size / 2), size / 2, sight);
    }
  }

  void update_block(const Index3& first, Sight sight) {
    Chunk& chunk = chunk_of(first);
    const int slot = slot_of(first);
    const Block block = chunk.block(slot);
    if (block.level == kCoarsestLevel && sight.kind == Sight::kClear) {
      const float depth = in_camera(first, kBlockVoxels / 2.0).z();
      clear(chunk.refine(slot, kCoarsestLevel)[0], image_.weight(depth, sight.sigma));
      return;
    }
    // A partial view with no surface in it adds nothing to a block that is free all over.
    if (block.level == kCoarsestLevel && block.cells[0].free()) return;

    const int level = std::min(block.level, kFrontierLevel);
    const CellLattice lattice{in_camera(first, 0.5 * (1 << level)),
                              camera_from_voxels_ * (1 << level)};
    if (update_cells(chunk.refine(slot, level), lattice, image_, max_weight_)) {
      chunk.coarsen(slot, kCoarsestLevel);
    }
  }

  /// Equation 4 with l_min.
  void clear(Cell& cell, float added_weight) const {
    const float gain = added_weight * Cell::kWeightSteps;
    const float weight = cell.weight + gain;
    const float change = kFreeLogOdds * Cell::kLogOddsSteps - cell.log_odds;
    cell.log_odds = nearest_int(cell.log_odds + change * gain / weight);
    cell.weight = nearest_int(std::min(weight, max_weight_ * Cell::kWeightSteps));
  }

  RayImage image_;
  RayPyramid pyramid_;
  float max_weight_;
  Volume& volume_;
  Vec3 eye_;  // voxels
  Mat3 voxels_from_camera_;
  Eigen::Matrix3f camera_from_voxels_;
  Eigen::Array<float, 8, 3> corners_;  // of one voxel, along the camera's axes, m
  Index3 chunk_index_ = Index3::Zero();
  Chunk* chunk_ = nullptr;
};

}  // namespace

void integrate(const DepthImage& image, const Pose& volume_from_camera,
               const VolumeOptions& options, Volume& volume) {
  Integrator(image, volume_from_camera, options, volume).run();
}

}  // namespace sigmaslam
