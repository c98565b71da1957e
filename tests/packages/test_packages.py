"""Installs each package in a clean place and runs the main job. `./dev package-test` calls this."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PACKAGES = ROOT / "build" / "packages"
# NumPy comes first, and with it the system's C++ runtime.
JOB = """import numpy, sigmaslam
result = sigmaslam.run("room", "by_python", detections="room/detections.json")
assert len(result.mesh.triangles) > 10_000 and result.objects"""


def call(*command, **options):
    subprocess.run(list(map(str, command)), check=True, **options)


def run_the_main_job(programs, folder):
    clean = {"cwd": folder, "env": {"PATH": f"{programs}:/usr/bin:/bin", "HOME": str(folder)}}
    call(
        "sigmaslam",
        "simulate",
        "--out",
        "room",
        "--set",
        "sim.width=320",
        "--set",
        "sim.duration=3",
        **clean,
    )
    call(
        "sigmaslam", "run", "room", "--detections", "room/detections.json", "--out", "out", **clean
    )
    call("python", "-c", JOB, **clean)
    counts = json.loads((folder / "out/summary.json").read_text())["counts"]
    assert counts["poses"] == 60 and counts["objects"] > 0
    assert (folder / "by_python/mesh.ply").read_bytes() == (folder / "out/mesh.ply").read_bytes()

    assert next(programs.parent.glob("lib/python*/site-packages/sigmaslam/py.typed"))
    maps = 'import sigmaslam; print(open("/proc/self/maps").read())'
    loaded = subprocess.check_output(["python", "-c", maps], text=True, **clean)
    ours = [line for line in loaded.splitlines() if "opencv" in line or "libsigmaslam" in line]
    assert ours and all(str(folder) in line for line in ours)


@pytest.fixture
def venv(tmp_path):
    call(sys.executable, "-m", "venv", tmp_path / "venv")
    return tmp_path / "venv" / "bin"


def test_the_wheel(venv, tmp_path):
    call(venv / "pip", "install", "--quiet", *PACKAGES.glob("*.whl"))
    run_the_main_job(venv, tmp_path)


def test_a_git_url(venv, tmp_path):
    cache = f"-Ccmake.define.CCACHE={Path(__file__).with_name('ccache_in_a_clone.sh')}"
    call(venv / "pip", "install", "--quiet", cache, f"git+{ROOT.as_uri()}")
    run_the_main_job(venv, tmp_path)


def test_the_conda_package(tmp_path):
    manifest = tmp_path / "pixi.toml"
    manifest.write_text(
        f'[workspace]\nchannels = ["{PACKAGES.as_uri()}", "conda-forge"]\n'
        'platforms = ["linux-64"]\n[dependencies]\nsigmaslam = "*"\n'
    )
    call(os.environ["PIXI_EXE"], "install", "--quiet", "--manifest-path", manifest)
    prefix = tmp_path / ".pixi/envs/default"
    run_the_main_job(prefix / "bin", tmp_path)
    assert (prefix / "lib/cmake/sigmaslam/sigmaslamConfig.cmake").exists()
