"""`sigmaslam eval trajectory`, against evo and against errors of a known covariance."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from evo.core import lie_algebra, metrics, sync
from evo.core.trajectory import PoseTrajectory3D
from evo.tools import file_interface

START = 1_400_000_000
OTHER_WORLD = lie_algebra.se3(lie_algebra.so3_exp(np.array([0.3, -0.2, 1.0])), np.array([4, 5, 6]))
YAWED_WORLD = lie_algebra.se3(lie_algebra.so3_exp(np.array([0, 0, 2.0])), np.array([4, 5, 6]))


def true_pose(t):
    turn = lie_algebra.so3_exp(np.array([0.3 * np.sin(t), 0.4 + 0.2 * np.cos(2 * t), 0.5 * t]))
    return lie_algebra.se3(turn, np.array([3 * np.cos(t), 2 * np.sin(t), np.sin(3 * t)]))


def perturbed(pose, delta):
    return lie_algebra.se3(lie_algebra.so3_exp(delta[3:]) @ pose[:3, :3], pose[:3, 3] + delta[:3])


def write_tum(path, times, poses):
    trajectory = PoseTrajectory3D(poses_se3=list(poses), timestamps=START + times)
    file_interface.write_tum_trajectory_file(path, trajectory)
    return path


@pytest.fixture
def truth(tmp_path):
    times = np.arange(0, 20, 0.01)
    return write_tum(tmp_path / "groundtruth.txt", times, map(true_pose, times))


@pytest.fixture
def estimate(tmp_path):
    random = np.random.default_rng(1)
    times = np.arange(5.003, 22, 0.05)  # off the truth's stamps, and past its end
    poses = [OTHER_WORLD @ perturbed(true_pose(t), random.normal(0, 0.02, 6)) for t in times]
    for pose in poses:
        pose[:3, 3] *= 1.05
    return write_tum(tmp_path / "estimate.tum", times, poses)


def scores(sigmaslam, *arguments):
    return json.loads(sigmaslam("eval", *arguments, "--json").stdout)


@pytest.mark.parametrize("align", ["rigid", "similarity", "none"])
def test_errors_agree_with_evo(sigmaslam, estimate, truth, align):
    ours = scores(sigmaslam, "trajectory", estimate, truth, "--align", align, "--delta", 7)
    pair = sync.associate_trajectories(
        *map(file_interface.read_tum_trajectory_file, (truth, estimate))
    )
    if align != "none":
        pair[1].align(pair[0], correct_scale=align == "similarity")
    assert ours["matched"] == pair[0].num_poses < ours["poses"]
    position = metrics.PoseRelation.translation_part
    rotation = metrics.PoseRelation.rotation_angle_deg
    for name, make in [
        ("ate", metrics.APE),
        ("rpe", lambda relation: metrics.RPE(relation, delta=7, all_pairs=True)),
    ]:
        moved, turned = make(position), make(rotation)
        moved.process_data(pair)
        turned.process_data(pair)
        for statistic in ("rmse", "mean", "median", "max"):
            assert ours[f"{name}_{statistic}_m"] == pytest.approx(
                moved.get_all_statistics()[statistic], rel=1e-6
            )
        assert ours[f"{name}_rotation_rmse_deg"] == pytest.approx(
            turned.get_all_statistics()["rmse"], rel=1e-6
        )


def test_short_form_and_recording_folder(sigmaslam, estimate, truth):
    assert scores(sigmaslam, estimate, truth.parent) == scores(
        sigmaslam, "trajectory", estimate, truth
    )
    assert "ate_rmse_m" in sigmaslam("eval", estimate, truth).stdout


@pytest.mark.parametrize("with_imu", [True, False])
def test_nees_is_six_for_a_true_covariance(sigmaslam, tmp_path, truth, with_imu):
    random = np.random.default_rng(2)
    times = np.arange(0, 19.9, 0.02)
    root = 0.01 * random.normal(size=(6, 6)) + 0.02 * np.eye(6)
    roots = [np.diag([0, 0, 0, 0.1, 0.1, 0]) * with_imu] + [root] * (len(times) - 1)
    world = YAWED_WORLD if with_imu else OTHER_WORLD
    poses = [
        perturbed(world @ true_pose(t), r @ random.normal(size=6))
        for t, r in zip(times, roots, strict=True)
    ]
    rows = [[START + t, *(r @ r.T).ravel()] for t, r in zip(times, roots, strict=True)]
    covariance = tmp_path / "covariance.csv"
    np.savetxt(covariance, rows, delimiter=",", header="seconds,covariance")
    estimate = write_tum(tmp_path / "causal.tum", times, poses)

    found = scores(sigmaslam, estimate, truth, "--covariance", covariance)
    assert found["nees_gauge_dof"] == (4 if with_imu else 6)
    assert found["nees_poses"] == len(times) - 1
    assert found["nees"] == pytest.approx(6, abs=0.4)
    assert found["nees_position"] == pytest.approx(3, abs=0.3)
    assert found["nees_rotation"] == pytest.approx(3, abs=0.3)

    if with_imu:
        tilt = perturbed(np.eye(4), np.array([0, 0, 0, 0.06, -0.08, 0]))
        tilted = write_tum(tmp_path / "tilted.tum", times, [tilt @ pose for pose in poses])
        found = scores(sigmaslam, tilted, truth, "--covariance", covariance)
        assert found["nees"] > 12
        assert found["truth_tilt_deg"] == pytest.approx(np.degrees(0.1), rel=0.1)
        assert found["nees_levelled"] < 0.5 * found["nees"]

    other = write_tum(tmp_path / "other.tum", times[5:], poses[5:])
    refused = sigmaslam("eval", other, truth, "--covariance", covariance, status=2)
    assert "covariance.csv, line 2" in refused.stderr


def test_hilti_score_counts_bands_and_missed_points(sigmaslam, tmp_path):
    times = np.arange(0, 50, 0.5)
    estimate = write_tum(tmp_path / "imu.tum", times, [OTHER_WORLD @ true_pose(t) for t in times])
    imu_from_tip = lie_algebra.se3(t=np.array([0.059, -0.00855, 0.1964]))
    surveyed = np.array([*np.arange(0, 45, 2.5), 60, 70])  # the estimate ends before the last two
    points = [true_pose(t) @ imu_from_tip for t in surveyed]
    points[3][2, 3] += 0.025
    points[9][0, 3] += 0.05
    control = write_tum(tmp_path / "control.txt", surveyed, points)
    expected = 100 * (16 * 10 + 6 + 3) / (20 * 10)
    assert scores(sigmaslam, estimate, control, "--hilti") == {"hilti_score": expected}


def test_bad_input_is_named(sigmaslam, tmp_path, estimate, truth):
    times = np.arange(100.0, 110)
    late = write_tum(tmp_path / "late.tum", times, map(true_pose, times))
    (tmp_path / "empty").mkdir()
    for arguments, message in [
        ((late, truth), "no stamp"),
        ((estimate, tmp_path / "empty"), "groundtruth.txt"),
        ((tmp_path / "absent.tum", truth), "absent.tum"),
        ((estimate, truth, "--align", "best"), "similarity"),
        ((estimate, truth, "--delta", 0), "--delta"),
        ((estimate,), "a truth"),
    ]:
        assert message in sigmaslam("eval", *arguments, status=2).stderr


def evaluate_sequences(folder, *arguments):
    command = [
        sys.executable,
        Path(__file__).parents[2] / "tools/evaluate_sequences.py",
        *arguments,
    ]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_a_folder_of_sequences_gives_a_table(sigmaslam, tmp_path, estimate, truth):
    for name in ("first", "second"):
        result = tmp_path / "results" / name
        result.mkdir(parents=True)
        (tmp_path / "data" / name).mkdir(parents=True)
        shutil.copy(truth, tmp_path / "data" / name)
        shutil.copy(truth, result / "trajectory.tum")
        (result / "summary.json").write_text('{"counts": {"frames": 8, "poses": 6}}')
    shutil.copy(estimate, tmp_path / "results/first/trajectory_causal.tum")
    done = evaluate_sequences(tmp_path, "data", "--out", "results", "--score-only")
    centimetres = 100 * scores(sigmaslam, estimate, truth)["ate_rmse_m"]
    assert done.stdout.splitlines()[2:] == [
        f"| first | {centimetres:.2f} | 0.00 | 75.0% |",
        "| second | failed | 0.00 |  |",
        "| Mean | failed | 0.00 |  |",
    ]
    assert done.returncode == 1
    assert "second/trajectory_causal.tum" in done.stderr


def test_sequences_are_run_and_a_broken_one_does_not_stop_the_rest(sigmaslam, tmp_path):
    (tmp_path / "broken").mkdir()
    small = ["--set", "sim.duration=1.5", "--set", "sim.width=240", "--set", "sim.rest=0"]
    sigmaslam("simulate", "--out", tmp_path / "room", *small)
    done = evaluate_sequences(tmp_path, ".", "--out", "results", "--", "--no-dense")
    broken, room, _ = (line.split(" | ") for line in done.stdout.splitlines()[2:])
    assert broken[1:3] == ["failed", "failed"]
    assert 0 < float(room[2]) < 10
    assert not (tmp_path / "results/room/mesh.ply").exists()
