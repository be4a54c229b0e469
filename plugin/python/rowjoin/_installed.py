# SPDX-License-Identifier: LGPL-2.1-or-later
"""Finds what was installed with this package, so that no prefix needs search paths for it."""

from pathlib import Path
from typing import Any


def _find_libdir() -> Path | None:
    package = Path(__file__).resolve().parent
    note = package / "libdir.txt"
    return (package / note.read_text().strip()).resolve() if note.exists() else None


LIBDIR = _find_libdir()
"""None in a checkout, where ``meson devenv`` sets the search paths."""


def load_plugin(gst: Any, factory: str) -> None:
    """Loads the plugin that has the element. Only a database's elements load its client."""
    if LIBDIR is not None:
        name = "libgstrowjoinsql.so" if factory.startswith("sql") else "libgstrowjoin.so"
        if (path := LIBDIR / "gstreamer-1.0" / name).exists():
            gst.Plugin.load_file(str(path))
