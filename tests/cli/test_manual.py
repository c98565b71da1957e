"""The manual's links lead somewhere, and its commands are ones that the program has."""

import functools
import re

import pytest
from clients import ROOT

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
