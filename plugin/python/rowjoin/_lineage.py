# SPDX-License-Identifier: LGPL-2.1-or-later
"""Which columns a result's columns come from, so that they keep a frame's dtypes.

The elements do not carry that a column was a categorical, nor does a database its Arrow type.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ._backend import Table
from ._columns import Column
from ._gst import native

AddDtypes = Callable[[Sequence[Column]], Sequence[Column]]


class Origin(NamedTuple):
    place: int  # of the result's column
    name: str
    side: int
    column: int


def trace(
    rule: Callable[..., Any], sides: Sequence[Table], properties: Mapping[str, object], *how: int
) -> list[Origin]:
    """Gives nothing for an operation that will fail, since the element has the better message."""
    texts = {name: str(value) for name, value in properties.items()}
    names = [[column.name for column in side.columns] for side in sides]
    try:
        return [Origin(*found) for found in rule(texts, names, *how)]
    except (native.Failure, ValueError):
        return []


def inherit_dtypes(sides: Sequence[Table], origins: Sequence[Origin]) -> AddDtypes:
    """Only a dtype that all of a column's origins share is sure to hold its values."""
    kinds: dict[int, set[tuple[int, str | None, str | None]]] = {}
    for origin in origins:
        source = sides[origin.side].columns[origin.column]
        kinds.setdefault(origin.place, set()).add((source.type, source.dtype, source.arrow_type))

    def inherit(place: int, column: Column) -> Column:
        found = kinds.get(place, set())
        column_type, dtype, arrow_type = next(iter(found)) if len(found) == 1 else (None,) * 3
        if column_type == column.type:
            return replace(column, dtype=dtype, native_type=arrow_type or column.native_type)
        is_mixed = any(kind != column.type or not arrow for kind, _, arrow in found)
        return replace(column, dtype=None, native_type=None if is_mixed else column.native_type)

    return lambda columns: [inherit(place, column) for place, column in enumerate(columns)]


def inherit_dtypes_by_name(sides: Sequence[Table], origins: Sequence[Origin]) -> AddDtypes:
    """For a result from which some of the traced columns have been dropped."""

    def add_dtypes(columns: Sequence[Column]) -> Sequence[Column]:
        places = {column.name: place for place, column in enumerate(columns)}
        kept = [each._replace(place=places[each.name]) for each in origins if each.name in places]
        return inherit_dtypes(sides, kept)(columns)

    return add_dtypes
