"""Fails if a module under src/ includes a module that is not on a lower level."""

import re
import sys
from pathlib import Path

LEVELS = [
    ["base"],
    ["geometry"],
    ["data"],
    ["imu", "vision", "solver", "volume", "io", "inference"],
    ["tracking", "depth", "submaps", "objects", "window", "graph", "detector"],
    ["odometry", "places", "adjustment"],
    ["loops"],
    ["store"],
    ["pipeline", "check"],
    ["sim", "eval", "report"],
    ["run"],
    ["api"],
]
LEVEL_OF = {module: level for level, modules in enumerate(LEVELS) for module in modules}
INCLUDE = re.compile(r'^\s*#\s*include\s*["<](\w+)/', re.MULTILINE)


def violations(source: Path) -> list[str]:
    found = []
    for path in sorted([*source.rglob("*.h"), *source.rglob("*.cpp")]):
        module = path.relative_to(source).parts[0]
        if module not in LEVEL_OF:
            found.append(f"{path}: module {module} has no level")
            continue
        for used in INCLUDE.findall(path.read_text(encoding="utf-8")):
            if used != module and LEVEL_OF.get(used, -1) >= LEVEL_OF[module]:
                found.append(f"{path}: {module} may not include {used}")
    return found


if __name__ == "__main__":
    sys.exit("\n".join(violations(Path(sys.argv[1]))) or None)
