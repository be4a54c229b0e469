"""Parquet's schemas and metadata, against other readers. support/frames-python runs it."""

import base64
import datetime
import json
import math
import random
import struct
import subprocess
import uuid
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
from footer_edit import BINARY, I8, I32, I64, LIST, STRUCT, Footer

TEXTS = ["", 'a "b"\\\n', "名古屋" * 20]
BYTES = [b"", b"\0\xff", b"\\x41"]
COUNTS = [0, -1, 1_743_413_400]
POINT = struct.pack("<BIdd", 1, 1, 10.75, 59.9)
PROJJSON = {"type": "ProjectedCRS", "name": 'a "grid"', "id": {"authority": "EPSG", "code": 25832}}
ITEM = pa.struct([pa.field("n", pa.int16(), False), ("wait", pa.duration("ms")), ("N", pa.uuid())])


def list_columns():
    for name in ("int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"):
        yield pa.type_for_alias(name), [np.iinfo(name).min, np.iinfo(name).max]
    for name in ("float16", "float32", "float64"):
        yield pa.type_for_alias(name), list(np.array([0.1, -0.0, math.inf, math.nan], name))
    decimals = {pa.decimal32: [9], pa.decimal64: [5, 18], pa.decimal128: [4, 10, 19, 38]}
    for make, sizes in (decimals | {pa.decimal256: [5, 20, 39, 76]}).items():
        for n in sizes:
            most = "9" * (n - 3) + ".999"
            yield make(n, 3), [Decimal(most), Decimal("-" + most), Decimal("-0.01")]
    yield pa.bool_(), [True, False]
    yield pa.null(), []
    yield pa.date32(), [0, -719_162]
    yield pa.date64(), [0, -86_400_000]
    for unit in ("s", "ms", "us", "ns"):
        yield (pa.time32 if unit in ("s", "ms") else pa.time64)(unit), [0, 86_399]
        yield pa.duration(unit), COUNTS
        yield from ((pa.timestamp(unit, zone), COUNTS) for zone in (None, "UTC", "Asia/Kolkata"))
    yield from ((each, TEXTS) for each in (pa.string(), pa.large_string(), pa.string_view()))
    yield from ((each, BYTES) for each in (pa.binary(), pa.large_binary(), pa.binary_view()))
    yield pa.binary(2), [b"\0\xff"]
    yield pa.uuid(), [uuid.UUID(int=2**127 + 5).bytes]
    yield pa.json_(), ['{"a":1.50}', '"text"']
    yield pa.dictionary(pa.int32(), pa.string()), TEXTS
    yield pa.list_(pa.list_(pa.string())), [[], [None, [], TEXTS]]
    yield pa.large_list(pa.field("element", pa.decimal128(5, 1), False)), [[Decimal("1.5")], []]
    yield pa.list_(pa.dictionary(pa.int32(), pa.string())), [TEXTS]
    yield pa.map_(pa.int8(), pa.list_(pa.timestamp("ns", "Europe/Oslo"))), [[(1, [1, None])], []]
    yield pa.map_(pa.large_string(), pa.binary()), [[("b", b"\xff"), ("a", None)]]
    yield pa.struct({"a": pa.struct({"": pa.float32()})}), [{"a": None}, {"a": {"": 0.1}}]


def make_table():
    columns = {
        str(kind): pa.array(([*values, None] * 6)[:6], kind) for kind, values in list_columns()
    }
    columns["fixed"] = pa.array([[1, None]] * 6, pa.list_(pa.int32(), 2))
    parts = [pa.array(range(6), field.type) for field in list(ITEM)[:2]]
    items = pa.StructArray.from_arrays([*parts, columns[str(pa.uuid())]], fields=list(ITEM))
    columns["items"] = pa.ListArray.from_arrays([0, 2, 2, 2, 3, 6, 6], items)
    return pa.table(columns)


def spell(column):
    """Exact, and the same for NaN."""
    if pa.types.is_temporal(column.type) and column.type.bit_width <= 64:
        column = column.cast(pa.int32() if column.type.bit_width == 32 else pa.int64())
    return repr(column.to_pylist())


def assert_same(got, expected):
    assert got.column_names == expected.column_names
    for name, ours, theirs in zip(got.column_names, got.columns, expected.columns, strict=True):
        assert ours.type == theirs.type, name
        assert ours.equals(theirs) or spell(ours) == spell(theirs), name


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    with rowjoin.connect(temp_dir=tmp_path_factory.mktemp("db")) as connection:
        yield connection


@pytest.fixture
def path(tmp_path):
    return tmp_path / "in.parquet"


@pytest.fixture
def copy(db, tmp_path):
    def copy(source):
        dataset = db.read(source) if isinstance(source, Path) else db.upload_df(source)
        (tmp_path / "out.parquet").unlink(missing_ok=True)
        dataset.write(tmp_path / "out.parquet")
        return tmp_path / "out.parquet"

    return copy


@pytest.fixture
def lines(db, tmp_path):
    def lines(source):
        db.read(source).write(tmp_path / "out.csv")
        return (tmp_path / "out.csv").read_text().splitlines()

    return lines


def write(path, columns, metadata=None, **options):
    table = pa.table(columns)
    with pq.ParquetWriter(path, table.schema, store_schema=False, **options) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata(metadata or {})


def describe(path):
    return duckdb.sql(f"FROM '{path}'").types


# Types


def test_every_type_reads_as_in_pyarrow(db, path):
    pq.write_table(make_table(), path)
    assert_same(db.read(path).to_arrow(), pq.read_table(path))


def test_every_type_is_kept(path, copy):
    pq.write_table(make_table(), path)
    assert_same(pq.read_table(copy(path)), pq.read_table(path))


def test_a_frame_is_stored_as_pyarrow_stores_it(path, copy):
    pq.write_table(make_table(), path)
    assert_same(pq.read_table(copy(make_table())), pq.read_table(path))


@pytest.mark.filterwarnings("ignore:Extension type")
def test_polars_and_duckdb_read_the_same(path, copy):
    table = make_table()
    # Neither has the first. From pyarrow's file, Polars makes timestamps of the second, and
    # nulls of the third.
    others = ("decimal256", "date64", "time32[s]")
    names = [name for name in table.column_names if not name.startswith(others)]
    pq.write_table(table.select(names), path)
    both = copy(path), path
    assert_same(*(pl.read_parquet(each).to_arrow() for each in both))
    assert_same(*(pa.table(duckdb.sql(f"FROM '{each}'")) for each in both))
    assert describe(both[0]) == describe(both[1])


def test_polars_gets_its_own_types_back(path, copy):
    kinds = {"enum": pl.Enum(["z", "b", "a"]), "category": pl.Categorical, "text": pl.String}
    frame = pl.DataFrame({name: ["a", None, "z"] for name in kinds}, kinds)
    frame = frame.with_columns(
        pair=pl.Series([[1, 2], [0, None], [3, 4]], dtype=pl.Array(pl.Int8, 2))
    )
    frame.write_parquet(path)
    back = pl.read_parquet(copy(path))
    assert back.schema == frame.schema and back.rows() == frame.rows()


def test_duckdb_gets_its_own_types_back(path, copy, lines):
    cells = "INTERVAL '14 months 3 days 1100 hours', TIMETZ '12:00:00+00', TIME '12:00', 7::VARIANT"
    duckdb.sql(f"COPY (FROM (VALUES ({cells}))) TO '{path}'")
    assert lines(path)[1].startswith("1 year 2 months 3 days 1100:00:00,12:00:00+00,12:00:00,")
    both = copy(path), path
    assert describe(both[0]) == describe(both[1])
    ours, theirs = (
        duckdb.sql(f"SELECT COLUMNS(*)::TEXT FROM '{each}'").fetchall() for each in both
    )
    assert ours == theirs


def test_an_interval_that_does_not_fit_is_refused(copy):
    with pytest.raises(rowjoin.Error, match='column "wait": an interval in Parquet cannot'):
        copy(duckdb.sql("SELECT INTERVAL 1200 HOURS AS wait"))


def test_stacked_categories_outgrow_no_index(db, tmp_path):
    for name in "ab":
        words = pd.Categorical([f"{name}{n}" for n in range(100)])
        pd.DataFrame({"word": words}).to_parquet(tmp_path / f"part-{name}.parquet")
    first, second = (db.read(tmp_path / f"part-{name}.parquet") for name in "ab")
    first.concat(second).write(tmp_path / "out.parquet")
    assert len(pd.read_parquet(tmp_path / "out.parquet")["word"].cat.categories) == 200


def test_real_files_read_as_in_pyarrow(db, real_data, tmp_path):
    # pyarrow refuses the first, and wraps the second's years around.
    others = {"incorrect_map_schema", "int96_from_spark"}
    paths = sorted((real_data / "parquet-testing").glob("*.parquet"))
    assert paths
    for each in (each for each in paths if each.stem not in others):
        # An INT96 without nanoseconds gets the unit that holds all its years.
        expected = pq.read_table(each, coerce_int96_timestamp_unit="us")
        dataset = db.read(each)
        assert_same(dataset.to_arrow(), expected)
        dataset.write(tmp_path / each.name)
        assert_same(pq.read_table(tmp_path / each.name), expected)


def test_real_files_that_pyarrow_cannot_read(real_data, lines):
    folder = real_data / "parquet-testing"
    assert '""parent"":""another""' in lines(folder / "incorrect_map_schema.parquet")[1]
    assert lines(folder / "int96_from_spark.parquet")[3] == "9999-12-31 03:00:00"


def test_int96_keeps_its_nanoseconds(path, copy):
    table = pa.table({"at": pa.array([1_700_000_000_123_456_789, -1], pa.timestamp("ns"))})
    pq.write_table(table, path, use_deprecated_int96_timestamps=True)
    assert_same(pq.read_table(copy(path)), table)


def test_a_timestamp_with_only_a_converted_type_is_in_utc(path, lines):
    write(path, {"at": pa.array([1], pa.timestamp("ms", "UTC"))})
    with Footer(path) as footer:
        del footer.elements[1][10]
    assert lines(path) == ["at", "1970-01-01 00:00:00.001+00"]


def test_an_unknown_logical_type_is_no_geometry(path):
    field = pa.field("v", pa.binary(), metadata={"ARROW:extension:name": "geoarrow.wkb"})
    pq.write_table(pa.table([[b"other"]], pa.schema([field])), path)
    with Footer(path) as footer:
        footer.elements[1][10] = [STRUCT, {2555: [STRUCT, {}]}]
    copy = str(path.with_name("copy.parquet"))
    rowjoin.read(path).write(copy)
    assert duckdb.read_parquet(copy).fetchall() == [(b"other",)]


# Key-value metadata


@pytest.mark.parametrize(
    ("index", "expected"),
    [
        (pd.RangeIndex(2), ["a", "x", "y"]),
        (pd.RangeIndex(2, name="id"), ["a,id", "x,0", "y,1"]),
        (pd.RangeIndex(7, 2, -3), ["a,__index_level_0__", "x,7", "y,4"]),
        (pd.RangeIndex(5, 7, name="a"), ["a,__index_level_0__", "x,5", "y,6"]),
    ],
)
def test_a_range_index_is_a_column(path, lines, index, expected):
    pd.DataFrame({"a": ["x", "y"]}, index).to_parquet(path)
    assert lines(path) == expected


def test_the_range_of_a_whole_frame_is_not_that_of_a_part(path, lines):
    frame = pd.DataFrame({"a": ["x", "y"]}, pd.RangeIndex(5, 7))
    pq.write_table(pa.table(frame)[1:], path)
    assert lines(path) == ["a", "y"]


def test_units_tell_durations_apart(path, lines):
    pq.write_table(pa.table({u: pa.array([9000], pa.duration(u)) for u in ("ns", "us")}), path)
    assert lines(path)[1] == "0 days 00:00:00.000009,0 days 00:00:00.009"


def test_periods_are_no_numbers(path, lines, copy):
    frame = pd.DataFrame({"month": pd.period_range("2025-03", periods=1, freq="M")})
    frame.to_parquet(path)
    assert lines(path) == ["month", "2025-03"]
    assert pd.read_parquet(copy(path)).equals(frame)
    write(path, {"month": [662]}, {"pandas": pq.read_schema(path).metadata[b"pandas"]})
    assert lines(path) == ["month", "2025-03"]


def test_seconds_in_plain_integers_are_timestamps(path, lines):
    schema = pa.schema({"gone": pa.duration("s"), "at": pa.timestamp("s")})
    write(path, {"at": [60]}, {"ARROW:schema": base64.b64encode(schema.serialize())})
    assert lines(path) == ["at", "1970-01-01 00:01:00"]


@pytest.mark.parametrize(
    ("metadata", "day"),
    [
        ({"org.apache.spark.version": "3.5.0"}, "1000-01-06"),
        ({"org.apache.spark.version": "2.4.8"}, "1000-01-01"),
        ({"org.apache.spark.legacyDateTime": ""}, "1000-01-01"),
    ],
)
def test_sparks_old_dates_are_julian(path, lines, metadata, day):
    write(path, {"day": [datetime.date(1000, 1, 6)]}, metadata)
    assert lines(path)[1] == day


@pytest.mark.parametrize(
    ("column", "logical"),
    [
        ({}, "Geometry(crs=)"),
        ({"crs": None}, "Geometry(crs=srid:0)"),
        ({"edges": "spherical"}, "Geography(crs=, algorithm=spherical)"),
        ({"crs": PROJJSON}, f"Geometry(crs={json.dumps(PROJJSON)})"),
    ],
)
def test_a_geometry_keeps_its_coordinate_system(path, copy, column, logical):
    columns = {"g": {"encoding": "WKB", "geometry_types": [], **column}}
    geo = {"version": "1.1.0", "primary_column": "g", "columns": columns}
    write(path, {"g": [POINT]}, {"geo": json.dumps(geo)})
    for _ in range(2):
        file = pq.ParquetFile(copy(path).replace(path))
        assert json.loads(file.metadata.metadata[b"geo"]) == geo
        assert str(file.schema.column(0).logical_type) == logical
        assert file.read()["g"].to_pylist() == [POINT]
    assert duckdb.sql(f"SELECT g::TEXT FROM '{path}'").fetchall() == [("POINT (10.75 59.9)",)]


def test_real_geometries_keep_their_logical_type(real_data, copy):
    for name in ("crs-arbitrary-value", "crs-geography", "crs-srid", "crs-projjson"):
        source = real_data / "parquet-testing" / f"{name}.parquet"
        theirs, ours = (pq.read_metadata(each) for each in (source, copy(source)))
        expected = str(theirs.schema.column(1).logical_type)
        if name == "crs-projjson":
            expected = f"Geometry(crs={theirs.metadata[b'projjson_epsg_5070'].decode()})"
        assert str(ours.schema.column(1).logical_type) == expected


@pytest.mark.parametrize(
    ("key", "cell", "matters"),
    [
        ("ARROW:schema", 1, True),
        ("ARROW:schema", "1", False),
        ("pandas", 1, True),
        ("geo", 1, False),
    ],
)
def test_damaged_metadata_is_an_error_if_values_depend_on_it(path, lines, key, cell, matters):
    write(path, {"a": [cell]}, {key: '{"index_columns": [{"kind'})
    if matters:
        with pytest.raises(rowjoin.Error, match=f'in.parquet: its metadata "{key}" is damaged'):
            lines(path)
    else:
        assert lines(path) == ["a", "1"]


# The footer


def nest(footer):
    group = {3: (I32, 1), 4: (BINARY, b"s"), 5: (I32, 1)}
    footer.elements[1:1] = [group] * 100


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda footer: footer.file.update({8: (STRUCT, {})}), "it is encrypted"),
        (lambda footer: footer.file.update({3: (I64, 3)}), "its number of rows"),
        (lambda footer: footer.chunks[0].update({1: (BINARY, b"b.parquet")}), "in other files"),
        (lambda footer: footer.columns[0].update({7: (I64, 2**62)}), "its list of row groups"),
        (lambda footer: footer.columns[0].update({5: (I64, 2**40)}), "its list of row groups"),
        (lambda footer: footer.elements[0].update({5: (I32, 2**30)}), "its list of columns"),
        (lambda footer: footer.file.update({2: (LIST, (I8, [b"0"] * 250_001))}), "250000 columns"),
        (nest, 'column "s": it is nested more than 100 deep'),
    ],
)
def test_a_footer_that_cannot_be_followed_is_refused(path, lines, edit, cause):
    write(path, {"a": [1, 2]})
    with Footer(path) as footer:
        edit(footer)
    with pytest.raises(rowjoin.Error, match=f"in.parquet.*{cause}"):
        lines(path)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda data: data[:-1], "it is cut off"),
        (lambda data: data[:6], "it is cut off"),
        (lambda data: b"PARE" + data[4:-4] + b"PARE", "it is encrypted"),
        (lambda data: data[:-8] + b"\xff\xff\xff\x7fPAR1", "the size of its footer"),
    ],
)
def test_the_ends_of_a_file_tell_what_is_wrong(path, lines, edit, cause):
    write(path, {"a": [1, 2]})
    path.write_bytes(edit(path.read_bytes()))
    with pytest.raises(rowjoin.Error, match=cause):
        lines(path)


def test_other_writers_habits_are_followed(path, lines):
    write(path, {"a": [1, 2]}, use_dictionary=False)
    with Footer(path) as footer:
        footer.file |= {3: (I64, 0), 900: (LIST, (STRUCT, [{1: (BINARY, b"later")}]))}
        footer.columns[0][11] = I64, 0
    assert lines(path) == ["a", "1", "2"]


@pytest.mark.parametrize(
    ("cells", "where", "ids", "has_orders", "is_skipped"),
    [
        (["a", "z"], "a = 'z'", (5, 6), True, True),
        (["a", "z"], "a = 'z'", (5, 6), False, False),
        (["a", "z"], "a = 'z'", (1, 2), True, False),
        ([1, 9], "a = 9", (1, 2), False, True),
        (pa.array([1, 9], pa.uint32()), "a = 9", (1, 2), True, False),
    ],
)
def test_only_bounds_in_a_sure_order_skip_rows(path, cells, where, ids, has_orders, is_skipped):
    """The bounds are made to leave the last row out."""
    write(path, {"a": cells})
    with Footer(path) as footer:
        least = footer.columns[0][12][1][6]
        footer.columns[0][12] = STRUCT, dict.fromkeys(ids, least)
        if not has_orders:
            del footer.file[7]
    line = ["rowjoin", "select", path, "--where", where]
    assert len(subprocess.check_output(line, timeout=60).splitlines()) == (1 if is_skipped else 2)


def test_a_changed_footer_gives_rows_or_an_error(path, lines):
    pq.write_table(make_table().select([-1, -2, -4, -5]), path)
    data, draw, n_errors = path.read_bytes(), random.Random(1), 0
    for _ in range(24):
        changed = bytearray(data)
        changed[draw.randrange(len(Footer(path).pages), len(data))] ^= 1 << draw.randrange(8)
        (changed_path := path.with_name("changed.parquet")).write_bytes(changed)
        try:
            assert len(lines(changed_path)) == 7
        except rowjoin.Error:
            n_errors += 1
    assert 0 < n_errors < 24
