"""Usage: make_corpus.py SCRATCH CORPUS. Writes the targets' scratch files and first inputs."""

import re
import struct
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path

import bag_writer as bags
import numpy as np
import recordings as rec
from PIL import Image

SIZE = (8, 6)
GREY = rec.picture(0, SIZE)
RGB = np.dstack([GREY] * 3)
DEPTH = GREY * np.uint16(20)
OKVIS = """cameras:
- {T_SC: [1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,0,1], image_dimension: [32, 24], slam_use: okvis,
   distortion_coefficients: [0, 0, 0, 0], distortion_type: equidistant, focal_length: [40, 40],
   principal_point: [15, 11]}
camera_parameters: {image_delay: 0.01}
imu_parameters: {use: true, sigma_g_c: &a 1, sigma_a_c: *a, sigma_gw_c: 1, sigma_aw_c: 1}
"""
BASALT = """{"value0": {"T_imu_cam": [{"px":0, "py":0, "pz":0, "qx":0, "qy":0, "qz":0, "qw":1}],
"intrinsics": [{"camera_type": "ds", "intrinsics": {"fx":40, "fy":40, "cx":15, "cy":11, "xi":0.1,
"alpha":0.5}}], "resolution": [[32, 24]], "gyro_noise_std": [1], "accel_noise_std": [1],
"gyro_bias_std": 1, "accel_bias_std": 1, "cam_time_offset_ns": 5}}"""


def texts(scratch: Path) -> Iterator[bytes]:
    rec.euroc(scratch / "euroc", frames=2)
    rec.tum(scratch / "tum")
    rec.kitti_odometry(scratch / "odometry")
    rec.kitti_raw(scratch / "raw")
    rec.camchain(scratch).rename(scratch / "euroc/calibration.yaml")
    rec.put(scratch / "poses.txt", "# t\n1.5 0 0 0 0 0 0 1\n2.5 1 0 0 0 0 1 0\n")
    rec.put(scratch / "config.yaml", "input:\n  cameras: [a, b]\ninput.image_bits: 12\n")
    rec.put(scratch / "classes.txt", "chair\ndining table\n")
    ply = "ply\nformat ascii 1.0\nelement vertex 3\n"
    ply += "".join(f"property float {axis}\n" for axis in "xyz")
    ply += "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
    rec.put(scratch / "mesh.ply", ply + "0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n")
    source = Path(__file__).with_name("text.cpp").read_text()
    names = re.findall(r'"(.+?)"', source.split("kFiles{")[1].split("}")[0])
    for i, name in enumerate(names):
        yield bytes([i]) + (scratch / name).read_bytes()
    for text in OKVIS, BASALT, rec.IMU_NOISE, rec.CAMERA_INFO:
        yield bytes([names.index("euroc/calibration.yaml")]) + text.encode()


def boxes(release: str) -> object:
    return bags.detections(1, ([(5 if release == "noetic" else "5", 0.5)], 4, 3, 2, 2))


def bag_files(scratch: Path) -> Iterator[bytes]:
    for format in bags.FORMATS:
        links = ("imu", "cam0", (0, 0, 1)), ("cam0", "ir", (0.1, 0, 0))
        records = [
            ("/c/camera_info", 0, bags.camera_info("cam0", SIZE, 8.0)),
            ("/depth/camera_info", 0, bags.camera_info("ir", SIZE, 9.0)),
            ("/tf_static", 0, bags.tf(*links)),
            ("/boxes", 1, boxes("noetic" if "ros1" in format else "humble")),
        ]
        records.append(("/c/image", 2 * 10**8, bags.image(2 * 10**8, GREY, padding=3000)))  # large
        for t in 1, 10**8:
            records += [
                ("/c/image", t, bags.image(t, GREY)),
                ("/depth/image", t, bags.image(t, DEPTH, "16UC1", "ir")),
                ("/imu", t, bags.imu(t, (1, 2, 3), (4, 5, 6))),
                ("/tf", t, bags.tf(("odom", "imu", (t, 0, 0)), stamp=t)),
            ]
        whole = bags.data_file(bags.write_bag(scratch / "bags", format, records)).read_bytes()
        yield whole
        yield whole[: len(whole) * 7 // 8]  # as after a power loss


def messages(scratch: Path) -> Iterator[bytes]:
    head = struct.pack("<iff", 0, 100, -9)
    rvl = struct.pack("<III", 2, 1, 0x11200000)
    for flag, release in (0, "noetic"), (8, "foxy"), (8, "humble"):
        for kind, message in [
            *[(0, bags.image(1, GREY, e)) for e in ("mono8", "bayer_rggb8")],
            *[(0, bags.image(1, DEPTH, e)) for e in ("16UC1", "yuv422", "bayer_gbrg16")],
            (0, bags.image(1, RGB, "bgr8", padding=3)),
            (1, bags.compressed(1, bags.encode(GREY, "jpeg"), "bayer_rggb8; jpeg compressed")),
            (1, bags.compressed(1, head + bags.encode(DEPTH), "32FC1; compressedDepth png")),
            (1, bags.compressed(1, head + rvl, "32FC1; compressedDepth rvl")),
            (2, bags.imu(1, (1, 2, 3), (4, 5, 6))),
            (3, bags.camera_info("a", binning_x=2)),
            (4, bags.tf(("a", "b", (1, 2, 3)))),
            (5, bags.odometry(1, "a", (1, 2, 3))),
            (6, boxes(release)),
        ]:
            yield bytes([kind | flag]) + bytes(bags.serialise(message, release))
    for mode in "1", "L", "LA", "P", "RGB", "RGBA":
        Image.fromarray(rec.picture(0)).convert(mode).save(scratch / "a.png", compress_level=0)
        yield b"\7" + (scratch / "a.png").read_bytes()
    yield b"\7" + bags.encode(DEPTH)
    yield b"\7" + bags.encode(RGB, "jpeg")
    yield b"\7Pf\n1 2\n-1\n" + bytes(8)


if __name__ == "__main__":
    scratch, corpus = map(Path, sys.argv[1:])
    for target, make in ("text", texts), ("bag", bag_files), ("message", messages):
        (corpus / target).mkdir(parents=True, exist_ok=True)
        for data in make(scratch):
            (corpus / target / f"seed-{zlib.crc32(data):08x}").write_bytes(data)
