"""Cameras and an IMU in; a trajectory, a dense map and objects out, each with its uncertainty.

    result = sigmaslam.run("my.bag")

Units are SI, and stamps are integer nanoseconds.
"""

from ._core import *  # noqa: F403
from ._core import __version__ as __version__
