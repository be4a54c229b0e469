"""Has pyarrow, Polars and DuckDB read what rowjoin wrote."""

import gzip
import json
import math
import random
import struct
import subprocess
import uuid
from decimal import Decimal
from pathlib import Path

import doors
import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
import rowjoin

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
ITEM = pa.struct({"n": pa.decimal128(30, 2), "at": pa.timestamp("ns", "UTC"), 'q"': pa.binary()})
OTHER = {
    "half": (pa.float16(), [1.5, -0.0]),
    "huge": (pa.decimal256(50, 2), [Decimal(10**40), Decimal("-0.01")]),
    "local_ms": (pa.timestamp("ms"), [1_700_000_000_120, -1]),
    "oslo": (pa.timestamp("us", "Europe/Oslo"), [1_700_000_000_000_000, 1]),
    "time_ms": (pa.time32("ms"), [1, 86_399_999]),
    "time_ns": (pa.time64("ns"), [1, 86_399_999_999_999]),
    "duration": (pa.duration("us"), [1200 * 3600 * 10**6, -1]),
    "fixed": (pa.binary(3), [b"abc", b"\xff\0\0"]),
    "items": (pa.list_(ITEM), [[{"n": Decimal("1" * 28 + ".10"), "at": 0, 'q"': b"a"}, None], []]),
    "map": (pa.map_(pa.int8(), pa.list_(pa.float64())), [[(1, [1.5, math.nan]), (2, None)], []]),
    "struct": (pa.struct({"x": pa.bool_(), "X": ITEM}), [{"x": True, "X": {}}, {}]),
    "nothing": (pa.null(), [None, None]),
}
N_ROWS = 80_000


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
    assert describe(convert(make_table(FLAT | OTHER).slice(0, count))) == describe(
        read("in.parquet")
    )


def make_long_table():
    """Has pages of each encoding, and chunks whose dictionary gives way."""
    n = pa.array(range(N_ROWS))
    noise = pa.array(memoryview(random.Random(1).randbytes(8 * N_ROWS)).cast("q").tolist())
    few = pc.bit_wise_and(noise, 7)

    def thin(values, bits=7):
        return pc.if_else(pc.equal(pc.bit_wise_and(noise, bits << 8), 0), None, values)

    def make_lists(values):
        ends = pc.cumulative_sum(pc.bit_wise_and(noise, 1)).cast(pa.int32())
        return thin(pa.ListArray.from_arrays(pa.concat_arrays([ends[:1], ends]), values))

    text = noise.cast(pa.string())
    pairs = pa.StructArray.from_arrays([thin(n, 3 << 4), thin(few.cast(pa.string()))], "ab")
    columns = {
        "n": n,
        "noise": noise,
        "narrow": thin(pc.shift_right(noise, 32).cast(pa.int32())),
        "unsigned": pc.add(pc.multiply(n, 1000), 2**31 - 10**7).cast(pa.uint32()),
        "price": pc.subtract(n, 500).cast(pa.int32()).cast(pa.decimal128(18, 2)),
        "wide": pc.subtract(n, 500).cast(pa.decimal128(30, 2)),
        "float": thin(pc.divide(n, -8.0)),
        "flag": thin(pc.equal(few, 0)),
        "few": thin(few.cast(pa.string())),
        "text": thin(text),
        "turns": pc.if_else(pc.less(pc.bit_wise_and(n, 16383), 9000), "same", text),
        "late": pc.if_else(pc.less(n, N_ROWS - 9000), None, n),
        "lists": make_lists(make_lists(thin(text))),
        "pairs": make_lists(pairs),
    }
    return pa.table(columns)


@pytest.fixture(scope="module")
def long(tmp_path_factory):
    """A table, and our file of it in several row groups."""
    folder = tmp_path_factory.mktemp("long")
    pq.write_table(make_long_table(), folder / "in.parquet", row_group_size=7001)
    flags = ["--memory-limit=1M", "--threads=3", "-o", "out.parquet"]
    succeed("select", "in.parquet", *flags, cwd=folder)
    return read(folder / "in.parquet"), str(folder / "out.parquet")


def test_all_read_the_same(long):
    table, path = long
    assert read(path).equals(table)
    assert pl.read_parquet(path).equals(pl.from_arrow(table))
    assert pa.table(duckdb.read_parquet(path)).cast(table.schema).equals(table)

    footer = pq.read_metadata(path)
    groups = [footer.row_group(i) for i in range(footer.num_row_groups)]
    used = {frozenset(each.column(i).encodings) for each in groups for i in range(each.num_columns)}
    assert len(groups) > 1
    assert {"RLE", "PLAIN", "RLE_DICTIONARY"} in used
    assert {"RLE", "DELTA_BINARY_PACKED"} in used


def test_pyarrow_reads_any_text_into_a_dictionary(long):
    table, path = long
    found = pq.read_table(path, columns=["text", "turns"], read_dictionary=["text", "turns"])
    for name in found.column_names:
        assert found[name].cast(pa.string()).equals(table[name])


def test_statistics_are_those_of_the_rows(long):
    file = pq.ParquetFile(long[1])
    for i in range(file.num_row_groups):
        for index, cells in enumerate(file.read_row_group(i).columns[:-2]):
            found = file.metadata.row_group(i).column(index).statistics
            assert found.null_count == cells.null_count
            assert {"min": found.min, "max": found.max} == pc.min_max(cells).as_py()


def test_the_bytes_depend_on_no_threads_or_batches(long):
    table, path = long
    pq.write_table(table, "in.parquet", row_group_size=333)
    flags = ["--memory-limit=1M", "--threads=1", "--format=parquet"]
    assert succeed("select", "in.parquet", *flags) == Path(path).read_bytes()


def test_filters_find_the_rows_at_the_bounds():
    long = ["é" * 40, "a" + "é" * 40, "z" * 63 + "\x7f\x7f", "\U0010ffff" * 20]
    columns = {
        "uint32": pa.array([1, 2**31, 2**32 - 1, 5], pa.uint32()),
        "uint64": pa.array([1, 2**63, 2**64 - 1, 5], pa.uint64()),
        "wide": pa.array(map(Decimal, ["-1", "1", "-1e25", "1e25"]), pa.decimal128(30, 2)),
        "nan": [1.0, math.nan, 2.0, -1.0],
        "zero": [0.0, 0.0, 0.0, 0.0],
        "long": [*long[:3], "b"],
        "highest": long,
        "bytes": [b"\xff" * 70, b"", b"\x80", b"\0" * 70],
    }
    table = convert(pa.table(columns))
    for name in columns:
        for value in table[name]:
            count = table[name].to_pylist().count(value.as_py())
            if count == 0:
                continue
            found = (
                pq.read_table("out.parquet", filters=pc.field(name) == value).num_rows,
                pl.scan_parquet("out.parquet")
                .filter(pl.col(name) == value.as_py())
                .collect()
                .height,
                len(
                    duckdb.execute(
                        f"FROM 'out.parquet' WHERE {name} = ?", [value.as_py()]
                    ).fetchall()
                ),
            )
            assert found == (count,) * 3, (name, value)
    assert duckdb.sql("SELECT count(*) FROM 'out.parquet' WHERE nan > 5").fetchone() == (1,)

    group = pq.read_metadata("out.parquet").row_group(0)
    found = {name: group.column(i).statistics for i, name in enumerate(columns)}
    assert (str(found["zero"].min), str(found["zero"].max)) == ("-0.0", "0.0")
    assert (found["long"].min, found["long"].max) == ("a" + "é" * 31, "é" * 31 + "ê")
    assert not found["nan"].has_min_max


@pytest.mark.parametrize(("flag", "codec"), [("zstd", "ZSTD"), ("none", "UNCOMPRESSED")])
def test_compression_is_that_of_the_pages(flag, codec):
    assert convert("a\nb\n", f"--compression={flag}").to_pydict() == {"a": ["b"]}
    assert pq.read_metadata("out.parquet").row_group(0).column(0).compression == codec


def test_a_name_can_still_pack_the_whole_file():
    convert("a\nb\n")
    assert pq.read_metadata("out.parquet").row_group(0).column(0).compression == "SNAPPY"
    succeed("select", "in.csv", "-o", "out.parquet.gz")
    assert gzip.decompress(Path("out.parquet.gz").read_bytes()) == Path("out.parquet").read_bytes()
    assert "--compression zstd" in fail("select", "in.csv", "--compression=gzip", "-o", "o.parquet")


@pytest.mark.parametrize("door", doors.ALL)
def test_each_door(door):
    pq.write_table(make_table(FLAT), "in.parquet")
    Path("keys.csv").write_text("id,name\n01,Ada\n2,Bo\n")
    settings = {"on": "id", "select": "left.*, right.name", "output-location": "out.parquet"}
    assert door("join", ["in.parquet", "keys.csv"], settings).error is None
    matched = describe(read("in.parquet").slice(0, 2))
    assert describe(read()) == matched | {"name": ["string", ["Ada", "Bo"]]}


@pytest.mark.parametrize("keys", ["1", "1\n2"])
def test_a_fixed_size_list_with_a_null_becomes_a_plain_one(keys):
    pair = pa.list_(pa.int8(), 2)
    pairs = pa.array([[1, None]], pair)
    columns = {
        "k": [1],
        "pair": pairs,
        "tensor": pa.ExtensionArray.from_storage(pa.fixed_shape_tensor(pa.int8(), [2]), pairs),
        "member": pa.StructArray.from_arrays([pairs], "a"),
        "items": pa.array([[[1, 2]]], pa.list_(pair)),
    }
    pq.write_table(pa.table(columns), "in.parquet")
    Path("keys.csv").write_text(f"k\n{keys}\n")
    succeed("keys.csv", "in.parquet", "--on=k", "--how=left", "-o", "out.parquet")
    given, written = read("in.parquet").drop_columns("k"), read().drop_columns("k")
    nulls = [] if keys == "1" else [dict.fromkeys(given.column_names)]
    assert written.to_pylist() == given.to_pylist() + nulls
    kept = [field.name for field in given.schema if written[field.name].type == field.type]
    assert kept == (["items"] if nulls else given.column_names)


def test_types_that_differ_in_size_give_the_wider():
    cents, most = pa.decimal128(9, 2), pa.decimal128(38, 2)
    cases = [
        (pa.int8(), pa.int32(), pa.int32()),
        (pa.uint16(), pa.int8(), pa.int32()),
        (pa.uint8(), pa.uint16(), pa.uint16()),
        (pa.decimal128(9, 0), cents, pa.decimal128(11, 2)),
        (pa.decimal128(38, 0), cents, most),
        (pa.decimal256(40, 0), cents, pa.decimal256(42, 2)),
        (pa.timestamp("ms", "CET"), pa.timestamp("ns", "CET"), pa.timestamp("ns", "CET")),
        (pa.duration("ns"), pa.duration("us"), pa.duration("ns")),
        (pa.time32("ms"), pa.time64("us"), pa.time64("us")),
    ]
    nulls = [(pa.null(), pa.int16(), pa.int16()), (cents, pa.null(), cents)]
    mixed = [(pa.uint64(), pa.int8(), pa.decimal128(20, 0)), (pa.int8(), cents, cents)]

    def check(cases, *words):
        tables = [
            pa.table(
                {
                    f"c{i}": pa.array([None if kind == pa.null() else side + 1], kind)
                    for i, kind in enumerate(case[side] for case in cases)
                }
            )
            for side in (0, 1)
        ]
        for table, name in zip(tables, ["a.parquet", "b.parquet"], strict=True):
            pq.write_table(table, name)
        assert run(*words, "a.parquet", "b.parquet", "-o", "out.parquet").returncode in (0, 1)
        written = read().select(tables[0].column_names).sort_by("c0")
        assert written.schema.types == [case[2] for case in cases]
        assert written == pa.concat_tables(table.cast(written.schema) for table in tables)
        Path("out.parquet").unlink()

    check(cases + nulls + mixed, "concat")
    check(cases + nulls, "diff", "--on=c0")
    check(cases, "--how=outer", "--on=" + ",".join(f"c{i}" for i in range(len(cases))))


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


def test_late_nanoseconds_of_int96_are_blamed_on_the_first_rows():
    table = pa.table({"at": pa.array([0] * 10_000 + [1], pa.timestamp("ns"))})
    pq.write_table(table, "in.parquet", use_deprecated_int96_timestamps=True)
    assert "the unit of the first rows" in fail("select", "in.parquet", "-o", "out.parquet")


def test_the_first_rows_count_in_small_batches_too():
    """A filter leaves a row of each block, and the places come from the last."""
    rows = "".join(f"1,{n},\n0,0,{'x' * 140_000}\n" for n in [*range(70), "1.25", "1e37"])
    flags = ["--column-types=integer,decimal", "--where=k = 1", "--output-columns=v"]
    Path("in.csv").write_text("k,v,pad\n" + rows)
    message = fail("select", "in.csv", *flags, "-o", "out.parquet")
    assert 'in.csv, line 144, column "v": "1e37" does not fit the type decimal(38,2)' in message


def test_an_interval_is_never_another():
    query = "SELECT INTERVAL 1200 HOURS AS i, TIMETZ '12:00:00+02:00' AS t"
    line = ["sqlsrc", "uri=duckdb::memory:", f"query={query}", "!", "rowfilesink"]
    subprocess.run(["gst-launch-1.0", "-q", *line, "location=out.parquet"], check=True, timeout=60)
    assert read().to_pylist() == [{"i": "1200:00:00", "t": "12:00:00+02"}]

    fitting = pa.MonthDayNano([14, 3, (2**32 - 1) * 10**6])
    rowjoin.read(pa.table({"i": [fitting, None]})).write("out.parquet")
    assert read()["i"].to_pylist() == [struct.pack("<3I", 14, 3, 2**32 - 1), None]
    for parts in (0, 0, 2**32 * 10**6), (0, -1, 0), (0, 0, 1):
        rows = rowjoin.read(pa.table({"i": [fitting, pa.MonthDayNano(parts)]}))
        with pytest.raises(rowjoin.Error, match='row 2, column "i": an interval in Parquet'):
            rows.write("out.parquet")
    rows.write("out.parquet", column_types="i:text")
    assert read()["i"][1].as_py() == "00:00:00.000000001"


def test_a_zone_is_not_dropped():
    Path("in.csv").write_text("at\n2025-01-31 12:00:00+02:00\n")
    message = fail("select", "in.csv", "--column-types=timestamp", "-o", "out.parquet")
    assert "has a time zone" in message


def test_wide_rows_are_gathered():
    lines = [",".join(str(row * i) for i in range(3000)) for row in range(1, 70)]
    written = convert("\n".join(lines), "--memory-limit=1M")
    assert written.num_columns == 3000
    assert written["2999"].to_pylist() == [str(row * 2999) for row in range(2, 70)]


def test_names_and_text_stay_text():
    names = ['a"b', "it's; --", "a.b", "A.B", ""]
    Path("in.jsonl").write_text(json.dumps({name: n for n, name in enumerate(names, 1)}))
    succeed("select", "in.jsonl", "-o", "out.parquet")
    written = describe(read())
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
