#include "objects/assignment.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace sigmaslam {
namespace {

constexpr int kFree = -1;

/// The Hungarian method by shortest augmenting paths, for rows <= columns. Gives each column's row.
std::vector<int> match_every_row(const Eigen::MatrixXd& cost) {
  const int columns = static_cast<int>(cost.cols());
  const int start = columns;  // a spare column holds the row that is being added
  std::vector<int> row_of(columns + 1, kFree);
  std::vector<double> row_price(cost.rows(), 0);
  std::vector<double> column_price(columns + 1, 0);
  for (int row = 0; row < cost.rows(); ++row) {
    std::vector<double> slack(columns + 1, std::numeric_limits<double>::infinity());
    std::vector<int> came_from(columns + 1, start);
    std::vector<bool> reached(columns + 1, false);
    row_of[start] = row;
    int column = start;
    while (row_of[column] != kFree) {
      reached[column] = true;
      const int from = row_of[column];
      int nearest = kFree;
      for (int j = 0; j < columns; ++j) {
        if (reached[j]) continue;
        const double reduced = cost(from, j) - row_price[from] - column_price[j];
        if (reduced < slack[j]) {
          slack[j] = reduced;
          came_from[j] = column;
        }
        if (nearest == kFree || slack[j] < slack[nearest]) nearest = j;
      }
      const double step = slack[nearest];
      for (int j = 0; j <= columns; ++j) {
        if (reached[j]) {
          row_price[row_of[j]] += step;
          column_price[j] -= step;
        } else {
          slack[j] -= step;
        }
      }
      column = nearest;
    }
    for (; column != start; column = came_from[column]) row_of[column] = row_of[came_from[column]];
  }
  return row_of;
}

}  // namespace

std::vector<std::optional<int>> assign(const Eigen::MatrixXd& cost) {
  // Dearer than all allowed pairs together, so that one more pair always wins.
  const double forbidden = 1 + cost.array().isFinite().select(cost, 0).sum();
  Eigen::MatrixXd padded =
      Eigen::MatrixXd::Constant(cost.rows(), std::max(cost.rows(), cost.cols()), forbidden);
  padded.leftCols(cost.cols()) = cost.cwiseMin(forbidden);

  const std::vector<int> row_of = match_every_row(padded);
  std::vector<std::optional<int>> column_of(cost.rows());
  for (int column = 0; column < cost.cols(); ++column) {
    const int row = row_of[column];
    if (row != kFree && std::isfinite(cost(row, column))) column_of[row] = column;
  }
  return column_of;
}

}  // namespace sigmaslam
