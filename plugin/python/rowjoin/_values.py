# SPDX-License-Identifier: LGPL-2.1-or-later
"""From cells to Python's values."""

import json
from collections.abc import Callable, Generator
from contextlib import closing
from datetime import date, datetime
from decimal import Decimal
from itertools import chain
from typing import Any

from ._backend import Table
from ._columns import Type
from ._pipeline import read_json_lines
from ._task import Task

# Fractions stay exact until a column's type says what they are.
decode_cells = json.JSONDecoder(parse_float=Decimal).decode
_decode_odd_integers = json.JSONDecoder(
    parse_float=Decimal,
    parse_int=lambda text: Decimal(text) if text == "-0" or len(text) > 640 else int(text),
).decode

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


_CONVERTERS: dict[Type, Callable[[Any], Any]] = {
    Type.BOOLEAN: lambda cell: cell if isinstance(cell, bool) else _BOOLEANS[str(cell).lower()],
    Type.INTEGER: lambda cell: cell if isinstance(cell, int) else int(str(cell)),
    Type.FLOAT: _to_float,
    Type.DECIMAL: Decimal,
    Type.DATE: date.fromisoformat,
    Type.TIMESTAMP: datetime.fromisoformat,
    Type.TIMESTAMP_TZ: datetime.fromisoformat,
    Type.BINARY: lambda cell: bytes.fromhex(cell.removeprefix("\\x")),
}


def to_value(cell: Any, column_type: Type) -> Any:
    """A cell that Python's type cannot hold, such as the date ``infinity``, stays as it is."""
    if cell is None or (cell == "" and Type.BOOLEAN <= column_type <= Type.TIMESTAMP_TZ):
        return None
    try:
        return _CONVERTERS.get(column_type, _from_json)(cell)
    except (ValueError, LookupError, ArithmeticError, TypeError, AttributeError):
        return cell


def _decode_lines(lines: bytes) -> Any:
    """Python's int has no negative zero, and may refuse more than 640 digits."""
    array = "[" + lines.decode().replace("\n", ",") + "]"
    try:
        return (_decode_odd_integers if ":-0" in array else decode_cells)(array)
    except ValueError:
        return _decode_odd_integers(array)


def read_cells(table: Table, task: Task) -> Generator[list[dict[str, Any]], None, None]:
    """The rows as JSON has them, some at a time."""
    with closing(read_json_lines(table.source, task)) as blocks:
        for lines in blocks:
            task.check()
            yield _decode_lines(lines)


def read_rows(table: Table, task: Task) -> Generator[dict[str, Any], None, None]:
    """Each row with all columns, which are None where it has no such field."""
    columns = [(each.name, each.type, each.type in _CONVERTERS) for each in table.columns]
    with closing(read_cells(table, task)) as chunks:
        for row in chain.from_iterable(chunks):
            yield {
                name: cell
                if type(cell := row.get(name)) is str and not is_typed
                else to_value(cell, column_type)
                for name, column_type, is_typed in columns
            }
