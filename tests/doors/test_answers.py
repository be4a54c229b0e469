"""A result that is wrong, or unlikely to be meant, never comes without a word at any door."""

import subprocess
import unicodedata
from pathlib import Path

import doors
import pytest
import rowjoin

JOINS = ("join", "merge")
LEFT, RIGHT = "k,a\n1,p\n2,q\n", "k,b\n1,x\n2,y\n"
TWICE = "k,b\n1,x\n1,y\n"
BLANK_A, BLANK_B = (f'{{"k":"","{name}":"1"}}\n{{"k":"","{name}":"2"}}\n' for name in "ab")
MORE = {"condition": "left.a > right.b"}
NUMBER, DATE = {"key-type": "number"}, {"key-type": "date"}
NFD = unicodedata.normalize("NFD", "é")

# The inputs, the settings, the number of rows, and a part of each warning.
WARNINGS = {
    "numbers": ("k,a\n1,9.50\n2,120.00\n", "k,b\n1,10.00\n2,20.00\n", MORE, 1, []),
    "same-order": ("k,a\n1,2025-02-01\n2,30\n", "k,b\n1,2025-01-31\n2,20\n", MORE, 2, []),
    "json-numbers": ('{"k":1,"a":10}\n', '{"k":1,"b":9}\n', MORE, 1, []),
    "settled-mark": ("k;a\n1,5;p\n2.500;q\n", "k,b\n1.5,x\n2500,y\n", NUMBER, 2, []),
    "settled-order": (
        "k,a\n31/01/2025,p\n01/02/2025,q\n", "k,b\n2025-01-31,x\n2025-02-01,y\n", DATE, 2, [],
    ),
    "mark-of-a-side": (
        "k;a\n1.500;p\n", "k;b\n1,500;x\n",
        {**NUMBER, "left-decimal-mark": "comma", "decimal-mark": "point"}, 1, [],
    ),
    "order-of-a-side": (
        "k,a\n1,03/04/2025\n", "k,b\n1,04/03/2025\n",
        {"condition": "date(left.a) = right.b", "left-date-order": "dmy",
         "right-date-order": "mdy"}, 1, [],
    ),
    "left-grows": (LEFT, TWICE, {"how": "left"}, 3, ['left row with the key "1" has several']),
    "right-grows": (TWICE, LEFT, {"how": "right"}, 3, ['right row with the key "1"']),
    "full-is-outer": (LEFT, "k,b\n2,x\n3,y\n", {"how": "full"}, 3, []),
    "growth-is-meant": (LEFT, TWICE, {"how": "left", "validate": "one-to-many"}, 3, []),
    "one-passes": (LEFT, TWICE, {"how": "left", "condition": "right.b = 'x'"}, 2, []),
    "two-pass": (LEFT, TWICE, {"how": "left", "condition": "right.b != ''"}, 3, ["several"]),
    "empty": (LEFT, "k,b\n", {}, 0, ["the right input has no rows"]),
    "no-match": ("k,a\nA,p\n", "k,b\na,x\n", {}, 0, ["differ in letter case"]),
    "accents": (f"k,a\n{NFD},p\n", "k,b\né,x\n", {}, 0, ["left keys have decomposed accents"]),
    "blanks": (BLANK_A, BLANK_B, {}, 4, ["1 key repeated", "4 of the 4"]),
    "blanks-under-limit": (
        BLANK_A, BLANK_B, {"limit": 3}, 3, ["both sides.", "each other."],
    ),
    "only-pairs-that-pass": (
        BLANK_A, BLANK_B, {"condition": "left.a = right.b"}, 2,
        ["2 of the 2 rows"],
    ),
    "repeats-that-pass": (
        "k,a\n1,p\n1,q\n", TWICE, {"condition": "left.a != right.b"}, 4, ["1 key repeated"],
    ),
    "limit-0": (LEFT, "k,b\n3,x\n", {"limit": 0}, 0, []),
}  # fmt: skip

SPREAD = 'k,a\n0,"two\nlines"\n1,p\n1,q\n'
UNIQUE = {"validate": "one-to-one"}
# The inputs, the settings, and a part of the error.
ERRORS = {
    "two-marks": ("k;a\n1.5;x\n2.500,50;y\n", RIGHT, NUMBER, "needs a decimal comma"),
    "two-marks-in-a-condition": (
        "k;a\n1;1.5\n2;2,5\n", RIGHT, {"condition": "left.a > 0"}, "needs a decimal comma",
    ),
    "two-orders": (
        "k,a\n13/04/2025,p\n04/14/2025,q\n", "k,b\n2026-01-01,x\n", DATE, "has the month first",
    ),
    "repeat-with-partner": (SPREAD, RIGHT, UNIQUE, "at line 4 and line 5."),
    "repeat-without-partner": (SPREAD, "k,b\n2,y\n", UNIQUE, "at line 4 and line 5."),
    "repeat-on-the-right": (RIGHT, SPREAD, UNIQUE, "at line 4 and line 5."),
}  # fmt: skip


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(*texts):
    names = [f"{i}.{'jsonl' if text[0] == '{' else 'csv'}" for i, text in enumerate(texts)]
    for name, text in zip(names, texts, strict=True):
        Path(name).write_text(text)
    return names


def check_warnings(outcome, parts):
    assert outcome.error is None
    assert len(outcome.warnings) == len(parts), outcome.warnings
    for part, text in zip(parts, outcome.warnings, strict=True):
        assert part in text


@pytest.mark.parametrize("door", doors.ALL)
@pytest.mark.parametrize("verb", JOINS)
@pytest.mark.parametrize("name", WARNINGS)
def test_warning(door, verb, name):
    *texts, settings, n_rows, parts = WARNINGS[name]
    outcome = door(verb, write(*texts), {"on": "k", **settings})
    check_warnings(outcome, parts)
    assert len(outcome.rows) == n_rows


@pytest.mark.parametrize("door", doors.ALL)
@pytest.mark.parametrize("verb", JOINS)
@pytest.mark.parametrize("name", ERRORS)
def test_error(door, verb, name):
    *texts, settings, part = ERRORS[name]
    assert part in door(verb, write(*texts), {"on": "k", **settings}).error


def test_a_settled_mark_outlasts_a_spill():
    rows = "".join(f"{i // 1000}.{i % 1000:03};x\n" for i in range(1000, 40000))
    inputs = write("k,a\n1500,p\n", f"k;b\n99.000,5;y\n{rows}")
    settings = {"on": "k", "memory-limit": "1M", **NUMBER}
    assert doors.command("join", inputs, settings).rows == [("1500", "p", "x")]


@pytest.mark.parametrize("door", doors.ALL)
def test_concat_matches_names(door):
    inputs = write("n,CustomerId\n1,a\n", '{"n":"2","customerid ":"b"}\n')
    exact = door("concat", inputs, {"match-names": "exact"})
    assert (exact.rows, exact.warnings) == ([("1", "a", None), ("2", None, "b")], [])
    loose = door("concat", inputs, {})
    assert (loose.rows, loose.warnings) == ([("1", "a"), ("2", "b")], [])
    assert "customerid" not in Path(doors.OUTPUT).read_text()


@pytest.mark.parametrize("door", doors.ALL[:3])
def test_concat_of_one_input(door):
    assert door("concat", write(LEFT), {}).rows == [("1", "p"), ("2", "q")]


@pytest.mark.parametrize("flags", [[], ["--sorted"]])
def test_limit_0_writes_the_header(flags):
    line = ["rowjoin", *write(LEFT, RIGHT), "--on=k", "--limit=0", *flags]
    assert subprocess.check_output(line, text=True, timeout=doors.TIME_OUT) == "k,a,b\n"


def test_stats():
    with rowjoin.connect() as db:
        left, right = map(db.read, write(LEFT, TWICE))
        stats = left.merge(right, on="k").stats
        assert (stats["left_unmatched"], stats["rows_out"], stats["spilled"]) == (1, 2, False)
        assert (left.stats, left.concat(right).stats) == (None, {"rows_out": 4, "empty_rows": 0})
        Path("gaps.csv").write_text("k,a\n1,p\n,\n\n2,q\n")
        assert left.concat(db.read("gaps.csv")).stats == {"rows_out": 4, "empty_rows": 2}


def test_a_join_in_a_database_has_stats_and_warns_of_an_empty_input():
    with rowjoin.connect("duckdb:data.duckdb") as db:
        left, right = map(db.read, write(LEFT, "k,c\n1,x\n"))
        table = left.join(right, on="k")
        assert table.merge(table, on="k").stats == {"rows_out": 2}
        with pytest.warns(UserWarning, match="right input has no rows"):
            table.merge(left.join(right, on="k", limit=0), on="k")
