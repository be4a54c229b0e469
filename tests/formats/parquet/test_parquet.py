"""Reads what pyarrow wrote, and has pyarrow read what rowjoin wrote."""

import json
import os
import subprocess
from pathlib import Path

import doors
import pytest

HERE = Path(__file__).resolve().parent
PYARROW = [HERE.parents[1] / "support/frames-python", HERE / "pyarrow_files.py"]
TYPES = "integer,decimal,float,boolean,date,timestamp-tz,binary,json,text"
FILES = {
    "ids.csv": "id\n1\n",
    "keys.csv": "id,name\n01,Ada\n2,Bo\n",
    "typed.csv": "i,d,f,b,day,at,bytes,j,t\n"
    '007,5.00,1e3,TRUE,31/01/2025,2025-01-31T12:00:00+02:00,\\x00ff,"[1, 2]",007\n'
    ",1.5,,,,,ab,,\n",
    "names.csv": '"a""b",it\'s; --,É,é\n1,2,3,4\n',
    "long.csv": "n,kind,pad\n" + "".join(f"{n},{n % 3},{'x' * 3000}\n" for n in range(5000)),
    "fine.csv": "at\n2025-01-31 10:00:00.1000000\n2025-01-31 10:00:00.123456789\n",
    "late.jsonl": '{"a":1}\n{"a":2,"b":"x"}\n',
}
# The command that writes each file.
OUTPUTS = {
    "flat": ["flat.parquet", "ids.csv", "--on=id", "--how=left", "--build=right"],
    "other": ["select", "other.parquet"],
    "empty": ["select", "empty.parquet"],
    "floats": ["select", "floats.parquet"],
    "many": ["select", "many.parquet", "--threads=3"],
    "spliced": ["select", "long.csv"],
    "typed": ["select", "typed.csv", f"--column-types={TYPES}"],
    "fine": ["select", "fine.csv", "--column-types=timestamp-tz"],
    "names": ["select", "names.csv"],
    "late": ["select", "late.jsonl", "--late-columns=spool"],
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
    subprocess.run([*PYARROW, "write"], cwd=path, check=True, timeout=800)
    for name, text in FILES.items():
        (path / name).write_text(text)
    return path


@pytest.fixture(autouse=True)
def enter_folder(folder, monkeypatch):
    monkeypatch.chdir(folder)


@pytest.fixture(scope="module")
def seen(folder):
    """What pyarrow finds in the files. Ours are named new-..., and came through a pipe."""
    for name, words in OUTPUTS.items():
        data = succeed(*words, "--format=parquet", cwd=folder)
        (folder / f"new-{name}.parquet").write_bytes(data)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setattr(doors, "read_output", list)
        settings = {"on": "id", "select": "left.*, right.name"}
        for door in doors.ALL:
            patch.setattr(doors, "OUTPUT", f"{door.__name__}.parquet")
            assert door("join", ["flat.parquet", "keys.csv"], settings).error is None
    names = ["flat", "other", "empty", "floats", *(f"new-{name}" for name in OUTPUTS)]
    names += [door.__name__ for door in doors.ALL]
    return json.loads(subprocess.check_output([*PYARROW, "read", *names], cwd=folder, timeout=60))


def test_values_are_spelled_as_duckdb_tables_are():
    rows = select("flat.parquet")
    assert rows[0] == (
        r'{"id":1,"text":"é, \"long enough\" to lie\noutside\u0000","flag":true,"int8":-128,'
        '"uint16":0,"int64":-9223372036854775808,"uint64":0,"single":0.1,"double":-0,'
        f'"cents":-0.50,"price":19.90,"wide":{"9" * 28}.{"9" * 10},"day":"2024-10-04",'
        '"local":"2023-11-14 22:13:20.12","zoned":"2023-11-14 22:13:20+00",'
        r'"local_ns":"2023-11-14 22:13:20.123456789","time":"00:00:00","bytes":"\\x00ff5c78",'
        '"uuid":"00000000-0000-0000-0000-000000000001","json":{"a":1.50}}'
    )
    line = ["sqlsrc", "uri=duckdb::memory:", "query=FROM read_parquet('flat.parquet')"]
    line = ["gst-launch-1.0", "-q", *line, "!", "rowfilesink", "format=jsonl", "location=-"]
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
        assert ours == pythons.removesuffix(".0").replace("nan", "NaN")


@pytest.mark.parametrize("name", ["flat", "empty", "floats"])
def test_a_trip_changes_nothing(seen, name):
    assert seen[f"new-{name}"] == seen[name]


def test_a_trip_keeps_zoned_nanoseconds_and_nested_values(seen):
    new, old = seen["new-other"], seen["other"]
    assert (new["zoned_ns"], new["local_ns"]) == (old["zoned_ns"], old["local_ns"])
    assert new["map"] == ["extension<arrow.json>", ['{"1":[1.5,"NaN"]}', "{}", None]]


@pytest.mark.parametrize("door", [door.__name__ for door in doors.ALL])
def test_each_door(seen, door):
    matched = {name: [kind, values[:2]] for name, (kind, values) in seen["flat"].items()}
    assert seen[door] == matched | {"name": ["string", ["Ada", "Bo"]]}


def test_python_keeps_numbers_between_steps():
    settings = {"on": "id", "select": "left.*"}
    assert doors.python("join", ["other.parquet", "ids.csv"], settings).error is None
    assert Path(doors.OUTPUT).read_text().splitlines() == select("other.parquet")[:1]


def test_order_is_kept(seen):
    assert seen["new-many"] == {"n": ["int64", [str(n) for n in range(150_000)]]}


def test_row_groups_with_dictionaries_are_spliced(seen):
    assert seen["new-spliced"]["kind"][1] == [str(n % 3) for n in range(5000)]
    assert succeed("select", "new-spliced.parquet").decode() == FILES["long.csv"]


def test_column_types_make_typed_columns(seen):
    assert seen["new-typed"] == {
        "i": ["int64", ["7", None]],
        "d": ["decimal128(38, 2)", ["5.00", "1.50"]],
        "f": ["double", ["1000.0", None]],
        "b": ["bool", ["True", None]],
        "day": ["date32[day]", ["2025-01-31", None]],
        "at": ["timestamp[us, tz=UTC]", ["2025-01-31 10:00:00.000000Z", None]],
        "bytes": ["binary", [str(b"\0\xff"), str(b"ab")]],
        "j": ["extension<arrow.json>", ["[1, 2]", None]],
        "t": ["string", ["007", ""]],
    }


def test_the_first_rows_can_ask_for_nanoseconds(seen):
    values = ["2025-01-31 10:00:00.100000000Z", "2025-01-31 10:00:00.123456789Z"]
    assert seen["new-fine"] == {"at": ["timestamp[ns, tz=UTC]", values]}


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


def test_names_and_text_stay_text(seen):
    names = ['a"b', "it's; --", "É", "é"]
    assert seen["new-names"] == {name: ["string", [str(n)]] for n, name in enumerate(names, 1)}


def test_late_columns(seen):
    assert seen["new-late"] == {"a": ["string", ["1", "2"]], "b": ["string", [None, "x"]]}
    line = ["rowfilesrc", "location=late.jsonl", "!", "rowfilesink", "location=late.parquet"]
    done = subprocess.run(["gst-launch-1.0", "-q", *line], capture_output=True, timeout=60)
    assert done.returncode != 0 and b"late-columns=spool" in done.stderr


@pytest.mark.parametrize(
    ("name", "row"),
    [
        ("twins", '{"a":1,"A":2,"":3}'),
        ("year=2025/a[1]*", '{"a":1}'),
        ("not-json", '{"j":"[1,]"}'),
    ],
)
def test_duckdb_changes_nothing(name, row):
    assert select(f"./{name}.parquet") == [row]


def test_a_pipe_is_read():
    data = Path("other.parquet").read_bytes()
    rows = succeed("select", "-", "--input-format=parquet", "--select=zoned_ns", input=data)
    assert rows.startswith(b"zoned_ns\n2023-11-14 22:13:20.123456789+00\n")


def test_int96_gets_a_warning():
    done = run("select", "int96.parquet")
    assert b"2023-11-14 22:13:20.12\n" in done.stdout and b"to the microsecond" in done.stderr


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("wide", 'column "w": its decimals have 50 digits'),
        ("nested-wide", 'column "w": its decimals have 39 digits'),
        ("nested-twins", 'column "s": its field "X" differs'),
        ("not-utf8", "not valid UTF8"),
    ],
)
def test_what_would_change_is_refused(name, cause):
    message = fail("select", f"{name}.parquet")
    assert f"{name}.parquet" in message and cause in message


@pytest.mark.parametrize(
    "damage",
    [lambda data: data[:-9], lambda data: data[:200_000] + bytes(50_000) + data[250_000:]],
    ids=["cut", "overwritten"],
)
def test_damage_is_an_error(damage):
    Path("bad.parquet").write_bytes(damage(Path("many.parquet").read_bytes()))
    message = fail("select", "bad.parquet")
    assert "bad.parquet cannot be read as Parquet" in message and "/proc" not in message


@pytest.mark.parametrize(
    ("kind", "good", "bad"),
    [
        ("integer", "1", "1.5"),
        ("integer", "1", "9223372036854775808"),
        ("float", "1", "9007199254740993"),
        ("float", "1", "1e999"),
        ("decimal", "1.5", "1.55"),
        ("boolean", "true", "maybe"),
        ("date", "2025-01-31", "2025-01-31 10:00"),
        ("timestamp", "2025-01-31", "2025-01-31 10:00:00.1234567"),
        ("json", "1", "[1"),
    ],
)
def test_a_value_that_does_not_fit_replaces_nothing(kind, good, bad):
    Path("in.csv").write_text("v\n" + f"{good}\n" * 10_000 + f"{bad}\n")
    Path("old.parquet").write_text("old")
    message = fail("select", "in.csv", f"--column-types={kind}", "-o", "old.parquet")
    assert f'in.csv, line 10002, column "v": "{bad}" does not fit the type {kind}' in message
    assert Path("old.parquet").read_text() == "old"


@pytest.mark.parametrize(("row", "cause"), [('{"a":1,"A":2}', "letter case"), ('{"":1}', "empty")])
def test_names_that_would_change_are_refused(row, cause):
    Path("in.jsonl").write_text(row + "\n")
    assert cause in fail("select", "in.jsonl", "-o", "out.parquet")


def test_only_parquet_needs_the_library():
    without = os.environ | {"ROWJOIN_DUCKDB_LIBRARY": "/no/libduckdb.so"}
    assert b"Ada" in succeed("keys.csv", "keys.csv", "--on=id", env=without)
    assert "Install libduckdb" in fail("select", "flat.parquet", env=without)
    assert "Install libduckdb" in fail("select", "keys.csv", "-o", "out.parquet", env=without)
