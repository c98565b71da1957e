"""Times whole processes, and prints Markdown tables."""

import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build"
PROGRAM = BUILD / "sigmaslam"


@dataclass
class Cost:
    cpu: float  # s, over all threads
    wall: float  # s
    megabytes: float  # at the peak
    output: str


def measure(*command: object, allowed: Sequence[int] = (0,)) -> Cost:
    environment = os.environ | {"PYTHONPATH": str(BUILD / "python")}
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        words = [str(word) for word in command]
        with subprocess.Popen(words, stdout=output, stderr=errors, env=environment) as process:
            _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        output.seek(0)
        errors.seek(0)
        if os.waitstatus_to_exitcode(status) not in allowed:
            raise SystemExit(f"{' '.join(words)} failed:\n{errors.read()}")
        return Cost(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / 1024, output.read())


class Yardstick:
    """One pass of OpenCV's SGBM. It moves with the machine's load, so it is sampled throughout."""

    def __init__(self, left: Path, right: Path) -> None:
        self._pair = left, right
        self.samples: list[float] = []  # ms

    def sample(self) -> None:
        output = measure(BUILD / "bench" / "bench_yardstick", *self._pair).output
        self.samples.append(float(re.findall(r"yardstick ([\d.]+) ms", output)[0]))

    def of(self, milliseconds: float) -> float:
        return milliseconds / statistics.median(self.samples[-3:])


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    print_row(*columns)
    print("|" + "---|" * len(columns), flush=True)
