"""Renaming an input's columns, and choosing a result's rows and columns on each verb."""

import json
from pathlib import Path

import databases
import doors
import pandas
import pytest
import rowjoin

FILES = {
    "a.csv": 'Id,x,"p:q, r"\n1,"1,5",u\n2,"1,250",v\n',
    "b.jsonl": '{"id":1,"y":"s","z":true}\n{"id":2,"y":"t","z":false,"late":3}\n',
    "mails.csv": "mail,n\nA@x,1\nb@x,2\nc@x,3\n",
    "new.csv": "mail,n\na@x,1\nb@x,5\nd@x,4\n",
    "empty.jsonl": "",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)


def output_of(*words):
    done = doors.run("rowjoin", *words)
    assert done.returncode == 0, done.stderr
    return done.stdout


def list_names():
    return list(json.loads(Path(doors.OUTPUT).read_text().splitlines()[-1]))


SWAP = {"input-rename": "y:z,z:y,late:l"}
ODD = {"input-rename": "`p:q, r`:`s:t, u`,x:Id,Id:x", "where": "Id < 1.3"}
LOWER = {"left-key": "lower(mail)", "right-key": "mail"}

# The verb, its inputs and settings, and the result's names and rows.
CASES = {
    "swap-in-json": (
        "select", ["b.jsonl"], SWAP | {"where": "z = 't'"},
        ["id", "z", "y", "l"], [("2", "t", "false", "3")],
    ),
    "odd-names-and-evidence": (
        "select", ["a.csv"], ODD, ["x", "Id", "s:t, u"], [("2", "1,250", "v")],
    ),
    "join-drop": (
        "join", ["mails.csv", "new.csv"], {"on": "n", "how": "left-semi", "drop": "mail"},
        ["n"], [("1",)],
    ),
    "diff-computed-keys": (
        "diff", ["mails.csv", "new.csv"], LOWER | {"layout": "cells", "drop": "change"},
        ["mail", "column", "old", "new"],
        [("a@x", "mail", "A@x", "a@x"), ("b@x", "n", "2", "5"),
         ("d@x", "n", None, "4"), ("c@x", None, None, None)],
    ),
    "diff-select-and-limit": (
        "diff", ["mails.csv", "new.csv"],
        LOWER | {"ignore": "mail", "select": "change, n * 2 as m", "limit": 2},
        ["change", "m"], [("changed", "10"), ("added", "8")],
    ),
}  # fmt: skip


@pytest.mark.parametrize("door", doors.ALL)
@pytest.mark.parametrize("name", CASES)
def test_case(door, name):
    verb, inputs, settings, names, rows = CASES[name]
    outcome = door(verb, inputs, settings)
    assert (outcome.error, outcome.rows) == (None, rows)
    is_cut = verb == "diff" and "limit" in settings
    assert ["not one to apply" in each for each in outcome.warnings] == [True] * is_cut
    assert list_names() == names


@pytest.mark.parametrize(
    ("inputs", "rename", "message"),
    [
        (["a.csv"], "Idd:k", 'no column "Idd".\nDid you mean "Id"?'),
        (["b.jsonl"], "none:k", 'no column "none"'),
        (["a.csv", "b.jsonl"], "x:k,none:j", "No other input has it either"),
        (["a.csv"], "x:Id", 'the columns "Id" and "x" of a.csv would both be called "Id"'),
        (["b.jsonl"], "y:late", 'would both be called "late"'),
        (["a.csv"], "x:k,X:j", "two names"),
        (["a.csv"], "p:q:r", "backticks"),
        (["a.csv"], "x:", "backticks"),
    ],
)
def test_a_wrong_rename(inputs, rename, message):
    assert message in doors.command("concat", inputs, {"rename": rename}).error


def test_a_sides_rename_adds_to_the_one_for_all():
    join = ["a.csv", "b.jsonl", "--on=k", "--rename=y:w", "--left-rename=Id:k", "--select=k,w"]
    assert output_of(*join, "--right-rename=id:k") == "k,w\n1,s\n2,t\n"
    assert "--right-rename: b.jsonl" in doors.run("rowjoin", *join, "--right-rename=x:k").stderr
    assert doors.command("diff", ["a.csv"] * 2, {"rename": "n:m"}).error.startswith("--rename: ")


def test_parquet_is_skipped_by_the_new_names():
    Path("n.csv").write_text("a,b,c\n1,10,x\n2,20,y\n")
    output_of("select", "n.csv", "--column-types=integer,integer", "-o", "n.parquet")
    flags = ["select", "n.parquet", "--rename=a:b,b:a,c:d", "--select=d"]
    assert output_of(*flags, "--where=a > 15") == "d\ny\n"
    assert output_of(*flags, "--where=b > 15") == "d\n"


def test_flags_for_the_result():
    flags = ["--where=n < 5", "--select=n, n + 1 as m, mail", "--drop=mail", "--limit=2"]
    assert output_of("sort", "new.csv", "--descending=n", *flags) == "n,m\n4,5\n1,2\n"
    assert output_of("concat", "new.csv", "mails.csv", *flags) == "n,m\n1,2\n4,5\n"
    Path("twice.csv").write_text("mail,n\na,7\na,1\na,2\nb,4\nc,3\n")
    assert output_of("unique", "twice.csv", "--on=mail", *flags) == "n,m\n1,2\n4,5\n"
    assert "incomplete" in doors.run("rowjoin", "unique", "new.csv", "--dropped=d", *flags).stderr
    join = ["mails.csv", "new.csv", "--on=mail", "--where=n = 2", "--drop=n"]
    assert output_of(*join) == "mail,n_right\nb@x,5\n"


def test_a_diff_with_a_limit_counts_all():
    result = rowjoin.read("mails.csv").diff("new.csv", on="n", limit=1)
    assert (len(result), result.stats["added"], result.stats["removed"]) == (1, 2, 2)
    against_nothing = doors.command("diff", ["empty.jsonl", "new.csv"], LOWER)
    assert [row[0] for row in against_nothing.rows] == ["added"] * 3


def test_a_frame_keeps_its_dtypes():
    frame = pandas.DataFrame({"a": [1, 2], "b": pandas.Categorical(["x", "y"])})
    renamed = rowjoin.read(frame, rename={"a": "b", "b": "a:,"})
    expected = frame.rename(columns={"a": "b", "b": "a:,"})
    pandas.testing.assert_frame_equal(renamed.to_pandas(), expected)
    pandas.testing.assert_frame_equal(renamed.select(drop=["b"]).to_pandas(), expected[["a:,"]])
    with pytest.raises(rowjoin.Error, match='no column "c"'):
        rowjoin.read(frame, rename={"c": "d"})


def test_tables_and_queries(tmp_path):
    with databases.open_server("postgresql", tmp_path) as server:
        name, table = f"{server.own}.t", server.locate()
        server.create(name, "SELECT * FROM (VALUES (2, 1), (1, 2)) AS t (k, id)")
        swap, joined = "--left-rename=k:id,id:k", "id,k,y\n1,2,s\n2,1,t\n"
        flags = ["--on=id", "--sorted", "--select=id,k,y", swap]
        assert output_of(table, "b.jsonl", *flags) == joined
        assert output_of(server.uri, "b.jsonl", f"--left-query=TABLE {name}", *flags) == joined
        stacked = output_of("concat", table, "new.csv", "--rename=k:j,n:j", "--select=j")
        assert stacked == "j\n2\n1\n1\n5\n4\n"
        output_of(table, table, "--on=id", swap, "-o", server.locate("out"))
        assert sorted(output_of("select", server.locate("out")).split()[1:]) == ["1,2,2", "2,1,1"]
        with server.connect() as db:
            swapped = db.table(name, rename={"k": "id", "id": "k"})
            assert list(swapped.select("id", where="k = 1")) == [{"id": 2}]
            assert db.table(name).columns == ["k", "id"]
