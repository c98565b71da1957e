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
  return {kSummary,         "trajectory_causal.tum", "trajectory_odom.tum",
          "covariance.csv", "refined_camchain.yaml", "report.html"};
}

/// In the order in which they are moved in. The two that mark a folder as ours lead, and are never
/// moved out first, so that after a kill our files do not look like the user's.
Names result_names() {
  Names names{kExported};
  std::ranges::copy(run_names(), std::back_inserter(names));
  std::ranges::copy(view_names(), std::back_inserter(names));
  names.emplace_back("trajectory.tum");
  return names;
}

void refuse_files_in_the_way(const fs::path& folder) {
  if (fs::exists(folder / kSummary) || fs::exists(folder / kExported)) return;
  for (const std::string& name : result_names()) {
    if (fs::exists(folder / name)) {
      throw InputError(folder / name,
                       "is in the way, and no run wrote it; give --out another folder");
    }
  }
}

Names with(Names names, const char* name) {
  names.emplace_back(name);
  return names;
}

}  // namespace

ResultFolder::ResultFolder(const fs::path& folder, std::span<const fs::path> maps)
    : folder_(folder, result_names()), maps_(folder, maps) {
  refuse_files_in_the_way(folder);
}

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

bool ResultFolder::save_map(RunResult& result, Slam& slam) {
  if (!slam.has_tracked() || (result.start_map && result.start_map->localise_only)) return false;
  try {
    std::ranges::move(maps_.finish(slam), std::back_inserter(result.warnings));
    return slam.has_map();
  } catch (const std::system_error&) {
    throw;  // the disk would not take the rest either
  } catch (const std::runtime_error& error) {
    // The trajectory is worth having without the map.
    result.error = result.error.value_or(fmt::format("the map is not saved: {}", error.what()));
    return false;
  }
}

void ResultFolder::save(RunResult& result, Slam& slam) {
  // The map goes first: if the disk fills up, the rest can be exported from it.
  const bool has_saved_map = save_map(result, slam);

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
  const bool keeps_views = !has_saved_map || (maps_.holds_source() && !result.mesh);
  folder_.commit(with(keeps_views ? view_names() : Names(), kSummary));
}

void ResultFolder::save_merged(const StoredMap& map, RunResult& views,
                               std::string_view description) {
  std::ranges::move(maps_.finish(map), std::back_inserter(views.warnings));
  write_views(views);
  folder_.write(kSummary, description);
  folder_.commit(Names{kSummary});
}

void ResultFolder::save_exported(const RunResult& views, std::string_view description) {
  write_views(views);
  folder_.write(kExported, description);
  folder_.commit(with(run_names(), kExported));
}

}  // namespace sigmaslam
