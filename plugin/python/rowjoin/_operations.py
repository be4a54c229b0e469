# SPDX-License-Identifier: LGPL-2.1-or-later
"""From the arguments of a dataset's operations to the properties of an element."""

import operator
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from numbers import Real
from typing import Any, Literal

from . import _lineage
from ._backend import Operation, Table
from ._columns import Column, list_names
from ._dtypes import has_own_order, holds_timedeltas
from ._errors import Error
from ._gst import is_c_string, native, quote_name
from ._options import list_choices, suggest, to_path, to_properties
from ._pipeline import Node

Keys = str | Sequence[str] | None
Tolerance = float | Decimal | str

_SIDES = ("left", "right")
_SIMILAR = ("similar", "left_similar", "right_similar")
_IN_PLACE_OF_KEY = ("condition", "asof", "left_asof", *_SIMILAR)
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
    if is_c_string(name) and (found := native.find_column(names, name)) >= 0:
        return side.columns[found]
    if is_c_string(name) and native.may_be_field(names, name):
        return Column(name)
    suggestion = suggest(name, names)
    may_be_title = side.kind == "file" and side.columns[0].may_be_title and not suggestion
    raise Error(
        f"{side.name} has no column {name!r}.{suggestion}\n"
        f"Its columns are {', '.join(map(repr, names))}."
        + (" If lines stand above a CSV header, set skip_lines=..." if may_be_title else "")
    )


def _find_ordered(side: Table, name: str) -> Column:
    """Timedeltas are held as text, whose order is not theirs."""
    column = _find_key(side, name)
    if holds_timedeltas(column):
        raise Error(
            f"{side.name} has timedeltas in {column.name!r}, which cannot be put in order.\n"
            "Upload them as numbers, as .dt.total_seconds() gives them."
        )
    if has_own_order(column):
        raise Error(
            f"{side.name} has ordered categories in {column.name!r}, whose order would be lost.\n"
            "Upload their .cat.codes too and use those, or .cat.as_unordered() to go by value."
        )
    return column


def _describe_keys(keys: Sequence[Sequence[Column]], factory: str) -> dict[str, object]:
    properties: dict[str, object] = {
        f"{label}-on": list_names([key.name for key in side])
        for label, side in zip(_SIDES, keys, strict=True)
        if side
    }
    if factory == "mergejoin":
        properties["empty-keys"] = "auto"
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


def _plan_review(factory: str, path: object) -> dict[str, Node]:
    if path is None:
        return {}
    if factory != "hashjoin":
        raise Error("review does not apply with check_order.\nLeave it out.")
    return {"review": Node("rowfilesink", {"location": to_path(path), "escape-formulas": True})}


def _plan_join(
    sides: tuple[Table, Table],
    how: str,
    key_names: Sequence[Sequence[str]],
    suffixes: Sequence[str],
    options: Mapping[str, object],
    *,
    keeps_left_keys: bool,
    asof: Column | None = None,
) -> Plan:
    options = dict(options)
    review = options.pop("review", None)
    factory, given = _check_options(options)
    keys = [[_find_key(sides[i], name) for name in key_names[i]] for i in (0, 1)]
    properties: dict[str, object] = {
        **_describe_keys(keys, factory),
        "how": how,
        "left-suffix": suffixes[0],
        "right-suffix": suffixes[1],
        **given,
    }
    names_columns = "select" not in given and "overlap" not in given
    if names_columns and asof is not None:
        properties["overlap"] = "suffix"
    by_names = 1 + keeps_left_keys if names_columns and asof is None else 0
    origins = _lineage.trace(native.trace_join, sides, properties, by_names)
    if names_columns and len({origin.side for origin in origins}) > 1:
        properties["select"] = _spell_select(sides, origins, asof)
    operation = Operation(factory, properties, sides, side_sinks=_plan_review(factory, review))
    return Plan(operation, _inherit_dtypes(sides, origins, properties))


def _inherit_dtypes(
    sides: Sequence[Table], origins: Sequence[_lineage.Origin], properties: Mapping[str, object]
) -> _lineage.AddDtypes:
    inherit = _lineage.inherit_dtypes_by_name if "drop" in properties else _lineage.inherit_dtypes
    return inherit(sides, origins)


def _spell_select(
    sides: Sequence[Table], origins: Sequence[_lineage.Origin], unsuffixed: Column | None
) -> str:
    items: dict[int, str] = {}
    for origin in origins:
        column = sides[origin.side].columns[origin.column]
        item = quote_name(column.name)
        if origin.place not in items:  # or else it is a key that both sides share
            item = f"{_SIDES[origin.side]}.{item}"
        if origin.name != column.name and (origin.side, column) != (0, unsuffixed):
            item += f" as {quote_name(origin.name)}"
        items[origin.place] = item
    return ",".join(items.values())


def _has_computed_keys(options: Mapping[str, object]) -> list[bool]:
    return [options.get(f"{label}_key") is not None for label in _SIDES]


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
    computed = _has_computed_keys(options)
    names = (left_on or ([] if computed[0] else on), right_on or ([] if computed[1] else on))
    has_keys = [bool(names[i]) or computed[i] for i in (0, 1)]
    needs_key = how != "cross" and all(options.get(name) is None for name in _IN_PLACE_OF_KEY)
    has_conflicting_keys = on and (left_on or right_on or all(computed))
    if has_conflicting_keys or (not all(has_keys) and (needs_key or any(has_keys))):
        error = Error("Must provide 'on' or both 'left_on' and 'right_on'")
        if not any(has_keys):
            # A note, because programs rely on the message.
            error.add_note("To find a key, use left.find_keys(right).")
        raise error
    if left_on and right_on and len(left_on) != len(right_on):
        raise Error("left_on and right_on must match length")
    _check_columns(sides)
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
    computed = _has_computed_keys(options)
    needs_key = not any(computed) and all(options.get(name) is None for name in _SIMILAR)
    names = [] if how == "cross" else _list_keys(on) or (common if needs_key else [])
    if how != "cross" and not names and needs_key:
        raise Error("No common columns for join")
    left, right = _check_suffixes(suffixes)
    chosen = (left, right or "_right")
    keys = [[] if is_computed and not all(computed) else names for is_computed in computed]
    return _plan_join(sides, how, keys, chosen, options, keeps_left_keys=True)


def _pair_names(keys: tuple[Keys, Keys, Keys], name: str) -> tuple[list[str], list[str]]:
    both, left, right = map(_list_keys, keys)
    if both and (left or right):
        raise Error(f"Give either '{name}' or both 'left_{name}' and 'right_{name}'.")
    return both or left, both or right


def _spell_tolerance(tolerance: Any) -> object:
    if isinstance(tolerance, timedelta):
        nanoseconds = tolerance // timedelta(microseconds=1) * 1000
        nanoseconds += getattr(tolerance, "nanoseconds", 0)  # pandas has them
        return f"{Decimal(f'{nanoseconds}e-9').normalize():f}s"
    if getattr(getattr(tolerance, "dtype", None), "kind", None) == "m":  # numpy's timedelta64
        return f"{Decimal(int(tolerance.astype('m8[ns]').astype(int))).scaleb(-9):f}s"
    if isinstance(tolerance, Real | Decimal) and not isinstance(tolerance, bool):
        return str(tolerance)
    return tolerance


def plan_merge_asof(
    sides: tuple[Table, Table],
    how: object,
    on: tuple[Keys, Keys, Keys],
    by: tuple[Keys, Keys, Keys],
    suffixes: object,
    options: Mapping[str, object],
) -> Plan:
    how = _check_how(how, None)
    asof_names = _pair_names(on, "on")
    if any(len(names) != 1 for names in asof_names):
        raise Error("merge_asof needs one column as 'on', or as both 'left_on' and 'right_on'.")
    keys = _pair_names(by, "by")
    if not any(_has_computed_keys(options)) and len(keys[0]) != len(keys[1]):
        raise Error("left_by and right_by must match length")
    _check_columns(sides)
    left, right = (_find_ordered(sides[i], asof_names[i][0]) for i in (0, 1))
    options = {
        **options,
        "left_asof": quote_name(left.name),
        "right_asof": quote_name(right.name),
        "tolerance": _spell_tolerance(options["tolerance"]),
    }
    chosen = _check_suffixes(suffixes)
    return _plan_join(sides, how, keys, chosen, options, keeps_left_keys=True, asof=left)


def _trace_by_name(
    sides: Sequence[Table], columns: Sequence[Column], unpaired: Collection[str]
) -> Iterator[_lineage.Origin]:
    """The origins of a diff's columns that both sides have under that very name."""
    indexes = [{column.name: i for i, column in enumerate(side.columns)} for side in sides]
    for place, name in enumerate(column.name for column in columns):
        if name not in unpaired and all(name in index for index in indexes):
            yield from (_lineage.Origin(place, name, i, indexes[i][name]) for i in (0, 1))


def plan_diff(
    sides: tuple[Table, Table], keys: tuple[Keys, Keys, Keys], options: Mapping[str, object]
) -> Plan:
    names = _pair_names(keys, "on")
    computed = _has_computed_keys(options)
    if not any(computed) and len(names[0]) != len(names[1]):
        raise Error("left_on and right_on must match length")
    if keys[0] is not None and not all(computed):
        names = ([] if computed[0] else names[0], [] if computed[1] else names[1])
    tolerance = options["tolerance"]
    if isinstance(tolerance, Mapping):
        tolerance = [f"{quote_name(str(name))}:{each}" for name, each in tolerance.items()] or None
    options = {**options, "tolerance": _spell_tolerance(tolerance)}
    if options["compare"] is not None and not _list_keys(options["compare"]):
        raise Error("compare must name at least one column, or be None for all.")
    for name in ("ignore", "compare"):
        if options[name] is not None:
            options[name] = list_names(_list_keys(options[name])) or None
    given = to_properties("rowdiff", options, reserved=("on", "left-on", "right-on"))

    # An empty file has no columns, and counts as having the other's.
    known = [i if sides[i].columns else 1 - i for i in (0, 1)]
    found = [[_find_key(sides[i], name) for name in names[i] if sides[i].columns] for i in known]
    properties = {**_describe_keys(found, "mergejoin" if given.get("sorted") else ""), **given}
    is_by_cell = given.get("layout") == "cells"
    own = ("column", "old", "new", "null_in") if is_by_cell else ("changed_columns",)
    renamed = (
        a.name for a, b in zip(*reversed(found), strict=not any(computed)) if a.name != b.name
    )
    aliases = re.findall(r"(?i)\bas\s*(`(?:[^`]|``)*`|\w+)", str(given.get("select", "")))
    unpaired = {"change", *own, *renamed, *(each.strip("`").replace("``", "`") for each in aliases)}

    def add_dtypes(columns: Sequence[Column]) -> Sequence[Column]:
        origins = list(_trace_by_name(sides, columns, unpaired))
        return _lineage.inherit_dtypes(sides, origins)(columns)

    return Plan(Operation("rowdiff", properties, sides), add_dtypes)


def plan_apply(
    sides: tuple[Table, Table], keys: tuple[Keys, Keys, Keys], options: Mapping[str, object]
) -> Plan:
    names = _pair_names(keys, "on")
    if len(names[0]) != len(names[1]):
        raise Error("left_on and right_on must match length")
    given = to_properties("rowapply", options, reserved=("on", "left-on", "right-on"))
    # The element finds the columns, since a diff may have renamed them.
    on = {f"{side}-on": list_names(each) for side, each in zip(_SIDES, names, strict=True) if each}
    origins = [_lineage.Origin(i, column.name, 0, i) for i, column in enumerate(sides[0].columns)]
    return Plan(Operation("rowapply", on | given, sides), _lineage.inherit_dtypes(sides, origins))


def plan_find_keys(sides: tuple[Table, ...], options: Mapping[str, object]) -> Plan:
    properties = to_properties("rowkeys", options, reserved=())
    return Plan(Operation("rowkeys", properties, sides), lambda columns: columns)


def _plan_on_one(
    factory: Literal["rowsort", "rowselect", "rowgroup"],
    source: Table,
    properties: Mapping[str, object],
    **side_sinks: Node,
) -> Plan:
    if not source.columns:
        raise Error(f"No columns found in table: {source.name}")
    # A semi join reads a select list as rowselect does.
    semi_join = {
        "how": "left-semi",
        "on": quote_name(source.columns[0].name),
        "select": properties.get("select", "*"),
    }
    origins = _lineage.trace(native.trace_join, (source, source), semi_join, 0)
    return Plan(
        Operation(factory, properties, (source,), side_sinks=side_sinks),
        _inherit_dtypes((source, source), origins, properties),
    )


def plan_sort(source: Table, by: Keys, ascending: Any, options: Mapping[str, object]) -> Plan:
    keys = [_find_ordered(source, name) for name in _list_keys(by)]
    if not keys:
        raise Error("sort needs a column or a list of columns as 'by'.")
    rises = list(ascending) if isinstance(ascending, list | tuple) else [ascending] * len(keys)
    if len(rises) != len(keys) or any(each not in (True, False) for each in rises):
        raise Error(f"ascending must be True or False, or one for each key, not {ascending!r}.")

    properties: dict[str, object] = {"on": list_names([key.name for key in keys])}
    if falling := [key.name for key, is_rising in zip(keys, rises, strict=True) if not is_rising]:
        properties["descending"] = list_names(falling)
    given = to_properties("rowsort", options, reserved=("on", "descending"))
    return _plan_on_one("rowsort", source, {**properties, **given})


def plan_unique(
    source: Table, on: Keys, latest: object, dropped: object, options: Mapping[str, object]
) -> Plan:
    properties = to_properties("rowgroup", options, ("on", "latest", "group-by", "select"))
    if on is not None:
        if not (names := [_find_key(source, name).name for name in _list_keys(on)]):
            raise Error("on must name at least one column, or be None for whole rows.")
        properties["on"] = list_names(names)
    if latest is not None:
        properties["latest"] = quote_name(_find_ordered(source, str(latest)).name)
    if dropped is None:
        return _plan_on_one("rowgroup", source, properties)
    sink = Node("rowfilesink", {"location": to_path(dropped)})
    return _plan_on_one("rowgroup", source, properties, dropped=sink)


def _mentions(select: str, before: str, column: Column, after: str) -> bool:
    spellings = "|".join(map(re.escape, (column.name, quote_name(column.name))))
    return re.search(rf"\b{before}\s*({spellings})\s*{after}", select, re.IGNORECASE) is not None


def plan_group_by(source: Table, by: Keys, select: object, options: Mapping[str, object]) -> Plan:
    reserved = ("on", "keep", "latest", "null-keys", "group-by")
    properties = to_properties("rowgroup", {**options, "select": select}, reserved)
    if names := _list_keys(by):
        properties["group-by"] = list_names(names)
    elif select is None:
        raise Error("group_by needs columns as 'by', or a select list such as \"count(*)\".")
    text = str(properties.get("select", ""))
    for column in source.columns:
        if _mentions(text, r"(min|max)\s*\(", column, r"\)"):
            _find_ordered(source, column.name)
    keys = {
        column.name: i
        for i, column in enumerate(source.columns)
        if column.name in names and not _mentions(text, "as", column, "(,|$)")
    }

    def add_dtypes(columns: Sequence[Column]) -> Sequence[Column]:
        origins = [
            _lineage.Origin(place, column.name, 0, keys[column.name])
            for place, column in enumerate(columns)
            if column.name in keys
        ]
        return _lineage.inherit_dtypes((source,), origins)(columns)

    return Plan(Operation("rowgroup", properties, (source,)), add_dtypes)


def plan_select(source: Table, columns: Keys, where: object, options: Mapping[str, object]) -> Plan:
    properties = to_properties("rowselect", {**options, "where": where}, ("select",))
    if isinstance(columns, str) and all(column.name != columns for column in source.columns):
        properties |= to_properties("rowselect", {"select": columns}, ())
    elif columns is not None:
        if not (names := [_find_key(source, name).name for name in _list_keys(columns)]):
            raise Error("columns must name at least one column, or be None for all.")
        properties["select"] = list_names(names)
    return _plan_on_one("rowselect", source, properties)


def _share_a_name(names: Sequence[Sequence[str]], match_names: object) -> bool:
    def has(own: Sequence[str], name: str) -> bool:
        return name in own or (match_names != "exact" and native.find_column(own, name) >= 0)

    return any(all(has(own, name) for own in names) for name in names[0])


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
    names = [[column.name for column in side.columns] for side in sides if side.columns]
    if not names or (axis == 0 and join == "inner" and not _share_a_name(names, match_names)):
        raise Error("No columns available after join resolution")

    properties = {"axis": int(axis), "join": join, "ignore-index": bool(ignore_index), **given}
    origins = _lineage.trace(native.trace_concat, sides, properties)
    return Plan(Operation("rowconcat", properties, sides), _lineage.inherit_dtypes(sides, origins))
