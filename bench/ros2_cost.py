"""Plays an EuRoC folder with a stereo pair and an IMU to the ROS 2 node, and prints its diagnostics
as JSON, with `cpu_s`: the node's CPU time from the first frame to the last. Each frame waits until
the node is idle, so that it sheds no work.

    ros2_cost.py RECORDING ["KEY=VALUE ..."]
"""

import json
import sys
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests" / "cli"))

from clients import client  # noqa: E402


def node_figures(recording: Path, *settings: str) -> Any:
    with tempfile.TemporaryDirectory() as out:
        scenario = ["real_clip", recording.resolve(), out, "unhurried", *settings]
        client(ROOT / "tests/ros2/scenarios.py", *scenario)
        return json.loads((Path(out) / "figures.json").read_text())


if __name__ == "__main__":
    print(json.dumps(node_figures(Path(sys.argv[1]), *sys.argv[2:])))
