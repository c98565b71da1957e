"""Loop closure in `sigmaslam run`, on simulated rooms with a window too small to hold a lap."""

import json
import shutil

import pytest

CAUSAL = "trajectory_causal.tum"
FINAL = "trajectory.tum"


def simulate(sigmaslam, folder, **options):
    settings = {"width": 320, "colour": "false", "frame_rate": 10, **options}
    sigmaslam("simulate", "--out", folder, *(f"--set=sim.{k}={v}" for k, v in settings.items()))
    return folder


def run(sigmaslam, recording, out, *arguments):
    small_window = "--set=odometry.map_keyframes=6"
    sigmaslam("run", recording, "--out", out, "--no-dense", small_window, *arguments)
    return out


def scores(sigmaslam, *arguments):
    return json.loads(sigmaslam("eval", *arguments, "--json").stdout)


def error(sigmaslam, trajectory, recording):
    return scores(sigmaslam, trajectory, recording)["ate_rmse_m"]


def loops(result):
    return json.loads((result / "summary.json").read_text())["counts"]["loops"]


def lines(file):
    return file.read_text().splitlines()


@pytest.fixture(scope="module")
def lap(sigmaslam, tmp_path_factory):
    return simulate(sigmaslam, tmp_path_factory.mktemp("lap") / "in", rig="stereo", duration=16)


@pytest.fixture(scope="module")
def closed(sigmaslam, lap):
    return run(sigmaslam, lap, lap.parent / "closed", "--threads", 1)


def test_loops_lower_the_error_and_change_nothing_before_the_first(
    sigmaslam, lap, closed, tmp_path
):
    unclosed = run(sigmaslam, lap, tmp_path, "--no-loops")
    assert loops(unclosed) == 0
    assert loops(closed) >= 3
    assert error(sigmaslam, closed / FINAL, lap) < 0.7 * error(sigmaslam, unclosed / FINAL, lap)
    assert lines(closed / CAUSAL)[:80] == lines(unclosed / CAUSAL)[:80]
    assert lines(closed / CAUSAL)[-1] != lines(unclosed / CAUSAL)[-1]


def test_threads_change_no_byte(sigmaslam, lap, closed, tmp_path):
    again = run(sigmaslam, lap, tmp_path, "--threads", 3)
    for name in (CAUSAL, FINAL, "covariance.csv"):
        assert (again / name).read_bytes() == (closed / name).read_bytes()


def test_cutting_the_recording_short_changes_no_earlier_line(sigmaslam, lap, closed, tmp_path):
    short = shutil.copytree(lap, tmp_path / "short")
    for images in short.glob("mav0/cam*/data.csv"):
        images.write_text("\n".join(lines(images)[:140]) + "\n")
    result = run(sigmaslam, short, tmp_path / "out")
    assert loops(result) > 0
    for name in (CAUSAL, "covariance.csv"):
        assert lines(result / name) == lines(closed / name)[: len(lines(result / name))]


@pytest.mark.parametrize(("rig", "blackout"), [("rgbd", 2), ("stereo-imu", 4)])
def test_a_lost_rig_rejoins_its_first_piece(sigmaslam, tmp_path, rig, blackout):
    lost = simulate(
        sigmaslam, tmp_path / "in", rig=rig, duration=17, blackout_start=5, blackout_length=blackout
    )
    result = run(sigmaslam, lost, tmp_path / "out")
    assert error(sigmaslam, result / CAUSAL, lost) > 0.1
    assert error(sigmaslam, result / FINAL, lost) < 0.05
    found = scores(sigmaslam, result / CAUSAL, lost, "--covariance", result / "covariance.csv")
    assert found["nees"] < 30


def test_two_rooms_that_look_the_same_stay_apart(sigmaslam, tmp_path):
    twins = simulate(sigmaslam, tmp_path / "in", rig="rgbd", rooms=2, duration=28)
    result = run(sigmaslam, twins, tmp_path / "out")
    assert error(sigmaslam, result / CAUSAL, twins) < 0.1
    assert error(sigmaslam, result / FINAL, twins) < 0.1
