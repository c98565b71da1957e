#include "depth/semi_global.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <opencv2/core.hpp>

#include "base/random.h"
#include "depth/disparity.h"
#include "depth/speckles.h"
#include "depth/surface_sum.h"
#include "every_target.h"

namespace sigmaslam {
namespace {

using namespace semi_global;

int grey(const cv::Mat1b& picture, int x, int y) {
  return picture(std::clamp(y, 0, picture.rows - 1), std::clamp(x, 0, picture.cols - 1));
}

/// The matcher, one number at a time.
class PlainMatcher {
 public:
  PlainMatcher(const cv::Mat1b& left, const cv::Mat1b& right, int count)
      : left_(left), right_(right), count_(count), costs_(left.total() * count) {
    for (int y = 0; y < left.rows; ++y) {
      for (int x = 0; x < left.cols; ++x) {
        for (int d = 0; d < count; ++d) costs_[index(x, y, d)] = cost(x, y, d);
      }
    }
    totals_ = costs_;
    for (const int dx : {1, -1}) {
      sweep(dx, 1, 0, left.rows, left.rows);
      for (int top = 0; top < left.rows; top += kBandRows) {
        sweep(dx, -1, top, std::min(top + kBandRows + kRunInRows, left.rows), top + kBandRows);
      }
    }
  }

  [[nodiscard]] Winners winners() const {
    Winners result{cv::Mat1w(left_.size()), cv::Mat1b(left_.size()), cv::Mat1b(left_.size())};
    for (int y = 0; y < left_.rows; ++y) {
      for (int x = 0; x < left_.cols; ++x) {
        int best = 0;
        for (int d = 0; d < count_; ++d) best = total(x, y, d) < total(x, y, best) ? d : best;
        int rival = 255;
        int agreeing = 255;
        int right_best = 255;
        for (int d = 0; d < count_; ++d) {
          const int from_right = total(x - best + d, y, d);
          right_best = std::min(right_best, from_right);
          if (std::abs(d - best) > 1) rival = std::min(rival, total(x, y, d));
          if (std::abs(d - best) <= 1) agreeing = std::min(agreeing, from_right);
        }
        result.disparity(y, x) = best;
        result.margin(y, x) = rival - total(x, y, best);
        result.conflict(y, x) = agreeing - right_best;
      }
    }
    return result;
  }

 private:
  [[nodiscard]] int index(int x, int y, int d) const { return (y * left_.cols + x) * count_ + d; }

  [[nodiscard]] int total(int x, int y, int d) const {
    return x < 0 || x >= left_.cols ? 255 : std::min(totals_[index(x, y, d)], 255);
  }

  [[nodiscard]] int cost(int x, int y, int d) const {
    if (d > x) return kOutsideCost;
    const auto slope = [y](const cv::Mat1b& picture, int at) {
      return (grey(picture, at + 1, y) - grey(picture, at - 1, y) + 256) / 2;
    };
    int sum = std::min(std::abs(slope(left_, x) - slope(right_, x - d)), kSlopeCap);
    for (int dy = -kCensusRadius; dy <= kCensusRadius; ++dy) {
      for (int dx = -kCensusRadius; dx <= kCensusRadius; ++dx) {
        sum += static_cast<int>((grey(left_, x + dx, y + dy) < left_(y, x)) !=
                                (grey(right_, x - d + dx, y + dy) < right_(y, x - d)));
      }
    }
    return sum;
  }

  /// Over rows top .. bottom - 1. Only those before `kept` add to the totals.
  void sweep(int dx, int dy, int top, int bottom, int kept) {
    std::vector<int> beliefs(costs_.size());
    for (int y = dy > 0 ? top : bottom - 1; y >= top && y < bottom; y += dy) {
      for (int x = dx > 0 ? 0 : left_.cols - 1; x >= 0 && x < left_.cols; x += dx) {
        std::vector<int> heard(count_, 1);
        for (const auto& [from_x, from_y] : {std::pair(x - dx, y), std::pair(x, y - dy)}) {
          if (from_x < 0 || from_x >= left_.cols || from_y < top || from_y >= bottom) continue;
          const int* const belief = &beliefs[index(from_x, from_y, 0)];
          const int least = *std::min_element(belief, belief + count_);
          const int jump = jump_penalty(std::abs(left_(y, x) - left_(from_y, from_x)));
          for (int d = 0; d < count_; ++d) {
            const int adjacent =
                std::min(belief[std::max(d - 1, 0)], belief[std::min(d + 1, count_ - 1)]);
            heard[d] += std::min({belief[d], adjacent + kStepPenalty, least + jump}) - least;
          }
        }
        for (int d = 0; d < count_; ++d) {
          beliefs[index(x, y, d)] = costs_[index(x, y, d)] + heard[d] / 2;
          if (y < kept) totals_[index(x, y, d)] += heard[d] / 2;
        }
      }
    }
  }

  cv::Mat1b left_, right_;
  int count_;
  std::vector<int> costs_, totals_;
};

TEST(SemiGlobal, EqualsThePlainMatcherOnEveryTarget) {
  struct Case {
    int width, height, count;
  };
  for (const auto [width, height, count] :
       {Case{71, 150, 21}, {90, 9, 64}, {150, 7, 128}, {330, 3, 300}, {1, 1, 1}, {3, 70, 40}}) {
    Random random(width);
    cv::Mat1b left(height, width);
    cv::Mat1b right(height, width);
    for (int y = 0; y < height; ++y) {
      for (int x = 0; x < width; ++x) right(y, x) = random.below(x % 32 < 12 ? 3 : 256);
      for (int x = 0; x < width; ++x) {
        const int shift = (x / 20 * 63 + y / 5) % count;
        left(y, x) = random.chance(0.1) ? random.below(256) : grey(right, x - shift, y);
      }
    }
    const Winners expected = PlainMatcher(left, right, count).winners();
    SemiGlobalScratch scratch{std::vector<std::uint8_t>(1000, 77)};
    on_every_target([&] {
      const Winners found = find_winners(left, right, count, scratch);
      EXPECT_EQ(cv::countNonZero(found.disparity != expected.disparity), 0) << width;
      EXPECT_EQ(cv::countNonZero(found.margin != expected.margin), 0) << width;
      EXPECT_EQ(cv::countNonZero(found.conflict != expected.conflict), 0) << width;
    });
  }
}

cv::Mat1f plain_line_sums(const cv::Mat1f& disparity, const cv::Mat1f& values, cv::Point step) {
  cv::Mat1f sums(values.size(), 0.0F);
  for (int i = 0; i < static_cast<int>(values.total()); ++i) {
    const cv::Point here(i % values.cols, i / values.cols);
    for (int k = -SurfaceSum::kRadius; k <= SurfaceSum::kRadius; ++k) {
      const cv::Point other = here + k * step;
      if (cv::Rect({}, values.size()).contains(other) &&
          std::abs(disparity(other) - disparity(here)) < SurfaceSum::kTolerance) {
        sums(here) += values(other);
      }
    }
  }
  return sums;
}

TEST(SurfaceSum, EqualsThePlainSumOnEveryTarget) {
  Random random(1);
  cv::Mat1f disparity(23, 37);
  cv::Mat1f values(disparity.size());
  for (float& d : disparity) d = random.chance(0.1) ? kUnknownDisparity : random.below(5);
  for (float& value : values) value = random.normal();
  const cv::Mat1f expected =
      plain_line_sums(disparity, plain_line_sums(disparity, values, {1, 0}), {0, 1});
  SurfaceSum window;
  window.set_disparity(disparity);
  values.copyTo(window.values());
  on_every_target([&] {
    cv::Mat1f sums;
    window.sum(sums);
    EXPECT_EQ(cv::norm(sums, expected), 0);
  });
}

TEST(Speckles, SmallPatchesGoAndAWindingOneStays) {
  const float u = kUnknownDisparity;
  cv::Mat1f disparity = (cv::Mat1f(4, 6) << 1, 9, 5, u, 9, 9,  //
                         1, 9, 4, u, 9, 9,                     //
                         2, u, 4, 7, u, 9,                     //
                         2, 3, 3, u, 9, u);
  const cv::Mat1f expected = (cv::Mat1f(4, 6) << 1, u, 5, u, 9, 9,  //
                              1, u, 4, u, 9, 9,                     //
                              2, u, 4, u, u, 9,                     //
                              2, 3, 3, u, u, u);
  remove_speckles(disparity, 5);
  EXPECT_EQ(cv::countNonZero(disparity != expected), 0) << disparity;
}

}  // namespace
}  // namespace sigmaslam
