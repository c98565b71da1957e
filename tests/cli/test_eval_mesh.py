"""`sigmaslam eval mesh`, on surfaces whose distances are known."""

import json

import numpy as np
import pytest

SIZE = np.array([2.0, 1.5, 1.0])
WALLS = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
CORNERS = np.array([[i & 1, i >> 1 & 1, i >> 2] for i in range(8)]) * SIZE


def write_ply(path, vertices, faces=()):
    lines = ["ply", "format ascii 1.0", f"element vertex {len(vertices)}"]
    lines += [f"property float {axis}" for axis in "xyz"]
    lines += [f"element face {len(faces)}", "property list uchar int vertex_indices", "end_header"]
    lines += [" ".join(map(str, row)) for row in [*vertices, *((len(f), *f) for f in faces)]]
    path.write_text("\n".join(lines) + "\n")
    return path


def points_on(walls, count=3000):
    random = np.random.default_rng(1)
    clouds = []
    for a, b, _, d in walls:
        s, t = random.uniform(size=(2, count, 1))
        clouds.append(CORNERS[a] + s * (CORNERS[b] - CORNERS[a]) + t * (CORNERS[d] - CORNERS[a]))
    return np.concatenate(clouds)


def turned(points, yaw, shift):
    c, s = np.cos(yaw), np.sin(yaw)
    return points @ np.array([[c, s, 0], [-s, c, 0], [0, 0, 1]]) + shift


@pytest.fixture
def score(sigmaslam, tmp_path):
    def run(points, *options, truth=(CORNERS, WALLS)):
        estimate = write_ply(tmp_path / "estimate.ply", points)
        truth_file = write_ply(tmp_path / "truth.ply", *truth)
        return json.loads(
            sigmaslam("eval", "mesh", estimate, truth_file, "--json", *options).stdout
        )

    return run


def test_a_lowered_floor_is_off_by_its_height_and_covers_its_share(score):
    scores = score(points_on(WALLS[:1], 20000) - [0, 0, 0.03], "--no-icp", "--threshold", 0.05)
    assert scores["accuracy_mean_m"] == pytest.approx(0.03, abs=1e-5)
    # The floor, and a strip of the walls about 2 cm high.
    assert scores["completeness"] == pytest.approx((3 + 7 * 0.02) / 13, abs=0.01)


def test_icp_removes_a_small_offset(score):
    moved = turned(points_on(WALLS), 0.03, [0.05, -0.04, 0.06])
    assert score(moved, "--no-icp")["accuracy_mean_m"] > 0.02
    scores = score(moved)
    assert scores["accuracy_mean_m"] < 1e-4
    assert scores["completeness"] == 1


def test_the_truth_may_be_a_point_cloud(score):
    scores = score(points_on(WALLS, 500) + 0.04, truth=(points_on(WALLS, 20000),))
    assert scores["accuracy_mean_m"] < 0.01


def test_trajectories_give_the_first_alignment(score, tmp_path):
    for name, path in [("true.tum", CORNERS), ("own.tum", turned(CORNERS, 2, [5, 1, 0]))]:
        rows = [f"{10 + i} {x} {y} {z} 0 0 0 1\n" for i, (x, y, z) in enumerate(path)]
        (tmp_path / name).write_text("".join(rows))
    poses = ["--trajectory", tmp_path / "own.tum", "--true-trajectory", tmp_path / "true.tum"]
    scores = score(turned(points_on(WALLS), 2, [5, 1, 0]), "--no-icp", *poses)
    assert scores["accuracy_mean_m"] < 1e-4


def test_an_empty_mesh_is_refused(sigmaslam, tmp_path):
    empty = write_ply(tmp_path / "empty.ply", [])
    truth = write_ply(tmp_path / "truth.ply", CORNERS, WALLS)
    assert (
        "empty.ply: it has no vertices" in sigmaslam("eval", "mesh", empty, truth, status=2).stderr
    )
