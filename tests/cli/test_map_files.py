"""The dense map's files from a whole run, opened with other people's readers."""

import json

import numpy as np
import pytest
import trimesh
from PIL import Image

WIDTH, HEIGHT, FOCAL = 160, 120, 100
CAMERA_HEIGHT, WALL_Y = 1.0, 3.0
COLOUR = (200, 120, 40)


@pytest.fixture(scope="module")
def result(sigmaslam, tmp_path_factory):
    """Maps a floor at z = 0 and a wall at y = WALL_Y, from a level camera that looks along y."""
    folder = tmp_path_factory.mktemp("floor_and_wall")
    down = (np.arange(HEIGHT) - HEIGHT / 2) / FOCAL
    depth = np.minimum(CAMERA_HEIGHT / np.maximum(down, 1e-6), WALL_Y)
    Image.fromarray(np.tile(5000 * depth[:, None], WIDTH).astype(np.uint16)).save(folder / "d.png")
    Image.new("RGB", (WIDTH, HEIGHT), COLOUR).save(folder / "c.png")
    stamps = [100 + 0.2 * i for i in range(6)]
    (folder / "depth.txt").write_text("".join(f"{t:.6f} d.png\n" for t in stamps))
    (folder / "rgb.txt").write_text("".join(f"{t:.6f} c.png\n" for t in stamps))
    poses = [f"{t:.6f} {t - 100} 0 {CAMERA_HEIGHT} -0.707107 0 0 0.707107\n" for t in stamps]
    (folder / "poses.txt").write_text("".join(poses))
    matrix = [FOCAL, 0, WIDTH / 2, 0, FOCAL, HEIGHT / 2, 0, 0, 1]
    calibration = {
        "image_width": WIDTH,
        "image_height": HEIGHT,
        "camera_matrix": {"rows": 3, "cols": 3, "data": matrix},
        "distortion_model": "plumb_bob",
        "distortion_coefficients": {"rows": 1, "cols": 5, "data": [0] * 5},
    }
    (folder / "camera_info.yaml").write_text(json.dumps(calibration))
    sigmaslam("run", folder, "--poses", folder / "poses.txt", "--out", folder / "out")
    return folder / "out"


def test_the_ply_holds_the_floor_and_the_wall_in_colour(result):
    mesh = trimesh.load(result / "mesh.ply", process=False)
    _, y, z = mesh.vertices.T
    assert np.minimum(abs(z), abs(y - WALL_Y)).max() < 0.03
    assert mesh.area > 15
    assert (mesh.visual.vertex_colors[:, :3] == COLOUR).all()


def test_the_glb_is_the_same_mesh_with_y_up(result):
    ply = trimesh.load(result / "mesh.ply", process=False)
    scene = trimesh.load(result / "mesh.glb", process=False)
    glb = scene.to_mesh()
    x, y, z = ply.vertices.T
    assert np.allclose(glb.vertices, np.stack([x, z, -y], axis=1), atol=1e-5)
    assert (glb.faces == ply.faces).all()
    (geometry,) = scene.geometry.values()
    linear = geometry.visual.vertex_attributes["color"][0, :3] / 65535
    assert linear == pytest.approx((np.array(COLOUR) / 255) ** 2.2, abs=0.01)


def test_the_grid_has_the_wall_beyond_free_floor(result):
    settings = dict(line.split(": ") for line in (result / "map.yaml").read_text().splitlines())
    image = Image.open(result / settings["image"])

    def grey(*point):
        column, row = (point - np.array(json.loads(settings["origin"])[:2])) // float(
            settings["resolution"]
        )
        return image.getpixel((int(column), image.height - 1 - int(row)))

    assert [grey(0.5, WALL_Y + 0.03), grey(0.5, 2), grey(-2, 1)] == [0, 254, 205]
    assert (result / "map.bt").read_bytes().startswith(b"# Octomap OcTree binary file")
