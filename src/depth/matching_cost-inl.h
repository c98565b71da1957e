// Compiled once for each vector target, hence Highway's toggling guard.
#if defined(SIGMASLAM_DEPTH_MATCHING_COST_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SIGMASLAM_DEPTH_MATCHING_COST_INL_H
#undef SIGMASLAM_DEPTH_MATCHING_COST_INL_H
#else
#define SIGMASLAM_DEPTH_MATCHING_COST_INL_H
#endif

#include <hwy/highway.h>

#include <array>
#include <opencv2/core.hpp>

#include "depth/semi_global.h"

HWY_BEFORE_NAMESPACE();
namespace sigmaslam::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr int kMaxLanes = 64;
using Byte = std::uint8_t;
using ByteTag = hn::CappedTag<Byte, kMaxLanes>;
using Bytes = hn::Vec<ByteTag>;

HWY_INLINE int lanes() { return static_cast<int>(hn::Lanes(ByteTag())); }
HWY_INLINE Bytes splat(Byte value) { return hn::Set(ByteTag(), value); }
HWY_INLINE Bytes load(const Byte* from) { return hn::LoadU(ByteTag(), from); }
HWY_INLINE void store(Bytes bytes, Byte* to) { hn::StoreU(bytes, ByteTag(), to); }

/// How unlike two pixels are: the Hamming distance of their 24-bit censuses, which no change of
/// exposure affects, plus the capped difference of their horizontal gradients.
class MatchingCost {
 public:
  MatchingCost(const cv::Mat1b& left, const cv::Mat1b& right, int count, int stride,
               SemiGlobalScratch& scratch)
      : width_(left.cols),
        stride_(stride),
        padding_(1, stride, Byte{255}),
        left_(scratch.left_planes),
        right_(scratch.right_planes) {
    padding_.colRange(0, count) = 0;
    outside_ = cv::Mat1b(1, width_ + stride, Byte{255});
    outside_.colRange(0, width_) = 0;
    describe(left, 1, left_);
    // Mirrored, a right row lists the candidates of a left pixel in the order of disparity.
    cv::Mat1b mirrored;
    cv::flip(right, mirrored, 1);
    describe(mirrored, -1, right_);
  }

  /// Writes `stride` costs for each pixel. Those past the last disparity are 255.
  void row(int y, Byte* HWY_RESTRICT costs) const {
    const Byte* const left = left_[y * kPlanes];
    const Byte* const right = right_[y * kPlanes];
    const int plane = left_.cols;
    const Byte* const outside = outside_.data;
    const Byte* const padding = padding_.data;
    for (int x = 0, width = width_, stride = stride_; x < width; ++x) {
      const Bytes census0 = splat(left[x]);
      const Bytes census1 = splat(left[x + plane]);
      const Bytes census2 = splat(left[x + 2 * plane]);
      const Bytes slope = splat(left[x + 3 * plane]);
      for (int d = 0, at = width - 1 - x; d < stride; d += lanes(), at += lanes()) {
        Bytes cost = hn::Min(hn::AbsDiff(slope, load(right + at + 3 * plane)),
                             splat(semi_global::kSlopeCap));
        cost = hn::Add(cost, unlike_bits(census0, right + at));
        cost = hn::Add(cost, unlike_bits(census1, right + at + plane));
        cost = hn::Add(cost, unlike_bits(census2, right + at + 2 * plane));
        cost = hn::IfVecThenElse(load(outside + at), splat(semi_global::kOutsideCost), cost);
        store(hn::Or(cost, load(padding + d)), costs + x * stride + d);
      }
    }
  }

 private:
  static constexpr int kPlanes = 4;  // three bytes of census, then the gradient

  static HWY_INLINE Bytes unlike_bits(Bytes bits, const Byte* others) {
    return hn::PopulationCount(hn::Xor(bits, load(others)));
  }

  /// Each row of the picture becomes kPlanes rows. `rightwards` is -1 for a mirrored picture.
  void describe(const cv::Mat1b& picture, int rightwards, cv::Mat1b& planes) const {
    constexpr int kRadius = semi_global::kCensusRadius;
    cv::Mat1b padded;
    cv::copyMakeBorder(picture, padded, kRadius, kRadius, kRadius, kRadius + kMaxLanes,
                       cv::BORDER_REPLICATE | cv::BORDER_ISOLATED);
    planes.create(picture.rows * kPlanes, width_ + stride_);
    // Half of the window, up to its centre; the other half lies opposite.
    std::array<int, 4 * (kPlanes - 1)> offsets{};
    for (int i = 0; i < std::ssize(offsets); ++i) {
      constexpr int kSide = 2 * kRadius + 1;
      offsets[i] = (i / kSide - kRadius) * padded.cols + (i % kSide - kRadius) * rightwards;
    }
    for (int y = 0; y < picture.rows; ++y) {
      for (int x = 0; x < width_; x += lanes()) {
        const Byte* const centre = &padded(y + kRadius, x + kRadius);
        for (int plane = 0; plane < kPlanes - 1; ++plane) {
          Bytes bits = splat(0);
          for (int pair = 4 * plane; pair < 4 * plane + 4; ++pair) {
            bits = append_bit(bits, centre, centre + offsets[pair]);
            bits = append_bit(bits, centre, centre - offsets[pair]);
          }
          store(bits, &planes(y * kPlanes + plane, x));
        }
        // 128 plus half the difference.
        store(hn::AverageRound(load(centre + rightwards), hn::Not(load(centre - rightwards))),
              &planes(y * kPlanes + kPlanes - 1, x));
      }
    }
  }

  static HWY_INLINE Bytes append_bit(Bytes bits, const Byte* centre, const Byte* neighbour) {
    const Bytes darker = hn::VecFromMask(ByteTag(), hn::Lt(load(neighbour), load(centre)));
    return hn::Sub(hn::Add(bits, bits), darker);
  }

  int width_;
  int stride_;
  cv::Mat1b padding_;  // 255 past the last disparity
  cv::Mat1b outside_;  // 255 past the end of a mirrored row
  cv::Mat1b& left_;
  cv::Mat1b& right_;
};

}  // namespace sigmaslam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
