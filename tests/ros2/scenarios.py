"""`scenarios.py NAME RECORDING OUT` runs one check of the nodes, for tests/cli/test_ros2.py."""

import json
import sys
from pathlib import Path

import numpy as np
from nav_msgs.msg import OccupancyGrid, Odometry
from nav_msgs.msg import Path as PathMessage
from robot import Robot, TFMessage, messages, pose_of, stamp_of, vision
from sensor_msgs.msg import Image
from visualization_msgs.msg import Marker, MarkerArray

import sigmaslam


def pose_in(odometry):
    return pose_of(odometry.pose.pose.position, odometry.pose.pose.orientation)


def write_tum(file, odometries):
    with open(file, "w") as lines:
        for message in odometries:
            stamp, pose = message.header.stamp, pose_in(message)
            print(f"{stamp.sec}.{stamp.nanosec:09}", *pose.position, *pose.orientation, file=lines)


def links(robot, parent, child):
    return {
        stamp_of(link): pose_of(link.transform.translation, link.transform.rotation)
        for message in robot.heard["/tf"]
        for link in message.transforms
        if (link.header.frame_id, link.child_frame_id) == (parent, child)
    }


def check_objects(robot, offline):
    assert robot.wait(lambda: robot.heard["objects"] and robot.heard["object_markers"])
    found = robot.heard["objects"][-1].detections
    matches = 0
    for item in found:
        best, centre = item.results[0], item.bbox.center.position
        assert np.linalg.eigvalsh(best.pose.covariance.reshape(6, 6)).min() > 0
        matches += any(
            other.class_name == best.hypothesis.class_id
            and np.linalg.norm(other.position - (centre.x, centre.y, centre.z)) < 0.3
            for other in offline.objects
        )
    assert matches >= max(2, len(found) // 2), (matches, len(found))
    assert "chair" in {marker.text for marker in robot.heard["object_markers"][-1].markers}
    boxes = [box for message in robot.heard["associations"] for box in message.detections]
    assert all(sum(r.hypothesis.score for r in box.results) < 1.001 for box in boxes)
    named = {box.results[0].hypothesis.class_id for box in boxes if box.results}
    assert named & {item.id for item in found}


def listen_to_objects(robot):
    robot.listen(vision.Detection3DArray, "objects")

    robot.listen(MarkerArray, "object_markers")


def check_poses(robot):
    odometries = list(robot.heard["odometry"])
    assert robot.wait(lambda: stamp_of(odometries[-1]) in links(robot, "map", "odom"))
    map_from_odom, odom_from_base = links(robot, "map", "odom"), links(robot, "odom", "base_link")
    for message in odometries:
        assert (message.header.frame_id, message.child_frame_id) == ("map", "base_link")
        assert np.linalg.eigvalsh(message.pose.covariance.reshape(6, 6)).min() > 0
        chained = map_from_odom[stamp_of(message)] @ odom_from_base[stamp_of(message)]
        assert np.allclose(chained.position, pose_in(message).position)
    fast = {stamp_of(message): message for message in robot.heard["odometry_imu"]}
    assert len(fast) > 4 * len(odometries)
    errors = [
        np.linalg.norm(pose_in(fast[stamp]).position - pose.position)
        for stamp, pose in odom_from_base.items()
        if stamp in fast
    ]
    assert np.median(errors) < 0.01


def check_maps(robot, offline):
    assert robot.wait(lambda: robot.heard["map"] and robot.heard["mesh"] and robot.heard["path"])
    assert set(robot.heard["map"][-1].data) == {-1, 0, 100}
    assert len(robot.heard["path"][-1].poses) > 30
    mesh = robot.heard["mesh"][-1]
    assert len(mesh.points) == len(mesh.colors) > 3000
    assert (mesh.ns, mesh.text, mesh.colors[-1].a) == ("mesh", "", 1)
    corners = np.array([(point.x, point.y, point.z) for point in mesh.points[::100]])
    gaps = np.linalg.norm(corners[:, None] - offline.mesh.vertices[None, ::10], axis=2).min(axis=1)
    assert np.median(gaps) < 0.15


def room(recording, out):
    """A stereo rig that CameraInfo and tf_static describe, with every output and service."""
    offline = sigmaslam.run(recording, detections=recording / "detections.json")
    parameters = {"cameras": "/cam0/image,/cam1/image", "imu": "/imu", "detections": "/boxes"}
    parameters |= {"map_period": 2.0, "map_file": out / "room.sigmap"}
    with Robot("slam_node", parameters, recording) as robot:
        for kind, topic in [(Odometry, "odometry"), (Odometry, "odometry_imu"), (TFMessage, "/tf")]:
            robot.listen(kind, topic)
        robot.introduce(lambda: robot.status and "where the cameras are" in robot.status.message)
        robot.send_static_transforms()
        robot.introduce()
        assert "room.sigmap" in robot.call("load").message
        assert robot.call("reset").success
        robot.listen(vision.Detection2DArray, "associations")
        stamps = robot.play("odometry", robot.let_rest)
        assert len(robot.heard["odometry"]) > 0.8 * len(stamps), robot.figures
        write_tum(out / "live.tum", robot.heard["odometry"])
        check_poses(robot)
        for kind, topic in [(OccupancyGrid, "map"), (Marker, "mesh"), (PathMessage, "path")]:
            robot.listen(kind, topic)
        listen_to_objects(robot)
        check_maps(robot, offline)
        check_objects(robot, offline)

        robot.send("/cam0/image", Image(height=2, width=2, encoding="mono8", step=2))
        assert robot.wait(lambda: robot.figures["bad_messages"] == 1)

        mapped = {stamp_of(message): pose_in(message) for message in robot.heard["odometry"]}
        assert robot.call("save").success
        assert robot.call("load").success
        robot.play("odometry", robot.let_rest)
        again = robot.heard["odometry"][-10:]
        errors = [
            np.linalg.norm(pose_in(message).position - mapped[stamp_of(message)].position)
            for message in again
            if stamp_of(message) in mapped
        ]
        assert errors and max(errors) < 0.1, robot.status


def behind_odometry(recording, out):
    """Another system owns odom -> base_link, so the node gives only map -> odom."""
    poses = {e.stamp: e.world_from_body for e in sigmaslam.run(recording).causal if e.has_pose}
    odom_from_world = sigmaslam.Pose((3, -2, 0), (0, 0, 0.6, 0.8))
    parameters = {"cameras": "/cam0/image", "depth": "/cam0/depth"}
    with Robot("slam_node", parameters | {"publish_odom_tf": "false"}, recording) as robot:
        robot.listen(Odometry, "odometry")
        robot.listen(TFMessage, "/tf")
        robot.send_static_transforms()
        robot.introduce()

        def send_odometry(frame):
            if frame.stamp in poses:
                pose = odom_from_world @ poses[frame.stamp]
                link = messages.transform("odom", "base_link", frame.stamp, pose)
                robot.send("/tf", TFMessage(transforms=[link]), 100)

        assert robot.call("reset").success
        robot.play("odometry", send_odometry)
        for stamp, pose in links(robot, "odom", "base_link").items():
            assert np.allclose(pose.position, (odom_from_world @ poses[stamp]).position)
        *_, map_from_odom = links(robot, "map", "odom").values()
        assert np.linalg.norm((map_from_odom @ odom_from_world).position) < 0.1


def objects_alone(recording, out):
    """RGB-D and boxes, with the poses from tf."""
    offline = sigmaslam.run(recording, detections=recording / "detections.json")
    path = offline.trajectory
    poses = dict(
        zip(
            path.stamps.tolist(),
            map(sigmaslam.Pose, path.positions, path.orientations),
            strict=True,
        )
    )
    parameters = {"cameras": "/cam0/image", "depth": "/cam0/depth", "detections": "/boxes"}
    with Robot("object_node", parameters, recording) as robot:

        def send_pose(frame):
            link = messages.transform("map", "base_link", frame.stamp, poses[frame.stamp])
            robot.send("/tf", TFMessage(transforms=[link]), 100)

        robot.listen(vision.Detection2DArray, "associations")
        robot.send_static_transforms()
        robot.introduce()
        robot.play("associations", send_pose)
        listen_to_objects(robot)
        check_objects(robot, offline)


def real_clip(recording, out, pace="real-time", settings=""):
    """Compressed images, with the calibration from files. At the pace "unhurried" each frame waits
    for an idle node, so that it sheds nothing."""
    files = [next(recording.glob(f"**/{name}/sensor.yaml")) for name in ("cam0", "cam1", "imu0")]
    parameters = {"cameras": "/cam0/image/compressed,/cam1/image/compressed", "imu": "/imu"}
    parameters["calibration"] = ",".join(map(str, files))
    if settings:
        parameters["set"] = settings
    with Robot("slam_node", parameters, recording, as_files=True) as robot:
        robot.listen(Odometry, "odometry")
        robot.introduce()
        start = robot.cpu_seconds
        robot.play("odometry", lambda frame: pace == "unhurried" and robot.let_rest(frame))
        cpu_seconds = robot.cpu_seconds - start
        robot.wait(lambda: False, 1.5)
        write_tum(out / "live.tum", robot.heard["odometry"])
        (out / "figures.json").write_text(json.dumps(robot.figures | {"cpu_s": cpu_seconds}))


if __name__ == "__main__":
    globals()[sys.argv[1]](Path(sys.argv[2]), Path(sys.argv[3]), *sys.argv[4:])
