# SPDX-License-Identifier: LGPL-2.1-or-later
"""Which of Arrow's types a column has, and which dtype follows from one."""

import json
import re
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any, NamedTuple

from ._backend import Table
from ._columns import ARROW_PREFIX, Column, Type
from ._gst import native
from ._pipeline import Node, read_batches
from ._task import Task
from ._values import find_json_types


class Field(NamedTuple):
    """GstRowArrowField."""

    name: str
    format: str
    has_dictionary: bool = False
    metadata: bytes = b""
    is_required: bool = False
    children: tuple["Field", ...] = ()


DECIMAL128_DIGITS = 38
_DECIMAL256_DIGITS = 76

NUMBER_FORMATS = {
    "int8": "c",
    "int16": "s",
    "int32": "i",
    "int64": "l",
    "uint8": "C",
    "uint16": "S",
    "uint32": "I",
    "uint64": "L",
    "float16": "e",
    "float32": "f",
    "float64": "g",
}
_UNITS = {"s": "s", "m": "ms", "u": "us", "n": "ns"}
_BY_CLASS = {"time": "ttu", "timedelta": "tDu"}


def _make_field(members: Any) -> Field:
    return Field._make((*members[:-1], tuple(map(_make_field, members[-1]))))


def _find_native_field(column: Column) -> Field | None:
    """None for a decimal or a timestamp whose digits are not known."""
    found = native.find_field(column.name, column.type, column.native_type)
    return None if found is None else _make_field(found)


def _describe_for_pandas(form: str, column_type: Type) -> dict[str, Any]:
    if form.startswith("ts"):
        zone = {"zone": form[4:]} if form[4:] else {}
        return {"name": f"datetime64[{_UNITS[form[2]]}]", **zone}
    if form.startswith("tD"):
        return {"name": f"timedelta64[{_UNITS[form[2]]}]"}
    if form.startswith("tt"):
        return {"name": "object", "of": "time"}
    if column_type == Type.TEXT:  # a period is an integer only in Arrow
        return {}
    return next(({"name": name} for name, each in NUMBER_FORMATS.items() if each == form), {})


def find_dtype(column: Column) -> dict[str, Any]:
    """The one that the column had in pandas, or else the one for its Arrow type."""
    dtype: dict[str, Any] = json.loads(column.dtype or "{}")
    if not dtype and column.arrow_type and (field := _find_native_field(column)):
        return _describe_for_pandas(field.format, column.type)
    return dtype


def spell_zone(zone: str | float) -> str:
    if isinstance(zone, str):
        return re.sub(r"^dateutil/(.*/zoneinfo/)?", "", zone)
    return f"{'-' if zone < 0 else '+'}{abs(zone) // 3600:02.0f}:{abs(zone) // 60 % 60:02.0f}"


def _find_format(dtype: dict[str, Any]) -> str | None:
    name = str(dtype.get("name"))
    if name.startswith("datetime64["):
        return f"ts{name[11]}:{spell_zone(dtype.get('zone', ''))}"
    if name.startswith("timedelta64["):
        return f"tD{name[12]}"
    return NUMBER_FORMATS.get(name.lower()) or _BY_CLASS.get(dtype.get("of", ""))


def _find_field(column: Column) -> Field | None:
    dtype = json.loads(column.dtype or "{}")
    if "arrow" in dtype:  # as a release stored it, with a type that is not today's for the field
        form, has_dictionary, metadata = dtype["arrow"]
        return Field(column.name, form, has_dictionary, bytes.fromhex(metadata))
    if column.type == Type.JSON and not column.arrow_type:
        return Field(column.name, "u")
    categories = dtype.get("categories")
    form = None if column.arrow_type else _find_format((categories or {}).get("dtype", dtype))
    field = Field(column.name, form) if form else _find_native_field(column)
    return field._replace(has_dictionary=True) if field and categories else field


def _read_declared_digits(column: Column, native_type: str | None) -> tuple[int, int] | None:
    """Before and after the point, as a database's type says."""
    if native_type is None or native_type.startswith(ARROW_PREFIX):
        return None
    if column.type != Type.DECIMAL:
        return 0, 9 if re.search(r"_NS|\([789]", native_type) else 6
    found = re.search(r"\((\d+), ?(\d+)\)", native_type)
    return None if found is None else (int(found[1]) - int(found[2]), int(found[2]))


def _fit_field(column: Column, whole: int, fraction: int) -> Field:
    if column.type != Type.DECIMAL:
        zone = "UTC" if column.type == Type.TIMESTAMP_TZ else ""
        return Field(column.name, f"ts{'n' if fraction > 6 else 'u'}:{zone}")
    if max(whole, 0) + fraction <= DECIMAL128_DIGITS:
        return Field(column.name, f"d:{DECIMAL128_DIGITS},{fraction}")
    if max(whole, 0) + fraction <= _DECIMAL256_DIGITS:
        return Field(column.name, f"d:{_DECIMAL256_DIGITS},{fraction},256")
    return Field(column.name, "u")


def _measure(rows: Node, columns: Sequence[Column], task: Task) -> dict[str, Field]:
    """Reads the rows for as long as a column's digits depend on them."""
    digits = dict.fromkeys(columns, (0, 0))
    undeclared = set(columns)
    with closing(read_batches(rows, task)) as batches:
        while undeclared and (batch := next(batches, None)) is not None:
            for column in list(undeclared):
                is_timestamp = column.type != Type.DECIMAL
                whole, fraction, native_type = native.count_digits(batch, column.name, is_timestamp)
                digits[column] = (max(digits[column][0], whole), max(digits[column][1], fraction))
                if declared := _read_declared_digits(column, native_type):
                    digits[column] = declared
                    undeclared.remove(column)
    return {column.name: _fit_field(column, *digits[column]) for column in columns}


def list_with_nanoseconds(rows: Node, columns: Sequence[Column], task: Task) -> list[str]:
    """The names of the timestamp columns with a value that is finer than a microsecond."""
    timestamps = [each for each in columns if each.type in (Type.TIMESTAMP, Type.TIMESTAMP_TZ)]
    fields = _measure(rows, timestamps, task).values()
    return [field.name for field in fields if field.format.startswith("tsn")]


def _type_json_values(table: Table, task: Task) -> list[Column]:
    """A column of JSON's numbers or booleans gets their type. Only CSV and sheets give traits."""
    names = [
        each.name
        for each in table.columns
        if each.type == Type.UNTYPED and not (each.traits or each.dtype or each.native_type)
    ]
    types = find_json_types(table.source, names, task)
    return [replace(each, type=types.get(each.name, each.type)) for each in table.columns]


def list_fields(table: Table, task: Task) -> list[Field]:
    known = {column: _find_field(column) for column in _type_json_values(table, task)}
    measured = _measure(
        table.source, [column for column, field in known.items() if not field], task
    )
    return [field or measured[column.name] for column, field in known.items()]
