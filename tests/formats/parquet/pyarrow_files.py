"""pyarrow's part of test_parquet.py: makes the files."""

import math
import random
import struct
import uuid
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq

NANOSECONDS = [1_700_000_000_123_456_789, -1]
FLAT = {
    "id": (pa.int32(), [1, 2]),
    "text": (pa.string(), ['é, "long enough" to lie\noutside\0', ""]),
    "flag": (pa.bool_(), [True, False]),
    "int8": (pa.int8(), [-128, 127]),
    "uint16": (pa.uint16(), [0, 65535]),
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
    "time": (pa.time64("us"), [0, 86_399_999_999]),
    "bytes": (pa.binary(), [b"\0\xff\\x", b""]),
    "uuid": (pa.uuid(), [uuid.UUID(int=1).bytes, uuid.UUID(int=2**128 - 2).bytes]),
    "json": (pa.json_(), ['{"a":1.50}', '"text"']),
}
ITEM = pa.struct({"n": pa.decimal128(30, 2), "at": pa.timestamp("ns", "UTC"), 'q"': pa.binary()})
OTHER = {
    "id": FLAT["id"],
    "local_ns": FLAT["local_ns"],
    "time_ns": (pa.time64("ns"), [1, 86_399_999_999_999]),
    "zoned_ns": (pa.timestamp("ns", "UTC"), NANOSECONDS),
    "items": (pa.list_(ITEM), [[{"n": Decimal("1" * 28 + ".10"), "at": 1, 'q"': b"a"}, None], []]),
    "map": (pa.map_(pa.int8(), pa.list_(pa.float64())), [[(1, [1.5, math.nan])], []]),
    "words": (pa.list_(pa.string()), [['a"\n', None], [""]]),
    "nothing": (pa.null(), [None, None]),
}


def make_table(columns):
    """The last row has only nulls."""
    return pa.table(
        {name: pa.array([*cells, None], kind) for name, (kind, cells) in columns.items()}
    )


def make_floats():
    draw = random.Random(1)
    doubles = [2.0**power for power in range(-1074, 1024)]
    doubles += [struct.unpack("d", draw.randbytes(8))[0] for _ in range(2000)]
    doubles += [draw.random() * 10.0 ** draw.randint(-6, 18) for _ in range(6000)]
    doubles += [round(draw.uniform(-999, 999), draw.randint(0, 6)) for _ in range(2000)]
    singles = pa.array(doubles).cast(pa.float32(), safe=False)
    return pa.table({"double": doubles, "single": singles, "repr": [*map(repr, doubles)]})


def write():
    not_utf8 = pa.array([b"\xff"]).view(pa.string())
    tables = {
        "flat": make_table(FLAT),
        "other": make_table(OTHER),
        "floats": make_floats(),
        "twins": pa.table({"a": [1], "A": [2], "": [3]}),
        "nested-twins": pa.table({"s": [{"x": 1, "X": 2}]}),
        "wide": pa.table({"w": pa.array([Decimal(10**40)], pa.decimal256(50, 2))}),
        "nested-wide": pa.table({"w": pa.array([[Decimal(1)]], pa.list_(pa.decimal256(39, 0)))}),
        "not-utf8": pa.table({"t": not_utf8}),
        "not-json": pa.table({"j": pa.array(["[1,]"], pa.json_())}),
    }
    for name, table in tables.items():
        pq.write_table(table, f"{name}.parquet")
    many = pa.table({"n": range(150_000)})
    pq.write_table(many, "many.parquet", row_group_size=7000, compression="zstd")


write()
