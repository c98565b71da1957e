#include "run/map_description.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "store/container.h"

namespace sigmaslam {
namespace {

using Json = nlohmann::ordered_json;

std::vector<double> numbers(const Vec3& vector) { return {vector.x(), vector.y(), vector.z()}; }

Json describe(const MapRun& run) {
  Json cameras = Json::array();
  for (const RigCamera& camera : run.rig.cameras) {
    cameras.push_back({{"name", camera.name},
                       {"lens", lens_name(camera.model.lens())},
                       {"resolution", {camera.model.width(), camera.model.height()}},
                       {"has_depth", camera.has_depth}});
  }
  return {{"id", fmt::format("{:016x}", run.id)},
          {"start_s", to_seconds(run.first_stamp)},
          {"duration_s", to_seconds(run.last_stamp) - to_seconds(run.first_stamp)},
          {"poses", run.frames.size()},
          {"given_poses", run.given_poses},
          {"cameras", cameras},
          {"has_imu", run.rig.imu.has_value()}};
}

Json describe(const StoredMap& map, LoadedMap& loaded) {
  Json runs = Json::array();
  for (const MapRun& run : map.runs) runs.push_back(describe(run));
  Eigen::AlignedBox3d bounds;
  for (const auto& [id, pose] : map.graph.poses) bounds.extend(pose.translation());
  std::size_t landmarks = 0;
  for (const Place& place : map.places) landmarks += place.points.size();
  const std::vector<MapObject> objects = loaded.objects().objects();
  std::map<std::string, int> classes;
  for (const MapObject& object : objects) ++classes[object.class_name];
  const double voxel_size = loaded.submaps().snapshot()->options().volume.voxel_size;
  return {{"format_version", kMapVersion},
          {"counts",
           {{"runs", map.runs.size()},
            {"keyframes", map.graph.poses.size()},
            {"edges", map.graph.edges.size()},
            {"places", map.places.size()},
            {"landmarks", landmarks},
            {"submaps", map.dense.submaps.size()},
            {"objects", objects.size()}}},
          {"voxel_size_m", map.dense.submaps.empty() ? Json() : Json(voxel_size)},
          {"up", numbers(map.up)},
          {"knows_gravity", map.graph.knows_gravity},
          {"keyframes_from", numbers(bounds.min())},
          {"keyframes_to", numbers(bounds.max())},
          {"classes", classes},
          {"runs", runs}};
}

/// Names come from users' files: they need not be UTF-8, and may hold a terminal's codes.
std::string dump(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

std::string map_json(const StoredMap& map, LoadedMap& loaded) {
  return dump(describe(map, loaded), 2) + "\n";
}

std::string map_text(const StoredMap& map, LoadedMap& loaded) {
  const Json all = describe(map, loaded);
  const auto point = [&](const char* key) {
    return fmt::format("({:.2f})", fmt::join(all[key].get<std::vector<double>>(), ", "));
  };
  std::string text = fmt::format("format version: {}\n", kMapVersion);
  for (const auto& [name, count] : all["counts"].items()) {
    text += fmt::format("{}: {}\n", name, dump(count));
  }
  if (!all["classes"].empty()) text += fmt::format("classes: {}\n", dump(all["classes"]));
  if (!map.dense.submaps.empty()) text += fmt::format("voxels: {} m\n", dump(all["voxel_size_m"]));
  text += fmt::format("extent of the keyframes: {} to {} m\nup: {}{}\n", point("keyframes_from"),
                      point("keyframes_to"), point("up"),
                      map.graph.knows_gravity ? ", from an IMU" : "");
  int number = 0;
  for (const Json& run : all["runs"]) {
    const MapRun& stored = map.runs[number++];
    const Camera& camera = stored.rig.cameras[0].model;
    text += fmt::format(
        "run {}: {:.1f} s from {:.1f} s, {} {}poses; {} {}x{} {}{}{}\n", number,
        run["duration_s"].get<double>(), run["start_s"].get<double>(), stored.frames.size(),
        stored.given_poses ? "given " : "", stored.rig.cameras.size(), camera.width(),
        camera.height(), stored.rig.cameras.size() == 1 ? "camera" : "cameras",
        stored.rig.cameras[0].has_depth ? ", depth" : "", stored.rig.imu ? ", an IMU" : "");
  }
  return text;
}

}  // namespace sigmaslam
