"""`sigmaslam run` on simulated rigs and on what goes wrong with them."""

import numpy as np
import pytest
import yaml
from runs import run, simulate


@pytest.fixture
def scenario(sigmaslam, tmp_path):
    def play(seed=1, **options):
        recording = simulate(sigmaslam, tmp_path / f"recording{seed}", seed, **options)
        return run(sigmaslam, recording, tmp_path / f"out{seed}", "--no-dense")

    return play


@pytest.mark.parametrize(
    ("options", "largest_cm"),
    [
        ({"rig": "stereo"}, 1),
        ({"rig": "rgbd", "shake": 3, "exposure_time": 0.02}, 2),
        ({"rig": "mono-imu"}, 5),
        ({"rig": "mono-imu", "rest": 0}, 5),
        ({"rig": "fisheye-imu", "blank": "half", "gaze": -90, "width": 256, "duration": 4}, 2),
        ({"motion": "wheeled", "rest": 0, "gaze": 0}, 1),
        ({"dropped_frames": 0.2, "imu_gap_start": 2, "imu_gap_length": 0.5}, 1),
        ({"exposure_step_start": 2, "exposure_step_length": 2}, 1),
        ({"blank": "all"}, 1.5),
    ],
    ids=lambda value: "-".join(map(str, value.values())) if isinstance(value, dict) else "",
)
def test_it_tracks(scenario, options, largest_cm):
    result = scenario(**options)
    share = result.summary["status_share"]
    assert share["tracking"] + share["initialising"] > 0.98
    assert share["initialising"] < (0.45 if options.get("rig") == "mono-imu" else 0.05)
    assert result.final_cm < largest_cm


# In rooms 4 and 6 it holds most of the first view's corners.
@pytest.mark.parametrize(("seed", "rest"), [(1, 1), (4, 1), (5, 1), (6, 1), (31, 0)])
def test_a_large_moving_object_is_left_out_and_allowed_for(scenario, seed, rest):
    result = scenario(seed, moving_object="true", width=400, rest=rest)
    assert result.final_cm < 2
    assert result.nees < 12


@pytest.mark.parametrize("seed", [1, 4])
def test_a_projectors_dots_are_noticed_and_not_tracked(scenario, seed):
    result = scenario(seed, projector="true", width=400)
    assert "projector" in result.stderr
    assert result.final_cm < 2


def test_the_imu_bridges_two_dark_seconds(scenario):
    result = scenario(duration=8, blackout_length=2)
    assert result.summary["status_share"]["imu_only"] == pytest.approx(2 / 8, abs=0.04)
    # When the light returns, the pose is corrected by a jump, which the odom frame leaves out.
    causal, odom = (
        np.loadtxt(result.folder / f"trajectory_{name}.tum")[:, 1:4] for name in ("causal", "odom")
    )
    assert np.abs(odom - causal).max() < 0.3
    assert np.abs(np.diff(odom, 2, axis=0)).max() < np.abs(np.diff(causal, 2, axis=0)).max()
    assert result.causal_cm < 4
    assert result.nees < 20


def test_a_long_darkness_is_a_loss_and_the_covariance_after_it_says_so(scenario):
    result = scenario(duration=9, blackout_start=2, blackout_length=5)
    share = result.summary["status_share"]
    assert share["lost"] == pytest.approx(2 / 9, abs=0.05)
    assert share["tracking"] > 3.5 / 9
    assert result.nees < 20


@pytest.mark.parametrize("rig", ["stereo-imu", "mono-imu"])
def test_a_parked_rig_stays_where_it_is(scenario, rig):
    result = scenario(rig=rig, duration=25, parked_length=20, width=256, frame_rate=10)
    poses = np.loadtxt(result.folder / "trajectory_causal.tum")
    parked = poses[-170:-30, 1:4]
    assert np.ptp(parked, axis=0).max() < 0.02


def test_a_wrong_calibration_is_refined(scenario):
    wrong = {"calibration_shift": 0.02, "calibration_turn": 2, "calibration_delay": 0.02}
    result = scenario(duration=12, width=400, shake=2, **wrong)
    found, truth = (
        yaml.safe_load(file.read_text())["cam0"]
        for file in (
            result.folder / "refined_camchain.yaml",
            result.recording / "truth/camchain.yaml",
        )
    )
    error = np.array(found["T_cam_imu"]) @ np.linalg.inv(truth["T_cam_imu"])
    assert np.linalg.norm(error[:3, 3]) < 0.01
    assert np.degrees(np.arccos((np.trace(error[:3, :3]) - 1) / 2)) < 0.2
    assert found["timeshift_cam_imu"] == pytest.approx(truth["timeshift_cam_imu"], abs=0.001)
    assert result.final_cm < 1


def test_the_covariance_is_about_true(scenario):
    assert 3 < np.mean([scenario(seed, rest=seed % 2).nees for seed in range(1, 7)]) < 12


def test_one_camera_alone_is_refused(sigmaslam, tmp_path):
    recording = simulate(sigmaslam, tmp_path / "recording", rig="mono-imu", duration=1)
    result = run(sigmaslam, recording, tmp_path / "out", "--set", "input.imu=none", status=2)
    assert "scale" in result.stderr
