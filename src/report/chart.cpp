#include "report/chart.h"

#include <fmt/format.h>

#include <Eigen/Geometry>

#include "report/markup.h"

namespace sigmaslam::report {
namespace {

constexpr int kWidth = 600;  // px
constexpr double kLeft = 52;
constexpr double kRight = 14;
constexpr double kTop = 8;
constexpr double kBottom = 38;

/// 1, 2 or 5 times a power of ten, and at least `least`.
double round_step(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least) return factor * power;
  }
  return 10 * power;
}

/// The lowest and the highest point of each run of points, so that no spike is lost.
std::vector<Vec2> thin_signal(const std::vector<Vec2>& points) {
  const std::size_t run = points.size() / kWidth + 1;
  std::vector<Vec2> kept;
  for (std::size_t first = 0; first < points.size(); first += run) {
    std::size_t low = first;
    std::size_t high = first;
    for (std::size_t i = first; i < std::min(first + run, points.size()); ++i) {
      if (points[i].y() < points[low].y()) low = i;
      if (points[i].y() > points[high].y() || std::isnan(points[high].y())) high = i;
    }
    kept.push_back(points[std::min(low, high)]);
    if (low != high) kept.push_back(points[std::max(low, high)]);
  }
  return kept;
}

struct Axes {
  Eigen::AlignedBox2d range;
  Vec2 size;  // px

  [[nodiscard]] Vec2 pixel(const Vec2& point) const {
    const Vec2 offset = (point - range.min()).cwiseProduct(size).cwiseQuotient(range.sizes());
    return {kLeft + offset.x(), kTop + size.y() - offset.y()};
  }

  [[nodiscard]] std::string grid(int axis, double spacing) const {
    const double step = round_step(spacing * range.sizes()[axis] / size[axis]);
    const double first = std::ceil(range.min()[axis] / step);
    std::string text;
    for (int i = 0; i <= size[axis] / spacing && (first + i) * step <= range.max()[axis]; ++i) {
      Vec2 from = range.min();
      Vec2 to = range.max();
      from[axis] = to[axis] = (first + i) * step;
      const Vec2 label = pixel(from) + (axis == 0 ? Vec2(0, 16) : Vec2(-6, 4));
      text += polyline(std::array{pixel(from), pixel(to)}, "rule");
      text += fmt::format("<text x='{:.1f}' y='{:.1f}' text-anchor='{}'>{:.7g}</text>", label.x(),
                          label.y(), axis == 0 ? "middle" : "end", from[axis]);
    }
    return text;
  }
};

}  // namespace

std::string Chart::markup() const {
  constexpr double kMinSpan = 1e-3;
  Axes axes{.size = Vec2(kWidth - kLeft - kRight, height - kTop - kBottom)};
  for (const Series& line : series) {
    for (const Vec2& point : line.points) {
      if (point.allFinite()) axes.range.extend(point);
    }
  }
  if (axes.range.isEmpty()) return {};
  for (const Series& line : series) {
    for (const Vec2& point : line.points) {
      if (std::isfinite(point.x())) axes.range.extend(Vec2(point.x(), axes.range.min().y()));
    }
  }
  Vec2 span = axes.range.sizes().cwiseMax(kMinSpan).cwiseProduct(Vec2(equal_scales ? 1.1 : 1, 1.1));
  if (equal_scales) span = axes.size * span.cwiseQuotient(axes.size).maxCoeff();
  const Vec2 centre = axes.range.center();
  axes.range = {centre - span / 2, centre + span / 2};

  std::string text = fmt::format("<svg viewBox='0 0 {} {}'>", kWidth, height);
  text += axes.grid(0, 45) + axes.grid(1, equal_scales ? 45 : 24);
  for (const Stretch& stretch : stretches) {
    const double left = axes.pixel({stretch.from, 0}).x();
    text += fmt::format(
        "<rect class='{}' x='{:.1f}' y='{}' width='{:.1f}' height='{}' opacity='.2'/>",
        stretch.colour, left, kTop, axes.pixel({stretch.to, 0}).x() - left, axes.size.y());
  }
  std::string legend;
  for (const Series& line : series) {
    std::vector<Vec2> points = equal_scales ? thin_path(line.points) : thin_signal(line.points);
    for (Vec2& point : points) point = axes.pixel(point);
    text += polyline(points, line.colour);
    if (!line.name.empty()) legend += legend_entry(line.name, line.colour);
  }
  return text + fmt::format("<text x='{}' y='{}' text-anchor='middle'>{}</text></svg>{}",
                            kLeft + axes.size.x() / 2, height - 4, x_label,
                            legend.empty() ? "" : "<p class=note>" + legend + "</p>");
}

std::string legend_entry(std::string_view name, std::string_view colour) {
  return fmt::format("<span class='{}'>&#9632;</span>&nbsp;{}&emsp;", colour, name);
}

std::vector<Vec2> thin_path(const std::vector<Vec2>& points) {
  const std::size_t stride = points.size() / 2000 + 1;
  std::vector<Vec2> kept;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const bool new_break = !points[i].allFinite() && !kept.empty() && kept.back().allFinite();
    if (i % stride == 0 || i + 1 == points.size() || new_break) kept.push_back(points[i]);
  }
  return kept;
}

}  // namespace sigmaslam::report
