#pragma once

#include <span>

#include "data/frame.h"
#include "objects/box_samples.h"
#include "objects/observation.h"

namespace sigmaslam {

/// The first half of a picture's look is of its colours, and the second of its gradients.
constexpr int kPictureLookLength = 64;

/// The box, shrunk to Thumbnail::kSide at most.
cv::Mat3b thumbnail_of(const PixelBox& box, const View& picture);

/// Histograms of L, a and b at `places`, which run from -1 to 1 over the thumbnail, and a histogram
/// of oriented gradients for each of its quarters. Square roots are taken, so that distances
/// between looks are Hellinger's.
LookVector look_of_picture(const cv::Mat3b& thumbnail, std::span<const Vec2> places);

/// Empty if the embedding is empty or zero.
LookVector look_of_embedding(std::span<const float> embedding);

}  // namespace sigmaslam
