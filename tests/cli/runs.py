"""Helpers for the tests of `sigmaslam run`."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np


@dataclass
class Result:
    folder: Path
    recording: Path
    stderr: str
    sigmaslam: object

    @property
    def summary(self):
        return json.loads((self.folder / "summary.json").read_text())

    @property
    def objects(self):
        return json.loads((self.folder / "objects.json").read_text())["objects"]

    def lines(self, name):
        return (self.folder / name).read_text().splitlines()

    def score(self, name="trajectory_causal.tum", *arguments):
        done = self.sigmaslam("eval", self.folder / name, self.recording, "--json", *arguments)
        return json.loads(done.stdout)

    @property
    def causal_cm(self):
        return 100 * self.score()["ate_rmse_m"]

    @property
    def final_cm(self):
        return 100 * self.score("trajectory.tum")["ate_rmse_m"]

    @property
    def nees(self):
        covariance = self.folder / "covariance.csv"
        return self.score("trajectory_causal.tum", "--covariance", covariance)["nees"]

    @property
    def vertices(self):
        header, body = (self.folder / "mesh.ply").read_bytes().split(b"end_header\n", 1)
        count = int(header.split(b"element vertex ")[1].split()[0])
        return np.frombuffer(body, [("xyz", "<f4", 3), ("rgb", "u1", 3)], count)["xyz"]


def run(sigmaslam, recording, out, *arguments, status=0):
    done = sigmaslam("run", recording, "--out", out, *arguments, status=status)
    return Result(out, recording, done.stderr, sigmaslam)


def simulate(sigmaslam, out, seed=1, **options):
    options = {"width": 320, "duration": 5, "colour": "false"} | options
    settings = [word for key, value in options.items() for word in ("--set", f"sim.{key}={value}")]
    sigmaslam("simulate", "--out", out, "--seed", seed, *settings)
    return out


def writable_copy(recording, target):
    shutil.copytree(recording, target, copy_function=shutil.copyfile)
    for folder in [target, *target.rglob("*/")]:
        folder.chmod(0o755)
    return target
