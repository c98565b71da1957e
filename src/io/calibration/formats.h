#pragma once

#include "io/calibration.h"
#include "io/calibration/camera_info.h"
#include "io/yaml.h"

namespace sigmaslam {

/// A camchain, an IMU file or both in one, from Kalibr or OpenVINS; or the sensor.yaml of an IMU.
Calibration read_kalibr(const YamlField& root);

/// The sensor.yaml of a camera.
CalibratedCamera read_euroc_camera(const YamlField& root);

Calibration read_okvis(const YamlField& root);
Calibration read_basalt(const YamlField& root);

/// As camera_calibration saves it, or as `rostopic echo` prints it.
CameraInfo read_camera_info(const YamlField& root);

}  // namespace sigmaslam
