# SPDX-License-Identifier: LGPL-2.1-or-later
"""The extension module of plugin/python/native. What waits does so without the GIL."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal, NewType, TypeVar

T = TypeVar("T")
Element = NewType("Element", object)
Cancellable = NewType("Cancellable", object)
Context = NewType("Context", object)
Batch = NewType("Batch", object)
Join = NewType("Join", object)
Import = NewType("Import", object)
Export = NewType("Export", object)
Objects = NewType("Objects", object)
Field = tuple[str, str, bool, bytes, bool, tuple[Any, ...]]
# The name, the type, whether its line may not be the header, the native type and the traits.
ColumnFacts = tuple[str, int, bool, str | None, int]
MessageKind = Literal[
    "eos", "element", "warning", "error", "unsupported", "denied", "missing-table"
]

class Failure(Exception):
    """Its arguments: the message without advice on settings, whether of disorder, or a value."""

def make_cancellable() -> Cancellable: ...
def cancel(cancellable: Cancellable, /) -> None: ...
def is_cancelled(cancellable: Cancellable, /) -> bool: ...
def make_context(context_type: str, /) -> Context: ...
def set_context(element: Element, context: Context, /) -> None: ...
def make_element(factory: str, /) -> Element:
    """Starts GStreamer if need be, and loads the plugin that has the element."""

def set_property(element: Element, name: str, value: object, /) -> None:
    """An enum takes a nick. Raises ValueError for what the property cannot hold."""

def get_property(element: Element, name: str, /) -> Any:
    """A string, a count, or a schema as a list of ColumnFacts."""

def list_properties(element: Element, /) -> list[tuple[str, str, list[str], int]]:
    """Those that can be set: the name, the fundamental type, an enum's nicks, and the maximum."""

def add_element(pipeline: Element, element: Element, /) -> None: ...
def add_file(rowconcat: Element, source: Element, /) -> bool:
    """Whether rowconcat will read the source itself, which then stays out of the pipeline."""

def link(source: Element, element: Element, place: int, source_pad: str = "src", /) -> None:
    """To the left pad for the place 0 and the right for 1, or else to any free pad."""

def play(pipeline: Element, /) -> bool: ...
def stop(pipeline: Element, /) -> bool: ...
def wait(pipeline: Element, cancellable: Cancellable, /) -> None:
    """Until there is a message, a cancellation or a signal."""

def pop_message(
    pipeline: Element, wording: Callable[[bool, str, str | None], str | None], /
) -> tuple[MessageKind, str, Any] | None:
    """An "element" has its element's name and fields; a warning or error its factory and text."""

def has_committed(sink: Element, /) -> bool:
    """Whether the only sink of a stopped pipeline put its file or table in place all the same."""

def get_written_columns(element: Element, /) -> list[ColumnFacts]:
    """Of the rows that it wrote to a table."""

def list_inputs(pipeline: Element, /) -> list[list[tuple[str, str]]]:
    """Before it is stopped: for each input the facts that decide what may be replaced."""

def set_made_from(source: Element, inputs: Sequence[Sequence[tuple[str, str]]], /) -> None:
    """The inputs of the earlier pipeline that has stored what the source reads."""

def set_stored_columns(
    element: Element, tables: Sequence[Sequence[tuple[str, int, int]]], /
) -> None:
    """See stream/stored-columns.h."""

def use_rows_file(element: Element, /) -> None:
    """The file of a rowfilesrc or a rowfilesink is one of formats/rows/rows-file.h."""

def find_closest_name(names: Sequence[str], name: str, /) -> str | None:
    """The one of the names that "Did you mean" offers."""

def find_column(names: Sequence[str], name: str, /) -> int:
    """The one column that a user means by the name, or -1."""

def may_be_field(names: Sequence[str], name: str, /) -> bool:
    """Whether the name starts with one of the columns and a dot. Only the rows tell more."""

def trace_join(
    properties: dict[str, str], inputs: list[list[str]], by_names: int, /
) -> list[tuple[int, str, int, int]]:
    """An output column's place and name, and an input and its column that the cells come from.

    ``by_names`` is 1 or 2 for the overlap of merge() or join(), and 0 for that in ``properties``.
    """

def trace_concat(
    properties: dict[str, str], inputs: list[list[str]], /
) -> list[tuple[int, str, int, int]]: ...
def list_sql_properties(factory: str, /) -> list[str]:
    """Those that an operation's SQL counterpart takes too, if it has one."""

def find_sql_obstacle(operation: Element, /) -> str | None:
    """A property that is set, and that SQL cannot follow."""

def cut_suffixes(name: str, /) -> str:
    """A file's name without the suffixes of its format and compression."""

def find_set_folder(location: str, /) -> str | None:
    """The folder that all files of a folder or a glob lie in. None for one file."""

def list_set(location: str, /) -> list[tuple[str, int, int, int]]:
    """Each file's path, inode, size and time. Nothing where reading them would fail."""

def names_workbook(output: str, /) -> bool:
    """Whether the name of an output is that of a workbook or of a sheet."""

def find_format(location: str, /) -> str:
    """The format that it is read in, unless another is set."""

def is_database_uri(location: str, /) -> bool: ...
def check_location(location: str, /) -> None:
    """Raises Failure for a malformed URL, and for any other URI."""

def check_output(location: str, /) -> None:
    """Raises Failure for a URL."""

def redact_url(location: str, /) -> str | None:
    """A URL without its login and query. None for anything else."""

def find_file(location: str, /) -> str:
    """The path without a member."""

def names_descriptor(path: str, /) -> bool:
    """Whether it stands for a descriptor that is open, and so is read only once."""

def knows_time_zone(name: str, /) -> bool: ...
def pull(sink: Element, cancellable: Cancellable, /) -> Batch | None:
    """Waits for a rowsink's next batch."""

def pull_columns(sink: Element, cancellable: Cancellable, /) -> list[ColumnFacts]:
    """Waits for one row, and gives its columns."""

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

def open_join(mergejoin: Element, key: str, /) -> Join:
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
    rows: Import, types: Sequence[tuple[int, str | None]], path: str, cancellable: Cancellable, /
) -> None:
    """Writes a rows file, whose columns have these types and native types."""

def spell_import(rows: Import, /) -> str:
    """The first column's cells as JSON, with commas between them."""

def open_export(fields: tuple[Field, ...], name: str, /) -> Export: ...
def describe_export(export: Export, /) -> object:
    """The capsule of its Arrow schema."""

def pull_array(
    export: Export, batches: list[Batch] | None, sink: Element, cancellable: Cancellable, /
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
