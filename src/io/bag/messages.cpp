#include "io/bag/messages.h"

#include "io/bag/message_reader.h"
#include "io/calibration/fields.h"
#include "io/detection_file.h"
#include "io/text.h"

namespace sigmaslam {
namespace {

std::string get_frame(MessageReader& reader) {
  const std::string_view frame = reader.string();
  return std::string(frame.substr(frame.starts_with('/') ? 1 : 0));
}

Header get_header(MessageReader& reader) {
  if (reader.is_ros1()) reader.get<std::uint32_t>();  // sequence
  const Stamp seconds =
      reader.is_ros1() ? Stamp{reader.get<std::uint32_t>()} : reader.get<std::int32_t>();
  const Stamp stamp = seconds * kSecond + reader.get<std::uint32_t>();
  return {stamp, get_frame(reader)};
}

Vec3 get_vector(MessageReader& reader) { return Vec3(reader.doubles<3>().data()); }

Pose pose_of(const std::array<double, 7>& values) {
  const Vec3 position(values.data());
  const Eigen::Quaterniond rotation(&values[3]);  // x, y, z, w in both
  if (!position.allFinite()) throw InputError("a position is not finite");
  return {checked_rotation(rotation), position};
}

/// Up to the data.
ImageMessage get_raw_image(MessageReader& reader) {
  ImageMessage image{.header = get_header(reader)};
  image.height = reader.get<std::uint32_t>();
  image.width = reader.get<std::uint32_t>();
  image.encoding = reader.string();
  image.big_endian = reader.get<std::uint8_t>() != 0;
  image.step = reader.get<std::uint32_t>();
  return image;
}

/// The matrices describe the whole sensor, of which an image may be a binned part.
void apply_binning_and_region(MessageReader& reader, CameraInfo& info) {
  const auto next = [&] { return static_cast<double>(reader.get<std::uint32_t>()); };
  const std::array binning{std::max(next(), 1.0), std::max(next(), 1.0)};
  const std::array offset{next(), next()};
  const double region_height = next();
  const double region_width = next();
  const auto binned = [](double side, double by) {
    return static_cast<int>(std::min(side / by, 1e9));
  };
  info.width = binned(region_width > 0 ? region_width : info.width, binning[0]);
  info.height = binned(region_height > 0 ? region_height : info.height, binning[1]);
  for (std::size_t axis = 0; axis < 2; ++axis) {
    if (binning[axis] == 1 && offset[axis] == 0) continue;
    for (const std::span<double> row :
         {std::span(info.k).subspan(3 * axis, 3), std::span(info.p).subspan(4 * axis, 4)}) {
      row[2] -= offset[axis] + (binning[axis] - 1) / 2;  // to the centre of the first binned pixel
      for (double& value : row) value /= binning[axis];
    }
  }
}

/// What follows a Detection2D's box has changed between releases of vision_msgs.
struct DetectionLayout {
  bool source_image;
  bool tracking_flag;
  bool tracking_id;
};

/// The class of the best hypothesis: a name, or a number in text.
std::pair<std::string, double> get_best_class(MessageReader& reader) {
  std::pair<std::string, double> best{"", -1};
  for (auto left = reader.get<std::uint32_t>(); left > 0; --left) {
    std::string id = reader.is_ros1() ? std::to_string(reader.get<std::int64_t>())
                                      : std::string(reader.string());
    const auto score = reader.get<double>();
    reader.doubles<7 + 36>();  // pose and covariance
    if (score > best.second) best = {std::move(id), score};
  }
  return best;
}

StampedDetections get_detections(MessageReader reader, DetectionLayout layout,
                                 const ClassNames& classes) {
  StampedDetections detections{.stamp = get_header(reader).stamp};
  for (auto left = reader.get<std::uint32_t>(); left > 0; --left) {
    get_header(reader);
    const auto [id, score] = get_best_class(reader);
    const auto [x, y, angle, width, height] = reader.doubles<5>();
    if (layout.source_image) {
      get_raw_image(reader);
      reader.blob();
    }
    if (layout.tracking_flag) reader.get<std::uint8_t>();
    if (layout.tracking_id) reader.string();

    const auto number = parse_number<std::int64_t>(id);
    const std::string name = number ? classes.name(*number).value_or("") : id;
    const Detection box{x - width / 2, y - height / 2, x + width / 2, y + height / 2, name, score};
    if (name.empty() || !is_utf8(name)) {
      detections.faults.push_back(
          fmt::format("the class {} is unknown; name yours with --classes", excerpt(id)));
    } else if (const auto fault = box_fault(box)) {
      detections.faults.push_back(*fault);
    } else {
      detections.boxes.push_back(box);
    }
  }
  if (!reader.at_end()) throw InputError("it is of an unknown version of vision_msgs");
  return detections;
}

}  // namespace

Header parse_header(const Message& message) {
  MessageReader reader(message);
  return get_header(reader);
}

ImageMessage parse_image(const Message& message, std::string_view type) {
  constexpr std::size_t kFieldBytes = 400;  // within an SQLite row's first page
  const Message start = message.in_memory(kFieldBytes);
  const bool packed = MessageReader::is_packed(start);
  MessageReader reader(packed ? message : start);
  ImageMessage image =
      type == kImageType ? get_raw_image(reader) : ImageMessage{get_header(reader), true};
  if (image.compressed) image.encoding = reader.string();
  image.size = reader.get<std::uint32_t>();
  image.offset = reader.position();
  image.source = packed ? reader.message() : message;
  if (image.offset + image.size > image.source.size) throw InputError("it ends too soon");
  return image;
}

ImuSample parse_imu(const Message& message) {
  MessageReader reader(message);
  ImuSample sample{.stamp = get_header(reader).stamp};
  reader.doubles<4 + 9>();  // orientation
  sample.gyro = get_vector(reader);
  const double gyro_variance = reader.doubles<9>()[0];
  sample.accel = get_vector(reader);
  const double accel_variance = reader.doubles<9>()[0];
  // -1 marks a part that is absent, though some drivers set it beside good values.
  if ((gyro_variance == -1 && sample.gyro.isZero(0) && !sample.accel.isZero(0)) ||
      (accel_variance == -1 && sample.accel.isZero(0))) {
    throw InputError(
        "it lacks the rotation rate or the acceleration; record a topic that has both");
  }
  return sample;
}

CameraInfo parse_camera_info(const Message& message) {
  MessageReader reader(message);
  get_header(reader);
  CameraInfo info;
  info.height = reader.get<std::int32_t>();
  info.width = reader.get<std::int32_t>();
  info.distortion_model = reader.string();
  for (auto left = reader.get<std::uint32_t>(); left > 0; --left)
    info.d.push_back(reader.get<double>());
  info.k = reader.doubles<9>();
  info.r = reader.doubles<9>();
  info.p = reader.doubles<12>();
  apply_binning_and_region(reader, info);
  return info;
}

std::vector<TransformMessage> parse_transforms(const Message& message, std::string_view type) {
  MessageReader reader(message);
  const bool is_list = type == kTfType || type == kOldTfType;
  const bool has_child = type != kPoseType && type != kPoseWithCovarianceType;
  std::vector<TransformMessage> transforms;
  for (auto left = is_list ? reader.get<std::uint32_t>() : 1; left > 0; --left) {
    Header header = get_header(reader);
    std::string child = has_child ? get_frame(reader) : "";
    const std::array values = reader.doubles<7>();
    try {
      transforms.push_back({std::move(header), std::move(child), pose_of(values)});
    } catch (const InputError&) {
      if (!is_list) throw;  // else the other links are still good
    }
  }
  return transforms;
}

StampedDetections parse_detections(const Message& message, const ClassNames& classes) {
  const MessageReader reader(message);
  // SQLite bags do not say which release wrote them, but only one layout fits a message exactly.
  for (const DetectionLayout layout : {DetectionLayout{reader.is_ros1(), false, !reader.is_ros1()},
                                       DetectionLayout{true, true, true}}) {
    try {
      return get_detections(reader, layout, classes);
    } catch (const InputError&) {
      continue;
    }
  }
  return get_detections(reader, {true, false, true}, classes);
}

}  // namespace sigmaslam
