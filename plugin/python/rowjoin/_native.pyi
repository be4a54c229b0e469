# SPDX-License-Identifier: LGPL-2.1-or-later
"""The extension module of plugin/python/native. It takes a GObject as its ``__gpointer__``."""

from collections.abc import Callable, Iterator
from typing import Any, NewType

Batch = NewType("Batch", object)
Join = NewType("Join", object)
Import = NewType("Import", object)
Export = NewType("Export", object)
Field = tuple[str, str, bool, bytes]

class Failure(Exception):
    """Its arguments: the message without advice on settings, and whether it is of disorder."""

def pull(sink: object, cancellable: object, /) -> Batch | None:
    """Waits for a rowsink's next batch, without the GIL."""

def count_rows(batch: Batch, /) -> int: ...
def list_names(batch: Batch, /) -> tuple[str, ...]: ...
def make_rows(
    batch: Batch,
    start: int,
    stop: int,
    names: tuple[str, ...],
    types: tuple[int, ...],
    convert: Callable[[str, bool, int], object],
    /,
) -> list[dict[str, Any]]:
    """``convert`` gets a cell's text, whether that is JSON, and its column's type."""

def open_join(mergejoin: object, key: str, /) -> Join:
    """A join with the element's properties. The element has to outlive it."""

def pull_join(
    join: Join,
    left: Iterator[Any],
    right: Iterator[Any],
    encode: Callable[[Any], dict[str, bytes]],
    /,
) -> list[dict[str, str]] | None:
    """Some pairs of one key. ``encode`` gets each row that is not a plain dict with the key."""

def open_import(stream: object, /) -> tuple[Import, list[tuple[int, Field]]]:
    """Takes over the capsule of an Arrow stream. Gives each column's type and field."""

def read_import(reader: Import, /) -> bytes:
    """Some rows as JSON Lines, or nothing at the end."""

def open_export(fields: list[Field], name: str, /) -> Export: ...
def pull_array(export: Export, sink: object, cancellable: object, /) -> object | None:
    """As pull(), but gives the capsule of an Arrow record batch."""

def make_stream(export: Export, arrays: Iterator[object], /) -> object:
    """The capsule of an Arrow stream. An exception in ``arrays`` is the stream's error."""

def end_streams() -> None:
    """At the exit: waits for the streams' calls that are under way, and fails later ones."""

def forget_callers() -> None:
    """In a forked child, which has none of the threads that were within a stream."""

def count_digits(batch: Batch, name: str, is_timestamp: bool, /) -> tuple[int, int, str | None]:
    """The most that a column has before and after the point, and a database's name for its type."""

def find_native_format(column_type: int, native_type: str | None, /) -> str | None:
    """Arrow's format for numbers whose native type tells their size."""
