"""Cuts recordings, and kills runs, for `maps.py` and the tests of saved maps."""

import random
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

PROGRAM = Path(__file__).resolve().parents[1] / "build" / "sigmaslam"


def rows(table: Path) -> list[str]:
    return [row for row in table.read_text().splitlines() if row and not row.startswith("#")]


def frame_times(recording: Path) -> list[float]:
    """Of an EuRoC folder, in seconds."""
    return [int(row.split(",")[0]) / 1e9 for row in rows(recording / "mav0/cam0/data.csv")]


def cut(recording: Path, out: Path, start: float, end: float) -> Path:
    """An EuRoC folder of the seconds from `start` to `end`, which links to the pictures."""
    first = frame_times(recording)[0]
    for sensor in sorted((recording / "mav0").glob("*/data.csv")):
        folder = out / "mav0" / sensor.parent.name
        folder.mkdir(parents=True)
        for entry in sensor.parent.iterdir():
            if entry != sensor:
                (folder / entry.name).symlink_to(entry.resolve())
        margin = 1e-3 if folder.name.startswith("cam") else 0.1
        low, high = first + start - margin, first + end + (margin if margin > 1e-3 else -margin)
        kept = [row for row in rows(sensor) if low <= int(row.split(",")[0]) / 1e9 < high]
        (folder / "data.csv").write_text("\n".join([sensor.read_text().split("\n")[0], *kept, ""]))
    return out


def kill_runs(arguments: Sequence[object], out: Path, kills: int) -> tuple[int, int]:
    """Kills a run into `out`, which holds a map, again and again: half of the times while it writes
    that map. Gives how often the map opened afterwards, and how often a write was cut off."""
    command = [str(word) for word in (PROGRAM, "run", *arguments, "--out", out)]
    partial = out / ".map.sigmap.partial"
    start = (out / "map.sigmap").read_bytes()
    began = time.monotonic()
    subprocess.run(command, check=True, capture_output=True)
    duration = time.monotonic() - began
    chance = random.Random(1)
    opened = cut_off = 0
    for kill in range(kills):
        partial.unlink(missing_ok=True)
        (out / "map.sigmap").unlink()  # so that each run is as long as the one that was timed
        (out / "map.sigmap").write_bytes(start)
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
            time.sleep(chance.uniform(0, duration) * (0.5 if kill % 2 else 1))
            while kill % 2 and run.poll() is None and not partial.exists():
                time.sleep(2e-4)
            run.kill()
        cut_off += partial.exists()
        info = subprocess.run([PROGRAM, "info", out / "map.sigmap"], capture_output=True)
        opened += info.returncode == 0
    return opened, cut_off
