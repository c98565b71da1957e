#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "report/result_files.h"
#include "report/run_figures.h"

namespace sigmaslam {
namespace {

using Json = nlohmann::ordered_json;

/// Names come from users' files and need not be valid UTF-8.
std::string dump(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

std::vector<double> row_major(const Eigen::MatrixXd& matrix) {
  const Eigen::MatrixXd transposed = matrix.transpose();
  return {transposed.data(), transposed.data() + transposed.size()};
}

Json calibration(const Rig& rig) {
  Json cameras = Json::array();
  for (const RigCamera& camera : rig.cameras) {
    const Pinhole& pinhole = camera.model.intrinsics();
    cameras.push_back({{"name", camera.name},
                       {"lens", lens_name(camera.model.lens())},
                       {"resolution", {pinhole.width, pinhole.height}},
                       {"intrinsics", {pinhole.fx, pinhole.fy, pinhole.cx, pinhole.cy}},
                       {"coefficients", camera.model.coefficients()},
                       {"body_from_camera", row_major(camera.body_from_camera.matrix())},
                       {"has_depth", camera.has_depth}});
  }
  Json imu;
  if (rig.imu) {
    imu = {{"body_from_imu", row_major(rig.imu->body_from_imu.matrix())},
           {"gyroscope_noise_density", rig.imu->noise.gyro},
           {"accelerometer_noise_density", rig.imu->noise.accel},
           {"gyroscope_random_walk", rig.imu->noise.gyro_walk},
           {"accelerometer_random_walk", rig.imu->noise.accel_walk}};
  }
  return {{"cameras", cameras}, {"imu", imu}, {"time_offset_s", to_seconds(rig.time_offset)}};
}

Json start_map(const RunResult& result) {
  if (!result.start_map) return {};
  const MapUse& use = *result.start_map;
  Json after;
  if (use.relocalised_at) after = to_seconds(*use.relocalised_at - result.causal.at(0).stamp);
  return {{"file", use.file},
          {"localise_only", use.localise_only},
          {"relocalised", use.relocalised_at.has_value()},
          {"relocalised_after_s", after},
          {"ties", use.ties}};
}

Json timing(const RunResult& result, const report::RunFigures& figures) {
  Json stages = Json::object();
  for (const StageTime& stage : result.stages) {
    stages[stage.name] = {{"seconds", stage.seconds}, {"calls", stage.calls}};
  }
  return {{"wall_s", result.wall_seconds},
          {"cpu_s", result.cpu_seconds},
          {"real_time_factor", figures.real_time_factor},
          {"threads", result.threads},
          {"peak_memory_mb", result.peak_memory_mb},
          {"stages", stages}};
}

}  // namespace

std::string summary_json(const RunResult& result) {
  const report::RunFigures figures(result);
  Json status = Json::object();
  for (std::size_t i = 0; i < report::kStatuses.size(); ++i) {
    status[status_name(report::kStatuses[i])] = figures.share_by_status[i];
  }
  Json skipped = Json::object();
  for (const auto& [kind, tally] : result.skips.tallies()) {
    skipped[kind] = {{"count", tally.count}, {"first", tally.first}};
  }
  const Json summary{{"recording", result.recording},
                     {"format", result.format},
                     {"given_poses", result.given_poses},
                     {"map", start_map(result)},
                     {"interrupted", result.interrupted},
                     {"error", result.error ? Json(*result.error) : Json()},
                     {"warnings", result.warnings},
                     {"skipped", skipped},
                     {"counts",
                      {{"frames", result.causal.size()},
                       {"poses", result.trajectory.size()},
                       {"imu_samples", result.imu_samples},
                       {"keyframes", result.keyframes},
                       {"loops", result.loops},
                       {"places", result.places},
                       {"depth_images", result.depth_images},
                       {"submaps", result.submaps},
                       {"triangles", result.mesh ? result.mesh->triangles.size() : 0},
                       {"objects", figures.objects.size()}}},
                     {"status_share", status},
                     {"duration_s", figures.duration},
                     {"distance_m", figures.distance},
                     {"up", row_major(result.up)},
                     {"time", timing(result, figures)},
                     {"calibration", calibration(result.rig)}};
  return dump(summary, 2) + "\n";
}

std::string objects_json(const std::vector<MapObject>& objects) {
  std::vector<std::string> lines;
  for (const MapObject& object : objects) {
    if (!object.confirmed) continue;
    const Json entry{{"id", object.id},
                     {"class", object.class_name},
                     {"class_probabilities", object.class_probabilities},
                     {"position", row_major(object.position)},
                     {"covariance", row_major(object.covariance)},
                     {"size", row_major(object.size)},
                     {"axes", row_major(object.axes)},
                     {"existence", object.existence},
                     {"observations", object.observations}};
    lines.push_back("\n  " + dump(entry, -1));
  }
  return fmt::format("{{\"objects\": [{}\n]}}\n", fmt::join(lines, ","));
}

std::string covariance_csv(const std::vector<Estimate>& causal) {
  constexpr std::array kAxes{"x", "y", "z", "rx", "ry", "rz"};
  std::string text = "#seconds";
  for (const char* row : kAxes) {
    for (const char* column : kAxes) text += fmt::format(",{}_{}", row, column);
  }
  text += '\n';
  for (const Estimate& estimate : causal) {
    if (!estimate.has_pose()) continue;
    text += fmt::format("{},{:.9g}\n", format_seconds(estimate.stamp),
                        fmt::join(row_major(estimate.covariance), ","));
  }
  return text;
}

}  // namespace sigmaslam
