# SPDX-License-Identifier: LGPL-2.1-or-later
"""The licences of the packages in this Python's conda environment.

Run as a program, it copies them there from conda's cache, which may be emptied later.
"""

import json
import shutil
import sys
from pathlib import Path

PREFIX = Path(sys.prefix)
KEPT = PREFIX / "licenses"
PACKAGES = [json.loads(path.read_text()) for path in sorted(PREFIX.glob("conda-meta/*.json"))]
# What two packages leave out: libstdc++ has only its exception to the GPL, json-glib a broken link.
MISSING = [
    ("libstdcxx", PREFIX / "share/licenses/libstdc++"),
    ("libstdcxx", KEPT / "patchelf"),
    ("json-glib", KEPT / "libglib"),
]


def keep() -> None:
    for package in PACKAGES:
        texts = Path(package["extracted_package_dir"], "info/licenses")
        if texts.is_dir():
            shutil.copytree(texts, KEPT / package["name"], ignore_dangling_symlinks=True)
    for name, texts in MISSING:
        shutil.copytree(texts, KEPT / name, dirs_exist_ok=True)
    # SQLite is in the public domain, and says so only at the top of its sources.
    notice = (PREFIX / "include/sqlite3.h").read_text().partition("*****")[0]
    (KEPT / "libsqlite").mkdir(exist_ok=True)
    (KEPT / "libsqlite/NOTICE").write_text(notice)


def copy(libraries: list[Path], folder: Path) -> None:
    """Fills the folder with the licences of the libraries, and a list of their packages."""
    files = {str(library.resolve().relative_to(PREFIX)) for library in libraries}
    lines = [
        "This wheel carries libraries of these conda-forge packages, with their names changed."
    ]
    lines += ["Each package holds its recipe, which names its source.", ""]
    for package in PACKAGES:
        if files.intersection(package["files"]):
            shutil.copytree(KEPT / package["name"], folder / package["name"])
            lines.append("{name} {version} {build}: {license}".format_map(package))
    (folder / "BUNDLED.txt").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    keep()
