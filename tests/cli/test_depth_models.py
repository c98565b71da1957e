"""Users' own depth models, and the sources of depth in a run."""

import json
from pathlib import Path

import numpy as np
import onnx
import pytest
from runs import run, simulate
from stereo_pairs import read_pfm, write_pair

WEIGHTS = Path(__file__).resolve().parents[2] / "weights"


def save_model(file, signature, body):
    text = f'<ir_version: 8, opset_import: ["" : 17]> model {signature} {{ {body} }}'
    onnx.save(onnx.parser.parse_model(text), file)
    return file


def search_model(file, shape="1, 3, H, W"):
    """A whole stereo method with Unimatch's interface: the best of 12 shifts, by a 5x5 window."""
    shifts = "".join(
        f"""pads{d} = Constant<value = int64[8] {{0, 0, 0, {d}, 0, 0, 0, {-d}}}>()
        moved{d} = Pad(image1, pads{d})
        gap{d} = Sub(image0, moved{d})
        cost{d} = ReduceL1<axes = [1]>(gap{d})
        """
        for d in range(12)
    )
    return save_model(
        file,
        f"(float[{shape}] image0, float[{shape}] image1) => (float[1, H, W] flow)",
        f"""{shifts} costs = Concat<axis = 1>({", ".join(f"cost{d}" for d in range(12))})
        pooled = AveragePool<kernel_shape = [5, 5], pads = [2, 2, 2, 2]>(costs)
        best = ArgMin<axis = 1, keepdims = 0>(pooled)
        flow = Cast<to = 1>(best)""",
    )


@pytest.mark.parametrize("channels", [(), (3,)])
@pytest.mark.parametrize("shape", ["1, 3, H, W", "N, 1, H, W"])
def test_a_model_of_two_pictures_takes_the_matchers_place(sigmaslam, tmp_path, channels, shape):
    model = search_model(tmp_path / "search.onnx", shape)
    sigmaslam("depth", *write_pair(tmp_path, 61, 97, channels), "--out", tmp_path, "--model", model)
    disparity = read_pfm(tmp_path / "disparity.pfm")
    assert disparity.shape == (61, 97)
    assert (disparity[:25, 12:90] == 5).all() and (disparity[35:, 12:90] == 9).all()
    assert (read_pfm(tmp_path / "sigma.pfm") == 0.5).all()


def test_a_model_of_fixed_size_gets_stretched_pictures_and_gives_its_sigma(sigmaslam, tmp_path):
    shape = "float[1, 1, 10, 20]"
    model = save_model(
        tmp_path / "fixed.onnx",
        f"({shape} left, {shape} right) => ({shape} disparity, {shape} sigma)",
        "sigma = Div(left, left) disparity = Add(sigma, sigma)",
    )
    sigmaslam("depth", *write_pair(tmp_path, 40, 60), "--out", tmp_path, "--model", model)
    assert (read_pfm(tmp_path / "disparity.pfm") == np.full((40, 60), 6)).all()
    assert (read_pfm(tmp_path / "sigma.pfm") == 3).all()


PAIR = "float[1, 1, H, W] a, float[1, 1, H, W] b"


def test_what_is_no_number_is_unknown(sigmaslam, tmp_path):
    body = "zero = Sub(a, a) out = Div(zero, zero)"
    model = save_model(tmp_path / "nan.onnx", f"({PAIR}) => (float[1, 1, H, W] out)", body)
    sigmaslam("depth", *write_pair(tmp_path, 20, 30), "--out", tmp_path, "--model", model)
    for name in ("disparity.pfm", "sigma.pfm"):
        assert np.isposinf(read_pfm(tmp_path / name)).all()


@pytest.mark.parametrize(
    ("inputs", "body", "cause"),
    [
        ("float[1, 3, 64, 64] a", "out = Identity(a)", "takes (a float[1, 3, 64, 64])"),
        ("float[1, H, W, 3] a, float[1, H, W, 3] b", "out = Add(a, b)", "left and the right"),
        ("float[1, 5, H, W] cues", "out = Identity(cues)", "cues float[1, 32, ?, ?]"),
        (PAIR, "out = Concat<axis = 1>(a, b)", "has the shape [1, 2, 32, 32]"),
    ],
)
def test_names_how_a_model_breaks_the_contract(sigmaslam, tmp_path, inputs, body, cause):
    model = save_model(tmp_path / "bad.onnx", f"({inputs}) => (float[?, ?, ?, ?] out)", body)
    pair = write_pair(tmp_path, 20, 30)
    message = sigmaslam("depth", *pair, "--out", tmp_path, "--model", model, status=2).stderr
    assert "bad.onnx" in message and cause in message


@pytest.fixture(scope="module")
def room(sigmaslam, tmp_path_factory):
    folder = tmp_path_factory.mktemp("depth") / "room"
    return simulate(sigmaslam, folder, duration=2, frame_rate=7, rest=0)


def map_room(sigmaslam, room, out, *settings, status=0):
    poses = room / "mav0/state_groundtruth_estimate0/data.csv"
    options = [word for setting in settings for word in ("--set", f"depth.{setting}")]
    return run(sigmaslam, room, out, "--poses", poses, *options, status=status)


@pytest.mark.parametrize(
    ("source", "stages"),
    [("fused", {"depth", "multi-view"}), ("stereo", {"depth"}), ("multi-view", {"multi-view"})],
)
def test_each_source_maps_the_room(sigmaslam, room, tmp_path, source, stages):
    result = map_room(sigmaslam, room, tmp_path, f"source={source}")
    assert set(result.summary["time"]["stages"]) & {"depth", "multi-view"} == stages
    assert len(result.vertices) > 5000
    done = sigmaslam(
        "eval", "mesh", tmp_path / "mesh.ply", room / "truth/surface.ply", "--no-icp", "--json"
    )
    assert json.loads(done.stdout)["accuracy_mean_m"] < 0.06


def test_a_run_takes_models_from_files(sigmaslam, room, tmp_path):
    own = f"stereo_model={search_model(tmp_path / 'search.onnx')}"
    copy = f"multi_view_model={WEIGHTS / 'multi_view.onnx'}"
    assert len(map_room(sigmaslam, room, tmp_path / "out", own, copy).vertices) > 0
    wrong = f"multi_view_model={WEIGHTS / 'stereo.onnx'}"
    assert "(log_depth; sigma)" in map_room(sigmaslam, room, tmp_path, wrong, status=2).stderr
    assert "no CUDA provider" in map_room(sigmaslam, room, tmp_path, "device=cuda", status=2).stderr
