# SPDX-License-Identifier: LGPL-2.1-or-later
"""The extension module of plugin/python/native. It takes a GObject as its ``__gpointer__``."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NewType, TypeVar

T = TypeVar("T")
Batch = NewType("Batch", object)
Join = NewType("Join", object)
Import = NewType("Import", object)
Export = NewType("Export", object)
Objects = NewType("Objects", object)
Field = tuple[str, str, bool, bytes, bool, tuple[Any, ...]]

class Failure(Exception):
    """Its arguments: the message without advice on settings, whether of disorder, or a value."""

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

def open_objects(name: str, column_type: int, /) -> Objects:
    """Collects a column's values. A cell that is not JSON stays text, whatever the type."""

def add_objects(
    objects: Objects, batch: Batch, convert: Callable[[str, bool, int], object], /
) -> None: ...
def take_objects(objects: Objects, make_empty: Callable[[int], T], /) -> tuple[T, bool]:
    """Moves them into a new numpy array. Also tells whether all are text or None."""

def count_texts(objects: object, nulls: tuple[object, ...], /) -> int:
    """The strings in a numpy array, or 0 if it has other values than those, ``nulls`` and NaN."""

def pack_texts(objects: object, /) -> list[object]:
    """The buffers of an Arrow array of large strings. What is no string is null."""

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

def make_schema(
    form: str, name: str, metadata: bytes, children: list[object], dictionary: object, /
) -> object:
    """The capsule of an Arrow schema. It empties the capsules that it is given."""

def make_array(
    length: int, buffers: list[object], children: list[object], dictionary: object, /
) -> object:
    """Likewise for an array, which points into ``buffers`` and keeps them."""

def make_stream(describe: Callable[[], object], arrays: Iterator[object], /) -> object:
    """The capsule of an Arrow stream. An exception in ``arrays`` is the stream's error."""

def list_stream_names(stream: object, /) -> list[str]:
    """As an Arrow stream has them, repeated ones too. If it fails, open_import() tells why."""

def open_import(stream: object, /) -> tuple[Import, list[tuple[str, int, str | None]]]:
    """Takes over the capsule of an Arrow stream. Gives the names, types and native types."""

def save_import(
    rows: Import, types: Sequence[tuple[int, str | None]], path: str, cancellable: object, /
) -> None:
    """Writes a rows file, whose columns have these types and native types."""

def spell_import(rows: Import, /) -> str:
    """The first column's cells as JSON, with commas between them."""

def open_export(fields: tuple[Field, ...], name: str, /) -> Export: ...
def describe_export(export: Export, /) -> object:
    """The capsule of its Arrow schema."""

def pull_array(
    export: Export, batches: list[Batch] | None, sink: object, cancellable: object, /
) -> object | None:
    """As pull(), but gives the capsule of an Arrow record batch. Appends what it has pulled."""

def take_child(arrays: object, place: int, /) -> object:
    """Moves a column out of such a record batch."""

def copy_child(arrays: object, place: int, n_bits: int, /) -> tuple[int, bytes | None, bytes]:
    """A column's length, validity and values, which have ``n_bits`` each."""

def end_streams() -> None:
    """At the exit: waits for the streams' calls that are under way, and fails later ones."""

def forget_callers() -> None:
    """In a forked child, which has none of the threads that were within a stream."""

def count_digits(batch: Batch, name: str, is_timestamp: bool, /) -> tuple[int, int, str | None]:
    """The most that a column has before and after the point, and a database's name for its type."""

def find_field(name: str, column_type: int, native_type: str | None, /) -> Field | None:
    """The Arrow field that a column came from, or its closest. None if its values have to tell."""
