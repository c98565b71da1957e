"""`sigmaslam run`, on default settings, on the real recordings."""

import re

import numpy as np
import pytest
from runs import run, writable_copy


def test_stereo_and_imu_in_the_machine_hall(sigmaslam, shared, tmp_path):
    result = run(sigmaslam, shared / "data/euroc_mh01_stereo", tmp_path)
    assert "projector" not in result.stderr
    assert result.causal_cm < 0.57
    assert result.final_cm < 0.67
    assert len(result.lines("trajectory_causal.tum")) >= 0.97 * 300
    assert np.ptp(result.vertices, axis=0).min() > 2


def test_one_camera_and_imu_starting_in_motion(sigmaslam, shared, tmp_path):
    result = run(sigmaslam, shared / "data/euroc_mh05_mono", tmp_path)
    assert result.final_cm < 10
    assert len(result.lines("trajectory_causal.tum")) >= 0.9 * 585
    assert len(result.vertices) > 50_000


def test_rgbd_without_an_imu(sigmaslam, shared, tmp_path):
    result = run(sigmaslam, shared / "data/kitchen_rgbd", tmp_path, "--no-dense")
    assert result.final_cm < 3
    assert len(result.lines("trajectory.tum")) == 120


def test_frames_too_far_apart_to_track_are_lost(sigmaslam, shared, tmp_path):
    result = run(sigmaslam, shared / "data/euroc_v101_keyframes", tmp_path, "--no-dense")
    assert result.summary["status_share"]["lost"] > 0.5
    assert "no pose" in result.stderr


def along_true_poses(sigmaslam, folder, out, *arguments):
    inputs = ("--poses", folder / "groundtruth.txt", "--detections", folder / "detections.json")
    return run(sigmaslam, folder, out, *inputs, *arguments)


@pytest.mark.parametrize("arguments", [(), ("--set", "depth.max_pixels=400000")])
def test_the_kitchens_table_and_chairs_are_on_the_mesh(sigmaslam, shared, tmp_path, arguments):
    result = along_true_poses(sigmaslam, shared / "data/kitchen_rgbd", tmp_path, *arguments)
    furniture = [item for item in result.objects if item["class"] in ("chair", "dining table")]
    classes = [item["class"] for item in furniture]
    assert classes.count("dining table") == 1
    assert classes.count("chair") >= 2
    for item in furniture:
        near = np.linalg.norm(result.vertices - item["position"], axis=1) < max(item["size"]) / 2
        assert near.sum() > 50


def test_the_cabinet_is_one_object_inside_its_true_box(sigmaslam, shared, tmp_path):
    folder = shared / "data/cabinet_rgbd"
    (cabinet,) = along_true_poses(sigmaslam, folder, tmp_path).objects
    truth = np.loadtxt(folder / "truth_objects.txt")
    x, y, z = cabinet["position"] - truth[:3]
    cos, sin = np.cos(truth[3]), np.sin(truth[3])
    assert np.all(np.abs([cos * x + sin * y, cos * y - sin * x, z]) < truth[4:])


def test_a_time_offset_planted_in_the_real_clip_is_measured(sigmaslam, shared, tmp_path):
    late = writable_copy(shared / "data/euroc_mh01_stereo", tmp_path / "late")
    table = late / "mav0/imu0/data.csv"
    table.write_text(re.sub(r"(?m)^\d+", lambda m: str(int(m[0]) + 20_000_000), table.read_text()))
    result = run(sigmaslam, late, tmp_path / "out", "--no-dense")
    assert result.summary["calibration"]["time_offset_s"] == pytest.approx(0.02, abs=0.001)
    assert result.causal_cm < 0.75
