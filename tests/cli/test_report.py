"""report.html in headless Chromium, without a network."""

import json
import re
import subprocess

import numpy as np
import pytest
from PIL import Image
from runs import run, simulate

NAME = "</script><img src=x onerror=document.title='broken'>"
PATH_COLOUR = (255, 158, 46)
BOX_COLOUR = (77, 227, 255)
BACKGROUND = (24, 28, 36)
DRAG = """<script>
for (const [kind, x] of [["down", 100], ["move", 350], ["up", 350]]) {
  const event = new PointerEvent("pointer" + kind, {clientX: x, pointerId: 1});
  document.querySelector("canvas").dispatchEvent(event);
}
</script>"""


@pytest.fixture(scope="module")
def page(sigmaslam, tmp_path_factory):
    room = simulate(sigmaslam, tmp_path_factory.mktemp("room"), duration=3, colour="true")
    boxes = json.loads((room / "detections.json").read_text())
    classes = {box["category_id"] for frame in boxes for box in frame["detections"]}
    (room / "classes.txt").write_text("".join(f"{NAME}{i}\n" for i in range(max(classes) + 1)))
    arguments = ["--detections", room / "detections.json", "--classes", room / "classes.txt"]
    return run(sigmaslam, room, tmp_path_factory.mktemp("out"), *arguments).folder / "report.html"


def browse(page, folder, *flags):
    """The first view of the map in a screenshot, and the document once its scripts have run."""
    shot = folder / "shot.png"
    command = [
        *("unshare", "--map-root-user", "--net", "chromium", "--headless", "--no-sandbox"),
        *("--enable-unsafe-swiftshader", "--enable-logging=stderr", "--window-size=1000,1100"),
        *(f"--user-data-dir={folder / 'profile'}", f"--screenshot={shot}", "--dump-dom", *flags),
    ]
    done = subprocess.run([*command, page.as_uri()], capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    assert not re.search(r"CONSOLE.*(Uncaught|Refused|violates|GL_INVALID)", done.stderr)
    pixels = np.asarray(Image.open(shot).convert("RGB")).astype(int)
    top = np.argmax((pixels.max(axis=2) < 45)[:, 50:930].mean(axis=1) > 0.4)
    return pixels[top + 5 : top + 500, 50:930], done.stdout


def count(pixels, colour):
    return (np.abs(pixels - colour).max(axis=2) < 12).sum()


@pytest.fixture(scope="module")
def opened(page, tmp_path_factory):
    return browse(page, tmp_path_factory.mktemp("browser"))


def test_the_view_shows_the_mesh_the_path_and_the_objects(opened):
    stage, document = opened
    assert '<div id="still" hidden' in document
    assert count(stage, BACKGROUND) < 0.85 * stage[..., 0].size
    assert count(stage, PATH_COLOUR) > 30
    assert count(stage, BOX_COLOUR) > 100


def test_class_names_stay_text(opened):
    _, document = opened
    assert "<title>SigmaSLAM" in document
    assert "<img src" not in document
    assert re.search(r"<span data-at[^>]*>&lt;/script&gt;&lt;img", document)


def test_dragging_turns_the_view(page, opened, tmp_path):
    dragged = tmp_path / "dragged.html"
    dragged.write_text(page.read_text() + DRAG)
    stage = browse(dragged, tmp_path)[0]
    assert (np.abs(stage - opened[0]).max(axis=2) > 30).mean() > 0.1
    assert count(stage, BOX_COLOUR) > 100


def test_without_webgl_a_picture_of_the_same_view_stands_in(page, opened, tmp_path):
    stage, document = browse(page, tmp_path, "--disable-3d-apis")
    assert '<div id="scene" hidden' in document
    assert (np.abs(stage - opened[0]).max(axis=2) > 30).mean() < 0.15
