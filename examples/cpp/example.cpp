// Pushes a recording's samples and frames, as a robot would, and asks the map what lies ahead.
#include <sigmaslam/sigmaslam.h>

#include <iostream>

int main(int argc, char** argv) try {
  if (argc != 3) throw sigmaslam::InputError("usage: example RECORDING OUT");
  sigmaslam::Recording recording({argv[1]});
  sigmaslam::Slam slam(recording.rig());

  sigmaslam::Pose world_from_camera;
  while (const auto step = recording.next()) {
    for (const sigmaslam::ImuSample& sample : step->samples) slam.add(sample);
    const sigmaslam::Estimate estimate = slam.add(step->frame);
    if (!estimate.has_pose()) continue;
    world_from_camera = estimate.world_from_body * recording.rig().cameras[0].body_from_camera;
  }

  const sigmaslam::Pose ahead = world_from_camera * sigmaslam::Pose{{0, 0, 1}};
  const bool is_free = slam.map().occupancy(ahead.position) == sigmaslam::Occupancy::kFree;
  std::cout << "a metre ahead: " << (is_free ? "free" : "not known to be free") << '\n';

  const sigmaslam::Result result = slam.finish(argv[2]);
  std::cout << result.trajectory.size() << " poses, " << result.mesh.triangles.size()
            << " triangles\n";
} catch (const sigmaslam::InputError& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
