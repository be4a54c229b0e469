# SPDX-License-Identifier: LGPL-2.1-or-later
"""Columns and their types."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

from ._gst import Rules, quote_name

ARROW_PREFIX = "arrow:"  # of a native type that is an Arrow field


class Type(IntEnum):
    """GstRowColumnType."""

    UNTYPED = 0
    TEXT = 1
    BOOLEAN = 2
    INTEGER = 3
    FLOAT = 4
    DECIMAL = 5
    DATE = 6
    TIMESTAMP = 7
    TIMESTAMP_TZ = 8
    BINARY = 9
    JSON = 10

    @property
    def nick(self) -> str:
        return self.name.lower().replace("_", "-")


@dataclass(frozen=True)
class Column:
    name: str
    type: Type = Type.UNTYPED
    dtype: str | None = None  # the pandas dtype of an uploaded column, as JSON for _dtypes
    may_be_title: bool = field(default=False, compare=False)  # its line may not be the header
    native_type: str | None = field(default=None, compare=False)  # as "duckdb:DECIMAL(10,2)"
    traits: int = field(default=0, compare=False)  # GstRowTrait

    @property
    def arrow_type(self) -> str | None:
        """The native type, if it came from Arrow or Parquet."""
        return self.native_type if (self.native_type or "").startswith(ARROW_PREFIX) else None


# What a table does not keep: each column's name, traits and type. See stream/stored-columns.h.
Stored = tuple[tuple[str, int, Type], ...]


def read_schema(schema: Any) -> tuple[Column, ...]:
    """The columns of a GstRowSchema. An input without any has no schema."""
    names = schema.dup_names() if schema is not None else []
    may_be_title = bool(names and Rules.may_be_title(schema))
    return tuple(
        Column(
            name,
            Type(schema.get_column_type(i)),
            may_be_title=may_be_title,
            native_type=Rules.get_native_type(schema, i),
            traits=Rules.get_traits(schema, i),
        )
        for i, name in enumerate(names)
    )


def list_stored(columns: Sequence[Column]) -> Stored:
    return tuple((each.name, each.traits, each.type) for each in columns)


def list_names(names: Sequence[str]) -> str:
    """For a property that takes a list of columns."""
    return ",".join(map(quote_name, names))
