"""One row for each key, through all doors."""

import json
from pathlib import Path

import doors
import pytest
import rowjoin

HISTORY = "id,at\na,9\nB,n/a\n,1\nb,3\na,10\n,2\n a,\n"
A9, B, BLANK1, B3, A10, BLANK2, SPACED = (
    tuple(line.split(",")) for line in HISTORY.split("\n")[1:-1]
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.csv").write_text(HISTORY)


@pytest.mark.parametrize("door", doors.ALL)
def test_the_latest_row_of_each_key(door):
    settings = {"on": "id", "latest": "at", "ignore-case": True, "trim": True}
    outcome = door("unique", ["in.csv"], settings)
    assert outcome.rows == [BLANK1, B3, A10, BLANK2]
    (warning,) = outcome.warnings
    assert "2 rows have a blank in the key" in warning
    assert doors.name_setting(door, "null-keys") in warning


@pytest.mark.parametrize("door", [doors.command, doors.python])
def test_disorder_is_an_error(door):
    error = door("unique", ["in.csv"], {"on": "id", "sorted": True}).error
    assert 'in.csv, line 3: not sorted by "id": "B" comes after "a".' in error
    assert "Leave out " + ("--sorted" if door is doors.command else "sorted=") in error


def test_the_command_writes_and_counts_the_dropped_rows():
    flags = ["--on=id", "--keep=last", "--null-keys=match", "--dropped=rest.csv", "--report=r.json"]
    done = doors.run("rowjoin", "unique", "in.csv", *flags)
    assert (done.stdout, done.stderr) == ("id,at\nB,n/a\nb,3\na,10\n,2\n a,\n", "")
    assert Path("rest.csv").read_text() == "id,at\na,9\n,1\n"
    report = json.loads(Path("r.json").read_text())
    assert [report[name] for name in ("rows-read", "kept", "dropped", "blank-keys")] == [7, 5, 2, 2]


def test_typed_columns_compare_by_value():
    Path("in.csv").write_text("k,at\n1.0,9\n1,10\n2,\n")
    rows = rowjoin.read("in.csv", column_types={"k": "decimal", "at": "integer"})
    result = rows.unique("k", latest="at", dropped="rest.csv")
    assert [row["at"] for row in result] == [10, None]
    assert result.dtypes == rows.dtypes
    assert Path("rest.csv").read_text() == "k,at\n1.0,9\n"


@pytest.mark.parametrize(
    "text, settings, message",
    [
        ("k,at\n", {"latest": "at"}, "latest=... needs a key"),
        ("k,at\n", {"on": "k", "latest": "k,at"}, "takes one column"),
        ("k,at\n", {"on": "k", "latest": "when"}, 'no column "when"'),
        ("k,at\n", {"on": "k", "select": "count(*) as n"}, "totals count all rows"),
        ("k,at\n1,03/04/2025\n1,04/03/2025\n", {"on": "k", "latest": "at"}, "date-order"),
        (
            "k,at\n1,9\n1,10\n2,7b\n",
            {"on": "k", "latest": "at", "sorted": True},
            'line 4, column "at": this cell changes how the column is ordered',
        ),
    ],
)
def test_errors(text, settings, message):
    Path("in.csv").write_text(text)
    assert message in doors.application("unique", ["in.csv"], settings).error


def test_empty_text_is_a_key_where_there_are_nulls():
    Path("in.jsonl").write_text('{"k":""}\n{"k":null}\n{"k":""}\n')
    outcome = doors.application("unique", ["in.jsonl"], {"on": "k"})
    assert outcome.rows == [("",), (None,)]
    (warning,) = outcome.warnings
    assert '2 rows have "" as the key "k", and only one of them is kept' in warning
