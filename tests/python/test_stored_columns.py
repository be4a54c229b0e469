"""A stored result of a file gives the rows that the file gives, on every back end."""

import json
import re
import subprocess
import warnings
from pathlib import Path

import databases
import pytest
import rowjoin

FILES = {
    "a.csv": "id,k,x,y\n1,,10,9\n2,p,,\n3, ,9A,10A\n4,q,,5\n5,,7,7\n",
    "b.csv": "n,k,z\n1,,9\n2,p,\n3,r,10\n",
    "texts.jsonl": '{"id":"8","k":"","x":"1","y":"1"}\n',
    "semi.csv": "id;whole;v\n1;5;1.200\n2;7;3\n",
    "comma.csv": 'id,v\n1,"1,5"\n2,1.000\n',
    "local.csv": "id,at\n1,2025-03-04 10:00\n",
    "zoned.csv": "id,at\n2,2025-03-04T09:00:00Z\n",
}
PASSED_ON = "pass through this machine"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)


@pytest.fixture(params=databases.NAMES)
def server(request, tmp_path):
    with databases.open_server(request.param, tmp_path) as opened:
        yield opened


def observe(call, *sides):
    """The rows or the error, the warnings, and whether a database passed the work on."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            outcome = sorted(map(repr, call(*sides)))
        except rowjoin.Error as error:
            outcome = str(error).partition("\n")[2]
    said = [re.sub(r"^\S+: ", "", str(warning.message)) for warning in caught]
    own = [text for text in said if PASSED_ON not in text]
    return outcome, own, own != said


def select(where, **options):
    return lambda rows: rows.select(where=where, **options)


def merge(**options):
    return lambda left, right: left.merge(right, **options)


A, AB, TIMES = ["a.csv"], ["a.csv", "b.csv"], ["local.csv", "zoned.csv"]
# The files, the operation, its number of rows or None for an error, and whether it is passed on.
CASES = [
    (AB, merge(on="k"), 1, False),
    (AB, merge(on="k", how="outer", trim=True), 7, False),
    (AB, merge(on="k", how="left_anti"), 4, False),
    (AB, merge(on="k", empty_keys="match"), 3, False),
    (AB, merge(on="k", null_keys="match"), 3, False),
    (AB, merge(how="cross", condition="left.k = right.k"), 1, False),
    (AB, merge(how="cross", condition="left.k != right.k"), 12, False),
    (AB, merge(how="cross", condition="left.x > right.z"), 3, True),
    (A, select("k is null"), 2, False),
    (A, select("k = ''"), 2, False),
    (A, select("not (k > 'p')"), 2, False),
    (A, select("x not in (y, '10')"), 2, False),
    (A, select("x > y"), 2, True),
    (A, select("y between '6' and '10'"), 2, True),
    (["semi.csv"], select("whole > 6"), 1, False),
    (["semi.csv"], select("v > 2"), None, True),
    (["semi.csv"], select("v > 2", decimal_mark="point"), 1, False),
    (["comma.csv"], select("id = '2' and v > 999"), 1, True),
    (TIMES, merge(on="at", key_type="timestamp"), None, True),
    (TIMES, merge(on="at", key_type="timestamp", time_zone="Europe/Oslo"), 1, True),
    (["local.csv"], select("timestamp(at) > '2025-03-04'"), 1, False),
    (["local.csv"], select("timestamp(at) > '2025-03-04 09:30:00Z'"), None, True),
    (["local.csv"], select("timestamp(at) > '2025-03-04 09:30:00Z'", time_zone="UTC"), 1, False),
    (["local.csv"], select("timestamp(at) > '2025-03-04 09:30:00Z'", time_zone="+01:00"), 0, True),
]


def store(db):
    """Each file, as the result of a result."""
    return {name: db.read(name).select().select() for name in FILES}


def check_cases(stored, *, is_database):
    with rowjoin.connect() as plain:
        for i, (names, call, n_rows, is_passed_on) in enumerate(CASES):
            outcome, said, _ = observe(call, *map(plain.read, names))
            assert (len(outcome) if isinstance(outcome, list) else None) == n_rows, (i, outcome)
            expected = (outcome, said, is_passed_on and is_database)
            assert observe(call, *(stored[name] for name in names)) == expected, i


def test_temporary_files():
    with rowjoin.connect() as db:
        check_cases(store(db), is_database=False)


def test_tables_of_an_earlier_connection(server):
    with server.connect() as db:
        names = {file: dataset.name for file, dataset in store(db).items()}
    with server.connect() as db:
        check_cases({file: db.set_active(name) for file, name in names.items()}, is_database=True)


def count_missing(dataset):
    return len(list(dataset.select(where="k is null")))


def check_mixtures(db):
    texts, blanks = db.read("texts.jsonl").select(), db.read("a.csv").select()
    assert count_missing(texts) == 0
    assert count_missing(texts.concat([blanks])) == 3
    assert count_missing(blanks.select("id, trim(k) as k")) == 3
    # A constant is no cell of the file.
    assert count_missing(blanks.select("id, ('') as k")) == 0
    typed = db.read("a.csv", column_types="id:integer,x:text,y:text").select()
    assert count_missing(typed) == 2
    assert [row["id"] for row in typed.select(where="x > y")] == [3]


def test_each_column_has_its_own_traits():
    with rowjoin.connect() as db:
        check_mixtures(db)
        assert (
            count_missing(db.read("a.csv").select().concat([db.read("a.csv").select()] * 40)) == 82
        )


@pytest.mark.filterwarnings(f"ignore:(?s).*{PASSED_ON}")
def test_each_column_of_a_table_has_its_own_traits(server):
    with server.connect() as db:
        check_mixtures(db)


@pytest.mark.filterwarnings("error")
def test_text_of_a_users_table_stays_text(server):
    server.create(f"{server.own}.t", "SELECT '' AS k, '10' AS x, '9' AS y")
    with server.connect() as db:
        copy = db.table(f"{server.own}.t").select()
        assert len(list(copy.merge(copy, on="x", condition="left.k = right.k"))) == 1
        assert len(list(copy.select(where="x < y and k is not null"))) == 1


def launch(*words):
    command = ["gst-launch-1.0", "-q", *words]
    return subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)


def test_a_note_of_the_last_release(server):
    columns = [{"name": name, "type": "text", "dtype": None} for name in "nkx"]
    note = {"kind": "result", "parents": [], "columns": columns, "empty_for_null": ["k"]}
    registry = ["sqlregistry", f"uri={server.uri}", f"schema={server.schema}"]
    assert launch(*registry, "action=create", "!", "fakesink").stderr == ""
    Path("old.csv").write_text("n,k,x\n1,,\n")
    sink = ["sqlsink", f"uri={server.uri}", f"table={server.schema}.old", "mark=m"]
    assert launch("rowfilesrc", "location=old.csv", "!", *sink).stderr == ""
    entry = ["action=add", "table=old", "mark=m", f"note={json.dumps(json.dumps(note))}"]
    assert launch(*registry, *entry, "!", "fakesink").stderr == ""
    with server.connect() as db:
        assert len(list(db.set_active("old").select(where="k is null and x is not null"))) == 1


def test_a_server_sorts_in_a_zone_or_declines(server):
    def sort(*times):
        table = f"{server.own}.t{len(times)}"
        server.create(table, " UNION ALL ".join(f"SELECT '{time}' AS t" for time in times))
        source = ["sqlsrc", f"uri={server.uri}", f"table={table}", "order-by=t"]
        keys = ["key-type=timestamp", "time-zone=Europe/Oslo"]
        return launch(*source, *keys, "!", "rowfilesink", "location=-", "format=csv")

    early, late = "2025-03-04 10:00", "2025-03-04 11:00"
    assert sort(late, early).stdout == f"t\n{early}\n{late}\n"
    assert "only some of its times have a zone" in sort(late, early, "2025-03-04 09:30:00Z").stderr
