"""Plays an EuRoC folder of stereo JPEGs to the ROS 2 node, and prints its diagnostics as JSON, with
`cpu_s`: the node's CPU time from the first frame to the last. Each frame waits until the node is
idle, so that it sheds no work.

    ros2_cost.py RECORDING ["KEY=VALUE ..."]
"""

import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests" / "cli"))

from clients import client  # noqa: E402

with tempfile.TemporaryDirectory() as out:
    scenario = ["real_clip", Path(sys.argv[1]).resolve(), out, "unhurried", *sys.argv[2:]]
    client(ROOT / "tests/ros2/scenarios.py", *scenario)
    print((Path(out) / "figures.json").read_text())
