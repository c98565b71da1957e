"""Fixtures for the tests that drive the built program as a user would."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = ROOT / "build" / "sigmaslam"


@pytest.fixture(scope="session")
def sigmaslam():
    """Runs the program, checks its exit status and gives the finished process."""

    def run(*arguments, status=0):
        command = [PROGRAM, *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=900)
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and benchmarks; a test that asks for it is skipped without it."""
    if "SIGMASLAM_SHARED" not in os.environ:
        pytest.skip("no real data")
    return Path(os.environ["SIGMASLAM_SHARED"])


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Missing real data is the only reason to skip, so with it a skip is a failure."""
    report = yield
    if report.skipped and "SIGMASLAM_SHARED" in os.environ:
        report.outcome = "failed"
        report.longrepr = f"skipped although the real data is there: {report.longrepr}"
    return report
