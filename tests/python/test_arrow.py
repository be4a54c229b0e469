"""Tables of pyarrow, Polars, DuckDB and pandas, in and out. support/frames-python runs it."""

import datetime
import doctest
import enum
import functools
import json
import random
import shutil
import struct
import subprocess
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import rowjoin

PROJECT = Path(__file__).resolve().parents[2]
TEXTS = ["", 'a "b"\\\n\0\u2028', "twelve bytes", "thirteen byte", "名古屋" * 50]
BYTES = [b"", b"\0\xff", b"\\x41", bytes(range(256))]
SPECIAL = [0.1, -0.0, 1.0, 6e-8, 65504.0, float("inf"), float("-inf"), float("nan")]
UNITS = ("s", "ms", "us", "ns")
COUNTS = [0, -1, 1, 1_743_413_400, -1_000_000_001]


def list_columns():
    for name in ("int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"):
        yield pa.type_for_alias(name), [np.iinfo(name).min, np.iinfo(name).max]
    yield pa.float16(), list(np.float16(SPECIAL))
    yield pa.float32(), [*SPECIAL, 3.4e38, 1e-45, 7.038531e-26]
    yield pa.float64(), [*SPECIAL, 5e-324, sys.float_info.max]
    for make, n in (
        (pa.decimal32, 9),
        (pa.decimal64, 18),
        (pa.decimal128, 38),
        (pa.decimal256, 76),
    ):
        most = "9" * (n - 3) + ".999"
        yield make(n, 3), list(map(Decimal, [most, "-" + most, "0", "-0.01", "1.5"]))
    yield pa.decimal128(5, -2), [Decimal(1200), Decimal(0)]
    yield pa.bool_(), [True, False, False, True] * 3
    yield pa.null(), [None]
    yield pa.date32(), [0, -719_162, 20_000]
    yield pa.date64(), [0, -86_400_000]
    for unit in UNITS:
        yield (pa.time32 if unit in UNITS[:2] else pa.time64)(unit), [0, 1, 86_399]
        yield pa.duration(unit), COUNTS
        yield pa.timestamp(unit), COUNTS
        yield pa.timestamp(unit, "Asia/Kolkata"), COUNTS
    yield pa.timestamp("ns", "-03:30"), [2**63 - 1, 1 - 2**63]
    yield from ((each, TEXTS) for each in (pa.string(), pa.large_string(), pa.string_view()))
    yield from ((each, BYTES) for each in (pa.binary(), pa.large_binary(), pa.binary_view()))
    yield pa.binary(2), [b"\0\xff"]
    yield pa.uuid(), [uuid.UUID(int=2**127 + 5).bytes]
    yield pa.dictionary(pa.int32(), pa.string()), TEXTS * 2
    yield pa.dictionary(pa.int32(), pa.int64()), [7, 8, 7]


@functools.cache
def make_table():
    """Every column has nulls, an offset and two chunks."""
    columns = {"id": pa.array(range(40))}
    for kind, values in list_columns():
        array = pa.array(([*values, None] * 43)[:43], kind)
        columns[str(kind)] = pa.chunked_array([array[3:20], array[20:]])
    return pa.table(columns)


def spell(column):
    """Exact, and the same for NaN."""
    if pa.types.is_temporal(column.type):
        column = column.cast(pa.int32() if column.type.bit_width == 32 else pa.int64())
    return repr(column.to_pylist())


def assert_same(got, expected):
    got.validate(full=True)
    assert got.schema.types == expected.schema.types
    for name in expected.column_names:
        assert spell(got[name]) == spell(expected[name]), name


def write_lines(dataset, folder):
    dataset.write(folder / "out.csv")
    return (folder / "out.csv").read_text().splitlines()[1:]


@pytest.fixture
def db(tmp_path):
    with rowjoin.connect(temp_dir=tmp_path) as connection:
        yield connection


@pytest.fixture
def read_text(db, tmp_path):
    def read(text, name="in.csv", **options):
        (tmp_path / name).write_text(text)
        return db.read(tmp_path / name, **options)

    return read


def test_types_survive_a_join(db, read_text):
    table = make_table()
    keys = read_text("id\n" + "".join(f"{n:03}\n" for n in range(40)))
    assert_same(db.upload_df(table).merge(keys, on="id", semi="left").to_arrow(), table)


def test_no_rows_keep_their_types(db):
    assert_same(db.upload_df(make_table()[:0]).to_arrow(), make_table()[:0])


def test_pandas_keeps_arrow_backed_columns(db):
    frame = make_table().to_pandas(types_mapper=pd.ArrowDtype)
    back = db.upload_df(frame.assign(plain=range(40))).to_pandas()
    assert back.pop("plain").tolist() == list(range(40))
    arrays = {name: series.array.__arrow_array__() for name, series in back.items()}
    assert_same(pa.table(arrays), make_table())


def test_pandas_gives_lists_as_objects(db):
    series = pd.Series([[1, None], None], dtype=pd.ArrowDtype(pa.list_(pa.int8())))
    assert db.upload_df(series.to_frame('é"')).to_pandas()['é"'].tolist() == [[1, None], None]


def test_ordinary_pandas_frames(db):
    times = pd.to_datetime(["2025-03-31 09:30:00.5", None])
    frame = pd.DataFrame(
        {
            "small": np.int8([1, 2]),
            "nullable": pd.array([1, None], "UInt16"),
            "single": np.float32([0.1, 2]),
            "text": ["a", None],
            "category": pd.Categorical(["b", "a"]),
            "ns": times.as_unit("ns"),
            "zoned": times.as_unit("ms").tz_localize("Europe/Oslo"),
            "span": pd.to_timedelta(["-1ns", None]),
            "clock": [datetime.time(9, 30, 0, 5), None],
            "spans": pd.Series([datetime.timedelta(hours=-1), datetime.timedelta(0)], dtype=object),
        }
    )
    dataset = db.upload_df(frame)
    pd.testing.assert_frame_equal(dataset.to_pandas(), frame)
    expected = pa.table(frame)
    for name, kind in (("text", pa.string()), ("category", pa.dictionary(pa.int32(), pa.string()))):
        expected = expected.set_column(list(frame).index(name), name, expected[name].cast(kind))
    assert_same(dataset.to_arrow(), expected)


def test_an_arrow_table_becomes_a_pandas_frame(db):
    table = make_table()
    kept = ["int8", "uint64", "float", "timestamp[ns]", "timestamp[s, tz=Asia/Kolkata]"]
    kept += ["duration[ns]", "duration[s]", "time32[ms]", "binary", "decimal128(38, 3)"]
    frame = db.upload_df(table).to_pandas()
    nullable = {pa.int8(): pd.Int8Dtype(), pa.uint64(): pd.UInt64Dtype()}
    pd.testing.assert_frame_equal(
        frame[kept], table.select(kept).to_pandas(types_mapper=nullable.get)
    )
    assert frame["time64[ns]"][2] == "00:00:00.000000001"


def test_polars(db):
    frame = pl.DataFrame(
        {
            "text": TEXTS,
            "bytes": [*BYTES, None],
            "category": pl.Series(TEXTS, dtype=pl.Categorical),
            "enum": pl.Series(["b", "a", None, "b", "b"], dtype=pl.Enum(["c", "b", "a"])),
            "at": pl.Series(COUNTS).cast(pl.Datetime("ns", "Europe/Oslo")),
            "clock": pl.Series([0, 1, 2, 3, None]).cast(pl.Time),
            "price": pl.Series(COUNTS).cast(pl.Decimal(20, 2)),
            "nothing": [None] * 5,
        }
    )[1:]
    dataset = db.upload_df(frame)
    for back in (dataset.to_polars(), pl.DataFrame(dataset)):
        assert back.schema == frame.schema
        assert back.equals(frame)
    wide = pl.DataFrame({"n": pl.Series([-(10**30)], dtype=pl.Int128)})
    assert db.upload_df(wide).to_polars().item() == -(10**30)


def test_polars_takes_every_type(db):
    table = make_table()
    frame = db.upload_df(table).to_polars()
    for name in ("decimal32(9, 3)", "decimal64(18, 3)", "decimal128(5, -2)", "large_string"):
        assert frame[name].to_list() == table[name].to_pylist()
    assert frame["decimal256(76, 3)"][0] == "-0.010"


def test_floats_have_their_shortest_digits(db, tmp_path):
    rng = random.Random(1)
    doubles = list(struct.unpack("1000d", rng.randbytes(8000)))
    doubles += [round(rng.random() * 10 ** rng.randrange(18), rng.randrange(9)) for _ in doubles]
    doubles = [each for each in [*doubles, 1e16, 1e15, 1e-4, 1e-5, 1e23] if np.isfinite(each)]
    dataset = db.upload_df(pa.table({"x": doubles}))
    assert write_lines(dataset, tmp_path) == list(map(repr, doubles))
    assert dataset.to_arrow()["x"].to_pylist() == doubles
    for kind in (np.float16, np.float32):
        numbers = np.frombuffer(rng.randbytes(8000), kind)
        numbers = numbers[np.isfinite(numbers)]
        dataset = db.upload_df(pa.table({"x": numbers}))
        is_exact = (numbers == np.trunc(numbers)) & (abs(numbers.astype(float)) < 2**53)
        expected = np.where(is_exact, numbers.astype(float), [float(str(n)) for n in numbers])
        assert list(map(float, write_lines(dataset, tmp_path))) == expected.tolist()
        assert dataset.to_arrow()["x"].to_numpy().tobytes() == numbers.tobytes()


def test_values_are_spelled_as_a_pandas_frame_spells_them(db, tmp_path):
    frame = pd.DataFrame(
        {
            "span": pd.to_timedelta(["-1ns", "26h", "1.5s"]),
            "clock": [datetime.time(9), datetime.time(0, 0, 1, 500), None],
            "day": [datetime.date(1, 1, 1)] * 3,
            "flag": [True, False, True],
            "bytes": BYTES[:3],
            "price": [Decimal("1.50"), Decimal("-0.05"), None],
            "float": [1.0, float("inf"), 1e-7],
        }
    )
    expected = write_lines(db.upload_df(frame), tmp_path)
    assert write_lines(db.upload_df(pa.table(frame)), tmp_path) == expected


@pytest.mark.parametrize(
    ("kind", "value", "expected"),
    [
        (pa.list_(pa.string()), ['"', None], ['"', None]),
        (pa.large_list(pa.list_(pa.int8(), 2)), [[1, 2], None], [[1, 2], None]),
        (pa.list_view(pa.float64()), [0.5, float("nan")], [0.5, "NaN"]),
        (pa.struct({"a": pa.date32(), "": pa.bool_()}), (1, True), {"a": "1970-01-02", "": True}),
        (pa.map_(pa.int8(), pa.binary()), [(1, b"A"), (2, None)], {"1": "\\x41", "2": None}),
    ],
    ids=["list", "fixed", "view", "struct", "map"],
)
def test_nested_values_keep_their_types(db, kind, value, expected):
    table = pa.table({"x": pa.array([value, None, value], kind)[1:]})
    dataset = db.upload_df(table).select()
    assert [row["x"] for row in dataset] == dataset.to_pandas()["x"].tolist() == [None, expected]
    assert_same(dataset.to_arrow(), table)


def test_polars_keeps_nested_types(db):
    schema = {"x": pl.List(pl.Struct({"a": pl.String, "b": pl.Array(pl.Int8, 1), "c": pl.Date}))}
    items = [{"a": "é", "b": [1], "c": datetime.date(2025, 3, 31)}, None]
    frame = pl.DataFrame({"x": [items, None, []]}, schema)
    back = db.upload_df(frame).select().to_polars()
    assert (back.schema, back.rows()) == (frame.schema, frame.rows())


@pytest.mark.parametrize(
    "dtype", [pl.Object, pl.List(pl.Object), pl.Struct({"a": pl.Array(pl.Object, 1)})], ids=str
)
def test_polars_objects_are_refused(db, dtype):
    class Frame(pl.DataFrame):
        """Polars makes nested objects only by accident."""

        schema = {"x": dtype}  # noqa: RUF012

    frame = (pl.DataFrame if dtype == pl.Object else Frame)({"x": [object()]})
    with pytest.raises(rowjoin.Error, match="column 'x': it has Polars' type Object"):
        db.upload_df(frame)


def test_unnamed_structs_keep_all_fields(db):
    dataset = db.upload_df(duckdb.sql("SELECT (1, 'a', 3) AS x"))
    assert dataset.head() == [{"x": [1, "a", 3]}]
    named = {"field_0": 1, "field_1": "a", "field_2": 3}
    assert pl.DataFrame(dataset)["x"][0] == dataset.to_arrow()["x"][0].as_py() == named


def test_intervals(db):
    table = pa.table({"x": pa.array([(1, -2, 3), None], pa.month_day_nano_interval())})
    assert db.upload_df(table).to_arrow() == table
    assert db.upload_df(table).to_polars()["x"].to_list() == [
        row["x"] for row in db.upload_df(table)
    ]


def test_a_dictionary_of_uuids(db):
    values = pa.array([uuid.UUID(int=7).bytes], pa.uuid())
    table = pa.table({"x": pa.DictionaryArray.from_arrays(pa.array([0, None], "int32"), values)})
    assert_same(db.upload_df(table).to_arrow(), table)


@pytest.mark.parametrize(
    ("cells", "kind", "expected"),
    [
        ("1 null 9007199254740993", pl.Int64, [1, None, 2**53 + 1]),
        ("1 1.10 0.30000000000000004 1e-7", pl.Float64, [1, 1.1, 0.1 + 0.2, 1e-7]),
        ("0.5 9007199254740993", pl.Decimal(38, 1), [0.5, 2**53 + 1]),
        ("0.10000000000000001", pl.Decimal(38, 17), [Decimal("0.10000000000000001")]),
        ("true null", pl.Boolean, [True, None]),
        ('"1" "007"', pl.String, ["1", "007"]),
    ],
    ids=["integers", "floats", "long", "digits", "booleans", "strings"],
)
def test_pandas_and_polars_agree_on_json(read_text, cells, kind, expected):
    dataset = read_text("".join(f'{{"x":{cell}}}\n' for cell in cells.split()), "in.jsonl")
    column = dataset.to_polars()["x"]
    assert (column.dtype, column.to_list()) == (kind, expected)
    assert [None if pd.isna(each) else each for each in dataset.to_pandas()["x"]] == expected


def test_json_numbers_can_be_taken_as_text(read_text):
    dataset = read_text('{"x":1.10}', "in.jsonl", column_types="text")
    assert dataset.to_polars()["x"].to_list() == dataset.to_pandas()["x"].tolist() == ["1.10"]


def test_a_late_string_keeps_json_numbers_text(read_text):
    dataset = read_text('{"x":1.10}\n' * 20_000 + '{"x":"a"}', "in.jsonl")
    assert dataset.to_polars()["x"][-2:].to_list() == ["1.10", "a"]


def test_a_parquet_file_equals_its_own_frame(db, tmp_path):
    times = pd.to_datetime(["2025-03-31 12:00:00.5", None])
    frame = pd.DataFrame(
        {
            "id": [1, 2],
            "single": np.float32([0.1, 2]),
            "at": times,
            "zoned": times.tz_localize("Europe/Oslo"),
            "clock": [datetime.time(12, 0, 0, 500_000), None],
            "span": pd.to_timedelta(["1200h", "-1.5s"]),
            "month": pd.period_range("2025-03", periods=2, freq="M"),
            "price": [Decimal("1.50"), None],
            "sizes": [[1, 2], None],
            "category": pd.Categorical(["b", "a"]),
        }
    )
    frame.to_parquet(path := tmp_path / "frame.parquet")
    file = db.read(path)
    assert file.to_pandas()["month"].tolist() == ["2025-03", "2025-04"]
    assert list(file.to_pandas().dtypes[:4]) == list(frame.dtypes[:4])
    for own in map(db.upload_df, (frame, pq.read_table(path))):
        assert list(file.diff(own, on="id")) == []
        lines = write_lines(own, tmp_path)
        in_utc = [line.replace("12:00:00.5+02:00", "10:00:00.5+00") for line in lines]
        assert in_utc == write_lines(file, tmp_path)


def fail_after_a_batch():
    yield pa.record_batch({"x": [1]})
    raise OSError("the disk is gone")


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (pa.table({"x": pa.RunEndEncodedArray.from_arrays([1], [1])}), '"x".*run-end'),
        (pa.table({"x": pa.array([b"", b"\xff"]).view(pa.string())}), 'row 2, column "x".*UTF-8'),
        (pa.table({"x": pa.array([2**62], pa.timestamp("s"))}), '"x".*out of'),
        (pa.table([[1], [2]], names=["x", "x"]), "2 columns named 'x'"),
        (pl.Series([1]), "one column, not a table"),
        (pl.LazyFrame({"x": [1]}), r"collect\(\)"),
        (
            pa.RecordBatchReader.from_batches(pa.schema({"x": "int64"}), fail_after_a_batch()),
            "gone",
        ),
    ],
    ids=["runs", "utf8", "range", "names", "series", "lazy", "stream"],
)
def test_bad_tables_leave_nothing(db, tmp_path, table, message):
    with pytest.raises(rowjoin.Error, match=message):
        db.upload_df(table)
    assert list(tmp_path.glob("*/*")) == []


def test_a_files_types(read_text):
    text = "a,b,c,d,e,f\n007,007,1.5,2025-03-31 09:30,2025-03-31T09:30+02:00,1e40\n"
    text += ",,-12.250,2025-03-31 09:30:00.000000001,,0.5\n"
    dataset = read_text(text, column_types="untyped,integer,decimal,timestamp,timestamp-tz,decimal")
    expected = {
        "a": ["007", ""],
        "b": [7, None],
        "c": pa.array([Decimal("1.5"), Decimal("-12.25")], pa.decimal128(38, 3)),
        "d": pa.array([1743413400 * 10**9, 1743413400 * 10**9 + 1], pa.timestamp("ns")),
        "e": pa.array([1743406200 * 10**6, None], pa.timestamp("us", "UTC")),
        "f": pa.array([Decimal("1e40"), Decimal("0.5")], pa.decimal256(76, 1)),
    }
    assert_same(pa.table(dataset), pa.table(expected))
    read_text(text.replace("1.5", "1.00005"), column_types="untyped")
    assert pa.table(dataset)["c"][0].as_py() == Decimal("1.00005")


def test_parquets_widths_reach_arrow(db, read_text, tmp_path):
    names = ["id", "int8", "uint16", "int32", "uint64", "float", "decimal128(38, 3)"]
    table = make_table().select([*names, "timestamp[ns]"])
    table = table.append_column("price", table["int8"].cast(pa.decimal128(5, 2)))
    pq.write_table(table, tmp_path / "narrow.parquet")
    pq.write_table(pa.table({"int8": [300], "float": [1 / 3]}), tmp_path / "wide.parquet")
    narrow = db.read(tmp_path / "narrow.parquet")
    keys = read_text("id\n" + "".join(f"{n}\n" for n in range(40)))
    assert_same(narrow.merge(keys, on="id", semi="left").to_arrow(), table)
    stacked = narrow.concat(db.read(tmp_path / "wide.parquet")).to_arrow()
    assert (stacked["int8"][40].as_py(), stacked["float"][40].as_py()) == (300, 1 / 3)


def test_binary_text_without_a_prefix_is_its_own_bytes(read_text):
    dataset = read_text("x\ncafe\n\\xcafe\n", column_types="binary")
    expected = [b"cafe", b"\xca\xfe"]
    assert dataset.to_arrow()["x"].to_pylist() == dataset.to_pandas()["x"].tolist() == expected


@pytest.mark.parametrize(
    ("kind", "cell"),
    [
        ("integer", "9223372036854775808"),
        ("integer", "1.5"),
        ("float", "9007199254740993"),
        ("float", "1e999"),
        ("decimal", "1,234"),
        ("decimal", "NaN"),
        ("boolean", "tx"),
        ("date", "2025-03-31 09:30"),
        ("date", "infinity"),
        ("timestamp", "2025-03-31 09:30:00.0000000001"),
        ("binary", "\\x4"),
    ],
    ids=ascii,
)
def test_no_value_is_changed_to_fit(read_text, kind, cell):
    dataset = read_text(json.dumps({"x": cell}), "in.jsonl", column_types=kind)
    with pytest.raises(rowjoin.Error, match=r'row 1, column "x".*cannot hold'):
        dataset.to_arrow()


@pytest.fixture
def numbers(read_text):
    return read_text("n\n" + "".join(f"{n}\n" for n in range(200_000)), column_types="integer")


def test_duckdb_reads_a_dataset_again_and_again(db, numbers):
    assert duckdb.sql("SELECT count(*), max(n) FROM numbers").fetchall() == [(200_000, 199_999)]
    assert duckdb.sql("FROM numbers LIMIT 1").fetchall() == [(0,)]
    relation = duckdb.sql("SELECT n FROM numbers WHERE n % 2 = 0")
    assert db.upload_df(relation).to_arrow()["n"].to_pylist() == list(range(0, 200_000, 2))


@pytest.mark.parametrize("last", ["x", "1,2"], ids=["value", "row"])
def test_a_late_error_reaches_the_consumer(read_text, last):
    dataset = read_text("n\n" + "1\n" * 200_000 + last + "\n", column_types="integer")
    place = "row 200001|line 200002"
    for consume in (
        pa.table,
        pl.DataFrame,
        lambda rows: duckdb.from_arrow(rows).sum("n").fetchall(),
    ):
        with pytest.raises(Exception, match=place):
            consume(dataset)
    for method in (dataset.to_arrow, dataset.to_polars):
        with pytest.raises(rowjoin.Error, match=place):
            method()
    assert "<td>1</td>" in dataset._repr_html_()


def test_a_stream_outlives_its_connection(db, numbers):
    begun, unread = (pa.RecordBatchReader.from_stream(numbers) for _ in range(2))
    with ThreadPoolExecutor() as pool:
        batch = pool.submit(begun.read_next_batch).result()
    db.close()
    for reader in (begun, unread):
        with pytest.raises(OSError, match="backend and data_id required"):
            reader.read_all()
        reader.close()
    assert batch["n"].to_pylist() == list(range(len(batch)))


def test_python_ends_with_a_stream_open(numbers, tmp_path):
    script = (
        "import rowjoin, duckdb; rows = rowjoin.read('in.csv'); unread = rows.__arrow_c_stream__();"
        "print(duckdb.execute('FROM rows').fetchone())"
    )
    command = [sys.executable, "-W", "ignore", "-c", script]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=120)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"('0',)\n", b"")


def test_a_database_keeps_the_types(tmp_path):
    table = make_table()
    with rowjoin.connect(f"duckdb:{tmp_path}/frames.duckdb") as db:
        db.upload_df(table, "all")
        backed = table.select(["id", "binary"]).to_pandas(types_mapper=pd.ArrowDtype)
        pd.testing.assert_frame_equal(db.upload_df(backed).to_pandas(), backed)
    with rowjoin.connect(f"duckdb:{tmp_path}/frames.duckdb") as db:
        assert_same(db.set_active("all").to_arrow(), table)


@pytest.mark.parametrize("dtype", [None, "category"])
@pytest.mark.parametrize(
    ("zone", "offsets"),
    [
        ("Asia/Tokyo", ["+09:00"] * 2),
        ("dateutil/America/St_Johns", ["-03:30", "-02:30"]),
        (datetime.timezone(datetime.timedelta(hours=5.5)), ["+05:30"] * 2),
    ],
)
def test_a_zoned_series_keeps_its_day(db, tmp_path, zone, offsets, dtype):
    days = ["2020-01-01", "2020-07-01"]
    frame = pd.DataFrame({"x": pd.Series(pd.to_datetime(days).tz_localize(zone), dtype=dtype)})
    zoned = db.upload_df(frame)
    lines = [f"{day} 00:00:00{offset}" for day, offset in zip(days, offsets, strict=True)]
    assert write_lines(zoned, tmp_path) == lines
    assert len(list(zoned.select(where="date(x) = '2020-01-01'"))) == 1
    assert zoned.to_pandas()["x"].tolist() == frame["x"].tolist()
    table = zoned.to_arrow()
    assert not table.schema.field("x").metadata
    assert all(line.endswith("+00") for line in write_lines(db.upload_df(table), tmp_path))


def test_a_zoned_series_keeps_its_clock_where_zone_rules_differ(db, tmp_path):
    times = pd.to_datetime(["2200-01-01"]).tz_localize("dateutil/America/New_York")
    frame = pd.DataFrame({"x": times + pd.Timedelta(days=180)})
    assert write_lines(db.upload_df(frame), tmp_path) == [str(frame["x"][0])]


def test_whole_floats_stay_floats_with_their_digits(db, tmp_path):
    table = pa.table({"f": np.float32([123456792]), "e": np.float16([65504]), "g": [-0.0]})
    assert write_lines(db.upload_df(table), tmp_path) == ["123456792.0,65504.0,-0.0"]
    lists = db.upload_df(pa.table({"x": [[1.0, 1e15, 1e16]]}))
    assert write_lines(lists, tmp_path) == ['"[1.0,1000000000000000.0,1e+16]"']


def test_rare_series(db, tmp_path):
    def spell_series(values, dtype=object):
        frame = pd.DataFrame({"x": pd.Series(values, dtype=dtype)})
        return write_lines(db.upload_df(frame), tmp_path)

    letter = enum.Enum("Letter", {"a": "x"}, type=str)
    assert spell_series([letter.a, np.float32("nan")])[0] == "x"
    moments = [pd.Timestamp(1), pd.Timestamp("9999-01-01").to_pydatetime()]
    assert spell_series(moments) == ["1970-01-01 00:00:00.000000001", "9999-01-01 00:00:00"]
    dense = pd.DataFrame({"x": pd.to_datetime(["2020-01-01", None])})
    sparse = dense.assign(x=pd.arrays.SparseArray(dense["x"]))
    pd.testing.assert_frame_equal(db.upload_df(sparse).to_pandas(), dense)
    with pytest.raises(rowjoin.Error, match="'x': 999999999 days.* than 64 bits can count"):
        spell_series([datetime.timedelta.max])


def test_arrows_json_is_text_in_pandas(db):
    texts = ["null", '{"a": 1.10}', '"x"', None]
    table = pa.table({"x": pa.array(texts, pa.json_())})
    assert db.upload_df(table).to_pandas()["x"].tolist() == texts
    backed = table.to_pandas(types_mapper=pd.ArrowDtype)
    back = db.upload_df(backed).to_pandas()["x"]
    assert back.dtype == backed["x"].dtype
    assert back.array.__arrow_array__().to_pylist() == texts


@pytest.mark.parametrize("make", [pa.list_view, pa.large_list_view])
def test_polars_takes_list_views(db, make):
    lists = [[1], None, [], [2, 3]]
    table = pa.table({"x": pa.array(lists, make(pa.int8()))})
    assert db.upload_df(table).to_polars()["x"].to_list() == lists


def test_an_upload_of_the_last_release_stacks_with_a_new_one(tmp_path):
    table, path = pa.table({"x": pa.array([1], pa.int8())}), tmp_path / "frames.duckdb"
    with rowjoin.connect(f"duckdb:{path}") as db:
        db.upload_df(table, "old")
    with duckdb.connect(path) as file:
        registry = "rowjoin_datasets.rowjoin_registry"
        note = json.loads(file.sql(f"SELECT note FROM {registry}").fetchone()[0])
        dtype = json.dumps({"name": "int8", "arrow": ["c", False, ""]})
        note["columns"] = [{"name": "x", "type": "integer", "dtype": dtype}]
        file.execute(f"UPDATE {registry} SET note = ?", [json.dumps(note)])
    with rowjoin.connect(f"duckdb:{path}") as db:
        stacked = db.set_active("old").concat([db.upload_df(table)])
        assert_same(stacked.to_arrow(), pa.concat_tables([table, table]))


def test_read_needs_no_connection():
    left = rowjoin.read(pl.DataFrame({"<b>": ["<script>"], "id": [1]}))
    page = left.join(rowjoin.read(pd.DataFrame({"id": [1], "x": ["&"]})))._repr_html_()
    assert "<th>&lt;b&gt;</th>" in page
    assert "<td>&lt;script&gt;</td><td>1</td><td>1</td><td>&amp;</td>" in page
    with pytest.raises(rowjoin.Error, match="delimiter is an option for files"):
        rowjoin.read(pd.DataFrame(), delimiter=";")
    with pytest.raises(rowjoin.Error, match="a path or a frame, not list"):
        rowjoin.read([])


def test_the_manual(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(PROJECT / "docs/examples", tmp_path / "examples"))
    text = (PROJECT / "docs/frames.md").read_text().replace("\n```\n", "\n\n")
    examples = doctest.DocTestParser().get_doctest(text, {}, "frames.md", None, 0)
    report = []
    result = doctest.DocTestRunner(verbose=False).run(examples, out=report.append)
    assert result.attempted and not result.failed, "".join(report)
