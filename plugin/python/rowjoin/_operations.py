# SPDX-License-Identifier: LGPL-2.1-or-later
"""From the arguments of merge, join and concat to the properties of an element."""

import operator
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from . import _lineage
from ._backend import Operation, Table
from ._columns import Column, Type, list_names
from ._errors import Error
from ._gst import quote_name
from ._options import suggest, to_properties

Keys = str | Sequence[str] | None

_SIDES = ("left", "right")
_HOWS = ("inner", "left", "right", "outer", "cross", "left_anti", "right_anti")
_SEMI_HOWS = ("left_semi", "right_semi")
_KEY_TYPES = {
    Type.BOOLEAN: "boolean",
    Type.INTEGER: "number",
    Type.FLOAT: "number",
    Type.DECIMAL: "number",
    Type.DATE: "date",
    Type.TIMESTAMP: "timestamp",
    Type.TIMESTAMP_TZ: "timestamp",
}
_PANDAS_VALIDATE = {
    "1:1": "one-to-one",
    "1:m": "one-to-many",
    "m:1": "many-to-one",
    "m:m": "none",
    "many_to_many": "none",
}


@dataclass(frozen=True)
class Plan:
    operation: Operation
    add_dtypes: _lineage.AddDtypes


def check_chunk_size(chunk_size: Any) -> int | None:
    if chunk_size is None:
        return None
    if not hasattr(chunk_size, "__index__") or chunk_size <= 0:
        raise Error("chunk_size must be > 0")
    return operator.index(chunk_size)


def _check_how(how: object, semi: object) -> str:
    if how not in _HOWS + _SEMI_HOWS:
        raise Error(f"Unsupported join type: {how}")
    if semi is None:
        return str(how)
    if semi not in _SIDES:
        raise Error(f"semi must be 'left' or 'right', not {semi!r}.")
    if how not in ("inner", "left", "right"):
        raise Error(f"A semi join cannot also be how={how!r}.")
    return f"{semi}_semi"


def _list_keys(keys: object) -> list[str]:
    if keys is None:
        return []
    if isinstance(keys, Iterable) and not isinstance(keys, str):
        return [str(key) for key in keys]
    return [str(keys)]


def _check_columns(sides: Sequence[Table]) -> None:
    for label, side in zip(_SIDES, sides, strict=True):
        if not side.columns:
            raise Error(f"No columns found in {label} table: {side.name}")


def _find_key(side: Table, name: str) -> Column:
    """As in the elements, letter case and surrounding space count only where they have to."""
    loose = name.strip().casefold()
    found = [column for column in side.columns if column.name == name] or [
        column for column in side.columns if column.name.strip().casefold() == loose
    ]
    if len(found) == 1:
        return found[0]
    names = [column.name for column in side.columns]
    raise Error(
        f"{side.name} has no column {name!r}.{suggest(name, names)}\n"
        f"Its columns are {', '.join(map(repr, names))}."
    )


def _choose_key_type(left: Column, right: Column) -> str:
    types = {_KEY_TYPES[key.type] for key in (left, right) if key.type in _KEY_TYPES}
    if types == {"date", "timestamp"}:
        return "date"
    if len(types) > 1:
        raise Error(
            f"Cannot compare the keys {left.name!r} ({left.type.nick}) and {right.name!r} "
            f'({right.type.nick}).\nChoose other keys, or set key_type="text".'
        )
    return types.pop() if types else "text"


def _describe_keys(keys: Sequence[Sequence[Column]], given: Mapping[str, object]) -> dict[str, Any]:
    properties: dict[str, Any] = {
        f"{label}-on": list_names([key.name for key in side])
        for label, side in zip(_SIDES, keys, strict=True)
    }
    if "key-type" not in given:
        types = list(map(_choose_key_type, *keys))
        properties["key-type"] = ",".join(types).replace("boolean", "text")
        # Files spell booleans as True and TRUE too, but ignore-case holds for all text keys.
        is_mixed = any(left.type != right.type for left, right in zip(*keys, strict=True))
        if "boolean" in types and "text" not in types and is_mixed:
            properties["ignore-case"] = True
    return properties


def _check_options(options: Mapping[str, object]) -> tuple[Any, dict[str, object]]:
    """The join's element and the properties that the caller set, in pandas' spellings too."""
    options = dict(options)
    if isinstance(indicator := options.get("indicator"), bool):
        options["indicator"] = "_merge" if indicator else None
    if isinstance(validate := options.get("validate"), str):
        options["validate"] = _PANDAS_VALIDATE.get(validate, validate)
    options = {name: value for name, value in options.items() if value is not None}
    factory = "mergejoin" if "check_order" in options else "hashjoin"
    return factory, to_properties(
        factory, options, reserved=("on", "left-on", "right-on", "how", "index")
    )


def _plan_join(
    sides: tuple[Table, Table],
    how: str,
    key_names: Sequence[Sequence[str]],
    suffixes: Sequence[str],
    options: Mapping[str, object],
    *,
    keeps_left_keys: bool,
) -> Plan:
    factory, given = _check_options(options)
    suffixes = [str(given.pop(f"{_SIDES[i]}-suffix", suffixes[i])) for i in (0, 1)]
    keys = [[_find_key(sides[i], name) for name in key_names[i]] for i in (0, 1)]
    properties: dict[str, object] = {"how": how.replace("_", "-"), **given}
    if how != "cross":
        properties = {**_describe_keys(keys, given), **properties}

    if "select" in given or "overlap" in given:
        select = str(given.get("select", ""))
        properties |= {"left-suffix": suffixes[0], "right-suffix": suffixes[1]}
        return Plan(
            Operation(factory, properties, sides), _lineage.by_name(sides, suffixes, select)
        )
    if how in _SEMI_HOWS:
        origins = sides[_SEMI_HOWS.index(how)].columns
    else:
        origins = sides[0].columns + sides[1].columns
        properties["select"] = _select_all(sides, suffixes, keys[0] if keeps_left_keys else [])
    return Plan(Operation(factory, properties, sides), _lineage.by_position(origins))


def _select_all(sides: Sequence[Table], suffixes: Sequence[str], kept: Sequence[Column]) -> str:
    """Unlike overlap=suffix-all, a list also shows the other side of an anti join."""
    shared = {each.name for each in sides[0].columns} & {each.name for each in sides[1].columns}
    renamed = (shared - {key.name for key in kept}, shared)
    return ",".join(
        f"{_SIDES[i]}.{quote_name(column.name)}"
        + (f" as {quote_name(column.name + suffixes[i])}" if column.name in renamed[i] else "")
        for i in (0, 1)
        for column in sides[i].columns
    )


def _check_suffixes(suffixes: object) -> list[str]:
    if isinstance(suffixes, list | tuple) and len(suffixes) == 2:
        texts = ["" if suffix is None else suffix for suffix in suffixes]
        if all(isinstance(text, str) and "\0" not in text for text in texts):
            return texts
    raise Error(f"The suffixes must be two strings, not {suffixes!r}.")


def plan_merge(
    sides: tuple[Table, Table],
    how: object,
    keys: tuple[Keys, Keys, Keys],
    suffixes: object,
    semi: object,
    options: Mapping[str, object],
) -> Plan:
    how = _check_how(how, semi)
    on, left_on, right_on = (_list_keys(None if how == "cross" else each) for each in keys)
    has_keys = not (left_on or right_on) if on else bool(left_on and right_on)
    if how != "cross" and not has_keys:
        raise Error("Must provide 'on' or both 'left_on' and 'right_on'")
    if len(left_on) != len(right_on):
        raise Error("left_on and right_on must match length")
    _check_columns(sides)
    names = (on or left_on, on or right_on)
    return _plan_join(sides, how, names, _check_suffixes(suffixes), options, keeps_left_keys=False)


def plan_join(
    sides: tuple[Table, Table],
    how: object,
    on: Keys,
    suffixes: tuple[str, str],
    semi: object,
    options: Mapping[str, object],
) -> Plan:
    how = _check_how(how, semi)
    _check_columns(sides)
    right_names = {column.name for column in sides[1].columns}
    common = [column.name for column in sides[0].columns if column.name in right_names]
    names = [] if how == "cross" else _list_keys(on) or common
    if how != "cross" and not names:
        raise Error("No common columns for join")
    left, right = _check_suffixes(suffixes)
    chosen = (left, right or "_right")
    return _plan_join(sides, how, (names, names), chosen, options, keeps_left_keys=True)


def plan_concat(sides: tuple[Table, ...], axis: Any, join: object, ignore_index: object) -> Plan:
    if len(sides) < 2:
        raise Error("Need at least 2 tables to concat")
    if axis not in (0, 1):
        raise Error("axis must be 0 or 1")
    if join not in ("outer", "inner"):
        raise Error("join must be 'outer' or 'inner'")
    names = [{column.name for column in side.columns} for side in sides if side.columns]
    if not names or (axis == 0 and join == "inner" and not set.intersection(*names)):
        raise Error("No columns available after join resolution")

    properties = {"axis": int(axis), "join": join, "ignore-index": bool(ignore_index)}
    index = [Column("__index__")] if ignore_index else []
    in_order = [*index, *(column for side in sides for column in side.columns)]
    add_dtypes = _lineage.by_position(in_order) if axis == 1 else _lineage.by_name(sides)
    return Plan(Operation("rowconcat", properties, sides), add_dtypes)
