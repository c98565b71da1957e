#include "io/stored.h"

#include "base/error.h"

namespace sigmaslam {
namespace {

template <class Stored, int Size>
Stored stored_rows(const Mat<Size, Size>& matrix) {
  const Mat<Size, Size> transposed = matrix.transpose();
  return {flatbuffers::span<const double, Size * Size>(transposed.data(), transposed.size())};
}

template <int Size, class Stored>
Mat<Size, Size> matrix_of(const Stored& rows) {
  Mat<Size, Size> matrix;
  for (int i = 0; i < Size * Size; ++i) matrix(i / Size, i % Size) = rows.values()->Get(i);
  require_sound(matrix.allFinite(), "a matrix");
  return matrix;
}

}  // namespace

void require_sound(bool holds, std::string_view what) {
  if (!holds) throw InputError(fmt::format("the map is damaged: {} cannot be read", what));
}

stored::Vector3 to_stored(const Vec3& vector) { return {vector.x(), vector.y(), vector.z()}; }

stored::Transform to_stored(const Pose& pose) {
  return {flatbuffers::span<const double, 4>(pose.so3().data(), 4), to_stored(pose.translation())};
}

stored::Matrix3 to_stored(const Mat3& matrix) { return stored_rows<stored::Matrix3>(matrix); }

stored::Matrix6 to_stored(const Mat6& matrix) { return stored_rows<stored::Matrix6>(matrix); }

Vec3 from_stored(const stored::Vector3& vector) {
  Vec3 value(vector.x(), vector.y(), vector.z());
  require_sound(value.allFinite(), "a position");
  return value;
}

Pose from_stored(const stored::Transform& transform) {
  constexpr double kTolerance = 1e-6;
  // Sophus's constructors would normalise the quaternion, and so change its last bits.
  Pose pose;
  for (int i = 0; i < 4; ++i) pose.so3().data()[i] = transform.rotation()->Get(i);
  require_sound(std::abs(pose.unit_quaternion().norm() - 1) < kTolerance, "a rotation");
  pose.translation() = from_stored(transform.translation());
  return pose;
}

Mat3 from_stored(const stored::Matrix3& matrix) { return matrix_of<3>(matrix); }

Mat6 from_stored(const stored::Matrix6& matrix) { return matrix_of<6>(matrix); }

}  // namespace sigmaslam
