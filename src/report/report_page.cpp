#include <fmt/ranges.h>

#include <algorithm>
#include <numbers>

#include "io/image_file.h"
#include "report/map_cards.h"
#include "report/markup.h"
#include "report/motion_cards.h"
#include "report/result_files.h"

namespace sigmaslam {
namespace {

using report::card;
using report::escape;
using report::RunFigures;
using report::table;
using Rows = std::vector<std::vector<std::string>>;

std::string triple(const Vec3& vector, int decimals, std::string_view separator = ", ") {
  return fmt::format("{0:.{3}f}{4}{1:.{3}f}{4}{2:.{3}f}", vector.x(), vector.y(), vector.z(),
                     decimals, separator);
}

std::string heading(const RunResult& result) {
  const std::size_t cameras = result.rig.cameras.size();
  std::string text = fmt::format(
      "<header><h1>{}</h1><p>SigmaSLAM report &middot; {} &middot; {} "
      "camera{}{}{}{}</p></header>\n",
      escape(result.recording), escape(result.format), cameras, cameras == 1 ? "" : "s",
      std::ranges::any_of(result.rig.cameras, &RigCamera::has_depth) ? " with depth" : "",
      result.rig.imu ? " and an IMU" : "", result.given_poses ? " &middot; given poses" : "");
  const auto alert = [&](std::string_view what, std::string_view detail) {
    text += fmt::format("<p class=alert><b>{}</b> {}</p>\n", what, detail);
  };
  if (result.error) alert("Bad input ended the run early.", escape(*result.error));
  if (result.interrupted) alert("The run was interrupted.", "This shows what it had by then.");
  if (const std::optional<MapUse>& use = result.start_map; use && use->relocalised_at) {
    text += fmt::format("<p>Relocalised in {} after {:.1f} s{}.</p>\n", escape(use->file),
                        to_seconds(*use->relocalised_at - result.causal.at(0).stamp),
                        use->localise_only ? ", and left it as it was" : "");
  } else if (use) {
    alert("The run never found its place in the map.", escape(use->file));
  }
  if (result.trajectory.empty()) alert("No frame has a pose.", "");
  return text;
}

std::string tiles(const RunResult& result, const RunFigures& figures) {
  std::string text;
  const auto tile = [&](const std::string& value, std::string_view label) {
    text += fmt::format("<div class=tile><b>{}</b><span>{}</span></div>", value, label);
  };
  tile(fmt::to_string(result.causal.size()),
       fmt::format("frames in {:.1f}&nbsp;s", figures.duration));
  tile(fmt::format("{:.1f}%", 100 * figures.share_with_pose), "with a pose");
  tile(fmt::format("{:.1f} m", figures.distance), "travelled");
  tile(fmt::format("{:.2f}&times;", figures.real_time_factor), "real time");
  if (!result.given_poses) tile(fmt::to_string(result.loops), "loops");
  if (result.mesh)
    tile(fmt::to_string(fmt::group_digits(result.mesh->triangles.size())), "triangles");
  if (result.objects) tile(fmt::to_string(figures.objects.size()), "objects");
  return fmt::format("<div class=tiles>{}</div>\n", text);
}

std::string warning_card(const RunResult& result) {
  Rows rows;
  for (const auto& [kind, tally] : result.skips.tallies()) {
    std::string what = kind;
    std::ranges::replace(what, '_', ' ');
    rows.push_back(
        {escape(fmt::format("Skipped {}: {}. The first: {}", what, tally.count, tally.first))});
  }
  for (const std::string& warning : result.warnings) rows.push_back({escape(warning)});
  return card("<span class=orange>Warnings</span>", table({}, rows), "wide");
}

std::string thumbnail(const MapObject& object) {
  if (object.thumbnail.empty()) return {};
  return fmt::format("<img alt='' src='data:image/jpeg;base64,{}'>",
                     report::base64(encode_jpeg(object.thumbnail)));
}

std::string object_card(const RunFigures& figures) {
  Rows rows;
  for (const MapObject& object : figures.objects) {
    const auto likeliest = object.class_probabilities.find(object.class_name);
    rows.push_back(
        {fmt::to_string(object.id), thumbnail(object), escape(object.class_name),
         likeliest == object.class_probabilities.end()
             ? ""
             : fmt::format("{:.0f}%", 100 * likeliest->second),
         triple(object.position, 2), triple(100 * object.covariance.diagonal().cwiseSqrt(), 1),
         triple(object.size, 2, " &times; "), fmt::format("{:.0f}%", 100 * object.existence),
         fmt::to_string(object.observations)});
  }
  return card("Objects",
              table({"Id", "", "Class", "Probability", "Position, m", "Sigma, cm", "Size, m",
                     "Existence", "Observations"},
                    rows),
              "wide");
}

std::string time_card(const RunResult& result) {
  double longest = 1e-9;
  for (const StageTime& stage : result.stages) longest = std::max(longest, stage.seconds);
  Rows rows;
  for (const StageTime& stage : result.stages) {
    const auto calls = static_cast<double>(std::max<std::size_t>(stage.calls, 1));
    rows.push_back({escape(stage.name), fmt::format("{:.2f}", stage.seconds),
                    fmt::to_string(stage.calls),
                    fmt::format("{:.2f}", 1000 * stage.seconds / calls),
                    fmt::format("<div class=bar style='width:{:.1f}%'></div>",
                                100 * stage.seconds / longest)});
  }
  return card(
      "Time per stage <small>summed over threads</small>",
      table({"Stage", "Total, s", "Calls", "Each, ms", ""}, rows) +
          fmt::format("<p class=note>Wall time {:.1f} s, CPU time {:.1f} s, threads {}, peak "
                      "memory {:.0f} MB.</p>",
                      result.wall_seconds, result.cpu_seconds, result.threads,
                      result.peak_memory_mb));
}

std::string calibration_card(const RunResult& result) {
  const Rig& rig = result.rig;
  Rows rows;
  for (const RigCamera& camera : rig.cameras) {
    const Pinhole& pinhole = camera.model.intrinsics();
    rows.push_back({escape(camera.name), std::string(lens_name(camera.model.lens())),
                    fmt::format("{} &times; {}", pinhole.width, pinhole.height),
                    fmt::format("{:.1f}", pinhole.fx),
                    triple(100 * camera.body_from_camera.translation(), 1)});
  }
  std::string body = table({"Camera", "Lens", "Size", "Focal length", "On the body, cm"}, rows);
  if (rig.imu) {
    body += fmt::format(
        "<p class=note>IMU noise: {:.3g} rad/s/&radic;Hz and {:.3g} m/s&sup2;/&radic;Hz. "
        "Time offset: {:.2f} ms.</p>",
        rig.imu->noise.gyro, rig.imu->noise.accel, 1000 * to_seconds(rig.time_offset));
  }
  const auto last =
      std::find_if(result.causal.rbegin(), result.causal.rend(), std::mem_fn(&Estimate::has_pose));
  if (rig.imu && !result.given_poses && last != result.causal.rend()) {
    const Pose& moved = last->body_from_stated_body;
    body += fmt::format(
        "<p class=note>The run moved the cameras on the body by {:.1f} mm and {:.2f}&deg; from the "
        "stated calibration.</p>",
        1000 * moved.translation().norm(), 180 / std::numbers::pi * moved.so3().log().norm());
  }
  return card("Calibration", body);
}

}  // namespace

std::string report_html(const RunResult& result) {
  const RunFigures figures(result);
  const std::array cards{warning_card(result),      report::mesh_cards(result, figures),
                         report::path_card(result), report::timeline_card(result, figures),
                         object_card(figures),      report::grid_card(result),
                         time_card(result),         calibration_card(result)};
  return report::page("SigmaSLAM: " + escape(result.recording),
                      fmt::format("{}{}<main>\n{}</main>\n", heading(result),
                                  tiles(result, figures), fmt::join(cards, "")));
}

}  // namespace sigmaslam
