"""Joins by likeness: which rows come out, with which columns, at any limit and pool size."""

import csv
import json
import os
import random
import subprocess
from pathlib import Path

import doors
import pytest

LEFT = """id,name,city
1,Acme Corp.,Oslo
2,"Müller, Jürgen",Bonn
3,Globex,Bonn
4,Twin Peaks,Oslo
5,ACME Corp,Oslo
6,,Oslo
"""
RIGHT = """no,name,city
a,ACME Corp,Oslo
b,Jurgen Muller,Rome
c,Twin Peaks,Oslo
d,Twin Peaks,Bonn
e,,Oslo
"""
FILES = ["left.csv", "right.csv"]
IDS = {"similar": "name", "select": "id,no"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("left.csv").write_text(LEFT)
    Path("right.csv").write_text(RIGHT)


def join(settings, files=FILES, door=doors.application):
    outcome = door("join", files, settings)
    assert outcome.error is None
    return outcome


def spell(rows):
    """Each row's ids, and a star for its score."""
    return " ".join("".join(filter(None, row[:-1])) + "*" * bool(row[-1]) for row in rows)


@pytest.mark.parametrize("door", doors.ALL)
def test_each_door_keeps_both_texts_and_adds_the_score(door):
    outcome = join({"similar": "name", "on": "city", "how": "left", "match": "once"}, door=door)
    assert outcome.warnings == []
    assert [row[-1] for row in outcome.rows] == [None, None, None, "1.000", "1.000", None]
    assert outcome.rows[4].count("ACME Corp") == 2


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, "1a* 2b* 5a*"),
        ({"how": "left"}, "1a* 2b* 3 4 5a* 6"),
        ({"how": "right"}, "1a* 2b* 5a* c d e"),
        ({"how": "outer"}, "1a* 2b* 3 4 5a* 6 c d e"),
        ({"how": "left-semi", "select": "id"}, "1* 2* 5*"),
        ({"how": "right-semi", "select": "no"}, "a* b*"),
        ({"how": "left-anti", "select": "id"}, "3 4 6"),
        ({"how": "right-anti", "select": "no"}, "c d e"),
        ({"on": "city"}, "1a* 4c* 5a*"),
        ({"left-key": "upper(city)", "right-key": "upper(city)"}, "1a* 4c* 5a*"),
        ({"condition": "left.city <> right.city"}, "2b* 4d*"),
        ({"match": "once"}, "2b* 5a*"),
        ({"match": "once", "validate": "one-to-one"}, "2b* 5a*"),
        ({"validate": "many-to-one", "on": "city"}, "1a* 4c* 5a*"),
        ({"min-score": 0.0}, "1a* 2b* 4c* 5a*"),
        ({"limit": 2}, "1a* 2b*"),
    ],
)
def test_rows(settings, expected):
    assert spell(join(IDS | settings).rows) == expected


def test_a_row_that_loses_its_partner_takes_the_next_only_if_it_is_sure_enough():
    Path("left.csv").write_text("id,name\n1,Twin Peaks\n2,Twin Peaks\n3,Twin Peaks\n")
    assert spell(join(IDS | {"match": "once"}).rows) == ""
    assert spell(join(IDS | {"match": "once", "min-score": 0.0}).rows) == "1c* 2d*"


def test_select_names_the_score():
    settings = {"similar": "name", "select": "score,no,score * 2 as twice", "indicator": "from"}
    assert join(settings).rows[-1] == ("1.000", "a", "2", "both")
    assert join(settings | {"how": "right-semi"}).rows[0] == ("1.000", "a", "2", "both")
    assert json.loads(Path(doors.OUTPUT).read_text().splitlines()[0])["score"] == 1


@pytest.mark.parametrize("select", ["id,no", "left.id,no", "id,no,score"])
def test_the_score_stays_after_where_and_select(select):
    flags = ["--similar", "name", "--select", select, "--where", "score > 0.9 and id = 2"]
    assert doors.run("rowjoin", *FILES, *flags).stdout == "id,no,score\n2,b,1.000\n"


def test_the_score_gives_way_to_a_column_of_its_name():
    Path("right.csv").write_text(RIGHT.replace("no,", "score,"))
    outcome = join(IDS | {"select": "id,score"})
    assert outcome.rows[-1] == ("5", "a", "1.000")
    assert len(outcome.warnings) == 1
    assert 'the score is in "score_1"' in outcome.warnings[0]


@pytest.mark.parametrize("select", ["id", "left.id"])
def test_where_and_select_never_take_an_inputs_score_for_the_added_one(select):
    Path("right.csv").write_text(RIGHT.replace("no,", "score,"))
    flags = [*FILES, "--similar", "name", "--select", select, "--where", "score = 'b'"]
    done = doors.run("rowjoin", *flags)
    assert done.returncode == 1 and "Set --score to give that another name" in done.stderr
    assert doors.run("rowjoin", *flags, "--score", "sure").stdout == "id,sure\n2,1.000\n"


def test_parquet_reads_the_columns_that_select_drops():
    doors.application("select", ["right.csv"], {"output-location": "right.parquet"})
    assert spell(join(IDS, ["left.csv", "right.parquet"]).rows) == "1a* 2b* 5a*"


def test_a_late_field_is_compared():
    Path("left.jsonl").write_text('{"id":1}\n' * 20000 + '{"id":2,"name":"Jürgen Müller"}\n')
    assert spell(join(IDS, ["left.jsonl", "right.csv"]).rows) == "2b*"


@pytest.mark.parametrize("empty", FILES)
def test_an_input_without_rows(empty):
    Path(empty).write_text(Path(empty).read_text().partition("\n")[0] + "\n")
    expected = "a b c d e" if empty == "left.csv" else "1 2 3 4 5 6"
    assert spell(join(IDS | {"how": "outer"}).rows) == expected


def test_advice_is_about_keys_only_if_none_agree():
    (unlike,) = join({"left-similar": "id", "right-similar": "no", "on": "city"}).warnings
    assert "hold the same kind of text" in unlike
    assert "keys" not in unlike
    (apart,) = join({"similar": "name", "left-on": "id", "right-on": "no"}).warnings
    assert "left keys:" in apart


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"similar": "nam"}, '"nam"'),
        ({"right-similar": "name"}, "each side needs one list"),
        ({"asof": "id"}, "each choose a left row's partner"),
        ({"match": "first"}, "the partner that is most alike"),
        ({"how": "cross"}, "pairs all rows"),
        ({"min-score": 1.5}, "from 0 to 1"),
        ({"similar": None, "on": "city", "min-score": 0.9}, "is for a join by likeness"),
        ({"score": ""}, "needs a name"),
        ({"score": "No"}, 'right.csv has a column "no"'),
        ({"validate": "one-to-one"}, "right.csv, line 2: this row is the partner of two rows"),
        ({"validate": "one-to-many"}, "at line 2 and line 6"),
        ({"condition": "number(right.no) > 0"}, "in a pair with left.csv, line 2"),
    ],
)
def test_errors(settings, message):
    assert message in doors.application("join", FILES, IDS | settings).error


def test_bad_keys_stop_the_join_or_are_skipped():
    Path("left.csv").write_text("id,name,n\n1,Acme,1\n2,Acme,x\n")
    Path("right.csv").write_text("no,name,n\na,ACME,1.0\n")
    settings = IDS | {"on": "n", "key-type": "number"}
    assert "left.csv, line 3" in doors.application("join", FILES, settings).error
    assert spell(join(settings | {"bad-rows": "skip"}).rows) == "1a*"


def write_names(n_rows):
    """Most left rows are a right row with a letter left out. A row's id is its partner's."""
    rng = random.Random(24)
    words = ["".join(rng.choices("abcdefghilmnoprstu", k=rng.randint(3, 8))) for _ in range(900)]
    right = [(i, " ".join(rng.sample(words, 3)), rng.randrange(3)) for i in range(n_rows)]
    left = []
    for i, name, group in rng.choices(right, k=n_rows):
        at = rng.randrange(len(name))
        left.append((i, name[:at] + name[at + 1 :], group))
    for name, rows in zip(FILES, (left, right[: n_rows * 4 // 5]), strict=True):
        with Path(name).open("w", newline="") as file:
            csv.writer(file).writerows([("id", "name", "k"), *rows])


@pytest.mark.parametrize(
    "flags",
    [
        ["--match=once"],
        ["--on=k", "--condition=number(left.id) > 500 or right.k = '1'"],
    ],
    ids=["once", "condition"],
)
def test_threads_and_memory_change_no_row(flags):
    write_names(9000)
    results = []
    for threads, limit in ("1", "1G"), ("3", "1"):
        done = subprocess.run(
            [
                *("rowjoin", *FILES, "--similar=name", "--how=outer", *flags),
                *(f"--memory-limit={limit}", "--report=report.json", "--review=review.csv"),
            ],
            env=os.environ | {"GST_ROW_THREADS": threads},
            capture_output=True,
            text=True,
            check=True,
        )
        report = json.loads(Path("report.json").read_text())
        assert report.pop("spilled") == (limit == "1")
        results.append((done.stdout, report, Path("review.csv").read_text()))
    assert results[0] == results[1]
    pairs = [row for row in csv.DictReader(results[0][0].splitlines()) if row["score"]]
    assert len(pairs) > 4000
    assert sum(row["id"] == row["id_right"] for row in pairs) > 0.97 * len(pairs)
