"""Changes and diffs, applied through the four doors."""

import asyncio
import json
import random
import warnings
from pathlib import Path

import doors
import pytest
import rowjoin

BASE = "k,a,ts\n1,p,5\n2,q,5\n3,r,\n"
P, Q, R = ("1", "p", "5"), ("2", "q", "5"), ("3", "r", "")
LOG = {"latest": "ts", "delete-where": "op = 'D'"}
ROWS, CELLS = "change,changed_columns,k,a,ts\n", "change,k,column,old,new\n"

# The changes, settings besides on=k, and the rows or a part of the error.
CASES = {
    "in-order": ("k,a\n9,y\n1,x\n8,z\n1,w\n9,\n", {},
        [("1", "w", "5"), Q, R, ("9", "y", None), ("8", "z", None)]),
    "keep": ("A,k,ts\n,1,6\n", {}, [("1", "p", "6"), Q, R]),
    "clear": ("k,a\n1,\n", {"blanks": "clear"}, [("1", "", "5"), Q, R]),
    "latest": ("k,a,ts,op\n1,x,10,U\n1,y,9,U\n2,,4,D\n3,z,0,U\n", LOG,
        [("1", "x", "10"), Q, ("3", "z", "0")]),
    "again": ("k,a,ts,op\n1,,7,U\n1,,6,D\n2,,5,D\n4,s,1,U\n4,,2,D\n", LOG, [("1", "", "7"), R]),
    "other-names": ("id,a\n2,x\n", {"on": None, "left-on": "k", "right-on": "id"},
        [P, ("2", "x", "5"), R]),
    "add": ("k,b\n2,x\n", {"extra-columns": "add"}, [(*P, None), (*Q, "x"), (*R, None)]),
    "ignore": ("k,b\n2,x\n", {"extra-columns": "ignore"}, [P, Q, R]),
    "extra": ("k,b\n2,x\n", {}, 'has the column "b"'),
    "no-key": ("k,a\n2,x\n", {"on": None}, "a key has to say"),
    "blank-key": ("k,a\n2,x\n,y\n", {}, "line 3: the key is blank"),
    "blank-version": ("k,ts\n2,\n", {"latest": "ts"}, 'line 2, column "ts": a blank'),
    "bad-version": ("k,ts\n2,6\n1,soon\n", {"latest": "ts"}, 'line 3, column "ts": "soon"'),
    "diff": (f"{ROWS}changed,a,1,,9\nremoved,,2,q,5\n", {}, [("1", "", "5"), R]),
    "diff-and-latest": (ROWS, {"latest": "ts"}, "is a diff"),
    "old-cell": (f"{CELLS}changed,1,a,p,x\nchanged,2,a,p,x\n", {},
        'line 3, key "2", column "a": the diff\'s old value is "p"'),
    "old-row": (f"{ROWS}removed,,2,x,5\n", {}, 'old value is "x"'),
    "was": (f"{ROWS}changed,a,1,x,5\nwas,a,1,o,\n", {}, 'old value is "o"'),
    "applied": (f"{ROWS}changed,a,1,p,5\n", {}, "has that already"),
    "added-twice": (f"{ROWS}added,,1,p,5\n", {}, "adds a row that"),
    "keys-alone": (f"{CELLS}added,7,,,\n", {}, 'what it has in the column "a"'),
    "fewer-columns": ("change,changed_columns,k,a\nadded,,7,x\n", {}, '"ts".\nMake the diff'),
    "part-of-a-diff": ("change,k,a\nremoved,1,p\n", {"extra-columns": "ignore"}, "as in a diff"),
    "no-change": ("changed_columns,k\n,1\n", {"extra-columns": "ignore"}, 'but not "change"'),
    "removed-twice": (f"{CELLS}removed,7,,,\n", {}, "removes a row that"),
}  # fmt: skip
THROUGH_ALL_DOORS = ("latest", "old-cell")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("base.csv").write_text(BASE)


def write_json(name, rows):
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))


def apply(base, changes, *flags):
    Path("changes.csv").write_text(changes)
    return doors.run("rowjoin", "apply", base, "changes.csv", "--on=k", *flags)


@pytest.mark.parametrize(
    ("name", "door"),
    [
        (name, door)
        for name in CASES
        for door in (doors.ALL if name in THROUGH_ALL_DOORS else [doors.application])
    ],
)
def test_case(name, door):
    changes, settings, expected = CASES[name]
    Path("changes.csv").write_text(changes)
    settings = {name: value for name, value in {"on": "k", **settings}.items() if value}
    outcome = door("apply", ["base.csv", "changes.csv"], settings)
    if isinstance(expected, str):
        assert expected in outcome.error
    else:
        assert outcome == doors.Outcome(expected)


def test_untouched_cells_keep_their_bytes():
    Path("base.csv").write_text('k;a;b\n"1";"p";1,50\n"2";"q";007\n"2";"r";\n;s;\n')
    assert apply("base.csv", 'k,b\n1,"a;""b"\n', "-o", "base.csv").returncode == 0
    assert Path("base.csv").read_text() == 'k;a;b\n"1";"p";"a;""b"\n"2";"q";007\n"2";"r";\n;s;\n'
    assert 'base.csv, line 4, key "2": an earlier row' in apply("base.csv", "k,b\n2,x\n").stderr


def test_a_missing_row_is_counted_and_warned_of():
    done = apply("base.csv", "k,op\n1,D\n7,D\n", "--delete-where=op = 'D'", "--report=r.json")
    assert "deletes 1 row that base.csv lacks" in done.stderr
    report = json.loads(Path("r.json").read_text())
    assert [report[name] for name in ("updated", "deleted", "same", "missing")] == [0, 1, 2, 1]


def test_values_take_the_types_of_the_base():
    Path("typed.csv").write_text("k,n,day,at,ok\n1,1.50,2025-01-01,2025-01-01T00:00Z,true\n")
    types = {"k": "integer", "n": "decimal", "day": "date", "at": "timestamp-tz", "ok": "boolean"}
    rowjoin.read("typed.csv", column_types=types).write("base.parquet")
    before = Path("base.parquet").read_bytes()
    for column, cell in ("n", "1.505"), ("day", "soon"), ("at", "2025-01-01"), ("ok", "2"):
        done = apply("base.parquet", f"k,{column}\n1,\n1,{cell}\n", "-o", "base.parquet")
        assert f'changes.csv, line 3, column "{column}": "{cell}"' in done.stderr
    assert Path("base.parquet").read_bytes() == before
    changes = "k;n;day;at;ok\n01;2,5;03.04.2025;2025-01-01 12:00;F\n2;;13.04.2025;;\n"
    done = apply("base.parquet", changes, "--time-zone=Europe/Oslo", "--format=jsonl")
    assert done.stdout == (
        '{"k":1,"n":2.50,"day":"2025-04-03","at":"2025-01-01 11:00:00+00","ok":false}\n'
        '{"k":2,"n":null,"day":"2025-04-13","at":null,"ok":null}\n'
    )


def test_json_keeps_its_numbers_and_strings():
    write_json("base.jsonl", [{"k": 1, "n": 1, "zip": "1"}, {"k": 2, "late": [1]}])
    assert apply("base.jsonl", "k,n,zip,late\n1,2,2,[2]\n3,x,,\n").stdout == (
        '{"k":1,"n":2,"zip":"2","late":[2]}\n{"k":2,"late":[1]}\n'
        '{"k":3,"n":"x","zip":null,"late":null}\n'
    )


@pytest.mark.parametrize("suffix", ["csv.gz", "jsonl", "parquet", "xlsx"])
def test_the_output_may_be_the_base(suffix):
    base = f"master.{suffix}"
    rowjoin.read("base.csv").write(base)
    assert apply(base, "k,a\n2,x\n4,y\n", "-o", base).returncode == 0
    assert [row["a"] for row in rowjoin.read(base)] == ["p", "x", "r", "y"]


def test_an_empty_input_has_the_columns_of_the_other():
    Path("empty.jsonl").touch()
    assert apply("empty.jsonl", "k,a\n1,x\n", "--format=csv").stdout == "k,a\n1,x\n"
    assert doors.run("rowjoin", "apply", "base.csv", "empty.jsonl", "--on=k").stdout == BASE


def replay(base, changes):
    """The rows that a log gives, by the manual."""
    rows = {row["k"]: dict(row) for row in base}
    versions = {row["k"]: int(row["ts"]) for row in base}
    rows |= {change["k"]: None for change in changes if change["k"] not in rows}
    for change in sorted(changes, key=lambda change: int(change["ts"])):
        key = change["k"]
        if int(change["ts"]) >= versions.get(key, 0):
            row = rows[key] or dict.fromkeys(base[0], "")
            row |= {name: change[name] for name in row if change[name]}
            rows[key] = None if change["op"] == "D" else row
    return [row for row in rows.values() if row]


def spell_csv(rows):
    return "".join(",".join(cells) + "\n" for cells in [rows[0], *(row.values() for row in rows)])


def test_a_log_gives_the_same_rows_in_any_memory_and_on_any_threads():
    rng = random.Random(25)

    def make_row(key):
        cells = {name: rng.choice(["", "x", "y" * 40]) for name in "ab"}
        return {"k": str(key), **cells, "ts": str(rng.randrange(200))}

    base = [make_row(key) for key in rng.sample(range(12000), 10000)]
    # One key has so many changes that they are compacted.
    keys = [*rng.choices(range(9000, 13000), k=5000), *[int(base[0]["k"])] * 1500]
    changes = [make_row(key) | {"op": "D" if rng.random() < 0.1 else "U"} for key in keys]
    changes = [each | {"op": "U"} if each["k"] == base[0]["k"] else each for each in changes]
    Path("base.csv").write_text(spell_csv(base))
    expected, log = spell_csv(replay(base, changes)), spell_csv(changes)
    for way in "--threads=1", "--threads=4", "--memory-limit=64K":
        done = apply("base.csv", log, "--latest=ts", "--delete-where=op = 'D'", way)
        assert done.stdout == expected, way
    one_by_one = {"on": "k", **LOG, "output-location": "out.csv", "output-batch-size": 1}
    assert doors.application("apply", ["base.csv", "changes.csv"], one_by_one).error is None
    assert Path("out.csv").read_text() == expected


@pytest.mark.parametrize("layout", ["rows", "cells"])
def test_a_workbook_adds_a_row_of_blanks_and_finds_a_conflict(layout):
    new = BASE.replace("p", "x") + "4,,\n"
    Path("new.csv").write_text(new)
    Path("other.csv").write_text(BASE.replace("p", "o"))
    rowjoin.read("base.csv").diff("new.csv", on="k", layout=layout).write("diff.xlsx")
    assert doors.run("rowjoin", "apply", "base.csv", "diff.xlsx", "--on=k").stdout == new
    done = doors.run("rowjoin", "apply", "other.csv", "diff.xlsx", "--on=k")
    assert 'old value is "p", but other.csv has "o"' in done.stderr


def test_a_diff_that_is_cut_short_warns():
    Path("new.csv").write_text(BASE + "4,s,6\n")
    line = "rowjoin", "diff", "base.csv", "new.csv", "--on=k", "--layout=cells"
    assert "not one to apply" in doors.run(*line, "--limit=1").stderr
    assert "not one to apply" not in doors.run(*line, "--limit=2").stderr


TEXTS = ["", "x", "007", "1.50", "-3", "2025-01-31", 'a "b", c', "two\nlines", " é ", "TRUE"]


@pytest.mark.parametrize("layout", ["rows", "cells"])
@pytest.mark.parametrize(
    ("inputs", "diff"),
    [("csv", "csv"), ("csv", "xlsx"), ("csv", "parquet"), ("jsonl", "jsonl"), ("parquet", "csv")],
)
def test_a_diff_turns_the_old_rows_into_the_new(inputs, diff, layout):
    rng = random.Random(inputs + diff + layout)
    cells = {"csv": TEXTS, "jsonl": [*TEXTS, None, 5, True, [1]], "parquet": [*TEXTS[1:], None]}
    columns = ["a", "b, c", "Change", "new"]
    rows = [
        {"k": str(key or ""), **{name: rng.choice(cells[inputs]) for name in columns}}
        for key in range(inputs != "csv", 300)
    ]
    edited = [row | {rng.choice(columns): rng.choice(cells[inputs])} for row in rows]
    with rowjoin.connect() as db, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "the inputs' column")
        for name, each in ("old", rows), ("new", edited):
            write_json("rows.jsonl", rng.sample(each, 250))
            db.read("rows.jsonl").write(f"{name}.{inputs}")
        old, new = db.read(f"old.{inputs}"), db.read(f"new.{inputs}")
        changes = old.diff(new, on="k", layout=layout)
        changes.write(f"diff.{diff}")
        for given, options in (changes, {"memory_limit": "1K"}), (f"diff.{diff}", {}):
            result = asyncio.run(old.aapply(given, on="k", **options))
            assert list(result.diff(new, on="k")) == []
            assert [result.stats[name] for name in ("updated", "added", "deleted")] == [
                changes.stats[name] for name in ("changed", "added", "removed")
            ]
