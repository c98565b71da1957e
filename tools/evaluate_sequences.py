"""Runs SigmaSLAM on each recording in a folder and prints a table of causal and final scores.

Arguments after `--` go to `sigmaslam run`. The exit status is 1 if any score is missing.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

BAG_SUFFIXES = {".bag", ".mcap", ".db3"}
TRAJECTORIES = ["trajectory_causal.tum", "trajectory.tum"]


def split_words(words: list[str]) -> tuple[list[str], list[str]]:
    """Those before `--`, and those after."""
    split = words.index("--") if "--" in words else len(words)
    return words[:split], words[split + 1 :]


def parse_arguments(parser: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    parser.add_argument("folder", type=Path, help="one folder or bag for each sequence")
    parser.add_argument("--out", type=Path, required=True, help="gets one result for each")
    parser.add_argument("--truth", type=Path, help="a folder of NAME.txt; else each holds its own")
    parser.add_argument("--score-only", action="store_true", help="score what --out already holds")
    parser.add_argument(
        "--program", type=Path, default=Path(__file__).resolve().parents[1] / "build" / "sigmaslam"
    )
    arguments = parser.parse_args(words)
    if not arguments.folder.is_dir():
        parser.error(f"{arguments.folder} is not a folder")
    if not arguments.program.is_file():
        parser.error(f"{arguments.program} is missing; run ./dev build")
    return arguments


def find_sequences(arguments: argparse.Namespace) -> dict[str, Path]:
    ours = {path.resolve() for path in (arguments.out, arguments.truth) if path}
    sequences = {
        path.name if path.is_dir() else path.stem: path
        for path in sorted(arguments.folder.iterdir())
        if (path.is_dir() or path.suffix in BAG_SUFFIXES)
        and not path.name.startswith(".")
        and path.resolve() not in ours
    }
    if not sequences:
        sys.exit(f"{arguments.folder} holds no folder and no bag")
    return sequences


def scores(arguments: argparse.Namespace, *words: str | Path) -> dict[str, float] | None:
    """What `sigmaslam eval` finds, or None if it fails."""
    done = subprocess.run([arguments.program, "eval", *words, "--json"], stdout=subprocess.PIPE)
    return None if done.returncode != 0 else dict(json.loads(done.stdout))


def score(arguments: argparse.Namespace, estimate: Path, truth: Path) -> float | None:
    found = scores(arguments, "trajectory", estimate, truth, *["--hilti"] * arguments.hilti)
    if not found:
        return None
    return found["hilti_score"] if arguments.hilti else 100 * found["ate_rmse_m"]


def share_with_pose(result: Path) -> str:
    """A low error means little if most frames have no pose."""
    counts = json.loads((result / "summary.json").read_text(encoding="utf-8"))["counts"]
    return f"{counts['poses'] / max(counts['frames'], 1):.1%}"


def print_cells(cells: list[str]) -> None:
    print("| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |", flush=True)


def print_row(name: str, values: list[float | None], note: str = "") -> None:
    cells = ["failed" if value is None else f"{value:.2f}" for value in values]
    print_cells([name, *cells, note])


def main(words: list[str]) -> int:
    own, rest = split_words(words)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hilti", action="store_true", help="Hilti 2022's score instead of ATE")
    arguments = parse_arguments(parser, own)
    if arguments.hilti and not arguments.truth:
        parser.error("--hilti needs --truth, the folder of the challenge's control points")
    sequences = find_sequences(arguments)

    rows = []
    for name, recording in sequences.items():
        result = arguments.out / name
        run = [arguments.program, "run", recording, "--out", result, *rest]
        ran = arguments.score_only or subprocess.run(run, stdout=sys.stderr).returncode == 0
        truth = arguments.truth / f"{name}.txt" if arguments.truth else recording
        values = [score(arguments, result / file, truth) if ran else None for file in TRAJECTORIES]
        rows.append((name, values, "" if None in values else share_with_pose(result)))

    unit = "score" if arguments.hilti else "ATE, cm"
    print(f"| Sequence | Causal {unit} | Final {unit} | Frames with a pose |\n|---|---|---|---|")
    for row in rows:
        print_row(*row)
    columns = [[row[1][i] for row in rows] for i in range(len(TRAJECTORIES))]
    divisor = 1 if arguments.hilti else len(rows)
    totals = [None if None in column else sum(filter(None, column)) / divisor for column in columns]
    print_row("Total" if arguments.hilti else "Mean", totals)
    return int(None in totals)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
