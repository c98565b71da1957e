"""The object mapper alone, behind another system's tf."""

import sys
from collections import deque
from collections.abc import Mapping
from functools import partial

import sigmaslam

from .object_topics import ObjectTopics
from .sensor_node import Handler, SensorNode, spin

PAIRING = 20_000_000  # ns between the stamps of one frame's messages
CLOCK_JUMP = 2_000_000_000  # ns backward
IMAGES_KEPT = 30  # of each topic, for boxes and transforms that come after them
BOXES_KEPT = 10


class ObjectNode(SensorNode):
    """Keeps the recent images undecoded, and decodes only those that the detector saw."""

    def __init__(self) -> None:
        super().__init__(uses_imu=False)
        if not self.detections:
            raise sigmaslam.InputError("the parameter `detections` names no topic")
        self.follow_tf()
        self._topics = ObjectTopics(self, self.map_frame)
        self._images: dict[str, deque[tuple[int, bytes]]] = {
            topic: deque(maxlen=IMAGES_KEPT) for topic in filter(None, [*self.cameras, self.depth])
        }
        self._boxes: deque[sigmaslam.StampedDetections] = deque(maxlen=BOXES_KEPT)
        self._stamp = 0  # of the last frame
        self._shift = 0  # makes stamps rise across a jump of the clock
        self._frames = self._received = 0
        self._lack = "waiting for detections"

    def start(self, decoder: sigmaslam.RosDecoder) -> Mapping[str, Handler]:
        self._depth = sigmaslam.DepthEstimator(decoder.rig, self.config())
        self._mapper = sigmaslam.ObjectMapper(decoder.rig, self.config())
        self.create_timer(
            1, lambda: self._topics.publish_objects(self._stamp, self._mapper.objects())
        )

        def on_image(topic: str, data: bytes) -> None:
            self._images[topic].append((decoder.stamp(data), data))
            self._map_newest(decoder)

        def on_detections(data: bytes) -> None:
            self._boxes.append(self.boxes(decoder, data))
            self._received += 1
            self._map_newest(decoder)

        return {self.detections: on_detections} | {t: partial(on_image, t) for t in self._images}

    def health(self) -> tuple[str, dict[str, float], dict[str, int]]:
        unused = self._received - self._frames - len(self._boxes)
        return self._lack, {"frames": self._frames}, {"unused_detections": unused}

    def _nearest(self, topic: str, stamp: int) -> bytes | None:
        offers = [(abs(own - stamp), data) for own, data in self._images[topic]]
        distance, data = min(offers, default=(PAIRING + 1, b""))
        return data if distance <= PAIRING else None

    def _map_newest(self, decoder: sigmaslam.RosDecoder) -> None:
        """Maps the newest boxes that have their images and their pose, and forgets older ones."""
        for boxes in reversed(list(self._boxes)):
            found = {topic: self._nearest(topic, boxes.stamp) for topic in self._images}
            images = {topic: data for topic, data in found.items() if data is not None}
            pose = decoder.body_pose(self.map_frame, boxes.stamp + decoder.rig.time_offset)
            if pose is not None and len(images) == len(found):
                while self._boxes.popleft() is not boxes:
                    pass
                self._lack = ""
                self._map(decoder, boxes, images, pose)
                return
        if len(self._boxes) == BOXES_KEPT:
            self._lack = (
                f"the boxes' stamps match no images, or no transform from {self.map_frame} to "
                f"{decoder.body_frame}"
            )

    def _map(
        self,
        decoder: sigmaslam.RosDecoder,
        boxes: sigmaslam.StampedDetections,
        images: dict[str, bytes],
        world_from_body: sigmaslam.Pose,
    ) -> None:
        if boxes.stamp < self._stamp - CLOCK_JUMP:
            self._shift += self._stamp + CLOCK_JUMP - boxes.stamp
        elif boxes.stamp <= self._stamp:
            return
        self._stamp = boxes.stamp
        pictures = [decoder.image(i, images[topic])[1] for i, topic in enumerate(self.cameras)]
        sensed = decoder.depth(images[self.depth])[1] if self.depth else None
        depth = self._depth.estimate(sigmaslam.Frame(boxes.stamp + self._shift, pictures, sensed))
        associations = self._mapper.add(boxes.detections, depth, world_from_body, None, pictures[0])
        self._frames += 1
        if self._topics.wants_associations():
            self._topics.publish_associations(boxes.stamp, associations)


def main() -> int:
    return spin(ObjectNode)


if __name__ == "__main__":
    sys.exit(main())
