"""The list at a path of a JSON file, and a row for each element of a list."""

import gzip
import json
import subprocess
import zipfile
from pathlib import Path

import databases
import doors
import pandas
import pytest
import rowjoin

ORDERS = [{"id": 1, "tags": ["a", "b"]}, {"id": 2, "tags": []}, {"id": 3, "tags": ["b"]}]
API = json.dumps({"next": None, "data": {"orders": ORDERS}})
PATH = {"input-member": "data.orders"}
TAGS = {"input-explode": "tags"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("api.json").write_text(API)
    Path("orders.jsonl").write_text("".join(json.dumps(row) + "\n" for row in ORDERS))
    Path("tags.csv").write_text("tag,n\nb,7\n")


def rowjoin_run(*words):
    done = doors.run("rowjoin", *words)
    return done.stdout if done.returncode == 0 else done.stderr


@pytest.mark.parametrize("door", doors.ALL)
def test_a_path_and_explode(door):
    outcome = door("select", ["api.json"], PATH | TAGS | {"where": "tags is distinct from 'a'"})
    assert (outcome.error, outcome.rows) == (None, [("1", "b"), ("2", None), ("3", "b")])


@pytest.mark.parametrize("door", [doors.command, doors.launch_line])
def test_one_side_has_the_list(door):
    settings = TAGS | {"left-on": "tags", "right-on": "tag", "select": "id, n"}
    outcome = door("join", ["orders.jsonl", "tags.csv"], settings)
    assert (outcome.error, outcome.rows) == (None, [("1", "7"), ("3", "7")])


def test_packed_and_piped():
    Path("api.json.gz").write_bytes(gzip.compress(API.encode("utf-16")))
    with zipfile.ZipFile("api.zip", "w") as archive:
        archive.write("api.json")
    places = ["api.json.gz#data.orders", "api.zip#api.json#data.orders", "api.zip#data.orders"]
    stacked = rowjoin_run("concat", *places, "--select=id")
    assert [json.loads(line)["id"] for line in stacked.splitlines()] == [1, 2, 3] * 3
    words = ["rowjoin", "select", "-", "--member=data.orders", "--select=id"]
    assert subprocess.run(words, input=API.encode(), capture_output=True).stdout == b"id\n1\n2\n3\n"


def test_a_wrapper_is_told_its_path():
    assert "add #data.orders to the input's name" in rowjoin_run("select", "api.json")
    assert "set --right-format jsonl" in rowjoin_run("tags.csv", "api.json", "--on=n")
    with pytest.raises(rowjoin.Error, match='member="data.orders"'):
        rowjoin.read("api.json")
    assert json.loads(rowjoin_run("select", "api.json", "--input-format=jsonl")) == json.loads(API)
    assert len(rowjoin.read("api.json", explode="data.orders")) == 3
    Path("odd.json").write_text(json.dumps({"all orders": ORDERS}))
    assert "rows, set --member 'all orders'." in rowjoin_run("select", "odd.json")


def test_the_rest_of_a_document_is_not_replaced():
    for output, message in [("api.json", "replace all of"), ("api.json#data", "only whole files")]:
        assert message in rowjoin_run("select", "api.json#data.orders", "-o", output)
        with pytest.raises(rowjoin.Error, match=message):
            rowjoin.read("api.json#data.orders").select("id").write(output)
    line = "filesrc location=api.json ! jsonldec member=data.orders ! rowfilesink location="
    assert "replace all of" in doors.run("gst-launch-1.0", *f"{line}api.json".split()).stderr
    with open("api.json") as file:
        words = ["rowjoin", "select", "-", "--member=data.orders", "-o", "api.json"]
        assert b"replace all of" in subprocess.run(words, stdin=file, capture_output=True).stderr
    assert Path("api.json").read_text() == API


def test_sides_and_stacks():
    Path("old.csv").write_text("id,t\n1,a\n1,b\n2,\n")
    diff = ["diff", "old.csv", "orders.jsonl", "--on=id,t", "--right-rename=tags:t"]
    assert rowjoin_run(*diff, "--right-explode=t", "--select=change,id").split() == [
        "change,id",
        "added,3",
    ]
    assert rowjoin_run(*diff, "--left-explode=n").startswith("rowjoin: --left-explode: old.csv")
    stack = ["concat", "tags.csv", "orders.jsonl", "--select=tags"]
    assert rowjoin_run(*stack, "--explode=tags").split() == ["tags", '""', "a", "b", '""', "b"]
    assert "No other input has it either" in rowjoin_run(*stack, "--explode=none")


def test_errors_have_the_line_on_any_number_of_threads():
    lines = [json.dumps({"id": i, "l": [i, i + 0.5]}) for i in range(1, 30001)]
    Path("many.jsonl").write_text("\n".join([*lines, '{"l": [0, "x"]}\n']))
    flags = ["select", "many.jsonl", "--explode=l", "--where=l + 1 > 2"]
    alone, many = (doors.run("rowjoin", *flags, f"--threads={count}") for count in (1, 4))
    assert (alone.stdout, alone.stderr) == (many.stdout, many.stderr)
    assert len(many.stdout.splitlines()) == 59999
    assert "many.jsonl, line 30001" in many.stderr


def test_a_repeated_key_has_the_rows_of_the_file():
    rowjoin_run("select", "orders.jsonl", "-o", "orders.parquet")
    flags = ["--left-on=tag", "--right-on=tags", "--right-explode=tags", "--validate=many-to-one"]
    assert "at row 1 and row 3" in rowjoin_run("tags.csv", "orders.parquet", *flags)
    # So many rows are not all remembered.
    Path("long.jsonl").write_text(json.dumps({"tags": [*range(270000), "b", "b"]}))
    assert 'more than once in "tags".' in rowjoin_run("tags.csv", "long.jsonl", *flags)


def test_frames_and_parquet():
    frame = pandas.DataFrame({"k": pandas.Categorical(["x", "y"]), "l": ["[1, 2]", "[3]"]})
    exploded = rowjoin.read(frame, explode=["l"]).to_pandas()
    assert (list(exploded.l), exploded.k.dtype) == ([1, 2, 3], frame.k.dtype)

    rowjoin.read(frame).write("texts.parquet")
    flags = ["--explode=l", "--where=l = '2'", "--select=k"]
    assert rowjoin_run("select", "texts.parquet", *flags) == "k\nx\n"
    assert rowjoin_run("select", "texts.parquet", "--explode=l", "--select=k") == "k\nx\nx\ny\n"


def test_tables(tmp_path):
    with databases.open_server("postgresql", tmp_path) as server:
        name, table = f"{server.own}.t", server.locate()
        server.create(name, """SELECT 1 AS id, '["a", "b"]'::jsonb AS l""")
        rowjoin_run(table, table, "--on=id", "--left-explode=l", "-o", server.locate("out"))
        assert rowjoin_run("select", server.locate("out"), "--select=l") == "l\na\nb\n"
        with server.connect() as db:
            exploded = db.table(name, explode="l").select("l", where="l <> 'a'")
            assert list(exploded) == [{"l": "b"}]
            assert db.table(name, explode="l") != db.table(name)


@pytest.mark.parametrize("kind", ["postgresql", "duckdb"])
def test_a_databases_own_arrays(kind, tmp_path):
    with databases.open_server(kind, tmp_path) as server:
        texts, numbers = "ARRAY['1, 2', NULL, 'a\"b']", "ARRAY[12345678901234567890.10]"
        server.create(f"{server.own}.t", f"SELECT {texts} AS s, {numbers} AS n")
        flags = ["select", server.locate(), "--rename=s:l", "--explode=l,n"]
        assert rowjoin_run(*flags).splitlines() == [
            "l,n",
            *(f"{text},12345678901234567890.10" for text in ['"1, 2"', "", '"a""b"']),
        ]
        assert "Leave out --sorted" in rowjoin_run("unique", *flags[1:], "--on=l", "--sorted")
