#include <nanobind/stl/pair.h>

#include <chrono>

#include "casters.h"

namespace sigmaslam::python {
namespace {

using namespace nb::literals;
using Clock = std::chrono::steady_clock;
using Path = std::filesystem::path;
using Paths = std::vector<Path>;

constexpr std::chrono::duration<double> kSignalPeriod(0.1);

/// Ctrl-C ends the run, which writes what it has, and is then raised.
Result run_until_signal(const Path& recording, const OptionalPath& out, const Paths& calibration,
                        const OptionalPath& detections, const OptionalPath& classes,
                        const OptionalPath& poses, const Paths& masks, const Config& config) {
  std::optional<nb::python_error> signal;
  const auto goes_on = [&, checked = Clock::now()](std::size_t /*frames*/) mutable {
    if (Clock::now() - checked < kSignalPeriod) return true;
    checked = Clock::now();
    const nb::gil_scoped_acquire held;
    if (PyErr_CheckSignals() != 0) signal.emplace();
    return !signal;
  };
  try {
    const nb::gil_scoped_release released;
    Result result = run({{recording, calibration, detections.value_or(""), classes.value_or("")},
                         out.value_or(""),
                         poses.value_or(""),
                         masks,
                         config,
                         goes_on});
    if (!signal) return result;
  } catch (const InputError&) {
    if (!signal) throw;
  }
  throw *std::move(signal);
}

std::optional<Estimate> wait_for_estimate(LiveSlam& slam, double timeout) {
  for (double left = timeout;; left -= kSignalPeriod.count()) {
    {
      const nb::gil_scoped_release released;
      const Clock::time_point start = Clock::now();
      const auto estimate = slam.next_estimate(std::min(left, kSignalPeriod.count()));
      const bool has_finished = Clock::now() - start < kSignalPeriod / 2;
      if (estimate || has_finished || !(left > kSignalPeriod.count())) return estimate;
    }
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  }
}

void bind_recordings(nb::module_& module) {
  nb::class_<Result>(module, "Result", "What a run leaves.")
      .def_ro("trajectory", &Result::trajectory, "The final poses.")
      .def_ro("causal", &Result::causal,
              "Each frame's pose as it was known then, without velocities.")
      .def_ro("mesh", &Result::mesh)
      .def_ro("floor_grid", &Result::floor_grid)
      .def_ro("objects", &Result::objects)
      .def_ro("warnings", &Result::warnings)
      .def_prop_ro(
          "summary",
          [](const Result& result) {
            return nb::borrow<nb::typed<nb::dict, nb::str, nb::any>>(
                nb::module_::import_("json").attr("loads")(result.summary_json));
          },
          "As in summary.json.");

  module.def("run", &run_until_signal, "recording"_a, "out"_a = nb::none(), nb::kw_only(),
             "calibration"_a = Paths(), "detections"_a = nb::none(), "classes"_a = nb::none(),
             "poses"_a = nb::none(), "masks"_a = Paths(), "config"_a = Config(),
             "What `sigmaslam run` does. Without `out` it writes no file.");
  module.def("merge", &merge, "maps"_a, "out"_a, "config"_a = Config(), WithoutGil(),
             "What `sigmaslam merge` does. Says how each map was used, and raises if one overlaps "
             "no other.");

  nb::class_<Recording>(
      module, "Recording",
      "A folder or a bag. It yields each frame with the IMU samples that come before it.")
      .def(
          "__init__",
          [](Recording* self, const Path& path, const Paths& calibration,
             const OptionalPath& detections, const OptionalPath& classes, const Config& config) {
            new (self) Recording({path, calibration, detections.value_or(""), classes.value_or("")},
                                 config);
          },
          "path"_a, nb::kw_only(), "calibration"_a = Paths(), "detections"_a = nb::none(),
          "classes"_a = nb::none(), "config"_a = Config(), WithoutGil())
      .def_prop_ro("rig", &Recording::rig)
      .def("warnings", &Recording::warnings, WithoutGil(),
           "How it was opened, and what has been passed over so far.")
      .def(
          "__iter__", [](Recording& self) -> Recording& { return self; }, nb::rv_policy::none)
      .def(
          "__next__",
          [](Recording& self) {
            std::optional<Recording::Step> step = self.next();
            if (!step) throw nb::stop_iteration();
            return std::pair(std::move(step->samples), std::move(step->frame));
          },
          WithoutGil());
}

void bind_slam(nb::module_& module) {
  nb::class_<Track>(module, "Track", "A landmark in a picture.")
      .def_ro("id", &Track::id)
      .def_ro("camera", &Track::camera)
      .def_ro("pixel", &Track::pixel);
  nb::class_<Loop>(module, "Loop", "The two positions that a loop joins.")
      .def_ro("first", &Loop::first)
      .def_ro("second", &Loop::second);

  nb::class_<Session>(module, "Session",
                      "What Slam and LiveSlam share. Any thread may call any method.")
      .def("predict", &Session::predict,
           "The last estimate, carried on to the newest IMU sample. None without a recent pose.")
      .def_prop_ro("has_dense_map", &Session::has_dense_map, "Else map() raises.")
      .def("map", &Session::map, WithoutGil(), "The occupancy map as of now.")
      .def("objects", &Session::objects, WithoutGil(), "The confirmed objects as of now.")
      .def("associations", &Session::associations, WithoutGil(),
           "Of the last frame whose boxes were used.")
      .def("trajectory", &Session::trajectory, WithoutGil(),
           "The tracked frames so far, with the loops closed so far.")
      .def("loops", &Session::loops, WithoutGil(), "Those closed so far.")
      .def("save", &Session::save, "file"_a, WithoutGil(), "Writes a map.sigmap.")
      .def(
          "finish",
          [](Session& self, const OptionalPath& out) { return self.finish(out.value_or("")); },
          "out"_a = nb::none(), WithoutGil(),
          "Makes the final adjustment. With `out` it writes there what `sigmaslam run` does.");

  nb::class_<Slam, Session>(
      module, "Slam",
      "The whole system, for input that can wait. The same input gives the same bytes.")
      .def(nb::init<const Rig&, const Config&>(), "rig"_a, "config"_a = Config(), WithoutGil())
      .def("add", nb::overload_cast<const ImuSample&>(&Slam::add), "sample"_a, WithoutGil(),
           "Stamps must rise.")
      .def("add", nb::overload_cast<const Frame&>(&Slam::add), "frame"_a, WithoutGil(),
           "A frame comes after the samples up to when it was taken.")
      .def("tracks", &Slam::tracks, WithoutGil(),
           "The landmarks in the last frame if it became a keyframe, else none.");
}

void bind_live_slam(nb::module_& module) {
  const LiveLimits usual;
  nb::class_<LiveLimits>(module, "LiveLimits",
                         "How many frames may wait for tracking, and the seconds that one waits "
                         "for samples and boxes.")
      .def(nb::init<int, double, double>(), "backlog"_a = usual.backlog,
           "imu_wait"_a = usual.imu_wait, "detection_wait"_a = usual.detection_wait)
      .def_rw("backlog", &LiveLimits::backlog)
      .def_rw("imu_wait", &LiveLimits::imu_wait)
      .def_rw("detection_wait", &LiveLimits::detection_wait);

  nb::class_<Diagnostics>(
      module, "Diagnostics",
      "Counts since the start, and seconds from picture to pose. docs/live.md explains each.")
      .def_ro("status", &Diagnostics::status)
      .def_ro("imu_samples", &Diagnostics::imu_samples)
      .def_ro("frames", &Diagnostics::frames)
      .def_ro("shed_dense_frames", &Diagnostics::shed_dense_frames)
      .def_ro("shed_loop_keyframes", &Diagnostics::shed_loop_keyframes)
      .def_ro("dropped_frames", &Diagnostics::dropped_frames)
      .def_ro("incomplete_frames", &Diagnostics::incomplete_frames)
      .def_ro("frames_without_imu", &Diagnostics::frames_without_imu)
      .def_ro("late_messages", &Diagnostics::late_messages)
      .def_ro("duplicate_messages", &Diagnostics::duplicate_messages)
      .def_ro("stray_messages", &Diagnostics::stray_messages)
      .def_ro("clock_jumps", &Diagnostics::clock_jumps)
      .def_ro("median_latency", &Diagnostics::median_latency)
      .def_ro("p99_latency", &Diagnostics::p99_latency);

  // The calls that keep the GIL take microseconds; getting it back could take longer.
  nb::class_<LiveSlam, Session>(
      module, "LiveSlam",
      "The whole system, for sensors that do not wait. It tracks on a thread of its own.")
      .def(nb::init<const Rig&, const Config&, const LiveLimits&>(), "rig"_a, "config"_a = Config(),
           "limits"_a = usual, WithoutGil())
      .def("add", nb::overload_cast<const ImuSample&>(&LiveSlam::add), "sample"_a,
           "In any order. It never waits.")
      .def("add", nb::overload_cast<const Frame&>(&LiveSlam::add), "frame"_a, WithoutGil())
      .def("add_image", &LiveSlam::add_image, "camera"_a, "stamp"_a, "image"_a, WithoutGil(),
           "A frame's parts are paired by their stamps.")
      .def("add_depth", &LiveSlam::add_depth, "stamp"_a, "depth"_a, WithoutGil(), "As add_image.")
      .def("add_detections", &LiveSlam::add_detections, "stamp"_a, "detections"_a, "As add_image.")
      .def("next_estimate", &wait_for_estimate, "timeout"_a,
           "Each frame's estimate in turn. None if none comes in `timeout` seconds.")
      .def("diagnostics", &LiveSlam::diagnostics,
           "What has been shed or left out, and the latency.");
}

void bind_parts(nb::module_& module) {
  nb::class_<DepthEstimator>(
      module, "DepthEstimator",
      "Depth from the rig's depth sensor if it has one, else from its stereo pair.")
      .def(nb::init<const Rig&, const Config&>(), "rig"_a, "config"_a = Config(), WithoutGil())
      .def("estimate", &DepthEstimator::estimate, "frame"_a, WithoutGil(),
           "From this frame alone.");

  nb::class_<OccupancyMapper>(module, "OccupancyMapper", "The dense map alone, along given poses.")
      .def(nb::init<const Config&>(), "config"_a = Config())
      .def("add", &OccupancyMapper::add, "image"_a, "world_from_body"_a, WithoutGil(),
           "Integrates one depth image.")
      .def("map", &OccupancyMapper::map, WithoutGil(), "The map as of now.");

  nb::class_<ObjectMapper>(module, "ObjectMapper", "The object mapper alone, along given poses.")
      .def(nb::init<const Rig&, const Config&>(), "rig"_a, "config"_a = Config())
      .def(
          "add",
          [](ObjectMapper& self, const std::vector<Detection>& detections, const DepthImage& image,
             const Pose& pose, const std::optional<Mat6>& covariance,
             const std::optional<Image>& picture) {
            return self.add(detections, image, pose, covariance.value_or(Mat6()),
                            picture.value_or(Image()));
          },
          "detections"_a, "image"_a, "world_from_body"_a, "covariance"_a = nb::none(),
          "picture"_a = nb::none(), WithoutGil(),
          "Call it for each frame that the detector saw, also if it found nothing.\n\n"
          "`covariance` is the pose's. `picture`, the first camera's, tells objects apart by their "
          "looks.")
      .def("objects", &ObjectMapper::objects, WithoutGil(), "The confirmed ones.");
}

std::string_view view(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

void bind_ros(nb::module_& module) {
  nb::class_<RosMessage>(module, "RosMessage",
                         "A serialised ROS 2 message, of a type such as 'sensor_msgs/msg/Image'.")
      .def(
          "__init__",
          [](RosMessage* self, const std::string& topic, const std::string& type,
             const nb::bytes& data) {
            new (self) RosMessage{topic, type, std::string(view(data))};
          },
          "topic"_a, "type"_a, "data"_a);

  nb::class_<RosDecoder>(
      module, "RosDecoder",
      "Finds the rig from each topic's first message, and decodes the later ones as a bag's are.")
      .def(
          "__init__",
          [](RosDecoder* self, const std::vector<RosMessage>& first, const Paths& calibration,
             const OptionalPath& classes, const Config& config) {
            new (self) RosDecoder(first, calibration, classes.value_or(""), config);
          },
          "first_messages"_a, "calibration"_a = Paths(), "classes"_a = nb::none(),
          "config"_a = Config(), WithoutGil())
      .def_prop_ro("rig", &RosDecoder::rig)
      .def_prop_ro("body_frame", &RosDecoder::body_frame, "The name in tf of the rig's body.")
      .def_prop_ro("warnings", &RosDecoder::warnings)
      .def_static(
          "stamp", [](const nb::bytes& data) { return RosDecoder::stamp(view(data)); }, "data"_a,
          "Of any message that starts with a header.")
      .def_static(
          "imu", [](const nb::bytes& data) { return RosDecoder::imu(view(data)); }, "data"_a,
          "Of an Imu message.")
      .def(
          "image",
          [](const RosDecoder& self, int camera, const nb::bytes& data) {
            StampedImage decoded = self.image(camera, view(data));
            return std::pair(decoded.stamp, std::move(decoded.image));
          },
          "camera"_a, "data"_a, WithoutGil(), "The stamp and the picture.")
      .def(
          "depth",
          [](const RosDecoder& self, const nb::bytes& data) {
            StampedImage decoded = self.depth(view(data));
            return std::pair(decoded.stamp, std::move(decoded.image));
          },
          "data"_a, WithoutGil(), "The stamp, and metres registered to the first camera.")
      .def(
          "detections",
          [](const RosDecoder& self, const nb::bytes& data) { return self.detections(view(data)); },
          "data"_a, "Of a Detection2DArray.")
      .def(
          "add_transforms",
          [](RosDecoder& self, const nb::bytes& data, bool is_static) {
            self.add_transforms(view(data), is_static);
          },
          "data"_a, "is_static"_a, "Takes a message of /tf or /tf_static, and keeps the last 30 s.")
      .def("body_pose", &RosDecoder::body_pose, "frame"_a, "stamp"_a,
           "The body's pose in a frame of tf, if the transforms so far reach that time.");
}

}  // namespace

void bind_systems(nb::module_& module) {
  bind_recordings(module);
  bind_slam(module);
  bind_live_slam(module);
  bind_parts(module);
  nb::class_<StampedDetections>(module, "StampedDetections", "The boxes of one message.")
      .def_ro("stamp", &StampedDetections::stamp)
      .def_ro("detections", &StampedDetections::detections)
      .def_ro("faults", &StampedDetections::faults, "Of the boxes that were left out.");
  bind_ros(module);
}

}  // namespace sigmaslam::python

// NOLINTNEXTLINE(performance-unnecessary-value-param): the macro's own signature
NB_MODULE(_core, module) {
  using namespace sigmaslam;
  module.attr("__version__") = version();
  nb::exception<InputError>(module, "InputError", PyExc_ValueError).attr("__doc__") =
      "Something that the caller gave is wrong. The message names the cause.";
  python::bind_values(module);
  python::bind_maps(module);
  python::bind_systems(module);
}
