"""As-of joins and first or last partners, against pandas and SQLite on seeded random rows."""

import asyncio
import itertools
import random
import sqlite3
from contextlib import closing
from datetime import datetime, timedelta
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

import doors
import numpy as np
import pandas as pd
import pytest
import rowjoin

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

DIRECTIONS = ["backward", "forward", "nearest"]
HOWS = ["inner", "left", "right", "outer", "left-semi", "right-semi", "left-anti", "right-anti"]
START = datetime(2024, 2, 29, 23, 59, 58)


class Row(NamedTuple):
    id: int
    k: str
    t: int | None  # in quarters
    v: int


def spell_instant(t, rng):
    hours = rng.choice([-5, 0, 2])
    return f"{(START + timedelta(hours=hours, seconds=t / 4)).isoformat()}{hours:+03}:00"


# How a number of quarters is written, and the unit of a tolerance.
SPELLINGS = [
    (lambda t, rng: f"{t / 4:.{rng.choice([2, 3])}f}", ""),
    (lambda t, rng: str(START + timedelta(seconds=t / 4)), "s"),
    (spell_instant, "s"),
]

# The verb, its settings, and the order that its inputs need.
WAYS = {
    "memory": ("join", {}, None),
    "left-held": ("join", {"build": "left"}, None),
    "disk": ("join", {"memory-limit": "1"}, None),
    "merged-by-time": ("merge", {"asof-order": "asof"}, lambda row: row.t or 0),
    "merged-by-key": ("merge", {"asof-order": "key"}, lambda row: (row.k, row.t or 0)),
}

# Which partner is best. Among equal values, the last is nearest from behind.
RANKINGS = {
    "first": "r.id",
    "last": "r.id DESC",
    "asof": "abs(l.t - r.t), r.t > l.t, CASE WHEN {looks_back} THEN -r.id ELSE r.id END",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def make_rows(rng, keys, order, has_blanks):
    """Few values, so that ties abound. A row's id is its place."""
    span = rng.choice([2, 8, 60])
    rows = [
        Row(0, rng.choice(keys), rng.randint(-span, span), rng.randrange(4))
        for _ in range(rng.choice([0, 1, 5, 20, 20, 40]))
    ]
    if order is not None:
        rows.sort(key=order)
    return [
        row._replace(id=i, t=None if has_blanks and rng.random() < 0.1 else row.t)
        for i, row in enumerate(rows)
    ]


def write(name, rows, spell, rng):
    lines = (f"{r.id},{r.k},{'' if r.t is None else spell(r.t, rng)},{r.v}\n" for r in rows)
    Path(name).write_text("id,k,t,v\n" + "".join(lines))


def ask_sql(left, right, tests, ranking):
    """Each left row's partner, or None."""
    with closing(sqlite3.connect(":memory:")) as db:
        for name, rows in ("l", left), ("r", right):
            db.execute(f"CREATE TABLE {name} (id, k, t, v)")
            db.executemany(f"INSERT INTO {name} VALUES (?, ?, ?, ?)", rows)
        best = db.execute(
            f"SELECT a, b FROM (SELECT l.id AS a, r.id AS b, row_number() OVER "
            f"(PARTITION BY l.id ORDER BY {ranking}) AS n FROM l, r WHERE {' AND '.join(tests)}) "
            "WHERE n = 1"
        )
        return {row.id: None for row in left} | dict(best)


def ask_sql_asof(left, right, tests, direction, is_exact, tolerance):
    sign = {"backward": "r.t <= l.t", "forward": "r.t >= l.t", "nearest": "r.t + l.t NOT NULL"}
    tests = [*tests, sign[direction], *([] if is_exact else ["r.t != l.t"])]
    if tolerance is not None:
        tests.append(f"abs(l.t - r.t) <= {tolerance}")
    looks_back = "0" if direction == "forward" else "r.t <= l.t"
    return ask_sql(left, right, tests, RANKINGS["asof"].format(looks_back=looks_back))


def to_frame(rows):
    frame = pd.DataFrame([row for row in rows if row.t is not None], columns=Row._fields)
    return frame.astype({"id": "int64", "k": object, "t": "int64", "v": "int64"})


def ask_pandas(left, right, **arguments):
    sides = (to_frame(rows).sort_values("t", kind="stable") for rows in (left, right))
    merged = pd.merge_asof(*sides, on="t", **arguments)
    pairs = zip(merged.id_x, merged.id_y, strict=True)
    return {row.id: None for row in left} | {a: None if pd.isna(b) else int(b) for a, b in pairs}


def list_rows(partners, right, how):
    pairs = [(a, b) for a, b in partners.items() if b is not None]
    chosen = {b for _, b in pairs}
    lone_left = [(a, None) for a, b in partners.items() if b is None]
    lone_right = [(None, row.id) for row in right if row.id not in chosen]
    return {
        "inner": pairs,
        "left": pairs + lone_left,
        "right": pairs + lone_right,
        "outer": pairs + lone_left + lone_right,
        "left-semi": [(a,) for a, _ in pairs],
        "right-semi": [(b,) for b in chosen],
        "left-anti": lone_left,
        "right-anti": lone_right,
    }[how]


def check(verb, settings, partners, right):
    how = settings["how"]
    select = "id" if how.endswith("semi") else "left.id as a, right.id as b"
    Path(doors.OUTPUT).unlink(missing_ok=True)
    outcome = doors.application(verb, ["l.csv", "r.csv"], {**settings, "select": select})
    case = f"{settings}\n{Path('l.csv').read_text()}\n{Path('r.csv').read_text()}"
    assert outcome.error is None, case
    found = [tuple(cell and int(cell) for cell in row) for row in outcome.rows]
    assert sorted(found, key=str) == sorted(list_rows(partners, right, how), key=str), case


def choose_tests(rng, has_key):
    """The join's settings, and the same in SQL."""
    settings, tests = ({"on": "k"}, ["l.k = r.k"]) if has_key else ({}, ["1"])
    if rng.random() < 0.3:
        settings["condition"] = "left.v != right.v"
        tests.append("l.v != r.v")
    return settings, tests


@pytest.mark.parametrize("direction", DIRECTIONS)
@pytest.mark.parametrize("way", WAYS)
def test_asof(way, direction):
    verb, fixed, order = WAYS[way]
    rng = random.Random(f"{way} {direction}")
    for how, is_exact, tolerance in itertools.product(HOWS, [True, False], [None, 0, 3]):
        has_key = rng.random() < 0.8
        left, right = (
            make_rows(rng, keys if has_key else "a", order, has_blanks=True)
            for keys in ("abc", "bcd")
        )
        spell, unit = rng.choice(SPELLINGS)
        write("l.csv", left, spell, rng)
        write("r.csv", right, spell, rng)
        settings, tests = choose_tests(rng, has_key)
        partners = ask_sql_asof(left, right, tests, direction, is_exact, tolerance)
        if "condition" not in settings:
            assert partners == ask_pandas(
                left,
                right,
                by="k" if has_key else None,
                direction=direction,
                allow_exact_matches=is_exact,
                tolerance=tolerance,
            )
        settings |= {"asof": "t", "how": how, "direction": direction, "exact-matches": is_exact}
        if tolerance is not None:
            settings["tolerance"] = f"{tolerance / 4}{unit}"
        check(verb, fixed | settings, partners, right)


@pytest.mark.parametrize("match", ["first", "last"])
@pytest.mark.parametrize("way", ["memory", "left-held", "disk", "merged-by-key"])
def test_match(way, match):
    verb, fixed, order = WAYS[way]
    fixed = {name: value for name, value in fixed.items() if name != "asof-order"}
    rng = random.Random(f"{way} {match}")
    for how in HOWS * 3:
        left, right = (make_rows(rng, keys, order, has_blanks=False) for keys in ("abc", "bcd"))
        write("l.csv", left, SPELLINGS[0][0], rng)
        write("r.csv", right, SPELLINGS[0][0], rng)
        settings, tests = choose_tests(rng, has_key=True)
        partners = ask_sql(left, right, tests, RANKINGS[match])
        check(verb, fixed | settings | {"how": how, "match": match}, partners, right)


def test_a_merge_refuses_the_closest_pairs():
    Path("t.csv").write_text("t\n1\n")
    outcome = doors.application("merge", ["t.csv", "t.csv"], {"asof": "t", "match": "once"})
    assert "Use hashjoin" in str(outcome.error)


@pytest.fixture
def db(tmp_path):
    with rowjoin.connect(temp_dir=tmp_path) as connection:
        yield connection


@pytest.mark.parametrize("direction", DIRECTIONS)
@pytest.mark.parametrize(
    "convert, tolerance",
    [
        (lambda t: t, 2),
        (lambda t: t / 4, 0.5),
        (lambda t: pd.to_datetime(t, unit="ns"), pd.Timedelta(2)),
        (lambda t: pd.to_datetime(t, unit="s", utc=True), timedelta(seconds=2)),
    ],
    ids=["integers", "floats", "nanoseconds", "instants"],
)
def test_merge_asof_gives_the_frame_of_pandas(db, direction, convert, tolerance):
    rng = np.random.default_rng(7)
    left, right = (
        pd.DataFrame(
            {"k": rng.choice(["a", "b"], 40), "t": convert(rng.integers(60, size=40))}
            | {"v": rng.random(40)}
        )
        for _ in range(2)
    )
    arguments = {"on": "t", "by": "k", "direction": direction, "tolerance": tolerance}
    found = db.upload_df(left).merge_asof(db.upload_df(right), **arguments).to_pandas()
    left, right, found = (f.sort_values("t", kind="stable") for f in (left, right, found))
    pd.testing.assert_frame_equal(
        found.drop(columns="t_y").reset_index(drop=True), pd.merge_asof(left, right, **arguments)
    )


def test_merge_asof_uses_each_partner_once(db):
    left, right = (db.upload_df(pd.DataFrame({"t": values})) for values in ([2, 3], [3, 5]))
    merged = left.merge_asof(right, on="t", direction="nearest", match="once")
    assert [row["t_y"] for row in merged] == [5, 3]
    with pytest.raises(rowjoin.Error, match="partner of two rows"):
        list(left.merge_asof(right, on="t", direction="nearest", validate="1:1"))


def test_the_other_arguments_and_the_async_twins(db):
    left = db.upload_df(pd.DataFrame({"at": [10, 9, 2], "who": ["A", "B", "A"]}))
    right = db.upload_df(pd.DataFrame({"since": [10, 1, 3], "name": ["A", "A", "b"]}))

    async def chain():
        merged = await left.amerge_asof(
            right,
            left_on="at",
            right_on="since",
            left_by="who",
            right_by="name",
            allow_exact_matches=False,
            tolerance=Decimal("9.0"),
            how="inner",
        )
        return await (await merged.asort("at")).aselect(["at", "since"], where="who = 'A'")

    assert list(asyncio.run(chain())) == [{"at": 2, "since": 1}, {"at": 10, "since": 1}]
    for operate in left.merge, left.join:
        merged = operate(right, on="who", right_key="upper(name)", match="last")
        assert [row["since"] for row in merged] == [1, 3, 1]
    merged = left.merge(right, left_key="lower(who)", right_key="name")
    assert list(merged) == [{"at": 9, "who": "B", "since": 3, "name": "b"}]
    assert len(list(left.merge(right, condition="left.at < right.since"))) == 3


@pytest.mark.parametrize(
    "operate, message",
    [
        (lambda d: d.merge_asof(d), "needs one column as 'on'"),
        (lambda d: d.merge_asof(d, on="t", left_on="t"), "Give either 'on' or"),
        (lambda d: d.merge_asof(d, on="t", left_by="t"), "must match length"),
        (lambda d: d.merge_asof(d, on="t", direction="up"), "direction must be one of"),
        (lambda d: d.merge_asof(d, on="t", tolerance=timedelta(1)), "tolerance"),
        (lambda d: d.sort("t", ascending=[True, False]), "one for each key"),
        (lambda d: d.sort("lap"), "has timedeltas in 'lap'"),
        (lambda d: d.sort([]), "needs a column"),
        (lambda d: d.select([]), "at least one column"),
        (lambda d: d.select(["u"]), "no column 'u'"),
    ],
)
def test_refusal(db, operate, message):
    with pytest.raises(rowjoin.Error, match=message):
        operate(db.upload_df(pd.DataFrame({"t": [1], "lap": [timedelta(1)]})))
