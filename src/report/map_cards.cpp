#include "report/map_cards.h"

#include <fmt/format.h>

#include <numbers>
#include <opencv2/imgproc.hpp>

#include "io/image_file.h"
#include "report/chart.h"
#include "report/markup.h"
#include "report/scene.h"

namespace sigmaslam::report {
namespace {

constexpr int kJpegQuality = 85;
constexpr std::size_t kMaxBoxes = 150;

/// In the overlay's coordinates; not finite for a point behind the camera.
Vec2 to_pixel(const MeshView& view, const Vec3& world_point) {
  const Vec3 point = view.world_from_camera.inverse() * world_point;
  if (point.z() < 0.05) return Vec2::Constant(NAN);
  return view.camera.project(point).array() + 0.5;
}

std::string path_overlay(const Trajectory& trajectory, const MeshView& view) {
  std::vector<Vec2> pixels;
  for (const StampedPose& pose : trajectory) {
    pixels.push_back(to_pixel(view, pose.world_from_body.translation()));
  }
  return polyline(thin_path(pixels), "route");
}

bool is_in_view(const MapObject& object, const MeshView& view, const cv::Mat1f& depth) {
  const Vec2 pixel = to_pixel(view, object.position);
  if (!(pixel.minCoeff() >= 0 && pixel.x() < depth.cols && pixel.y() < depth.rows)) return false;
  const double nearest =
      (view.world_from_camera.inverse() * object.position).z() - object.size.norm();
  return nearest < 1 + depth(static_cast<int>(pixel.y()), static_cast<int>(pixel.x()));
}

/// A label at or near `centre` that covers none in `taken`, or nothing if there is no room.
std::string place_label(const std::string& text, const Vec2& centre,
                        std::vector<cv::Rect2d>& taken) {
  constexpr double kLine = 17;  // px
  const double width = 8.5 * static_cast<double>(text.size());
  for (const int line : {0, -1, 1, -2, 2}) {
    const cv::Rect2d place(centre.x() - width / 2, centre.y() + (line - 1) * kLine, width,
                           kLine - 1);
    if (std::ranges::any_of(taken, [&](const auto& other) { return !(other & place).empty(); }))
      continue;
    taken.push_back(place);
    return fmt::format("<text class=label x='{:.0f}' y='{:.0f}'>{}</text>", centre.x(),
                       place.br().y, escape(text));
  }
  return {};
}

std::string object_overlay(const std::vector<MapObject>& objects, const MeshView& view,
                           const cv::Mat1f& depth) {
  std::string boxes;
  std::string labels;
  std::vector<cv::Rect2d> taken;
  std::size_t count = 0;
  for (const MapObject& object : objects) {
    if (!is_in_view(object, view, depth) || ++count > kMaxBoxes) continue;
    std::vector<Vec2> stroke;
    for (const Vec3& corner : box_stroke(object)) stroke.push_back(to_pixel(view, corner));
    boxes += polyline(stroke, "box");
    labels += place_label(object.class_name, to_pixel(view, object.position), taken);
  }
  return boxes + labels;
}

std::string mesh_picture(const RunResult& result, const RunFigures& figures, const MeshView& view,
                         bool with_path) {
  const MeshPicture drawn = render_mesh(*result.mesh, view);
  return picture(encode_jpeg(drawn.colour, kJpegQuality), "jpeg", drawn.colour.size(),
                 (with_path ? path_overlay(result.trajectory, view) : "") +
                     object_overlay(figures.objects, view, drawn.depth));
}

/// The way that the first camera mostly looked: the surface was mapped from that side.
double main_heading(const RunResult& result) {
  if (result.rig.cameras.empty()) return 0;
  const Vec3 axis = result.rig.cameras[0].body_from_camera.so3() * Vec3::UnitZ();
  Vec3 sum = Vec3::Zero();
  for (const StampedPose& pose : result.trajectory) sum += pose.world_from_body.so3() * axis;
  sum = level_from_world(result.up) * sum;
  return std::atan2(sum.y(), sum.x());
}

/// Far scraps of surface would make all the rest small.
void drop_far_points(std::vector<Eigen::Vector3f>& points, const Trajectory& path) {
  constexpr double kMargin = 1.5;  // over the distance from the path that holds three in four
  if (path.empty() || points.empty()) return;
  const auto distance = [&](const Eigen::Vector3f& point) {
    double least = INFINITY;
    for (std::size_t i = 0; i < path.size(); i += path.size() / 200 + 1) {
      least =
          std::min(least, (path[i].world_from_body.translation() - point.cast<double>()).norm());
    }
    return least;
  };
  std::vector<double> distances(points.size());
  std::ranges::transform(points, distances.begin(), distance);
  std::ranges::sort(distances);
  const double reach = kMargin * distances[distances.size() * 3 / 4];
  std::erase_if(points, [&](const Eigen::Vector3f& point) { return distance(point) > reach; });
}

/// An even sample of the surface below `cut`.
std::vector<Eigen::Vector3f> sample_surface(const RunResult& result, double cut) {
  constexpr std::size_t kSamples = 8000;
  std::vector<Eigen::Vector3f> points;
  const std::vector<Eigen::Vector3f>& vertices = result.mesh->vertices;
  for (std::size_t i = 0; i < vertices.size(); i += vertices.size() / kSamples + 1) {
    if (result.up.dot(vertices[i].cast<double>()) <= cut) points.push_back(vertices[i]);
  }
  return points;
}

/// The near part of the surface's `points`, and as many points of the path.
std::vector<Eigen::Vector3f> points_to_frame(std::vector<Eigen::Vector3f> points,
                                             const Trajectory& path) {
  drop_far_points(points, path);
  for (std::size_t i = 0, count = path.empty() ? 0 : points.size() + 1; i < count; ++i) {
    points.emplace_back(path[i * path.size() / count].world_from_body.translation().cast<float>());
  }
  return points;
}

/// How much of the map a view shows: neither emptiness nor a surface close by counts for much.
double worth(const MeshView& view, const std::vector<Eigen::Vector3f>& points) {
  constexpr double kCell = 60;      // px
  constexpr double kFarEnough = 4;  // m
  const Pinhole& camera = view.camera;
  cv::Mat1d nearest(cvCeil(camera.height / kCell), cvCeil(camera.width / kCell), 0.0);
  const Pose camera_from_world = view.world_from_camera.inverse();
  for (const Eigen::Vector3f& world_point : points) {
    const Vec3 point = camera_from_world * Vec3(world_point.cast<double>());
    const Vec2 cell = camera.project(point) / kCell;
    if (!(point.z() > 0 && cell.minCoeff() >= 0 && cell.x() < nearest.cols &&
          cell.y() < nearest.rows))
      continue;
    double& depth = nearest(static_cast<int>(cell.y()), static_cast<int>(cell.x()));
    depth = std::min(point.z(), depth == 0 ? kFarEnough : depth);
  }
  return cv::sum(nearest)[0];
}

/// The first camera's place along the path that shows the most of `surface`.
MeshView best_view_on_board(const RunResult& result, const std::vector<Eigen::Vector3f>& surface,
                            cv::Size size) {
  constexpr std::size_t kCandidates = 40;
  const double focal = 0.6 * size.width;
  const Trajectory& path = result.trajectory;
  std::vector<MeshView> views;
  for (std::size_t i = 0; i < path.size(); i += path.size() / kCandidates + 1) {
    views.push_back(
        {.camera = {size.width, size.height, focal, focal, size.width / 2.0, size.height / 2.0},
         .world_from_camera = path[i].world_from_body * result.rig.cameras[0].body_from_camera,
         .up = result.up});
  }
  return std::ranges::max(views, {}, [&](const MeshView& view) { return worth(view, surface); });
}

}  // namespace

std::string mesh_cards(const RunResult& result, const RunFigures& figures) {
  constexpr double kHeadroom = 2;  // m above the path's top; beams and lamps would hide the floor
  constexpr double kPi = std::numbers::pi;
  const cv::Size large(1280, 720);
  const cv::Size small(720, 480);
  if (!result.mesh || result.mesh->triangles.empty()) return {};
  double cut = result.trajectory.empty() ? INFINITY : -INFINITY;
  for (const StampedPose& pose : result.trajectory) {
    cut = std::max(cut, result.up.dot(pose.world_from_body.translation()) + kHeadroom);
  }
  const std::vector<Eigen::Vector3f> surface = sample_surface(result, cut);
  const std::vector<Eigen::Vector3f> points = points_to_frame(surface, result.trajectory);
  const auto from_outside = [&](double heading, double pitch, cv::Size size) {
    MeshView view = overview(points, result.up, heading, pitch, size);
    view.cut = cut;
    return view;
  };
  const MeshView aslant = from_outside(main_heading(result) + 0.3, 0.62, large);
  const MeshView above = from_outside(kPi / 2, kPi / 2, small);
  std::string cards =
      card("Map <small>with the path and the objects; near walls are left out</small>",
           turning_scene(result, figures, aslant, points,
                         mesh_picture(result, figures, aslant, true)),
           "wide") +
      card("Map from above", mesh_picture(result, figures, above, true));
  if (result.trajectory.empty() || result.rig.cameras.empty()) return cards;

  const MeshView on_board = best_view_on_board(result, surface, small);
  return cards + card("Map from the first camera <small>where it shows the most</small>",
                      mesh_picture(result, figures, on_board, false));
}

std::string grid_card(const RunResult& result) {
  constexpr double kMaxSide = 1500;  // px
  if (!result.grid || result.grid->cells.empty()) return {};
  const FloorGrid& grid = *result.grid;
  cv::Mat1b image(grid.height, grid.width);
  std::ranges::transform(grid.cells, image.data, [](Occupancy cell) -> std::uint8_t {
    return cell == Occupancy::kFree ? 255 : cell == Occupancy::kOccupied ? 30 : 200;
  });
  cv::flip(image, image, 0);
  if (const double shrink = std::max(grid.width, grid.height) / kMaxSide; shrink > 1) {
    const cv::Size size(cvCeil(grid.width / shrink), cvCeil(grid.height / shrink));
    cv::resize(image, image, size, 0, 0, cv::INTER_AREA);
  }
  const Vec2 extent = Vec2(grid.width, grid.height) * grid.resolution;
  std::vector<Vec2> path;
  for (const StampedPose& pose : result.trajectory) {
    const Vec2 share =
        (pose.world_from_body.translation().head<2>() - grid.origin).cwiseQuotient(extent);
    path.emplace_back(share.x() * image.cols, (1 - share.y()) * image.rows);
  }
  return card(
      fmt::format("Floor grid <small>{:.1f} &times; {:.1f} m; white is free, black occupied, "
                  "grey unknown</small>",
                  extent.x(), extent.y()),
      picture(encode_png(image), "png", image.size(), polyline(thin_path(path), "orange")), "tall");
}

}  // namespace sigmaslam::report
