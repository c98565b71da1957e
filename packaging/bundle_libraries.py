"""Copies into an installed Python package the libraries that it needs, with their licences.

auditwheel would leave out the C++ runtime, and the system's is often older than ours. Each copy
gets a name of its own, so that a library that the process has loaded before cannot stand in for it.
"""

import shutil
import sys
from pathlib import Path

from elf import weaken_unique_symbols
from environment import libraries_of, needed_by, output, package_of

package = Path(sys.argv[1])
folder = package / "lib"
ours = [*package.glob("_core*.so"), *folder.iterdir(), *(package / "bin").iterdir()]
libraries = {name: file for binary in ours for name, file in libraries_of(binary).items()}
copies = {name: folder / f"sigmaslam-{file.name}" for name, file in libraries.items()}

for file, name in {file: name for name, file in libraries.items()}.items():
    shutil.copyfile(file, copies[name])
    output("patchelf", "--set-soname", copies[name].name, copies[name])
    record = package_of(file)
    notes = package / "licences" / f"{record['name']}-{record['version']}"
    notes.mkdir(parents=True, exist_ok=True)
    (notes / "SPDX").write_text(f"{record['license']}\n")
    if (texts := Path(record["extracted_package_dir"]) / "info" / "licenses").exists():
        shutil.copytree(texts, notes, dirs_exist_ok=True)

for binary in {*ours, *copies.values()}:
    weaken_unique_symbols(binary)
    for name in set(needed_by(binary)) & set(copies):
        output("patchelf", "--replace-needed", name, copies[name].name, binary)
    way = "lib" if binary.parent == package else "../lib"
    output("patchelf", "--force-rpath", "--set-rpath", f"$ORIGIN/{way}", binary)
