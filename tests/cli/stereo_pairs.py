"""Files for the tests of `sigmaslam depth`."""

import numpy as np
from PIL import Image


def read_pfm(path):
    _, size, _, pixels = path.read_bytes().split(b"\n", 3)
    width, height = map(int, size.split())
    return np.frombuffer(pixels, "<f4").reshape(height, width)[::-1]


def write_pfm(path, values):
    values = np.asarray(values, "<f4")
    path.write_bytes(b"Pf\n%d %d\n-1\n" % values.shape[::-1] + values[::-1].tobytes())
    return path


def write_pair(folder, height, width, channels=()):
    """The upper half has disparity 5 and the lower 9."""
    left = np.random.default_rng(1).integers(0, 256, (height, width, *channels), np.uint8)
    right = np.vstack([np.roll(left[: height // 2], -5, 1), np.roll(left[height // 2 :], -9, 1)])
    Image.fromarray(left).save(folder / "left.png")
    Image.fromarray(right).save(folder / "right.png")
    return folder / "left.png", folder / "right.png"
