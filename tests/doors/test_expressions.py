"""Computed keys and columns through the command, a launch line and an application."""

import subprocess
from pathlib import Path

import databases
import doors
import pytest

DOORS = doors.ALL[:3]
FILES = {
    "orders.csv": "id,mail,qty\n1, ADA@x.org ,2\n2,bo@x.org,3\n3,cy@x.org,x\n",
    "people.csv": "id,address,name,price\n"
    "01,ada@x.org,Ada,19.90\n02,bo@x.org,Bo,0.1\n04,di@x.org,Di,1\n",
}
INPUTS = list(FILES)
MAIL = {"left-key": "lower(trim(mail))", "right-key": "address"}
NAMES = [("Ada",), ("Bo",)]

ROWS = {
    "key-and-column": (
        {**MAIL, "select": "name, qty * price as total"},
        [("Ada", "39.8"), ("Bo", "0.3")],
    ),
    "key-and-on": ({"left-key": "lpad(id, 2, '0')", "right-on": "id", "select": "name"}, NAMES),
    "case-and-patterns": (
        {
            "left-key": "case when mail like '%@%' then regexp_extract(lower(mail), '[a-z]+') end",
            "right-key": "split_part(address, '@', 1)",
            "condition": "left.mail ilike '%' || right.name || '@%'",
            "select": "name",
        },
        NAMES,
    ),
    "implied-number": ({"left-key": "id + 0", "right-on": "id", "select": "name"}, NAMES),
    "two-parts": (
        {
            "left-key": "substr(id, 1, 1), lower(trim(mail))",
            "right-key": "substr(id, 2), address",
            "select": "name",
        },
        NAMES,
    ),
    "shared-key": (
        {
            "on": "id",
            "key-type": "number",
            "how": "outer",
            "select": "id * 2 as n",
            "indicator": "from",
        },
        [("2", "both"), ("4", "both"), ("6", "left_only"), ("8", "right_only")],
    ),
    "anti": ({**MAIL, "how": "left-anti", "select": "id || qty as code"}, [("3x",)]),
}
ERRORS = {
    "bad-key": ({"left-key": "qty + 1", "right-on": "id"}, 'orders.csv, line 4, column "qty"'),
    "bad-column": (
        {**MAIL, "how": "left", "select": "qty * 2 as n"},
        'orders.csv, line 4, left column "qty"',
    ),
    "unknown": ({"left-key": "lower(mial)", "right-on": "id"}, 'orders.csv: no column "mial"'),
    "both-sides": ({**MAIL, "select": "id + 1 as n"}, "both sides have a column"),
    "twice": ({**MAIL, "left-on": "id"}, "given twice"),
    "repeated": (
        {
            "left-key": "substr(trim(mail), length(trim(mail)))",
            "right-on": "id",
            "validate": "one-to-one",
        },
        '"g" appears more than once',
    ),
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)


@pytest.mark.parametrize("door", DOORS)
@pytest.mark.parametrize("verb", ["join", "merge"])
@pytest.mark.parametrize("name", ROWS)
def test_rows(door, verb, name):
    settings, rows = ROWS[name]
    outcome = door(verb, INPUTS, settings)
    assert (outcome.error, sorted(outcome.rows)) == (None, rows)


@pytest.mark.parametrize("verb", ["join", "merge"])
@pytest.mark.parametrize("name", ERRORS)
def test_errors(verb, name):
    settings, part = ERRORS[name]
    assert part in doors.application(verb, INPUTS, {"overlap": "suffix", **settings}).error


def test_no_column_is_merged_for_a_computed_key():
    settings = {"left-key": "number(id)", "right-key": "number(id)", "overlap": "suffix"}
    first = doors.application("join", INPUTS, settings).rows[0]
    assert (first[0], first[3]) == ("1", "01")


@pytest.mark.parametrize("limit", ["256M", "1M"])
def test_a_decimal_mark_is_learned_in_the_order_of_the_rows(limit):
    """Only the first row shows that 1.500 is 1500. The others span many pieces."""
    numbers = range(1000, 61000)
    Path("left.csv").write_text(
        "k;a\n0,5;half\n" + "".join(f"{n // 1000}.{n % 1000:03};{n}\n" for n in numbers)
    )
    Path("right.csv").write_text("k,b\n" + "".join(f"K{2 * n},{n}\n" for n in numbers))
    settings = {
        "left-key": "k * 2",
        "right-key": "substr(k, 2)",
        "select": "a - b as gap",
        "memory-limit": limit,
    }
    outcome = doors.command("join", ["left.csv", "right.csv"], settings)
    assert (outcome.error, outcome.rows) == (None, [("0",)] * len(numbers))


@pytest.mark.parametrize("kind", ["postgresql", "duckdb"])
def test_computed_columns_have_types_in_a_table(kind, tmp_path):
    server = databases.open_server(kind, tmp_path)
    table = f"{server.uri}#{server.own}.totals"
    select = "qty * price as n, date('2025-01-31') + qty as d, timestamp('2025-01-31') + price as t"
    flags = [f"--{name}={value}" for name, value in MAIL.items()]
    subprocess.run(
        ["rowjoin", *INPUTS, *flags, "--select", select, "-o", table],
        check=True,
        timeout=doors.TIME_OUT,
    )
    settings = {
        "left-key": "d - 2",
        "right-key": "t",
        "select": "left.n + 0 as n, left.d + 1 as d, left.t + 1 as t",
    }
    outcome = doors.command("join", [table, table], settings)
    server.close()
    assert outcome.rows == [("39.8", "2025-02-03", "2025-01-31 00:00:20.9")] * 2
