#pragma once

#include <array>

#include "geometry/vectors.h"
#include "vision/pyramid.h"

namespace sigmaslam {

constexpr int kPatchSide = 12;
constexpr int kPatchSamples = kPatchSide * kPatchSide;
using PatchSamples = std::array<float, kPatchSamples>;

/// Where a patch is sampled, in pixels from its centre, and the square root of each weight. The
/// outer ring has no weight: it only serves the gradients.
struct PatchPattern {
  PatchSamples x{};
  PatchSamples y{};
  PatchSamples root_weight{};
};
const PatchPattern& patch_pattern();

/// The linear model of a patch: the ways in which its picture can change.
struct PatchModel {
  enum Column { kShiftX, kShiftY, kShearX, kShearY, kGain, kOffset, kColumns };

  alignas(64) std::array<PatchSamples, kColumns> columns;  // times the root weights
  Mat6 gram;                                               // their dot products
};

/// Samples `source` at `centre + source_from_patch * offset`, bilinearly, with edges repeated.
/// The shear columns move a sample along `shear_direction` in proportion to its x or y.
void build_patch_model(const Pixels& source, const Vec2& centre, const Mat2& source_from_patch,
                       const Vec2& shear_direction, PatchModel& model);

struct PatchProducts {
  Vec6 with_columns;
  double with_itself = 0;
};

/// The dot products of the weighted samples of `target` round `centre`.
PatchProducts correlate_patch(const PatchModel& model, const Pixels& target, const Vec2& centre);

/// Taken from every sample, to keep the sums of squares small.
constexpr float kMidGrey = 128;

}  // namespace sigmaslam
