#include "store/run_name.h"

#include <opencv2/core.hpp>

namespace sigmaslam {
namespace {

constexpr int kHalf = 32;  // bits

/// FNV-1a, of the stamp's bytes from the lowest and then of the first picture. Never 0.
RunId hash_of(const Frame& frame) {
  constexpr std::uint32_t kPrime = 0x01000193;
  std::uint32_t hash = 0x811C9DC5;
  for (int shift = 0; shift < 64; shift += 8) {
    hash = (hash ^ static_cast<std::uint8_t>(frame.stamp >> shift)) * kPrime;
  }
  for (const std::uint8_t pixel : frame.views.at(0).grey) hash = (hash ^ pixel) * kPrime;
  return std::max(hash, 1U);
}

}  // namespace

void RunName::add(const Frame& frame) {
  constexpr double kDifferent = 12;  // grey levels, on average
  const cv::Mat1b& picture = frame.views.at(0).grey;
  if (id_ == 0) {
    id_ = hash_of(frame) << kHalf;
    first_ = picture;
  } else if (!first_.empty() && cv::norm(picture, first_, cv::NORM_L1) >
                                    kDifferent * static_cast<double>(picture.total())) {
    id_ |= hash_of(frame);
    first_.release();
  }
}

void RunName::settle(std::span<const MapRun> known) {
  if (first_.empty()) return;
  first_.release();
  for (const MapRun& run : known) {
    if (run.id >> kHalf == id_ >> kHalf) id_ = run.id;
  }
}

}  // namespace sigmaslam
