"""The one change to a library that patchelf cannot make."""

import mmap
import struct
from pathlib import Path

DYNAMIC_SYMBOLS = 11  # SHT_DYNSYM
WEAK, UNIQUE = 2, 10  # STB_WEAK, STB_GNU_UNIQUE


def weaken_unique_symbols(binary: Path) -> None:
    """A unique symbol is shared by the whole process, even between libraries loaded apart. Our C++
    runtime would then number its locale facets by the ids of the system's, and crash."""
    with binary.open("r+b") as file, mmap.mmap(file.fileno(), 0) as elf:
        table, header_size, sections = struct.unpack_from("<Q10xHH", elf, 0x28)
        for header in range(table, table + sections * header_size, header_size):
            kind, start, size, step = struct.unpack_from("<4xI16xQQ16xQ", elf, header)
            if kind != DYNAMIC_SYMBOLS:
                continue
            for info in range(start + 4, start + size, step):
                if elf[info] >> 4 == UNIQUE:
                    elf[info] = WEAK << 4 | elf[info] & 0xF
