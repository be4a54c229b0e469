# SPDX-License-Identifier: LGPL-2.1-or-later
"""Thousands of inputs, the column that names them, and two pipes with one writer."""

import gzip
import os
import resource
import select
import subprocess
from pathlib import Path

import databases
import doors
import pytest
import rowjoin

MANY = 40  # too many to stay open


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def few_descriptors():
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (128, limits[1]))
    yield
    resource.setrlimit(resource.RLIMIT_NOFILE, limits)


def write_files(count):
    names = [f"{i}.csv" for i in range(count)]
    for i, name in enumerate(names):
        Path(name).write_text(f"id\n{i}\n")
    return names


def concat(*words, **how):
    line = ["rowjoin", "concat", *words]
    return subprocess.run(line, capture_output=True, text=True, timeout=doors.TIME_OUT, **how)


@pytest.mark.parametrize(("door", "count"), [(doors.command, 2000), (doors.python, 200)])
def test_more_files_than_descriptors(door, count, few_descriptors):
    names = write_files(count)
    Path("a, `b`.csv.gz").write_bytes(gzip.compress(b"late,id\nx,y\n"))
    outcome = door("concat", [*names, "a, `b`.csv.gz"], {})
    assert outcome == doors.Outcome([(str(i), None) for i in range(count)] + [("y", "x")])


def test_a_table_among_more_files_than_descriptors(tmp_path, few_descriptors):
    names = write_files(200)
    with databases.open_server("postgresql", tmp_path) as server:
        server.create(f"{server.own}.t", "SELECT 'table' AS id")
        done = concat(*names[:3], f"{server.uri}#{server.own}.t", *names[3:])
    assert done.stdout.split() == ["id", "0", "1", "2", "table", *map(str, range(3, 200))]


def test_each_of_many_files_has_its_own_settings(few_descriptors):
    Path("odd.txt").write_text("id:more\nx:y\n")
    with rowjoin.connect() as db:
        rows = list(db.read("odd.txt", delimiter=":").concat(list(map(db.read, write_files(200)))))
    assert (len(rows), rows[0]) == (201, {"id": "x", "more": "y"})


def test_a_launch_line_lists_its_files(few_descriptors):
    locations = "locations=" + ",".join(write_files(200))
    done = doors.run(
        "gst-launch-1.0", "-q", "rowfileconcat", locations, "!", "rowfilesink", "location=-"
    )
    assert done.stdout.split() == ["id", *map(str, range(200))]


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"join": "inner"},
        {"axis": 1, "input-empty-rows": "skip"},
        {"match-names": "loose", "ignore-index": True, "source-column": "file"},
    ],
)
def test_one_element_does_as_many_do(settings):
    odd = {
        "empty.csv": "",
        "header.csv": "id,only\n",
        "case.csv": "id,Only\n1,2\n\n3,4\n",
        "titled.csv": "Report\n\nid,b\n1,2\n3,4\n",
        "semicolons.csv": "b;id\n1;2\n",
        "fields.jsonl": '{"id":"1"}\n{"id":"2","c":"3"}\n',
    }
    for name, text in odd.items():
        Path(name).write_text(text)
    names = [*write_files(MANY), *odd]
    one = doors.command("concat", names, settings)
    os.unlink(doors.OUTPUT)  # after an empty input, no file is replaced
    many = doors.application("concat", names, settings)
    assert one.rows
    assert (one.rows, len(one.warnings)) == (many.rows, len(many.warnings))


@pytest.mark.parametrize(
    ("last", "flags", "said"),
    [
        ("missing.csv", [], "missing.csv"),
        ("binary.csv", [], "binary.csv"),
        ("other.csv", ["--join=inner"], "no name is in every input"),
        ("other.csv", ["--source-column=b"], "already has a column"),
        ("other.csv", ["--source-column=c", "--axis=1"], "--source-column"),
        ("other.csv", ["--source-column=c", "--source-names=a,b"], "for each input"),
    ],
)
def test_a_bad_last_file_fails_before_any_output(last, flags, said):
    Path("binary.csv").write_bytes(gzip.compress(b"id\n1\n")[:10])
    Path("other.csv").write_text("b\n1\n")
    done = concat(*write_files(MANY), last, *flags)
    assert (done.returncode != 0, done.stdout) == (True, "")
    assert said in done.stderr


def test_a_pipe_among_many_files():
    names = write_files(MANY)
    done = concat(names[0], "-", *names[1:], input="id\npiped\n")
    assert done.stdout.split() == ["id", "0", "piped", *map(str, range(1, MANY))]


def test_an_input_is_not_where_the_output_is_redirected():
    names = write_files(MANY)
    with open(names[-1], "a") as output:
        line = ["rowjoin", "concat", *names]
        done = subprocess.run(line, stdout=output, stderr=subprocess.PIPE, timeout=doors.TIME_OUT)
    assert b"both an input and" in done.stderr


def test_a_file_that_changes_between_its_openings():
    names = write_files(MANY)
    os.mkfifo("last.csv")
    line = ["timeout", str(doors.TIME_OUT), "rowjoin", "concat", *names, "last.csv", "-o", "o.csv"]
    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True) as run:
        with open("last.csv", "w") as pipe:
            # More than a pipe holds, so the files have shown their columns. No row ends yet.
            pipe.write("id\n" + "x" * 200_000)
            pipe.flush()
            Path(names[5]).write_text("id\nrewritten\n")
        assert "5.csv changed while it was read" in run.stderr.read()
    assert not Path("o.csv").exists()


@pytest.mark.parametrize("door", doors.ALL)
def test_source_column(door):
    Path("jan.csv").write_text("id\n1\n2\n")
    Path("none.csv").write_text("id\n")
    Path("feb.jsonl").write_text('{"id":"3"}\n')
    jan, feb = ("jan", "feb") if door is doors.python else ("jan.csv", "feb.jsonl")
    settings = {"source-column": "month", "ignore-index": True}
    outcome = door("concat", ["jan.csv", "none.csv", "feb.jsonl"], settings)
    assert outcome == doors.Outcome([("1", jan, "1"), ("2", jan, "2"), ("3", feb, "3")])


def test_one_writer_of_both_inputs_is_pointed_out():
    Path("all.csv").write_text("id\n" + "".join(f"{i}\n" for i in range(500_000)))
    os.mkfifo("left")
    os.mkfifo("right")
    join = ["rowjoin", "left", "right", "--on=id", "-o", "out.csv"]
    with (
        open("all.csv") as rows,
        subprocess.Popen(["tee", "left", "right"], stdin=rows, stdout=subprocess.DEVNULL) as tee,
        subprocess.Popen(join, stderr=subprocess.PIPE, text=True) as run,
    ):
        has_spoken = select.select([run.stderr], [], [], doors.TIME_OUT)[0]
        run.kill()
        tee.kill()
        assert has_spoken
        assert "still waiting for right, while the pipe left is full" in run.stderr.read()


@pytest.mark.parametrize(
    ("headers", "stacked"),
    [
        (["a", "A,a"], "a,A"),
        (["a,A", "A "], "a,A,A "),
        (["ID", "id,Id"], "ID,id,Id"),
        (["a", "A", "a,A", "A"], "a,A"),
    ],
)
def test_loose_names_take_no_guess(headers, stacked):
    names = [f"{i}.csv" for i in range(len(headers))]
    for name, header in zip(names, headers, strict=True):
        Path(name).write_text(f"{header}\n{header}\n")
    rows = doors.command("concat", names, {"match-names": "loose"}).rows
    assert rows[-1] == tuple(n if n in headers[-1].split(",") else None for n in stacked.split(","))


@pytest.mark.parametrize("door", doors.ALL)
@pytest.mark.parametrize("count", [2, MANY])
def test_names_are_loose_by_default(door, count):
    names = [f"{i}.csv" for i in range(count)]
    for i, name in enumerate(names):
        Path(name).write_text(f"{('Id', ' ID', 'id ')[i % 3]}\n{i}\n")
    outcome = door("concat", names, {"join": "inner"})
    assert (outcome.rows, outcome.warnings) == ([(str(i),) for i in range(count)], [])


def test_a_database_stacks_names_loosely_too(tmp_path):
    with databases.open_server("duckdb", tmp_path) as server:
        server.create(f"{server.own}.a", 'SELECT 1 AS "Id"')
        server.create(f"{server.own}.b", 'SELECT 2 AS "id "')
        with server.connect() as db:
            first, second = (db.table(f"{server.own}.{name}") for name in "ab")
            assert list(first.concat([second])) == [{"Id": 1}, {"Id": 2}]
