"""Has pyarrow write the files of test_parquet_reading.py, and compares rows with its own."""

import json
import math
import random
import re
import struct
from datetime import datetime, timedelta
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

SECONDS_IN_400_YEARS = 146_097 * 86_400
SPELLERS = {bool: bool, bytes: lambda value: "\\x" + value.hex(), Decimal: "{:f}".format}
DELTAS = {
    "n": "DELTA_BINARY_PACKED",
    "wide": "DELTA_BINARY_PACKED",
    "small": "DELTA_BINARY_PACKED",
    "text": "DELTA_BYTE_ARRAY",
    "price": "DELTA_BYTE_ARRAY",
    "kind": "DELTA_LENGTH_BYTE_ARRAY",
    "lists.list.element.list.element.s": "DELTA_BYTE_ARRAY",
    "flag": "RLE",
}
SPLIT = dict.fromkeys(["n", "wide", "small", "ratio", "price"], "BYTE_STREAM_SPLIT")
SMALL_PAGES = {"data_page_size": 500, "write_batch_size": 77}
VARIANTS = {
    "plain": {"use_dictionary": False, "compression": "none"},
    "snappy": {"row_group_size": 700, "write_page_checksum": True},
    "gzip": {"compression": "gzip", "dictionary_pagesize_limit": 900, **SMALL_PAGES},
    "brotli": {"compression": "brotli", "compression_level": 1, "data_page_version": "2.0"},
    "lz4": {"compression": "lz4", "use_dictionary": False, "column_encoding": SPLIT},
    "zstd": {
        "compression": "zstd",
        "data_page_version": "2.0",
        "use_dictionary": False,
        "column_encoding": DELTAS,
        **SMALL_PAGES,
    },
}


def make_mixed():
    draw = random.Random(1)

    def maybe(value):
        return None if draw.random() < 0.2 else value

    def some(make):
        return maybe([make() for _ in range(draw.choice([0, 1, 1, 3]))])

    def item():
        return maybe({"i": maybe(draw.randrange(9)), "s": maybe("ab" * draw.randrange(30))})

    items = pa.struct({"i": pa.int16(), "s": pa.string()})
    columns = {
        "wide": (pa.int64(), lambda: maybe(draw.getrandbits(64) - 2**63 >> draw.randrange(9))),
        "small": (pa.int8(), lambda: maybe(draw.randrange(-128, 128))),
        "flag": (pa.bool_(), lambda: maybe(draw.random() < 0.5)),
        "ratio": (pa.float64(), lambda: maybe(draw.random())),
        "price": (pa.decimal256(50, 2), lambda: maybe(Decimal(draw.randint(-999, 999)) / 4)),
        "text": (pa.string(), lambda: maybe(f"é{draw.randrange(3000)}" * draw.randrange(12))),
        "kind": (pa.string(), lambda: draw.choice(["", "a", "b,"])),
        "none": (pa.string(), lambda: None),
        "pair": (items, item),
        "lists": (pa.list_(pa.list_(items)), lambda: some(lambda: some(item))),
        "map": (pa.map_(pa.string(), pa.bool_()), lambda: maybe([("k", maybe(True))])),
    }
    n_rows = 2000
    arrays = {
        name: pa.array([make() for _ in range(n_rows)], kind)
        for name, (kind, make) in columns.items()
    }
    return pa.table({"n": range(n_rows), **arrays})


def damage(name, group, column):
    """Flips a bit near the end of a chunk."""
    chunk = pq.read_metadata(name).row_group(group).column(column)
    data = bytearray(Path(name).read_bytes())
    data[chunk.data_page_offset + chunk.total_compressed_size - 2] ^= 1
    Path(name).write_bytes(data)


def write_damaged():
    numbers = range(30)
    texts = [b"\xff" if n == 24 else b"t%02d" % n for n in numbers]
    table = pa.table(
        {
            "n": numbers,
            "price": pa.array([Decimal(n - 10) for n in numbers], pa.decimal128(20, 1)),
            "day": pa.array(numbers, pa.date32()),
            "at": pa.array(numbers, pa.timestamp("s")),
            "name": [f"n{n:02}" for n in numbers],
            "bad": numbers,
            "text": pa.array(texts).view(pa.string()),
        }
    )
    options = {"use_dictionary": False, "compression": "none", "write_page_checksum": True}
    pq.write_table(table, "damaged.parquet", row_group_size=10, **options)
    damage("damaged.parquet", 1, 5)


def write_old_dates():
    # In the Julian calendar: 0001-01-01, 1000-02-28, 1000-02-29, 1582-10-04 and the next day.
    days = [-719164, -354222, -354221, -141428, -141427]
    microseconds = [day * 86_400_000_000 + 1 for day in days]
    times = pa.array(microseconds, pa.timestamp("us", "UTC"))
    table = pa.table({"day": pa.array(days, pa.date32()), "at": times})
    marks = {"version": "3.5.0", "legacyDateTime": "", "legacyINT96": ""}
    for name, is_int96 in (("julian", False), ("julian-int96", True)):
        options = {"store_schema": False, "use_deprecated_int96_timestamps": is_int96}
        with pq.ParquetWriter(f"{name}.parquet", table.schema, **options) as writer:
            writer.write_table(table)
            writer.add_key_value_metadata({f"org.apache.spark.{k}": v for k, v in marks.items()})


def write():
    mixed = make_mixed()
    for name, options in VARIANTS.items():
        pq.write_table(mixed, f"{name}.parquet", **options)
    write_damaged()
    write_old_dates()
    nanoseconds = pa.table({"at": pa.array([-1, 1_700_000_000_123_456_789], pa.timestamp("ns"))})
    pq.write_table(nanoseconds, "int96.parquet", use_deprecated_int96_timestamps=True)
    long = pa.DictionaryArray.from_arrays([0] * 800, ["x" * 100_000])
    repeated = pa.table(
        {"c0": [1] * 800, "text": long, "list": pa.ListArray.from_arrays(range(801), long)}
    )
    pq.write_table(repeated, "repeated.parquet", store_schema=False, write_statistics=False)
    column = pa.array([1, 2, 3])
    wide = pa.table({f"c{n}": column for n in range(15_000)})
    pq.write_table(wide, "columns.parquet", store_schema=False)


def as_ticks(kind):
    """The type with integers for its timestamps, which Python's own cannot all hold."""
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(as_ticks(field.type)) for field in kind])
    return pa.int64() if pa.types.is_timestamp(kind) else kind


def spell_timestamp(ticks, kind):
    places = {"ms": 3, "us": 6, "ns": 9}[kind.unit]
    seconds, fraction = divmod(ticks, 10**places)
    cycles, seconds = divmod(seconds, SECONDS_IN_400_YEARS)
    time = datetime(1970, 1, 1) + timedelta(seconds=seconds)
    rest = f".{fraction:0{places}}".rstrip("0").rstrip(".") + ("+00" if kind.tz else "")
    return f"{time.year + 400 * cycles:04}{time:-%m-%d %H:%M:%S}{rest}"


def is_same_shape(text, binary):
    """Whether a geometry's binary form has the coordinates of its text, in order."""
    at = 0
    for number in re.findall(r"-?\d[-+.e\d]*", text):
        if (at := binary.find(struct.pack("<d", float(number)), at) + 8) < 8:
            return False
    return at > 0 or text.endswith("EMPTY")


def make_check(kind):
    """Tells whether our JSON, with its numbers as text, has pyarrow's value."""
    if pa.types.is_map(kind):
        key, item = make_check(kind.key_type), make_check(kind.item_type)

        def check(ours, theirs):
            pairs = zip(ours.items(), theirs, strict=True)
            return all(key(one[0], other[0]) and item(one[1], other[1]) for one, other in pairs)
    elif pa.types.is_list(kind):
        item = make_check(kind.value_type)

        def check(ours, theirs):
            return len(ours) == len(theirs) and all(map(item, ours, theirs))
    elif pa.types.is_struct(kind):
        fields = {field.name: make_check(field.type) for field in kind}

        def check(ours, theirs):
            return [*ours] == [*theirs] and all(fields[n](ours[n], theirs[n]) for n in ours)
    elif pa.types.is_timestamp(kind):

        def check(ours, theirs):
            return ours == spell_timestamp(theirs, kind)
    elif pa.types.is_floating(kind):
        pack = struct.Struct({16: "e", 32: "f", 64: "d"}[kind.bit_width]).pack

        def check(ours, theirs):
            return ours == "NaN" if math.isnan(theirs) else pack(float(ours)) == pack(theirs)
    else:

        def check(ours, theirs):
            if isinstance(theirs, bytes) and ours[0].isupper():
                return is_same_shape(ours, theirs)
            return ours == SPELLERS.get(type(theirs), str)(theirs)

    return lambda ours, theirs: ours is theirs if None in (ours, theirs) else check(ours, theirs)


def compare(path, lines):
    """Checks that the JSON Lines have what pyarrow reads."""
    table = pq.ParquetFile(path).read(use_threads=False)
    rows = json.loads("[" + lines.rstrip().replace("\n", ",") + "]", parse_int=str, parse_float=str)
    assert len(rows) == table.num_rows, path
    assert all([*row] == table.column_names for row in rows[:1]), path
    for name, column in zip(table.column_names, table.columns, strict=True):
        check = make_check(column.type)
        for row, value in zip(rows, column.cast(as_ticks(column.type)).to_pylist(), strict=True):
            assert check(row[name], value), (path, name, row[name], value)
