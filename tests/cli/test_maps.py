"""Saved maps through the program: relocalising, extending, merging, and never losing one."""

import json
import math
import resource
import shutil
import sqlite3
import subprocess
import sys
import zlib
from contextlib import closing

import numpy as np
import pytest
from conftest import PROGRAM, ROOT
from runs import run, simulate

sys.path.append(str(ROOT / "bench"))
from map_trials import cut, kill_runs, rows  # noqa: E402
from maps import errors  # noqa: E402

MAP = "map.sigmap"
FINAL = "trajectory.tum"
CAUSAL = "trajectory_causal.tum"
VIEWS = ("mesh.ply", "map.bt", "map.pgm", "map.yaml", "objects.json")
QUICK = ("--set=run.check=false", "--set=map.voxel_size=0.1", "--set=dense.rate=2")


def info(sigmaslam, file):
    return json.loads(sigmaslam("info", file, "--json").stdout)


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def objects_in(folder):
    return {one["id"]: one for one in json.loads((folder / "objects.json").read_text())["objects"]}


@pytest.fixture(scope="module")
def room(sigmaslam, tmp_path_factory):
    """Two and a half laps."""
    return simulate(sigmaslam, tmp_path_factory.mktemp("room") / "in", duration=25, frame_rate=10)


@pytest.fixture(scope="module")
def visit(sigmaslam, room, tmp_path_factory):
    """Runs some seconds of the room."""

    def go(start, end, *arguments, out=None, status=0):
        work = tmp_path_factory.mktemp("visit")
        clip = cut(room, work / "in", start, end)
        boxes = ("--detections", room / "detections.json")
        return run(sigmaslam, clip, out or work / "out", *boxes, *QUICK, *arguments, status=status)

    return go


@pytest.fixture(scope="module")
def first(visit):
    return visit(0, 8)


@pytest.fixture(scope="module")
def second(visit, first):
    return visit(14, 23, "--map", first.folder / MAP, "--threads=1")


@pytest.fixture(scope="module")
def depth_room(sigmaslam, tmp_path_factory):
    """For the tests of objects: stereo at this width is too coarse for them."""
    folder = tmp_path_factory.mktemp("depth_room")
    return simulate(sigmaslam, folder / "in", rig="rgbd", duration=25, frame_rate=10)


@pytest.fixture(scope="module")
def robot(sigmaslam, depth_room, tmp_path_factory):
    """Runs five seconds of that room."""

    def go(start, *arguments):
        work = tmp_path_factory.mktemp("robot")
        for name in ("rgb", "depth", "depth.txt", "camera_info.yaml"):
            (work / name).symlink_to(depth_room / name)
        (work / "rgb.txt").write_text("\n".join(rows(depth_room / "rgb.txt")[10 * start :][:50]))
        boxes = ("--detections", depth_room / "detections.json")
        return run(sigmaslam, work, work / "out", *boxes, *QUICK, *arguments).folder

    return go


@pytest.fixture(scope="module")
def elsewhere(sigmaslam, tmp_path_factory):
    folder = tmp_path_factory.mktemp("elsewhere")
    return simulate(sigmaslam, folder / "in", seed=2, duration=4, frame_rate=10, rest=0)


def test_a_run_relocalises_and_extends_the_map_in_its_frame(sigmaslam, room, first, second):
    assert 0 < second.summary["map"]["relocalised_after_s"] <= 1
    assert second.summary["status_share"]["relocalising"] > 0
    assert len(second.lines(CAUSAL)) < len(second.lines("trajectory_odom.tum"))
    for name, bound in ((CAUSAL, 6), (FINAL, 3)):
        assert errors(room, [first.folder / FINAL], [second.folder / name]).max() < bound
    before, after = (info(sigmaslam, result.folder / MAP) for result in (first, second))
    assert after["counts"]["runs"] == 2
    assert after["counts"]["places"] > before["counts"]["places"]
    assert str(room.parent).encode() not in (second.folder / MAP).read_bytes()


def test_objects_keep_their_ids(robot):
    monday = robot(0)
    before, after = objects_in(monday), objects_in(robot(13, "--map", monday / MAP))
    assert len(before) >= 5
    for number, old in before.items():
        alike = [one for one in after.values() if one["class"] == old["class"]]
        distances = [math.dist(one["position"], old["position"]) for one in alike]
        assert alike[np.argmin(distances)]["id"] == number


def test_threads_and_checkpoints_change_no_byte(visit, first, second):
    often = "--set=run.checkpoint_interval=0.1"  # the first comes before it relocalises
    again = visit(14, 23, "--map", first.folder / MAP, "--threads=3", often)
    assert again.summary["time"]["stages"]["checkpoints"]["calls"] > 0
    assert [file.name for file in again.folder.glob("*.sigmap")] == [MAP]
    for name in (MAP, FINAL, CAUSAL, *VIEWS):
        assert (again.folder / name).read_bytes() == (second.folder / name).read_bytes(), name


def test_another_visit_to_mapped_ground_adds_little(sigmaslam, visit, second):
    third = visit(9, 14, "--map", second.folder / MAP)
    before, after = (info(sigmaslam, result.folder / MAP)["counts"] for result in (second, third))
    assert after["places"] <= before["places"] + 3
    assert after["submaps"] <= before["submaps"] + 1


def test_localising_leaves_the_map_and_its_views(visit, room, first, tmp_path):
    home = shutil.copytree(first.folder, tmp_path / "home")
    result = visit(13, 17, "--map", home / MAP, "--localise-only", out=home)
    assert errors(room, [first.folder / FINAL], [home / CAUSAL]).max() < 6
    assert result.summary["counts"]["depth_images"] == 0
    for name in (MAP, *VIEWS):
        assert (home / name).read_bytes() == (first.folder / name).read_bytes()


def test_extending_a_map_in_its_own_folder_keeps_the_one_before(sigmaslam, visit, first, tmp_path):
    shutil.copy(first.folder / MAP, tmp_path)
    visit(13, 15, "--map", tmp_path / MAP, "--no-dense", out=tmp_path)
    assert (tmp_path / "previous.sigmap").read_bytes() == (first.folder / MAP).read_bytes()
    counts = info(sigmaslam, tmp_path / MAP)["counts"]
    assert (counts["runs"], counts["submaps"]) == (2, first.summary["counts"]["submaps"])


def test_no_map_is_deleted_unless_another_holds_its_runs(visit, first, second, tmp_path):
    def maps():
        return {file.name: file.read_bytes() for file in home.glob("*.sigmap")}

    home = shutil.copytree(second.folder, tmp_path / "home")
    shutil.copy(first.folder / MAP, home / "previous.sigmap")
    before = maps()
    forgot_the_map = visit(13, 15, "--no-dense", out=home)
    assert "replaced-1.sigmap" in forgot_the_map.stderr
    assert "replaced" not in visit(13, 15, "--no-dense", out=home).stderr
    assert set(maps()) == {MAP, "previous.sigmap", "replaced-1.sigmap"}

    for start in (14, 14.5):
        visit(start, 16, "--no-dense", "--map", home / MAP, out=home)
    assert len(maps()) == 4
    assert maps()["replaced-1.sigmap"] == before[MAP]
    assert maps()["replaced-2.sigmap"] == before["previous.sigmap"]

    before = maps()
    visit(14.2, 16, "--no-dense", "--map", home / "previous.sigmap", out=home)
    assert maps()["previous.sigmap"] == before["previous.sigmap"]
    assert maps()["replaced-3.sigmap"] == before[MAP]


def test_a_map_that_cannot_be_saved_costs_no_trajectory(visit, first, tmp_path):
    broken = shutil.copy(first.folder / MAP, tmp_path / MAP)
    with closing(sqlite3.connect(broken)) as database, database:
        database.execute("DELETE FROM parts WHERE id = (SELECT max(id) - 1 FROM parts)")  # a submap
    pages = broken.read_bytes()[: broken.stat().st_size // 4096 * 4096]
    broken.write_bytes(pages + zlib.crc32(pages).to_bytes(4, "little"))
    before = broken.read_bytes()
    often = "--set=run.checkpoint_interval=0.5"
    result = visit(13, 15, "--map", broken, "--no-dense", often, out=tmp_path, status=2)
    assert "the map is not saved" in result.stderr
    assert len(result.lines(FINAL)) > 15
    assert broken.read_bytes() == before


def test_a_run_in_another_room_gives_no_pose_and_changes_no_map(
    sigmaslam, first, elsewhere, tmp_path
):
    home = shutil.copytree(first.folder, tmp_path / "home")
    result = run(sigmaslam, elsewhere, home, "--map", home / MAP, *QUICK)
    assert "never relocalised" in result.stderr
    assert not result.summary["map"]["relocalised"]
    assert result.lines(FINAL) == result.lines(CAUSAL) == []
    for name in (MAP, *VIEWS):
        assert (home / name).read_bytes() == (first.folder / name).read_bytes()

    (own,) = home.glob("unplaced-*.sigmap")
    assert info(sigmaslam, own)["counts"]["submaps"] > 0
    refusal = sigmaslam("merge", home / MAP, own, "--out", tmp_path / "merged", status=2).stderr
    assert "no overlap" in refusal and own.name in refusal
    assert not (tmp_path / "merged" / MAP).exists()


def test_a_run_that_gets_lost_has_no_pose_until_it_finds_the_map_again(
    sigmaslam, room, first, tmp_path
):
    dark = {"blackout_start": 2, "blackout_length": 2, "rest": 0, "frame_rate": 10}
    lost = simulate(sigmaslam, tmp_path / "in", rig="stereo", duration=6, width=256, **dark)
    result = run(sigmaslam, lost, tmp_path / "out", "--map", first.folder / MAP, *QUICK)
    assert result.summary["status_share"]["lost"] > 0.2
    seconds = np.loadtxt(result.folder / CAUSAL)[:, 0] - np.loadtxt(first.folder / FINAL)[0, 0]
    assert seconds.min() < 1 and seconds.max() > 5
    assert not ((seconds > 2) & (seconds < 4.3)).any()
    assert errors(lost, [result.folder / FINAL], [result.folder / CAUSAL]).max() < 8


@pytest.mark.parametrize("way", ["--no-loops", "--poses", "--set=input.imu=none"])
def test_any_kind_of_map_serves_to_relocalise(visit, room, way):
    truth = [room / "mav0/state_groundtruth_estimate0/data.csv"] if way == "--poses" else []
    made = visit(2, 6, "--no-dense", way, *truth)
    result = visit(13, 15, "--map", made.folder / MAP, "--no-dense")
    assert errors(room, [made.folder / FINAL], [result.folder / CAUSAL]).max() < 8


def test_given_poses_extend_only_a_map_along_given_poses(sigmaslam, visit, room, first):
    poses = ("--poses", room / "mav0/state_groundtruth_estimate0/data.csv")
    extended = visit(4, 6, *poses, "--map", visit(2, 4, *poses).folder / MAP)
    assert info(sigmaslam, extended.folder / MAP)["counts"]["runs"] == 2
    assert "merge" in visit(4, 6, *poses, "--map", first.folder / MAP, status=2).stderr


def test_export_gives_what_the_run_gave_or_coarser(sigmaslam, second, tmp_path):
    sigmaslam("export", second.folder / MAP, "--out", tmp_path, "--run", 2)
    for name in VIEWS:
        assert (tmp_path / name).read_bytes() == (second.folder / name).read_bytes(), name
    assert np.allclose(np.loadtxt(tmp_path / FINAL), np.loadtxt(second.folder / FINAL), 0, 1e-8)
    sigmaslam("export", second.folder / MAP, "--out", tmp_path, "--resolution", 0.2)
    assert "resolution: 0.2" in (tmp_path / "map.yaml").read_text()
    assert (tmp_path / "mesh.ply").stat().st_size < (second.folder / "mesh.ply").stat().st_size / 2
    assert len(np.loadtxt(tmp_path / FINAL)) > len(second.lines(FINAL))


def test_merging_with_itself_or_an_ancestor_changes_nothing(sigmaslam, first, second, tmp_path):
    maps = [result.folder / MAP for result in (first, second, second)]
    assert sigmaslam("merge", *maps, "--out", tmp_path).stdout.count("adds nothing") == 2
    for name in (MAP, *VIEWS):
        assert (tmp_path / name).read_bytes() == (second.folder / name).read_bytes(), name


def test_five_robots_make_one_map_with_each_object_once(sigmaslam, robot, depth_room, tmp_path):
    robots = [robot(start) for start in (0, 5, 10, 15, 20)]
    sigmaslam("merge", *(folder / MAP for folder in robots), "--out", tmp_path)
    assert info(sigmaslam, tmp_path / MAP)["counts"]["runs"] == 5
    path = json.loads(sigmaslam("eval", tmp_path / FINAL, depth_room, "--json").stdout)
    assert path["ate_max_m"] < 0.05

    def score(folder):
        files = (folder / "objects.json", depth_room, "--trajectory", folder / FINAL)
        return json.loads(sigmaslam("eval", "objects", *files, "--json").stdout)

    merged, alone = score(tmp_path), [score(folder) for folder in robots]
    print(merged, *alone, sep="\n")
    assert merged["recall"] == merged["precision"] == 1
    assert merged["position_rmse_m"] < min(one["position_rmse_m"] for one in alone)


def test_a_kill_leaves_a_map_that_opens(room, first, tmp_path):
    home = shutil.copytree(first.folder, tmp_path / "home")
    often = ("--map", home / MAP, "--set=run.checkpoint_interval=0.2", *QUICK)
    opened, _ = kill_runs([cut(room, tmp_path / "in", 13, 15), *often], home, 6)
    assert opened == 6


def test_a_full_disk_leaves_the_folder_as_it_was(room, first, tmp_path):
    home = shutil.copytree(first.folder, tmp_path / "home")
    limit = (home / MAP).stat().st_size // 2
    often = ("--map", home / MAP, "--set=run.checkpoint_interval=0.2", *QUICK)
    done = subprocess.run(
        [PROGRAM, "run", cut(room, tmp_path / "in", 13, 15), "--out", home, *often],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1 and "map.sigmap: cannot be written" in done.stderr
    (home / "unplaced-1.sigmap").unlink(missing_ok=True)  # a checkpoint that was small enough
    assert contents(home) == contents(first.folder)


def test_bad_maps_are_refused_by_every_command(sigmaslam, room, first, tmp_path):
    good = (first.folder / MAP).read_bytes()
    middle = len(good) // 2
    newer = shutil.copy(first.folder / MAP, tmp_path / "newer")
    with closing(sqlite3.connect(newer)) as database:
        database.execute("PRAGMA user_version = 2")
    bad, out = tmp_path / "bad.sigmap", ("--out", tmp_path / "out")
    for data, cause in (
        (good[:middle], "cut short"),
        (good[:middle] + bytes([good[middle] ^ 1]) + good[middle + 1 :], "damaged"),
        (newer.read_bytes(), "version 2"),
        ((first.folder / "mesh.ply").read_bytes(), "not a SigmaSLAM map"),
    ):
        bad.write_bytes(data)
        for command in (
            ("info", bad),
            ("export", bad, *out),
            ("merge", first.folder / MAP, bad, *out),
            ("run", room, "--map", bad, *out),
        ):
            message = sigmaslam(*command, status=2).stderr
            assert cause in message and str(bad) in message


def test_real_images_relocalise_within_five_centimetres(sigmaslam, shared, tmp_path):
    hall = shared / "data/euroc_mh01_stereo"
    run(sigmaslam, cut(hall, tmp_path / "a", 0, 7.5), tmp_path / "map", "--no-dense")
    later = cut(hall, tmp_path / "b", 7.5, 16)
    result = run(sigmaslam, later, tmp_path / "out", "--map", tmp_path / "map" / MAP, "--no-dense")
    assert result.summary["map"]["relocalised_after_s"] < 1
    assert errors(hall, [tmp_path / "map" / FINAL], [result.folder / CAUSAL]).max() < 5
