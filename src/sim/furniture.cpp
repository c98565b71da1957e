#include "sim/furniture.h"

namespace sigmaslam::sim {
namespace {

const Colour black(0.1F, 0.1F, 0.11F);
const Colour white(0.88F, 0.88F, 0.86F);

}  // namespace

Paint Furnisher::paint(Pattern pattern, const Colour& colour, float contrast,
                       float texels_per_metre) {
  return {.pattern = pattern,
          .texels_per_metre = texels_per_metre,
          .offset = Vec2{random_.uniform(0, 2048), random_.uniform(0, 2048)}.cast<float>(),
          .dark = colour * (1 - contrast),
          .light = colour * (1 + contrast)};
}

Colour Furnisher::any_colour() {
  const auto hue = static_cast<float>(random_.uniform(0, 6.28));
  return 0.48F + 0.22F * (hue + Colour(0, 2.09F, 4.19F)).cos();
}

Paint Furnisher::wood() {
  const Colour colour = Colour(0.62F, 0.44F, 0.28F) * static_cast<float>(random_.uniform(0.6, 1.1));
  return paint(Pattern::kPlanks, colour, 0.5F, 320);
}

Paint Furnisher::artwork() {
  Paint art = paint(Pattern::kShapes, white, 0, 400);
  art.dark = any_colour().cube();
  art.light = any_colour() + 0.45F;
  return art;
}

void Furnisher::box(const Pose& at, const Vec3& base, const Vec3& size, const Paint& paint) {
  scene_.add_prism(at * Pose::trans(base), size.head<2>(), size.head<2>(), size.z(), 4, paint);
}

void Furnisher::legs(const Pose& at, const Vec2& spacing, const Vec3& size, const Paint& paint) {
  for (const double x : {-0.5, 0.5}) {
    for (const double y : {-0.5, 0.5}) box(at, {x * spacing.x(), y * spacing.y(), 0}, size, paint);
  }
}

void Furnisher::round(const Pose& at, double z, const Vec2& diameters, double height,
                      const Paint& paint) {
  scene_.add_prism(at * Pose::transZ(z), Vec2::Constant(diameters[0]), Vec2::Constant(diameters[1]),
                   height, 12, paint);
}

void Furnisher::dining_table(const Pose& at) {
  std::size_t first = scene_.faces.size();
  const Paint timber = wood();
  legs(at, {1.44, 0.74}, {0.07, 0.07, 0.7}, timber);
  box(at, {0, 0, 0.7}, {1.6, 0.9, 0.05}, timber);
  scene_.mark_object("dining table", first, at);

  first = scene_.faces.size();
  const Pose laptop = at * Pose::trans(0.4, -0.1, 0.75) * Pose::rotZ(random_.uniform(-1, 1));
  const Pose lid = laptop * Pose::trans(0, 0.115, 0.02) * Pose::rotX(-0.25);
  box(laptop, {0, 0, 0}, {0.34, 0.24, 0.02}, paint(Pattern::kBricks, black * 3, 0.6F, 1600));
  box(lid, {0, 0, 0}, {0.34, 0.012, 0.23}, paint(Pattern::kPlaster, black * 3, 0.3F));
  box(lid, {0, -0.008, 0.015}, {0.31, 0.004, 0.2}, artwork());
  scene_.mark_object("laptop", first, laptop);

  first = scene_.faces.size();
  const Pose vase = at * Pose::trans(-0.35, 0.1, 0.75);
  const Paint glaze = artwork();
  round(vase, 0, {0.1, 0.2}, 0.13, glaze);
  round(vase, 0.13, {0.2, 0.07}, 0.17, glaze);
  scene_.mark_object("vase", first, vase);
}

void Furnisher::chair(const Pose& at, const Paint& frame, const Paint& seat) {
  const std::size_t first = scene_.faces.size();
  legs(at, {0.39, 0.39}, {0.045, 0.045, 0.42}, frame);
  box(at, {0, 0, 0.42}, {0.45, 0.45, 0.05}, seat);
  for (const double x : {-0.195, 0.195}) box(at, {x, 0.195, 0.47}, {0.045, 0.045, 0.2}, frame);
  box(at, {0, 0.195, 0.67}, {0.45, 0.05, 0.27}, seat);
  scene_.mark_object("chair", first, at);
}

void Furnisher::couch(const Pose& at) {
  const std::size_t first = scene_.faces.size();
  const Colour colour = any_colour();
  const Paint cloth = paint(Pattern::kPlaster, colour * 0.8F, 0.8F, 500);
  legs(at, {1.9, 0.7}, {0.06, 0.06, 0.1}, wood());
  box(at, {0, 0, 0.1}, {1.7, 0.84, 0.2}, cloth);
  box(at, {0, 0.33, 0.3}, {1.7, 0.18, 0.55}, cloth);
  for (const double side : {-1, 1}) {
    box(at, {side * 0.95, 0, 0.1}, {0.2, 0.86, 0.52}, cloth);
    box(at, {side * 0.425, -0.1, 0.3}, {0.82, 0.66, 0.15},
        paint(Pattern::kPlaster, colour, 0.8F, 500));
    box(at * Pose::trans(side * 0.55, 0.08, 0.45) * Pose::rotX(-0.3), {0, 0, 0}, {0.4, 0.12, 0.38},
        artwork());
  }
  scene_.mark_object("couch", first, at);
}

void Furnisher::television(const Pose& at) {
  box(at, {0, 0, 0}, {1.7, 0.45, 0.55}, wood());
  const std::size_t first = scene_.faces.size();
  const Paint plastic = paint(Pattern::kPlaster, black, 0.2F);
  box(at, {0, 0, 0.55}, {0.45, 0.22, 0.02}, plastic);
  box(at, {0, 0.01, 0.57}, {0.1, 0.04, 0.1}, plastic);
  box(at, {0, 0, 0.67}, {1.25, 0.06, 0.74}, plastic);
  box(at, {0, -0.032, 0.7}, {1.19, 0.004, 0.68}, artwork());
  scene_.mark_object("tv", first, at);
}

void Furnisher::plant(const Pose& at) {
  constexpr int kLeaves = 26;
  constexpr double kGoldenAngle = 2.4;
  const std::size_t first = scene_.faces.size();
  round(at, 0, {0.26, 0.38}, 0.36, paint(Pattern::kPlaster, {0.66F, 0.36F, 0.24F}, 0.6F, 500));
  round(at, 0.36, {0.04, 0.02}, 0.7, wood());
  for (int i = 0; i < kLeaves; ++i) {
    const Pose stalk = at * Pose::transZ(0.45 + 0.6 * i / kLeaves) * Pose::rotZ(kGoldenAngle * i) *
                       Pose::rotX(random_.uniform(0.5, 1.3));
    const Colour green = Colour(0.2F, 0.45F, 0.16F) * static_cast<float>(random_.uniform(0.6, 1.4));
    const Paint leaf = paint(Pattern::kPlaster, green, 0.5F, 600);
    scene_.add_prism(stalk, {0.01, 0.006}, {0.15, 0.006}, 0.2, 4, leaf);
    scene_.add_prism(stalk * Pose::transZ(0.2), {0.15, 0.006}, {0.01, 0.006}, 0.2, 4, leaf);
  }
  scene_.mark_object("potted plant", first, at);
}

void Furnisher::refrigerator(const Pose& at) {
  const std::size_t first = scene_.faces.size();
  const Paint enamel = paint(Pattern::kPlaster, white, 0.08F);
  const Paint steel = paint(Pattern::kPlaster, black * 2, 0.1F);
  box(at, {0, 0.03, 0}, {0.7, 0.6, 1.8}, enamel);
  for (const auto& [bottom, height] : {std::pair(0.04, 0.6), std::pair(0.67, 1.12)}) {
    box(at, {0, -0.29, bottom}, {0.68, 0.04, height}, enamel);
    box(at, {-0.27, -0.33, bottom + 0.2}, {0.03, 0.04, 0.33}, steel);
  }
  box(at, {0.1, -0.312, 1.25}, {0.21, 0.004, 0.3}, artwork());
  scene_.mark_object("refrigerator", first, at);
}

void Furnisher::bookcase(const Pose& at) {
  const Paint timber = wood();
  for (const double x : {-0.615, 0.615}) box(at, {x, 0, 0}, {0.03, 0.34, 1.95}, timber);
  for (int shelf = 0; shelf < 5; ++shelf) {
    const double z = 0.05 + 0.38 * shelf;
    box(at, {0, 0, z}, {1.2, 0.33, 0.03}, timber);
    for (double x = -0.59; x < 0.48;) {
      const double width = random_.uniform(0.04, 0.1);
      const Vec3 size{width, random_.uniform(0.2, 0.26), random_.uniform(0.18, 0.32)};
      const Colour cover = any_colour() * static_cast<float>(random_.uniform(0.4, 1.4));
      if (random_.chance(0.8)) {
        box(at, {x + width / 2, 0, z + 0.03}, size, paint(Pattern::kShapes, cover, 0.4F, 600));
      }
      x += width + 0.002;
    }
  }
}

void Furnisher::floor_lamp(const Pose& at) {
  const Paint metal = paint(Pattern::kPlaster, black, 0.2F);
  round(at, 0, {0.32, 0.3}, 0.03, metal);
  round(at, 0.03, {0.04, 0.04}, 1.45, metal);
  round(at, 1.48, {0.44, 0.26}, 0.3, paint(Pattern::kPlaster, {1.1F, 1.0F, 0.7F}, 0.1F));
}

void Furnisher::picture(const Pose& at) {
  const Vec3 size{random_.uniform(0.5, 1.0), 0.03, random_.uniform(0.4, 0.8)};
  box(at, {0, -0.015, -size.z() / 2}, size, paint(Pattern::kPlaster, black, 0.2F));
  box(at, {0, -0.032, 0.03 - size.z() / 2}, size - Vec3(0.06, 0.026, 0.06), artwork());
}

}  // namespace sigmaslam::sim
