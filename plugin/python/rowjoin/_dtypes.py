# SPDX-License-Identifier: LGPL-2.1-or-later
"""From a column's cells to a pandas series of its dtype, one value at a time.

A column's dtype is a JSON object. "name" is pandas' name for it. Where that is "object",
"of" may name the values' class, or be "json" for JSON that stays text. A categorical has
"ordered" and its packed "categories".
"""

import importlib
import re
import uuid
from collections.abc import Callable, Sequence
from datetime import time
from typing import Any

from ._arrow_types import find_dtype
from ._columns import Column, Type
from ._values import AS_JSON, decode_cells, find_shared_type, list_kinds, to_value

_NULLABLE = {"bool": "boolean"} | {
    f"{sign.lower()}int{bits}": f"{sign}Int{bits}" for sign in ("", "U") for bits in (8, 16, 32, 64)
}
NUMPY_NAMES = {Type.BOOLEAN: "bool", Type.INTEGER: "int64", Type.FLOAT: "float64"}
_CLASSES: dict[str, Callable[[Any], Any]] = {
    "int": int,
    # Python's time would cut nanoseconds, and ends before 24:00.
    "time": lambda text: text if re.match(r"24|.*\.\d{7}", text) else time.fromisoformat(text),
    "uuid": uuid.UUID,
}


def _pandas() -> Any:
    return importlib.import_module("pandas")


def get_cell_type(column_type: Type) -> int:
    """The type by which restore() needs a column's cells to be made values."""
    return column_type if column_type in (Type.UNTYPED, Type.TEXT, Type.JSON) else AS_JSON


def _unpack(packed: dict[str, Any]) -> Any:
    if "ends" in packed:
        left, right = map(_unpack, packed["ends"])
        return _pandas().IntervalIndex.from_arrays(left, right, packed["closed"])
    column_type, cells = Type(packed["type"]), decode_cells(packed["cells"])
    if get_cell_type(column_type) != AS_JSON:
        cells = [to_value(cell, column_type) for cell in cells]
    series = restore(cells, column_type, packed["dtype"])
    return _pandas().Index(series, dtype=series.dtype)


def _infer_dtype(values: Sequence[Any], column_type: Type) -> str:
    """For a column that did not come from a frame. Text stays text, whatever it looks like."""
    kinds = list_kinds(values)
    shared = find_shared_type(kinds) if kinds and column_type != Type.JSON else column_type
    return NUMPY_NAMES.get(shared, "object")


def set_zone(series: Any, zone: str | float) -> Any:
    return series.dt.tz_convert(zone if isinstance(zone, str) else int(zone))


def _restore_timestamps(cells: list[Any], column_type: Type, dtype: dict[str, Any]) -> Any:
    """Parses timestamps with pandas, since Python's datetime has no nanoseconds."""
    pandas = _pandas()
    is_zoned = column_type == Type.TIMESTAMP_TZ
    if any(cell and str(cell)[4:5] != "-" for cell in cells):
        raise ValueError("pandas would guess what is not ISO 8601")
    iso = {} if pandas.__version__.startswith("1.") else {"format": "ISO8601"}
    series = pandas.to_datetime(pandas.Series(cells, dtype=object), utc=is_zoned or None, **iso)
    if is_zoned:
        series = set_zone(series, dtype.get("zone", "UTC"))
    # From pandas 2 on, timestamps may count in other units than nanoseconds.
    if str(dtype.get("name")).startswith("datetime64[") and hasattr(series.dt, "as_unit"):
        return series.dt.as_unit(dtype["name"][11:13].strip(",]"))
    return series


def _to_timestamp(cell: str) -> Any:
    try:
        return _pandas().Timestamp(cell)
    except ValueError:  # a year that pandas cannot hold
        return to_value(cell, Type.TIMESTAMP)


def make_categorical(values: Any, dtype: dict[str, Any]) -> Any:
    pandas = _pandas()
    categories = _unpack(dtype["categories"])
    known = categories
    if "ends" in dtype["categories"]:
        known = pandas.Index([str(each) for each in categories], dtype=object)
    return pandas.Categorical.from_codes(known.get_indexer(values), categories, dtype["ordered"])


def restore(cells: list[Any], column_type: Type, dtype: dict[str, Any]) -> Any:
    """A cell that its type cannot hold stays as it is."""
    pandas = _pandas()
    name = dtype.get("name")
    if column_type in (Type.TIMESTAMP, Type.TIMESTAMP_TZ) and name != "object":
        try:
            return _restore_timestamps(cells, column_type, dtype)
        except (ValueError, OverflowError):
            name = "object"  # years that pandas cannot hold

    if dtype.get("of") == "timestamp":
        return pandas.Series([cell and _to_timestamp(cell) for cell in cells], dtype=object)

    is_ready = get_cell_type(column_type) != AS_JSON
    values = cells if is_ready else [to_value(cell, column_type) for cell in cells]
    name = name or _infer_dtype(values, column_type)
    of = "int" if name.lower() == "uint64" else dtype.get("of")
    if name.startswith("timedelta") or of == "timedelta":
        values = [None if value is None else pandas.Timedelta(value) for value in values]
    elif of in _CLASSES:
        values = [None if value is None else _CLASSES[of](value) for value in values]
    if name in _NULLABLE and None in values:
        name = _NULLABLE[name]
    return pandas.Series(values, dtype=name)


def holds_timedeltas(column: Column) -> bool:
    dtype = find_dtype(column)
    return str(dtype.get("name")).startswith("timedelta") or dtype.get("of") == "timedelta"


def has_own_order(column: Column) -> bool:
    """Whether it is a categorical whose order is not known to be that of its values."""
    dtype = find_dtype(column)
    if not dtype.get("ordered") or "categories" not in dtype:
        return False
    if "cells" not in dtype["categories"]:
        return True
    values = [to_value(cell, column.type) for cell in decode_cells(dtype["categories"]["cells"])]
    return len(set(map(type, values))) > 1 or values != sorted(values)
