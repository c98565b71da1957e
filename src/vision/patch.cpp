#include "vision/patch.h"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>

#include "vision/patch_kernels.h"

namespace sigmaslam {
namespace {

/// How many levels larger the patch appears in the target than in its host.
int magnification(const PatchWarp& warp) {
  return static_cast<int>(
      std::lround(std::log2(std::abs(warp.target_from_host.determinant())) / 2));
}

}  // namespace

/// The patch as it should look at one level of the target.
class Patch::Template {
 public:
  /// The comparison with the target at one place, with gain and offset taken out.
  struct Fit {
    Mat<4, 1> gradient;  // for the shift and the shear
    double correlation = 0;
  };

  Template(const Patch& patch, const PatchWarp& warp, int level) {
    const int host_level = std::clamp(level - magnification(warp), 0, Pyramid::kLevels - 1);
    const Crop& crop = patch.crops_[host_level];
    build_patch_model({crop.pixels.data(), kCropSide, kCropSide, kCropSide},
                      crop.centre.cast<double>(),
                      std::ldexp(1.0, level - host_level) * warp.target_from_host.inverse(),
                      warp.shear_direction, model_);
    mean_ = model_.gram.col(kOffset).head<5>() / weight();
    const Mat<5, 5> centred =
        model_.gram.topLeftCorner<5, 5>() - weight() * mean_ * mean_.transpose();
    energy_ = std::max(centred(kGain, kGain), kLeastEnergy);
    like_gain_ = centred.col(kGain).head<4>() / energy_;
    hessian_ = centred.topLeftCorner<4, 4>() - energy_ * like_gain_ * like_gain_.transpose();
    hessian_.diagonal().array() += kLeastEnergy;
  }

  [[nodiscard]] Fit compare(const Pixels& target, const Vec2& centre) const {
    const PatchProducts products = correlate_patch(model_, target, centre);
    const double sum = products.with_columns[kOffset];
    const Mat<5, 1> centred = products.with_columns.head<5>() - sum * mean_;
    const double target_energy =
        std::max(products.with_itself - sum * sum / weight(), kLeastEnergy);
    const double gain = std::sqrt(target_energy / energy_);
    return {(centred.head<4>() - centred[kGain] * like_gain_) / gain,
            centred[kGain] / (gain * energy_)};
  }

  /// Gauss-Newton on the shift alone. The last fit is taken at the `centre` that it leaves.
  Fit slide(const Pixels& target, Vec2& centre, double tolerance) const {
    constexpr int kIterations = 8;
    constexpr double kLongestStep = 2;
    const Mat2 inverse = hessian_.topLeftCorner<2, 2>().inverse();
    for (int iteration = 1;; ++iteration) {
      Fit fit = compare(target, centre);
      const Vec2 step = -inverse * fit.gradient.head<2>();
      const double length = step.norm();
      if (length < tolerance || iteration == kIterations) return fit;
      centre += std::min(1.0, kLongestStep / length) * step;
    }
  }

  /// One more step, now with the shear, and its uncertainty.
  [[nodiscard]] PatchMatch conclude(const Fit& fit, const Vec2& centre, double scale,
                                    const Mat2& shear_prior) const {
    // Smoothing and interpolation make neighbouring samples share their errors.
    constexpr double kSamplesPerError = 6;
    constexpr double kLeastVariance = 0.1;  // grey levels^2, from rounding
    const double misfit = energy_ * (1 - fit.correlation * fit.correlation) / weight();
    const double variance = kSamplesPerError * std::max(misfit, kLeastVariance);
    Mat<4, 4> information = hessian_ / variance;
    information.bottomRightCorner<2, 2>() += shear_prior;
    const Mat<4, 4> covariance = information.inverse();
    const Mat<4, 1> step = -covariance * fit.gradient / variance;
    return {.pixel = scale * (centre + step.head<2>()),
            .covariance = scale * scale * covariance.topLeftCorner<2, 2>(),
            .correlation = fit.correlation,
            .scale = scale,
            .shear = step.tail<2>(),
            .shear_information = covariance.bottomRightCorner<2, 2>().inverse()};
  }

 private:
  static constexpr int kGain = PatchModel::kGain;
  static constexpr int kOffset = PatchModel::kOffset;
  static constexpr double kLeastEnergy = 1;  // keeps a blank patch from dividing by zero

  [[nodiscard]] double weight() const { return model_.gram(kOffset, kOffset); }

  PatchModel model_;
  Mat<5, 1> mean_;       // of each column
  double energy_;        // of the patch about its mean
  Mat<4, 1> like_gain_;  // how much of each motion a change of gain would explain
  Mat<4, 4> hessian_;
};

Patch::Patch(const Pyramid& host, const Vec2& pixel) {
  for (int level = 0; level < Pyramid::kLevels; ++level) {
    const Pixels image = host.pixels(level);
    const Vec2 centre = std::ldexp(1.0, -level) * pixel;
    const Eigen::Vector2i corner = centre.array().floor().cast<int>() - (kCropSide / 2 - 1);
    Crop& crop = crops_[level];
    crop.centre = (centre - corner.cast<double>()).cast<float>();
    for (int y = 0; y < kCropSide; ++y) {
      const auto* row = image.data + std::clamp(corner.y() + y, 0, image.height - 1) * image.stride;
      for (int x = 0; x < kCropSide; ++x) {
        crop.pixels[y * kCropSide + x] = row[std::clamp(corner.x() + x, 0, image.width - 1)];
      }
    }
  }
}

std::optional<PatchMatch> Patch::align(const Pyramid& target, const Vec2& guess, int start_level,
                                       const PatchWarp& warp) const {
  constexpr double kCoarseTolerance = 0.3;  // px of the level
  constexpr double kFineTolerance = 0.1;    // conclude() takes the last step
  constexpr double kLeastCoarseCorrelation = 0.5;
  constexpr double kMargin = kPatchSide / 2.0 - 1;

  const int finest = std::clamp(magnification(warp), 0, Pyramid::kLevels - 1);
  Vec2 pixel = guess;
  for (int level = std::min(start_level, Pyramid::kLevels - 1); level > finest; --level) {
    const double scale = std::ldexp(1.0, level);
    Vec2 centre = pixel / scale;
    const auto fit =
        Template(*this, warp, level).slide(target.pixels(level), centre, kCoarseTolerance);
    // A coarse level may see nothing, or the background; the finer ones can still succeed.
    if (fit.correlation > kLeastCoarseCorrelation) pixel = scale * centre;
  }

  const double scale = std::ldexp(1.0, finest);
  const Pixels image = target.pixels(finest);
  const Template model(*this, warp, finest);
  Vec2 centre = pixel / scale;
  const auto fit = model.slide(image, centre, kFineTolerance);
  const bool inside = centre.minCoeff() >= kMargin && centre.x() <= image.width - 1 - kMargin &&
                      centre.y() <= image.height - 1 - kMargin;
  if (!inside || fit.correlation <= 0) return std::nullopt;
  PatchMatch match = model.conclude(fit, centre, scale, warp.shear_information);
  if (!((match.pixel / scale - centre).norm() < 1)) return std::nullopt;  // it has not converged
  return match;
}

std::vector<double> Patch::correlations(const Pyramid& target, std::span<const Vec2> pixels,
                                        int level, const PatchWarp& warp) const {
  const Template model(*this, warp, level);
  std::vector<double> found;
  found.reserve(pixels.size());
  for (const Vec2& pixel : pixels) {
    found.push_back(
        model.compare(target.pixels(level), std::ldexp(1.0, -level) * pixel).correlation);
  }
  return found;
}

}  // namespace sigmaslam
