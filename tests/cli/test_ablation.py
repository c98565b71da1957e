"""The command that makes the mapping paper's tables."""

import shutil
import subprocess
import sys
from pathlib import Path

from runs import simulate


def ablate(folder, *arguments):
    tool = Path(__file__).parents[2] / "tools/ablate_mapping.py"
    command = [sys.executable, tool, folder, "--out", folder / "results", *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    tables = [
        {
            row.split(" | ")[0][2:]: row[:-2].split(" | ")[1:]
            for row in table.splitlines()[4:]
            if row
        }
        for table in done.stdout.split("## ")[1:]
    ]
    return done.returncode, tables


def test_one_command_gives_the_three_tables(sigmaslam, tmp_path):
    room = simulate(sigmaslam, tmp_path / "room", duration=2, width=200, rest=0)
    # A small patch of the floor as the truth keeps the scoring quick.
    (room / "truth/surface.ply").write_text(
        "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\n"
        "property float z\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n"
        "-2 -2 0\n2 -2 0\n0 2 0\n3 0 1 2\n"
    )
    status, (meshes, ablation, times) = ablate(tmp_path)
    assert status == 0
    assert meshes["room"] == meshes["Mean"]
    assert meshes["room"][1::2] == ablation["fused"][2:]
    assert ablation["no-map"][2:] == ["-", "-"]
    assert len({ablation[name][2] for name in ("stereo", "learned-sigma", "fused")}) == 3
    assert all(0 < float(row[1]) < 10 for row in ablation.values())
    assert times["no-map"][1:] == ["-"] * 4
    assert times["stereo"][4] == "-"
    assert "-" not in times["fused"]

    (room / "truth/surface.ply").unlink()
    shutil.rmtree(tmp_path / "results/stereo")
    status, (meshes, ablation, _) = ablate(tmp_path, "--score-only")
    assert status == 1
    assert meshes["Mean"] == ["-"] * 4
    assert ablation["stereo"] == ["failed", "failed", "-", "-"]
