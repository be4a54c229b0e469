"""A join done the naive way: each left row is tested against all right rows of its key."""

import collections
from dataclasses import dataclass, replace

import numpy as np
from tables import VALUES, Table, number

MAX_PAIRS = 20_000
MAX_CHARACTERS = 10_000_000
MAX_TESTS = 500_000

# Each test takes one left row's numbers, and arrays of the right rows'. Null is NaN, which
# fails every comparison but !=.
RANGES = {
    "number(L.v) between R.lo and R.hi": lambda a, b: (a.v >= b.lo) & (a.v <= b.hi),
    "number(R.v) between L.lo and L.hi": lambda a, b: (b.v >= a.lo) & (b.v <= a.hi),
    "number(L.v) > R.lo and R.hi > number(L.v)": lambda a, b: (a.v > b.lo) & (a.v < b.hi),
    "number(L.lo) < R.hi and number(L.hi) >= R.lo": lambda a, b: (a.lo < b.hi) & (a.hi >= b.lo),
    "number(L.v) >= R.lo and (R.hi is null or number(L.v) < R.hi)": lambda a, b: (
        (a.v >= b.lo) & ~(a.v >= b.hi)
    ),
    "(L.lo is null or number(R.v) > L.lo) and number(R.v) <= coalesce(L.hi, 1e9)": lambda a, b: (
        ~(b.v <= a.lo) & ~(b.v > a.hi) & ~np.isnan(b.v)
    ),
    "L.v + 0 between R.v - 0.5 and R.v + 1": lambda a, b: (a.v >= b.v - 0.5) & (a.v <= b.v + 1),
    "number(L.v) between R.lo and R.hi and number(L.lo) < R.v": lambda a, b: (
        (a.v >= b.lo) & (a.v <= b.hi) & (a.lo < b.v)
    ),
    "number(L.v) between R.lo and R.hi and R.v > -4.5": lambda a, b: (
        (a.v >= b.lo) & (a.v <= b.hi) & (b.v > -4.5)
    ),
    "number(L.v) > R.v": lambda a, b: a.v > b.v,
}
ONE_SIDED = {
    "R.v > -4.5": lambda a, b: b.v > -4.5,
    "R.v in (-5, -4.25, 7)": lambda a, b: (b.v == -5) | (b.v == -4.25) | (b.v == 7),
    "L.v > -4.5": lambda a, b: np.full(len(b.v), a.v > -4.5),
    "L.v > -4.5 and R.v < 20": lambda a, b: (a.v > -4.5) & (b.v < 20),
}
OTHERS = {
    "number(L.v) != R.v": lambda a, b: (a.v > b.v) | (a.v < b.v),
    "number(L.v) = R.v or number(L.lo) = R.hi": lambda a, b: (a.v == b.v) | (a.lo == b.hi),
    "R.v > -4.5 and L.v + R.v > -9": lambda a, b: (b.v > -4.5) & (a.v + b.v > -9),
}
CONDITIONS = RANGES | ONE_SIDED | OTHERS

Numbers = collections.namedtuple("Numbers", "t v lo hi")


class TooLarge(Exception):
    """The case would take too long."""


@dataclass
class Join:
    how: str
    match: str  # all, first, last, once or asof
    key_count: int
    condition: str | None
    build: str = "right"
    order: str | None = None  # with --sorted, what the inputs ascend by first: key or asof
    validate: str | None = None
    null_keys: str = "skip"
    empty_keys: str = "auto"
    direction: str = "backward"
    takes_exact: bool = True
    tolerance: int | None = None
    filtered: tuple[str, ...] = ()  # the sides of which only rows with lo > -4.5 are joined
    indicator: str | None = None
    is_once: bool = False  # with match once, or beside asof

    def validates_pairs(self):
        return self.validate == "one-to-one" and self.match != "all"

    def must_be_unique(self, side):
        if self.validates_pairs():
            return False
        return bool(self.validate) and self.validate.split("-to-")[side == "right"] == "one"


@dataclass
class Result:
    names: list[str]
    rows: list[dict]
    unmatched: dict[str, Table]  # by side
    counts: dict[str, int]
    is_invalid: bool  # a key repeats on a side that has to be unique, or a partner does


def find_closest(join, time, times):
    """The places in `times` that an as-of join takes: one or none."""
    found = []
    before = times <= time if join.takes_exact else times < time
    after = times >= time if join.takes_exact else times > time
    if join.direction != "forward" and before.any():
        found.append(np.flatnonzero(times == times[before].max())[-1])
    if join.direction != "backward" and after.any():
        found.append(np.flatnonzero(times == times[after].min())[0])
    found.sort(key=lambda i: abs(times[i] - time))
    most = np.inf if join.tolerance is None else join.tolerance
    return [i for i in found[:1] if abs(times[i] - time) <= most]


def list_near(join, time, times):
    """The places in `times` that an as-of join could take."""
    most = np.inf if join.tolerance is None else join.tolerance
    is_near = (abs(times - time) <= most) & (join.takes_exact | (times != time))
    sides = {"backward": times <= time, "forward": times >= time, "nearest": True}
    return np.flatnonzero(is_near & sides[join.direction])


def take_once(join, asof_type, left, right, candidates):
    """Goes through all pairs, the best first, and takes each whose rows are both free."""
    if sum(map(len, candidates)) > MAX_TESTS:
        raise TooLarge
    pairs = [(i, int(j)) for i, places in enumerate(candidates) for j in places]
    if join.match == "asof":
        ours, theirs = (read_numbers(table, asof_type)[:, 0].tolist() for table in (left, right))
        pairs.sort(key=lambda pair: abs(ours[pair[0]] - theirs[pair[1]]))
    partners, taken = [[] for _ in candidates], set()
    for i, j in pairs:
        if not partners[i] and j not in taken:
            partners[i].append(j)
            taken.add(j)
    return partners


def read_numbers(table, asof_type):
    """An array with a line for each row and a column for each of `Numbers`."""
    kinds = [VALUES[asof_type], *[VALUES["number"]] * 3]
    names = [table.letter + name for name in Numbers._fields]
    columns = zip(kinds, names, strict=True)
    return np.array([[kind.get(row[n]) for row in table.rows] for kind, n in columns], float).T


def group_by_key(join, keys):
    groups = collections.defaultdict(list)
    for place, key in enumerate(keys):
        if join.null_keys == "match" or None not in key:
            groups[key].append(place)
    return groups


def list_partners(join, asof_type, left, right, left_keys, groups):
    """For each left row, the places of its partners in the right's order."""
    if not join.condition and join.match != "asof":
        yield from (groups.get(key, []) for key in left_keys)
        return
    is_indexed = not join.condition or (
        join.condition in RANGES and join.match != "asof" and not join.validate and not join.order
    )
    if sum(len(groups.get(key, ())) for key in left_keys) > MAX_TESTS * (20 if is_indexed else 1):
        raise TooLarge
    find = list_near if join.is_once else find_closest
    theirs = read_numbers(right, asof_type)
    arrays = {key: (np.array(ps), Numbers(*theirs[ps].T)) for key, ps in groups.items()}
    for key, ours in zip(left_keys, read_numbers(left, asof_type).tolist(), strict=True):
        if key not in arrays:
            yield []
            continue
        places, numbers = arrays[key]
        if join.condition:
            places = places[CONDITIONS[join.condition](Numbers(*ours), numbers)]
        if join.match == "asof":
            places = places[find(join, ours[0], theirs[places, 0])]
        yield places


def order_pairs(join, partners, right_count, right_matched):
    """The result as pairs of places, with None beside a row that comes alone: the probe side's
    order, partners in the held side's order, and then the held rows that come alone."""
    keeps_left, keeps_right = (join.how in (side, "outer") for side in ("left", "right"))
    if sum(map(len, partners)) > MAX_PAIRS:
        raise TooLarge
    pairs = [(i, j) for i, js in enumerate(partners) for j in js]
    left_alone = [(i, None) for i, js in enumerate(partners) if keeps_left and len(js) == 0]
    right_alone = [(None, j) for j in range(right_count) if keeps_right and not right_matched[j]]
    if join.build == "right":
        return sorted(pairs + left_alone, key=lambda pair: pair[0]) + right_alone
    return sorted(pairs + right_alone, key=lambda pair: pair[1]) + left_alone


def combine(join, left, right, pairs):
    shared = left.key if join.key_count and left.key == right.key else None
    renamed = {n: f"{n}_{right.letter}" if n in left.names else n for n in right.names}
    renamed.pop(shared, None)
    rows, characters = [], 0
    for i, j in pairs:
        row = dict.fromkeys(left.names) if i is None else dict(left.rows[i])
        partner = {} if j is None else right.rows[j]
        row.update(zip(renamed.values(), map(partner.get, renamed), strict=True))
        if shared and i is None:
            row[shared] = partner[shared]
        if join.indicator:
            row[join.indicator] = "right_only" if i is None else "both" if partner else "left_only"
        rows.append(row)
        characters += sum(map(len, filter(None, row.values())))
        if characters > MAX_CHARACTERS:
            raise TooLarge
    return [*left.names, *renamed.values(), *[join.indicator] * bool(join.indicator)], rows


def keep_rows(table, marks, wanted=True):
    rows = [row for row, mark in zip(table.rows, marks, strict=True) if mark == wanted]
    return replace(table, rows=rows)


def run(join, tables, left, right):
    sides = {"left": left, "right": right}
    for side in join.filtered:
        lows = (number(row[sides[side].letter + "lo"]) for row in sides[side].rows)
        sides[side] = keep_rows(sides[side], [low is not None and low > -4.5 for low in lows])
    left, right = sides.values()
    keys = {side: tables.list_keys(t, join.key_count, join.empty_keys) for side, t in sides.items()}
    groups = {side: group_by_key(join, keys[side]) for side in sides}

    kept = {"first": slice(1), "last": slice(-1, None)}.get(join.match, slice(None))
    found = list_partners(join, tables.asof_type, left, right, keys["left"], groups["right"])
    partners = [places[kept] for places in found]
    if join.is_once:
        partners = take_once(join, tables.asof_type, left, right, partners)
    matched = {"left": [len(js) > 0 for js in partners], "right": np.zeros(len(right.rows), bool)}
    for places in partners:
        matched["right"][places] = True

    side, _, kind = join.how.partition("-")
    if kind:
        names, rows = sides[side].names, keep_rows(sides[side], matched[side], kind == "semi").rows
    else:
        pairs = order_pairs(join, partners, len(right.rows), matched["right"])
        names, rows = combine(join, left, right, pairs)
    unmatched = {side: keep_rows(sides[side], matched[side], False) for side in sides}
    counts = {f"{side}-matched": int(sum(matched[side])) for side in sides}
    if join.match != "all" and not join.is_once:
        uses = collections.Counter(j for places in partners for j in places)
        counts["right-reused"] = sum(count > 1 for count in uses.values())
    reuses = join.validates_pairs() and counts.get("right-reused", 0) > 0
    repeats_key = any(
        len(places) > 1
        for side in sides
        if join.must_be_unique(side)
        for places in groups[side].values()
    )
    return Result(names, rows, unmatched, counts, repeats_key or reuses)
