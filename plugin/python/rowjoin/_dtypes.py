# SPDX-License-Identifier: LGPL-2.1-or-later
"""From a pandas series to a typed column of JSON cells, and back.

A column's dtype is a JSON object. "name" is pandas' name for it. Where that is "object",
"of" may name the values' class. A categorical has "ordered" and its packed "categories".
"""

import importlib
import json
import math
import re
import uuid
from collections.abc import Callable, Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from ._columns import Column, Type
from ._errors import Error
from ._values import decode_cells, to_value

Spell = Callable[[Any], str]

_INT64 = range(-(2**63), 2**63)
_NULLABLE = {"bool": "boolean"} | {
    f"{sign.lower()}int{bits}": f"{sign}Int{bits}" for sign in ("", "U") for bits in (8, 16, 32, 64)
}
_PLAIN_CLASSES = {Type.UNTYPED: str, Type.TEXT: str, Type.BOOLEAN: bool, Type.INTEGER: int}
_CLASSES: dict[str, Callable[[Any], Any]] = {
    "int": int,
    # Python's time would cut nanoseconds, and ends before 24:00.
    "time": lambda text: text if re.match(r"24|.*\.\d{7}", text) else time.fromisoformat(text),
    "uuid": uuid.UUID,
}


def _pandas() -> Any:
    return importlib.import_module("pandas")


def _to_plain(value: Any) -> Any:
    # For numpy's dates and spans, tolist() may give a count of nanoseconds.
    if type(value).__module__ == "numpy" and value.dtype.kind not in "Mm":
        return value.tolist()
    raise TypeError(f"{type(value).__name__} is not among the types that can be mixed or nested")


_spell_json = json.JSONEncoder(
    ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=_to_plain
).encode


def _spell_text(value: object) -> str:
    return _spell_json(value if isinstance(value, str) else str(value))


def _spell_integer(value: Any) -> str:
    return str(int(value))


def _spell_float(value: Any) -> str:
    return repr(float(value)) if math.isfinite(value) else f'"{Decimal(float(value))}"'


def _spell_decimal(value: Any) -> str:
    number = value if isinstance(value, Decimal) else Decimal(int(value))
    return str(number) if number.is_finite() else f'"{number}"'


def _spell_date_time(value: Any) -> str:
    return f'"{value.isoformat().replace("T", " ")}"'


_SPELLINGS: dict[Type, Spell] = {
    Type.UNTYPED: _spell_json,
    Type.TEXT: _spell_text,
    Type.BOOLEAN: lambda value: "true" if value else "false",
    Type.INTEGER: _spell_integer,
    Type.FLOAT: _spell_float,
    Type.DECIMAL: _spell_decimal,
    Type.DATE: _spell_date_time,
    Type.TIMESTAMP: _spell_date_time,
    Type.TIMESTAMP_TZ: _spell_date_time,
    Type.BINARY: lambda value: f'"\\\\x{value.hex()}"',
    Type.JSON: _spell_json,
}


def _classify_objects(values: Sequence[Any]) -> tuple[Type, str | None]:
    """The type of values that are not null, and their class where the type does not tell it."""
    numpy = importlib.import_module("numpy")
    classes = set(map(type, values))

    def are(*bases: Any) -> bool:
        return bool(classes) and all(issubclass(each, bases) for each in classes)

    if are(bool, numpy.bool_):
        return Type.BOOLEAN, None
    if are(int, numpy.integer) and bool not in classes:
        fits = int(min(values)) in _INT64 and int(max(values)) in _INT64
        return Type.INTEGER if fits else Type.DECIMAL, "int"
    if are(datetime):
        zoned = {value.tzinfo is not None for value in values}
        of = "timestamp" if any(getattr(value, "nanosecond", 0) for value in values) else None
        return Type.TIMESTAMP_TZ if zoned == {True} else Type.TIMESTAMP, of
    for bases, found in (
        ((str,), (Type.TEXT, None)),
        ((float, numpy.floating), (Type.FLOAT, None)),
        ((Decimal, int), (Type.DECIMAL, None) if bool not in classes else (Type.UNTYPED, None)),
        ((date,), (Type.TIMESTAMP if datetime in classes else Type.DATE, None)),
        ((bytes, bytearray, memoryview), (Type.BINARY, None)),
        ((time,), (Type.TEXT, "time")),
        ((timedelta,), (Type.TEXT, "timedelta")),
        ((uuid.UUID,), (Type.TEXT, "uuid")),
        ((list, tuple, dict, numpy.ndarray), (Type.JSON, None)),
    ):
        if are(*bases):
            return found
    return Type.UNTYPED, None


def _name_zone(zone: Any) -> str | float:
    """Its name in the time zone database, else its offset in seconds."""
    name = getattr(zone, "zone", None) or getattr(zone, "key", None)
    if hasattr(zone, "_filename"):  # dateutil's zones have no other name
        name = f"dateutil/{zone._filename}"
    offset = zone.utcoffset(None)
    return str(name or ("UTC" if not offset else "")) or float(offset.total_seconds())


def _classify(series: Any) -> tuple[Type, dict[str, Any]]:
    dtype = series.dtype
    described: dict[str, Any] = {"name": str(dtype)}
    if dtype.name == "category":
        column_type, categories = _pack(dtype.categories)
        return column_type, {**described, "ordered": bool(dtype.ordered), "categories": categories}
    if dtype.name == "object":
        column_type, described["of"] = _classify_objects(series.dropna().tolist())
        return column_type, described
    if getattr(dtype, "tz", None) is not None:
        return Type.TIMESTAMP_TZ, {**described, "zone": _name_zone(dtype.tz)}
    if dtype.kind == "u" and dtype.itemsize == 8:
        return Type.DECIMAL, described
    if dtype.kind == "c" or dtype.name.startswith(("interval", "float128")):
        raise TypeError(f"its dtype is {dtype}")
    kinds = {"b": Type.BOOLEAN, "i": Type.INTEGER, "u": Type.INTEGER, "f": Type.FLOAT}
    return (kinds | {"M": Type.TIMESTAMP}).get(dtype.kind, Type.TEXT), described


def _spell_all(series: Any, column_type: Type) -> list[str]:
    spell = _SPELLINGS[column_type]
    values = series.astype(object) if series.dtype.name == "category" else series
    pairs = zip(values.tolist(), series.isna().tolist(), strict=True)
    return ["null" if is_null else spell(value) for value, is_null in pairs]


def _pack(index: Any) -> tuple[Type, dict[str, Any]]:
    """A categorical's categories. Those of pandas.cut() are text in the rows."""
    if index.dtype.name.startswith("interval"):
        ends = [_pack(index.left)[1], _pack(index.right)[1]]
        return Type.TEXT, {"ends": ends, "closed": index.closed}
    series = index.to_series()
    column_type, dtype = _classify(series)
    cells = f"[{','.join(_spell_all(series, column_type))}]"
    return column_type, {"type": column_type, "dtype": dtype, "cells": cells}


def _unpack(packed: dict[str, Any]) -> Any:
    if "ends" in packed:
        left, right = map(_unpack, packed["ends"])
        return _pandas().IntervalIndex.from_arrays(left, right, packed["closed"])
    series = _restore(decode_cells(packed["cells"]), Type(packed["type"]), packed["dtype"])
    return _pandas().Index(series, dtype=series.dtype)


def describe_series(name: str, series: Any) -> tuple[Column, Callable[[Any], list[str]]]:
    """The series' column, and a function that spells a slice of the series as JSON."""

    def attempt(action: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return action(*arguments)
        except (TypeError, ValueError) as failure:
            raise Error(
                f"Cannot upload the column {name!r}: {failure}.\n"
                "Convert it first, as with astype(str)."
            ) from None

    column_type, dtype = attempt(_classify, series)
    column = Column(name, column_type, json.dumps(dtype))
    return column, lambda part: list(attempt(_spell_all, part, column_type))


def _infer_dtype(values: Sequence[Any], column_type: Type) -> str:
    """For a column that did not come from a frame. Text stays text, whatever it looks like."""
    classes = set(map(type, values)) - {type(None)}
    by_type: dict[Type, set[type]] = {
        Type.BOOLEAN: {bool},
        Type.INTEGER: {int},
        Type.FLOAT: {float},
    }
    classes = classes or by_type.get(column_type, classes)
    if column_type == Type.JSON or str in classes:
        return "object"
    if classes == {bool}:
        return "bool"
    integers = [value for value in values if type(value) is int]
    if classes == {int} and all(value in _INT64 for value in integers):
        return "int64"
    if classes - {int} == {float} and all(abs(value) <= 2**53 for value in integers):
        return "float64"
    return "object"


def _restore_timestamps(cells: list[Any], column_type: Type, dtype: dict[str, Any]) -> Any:
    """Parses timestamps with pandas, since Python's datetime has no nanoseconds."""
    pandas = _pandas()
    is_zoned = column_type == Type.TIMESTAMP_TZ
    if any(cell and str(cell)[4:5] != "-" for cell in cells):
        raise ValueError("pandas would guess what is not ISO 8601")
    iso = {} if pandas.__version__.startswith("1.") else {"format": "ISO8601"}
    series = pandas.to_datetime(pandas.Series(cells, dtype=object), utc=is_zoned or None, **iso)
    if is_zoned:
        zone = dtype.get("zone", "UTC")
        series = series.dt.tz_convert(zone if isinstance(zone, str) else int(zone))
    # From pandas 2 on, timestamps may count in other units than nanoseconds.
    if str(dtype.get("name")).startswith("datetime64[") and hasattr(series.dt, "as_unit"):
        return series.dt.as_unit(dtype["name"][11:13].strip(",]"))
    return series


def _restore_categorical(cells: list[Any], column_type: Type, dtype: dict[str, Any]) -> Any:
    pandas = _pandas()
    packed = dtype["categories"]
    categories = _unpack(packed)
    if "ends" in packed:
        codes = pandas.Index([str(each) for each in categories]).get_indexer(cells)
    else:
        codes = categories.get_indexer(_restore(cells, column_type, packed["dtype"]))
    return pandas.Series(pandas.Categorical.from_codes(codes, categories, dtype["ordered"]))


def _restore(cells: list[Any], column_type: Type, dtype: dict[str, Any]) -> Any:
    pandas = _pandas()
    name = dtype.get("name")
    if name == "category":
        return _restore_categorical(cells, column_type, dtype)
    if column_type in (Type.TIMESTAMP, Type.TIMESTAMP_TZ) and name != "object":
        try:
            return _restore_timestamps(cells, column_type, dtype)
        except (ValueError, OverflowError):
            name = "object"  # years that pandas cannot hold

    if dtype.get("of") == "timestamp":
        return pandas.Series([cell and pandas.Timestamp(cell) for cell in cells], dtype=object)

    is_ready = set(map(type, cells)) <= {_PLAIN_CLASSES.get(column_type), type(None)}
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


def make_series(column: Column, cells: list[Any]) -> Any:
    return _restore(cells, column.type, json.loads(column.dtype or "{}"))


def holds_timedeltas(column: Column) -> bool:
    dtype = json.loads(column.dtype or "{}")
    return str(dtype.get("name")).startswith("timedelta") or dtype.get("of") == "timedelta"


def has_own_order(column: Column) -> bool:
    """Whether it is a categorical whose order is not known to be that of its values."""
    dtype = json.loads(column.dtype or "{}")
    if not dtype.get("ordered") or "categories" not in dtype:
        return False
    if "cells" not in dtype["categories"]:
        return True
    values = [to_value(cell, column.type) for cell in decode_cells(dtype["categories"]["cells"])]
    return len(set(map(type, values))) > 1 or values != sorted(values)
