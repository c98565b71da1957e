"""Time, peak memory and accuracy of every job, end to end and by stage. `./dev bench` calls it.

Times are of the whole process. Wall times mean something only on an idle machine.
"""

import argparse
import json
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from measuring import BUILD, PROGRAM, ROOT, Cost, Yardstick, measure, print_header, print_row
from ros2_cost import node_figures

WORK = BUILD / "benchmark"
EVERYTHING = "everything"
MODES = {"odometry": ["--no-dense", "--no-loops"], "SLAM": ["--no-dense"], EVERYTHING: []}
USUAL, LONG = "stereo", "stereo, ten times as long"
STEREO = {"width": 752, "colour": "false", "duration": 8}
SIMULATED: dict[str, dict[str, object]] = {
    USUAL: STEREO,
    LONG: STEREO | {"duration": 80},
    "1920 wide": {"width": 1920, "duration": 3},
    "five fisheyes": {"rig": "fisheye-imu", "width": 720, "colour": "false", "duration": 3},
    "RGB-D with objects": {"rig": "rgbd", "duration": 8},
}


@dataclass
class Recording:
    name: str
    path: Path
    out: Path
    simulation: Cost | None = None
    arguments: list[object] = field(default_factory=list)

    def run(self, *arguments: object, threads: int = 1) -> Cost:
        shutil.rmtree(self.out, ignore_errors=True)
        words = [*self.arguments, *arguments, "--threads", threads, "--out", self.out]
        return measure(PROGRAM, "run", self.path, *words)

    def summary(self) -> Any:
        return json.loads((self.out / "summary.json").read_text(encoding="utf-8"))

    def ate(self, file: str) -> str:
        scored = measure(PROGRAM, "eval", self.out / file, self.path, "--json", allowed=(0, 2))
        return f"{100 * json.loads(scored.output)['ate_rmse_m']:.2f}" if scored.output else "-"

    def first_pair(self) -> tuple[Path, Path]:
        left, right = (min((self.path / "mav0" / c / "data").iterdir()) for c in ("cam0", "cam1"))
        return left, right


def simulate(name: str, seed: int) -> Recording:
    folder = WORK / name.replace(",", "").replace(" ", "-")
    shutil.rmtree(folder, ignore_errors=True)
    settings = [f"--set=sim.{key}={value}" for key, value in SIMULATED[name].items()]
    cost = measure(PROGRAM, "simulate", "--out", folder / "in", "--seed", seed, *settings)
    boxes = ["--detections", folder / "in" / "detections.json"] if "objects" in name else []
    return Recording(name, folder / "in", folder / "out", cost, list(boxes))


def print_runs(recordings: list[Recording], yardstick: Yardstick) -> None:
    columns = ["ms a frame", "Yardsticks", "Peak MB", "ATE, cm", "2 threads against 1"]
    print_header("Runs", "Recording", "Work", *columns)
    for recording in recordings:
        for mode, arguments in MODES.items():
            yardstick.sample()
            two = recording.run(*arguments, threads=2)
            one = recording.run(*arguments)
            ms = 1000 * one.cpu / recording.summary()["counts"]["frames"]
            ate = f"{recording.ate('trajectory_causal.tum')} / {recording.ate('trajectory.tum')}"
            figures = [
                f"{ms:.1f}",
                f"{yardstick.of(ms):.2f}",
                round(max(one.megabytes, two.megabytes)),
            ]
            print_row(recording.name, mode, *figures, ate, f"{one.wall / two.wall:.2f}")


def print_stages(recordings: list[Recording]) -> None:
    summaries = [recording.summary() for recording in recordings]
    stages = dict.fromkeys(stage for summary in summaries for stage in summary["time"]["stages"])
    print_header("Stages, ms a frame", "Stage", *(recording.name for recording in recordings))
    for stage in stages:
        seconds = [s["time"]["stages"].get(stage, {"seconds": 0})["seconds"] for s in summaries]
        frames = [s["counts"]["frames"] for s in summaries]
        print_row(stage, *(f"{1000 * s / n:.2f}" for s, n in zip(seconds, frames, strict=True)))


def jobs(scratch: Path) -> dict[str, Callable[[Recording], list[object]]]:
    """Each works on a recording and on its last run's result."""
    out = ["--out", scratch]

    def stored(recording: Recording) -> Path:
        return recording.out / "map.sigmap"

    def mesh_and_truth(recording: Recording) -> list[object]:
        poses = [
            "--trajectory",
            recording.out / "trajectory.tum",
            "--true-trajectory",
            recording.path,
        ]
        return [recording.out / "mesh.ply", recording.path / "truth" / "surface.ply", *poses]

    return {
        "start-up": lambda r: ["--help"],
        "check": lambda r: ["check", r.path],
        "eval": lambda r: ["eval", r.out / "trajectory.tum", r.path],
        "eval mesh": lambda r: ["eval", "mesh", *mesh_and_truth(r)],
        "info": lambda r: ["info", stored(r)],
        "export: load, mesh, grid, OctoMap": lambda r: ["export", stored(r), *out],
        "merge with itself": lambda r: ["merge", stored(r), stored(r), *out],
        "localise only": lambda r: ["run", r.path, "--map", stored(r), "--localise-only", *out],
    }


def print_jobs(usual: Recording, long: Recording) -> None:
    def describe(cost: Cost | None) -> str:
        return f"{cost.cpu:.2f} s, {cost.megabytes:.0f} MB" if cost else "-"

    def time_job(words: list[object]) -> Cost:
        shutil.rmtree(WORK / "scratch", ignore_errors=True)
        return measure(PROGRAM, *words)

    print_header("Other jobs, CPU time", "Job", usual.name, long.name)
    print_row("simulate", describe(usual.simulation), describe(long.simulation))
    for name, words in jobs(WORK / "scratch").items():
        print_row(name, *(describe(time_job(words(recording))) for recording in (usual, long)))


def print_interfaces(recordings: list[Recording]) -> None:
    python = "import sigmaslam, sys; sigmaslam.run(sys.argv[1], out=sys.argv[2])"
    interfaces: dict[str, Callable[[Path, Path], list[object]]] = {
        "command line": lambda path, out: [PROGRAM, "run", path, "--out", out],
        "C++, frame by frame": lambda path, out: [BUILD / "bench" / "bench_example", path, out],
        "Python, run()": lambda path, out: [sys.executable, "-c", python, path, out],
        "Python, frame by frame": lambda path, out: [
            *(sys.executable, ROOT / "examples" / "python" / "push.py", path, out)
        ],
    }
    print_header(
        "Interfaces, CPU seconds for everything", "Interface", *(r.name for r in recordings)
    )
    for name, command in interfaces.items():
        seconds = []
        for recording in recordings:
            shutil.rmtree(WORK / "scratch", ignore_errors=True)
            seconds.append(f"{measure(*command(recording.path, WORK / 'scratch')).cpu:.2f}")
        print_row(name, *seconds)

    def through_ros(path: Path) -> str:
        if not all(any(path.glob(f"**/{name}/sensor.yaml")) for name in ("cam1", "imu0")):
            return "-"
        return f"{node_figures(path)['cpu_s']:.2f}"

    print_row("ROS 2, without the final files", *(through_ros(r.path) for r in recordings))


def main() -> None:
    tables = ["runs", "jobs", "interfaces"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "recordings", nargs="*", type=Path, help="more to run on, beside simulated ones"
    )
    parser.add_argument("--seed", type=int, default=1000, help="of the simulated rooms")
    parser.add_argument(
        "--only-given", action="store_true", help="run on the given recordings alone"
    )
    parser.add_argument("--tables", nargs="+", choices=tables, default=tables)
    arguments = parser.parse_args()

    given = [Recording(p.name, p, WORK / f"given{i}") for i, p in enumerate(arguments.recordings)]
    names = [USUAL] if arguments.only_given else list(SIMULATED)
    simulated = [simulate(name, arguments.seed) for name in names]
    # The yardstick is defined on an EuRoC pair, but its time hardly depends on the content.
    yardstick = Yardstick(*simulated[0].first_pair())
    recordings = given if arguments.only_given else given + simulated
    if "runs" in arguments.tables:
        print_runs(recordings, yardstick)
        print_stages(recordings)
        print(f"\nThe yardstick took {min(yardstick.samples)} to {max(yardstick.samples)} ms.")
    if "jobs" in arguments.tables and not arguments.only_given:
        for recording in simulated[:2]:
            if not recording.out.exists():
                recording.run()
        print_jobs(*simulated[:2])
    if "interfaces" in arguments.tables:
        print_interfaces(recordings[:2])


if __name__ == "__main__":
    main()
