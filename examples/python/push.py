"""Pushes a recording's samples and frames, as a robot would, and asks the map what lies ahead."""

import sys

import sigmaslam

recording = sigmaslam.Recording(sys.argv[1])
slam = sigmaslam.Slam(recording.rig)

world_from_camera = sigmaslam.Pose()
for samples, frame in recording:
    for sample in samples:
        slam.add(sample)
    estimate = slam.add(frame)
    if estimate.has_pose:
        world_from_camera = estimate.world_from_body @ recording.rig.cameras[0].body_from_camera

ahead = world_from_camera @ sigmaslam.Pose((0, 0, 1))
print("a metre ahead:", slam.map().occupancy(ahead.position).name)

result = slam.finish(sys.argv[2])
print(len(result.trajectory), "poses,", len(result.mesh.triangles), "triangles")
