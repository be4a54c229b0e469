# SPDX-License-Identifier: LGPL-2.1-or-later
"""Arrow's C stream, in and out. No library is imported unless one of its tables is asked for."""

import atexit
import importlib
import os
import re
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING, Any
from weakref import WeakSet

from ._arrow_types import DECIMAL128_DIGITS, Field, list_fields, make_column
from ._backend import Table
from ._columns import Column
from ._errors import Error
from ._gst import native
from ._pipeline import pull_all
from ._task import Task

if TYPE_CHECKING:
    from ._native import Import

_POLARS_FORMATS = {"u": "vu", "U": "vu", "z": "vz", "Z": "vz"}

_streaming: WeakSet[Task] = WeakSet()


def _end_streams() -> None:
    for task in list(_streaming):
        if not task.is_inherited:
            task.cancellable.cancel()
    native.end_streams()


atexit.register(_end_streams)
os.register_at_fork(after_in_child=native.forget_callers)


def has_stream(given: object) -> bool:
    return hasattr(type(given), "__arrow_c_stream__")


def _read_lines(reader: "Import") -> Iterator[bytes]:
    try:
        while lines := native.read_import(reader):
            yield lines
    except native.Failure as failure:
        raise Error(failure.args[0]) from None


def open_frame(frame: Any, *, is_in_pandas: bool = False) -> tuple[list[Column], Iterator[bytes]]:
    """The columns of an object with an Arrow stream, and its rows as pieces of JSON Lines."""
    try:
        reader, described = native.open_import(frame.__arrow_c_stream__())
    except native.Failure as failure:
        raise Error(failure.args[0]) from None
    except Exception as failure:
        raise Error(f"Cannot read the {type(frame).__name__}: {failure}") from failure
    columns = [
        make_column(column_type, Field(*field), is_in_pandas=is_in_pandas)
        for column_type, field in described
    ]
    return columns, _read_lines(reader)


def make_stream(
    table: Table, fields: Sequence[Field], task: Task, wrap: Callable[[Iterator[Any]], Any]
) -> object:
    """No pipeline starts before the consumer asks for rows. ``wrap`` wraps their iterator."""
    try:
        export = native.open_export(list(fields), table.name)
    except native.Failure as failure:
        raise Error(failure.args[0]) from None

    def read() -> Generator[object, None, None]:
        with closing(pull_all(table.source, task, partial(native.pull_array, export))) as arrays:
            yield from wrap(arrays)

    _streaming.add(task)
    return native.make_stream(export, read())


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


def read_table(table: Table, task: Task, method: str = "to_arrow") -> object:
    pyarrow = import_library("pyarrow", method)
    return _ArrowExport(table, list_fields(table, task), task).give_to(pyarrow.table)


def _adapt_to_polars(field: Field) -> Field:
    """Polars keeps views without copying them, and lacks some decimals and zones."""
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
