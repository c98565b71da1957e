#include "sim/imager.h"

#include <tbb/parallel_for.h>

#include "io/image_file.h"

namespace sigmaslam::sim {
namespace {

using Eigen::Vector2f;
using Eigen::Vector3f;
using Grey = Eigen::Array<float, 1, 1>;
using Rgb = Eigen::Array4f;  // padded, to fill a vector register

constexpr int kBand = 4;  // rows traced together, so that a packet of rays is a square

template <class Pixel>
Pixel to_pixel(const Colour& colour) {
  if constexpr (std::is_same_v<Pixel, Grey>) {
    return Grey(0.299F * colour[0] + 0.587F * colour[1] + 0.114F * colour[2]);
  } else {
    return {colour[0], colour[1], colour[2], 0};
  }
}

/// Nearly normal, and far cheaper: the sum of four uniform numbers from a hash (SplitMix64).
float noise_at(std::uint64_t key) {
  key *= 0x9E3779B97F4A7C15ULL;
  key = (key ^ key >> 30) * 0xBF58476D1CE4E5B9ULL;
  key = (key ^ key >> 27) * 0x94D049BB133111EBULL;
  const std::uint64_t sum =
      (key & 0xFFFF) + (key >> 16 & 0xFFFF) + (key >> 32 & 0xFFFF) + (key >> 48);
  return (static_cast<float>(static_cast<int>(sum)) * 0x1p-16F - 2) * std::numbers::sqrt3_v<float>;
}

std::uint64_t draw_key(Random& random) {
  return static_cast<std::uint64_t>(random.uniform(0, 0x1p53));
}

}  // namespace

Imager::Imager(const RigCamera& camera, bool colour, const SimOptions& options)
    : width_(camera.model.width()),
      height_(camera.model.height()),
      colour_(colour),
      has_depth_(camera.has_depth),
      image_noise_(static_cast<float>(options.image_noise)),
      vignetting_(static_cast<float>(options.vignetting)),
      depth_noise_(static_cast<float>(options.depth_noise)),
      rays_((width_ + 1) * (height_ + 1), Ray::Zero()) {
  tbb::parallel_for(0, height_ + 1, [&](int y) {
    for (int x = 0; x <= width_; ++x) {
      if (const std::optional<Vec3> direction = camera.model.unproject(Vec2(x, y))) {
        rays_[y * (width_ + 1) + x].head<3>() = direction->cast<float>();
      }
    }
  });
  for (int y = 0; y < height_; ++y) {
    for (int x = 0; x < width_; ++x) {
      const Ray& right = ray(x + 1, y);
      const Ray& below = ray(x, y + 1);
      Ray& here = rays_[y * (width_ + 1) + x];
      if (here.isZero() || right.isZero() || below.isZero()) continue;
      here[3] = std::max((right - here).norm(), (below - here).norm());
    }
  }
}

template <class Pixel>
void Imager::trace_centres(const Tracer& tracer, const Shot& shot, int top, Picture& picture,
                           std::vector<Pixel>& light) const {
  const int rows = std::min(kBand, height_ - top);
  std::vector<Ray> rays(rows * width_);
  std::vector<Hit> hits(rays.size());
  for (int row = 0; row < rows; ++row) {
    for (int x = 0; x < width_; ++x) rays[x * rows + row] = ray(x, top + row);
  }
  tracer.trace(shot.viewpoint, rays, hits);
  for (int row = 0; row < rows; ++row) {
    const int y = top + row;
    for (int x = 0; x < width_; ++x) {
      const Hit& hit = hits[x * rows + row];
      picture.faces(y, x) = hit.face;
      picture.true_depth(y, x) = std::max(hit.range * ray(x, y).z(), 0.0F);
      light[y * width_ + x] = to_pixel<Pixel>(hit.colour);
    }
  }
}

// Textures come filtered, so only a pixel beside another face needs more rays.
template <class Pixel>
void Imager::smooth_edges(const Tracer& tracer, const Shot& shot, int top, const cv::Mat1i& faces,
                          std::vector<Pixel>& light) const {
  constexpr std::array<std::array<float, 2>, 4> kRotatedGrid{
      {{-0.5F, -0.25F}, {0.25F, -0.5F}, {0.5F, 0.25F}, {-0.25F, 0.5F}}};
  std::vector<int> pixels;
  std::vector<Ray> rays;
  for (int x = 0; x < width_; ++x) {
    for (int y = top; y < std::min(top + kBand, height_); ++y) {
      const int face = faces(y, x);
      if (face < 0 ||
          (face == faces(y, std::max(x - 1, 0)) && face == faces(std::max(y - 1, 0), x) &&
           face == faces(y, std::min(x + 1, width_ - 1)) &&
           face == faces(std::min(y + 1, height_ - 1), x))) {
        continue;
      }
      pixels.push_back(y * width_ + x);
      const Ray& centre = ray(x, y);
      for (const auto& [dx, dy] : kRotatedGrid) {
        rays.emplace_back(centre + dx * (ray(x + 1, y) - centre) + dy * (ray(x, y + 1) - centre));
        rays.back()[3] = centre[3];
      }
    }
  }
  std::vector<Hit> hits(rays.size());
  tracer.trace(shot.viewpoint, rays, hits);
  for (std::size_t i = 0; i < pixels.size(); ++i) {
    Pixel& pixel = light[pixels[i]];
    for (std::size_t k = 0; k < 4; ++k) pixel += to_pixel<Pixel>(hits[4 * i + k].colour);
    pixel /= 5;
  }
}

// The mean along the pixel's own streak, which is centred on it: the stamp is mid-exposure.
template <class Pixel>
Pixel Imager::blurred(const std::vector<Pixel>& light, const Shot& shot, int x, int y,
                      float depth) const {
  constexpr float kMinStreak = 0.5F;  // px
  constexpr float kMaxSamples = 32;
  const Vector3f centre = ray(x, y).head<3>();
  if (ray(x, y)[3] == 0) return Pixel::Zero();
  Vector3f change = shot.turn.cross(centre);
  if (depth > 0) change += centre.z() / depth * shot.shift;
  const Vector3f right = ray(x + 1, y).head<3>() - centre;
  const Vector3f down = ray(x, y + 1).head<3>() - centre;
  const Vector2f streak(change.dot(right) / right.squaredNorm(),
                        change.dot(down) / down.squaredNorm());
  const float length = streak.cwiseAbs().maxCoeff();
  if (length < kMinStreak) return light[y * width_ + x];
  const auto samples = static_cast<int>(std::min(length / 2 + 2, kMaxSamples));
  const float weight = 1 / static_cast<float>(samples);
  Vector2f at = Vector2f(x, y) - streak * (1 - weight) / 2;
  const Vector2f last = Vector2f(width_, height_).array() - 1.001F;
  Pixel sum = Pixel::Zero();
  for (int i = 0; i < samples; ++i, at += weight * streak) {
    const float u = std::clamp(at.x(), 0.0F, last.x());
    const float v = std::clamp(at.y(), 0.0F, last.y());
    const auto left = static_cast<int>(u);
    const auto top = static_cast<int>(v);
    const Pixel* p = &light[top * width_ + left];
    const Pixel upper = p[0] + (u - left) * (p[1] - p[0]);
    const Pixel lower = p[width_] + (u - left) * (p[width_ + 1] - p[width_]);
    sum += upper + (v - top) * (lower - upper);
  }
  return sum * weight;
}

template <class Pixel>
cv::Mat Imager::expose(const Tracer& tracer, const Shot& shot, Picture& picture,
                       Random& random) const {
  constexpr int kChannels = std::is_same_v<Pixel, Grey> ? 1 : 3;
  std::vector<Pixel> light(width_ * height_);
  tbb::parallel_for(0, height_, kBand,
                    [&](int top) { trace_centres(tracer, shot, top, picture, light); });
  tbb::parallel_for(0, height_, kBand,
                    [&](int top) { smooth_edges(tracer, shot, top, picture.faces, light); });

  cv::Mat image(height_, width_, CV_8UC(kChannels));
  const Vector2f middle = Vector2f(width_ - 1, height_ - 1) / 2;
  const float falloff = vignetting_ / middle.squaredNorm();
  const std::uint64_t key = draw_key(random);
  tbb::parallel_for(0, height_, [&](int y) {
    auto* out = image.ptr<std::uint8_t>(y);
    for (int x = 0; x < width_; ++x) {
      const float gain = shot.gain * (1 - falloff * (Vector2f(x, y) - middle).squaredNorm());
      const Pixel pixel = gain * blurred(light, shot, x, y, picture.true_depth(y, x));
      // Read noise, and shot noise that grows with the light: the variances sum to 1 at mid grey.
      const float noise = image_noise_ * std::sqrt(0.25F + 1.5F * pixel[kChannels / 2]) *
                          noise_at(key + y * width_ + x);
      const Pixel level = (255 * pixel + (noise + 0.5F)).max(0).min(255);
      for (int c = 0; c < kChannels; ++c) *out++ = static_cast<std::uint8_t>(level[c]);
    }
  });
  return image;
}

// A structured-light sensor: noise grows with the square of depth, and edges give no reading.
cv::Mat1f Imager::sense_depth(const cv::Mat1f& truth, Random& random) const {
  constexpr float kNear = 0.4F;  // m
  constexpr float kFar = 6;
  constexpr float kEdge = 0.1F;  // a step to the next pixel, over the depth
  const std::uint64_t key = draw_key(random);
  cv::Mat1f depth(truth.size(), 0.0F);
  for (int y = 0; y < height_; ++y) {
    for (int x = 0; x < width_; ++x) {
      const float z = truth(y, x);
      const float step = std::max(std::abs(truth(y, std::max(x - 1, 0)) - z),
                                  std::abs(truth(std::max(y - 1, 0), x) - z));
      if (z < kNear || z > kFar || step > kEdge * z) continue;
      const float sigma = depth_noise_ * (0.001F + 0.0015F * z * z);
      depth(y, x) = z + sigma * noise_at(key + y * width_ + x);
    }
  }
  return depth;
}

Picture Imager::take(const Tracer& tracer, const Shot& shot, Random random) const {
  Picture picture{.true_depth = cv::Mat1f(height_, width_), .faces = cv::Mat1i(height_, width_)};
  if (colour_) {
    picture.view.colour = expose<Rgb>(tracer, shot, picture, random);
    picture.view.grey = to_grey(picture.view.colour);
  } else {
    picture.view.grey = expose<Grey>(tracer, shot, picture, random);
  }
  if (has_depth_) picture.view.depth = sense_depth(picture.true_depth, random);
  return picture;
}

}  // namespace sigmaslam::sim
