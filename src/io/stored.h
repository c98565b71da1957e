#pragma once

#include <string>
#include <string_view>

#include "geometry/pose.h"
#include "io/common_generated.h"

/// Between our values and those of a map file's schemas. Include it from few .cpp files only.
namespace sigmaslam {

/// Throws InputError, saying that the map is damaged, unless `holds`. `what` names the bad part.
void require_sound(bool holds, std::string_view what);

/// The root table of `bytes`, once every offset in them is known to stay inside. It points into
/// them. A field that is not `required` may still be null, and any value may be out of range.
template <class Table>
const Table& verified(const std::string& bytes, std::string_view what) {
  flatbuffers::Verifier::Options limits;
  limits.max_tables = static_cast<flatbuffers::uoffset_t>(bytes.size());
  require_sound(bytes.size() < FLATBUFFERS_MAX_BUFFER_SIZE, what);
  flatbuffers::Verifier verifier(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size(),
                                 limits);
  require_sound(verifier.VerifyBuffer<Table>(nullptr), what);
  return *flatbuffers::GetRoot<Table>(bytes.data());
}

template <class Table>
const Table& verified(std::string&& bytes, std::string_view what) = delete;

template <class Table>
std::string finished(flatbuffers::FlatBufferBuilder& builder, flatbuffers::Offset<Table> root) {
  builder.Finish(root);
  return {reinterpret_cast<const char*>(builder.GetBufferPointer()), builder.GetSize()};
}

stored::Vector3 to_stored(const Vec3& vector);
stored::Transform to_stored(const Pose& pose);
stored::Matrix3 to_stored(const Mat3& matrix);
stored::Matrix6 to_stored(const Mat6& matrix);

/// Each gives back the very bits that were stored, and throws InputError for numbers that are not
/// finite or a rotation that is none.
Vec3 from_stored(const stored::Vector3& vector);
Pose from_stored(const stored::Transform& transform);
Mat3 from_stored(const stored::Matrix3& matrix);
Mat6 from_stored(const stored::Matrix6& matrix);

}  // namespace sigmaslam
