# SPDX-License-Identifier: LGPL-2.1-or-later
"""Files that are read ahead of their turn, and what a stack passes on to them."""

import gzip
import os
import subprocess
from pathlib import Path

import doors
import pytest
import rowjoin
from faulty_server import Answer, FaultyServer

FEW, MANY = 8, 40  # the first stay open, and the others are opened twice


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()


def run(*words, threads=2):
    return subprocess.run(
        ["rowjoin", *words],
        capture_output=True,
        text=True,
        timeout=doors.TIME_OUT,
        env={**os.environ, "GST_ROW_THREADS": str(threads)},
    )


def write_parquet(db, name, text, types):
    Path("table.csv").write_text(text)
    db.read("table.csv", column_types=types).write(name)


def write_mixed_files(count):
    """Returns each row's id and key. Some files have more rows than are read ahead."""
    rows = []
    with rowjoin.connect() as db:
        for i in range(count):
            own = [(f"{i}-{n}", f"k{n % 7}") for n in range({1: 40_000, 4: 30_000}.get(i, 70))]
            lines = "".join(f"{name},{key}\n" for name, key in own)
            name, rows = f"in/{i:02}", rows + own
            match i % 5:
                case 0:
                    Path(name + ".csv").write_text(f"Report\n\nid,key\n{lines}")
                case 1:
                    Path(name + ".csv").write_text(f"id,key,note\n{lines}")
                case 2:
                    turned = "".join(f"{key};{name}\n" for name, key in own)
                    Path(name + ".csv.gz").write_bytes(gzip.compress(f"KEY;id\n{turned}".encode()))
                case 3:
                    objects = "".join(f'{{"id":"{name}","key":"{key}"}}\n' for name, key in own)
                    Path(name + ".jsonl").write_text(objects + f'{{"key":"none","f{i}":1}}\n')
                case _:
                    write_parquet(db, name + ".parquet", f"id,key\n{lines}", "text,text")
    return rows


@pytest.mark.parametrize("count", [FEW, MANY])
def test_rows_warnings_and_errors_come_in_order(count):
    rows = write_mixed_files(count)
    Path("in/97.csv").write_text("id,key\nlast,k1\na,b,c\n")
    Path("in/98.csv").write_text("id,key\nshort\nx,y,z\n")
    Path("in/99.csv").write_text("id,key\n")
    Path("keys.csv").write_text("key,name\nk1,one\nk2,two\n")
    names = {"k1": "one", "k2": "two"}
    words = ["in/*", "keys.csv", "--on=key", "--select=id,name", "--left-where=key <> 'k3'"]
    words += ["--format=jsonl"]  # CSV would wait for late columns
    one, *others = (run(*words, threads=threads) for threads in (1, 2, 8))

    expected = [(name, names[key]) for name, key in [*rows, ("last", "k1")] if key in names]
    assert one.stdout.split() == [f'{{"id":"{a}","name":"{b}"}}' for a, b in expected]
    said = [line for line in one.stderr.splitlines() if line.startswith("rowjoin: ")]
    files = [line.split("in/")[1][:2] for line in said]
    assert files == [f"{i:02}" for i in [*range(0, count, 5), *range(1, count, 5), 97]]
    assert "line 3: too many cells" in said[-1]
    assert [(other.stdout, other.stderr) for other in others] == [(one.stdout, one.stderr)] * 2


@pytest.mark.parametrize("count", [FEW, MANY])
def test_parquet_files_leave_out_what_is_not_needed(count):
    with rowjoin.connect() as db:
        for i in range(count):
            Path(f"in/part={i % 2}").mkdir(exist_ok=True)
            name = f"in/part={i % 2}/{i:02}.parquet"
            write_parquet(db, name, f"n,{('text', 'TEXT')[i % 2]}\n{i},t{i}\n", "integer,text")
    # The first page is that of n.
    broken = Path("in/part=1/03.parquet")
    broken.write_bytes(b"PAR1" + b"\xff" * 8 + broken.read_bytes()[12:])

    assert "03.parquet" in run("select", "in").stderr
    assert run("select", "in", "--where=n = 5").stdout == "n,text,part\n5,t5,1\n"
    texts = [f"t{i}" for i in [*range(0, count, 2), *range(1, count, 2)]]
    assert run("select", "in", "--select=text").stdout.split() == ["text", *texts]
    parts = run("select", "in", "--select=part").stdout.split()
    assert parts == ["part", *"0" * (count // 2), *"1" * (count // 2)]


def test_bounds_rule_out_no_rows_of_another_type_or_with_numbers():
    with rowjoin.connect() as db:
        write_parquet(db, "in/a.parquet", "n\n9\n10\n", "integer")
        write_parquet(db, "b.parquet", "n\n11\n", "integer")
        write_parquet(db, "in/c.parquet", "n\n9\n12\n", "text")
    assert run("select", "in", "--where=n > 9").stdout == "n\n10\n12\n"
    line = "rowfileconcat locations=in/a.parquet,b.parquet ignore-index=true ! rowselect where=n>10"
    done = doors.run("gst-launch-1.0", "-q", *line.split(), "!", "rowfilesink", "location=-")
    assert done.stdout == "__index__,n\n3,11\n"


def test_a_later_file_shows_the_order_of_dates():
    for i in range(MANY):
        Path(f"in/{i:02}.csv").write_text(f"day\n{25 if i == MANY - 1 else 1}/02/2025\n")
    done = run("select", "in", "--select=count(*) as n", "--where=month(day) = 2")
    assert (done.stdout, done.stderr) == (f"n\n{MANY}\n", "")


def test_small_objects_are_fetched_once(monkeypatch):
    keys = "".join(f"<Contents><Key>{i:02}.csv</Key><Size>5</Size></Contents>" for i in range(MANY))
    listing = Answer(f"<ListBucketResult>{keys}</ListBucketResult>".encode(), headers={})
    with FaultyServer(listing, Answer(b"id\n1\n")) as server:
        monkeypatch.setenv("AWS_ENDPOINT_URL", server.url)
        assert doors.application("select", ["s3://lake/"], {}).rows == [("1",)] * MANY
        assert len(server.requests) == 1 + MANY
    with FaultyServer(listing, Answer(b"id\n12\n")) as server:
        monkeypatch.setenv("AWS_ENDPOINT_URL", server.url)
        error = doors.application("select", ["s3://lake/"], {}).error
        assert "s3://lake/00.csv changed after it was listed" in error


@pytest.mark.parametrize("width", [1, 1000])
def test_both_openings_find_the_same_columns(width):
    """The last column has no name, and only a row far down shows that it is one."""
    cell = "x" * width
    for i in range(MANY):
        Path(f"in/{i:02}.csv").write_text("a,b\n1,2\n")
    rows = f"1,{cell},\n" * 20 + "1,2,late\n" + "1,2,\n" * 3000
    Path("in/07.csv").write_text(f"a,b,\n{rows}")
    Path("in/08.csv.gz").write_bytes(gzip.compress(f"a,b,\n{rows}".encode()))
    done = run("select", "in/*")
    assert (done.returncode, done.stdout.count(",late\n")) == (0, 2)


def test_a_file_that_is_opened_again_keeps_its_layout_when_it_is_replaced():
    names = [f"in/{i:02}.csv" for i in range(MANY)]
    for name in names:
        Path(name).write_bytes(b"a;b\r\n1;2\r\n")
    assert run("concat", *names, "-o", names[3], "--if-exists=replace", threads=8).returncode == 0
    assert Path(names[3]).read_bytes() == b"a;b\r\n" + b"1;2\r\n" * MANY


def test_an_early_end_warns_alike_on_any_threads():
    for i in range(MANY):
        rows = "1,2\n" * (2000 if i == 0 else 10)
        Path(f"in/{i:02}.csv").write_text(f"a,b\n{rows}short\n{rows}")
    one, many = (run("select", "in", "--limit=4205", threads=threads) for threads in (1, 8))
    assert "in/10.csv: filled 1 short row" in one.stderr
    assert (one.stdout, one.stderr) == (many.stdout, many.stderr)
