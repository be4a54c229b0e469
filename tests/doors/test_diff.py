"""Diffs through the four doors, applied to the old rows, and as workbooks."""

import asyncio
import json
import random
import subprocess
import warnings
from collections import Counter
from pathlib import Path

import databases
import doors
import openpyxl
import pytest
import rowjoin

FILES = {
    "old.csv": "k,a,n\n1,p,1.5\n2,,2\n3,r,3\n",
    "new.csv": "n,k,a\n1.5,1,P\n2,2,\n4,4,s\n",
    "nulls.jsonl": '{"k":1,"a":"p","n":1.5}\n{"k":2,"a":null,"n":2}\n{"k":3,"a":"r","n":3}\n',
    "empties.jsonl": '{"k":1,"a":"p","n":1.5}\n{"k":2,"a":"","n":2}\n{"k":3,"a":"r","n":3}\n',
    "absent.jsonl": '{"k":2,"n":2}\n{"k":1,"a":"p","n":1.5}\n{"k":3,"a":"r","n":3}\n',
    "respelled.csv": "k,a,n\n1,p,1.50\n2,,2.00\n3,r,3.01\n",
    "renamed.csv": "ID,A,n,extra\n1,p,1.5,x\n2,,2,x\n3,R,3,x\n",
    "repeats.csv": "k,a,n\n1,p,1.5\n2,,2\n1,q,1.5\n3,r,3\n",
    "tight.jsonl": '{"k":1,"a":{"b":[1,"\\\\"],"c":2}}\n{"k":2,"a":["\\"x y"]}\n',
    "spaced.jsonl": '{"k":1,"a":{"b": [1, "\\\\"], "c": 2}}\n{"k":2,"a":["\\"xy"]}\n',
    "odd-old.csv": 'k,"a, b",Change\n,p,x\n',
    "odd-new.jsonl": '{"k":null,"a, b":"q","Change":"x"}\n',
}
ADDED, REMOVED = ("added", "4", None, None, None), ("removed", "3", None, None, None)

# The inputs, settings besides on=k and layout=cells, the rows, and a part of the one warning.
CASES = {
    "cells": ("old.csv", "new.csv", {}, [("changed", "1", "a", "p", "P"), ADDED, REMOVED], None),
    "sorted": ("old.csv", "new.csv", {"sorted": True, "ignore": "a"}, [ADDED, REMOVED], None),
    "empty-equals-null": ("old.csv", "nulls.jsonl", {}, [], None),
    "absent-equals-null": ("absent.jsonl", "nulls.jsonl", {}, [], None),
    "json-tells-them-apart": (
        "nulls.jsonl", "empties.jsonl", {}, [("changed", "2", "a", None, "")], None,
    ),
    "json-spacing": (
        "tight.jsonl", "spaced.jsonl", {},
        [("changed", "2", "a", r'["\"x y"]', r'["\"xy"]')], None,
    ),
    "table": ("table", "respelled.csv", {}, [("changed", "3", "n", "3.0", "3.01")], None),
    "tolerance": ("old.csv", "respelled.csv", {"tolerance": "0.01"}, [], None),
    "respelled": (
        "old.csv", "respelled.csv", {},
        [("changed", k, "n", old, new) for k, old, new in
            [("1", "1.5", "1.50"), ("2", "2", "2.00"), ("3", "3", "3.01")]],
        "n:number",
    ),
    "other-names": (
        "old.csv", "renamed.csv", {"on": None, "left-on": "k", "right-on": "id"},
        [("changed", "3", "A", "r", "R")], "extra",
    ),
    "pair": (
        "old.csv", "repeats.csv", {"repeats": "pair"}, [("added", "1", None, None, None)], None,
    ),
    "no-key": (
        "nulls.jsonl", "respelled.csv", {"on": None, "compare-as": "n:number", "layout": "rows"},
        [("added", None, "3", "r", "3.01"), ("removed", None, "3", "r", "3")], None,
    ),
    "blank-key-and-odd-names": (
        "odd-old.csv", "odd-new.jsonl", {"layout": "rows"},
        [("changed", "`a, b`", None, "q", "x")], "Change_1",
    ),
}  # fmt: skip
TABLE = "(1, 'p', 1.5::decimal(9,1)), (2, NULL, 2::decimal(9,1)), (3, 'r', 3::decimal(9,1))"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with databases.open_server("postgresql", tmp_path_factory.mktemp("database")) as opened:
        opened.create(f"{opened.own}.t", f"SELECT * FROM (VALUES {TABLE}) AS t (k, a, n)")
        yield opened


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)


@pytest.mark.parametrize("door", doors.ALL)
@pytest.mark.parametrize("name", CASES)
def test_case(request, door, name):
    old, new, settings, rows, warning = CASES[name]
    if old == "table":
        server = request.getfixturevalue("server")
        old = f"{server.uri}#{server.own}.t"
    settings = {"on": "k", "layout": "cells", **settings}
    outcome = door("diff", [old, new], {name: value for name, value in settings.items() if value})
    assert outcome.error is None
    assert Counter(outcome.rows) == Counter(rows)
    assert [warning in text for text in outcome.warnings] == [True] * (warning is not None)


@pytest.mark.parametrize("door", doors.ALL)
def test_a_repeated_key_names_both_lines_and_the_way_out(door):
    error = door("diff", ["old.csv", "repeats.csv"], {"on": "k"}).error
    assert "at line 2 and line 4" in error
    assert doors.name_setting(door, "repeats") in error
    assert "validate" not in error


@pytest.mark.parametrize("door", doors.ALL)
@pytest.mark.parametrize("keys", ["b\na\n", "9\n10\n2\n"])
def test_disorder_advises_to_leave_out_sorted(door, keys):
    Path("a.csv").write_text(f"k\n{keys}")
    error = door("diff", ["a.csv", "a.csv"], {"on": "k", "sorted": True}).error
    assert f"out {doors.name_setting(door, 'sorted')}" in error.replace("--", "")


def test_stats_in_python():
    Path("wider.csv").write_text("k,a,big-b\n1,P,x\n2,,x\n4,s,x\n")
    with rowjoin.connect() as db, pytest.warns(Warning, match="not compared"):
        result = asyncio.run(db.read("old.csv").adiff(db.read("wider.csv"), on="k"))
        assert result.stats == {
            "added": 1, "removed": 1, "changed": 1, "same": 1, "rows_out": 3,
            "changes": {"a": 1}, "removed_columns": ["n"], "added_columns": ["big-b"],
        }  # fmt: skip


def test_a_result_of_csv_still_has_empty_for_null():
    with rowjoin.connect() as db:
        from_csv, from_json = (db.read(name).sort("k") for name in ("old.csv", "empties.jsonl"))
        nulls = db.read("nulls.jsonl")
        assert from_csv.select(["k", "a", "n"]).diff(nulls, on="k").stats["same"] == 3
        assert from_json.diff(nulls, on="k").stats["changes"] == {"a": 1}


def test_a_stored_result_of_csv_still_has_empty_for_null(server):
    with server.connect() as db:
        table = db.table(f"{server.own}.t")
        assert db.read("old.csv").select(where="k > 0").diff(table, on="k").stats["same"] == 3


# Applying a diff

COLUMNS = ("k", "a", "b")
CELLS = ["", "x", "y", "1.0", "1", 'a "b", c', "two\nlines", "é", None]


def make_rows(rng, count, has_repeats):
    def make_row(key):
        return {"k": f"{key:05}", "a": rng.choice(CELLS), "b": rng.choice(CELLS)}

    keys = rng.choices(range(count // 3), k=count) if has_repeats else range(count)
    rows = [make_row(key) for key in keys]
    edited = [
        {**row, rng.choice("ab"): rng.choice(CELLS)} if rng.random() < 0.3 else row for row in rows
    ]
    return [rng.sample(each, count * 9 // 10) for each in (rows, edited)]


def spell(row):
    return tuple(row[name] for name in COLUMNS)


def apply_by_key(old, changes):
    rows = {row["k"]: dict(row) for row in old}
    for change in changes:
        key = change["k"]
        assert (key in rows) == (change["change"] != "added")
        if change["change"] == "removed":
            del rows[key]
        elif "changed_columns" in change:
            if key in rows:
                names = {name for name in COLUMNS if rows[key][name] != change[name]}
                assert set(change["changed_columns"].split(",")) == names
            rows[key] = change
        elif change["change"] == "changed":
            assert rows[key][change["column"]] == change["old"] != change["new"]
            rows[key][change["column"]] = change["new"]
        else:
            rows[key] = None  # this layout has only the key of an added row
    return rows


def diff(old, new, **options):
    for name, rows in (("left.jsonl", old), ("right.jsonl", new)):
        rows = sorted(rows, key=lambda row: row["k"]) if options.get("sorted") else rows
        Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))
    with rowjoin.connect() as db, warnings.catch_warnings():
        warnings.simplefilter("error")
        result = db.read("left.jsonl").diff(db.read("right.jsonl"), **options)
        return list(result), result.stats


WAYS = {
    "hash": {},
    "sorted": {"sorted": True},
    "disk": {"memory_limit": "1K"},
    "one-by-one": {"chunk_size": 1},
}


@pytest.mark.parametrize("layout", ["rows", "cells"])
@pytest.mark.parametrize("way", WAYS)
def test_a_diff_turns_the_old_rows_into_the_new(way, layout):
    old, new = make_rows(random.Random(way + layout), 600, has_repeats=False)
    changes, stats = diff(old, new, on="k", layout=layout, **WAYS[way])
    rows = apply_by_key(old, changes)
    assert rows.keys() == {row["k"] for row in new}
    assert all(spell(rows[row["k"]] or row) == spell(row) for row in new)
    assert stats["same"] == len(set(map(spell, old)) & set(map(spell, new)))
    assert stats["added"] + stats["changed"] + stats["same"] == len(new)
    assert stats["removed"] + stats["changed"] + stats["same"] == len(old)


@pytest.mark.parametrize("layout", ["rows", "cells"])
@pytest.mark.parametrize("way", WAYS)
def test_a_diff_without_a_key_counts_repeats(way, layout):
    old, new = make_rows(random.Random(way + layout), 600, has_repeats=True)
    for rows in (old, new) if way == "sorted" else ():
        rows.sort(key=lambda row: [(cell is not None, cell) for cell in spell(row)])
    changes, _ = diff(old, new, layout=layout, **WAYS[way])
    old, new = Counter(map(spell, old)), Counter(map(spell, new))
    for kind, rows in (("removed", old - new), ("added", new - old)):
        assert Counter(spell(row) for row in changes if row["change"] == kind) == rows


@pytest.mark.parametrize("way", WAYS)
def test_repeats_pair_in_their_order(way):
    old, new = make_rows(random.Random(way), 600, has_repeats=True)
    changes, _ = diff(old, new, on="k", repeats="pair", **WAYS[way])
    expected = []
    for key in sorted({row["k"] for row in old + new}):
        was, now = ([spell(row) for row in rows if row["k"] == key] for rows in (old, new))
        expected += [("changed", b) for a, b in zip(was, now, strict=False) if a != b]
        expected += [("removed", row) for row in was[len(now) :]]
        expected += [("added", row) for row in now[len(was) :]]
    assert [(row["change"], spell(row)) for row in changes] == expected


# Workbooks

FILLS = {"FFC6EFCE": "+", "FFFFC7CE": "-", "FFFFEB9C": "~", "00000000": " "}


@pytest.mark.parametrize(
    ("layout", "looks"),
    [("rows", ["    ~", "+++++", "-----"]), ("cells", ["   ~~", "+++++", "-----"])],
)
def test_a_workbook_has_highlights_and_a_summary(layout, looks):
    command = ["rowjoin", "diff", "old.csv", "new.csv", "--on=k", f"--layout={layout}"]
    subprocess.run([*command, "-o", "changes.xlsx"], check=True, timeout=doors.TIME_OUT)
    book = openpyxl.load_workbook("changes.xlsx")
    assert book.sheetnames == ["Changes", "Summary"]
    rows = list(book["Changes"].iter_rows(min_row=2))
    assert [row[0].value for row in rows] == ["changed", "added", "removed"]
    assert ["".join(FILLS[cell.fill.fgColor.rgb] for cell in row) for row in rows] == looks
    assert list(book["Summary"].values) == [
        ("item", "name", "rows"),
        ("old", "old.csv", None),
        ("new", "new.csv", None),
        *((change, None, 1) for change in ("added", "removed", "changed", "same")),
        ("changed in column", "a", 1),
    ]


def test_a_workbooks_blank_cell_equals_empty_text():
    with rowjoin.connect() as db:
        db.read("empties.jsonl").write("book.xlsx")
    for other in ("empties.jsonl", "nulls.jsonl"):
        assert doors.command("diff", ["book.xlsx", other], {"on": "k"}).rows == []
