#include <numbers>

#include "sim/furniture.h"
#include "sim/scene.h"
#include "sim/streams.h"

namespace sigmaslam::sim {
namespace {

constexpr double kQuarterTurn = std::numbers::pi / 2;
constexpr double kDoorWidth = 1.3;  // m; a door in each wall across x, where the path leaves
constexpr double kDoorHeight = 2.2;
constexpr double kWallThickness = 0.2;

class RoomBuilder {
 public:
  explicit RoomBuilder(const SimOptions& options)
      : options_(options),
        random_(random_for(options.seed, Stream::kRoom)),
        half_{random_.uniform(3.6, 4.3), random_.uniform(3.5, 3.9)},
        height_(random_.uniform(2.7, 3.1)) {}

  Scene build() {
    add_shell();
    furnish_middle();
    furnish_walls();
    scene_.room_pitch = 2 * half_.x() + kWallThickness;
    if (options_.moving_object) add_moving_object();
    const Scene first = scene_;
    for (int i = 1; i < options_.rooms; ++i) scene_.add_copy(first, {i * scene_.room_pitch, 0, 0});
    const Paint door = furnisher_.wood();
    const double far_end = (options_.rooms - 0.5) * scene_.room_pitch;
    const Vec3 up(0, 0, kDoorHeight);
    const Vec3 across(0, kDoorWidth, 0);
    const double y = -kPathRadius - kDoorWidth / 2;
    scene_.add_rectangle({-scene_.room_pitch / 2, y, 0}, across, up, unless_blank(door, -1));
    scene_.add_rectangle({far_end, y, 0}, up, across, unless_blank(door, 1));
    return std::move(scene_);
  }

 private:
  [[nodiscard]] bool is_blank(double x) const {
    return options_.blank == "all" || (options_.blank == "half" && x > 0);
  }

  [[nodiscard]] Paint unless_blank(const Paint& paint, double x) const {
    return is_blank(x) ? Paint{.dark = Colour::Constant(0.75F), .light = Colour::Constant(0.75F)}
                       : paint;
  }

  /// A rectangle of the half of the room at `side` (1 or -1) of x = 0, given as for side 1.
  void add_half(double side, Vec3 origin, Vec3 u, Vec3 v, const Paint& paint) {
    for (Vec3* vector : {&origin, &u, &v}) vector->x() *= side;
    scene_.add_rectangle(origin, side > 0 ? u : v, side > 0 ? v : u, unless_blank(paint, side));
  }

  void add_shell() {
    const auto pastel = [&] { return Colour(0.55F + 0.4F * furnisher_.any_colour()); };
    std::array walls{furnisher_.paint(Pattern::kBricks, {0.66F, 0.45F, 0.38F}, 0.55F),
                     furnisher_.paint(Pattern::kShapes, pastel() * 0.85F, 0.45F),
                     furnisher_.paint(Pattern::kPlaster, pastel(), 0.4F),
                     furnisher_.paint(Pattern::kPlaster, pastel(), 0.1F)};
    std::rotate(walls.begin(), walls.begin() + random_.below(4), walls.end());
    const Paint floor = furnisher_.paint(Pattern::kPlanks, {0.6F, 0.5F, 0.38F}, 0.55F);
    const Paint ceiling = furnisher_.paint(Pattern::kPlaster, Colour::Constant(1.15F), 0.15F);
    const Vec3 x = Vec3::UnitX();
    const Vec3 y = Vec3::UnitY();
    const Vec3 z = Vec3::UnitZ();
    const double door = -kPathRadius - kDoorWidth / 2;  // its edge at the lower y
    const Vec3 reveal = x * kWallThickness / 2;
    const Vec3 hinge(half_.x(), door, 0);
    for (const double side : {-1, 1}) {
      const Paint& end = walls[side > 0 ? 0 : 2];
      add_half(side, -half_.y() * y, half_.x() * x, 2 * half_.y() * y, floor);
      add_half(side, height_ * z - half_.y() * y, 2 * half_.y() * y, half_.x() * x, ceiling);
      add_half(side, half_.y() * y, half_.x() * x, height_ * z, walls[1]);
      add_half(side, -half_.y() * y, height_ * z, half_.x() * x, walls[3]);
      add_half(side, hinge, (-half_.y() - door) * y, height_ * z, end);
      add_half(side, hinge + kDoorWidth * y, height_ * z, (half_.y() - door - kDoorWidth) * y, end);
      add_half(side, hinge + kDoorHeight * z, (height_ - kDoorHeight) * z, kDoorWidth * y, end);
      add_half(side, hinge, reveal, kDoorWidth * y, floor);
      add_half(side, hinge, kDoorHeight * z, reveal, ceiling);
      add_half(side, hinge + kDoorWidth * y, reveal, kDoorHeight * z, ceiling);
      add_half(side, hinge + kDoorHeight * z, kDoorWidth * y, reveal, ceiling);
    }
  }

  void furnish_middle() {
    const Pose table = Pose::rotZ(random_.uniform(0, 2 * kQuarterTurn));
    const Paint rug = furnisher_.paint(Pattern::kShapes, furnisher_.any_colour(), 0.6F, 300);
    if (options_.blank != "all") furnisher_.box(table, {0, 0, 0}, {2.2, 1.7, 0.004}, rug);
    furnisher_.dining_table(table);
    const Paint frame = furnisher_.wood();
    const Paint seat = furnisher_.paint(Pattern::kPlaster, furnisher_.any_colour(), 0.8F, 500);
    for (int i = 0; i < 4; ++i) {
      const Vec3 place{i % 2 == 0 ? -0.42 : 0.42, random_.uniform(0.7, 0.9), 0};
      const double turn = random_.uniform(-0.35, 0.35);
      furnisher_.chair(
          table * Pose::rotZ(i < 2 ? 0 : 2 * kQuarterTurn) * Pose::trans(place) * Pose::rotZ(turn),
          frame, seat);
    }
  }

  void furnish_walls() {
    struct Placement {
      void (Furnisher::*add)(const Pose&);
      int wall;      // quarter turns from the wall at +y
      double along;  // to the right of its middle, m
      double out;    // from the wall, m
    };
    // Nothing stands between the doors, so the wall at -y gets only what is shallow.
    constexpr std::array<Placement, 8> kPlacements{{{&Furnisher::couch, 0, -0.4, 0.47},
                                                    {&Furnisher::floor_lamp, 0, 1.4, 0.35},
                                                    {&Furnisher::plant, 0, -2.6, 0.55},
                                                    {&Furnisher::bookcase, 1, 0.6, 0.19},
                                                    {&Furnisher::television, 2, 0.3, 0.25},
                                                    {&Furnisher::plant, 2, -1.9, 0.45},
                                                    {&Furnisher::refrigerator, 3, -2.2, 0.37},
                                                    {&Furnisher::bookcase, 3, -0.3, 0.19}}};
    const auto on_wall = [&](int wall, double along, double out, double height) {
      const double distance = (wall % 2 == 0 ? half_.y() : half_.x()) - out;
      return Pose::rotZ(wall * kQuarterTurn) *
             Pose::trans(along + random_.uniform(-0.25, 0.25), distance, height);
    };
    for (const Placement& place : kPlacements) {
      const Pose at = on_wall(place.wall, place.along, place.out, 0);
      if (options_.blank != "half" || at.translation().x() < 0) (furnisher_.*place.add)(at);
    }
    for (const auto& [wall, along] :
         {std::pair(0, -1.2), std::pair(0, 0.4), std::pair(0, 2.6), std::pair(1, 2.4),
          std::pair(2, 2.2), std::pair(2, -2.6), std::pair(2, -1.1), std::pair(3, -1.4)}) {
      const Pose at = on_wall(wall, along, 0, random_.uniform(1.5, 2));
      if (!is_blank(at.translation().x())) furnisher_.picture(at);
    }
  }

  void add_moving_object() {
    const std::size_t first = scene_.faces.size();
    furnisher_.box({}, {0, 0, 1.1}, {1.4, 1.1, 1.2},
                   furnisher_.paint(Pattern::kShapes, furnisher_.any_colour(), 0.9F, 400));
    for (std::size_t i = first; i < scene_.faces.size(); ++i) scene_.faces[i].moves = true;
  }

  const SimOptions& options_;
  Random random_;
  Vec2 half_;  // half the room's extents, m
  double height_;
  Scene scene_;
  Furnisher furnisher_{scene_, random_};
};

}  // namespace

Scene build_rooms(const SimOptions& options) { return RoomBuilder(options).build(); }

}  // namespace sigmaslam::sim
