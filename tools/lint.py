"""Runs every linter on all code, or with --format the formatters. `./dev lint` calls it."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

FOLDERS = [
    *("include", "src", "apps", "python", "ros2", "examples", "packaging"),
    *("training", "tests", "bench", "fuzz", "tools"),
]
LIBRARIES = Path(".pixi/envs/default/include").resolve()


def files(*patterns: str) -> list[str]:
    return sorted(str(p) for f in FOLDERS for pattern in patterns for p in Path(f).rglob(pattern))


def passes(command: list[str]) -> bool:
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode != 0:
        print(done.stdout, end="", flush=True)
    return done.returncode == 0


def tidy_commands() -> list[list[str]]:
    # The compiler that builds them finds the environment's headers by itself; clang does not.
    tidy = ["clang-tidy", "-p", "build-lint", "--quiet", f"--extra-arg=-idirafter{LIBRARIES}"]
    return [[*tidy, file] for file in files("*.cpp")]


def main() -> bool:
    cpp, python = files("*.h", "*.cpp"), files("*.py")
    if "--format" in sys.argv:
        return passes(["clang-format", "-i", *cpp]) and passes(["ruff", "format", *python])
    commands = [
        [sys.executable, "tools/check_levels.py", "src"],
        ["clang-format", "--dry-run", "--Werror", *cpp],
        ["ruff", "format", "--check", *python],
        ["ruff", "check", *python],
        ["mypy", *(file for file in python if not file.startswith("tests"))],
        *tidy_commands(),
    ]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failures = list(pool.map(passes, commands)).count(False)
    print(f"lint: {len(commands) - failures} of {len(commands)} checks are clean")
    return failures == 0


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
