"""Runs each GoogleTest case of the C++ modules, so that one command runs every test."""

import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def cases():
    for module in sorted({source.parent.name for source in ROOT.glob("tests/*/*_test.cpp")}):
        program = ROOT / "build" / "tests" / f"test_{module}"
        listing = subprocess.check_output([program, "--gtest_list_tests"], text=True)
        for line in listing.splitlines():
            if line and line.split()[0].endswith("."):
                suite = line.split()[0]
            elif line.startswith("  "):
                name = suite + line.split()[0]
                yield pytest.param(program, name, id=f"{module}.{name}")


@pytest.mark.parametrize(("program", "name"), list(cases()))
def test_cpp(program, name):
    command = [program, f"--gtest_filter={name}"]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=900)
    assert done.returncode == 0, done.stdout + done.stderr
    if "[  SKIPPED ]" in done.stdout:
        pytest.skip("no real data")
    assert "[  PASSED  ] 1 test" in done.stdout
