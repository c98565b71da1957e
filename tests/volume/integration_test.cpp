#include "volume/integration.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include "base/random.h"
#include "volume/kernels.h"
#include "volume/test_room.h"

namespace sigmaslam {
namespace {

using test::Room;

template <class Check>
void on_every_target(Check check) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

Pose some_view() { return Room::camera_at({-0.9, -0.4, 1.1}, 0.4, 0.3); }

DepthImage crate_image() {
  return Room{.things = {{Vec3(0.3, -0.2, 0), Vec3(0.7, 0.3, 0.8)}}}.view(some_view());
}

/// With slopes, edges, holes, and every kind of value that a pixel can have.
DepthImage awkward_image() {
  DepthImage image = crate_image();
  Random random(1);
  for (int i = 0; i < static_cast<int>(image.depth.total()); ++i) {
    image.sigma(i) = static_cast<float>(0.002 * std::pow(300, random.uniform()));
    image.colour(i) = cv::Vec3b(random.below(256), random.below(256), random.below(256));
    const std::array odd = {0.0F, -1.0F, 70.0F, NAN, INFINITY};
    if (random.chance(0.03))
      (random.chance(0.5) ? image.depth : image.sigma)(i) = odd[random.below(5)];
  }
  return image;
}

struct PlainRay {
  double depth = 0;  // mm
  double sigma = 0;
  int level = 0;
};

PlainRay plain_ray(const DepthImage& image, const VolumeOptions& options, int x, int y) {
  const double z = image.depth(y, x);
  const double sigma = image.sigma(y, x);
  if (!(z > 0 && sigma >= 0 && std::isfinite(z + sigma))) return {};
  if (z > options.max_range || sigma > options.max_sigma) {
    return {1000 * std::min(1 / (1 / z + 3 * sigma / (z * z)), options.max_range)};
  }
  const auto slope = [&](int dx, int dy) {
    const auto at = [&](int sign) {
      return image.depth(std::clamp(y + sign * dy, 0, image.depth.rows - 1),
                         std::clamp(x + sign * dx, 0, image.depth.cols - 1));
    };
    const double in = z - at(-1);
    const double out = at(1) - z;
    return in * out > 0 ? std::min(std::abs(in), std::abs(out)) / kSlopeStride * image.camera.fx / z
                        : 0;
  };
  const double slant = std::hypot(1, slope(kSlopeStride, 0), slope(0, kSlopeStride));
  const double wanted = std::max(sigma, z / image.camera.fx);
  const int level = std::clamp(std::ilogb(wanted / options.voxel_size), 0, kCoarsestSurfaceLevel);
  const double least = options.voxel_size * (1 << level) * std::min<double>(slant, kMaxSlant);
  return {1000 * z, 1000 * std::max(sigma, least), level};
}

/// Equations 3 and 4 for one cell whose centre is at `point` in the camera's frame.
Cell plain_update(Cell cell, const Vec3& point, const RayImage& image, double max_weight) {
  const Eigen::Array2i pixel = image.camera.project(point).array().round().cast<int>();
  if (point.z() <= 0 || !cv::Rect({}, image.rays.size()).contains(cv::Point(pixel.x(), pixel.y())))
    return cell;
  const Ray ray = image.rays(pixel.y(), pixel.x());
  const double sigma = ray_sigma(ray);
  const double d = 1000 * point.z() - ray_depth(ray);
  const double tau = kThicknessSigmas * sigma;
  if (d >= tau) return cell;
  const double l = d < -3 * sigma ? -5.015 : 5.015 / (3 * sigma) * std::min(d, tau / 2);
  const double weight = cell.weight / Cell::kWeightSteps;
  const double gain = image.weight(static_cast<float>(point.z()), ray_sigma(ray));
  cell.log_odds =
      std::lround((cell.log_odds * weight + l * Cell::kLogOddsSteps * gain) / (weight + gain));
  cell.weight = std::lround(std::min(weight + gain, max_weight) * Cell::kWeightSteps);
  if (std::abs(d) >= image.hit_band(ray_sigma(ray))) return cell;
  for (int i = 0; i < 3; ++i) {
    const double change = image.colours(pixel.y(), pixel.x())[i] - cell.colour[i];
    cell.colour[i] =
        std::lround(cell.colour[i] + change / (std::min<int>(cell.hits, kColourMemory) + 1));
  }
  cell.hits = std::min(cell.hits + 1, 255);
  return cell;
}

bool nearly_equal(const Cell& a, const Cell& b) {
  const auto near = [&](int i) { return std::abs(a.colour[i] - b.colour[i]) <= 1; };
  return std::abs(a.log_odds - b.log_odds) <= 4 && std::abs(a.weight - b.weight) <= 1 &&
         a.hits == b.hits && near(0) && near(1) && near(2);
}

TEST(Kernels, RaysMatchThePlainReference) {
  const DepthImage image = awkward_image();
  const VolumeOptions options{.max_range = 2.7};
  on_every_target([&] {
    const RayImage result = make_rays(image, options);
    for (int i = 0; i < static_cast<int>(result.rays.total()); ++i) {
      const PlainRay plain = plain_ray(image, options, i % image.depth.cols, i / image.depth.cols);
      ASSERT_NEAR(ray_depth(result.rays(i)), plain.depth, 0.51) << i;
      ASSERT_NEAR(ray_sigma(result.rays(i)), plain.sigma, 0.51) << i;
      ASSERT_EQ(ray_level(result.rays(i)), plain.level) << i;
    }
  });
}

TEST(Kernels, CellsMatchThePlainReference) {
  const RayImage image = make_rays(awkward_image(), {});
  on_every_target([&] {
    Random random(2);
    int changed = 0;
    int different = 0;
    for (int trial = 0; trial < 600; ++trial) {
      const int level = trial % 3;
      const Vec3 first(random.uniform(-2, 2), random.uniform(-1.5, 1.5), random.uniform(-0.2, 3.2));
      const Mat3 steps =
          Rotation::exp(Vec3(random.normal(), random.normal(), random.normal())).matrix() * 0.025 *
          (1 << level);
      std::vector<Cell> before(cells_at(level));
      for (Cell& cell : before) {
        if (random.chance(0.3)) continue;
        const auto byte = [&] { return static_cast<std::uint8_t>(random.below(256)); };
        cell = {static_cast<std::int16_t>(random.uniform(-20000, 13000)),
                static_cast<std::uint16_t>(1 + random.below(20 * 256)),
                {byte(), byte(), byte()},
                byte()};
      }
      std::vector<Cell> cells = before;
      const bool clear = update_cells(cells, {first.cast<float>(), steps.cast<float>()}, image, 20);
      EXPECT_EQ(clear, std::ranges::all_of(cells, &Cell::clear));
      for (int i = 0; i < std::ssize(cells); ++i) {
        const Vec3 point = first + steps * unflatten(i, kBlockBits - level).cast<double>().matrix();
        changed += cells[i] == before[i] ? 0 : 1;
        different += nearly_equal(cells[i], plain_update(before[i], point, image, 20)) ? 0 : 1;
      }
    }
    EXPECT_GT(changed, 10'000);
    EXPECT_LE(different, 5);  // a centre on the very edge of a pixel may round either way
  });
}

// The pyramid and the coarse levels are short cuts: each cell must still get its own update.
TEST(Integration, EachCellIsWhatThePlainReferenceGivesAtItsCentre) {
  DepthImage image = crate_image();
  image.depth(cv::Rect(20, 30, 25, 40)) = 0;
  Volume volume(0.025);
  integrate(image, some_view(), {}, volume);

  const RayImage rays = make_rays(image, {});
  const Pose camera_from_world = some_view().inverse();
  VolumeReader reader(volume);
  Random random(3);
  std::array<int, 4> known_at_level{};
  int different = 0;
  for (int i = 0; i < 200'000; ++i) {
    const Index3 voxel(random.below(140) - 60, random.below(130) - 60, random.below(100) - 10);
    const int level = reader.block(voxel).level;
    const Vec3 centre = volume.centre(shifted(voxel, level) * (1 << level), level);
    const Cell plain = plain_update({}, camera_from_world * centre, rays, 20);
    const Cell& cell = reader.cell(voxel);
    known_at_level[level] += cell.known() ? 1 : 0;
    const bool same = cell.clear() ? plain.clear() : nearly_equal(cell, plain);
    different += same ? 0 : 1;
  }
  EXPECT_LE(different, 10);
  EXPECT_GT(known_at_level[0], 3000);
  EXPECT_GT(known_at_level[kCoarsestLevel], 3000);
}

Occupancy along_x(const Volume& volume, double x, double y = 0) {
  return VolumeReader(volume).cell_at({x, y, 1}).occupancy();
}

Pose facing_x() { return Room::camera_at({0, 0, 1}, 0); }

DepthImage wall_at(float depth, float sigma) {
  DepthImage image = Room().view(facing_x(), sigma);
  image.depth = depth;
  return image;
}

Volume mapped(const DepthImage& image, const VolumeOptions& options = {}) {
  Volume volume(options.voxel_size);
  integrate(image, facing_x(), options, volume);
  return volume;
}

TEST(Integration, SigmaSetsTheSlopeAndTheResolution) {
  for (const auto& [sigma, level] : {std::pair(0.03F, 0), std::pair(0.2F, 2)}) {
    const Volume volume = mapped(wall_at(2.01F, sigma));
    VolumeReader reader(volume);
    const std::optional<NearestSurface> surface = reader.nearest_surface({2, 0.03, 1.04});
    ASSERT_TRUE(surface);
    EXPECT_NEAR(surface->distance, 0.01, 0.012 * sigma);
    EXPECT_TRUE(surface->outward.isApprox(-Vec3::UnitX(), 0.005)) << surface->outward;
    EXPECT_NEAR(surface->sigma, sigma, 0.008 * sigma);
    EXPECT_EQ(reader.block({80, 1, 41}).level, level);
    EXPECT_EQ(along_x(volume, 1), Occupancy::kFree);
    EXPECT_EQ(along_x(volume, 2.12 + kThicknessSigmas * sigma), Occupancy::kUnknown);
    EXPECT_FALSE(reader.nearest_surface({-1, 0, 1}));
  }
}

TEST(Integration, FarAndUncertainPixelsOnlyClear) {
  const Volume far = mapped(wall_at(8, 0.05F), {.max_range = 3});
  EXPECT_EQ(along_x(far, 2.85), Occupancy::kFree);
  EXPECT_EQ(along_x(far, 3.05), Occupancy::kUnknown);
  const Volume vague = mapped(wall_at(3, 1));
  EXPECT_EQ(along_x(vague, 1.35), Occupancy::kFree);
  EXPECT_EQ(along_x(vague, 1.65), Occupancy::kUnknown);
  for (const Volume* volume : {&far, &vague}) {
    volume->for_each_block([](const Index3&, const Block& block) {
      ASSERT_TRUE(std::ranges::none_of(block.all(), &Cell::occupied));
    });
  }
}

TEST(Integration, UnknownPixelsClearNothing) {
  DepthImage image = wall_at(3, 0.02F);
  image.depth.colRange(0, 81) = 0;
  const Volume half = mapped(image);
  EXPECT_EQ(along_x(half, 2, -0.15), Occupancy::kFree);
  EXPECT_EQ(along_x(half, 2, 0.15), Occupancy::kUnknown);
  EXPECT_TRUE(mapped(wall_at(0, 0)).chunks().empty());
}

TEST(Integration, FollowsAnObstacleThatComesAndGoes) {
  const Room empty;
  const Room with_pole{.things = {{Vec3(1, 0, 0), Vec3(1.04, 0.04, 2)}}};
  Volume volume(0.025);
  const auto watch = [&](const Room& room, int images) {
    const DepthImage image = room.view(facing_x());
    for (int i = 0; i < images; ++i) integrate(image, facing_x(), {}, volume);
    return along_x(volume, 1.04, 0.02);
  };
  EXPECT_EQ(watch(empty, 40), Occupancy::kFree);
  EXPECT_EQ(watch(with_pole, 2), Occupancy::kOccupied);
  EXPECT_EQ(watch(with_pole, 60), Occupancy::kOccupied);
  EXPECT_EQ(watch(empty, 15), Occupancy::kFree);
}

}  // namespace
}  // namespace sigmaslam
