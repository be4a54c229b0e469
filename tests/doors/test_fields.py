"""A name with a dot as a field within a JSON value."""

import json
import shlex
from pathlib import Path

import databases
import doors
import pytest
import rowjoin

FILES = {
    "p.jsonl": r"""{"id":1,"a":{"city":"Oslo","n":1.10,"geo":{"lat":59},"x.y":"d","p q":true}}
{"id":2,"a":{"n":10, "city":"Troms\u00f8","zip":"9008"}}
{"id":3,"a":null}
{"id":4,"a":{"n":9,"city":"Oslo"}}
""",
    "q.jsonl": '{"a":{"city":"Bergen"},"v":7}\n{"a":{"city":"Oslo"},"v":8}\n',
    "cities.csv": "city,pop\nBergen,3\nOslo,7\nTromsø,1\n",
    "text.csv": r'''id,a
1,"{""city"": ""Troms\u00f8"", ""say"": ""\""hi\"""", ""n"": 2}"
2,
3,plain
''',
    "bad.csv": "id,a\n1,{}\n2,{'city': 'Oslo'}\n",
    "flat.csv": 'a,a.city\n"{""city"":""Oslo""}",Bergen\n',
    "late.jsonl": '{"id":1}\n{"id":2,"a":{"b":"x"}}\n{"id":3,"a":{"b":"x"},"a.b":"own"}\n',
    "own.jsonl": '{"a.b":"own"}\n{"a":{"b":"x"}}\n',
    "list.jsonl": '{"a":[{"city":"Oslo"}]}\n',
    "marks.jsonl": '{"k":1,"a":{"n":"1,250","d":"01/02/2025"}}\n'
    '{"k":2,"a":{"n":"2,5","d":"13/02/2025"}}\n',
    "steps.jsonl": '{"s":{"from":0,"to":9},"name":"lo"}\n{"s":{"from":10,"to":99},"name":"hi"}\n',
    "old.jsonl": '{"m":{"id":1,"at":5},"v":"a"}\n{"m":{"id":2,"at":5},"v":"b"}\n',
    "new.jsonl": '{"m":{"id":2,"at":4},"v":"c"}\n{"m":{"id":3,"at":6},"v":"d"}\n',
    "v.csv": "id,v\n2,x\n",
    "dots.csv": "a,a.1,No,t\nx,1,7,2\n",
    "turned.csv": "t,a.1,a\n3,1,y\n4,2,z\n5,3,w\n",
    "mixed.csv": 'id,a\n1,\n2,plain\n3," {""n"": 2}"\n',
    "more.csv": "id,v\n9,x\n",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)


def output_of(line, *words):
    done = doors.run("rowjoin", *shlex.split(line), *words)
    assert done.returncode == 0, done.stderr
    return done.stdout


CITY = "--left-on a.city --right-on city"
BOTH = "p.jsonl q.jsonl --on a.city --how outer"

# The command's words, and its rows as CSV with spaces between them.
RESULTS = {
    "select p.jsonl --select 'a.geo.lat, a.x.y, a.`p q`, `a.n`, A.zip' --limit 2": (
        "59,d,true,1.10, ,,,10,9008"
    ),
    "select p.jsonl --where \"a.city = 'Tromsø' or a.n < 2\" --select id": "1 2",
    "select p.jsonl --where 'a.city is null' --select id": "3",
    "select p.jsonl --where 'id = 1' --select 'id, a.zip, a.n * 2 as twice'": "1,,2.2",
    "select p.jsonl --group-by a.city --select 'a.city, sum(a.n), count(a)'": (
        "Oslo,10.10,2 Tromsø,10,1 ,,0"
    ),
    "select p.jsonl --group-by a,a.n --select 'a.n, max(a.city)' --limit 1": "1.10,Oslo",
    "select text.csv --where 'a.n = 2 or a.say is null' --select id,a.city,a.say": (
        '1,Tromsø,"""hi""" 2,, 3,,'
    ),
    "select mixed.csv --select id,a.n": "1, 2, 3,2",
    "concat turned.csv dots.csv --select 'upper(a) as a' --threads 2": "Y Z W X",
    "dots.csv turned.csv --on a.1 --how outer --where 't_right < 5' --select '`a.1`, t'": (
        "1,2 2,"
    ),
    "p.jsonl q.jsonl --left-on a.city --right-on a.city --how right --where 'v = 7' "
    "--select a.city": "Bergen",
    "select q.jsonl --columns a.zip,a.city --select a.zip,a.city": ",Bergen ,Oslo",
    "select flat.csv --select a.city": "Bergen",
    "select late.jsonl --select id,a.b": "1, 2,x 3,own",
    "select own.jsonl --select a.b": "own x",
    "select marks.jsonl --where 'k = 1' --select 'a.n + 1 as n, date(a.d) as d'": (
        "2.25,2025-02-01"
    ),
    "sort p.jsonl --on a.n --descending a.n --select id": "2 4 1 3",
    "sort marks.jsonl --on a.n --key-type number --select k": "1 2",
    "unique p.jsonl --on a.city --latest a.n --select id": "2 3 4",
    f"p.jsonl cities.csv {CITY} --select id,pop": "1,7 2,1 4,7",
    f"text.csv cities.csv {CITY} --select id,pop": "1,1",
    f"q.jsonl cities.csv {CITY} --sorted --select v,pop": "7,3 8,7",
    f"p.jsonl cities.csv {CITY} --left-where 'id = 1' --select id,a.zip": "1,",
    "p.jsonl cities.csv --left-key 'upper(a.city)' --right-key 'upper(city)' --select id": "1 2 4",
    "p.jsonl cities.csv --left-similar a.city --right-similar city --select id,city --drop score": (
        "1,Oslo 2,Tromsø 4,Oslo"
    ),
    f"{BOTH} --select a.city,v --build right": 'Oslo,8 Tromsø, "", Oslo,8 Bergen,7',
    "q.jsonl p.jsonl --on a.city --where 'a_right.zip is null' --select id": "1 4",
    f"{BOTH} --where 'v = 7' --select a.city": "Bergen",
    f"{BOTH} --where 'v = 7' --group-by a.city --select 'a.city, count(*)'": "Bergen,1",
    f"{BOTH} --where 'left.a.n = 9' --select 'id, right.a.city'": "4,Oslo",
    "p.jsonl steps.jsonl --condition 'left.a.n between right.s.from and right.s.to' "
    "--select id,name": "1,lo 2,hi 4,lo",
    "p.jsonl steps.jsonl --left-asof a.n --right-asof s.from --select id,name": (
        "1,lo 2,hi 4,lo"
    ),
    "apply v.csv new.jsonl --left-on id --right-on m.id --extra-columns ignore": "2,c 3,d",
}  # fmt: skip


@pytest.mark.parametrize("line", RESULTS)
def test_results(line):
    assert output_of(line, "--format=csv").splitlines()[1:] == RESULTS[line].split()


TYPO = 'no row has the field "a.cty".\nDid you mean "a.city"?'
ONLY_COLUMNS = 'a field within "a" cannot serve here.\nName a whole column, or first'
BAD = """bad.csv, line 3, column "a.city": "{'city': 'Oslo'}" is not valid JSON"""

ERRORS = {
    "select p.jsonl --select a.cty": TYPO,
    "select p.jsonl --where 'id = 0 and a.cty = 1'": TYPO,
    "select p.jsonl --group-by a.cty": TYPO,
    "sort p.jsonl --on a.cty": TYPO,
    "unique p.jsonl --on id --latest a.cty": TYPO,
    "p.jsonl cities.csv --left-on a.cty --right-on city": TYPO,
    "p.jsonl cities.csv --left-key 'trim(a.cty)' --right-on city": TYPO,
    "p.jsonl cities.csv --left-similar a.cty --right-similar city": TYPO,
    "cities.csv p.jsonl --condition 'left.city = right.a.cty'": TYPO,
    "cities.csv p.jsonl --left-on city --right-on a.city --select a.cty": TYPO,
    "diff p.jsonl p.jsonl --on id,a.cty": TYPO,
    "apply p.jsonl p.jsonl --on a.cty": TYPO,
    "apply p.jsonl p.jsonl --on a.zip": "row 1: the key is blank",
    "apply p.jsonl p.jsonl --on id --delete-where 'a.cty = 1'": TYPO,
    "select list.jsonl --select a.city": '"a" is an array.\nName that in --explode',
    "select dots.csv --select a.2 --limit 1": 'no column "a.2".\nDid you mean "a.1"?',
    "select dots.csv --drop a.2": 'Did you mean "a.1"?',
    "select dots.csv --select orders.No": 'Did you mean "No"?',
    "select p.jsonl --select id.x": 'No row has such a field in "id" either.',
    "p.jsonl cities.csv --on city": 'Did you mean "a.city"?',
    f"{BOTH} --select a.n": 'both sides have a column "a"',
    "select p.jsonl --select a.*": "Name each field",
    "select p.jsonl --drop a.city": ONLY_COLUMNS,
    "select p.jsonl --rename a.city:c": ONLY_COLUMNS,
    "diff p.jsonl p.jsonl --on id --ignore a.city": ONLY_COLUMNS,
    "select bad.csv --select a.city": BAD,
    f"bad.csv cities.csv {CITY}": BAD,
    "bad.csv cities.csv --left-similar a.city --right-similar city": BAD,
    "apply old.jsonl more.csv --left-on m.id --right-on id": "the new row would lack its key",
}


@pytest.mark.parametrize("line", ERRORS)
def test_errors(line):
    done = doors.run("rowjoin", *shlex.split(line))
    assert done.returncode != 0
    assert ERRORS[line] in done.stderr


def test_values_keep_their_spelling_and_kind():
    assert output_of("select p.jsonl --select a.city,a.n,a.geo --limit 3").split() == [
        '{"a.city":"Oslo","a.n":1.10,"a.geo":{"lat":59}}',
        r'{"a.city":"Troms\u00f8","a.n":10,"a.geo":null}',
        '{"a.city":null,"a.n":null,"a.geo":null}',
    ]


@pytest.mark.parametrize("door", doors.ALL)
def test_doors(door):
    city = {"left-on": "a.city", "right-on": "city", "select": "v, a.city, pop"}
    rows = [("7", "Bergen", "3"), ("8", "Oslo", "7")]
    assert door("join", ["q.jsonl", "cities.csv"], city) == doors.Outcome(rows)
    assert door("merge", ["q.jsonl", "q.jsonl"], {"on": "a.city"}).rows[0].count(
        '{"city": "Bergen"}'
    ) == 2  # fmt: skip
    assert "no row has the field" in door("sort", ["p.jsonl"], {"on": "a.cty"}).error


@pytest.mark.parametrize(
    ("words", "wanted"),
    [
        ("new.jsonl --on m.id", "15a 24c 36d"),
        ("new.jsonl --on m.id --latest m.at", "15a 25b 36d"),
        ("new.jsonl --on m.id --delete-where 'm.at = 4'", "15a 36d"),
        ("v.csv --left-on m.id --right-on id", "15a 25x"),
    ],
)
def test_apply(words, wanted):
    rows = map(json.loads, output_of(f"apply old.jsonl {words}").splitlines())
    assert [f"{row['m']['id']}{row['m']['at']}{row['v']}" for row in rows] == wanted.split()


@pytest.mark.parametrize("layout", ["rows", "cells"])
def test_a_diff_by_a_field_applies(layout):
    doors.run(
        "rowjoin", *f"diff old.jsonl new.jsonl --on m.id --layout {layout} -o d.jsonl".split()
    )
    assert output_of("apply old.jsonl d.jsonl --on m.id") == FILES["new.jsonl"]


def test_late_columns_threads_and_spilling():
    """The parent first appears in a late piece, and the column of that very name later still."""
    keys = [None] * 9000 + list(range(40000))
    rows = [{"i": i, "pad": "x" * 20} for i in range(len(keys))]
    for row, key in zip(rows, keys, strict=True):
        if key is not None:
            row.update({"a.k": key, "a": {"k": -1}} if key > 30000 else {"a": {"k": key}})
    Path("big.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    wanted = [f"{i},{key}" for i, key in enumerate(keys) if key is not None]
    for line in (
        "select big.jsonl --where 'a.k >= 0' --select i,a.k",
        "big.jsonl big.jsonl --on a.k --select left.i,a.k",
        "big.jsonl big.jsonl --on a.k --select left.i,a.k --memory-limit 1M",
    ):
        assert output_of(line, "--format=csv").split()[1:] == wanted


def test_parquet_and_datasets():
    with rowjoin.connect() as db:
        people = db.read("p.jsonl")
        assert list(people.select(["id", "a.city"], where="a.n > 9")) == [
            {"id": 2, "a.city": "Tromsø"}
        ]
        people.write("p.parquet")
    assert (
        output_of("select p.parquet --where 'a.n = 9' --select id,a.city") == "id,a.city\n4,Oslo\n"
    )


@pytest.mark.parametrize("kind", ["postgresql", "duckdb"])
def test_a_database_leaves_fields_to_the_pipeline(tmp_path, kind):
    with databases.open_server(kind, tmp_path) as server:
        name, table = f"{server.own}.t", server.locate()
        server.create(name, """SELECT 1 AS id, '{"k": "x", "n": 5}'::json AS a""")
        for i, flags in enumerate(["--on a.k --select left.id", "--on id --select left.a.n",
                "--on id --condition 'left.a.n = right.a.n' --select id"]):  # fmt: skip
            output_of(flags, table, table, "-o", server.locate(f"out{i}"))
            assert output_of("select", server.locate(f"out{i}")).split()[1:] == ["151"[i]]
        assert "Leave out --sorted" in doors.run(
            "rowjoin", table, table, "--on=a.k", "--sorted"
        ).stderr  # fmt: skip
        with server.connect() as db, pytest.warns(match="pass through this machine"):
            assert list(db.table(name).select("a.k", where="a.n = 5")) == [{"a.k": "x"}]
