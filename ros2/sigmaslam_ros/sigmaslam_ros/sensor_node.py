"""What both nodes share: the sensors' topics, finding the rig, and diagnostics."""

import contextlib
import re
import threading
from collections.abc import Callable, Mapping
from typing import Any

import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.clock import Clock, ClockType
from rclpy.executors import ExternalShutdownException, SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, Imu
from tf2_msgs.msg import TFMessage
from vision_msgs.msg import Detection2DArray

import sigmaslam

Handler = Callable[[bytes], None]

IMAGE_QUEUE = 5
IMU_QUEUE = 2000  # so that a busy moment loses no sample
POLL = 0.2  # s between a thread's looks at whether it is to stop


def split(text: str) -> list[str]:
    return [word.strip() for word in text.split(",") if word.strip()]


def is_compressed(topic: str) -> bool:
    return topic.endswith(("/compressed", "/compressedDepth"))


def info_topic(image_topic: str) -> str:
    """The image's sibling, as image_transport has it."""
    return image_topic.rsplit("/", 2 if is_compressed(image_topic) else 1)[0] + "/camera_info"


class SensorNode(Node):
    """Waits until the first messages describe a rig, and then hands the raw ones to handlers."""

    def __init__(self, uses_imu: bool):
        super().__init__("sigmaslam")
        self.cameras = [self.resolve_topic_name(name) for name in split(self.setting("cameras"))]
        if not self.cameras:
            raise sigmaslam.InputError("the parameter `cameras` names no image topic")
        self.imu = self._topic("imu") if uses_imu else ""
        self.depth = self._topic("depth")
        self.detections = self._topic("detections")
        self.map_frame: str = self.setting("map_frame", "map")
        self.base_frame: str = self.setting("base_frame", "base_link")
        self._calibration = split(self.setting("calibration"))
        self._classes = self.setting("classes") or None
        self._config_file = self.setting("config") or None
        self._settings = dict(word.partition("=")[::2] for word in self.setting("set").split())
        sigmaslam.check_config(self.config())

        self.decoder: sigmaslam.RosDecoder | None = None
        self._handlers: Mapping[str, Handler] = {}
        self._first: dict[str, sigmaslam.RosMessage] = {}
        self._static_transforms: set[bytes] = set()
        self._has_settled = False
        self._bad_messages = 0
        self._last_counts: dict[str, int] = {}
        self.stopping = threading.Event()
        self._threads: list[threading.Thread] = []
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 10)

        images = [*self.cameras, *filter(None, [self.depth])]
        for topic in images:
            self._subscribe(CompressedImage if is_compressed(topic) else Image, topic, IMAGE_QUEUE)
        self._infos = [
            self._subscribe(CameraInfo, name, 1) for name in set(map(info_topic, images))
        ]
        if self.imu:
            # For each message rclpy goes through all that its node has, so the IMU gets a bare one.
            self._imu_node = self.side_node("imu")
            self._subscribe(Imu, self.imu, IMU_QUEUE, self._imu_node)
        if self.detections:
            self._subscribe(Detection2DArray, self.detections, IMAGE_QUEUE)
        latched = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self.create_subscription(TFMessage, "/tf_static", self._on_static, latched, raw=True)
        self.create_timer(1, self._tick, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def start(self, decoder: sigmaslam.RosDecoder) -> Mapping[str, Handler]:
        """Called once the rig is known. Gives the handler of each topic."""
        raise NotImplementedError

    def health(self) -> tuple[str, dict[str, float], dict[str, int]]:
        """What is wrong now, if anything; figures; and counts of things that should not happen."""
        raise NotImplementedError

    def setting(self, name: str, default: Any = "") -> Any:
        return self.declare_parameter(name, default).value

    def config(self, **more: Any) -> sigmaslam.Config:
        topics = {
            "input.cameras": ",".join(self.cameras),
            "input.imu": self.imu or "none",
            "input.depth": self.depth or "none",
            "input.detections": "none",  # the rig does not wait for a detector
            "input.body_frame": self.base_frame,
        }
        return sigmaslam.Config({**self._settings, **topics}, file=self._config_file, **more)

    def side_node(self, job: str) -> Node:
        return rclpy.create_node(
            f"{self.get_name()}_{job}",
            namespace=self.get_namespace(),
            use_global_arguments=False,
            enable_rosout=False,
            start_parameter_services=False,
        )

    def spin_beside(self, node: Node) -> None:
        executor = SingleThreadedExecutor()
        executor.add_node(node)

        def work() -> None:
            while not self.stopping.is_set():
                executor.spin_once(POLL)

        self.run_beside(work)

    def run_beside(self, work: Callable[[], None]) -> None:
        """On a thread of its own. It must end once `stopping` is set."""

        def until_shutdown() -> None:
            try:
                work()
            except Exception:
                # Ctrl-C takes the context away from under whatever is using it.
                if rclpy.ok():
                    raise

        self._threads.append(threading.Thread(target=until_shutdown))
        self._threads[-1].start()

    def spin(self) -> None:
        if self.imu:
            self.spin_beside(self._imu_node)
        rclpy.spin(self)

    def destroy_node(self) -> None:
        self.stopping.set()
        for thread in self._threads:
            thread.join()
        super().destroy_node()

    def follow_tf(self) -> None:
        """From now on the decoder knows the moving transforms too."""
        self._subscribe(TFMessage, "/tf", 100)

    def boxes(self, decoder: sigmaslam.RosDecoder, data: bytes) -> sigmaslam.StampedDetections:
        boxes = decoder.detections(data)
        for fault in boxes.faults:
            self.note_bad_message(self.detections, fault)
        return boxes

    def note_bad_message(self, topic: str, cause: object) -> None:
        self._bad_messages += 1
        self.get_logger().warning(f"{topic}: {cause}", throttle_duration_sec=5)

    def _topic(self, parameter: str) -> str:
        name = self.setting(parameter)
        return self.resolve_topic_name(name) if name else ""

    def _subscribe(self, kind: type, topic: str, depth: int, node: Node | None = None) -> Any:
        type_name = f"{kind.__module__.split('.')[0]}/msg/{kind.__name__}"
        sensor_data = QoSProfile(depth=depth, reliability=ReliabilityPolicy.BEST_EFFORT)
        return (node or self).create_subscription(
            kind,
            topic,
            lambda data: self._on_message(topic, type_name, data),
            sensor_data,
            raw=True,
        )

    def _on_message(self, topic: str, type_name: str, data: bytes) -> None:
        try:
            if self.decoder is None:
                self._first[topic] = sigmaslam.RosMessage(topic, type_name, data)
            elif handler := self._handlers.get(topic):
                handler(data)
        except sigmaslam.InputError as error:
            self.note_bad_message(topic, error)

    def _on_static(self, data: bytes) -> None:
        if self.decoder is None:
            self._static_transforms.add(data)
        else:
            self._on_message("/tf_static", "", data)

    def _find_rig(self) -> str:
        """Starts if it can, and else says what it waits for."""
        wanted = filter(None, [*self.cameras, self.depth, self.imu])
        if missing := [topic for topic in wanted if topic not in self._first]:
            return f"waiting for messages on {', '.join(missing)}"
        if not self._has_settled:
            self._has_settled = True
            return "waiting a second for CameraInfo and /tf_static"
        messages = list(self._first.values()) + [
            sigmaslam.RosMessage("/tf_static", "tf2_msgs/msg/TFMessage", data)
            for data in sorted(self._static_transforms)
        ]
        try:
            decoder = sigmaslam.RosDecoder(
                messages, self._calibration, self._classes, self.config()
            )
            if self.imu and decoder.rig.imu is None:
                return f"neither /tf_static nor the parameter `calibration` places {self.imu}"
            self._handlers = {
                "/tf": lambda data: decoder.add_transforms(data, is_static=False),
                "/tf_static": lambda data: decoder.add_transforms(data, is_static=True),
                **self.start(decoder),
            }
        except sigmaslam.InputError as error:
            return re.sub("--calib( FILE)?", "the parameter `calibration`", str(error))
        self.decoder = decoder
        self._first.clear()
        for subscription in self._infos:
            self.destroy_subscription(subscription)
        for warning in decoder.warnings:
            self.get_logger().warning(warning)
        self.get_logger().info(f"started; the body is {decoder.body_frame or self.base_frame}")
        return ""

    def _tick(self) -> None:
        status = DiagnosticStatus(name=self.get_name(), hardware_id="none")
        if self.decoder is None and (problem := self._find_rig()):
            self.get_logger().warning(problem, throttle_duration_sec=5)
        else:
            problem, figures, counts = self.health()
            counts["bad_messages"] = self._bad_messages
            news = [
                f"{count - self._last_counts.get(name, 0)} {name.replace('_', ' ')}"
                for name, count in counts.items()
                if count > self._last_counts.get(name, 0)
            ]
            self._last_counts = counts
            problem = ", ".join(filter(None, [problem, *news]))
            values = {**figures, **counts}
            status.values = [KeyValue(key=name, value=str(values[name])) for name in values]
        status.level = DiagnosticStatus.WARN if problem else DiagnosticStatus.OK
        status.message = problem or "running"
        report = DiagnosticArray(status=[status])
        report.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics.publish(report)


def spin(make_node: Callable[[], SensorNode]) -> int:
    rclpy.init()
    try:
        node = make_node()
    except sigmaslam.InputError as error:
        rclpy.logging.get_logger("sigmaslam").fatal(str(error))
        return 2
    try:
        with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
            node.spin()
    finally:
        node.destroy_node()
        rclpy.try_shutdown()
    return 0
