// Prints what the readers see, as JSON lines, for the tests in tests/cli and for bench/bags.py.
//
//   dump_recording MODE PATH [calib=FILE] [detections=FILE] [poses=PATH] [input.KEY=VALUE]...
//
// items: the rig, then each sample and frame with a hash of its pixels. pixels: the same with the
// pixels in hex. count: only the last line. messages: each topic's log times and a hash of its
// data.

#include <fmt/ranges.h>
#include <libdeflate.h>

#include <cstdio>
#include <span>

#include "io/bag/bag.h"
#include "io/recording.h"

namespace sigmaslam {
namespace {

std::string pose_text(const Pose& pose) {
  return fmt::format("[{:.9f}]", fmt::join(pose.matrix3x4().reshaped<Eigen::RowMajor>(), ","));
}

void print_rig(const Recording& recording) {
  const Rig& rig = recording.rig();
  std::vector<std::string> cameras;
  for (const auto& [name, model, pose, has_depth, mask] : rig.cameras) {
    const Pinhole& k = model.intrinsics();
    cameras.push_back(fmt::format(
        R"({{"name":{:?},"pinhole":[{},{},{},{},{},{}],"lens":{},"pose":{},"depth":{}}})", name,
        k.width, k.height, k.fx, k.fy, k.cx, k.cy, model.coefficients(), pose_text(pose),
        has_depth));
  }
  fmt::print(R"({{"format":{:?},"body":{:?},"cameras":[{}],"imu":{},"offset":{},"warnings":{}}})"
             "\n",
             recording.format(), recording.body_frame(), fmt::join(cameras, ","),
             rig.imu ? pose_text(rig.imu->body_from_imu) : "null", rig.time_offset,
             recording.warnings());
}

std::string pixels_text(const cv::Mat& image, bool in_full) {
  const std::span bytes(image.data, image.total() * image.elemSize());
  if (in_full || bytes.empty()) return fmt::format("\"{:02x}\"", fmt::join(bytes, ""));
  return std::to_string(libdeflate_crc32(0, bytes.data(), bytes.size()));
}

void print_frame(const PendingFrame& frame, const std::vector<View>& views, bool in_full) {
  std::vector<std::string> images;
  images.reserve(views.size());
  for (const View& view : views) {
    images.push_back(fmt::format(R"({{"grey":{},"colour":{},"depth":{}}})",
                                 pixels_text(view.grey, in_full), pixels_text(view.colour, in_full),
                                 pixels_text(view.depth, in_full)));
  }
  std::vector<std::string> boxes;
  for (const Detection& box : frame.detections.value_or(std::vector<Detection>())) {
    boxes.push_back(fmt::format("[{},{},{},{},{:?},{}]", box.x1, box.y1, box.x2, box.y2,
                                box.class_name, box.score));
  }
  fmt::print(R"({{"frame":{},"views":[{}],"boxes":[{}]}})"
             "\n",
             frame.stamp, fmt::join(images, ","), fmt::join(boxes, ","));
}

void print_items(Recording& recording, std::string_view mode) {
  Skips skips;
  std::size_t count = 0;
  std::vector<View> views;  // a tracker, too, keeps one frame until it has the next
  for (; const auto item = recording.next(); ++count) {
    if (const auto* sample = std::get_if<ImuSample>(&*item)) {
      if (mode == "count") continue;
      fmt::print("{{\"imu\":{},\"values\":[{},{}]}}\n", sample->stamp, fmt::join(sample->gyro, ","),
                 fmt::join(sample->accel, ","));
      continue;
    }
    const auto& frame = std::get<PendingFrame>(*item);
    try {
      views = frame.decode(true);
      if (mode != "count") print_frame(frame, views, mode == "pixels");
    } catch (const InputError& error) {
      skips.add("frames", error.what());
    }
  }
  skips.merge(recording.skips());
  std::map<std::string, std::size_t> counts;
  for (const auto& [kind, tally] : skips.tallies()) {
    counts[kind] = tally.count;
    fmt::print(stderr, "{}\n", tally.first);
  }
  fmt::print("{{\"items\":{},\"skips\":{}}}\n", count, counts);
}

void print_messages(const std::filesystem::path& path) {
  const auto bag = Bag::open(path);
  for (const Topic& topic : bag->topics()) {
    std::vector<Stamp> times;
    std::uint32_t hash = 0;
    for (TopicReader reader(bag, topic); const auto message = reader.next();) {
      times.push_back(message->log_time);
      const Message whole = message->in_memory();
      if (whole.size > 0) hash = libdeflate_crc32(hash, whole.data.data(), whole.data.size());
    }
    fmt::print("{{\"topic\":{:?},\"type\":{:?},\"count\":{},\"times\":{},\"hash\":{}}}\n",
               topic.name, topic.type, topic.count, times, hash);
  }
}

void dump(const std::vector<std::string>& arguments) {
  if (arguments.at(0) == "messages") return print_messages(arguments.at(1));
  RecordingRequest request{arguments.at(1)};
  OptionTable table;
  table.add_section("input", request.options);
  std::string poses;
  for (const std::string& argument : std::span(arguments).subspan(2)) {
    const std::string key = argument.substr(0, argument.find('='));
    const std::string value = argument.substr(key.size() + 1);
    if (key == "calib") {
      request.calibration.emplace_back(value);
    } else if (key == "detections") {
      request.detections = value;
    } else if (key == "poses") {
      poses = value;
    } else {
      table.set(key, value);
    }
  }
  const auto recording = open_recording(request);
  print_rig(*recording);
  for (const auto& [stamp, pose] :
       poses.empty() ? Trajectory() : read_poses(poses, *recording, request.options)) {
    fmt::print("{{\"pose\":{},\"matrix\":{}}}\n", stamp, pose_text(pose));
  }
  print_items(*recording, arguments[0]);
}

}  // namespace
}  // namespace sigmaslam

int main(int count, char** arguments) {
  try {
    sigmaslam::dump({arguments + 1, arguments + count});
  } catch (const sigmaslam::InputError& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 2;
  }
}
