"""Has the C++ program make_depth_data make examples, and serves them to PyTorch."""

import math
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

# Cues with their channels last, as convolutions are fastest; the candidates, then the truth.
Example = tuple[NDArray[np.int8], NDArray[np.float32]]
Batch = tuple[Tensor, Tensor, Tensor]  # cues, candidates, truth

CUE_SCALE = 32  # as in make_depth_data.cpp

# Middlebury's scenes; scenes of one family are on one side. The other five are kept for testing:
# Aloe, Dolls, Lampshade1, Lampshade2 and Wood1.
REAL_SCENES = {
    "train": [
        *("Books", "Bowling1", "Bowling2", "Cloth1", "Cloth3", "Flowerpots"),
        *("Moebius", "Monopoly", "Plastic", "Reindeer", "Rocks1"),
    ],
    "validation": ["Baby1", "Laundry", "Midd1"],
}
ROOMS = {"train": 60, "validation": 8}
FIRST_SEED = {"train": 1000, "validation": 2000}
# How many examples are made of each room, and of each real scene.
COUNTS = {
    ("stereo", "train"): (9, 50),
    ("stereo", "validation"): (5, 10),
    ("multi_view", "train"): (22, 16),
    ("multi_view", "validation"): (8, 5),
}


def make_examples(
    program: Path, task: str, part: str, middlebury: Path | None, size: float, threads: int
) -> list[Example]:
    """`part` is train or validation. `size` scales the number of examples."""
    of_room, of_real = COUNTS[task, part]
    first = FIRST_SEED[part]
    rooms = range(first, first + math.ceil(size * ROOMS[part]))
    jobs: list[list[object]] = [[seed, task, of_room] for seed in rooms]
    if middlebury:
        for seed, scene in enumerate(REAL_SCENES[part], first):
            jobs.append([seed, task, math.ceil(size * of_real), middlebury / scene])

    def make(job: list[object]) -> list[Example]:
        with tempfile.TemporaryDirectory() as name:
            subprocess.check_call([program, f"{name}/example", *map(str, job)])
            cues, values = (sorted(Path(name).glob(f"*.{kind}.npy")) for kind in ("cues", "values"))
            return [
                (np.load(one).transpose(1, 2, 0).copy(), np.load(other))
                for one, other in zip(cues, values, strict=True)
            ]

    with ThreadPoolExecutor(threads) as pool:
        return [example for examples in pool.map(make, jobs) for example in examples]


def as_batch(examples: list[Example]) -> Batch:
    cues, values = (torch.from_numpy(np.stack(each)) for each in zip(*examples, strict=True))
    return cues.permute(0, 3, 1, 2) / CUE_SCALE, values[:, :-1], values[:, -1:]


def crop(example: Example, height: int, width: int, random: np.random.Generator) -> Example:
    """A crop may start outside and is then pushed in, so that borders get their share."""
    cues, values = example
    room = np.array([cues.shape[0] - height, cues.shape[1] - width], dtype=np.int64)
    top, left = np.clip(random.integers(-24, room + 25), 0, room)
    rows, columns = slice(top, top + height), slice(left, left + width)
    return cues[rows, columns], values[:, rows, columns]
