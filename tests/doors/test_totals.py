"""Totals through the four doors, against Python's Decimal."""

import csv
import decimal
import json
import random
import subprocess
from decimal import Decimal
from pathlib import Path

import doors
import pytest
import rowjoin

FILES = {
    "orders.csv": "id,who,qty,total,day\n1,a,2,19.90,2025-03-01\n2,b,10,120,2024-12-31\n"
    "3,a,9,5.00,2025-01-15\n4,,1, ,\n5,c,9,0.125,2025-02-01\n6,,3,1,2025-02-01\n",
    "people.csv": "who,city,total\na,Oslo,7\nb,Oslo,8\nd,Rome,x\n",
    "empty.csv": "who,total\n",
    "bad.csv": 'who,total\na,1\n"b\nb",2\na,n/a\n',
    "comma.csv": "g;x;day\na;1.234;03/04/2025\na;2.000;04/03/2025\nb;0,50;31/01/2025\n",
    "codes.csv": "g,x\na,9\na,10\nb,9\nb,10\nb,A1\nc,1.0\nc,1\nc,01\nd,n/a\nd,5\n",
    "unclear.csv": 'x,day,mixed\n"1,234",03/04/2025,1.5\n2,04/03/2025,"2,5"\n',
    "long.csv": f"x,y,z\n{'9' * 45}.50,1e950,Infinity\n1e-30,1,1\n-1e-30,1,2\n",
    "cases.csv": "id,ID,x\n1,a,1\n1,b,2\n2,b,4\n",
    "floats.csv": "x\n0.1\n1e20\n0.2\n-1e20\n",
    "late.jsonl": '{"g":1}\n{"g":1,"x":1.50}\n{"g":null,"x":"2"}\n{"x":3}\n',
}
ALL = "count(*), count(total), count(distinct qty), sum(total), min(qty), max(day), avg(qty)"
ROWS = {
    "groups": (
        "orders.csv",
        {"group-by": "who", "select": f"who, {ALL}"},
        [
            ("a", "2", "2", "2", "24.90", "2", "2025-03-01", "5.5"),
            ("b", "1", "1", "1", "120", "10", "2024-12-31", "10"),
            ("", "2", "1", "2", "1", "1", "2025-02-01", "2"),
            ("c", "1", "1", "1", "0.125", "9", "2025-02-01", "9"),
        ],
    ),
    "expressions": (
        "orders.csv",
        {"select": "sum(qty * total), round(sum(qty) / count(*), 2) as mean, max(qty + 0)"},
        [("1288.925", "5.67", "10")],
    ),
    "computed-key": (
        "orders.csv",
        {"group-by": "day", "select": "substr(day, 1, 4) as day, min(day)"},
        [("2025", "2025-01-15"), ("2024", "2024-12-31"), ("", None)],
    ),
    "names-that-differ-in-case": (
        "cases.csv",
        {"group-by": "id,ID", "select": "id, ID, sum(x)"},
        [("1", "a", "1"), ("1", "b", "2"), ("2", "b", "4")],
    ),
    "no-rows": (
        "empty.csv",
        {"select": "count(*), count(distinct who), sum(total), avg(total), min(who)"},
        [("0", "0", None, None, None)],
    ),
    "decimal-comma": (
        "comma.csv",
        {"group-by": "g", "select": "sum(x), max(x), max(day)"},
        [("3234", "2.000", "03/04/2025"), ("0.50", "0,50", "31/01/2025")],
    ),
    "orders-of-a-sort": (
        "codes.csv",
        {"group-by": "g", "select": "min(x), max(x)"},
        [("9", "10"), ("10", "A1"), ("1", "1.0"), ("5", "n/a")],
    ),
    "any-size": (
        "long.csv",
        {"select": "sum(x), sum(z)"},
        [("9" * 45 + ".5" + "0" * 29, "Infinity")],
    ),
    "floats": (
        "floats.csv",
        {"input-column-types": "x:float", "select": "sum(x), avg(x), max(x * x), min(x)"},
        [("0.3", "0.075", "1e+40", "-1e20")],
    ),
    "rounded-average": ("orders.csv", {"select": "avg(qty)"}, [("5.666666666666667",)]),
    "late-column": (
        "late.jsonl",
        {"group-by": "g", "select": "g, sum(x), count(x)"},
        [("1", "1.50", "1"), (None, "5", "2")],
    ),
}
ERRORS = {
    "no-number": ("bad.csv", "sum(total)", 'bad.csv, line 5, column "total"'),
    "not-grouped": ("orders.csv", "who, count(*)", '"who" is neither grouped nor aggregated'),
    "nested": ("orders.csv", "sum(max(qty))", "an aggregate cannot stand here"),
    "unknown": ("orders.csv", "sum(totl)", 'no column "totl"'),
    "unnamed": ("orders.csv", "sum(qty) + 1", "needs a name"),
    "star": ("orders.csv", "*, count(*)", "no star"),
    "two-operands": ("orders.csv", "max(qty, total)", "takes one value"),
    "unclear-sum": ("unclear.csv", "sum(x)", 'line 2, column "x"'),
    "unclear-date": ("unclear.csv", "max(day)", 'column "day"'),
    "two-marks": ("unclear.csv", "min(mixed)", "decimal point, and some a comma"),
    "too-long": ("long.csv", "sum(y)", "limit for a sum"),
}
JOINS = {
    "by-city": ("--group-by city --select city,count(*),sum(left.total)", ["Oslo,3,144.90"]),
    "blank-key": (
        "--how left --group-by right.city --select right.city,sum(qty)",
        ["Oslo,21", ",13"],
    ),
    "where-and-limit": (
        "--where qty<10 --how left --group-by who --select who,sum(qty) --limit 2",
        ["a,11", ",4"],
    ),
    "no-column": ("--select count(*)", ["3"]),
    "indicator": (
        "--how outer --indicator side --group-by side --select side,count(*)",
        ["both,3", "left_only,3", "right_only,1"],
    ),
    "then": (
        "--then codes.csv --how cross --where g='a' --group-by x --select x,sum(qty)",
        ["9,21", "10,21"],
    ),
}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)


def join(flags, left="orders.csv"):
    return doors.run("rowjoin", left, "people.csv", "--on", "who", *flags.split())


@pytest.mark.parametrize("door", doors.ALL)
def test_every_door_gives_totals(door):
    name, settings, rows = ROWS["groups"]
    assert door("totals", [name], settings).rows == rows


@pytest.mark.parametrize("case", ROWS)
def test_rows(case):
    name, settings, rows = ROWS[case]
    outcome = doors.application("totals", [name], settings)
    assert (outcome.error, outcome.rows) == (None, rows)


@pytest.mark.parametrize("case", ERRORS)
def test_errors(case):
    name, select, words = ERRORS[case]
    assert words in doors.application("totals", [name], {"select": select}).error


def test_a_listed_name_does_not_replace_a_grouped_one():
    settings = {"group-by": "ID", "select": "id, sum(x)"}
    assert '"id" is neither grouped' in doors.application("totals", ["cases.csv"], settings).error


@pytest.mark.parametrize("settings", [{"where": "sum(qty) > 1"}, {"select": "count(*) as n"}])
def test_other_elements_refuse_aggregates(settings):
    error = doors.application("select", ["orders.csv"], settings).error
    assert "an aggregate cannot stand here" in error


@pytest.mark.parametrize("case", JOINS)
def test_after_a_join(case):
    flags, lines = JOINS[case]
    done = join(flags)
    assert done.stdout.splitlines()[1:] == lines, done.stderr


def test_a_bad_cell_has_its_line_after_a_join():
    assert 'bad.csv, line 5, column "left.total"' in (
        join("--build right --select sum(left.total)", "bad.csv").stderr
    )


def test_a_side_keeps_its_decimal_mark():
    Path("points.csv").write_text("who,due\na,1.234\n")
    flags = "--left-decimal-mark comma --select "
    assert join(flags + "sum(left.due)", "points.csv").stdout == "sum(left.due)\n1234\n"
    assert "Put left. or right." in join(flags + "sum(due)", "points.csv").stderr


def test_results_have_types():
    select = "who, count(*) as n, sum(qty) as q, sum(total) as t, avg(qty / 7) as a, max(day) as d"
    types = {"who": "untyped", "n": "integer", "q": "integer", "t": "decimal"}
    types |= {"a": "float", "d": "date"}
    with rowjoin.connect() as db:
        orders = db.read("orders.csv", column_types={"qty": "integer", "day": "date"})
        totals = orders.group_by("who", select)
        assert totals.dtypes == types
        totals.write("totals.parquet")
        assert db.read("totals.parquet").dtypes == types | {"who": "text"}
        assert [row["t"] for row in db.read("totals.parquet")] == [row["t"] for row in totals]


def make_number(rng):
    digits = rng.choice([2, 2, 2, 6, 17, 36, 50])
    number = Decimal(rng.randrange(-(10**digits), 10**digits)).scaleb(-rng.choice([0, 1, 2, 9]))
    return "" if rng.random() < 0.1 else f"{number:f}"


def add_up(rows):
    numbers = [Decimal(row[1]) for row in rows if row[1]]
    ordered = sorted((Decimal(x), not x.isdigit(), x) for _, x, _, _ in rows if x)
    products = [Decimal(x) * int(k) for _, x, k, _ in rows if x]
    return [
        len(rows),
        len(numbers),
        len({row[3] for row in rows}),
        *((f"{sum(each):f}" for each in (numbers, products)) if numbers else (None, None)),
        *((ordered[0][2], ordered[-1][2]) if numbers else (None, None)),
    ]


def test_seeded_rows_agree_with_decimal_at_any_threads_and_limit():
    rng = random.Random(25)
    select = "g, count(*), count(x), count(distinct tag), sum(x), sum(x * k), min(x), max(x)"
    groups = {}
    with decimal.localcontext(prec=200), open("seeded.csv", "w") as file:
        writer = csv.writer(file)
        writer.writerow(["g", "x", "k", "tag"])
        for _ in range(12000):
            group = f"g{rng.randrange(rng.choice([2, 2, 3000]))}"
            tag = str(rng.randrange(5000)) * rng.choice([1, 6])
            row = (group, make_number(rng), str(rng.randrange(1, 9)), tag)
            groups.setdefault(group, []).append(row)
            writer.writerow(row)
        expected = [[group, *add_up(rows)] for group, rows in groups.items()]
    expected = [[None if cell is None else str(cell) for cell in row] for row in expected]
    line = ["rowjoin", "select", "seeded.csv", "--group-by", "g", "--select", select]
    for flags in (["--threads=1"], ["--threads=4"], ["--threads=3", "--memory-limit=256K"]):
        text = subprocess.check_output([*line, "--format=jsonl", *flags], text=True)
        rows = (json.loads(each, parse_float=str, parse_int=str) for each in text.splitlines())
        assert [list(row.values()) for row in rows] == expected
