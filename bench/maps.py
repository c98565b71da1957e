"""Measures saved maps (docs/maps.md). Each recording is an EuRoC folder with its truth."""

import argparse
import json
import random
import resource
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from map_trials import PROGRAM, cut, frame_times, kill_runs, rows
from numpy.typing import NDArray

Array = NDArray[np.float64]
SPARSE = ("--no-dense", "--threads", "1")
TRUTH = "mav0/state_groundtruth_estimate0/data.csv"


def call(*arguments: object) -> str:
    command = [str(word) for word in (PROGRAM, *arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def run(recording: Path, out: Path, *arguments: object) -> dict[str, Any]:
    call("run", recording, "--out", out, *arguments)
    summary: dict[str, Any] = json.loads((out / "summary.json").read_text())
    return summary


def localise(recording: Path, out: Path, in_map: Path) -> dict[str, Any]:
    only = ("--map", in_map / "map.sigmap", "--localise-only", "--set", "run.check=false")
    return run(recording, out, *only, *SPARSE)


def truth_at(recording: Path, times: Array) -> Array:
    """Position, and then the quaternion with w first."""
    table = np.array([row.split(",")[:8] for row in rows(recording / TRUTH)], float)
    stamps = table[:, 0] / 1e9
    position = [np.interp(times, stamps, table[:, axis]) for axis in (1, 2, 3)]
    nearest = np.searchsorted(stamps, times).clip(max=len(table) - 1)
    return np.column_stack([*position, table[nearest, 4:]])


def errors(recording: Path, aligned_by: list[Path], scored: list[Path]) -> Array:
    """In cm, of the trajectories `scored` under the rigid alignment of those `aligned_by`."""

    def pairs(files: list[Path]) -> tuple[Array, Array]:
        poses = np.vstack([np.loadtxt(file, ndmin=2) for file in files])
        return poses[:, 1:4], truth_at(recording, poses[:, 0])[:, :3]

    ours, true = pairs(aligned_by)
    u, _, vt = np.linalg.svd((true - true.mean(0)).T @ (ours - ours.mean(0)))
    rotation = u @ np.diag([1, 1, np.linalg.det(u @ vt)]) @ vt
    found, wanted = pairs(scored)
    moved = (found - ours.mean(0)) @ rotation.T + true.mean(0)
    return np.asarray(100 * np.linalg.norm(moved - wanted, axis=1))


def rms(values: Array) -> str:
    return f"{np.sqrt(np.mean(values**2)):.2f} cm"


def map_first_half(recording: Path, work: Path) -> float:
    times = frame_times(recording)
    half = (times[-1] - times[0]) / 2
    run(cut(recording, work / "first_half", 0, half), work / "first", *SPARSE)
    return half


def halves(recording: Path, work: Path) -> None:
    """The second half in the map of the first, against one run."""
    half = map_first_half(recording, work)
    second_half = cut(recording, work / "second_half", half, 2 * half + 1)
    extended = run(second_half, work / "second", "--map", work / "first/map.sigmap", *SPARSE)
    localised = localise(second_half, work / "localised", work / "first")
    run(recording, work / "whole", *SPARSE)
    whole, first = [work / "whole/trajectory.tum"], [work / "first/trajectory.tum"]
    both = [*first, work / "second/trajectory.tum"]
    causal = errors(recording, first, [work / "second/trajectory_causal.tum"])
    print(f"one run {rms(errors(recording, whole, whole))}; halves", end=" ")
    print(f"{rms(errors(recording, both, both))}; aligned by the first, causal", end=" ")
    print(f"{rms(causal)}, its first pose {causal[0]:.2f} cm; {extended['map']}")
    seconds = [summary["time"]["cpu_s"] for summary in (extended, localised)]
    print(f"CPU s: extending {seconds[0]:.1f}, localising {seconds[1]:.1f}")


def starts(recording: Path, work: Path, count: int) -> None:
    """Random starts in the second half, within 1 m and 30 degrees of a pose of the first."""
    half = map_first_half(recording, work)
    times = np.array(frame_times(recording))
    truth = truth_at(recording, times)
    times -= times[0]
    mapped = truth[times < half]

    def is_mapped(pose: Array) -> bool:
        near = np.linalg.norm(mapped[:, :3] - pose[:3], axis=1) < 1
        return bool((near & (abs(mapped[:, 3:] @ pose[3:]) > np.cos(np.radians(15)))).any())

    choices = [
        t
        for t, pose in zip(times, truth, strict=True)
        if half < t < 2 * half - 2 and is_mapped(pose)
    ]
    delays, misses = [], []
    for i, start in enumerate(random.Random(1).sample(choices, min(count, len(choices)))):
        clip = cut(recording, work / f"clip{i}", start, start + 2.01)
        delay = localise(clip, work / "out", work / "first")["map"]["relocalised_after_s"]
        delays.append(np.inf if delay is None else delay)
        if delay is not None:
            causal = [work / "out/trajectory_causal.tum"]
            misses.append(errors(recording, [work / "first/trajectory.tum"], causal).max())
    within = [sum(delay <= limit for delay in delays) for limit in (1, 2)]
    print(f"of {len(delays)}: {within[0]} within 1 s, {within[1]} within 2 s;", end=" ")
    print(f"median {np.median(delays):.2f} s; the worst pose {max(misses):.1f} cm")


def strangers(recordings: list[Path], work: Path) -> None:
    """Each recording, all of different rooms, in the map of each other."""
    longest_pause = 0.4  # s between two searches of the whole map, while a run is not in it
    for mapped in recordings:
        run(mapped, work / mapped.name, *SPARSE)
        for other in recordings:
            if other == mapped:
                continue
            summary = localise(other, work / "out", work / mapped.name)
            adrift = summary["status_share"]["relocalising"] * summary["duration_s"]
            print(f"{other.name} in {mapped.name}: at least {int(adrift / longest_pause)}", end=" ")
            print(f"searches, {summary['map']['ties']} ties", flush=True)


def files(recording: Path, work: Path) -> None:
    """Saving and loading the whole map, by the last checkpoint and by `info` and `export`."""
    times = frame_times(recording)
    once = f"run.checkpoint_interval={times[-1] - times[0] - 0.1}"
    summary = run(recording, work / "map", "--threads", 1, "--set", once)
    file = work / "map/map.sigmap"
    print(f"{file.stat().st_size / 1e6:.1f} MB; save", summary["time"]["stages"]["checkpoints"])
    for command in (["info", file], ["export", file, "--out", work / "export", "--threads", 1]):
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        call(*command)
        spent = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        print(f"{command[0]}: {spent:.2f} CPU s")
    for view in sorted((work / "export").iterdir()):
        if (made := work / "map" / view.name).exists():
            print(view.name, "is the same" if made.read_bytes() == view.read_bytes() else "differs")


def robots(recording: Path, work: Path) -> None:
    """Each fifth of a simulated recording is a robot of its own."""
    times = frame_times(recording)
    fifth = (times[-1] - times[0]) / 5
    folders = [work / f"robot{i}" for i in range(5)]
    for i, folder in enumerate(folders):
        clip = cut(recording, work / f"clip{i}", i * fifth, (i + 1) * fifth)
        run(clip, folder, "--detections", recording / "detections.json", "--threads", 1)
    print(call("merge", *(folder / "map.sigmap" for folder in folders), "--out", work / "merged"))
    for folder in [*folders, work / "merged"]:
        poses = folder / "trajectory.tum"
        scores = call("eval", "objects", folder / "objects.json", recording, "--trajectory", poses)
        print(folder.name, *scores.split(), "ate", rms(errors(recording, [poses], [poses])))


def length(recording: Path, work: Path) -> None:
    """A recording without an IMU, once and then ten times to and fro, with a small window."""
    for passes in (1, 10):
        clip = cut(recording, work / f"clip{passes}", 0, np.inf)
        for table in clip.glob("mav0/cam*/data.csv"):
            stamps, names = zip(*(row.split(",") for row in rows(table)), strict=True)
            played = [name for i in range(passes) for name in names[:: -1 if i % 2 else 1][1:]]
            start, step = int(stamps[0]), int(stamps[1]) - int(stamps[0])
            table.write_text("".join(f"{start + i * step},{n}\n" for i, n in enumerate(played)))
        small = ("--set", "odometry.map_keyframes=6", "--set", "run.check=false")
        summary = run(clip, work / "out", *small, *SPARSE)
        counts, size = summary["counts"], (work / "out/map.sigmap").stat().st_size
        milliseconds = 1e3 * summary["time"]["cpu_s"] / counts["frames"]
        print(f"{milliseconds:.1f} CPU ms a frame; {size / 1e6:.1f} MB;", counts, summary["time"])


def growth(recordings: list[Path], work: Path) -> None:
    """Maps a tenth of the first recording and then all of it, and looks for the second, of another
    room, in each map."""
    recording, unmapped = recordings
    times = frame_times(recording)
    room = (times[-1] - times[0]) / 10
    for rooms in (1, 10):
        clip, folder = cut(recording, work / f"clip{rooms}", 0, rooms * room), work / f"map{rooms}"
        mapping = run(clip, folder, "--set", "run.check=false", *SPARSE)
        for work_done, summary in (
            ("mapping", mapping),
            ("searching", localise(unmapped, work / "out", folder)),
        ):
            counts, stages = summary["counts"], summary["time"]["stages"]
            whole = 1e3 * summary["time"]["cpu_s"] / counts["frames"]
            loops = 1e3 * stages["loops"]["seconds"] / counts["frames"]
            print(f"{work_done}: {whole:.2f} CPU ms a frame, {loops:.2f} in loops;", counts)


def kills(recording: Path, work: Path, count: int) -> None:
    """A run that extends the map in its own folder, with many checkpoints. The map's submaps pass
    through it, so that much of its time goes to saving."""
    run(cut(recording, work / "first", 0, 3), work / "map")
    own_map = ["--map", work / "map/map.sigmap", "--set", "run.checkpoint_interval=0.2"]
    clip = cut(recording, work / "second", 1, 2.5)
    opened, cut_off = kill_runs(
        [clip, *own_map, "--set", "run.check=false", *SPARSE], work / "map", count
    )
    print(f"the map opened after {opened} of {count} kills; {cut_off} cut a write off")


def main() -> None:
    plain = {trial.__name__: trial for trial in (halves, files, robots, length)}
    joint = {trial.__name__: trial for trial in (strangers, growth)}
    counted = {trial.__name__: trial for trial in (starts, kills)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trial", choices=[*plain, *counted, *joint])
    parser.add_argument("recordings", nargs="+", type=Path)
    parser.add_argument("--count", type=int, default=100, help="of starts, or of kills")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.trial in joint:
            return joint[arguments.trial](arguments.recordings, Path(folder))
        for number, recording in enumerate(arguments.recordings):
            print(recording.name, flush=True)
            work = Path(folder) / str(number)
            if arguments.trial in counted:
                counted[arguments.trial](recording, work, arguments.count)
            else:
                plain[arguments.trial](recording, work)


if __name__ == "__main__":
    main()
