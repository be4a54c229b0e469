# SPDX-License-Identifier: LGPL-2.1-or-later
"""Columns and their types."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import TYPE_CHECKING

from ._gst import quote_name

if TYPE_CHECKING:
    from ._native import ColumnFacts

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


def to_columns(facts: Iterable["ColumnFacts"]) -> tuple[Column, ...]:
    return tuple(
        Column(name, Type(kind), may_be_title=may_be_title, native_type=native_type, traits=traits)
        for name, kind, may_be_title, native_type, traits in facts
    )


def list_stored(columns: Sequence[Column]) -> Stored:
    return tuple((each.name, each.traits, each.type) for each in columns)


def list_names(names: Sequence[str]) -> str:
    """For a property that takes a list of columns."""
    return ",".join(map(quote_name, names))
