"""Every property of a join or a concatenation, on frames that are hard on it."""

from datetime import UTC, date, datetime
from decimal import Decimal

import pandas as pd

LEFT = {
    "n": pd.Series([1, 1, 2, None, 3, 0, None, 7], dtype="Int64"),
    "t": ["a", " A", "", None, "Straße", "é", "b", "it's \\"],
    "x": [0.5, -0.0, None, 2.0, 3.0, 1.0, 0.25, 7.0],
    "d": [Decimal(text) for text in ("1.10", "2", "10", "9", "0.5", "3.0", "-1", "7")],
    "spelled": ["007", "1.0", " 2 ", "", None, "3", "+0", "1"],
    "day": [date(2025, 3, day) for day in (1, 1, 2, 3, 4, 5, 6)] + [None],
    "at": [datetime(2025, 3, day, hour) for day in (1, 2, 3, 9) for hour in (0, 23)],
    "flag": pd.Series([True, False, None, True, False, None, True, True], dtype="boolean"),
    "rj_l0": range(8),
}
RIGHT = {
    "n": pd.Series([1, 2, 1, None, 5, 0, 1], dtype="Int64"),
    "t": ["A", "a", None, "", "STRASSE", "É", "it's \\"],
    "x": [0.0, 0.5, None, 7.0, 1.5, 2.0, 1.0],
    "d": [Decimal(text) for text in ("1.1", "2.00", "9", "10", "4", "3", "0")],
    "spelled": ["7", "01", "2.50", None, "", "0", "3"],
    "day": [date(2025, 3, day) for day in (1, 2, 2, 9, 10, 11)] + [None],
    "at": [datetime(2025, 3, day, 23) for day in range(2, 9)],
    "zoned": [datetime(2025, 3, day, 23, tzinfo=UTC) for day in range(1, 8)],
    "flag": pd.Series([True, None, False, False, True, None, None], dtype="boolean"),
    "place": range(7),
}

HOWS = (
    *("inner", "left", "right", "outer"),
    *("left_semi", "right_semi", "left_anti", "right_anti"),
)
EITHER = "left.x < right.x or left.t > right.t and not right.flag"

# Keyword arguments of merge().
MERGES = {
    **{how: {"how": how, "on": "n", "indicator": True} for how in HOWS},
    **{f"{how}-condition": {"how": how, "on": "n", "condition": EITHER} for how in HOWS},
    **{f"{how}-nulls": {"how": how, "on": ["n", "flag"], "null_keys": "match"} for how in HOWS},
    **{f"{how}-limit": {"how": how, "on": "n", "limit": 3} for how in HOWS},
    **{
        f"{how}-{overlap}": {"how": how, "on": "n", "overlap": overlap, "indicator": "side"}
        for how in ("left", "right", "outer")
        for overlap in ("right-wins", "suffix", "suffix-all")
    },
    "late-limit": {"how": "outer", "on": "n", "limit": 13},
    "cross-condition": {"how": "cross", "condition": "left.n + 1 = right.n - -0"},
    "cross-limit": {"how": "cross", "limit": 10},
    "text": {"how": "outer", "on": "t"},
    "trim": {"how": "outer", "on": "t", "trim": True},
    "ignore-case": {"how": "outer", "on": "t", "ignore_case": True},
    "all-on-text": {
        **{"how": "outer", "on": "t", "ignore_case": True, "trim": True},
        **{"null_keys": "match", "condition": "left.n <= right.n"},
    },
    "empty-skipped": {"how": "outer", "on": "t", "empty_keys": "skip"},
    "empty-is-null": {"how": "outer", "on": "t", "empty_keys": "skip", "null_keys": "match"},
    "floats": {"how": "outer", "on": "x", "null_keys": "match"},
    "decimals": {"how": "outer", "on": "d"},
    "decimals-as-text": {"how": "outer", "on": "d", "key_type": "text"},
    "spelled-numbers": {"how": "outer", "on": "spelled", "key_type": "number"},
    "integer-against-text": {"how": "outer", "left_on": "n", "right_on": "spelled"},
    "integer-against-decimal": {"how": "outer", "left_on": "n", "right_on": "d"},
    "float-against-decimal": {"how": "outer", "left_on": "x", "right_on": "d"},
    "dates": {"how": "outer", "on": "day", "null_keys": "match"},
    "timestamps": {"how": "outer", "on": "at"},
    "timestamp-against-date": {"how": "outer", "left_on": "at", "right_on": "day"},
    "date-against-zoned": {"how": "outer", "left_on": "day", "right_on": "zoned"},
    "timestamp-against-zoned": {
        **{"how": "outer", "left_on": "at", "right_on": "zoned"},
        "time_zone": "UTC",
    },
    "date-as-timestamp": {"left_on": "at", "right_on": "day", "key_type": "timestamp"},
    "select": {"how": "outer", "on": "n", "select": "n, left.t, left.t as again, right.*"},
    "validate": {"left_on": "rj_l0", "right_on": "place", "validate": "1:1"},
    "validate-skips-nulls": {"on": "x", "validate": "m:1", "memory_limit": "1M"},
    "condition-timestamps": {
        **{"how": "left", "on": "n", "time_zone": "UTC"},
        "condition": "left.at < right.zoned and right.zoned < '2025-03-03 23:00:00'",
    },
    "zone-of-zoned": {
        "on": "n",
        "condition": "right.zoned > '2025-03-02 23:30:00Z'",
        "time_zone": "Asia/Tokyo",
    },
    **{
        f"condition-{name}": {"how": "left", "on": "n", "condition": condition}
        for name, condition in {
            "decimals": "left.d > right.d",
            "exact": "left.d + 0.1 + 0.2 = right.d + 0.3",
            "cast": "number(left.spelled) >= right.spelled",
            "bytes": "left.t < 'a' and right.t >= 'A'",
            "quotes": "left.t != 'it''s \\' and right.t != '''; DROP TABLE x; --'",
            "dates": "left.at > right.day or date(right.zoned) = '2025-03-02'",
            "zoned-against-day": "right.zoned < '2025-03-03'",
            "booleans": "left.flag = right.flag or left.flag is null",
            "null-or-true": "right.flag or left.n = 1",
            "null-and-false": "not (right.flag and left.n = 2)",
            "null-test": "(right.flag or left.x > 5) is null",
            "null-literal": "not (left.n = null) or null or right.t = null or left.flag",
            "between": "left.d between right.d - 1 and right.x",
            "not-between": "left.d not between 1 and right.d",
            "in": "left.n in (1, right.x, null)",
            "not-in": "left.n not in (2, right.x)",
            "true": "true",
            "false": "false or 1 > 2",
        }.items()
    },
}

# What some databases cannot do exactly, and which those are.
ALL = ("postgresql", "duckdb", "clickhouse")
DECLINED = {
    "division": ({"on": "n", "condition": "left.d / 3 < right.d / right.x"}, ALL),
    "function": ({"on": "n", "condition": "upper(left.t) <= right.t"}, ALL),
    "date-arithmetic": ({"on": "n", "condition": "left.day + 1 > '2025-03-02'"}, ALL),
    "computed-column": ({"on": "n", "select": "n, left.d + right.d as total"}, ALL),
    "multiplication": ({"on": "n", "condition": "left.d * right.x > 1"}, ("clickhouse",)),
    "long-product": (
        {"on": "n", "condition": "left.d * 0.000001 * 0.000001 * 0.1 * right.d > 0"},
        ("duckdb", "clickhouse"),
    ),
    "large-product": (
        {"on": "n", "condition": "left.d * 100000000000000000000 > right.d"},
        ("duckdb", "clickhouse"),
    ),
    "long-number": (
        {"on": "n", "condition": "left.d < 1.1000000000000000000001"},
        ("duckdb", "clickhouse"),
    ),
    "zone-of-key": ({"left_on": "at", "right_on": "zoned", "left_time_zone": "+23:00"}, ALL),
    "zone-of-operand": (
        {"on": "n", "condition": "left.at < right.zoned", "time_zone": "America/Lima"},
        ALL,
    ),
    "zone-of-constant": (
        {"on": "n", "condition": "right.zoned < '2025-03-02'", "time_zone": "Asia/Tokyo"},
        ALL,
    ),
    "local-date": ({"on": "n", "condition": "left.day < '02.03.2025'", "date_order": "dmy"}, ALL),
}

CONCATS = {
    f"axis-{axis}-{join}{'-index' * index}": {"axis": axis, "join": join, "ignore_index": index}
    for axis in (0, 1)
    for join in ("outer", "inner")
    for index in (False, True)
}


def upload(db):
    return db.upload_df(pd.DataFrame(LEFT), "left"), db.upload_df(pd.DataFrame(RIGHT), "right")
