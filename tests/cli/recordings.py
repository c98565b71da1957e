"""Tiny recordings in each layout, and a look at what the readers make of them."""

import json
import resource
import subprocess
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from PIL import Image

DUMP = Path(__file__).resolve().parents[2] / "build" / "tests" / "dump_recording"
START = 1_403_636_584_763_555_584  # ns
PERIOD = 50_000_000
SIZE = (32, 24)
CAMERA_INFO = """image_width: 32
image_height: 24
camera_matrix: {rows: 3, cols: 3, data: [40, 0, 15.5, 0, 40, 11.5, 0, 0, 1]}
distortion_model: plumb_bob
distortion_coefficients: {rows: 1, cols: 5, data: [0, 0, 0, 0, 0]}
"""
IMU_NOISE = """gyroscope_noise_density: 1.0e-4
gyroscope_random_walk: 2.0e-5
accelerometer_noise_density: 3.0e-3
accelerometer_random_walk: 4.0e-3
"""


def dump(path, *arguments, mode="items", status=0, megabytes=None):
    """`status` None allows both a result and a refusal."""

    def cap_memory():
        resource.setrlimit(resource.RLIMIT_DATA, (megabytes << 20,) * 2)

    done = subprocess.run(
        [DUMP, mode, path, *arguments],
        capture_output=True,
        timeout=300,
        preexec_fn=cap_memory if megabytes else None,
    )
    error = done.stderr.decode(errors="replace")
    assert done.returncode in ((0, 2) if status is None else (status,)), error
    # Damaged names are printed with escapes that JSON lacks.
    lines = [json.loads(line.replace(b"\\x", b"x")) for line in done.stdout.splitlines()]
    return SimpleNamespace(
        lines=lines,
        error=error,
        rig=lines[0] if lines else None,
        items=[line for line in lines[1:] if "frame" in line or "imu" in line],
        frames=[line for line in lines if "frame" in line],
        samples=[line for line in lines if "values" in line],
        poses=[line for line in lines if "matrix" in line],
        skips=lines[-1].get("skips") if lines else None,
    )


def position(pose):
    return np.reshape(pose, (3, 4))[:, 3]


def picture(seed, size=SIZE):
    return np.random.default_rng(seed).integers(0, 256, size[::-1], np.uint8)


def put(file, content):
    file.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, str):
        file.write_text(content)
    else:
        Image.fromarray(content).save(file)
    return file


def edit_lines(file, change):
    lines = file.read_text().splitlines()
    change(lines)
    file.write_text("\n".join(lines) + "\n")


def matrix(x):
    return f"[[1, 0, 0, {x}], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]"


def camchain(folder, size=SIZE, topics=("/cam0/image_raw", "/cam1/image_raw")):
    text = "".join(
        f"cam{i}:\n  T_cam_imu: {matrix(-0.1 * i)}\n  camera_model: pinhole\n"
        "  intrinsics: [40, 40, 15.5, 11.5]\n  distortion_model: radtan\n"
        f"  distortion_coeffs: [0, 0, 0, 0]\n  resolution: {list(size)}\n  rostopic: {topic}\n"
        for i, topic in enumerate(topics)
    )
    return put(folder / "camchain.yaml", text)


def euroc(folder, frames=12, cameras=2, size=SIZE):
    for i in range(cameras):
        camera = folder / f"mav0/cam{i}"
        put(
            camera / "sensor.yaml",
            f"sensor_type: camera\nT_BS:\n  data: {matrix(0.1 * i)}\nresolution: {list(size)}\n"
            "camera_model: pinhole\nintrinsics: [40, 40, 15.5, 11.5]\n"
            "distortion_model: radial-tangential\ndistortion_coefficients: [0, 0, 0, 0]\n",
        )
        stamps = range(START, START + frames * PERIOD, PERIOD)
        rows = "".join(f"{stamp},{stamp}.png\n" for stamp in stamps)
        put(camera / "data.csv", "#timestamp [ns],filename\n" + rows)
        for stamp in stamps:
            put(camera / f"data/{stamp}.png", picture(stamp + i, size))
    imu = folder / "mav0/imu0"
    put(imu / "sensor.yaml", f"sensor_type: imu\nT_BS:\n  data: {matrix(0)}\n{IMU_NOISE}")
    rows = (
        f"{START + k * PERIOD // 10},{k / 100},0.2,-0.3,0.4,0.5,9.8\n" for k in range(10 * frames)
    )
    put(imu / "data.csv", "#timestamp [ns],wx,wy,wz,ax,ay,az\n" + "".join(rows))
    return folder


def tum(folder, colour_times=(1.0, 1.1, 1.2), depth_times=(1.0, 1.1, 1.2)):
    """Depth image k shows k + 1 metres."""
    put(folder / "camera_info.yaml", CAMERA_INFO)
    for kind, times in ("rgb", colour_times), ("depth", depth_times):
        put(folder / f"{kind}.txt", "".join(f"{t:.6f} {kind}/{t:.6f}.png\n" for t in times))
    for k, time in enumerate(colour_times):
        put(folder / f"rgb/{time:.6f}.png", np.dstack([picture(3 * k + c) for c in range(3)]))
    for k, time in enumerate(depth_times):
        put(folder / f"depth/{time:.6f}.png", np.full(SIZE[::-1], 5000 * (k + 1), np.uint16))
    boxes = [{"category_id": 56, "detection_score": 0.5, "bbox": [1, 2, 20, 22]}]
    entries = [{"file_name": f"{t:.6f}.png", "detections": boxes} for t in colour_times]
    put(folder / "detections.json", json.dumps(entries))
    return folder


def projection(x):
    return f"40 0 15.5 {-40 * x} 0 40 11.5 0 0 0 1 0"


def kitti_odometry(folder, cameras=(0, 1)):
    places = enumerate([0, 0.54, -0.06, 0.48])
    put(folder / "calib.txt", "".join(f"P{i}: {projection(x)}\n" for i, x in places))
    put(folder / "times.txt", "0.000000e+00\n1.036224e-01\n2.072000e-01\n")
    for i in cameras:
        for k in range(3):
            put(folder / f"image_{i}/{k:06}.png", picture(10 * i + k))
    return folder


def kitti_raw(folder, rectified=False):
    """The IMU looks along x, and camera 0 is 1 m ahead of it."""
    eye = "1 0 0 0 1 0 0 0 1"
    put(
        folder / "calib_imu_to_velo.txt",
        f"calib_time: 25-May-2012 16:47:16\nR: {eye}\nT: -0.75 0 0",
    )
    put(folder / "calib_velo_to_cam.txt", "R: 0 -1 0 0 0 -1 1 0 0\nT: 0 0 -0.25\n")
    put(
        folder / "calib_cam_to_cam.txt",
        "".join(
            f"S_0{i}: 36 28\nK_0{i}: 44 0 17 0 44 13 0 0 1\nD_0{i}: -0.1 0.01 0 0 0\n"
            f"R_0{i}: {eye}\nT_0{i}: {-0.54 * i} 0 0\nS_rect_0{i}: 32 24\nR_rect_0{i}: {eye}\n"
            f"P_rect_0{i}: {projection(0.54 * i)}\n"
            for i in range(2)
        ),
    )
    for sensor in "image_00", "image_01", "oxts":
        count = 30 if sensor == "oxts" and not rectified else 3
        times = (f"2011-09-26 13:02:25.{1 + k * 300_000_000 // count:09}\n" for k in range(count))
        put(folder / sensor / "timestamps.txt", "".join(times))
        for k in range(count):
            if sensor == "oxts":
                put(folder / f"oxts/data/{k:010}.txt", " ".join(map(str, range(30))))
            else:
                put(
                    folder / f"{sensor}/data/{k:010}.png",
                    picture(k, SIZE if rectified else (36, 28)),
                )
    return folder
