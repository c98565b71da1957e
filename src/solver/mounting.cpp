#include "solver/mounting.h"

namespace sigmaslam {

Mounting::Mounting(const Rig& rig)
    : first_camera_from_body(rig.cameras[0].body_from_camera.inverse()),
      time_offset(to_seconds(rig.time_offset)) {
  const Pose imu_from_body = rig.imu ? rig.imu->body_from_imu.inverse() : Pose();
  for (const RigCamera& camera : rig.cameras) {
    cameras.push_back(camera.model);
    imu_from_cameras.push_back(imu_from_body * camera.body_from_camera);
  }
}

std::vector<Viewpoint> Mounting::viewpoints(const Pose& world_from_imu) const {
  std::vector<Viewpoint> views;
  views.reserve(cameras.size());
  for (std::size_t i = 0; i < cameras.size(); ++i) {
    views.emplace_back(cameras[i], world_from_imu * imu_from_cameras[i]);
  }
  return views;
}

}  // namespace sigmaslam
