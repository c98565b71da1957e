#include "run/result_folder.h"

#include "base/error.h"
#include "io/calibration.h"
#include "io/glb.h"
#include "io/nav2.h"
#include "io/octomap.h"
#include "io/ply.h"
#include "io/trajectory_file.h"
#include "report/result_files.h"

namespace sigmaslam {

namespace {

constexpr const char* kSummary = "summary.json";

const std::vector<std::string>& result_names() {
  static const std::vector<std::string> names{"trajectory.tum",
                                              "trajectory_causal.tum",
                                              "trajectory_odom.tum",
                                              "covariance.csv",
                                              "mesh.ply",
                                              "mesh.glb",
                                              "map.bt",
                                              "map.yaml",
                                              "map.pgm",
                                              "objects.json",
                                              "refined_camchain.yaml",
                                              "report.html",
                                              kSummary};
  return names;
}

}  // namespace

ResultFolder::ResultFolder(const std::filesystem::path& folder) : folder_(folder, result_names()) {
  if (std::filesystem::exists(folder / kSummary)) return;
  for (const std::string& name : result_names()) {
    if (std::filesystem::exists(folder / name)) {
      throw InputError(folder / name,
                       "is in the way, and no run wrote it; give --out another folder");
    }
  }
}

void ResultFolder::save(const RunResult& result) const {
  Trajectory causal;
  Trajectory smooth;
  for (const Estimate& estimate : result.causal) {
    if (!estimate.has_pose()) continue;
    causal.push_back({estimate.stamp, estimate.world_from_body});
    smooth.push_back({estimate.stamp, estimate.smooth_from_body});
  }
  folder_.write("trajectory.tum", format_tum(result.trajectory));
  folder_.write("trajectory_causal.tum", format_tum(causal));
  folder_.write("trajectory_odom.tum", format_tum(smooth));
  folder_.write("covariance.csv", covariance_csv(result.causal));
  if (result.mesh) {
    folder_.write("mesh.ply", ply_bytes(*result.mesh));
    folder_.write("mesh.glb", glb_bytes(*result.mesh, result.up));
  }
  if (result.octree) folder_.write("map.bt", octomap_bytes(*result.octree));
  if (result.grid) {
    folder_.write("map.yaml", nav2_yaml(*result.grid));
    folder_.write("map.pgm", nav2_pgm(*result.grid));
  }
  if (result.objects) folder_.write("objects.json", objects_json(*result.objects));
  folder_.write("refined_camchain.yaml", format_kalibr_camchain(result.rig));
  folder_.write("report.html", report_html(result));
  folder_.write(kSummary, summary_json(result));
  folder_.commit();
}

}  // namespace sigmaslam
