"""LiveSlam, through Python. tests/api/inbox_test.cpp has the rules of its queues."""

import subprocess
import threading

import numpy as np
import pytest
from clients import ROOT
from runs import simulate

import sigmaslam as api

PATIENCE = 300  # s


@pytest.fixture(scope="module")
def room(sigmaslam, tmp_path_factory):
    folder = simulate(sigmaslam, tmp_path_factory.mktemp("room"), duration=4)
    recording = api.Recording(folder, detections=folder / "detections.json")
    return (
        recording.rig,
        list(recording),
        api.run(folder, config=api.Config({"dense.enabled": False})),
    )


def push(slam, step):
    samples, frame = step
    for item in (*samples, frame):
        slam.add(item)


def test_messages_out_of_order_give_the_same_poses_while_others_ask(room):
    rig, steps, offline = room
    slam = api.LiveSlam(rig)
    done = threading.Event()

    def ask():
        while not done.wait(0.02):
            slam.map().occupancy((1, 0, 0)), slam.objects(), slam.predict(), slam.trajectory()

    asker = threading.Thread(target=ask)
    asker.start()
    for samples, frame in steps:
        slam.add_image(1, frame.stamp + 1000, frame.images[1])
        slam.add_detections(frame.stamp, frame.detections)
        for sample in samples[::-1] + samples[:1]:
            slam.add(sample)
        slam.add_image(0, frame.stamp, frame.images[0])
        last = slam.next_estimate(PATIENCE)
    done.set()
    asker.join()
    expected = offline.causal[-1]
    assert last.stamp == expected.stamp
    assert np.allclose(last.world_from_body.position, expected.world_from_body.position, atol=0.02)
    figures = slam.diagnostics()
    assert (figures.frames, figures.dropped_frames) == (len(steps), 0)
    assert figures.duplicate_messages == sum(bool(samples) for samples, _ in steps)
    assert 0 < figures.median_latency <= figures.p99_latency
    assert slam.next_estimate(0) is None
    assert len(slam.finish().mesh.triangles) > 0


def test_overload_sheds_dense_work_and_frames_but_no_sample(room):
    rig, steps, _ = room
    slam = api.LiveSlam(rig, api.Config({"dense.rate": 20}))
    for step in steps[:40]:
        push(slam, step)
        slam.next_estimate(PATIENCE)
    assert slam.diagnostics().shed_dense_frames > 0 == slam.diagnostics().dropped_frames
    for step in steps[40:]:
        push(slam, step)
    counts = slam.finish().summary["counts"]
    figures = slam.diagnostics()
    assert figures.dropped_frames > 0
    assert figures.frames + figures.dropped_frames == len(steps)
    assert counts["imu_samples"] == sum(len(samples) for samples, _ in steps)
    with pytest.raises(api.InputError, match="has finished"):
        push(slam, steps[0])
    while slam.next_estimate(float("inf")):
        pass  # it must not wait once the run has finished


def test_every_call_at_once_while_mapping_relocalising_and_finishing(sigmaslam, tmp_path):
    folder = simulate(sigmaslam, tmp_path / "room", duration=3)
    command = [ROOT / "build/tests/live_stress", folder, tmp_path]
    lines = subprocess.check_output(command, text=True, timeout=PATIENCE).splitlines()
    poses, triangles, _, saves = np.array([line.split()[::2] for line in lines], int).T
    assert (poses > (100, 40)).all() and (triangles > 0).all() and saves[0] > 0


def test_a_clock_that_jumps_back_keeps_the_map_and_the_callers_stamps(room):
    rig, steps, _ = room
    slam = api.LiveSlam(rig, api.Config({"dense.enabled": False}))
    for number, step in enumerate(steps + steps):
        push(slam, step)
        if number not in (len(steps), len(steps) + 1):  # two strays before the jump is believed
            last = slam.next_estimate(PATIENCE)
            assert last.stamp == step[1].stamp
    assert last.status == api.Status.TRACKING
    assert slam.diagnostics().clock_jumps == 1
    stamps = slam.finish().trajectory.stamps
    assert len(stamps) > 1.8 * len(steps) and (np.diff(stamps) > 0).all()
