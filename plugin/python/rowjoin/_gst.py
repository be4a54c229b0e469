# SPDX-License-Identifier: LGPL-2.1-or-later
"""GStreamer and the row library, loaded through their typelibs, which have no type stubs."""

import ctypes
import importlib
import sys
from pathlib import Path
from typing import Any

from ._errors import Error
from ._installed import LIBDIR, load_plugin

_gi: Any = importlib.import_module("gi")


def _load(namespace: str, version: str) -> Any:
    _gi.require_version(namespace, version)
    return importlib.import_module(f"gi.repository.{namespace}")


# GStreamer brings libunwind, which has libgcc's symbols too. A C++ module imported later would bind
# to those, and its exceptions would crash in a libstdc++ that pandas has loaded before.
ctypes.CDLL("libgcc_s.so.1", ctypes.RTLD_GLOBAL)

_repository = _gi.Repository.get_default()
if LIBDIR is not None and _gi.version_info < (3, 51):
    _repository = _load("GIRepository", "2.0").Repository
# A PyGObject that offers neither searches its own prefix and GI_TYPELIB_PATH.
if LIBDIR is not None and hasattr(_repository, "prepend_search_path"):
    _repository.prepend_search_path(str(LIBDIR / "girepository-1.0"))
    _repository.prepend_library_path(str(LIBDIR))

GLib = _load("GLib", "2.0")
Gio = _load("Gio", "2.0")
Gst = _load("Gst", "1.0")
GstRow = _load("GstRow", "1.0")
Rules = _load("GstRowPrivate", "1.0")

if LIBDIR is None:  # in a checkout, the extension module is in the build folder with the typelib
    _typelib = _repository.get_typelib_path("GstRow")
    sys.modules["rowjoin"].__path__.append(str(Path(_typelib).parent / "python" / "native"))

from . import _native  # noqa: E402

native = _native


def make_element(factory: str, **properties: object) -> Any:
    """Enum properties are given by their names, as in a launch line."""
    Gst.init([])
    load_plugin(Gst, factory)
    # Not make(), which raises an exception of its own where gst-python is installed.
    found = Gst.ElementFactory.find(factory)
    if found is None or (element := found.create(None)) is None:
        raise Error(f"GStreamer has no element {factory}. Is rowjoin's plugin installed?")
    for name, value in properties.items():
        try:
            element.set_property(name, value)
        except TypeError:
            raise ValueError(f"{name} cannot be {value!r}") from None
    return element


def quote_name(name: str) -> str:
    """One literal column name, for a property that takes a list or an expression."""
    return "`" + name.replace("`", "``") + "`"


def is_c_string(text: str) -> bool:
    try:
        return b"\0" not in text.encode()
    except UnicodeEncodeError:
        return False
