"""`sigmaslam simulate`, as a user drives it."""

import json

import numpy as np
import pytest
from PIL import Image

CAMCHAIN = """cam0:
  camera_model: ds
  intrinsics: [-0.2, 0.6, 28.0, 28.0, 40.0, 40.0]
  distortion_model: none
  distortion_coeffs: []
  resolution: [80, 80]
  T_cam_imu: [[0, 1, 0, 0.05], [0, 0, 1, 0], [1, 0, 0, 0], [0, 0, 0, 1]]
"""


@pytest.fixture
def simulate(sigmaslam):
    def run(out, *arguments, status=0, **settings):
        settings = {"duration": 0.3, "width": 96, **settings}
        sets = [word for item in settings.items() for word in ("--set", "sim.{}={}".format(*item))]
        return sigmaslam("simulate", "--out", out, *sets, *arguments, status=status)

    return run


def contents(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_the_seed_alone_decides_the_bytes(simulate, tmp_path):
    for name, seed, threads in [("one", 3, 1), ("two", 3, 2), ("other", 4, 2)]:
        simulate(tmp_path / name, "--seed", seed, "--threads", threads, moving_object="true")
    assert contents(tmp_path / "one") == contents(tmp_path / "two") != contents(tmp_path / "other")


def test_the_truth_is_there(simulate, tmp_path):
    simulate(tmp_path, true_depth_interval=2)
    depths = sorted((tmp_path / "truth/depth").iterdir())
    pictures = sorted((tmp_path / "mav0/cam0/data").iterdir())
    assert [p.name for p in depths] == [p.name for p in pictures[::2]]
    millimetres = np.asarray(Image.open(depths[0]))
    assert 300 < millimetres.min() < millimetres.max() < 9000
    objects = json.loads((tmp_path / "truth/objects.json").read_text())["objects"]
    table = next(entry for entry in objects if entry["class"] == "dining table")
    assert table["size"] == pytest.approx([1.6, 0.9, 0.75], abs=1e-6)


def test_rgbd_streams_have_their_own_stamps(simulate, tmp_path):
    simulate(tmp_path, rig="rgbd")
    colour, depth = (np.loadtxt(tmp_path / name, usecols=0) for name in ("rgb.txt", "depth.txt"))
    assert 0.001 < np.abs(colour - depth).max() < 0.01


def test_a_calibration_gives_the_rig(simulate, tmp_path):
    (tmp_path / "camchain.yaml").write_text(CAMCHAIN)
    simulate(tmp_path, "--calib", tmp_path / "camchain.yaml")
    assert (tmp_path / "mav0/imu0/data.csv").exists()
    assert not (tmp_path / "mav0/cam1").exists()
    picture = np.asarray(Image.open(next((tmp_path / "mav0/cam0/data").iterdir())))
    assert picture.shape == (80, 80, 3)
    assert picture[20:60, 20:60].std() > 10


def test_an_earlier_simulation_is_replaced_whole(simulate, tmp_path):
    simulate(tmp_path / "used", duration=0.5)
    (tmp_path / "used/notes.txt").write_text("mine")
    simulate(tmp_path / "used", rig="rgbd")
    simulate(tmp_path / "fresh", rig="rgbd")
    assert contents(tmp_path / "used") == {**contents(tmp_path / "fresh"), "notes.txt": b"mine"}


@pytest.mark.parametrize(
    ("name", "simulated_first"),
    [("mav0/cam0/data.csv", False), ("simulation.txt", False), ("truth/mine.txt", True)],
)
def test_a_file_of_the_user_is_never_replaced(simulate, tmp_path, name, simulated_first):
    if simulated_first:
        simulate(tmp_path)
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    assert name in simulate(tmp_path, status=2).stderr
    assert contents(tmp_path) == before


def test_bad_settings_are_named(simulate, tmp_path):
    out = tmp_path / "out"
    assert "stereo-imu" in simulate(out, rig="lidar", status=2).stderr
    assert "sim.seed" in simulate(out, "--seed", -1, status=2).stderr
    assert "--threads" in simulate(out, "--threads", 0, status=2).stderr
    assert "absent.yaml" in simulate(out, "--calib", tmp_path / "absent.yaml", status=2).stderr
    assert not out.exists()
