"""SigmaSLAM's values as ROS messages."""

import array
import struct
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Pose, PoseStamped, Quaternion, TransformStamped, Vector3
from nav_msgs.msg import OccupancyGrid, Odometry, Path
from numpy.typing import NDArray
from rclpy.serialization import serialize_message
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker

import sigmaslam

PATH_POSES = 1000
UNKNOWN_VARIANCE = 1e6


def header(frame: str, stamp: int) -> Header:
    seconds, nanoseconds = divmod(stamp, 10**9)
    return Header(frame_id=frame, stamp=Time(sec=seconds, nanosec=nanoseconds))


def vector(values: NDArray[np.float64], kind: type = Vector3) -> Any:
    x, y, z = values.tolist()
    return kind(x=x, y=y, z=z)


def quaternion(values: NDArray[np.float64]) -> Quaternion:
    x, y, z, w = values.tolist()
    return Quaternion(x=x, y=y, z=z, w=w)


def pose(value: sigmaslam.Pose) -> Pose:
    return Pose(position=vector(value.position, Point), orientation=quaternion(value.orientation))


def transform(parent: str, child: str, stamp: int, value: sigmaslam.Pose) -> TransformStamped:
    message = TransformStamped(header=header(parent, stamp), child_frame_id=child)
    message.transform.translation = vector(value.position)
    message.transform.rotation = quaternion(value.orientation)
    return message


class OdometryWriter:
    """Fills one message again and again: making one costs more than tracking an IMU sample."""

    def __init__(self, frame: str, body: str, rate_variance: float, is_smooth: bool):
        self._message = Odometry(header=Header(frame_id=frame), child_frame_id=body)
        self._message.twist.covariance[21::7] = rate_variance
        self._is_smooth = is_smooth

    def __call__(self, estimate: sigmaslam.Estimate) -> Odometry:
        message, place, covariance = self._message, estimate.world_from_body, estimate.covariance
        if self._is_smooth:
            turn = (estimate.odom_from_body @ place.inverse()).rotation
            blocks = covariance.reshape(2, 3, 2, 3).swapaxes(1, 2)
            place, covariance = estimate.odom_from_body, (turn @ blocks @ turn.T).swapaxes(1, 2)
        stamp, pose, twist = message.header.stamp, message.pose.pose, message.twist.twist
        stamp.sec, stamp.nanosec = divmod(estimate.stamp, 10**9)
        for target, values in (
            (pose.position, place.position),
            (twist.linear, estimate.velocity),
            (twist.angular, estimate.angular_velocity),
        ):
            target.x, target.y, target.z = values.tolist()
        turned = pose.orientation
        turned.x, turned.y, turned.z, turned.w = place.orientation.tolist()
        message.pose.covariance[:] = covariance.ravel()
        linear = estimate.velocity_covariance
        known = linear if linear.any() else UNKNOWN_VARIANCE * np.eye(3)
        message.twist.covariance.reshape(6, 6)[:3, :3] = known
        return message


def path(head: Header, trajectory: sigmaslam.Trajectory) -> Path:
    stamps, positions, turns = trajectory.stamps, trajectory.positions, trajectory.orientations
    count = len(trajectory)
    poses = [
        PoseStamped(
            header=header(head.frame_id, int(stamps[i])),
            pose=Pose(position=vector(positions[i], Point), orientation=quaternion(turns[i])),
        )
        for i in np.linspace(0, count - 1, min(count, PATH_POSES), dtype=int)
    ]
    return Path(header=head, poses=poses)


def occupancy_grid(head: Header, grid: sigmaslam.FloorGrid) -> OccupancyGrid:
    message = OccupancyGrid(header=head)
    message.info.map_load_time = head.stamp
    message.info.resolution = grid.resolution
    message.info.height, message.info.width = grid.cells.shape
    message.info.origin.position = vector(grid.origin, Point)
    unknown_free_occupied = np.array([-1, 0, 100], np.int8)
    message.data = array.array("b", unknown_free_occupied[grid.cells].tobytes())
    return message


def mesh_marker(head: Header, mesh: sigmaslam.Mesh) -> bytes:
    """Serialised. A Python object for each corner would hold the GIL for seconds, so the corners
    take the place of one token corner in the bytes. Alignment is kept: their sizes divide by 8."""
    token = 1.2345678901234567e300
    marker = Marker(header=head, ns="mesh", type=Marker.TRIANGLE_LIST)
    marker.scale = Vector3(x=1.0, y=1.0, z=1.0)
    marker.color = ColorRGBA(r=1.0, g=1.0, b=1.0, a=1.0)
    marker.points, marker.colors = [Point(x=token)], [ColorRGBA()]
    before, after = serialize_message(marker).split(struct.pack("=Id", 1, token))
    corners = mesh.triangles.ravel()
    colours = np.ones((len(corners), 4), np.float32)
    colours[:, :3] = mesh.colours[corners] / 255
    count = struct.pack("=I", len(corners))
    points = mesh.vertices[corners].astype(np.float64).tobytes()
    rest_of_token = struct.calcsize("=2dI4f")
    return b"".join([before, count, points, count, colours.tobytes(), after[rest_of_token:]])
