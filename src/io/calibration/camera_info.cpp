#include "io/calibration/camera_info.h"

#include <algorithm>

#include "io/calibration/fields.h"
#include "io/text.h"

namespace sigmaslam {

Camera CameraInfo::raw_camera() const {
  if (k[0] == 0) throw InputError("its camera matrix is zero, so the camera was not calibrated");
  // Drivers pad the list with zeros, and leave the model's name out when there is no distortion.
  std::vector<double> used = d;
  while (!used.empty() && used.back() == 0) used.pop_back();
  const bool unnamed = distortion_model.empty() && used.empty();
  return make_camera({width, height, k[0], k[4], k[2], k[5]},
                     unnamed ? Lens::kRadialTangential : lens_named(distortion_model), used);
}

Camera CameraInfo::rectified_camera() const {
  if (p[0] == 0) return make_camera({width, height, k[0], k[4], k[2], k[5]});
  return make_camera({width, height, p[0], p[5], p[2], p[6]});
}

Rotation CameraInfo::rectified_from_raw() const {
  if (std::ranges::all_of(r, [](double value) { return value == 0; })) return {};
  return checked_rotation(Eigen::Map<const Mat3>(r.data()).transpose());
}

Vec3 CameraInfo::rectified_position() const {
  if (p[0] == 0 || p[5] == 0) return Vec3::Zero();
  return checked_position({-p[3] / p[0], -p[7] / p[5], 0});  // P = K [I | -position]
}

}  // namespace sigmaslam
