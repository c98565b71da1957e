"""`sigmaslam check`: each fault planted in the real clips, and no alarm on clean recordings."""

import re
import shutil

import numpy as np
import pytest
from PIL import Image

STEREO, MONO = "euroc_mh01_stereo", "euroc_mh05_mono"


class Clip:
    """A copy of an EuRoC recording to spoil. Its images are links."""

    def __init__(self, source, folder):
        self.root = shutil.copytree(source / "mav0", folder / "mav0", copy_function=self.copy)
        self.cameras = sorted(self.root.glob("cam?"))

    @staticmethod
    def copy(source, target):
        if source.endswith((".csv", ".yaml")):
            shutil.copyfile(source, target)
        else:
            shutil.os.symlink(source, target)

    def rows(self, sensor, change):
        path = self.root / sensor / "data.csv"
        rows = [line.split(",") for line in path.read_text().splitlines() if line[0] != "#"]
        path.write_text("".join(",".join(map(str, row)) + "\n" for row in change(rows)))

    def shift(self, sensor, seconds):
        self.rows(sensor, lambda rows: ([int(t) + int(seconds * 1e9), *rest] for t, *rest in rows))

    def imu(self, gyro=lambda w: w, accel=lambda a: a):
        def change(rows):
            values = np.array([row[1:] for row in rows], float)
            changed = np.hstack([gyro(values[:, :3]), accel(values[:, 3:])])
            return ([row[0], *new] for row, new in zip(rows, changed, strict=True))

        self.rows("imu0", change)

    @staticmethod
    def field(camera, name, change=lambda values: values):
        text = (camera / "sensor.yaml").read_text()
        found = re.search(rf"\b{name}:\s*\[([^]]*)]", text)
        values = np.array(found[1].split(","), float)
        new = ", ".join(f"{value:.12g}" for value in np.ravel(change(values)))
        (camera / "sensor.yaml").write_text(text[: found.start(1)] + new + text[found.end(1) :])
        return values

    def calibration(self, name, change):
        for camera in self.cameras:
            self.field(camera, name, change)

    def turn(self, degrees):
        c, s = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
        turn = np.array([[1, 0, 0, 0], [0, c, -s, 0], [0, s, c, 0], [0, 0, 0, 1]])
        self.calibration("data", lambda pose: turn @ pose.reshape(4, 4))

    def swap(self):
        left, right = (camera / "data" for camera in self.cameras)
        spare = left.rename(self.root / "spare")
        right.rename(left)
        spare.rename(right)

    def delay_right(self, frames):
        pairs = lambda rows: zip(rows, rows[frames:], strict=False)  # noqa: E731
        self.rows("cam1", lambda rows: ([now[0], then[1]] for now, then in pairs(rows)))

    def undistort(self):
        for camera in self.cameras:
            fx, fy, cx, cy = self.field(camera, "intrinsics")
            k1, k2, _, _ = self.field(camera, "distortion_coefficients")

            def source(u, v, fx=fx, fy=fy, cx=cx, cy=cy, k1=k1, k2=k2):
                r2 = ((u - cx) / fx) ** 2 + ((v - cy) / fy) ** 2
                radial = 1 + r2 * (k1 + k2 * r2)
                return cx + (u - cx) * radial, cy + (v - cy) * radial

            mesh = [
                (
                    (u, v, u + 16, v + 16),
                    (
                        *source(u, v),
                        *source(u, v + 16),
                        *source(u + 16, v + 16),
                        *source(u + 16, v),
                    ),
                )
                for u in range(0, 752, 16)
                for v in range(0, 480, 16)
            ]
            for path in sorted((camera / "data").iterdir())[:100]:
                picture = Image.open(path).transform((752, 480), Image.MESH, mesh, Image.BILINEAR)
                path.unlink()
                picture.save(path, quality=90)
            self.rows(camera.name, lambda rows: rows[:100])


def without_gravity(accel):
    smooth = [np.convolve(axis, np.ones(101) / 101, "same") for axis in accel.T]
    return accel - np.transpose(smooth)


def invert(clip):
    clip.calibration("data", lambda pose: np.linalg.inv(pose.reshape(4, 4)))


def findings(done, severity):
    return dict(re.findall(rf"^{severity}: ([a-z-]+): (.*)$", done.stdout, re.MULTILINE))


ANY_RIG = {
    "inverted": (invert, "camera-imu-rotation", "the inverse fits"),
    "turned": (lambda clip: clip.turn(8), "camera-imu-rotation", r"turned [78]\.\d degrees"),
    "mirrored": (
        lambda clip: clip.imu(gyro=lambda w: w * [1, -1, 1]),
        "camera-imu-rotation",
        "mirror",
    ),
    "early": (
        lambda clip: clip.shift("imu0", 0.5),
        "clock-offset",
        r"(49[89]|50[0-2]) ms too early",
    ),
    "late": (lambda clip: clip.shift("imu0", -0.045), "clock-offset", r"4[3-7] ms too late"),
    "two clocks": (lambda clip: clip.shift("imu0", 3600), "clock-offset", "share no time"),
    "g": (lambda clip: clip.imu(accel=lambda a: a / 9.81), "accelerometer-units", "in g"),
    "no gravity": (lambda clip: clip.imu(accel=without_gravity), "gravity-removed", "raw"),
    "degrees": (lambda clip: clip.imu(gyro=np.degrees), "gyroscope-units", "degrees"),
    "undistorted": (Clip.undistort, "already-rectified", "no distortion"),
    "size": (
        lambda clip: clip.calibration("resolution", lambda size: 2 * size),
        "resolution",
        "1504x960",
    ),
    "intrinsics": (
        lambda clip: clip.calibration("intrinsics", lambda k: k / 2),
        "resolution",
        "367x248",
    ),
}
PAIRS = {
    "swapped": (Clip.swap, "stereo-swapped", "Exchange"),
    "stamps": (lambda clip: clip.shift("cam1", 0.02), "stereo-unsynchronised", "20.0 ms"),
    "a frame": (lambda clip: clip.delay_right(1), "stereo-unsynchronised", r"[45]\d ms after"),
    "frames": (lambda clip: clip.delay_right(4), "stereo-unsynchronised", "as the rig moves"),
}


@pytest.mark.parametrize(
    ("name", "fault"),
    [(STEREO, fault) for fault in ANY_RIG | PAIRS] + [(MONO, fault) for fault in ANY_RIG],
)
def test_names_a_planted_fault_and_no_other(sigmaslam, shared, tmp_path, name, fault):
    plant, code, words = (ANY_RIG | PAIRS)[fault]
    plant(Clip(shared / "data" / name, tmp_path))
    faults = findings(sigmaslam("check", tmp_path, status=2), "fault")
    assert list(faults) == [code]
    assert re.search(words, faults[code])


@pytest.mark.parametrize("name", [STEREO, MONO])
def test_small_errors_are_warnings(sigmaslam, shared, tmp_path, name):
    clip = Clip(shared / "data" / name, tmp_path)
    clip.turn(3)
    clip.shift("imu0", 0.03)
    warnings = findings(sigmaslam("check", tmp_path), "warning")
    assert list(warnings) == ["camera-imu-rotation", "clock-offset"]


@pytest.mark.parametrize("name", ["kitchen_rgbd", "cabinet_rgbd"])
@pytest.mark.parametrize(("scale", "word"), [(1000, "far"), (25000, "near")])
def test_names_a_wrong_depth_scale(sigmaslam, shared, name, scale, word):
    done = sigmaslam(
        "check", shared / "data" / name, "--set", f"input.depth_scale={scale}", status=2
    )
    assert f"too {word}" in findings(done, "fault")["depth-scale"]


@pytest.mark.parametrize(
    "name", [STEREO, MONO, "euroc_v101_keyframes", "kitchen_rgbd", "cabinet_rgbd"]
)
def test_clean_recordings_pass(sigmaslam, shared, name):
    done = sigmaslam("check", shared / "data" / name)
    assert not findings(done, "warning")
    assert "No fault found" in done.stdout


def test_describes_a_recording_and_stops_on_its_fault(sigmaslam, tmp_path):
    settings = ["duration=3", "width=160", "imu_gap_start=1", "imu_gap_length=0.3"]
    sigmaslam("simulate", "--out", tmp_path / "clean", *(f"--set=sim.{each}" for each in settings))
    done = sigmaslam("check", tmp_path / "clean")
    for words in ("at 20.0 Hz, no gaps", "at 200.0 Hz, gaps: 1", "160x100", "0.110 m apart"):
        assert words in done.stdout

    Clip(tmp_path / "clean", tmp_path / "spoilt").imu(accel=lambda a: a / 9.81)
    done = sigmaslam("check", tmp_path / "spoilt", status=2)
    assert list(findings(done, "fault")) == ["accelerometer-units"]
    for threads in (1, 2):
        out = ("--out", tmp_path / "new/out", "--threads", threads)
        assert "accelerometer-units" in sigmaslam("run", tmp_path / "spoilt", *out, status=2).stderr
        assert not (tmp_path / "new").exists()
    assert "no such" in sigmaslam("check", tmp_path / "none", status=2).stderr
