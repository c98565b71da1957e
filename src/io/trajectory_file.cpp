#include "io/trajectory_file.h"

#include "io/table_reader.h"
#include "io/text.h"

namespace sigmaslam {
namespace {

constexpr std::size_t kColumns = 8;

/// Too large for seconds, or a whole number in a comma-separated file: a simulator starts at 0.
bool is_euroc(const TableReader& table) {
  const std::string_view stamp = table.fields().front();
  const bool has_commas = table.row().find_first_of(",;") != std::string_view::npos;
  return !parse_seconds(stamp) || (has_commas && parse_number<Stamp>(stamp));
}

/// A header overrules the format's custom: either order would pass as a rotation.
bool has_w_first(const TableReader& table, bool euroc) {
  const auto named = [&](std::size_t column, char axis) {
    return table.column_name(column).ends_with(axis);
  };
  if (named(4, 'w') && named(7, 'z')) return true;
  return euroc && !(named(4, 'x') && named(7, 'w'));
}

StampedPose parse_row(const TableReader& table, bool euroc) {
  const auto& fields = table.fields();
  if (fields.size() < kColumns || (!euroc && fields.size() > kColumns)) {
    throw table.error(
        fmt::format("has {} fields; a pose is `seconds x y z qx qy qz qw` (TUM) or "
                    "`nanoseconds,x,y,z,qw,qx,qy,qz` (EuRoC), with decimal points",
                    fields.size()));
  }
  const auto stamp = euroc ? parse_nanoseconds(fields[0]) : parse_seconds(fields[0]);
  if (!stamp) throw table.error(excerpt(fields[0]) + " is not a time");
  std::array<double, kColumns> v{};
  for (std::size_t i = 1; i < kColumns; ++i) {
    const auto value = table.number(i);
    if (!value) throw table.error(excerpt(fields[i]) + " is not a finite number");
    v[i] = *value;
  }
  const Eigen::Quaterniond rotation = has_w_first(table, euroc)
                                          ? Eigen::Quaterniond(v[4], v[5], v[6], v[7])
                                          : Eigen::Quaterniond(v[7], v[4], v[5], v[6]);
  constexpr double kLengthTolerance = 0.02;  // two decimals pass
  if (!(std::abs(rotation.norm() - 1) < kLengthTolerance)) {
    throw table.error(fmt::format("the quaternion's length is {:.3g}, not 1", rotation.norm()));
  }
  return {*stamp, Pose(rotation, Vec3(v[1], v[2], v[3]))};
}

}  // namespace

Trajectory read_trajectory(const std::filesystem::path& file) {
  TableReader table(file);
  Trajectory trajectory;
  bool euroc = false;
  while (table.next_data()) {
    if (trajectory.empty()) euroc = is_euroc(table);
    const StampedPose pose = parse_row(table, euroc);
    if (trajectory.empty() || pose.stamp > trajectory.back().stamp) {
      trajectory.push_back(pose);
    } else if (pose.stamp < trajectory.back().stamp) {
      throw table.error("time runs backwards; sort the rows by time");
    }
  }
  if (trajectory.empty()) throw InputError(file, "holds no poses");
  return trajectory;
}

std::string format_tum_row(Stamp stamp, const Pose& pose) {
  const Vec3& p = pose.translation();
  const Eigen::Quaterniond& q = pose.unit_quaternion();
  return fmt::format("{} {:.6f} {:.6f} {:.6f} {:.9f} {:.9f} {:.9f} {:.9f}\n", format_seconds(stamp),
                     p.x(), p.y(), p.z(), q.x(), q.y(), q.z(), q.w());
}

std::string format_tum(const Trajectory& trajectory) {
  std::string text;
  for (const auto& [stamp, pose] : trajectory) text += format_tum_row(stamp, pose);
  return text;
}

}  // namespace sigmaslam
