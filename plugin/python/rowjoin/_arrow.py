# SPDX-License-Identifier: LGPL-2.1-or-later
"""Arrow's C stream, in and out. No library is imported unless one of its tables is asked for."""

import atexit
import importlib
import os
import re
import sys
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar
from weakref import WeakSet

from ._arrow_types import DECIMAL128_DIGITS, Field, list_fields
from ._backend import Table
from ._columns import Column, Type
from ._errors import Error
from ._gst import native
from ._pipeline import pull_all
from ._task import Task

if TYPE_CHECKING:
    from ._native import Export

T = TypeVar("T")

_POLARS_FORMATS = {"u": "vu", "U": "vu", "z": "vz", "Z": "vz", "+vl": "+L", "+vL": "+L"}

_streaming: WeakSet[Task] = WeakSet()


def _end_streams() -> None:
    for task in list(_streaming):
        if not task.is_inherited:
            task.cancel()
    native.end_streams()


atexit.register(_end_streams)
os.register_at_fork(after_in_child=native.forget_callers)


def has_stream(given: object) -> bool:
    return hasattr(type(given), "__arrow_c_stream__")


def check_names(names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise Error(f"The frame has {count} columns named {name!r}.\nRename all but one.")
        if "\0" in name or name != name.encode(errors="replace").decode():
            raise Error(f"A column's name cannot contain NUL or a surrogate: {name!r}.")


class Capsules:
    """Gives a library a schema, or an array with its schema."""

    def __init__(self, schema: object, array: object = None) -> None:
        self._schema, self._array = schema, array

    def __arrow_c_schema__(self) -> object:
        return self._schema

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]:
        return self._schema, self._array


class Import:
    """The rows of an Arrow stream, which can be taken once."""

    def __init__(self, stream: object, failures: Sequence[Error] = ()) -> None:
        """``failures`` gets the error of the stream, if that is one of this package."""
        self._failures = failures
        self._rows, described = self._call(native.open_import, stream)
        self.columns = [
            Column(name, Type(kind), native_type=native_type)
            for name, kind, native_type in described
        ]

    @classmethod
    def of_table(cls, table: Any) -> "Import":
        _refuse_objects(table)
        try:
            stream = table.__arrow_c_stream__()
            check_names(native.list_stream_names(stream))
            return cls(stream)
        except Error:
            raise
        except Exception as failure:
            raise Error(f"Cannot read the {type(table).__name__}: {failure}") from failure

    @classmethod
    def of_arrays(
        cls, schemas: list[object], chunks: Iterator[tuple[int, list[object]]]
    ) -> "Import":
        """Each chunk has a number of rows, and an array for each of ``schemas``."""
        failures: list[Error] = []

        def make_arrays() -> Iterator[object]:
            try:
                for length, arrays in chunks:
                    yield native.make_array(length, [None], arrays, None)
            except Error as failure:
                failures.append(failure)
                raise

        describe = partial(native.make_schema, "+s", "", b"", schemas, None)
        return cls(native.make_stream(describe, make_arrays()), failures)

    def _call(self, function: Callable[..., T], *arguments: object) -> T:
        try:
            return function(*arguments)
        except native.Failure as failure:
            raise (self._failures[0] if self._failures else Error(failure.args[0])) from None

    def save(self, path: str, columns: Sequence[Column], task: Task) -> None:
        """Writes a rows file, with the types and native types of ``columns``."""
        types = [(column.type, column.native_type) for column in columns]
        try:
            self._call(native.save_import, self._rows, types, path, task.cancellable)
        finally:
            task.check()

    def spell_cells(self) -> str:
        """The first column, as a JSON array."""
        return f"[{self._call(native.spell_import, self._rows)}]"


def _holds_objects(polars: Any, dtype: Any) -> bool:
    if dtype == polars.Struct:
        return any(_holds_objects(polars, field.dtype) for field in dtype.fields)
    inner = getattr(dtype, "inner", None)
    return bool(dtype == polars.Object) or (inner is not None and _holds_objects(polars, inner))


def _refuse_objects(table: Any) -> None:
    """Their stream has the objects' addresses, and looks like any other of bytes."""
    polars = sys.modules.get("polars")
    if polars is not None and isinstance(table, polars.DataFrame):
        for name, dtype in table.schema.items():
            if _holds_objects(polars, dtype):
                raise Error(
                    f"Cannot upload the column {name!r}: it has Polars' type Object.\n"
                    "Convert it first, as with map_elements(str, return_dtype=polars.String)."
                )


def open_export(fields: Sequence[Field], name: str) -> "Export":
    try:
        return native.open_export(tuple(fields), name)
    except native.Failure as failure:
        raise Error(failure.args[0]) from None


def _name_members(field: Field) -> Field:
    """Polars would keep only the last of a struct's members with one name, or with none."""
    children = list(map(_name_members, field.children))
    if len({child.name for child in children}) < len(children):
        children = [
            child._replace(name=f"{child.name or 'field'}_{i}") for i, child in enumerate(children)
        ]
    return field._replace(children=tuple(children))


def make_stream(
    table: Table, fields: Sequence[Field], task: Task, wrap: Callable[[Iterator[Any]], Any]
) -> object:
    """No pipeline starts before the consumer asks for rows. ``wrap`` wraps their iterator."""
    export = open_export(fields, table.name)
    shown = open_export(list(map(_name_members, fields)), table.name)
    pull = partial(native.pull_array, export, None)

    def read() -> Generator[object, None, None]:
        with closing(pull_all(table.source, task, pull)) as arrays:
            yield from wrap(arrays)

    _streaming.add(task)
    return native.make_stream(partial(native.describe_export, shown), read())


class _ArrowExport:
    """Gives rows to a library, which would report a failure as one of its own."""

    def __init__(self, table: Table, fields: Sequence[Field], task: Task) -> None:
        self._open = partial(make_stream, table, fields, task)
        self._failure: Error | None = None

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._open(self._attend)

    def _attend(self, arrays: Iterator[object]) -> Iterator[object]:
        """Ends the stream in place of failing it, since give_to() then drops the table."""
        try:
            yield from arrays
        except Error as failure:
            self._failure = failure

    def give_to(self, consume: Callable[[object], object]) -> object:
        made = consume(self)
        if self._failure is not None:
            raise self._failure
        return made


def import_library(name: str, method: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError:
        raise Error(
            f"{method}() needs {name}.\nInstall it, as with: conda install -c conda-forge {name}"
        ) from None


def read_table(table: Table, task: Task) -> object:
    pyarrow = import_library("pyarrow", "to_arrow")
    return _ArrowExport(table, list_fields(table, task), task).give_to(pyarrow.table)


def _adapt_to_polars(field: Field) -> Field:
    """Polars keeps views without a copy, and lacks intervals, some decimals and some zones."""
    if field.children:
        form = _POLARS_FORMATS.get(field.format, field.format)
        return field._replace(format=form, children=tuple(map(_adapt_to_polars, field.children)))
    if field.format.startswith("ti"):
        return field._replace(format="vu")
    if re.fullmatch(r"ts.:[-+]\d\d:(?!00)\d\d", field.format):
        return field._replace(format=field.format[:4] + "UTC")
    if field.format.startswith("d:"):
        precision, scale = map(int, field.format[2:].split(",")[:2])
        digits = max(precision - min(scale, 0), scale)
        fits = digits <= DECIMAL128_DIGITS
        return field._replace(format=f"d:{digits},{max(scale, 0)}" if fits else "vu")
    return field._replace(format=_POLARS_FORMATS.get(field.format, field.format))


def read_polars(table: Table, task: Task) -> object:
    polars = import_library("polars", "to_polars")
    fields = list(map(_adapt_to_polars, list_fields(table, task)))
    return _ArrowExport(table, fields, task).give_to(polars.DataFrame)
