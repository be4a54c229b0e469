# SPDX-License-Identifier: LGPL-2.1-or-later
"""Which columns a result's columns came from, so that they keep a frame's dtypes.

The elements carry a column's type, but not that it was an int8 or a categorical.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from ._backend import Table
from ._columns import Column

AddDtypes = Callable[[Sequence[Column]], Sequence[Column]]

_NAME = r"`(?:[^`]|``)*`|\w+|\*"
_SELECTED = re.compile(rf"(?:(left|right)\s*\.\s*)?({_NAME})(?:\s*\bas\b\s*({_NAME}))?", re.I)


def _inherit(column: Column, origins: Iterable[Column]) -> Column:
    """Only a dtype that all origins share is sure to hold the values."""
    kinds = {(origin.type, origin.dtype) for origin in origins}
    column_type, dtype = kinds.pop() if len(kinds) == 1 else (None, None)
    return replace(column, dtype=dtype if column_type == column.type else None)


def by_position(origins: Sequence[Column]) -> AddDtypes:
    def add_dtypes(columns: Sequence[Column]) -> list[Column]:
        return [_inherit(column, origins[i : i + 1]) for i, column in enumerate(columns)]

    return add_dtypes


def _unquote(name: str) -> str:
    return name[1:-1].replace("``", "`") if name.startswith("`") else name


def _trace_selected(sides: Sequence[Table], select: str) -> Iterable[tuple[str, Column]]:
    for side, name, alias in _SELECTED.findall(select):
        for table in [sides[side.lower() == "right"]] if side else sides:
            for column in table.columns:
                if name == "*":
                    yield column.name, column
                elif column.name.strip().casefold() == _unquote(name).strip().casefold():
                    yield _unquote(alias or name), column


def by_name(sides: Sequence[Table], suffixes: Sequence[str] = (), select: str = "") -> AddDtypes:
    origins: dict[str, list[Column]] = {}
    traced = (
        _trace_selected(sides, select)
        if select
        else (
            (column.name + suffix, column)
            for i, side in enumerate(sides)
            for suffix in ("", *suffixes[i : i + 1])
            for column in side.columns
        )
    )
    for name, column in traced:
        origins.setdefault(name, []).append(column)

    def add_dtypes(columns: Sequence[Column]) -> list[Column]:
        return [_inherit(column, find_origins(column.name)) for column in columns]

    def find_origins(name: str) -> list[Column]:
        """A repeated name gets _1, which may also be some column's own name."""
        own, repeated = origins.get(name, []), origins.get(re.sub(r"_\d+$", "", name), [])
        return own + repeated if len(repeated) > 1 else own

    return add_dtypes
