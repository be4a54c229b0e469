"""Diffs through the four doors, applied to the old rows, and as workbooks."""

import asyncio
import itertools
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
ADDED = [("added", "4", "n", None, "4"), ("added", "4", "a", None, "s")]
REMOVED = ("removed", "3", None, None, None)

# The inputs, settings besides on=k and layout=cells, the rows, and a part of the one warning.
CASES = {
    "cells": ("old.csv", "new.csv", {}, [("changed", "1", "a", "p", "P"), *ADDED, REMOVED], None),
    "sorted": ("old.csv", "new.csv", {"sorted": True, "ignore": "a"}, [*ADDED, REMOVED], None),
    "empty-equals-null": ("old.csv", "nulls.jsonl", {}, [], None),
    "absent-equals-null": ("absent.jsonl", "nulls.jsonl", {}, [], None),
    "json-tells-them-apart": (
        "nulls.jsonl", "empties.jsonl", {}, [("changed", "2", "a", None, "", "old")], None,
    ),
    "json-spacing": (
        "tight.jsonl", "spaced.jsonl", {},
        [("changed", "2", "a", r'["\"x y"]', r'["\"xy"]', None)], None,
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
        "old.csv", "repeats.csv", {"repeats": "pair"},
        [("added", "1", "a", None, "q"), ("added", "1", "n", None, "1.5")], None,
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
TABLE_NUMBERS = itertools.count()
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
            "left_empty_rows": 0, "left_unreadable_rows": 0,
            "right_empty_rows": 0, "right_unreadable_rows": 0,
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


@pytest.mark.parametrize("door", doors.ALL)
def test_without_a_key_there_is_no_advice_on_keys(door):
    Path("a.csv").write_text("k\n007\n")
    Path("b.csv").write_text("k\n7\n")
    outcome = door("diff", ["a.csv", "b.csv"], {})
    assert (len(outcome.rows), outcome.warnings) == (2, [])


# Damage that equal numbers would hide


def write_column(name, cells):
    rows = (f"{i};{cell}\n" for i, cell in enumerate(cells))
    Path(name).write_text("k;v\n" + "".join(rows))


def list_changed(door, inputs, settings):
    outcome = door("diff", inputs, {"on": "k", "layout": "cells", **settings})
    assert outcome.error is None
    return [row[3] for row in outcome.rows], outcome.warnings


# An old text, the number that it has become, and whether that is a change.
MIGRATED = [
    ("00501", "501", True), ("+4930123", "4930123", True), ("12E3", "12000", True),
    ("-07", "-7", True), ("2.50", "2.5", False), ("0.5", "0.5", False), ("0", "0", False),
    ("1e+03", "1000", False), ("$7", "7", False), ("+1.5", "1.5", False),
]  # fmt: skip


@pytest.fixture
def migrated(server):
    write_column("a.csv", [old for old, _, _ in MIGRATED])
    rows = ", ".join(f"('{i}', {new})" for i, (_, new, _) in enumerate(MIGRATED))
    name = f"{server.own}.migrated_{next(TABLE_NUMBERS)}"
    server.create(name, f"SELECT k, v::decimal(9,1) FROM (VALUES {rows}) AS t (k, v)")
    return ["a.csv", f"{server.uri}#{name}"]


@pytest.mark.parametrize("door", doors.ALL)
def test_a_code_that_became_a_number_is_a_change(door, migrated):
    damaged = [old for old, _, is_change in MIGRATED if is_change]
    assert list_changed(door, migrated, {}) == (damaged, [])
    assert list_changed(door, migrated, {"tolerance": "0.001"}) == (damaged, [])
    assert list_changed(door, migrated, {"compare-as": "v:number"}) == ([], [])
    rows = door("diff", migrated, {}).rows
    assert sorted(row[3] for row in rows if row[0] == "removed") == sorted(damaged)


def test_a_key_that_became_a_number_is_a_change(migrated):
    changed, _ = list_changed(doors.command, migrated, {"on": "v"})
    assert changed == [old for old, _, is_change in MIGRATED if is_change]
    assert list_changed(doors.command, migrated, {"on": "v", "ignore": "v"}) == ([], [])


@pytest.mark.parametrize("door", doors.ALL)
def test_another_currency_is_a_change(door):
    write_column("a.csv", ["$100", "5 £", "$3"])
    write_column("b.csv", ["€100", "5 ¥", "$3.0"])
    inputs, as_number = ["a.csv", "b.csv"], {"compare-as": "v:number"}
    assert list_changed(door, inputs, {}) == (["$100", "5 £", "$3"], [])
    for settings in as_number, {"tolerance": "v:1"}:
        assert list_changed(door, inputs, settings) == (["$100", "5 £"], [])
    assert len(door("diff", inputs, as_number).rows) == 4


@pytest.mark.parametrize(
    ("old", "new", "settings"),
    [
        (["00501", "02134"], ["501", "2134"], {}),
        (["1.0", "2.0", "00501"], ["1", "2", "501"], {}),
        (["1.0", "2.0"], ["1", "2"], {"compare-as": "V:text"}),
    ],
)
def test_no_advice_hides_codes_or_contradicts(old, new, settings):
    write_column("a.csv", old)
    write_column("b.csv", new)
    assert list_changed(doors.command, ["a.csv", "b.csv"], settings) == (old, [])


QUANTITIES = {
    "1001": "1002", "+4930123": "004930123", "1.5": "2", "200": "200.2", "-50.0": "-50.1",
    "inf": "1.5",
}  # fmt: skip


@pytest.mark.parametrize("door", doors.ALL)
@pytest.mark.parametrize(
    ("settings", "equal"),
    [
        ({"tolerance": "1"}, {"1.5", "200", "-50.0"}),
        ({"tolerance": "0,2"}, {"200", "-50.0"}),
        ({"tolerance": "v:1"}, {"1001", "1.5", "200", "-50.0"}),
        ({"tolerance": "v:0.1%"}, {"1001", "200"}),
        ({"tolerance": "1,v:0"}, set()),
        ({"tolerance": "1", "compare-as": "v:number"}, QUANTITIES.keys() - {"inf"}),
    ],
)
def test_a_tolerance_is_for_quantities(door, settings, equal):
    write_column("a.csv", QUANTITIES)
    write_column("b.csv", QUANTITIES.values())
    changed, _ = list_changed(door, ["a.csv", "b.csv"], settings)
    assert QUANTITIES.keys() - changed == equal


def test_a_bare_tolerance_follows_the_types():
    Path("a.csv").write_text("k,account,price\n1,1001,5\n")
    Path("b.csv").write_text("k,account,price\n1,1002,6\n")
    types = {"account": "integer", "price": "float"}
    with rowjoin.connect() as db:
        old, new = (db.read(name, column_types=types) for name in ("a.csv", "b.csv"))
        assert old.diff(new, on="k", tolerance=1).stats["changes"] == {"account": 1}
        by_column = old.diff(new, on="k", tolerance={"account": "0.1%", "price": 0.5})
        assert by_column.stats["changes"] == {"price": 1}


@pytest.mark.parametrize(
    ("settings", "error"),
    [
        ({"compare-as": "n:text,N:number"}, "both as text and as number"),
        ({"tolerance": "n:1,N:2"}, "twice"),
        ({"tolerance": "k:1"}, "is a key"),
        ({"tolerance": "n:0,5"}, "decimals with a point"),
        ({"tolerance": "n:-1%"}, "not a distance"),
        ({"tolerance": "x:1"}, 'no column "x"'),
        ({"tolerance": "n:1", "compare-as": "n:text"}, "compared as text"),
        ({"tolerance": "n:1", "on": None}, "needs a key"),
    ],
)
def test_settings_that_make_no_sense(settings, error):
    settings = {name: value for name, value in {"on": "k", **settings}.items() if value}
    assert error in doors.command("diff", ["old.csv", "new.csv"], settings).error


@pytest.mark.parametrize(
    ("old", "new", "alone"),
    [("Total,a,A", " total,a,A ", []), ("ID,x", "id,Id,x", ["ID", "id", "Id"])],
)
def test_names_pair_loosely_unless_that_is_a_guess(old, new, alone):
    Path("a.csv").write_text(f"k,{old}\n")
    Path("b.csv").write_text(f"k,{new}\n")
    with rowjoin.connect() as db, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        stats = db.read("a.csv").diff(db.read("b.csv"), on="k").stats
    assert stats["removed_columns"] + stats["added_columns"] == alone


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
    known = set(rows)
    for change in changes:
        key = change["k"]
        assert (key in known) == (change["change"] != "added")
        if change["change"] == "removed":
            del rows[key]
        elif "changed_columns" in change:
            if key in rows:
                names = {name for name in COLUMNS if rows[key][name] != change[name]}
                assert set(change["changed_columns"].split(",")) == names
            rows[key] = change
        elif change["change"] == "changed":
            assert rows[key][change["column"]] == change["old"] != change["new"]
            assert change["null_in"] == next((k for k in ("old", "new") if change[k] is None), None)
            rows[key][change["column"]] = change["new"]
        else:
            row = rows.setdefault(key, dict.fromkeys(COLUMNS) | {"k": key})
            row[change["column"]] = change["new"]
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
    assert all(spell(rows[row["k"]]) == spell(row) for row in new)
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
    waiting, expected = list(old), []
    for row in new:
        partner = next((each for each in waiting if each["k"] == row["k"]), None)
        waiting = [each for each in waiting if each is not partner]
        if partner is None or spell(partner) != spell(row):
            expected.append(("added" if partner is None else "changed", spell(row)))
    expected += [("removed", spell(row)) for row in waiting]
    if WAYS[way].get("sorted"):
        expected.sort(key=lambda change: change[1][0])
    assert [(row["change"], spell(row)) for row in changes] == expected


@pytest.mark.parametrize("key, n_changes", [(["--on=k"], 1), ([], 2)])
def test_an_empty_cell_differs_from_the_null_text(tmp_path, key, n_changes):
    (tmp_path / "a.csv").write_text("k,v\n1,\n2,NULL\n")
    (tmp_path / "b.csv").write_text("k,v\n1,NULL\n2,NULL\n")
    words = ["rowjoin", "diff", "a.csv", "b.csv", "--null-text=NULL", *key]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, check=True, timeout=60)
    assert len(done.stdout.splitlines()) == 1 + n_changes


# Workbooks

FILLS = {"FFC6EFCE": "+", "FFFFC7CE": "-", "FFFFEB9C": "~", "FFFFF8DC": "x", "00000000": " "}


def describe_sheet(sheet):
    return [
        ("".join(FILLS[cell.fill.fgColor.rgb] for cell in row), *(cell.value for cell in row))
        for row in sheet.iter_rows(min_row=2)
    ]


@pytest.mark.parametrize("door", doors.ALL)
def test_a_workbook_has_old_values_below_the_new(door):
    Path("typed.csv").write_text("k,a,n\n1,p,2.5\n2,q,2\n3,r,3\n")
    settings = {"on": "k", "input-column-types": "n:decimal", "output-location": "changes.xlsx"}
    settings["select"] = "n as m, change, k, a, upper(a) as b, n"
    assert door("diff", ["old.csv", "typed.csv"], settings).error is None
    book = openpyxl.load_workbook("changes.xlsx")
    assert describe_sheet(book["Changes"]) == [
        ("~    ~", 2.5, "changed", 1, "p", "P", 2.5),
        ("x    x", 1.5, "was", 1, None, None, 1.5),
        ("   ~  ", 2, "changed", 2, "q", "Q", 2),
        ("   x  ", None, "was", 2, None, None, None),
    ]
    assert book["Changes"]["A3"].font.strike
    assert ("changed", None, 2) in list(book["Summary"].values)


def test_a_workbook_is_the_same_from_a_database(server):
    def describe(name):
        book = openpyxl.load_workbook(name)
        return describe_sheet(book["Changes"]), list(book["Summary"].values)[3:]

    doors.command("diff", ["old.csv", "new.csv"], {"on": "k", "output-location": "a.xlsx"})
    with server.connect() as db:
        db.read("old.csv").diff("new.csv", on="k").write("b.xlsx")
    rowjoin.read("old.csv").diff("new.csv", on="k").select(where="k > 0").write("c.xlsx")
    assert describe("a.xlsx") == describe("b.xlsx") == describe("c.xlsx")


@pytest.mark.parametrize(
    ("layout", "looks"),
    [
        ("rows", ["    ~", "    x", "+++++", "-----"]),
        ("cells", ["   ~~", "+++++", "+++++", "-----"]),
    ],
)
def test_a_workbook_has_highlights_and_a_summary(layout, looks):
    command = ["rowjoin", "diff", "old.csv", "new.csv", "--on=k", f"--layout={layout}"]
    subprocess.run([*command, "-o", "changes.xlsx"], check=True, timeout=doors.TIME_OUT)
    book = openpyxl.load_workbook("changes.xlsx")
    assert book.sheetnames == ["Changes", "Summary"]
    rows = describe_sheet(book["Changes"])
    kinds = dict.fromkeys(row[1] for row in rows if row[1] != "was")
    assert list(kinds) == ["changed", "added", "removed"]
    assert [row[0] for row in rows] == looks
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


# Keys that nearly match, in a diff and in the joins that it is made of

NEARLY = "only in spelling"
JOINS = {
    "hash": ("join", {}),
    "other-build": ("join", {"build": "left", "how": "outer"}),
    "first": ("join", {"match": "first"}),
    "merge": ("merge", {}),
    "merge-first": ("merge", {"match": "first"}),
    "diff": ("diff", {}),
}


def write_keys(left, right):
    for name, keys in ("a.csv", left), ("b.csv", right):
        Path(name).write_text("k\n" + "".join(f"{key}\n" for key in sorted(keys)))
    return ["a.csv", "b.csv"]


@pytest.mark.parametrize("door", doors.ALL)
@pytest.mark.parametrize("join", JOINS)
def test_keys_that_nearly_match_get_advice(door, join):
    verb, settings = JOINS[join]
    # Such a merge does not look at the right row after the last partner.
    shared = ["1234", "9"] if join == "merge-first" else ["1234"]
    inputs = write_keys(["0007", *shared], ["7", *shared])
    (warning,) = door(verb, inputs, {"on": "k", **settings}).warnings
    assert '"0007" and "7"' in warning
    assert doors.name_setting(door, "key-type") in warning


@pytest.mark.parametrize(
    ("left", "right", "settings", "advice"),
    [
        ("7.0", "7", {}, "--key-type number"),
        ("-07", "-7", {}, "--key-type number"),
        ("Åsa", "åsa", {}, "--ignore-case"),
        ("a ", "a", {}, "--trim"),
        ("é", "e\u0301", {}, "NFC"),
        ("A ", "a", {"trim": True}, "--ignore-case"),
        ("70", "7", {}, None),
        ("1.10", "1.1", {}, None),
        ("é", "e", {}, None),
        (" ", "  ", {}, None),
    ],
)
def test_advice_names_the_difference(left, right, settings, advice):
    inputs = write_keys([left, "m"], [right, "m"])
    warned = doors.command("join", inputs, {"on": "k", **settings}).warnings
    assert [advice in text and text.count("\n") == 2 for text in warned] == [True] * bool(advice)


def test_advice_for_a_key_of_two_columns():
    Path("a.csv").write_text("k,n\na,1\nb,02\n")
    Path("b.csv").write_text("k,n\na,1\nb,2\n")
    (warning,) = doors.command("join", ["a.csv", "b.csv"], {"on": "k,n"}).warnings
    assert '("b", "02") and ("b", "2")' in warning
    assert "--key-type text,number" in warning


@pytest.mark.parametrize("join", JOINS)
def test_a_key_that_nearly_matches_one_with_a_partner(join):
    verb, settings = JOINS[join]
    settings = {"on": "k", **settings}
    warned = doors.command(verb, write_keys(["a", "a "], ["a"]), settings).warnings
    assert [NEARLY in text for text in warned] == [True] * (verb != "diff")
    both = ["a", "a "]
    assert doors.command(verb, write_keys([*both, "b"], both), settings).warnings == []


@pytest.mark.parametrize("verb", ["join", "merge", "diff"])
def test_one_late_key_is_noticed_however_the_work_is_done(verb):
    keys = [f"k{i:05}" for i in range(40000)]
    inputs = write_keys([*keys, "k39000X"], [*keys, "k39000x"])
    for settings in {}, {"memory-limit": "256K"}:
        (warning,) = doors.application(verb, inputs, {"on": "k", **settings}).warnings
        assert '"k39000X" and "k39000x"' in warning
