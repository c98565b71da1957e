"""Plays an EuRoC folder of stereo JPEGs to the ROS 2 node in real time, as the tests do, and prints
its diagnostics as JSON, with `cpu_s`: the node's CPU time from the first frame to the last."""

import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests" / "cli"))

from clients import client  # noqa: E402

with tempfile.TemporaryDirectory() as out:
    client(ROOT / "tests/ros2/scenarios.py", "real_clip", Path(sys.argv[1]).resolve(), out)
    print((Path(out) / "figures.json").read_text())
