"""A few steps of the depth networks' recipe, with the Python of the environment `train`."""

import os
import re
import subprocess
from pathlib import Path

import numpy as np
import onnx
import pytest
from stereo_pairs import read_pfm, write_pair


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("weights")
    probe = Path(__file__).with_name("training_probe.py")
    recipe = ["--out", folder, "--size", "0.01", "--length", "0.003"]
    log = subprocess.check_output([os.environ["SIGMASLAM_TRAIN_PYTHON"], probe, *recipe], text=True)
    return folder, log


@pytest.mark.parametrize("task", ["stereo", "multi_view"])
def test_the_loss_falls(trained, task):
    losses = [float(loss) for loss in re.findall(rf"{task}: step .* loss (\S+)", trained[1])]
    assert np.mean(losses[-3:]) < np.mean(losses[:3])


@pytest.mark.parametrize("task", ["stereo", "multi_view"])
def test_the_program_gets_from_an_exported_model_what_pytorch_got(
    sigmaslam, trained, tmp_path, task
):
    expected = np.load(trained[0] / f"{task}.npz")
    # With its inputs made constant, it passes for a model of two pictures.
    model = onnx.load(trained[0] / f"{task}.onnx")
    for port, name in zip(model.graph.input, ("left", "right"), strict=True):
        model.graph.initializer.append(onnx.numpy_helper.from_array(expected[port.name], port.name))
        port.CopyFrom(
            onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, (1, 1, 32, 64))
        )
    onnx.save(model, tmp_path / "probe.onnx")
    pair = write_pair(tmp_path, 32, 64)
    sigmaslam("depth", *pair, "--out", tmp_path, "--model", tmp_path / "probe.onnx")
    assert read_pfm(tmp_path / "disparity.pfm") == pytest.approx(expected["value"][0, 0], rel=1e-4)
    assert read_pfm(tmp_path / "sigma.pfm") == pytest.approx(expected["sigma"][0, 0], rel=1e-4)


def test_the_stereo_model_serves_the_matcher(sigmaslam, trained, tmp_path):
    pair = write_pair(tmp_path, 60, 100)
    sigmaslam("depth", *pair, "--out", tmp_path, "--model", trained[0] / "stereo.onnx")
    assert np.median(read_pfm(tmp_path / "disparity.pfm")[:25]) == pytest.approx(5, abs=0.3)
