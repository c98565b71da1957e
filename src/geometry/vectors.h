#pragma once

#include <Eigen/Core>

namespace sigmaslam {

template <int Rows, int Cols>
using Mat = Eigen::Matrix<double, Rows, Cols>;

using Vec2 = Mat<2, 1>;
using Vec3 = Mat<3, 1>;
using Vec6 = Mat<6, 1>;
using Mat2 = Mat<2, 2>;
using Mat3 = Mat<3, 3>;
using Mat6 = Mat<6, 6>;

}  // namespace sigmaslam
