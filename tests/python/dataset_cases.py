"""Cases that hold on every back end. Each has a name, and check(db) for a new connection."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from decimal import Decimal
from uuid import UUID

import numpy as np
import pandas as pd
import pytest
import rowjoin

FRAMES = {
    "people": {"id": [1, 2, 3], "name": ["Ada", "Bo", "Cy"], "val": [10, 20, 30]},
    "scores": {"id": [2, 3, 4], "score": [0.5, 1.5, 2.5], "val": [200, 300, 400]},
    "pets": {"owner": [1, 1, 5], "pet": ["cat", "dog", "eel"]},
    "floats": {"id": [1.0, 2.5, None]},
    "blanks": {"key": ["", None, " A"], "n": [1, 2, 3]},
    "letters": {"key": ["", None, "a"], "m": [4, 5, 6]},
    "days": {"at": [date(2025, 3, 1), date(2025, 3, 2)]},
    "moments": {"at": [datetime(2025, 3, 1, 23, 59), datetime(2025, 3, 3)]},
    "odd": {"a, `b`": [1], 'c."d"': ["x'y"], "select": [True]},
    "nothing": {},
}


class Uploads:
    """Each of FRAMES as an attribute, uploaded on first use."""

    def __init__(self, db):
        self.db = db

    def __getattr__(self, name):
        setattr(self, name, self.db.upload_df(pd.DataFrame(FRAMES[name]), filename=name))
        return getattr(self, name)


def in_any_order(rows):
    return sorted(map(repr, rows))


@dataclass
class Result:
    name: str
    operate: Callable
    columns: str
    rows: list

    def check(self, db):
        result = self.operate(Uploads(db))
        assert result.columns == self.columns.split("|")
        assert in_any_order(tuple(row.values()) for row in result) == in_any_order(self.rows)


MERGED = "id_x|name|val_x|id_y|score|val_y"
JOINED = "id|name|val|id_right|score|val_right"
NONES = (None, None, None)
ADA, BO, CY = (1, "Ada", 10), (2, "Bo", 20), (3, "Cy", 30)
TWO, THREE, FOUR = (2, 0.5, 200), (3, 1.5, 300), (4, 2.5, 400)
BOTH, LEFT_ONLY, RIGHT_ONLY = [BO + TWO, CY + THREE], [ADA + NONES], [NONES + FOUR]
ROWS_BY_HOW = {
    "inner": BOTH,
    "left": BOTH + LEFT_ONLY,
    "right": BOTH + RIGHT_ONLY,
    "outer": BOTH + LEFT_ONLY + RIGHT_ONLY,
    "cross": [left + right for left in (ADA, BO, CY) for right in (TWO, THREE, FOUR)],
    "left_anti": LEFT_ONLY,
    "right_anti": RIGHT_ONLY,
}


def merging(**arguments):
    return lambda d: d.people.merge(d.scores, **{"on": "id", **arguments})


def joining(**arguments):
    return lambda d: d.people.join(d.scores, **arguments)


def stacking(**arguments):
    return lambda d: d.people.concat([d.scores], **arguments)


RESULTS = [
    *(Result(f"merge-{how}", merging(how=how), MERGED, rows) for how, rows in ROWS_BY_HOW.items()),
    *(
        Result(f"join-{how}", joining(on="id", how=how), JOINED, rows)
        for how, rows in ROWS_BY_HOW.items()
    ),
    Result("call", lambda d: d.people(d.scores, on=["id"]), MERGED, BOTH),
    Result("frame", lambda d: d.people(pd.DataFrame(FRAMES["scores"]), on="id"), MERGED, BOTH),
    Result(
        "two-frames",
        lambda d: d.floats.concat([pd.DataFrame({"id": [7.5]})] * 2, source_column="from"),
        "from|id",
        [("floats", 1.0), ("floats", 2.5), ("floats", None), ("frame", 7.5), ("frame_2", 7.5)],
    ),
    Result("chunk-size", merging(chunk_size=1), MERGED, BOTH),
    Result("huge-chunk-size", merging(chunk_size=10**12), MERGED, BOTH),
    Result("cross-ignores-keys", merging(how="cross", on="none"), MERGED, ROWS_BY_HOW["cross"]),
    Result("suffixes", merging(suffixes=("", "_s")), "id|name|val|id_s|score|val_s", BOTH),
    Result("equal-suffixes", merging(suffixes=("", "")), "id|name|val|id_1|score|val_1", BOTH),
    Result("no-match", merging(on=["id", "val"]), MERGED, []),
    Result("limit-0", merging(limit=0), MERGED, []),
    Result("left-semi", merging(semi="left"), "id|name|val", [BO, CY]),
    Result("right-semi", merging(how="right_semi"), "id|score|val", [TWO, THREE]),
    Result("typed-condition", merging(condition="left.val > '3'"), MERGED, BOTH),
    Result("condition", merging(condition="right.score > 1"), MERGED, [CY + THREE]),
    Result("select", merging(select="name, score as s"), "name|s", [("Bo", 0.5), ("Cy", 1.5)]),
    Result(
        "one-key-column",
        merging(how="right", overlap="suffix"),
        "id|name|val_x|score|val_y",
        [BO + TWO[1:], CY + THREE[1:], (4, None, None, *FOUR[1:])],
    ),
    Result(
        "indicator",
        merging(how="left_anti", indicator=True),
        MERGED + "|_merge",
        [(*ADA, *NONES, "left_only")],
    ),
    Result(
        "other-key-names",
        lambda d: d.people.merge(d.pets, left_on="id", right_on="owner"),
        "id|name|val|owner|pet",
        [(*ADA, 1, "cat"), (*ADA, 1, "dog")],
    ),
    Result(
        "chain",
        lambda d: merging(how="left")(d).merge(d.pets, left_on="id_x", right_on="owner"),
        MERGED + "|owner|pet",
        [(*ADA, *NONES, 1, "cat"), (*ADA, *NONES, 1, "dog")],
    ),
    Result(
        "chain-from-no-rows",
        lambda d: d.pets.merge(merging(limit=0)(d), "left", left_on="owner", right_on="id_x"),
        "owner|pet|" + MERGED,
        [(*pet, *NONES, *NONES) for pet in [(1, "cat"), (1, "dog"), (5, "eel")]],
    ),
    Result(
        "integer-against-float",
        lambda d: d.people.merge(d.floats, on="id"),
        "id_x|name|val|id_y",
        [(*ADA, 1.0)],
    ),
    Result(
        "timestamp-against-date",
        lambda d: d.moments.merge(d.days, on="at"),
        "at_x|at_y",
        [(datetime(2025, 3, 1, 23, 59), date(2025, 3, 1))],
    ),
    Result(
        "null-is-not-empty",
        lambda d: d.blanks.merge(d.letters, "left", on="key"),
        "key_x|n|key_y|m",
        [("", 1, "", 4), (None, 2, None, None), (" A", 3, None, None)],
    ),
    Result(
        "key-options",
        lambda d: d.blanks(d.letters, on="key", null_keys="match", trim=True, ignore_case=True),
        "key_x|n|key_y|m",
        [("", 1, "", 4), (None, 2, None, 5), (" A", 3, "a", 6)],
    ),
    Result(
        "odd-names",
        lambda d: d.odd.join(d.odd, rsuffix="`"),
        'a, `b`|c."d"|select|a, `b``|c."d"`|select`',
        [(1, "x'y", True) * 2],
    ),
    Result("join-defaults", joining(), JOINED, [row + NONES for row in (ADA, BO, CY)]),
    Result(
        "join-suffixes",
        joining(on="id", how="inner", lsuffix="_l", rsuffix="_r"),
        "id|name|val_l|id_r|score|val_r",
        BOTH,
    ),
    Result(
        "concat",
        stacking(),
        "id|name|val|score",
        [(*row, None) for row in (ADA, BO, CY)]
        + [(key, None, val, score) for key, score, val in (TWO, THREE, FOUR)],
    ),
    Result(
        "concat-inner",
        stacking(join="inner"),
        "id|val",
        [(1, 10), (2, 20), (3, 30), (2, 200), (3, 300), (4, 400)],
    ),
    Result(
        "concat-widens",
        lambda d: d.people.concat([d.floats, d.floats], join="inner"),
        "id",
        [(1.0,), (2.0,), (3.0,), *[(1.0,), (2.5,), (None,)] * 2],
    ),
    Result(
        "concat-keeps-a-type-that-one-side-has",
        lambda d: d.days.concat([d.floats]),
        "at|id",
        [(day, None) for day in FRAMES["days"]["at"]] + [(None, 1.0), (None, 2.5), (None, None)],
    ),
    Result(
        "side-by-side",
        stacking(axis=1, ignore_index=True),
        "__index__|id|name|val|id_1|score|val_1",
        [(1, *ADA, *TWO), (2, *BO, *THREE), (3, *CY, *FOUR)],
    ),
    Result(
        "side-by-side-inner",
        lambda d: d.people.concat([d.days], axis=1, join="inner"),
        "id|name|val|at",
        [(*ADA, date(2025, 3, 1)), (*BO, date(2025, 3, 2))],
    ),
]


@dataclass
class Refusal:
    name: str
    operate: Callable
    message: str

    def check(self, db):
        with pytest.raises(rowjoin.Error) as raised:
            self.operate(Uploads(db))
        assert str(raised.value) == self.message


NO_KEYS = "Must provide 'on' or both 'left_on' and 'right_on'"
REFUSALS = [
    Refusal("merge-chunk-size", merging(chunk_size=0), "chunk_size must be > 0"),
    Refusal("join-chunk-size", joining(chunk_size=-1), "chunk_size must be > 0"),
    Refusal("concat-chunk-size", stacking(chunk_size="2"), "chunk_size must be > 0"),
    Refusal("no-keys", merging(on=None), NO_KEYS),
    Refusal("empty-keys", merging(on=[]), NO_KEYS),
    Refusal("one-side's-keys", merging(on=None, left_on="id"), NO_KEYS),
    Refusal("both-kinds-of-keys", merging(left_on="id", right_on="id"), NO_KEYS),
    Refusal(
        "key-counts",
        merging(on=None, left_on=["id", "val"], right_on="id"),
        "left_on and right_on must match length",
    ),
    Refusal("merge-how", merging(how="sideways"), "Unsupported join type: sideways"),
    Refusal("join-how", joining(how="both"), "Unsupported join type: both"),
    Refusal("semi", merging(semi=True), "semi must be 'left' or 'right', not True."),
    Refusal("no-common-columns", lambda d: d.people.join(d.pets), "No common columns for join"),
    Refusal("concat-alone", lambda d: d.people.concat([]), "Need at least 2 tables to concat"),
    Refusal("axis", stacking(axis=2), "axis must be 0 or 1"),
    Refusal("concat-join", stacking(join="left"), "join must be 'outer' or 'inner'"),
    Refusal(
        "concat-without-columns",
        lambda d: d.people.concat([d.pets], join="inner"),
        "No columns available after join resolution",
    ),
    Refusal(
        "series",
        lambda d: d.people.merge(pd.Series([1], name="id"), on="id"),
        "The other side must be a dataset, a frame or a path, not Series.\n"
        "Use to_frame() for a Series, or collect() for a lazy frame.",
    ),
    Refusal(
        "unknown-key",
        merging(on="vall"),
        "people has no column 'vall'. Did you mean 'val'?\nIts columns are 'id', 'name', 'val'.",
    ),
    Refusal(
        "number-against-date",
        lambda d: d.people.merge(d.days, left_on="id", right_on="at"),
        "Cannot compare the keys 'id' (integer) and 'at' (date).\n"
        'Choose other keys, or set key_type="text".',
    ),
    Refusal("suffixes", merging(suffixes="_x"), "The suffixes must be two strings, not '_x'."),
    Refusal(
        "bad-choice",
        merging(null_keys="keep"),
        "null_keys must be one of 'match', 'skip', not 'keep'.",
    ),
]


@dataclass
class RoundTrip:
    name: str
    series: pd.Series
    padded_dtype: str | None = None  # where the dtype has no null

    def check(self, db):
        count = len(self.series)
        frame = pd.DataFrame({"k": range(count), "v": self.series})
        upload = db.upload_df(frame)
        assert_same(upload.to_pandas().sort_values("k")["v"], self.series)

        keys = db.upload_df(pd.DataFrame({"k": range(count + 1), "v": 0}))
        result = keys.merge(upload, "outer", on="k").to_pandas().sort_values("k_x")["v_y"]
        assert_same(result[:count], self.series.astype(self.padded_dtype or self.series.dtype))
        assert result[count:].isna().tolist() == [True]


def assert_same(actual, expected):
    pd.testing.assert_series_equal(
        actual.reset_index(drop=True), expected, check_names=False, check_exact=True
    )
    assert list(map(repr, actual)) == list(map(repr, expected))


def trip(name, values, dtype=None, padded_dtype=None):
    return RoundTrip(name, pd.Series(values, dtype=dtype), padded_dtype)


SUMMER = ["2025-03-30 01:59:59.999999", "2025-03-30 03:00:00.000000", None]
ROUND_TRIPS = [
    trip("int64", [-(2**63), 2**53 + 1, 2**63 - 1], "int64", "Int64"),
    trip("int8", [-128, 127], "int8", "Int8"),
    trip("uint64", [0, 2**64 - 1], "uint64", "UInt64"),
    trip("nullable-integers", [2**53 + 1, None], "Int64"),
    trip("huge-integers", [10**30, -1, None], object),
    trip("floats", [0.1 + 0.2, 5e-324, 1.7976931348623157e308, -0.0, np.inf, -np.inf, np.nan]),
    trip("random-floats", np.frombuffer(random.Random(1).randbytes(4000), "float64")),
    trip("float32", [0.1, 3.4e38], "float32"),
    trip("nullable-floats", [0.1, None], "Float64"),
    trip("booleans", [True, False], "bool", "boolean"),
    trip("nullable-booleans", [True, None], "boolean"),
    trip("text", ["", None, "007", "NA", "null", '"a",\t\\N\r\n', "São 😀\u2028", "%s"]),
    trip("strings", ["", None, "1"], "string"),
    trip("dates", [date(1970, 1, 1), date(2025, 3, 31), None]),
    trip("timestamps", SUMMER, "datetime64[ns]"),
    trip("zoned-timestamps", pd.to_datetime(SUMMER).tz_localize("Europe/Oslo")),
    trip("utc-timestamps", [datetime(2025, 1, 1, tzinfo=UTC)]),
    trip("offset-timestamps", pd.to_datetime(["2025-01-01 00:00+05:30"])),
    trip("timedeltas", pd.to_timedelta(["-1 days 00:00:00.000000001", "3h", None])),
    trip("periods", pd.period_range("2025-01", periods=2, freq="M")),
    trip("times", [time(9, 30, 0, 5), None]),
    trip("uuids", [UUID(int=7), None]),
    trip("categories", pd.Categorical(["low", None, ""], ["low", "unused", ""], ordered=True)),
    trip("integer-categories", pd.Categorical([2**53 + 1, 1, 1])),
    trip("intervals-of-cut", pd.cut([1, 5, 9], 2)),
    trip("decimals", [Decimal("1.10"), Decimal("-12345678901234567890.12"), None]),
    trip("bytes", [b"", b"\0\xff\\x", None]),
    trip("documents", [{"a": [1, 0.5, None]}, [], None]),
    trip("only-nulls", [None, None], object),
    trip("no-rows", [], "int32", "Int32"),
]

# What a database's own types may have no room for.
EMBEDDED_ROUND_TRIPS = [
    trip("nanoseconds", ["1677-09-22 00:00:00.000000001"], "datetime64[ns]"),
    trip("several-offsets", [pd.Timestamp(f"2025-01-01 00:00:00.000000001+0{h}") for h in (1, 2)]),
    trip("dateutil-zone", pd.to_datetime(SUMMER).tz_localize("dateutil/Europe/Oslo")),
    trip("far-dates", [date.min, date.max]),
    trip("far-timestamps", [datetime.min, datetime.max], object),
    trip("decimal-scales", [Decimal("1.10"), Decimal("1E+3"), Decimal("-Infinity")]),
    trip("nul-in-text", ["a\0b"]),
    trip("mixed", [1, "1", 0.5, True, None]),
]


def make_random_frame(rng, own):
    count = rng.randrange(40)
    return pd.DataFrame(
        {
            "n": pd.Series([rng.randrange(6) for _ in range(count)], dtype="Int64"),
            "t": pd.Series(rng.choices(["", "a", "A", "é", None], k=count), dtype=object),
            "shared": pd.Series([rng.random() for _ in range(count)], dtype="float64"),
            own: pd.Series(range(count), dtype="Int32"),
        }
    )


@dataclass
class LikePandas:
    name: str
    operate: Callable  # on two datasets
    expect: Callable  # on two frames

    def check(self, db, seeds=range(4)):
        for seed in seeds:
            rng = random.Random(seed)
            frames = [make_random_frame(rng, own) for own in ("a", "b")]
            actual = self.operate(*map(db.upload_df, frames)).to_pandas()
            expected = self.expect(*frames)
            assert list(actual.columns) == list(expected.columns), seed
            assert list(actual.dtypes) == list(expected.dtypes), seed
            assert in_any_order(list_rows(actual)) == in_any_order(list_rows(expected)), seed


def list_rows(frame):
    return [
        [None if pd.isna(cell) else cell for cell in row] for row in frame.astype(object).values
    ]


def merge_like_pandas(how):
    """pandas matches null keys, and keeps both sides' keys only where their names differ."""

    def expect(left, right):
        left = left.rename(columns={"n": "n_x", "t": "t_x"})
        right = right.rename(columns={"n": "n_y", "t": "t_y"})
        if how == "cross":
            return left.merge(right, how)
        keys = {"left_on": ["n_x", "t_x"], "right_on": ["n_y", "t_y"]}
        if not how.endswith("_anti"):
            return left.merge(right, how, **keys)
        outer = left.merge(right, "outer", indicator=True, **keys)
        return outer[outer.pop("_merge") == how.replace("anti", "only")]

    return LikePandas(how, lambda a, b: a.merge(b, how, ["n", "t"], null_keys="match"), expect)


LIKE_PANDAS = [
    *map(merge_like_pandas, ROWS_BY_HOW),
    LikePandas(
        "one-key-column",
        lambda a, b: a.merge(b, "outer", "n", overlap="suffix"),
        lambda a, b: a.merge(b, "outer", "n"),
    ),
    LikePandas("semi", lambda a, b: a.merge(b, on="n", semi="left"), lambda a, b: a[a.n.isin(b.n)]),
    LikePandas("stack", lambda a, b: a.concat([b, a]), lambda a, b: pd.concat([a, b, a])),
    LikePandas(
        "stack-inner",
        lambda a, b: a.concat([b], join="inner"),
        lambda a, b: pd.concat([a, b], join="inner"),
    ),
    LikePandas(
        "side-by-side",
        lambda a, b: a.concat([b], axis=1),
        lambda a, b: pd.concat(
            [a, b.rename(columns=lambda c: c if c == "b" else c + "_1")], axis=1
        ),
    ),
]
