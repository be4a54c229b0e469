# SPDX-License-Identifier: LGPL-2.1-or-later
"""From rows to pandas series, in one pass and without pyarrow unless a dtype is pyarrow's.

The pool parses numbers and times into Arrow's arrays, while this thread makes the objects.
"""

import importlib
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from datetime import date
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from ._arrow import Capsules, import_library, open_export
from ._arrow_types import NUMBER_FORMATS, Field, find_dtype, list_fields, spell_zone
from ._backend import Table
from ._columns import Column, Type
from ._dtypes import NUMPY_NAMES, get_cell_type, make_categorical, restore, set_zone
from ._errors import Error
from ._gst import native
from ._pipeline import pull_all
from ._task import Task
from ._values import convert

if TYPE_CHECKING:
    from ._native import Batch, Cancellable, Element, Export

Dtype = dict[str, Any]


class _MisfitError(Exception):
    """A cell does not fit the Arrow type that was chosen for its column."""


class _Objects:
    def __init__(self, column: Column, dtype: Dtype, pandas: Any) -> None:
        self._type = Type.TEXT if dtype.get("of") == "json" else column.type
        self._dtype, self._pandas = dtype, pandas
        self._objects = native.open_objects(column.name, get_cell_type(self._type))

    def add(self, batch: "Batch") -> None:
        native.add_objects(self._objects, batch, convert)

    def finish(self) -> Any:
        numpy = importlib.import_module("numpy")
        values, are_texts = native.take_objects(self._objects, partial(numpy.empty, dtype=object))
        is_plain = self._dtype.get("name", "object") == "object" and not self._dtype.get("of")
        if are_texts and is_plain and self._type <= Type.TEXT:
            return self._pandas.Series(values, dtype=object, copy=False)
        return restore(values.tolist(), self._type, self._dtype)


class _Fixed:
    """Values of one size. ``wrap`` takes them as a numpy array, and which of them are null."""

    def __init__(self, field: Field, numbers: str, wrap: Callable[[Any, Any], Any]) -> None:
        self.field = field
        self._numpy: Any = importlib.import_module("numpy")
        self._numbers, self._wrap = self._numpy.dtype(numbers), wrap
        self._values = bytearray()
        self._validities: list[tuple[int, int, bytes]] = []

    def _unpack(self, bits: bytes, count: int) -> Any:
        packed = self._numpy.frombuffer(bits, "u1")
        return self._numpy.unpackbits(packed, count=count, bitorder="little")

    def add(self, arrays: object, place: int) -> None:
        size, is_bits = self._numbers.itemsize, self._numbers.kind == "b"
        count, validity, values = native.copy_child(arrays, place, 1 if is_bits else 8 * size)
        if validity is not None:
            self._validities.append((len(self._values) // size, count, validity))
        self._values += self._unpack(values, count).data if is_bits else values

    def finish(self) -> Any:
        values = self._numpy.frombuffer(self._values, self._numbers)
        is_null = self._numpy.zeros(len(values), bool)
        for start, count, validity in self._validities:
            is_null[start : start + count] = self._unpack(validity, count) == 0
        return self._wrap(values, is_null)


class _Backed:
    """A series that pyarrow holds. ``wrap`` takes its chunked array."""

    def __init__(self, field: Field, wrap: Callable[[Any], Any]) -> None:
        self.field, self._wrap = field, wrap
        self._pyarrow = import_library("pyarrow", "to_pandas")
        schema = Capsules(native.describe_export(open_export([field], "")))
        self._type = self._pyarrow.schema(schema).types[0]
        self._chunks: list[object] = []

    def add(self, arrays: object, place: int) -> None:
        chunk = Capsules(self._type.__arrow_c_schema__(), native.take_child(arrays, place))
        self._chunks.append(self._pyarrow.array(chunk))

    def finish(self) -> Any:
        return self._wrap(self._pyarrow.chunked_array(self._chunks, self._type))


_Reader = _Objects | _Fixed | _Backed


def _wrap_numbers(pandas: Any, name: str, values: Any, is_null: Any) -> Any:
    kind = values.dtype.kind
    if name == values.dtype.name and (kind == "f" or not is_null.any()):
        if kind == "f":
            values[is_null] = float("nan")
        return values
    masked = {"b": "BooleanArray", "f": "FloatingArray"}.get(kind, "IntegerArray")
    return getattr(pandas.arrays, masked)(values, is_null)


def _wrap_times(pandas: Any, zone: str | float | None, values: Any, is_null: Any) -> Any:
    values[is_null] = "NaT"
    series = pandas.Series(values, copy=False)
    return series if zone is None else set_zone(series.dt.tz_localize("UTC"), zone)


def _wrap_dates(pandas: Any, days: Any, is_null: Any) -> Any:
    dates = days.astype("M8[D]")
    if len(dates) and not all(isinstance(end.item(), date) for end in (dates.min(), dates.max())):
        raise _MisfitError
    dates[is_null] = "NaT"
    return pandas.Series(dates.astype(object), dtype=object, copy=False)


def _choose_times(pandas: Any, column: Column, dtype: Dtype) -> _Fixed:
    """Without a dtype, the unit is the one that pandas gives to text."""
    version = int(pandas.__version__.partition(".")[0])
    unit = dtype.get("name", "").partition("[")[2][:2].strip(",]") or "us"
    if version < (2 if "name" in dtype else 3):
        unit = "ns"
    zone = dtype.get("zone", "UTC") if column.type == Type.TIMESTAMP_TZ else None
    wrap = partial(_wrap_times, pandas, zone)
    if column.type == Type.TEXT:
        return _Fixed(Field(column.name, f"tD{unit[0]}"), f"m8[{unit}]", wrap)
    return _Fixed(Field(column.name, f"ts{unit[0]}:{spell_zone(zone or '')}"), f"M8[{unit}]", wrap)


def _choose_array(pandas: Any, column: Column, dtype: Dtype) -> _Fixed | _Backed | None:
    name = str(dtype.get("name") or NUMPY_NAMES.get(column.type, ""))
    numbers = "bool" if name == "boolean" else name.lower()
    if form := "b" if numbers == "bool" else NUMBER_FORMATS.get(numbers):
        return _Fixed(Field(column.name, form), numbers, partial(_wrap_numbers, pandas, name))
    is_timestamp = column.type in (Type.TIMESTAMP, Type.TIMESTAMP_TZ)
    if name.startswith("timedelta64[") or (is_timestamp and name != "object"):
        return _choose_times(pandas, column, dtype)
    if column.type == Type.DATE:
        return _Fixed(Field(column.name, "tdD"), "i4", partial(_wrap_dates, pandas))
    if name in ("str", "string"):
        strings = pandas.api.types.pandas_dtype(name)
        if getattr(strings, "storage", "").startswith("pyarrow"):
            return _Backed(Field(column.name, "U"), strings.__from_arrow__)
    return None


def _choose(pandas: Any, column: Column, *, takes_cells: bool) -> _Reader:
    dtype = find_dtype(column)
    if "categories" in dtype:
        dtype = dtype["categories"].get("dtype", {})
        if dtype.get("name") in ("str", "string"):  # shared objects are quicker to look up
            dtype = {}
    reader = None if takes_cells else _choose_array(pandas, column, dtype)
    return reader or _Objects(column, dtype, pandas)


class _Pulled(NamedTuple):
    arrays: object
    batches: list["Batch"]  # they run ahead of the arrays


def _pull(export: "Export", sink: "Element", cancellable: "Cancellable") -> _Pulled | None:
    batches: list[Batch] = []
    try:
        arrays = native.pull_array(export, batches, sink, cancellable)
    except native.Failure as failure:
        raise _MisfitError(failure.args[0]) if failure.args[2] else failure from None
    return None if arrays is None else _Pulled(arrays, batches)


def _fill(table: Table, readers: Sequence[_Reader], task: Task) -> None:
    of_objects = [each for each in readers if isinstance(each, _Objects)]
    of_arrays = [each for each in readers if not isinstance(each, _Objects)]
    export = open_export([each.field for each in of_arrays], table.name)
    with closing(pull_all(table.source, task, partial(_pull, export))) as pulls:
        for pulled in pulls:
            for place, reader in enumerate(of_arrays):
                reader.add(pulled.arrays, place)
            for batch in pulled.batches:
                for objects in of_objects:
                    objects.add(batch)


def read_series(pandas: Any, table: Table, task: Task) -> dict[str, Any]:
    """If a cell does not fit its column's type, the rows are read again to keep it as it is."""
    backed = tuple(each for each in table.columns if "is_arrow_backed" in find_dtype(each))
    fields = {field.name: field for field in list_fields(replace(table, columns=backed), task)}

    def read(*, takes_cells: bool) -> dict[str, Any]:
        readers = [
            _Backed(fields[column.name], pandas.arrays.ArrowExtensionArray)
            if column.name in fields
            else _choose(pandas, column, takes_cells=takes_cells)
            for column in table.columns
        ]
        _fill(table, readers, task)
        series = {}
        for column in table.columns:
            task.check()
            values, dtype = readers.pop(0).finish(), find_dtype(column)
            series[column.name] = make_categorical(values, dtype) if "ordered" in dtype else values
        return series

    with suppress(_MisfitError):
        return read(takes_cells=False)
    try:
        return read(takes_cells=True)
    except _MisfitError as failure:
        raise Error(str(failure)) from None
