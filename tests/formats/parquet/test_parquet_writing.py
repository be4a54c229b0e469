"""Has pyarrow, Polars and DuckDB read what rowjoin wrote."""

import math
import subprocess
import uuid
from decimal import Decimal
from pathlib import Path

import doors
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

NANOSECONDS = [1_700_000_000_123_456_789, -1]
FLAT = {
    "id": (pa.int32(), [1, 2]),
    "text": (pa.string(), ['é, "long enough" to lie\noutside\0', ""]),
    "flag": (pa.bool_(), [True, False]),
    "int8": (pa.int8(), [-128, 127]),
    "uint16": (pa.uint16(), [0, 65535]),
    "uint32": (pa.uint32(), [1, 2**32 - 1]),
    "int64": (pa.int64(), [-(2**63), 2**63 - 1]),
    "uint64": (pa.uint64(), [0, 2**64 - 1]),
    "single": (pa.float32(), [0.1, -math.inf]),
    "double": (pa.float64(), [-0.0, math.nan]),
    "cents": (pa.decimal128(2, 2), [Decimal("-0.50"), Decimal("0.00")]),
    "price": (pa.decimal128(10, 2), [Decimal("19.90"), Decimal("-99999999.99")]),
    "wide": (pa.decimal128(38, 10), [Decimal("9" * 28 + "." + "9" * 10), Decimal("-1e-10")]),
    "day": (pa.date32(), [20000, -719162]),
    "local": (pa.timestamp("us"), [1_700_000_000_120_000, -1]),
    "zoned": (pa.timestamp("us", "UTC"), [1_700_000_000_000_000, 1]),
    "local_ns": (pa.timestamp("ns"), NANOSECONDS),
    "zoned_ns": (pa.timestamp("ns", "UTC"), NANOSECONDS),
    "time": (pa.time64("us"), [0, 86_399_999_999]),
    "bytes": (pa.binary(), [b"\0\xff\\x", b""]),
    "uuid": (pa.uuid(), [uuid.UUID(int=1).bytes, uuid.UUID(int=2**128 - 2).bytes]),
    "json": (pa.json_(), ['{"a":1.50}', '"text"']),
}


@pytest.fixture(autouse=True)
def enter_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*words, **options):
    return subprocess.run(["rowjoin", *words], capture_output=True, timeout=60, **options)


def succeed(*words, **options):
    done = run(*words, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def fail(*words):
    done = run(*words)
    assert done.returncode > 0
    return done.stderr.decode()


def make_table(columns):
    """The last row has only nulls."""
    return pa.table(
        {name: pa.array([*cells, None], kind) for name, (kind, cells) in columns.items()}
    )


def read(path="out.parquet"):
    return pq.ParquetFile(path, page_checksum_verification=True).read()


def convert(source, *flags):
    """Writes out.parquet through a pipe, from a table or from CSV."""
    if isinstance(source, str):
        Path(name := "in.csv").write_text(source)
    else:
        pq.write_table(source, name := "in.parquet")
    Path("out.parquet").write_bytes(succeed("select", name, "--format=parquet", *flags))
    return read()


def describe(table):
    """Each column's type and values, so that NaN equals itself and -0 does not equal 0."""

    def spell(column):
        is_temporal = pa.types.is_temporal(column.type)
        values = (column.cast(pa.string()) if is_temporal else column).to_pylist()
        return [None if value is None else str(value) for value in values]

    return {field.name: [str(field.type), spell(table[field.name])] for field in table.schema}


@pytest.mark.parametrize("count", [0, 3])
def test_a_trip_changes_nothing(count):
    assert describe(convert(make_table(FLAT).slice(0, count))) == describe(read("in.parquet"))


@pytest.mark.parametrize("door", doors.ALL)
def test_each_door(door):
    pq.write_table(make_table(FLAT), "in.parquet")
    Path("keys.csv").write_text("id,name\n01,Ada\n2,Bo\n")
    settings = {"on": "id", "select": "left.*, right.name", "output-location": "out.parquet"}
    assert door("join", ["in.parquet", "keys.csv"], settings).error is None
    matched = describe(read("in.parquet").slice(0, 2))
    assert describe(read()) == matched | {"name": ["string", ["Ada", "Bo"]]}


def test_column_types_make_typed_columns():
    text = (
        "i,d,f,b,day,at,bytes,j,t\n"
        '007,5.00,1e3,TRUE,31/01/2025,2025-01-31T12:00:00+02:00,\\x00ff,"[1, 2]",007\n'
        ",1.5,,,,,ab,,\n"
    )
    types = "integer,decimal,float,boolean,date,timestamp-tz,binary,json,text"
    assert describe(convert(text, f"--column-types={types}")) == {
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


def test_the_first_rows_can_ask_for_nanoseconds():
    text = "at\n2025-01-31 10:00:00.1000000\n2025-01-31 10:00:00.123456789\n"
    values = ["2025-01-31 10:00:00.100000000Z", "2025-01-31 10:00:00.123456789Z"]
    written = convert(text, "--column-types=timestamp-tz")
    assert describe(written) == {"at": ["timestamp[ns, tz=UTC]", values]}


def test_names_and_text_stay_text():
    names = ['a"b', "it's; --", "É", "é"]
    written = describe(convert('"a""b",it\'s; --,É,é\n1,2,3,4\n'))
    assert written == {name: ["string", [str(n)]] for n, name in enumerate(names, 1)}


def test_late_columns():
    Path("late.jsonl").write_text('{"a":1}\n{"a":2,"b":"x"}\n')
    succeed("select", "late.jsonl", "-o", "out.parquet")
    assert describe(read()) == {"a": ["string", ["1", "2"]], "b": ["string", [None, "x"]]}
    line = ["rowfilesrc", "location=late.jsonl", "!", "rowfilesink", "location=late.parquet"]
    done = subprocess.run(["gst-launch-1.0", "-q", *line], capture_output=True, timeout=60)
    assert done.returncode != 0 and b"late-columns=spool" in done.stderr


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
