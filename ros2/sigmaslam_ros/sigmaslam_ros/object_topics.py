"""Publishes the objects, their markers and the association probabilities."""

import numpy as np
from rclpy.node import Node
from std_msgs.msg import ColorRGBA, Header
from vision_msgs.msg import (
    Detection2D,
    Detection2DArray,
    Detection3D,
    Detection3DArray,
    ObjectHypothesisWithPose,
)
from visualization_msgs.msg import Marker, MarkerArray

import sigmaslam

from . import messages

SIGMAS = 3  # of a position's ellipsoid


def hypothesis(name: str, score: float) -> ObjectHypothesisWithPose:
    result = ObjectHypothesisWithPose()
    result.hypothesis.class_id, result.hypothesis.score = name, score
    return result


def detection_3d(head: Header, item: sigmaslam.Object) -> Detection3D:
    message = Detection3D(header=head, id=str(item.id))
    message.bbox.center, message.bbox.size = messages.pose(item.pose), messages.vector(item.size)
    classes = item.class_probabilities or {item.class_name: 1.0}
    for name in sorted(classes, key=lambda name: -classes[name]):
        result = hypothesis(name, classes[name] * item.existence)
        result.pose.pose = message.bbox.center
        result.pose.covariance.reshape(6, 6)[:3, :3] = item.covariance
        result.pose.covariance[21::7] = messages.UNKNOWN_VARIANCE
        message.results.append(result)
    return message


def detection_2d(head: Header, box: sigmaslam.Associations.Box) -> Detection2D:
    x1, y1, x2, y2 = box.detection.box.tolist()
    message = Detection2D(header=head)
    centre = message.bbox.center.position
    centre.x, centre.y = (x1 + x2) / 2, (y1 + y2) / 2
    message.bbox.size_x, message.bbox.size_y = x2 - x1, y2 - y1
    likeliest_first = sorted(box.probabilities.items(), key=lambda entry: -entry[1])
    message.results = [hypothesis(str(number), score) for number, score in likeliest_first]
    return message


def markers(head: Header, item: sigmaslam.Object) -> list[Marker]:
    spread = item.uncertainty
    parts = [
        ("box", Marker.CUBE, item.pose, item.size, (0.3, 0.9, 1.0, 0.35)),
        ("sigma", Marker.SPHERE, spread.pose, 2 * SIGMAS * spread.sigmas, (0.9, 0.2, 0.3, 0.8)),
        ("class", Marker.TEXT_VIEW_FACING, item.pose, np.full(3, 0.15), (1.0, 1.0, 1.0, 1.0)),
    ]
    return [
        Marker(
            header=head,
            ns=name,
            id=item.id % 2**31,
            type=kind,
            pose=messages.pose(place),
            scale=messages.vector(np.maximum(size, 1e-3)),
            color=ColorRGBA(r=r, g=g, b=b, a=a),
            text=item.class_name if name == "class" else "",
        )
        for name, kind, place, size, (r, g, b, a) in parts
    ]


class ObjectTopics:
    def __init__(self, node: Node, map_frame: str):
        self._frame = map_frame
        self._objects = node.create_publisher(Detection3DArray, "~/objects", 1)
        self._markers = node.create_publisher(MarkerArray, "~/object_markers", 1)
        self._associations = node.create_publisher(Detection2DArray, "~/associations", 10)

    def publish_objects(self, stamp: int, objects: list[sigmaslam.Object]) -> None:
        head = messages.header(self._frame, stamp)
        if self._objects.get_subscription_count():
            detections = [detection_3d(head, item) for item in objects]
            self._objects.publish(Detection3DArray(header=head, detections=detections))
        if self._markers.get_subscription_count():
            shown = [marker for item in objects for marker in markers(head, item)]
            clearing = Marker(header=head, action=Marker.DELETEALL)
            self._markers.publish(MarkerArray(markers=[clearing, *shown]))

    def wants_associations(self) -> bool:
        return bool(self._associations.get_subscription_count())

    def publish_associations(self, stamp: int, associations: sigmaslam.Associations) -> None:
        head = messages.header("", stamp)
        boxes = [detection_2d(head, box) for box in associations.boxes]
        self._associations.publish(Detection2DArray(header=head, detections=boxes))
