#include "io/calibration.h"

#include <numbers>

#include "refusal.h"
#include "support/files.h"

namespace sigmaslam {
namespace {

namespace fs = std::filesystem;
using test::refusal;
using testing::HasSubstr;

// One camera, 10 cm along the IMU's x, whose pictures were taken 20 ms after their stamps.
constexpr std::string_view kKalibr = R"(cam0:
  T_cam_imu: [[1, 0, 0, -0.1], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]
  camera_model: pinhole
  distortion_coeffs: [0.01, 0.02, 0, 0]
  distortion_model: equidistant
  intrinsics: [400, 401, 320, 240]
  resolution: [640, 480]
  timeshift_cam_imu: 0.02
)";
constexpr std::string_view kOkvis = R"(%YAML:1.0
cameras:
  - {T_SC: [1, 0, 0, 0.1, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1], image_dimension: [640, 480],
     distortion_coefficients: [0.01, 0.02, 0, 0], distortion_type: equidistant,
     focal_length: [400, 401], principal_point: [320, 240]}
camera_parameters: {image_delay: -0.02}
imu_parameters: {sigma_g_c: 1, sigma_a_c: 2, sigma_gw_c: 3, sigma_aw_c: 4}
)";
constexpr std::string_view kBasalt = R"({"value0": {
  "T_imu_cam": [{"px": 0.1, "py": 0, "pz": 0, "qx": 0, "qy": 0, "qz": 0, "qw": 1}],
  "intrinsics": [{"camera_type": "kb4", "intrinsics":
    {"fx": 400, "fy": 401, "cx": 320, "cy": 240, "k1": 0.01, "k2": 0.02, "k3": 0, "k4": 0}}],
  "resolution": [[640, 480]], "cam_time_offset_ns": 20000000, "gyro_noise_std": [1, 1, 1],
  "accel_noise_std": [2, 2, 2], "gyro_bias_std": [3, 3, 3], "accel_bias_std": [4, 4, 4]}})";

Rig rig_of(const std::vector<fs::path>& files) { return make_rig(read_calibration(files), true); }

TEST(Calibration, FormatsAgreeOnOneRig) {
  const test::TempDir dir;
  const fs::path noise = dir.write("imu", format_kalibr_imu({.noise = {1, 2, 3, 4}}));
  for (const Rig& rig : {rig_of({noise, dir.write("a", kKalibr)}), rig_of({dir.write("b", kOkvis)}),
                         rig_of({dir.write("c", kBasalt)})}) {
    EXPECT_EQ(format_kalibr_camchain(rig), format_kalibr_camchain(rig_of({dir.path() / "a"})));
    EXPECT_EQ(rig.time_offset, 20 * kMillisecond);
    EXPECT_EQ(rig.cameras[0].body_from_camera.translation(), Vec3(0.1, 0, 0));
    EXPECT_EQ(rig.cameras[0].model.lens(), Lens::kEquidistant);
    const auto [gyro, accel, gyro_walk, accel_walk] = rig.imu->noise;
    EXPECT_THAT((std::array{gyro, accel, gyro_walk, accel_walk}), testing::ElementsAre(1, 2, 3, 4));
  }
}

TEST(Calibration, KalibrTextKeepsEveryLensWithAndWithoutAnImu) {
  const test::TempDir dir;
  Rig rig{.imu = RigImu{Pose::rotY(0.4)}, .time_offset = -1234567};
  for (const auto& [lens, coefficients] : std::vector<std::pair<Lens, std::vector<double>>>{
           {Lens::kRadialTangential, {-0.2, 0.05, 1e-5, 0, 0.01}},
           {Lens::kEquidistant, {0.01, 0.002}},
           {Lens::kDoubleSphere, {-0.2, 0.6}},
           {Lens::kExtendedUnified, {0.6, 1.1}},
           {Lens::kOmnidirectional, {1.2, -0.1, 0.01}}}) {
    const auto k = static_cast<double>(rig.cameras.size());
    rig.cameras.push_back({"/cam", Camera({640, 480, 400, 401, 320, 240}, lens, coefficients),
                           Pose::rotZ(k) * Pose::transX(0.1 + k)});
  }
  for (const bool with_imu : {true, false}) {
    if (!with_imu) rig.imu.reset();
    const Rig read = rig_of({dir.write("a", format_kalibr_camchain(rig))});
    ASSERT_EQ(read.imu.has_value(), with_imu);
    EXPECT_EQ(read.time_offset, with_imu ? rig.time_offset : 0);
    const Pose body_from_reference =
        with_imu ? rig.imu->body_from_imu : rig.cameras[0].body_from_camera;
    for (std::size_t i = 0; i < rig.cameras.size(); ++i) {
      const RigCamera& before = rig.cameras[i];
      const RigCamera& after = read.cameras.at(i);
      const Vec3 point(0.3, -0.4, 1);
      EXPECT_LT((*after.model.project(point) - *before.model.project(point)).norm(), 1e-9);
      EXPECT_LT(
          difference(body_from_reference * after.body_from_camera, before.body_from_camera).norm(),
          1e-9);
    }
  }
}

TEST(Calibration, NamesTheFileAndTheField) {
  const test::TempDir dir;
  const auto with = [&](std::string_view clean, std::string_view old,
                        std::string_view replacement) {
    std::string text(clean);
    text.replace(text.find(old), old.size(), replacement);
    return refusal([&] { rig_of({dir.write("rig.yaml", text)}); });
  };
  EXPECT_THAT(with(kKalibr, "resolution", "r"),
              HasSubstr("rig.yaml: the field cam0.resolution is missing"));
  EXPECT_THAT(with(kKalibr, "equidistant", "fov"), HasSubstr("line 5: cam0.distortion_model"));
  EXPECT_THAT(with(kKalibr, "401, ", ""), HasSubstr("has 3 numbers where 4 belong"));
  EXPECT_THAT(with(kKalibr, "[0, 0, 0, 1]", "[0.1, 0, 0, 1]"), HasSubstr("transposed"));
  EXPECT_THAT(with(kKalibr, "imu: 0.02", "imu: 20"), HasSubstr("unit"));
  EXPECT_THAT(with(kOkvis, "[400,", "[.nan,"), HasSubstr("cameras[0].focal_length[0]"));
  EXPECT_THAT(with(kBasalt, "\"qw\": 1", "\"qw\": 2"), HasSubstr("value0.T_imu_cam[0]"));
  EXPECT_THAT(with(kKalibr, "cam0", "other"), HasSubstr("is no calibration"));
}

TEST(Calibration, ADamagedFileIsRefusedOrGivesARigidRig) {
  const test::TempDir dir;
  Random random(1);
  for (const std::string_view clean : {kKalibr, kOkvis, kBasalt}) {
    for (int trial = 0; trial < 400; ++trial) {
      const fs::path file = dir.write("a", test::damaged(std::string(clean), random));
      const std::string error = refusal([&] {
        for (const RigCamera& camera : rig_of({file}).cameras) {
          EXPECT_NEAR(camera.body_from_camera.so3().params().norm(), 1, 1e-9);
          EXPECT_GT(camera.model.intrinsics().fx, 0);
        }
      });
      EXPECT_TRUE(error.empty() || error.starts_with(file.string())) << error;
    }
  }
}

TEST(Calibration, EveryRealFileLoads) {
  SKIP_WITHOUT_REAL_DATA();
  int count = 0;
  for (const auto& entry : fs::recursive_directory_iterator(test::real_data("calibration"))) {
    if (!entry.is_regular_file()) continue;
    const Calibration calibration = read_calibration({&entry.path(), 1});
    EXPECT_TRUE(!calibration.cameras.empty() || calibration.imu_noise) << entry.path();
    ++count;
  }
  EXPECT_GE(count, 25);
  EXPECT_EQ(
      rig_of({test::real_data("calibration/okvis2/hilti_challenge_2022.yaml")}).cameras.size(), 5);
}

TEST(Calibration, TheRealEurocFilesAgree) {
  SKIP_WITHOUT_REAL_DATA();
  const fs::path mav = test::real_data("euroc_mh01_stereo/mav0");
  const Rig own =
      rig_of({mav / "cam0/sensor.yaml", mav / "imu0/sensor.yaml", mav / "cam1/sensor.yaml"});
  const auto expect_near = [](const Pose& a, const Pose& b) {
    EXPECT_LT(difference(a, b).head<3>().norm(), 0.015);
    EXPECT_LT(difference(a, b).tail<3>().norm() * 180 / std::numbers::pi, 0.5);
  };
  const fs::path files = test::real_data("calibration");
  for (const char* name : {"kalibr/euroc_equidistant/euroc_camchain.yaml", "okvis2/euroc.yaml",
                           "openvins/euroc_mav/kalibr_imucam_chain.yaml",
                           "basalt/euroc_ds_calib.json", "basalt/euroc_eucm_calib.json"}) {
    SCOPED_TRACE(name);
    const Rig rig = rig_of({files / name});
    ASSERT_TRUE(rig.imu && own.imu);
    for (const int i : {0, 1})
      expect_near(rig.cameras.at(i).body_from_camera, own.cameras.at(i).body_from_camera);
  }
  const Rig pair = rig_of(
      {files / "ros_camera_info/euroc_left.yaml", files / "ros_camera_info/euroc_right.yaml"});
  expect_near(own.cameras[0].body_from_camera * pair.cameras.at(1).body_from_camera,
              own.cameras[1].body_from_camera);
}

}  // namespace
}  // namespace sigmaslam
