#include "report/motion_cards.h"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "report/chart.h"
#include "report/markup.h"
#include "report/mesh_renderer.h"

namespace sigmaslam::report {
namespace {

constexpr std::array<const char*, kStatuses.size()> kStatusColours{"grey", "green", "orange", "red",
                                                                   "blue"};

/// `value` of each frame over time, with a break where there is no pose.
template <class Value>
std::vector<Vec2> over_time(const std::vector<Estimate>& frames, Value value) {
  std::vector<Vec2> points;
  points.reserve(frames.size());
  for (const Estimate& frame : frames) {
    points.emplace_back(to_seconds(frame.stamp - frames[0].stamp),
                        frame.has_pose() ? value(frame) : NAN);
  }
  return points;
}

/// Where the status was not tracking. A long run is cut into slices, and each shows its worst.
std::vector<Stretch> untracked_stretches(const std::vector<Estimate>& frames) {
  const std::size_t slice = frames.size() / 600 + 1;
  const auto time = [&](std::size_t i) {
    return to_seconds(frames[std::min(i, frames.size() - 1)].stamp - frames[0].stamp);
  };
  std::vector<Stretch> stretches;
  for (std::size_t first = 0; first < frames.size(); first += slice) {
    int worst = -1;
    for (std::size_t i = first; i < std::min(first + slice, frames.size()); ++i) {
      if (frames[i].status == TrackingStatus::kTracking) continue;
      worst = std::max(worst, static_cast<int>(frames[i].status));
    }
    if (worst < 0) continue;
    if (stretches.empty() || stretches.back().to != time(first) ||
        stretches.back().colour != kStatusColours[worst]) {
      stretches.push_back({.from = time(first), .colour = kStatusColours[worst]});
    }
    stretches.back().to = time(first + slice);
  }
  return stretches;
}

}  // namespace

std::string path_card(const RunResult& result) {
  const Rotation level = level_from_world(result.up);
  const auto plan = [&](const Pose& pose) -> Vec2 {
    return (level * pose.translation()).head<2>();
  };
  Series causal{.name = "causal", .colour = "orange"};
  for (const Estimate& frame : result.causal) {
    causal.points.push_back(frame.has_pose() ? plan(frame.world_from_body) : Vec2::Constant(NAN));
  }
  Series final{.name = result.given_poses ? "given" : "final", .colour = "blue"};
  for (const StampedPose& pose : result.trajectory)
    final.points.push_back(plan(pose.world_from_body));
  Chart chart{.x_label = "m", .height = result.given_poses ? 400 : 540, .equal_scales = true};
  if (!result.given_poses) chart.series.push_back(causal);
  chart.series.push_back(final);
  if (!final.points.empty()) chart.series.push_back({"start", "green dot", {final.points[0]}});
  return card("Path from above", chart.markup());
}

std::string timeline_card(const RunResult& result, const RunFigures& figures) {
  const std::vector<Stretch> stretches = untracked_stretches(result.causal);
  std::string body;
  const auto add = [&](std::string_view title, const auto& value) {
    const Chart chart{.x_label = "s",
                      .height = 160,
                      .series = {{.colour = "blue", .points = over_time(result.causal, value)}},
                      .stretches = stretches};
    if (const std::string markup = chart.markup(); !markup.empty()) {
      body += fmt::format("<p class=note>{}</p>{}", title, markup);
    }
  };
  add("Height, m",
      [&](const Estimate& at) { return result.up.dot(at.world_from_body.translation()); });
  if (!result.given_poses) {
    add("Position uncertainty (root of the covariance's trace), cm", [](const Estimate& at) {
      return 100 * std::sqrt(at.covariance.topLeftCorner<3, 3>().trace());
    });
    add("Orientation uncertainty, degrees", [](const Estimate& at) {
      return 180 / std::numbers::pi * std::sqrt(at.covariance.bottomRightCorner<3, 3>().trace());
    });
  }
  std::string legend;
  for (std::size_t i = 0; i < kStatuses.size(); ++i) {
    if (figures.share_by_status[i] == 0) continue;
    const std::string name =
        fmt::format("{} {:.1f}%", status_name(kStatuses[i]), 100 * figures.share_by_status[i]);
    legend += kStatuses[i] == TrackingStatus::kTracking ? name + "&emsp;"
                                                        : legend_entry(name, kStatusColours[i]);
  }
  if (!legend.empty()) body += fmt::format("<p class=note>Status: {}</p>", legend);
  return card("Over time", body);
}

}  // namespace sigmaslam::report
