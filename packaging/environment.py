"""What the active conda environment knows of its libraries."""

import functools
import json
import os
import re
import subprocess
from pathlib import Path
from typing import Any

PREFIX = Path(os.environ["CONDA_PREFIX"])


def output(*command: object) -> str:
    return subprocess.check_output([str(word) for word in command], text=True)


def needed_by(binary: Path) -> list[str]:
    return output("patchelf", "--print-needed", binary).split()


def libraries_of(binary: Path) -> dict[str, Path]:
    """All that it loads from the environment, by the names that they are asked for."""
    found = re.findall(r"(\S+) => (/.*) \(0x", output("ldd", binary))
    files = {name: Path(file).resolve() for name, file in found}
    return {name: file for name, file in files.items() if file.is_relative_to(PREFIX.resolve())}


@functools.cache
def records() -> list[dict[str, Any]]:
    return [json.loads(file.read_text()) for file in (PREFIX / "conda-meta").glob("*.json")]


def package_of(file: Path) -> dict[str, Any]:
    name = str(file.relative_to(PREFIX.resolve()))
    return next(record for record in records() if name in record["files"])
