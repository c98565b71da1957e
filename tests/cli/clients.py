"""Runs Python with the packages that only the viewer, the fleet example and ROS need."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CLIENTS = Path(sys.prefix).parent / "clients"
FOLDERS = ["build/python", "ros2/sigmaslam_ros", "tests/ros2"]

# Its own network, with only loopback, and its own shared memory, which DDS uses too.
ISOLATION = [
    *("unshare", "--map-root-user", "--net", "--mount", "sh", "-c"),
    *('ip link set lo up && mount -t tmpfs none /dev/shm && exec "$@"', "sh"),
]


def client(*arguments, status=0):
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(str(ROOT / folder) for folder in FOLDERS),
        # Wheels would load the system's C++ runtime first, which may be too old for our build.
        "LD_PRELOAD": str(Path(sys.prefix) / "lib" / "libstdc++.so.6"),
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
        "ROS_LOG_DIR": str(ROOT / "build" / "ros_logs"),
    }
    command = [*ISOLATION, CLIENTS / "bin" / "python", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=1200, env=environment)
    assert done.returncode == status, done.stdout + done.stderr
    return done
