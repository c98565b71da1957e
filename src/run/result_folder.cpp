#include "run/result_folder.h"

#include "base/error.h"
#include "io/calibration.h"
#include "io/glb.h"
#include "io/nav2.h"
#include "io/octomap.h"
#include "io/ply.h"
#include "io/trajectory_file.h"
#include "pipeline/slam.h"
#include "report/result_files.h"

namespace sigmaslam {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

constexpr const char* kSummary = "summary.json";
constexpr const char* kExported = "exported.json";

Names view_names() {
  return {"mesh.ply", "mesh.glb", "map.bt", "map.yaml", "map.pgm", "objects.json"};
}

Names run_names() {
  return {"trajectory_causal.tum", "trajectory_odom.tum", "covariance.csv",
          "refined_camchain.yaml", "report.html",         kSummary};
}

Names result_names() {
  Names names = view_names();
  names.insert(names.end(), {"trajectory.tum", kExported});
  std::ranges::copy(run_names(), std::back_inserter(names));
  return names;
}

/// Whether it holds an earlier one, whole. Throws InputError for a file of the user in the way.
bool holds_result(const fs::path& folder) {
  if (fs::exists(folder / kSummary)) return true;
  if (fs::exists(folder / kExported)) return false;
  for (const std::string& name : result_names()) {
    if (fs::exists(folder / name)) {
      throw InputError(folder / name,
                       "is in the way, and no run wrote it; give --out another folder");
    }
  }
  return false;
}

}  // namespace

ResultFolder::ResultFolder(const fs::path& folder, std::span<const fs::path> maps)
    : folder_(folder, result_names()), maps_(folder, maps, holds_result(folder)) {}

void ResultFolder::write_views(const RunResult& result) const {
  folder_.write("trajectory.tum", format_tum(result.trajectory));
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
}

void ResultFolder::save(RunResult& result, Slam& slam) {
  // The map goes first: if the disk fills up, the rest can be exported from it.
  const bool makes_map =
      slam.has_tracked() && !(result.start_map && result.start_map->localise_only);
  if (makes_map) {
    const fs::path file = maps_.save(slam);
    if (!slam.has_map()) {
      result.warnings.push_back(
          fmt::format("what the run has mapped by itself is in {}, in a frame of its own; "
                      "`sigmaslam merge` can "
                      "join it to the map once another run overlaps both",
                      file.filename().string()));
    }
  }

  Trajectory causal;
  Trajectory smooth;
  for (const Estimate& estimate : result.causal) {
    if (estimate.has_pose()) causal.push_back({estimate.stamp, estimate.world_from_body});
    if (estimate.has_pose() || estimate.status == TrackingStatus::kRelocalising) {
      smooth.push_back({estimate.stamp, estimate.smooth_from_body});
    }
  }
  write_views(result);
  folder_.write("trajectory_causal.tum", format_tum(causal));
  folder_.write("trajectory_odom.tum", format_tum(smooth));
  folder_.write("covariance.csv", covariance_csv(result.causal));
  folder_.write("refined_camchain.yaml", format_kalibr_camchain(result.rig));
  folder_.write("report.html", report_html(result));
  folder_.write(kSummary, summary_json(result));
  // Without a new mesh, the old views still show the folder's map.
  const bool keeps_views = !makes_map || !slam.has_map() || (maps_.holds_source() && !result.mesh);
  Names spared = keeps_views ? view_names() : Names();
  spared.emplace_back(kSummary);  // so that at no moment do our files look like the user's
  folder_.commit(spared);
  maps_.finish();
}

void ResultFolder::save_merged(const StoredMap& map, const RunResult& views,
                               std::string_view description) {
  maps_.save(map);
  write_views(views);
  folder_.write(kSummary, description);
  folder_.commit();
  maps_.finish();
}

void ResultFolder::save_exported(const RunResult& views, std::string_view description) {
  write_views(views);
  folder_.write(kExported, description);
  folder_.commit(run_names());
}

}  // namespace sigmaslam
