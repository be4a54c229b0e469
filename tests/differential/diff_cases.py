"""Random diffs, and their model."""

import collections
from dataclasses import dataclass, replace

import files
from case import Case, Output
from tables import TEXTS, Tables, nulls_first, number, pick_late_places


@dataclass
class Diff:
    keys: list[str]
    compared: list[str]
    by_value: bool  # whether av is compared as a number
    tolerance: float
    empty_is_null: bool

    def read(self, row, name):
        if name == "av" and self.by_value:
            return number(row[name])
        return row[name] or None if self.empty_is_null else row[name]

    def list_changed(self, old, new):
        def differ(x, y):
            return abs(x - y) > self.tolerance if self.tolerance and None not in (x, y) else x != y

        names = (name for name in self.compared if old[name] != new[name])
        return [name for name in names if differ(self.read(old, name), self.read(new, name))]


def list_keys(diff, tables, table):
    if diff.keys:
        return tables.list_keys(table, len(diff.keys))
    return [tuple(diff.read(row, name) for name in diff.compared) for row in table.rows]


def list_changes(diff, tables, old, new):
    """Each change, its row, the old row and the changed columns: in the new rows' order, and
    then the removed rows in theirs."""
    waiting, changes = collections.defaultdict(collections.deque), []
    for place, key in enumerate(list_keys(diff, tables, old)):
        waiting[key].append(place)
    for key, row in zip(list_keys(diff, tables, new), new.rows, strict=True):
        if not waiting[key]:
            changes.append(("added", row, None, []))
        elif columns := diff.list_changed(was := old.rows[waiting[key].popleft()], row):
            changes.append(("changed", row, was, columns))
    removed = sorted(place for places in waiting.values() for place in places)
    return changes + [("removed", old.rows[place], None, []) for place in removed]


def lay_out_rows(names, changes):
    rows = [
        {**row, "change": change, "changed_columns": ",".join(columns) or None}
        for change, row, _, columns in changes
    ]
    return ["change", "changed_columns", *names], rows


def lay_out_cells(diff, names, changes):
    rows = []
    for change, row, was, columns in changes:
        if change == "added":
            was, blanks = dict.fromkeys(names), (None, "") if diff.empty_is_null else (None,)
            columns = [name for name in names if name not in diff.keys and row[name] not in blanks]
            if not columns:
                columns = [name for name in names if name not in diff.keys][:1]
                row = {**row, **dict.fromkeys(columns)}
        rows += [{**row, "change": change}] * (not columns)
        for name in columns:
            cells = {"old": was[name], "new": row[name]}
            nulls = [side for side, cell in cells.items() if cell is None]
            null_in = nulls[0] if len(nulls) == 1 else None
            rows.append({**row, "change": change, "column": name, **cells, "null_in": null_in})
    tells_nulls = not diff.empty_is_null and diff.compared != ["av"]
    return ["change", *diff.keys, "column", "old", "new", *["null_in"] * tells_nulls], rows


def make_later(choices, tables, old, key_range):
    """A shuffled copy with some rows removed, added and changed."""
    share = choices.pick("changed_share", 0.01, 0.3, 1)
    keys = choices.choices(range(key_range * 2), k=len(old.rows) // 9 + 1)
    added = tables.make("a", "k", keys, old.format).rows
    rows = [dict(row) for row in old.rows if choices.random() > share / 4]
    rows += [{name: row.get(name, "x") for name in old.names} for row in added]
    null = "" if old.format == "csv" else None
    for row in choices.sample(rows, int(len(rows) * share)):
        near = int((number(row["av"]) or 0) * 4) + choices.randint(19, 22)
        edits = [{"s": choices.choice([*TEXTS, null])}, {"aid": "z", "alo": null}]
        row.update(choices.choice([*edits, {"av": tables.spell("number", [near])[0]}]))
    choices.shuffle(rows)
    return replace(old, letter="a", rows=rows)


def pick_diff(choices, case, old, has_key):
    keys = ["k", "ak2"][: choices.pick("keys", 1, 2)] if has_key else []
    by_value = choices.chance("by_value", 0.4)
    tolerance = choices.pick("tolerance", 0, 0.25) if by_value and keys else 0
    ignored = choices.choice([[], ["aid"], ["aid", "s"]])
    compared = ["av"] if tolerance else [name for name in old.names if name not in keys + ignored]
    case.arguments += ["--compare-as", "av:number"] * by_value
    if tolerance:
        case.arguments += ["--tolerance", str(tolerance), "--compare", "av"]
    elif ignored:
        case.arguments += ["--ignore", ",".join(ignored)]
    return Diff(keys, compared, by_value, tolerance, old.format == "csv" if keys else old.is_csv)


def make(choices, folder):
    tables, case = Tables(choices), Case(marks_nulls=choices.random() < 0.5)
    count = choices.pick("rows", 1, 9, 100, 6000, 6000)
    repeats = choices.pick("repeats", "none", "none", "none", "error", "pair", "keyless")
    key_range = count * 3 if repeats in ("none", "error") else max(2, count // 4)
    file_format = choices.pick("format", "csv", "csv", "null-text", "jsonl")
    old = tables.make("a", "k", choices.choices(range(key_range), k=count), file_format)
    if repeats == "keyless":
        old.rows += choices.choices(old.rows, k=count // 5)
    new = make_later(choices, tables, old, key_range)
    diff = pick_diff(choices, case, old, repeats != "keyless")
    is_sorted = bool(diff.keys) and choices.chance("sorted", 0.2)
    if diff.keys:
        case.arguments += ["--on", ",".join(diff.keys), *tables.list_key_flags(len(diff.keys))]
        case.arguments += ["--repeats", "pair"] * (repeats == "pair") + ["--sorted"] * is_sorted

    faulty = choices.pick("faulty", old, new)
    for table in old, new:
        keyed = list(zip(list_keys(diff, tables, table), table.rows, strict=True))
        if repeats in ("none", "error"):
            keyed = list(dict(keyed).items())
        if repeats == "error" and table is faulty:
            keyed += choices.choices(keyed, k=3)
            case.errors, case.must_fail = ["--repeats"], True
        if is_sorted:
            keyed.sort(key=lambda pair: nulls_first(pair[0]))
        table.rows = [row for _, row in keyed]
    if len(faulty.rows) > 60 and choices.chance("bad_lines", 0.15):
        faulty.bad_lines = pick_late_places(choices, faulty)

    changes = list_changes(diff, tables, old, new)
    layout = choices.pick("layout", "rows", "cells") if diff.keys else "rows"
    names, rows = (
        lay_out_rows(old.names, changes)
        if layout == "rows"
        else lay_out_cells(diff, new.names, changes)
    )
    case.arguments += ["--layout", layout]
    case.expect(choices, "-o", "out", Output(names, rows, repeats == "none" and not is_sorted))
    kinds = [change[0] for change in changes]
    case.counts = {kind: kinds.count(kind) for kind in ("added", "removed", "changed")}

    left = files.write(choices, folder, replace(old, letter="old"), "left-")
    right = files.write(choices, folder, replace(new, letter="new"), "right-")
    if line := left.first_bad_line or right.first_bad_line:
        case.errors.append(f"line {line}:")
        case.must_fail = True
    case.arguments[:0] = ["diff", left.path, right.path, *left.flags, *right.flags]
    return case
