"""Plays a recording to a node in another process, as a robot's drivers would, and listens."""

import array
import contextlib
import itertools
import os
import signal
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

import rclpy
import stand_ins
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, Imu
from sigmaslam_ros import messages
from std_srvs.srv import Trigger

import sigmaslam

TFMessage = sys.modules["tf2_msgs.msg"].TFMessage
vision = sys.modules["vision_msgs.msg"]
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
PATIENCE = 300  # s


def image_message(head, pixels):
    encoding = "32FC1" if pixels.dtype == "f4" else "rgb8" if pixels.ndim == 3 else "mono8"
    height, width = pixels.shape[:2]
    message = Image(header=head, height=height, width=width, encoding=encoding)
    message.step, message.data = pixels.strides[0], array.array("B", pixels.tobytes())
    return message


def info_message(head, camera):
    lens = camera.intrinsics
    message = CameraInfo(header=head, height=lens.height, width=lens.width)
    message.distortion_model, message.d = "rational_polynomial", camera.coefficients
    message.k = [lens.fx, 0.0, lens.cx, 0.0, lens.fy, lens.cy, 0.0, 0.0, 1.0]
    return message


def detection_message(detection):
    x1, y1, x2, y2 = detection.box
    message = vision.Detection2D(results=[vision.ObjectHypothesisWithPose()])
    best, box = message.results[0].hypothesis, message.bbox
    best.class_id, best.score = detection.class_name, detection.score
    box.center.position.x, box.center.position.y = (x1 + x2) / 2, (y1 + y2) / 2
    box.size_x, box.size_y = x2 - x1, y2 - y1
    return message


FORMATS = {".jpg": "jpeg", ".png": "png"}


class Robot:
    """With `as_files` it sends an EuRoC folder's own files, and no calibration."""

    def __init__(self, executable, parameters, folder, as_files=False):
        folder = Path(folder)
        boxes = folder / "detections.json"
        self.open = lambda: sigmaslam.Recording(
            folder, detections=boxes if boxes.exists() else None
        )
        self.folder, self.as_files, self.rig = folder, as_files, self.open().rig
        pictures = folder.glob("**/cam*/data/*") if as_files else []
        self.files = {(file.parts[-3], file.stem): file for file in pictures}
        launch = f"import stand_ins, sys, sigmaslam_ros.{executable} as n; sys.exit(n.main())"
        words = [word for key, value in parameters.items() for word in ("-p", f"{key}:={value}")]
        self.process = subprocess.Popen([sys.executable, "-c", launch, "--ros-args", *words])
        rclpy.init()
        self.node = rclpy.create_node("robot")
        self.heard = defaultdict(list)
        self.publishers = {}
        self.listen(DiagnosticArray, "/diagnostics")

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        self.process.send_signal(signal.SIGINT)
        try:
            assert self.process.wait(PATIENCE) == 0 or failure
        finally:
            self.process.kill()

    def listen(self, kind, topic):
        is_raw = issubclass(kind, stand_ins.StandIn)
        self.node.create_subscription(
            kind,
            topic if topic.startswith("/") else f"/sigmaslam/{topic}",
            lambda message: self.heard[topic].append(kind.decode(message) if is_raw else message),
            1000,
            raw=is_raw,
        )

    def send(self, topic, message, qos=qos_profile_sensor_data):
        if topic not in self.publishers:
            self.publishers[topic] = self.node.create_publisher(type(message), topic, qos)
        self.publishers[topic].publish(message)

    def wait(self, is_done, seconds=PATIENCE):
        end = time.monotonic() + seconds
        while not is_done() and time.monotonic() < end:
            assert self.process.poll() is None, "the node has ended"
            rclpy.spin_once(self.node, timeout_sec=min(0.05, max(0, end - time.monotonic())))
        return is_done()

    @property
    def status(self):
        return self.heard["/diagnostics"][-1].status[0] if self.heard["/diagnostics"] else None

    @property
    def figures(self):
        return {item.key: float(item.value) for item in self.status.values} if self.status else {}

    @property
    def cpu_seconds(self):
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def is_idle(self):
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):  # a thread has just ended
            threads = Path(f"/proc/{self.process.pid}/task").glob("*/stat")
            return all(") R " not in thread.read_text() for thread in threads)
        return False

    def let_rest(self, _frame):
        """On a busy machine the node would rightly put off its maps and its loop search."""
        self.wait(self.is_idle, 5)

    def call(self, service):
        client = self.node.create_client(Trigger, f"/sigmaslam/{service}")
        assert client.wait_for_service(PATIENCE)
        answer = client.call_async(Trigger.Request())
        assert self.wait(answer.done)
        return answer.result()

    def send_static_transforms(self):
        places = {f"cam{i}": camera.body_from_camera for i, camera in enumerate(self.rig.cameras)}
        if self.rig.imu:
            places["imu"] = self.rig.imu.body_from_imu
        links = [messages.transform("base_link", name, 0, pose) for name, pose in places.items()]
        self.send("/tf_static", TFMessage(transforms=links), LATCHED)

    def send_sample(self, sample):
        message = Imu(header=messages.header("imu", sample.stamp))
        message.angular_velocity = messages.vector(sample.gyro)
        message.linear_acceleration = messages.vector(sample.accel)
        self.send("/imu", message)

    def send_frame(self, frame):
        for number, pixels in enumerate(frame.images):
            name = f"cam{number}"
            head = messages.header(name, frame.stamp)
            if self.as_files:
                file = self.files[name, str(frame.stamp)]
                data = array.array("B", file.read_bytes())
                self.send(
                    f"/{name}/image/compressed",
                    CompressedImage(header=head, format=FORMATS[file.suffix], data=data),
                )
            else:
                self.send(f"/{name}/image", image_message(head, pixels))
                self.send(f"/{name}/camera_info", info_message(head, self.rig.cameras[number]))
        if frame.depth is not None:
            self.send(
                "/cam0/depth", image_message(messages.header("cam0", frame.stamp), frame.depth)
            )
        if frame.detections is not None:
            boxes = [detection_message(detection) for detection in frame.detections]
            self.send(
                "/boxes",
                vision.Detection2DArray(
                    header=messages.header("cam0", frame.stamp), detections=boxes
                ),
            )

    def introduce(self, is_done=None):
        """Repeats the first messages until the node has found its rig."""
        steps = list(itertools.islice(self.open(), 2))
        for _ in range(PATIENCE):
            if self.rig.imu:
                self.send_sample(next(sample for samples, _ in steps for sample in samples))
            self.send_frame(steps[0][1])
            if self.wait(is_done or (lambda: self.figures), 0.5):
                return
        raise AssertionError(f"the node did not start: {self.status}")

    def play(self, answers, before_frame=lambda frame: None):
        """In real time, but it waits for a node that is two frames behind: the machine may be busy.
        `answers` is the topic that shows how far the node is."""
        heard, stamps = self.heard[answers], []
        heard.clear()

        lead = None  # of the machine's clock over the recording's, s

        def wait_until(stamp):
            nonlocal lead
            now = time.monotonic() - stamp / 1e9
            lead = now if lead is None else max(lead, now - 0.02)
            self.wait(lambda: False, lead - now)

        for samples, frame in self.open():
            for sample in samples:
                wait_until(sample.stamp)
                self.send_sample(sample)
            wait_until(frame.stamp)
            before_frame(frame)
            self.send_frame(frame)
            stamps.append(frame.stamp)
            if len(stamps) > 2 and heard:
                self.wait(lambda: stamp_of(heard[-1]) >= stamps[-3], 1)
        self.wait(lambda: heard and stamp_of(heard[-1]) >= stamps[-2], 5)
        return stamps


def stamp_of(message):
    return message.header.stamp.sec * 10**9 + message.header.stamp.nanosec


def pose_of(position, turn):
    return sigmaslam.Pose((position.x, position.y, position.z), (turn.x, turn.y, turn.z, turn.w))
