"""Maps the objects of rendered rooms, and measures what coupling them does to the trajectory."""

import json
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from objects_runs import BUILD, Json, markdown_table

ROOMS = {1: "rgbd", 2: "rgbd", 3: "stereo", 4: "stereo"}  # by seed
CASES = {
    "`bpda`, true poses": (True, "method=bpda"),
    "`euclidean-correlated`, true poses": (True, "method=euclidean-correlated"),
    "`bpda`, own poses": (False, "couple=false"),
    "`bpda`, own poses, coupled": (False, "couple=true"),
}
TRUTHS = ("groundtruth.txt", "mav0/state_groundtruth_estimate0/data.csv")
HEADER = ["Case", "Objects", "Matched", "RMSE, m", "Size error", "NEES", "Coverage", "ATE, mm"]


def sigmaslam(*arguments: object) -> str:
    return subprocess.check_output([BUILD / "sigmaslam", *map(str, arguments)], text=True)


def score(room: Path, out: Path, true_poses: bool, setting: str) -> Json:
    options = ["--detections", room / "detections.json", "--set", f"objects.{setting}"]
    if true_poses:
        options += ["--poses", next(room / name for name in TRUTHS if (room / name).exists())]
    sigmaslam("run", room, "--out", out, "--no-dense", "--threads", 1, *options)
    path = out / "trajectory.tum"
    found = sigmaslam("eval", "objects", out / "objects.json", room, "--trajectory", path, "--json")
    error = json.loads(sigmaslam("eval", path, room, "--json"))["ate_rmse_m"]
    return {**json.loads(found), "ate_rmse_m": error}


def pooled(rooms: list[Json]) -> list[str]:
    def column(key: str) -> list[float]:
        return [room[key] for room in rooms]

    def mean(key: str, power: int = 1) -> float:
        return fmean(value**power for value in column(key))

    return [
        f"{sum(column('objects')):.0f}",
        f"{sum(column('matched')):.0f}",
        f"{mean('position_rmse_m', 2) ** 0.5:.2f}",
        f"{mean('size_error'):.0%}",
        f"{mean('nees'):.1f}",
        f"{mean('coverage_9545'):.2f}",
        " / ".join(f"{1000 * error:.1f}" for error in column("ate_rmse_m")),
    ]


def main() -> None:
    scores = defaultdict(list)
    for seed, rig in ROOMS.items():
        with tempfile.TemporaryDirectory() as folder:
            room, out = Path(folder, "room"), Path(folder, "out")
            settings = (f"sim.rig={rig}", "sim.frame_rate=10", "sim.duration=15")
            sigmaslam("simulate", "--out", room, "--seed", seed, *(f"--set={s}" for s in settings))
            for name, case in CASES.items():
                scores[name].append(score(room, out, *case))
    print(markdown_table(HEADER, ([name, *pooled(rows)] for name, rows in scores.items())), end="")


if __name__ == "__main__":
    main()
