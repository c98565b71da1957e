"""The manual's links lead somewhere, the program has its commands, and its examples run."""

import functools
import re
import shlex
import shutil

import bag_writer as bags
import pytest
from clients import ROOT
from runs import run, simulate

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_commands(sigmaslam):
    help_of = functools.cache(lambda *words: sigmaslam(*words, "--help").stdout)
    text = "\n".join(page.read_text() for page in PAGES).replace("\\\n", " ")
    commands = re.findall(
        r"(?:^|`|build/)sigmaslam ([a-z]+)\b( [a-z]+\b)?([^`|&#\n]*)", text, re.MULTILINE
    )
    assert len(commands) > 20
    for command, second, rest in commands:
        assert re.search(rf"^ +{command} ", help_of(), re.MULTILINE), command
        is_nested = second and re.search(rf"^ +{second.strip()}  ", help_of(command), re.MULTILINE)
        known = help_of(command, second.strip()) if is_nested else help_of(command)
        for flag in re.findall(r" \[?(--[a-z-]+)", rest):
            assert flag in known, f"sigmaslam {command}{second}{rest}"
    usage = (ROOT / "dev").read_text()
    for command in re.findall(r"\./dev ([a-z-]+)", text):
        assert f"\n  {command})" in usage, command


@pytest.fixture(scope="module")
def readers_files(sigmaslam, tmp_path_factory):
    """What the examples take for granted, all from one short room."""
    folder = tmp_path_factory.mktemp("reader")
    room = simulate(sigmaslam, folder / "RECORDING", duration=2, rest=0.2)
    result = run(sigmaslam, room, folder / "result").folder
    shutil.copytree(result, folder / "other")
    links = dict.fromkeys(["SIMULATED", "monday", "tuesday", "wednesday"], room) | {
        "my.bag": bags.write_bag(folder, "ros1", bags.euroc_records(room)),
        "camchain-imucam.yaml": folder / "other/refined_camchain.yaml",
        "imu.yaml": room / "mav0/imu0/sensor.yaml",
        "boxes.json": room / "detections.json",
    }
    for name, target in links.items():
        (folder / name).symlink_to(target)
    observations = re.search(r'^{"t": .*', (ROOT / "docs/objects.md").read_text(), re.MULTILINE)
    (folder / "observations.jsonl").write_text(observations[0])
    return folder


@pytest.mark.parametrize(
    "name", ["README", "recordings", "evaluation", "maps", "objects", "simulator"]
)
def test_examples_run_as_written(sigmaslam, readers_files, monkeypatch, name):
    text = next(page for page in PAGES if page.stem == name).read_text()
    lines = re.findall(r"^(?:    |build/)sigmaslam (.*)", text, re.MULTILINE)
    assert lines
    monkeypatch.chdir(readers_files)
    for line in lines:
        smaller = " --set sim.width=320 --set sim.duration=2" if line.startswith("simulate") else ""
        sigmaslam(*shlex.split(line + smaller, comments=True))
