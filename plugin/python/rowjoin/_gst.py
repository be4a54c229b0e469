# SPDX-License-Identifier: LGPL-2.1-or-later
"""GStreamer and the row library, through the extension module."""

import os
import sys
from typing import TYPE_CHECKING

from ._errors import Error

# `meson devenv` sets this, since a checkout has the extension module in its build folder.
if _built := os.environ.get("ROWJOIN_EXTENSION_DIR"):
    sys.modules["rowjoin"].__path__.append(_built)

from . import _native

if TYPE_CHECKING:
    from ._native import Element

native = _native


def make_element(factory: str, **properties: object) -> "Element":
    """Enum properties are given by their names, as in a launch line."""
    try:
        element = native.make_element(factory)
    except native.Failure as failure:
        raise Error(failure.args[0]) from None
    for name, value in properties.items():
        native.set_property(element, name, value)
    return element


def quote_name(name: str) -> str:
    """One literal column name, for a property that takes a list or an expression."""
    return "`" + name.replace("`", "``") + "`"


def is_c_string(text: str) -> bool:
    try:
        return b"\0" not in text.encode()
    except UnicodeEncodeError:
        return False
