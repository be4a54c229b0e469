# SPDX-License-Identifier: LGPL-2.1-or-later
"""bundle.py WHEEL PREFIX: copies the libraries that an unpacked wheel needs into it.

They come from this Python's conda environment. Each library's name, and each of its symbols, gets
the PREFIX. auditwheel would not do: it leaves GLib to the system, misses what is opened at run
time, and renames no symbols, so that those of a GLib that `gi` has loaded would replace ours.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import licenses
from elftools.elf.elffile import ELFFile

LIBRARIES = Path(sys.prefix, "lib")
OPENED_AT_RUN_TIME = ["libarchive.so.13", "libcurl.so.4", "libsnappy.so.1"]
# A process can have only one unwinder.
FROM_THE_SYSTEM = {"libgcc_s.so.1"}
# For curl's cookies and libarchive's XAR, which rowjoin never turns on. They need 35 MB of ICU.
UNUSED = {"libpsl.so.5", "libxml2.so.16"}
REPLACED_TEXTS = {
    # The libraries would look for settings and modules where they were on this machine.
    os.fsencode(sys.prefix): b"/nonexistent",
    # auditwheel would take the versions of our libstdc++ for demands on the system's.
    b"GLIBCXX_3.": b"OWN_CXX_3.",
    b"CXXABI_1.": b"OWNABI_1.",
}

SYMBOL_INFO_OFFSET = 4
STB_WEAK = 2


def run(*words: object) -> None:
    subprocess.run([str(word) for word in words], check=True)


def list_needed(path: Path) -> set[str]:
    with path.open("rb") as file:
        dynamic = ELFFile(file).get_section_by_name(".dynamic")
        return {tag.needed for tag in dynamic.iter_tags("DT_NEEDED")}


def list_exports(path: Path) -> set[str]:
    words = [os.environ["NM"], "--dynamic", "--defined-only", "--without-symbol-versions", path]
    lines = subprocess.run(words, check=True, capture_output=True, text=True).stdout.splitlines()
    # The absolute symbols are the names of versions.
    return {name for _, kind, name in map(str.split, lines) if kind != "A"}


def find_carried(own: list[Path]) -> set[str]:
    carried = set()
    waiting = OPENED_AT_RUN_TIME + [name for path in own for name in list_needed(path)]
    for name in waiting:
        if name not in carried | FROM_THE_SYSTEM | UNUSED and (LIBRARIES / name).exists():
            carried.add(name)
            waiting += list_needed(LIBRARIES / name)
    return carried


def drop_library(path: Path, name: str) -> None:
    """Makes what the file takes from that library weak, so that it loads without."""
    exports = list_exports(LIBRARIES / name)
    content = bytearray(path.read_bytes())
    with path.open("rb") as file:
        table = ELFFile(file).get_section_by_name(".dynsym")
        for i, symbol in enumerate(table.iter_symbols()):
            if symbol["st_shndx"] == "SHN_UNDEF" and symbol.name in exports:
                at = table["sh_offset"] + i * table["sh_entsize"] + SYMBOL_INFO_OFFSET
                content[at] = STB_WEAK << 4 | content[at] & 0xF
    path.write_bytes(content)
    run("patchelf", "--remove-needed", name, path)


def replace_texts(path: Path) -> None:
    content = path.read_bytes()
    for old, new in REPLACED_TEXTS.items():
        content = content.replace(old, new.ljust(len(old), b"/"))
    path.write_bytes(content)


def bundle(wheel: Path, prefix: str) -> None:
    package = wheel / "rowjoin"
    (libgstrow,) = package.glob("libgstrow*")
    users = [*package.rglob("*.so"), package / "bin/rowjoin"]
    carried = sorted(find_carried([libgstrow, *users]))
    licenses.copy([LIBRARIES / name for name in carried], next(wheel.glob("*.dist-info/licenses")))

    renamed = {name: package / (prefix + name) for name in [*carried, libgstrow.name]}
    libgstrow.rename(renamed[libgstrow.name])
    for name in carried:
        shutil.copy(LIBRARIES / name, renamed[name])
    symbols = set().union(*map(list_exports, renamed.values()))

    with tempfile.NamedTemporaryFile("w") as names:
        names.writelines(f"{symbol} {prefix}{symbol}\n" for symbol in sorted(symbols))
        names.flush()
        for path in [*renamed.values(), *users]:
            run(os.environ["STRIP"], "--strip-unneeded", path)
            replace_texts(path)
            needed = list_needed(path)
            for name in sorted(needed & UNUSED):
                drop_library(path, name)
            edits = ["--force-rpath", "--set-rpath"]
            edits.append("$ORIGIN" if path.parent == package else "$ORIGIN/..")
            for name in sorted(needed & renamed.keys()):
                edits += ["--replace-needed", name, prefix + name]
            run("patchelf", "--rename-dynamic-symbols", names.name, path)
            run("patchelf", *edits, path)
            if path not in users:
                run("patchelf", "--set-soname", path.name, path)


if __name__ == "__main__":
    bundle(Path(sys.argv[1]), sys.argv[2])
