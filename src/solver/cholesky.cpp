#include "solver/cholesky.h"

#include <algorithm>
#include <cmath>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solver/cholesky.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sigmaslam::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Doubles = hn::CappedTag<double, 8>;
constexpr std::size_t kPanel = 4;

/// Takes the products of the first `done` columns off kPanel columns, over two vectors of rows.
HWY_INLINE void update_tile(double* a, std::size_t n, std::size_t done, std::size_t row,
                            std::size_t first_own_row) {
  const Doubles d;
  const std::size_t lanes = hn::Lanes(d);
  auto upper0 = hn::Zero(d), upper1 = upper0, upper2 = upper0, upper3 = upper0;
  auto lower0 = upper0, lower1 = upper0, lower2 = upper0, lower3 = upper0;
  for (const double* column = a; column < a + done * n; column += n) {
    const auto upper = hn::LoadU(d, column + row);
    const auto lower = hn::LoadU(d, column + row + lanes);
    const auto add = [&](std::size_t j, auto& upper_sum, auto& lower_sum) HWY_ATTR {
      const auto factor = hn::Set(d, column[done + j]);
      upper_sum = hn::MulAdd(upper, factor, upper_sum);
      lower_sum = hn::MulAdd(lower, factor, lower_sum);
    };
    add(0, upper0, lower0);
    add(1, upper1, lower1);
    add(2, upper2, lower2);
    add(3, upper3, lower3);
  }
  const auto take = [&](std::size_t j, std::size_t at, auto sum) HWY_ATTR {
    double* target = a + (done + j) * n + at;
    const auto own = hn::Ge(hn::Iota(d, at), hn::Set(d, static_cast<double>(first_own_row)));
    hn::StoreU(hn::Sub(hn::LoadU(d, target), hn::IfThenElseZero(own, sum)), d, target);
  };
  take(0, row, upper0), take(0, row + lanes, lower0);
  take(1, row, upper1), take(1, row + lanes, lower1);
  take(2, row, upper2), take(2, row + lanes, lower2);
  take(3, row, upper3), take(3, row + lanes, lower3);
}

/// target = keep * target - factor * source
HWY_INLINE void combine(double keep, double* target, double factor, const double* source,
                        std::size_t count) {
  const Doubles d;
  // Not with masked stores, which take 20 times as long on some processors.
  std::size_t i = 0;
  const auto in_steps = [&](auto tag) HWY_ATTR {
    for (; i + hn::Lanes(tag) <= count; i += hn::Lanes(tag)) {
      const auto kept = hn::Mul(hn::Set(tag, keep), hn::LoadU(tag, target + i));
      hn::StoreU(hn::NegMulAdd(hn::Set(tag, factor), hn::LoadU(tag, source + i), kept), tag,
                 target + i);
    }
  };
  in_steps(d);
  in_steps(hn::CappedTag<double, 1>());
}

/// Left-looking, a panel of columns at a time, so that sums stay in registers.
bool factorise_columns(double* a, std::size_t n) {
  const std::size_t tile = 2 * hn::Lanes(Doubles());
  for (std::size_t first = 0; first < n; first += kPanel) {
    const bool tiled = first + kPanel <= n && tile <= n;
    for (std::size_t row = first; tiled && row < n; row += tile) {
      update_tile(a, n, first, std::min(row, n - tile), row);  // the last overlaps the one before
    }
    for (std::size_t j = first; j < std::min(first + kPanel, n); ++j) {
      double* column = a + j * n + j;
      for (std::size_t k = tiled ? first : 0; k < j; ++k) {
        combine(1, column, a[k * n + j], a + k * n + j, n - j);
      }
      if (!(*column > 0)) return false;
      combine(1 / std::sqrt(*column), column, 0, column, n - j);
    }
  }
  return true;
}

}  // namespace
}  // namespace sigmaslam::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sigmaslam {

HWY_EXPORT(factorise_columns);

bool factorise(Eigen::MatrixXd& matrix) {
  return HWY_DYNAMIC_DISPATCH(factorise_columns)(matrix.data(), matrix.rows());
}

Eigen::VectorXd solve_factorised(const Eigen::MatrixXd& factor, Eigen::VectorXd b) {
  factor.triangularView<Eigen::Lower>().solveInPlace(b);
  factor.transpose().triangularView<Eigen::Upper>().solveInPlace(b);
  return b;
}

Eigen::MatrixXd covariance_of(const Eigen::MatrixXd& factor, const Eigen::MatrixXd& jacobian) {
  const Eigen::MatrixXd spread = factor.triangularView<Eigen::Lower>().solve(jacobian.transpose());
  return spread.transpose().lazyProduct(spread);
}

}  // namespace sigmaslam
#endif
