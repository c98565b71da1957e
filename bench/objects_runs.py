"""Runs `sigmaslam objects` on a landmark benchmark, for the scripts beside this one."""

import importlib
import json
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BUILD = Path(__file__).resolve().parents[1] / "build"
GENERATOR_HELP = "a Python file with LEVELS, CAMERAS, simulate(), check_states() and score()"

Json = dict[str, Any]


@dataclass(frozen=True)
class Run:
    scores: Json
    final_landmarks: list[Json]


def load_generator(path: Path) -> Any:
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(path.resolve().parent))
    return importlib.import_module(path.stem)


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_mapper(generator: Any, frames: Sequence[Json], truth: Json, *options: str) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        source, out = Path(folder, "observations.jsonl"), Path(folder, "states.jsonl")
        source.write_text("".join(json.dumps(frame) + "\n" for frame in frames))
        before = children_seconds()
        subprocess.run([BUILD / "sigmaslam", "objects", source, "--out", out, *options], check=True)
        time = {"ms_a_frame": 1000 * (children_seconds() - before) / len(frames)}
        states = [json.loads(line) for line in out.read_text().splitlines()]
    generator.check_states(states, truth)
    return Run(generator.score(states, truth) | time, states[-1]["landmarks"])


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)
