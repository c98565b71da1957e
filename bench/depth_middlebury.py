"""Scores `sigmaslam depth` beside OpenCV's SGBM on Middlebury's pairs. Needs Python's cv2.

Usage: python bench/depth_middlebury.py SCENE_FOLDER... [OPTION OF sigmaslam depth]...
"""

import itertools
import json
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

PROGRAM = Path(__file__).resolve().parents[1] / "build" / "sigmaslam"
TRUTH_SCALE = 3


def sigmaslam(*arguments: object) -> str:
    return subprocess.check_output([PROGRAM, *map(str, arguments)], text=True)


def sgbm(scene: Path, count: int) -> NDArray[np.float32]:
    """Padded on the left, where SGBM would else leave `count` columns unknown."""
    left, right = (
        np.pad(cv2.imread(str(scene / name), cv2.IMREAD_GRAYSCALE), ((0, 0), (count, 0)), "edge")
        for name in ("view1.png", "view5.png")
    )
    mode = cv2.STEREO_SGBM_MODE_SGBM_3WAY
    found = cv2.StereoSGBM_create(0, count, 5, 200, 800, 1, 63, 10, 0, 0, mode).compute(left, right)
    return np.where(found < 0, np.inf, found / 16)[:, count:].astype(np.float32)


def score(scene: Path, out: Path, options: Sequence[str]) -> dict[str, float]:
    truth = scene / "disp1.png"
    count = (int(cv2.imread(str(truth)).max()) // TRUTH_SCALE // 16 + 1) * 16
    pair = (scene / "view1.png", scene / "view5.png")
    sigmaslam("depth", *pair, "--out", out, "--max-disparity", count, *options)
    cv2.imwrite(str(out / "sgbm.pfm"), sgbm(scene, count))
    against = (truth, "--truth-scale", TRUTH_SCALE, "--json")
    ours = sigmaslam("eval", "depth", out / "disparity.pfm", *against, "--sigma", out / "sigma.pfm")
    theirs = sigmaslam("eval", "depth", out / "sgbm.pfm", *against)
    return {**json.loads(ours), "sgbm_bad_1": json.loads(theirs)["bad_1"]}


if __name__ == "__main__":
    scenes = list(itertools.takewhile(lambda word: not word.startswith("--"), sys.argv[1:]))
    options = sys.argv[1 + len(scenes) :]
    with tempfile.TemporaryDirectory() as folder:
        scores = [score(Path(scene), Path(folder), options) for scene in scenes]
    for key in scores[0]:
        print(f"{key:<28} {np.mean([each[key] for each in scores]):.4f}")
