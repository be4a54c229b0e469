"""Reads what pyarrow wrote."""

import os
import re
import subprocess
from pathlib import Path

import doors
import pytest

HERE = Path(__file__).resolve().parent
PYARROW = [HERE.parents[1] / "support/frames-python", HERE / "pyarrow_files.py"]
NO_MICROMAMBA = 77
FILES = {
    "ids.csv": "id\n1\n",
    "fine.csv": "at\n2025-01-31 10:00:00.1000000\n2025-01-31 10:00:00.123456789\n",
}


def run(*words, **options):
    return subprocess.run(["rowjoin", *words], capture_output=True, timeout=60, **options)


def succeed(*words, **options):
    done = run(*words, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def fail(*words, **options):
    done = run(*words, **options)
    assert done.returncode > 0
    return done.stderr.decode()


def select(name):
    return succeed("select", name, "--format=jsonl").decode().splitlines()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("parquet")
    done = subprocess.run(PYARROW, cwd=path, stderr=subprocess.PIPE, text=True, timeout=800)
    if done.returncode == NO_MICROMAMBA:
        pytest.skip(done.stderr.strip())
    assert done.returncode == 0, done.stderr
    for name, text in FILES.items():
        (path / name).write_text(text)
    return path


@pytest.fixture(autouse=True)
def enter_folder(folder, monkeypatch):
    monkeypatch.chdir(folder)


def test_values_are_spelled_as_duckdb_tables_are():
    rows = select("flat.parquet")
    assert rows[0] == (
        r'{"id":1,"text":"é, \"long enough\" to lie\noutside\u0000","flag":true,"int8":-128,'
        '"uint16":0,"int64":-9223372036854775808,"uint64":0,"single":0.1,"double":-0.0,'
        f'"cents":-0.50,"price":19.90,"wide":{"9" * 28}.{"9" * 10},"day":"2024-10-04",'
        '"local":"2023-11-14 22:13:20.12","zoned":"2023-11-14 22:13:20+00",'
        r'"local_ns":"2023-11-14 22:13:20.123456789","time":"00:00:00","bytes":"\\x00ff5c78",'
        '"uuid":"00000000-0000-0000-0000-000000000001","json":{"a":1.50}}'
    )
    line = ["sqlsrc", "uri=duckdb::memory:", "query=FROM read_parquet('flat.parquet')"]
    line = ["gst-launch-1.0", "-q", *line, "!", "rowfilesink", "format=jsonl", "location=-"]
    # Only whole floats differ: a database's have no point.
    rows = [re.sub(r'("(?:single|double)":-?\d+)\.0,', r"\1,", row) for row in rows]
    assert subprocess.check_output(line, text=True, timeout=60).splitlines() == rows


def test_nanoseconds_and_nested_values_are_exact():
    assert select("other.parquet")[:2] == [
        '{"id":1,"local_ns":"2023-11-14 22:13:20.123456789","time_ns":"00:00:00.000000001",'
        '"zoned_ns":"2023-11-14 22:13:20.123456789+00",'
        f'"items":[{{"n":{"1" * 28}.10,"at":"1970-01-01 00:00:00.000000001+00",'
        r'"q\"":"\\x61"},null],"map":{"1":[1.5,"NaN"]},"words":["a\"\n",null],"nothing":null}',
        '{"id":2,"local_ns":"1969-12-31 23:59:59.999999999","time_ns":"23:59:59.999999999",'
        '"zoned_ns":"1969-12-31 23:59:59.999999999+00","items":[],"map":{},"words":[""],'
        '"nothing":null}',
    ]


def test_floats_have_the_fewest_digits():
    for line in succeed("select", "floats.parquet").decode().splitlines()[1:]:
        ours, _, pythons = line.split(",")
        assert ours == pythons.replace("nan", "NaN")


def test_python_keeps_numbers_between_steps():
    settings = {"on": "id", "select": "left.*"}
    assert doors.python("join", ["other.parquet", "ids.csv"], settings).error is None
    assert Path(doors.OUTPUT).read_text().splitlines() == select("other.parquet")[:1]


def test_a_new_table_rounds_no_nanoseconds():
    def load(*source):
        sink = ["sqlsink", "uri=duckdb::memory:", "table=t"]
        line = ["gst-launch-1.0", "-q", "rowfilesrc", *source, "!", *sink]
        return subprocess.run(line, capture_output=True, text=True, timeout=60)

    assert load("location=other.parquet").returncode == 0
    done = load("location=fine.csv", "column-types=timestamp")
    assert done.returncode != 0 and '123456789" to "2025' in done.stderr


def test_columns_names_the_columns():
    assert succeed("select", "twins.parquet", "--columns=x,y,z") == b"x,y,z\n1,2,3\n"
    assert "has 3 columns" in fail("select", "twins.parquet", "--columns=x")


@pytest.mark.parametrize(
    ("name", "row"),
    [
        ("twins", '{"a":1,"A":2,"":3}'),
        ("nested-twins", '{"s":{"x":1,"X":2}}'),
        ("wide", f'{{"w":{10**40}.00}}'),
        ("nested-wide", '{"w":[1]}'),
        ("not-json", '{"j":"[1,]"}'),
    ],
)
def test_odd_names_and_values_stay(name, row):
    assert select(f"{name}.parquet") == [row]


def test_a_pipe_is_read():
    data = Path("other.parquet").read_bytes()
    rows = succeed("select", "-", "--input-format=parquet", "--select=zoned_ns", input=data)
    assert rows.startswith(b"zoned_ns\n2023-11-14 22:13:20.123456789+00\n")


def test_text_that_is_not_utf8_is_refused():
    message = fail("select", "not-utf8.parquet")
    assert 'not-utf8.parquet, row 1, column "t": the text is not valid UTF-8' in message


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: data[:-9], "bad.parquet: it is cut off"),
        (
            lambda data: data[:200_000] + bytes(50_000) + data[250_000:],
            'bad.parquet, column "n": the file is damaged',
        ),
    ],
    ids=["cut", "overwritten"],
)
def test_damage_is_an_error(damage, cause):
    Path("bad.parquet").write_bytes(damage(Path("many.parquet").read_bytes()))
    assert cause in fail("select", "bad.parquet")


def test_libduckdb_is_not_needed():
    without = os.environ | {"ROWJOIN_DUCKDB_LIBRARY": "/no/libduckdb.so"}
    assert succeed("select", "twins.parquet", "--select=a", env=without) == b"a\n1\n"
