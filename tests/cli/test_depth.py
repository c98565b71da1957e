"""`sigmaslam depth` and `sigmaslam eval depth`."""

import json

import numpy as np
import pytest
from PIL import Image
from stereo_pairs import read_pfm, write_pair, write_pfm


@pytest.mark.parametrize(("channels", "options"), [((), ()), ((3,), ()), ((), ("--no-network",))])
def test_writes_disparity_sigma_and_their_pictures(sigmaslam, tmp_path, channels, options):
    out = tmp_path / "new" / "out"
    sigmaslam("depth", *write_pair(tmp_path, 61, 97, channels), "--out", out, *options)
    disparity = read_pfm(out / "disparity.pfm")
    error = np.abs(np.vstack([disparity[:25] - 5, disparity[35:] - 9]))
    assert error[:, 9:].max() < 0.5
    assert error.max() < 2  # the first columns, which the right picture lacks, are guesses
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
        ((left, right, "--out", tmp_path, "--device", "cuda"), "no CUDA provider"),
        ((left, right, "--out", tmp_path, "--device", "gpu", "--no-network"), "cpu or cuda"),
        ((left, right, "--out", tmp_path, "--model", left), "cannot be loaded as an ONNX model"),
        ((left, right, "--out", tmp_path, "--model", left, "--no-network"), "contradict"),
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
