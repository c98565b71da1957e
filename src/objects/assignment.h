#pragma once

#include <Eigen/Core>
#include <optional>
#include <vector>

namespace sigmaslam {

/// For each row its column, one to one: as many pairs as can be, then the least total cost.
/// Costs are not negative; an infinite one forbids its pair.
std::vector<std::optional<int>> assign(const Eigen::MatrixXd& cost);

}  // namespace sigmaslam
