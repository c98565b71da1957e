#include "report/markup.h"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

namespace sigmaslam::report {
namespace {

constexpr std::string_view kStyle = R"(
:root{--page:#f3f5f8;--card:#fff;--ink:#1c2330;--faint:#667085;--rule:#e3e7ee;--blue:#2563eb;
--orange:#e8790c;--green:#16a36a;--red:#dc3545;color-scheme:light dark}
@media(prefers-color-scheme:dark){:root{--page:#0f1319;--card:#181c24;--ink:#e6e9ef;
--faint:#98a2b3;--rule:#2a303c;--blue:#6ea0ff}}
*{box-sizing:border-box}
body{margin:0 auto;max-width:1280px;padding:24px;background:var(--page);color:var(--ink);
font:15px/1.45 system-ui,sans-serif;overflow-wrap:anywhere}
h1{margin:0;font-size:24px}h2{margin:0 0 10px;font-size:15px}
h2 small,header p,.note,.tile span,th{color:var(--faint);font-weight:400}
header p{margin:4px 0 16px}.note{margin:8px 0 0;font-size:13px}
main{display:grid;gap:14px;grid-template-columns:repeat(2,minmax(0,1fr))}
.tiles{display:flex;flex-wrap:wrap;gap:14px;margin-bottom:14px}.tile{flex:auto}
section,.tile{background:var(--card);border:1px solid var(--rule);border-radius:10px;padding:14px}
section{overflow-x:auto}.wide{grid-column:1/-1}.tall{grid-row:span 2}
.tile b{display:block;font-size:24px}
@media(max-width:800px){section{grid-column:1/-1}}
.alert{margin:0 0 14px;padding:10px 14px;border-left:4px solid var(--red);border-radius:6px;
background:#dc354522}
table{width:100%;border-collapse:collapse;font-size:14px;font-variant-numeric:tabular-nums}
th,td{padding:5px 12px 5px 0;text-align:left;overflow-wrap:break-word}
td{border-top:1px solid var(--rule)}
.bar{height:10px;min-width:1px;border-radius:3px;background:var(--blue)}td:has(.bar){width:35%}
svg{display:block;width:100%}svg:has(image){border-radius:6px;max-height:760px}.tall svg{max-height:480px}
text{font-size:12px;fill:var(--faint)}
path{fill:none;stroke-width:2;stroke-linejoin:round;stroke-linecap:round;
vector-effect:non-scaling-stroke}
.rule{stroke:var(--rule);stroke-width:1}.route{stroke:#ff9d2e}.box{stroke:#4de3ff;stroke-width:1.3}
.label{fill:#fff;font-size:15px;stroke:#10141b;stroke-width:3;paint-order:stroke;text-anchor:middle}
.blue{stroke:var(--blue);color:var(--blue)}.orange{stroke:var(--orange);color:var(--orange)}
.green{stroke:var(--green);color:var(--green)}.red{stroke:var(--red);color:var(--red)}
.stage{position:relative;overflow:hidden;border-radius:6px}
canvas{display:block;width:100%;aspect-ratio:16/9;cursor:grab;touch-action:none}
.stage span{position:absolute;transform:translate(-50%,-50%);color:#fff;white-space:nowrap;
pointer-events:none;text-shadow:0 0 3px #000,0 0 3px #000,0 0 3px #000}
label{margin-right:16px}input,td img{vertical-align:middle}
td img{width:64px;height:48px;object-fit:contain}
.dot{stroke-width:11}.grey{stroke:#98a2b3;color:#98a2b3}rect{fill:currentColor;stroke-width:0}
)";

}  // namespace

std::string base64(std::string_view bytes) {
  constexpr std::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  text.reserve((bytes.size() + 2) / 3 * 4);
  for (std::size_t i = 0; i < bytes.size(); i += 3) {
    const std::size_t count = std::min<std::size_t>(3, bytes.size() - i);
    unsigned group = 0;
    for (std::size_t k = 0; k < count; ++k) {
      group |= static_cast<unsigned char>(bytes[i + k]) << (16 - 8 * k);
    }
    for (std::size_t k = 0; k < 4; ++k)
      text += k > count ? '=' : kDigits[group >> (18 - 6 * k) & 63];
  }
  return text;
}

std::string escape(std::string_view text) {
  using nlohmann::json;
  const std::string valid =
      json::parse(json(text).dump(-1, ' ', false, json::error_handler_t::replace));
  std::string escaped;
  for (const char c : valid) {
    if (std::string_view("&<>\"'").find(c) == std::string_view::npos) {
      escaped += c;
    } else {
      escaped += fmt::format("&#{};", static_cast<int>(c));
    }
  }
  return escaped;
}

std::string card(std::string_view title, std::string_view body, std::string_view shape) {
  if (body.empty()) return {};
  return fmt::format("<section class='{}'><h2>{}</h2>\n{}</section>\n", shape, title, body);
}

std::string table(const std::vector<std::string>& header,
                  const std::vector<std::vector<std::string>>& rows) {
  constexpr std::size_t kMaxRows = 200;
  if (rows.empty()) return {};
  std::string text = "<table>";
  if (!header.empty()) text += fmt::format("<tr><th>{}\n", fmt::join(header, "<th>"));
  for (std::size_t i = 0; i < std::min(rows.size(), kMaxRows); ++i) {
    text += fmt::format("<tr><td>{}\n", fmt::join(rows[i], "<td>"));
  }
  text += "</table>";
  if (rows.size() > kMaxRows) {
    text += fmt::format("<p class=note>The JSON files hold {} more.</p>", rows.size() - kMaxRows);
  }
  return text;
}

std::string picture(std::string_view file, std::string_view format, cv::Size size,
                    std::string_view overlay) {
  return fmt::format(
      "<svg viewBox='0 0 {0} {1}'><image width='{0}' height='{1}' {2}"
      "href='data:image/{3};base64,{4}'/>\n{5}</svg>",
      size.width, size.height, format == "png" ? "style='image-rendering:pixelated' " : "", format,
      base64(file), overlay);
}

std::string polyline(std::span<const Vec2> points, std::string_view style) {
  std::string moves;
  bool pen_down = false;
  for (const Vec2& point : points) {
    if (point.allFinite()) {
      // "h0" makes a lone point a dot.
      moves += fmt::format("{}{:.1f} {:.1f}{}", pen_down ? 'L' : 'M', point.x(), point.y(),
                           pen_down ? "" : "h0");
    }
    pen_down = point.allFinite();
  }
  return fmt::format("<path class='{}' d='{}'/>\n", style, moves);
}

std::string page(std::string_view title, std::string_view body) {
  return fmt::format(
      "<!doctype html>\n<html lang=en><meta charset=utf-8>\n"
      "<meta name=viewport content='width=device-width,initial-scale=1'>\n"
      "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; img-src data:; "
      "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
      "<title>{}</title>\n<style>{}</style>\n{}</html>\n",
      title, kStyle, body);
}

}  // namespace sigmaslam::report
