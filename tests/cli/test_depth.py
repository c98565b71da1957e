"""`sigmaslam depth` and `sigmaslam eval depth`."""

import json

import numpy as np
import pytest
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


@pytest.mark.parametrize("channels", [(), (3,)])
def test_writes_disparity_sigma_and_their_pictures(sigmaslam, tmp_path, channels):
    out = tmp_path / "new" / "out"
    sigmaslam("depth", *write_pair(tmp_path, 61, 97, channels), "--out", out)
    disparity = read_pfm(out / "disparity.pfm")
    assert np.abs(disparity[:25] - 5).max() < 0.5
    assert np.abs(disparity[35:] - 9).max() < 0.5
    assert 0 < np.median(read_pfm(out / "sigma.pfm")) < 0.3
    for name in ("disparity.png", "sigma.png"):
        assert np.asarray(Image.open(out / name)).shape == (61, 97, 3)


def test_keeps_holes_on_request(sigmaslam, tmp_path):
    sigmaslam("depth", *write_pair(tmp_path, 40, 90), "--out", tmp_path, "--keep-holes")
    assert np.isposinf(read_pfm(tmp_path / "disparity.pfm")[:, :4]).all()
    assert np.isposinf(read_pfm(tmp_path / "sigma.pfm")[:, :4]).all()


@pytest.mark.parametrize("shape", [(1, 1), (2, 300), (300, 2), (7, 5)])
def test_takes_any_size(sigmaslam, tmp_path, shape):
    sigmaslam("depth", *write_pair(tmp_path, *shape), "--out", tmp_path)
    assert read_pfm(tmp_path / "disparity.pfm").shape == shape
    assert not np.isnan(read_pfm(tmp_path / "sigma.pfm")).any()


def test_warns_of_a_swapped_pair(sigmaslam, tmp_path):
    done = sigmaslam("depth", *write_pair(tmp_path, 60, 200)[::-1], "--out", tmp_path)
    assert "left one comes first" in done.stderr


def test_names_what_is_wrong(sigmaslam, tmp_path):
    left, right = write_pair(tmp_path, 4, 9000)
    Image.new("L", (30, 20)).save(tmp_path / "small.png")
    for arguments, cause in [
        ((left, tmp_path / "small.png", "--out", tmp_path), "is 30x20"),
        ((left, tmp_path / "none.png", "--out", tmp_path), "none.png"),
        ((left, right, "--out", left), "folder"),
        ((left, right, "--out", tmp_path, "--max-disparity", 0), "2 or more"),
        ((left, right, "--out", tmp_path, "--max-disparity", 5000), "at most 888"),
    ]:
        assert cause in sigmaslam("depth", *arguments, status=2).stderr


def test_scores_match_a_worked_example(sigmaslam, tmp_path):
    estimate = write_pfm(tmp_path / "estimate.pfm", [[10.5, 12, np.inf, 3]])
    sigma = write_pfm(tmp_path / "sigma.pfm", [[0.4, 0.3, np.inf, 1]])
    Image.fromarray(np.array([[30, 30, 30, 0]], np.uint8)).save(tmp_path / "truth.png")
    arguments = (estimate, tmp_path / "truth.png", "--truth-scale", 3, "--sigma", sigma, "--json")
    assert json.loads(sigmaslam("eval", "depth", *arguments).stdout) == pytest.approx(
        {
            "pixels": 3,
            "coverage": 2 / 3,
            "bad_1": 2 / 3,
            "mean_error": 1.25,
            "abs_rel": 0.125,
            "within_2_sigma": 0.5,
            "sparsification": 0.75,
            "constant_sparsification": 0.375,
        }
    )
    other = write_pfm(tmp_path / "other.pfm", [[1, 2]])
    assert "is 2x1" in sigmaslam("eval", "depth", estimate, other, status=2).stderr


def test_middlebury(sigmaslam, shared, tmp_path):
    scores = []
    for scene in sorted((shared / "data" / "middlebury").iterdir()):
        sigmaslam("depth", scene / "view1.png", scene / "view5.png", "--out", tmp_path)
        arguments = (tmp_path / "disparity.pfm", scene / "disp1.png", "--truth-scale", 3)
        done = sigmaslam("eval", "depth", *arguments, "--sigma", tmp_path / "sigma.pfm", "--json")
        scores.append(json.loads(done.stdout))
    mean = {key: np.mean([score[key] for score in scores]) for key in scores[0]}
    assert mean["bad_1"] < 0.75 * 0.227  # OpenCV's SGBM, by bench/depth_middlebury.py
    assert 0.90 < mean["within_2_sigma"] < 0.98
    assert mean["sparsification"] < 0.5 * mean["constant_sparsification"]
