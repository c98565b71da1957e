"""Prints a recipe for rattler-build that packs a finished build, with the libraries it links."""

import json
import sys
import tomllib
from pathlib import Path
from typing import Any

from environment import libraries_of, needed_by, output, package_of

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build"
RUNTIMES = {"libgcc", "libstdcxx"}  # any later one will do


def requirement(record: dict[str, Any], variants: dict[str, str]) -> str:
    name, version = record["name"], record["version"]
    if name in RUNTIMES:
        return f"{name} >={version}"
    series = ".".join(version.split(".")[:2])
    return f"{name} >={version},{series}.* {variants.get(name, '')}".strip()


pins = tomllib.loads((ROOT / "pixi.toml").read_text())["feature"]["build"]["dependencies"]
variants = {name: pin["build"] for name, pin in pins.items() if isinstance(pin, dict)}
linked = {
    requirement(package_of(file), variants)
    for binary in (BUILD / "sigmaslam", BUILD / "src/api/libsigmaslam.so")
    for name, file in libraries_of(binary).items()
    if name in needed_by(binary)
}
python = "{}.{}".format(*sys.version_info)
project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
cmake = output("which", "cmake").strip()
recipe = {
    "package": {"name": "sigmaslam", "version": output(BUILD / "sigmaslam", "--version").strip()},
    "build": {
        "string": f"py{python.replace('.', '')}_0",
        "dynamic_linking": {"missing_dso_allowlist": ["*"]},  # they are in `run`, below
        "script": [
            f'"{cmake}" --install "{BUILD}" --prefix "$PREFIX" --strip',
            f'cp "{ROOT / "LICENSE"}" .',
        ],
    },
    "requirements": {
        "run": [*sorted(linked), f"python {python}.*", *project["dependencies"]],
        "run_constraints": [f"ffmpeg * {variants['ffmpeg']}"],
    },
    "about": {
        "summary": project["description"],
        "license": project["license"],
        "license_file": "LICENSE",
    },
}
print(json.dumps(recipe, indent=2))
