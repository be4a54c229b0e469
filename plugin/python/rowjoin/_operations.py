# SPDX-License-Identifier: LGPL-2.1-or-later
"""From the arguments of merge, join and concat to the properties of an element."""

import operator
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from . import _lineage
from ._backend import Operation, Table
from ._columns import Column, list_names
from ._errors import Error
from ._gst import Rules, is_c_string, quote_name
from ._options import list_choices, suggest, to_properties

Keys = str | Sequence[str] | None

_SIDES = ("left", "right")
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
    nick = str(how).replace("_", "-")
    if nick not in list_choices("hashjoin", "how"):
        raise Error(f"Unsupported join type: {how}")
    if semi is None:
        return nick
    if semi not in _SIDES:
        raise Error(f"semi must be 'left' or 'right', not {semi!r}.")
    if how not in ("inner", "left", "right"):
        raise Error(f"A semi join cannot also be how={how!r}.")
    return f"{semi}-semi"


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
    names = [column.name for column in side.columns]
    if is_c_string(name) and (found := int(Rules.find_column(names, name))) >= 0:
        return side.columns[found]
    suggestion = suggest(name, names)
    may_be_title = side.kind == "file" and side.columns[0].may_be_title and not suggestion
    raise Error(
        f"{side.name} has no column {name!r}.{suggestion}\n"
        f"Its columns are {', '.join(map(repr, names))}."
        + (" If lines stand above a CSV header, set skip_lines=..." if may_be_title else "")
    )


def _imply_key_types(keys: Sequence[Sequence[Column]]) -> str | None:
    types = [Rules.imply_key_type(a.type, b.type) for a, b in zip(*keys, strict=True)]
    return ",".join(types) if types and all(types) else None


def _describe_keys(keys: Sequence[Sequence[Column]], factory: str) -> dict[str, object]:
    properties: dict[str, object] = {
        f"{label}-on": list_names([key.name for key in side])
        for label, side in zip(_SIDES, keys, strict=True)
    }
    # Datasets are sorted by their values, and a merge without key-type expects text order.
    if factory == "mergejoin" and (types := _imply_key_types(keys)):
        properties["key-type"] = types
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
    keys = [[_find_key(sides[i], name) for name in key_names[i]] for i in (0, 1)]
    properties: dict[str, object] = {
        **(_describe_keys(keys, factory) if keys[0] else {}),
        "how": how,
        "left-suffix": suffixes[0],
        "right-suffix": suffixes[1],
        **given,
    }
    by_names = 0 if "select" in given or "overlap" in given else 1 + keeps_left_keys
    origins = _lineage.trace(Rules.trace_join, sides, properties, by_names)
    if by_names and len({origin.side for origin in origins}) > 1:
        properties["select"] = ",".join(_spell_item(sides, origin) for origin in origins)
    operation = Operation(factory, properties, sides, _imply_key_types(keys))
    return Plan(operation, _lineage.inherit_dtypes(sides, origins))


def _spell_item(sides: Sequence[Table], origin: _lineage.Origin) -> str:
    name = sides[origin.side].columns[origin.column].name
    alias = f" as {quote_name(origin.name)}" if origin.name != name else ""
    return f"{_SIDES[origin.side]}.{quote_name(name)}{alias}"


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


def plan_concat(
    sides: tuple[Table, ...],
    axis: Any,
    join: object,
    ignore_index: object,
    match_names: object,
    source_column: object,
) -> Plan:
    if len(sides) < 2:
        raise Error("Need at least 2 tables to concat")
    if axis not in (0, 1):
        raise Error("axis must be 0 or 1")
    if join not in ("outer", "inner"):
        raise Error("join must be 'outer' or 'inner'")
    options = {"match_names": match_names, "source_column": source_column}
    given = to_properties("rowconcat", options, reserved=())
    if source_column is not None:
        given["source-names"] = list_names([side.name for side in sides])
    needs_common_name = axis == 0 and join == "inner" and match_names != "loose"
    names = [{column.name for column in side.columns} for side in sides if side.columns]
    if not names or (needs_common_name and not set.intersection(*names)):
        raise Error("No columns available after join resolution")

    properties = {"axis": int(axis), "join": join, "ignore-index": bool(ignore_index), **given}
    origins = _lineage.trace(Rules.trace_concat, sides, properties)
    return Plan(Operation("rowconcat", properties, sides), _lineage.inherit_dtypes(sides, origins))
