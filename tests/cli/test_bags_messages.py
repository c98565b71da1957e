"""What the messages in a bag mean: pixels, the choice of topics, calibration, depth and poses."""

import struct

import bag_writer as bags
import numpy as np
import pytest
import recordings as rec
from bag_writer import camera_info, image, tf, write_bag
from recordings import PERIOD, START, dump, position

GREY = rec.picture(1)
RGB = np.broadcast_to(np.array([200, 120, 40], np.uint8), (24, 32, 3))
QUARTER_TURN = (0, 0, 0.5**0.5, 0.5**0.5)


@pytest.fixture
def read(tmp_path):
    """Writes one message a topic, or a list of them, and reads the bag."""

    def run(topics, *arguments, format="mcap", release="humble", status=0):
        records = [
            (topic, START + i, message)
            for topic, messages in topics.items()
            for i, message in enumerate(messages if isinstance(messages, list) else [messages])
        ]
        bag = write_bag(tmp_path / str(len(list(tmp_path.iterdir()))), format, records, release)
        arguments = [argument.replace("BAG", str(bag)) for argument in arguments]
        return dump(bag, *arguments, mode="pixels", status=status)

    return run


def camera(space, frame="cam0", name="image_raw", size=rec.SIZE, **info):
    return {
        f"{space}/{name}": image(START, rec.picture(1, size), frame=frame),
        f"{space}/camera_info": camera_info(frame, size, **info),
    }


def view(result, kind):
    data = bytes.fromhex(result.frames[0]["views"][0][kind])
    return np.frombuffer(data, "f4" if kind == "depth" else "u1").reshape(24, 32, -1).squeeze()


def mosaic(pattern):
    cell = np.reshape([RGB[0, 0, "rgb".index(colour)] for colour in pattern], (2, 2))
    return np.tile(cell, (12, 16))


def yuv(order):
    values = {"y": 132, "u": 81, "v": 169}  # of RGB, by BT.601
    return np.tile(np.array([values[c] for c in order], np.uint8), (24, 16)).reshape(24, 32, 2)


ENCODINGS = [
    ("rgb8", RGB),
    ("bgr8", RGB[..., ::-1]),
    ("rgba8", np.dstack([RGB, GREY])),
    ("bgra8", np.dstack([RGB[..., ::-1], GREY])),
    *[(f"bayer_{pattern}8", mosaic(pattern)) for pattern in ("rggb", "bggr", "gbrg", "grbg")],
    ("bayer_grbg16", (mosaic("grbg") * np.uint16(256)).astype(">u2")),
    ("yuv422", yuv("uyvy")),
    ("yuv422_yuy2", yuv("yuyv")),
]


@pytest.mark.parametrize(("encoding", "pixels"), ENCODINGS, ids=[e[0] for e in ENCODINGS])
def test_colour_encodings(read, encoding, pixels):
    result = read(camera("") | {"/image_raw": image(START, pixels, encoding, padding=5)})
    assert np.abs(view(result, "colour") - RGB.astype(int)).max() <= 2
    assert np.abs(view(result, "grey") - 135.0).max() <= 2


@pytest.mark.parametrize("order", "<>")
def test_mono16(read, order):
    wide = (GREY * np.uint16(257) ^ 0x40).astype(order + "u2")
    result = read(
        camera("") | {"/image_raw": image(START, wide, "mono16", padding=3)}, format="ros1"
    )
    assert (view(result, "grey") == GREY).all()


def rvl(pixels):
    nibbles, previous = [], 0

    def put(value):
        while value > 7:
            nibbles.append(value & 7 | 8)
            value >>= 3
        nibbles.append(value)

    for value in map(int, pixels.ravel()):  # a run for each pixel
        put(int(value == 0))
        put(int(value != 0))
        if value:
            put((value - previous) << 1 ^ (value - previous) >> 31)
            previous = value
    words = np.reshape(nibbles + [0] * (-len(nibbles) % 8), (-1, 8)) @ 16 ** np.arange(7, -1, -1)
    return struct.pack("<II", 32, 24) + words.astype("<u4").tobytes()


def test_depth_encodings(read):
    millimetres = (GREY * np.uint16(10) + 500) * (GREY > 30)
    metres = millimetres / 1000
    floats = np.where(millimetres, metres, np.where(GREY % 2, np.nan, np.inf))
    inverse = np.where(millimetres, np.round(10100 / np.maximum(metres, 0.1) - 1009), 0).astype(
        "u2"
    )
    head = struct.pack("<iff", 0, 10100, -1009)
    for message in [
        image(START, millimetres.astype(">u2"), "16UC1", padding=2),
        image(START, floats.astype("<f4"), "32FC1"),
        image(START, floats.astype(">f4"), "32FC1", padding=1),
        bags.compressed(START, head + bags.encode(millimetres), "16UC1; compressedDepth png"),
        bags.compressed(START, head + bags.encode(inverse), "32FC1; compressedDepth"),
        bags.compressed(START, head + rvl(millimetres), "16UC1; compressedDepth rvl"),
    ]:
        result = read(camera("/colour") | {"/range/image": message})
        assert view(result, "depth") == pytest.approx(metres, abs=1e-3)


def test_depth_is_registered(read):
    """A near square before a wall, seen at half the resolution from 10 cm to the right."""
    depth = np.full((12, 16), 4000, np.uint16)
    depth[4:8, 6:10] = 1000
    topics = camera("/colour") | {
        "/depth/image": image(START, depth, "16UC1", "ir"),
        "/depth/camera_info": camera_info("ir", (16, 12), 20.0),
    }
    assert 'tf_static does not join "ir" to "cam0"' in read(topics, status=2).error
    expected = np.full((24, 32), 4.0)
    expected[:, :1] = 0  # the wall moves by 1 px, the square by 4
    expected[8:16, 13:16] = 0  # hidden from the depth sensor
    expected[8:16, 16:24] = 1
    result = read(topics | {"/tf_static": tf(("cam0", "ir", (0.1, 0, 0)))})
    assert view(result, "depth") == pytest.approx(expected)


def test_camera_info_and_tf_static_need_no_file(read):
    topics = (
        camera("/left") | camera("/right", "cam1") | {"/imu": bags.imu(START, (1, 2, 3), (4, 5, 6))}
    )
    assert "relative to each other" in read(topics, status=2).error
    stereo = ("/cam0", "cam1", (0.1, 0, 0))
    result = read(topics | {"/tf_static": tf(stereo)})
    assert result.rig["imu"] is None and "/imu is not used" in result.rig["warnings"][0]

    mount = ("imu", "cam0", (1, 0, 0), QUARTER_TURN)
    rig = read(topics | {"/tf_static": [tf(stereo), tf(mount)]}, format="ros1").rig
    assert rig["body"] == "imu" and position(rig["imu"]) == pytest.approx([0, 0, 0])
    assert position(rig["cameras"][1]["pose"]) == pytest.approx([1, 0.1, 0])

    topics["/tf_static"] = tf(stereo, mount, ("base_link", "imu", (0, 0, 2)))
    rig = read(topics).rig
    assert rig["body"] == "base_link"
    assert position(rig["cameras"][1]["pose"]) == pytest.approx([1, 0.1, 2])
    assert position(read(topics, "input.body_frame=cam1").rig["imu"]) == pytest.approx([-0.1, 1, 0])


def test_a_rectified_pair_in_one_frame(read):
    info = {"name": "image_rect", "d": [-0.2, 0.1, 0, 0, 0], "k": [50, 0, 15, 0, 50, 11, 0, 0, 1]}
    right = read(camera("/left", **info) | camera("/right", baseline=0.12, **info)).rig["cameras"][
        1
    ]
    assert right["pinhole"][2] == 40 and not any(right["lens"])
    assert position(right["pose"]) == pytest.approx([0.12, 0, 0])


def test_binning_and_region(read):
    roi = {"x_offset": 10, "y_offset": 6, "width": 64, "height": 48}
    info = camera_info("cam0", (100, 60), 80.0, binning_x=2, binning_y=2, roi=roi)
    pinhole = read(camera("") | {"/camera_info": info}).rig["cameras"][0]["pinhole"]
    assert pinhole == [32, 24, 40, 40, 19.5, 11.5]


def test_an_ambiguous_choice_lists_the_topics_and_the_option(read, tmp_path):
    topics = camera("/colour", size=(64, 48)) | camera("/infra1") | camera("/infra2", baseline=0.05)
    error = read(topics, status=2).error
    assert "--set input.cameras=" in error and "/colour/image_raw" in error
    chosen = read(topics, "input.cameras=/infra1/image_raw,infra2/image_raw")
    assert len(chosen.rig["cameras"]) == 2
    assert "/infra2/image_raw" in read(topics, "input.cameras=/typo", status=2).error

    calib = f"calib={rec.camchain(tmp_path)}"  # other topics, but only two of its size
    assert [c["name"] for c in read(topics, calib).rig["cameras"]] == [*topics][2::2]
    topics |= {f"/imu{i}": bags.imu(START, (i, 0, 0), (0, 0, 9)) for i in range(2)}
    assert "--set input.imu=" in read(topics, calib, status=2).error
    assert read(topics, calib, "input.imu=/imu1").samples[0]["values"][0] == 1
    imu_file = rec.put(tmp_path / "imu.yaml", rec.IMU_NOISE + "rostopic: /imu1\n")
    assert read(topics, calib, f"calib={imu_file}").samples[0]["values"][0] == 1


def test_an_uncalibrated_camera_info_gives_way_to_calib(read, tmp_path):
    topics = camera("/cam0", focal=0.0)
    assert "was not calibrated" in read(topics, status=2).error
    result = read(topics, f"calib={rec.camchain(tmp_path)}")
    assert len(result.frames) == 1 and "lacks 1 of" in result.rig["warnings"][0]


def test_one_bad_message_is_skipped(read, tmp_path):
    samples = [bags.imu(START + k * PERIOD, (0, 0, 0), (0, 0, 9)) for k in range(30)]
    samples[5] = bags.imu(START + 5 * PERIOD, (np.nan, 0, 0), (0, 0, 9))
    samples[12] = bags.imu(START + 1000 * PERIOD, (0, 0, 0), (0, 0, 9))
    samples[25] = bags.imu(0, (0, 0, 0), (0, 0, 9))
    result = read(camera("/cam0") | {"/imu": samples}, f"calib={rec.camchain(tmp_path)}")
    assert (len(result.samples), result.skips) == (27, {"imu_samples": 3})
    assert "/imu, message 6: " in result.error


@pytest.mark.parametrize("release", bags.VISION)
def test_detections(read, release):
    ids = [56, 0, 999] if release == "noetic" else ["chair", "0", "999"]
    message = bags.detections(
        START,
        ([(ids[1], 0.25), (ids[0], 0.75)], 10, 12, 4, 8),
        ([(ids[1], 0.5)], 20, 12, 2, 2),
        ([(ids[2], 0.5)], 20, 12, 2, 2),
    )
    format = "ros1" if release == "noetic" else "sqlite3"
    result = read(camera("") | {"/boxes": message}, format=format, release=release)
    assert result.frames[0]["boxes"] == [
        [8, 8, 12, 16, "chair", 0.75],
        [19, 11, 21, 13, "person", 0.5],
    ]
    assert result.skips == {"boxes": 1}


def test_poses_from_odometry_and_tf(read):
    def path(result):
        return np.array([position(pose["matrix"]) for pose in result.poses])

    stamps = [START + k * PERIOD for k in range(3)]
    topics = camera("") | {
        "/tf_static": tf(("footprint", "base_link", (0, 0, 1)), ("base_link", "cam0", (0, 0, 1))),
        "/tf": [tf(("odom", "footprint", (k, 0, 0)), stamp=t) for k, t in enumerate(stamps)]
        + [tf(("map", "odom", (0, 4 * k, 0)), stamp=stamps[2 * k]) for k in range(2)],
    }
    assert path(read(topics, "poses=BAG")) == pytest.approx(
        np.array([[k, 2 * k, 1] for k in range(3)])
    )
    in_odom = np.array([[k, 0, 1] for k in range(3)])
    assert path(read(topics, "poses=BAG", "input.world_frame=odom")) == pytest.approx(in_odom)
    assert "footprint in map" in read(topics, "poses=BAG", "input.world_frame=x", status=2).error

    topics["/odom"] = [bags.odometry(t, "footprint", (k, 0, 0)) for k, t in enumerate(stamps)]
    result = read(topics, "poses=BAG", format="ros1")
    assert path(result) == pytest.approx(in_odom)
    assert [pose["pose"] for pose in result.poses] == stamps
