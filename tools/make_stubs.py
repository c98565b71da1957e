"""Writes the type stubs of the built Python module, or with --check fails if they would change."""

import importlib
import sys
from pathlib import Path

from nanobind.stubgen import StubGen

ROOT = Path(__file__).resolve().parents[1]
FILE = ROOT / "python" / "sigmaslam" / "_core.pyi"

sys.path.insert(0, str(ROOT / "build" / "python"))
module = importlib.import_module("sigmaslam._core")
generator = StubGen(module, quiet=True)
generator.put(module)
stubs = generator.get().rstrip().replace("os.PathLike", "os.PathLike[str]")
text = f"# Made by tools/make_stubs.py.\n{stubs}\n\n__version__: str\n"
if "--check" not in sys.argv:
    FILE.write_text(text)
elif FILE.read_text() != text:
    sys.exit("the stubs are out of date: run ./dev exec python tools/make_stubs.py")
