#include "sim/recording_writer.h"

#include <fmt/ranges.h>
#include <tbb/parallel_for.h>

#include <nlohmann/json.hpp>

#include "io/calibration.h"
#include "io/class_names.h"
#include "io/image_file.h"
#include "io/ply.h"
#include "io/trajectory_file.h"
#include "sim/recording_folder.h"
#include "sim/sensor_files.h"
#include "sim/streams.h"

namespace sigmaslam {
namespace {

using Json = nlohmann::ordered_json;

constexpr double kTumDepthScale = 5000;  // units in a metre
constexpr double kTrueDepthScale = 1000;

std::string depth_png(const cv::Mat1f& depth, double scale) {
  cv::Mat units;
  depth.convertTo(units, CV_16U, scale);
  return encode_png(units);
}

std::string picture_png(const View& view) {
  return view.colour.empty() ? encode_png(view.grey) : encode_png(view.colour);
}

Json detections_json(const std::vector<Detection>& detections, const ClassNames& classes) {
  const auto rounded = [](double value) { return std::round(value * 100) / 100; };
  Json boxes = Json::array();
  for (const Detection& box : detections) {
    int id = 0;
    while (classes.name(id).value() != box.class_name) ++id;
    boxes.push_back(
        {{"category_id", id},
         {"detection_score", rounded(box.score)},
         {"bbox", {rounded(box.x1), rounded(box.y1), rounded(box.x2), rounded(box.y2)}}});
  }
  return boxes;
}

std::string objects_json(const std::vector<TrueObject>& objects) {
  std::vector<std::string> lines;
  for (const TrueObject& object : objects) {
    const Json entry{{"id", lines.size()},
                     {"class", object.class_name},
                     {"position", std::span(object.position.data(), 3)},
                     {"size", std::span(object.size.data(), 3)},
                     {"yaw", object.yaw}};
    lines.push_back(entry.dump());
  }
  return fmt::format("{{\"objects\": [\n{}\n]}}\n", fmt::join(lines, ",\n"));
}

std::string settings_comment(SimOptions options) {
  OptionTable table;
  table.add_section("sim", options);
  std::string text;
  for (const OptionTable::Option& option : table.options()) {
    text += fmt::format("# {}={}\n", option.key, option.value());
  }
  return text;
}

class Writer {
 public:
  Writer(const Simulation& simulation, const std::filesystem::path& folder)
      : simulation_(simulation),
        rig_(simulation.stated_rig()),
        tum_(rig_.cameras[0].has_depth),
        folder_(folder) {}

  void write() const {
    std::vector<std::string> detections(simulation_.frame_stamps().size());
    // Isolated, or a thread that waits inside one frame would start more, and hold them all.
    tbb::parallel_for(std::size_t{0}, detections.size(), [&](std::size_t index) {
      tbb::this_task_arena::isolate([&] { detections[index] = write_frame(index); });
    });
    folder_.write("detections.json", fmt::format("[\n{}\n]\n", fmt::join(detections, ",\n")));
    if (tum_) {
      write_tum_lists();
    } else {
      write_euroc_lists();
    }
    folder_.write("truth/surface.ply", ply_bytes(simulation_.surface()));
    folder_.write("truth/objects.json", objects_json(simulation_.objects()));
    folder_.write("truth/camchain.yaml", format_kalibr_camchain(simulation_.rig()));
    folder_.commit(settings_comment(simulation_.options()));
  }

 private:
  [[nodiscard]] std::string image_name(Stamp stamp) const {
    return (tum_ ? format_seconds(stamp) : fmt::to_string(stamp)) + ".png";
  }

  /// A real sensor stamps its two streams apart, though here both show the same moment.
  [[nodiscard]] Stamp depth_stamp(std::size_t index) const {
    const double most = std::min(0.008, 0.25 / simulation_.options().frame_rate);  // s
    Random random = random_for(simulation_.options().seed, sim::Stream::kDepthStamps, index);
    return simulation_.frame_stamps()[index] + from_seconds(random.uniform(-most, most));
  }

  /// Gives the frame's entry of detections.json.
  [[nodiscard]] std::string write_frame(std::size_t index) const {
    const auto [frame, true_depth] = simulation_.render(index);
    const std::string name = image_name(frame.stamp);
    for (std::size_t i = 0; i < frame.views.size(); ++i) {
      folder_.write(tum_ ? "rgb/" + name : fmt::format("mav0/cam{}/data/{}", i, name),
                    picture_png(frame.views[i]));
    }
    if (tum_) {
      folder_.write("depth/" + image_name(depth_stamp(index)),
                    depth_png(frame.views[0].depth, kTumDepthScale));
    }
    if (index % simulation_.options().true_depth_interval == 0) {
      folder_.write("truth/depth/" + name, depth_png(true_depth[0], kTrueDepthScale));
    }
    return Json{{"file_name", name}, {"detections", detections_json(*frame.detections, classes_)}}
        .dump();
  }

  void write_tum_lists() const {
    std::string colour = "# timestamp filename\n";
    std::string depth = colour;
    const std::vector<Stamp>& stamps = simulation_.frame_stamps();
    for (std::size_t i = 0; i < stamps.size(); ++i) {
      colour += fmt::format("{} rgb/{}\n", format_seconds(stamps[i]), image_name(stamps[i]));
      depth +=
          fmt::format("{} depth/{}\n", format_seconds(depth_stamp(i)), image_name(depth_stamp(i)));
    }
    folder_.write("rgb.txt", colour);
    folder_.write("depth.txt", depth);
    folder_.write("camera_info.yaml", sim::camera_info_yaml(rig_.cameras[0].model.intrinsics()));
    folder_.write("groundtruth.txt", format_tum(simulation_.trajectory()));
  }

  void write_euroc_lists() const {
    const SimOptions& options = simulation_.options();
    std::string list = "#timestamp [ns],filename\n";
    for (const Stamp stamp : simulation_.frame_stamps()) {
      list += fmt::format("{},{}\n", stamp, image_name(stamp));
    }
    for (std::size_t i = 0; i < rig_.cameras.size(); ++i) {
      folder_.write(fmt::format("mav0/cam{}/data.csv", i), list);
      folder_.write(fmt::format("mav0/cam{}/sensor.yaml", i),
                    sim::camera_yaml(rig_.cameras[i], options.frame_rate));
    }
    if (rig_.imu) {
      folder_.write("mav0/imu0/data.csv", sim::imu_csv(simulation_.imu_samples()));
      folder_.write("mav0/imu0/sensor.yaml", sim::imu_yaml(*rig_.imu, options.imu_rate));
    }
    folder_.write("mav0/state_groundtruth_estimate0/data.csv", sim::states_csv(simulation_));
  }

  const Simulation& simulation_;
  const Rig& rig_;
  bool tum_;
  ClassNames classes_;
  sim::RecordingFolder folder_;
};

}  // namespace

void write_recording(const Simulation& simulation, const std::filesystem::path& folder) {
  Writer(simulation, folder).write();
}

}  // namespace sigmaslam
