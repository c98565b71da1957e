"""The whole system as a node."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Mapping
from functools import partial

from nav_msgs.msg import OccupancyGrid, Odometry, Path
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_srvs.srv import Trigger
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import Marker

import sigmaslam

from . import messages
from .object_topics import ObjectTopics
from .sensor_node import POLL, Handler, SensorNode, spin

FIGURES = ("frames", "imu_samples", "median_latency", "p99_latency")
TROUBLES = (
    *("shed_dense_frames", "shed_loop_keyframes", "dropped_frames", "incomplete_frames"),
    *("frames_without_imu", "late_messages", "duplicate_messages", "stray_messages", "clock_jumps"),
)
RATE_VARIANCE = 1e-4  # (rad/s)^2, of the gyroscope over 5 ms on a vibrating platform
NICENESS = 10  # of the thread that makes the maps' messages


class SlamNode(SensorNode):
    """Images, the IMU, poses, maps and services have a thread each."""

    def __init__(self) -> None:
        super().__init__(uses_imu=True)
        self._odom_frame = self.setting("odom_frame", "odom")
        self._owns_odom = self.setting("publish_odom_tf", True)
        self._map_period = self.setting("map_period", 5.0)
        self._mesh_resolution = self.setting("mesh_resolution", 0.1)
        self._loads_at_start = self.setting("load_at_start", False)
        self.setting("map_file", "map.sigmap")
        self.setting("localise_only", False)
        usual = sigmaslam.LiveLimits()
        self._limits = sigmaslam.LiveLimits(
            *(
                self.setting(name, getattr(usual, name))
                for name in ("backlog", "imu_wait", "detection_wait")
            )
        )
        if not self._owns_odom:
            self.follow_tf()

        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self._odometry = self.create_publisher(Odometry, "~/odometry", 10)
        self._imu_odometry = self.create_publisher(Odometry, "~/odometry_imu", 10)
        self._tf = self.create_publisher(TFMessage, "/tf", 100)
        self._path = self.create_publisher(Path, "~/path", latched)
        self._grid = self.create_publisher(OccupancyGrid, "~/map", latched)
        self._mesh = self.create_publisher(Marker, "~/mesh", latched)
        self._objects = ObjectTopics(self, self.map_frame)

        self._stamp: int | None = None  # of the last pose
        self._frames = 0  # at the last look at the health
        self._unplaced: deque[sigmaslam.Estimate] = deque(maxlen=10)
        self._failure = ""

    def start(self, decoder: sigmaslam.RosDecoder) -> Mapping[str, Handler]:
        self._rig = decoder.rig
        self._restart(self._loads_at_start)
        self._body = decoder.body_frame or self.base_frame
        variance = RATE_VARIANCE if self.imu else messages.UNKNOWN_VARIANCE
        self._in_map = messages.OdometryWriter(self.map_frame, self._body, variance, False)
        self._in_odom = messages.OdometryWriter(self._odom_frame, self._body, variance, True)
        self.run_beside(partial(self._publish_poses, decoder))
        self.run_beside(self._publish_maps)
        self._serve()

        def on_image(camera: int, data: bytes) -> None:
            self._slam.add_image(camera, *decoder.image(camera, data))

        def on_detections(data: bytes) -> None:
            boxes = self.boxes(decoder, data)
            self._slam.add_detections(boxes.stamp, boxes.detections)

        return {
            self.imu: self._on_imu,
            self.depth: lambda data: self._slam.add_depth(*decoder.depth(data)),
            self.detections: on_detections,
            **{topic: partial(on_image, number) for number, topic in enumerate(self.cameras)},
        }

    def health(self) -> tuple[str, dict[str, float], dict[str, int]]:
        now = self._slam.diagnostics()
        problem = "" if now.status == sigmaslam.Status.TRACKING else now.status.name.lower()
        if now.frames == self._frames:
            problem = "no frame in the last second"
        self._frames = now.frames
        figures = {name: getattr(now, name) for name in FIGURES}
        return self._failure or problem, figures, {name: getattr(now, name) for name in TROUBLES}

    def _restart(self, loads: bool) -> None:
        start = {
            "map": self._map_file(),
            "localise_only": self.get_parameter("localise_only").value,
        }
        config = self.config(**start) if loads else self.config()
        self._slam = sigmaslam.LiveSlam(self._rig, config, self._limits)
        self._failure = ""
        self._unplaced = deque(maxlen=self._unplaced.maxlen)

    def _map_file(self) -> str:
        return os.path.abspath(os.path.expanduser(str(self.get_parameter("map_file").value)))

    def _on_imu(self, data: bytes) -> None:
        slam = self._slam
        sample = sigmaslam.RosDecoder.imu(data)
        slam.add(sample)
        if self._owns_odom and self._imu_odometry.get_subscription_count():
            estimate = slam.predict()
            if estimate and estimate.stamp == sample.stamp:
                self._imu_odometry.publish(self._in_odom(estimate))

    def _publish_poses(self, decoder: sigmaslam.RosDecoder) -> None:
        associated_at = 0
        while not self.stopping.is_set():
            slam = self._slam
            try:
                estimate = slam.next_estimate(POLL)
            except (sigmaslam.InputError, RuntimeError) as error:
                self._failure = f"tracking has stopped until a reset or a load: {error}"
                self.get_logger().error(self._failure, throttle_duration_sec=5)
                self.stopping.wait(POLL)
                continue
            if estimate is None:
                continue
            if estimate.has_pose:
                self._stamp = estimate.stamp
                self._odometry.publish(self._in_map(estimate))
            if transforms := self._transforms(decoder, estimate):
                self._tf.publish(TFMessage(transforms=transforms))
            if self._objects.wants_associations():
                associations = slam.associations()
                if associations.stamp not in (associated_at, 0):
                    associated_at = associations.stamp
                    self._objects.publish_associations(associations.stamp, associations)

    def _transforms(
        self, decoder: sigmaslam.RosDecoder, estimate: sigmaslam.Estimate
    ) -> list[object]:
        """REP 105: map -> odom takes up the jumps, and odom -> the body is smooth."""
        links = []
        odom, stamp = self._odom_frame, estimate.stamp
        if self._owns_odom and (
            estimate.has_pose or estimate.status == sigmaslam.Status.RELOCALISING
        ):
            links.append(messages.transform(odom, self._body, stamp, estimate.odom_from_body))
        unplaced = self._unplaced
        if estimate.has_pose:
            unplaced.appendleft(estimate)
        # Another odometry's transform for the newest frame may not have come yet.
        for known in list(unplaced):
            smooth = (
                known.odom_from_body if self._owns_odom else decoder.body_pose(odom, known.stamp)
            )
            if smooth is not None:
                map_from_odom = known.world_from_body @ smooth.inverse()
                links.append(messages.transform(self.map_frame, odom, stamp, map_from_odom))
                while unplaced.pop() is not known:
                    pass
                break
        return links

    def _publish_maps(self) -> None:
        os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), max(NICENESS, os.nice(0)))
        while not self.stopping.wait(self._map_period):
            slam, stamp = self._slam, self._stamp
            if stamp is None:
                continue
            head = messages.header(self.map_frame, stamp)
            self._objects.publish_objects(stamp, slam.objects())
            if self._path.get_subscription_count():
                self._path.publish(messages.path(head, slam.trajectory()))
            if not slam.has_dense_map:
                continue
            dense = slam.map()
            if self._grid.get_subscription_count() and (grid := dense.floor_grid()):
                self._grid.publish(messages.occupancy_grid(head, grid))
            if self._mesh.get_subscription_count():
                self._mesh.publish(messages.mesh_marker(head, dense.mesh(self._mesh_resolution)))

    def _serve(self) -> None:
        """On a node of their own, so that the sensors are still read while a map is written."""
        node = self.side_node("services")

        def offer(name: str, action: Callable[[], None]) -> None:
            def answer(_: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
                try:
                    action()
                    response.success = True
                    response.message = "" if name == "reset" else self._map_file()
                except (sigmaslam.InputError, RuntimeError) as error:
                    response.message = str(error)
                return response

            node.create_service(Trigger, f"{self.get_name()}/{name}", answer)

        offer("save", lambda: self._slam.save(self._map_file()))
        offer("load", lambda: self._restart(loads=True))
        offer("reset", lambda: self._restart(loads=False))
        self.spin_beside(node)


def main() -> int:
    return spin(SlamNode)


if __name__ == "__main__":
    sys.exit(main())
