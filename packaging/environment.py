"""What the active conda environment knows of its libraries."""

import functools
import json
import os
import subprocess
from pathlib import Path
from typing import Any

PREFIX = Path(os.environ["CONDA_PREFIX"])


def output(*command: object) -> str:
    return subprocess.check_output([str(word) for word in command], text=True)


def needed_by(binary: Path) -> list[str]:
    return output("patchelf", "--print-needed", binary).split()


@functools.cache
def libraries_of(binary: Path) -> dict[str, Path]:
    """All that it loads from the environment, by each name that they are asked for.

    ldd would give one name for each file, and OpenBLAS has three.
    """
    found: dict[str, Path] = {}
    for name in needed_by(binary):
        if (file := (PREFIX / "lib" / name).resolve()).exists():
            found |= {name: file} | libraries_of(file)
    return found


@functools.cache
def records() -> list[dict[str, Any]]:
    return [json.loads(file.read_text()) for file in (PREFIX / "conda-meta").glob("*.json")]


def package_of(file: Path) -> dict[str, Any]:
    name = str(file.relative_to(PREFIX.resolve()))
    return next(record for record in records() if name in record["files"])
