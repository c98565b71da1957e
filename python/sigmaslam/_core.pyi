# Made by tools/make_stubs.py.
from collections.abc import Mapping, Sequence
import enum
import os
from typing import Annotated, Any, overload

import numpy
import numpy.typing
from numpy.typing import NDArray


class InputError(ValueError):
    """Something that the caller gave is wrong. The message names the cause."""

class Config:
    """
    `settings` are options by the keys that `sigmaslam options` lists, and win over the YAML `file`.

    `threads` 0 is one for each core. `map` is a map.sigmap to start from.
    """

    def __init__(self, settings: dict[str, object] = {}, *, file: str | os.PathLike[str] | None = None, threads: int = 0, map: str | os.PathLike[str] | None = None, localise_only: bool = False) -> None: ...

def check_config(config: Config) -> None:
    """Raises InputError for an option that is unknown or out of range."""

class Pose:
    """
    Named a_from_b: it takes a point in frame b to frame a. `@` chains two.
    """

    def __init__(self, position: numpy.typing.ArrayLike = (0, 0, 0), orientation: numpy.typing.ArrayLike = (0, 0, 0, 1)) -> None: ...

    @property
    def position(self) -> numpy.typing.NDArray[numpy.float64]: ...

    @position.setter
    def position(self, arg: numpy.typing.ArrayLike, /) -> None: ...

    @property
    def orientation(self) -> numpy.typing.NDArray[numpy.float64]:
        """A Hamilton quaternion: x, y, z, w."""

    @orientation.setter
    def orientation(self, arg: numpy.typing.ArrayLike, /) -> None: ...

    @property
    def rotation(self) -> numpy.typing.NDArray[numpy.float64]:
        """The orientation as a 3x3 matrix."""

    def inverse(self) -> Pose:
        """b_from_a."""

    def __matmul__(self, arg: Pose, /) -> Pose: ...

    def __repr__(self) -> str: ...

class Trajectory:
    """World from body over time. Each array has a row for each pose."""

    def __len__(self) -> int: ...

    @property
    def stamps(self) -> Annotated[NDArray[numpy.int64], dict(shape=(None,), writable=False)]: ...

    @property
    def positions(self) -> Annotated[NDArray[numpy.float64], dict(shape=(None, 3), writable=False)]: ...

    @property
    def orientations(self) -> Annotated[NDArray[numpy.float64], dict(shape=(None, 4), writable=False)]: ...

class Status(enum.Enum):
    INITIALISING = 0

    TRACKING = 1

    IMU_ONLY = 2

    LOST = 3

    RELOCALISING = 4

class Estimate:
    """Where the body is. The poses mean nothing unless `has_pose`."""

    @property
    def stamp(self) -> int: ...

    @property
    def status(self) -> Status: ...

    @property
    def has_pose(self) -> bool: ...

    @property
    def world_from_body(self) -> Pose: ...

    @property
    def covariance(self) -> numpy.typing.NDArray[numpy.float64]:
        """6x6, of position and then rotation, along the world's axes."""

    @property
    def odom_from_body(self) -> Pose:
        """In a frame that drifts but never jumps."""

    @property
    def velocity(self) -> numpy.typing.NDArray[numpy.float64]:
        """Along the body's axes."""

    @property
    def velocity_covariance(self) -> numpy.typing.NDArray[numpy.float64]: ...

    @property
    def angular_velocity(self) -> numpy.typing.NDArray[numpy.float64]:
        """Along the body's axes; zero without an IMU."""

class Pinhole:
    """
    x is right, y down, z forward. Pixel (0, 0) is the centre of the first pixel.
    """

    def __init__(self, width: int, height: int, fx: float, fy: float, cx: float, cy: float) -> None: ...

    @property
    def width(self) -> int: ...

    @width.setter
    def width(self, arg: int, /) -> None: ...

    @property
    def height(self) -> int: ...

    @height.setter
    def height(self, arg: int, /) -> None: ...

    @property
    def fx(self) -> float: ...

    @fx.setter
    def fx(self, arg: float, /) -> None: ...

    @property
    def fy(self) -> float: ...

    @fy.setter
    def fy(self, arg: float, /) -> None: ...

    @property
    def cx(self) -> float: ...

    @cx.setter
    def cx(self, arg: float, /) -> None: ...

    @property
    def cy(self) -> float: ...

    @cy.setter
    def cy(self, arg: float, /) -> None: ...

class Lens(enum.Enum):
    """Each with its coefficients in order. Those left out are zero."""

    RADIAL_TANGENTIAL = 0
    """k1 k2 p1 p2 k3 k4 k5 k6, as in OpenCV"""

    EQUIDISTANT = 1
    """k1 k2 k3 k4"""

    DOUBLE_SPHERE = 2
    """xi alpha"""

    EXTENDED_UNIFIED = 3
    """alpha beta"""

    OMNIDIRECTIONAL = 4
    """xi k1 k2 p1 p2"""

class Camera:
    """A lens in front of a pinhole, and its place on the body."""

    def __init__(self, intrinsics: Pinhole, lens: Lens = Lens.RADIAL_TANGENTIAL, coefficients: Sequence[float] = [], body_from_camera: Pose = ...) -> None: ...

    @property
    def intrinsics(self) -> Pinhole: ...

    @intrinsics.setter
    def intrinsics(self, arg: Pinhole, /) -> None: ...

    @property
    def lens(self) -> Lens: ...

    @lens.setter
    def lens(self, arg: Lens, /) -> None: ...

    @property
    def coefficients(self) -> list[float]: ...

    @coefficients.setter
    def coefficients(self, arg: Sequence[float], /) -> None: ...

    @property
    def body_from_camera(self) -> Pose: ...

    @body_from_camera.setter
    def body_from_camera(self, arg: Pose, /) -> None: ...

    @property
    def mask(self) -> numpy.typing.NDArray[Any] | None:
        """0 where the camera sees the robot."""

    @mask.setter
    def mask(self, value: numpy.typing.NDArray[Any] | None) -> None: ...

class Imu:
    """
    The noise is in continuous-time densities. The defaults suit a consumer MEMS part.
    """

    def __init__(self, body_from_imu: Pose = ..., gyro_noise: float = 0.0002, accel_noise: float = 0.002, gyro_walk: float = 2e-05, accel_walk: float = 0.003) -> None: ...

    @property
    def body_from_imu(self) -> Pose: ...

    @body_from_imu.setter
    def body_from_imu(self, arg: Pose, /) -> None: ...

    @property
    def gyro_noise(self) -> float: ...

    @gyro_noise.setter
    def gyro_noise(self, arg: float, /) -> None: ...

    @property
    def accel_noise(self) -> float: ...

    @accel_noise.setter
    def accel_noise(self, arg: float, /) -> None: ...

    @property
    def gyro_walk(self) -> float: ...

    @gyro_walk.setter
    def gyro_walk(self, arg: float, /) -> None: ...

    @property
    def accel_walk(self) -> float: ...

    @accel_walk.setter
    def accel_walk(self, arg: float, /) -> None: ...

class Rig:
    """
    The sensors on one rigid body. All cameras take their pictures together.
    """

    def __init__(self, cameras: Sequence[Camera], imu: Imu | None = None, has_depth: bool = False, time_offset: int = 0) -> None: ...

    @property
    def cameras(self) -> list[Camera]: ...

    @property
    def imu(self) -> Imu | None: ...

    @property
    def has_depth(self) -> bool:
        """Each frame has a depth image, registered to the first camera."""

    @has_depth.setter
    def has_depth(self, arg: bool, /) -> None: ...

    @property
    def time_offset(self) -> int:
        """A picture stamped t was taken at t + time_offset on the IMU's clock."""

    @time_offset.setter
    def time_offset(self, arg: int, /) -> None: ...

def read_rig(files: Sequence[str | os.PathLike[str]]) -> Rig:
    """From calibration files, in any format that `--calib` reads."""

class ImuSample:
    """In the IMU's frame. At rest `accel` points up."""

    def __init__(self, stamp: int, gyro: numpy.typing.ArrayLike, accel: numpy.typing.ArrayLike) -> None: ...

    @property
    def stamp(self) -> int: ...

    @stamp.setter
    def stamp(self, arg: int, /) -> None: ...

    @property
    def gyro(self) -> numpy.typing.NDArray[numpy.float64]: ...

    @gyro.setter
    def gyro(self, arg: numpy.typing.ArrayLike, /) -> None: ...

    @property
    def accel(self) -> numpy.typing.NDArray[numpy.float64]: ...

    @accel.setter
    def accel(self, arg: numpy.typing.ArrayLike, /) -> None: ...

class Detection:
    """A box (x1, y1, x2, y2) in the first camera's picture, as it was taken."""

    def __init__(self, box: numpy.typing.ArrayLike, class_name: str, score: float = 1.0) -> None: ...

    @property
    def box(self) -> numpy.typing.NDArray[numpy.float64]: ...

    @box.setter
    def box(self, arg: numpy.typing.ArrayLike, /) -> None: ...

    @property
    def class_name(self) -> str: ...

    @class_name.setter
    def class_name(self, arg: str, /) -> None: ...

    @property
    def score(self) -> float: ...

    @score.setter
    def score(self, arg: float, /) -> None: ...

    @property
    def class_scores(self) -> dict[str, float]:
        """For the other classes too."""

    @class_scores.setter
    def class_scores(self, arg: Mapping[str, float], /) -> None: ...

    @property
    def embedding(self) -> list[float]:
        """Of one length for all detections."""

    @embedding.setter
    def embedding(self, arg: Sequence[float], /) -> None: ...

    @property
    def mask(self) -> numpy.typing.NDArray[Any] | None:
        """Of any size, and stretched over the box."""

    @mask.setter
    def mask(self, value: numpy.typing.NDArray[Any] | None) -> None: ...

class Frame:
    """
    An image for each camera: uint8, grey or RGB. Depth is uint16 millimetres or float metres.

    A read-only array is used in place, and a writeable one is copied.
    """

    def __init__(self, stamp: int, images: Sequence[numpy.typing.NDArray[Any]], depth: numpy.typing.NDArray[Any] | None = None, detections: Sequence[Detection] | None = None) -> None: ...

    @property
    def stamp(self) -> int: ...

    @stamp.setter
    def stamp(self, arg: int, /) -> None: ...

    @property
    def images(self) -> list[numpy.typing.NDArray[Any]]: ...

    @images.setter
    def images(self, arg: Sequence[numpy.typing.NDArray[Any]], /) -> None: ...

    @property
    def detections(self) -> list[Detection] | None:
        """None if no detector saw this frame."""

    @detections.setter
    def detections(self, value: Sequence[Detection] | None) -> None: ...

    @property
    def depth(self) -> numpy.typing.NDArray[Any] | None:
        """Registered to the first camera; 0 where unknown."""

    @depth.setter
    def depth(self, value: numpy.typing.NDArray[Any] | None) -> None: ...

class DepthImage:
    """
    Depth and its standard deviation, in metres, as an ideal camera on the rig sees them.
    """

    def __init__(self, stamp: int, camera: Pinhole, body_from_camera: Pose, depth: numpy.typing.NDArray[Any], sigma: numpy.typing.NDArray[Any]) -> None: ...

    @property
    def stamp(self) -> int: ...

    @stamp.setter
    def stamp(self, arg: int, /) -> None: ...

    @property
    def camera(self) -> Pinhole: ...

    @camera.setter
    def camera(self, arg: Pinhole, /) -> None: ...

    @property
    def body_from_camera(self) -> Pose: ...

    @body_from_camera.setter
    def body_from_camera(self, arg: Pose, /) -> None: ...

    @property
    def depth(self) -> numpy.typing.NDArray[Any]:
        """Along the optical axis; 0 where unknown."""

    @depth.setter
    def depth(self, arg: numpy.typing.NDArray[Any], /) -> None: ...

    @property
    def sigma(self) -> numpy.typing.NDArray[Any]: ...

    @sigma.setter
    def sigma(self, arg: numpy.typing.NDArray[Any], /) -> None: ...

    @property
    def colour(self) -> numpy.typing.NDArray[Any] | None:
        """RGB."""

    @colour.setter
    def colour(self, value: numpy.typing.NDArray[Any] | None) -> None: ...

class Ellipsoid:
    """A covariance by its own axes."""

    @property
    def pose(self) -> Pose:
        """World from those axes."""

    @property
    def sigmas(self) -> numpy.typing.NDArray[numpy.float64]: ...

class Object:
    """A confirmed object, in the world frame."""

    @property
    def id(self) -> int: ...

    @property
    def class_name(self) -> str:
        """The likeliest class."""

    @property
    def class_probabilities(self) -> dict[str, float]: ...

    @property
    def position(self) -> numpy.typing.NDArray[numpy.float64]: ...

    @property
    def covariance(self) -> numpy.typing.NDArray[numpy.float64]:
        """3x3, of the position."""

    @property
    def size(self) -> numpy.typing.NDArray[numpy.float64]:
        """Full extents."""

    @property
    def axes(self) -> numpy.typing.NDArray[numpy.float64]:
        """3x3; its columns are the directions of `size`."""

    @property
    def pose(self) -> Pose:
        """World from the box."""

    @property
    def uncertainty(self) -> Ellipsoid:
        """Of the position."""

    @property
    def existence(self) -> float:
        """The probability that it is real and still there."""

    @property
    def observations(self) -> int: ...

    @property
    def thumbnail(self) -> numpy.typing.NDArray[Any] | None:
        """RGB."""

    @thumbnail.setter
    def thumbnail(self, value: numpy.typing.NDArray[Any] | None) -> None: ...

class Associations:
    """Which objects the boxes of one frame may show."""

    class Box:
        @property
        def detection(self) -> Detection: ...

        @property
        def probabilities(self) -> dict[int, float]:
            """By object; the rest is 'new or clutter'."""

    @property
    def stamp(self) -> int: ...

    @property
    def boxes(self) -> list[Associations.Box]: ...

class Occupancy(enum.IntEnum):
    UNKNOWN = 0

    FREE = 1

    OCCUPIED = 2

class Mesh:
    """The surface. Triangles are counter-clockwise seen from free space."""

    @property
    def vertices(self) -> Annotated[NDArray[numpy.float32], dict(shape=(None, 3), writable=False)]: ...

    @property
    def colours(self) -> Annotated[NDArray[numpy.uint8], dict(shape=(None, 3), writable=False)]:
        """RGB, for each vertex."""

    @property
    def triangles(self) -> Annotated[NDArray[numpy.uint32], dict(shape=(None, 3), writable=False)]: ...

class FloorGrid:
    """The map from above, along the world's x and y."""

    @property
    def resolution(self) -> float: ...

    @property
    def origin(self) -> numpy.typing.NDArray[numpy.float64]:
        """The outer corner of cell (0, 0), on the floor."""

    @property
    def cells(self) -> Annotated[NDArray[numpy.uint8], dict(shape=(None, None), writable=False)]:
        """Values of Occupancy, by [y, x]."""

class RayStop:
    """Where a ray ended."""

    @property
    def occupancy(self) -> Occupancy:
        """FREE if nothing stopped it."""

    @property
    def distance(self) -> float: ...

class DistanceField:
    """Signed distances to whatever is not known to be free."""

    def at(self, points: Annotated[NDArray[numpy.float64], dict(shape=(None, 3), order='C', device='cpu', writable=False)]) -> tuple[Annotated[NDArray[numpy.float64], dict(shape=(None,), writable=False)], Annotated[NDArray[numpy.float64], dict(shape=(None, 3), writable=False)]]:
        """
        The distances and their gradients, for N x 3 points. NaN outside the region.
        """

class Map:
    """The occupancy map at one moment, in the world frame. It never changes."""

    def occupancy(self, point: numpy.typing.ArrayLike) -> Occupancy:
        """Of one point."""

    def occupancies(self, points: Annotated[NDArray[numpy.float64], dict(shape=(None, 3), order='C', device='cpu', writable=False)]) -> Annotated[NDArray[numpy.uint8], dict(shape=(None,), writable=False)]:
        """Values of Occupancy, for N x 3 points."""

    def box_occupancy(self, low: numpy.typing.ArrayLike, high: numpy.typing.ArrayLike) -> Occupancy:
        """
        OCCUPIED if any voxel that the box touches is, else UNKNOWN if any is, else FREE.
        """

    def sweep_sphere(self, start: numpy.typing.ArrayLike, end: numpy.typing.ArrayLike, radius: float) -> Occupancy:
        """As box_occupancy, for a sphere that moves along a segment."""

    def cast_ray(self, origin: numpy.typing.ArrayLike, direction: numpy.typing.ArrayLike, range: float) -> RayStop:
        """Stops where it enters the first voxel that is not free."""

    def distance_field(self, low: numpy.typing.ArrayLike, high: numpy.typing.ArrayLike, resolution: float) -> DistanceField:
        """Inside a box, whose outside counts as an obstacle."""

    def mesh(self, resolution: float = 0.0) -> Mesh:
        """No finer than `resolution`. It takes about a second for a room."""

    def floor_grid(self, resolution: float = 0.0) -> FloorGrid | None:
        """None until a floor is found. The world's z must point up."""

class SavedMap:
    """What a map.sigmap holds for queries."""

    @property
    def map(self) -> Map: ...

    @property
    def objects(self) -> list[Object]: ...

def read_map(file: str | os.PathLike[str], config: Config = ...) -> SavedMap:
    """Opens a map.sigmap."""

class Result:
    """What a run leaves."""

    @property
    def trajectory(self) -> Trajectory:
        """The final poses."""

    @property
    def causal(self) -> list[Estimate]:
        """Each frame's pose as it was known then, without velocities."""

    @property
    def mesh(self) -> Mesh: ...

    @property
    def floor_grid(self) -> FloorGrid | None: ...

    @property
    def objects(self) -> list[Object]: ...

    @property
    def warnings(self) -> list[str]: ...

    @property
    def summary(self) -> dict[str, Any]:
        """As in summary.json."""

def run(recording: str | os.PathLike[str], out: str | os.PathLike[str] | None = None, *, calibration: Sequence[str | os.PathLike[str]] = [], detections: str | os.PathLike[str] | None = None, classes: str | os.PathLike[str] | None = None, poses: str | os.PathLike[str] | None = None, masks: Sequence[str | os.PathLike[str]] = [], config: Config = ...) -> Result:
    """What `sigmaslam run` does. Without `out` it writes no file."""

def merge(maps: Sequence[str | os.PathLike[str]], out: str | os.PathLike[str], config: Config = ...) -> list[str]:
    """
    What `sigmaslam merge` does. Says how each map was used, and raises if one overlaps no other.
    """

class Recording:
    """
    A folder or a bag. It yields each frame with the IMU samples that come before it.
    """

    def __init__(self, path: str | os.PathLike[str], *, calibration: Sequence[str | os.PathLike[str]] = [], detections: str | os.PathLike[str] | None = None, classes: str | os.PathLike[str] | None = None, config: Config = ...) -> None: ...

    @property
    def rig(self) -> Rig: ...

    def warnings(self) -> list[str]:
        """How it was opened, and what has been passed over so far."""

    def __iter__(self) -> Recording: ...

    def __next__(self) -> tuple[list[ImuSample], Frame]: ...

class Track:
    """A landmark in a picture."""

    @property
    def id(self) -> int: ...

    @property
    def camera(self) -> int: ...

    @property
    def pixel(self) -> numpy.typing.NDArray[numpy.float64]: ...

class Loop:
    """The two positions that a loop joins."""

    @property
    def first(self) -> numpy.typing.NDArray[numpy.float64]: ...

    @property
    def second(self) -> numpy.typing.NDArray[numpy.float64]: ...

class Session:
    """What Slam and LiveSlam share. Any thread may call any method."""

    def predict(self) -> Estimate | None:
        """
        The last estimate, carried on to the newest IMU sample. None without a recent pose.
        """

    @property
    def has_dense_map(self) -> bool:
        """Else map() raises."""

    def map(self) -> Map:
        """The occupancy map as of now."""

    def objects(self) -> list[Object]:
        """The confirmed objects as of now."""

    def associations(self) -> Associations:
        """Of the last frame whose boxes were used."""

    def trajectory(self) -> Trajectory:
        """The tracked frames so far, with the loops closed so far."""

    def loops(self) -> list[Loop]:
        """Those closed so far."""

    def save(self, file: str | os.PathLike[str]) -> None:
        """Writes a map.sigmap."""

    def finish(self, out: str | os.PathLike[str] | None = None) -> Result:
        """
        Makes the final adjustment. With `out` it writes there what `sigmaslam run` does.
        """

class Slam(Session):
    """
    The whole system, for input that can wait. The same input gives the same bytes.
    """

    def __init__(self, rig: Rig, config: Config = ...) -> None: ...

    @overload
    def add(self, sample: ImuSample) -> None:
        """Stamps must rise."""

    @overload
    def add(self, frame: Frame) -> Estimate:
        """A frame comes after the samples up to when it was taken."""

    def tracks(self) -> list[Track]:
        """The landmarks in the last frame if it became a keyframe, else none."""

class LiveLimits:
    """
    How many frames may wait for tracking, and the seconds that one waits for samples and boxes.
    """

    def __init__(self, backlog: int = 4, imu_wait: float = 0.05, detection_wait: float = 0.15) -> None: ...

    @property
    def backlog(self) -> int: ...

    @backlog.setter
    def backlog(self, arg: int, /) -> None: ...

    @property
    def imu_wait(self) -> float: ...

    @imu_wait.setter
    def imu_wait(self, arg: float, /) -> None: ...

    @property
    def detection_wait(self) -> float: ...

    @detection_wait.setter
    def detection_wait(self, arg: float, /) -> None: ...

class Diagnostics:
    """
    Counts since the start, and seconds from picture to pose. docs/live.md explains each.
    """

    @property
    def status(self) -> Status: ...

    @property
    def imu_samples(self) -> int: ...

    @property
    def frames(self) -> int: ...

    @property
    def shed_dense_frames(self) -> int: ...

    @property
    def shed_loop_keyframes(self) -> int: ...

    @property
    def dropped_frames(self) -> int: ...

    @property
    def incomplete_frames(self) -> int: ...

    @property
    def frames_without_imu(self) -> int: ...

    @property
    def late_messages(self) -> int: ...

    @property
    def duplicate_messages(self) -> int: ...

    @property
    def stray_messages(self) -> int: ...

    @property
    def clock_jumps(self) -> int: ...

    @property
    def median_latency(self) -> float: ...

    @property
    def p99_latency(self) -> float: ...

class LiveSlam(Session):
    """
    The whole system, for sensors that do not wait. It tracks on a thread of its own.
    """

    def __init__(self, rig: Rig, config: Config = ..., limits: LiveLimits = ...) -> None: ...

    @overload
    def add(self, sample: ImuSample) -> None:
        """In any order. It never waits."""

    @overload
    def add(self, frame: Frame) -> None: ...

    def add_image(self, camera: int, stamp: int, image: numpy.typing.NDArray[Any]) -> None:
        """A frame's parts are paired by their stamps."""

    def add_depth(self, stamp: int, depth: numpy.typing.NDArray[Any]) -> None:
        """As add_image."""

    def add_detections(self, stamp: int, detections: Sequence[Detection]) -> None:
        """As add_image."""

    def next_estimate(self, timeout: float) -> Estimate | None:
        """
        Each frame's estimate in turn. None if none comes in `timeout` seconds.
        """

    def diagnostics(self) -> Diagnostics:
        """What has been shed or left out, and the latency."""

class DepthEstimator:
    """
    Depth from the rig's depth sensor if it has one, else from its stereo pair.
    """

    def __init__(self, rig: Rig, config: Config = ...) -> None: ...

    def estimate(self, frame: Frame) -> DepthImage:
        """From this frame alone."""

class OccupancyMapper:
    """The dense map alone, along given poses."""

    def __init__(self, config: Config = ...) -> None: ...

    def add(self, image: DepthImage, world_from_body: Pose) -> None:
        """Integrates one depth image."""

    def map(self) -> Map:
        """The map as of now."""

class ObjectMapper:
    """The object mapper alone, along given poses."""

    def __init__(self, rig: Rig, config: Config = ...) -> None: ...

    def add(self, detections: Sequence[Detection], image: DepthImage, world_from_body: Pose, covariance: numpy.typing.ArrayLike | None = None, picture: numpy.typing.NDArray[Any] | None = None) -> Associations:
        """
        Call it for each frame that the detector saw, also if it found nothing.

        `covariance` is the pose's. `picture`, the first camera's, tells objects apart by their looks.
        """

    def objects(self) -> list[Object]:
        """The confirmed ones."""

class StampedDetections:
    """The boxes of one message."""

    @property
    def stamp(self) -> int: ...

    @property
    def detections(self) -> list[Detection]: ...

    @property
    def faults(self) -> list[str]:
        """Of the boxes that were left out."""

class RosMessage:
    """A serialised ROS 2 message, of a type such as 'sensor_msgs/msg/Image'."""

    def __init__(self, topic: str, type: str, data: bytes) -> None: ...

class RosDecoder:
    """
    Finds the rig from each topic's first message, and decodes the later ones as a bag's are.
    """

    def __init__(self, first_messages: Sequence[RosMessage], calibration: Sequence[str | os.PathLike[str]] = [], classes: str | os.PathLike[str] | None = None, config: Config = ...) -> None: ...

    @property
    def rig(self) -> Rig: ...

    @property
    def body_frame(self) -> str:
        """The name in tf of the rig's body."""

    @property
    def warnings(self) -> list[str]: ...

    @staticmethod
    def stamp(data: bytes) -> int:
        """Of any message that starts with a header."""

    @staticmethod
    def imu(data: bytes) -> ImuSample:
        """Of an Imu message."""

    def image(self, camera: int, data: bytes) -> tuple[int, numpy.typing.NDArray[Any]]:
        """The stamp and the picture."""

    def depth(self, data: bytes) -> tuple[int, numpy.typing.NDArray[Any]]:
        """The stamp, and metres registered to the first camera."""

    def detections(self, data: bytes) -> StampedDetections:
        """Of a Detection2DArray."""

    def add_transforms(self, data: bytes, is_static: bool) -> None:
        """Takes a message of /tf or /tf_static, and keeps the last 30 s."""

    def body_pose(self, frame: str, stamp: int) -> Pose | None:
        """
        The body's pose in a frame of tf, if the transforms so far reach that time.
        """

__version__: str
