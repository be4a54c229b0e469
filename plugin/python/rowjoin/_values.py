# SPDX-License-Identifier: LGPL-2.1-or-later
"""From cells to Python's values."""

import json
import re
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from ._backend import Table
from ._columns import Type
from ._gst import native
from ._pipeline import Node, read_batches
from ._task import Task

Row = dict[str, Any]

# In place of a column's type: the values as JSON has them.
AS_JSON = -1

INT64 = range(-(2**63), 2**63)

# Rows are made this many cells at a time, so that they are used while still in the cache.
_CHUNK_CELLS = 4096

# Fractions stay exact until a column's type says what they are.
decode_cells = json.JSONDecoder(parse_float=Decimal).decode
_decode_odd_integers = json.JSONDecoder(
    parse_float=Decimal,
    parse_int=lambda text: Decimal(text) if text == "-0" or len(text) > 640 else int(text),
).decode

_FINER_THAN_MICROSECONDS = re.compile(r"\.\d{6}0*[1-9]")
_BOOLEANS = {"true": True, "t": True, "false": False, "f": False}


def _from_json(cell: Any) -> Any:
    """A fraction becomes a float where that prints as the same number."""
    if isinstance(cell, Decimal):
        near = float(cell)
        return near if Decimal(repr(near)) == cell else cell
    if isinstance(cell, list):
        return list(map(_from_json, cell))
    if isinstance(cell, dict):
        return dict(zip(cell, map(_from_json, cell.values()), strict=True))
    return cell


def _to_float(cell: Any) -> Any:
    """An integer in a float column stays an int if a float would change its value."""
    near = float(cell)
    return cell if type(cell) is int and cell not in (near, Decimal(repr(near))) else near


def _to_datetime(cell: str) -> datetime | str:
    """A datetime would cut nanoseconds off."""
    return cell if _FINER_THAN_MICROSECONDS.search(cell) else datetime.fromisoformat(cell)


_CONVERTERS: dict[int, Callable[[Any], Any]] = {
    Type.BOOLEAN: lambda cell: cell if isinstance(cell, bool) else _BOOLEANS[str(cell).lower()],
    Type.INTEGER: lambda cell: cell if isinstance(cell, int) else int(str(cell)),
    Type.FLOAT: _to_float,
    Type.DECIMAL: Decimal,
    Type.DATE: date.fromisoformat,
    Type.TIMESTAMP: _to_datetime,
    Type.TIMESTAMP_TZ: _to_datetime,
    Type.BINARY: lambda cell: bytes.fromhex(cell[2:]) if cell[:2] == "\\x" else cell.encode(),
}


def to_value(cell: Any, column_type: int) -> Any:
    """A cell that Python's type cannot hold, such as the date ``infinity``, stays as it is."""
    if cell is None or (cell == "" and Type.BOOLEAN <= column_type <= Type.TIMESTAMP_TZ):
        return None
    try:
        return _CONVERTERS.get(column_type, _from_json)(cell)
    except (ValueError, LookupError, ArithmeticError, TypeError, AttributeError):
        return cell


def _decode(text: str) -> Any:
    """Python's int has no negative zero, and may refuse more than 640 digits."""
    try:
        return (_decode_odd_integers if "-0" in text else decode_cells)(text)
    except ValueError:
        return _decode_odd_integers(text)


def convert(text: str, is_json: bool, column_type: int) -> Any:
    cell = _decode(text) if is_json else text
    return cell if column_type == AS_JSON else to_value(cell, column_type)


def list_kinds(values: Sequence[Any]) -> set[str]:
    """The names of the classes. An int is also "long" past a float, and "huge" past 64 bits."""
    kinds = {each.__name__ for each in set(map(type, values))} - {"NoneType"}
    if "int" in kinds:
        integers = [value for value in values if type(value) is int]
        least, most = min(integers), max(integers)
        if max(-least, most) > 2**53:
            kinds.add("long" if least in INT64 and most in INT64 else "huge")
    return kinds


def find_shared_type(kinds: set[str]) -> Type:
    """The type that holds each value of these kinds exactly, so that all libraries get the same."""
    for shared, held in (
        (Type.TEXT, {"str"}),
        (Type.BOOLEAN, {"bool"}),
        (Type.INTEGER, {"int", "long"}),
        (Type.FLOAT, {"int", "float"}),
        (Type.DECIMAL, {"int", "long", "huge", "float", "Decimal"}),
    ):
        if kinds <= held:
            return shared
    return Type.TEXT


def _read_chunks(rows: Node, types: dict[str, int], task: Task) -> Generator[list[Row], None, None]:
    names, codes = tuple(types), tuple(types.values())
    step = _CHUNK_CELLS // (len(names) + 1) + 1
    with closing(read_batches(rows, task)) as batches:
        for batch in batches:
            for start in range(0, native.count_rows(batch), step):
                task.check_process()
                yield native.make_rows(batch, start, start + step, names, codes, convert)


def read_records(rows: Node, task: Task) -> list[Row]:
    """All rows as JSON has them, with the columns that they bring."""
    records = []
    for batch in read_batches(rows, task):
        names = native.list_names(batch)
        types = (AS_JSON,) * len(names)
        records += native.make_rows(batch, 0, native.count_rows(batch), names, types, convert)
    return records


def find_json_types(rows: Node, names: Sequence[str], task: Task) -> dict[str, Type]:
    """For untyped columns. Reads the rows for as long as one may be all numbers or booleans."""
    kinds: dict[str, set[str]] = {name: set() for name in names}
    undecided = tuple(names)
    with closing(read_batches(rows, task)) as batches:
        while undecided and (batch := next(batches, None)) is not None:
            types = (Type.UNTYPED,) * len(undecided)
            made = native.make_rows(batch, 0, native.count_rows(batch), undecided, types, convert)
            for name in undecided:
                kinds[name] |= list_kinds([row[name] for row in made])
            undecided = tuple(
                name
                for name in undecided
                if not kinds[name] or find_shared_type(kinds[name]) != Type.TEXT
            )
    return {name: find_shared_type(kinds[name]) for name in names}


def read_rows(table: Table, task: Task) -> Generator[Row, None, None]:
    """Each row with all columns, which are None where it has no such field."""
    types: dict[str, int] = {each.name: each.type for each in table.columns}
    with closing(_read_chunks(table.source, types, task)) as chunks:
        for chunk in chunks:
            yield from chunk
