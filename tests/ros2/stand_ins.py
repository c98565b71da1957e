"""tf2_msgs and vision_msgs have no wheels. Importing this puts classes with their fields in their
place. rosbags serialises those as the real ones, and DDS carries the bytes under another type."""

import importlib
import sys
import types

import numpy as np
from rclpy.publisher import Publisher
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from std_msgs.msg import UInt8MultiArray as Carrier

DETECTION = (
    "std_msgs/Header header\nObjectHypothesisWithPose[] results\nBoundingBox{} bbox\nstring id"
)
VISION = {
    "ObjectHypothesis": "string class_id\nfloat64 score",
    "ObjectHypothesisWithPose": "ObjectHypothesis hypothesis\n"
    "geometry_msgs/PoseWithCovariance pose",
    "Point2D": "float64 x\nfloat64 y",
    "Pose2D": "Point2D position\nfloat64 theta",
    "BoundingBox2D": "Pose2D center\nfloat64 size_x\nfloat64 size_y",
    "BoundingBox3D": "geometry_msgs/Pose center\ngeometry_msgs/Vector3 size",
    "Detection2D": DETECTION.format("2D"),
    "Detection3D": DETECTION.format("3D"),
    "Detection2DArray": "std_msgs/Header header\nDetection2D[] detections",
    "Detection3DArray": "std_msgs/Header header\nDetection3D[] detections",
}
STORE = get_typestore(Stores.ROS2_HUMBLE)
for name, text in VISION.items():
    STORE.register(get_types_from_msg(text, f"vision_msgs/msg/{name}"))


def default(node, detail):
    if node == Nodetype.NAME:
        package, _, name = detail.split("/")
        return getattr(importlib.import_module(f"{package}.msg"), name)()
    if node == Nodetype.BASE:
        return "" if detail[0] == "string" else 0.0
    return []


class StandIn(metaclass=type(Carrier)):
    __slots__ = ()
    kind: str

    def __init__(self, **values):
        for name, description in STORE.fielddefs[self.kind][1]:
            setattr(self, name, default(*description))
        for name, value in values.items():
            setattr(self, name, value)

    @classmethod
    def decode(cls, data):
        return STORE.deserialize_cdr(data, cls.kind)


def for_rosbags(kind, message):
    fields = {}
    for name, (node, detail) in STORE.fielddefs[kind][1]:
        value = getattr(message, name)
        if node == Nodetype.NAME:
            value = for_rosbags(detail, value)
        elif node != Nodetype.BASE:
            is_nested = detail[0][0] == Nodetype.NAME
            value = [for_rosbags(detail[0][1], v) for v in value] if is_nested else np.array(value)
        fields[name] = value
    return STORE.types[kind](**fields)


def publish(self, message, real=Publisher.publish):
    if isinstance(message, StandIn):
        message = bytes(STORE.serialize_cdr(for_rosbags(message.kind, message), message.kind))
    real(self, message)


Publisher.publish = publish
for package, names in {"tf2_msgs": ["TFMessage"], "vision_msgs": VISION}.items():
    sys.modules[package] = types.ModuleType(package)
    module = sys.modules[f"{package}.msg"] = types.ModuleType(f"{package}.msg")
    for name in names:
        kind = f"{package}/msg/{name}"
        slots = [field for field, _ in STORE.fielddefs[kind][1]]
        members = {"kind": kind, "__slots__": slots, "__module__": module.__name__}
        setattr(module, name, type(StandIn)(name, (StandIn,), members))
