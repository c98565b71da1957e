"""`sigmaslam run` on a simulated recording: its outputs, and what it does with bad input."""

import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from conftest import PROGRAM, ROOT
from PIL import Image
from recordings import edit_lines, put
from runs import run, simulate, writable_copy

OUTPUTS = {
    *("trajectory.tum", "trajectory_causal.tum", "covariance.csv", "refined_camchain.yaml"),
    *("trajectory_odom.tum", "map.sigmap"),
    *("mesh.glb", "map.bt"),
    *("mesh.ply", "map.yaml", "map.pgm", "objects.json", "summary.json", "report.html"),
}


@pytest.fixture(scope="module")
def room(sigmaslam, tmp_path_factory):
    return simulate(sigmaslam, tmp_path_factory.mktemp("room"), width=400)


@pytest.fixture(scope="module")
def clean(sigmaslam, room, tmp_path_factory):
    out = tmp_path_factory.mktemp("clean")
    return run(sigmaslam, room, out, "--detections", room / "detections.json", "--threads", 2)


@pytest.fixture
def copy(room, tmp_path):
    return writable_copy(room, tmp_path / "copy")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_run_leaves_every_output(clean):
    assert set(contents(clean.folder)) >= OUTPUTS
    assert clean.causal_cm < 1.5
    assert clean.final_cm < 0.6
    assert len(clean.lines("trajectory.tum")) == 100
    assert len(clean.lines("trajectory_causal.tum")) >= 97
    assert len(clean.vertices) > 10_000
    assert "chair" in {item["class"] for item in clean.objects}
    rows = np.loadtxt(clean.folder / "covariance.csv", delimiter=",")
    assert len(rows) == len(clean.lines("trajectory_causal.tum"))
    assert np.linalg.eigvalsh(rows[:, 1:].reshape(-1, 6, 6)).min() > 0


@pytest.mark.parametrize("threads", [1, 5])
def test_the_number_of_threads_changes_no_byte(sigmaslam, room, clean, tmp_path, threads):
    run(sigmaslam, room, tmp_path, "--detections", room / "detections.json", "--threads", threads)
    for name in OUTPUTS - {"summary.json", "report.html"}:
        assert (tmp_path / name).read_bytes() == (clean.folder / name).read_bytes(), name


def test_cutting_a_recording_short_changes_no_earlier_pose(sigmaslam, copy, clean, tmp_path):
    last = int((copy / "mav0/cam0/data.csv").read_text().splitlines()[63].split(",")[0])
    for table in copy.glob("mav0/*/data.csv"):
        rows = table.read_text().splitlines(keepends=True)
        table.write_text("".join(r for r in rows if r[0] == "#" or int(r.split(",")[0]) <= last))
    result = run(sigmaslam, copy, tmp_path / "out", "--detections", copy / "detections.json")
    cut = result.lines("trajectory_causal.tum")
    assert len(cut) >= 60
    assert cut == clean.lines("trajectory_causal.tum")[: len(cut)]


def test_a_run_does_not_need_the_truth(sigmaslam, copy, clean, tmp_path):
    (copy / "mav0/state_groundtruth_estimate0/data.csv").write_text("not a trajectory")
    result = run(sigmaslam, copy, tmp_path / "out", "--detections", copy / "detections.json")
    assert result.lines("trajectory.tum") == clean.lines("trajectory.tum")


def test_one_bad_frame_and_two_bad_samples_are_skipped_and_counted(sigmaslam, copy, tmp_path):
    image = sorted(copy.glob("mav0/cam1/data/*"))[40]
    image.write_bytes(image.read_bytes()[:5000])

    def spoil(rows):
        stamp, _, rest = rows[400].split(",", 2)
        rows[400] = f"{stamp},nan,{rest}"
        rows[600] = rows[550]

    edit_lines(copy / "mav0/imu0/data.csv", spoil)
    result = run(sigmaslam, copy, tmp_path / "out", "--no-dense")
    skipped = result.summary["skipped"]
    assert (skipped["frames"]["count"], skipped["imu_samples"]["count"]) == (1, 2)
    assert image.name in result.stderr
    assert result.causal_cm < 1.5


@pytest.mark.parametrize(("value", "samples", "said"), [(900, 1, "spike"), (50, 6, "contradicted")])
def test_a_blow_to_the_imu_does_not_throw_the_pose(sigmaslam, copy, tmp_path, value, samples, said):
    def strike(rows):
        for i in range(650, 650 + samples):
            fields = rows[i].split(",")
            rows[i] = ",".join([*fields[:4], str(value), *fields[5:]])

    edit_lines(copy / "mav0/imu0/data.csv", strike)
    result = run(sigmaslam, copy, tmp_path / "out", "--no-dense")
    assert said in result.stderr
    assert result.causal_cm < 2


def test_a_users_file_by_one_of_our_names_is_not_replaced(sigmaslam, room, tmp_path):
    (tmp_path / "map.yaml").write_text("mine")
    assert "map.yaml" in run(sigmaslam, room, tmp_path, status=2).stderr
    assert contents(tmp_path) == {"map.yaml": b"mine"}


def test_a_run_of_bad_frames_ends_the_run_and_keeps_what_it_had(sigmaslam, copy, tmp_path):
    images = sorted(copy.glob("mav0/cam0/data/*"))
    for image in images[60:]:
        image.write_bytes(b"")
    result = run(sigmaslam, copy, tmp_path / "out", status=2)
    assert images[60].name in result.stderr
    assert images[60].name in result.summary["error"]
    assert len(result.lines("trajectory.tum")) == 60
    assert len(result.vertices) > 1000


def test_an_imu_clock_that_jumps_back_ends_the_run(sigmaslam, copy, tmp_path):
    def jump(rows):
        for i in range(700, len(rows)):
            stamp, rest = rows[i].split(",", 1)
            rows[i] = f"{int(stamp) - 2 * 10**9},{rest}"

    edit_lines(copy / "mav0/imu0/data.csv", jump)
    result = run(sigmaslam, copy, tmp_path / "out", "--no-dense", status=2)
    assert "imu0/data.csv" in result.stderr
    assert 40 < len(result.lines("trajectory.tum")) < 75
    assert result.causal_cm < 1.5


def test_clocks_that_jump_a_year_ahead_start_a_new_piece(sigmaslam, copy, tmp_path):
    jump_at = int((copy / "mav0/cam0/data.csv").read_text().splitlines()[50].split(",")[0])

    def jump(rows):
        for i, row in enumerate(rows[1:], start=1):
            stamp, rest = row.split(",", 1)
            rows[i] = f"{int(stamp) + (int(stamp) >= jump_at) * 3 * 10**16},{rest}"

    for table in copy.glob("mav0/[ci]*/data.csv"):
        edit_lines(table, jump)
    result = run(sigmaslam, copy, tmp_path / "out", "--no-dense", "--no-loops")
    assert len(result.lines("trajectory_causal.tum")) > 90
    assert "2 pieces" in result.stderr


def test_a_refusal_leaves_an_earlier_result_alone(sigmaslam, copy, clean, tmp_path):
    out = writable_copy(clean.folder, tmp_path / "out")
    before = contents(out)
    assert "nowhere" in run(sigmaslam, tmp_path / "nowhere", out, status=2).stderr
    assert "no.such" in run(sigmaslam, copy, out, "--set", "no.such=1", status=2).stderr
    poses = tmp_path / "other.tum"
    poses.write_text("5 0 0 0 0 0 0 1\n6 0 0 0 0 0 0 1\n")
    assert "other.tum" in run(sigmaslam, copy, out, "--poses", poses, status=2).stderr
    sensor = copy / "mav0/cam1/sensor.yaml"
    sensor.write_text(sensor.read_text().replace("intrinsics", "other"))
    message = run(sigmaslam, copy, out, status=2).stderr
    assert "cam1/sensor.yaml" in message
    assert "intrinsics" in message
    assert contents(out) == before


def test_a_fault_stops_the_run_before_it_starts(sigmaslam, copy, tmp_path):
    def in_g(rows):
        for i, row in enumerate(rows[1:], start=1):
            fields = row.split(",")
            rows[i] = ",".join([*fields[:4], *(str(float(x) / 9.81) for x in fields[4:])])

    edit_lines(copy / "mav0/imu0/data.csv", in_g)
    result = run(sigmaslam, copy, tmp_path / "out", status=2)
    assert "fault: accelerometer-units" in result.stderr
    assert not (result.folder / "trajectory.tum").exists()


def test_a_new_result_replaces_the_old_and_nothing_else(sigmaslam, room, clean, tmp_path):
    out = writable_copy(clean.folder, tmp_path / "out")
    (out / "notes.txt").write_text("mine")
    run(sigmaslam, room, out, "--no-dense")
    left = contents(out)
    assert left.pop("notes.txt") == b"mine"
    assert set(left) == OUTPUTS - {"mesh.ply", "mesh.glb", "map.bt", "map.yaml", "map.pgm"}
    assert b"chair" not in left["objects.json"]


def test_an_earlier_trajectory_serves_as_poses_for_its_own_folder(sigmaslam, room, clean, tmp_path):
    out = writable_copy(clean.folder, tmp_path / "out")
    result = run(sigmaslam, room, out, "--poses", out / "trajectory.tum")
    assert result.summary["given_poses"]
    assert result.final_cm == pytest.approx(clean.final_cm, abs=0.05)
    assert np.allclose(result.vertices.mean(0), clean.vertices.mean(0), atol=0.3)


def test_a_mask_keeps_the_robots_own_body_out(sigmaslam, copy, clean, tmp_path):
    body = np.random.default_rng(1).integers(0, 255, (20, 110), np.uint8).repeat(4, 0).repeat(4, 1)
    for camera, shift in (("cam0", 0), ("cam1", 30)):
        for file in copy.glob(f"mav0/{camera}/data/*"):
            image = np.array(Image.open(file))
            image[-80:] = body[:, shift : shift + 400]
            Image.fromarray(image).save(file, compress_level=1)
    mask = np.full_like(image, 255)
    mask[-80:] = 0
    masks = ("--mask", put(tmp_path / "mask.png", mask))
    assert "2 cameras" in run(sigmaslam, copy, tmp_path / "out", *masks, status=2).stderr
    result = run(sigmaslam, copy, tmp_path / "out", *masks, *masks)
    assert result.causal_cm < 2
    start = np.loadtxt(result.folder / "trajectory.tum")[0, 1:4]
    assert np.linalg.norm(result.vertices - start, axis=1).min() > 0.9


def bytes_read(process):
    return int(Path(f"/proc/{process.pid}/io").read_text().split()[1])


def test_ctrl_c_saves_what_there_is(room, tmp_path):
    images = sum(image.stat().st_size for image in room.glob("mav0/cam?/data/*"))
    command = [PROGRAM, "run", room, "--out", tmp_path, "--threads", "1"]
    with subprocess.Popen([*command, "--set", "run.check=false"]) as process:
        while bytes_read(process) < images / 3 and process.poll() is None:
            time.sleep(0.001)
        process.send_signal(signal.SIGINT)
    assert process.returncode == 0
    assert '"interrupted": true' in (tmp_path / "summary.json").read_text()
    assert 10 < len((tmp_path / "trajectory.tum").read_text().splitlines()) < 100
    assert (tmp_path / "mesh.ply").stat().st_size > 10_000


def test_a_config_file_sets_options_and_set_overrides_it(sigmaslam, room, tmp_path):
    config = tmp_path / "config.yaml"
    config.write_text("dense:\n  enabled: false\nodometry:\n  keyframe_interval: 1\n")
    arguments = ("--config", config, "--set", "odometry.keyframe_interval=0.05")
    result = run(sigmaslam, room, tmp_path / "out", *arguments)
    assert not (result.folder / "mesh.ply").exists()
    assert result.summary["counts"]["keyframes"] > 90


def test_the_configuration_page_lists_todays_options(sigmaslam):
    assert (ROOT / "docs/configuration.md").read_text().endswith(sigmaslam("options").stdout)
