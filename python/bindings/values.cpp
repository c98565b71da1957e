#include "casters.h"

namespace sigmaslam::python {
namespace {

using namespace nb::literals;
using Trajectory = std::vector<StampedPose>;

/// An image that may be absent is None.
template <class Struct>
void add_image(nb::class_<Struct>& type, const char* name, Image Struct::* field, const char* doc) {
  type.def_prop_rw(
      name,
      [field](const Struct& value) {
        return (value.*field).pixels != nullptr ? std::optional(value.*field) : std::nullopt;
      },
      [field](Struct& value, const std::optional<Image>& image) {
        value.*field = image.value_or(Image());
      },
      nb::for_setter("value"_a.none()), doc);
}

void make_config(Config* config, const nb::typed<nb::dict, nb::str, nb::object>& settings,
                 const OptionalPath& file, int threads, const OptionalPath& map,
                 bool localise_only) {
  std::map<std::string, std::string> texts;
  for (const auto& [key, value] : settings) {
    const nb::str text(value);
    texts[nb::str(key).c_str()] = nb::cast<std::string>(
        nb::isinstance<nb::bool_>(value) ? text.attr("lower")() : nb::object(text));
  }
  new (config) Config{file.value_or(""), texts, threads, map.value_or(""), localise_only};
}

template <class Number, nb::ssize_t... Shape>
Array<Number, Shape...> column(const Trajectory& poses, std::size_t offset) {
  const std::array<std::size_t, 2> shape{poses.size(),
                                         static_cast<std::size_t>((Shape * ...) * -1)};
  const std::array<std::int64_t, 2> strides{sizeof(StampedPose) / sizeof(Number), 1};
  static const StampedPose none;
  const auto* first = reinterpret_cast<const char*>(poses.empty() ? &none : poses.data());
  return {reinterpret_cast<const Number*>(first + offset), sizeof...(Shape), shape.data(),
          nb::handle(), strides.data()};
}

void bind_poses(nb::module_& module) {
  constexpr std::size_t kPose = offsetof(StampedPose, world_from_body);
  nb::class_<Pose>(module, "Pose",
                   "Named a_from_b: it takes a point in frame b to frame a. `@` chains two.")
      .def(nb::init<Vec3, std::array<double, 4>>(), "position"_a.sig("(0, 0, 0)") = Vec3(),
           "orientation"_a.sig("(0, 0, 0, 1)") = Pose().orientation)
      .def_rw("position", &Pose::position)
      .def_rw("orientation", &Pose::orientation, "A Hamilton quaternion: x, y, z, w.")
      .def_prop_ro("rotation", &rotation, "The orientation as a 3x3 matrix.")
      .def("inverse", &inverse, "b_from_a.")
      .def(
          "__matmul__", [](const Pose& a, const Pose& b) { return a * b; }, nb::is_operator())
      .def("__repr__", [](const Pose& pose) {
        return nb::str("Pose({}, {})").format(pose.position, pose.orientation);
      });

  nb::class_<Trajectory>(module, "Trajectory",
                         "World from body over time. Each array has a row for each pose.")
      .def("__len__", &Trajectory::size)
      .def_prop_ro("stamps", [](const Trajectory& poses) { return column<Stamp, -1>(poses, 0); })
      .def_prop_ro("positions",
                   [](const Trajectory& poses) { return column<double, -1, 3>(poses, kPose); })
      .def_prop_ro("orientations", [](const Trajectory& poses) {
        return column<double, -1, 4>(poses, kPose + offsetof(Pose, orientation));
      });

  nb::enum_<Status>(module, "Status")
      .value("INITIALISING", Status::kInitialising)
      .value("TRACKING", Status::kTracking)
      .value("IMU_ONLY", Status::kImuOnly)
      .value("LOST", Status::kLost)
      .value("RELOCALISING", Status::kRelocalising);

  nb::class_<Estimate>(module, "Estimate",
                       "Where the body is. The poses mean nothing unless `has_pose`.")
      .def_ro("stamp", &Estimate::stamp)
      .def_ro("status", &Estimate::status)
      .def_prop_ro("has_pose", &Estimate::has_pose)
      .def_ro("world_from_body", &Estimate::world_from_body)
      .def_ro("covariance", &Estimate::covariance,
              "6x6, of position and then rotation, along the world's axes.")
      .def_ro("odom_from_body", &Estimate::odom_from_body,
              "In a frame that drifts but never jumps.")
      .def_ro("velocity", &Estimate::velocity, "Along the body's axes.")
      .def_ro("velocity_covariance", &Estimate::velocity_covariance)
      .def_ro("angular_velocity", &Estimate::angular_velocity,
              "Along the body's axes; zero without an IMU.");
}

void bind_rig(nb::module_& module) {
  nb::class_<Pinhole>(
      module, "Pinhole",
      "x is right, y down, z forward. Pixel (0, 0) is the centre of the first pixel.")
      .def(nb::init<int, int, double, double, double, double>(), "width"_a, "height"_a, "fx"_a,
           "fy"_a, "cx"_a, "cy"_a)
      .def_rw("width", &Pinhole::width)
      .def_rw("height", &Pinhole::height)
      .def_rw("fx", &Pinhole::fx)
      .def_rw("fy", &Pinhole::fy)
      .def_rw("cx", &Pinhole::cx)
      .def_rw("cy", &Pinhole::cy);

  nb::enum_<Lens>(module, "Lens", "Each with its coefficients in order. Those left out are zero.")
      .value("RADIAL_TANGENTIAL", Lens::kRadialTangential, "k1 k2 p1 p2 k3 k4 k5 k6, as in OpenCV")
      .value("EQUIDISTANT", Lens::kEquidistant, "k1 k2 k3 k4")
      .value("DOUBLE_SPHERE", Lens::kDoubleSphere, "xi alpha")
      .value("EXTENDED_UNIFIED", Lens::kExtendedUnified, "alpha beta")
      .value("OMNIDIRECTIONAL", Lens::kOmnidirectional, "xi k1 k2 p1 p2");

  nb::class_<Camera> camera(module, "Camera",
                            "A lens in front of a pinhole, and its place on the body.");
  camera
      .def(nb::init<Pinhole, Lens, std::vector<double>, Pose>(), "intrinsics"_a,
           "lens"_a = Lens::kRadialTangential, "coefficients"_a = std::vector<double>(),
           "body_from_camera"_a = Pose())
      .def_rw("intrinsics", &Camera::intrinsics)
      .def_rw("lens", &Camera::lens)
      .def_rw("coefficients", &Camera::coefficients)
      .def_rw("body_from_camera", &Camera::body_from_camera);
  add_image(camera, "mask", &Camera::mask, "0 where the camera sees the robot.");

  const Imu usual;
  nb::class_<Imu>(
      module, "Imu",
      "The noise is in continuous-time densities. The defaults suit a consumer MEMS part.")
      .def(nb::init<Pose, double, double, double, double>(), "body_from_imu"_a = Pose(),
           "gyro_noise"_a = usual.gyro_noise, "accel_noise"_a = usual.accel_noise,
           "gyro_walk"_a = usual.gyro_walk, "accel_walk"_a = usual.accel_walk)
      .def_rw("body_from_imu", &Imu::body_from_imu)
      .def_rw("gyro_noise", &Imu::gyro_noise)
      .def_rw("accel_noise", &Imu::accel_noise)
      .def_rw("gyro_walk", &Imu::gyro_walk)
      .def_rw("accel_walk", &Imu::accel_walk);

  nb::class_<Rig>(module, "Rig",
                  "The sensors on one rigid body. All cameras take their pictures together.")
      .def(nb::init<std::vector<Camera>, std::optional<Imu>, bool, Stamp>(), "cameras"_a,
           "imu"_a = nb::none(), "has_depth"_a = false, "time_offset"_a = 0)
      // Python refers to their elements, which must stay where they are.
      .def_ro("cameras", &Rig::cameras)
      .def_ro("imu", &Rig::imu)
      .def_rw("has_depth", &Rig::has_depth,
              "Each frame has a depth image, registered to the first camera.")
      .def_rw("time_offset", &Rig::time_offset,
              "A picture stamped t was taken at t + time_offset on the IMU's clock.");
  module.def("read_rig", &read_rig, "files"_a,
             "From calibration files, in any format that `--calib` reads.");
}

void bind_input(nb::module_& module) {
  nb::class_<ImuSample>(module, "ImuSample", "In the IMU's frame. At rest `accel` points up.")
      .def(nb::init<Stamp, Vec3, Vec3>(), "stamp"_a, "gyro"_a, "accel"_a)
      .def_rw("stamp", &ImuSample::stamp)
      .def_rw("gyro", &ImuSample::gyro)
      .def_rw("accel", &ImuSample::accel);

  nb::class_<Detection> detection(
      module, "Detection",
      "A box (x1, y1, x2, y2) in the first camera's picture, as it was taken.");
  detection
      .def(nb::init<std::array<double, 4>, std::string, double>(), "box"_a, "class_name"_a,
           "score"_a = 1.0)
      .def_rw("box", &Detection::box)
      .def_rw("class_name", &Detection::class_name)
      .def_rw("score", &Detection::score)
      .def_rw("class_scores", &Detection::class_scores, "For the other classes too.")
      .def_rw("embedding", &Detection::embedding, "Of one length for all detections.");
  add_image(detection, "mask", &Detection::mask, "Of any size, and stretched over the box.");

  nb::class_<Frame> frame(module, "Frame",
                          "An image for each camera: uint8, grey or RGB. Depth is uint16 "
                          "millimetres or float metres.\n\n"
                          "A read-only array is used in place, and a writeable one is copied.");
  frame
      .def(
          "__init__",
          [](Frame* self, Stamp stamp, const std::vector<Image>& images,
             const std::optional<Image>& depth,
             const std::optional<std::vector<Detection>>& detections) {
            new (self) Frame{stamp, images, depth.value_or(Image()), detections};
          },
          "stamp"_a, "images"_a, "depth"_a = nb::none(), "detections"_a = nb::none())
      .def_rw("stamp", &Frame::stamp)
      .def_rw("images", &Frame::images)
      .def_rw("detections", &Frame::detections, nb::rv_policy::copy,
              nb::for_setter("value"_a.none()), "None if no detector saw this frame.");
  add_image(frame, "depth", &Frame::depth, "Registered to the first camera; 0 where unknown.");

  nb::class_<DepthImage> depth(
      module, "DepthImage",
      "Depth and its standard deviation, in metres, as an ideal camera on the rig sees them.");
  depth
      .def(nb::init<Stamp, Pinhole, Pose, Image, Image>(), "stamp"_a, "camera"_a,
           "body_from_camera"_a, "depth"_a, "sigma"_a)
      .def_rw("stamp", &DepthImage::stamp)
      .def_rw("camera", &DepthImage::camera)
      .def_rw("body_from_camera", &DepthImage::body_from_camera)
      .def_rw("depth", &DepthImage::depth, "Along the optical axis; 0 where unknown.")
      .def_rw("sigma", &DepthImage::sigma);
  add_image(depth, "colour", &DepthImage::colour, "RGB.");
}

void bind_objects(nb::module_& module) {
  nb::class_<Ellipsoid>(module, "Ellipsoid", "A covariance by its own axes.")
      .def_ro("pose", &Ellipsoid::pose, "World from those axes.")
      .def_ro("sigmas", &Ellipsoid::sigmas);

  nb::class_<Object> object(module, "Object", "A confirmed object, in the world frame.");
  object.def_ro("id", &Object::id)
      .def_ro("class_name", &Object::class_name, "The likeliest class.")
      .def_ro("class_probabilities", &Object::class_probabilities)
      .def_ro("position", &Object::position)
      .def_ro("covariance", &Object::covariance, "3x3, of the position.")
      .def_ro("size", &Object::size, "Full extents.")
      .def_ro("axes", &Object::axes, "3x3; its columns are the directions of `size`.")
      .def_prop_ro("pose", &Object::pose, "World from the box.")
      .def_prop_ro("uncertainty", &Object::uncertainty, "Of the position.")
      .def_ro("existence", &Object::existence, "The probability that it is real and still there.")
      .def_ro("observations", &Object::observations);
  add_image(object, "thumbnail", &Object::thumbnail, "RGB.");

  nb::class_<Associations> associations(module, "Associations",
                                        "Which objects the boxes of one frame may show.");
  nb::class_<Associations::Box>(associations, "Box")
      .def_ro("detection", &Associations::Box::detection)
      .def_ro("probabilities", &Associations::Box::probabilities,
              "By object; the rest is 'new or clutter'.");
  associations.def_ro("stamp", &Associations::stamp).def_ro("boxes", &Associations::boxes);
}

}  // namespace

void bind_values(nb::module_& module) {
  nb::class_<Config>(module, "Config",
                     "`settings` are options by the keys that `sigmaslam options` lists, and win "
                     "over the YAML `file`.\n\n"
                     "`threads` 0 is one for each core. `map` is a map.sigmap to start from.")
      .def("__init__", &make_config, "settings"_a = nb::dict(), nb::kw_only(),
           "file"_a = nb::none(), "threads"_a = 0, "map"_a = nb::none(), "localise_only"_a = false);
  module.def("check_config", &check_config, "config"_a,
             "Raises InputError for an option that is unknown or out of range.");
  bind_poses(module);
  bind_rig(module);
  bind_input(module);
  bind_objects(module);
}

}  // namespace sigmaslam::python
