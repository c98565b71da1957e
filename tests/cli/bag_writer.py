"""Writes bags with the independent rosbags package. A message is a type and a plain dict."""

import copy
import functools
import io

import lz4.frame
import numpy as np
from PIL import Image
from rosbags import rosbag1, rosbag2
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

FORMATS = [
    "ros1",
    "ros1-bz2",
    "ros1-lz4",
    "sqlite3",
    "sqlite3-message",
    "sqlite3-file",
    "mcap",
    "mcap-storage",
    "mcap-lz4",
]
# A detection's class id, and the fields after its box, by release of vision_msgs.
VISION = {
    "noetic": ("int64", "sensor_msgs/Image source_img"),
    "foxy": ("string", "sensor_msgs/Image source_img\nbool is_tracking\nstring tracking_id"),
    "humble": ("string", "string id"),
}


@functools.cache
def typestore(release):
    base = get_typestore(Stores.ROS1_NOETIC if release == "noetic" else Stores.ROS2_HUMBLE)
    store = get_typestore(Stores.EMPTY)
    store.register(copy.copy(base.fielddefs))
    class_id, tail = VISION[release]
    for name, text in {
        "tf2_msgs/msg/TFMessage": "geometry_msgs/TransformStamped[] transforms",
        "vision_msgs/msg/Hypothesis": f"{class_id} id\nfloat64 score\n"
        "geometry_msgs/PoseWithCovariance pose",
        "vision_msgs/msg/Detection2D": "std_msgs/Header header\nHypothesis[] results\n"
        f"float64[5] bbox\n{tail}",
        "vision_msgs/msg/Detection2DArray": "std_msgs/Header header\nDetection2D[] detections",
    }.items():
        store.register(get_types_from_msg(text, name))
    return store


def build(store, kind, values):
    """A rosbags message; the fields that `values` lacks are zero."""
    fields = {}
    for name, (node, detail) in store.fielddefs[kind][1]:
        value = values.get(name.lower())
        if node == Nodetype.NAME:
            fields[name] = build(store, detail, value or {})
        elif node == Nodetype.BASE:
            fields[name] = value or ("" if detail[0] == "string" else 0)
        elif detail[0][0] == Nodetype.NAME:
            fields[name] = [build(store, detail[0][1], item) for item in value or []]
        elif isinstance(value, bytes):
            fields[name] = np.frombuffer(value, np.uint8)
        else:
            fields[name] = np.array([0] * detail[1] if value is None else value, detail[0][1][0])
    return store.types[kind](**fields)


def serialise(message, release, little_endian=True):
    store = typestore(release)
    built = build(store, *message)
    if release == "noetic":
        return store.serialize_ros1(built, message[0])
    return store.serialize_cdr(built, message[0], little_endian=little_endian)


def open_writer(path, format):
    container, _, compression = format.partition("-")
    if container == "ros1":
        writer = rosbag1.Writer(path)
        if compression:
            writer.set_compression(writer.CompressionFormat[compression.upper()])
    else:
        plugin = rosbag2.StoragePlugin[container.upper()]
        writer = rosbag2.Writer(path, version=9, storage_plugin=plugin)
        if compression not in ("", "lz4"):
            mode = rosbag2.CompressionMode[compression.upper()]
            writer.set_compression(mode, rosbag2.CompressionFormat.ZSTD)
    writer.open()
    if format == "mcap-lz4":  # rosbags reads it, but has no option to write it
        writer.storage.compression, writer.storage.compressor = "lz4", lz4.frame.compress
    return writer


def write_bag(folder, format, records, release="humble", little_endian=True):
    """`records` are (topic, log time, message), written in that order. Gives the bag's path."""
    ros1 = format.startswith("ros1")
    release = "noetic" if ros1 else release
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / (format + ".bag" * ros1)
    writer = open_writer(path, format)
    connections = {}
    for topic, time, message in records:
        if topic not in connections:
            store = typestore(release)
            connections[topic] = writer.add_connection(topic, message[0], typestore=store)
        writer.write(connections[topic], time, serialise(message, release, little_endian))
    writer.close()
    return path


def data_file(bag):
    return bag if bag.is_file() else next(f for f in bag.iterdir() if f.suffix != ".yaml")


def header(stamp, frame=""):
    return {"stamp": {"sec": stamp // 10**9, "nanosec": stamp % 10**9}, "frame_id": frame}


def image(stamp, pixels, encoding="mono8", frame="cam0", padding=0):
    rows = np.ascontiguousarray(pixels).view(np.uint8).reshape(len(pixels), -1)
    rows = np.pad(rows, ((0, 0), (0, padding)), constant_values=77)
    return "sensor_msgs/msg/Image", {
        "header": header(stamp, frame),
        "height": pixels.shape[0],
        "width": pixels.shape[1],
        "encoding": encoding,
        "is_bigendian": int(pixels.dtype.byteorder == ">"),
        "step": rows.shape[1],
        "data": rows.tobytes(),
    }


def encode(pixels, format="png"):
    stream = io.BytesIO()
    Image.fromarray(pixels).save(stream, format)
    return stream.getvalue()


def compressed(stamp, data, format="png", frame="cam0"):
    values = {"header": header(stamp, frame), "format": format, "data": data}
    return "sensor_msgs/msg/CompressedImage", values


def xyz(values):
    return dict(zip("xyzw", map(float, values), strict=False))


def imu(stamp, gyro, accel, frame="imu"):
    values = {"angular_velocity": xyz(gyro), "linear_acceleration": xyz(accel)}
    return "sensor_msgs/msg/Imu", {"header": header(stamp, frame), **values}


def camera_info(frame, size=(32, 24), focal=40.0, baseline=0.0, **others):
    cx, cy = (size[0] - 1) / 2, (size[1] - 1) / 2
    return "sensor_msgs/msg/CameraInfo", {
        "header": header(0, frame),
        "width": size[0],
        "height": size[1],
        "distortion_model": "plumb_bob",
        "d": [0.0] * 5,
        "k": [focal, 0, cx, 0, focal, cy, 0, 0, 1],
        "r": np.eye(3).ravel(),
        "p": [focal, 0, cx, -focal * baseline, 0, focal, cy, 0, 0, 0, 1, 0],
        **others,
    }


def tf(*links, stamp=0):
    """Each link is (parent, child, position) and perhaps a quaternion."""
    transforms = [
        {
            "header": header(stamp, parent),
            "child_frame_id": child,
            "transform": {"translation": xyz(at), "rotation": xyz(*turn or [(0, 0, 0, 1)])},
        }
        for parent, child, at, *turn in links
    ]
    return "tf2_msgs/msg/TFMessage", {"transforms": transforms}


def odometry(stamp, child, position):
    pose = {"position": xyz(position), "orientation": xyz((0, 0, 0, 1))}
    values = {"header": header(stamp, "odom"), "child_frame_id": child, "pose": {"pose": pose}}
    return "nav_msgs/msg/Odometry", values


def detections(stamp, *boxes):
    """Each box is (hypotheses as (id, score), centre x, centre y, width, height)."""
    found = [
        {"results": [{"id": i, "score": s} for i, s in hypotheses], "bbox": [x, y, 0, w, h]}
        for hypotheses, x, y, w, h in boxes
    ]
    return "vision_msgs/msg/Detection2DArray", {"header": header(stamp), "detections": found}


def read_rows(table):
    return [row.split(",") for row in table.read_text().splitlines() if not row.startswith("#")]


def euroc_records(folder, raw=True):
    """An EuRoC folder's messages, with pictures logged 30 ms late, as a driver would."""
    records = []
    for camera in sorted(folder.glob("mav0/cam?")):
        for stamp, name in read_rows(camera / "data.csv"):
            stamp, file, topic = int(stamp), camera / "data" / name, f"/{camera.name}/image_raw"
            if raw:
                message = image(stamp, np.asarray(Image.open(file)), frame=camera.name)
            else:
                message = compressed(stamp, file.read_bytes(), file.suffix[1:], camera.name)
            records.append((topic + "/compressed" * (not raw), stamp + 30_000_000, message))
    for stamp, *values in read_rows(folder / "mav0/imu0/data.csv"):
        records.append(("/imu0", int(stamp), imu(int(stamp), values[:3], values[3:])))
    return sorted(records, key=lambda record: record[1])
