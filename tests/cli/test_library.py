"""The C++ library as installed, and the same trajectory from each way in."""

import os
import subprocess
import sys

import pytest
from clients import ROOT
from runs import run, simulate


def call(*command, status=0, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def by_program(sigmaslam, tmp_path_factory):
    room = simulate(sigmaslam, tmp_path_factory.mktemp("room"), duration=3, colour="true")
    return run(sigmaslam, room, tmp_path_factory.mktemp("out"))


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    call("cmake", "--install", ROOT / "build", "--prefix", folder)
    return folder


def assert_same_files(folder, result):
    for name in ("trajectory.tum", "trajectory_causal.tum", "covariance.csv", "mesh.ply"):
        assert (folder / name).read_bytes() == (result.folder / name).read_bytes(), name


def test_the_cpp_example_builds_against_an_installed_copy(prefix, by_program, tmp_path):
    build = tmp_path / "build"
    call(
        "cmake",
        "-S",
        ROOT / "examples/cpp",
        "-B",
        build,
        "-GNinja",
        f"-DCMAKE_PREFIX_PATH={prefix}",
    )
    call("cmake", "--build", build)
    assert "60 poses" in call(build / "example", by_program.recording, tmp_path / "out").stdout
    assert_same_files(tmp_path / "out", by_program)
    assert "no such file" in call(build / "example", tmp_path / "none", "out", status=2).stderr


def test_the_python_example_runs_from_an_installed_copy(prefix, by_program, tmp_path):
    environment = os.environ | {"PYTHONPATH": str(next(prefix.glob("lib/python*/site-packages")))}
    example = ROOT / "examples/python/push.py"
    done = call(sys.executable, example, by_program.recording, tmp_path, env=environment)
    assert "60 poses" in done.stdout
    assert_same_files(tmp_path, by_program)


def test_the_installed_program_runs_and_the_library_shows_only_its_api(prefix):
    assert "simulate" in call(prefix / "bin/sigmaslam", "--help").stdout
    symbols = call("nm", "-DC", "--defined-only", prefix / "lib/libsigmaslam.so").stdout
    ours = [line for line in symbols.splitlines() if " T " in line]
    assert ours and all("sigmaslam::v1::" in line for line in ours)
