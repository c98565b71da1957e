"""Runs each recording in a folder in five configurations, and prints the tables of mesh quality,
ablation and timings (II, IV and V) of Jung et al., arXiv 2409.12051.

Arguments after `--` go to `sigmaslam run`. The exit status is 1 if a run or a score fails.
"""

import argparse
import json
import statistics
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

from evaluate_sequences import (
    TRAJECTORIES,
    find_sequences,
    parse_arguments,
    print_cells,
    scores,
    split_words,
)

STEREO = "--set=depth.source=stereo"
CONFIGURATIONS = {
    "no-map": ["--no-dense"],
    "stereo": [STEREO, "--set=depth.sigma=quadratic"],
    "learned-sigma": [STEREO],
    "fused": [],
    "multi-view": ["--set=depth.source=multi-view"],
}
ABLATION = ["no-map", "stereo", "learned-sigma", "fused"]
STAGES = ["odometry", "map factors", "integration", "depth", "multi-view"]
SURFACES = ["truth/surface.ply", "mav0/pointcloud0/data.ply", "pointcloud0/data.ply"]
ATES = ["Causal ATE, cm", "Final ATE, cm"]
ACCURACY, COMPLETENESS = "Accuracy, cm", "Completeness, %"


@dataclass
class Outcome:
    """A figure is absent where it does not apply, and None where it failed."""

    figures: dict[str, float | None] = field(default_factory=dict)
    milliseconds: dict[str, float] = field(default_factory=dict)


def find_surface(arguments: argparse.Namespace, name: str, recording: Path) -> Path | None:
    places = [arguments.truth / f"{name}.ply"] if arguments.truth else []
    places += [recording / place for place in SURFACES]
    return next((place for place in places if place.is_file()), None)


def score_result(
    arguments: argparse.Namespace, result: Path, truth: Path, surface: Path | None
) -> Outcome:
    outcome = Outcome()
    for key, file in zip(ATES, TRAJECTORIES, strict=True):
        found = scores(arguments, "trajectory", result / file, truth)
        outcome.figures[key] = 100 * found["ate_rmse_m"] if found else None
    if surface:
        poses: list[str | Path] = ["--trajectory", result / "trajectory.tum"]
        poses += ["--true-trajectory", truth]
        found = scores(arguments, "mesh", result / "mesh.ply", surface, *poses)
        outcome.figures[ACCURACY] = 100 * found["accuracy_mean_m"] if found else None
        outcome.figures[COMPLETENESS] = 100 * found["completeness"] if found else None
    summary = json.loads((result / "summary.json").read_text(encoding="utf-8"))
    for stage, time in summary["time"]["stages"].items():
        outcome.milliseconds[stage] = 1000 * time["seconds"] / time["calls"]
    return outcome


def measure(
    arguments: argparse.Namespace, name: str, recording: Path, configuration: str, rest: list[str]
) -> Outcome:
    result = arguments.out / configuration / name
    run = [arguments.program, "run", recording, "--out", result]
    run += CONFIGURATIONS[configuration] + rest
    surface = None if configuration == "no-map" else find_surface(arguments, name, recording)
    ran = arguments.score_only or subprocess.run(run, stdout=sys.stderr).returncode == 0
    if not ran or not (result / "summary.json").is_file():
        return Outcome(dict.fromkeys(ATES + [ACCURACY, COMPLETENESS] * bool(surface)))
    truth = arguments.truth / f"{name}.txt" if arguments.truth else recording
    return score_result(arguments, result, truth, surface)


def mean_figure(outcomes: list[Outcome], key: str) -> str:
    values = [outcome.figures[key] for outcome in outcomes if key in outcome.figures]
    known = [value for value in values if value is not None]
    if len(known) < len(values):
        return "failed"
    return f"{statistics.mean(known):.2f}" if known else "-"


def mean_time(outcomes: list[Outcome], stage: str) -> str:
    times = [outcome.milliseconds[stage] for outcome in outcomes if stage in outcome.milliseconds]
    return f"{statistics.mean(times):.1f} ± {statistics.pstdev(times):.1f}" if times else "-"


def print_table(title: str, header: list[str], rows: list[list[str]]) -> None:
    print(f"## {title}\n")
    for cells in [header, ["---"] * len(header), *rows]:
        print_cells(cells)
    print()


def print_tables(names: list[str], outcomes: dict[str, list[Outcome]]) -> None:
    columns = [(key, each) for key in (ACCURACY, COMPLETENESS) for each in ("multi-view", "fused")]
    spans = [(name, slice(i, i + 1)) for i, name in enumerate(names)] + [("Mean", slice(None))]
    print_table(
        "Meshes",
        ["Sequence", *(f"{key}: {each}" for key, each in columns)],
        [
            [name, *(mean_figure(outcomes[each][span], key) for key, each in columns)]
            for name, span in spans
        ],
    )
    keys = [*ATES, ACCURACY, COMPLETENESS]
    print_table(
        "Ablation",
        ["Configuration", *keys],
        [[each, *(mean_figure(outcomes[each], key) for key in keys)] for each in ABLATION],
    )
    print_table(
        "Milliseconds a call: mean and spread over the sequences",
        ["Configuration", *STAGES],
        [[each, *(mean_time(outcomes[each], stage) for stage in STAGES)] for each in ABLATION],
    )


def main(words: list[str]) -> int:
    own, rest = split_words(words)
    arguments = parse_arguments(argparse.ArgumentParser(description=__doc__), own)
    sequences = find_sequences(arguments)
    outcomes = {
        configuration: [
            measure(arguments, name, recording, configuration, rest)
            for name, recording in sequences.items()
        ]
        for configuration in CONFIGURATIONS
    }
    print_tables(list(sequences), outcomes)
    return int(any(None in each.figures.values() for row in outcomes.values() for each in row))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
