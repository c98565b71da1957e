"""The Python package, and through it the C++ API."""

import os
import re
import signal
import subprocess
import sys
import threading
import weakref

import numpy as np
import pytest
from clients import ROOT, client
from runs import run, simulate

import sigmaslam as api

NO_DENSE = {"dense.enabled": False}


@pytest.fixture(scope="module")
def room(sigmaslam, tmp_path_factory):
    return simulate(sigmaslam, tmp_path_factory.mktemp("room"), duration=4)


@pytest.fixture(scope="module")
def rig(room):
    return api.Recording(room).rig


@pytest.fixture(scope="module")
def steps(room):
    return list(api.Recording(room, detections=room / "detections.json"))


def push(slam, steps):
    for samples, frame in steps:
        for sample in samples:
            slam.add(sample)
        yield slam.add(frame)


@pytest.fixture(scope="module")
def mapped(rig, steps):
    slam = api.Slam(rig)
    estimates = list(push(slam, steps))
    return slam, estimates, slam.finish()


def test_run_gives_what_the_program_writes(sigmaslam, room, mapped, tmp_path, monkeypatch):
    boxes = room / "detections.json"
    written = run(sigmaslam, room, tmp_path / "out", "--detections", boxes)
    monkeypatch.chdir(tmp_path)
    result = api.run(room, detections=boxes)
    assert os.listdir() == ["out"]
    rows = np.loadtxt(written.folder / "trajectory.tum")
    assert np.allclose(result.trajectory.stamps / 1e9, rows[:, 0], rtol=0, atol=1e-6)
    assert np.allclose(result.trajectory.positions, rows[:, 1:4], rtol=0, atol=1e-6)
    assert np.allclose(np.abs(result.trajectory.orientations), np.abs(rows[:, 4:]), atol=1e-6)
    assert np.array_equal(result.mesh.vertices, written.vertices)
    assert result.summary["counts"] == written.summary["counts"]
    assert np.array_equal(result.trajectory.positions, mapped[2].trajectory.positions)
    for item, entry in zip(result.objects, written.objects, strict=True):
        assert item.class_name == entry["class"]
        assert np.array_equal(item.axes.ravel(), entry["axes"])
        assert np.allclose(np.abs(item.pose.rotation), np.abs(item.axes))
        turn, sigmas = item.uncertainty.pose.rotation, item.uncertainty.sigmas
        assert np.allclose(turn * sigmas**2 @ turn.T, item.covariance, atol=1e-9)


def test_map_queries_agree_with_the_mesh(rig, mapped):
    slam, estimates, result = mapped
    dense = slam.map()
    camera = estimates[40].world_from_body @ rig.cameras[0].body_from_camera
    axis = camera.rotation[:, 2]
    start = camera.position + 0.8 * axis
    assert dense.occupancy(start) == api.Occupancy.FREE
    assert dense.box_occupancy(start - 0.05, start + 0.05) == api.Occupancy.FREE
    stop = dense.cast_ray(start, 3 * axis, 10)
    hit = start + stop.distance * axis
    assert stop.occupancy == api.Occupancy.OCCUPIED
    assert np.linalg.norm(result.mesh.vertices - hit, axis=1).min() < 0.08
    assert dense.sweep_sphere(start, hit, 0.1) == api.Occupancy.OCCUPIED
    assert dense.occupancies(np.array([start, [50, 0, 0]])).tolist() == [1, 0]
    distances, gradients = dense.distance_field(start - 1, start + 1, 0.05).at(
        np.array([start, start + 9])
    )
    assert 0 < distances[0] < stop.distance + 0.1 and np.isnan(gradients[1]).all()
    assert np.array_equal(dense.floor_grid().cells, result.floor_grid.cells)
    assert 0 < len(dense.mesh(0.1).triangles) < len(result.mesh.triangles) / 3


def test_a_saved_map_answers_the_same_and_relocalises(rig, steps, mapped, tmp_path):
    slam, estimates, result = mapped
    slam.save(tmp_path / "room.sigmap")
    saved = api.read_map(tmp_path / "room.sigmap")
    points = np.random.default_rng(0).uniform(-3, 3, (2000, 3))
    assert np.array_equal(saved.map.occupancies(points), slam.map().occupancies(points))
    assert [item.id for item in saved.objects] == [item.id for item in result.objects]
    again = api.Slam(rig, api.Config(map=tmp_path / "room.sigmap", localise_only=True))
    first, *_, last = push(again, steps[30:])
    assert not first.has_pose
    assert np.allclose(last.world_from_body.position, result.trajectory.positions[-1], atol=0.05)


def test_nothing_is_shown_in_a_map_before_relocalising(sigmaslam, rig, mapped, tmp_path):
    mapped[0].save(tmp_path / "room.sigmap")
    other = simulate(sigmaslam, tmp_path / "other", seed=2, duration=2)
    slam = api.Slam(rig, api.Config(map=tmp_path / "room.sigmap"))
    *_, last = push(slam, api.Recording(other, detections=other / "detections.json"))
    assert not last.has_pose
    assert slam.objects() == [] and len(slam.map().mesh().triangles) == 0


def test_no_object_runs_into_the_wall_behind_it(mapped):
    assert max(max(item.size) for item in mapped[2].objects) < 2.6


def test_poses_at_the_rate_of_the_imu_lead_to_the_next_frames(rig, steps):
    slam = api.Slam(rig, api.Config(NO_DENSE))
    assert slam.predict() is None
    last = list(push(slam, steps[:40]))[-1]
    errors = []
    for samples, frame in steps[40:]:
        for sample in samples:
            slam.add(sample)
        ahead, found = slam.predict(), slam.add(frame)
        assert ahead.stamp == samples[-1].stamp
        assert np.trace(ahead.covariance) > np.trace(last.covariance)
        step = found.odom_from_body.position - last.odom_from_body.position
        speed = found.odom_from_body.rotation @ found.velocity
        turn = (last.odom_from_body.inverse() @ found.odom_from_body).orientation
        rate = 2 * np.sign(turn[3]) * turn[:3] / 0.05
        misses = [
            ahead.odom_from_body.position - found.odom_from_body.position,
            speed - step / 0.05,
            found.angular_velocity - rate,
        ]
        errors.append(np.linalg.norm([step, *misses], axis=1))
        last = found
    step, miss, speed_miss, rate_miss = np.median(errors, axis=0)
    assert miss < step / 10 and speed_miss < 0.1 and rate_miss < 0.1


def test_the_parts_alone_make_the_same_kind_of_map(rig, steps, mapped):
    _, estimates, result = mapped
    depth, surfaces, things = api.DepthEstimator(rig), api.OccupancyMapper(), api.ObjectMapper(rig)
    empty = surfaces.map()
    for (_, frame), estimate in list(zip(steps, estimates, strict=True))[3::3]:
        image = depth.estimate(frame)
        surfaces.add(image, estimate.world_from_body)
        associations = things.add(frame.detections, image, estimate.world_from_body)
    assert empty.mesh().vertices.shape == (0, 3) and empty.floor_grid() is None
    some = surfaces.map().mesh().vertices[::500]
    gaps = np.linalg.norm(some[:, None] - result.mesh.vertices[None, ::3], axis=2).min(axis=1)
    assert len(some) > 20 and np.median(gaps) < 0.05
    assert "chair" in {item.class_name for item in things.objects()}
    assert len(associations.boxes) == len(frame.detections)
    assert max(sum(box.probabilities.values()) for box in associations.boxes) > 0.9


def test_depth_from_elsewhere_may_have_holes_and_no_colour():
    depth = np.full((48, 64), 2.0)
    depth[:8] = np.nan
    camera = api.Pinhole(64, 48, 60, 60, 32, 24)
    image = api.DepthImage(0, camera, api.Pose(), depth, np.full((48, 64), 0.01))
    mapper = api.OccupancyMapper()
    for _ in range(3):
        mapper.add(image, api.Pose((1, 0, 0)))
    assert mapper.map().cast_ray((1, 0, 1), (0, 0, 1), 5).distance == pytest.approx(1, abs=0.05)


def test_a_read_only_array_is_used_in_place_and_a_writeable_one_is_copied(rig, steps):
    pixels = steps[0][1].images[0].copy()
    assert not np.shares_memory(api.Frame(0, [pixels]).images[0], pixels)
    assert np.array_equal(api.Frame(0, [pixels[::-1, ::2]]).images[0], pixels[::-1, ::2])
    pixels.flags.writeable = False
    assert np.shares_memory(api.Frame(0, [pixels]).images[0], pixels)
    slam, alive = api.LiveSlam(rig), weakref.ref(pixels)
    slam.add_image(0, 0, pixels)
    del pixels
    assert alive() is not None
    del slam
    assert alive() is None


def test_bad_input_raises_and_leaves_the_system_as_it_was(rig, steps, mapped, tmp_path):
    slam = api.Slam(rig, api.Config(NO_DENSE))
    list(push(slam, steps[:2]))
    stamp, (left, right) = steps[2][1].stamp, steps[2][1].images
    lens = api.Pinhole(64, 48, 0, 50, 32, 24)
    for words, attempt in {
        "1 images, but the rig has 2": lambda: slam.add(api.Frame(stamp, [left])),
        "camera 1 is 320x10": lambda: slam.add(api.Frame(stamp, [left, right[:10]])),
        "8-bit grey or RGB": lambda: slam.add(api.Frame(stamp, [left / 255, right])),
        "has_depth is false": lambda: slam.add(api.Frame(stamp, [left, right], left / 9)),
        "not later than the last": lambda: slam.add(steps[1][1]),
        "NaN": lambda: slam.add(api.ImuSample(stamp, (0, np.nan, 0), (0, 0, 9.8))),
        "no dense map": slam.map,
        "map.voxel": lambda: api.Slam(rig, api.Config({"map.voxel": 1})),
        "camera 0": lambda: api.Slam(api.Rig([api.Camera(lens)])),
        "quaternion": lambda: api.Pose((0, 0, 0), (0, 0, 0, 0)).inverse(),
        "no such file": lambda: api.run(tmp_path / "none"),
        "has finished": lambda: mapped[0].add(steps[0][1]),
        "direction is zero": lambda: mapped[0].map().cast_ray((0, 0, 0), (0, 0, 0), 1),
        "nothing was written": lambda: api.Slam(rig).finish(tmp_path / "out"),
    }.items():
        with pytest.raises(api.InputError, match=words):
            attempt()
    for attempt in (lambda: api.Pose((1, 2)), lambda: api.Frame(0, [np.zeros((4, 4, 4), "u1")])):
        with pytest.raises(TypeError):
            attempt()
    assert list(push(slam, steps[2:10]))[-1].status == api.Status.TRACKING


def test_a_rig_comes_from_calibration_files(room, rig):
    read = api.read_rig([room / "mav0" / name / "sensor.yaml" for name in ("cam0", "cam1", "imu0")])
    assert read.imu.gyro_noise == rig.imu.gyro_noise
    places = [each.cameras[1].body_from_camera.position for each in (read, rig)]
    assert np.array_equal(*places)


def test_other_threads_run_meanwhile_and_ctrl_c_keeps_what_there_is(room, tmp_path):
    def interrupt():
        while not (tmp_path / "out").exists():
            pass
        os.kill(os.getpid(), signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        api.run(room, tmp_path / "out", config=api.Config({"dense.rate": 20}, threads=1))
    summary = tmp_path / "out" / "summary.json"
    assert not summary.exists() or '"interrupted": true' in summary.read_text()


def test_the_manuals_examples_run(room, tmp_path, monkeypatch, capsys):
    (tmp_path / "recording").symlink_to(room)
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    for block in blocks:
        exec(block, {})
    assert len(blocks) == 2 and "chair" in capsys.readouterr().out
    assert (ROOT / "examples/cpp/example.cpp").read_text() in (ROOT / "docs/cpp.md").read_text()


def test_the_stubs_are_up_to_date():
    done = subprocess.run([sys.executable, ROOT / "tools/make_stubs.py", "--check"], text=True)
    assert done.returncode == 0


def test_the_viewer_writes_every_layer(room, tmp_path):
    file = tmp_path / "run.rrd"
    client("-m", "sigmaslam.viewer", room, "--detections", room / "detections.json", "--save", file)
    listing = client("-m", "rerun", "rrd", "print", file).stdout
    for entity in (
        "camera0/image",
        "camera0/tracks",
        "/depth",
        "/sigma",
        "world/path",
        "world/loops",
        "world/mesh",
        "objects/shape",
        "objects/uncertainty",
    ):
        assert entity in listing


def test_a_fleet_maps_on_a_dask_cluster(room, tmp_path):
    example = ROOT / "examples/python/fleet.py"
    done = client(example, room, tmp_path / "none", room, "--out", tmp_path)
    assert "merged 2 maps" in done.stdout
    assert "none is left out" in done.stderr
    assert len(api.read_map(tmp_path / "merged/map.sigmap").map.mesh().triangles) > 10_000
