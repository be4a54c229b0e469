# SPDX-License-Identifier: LGPL-2.1-or-later
"""Keyword arguments that are an element's properties."""

import functools
import os
from collections.abc import Collection, Mapping
from decimal import Decimal
from numbers import Integral, Real
from typing import NamedTuple

from ._columns import list_names
from ._errors import Error
from ._gst import is_c_string, make_element, native, quote_name

_OF_EVERY_ELEMENT = ("name", "parent", "allow-gaps", "allow-partial")
_LISTS_OF_NAMES = (
    "columns",
    "drop",
    "explode",
    "output_key",
    "similar",
    "left_similar",
    "right_similar",
)


class _Property(NamedTuple):
    name: str
    kind: str  # the name of its fundamental GType
    nicks: list[str]  # of an enum's values
    maximum: int  # of an integer


def suggest(name: str, known: Collection[str]) -> str:
    names = [each for each in known if is_c_string(each)]
    closest = native.find_closest_name(names, name) if is_c_string(name) else None
    return f" Did you mean {closest!r}?" if closest else ""


def to_location(path: object) -> str:
    """Of an input, which may be a URL."""
    if not isinstance(path, str | bytes | os.PathLike):
        raise Error(f"A file's path is needed, not {type(path).__name__}.")
    text = os.fsdecode(path)
    url = native.redact_url(text)
    try:
        native.check_location(text)
    except native.Failure as failure:
        if url is not None:
            raise Error(failure.args[0]) from None
        cause = failure.args[0].partition("\n")[0]
        raise Error(
            f"{cause}\nGive a local path, or an https:// or s3:// URL to read. Read a table with "
            "rowjoin.connect(uri).table(name), or write one with write('URI#table')."
        ) from None
    if not text or "\0" in text:
        raise Error(f"{url or text!r} is not a file's path.")
    if text == "-" or url is not None:
        return text
    folder = os.getcwd()
    if "=" in os.path.basename(folder):
        folder += "/."  # so that it is no partition of the path that was given
    # Without normalising, since ".." after a symbolic link is not the folder before it.
    return os.path.join(folder, os.path.expanduser(text))


def to_path(path: object) -> str:
    """Of what is written."""
    location = to_location(path)
    try:
        native.check_output(location)
    except native.Failure as failure:
        raise Error(failure.args[0]) from None
    return location


@functools.cache
def _list_properties(factory: str) -> list[_Property]:
    return [_Property(*facts) for facts in native.list_properties(make_element(factory))]


def list_choices(factory: str, name: str) -> list[str]:
    return next(spec.nicks for spec in _list_properties(factory) if spec.name == name)


def to_properties(
    factory: str, options: Mapping[str, object], reserved: Collection[str]
) -> dict[str, object]:
    """Checks the options, and spells them as in a launch line. None leaves the default."""
    specs = {
        spec.name.replace("-", "_"): spec
        for spec in _list_properties(factory)
        if spec.name not in (*_OF_EVERY_ELEMENT, *reserved)
    }
    for name in options:
        if name not in specs:
            known = ", ".join(sorted(specs))
            raise Error(f"Unknown option {name!r}.{suggest(name, specs)}\nThe options are {known}.")
    return {
        specs[name].name: _convert(name, value, specs[name])
        for name, value in options.items()
        if value is not None and not (name in ("rename", "drop", "explode") and _is_empty(value))
    }


def _is_empty(value: object) -> bool:
    return isinstance(value, Mapping | list | tuple) and not value


def _convert(name: str, value: object, spec: _Property) -> object:
    if isinstance(value, Integral) and not isinstance(value, bool):
        value = int(value)  # numpy's too
    kind, nicks = spec.kind, spec.nicks
    if kind == "GEnum":
        if (nick := str(value).replace("_", "-")) not in nicks:
            raise Error(f"{name} must be one of {', '.join(map(repr, nicks))}, not {value!r}.")
        return nick
    if kind == "gchararray":
        return _to_text(name, value)
    if kind == "gboolean" and value not in (True, False):
        raise Error(f"{name} must be True or False, not {value!r}.")
    if kind == "gint64" and not (isinstance(value, int) and 0 <= value <= spec.maximum):
        raise Error(f"{name} must be a whole number, and not negative: {value!r}.")
    if kind == "gdouble":
        if isinstance(value, bool) or not isinstance(value, Real | Decimal):
            raise Error(f"{name} must be a number, not {value!r}.")
        return float(value)
    return value


def _to_text(name: str, value: object) -> str:
    if name in ("column_types", "compare_as") and isinstance(value, Mapping):
        value = [f"{list_names([str(column)])}:{kind}" for column, kind in value.items()]
    if name == "rename" and isinstance(value, Mapping):
        value = [f"{quote_name(str(old))}:{quote_name(str(new))}" for old, new in value.items()]
    if isinstance(value, list | tuple):
        items = [str(item) for item in value]
        value = list_names(items) if name in _LISTS_OF_NAMES else ",".join(items)
    elif isinstance(value, os.PathLike) or name == "decisions":
        value = to_location(value)
    elif type(value) is int:
        value = str(value)
    if not isinstance(value, str) or "\0" in value:
        raise Error(f"{name} must be text, not {value!r}.")
    return value
