"""How time and memory grow with the input, and how soon the first rows come."""

import itertools
import shlex
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from commands import Workload, rowjoin
from exports import Exports, Table, write_csv
from measure import time_in_turn

Record = dict[str, str]


def long_cells(scale: int) -> Table:
    return Table(["k", "v"], [(str(n), 'say "a,b" ' * 100_000 * scale) for n in range(10)])


def many_columns(scale: int) -> Table:
    columns = [f"c{n}" for n in range(1, 1000 * scale)]
    return Table(["k", *columns], [(f"{n:04}", *["123"] * len(columns)) for n in range(1000)])


def colliding_keys(scale: int) -> Table:
    """Under GLib's and Java's string hashes, and any that reads only a key's start."""
    halves = (itertools.product(pair, repeat=10) for pair in (("Aa", "BB"), ("Ab", "BA")))
    first, second = (["".join(parts) for parts in half] for half in halves)
    keys = (first[0] + one + other for one in first for other in second)
    return Table(["k", "v"], [(key, "1") for key in itertools.islice(keys, 10**5 * scale)])


def join_with_itself(path: Path, table: Callable[[int], Table], scale: int) -> str:
    if not path.exists():
        write_csv(path, table(scale))
    return rowjoin(Workload("", method="hash", keys=("k",)), [path, path])


def measure_growth(full: Exports, tenth: Exports, rounds: int) -> Iterator[list[str]]:
    work = Workload("")
    pairs = {
        "the sorted plain join": [rowjoin(work, each.get("plain")) for each in (tenth, full)],
        "its first 10 rows": [
            f"{rowjoin(work, each.get('plain'))} | head -n 11" for each in (tenth, full)
        ],
        "the shuffled join": [
            rowjoin(Workload("", method="hash"), each.get("shuffled")) for each in (tenth, full)
        ],
        "sorting the shuffled orders": [
            shlex.join(["rowjoin", "sort", str(each.get("shuffled")[0]), "--on=customer_id", "-q"])
            for each in (tenth, full)
        ],
    }
    for title, table in (
        ("a join, 10 cells of 1 and 10 MB", long_cells),
        ("a join, 1,000 and 10,000 columns", many_columns),
        ("a join, 0.1 and 1 million keys made to collide", colliding_keys),
    ):
        pairs[title] = [
            join_with_itself(full.folder / f"{table.__name__}-{scale}.csv", table, scale)
            for scale in (1, 10)
        ]

    for title, (small, large) in pairs.items():
        one, ten = time_in_turn({"small": small, "large": large}, 2 * rounds + 1).values()
        yield [
            title,
            f"{one.seconds * 1000:.0f} ms, {one.peak_mib:.0f} MiB",
            f"{ten.seconds * 1000:.0f} ms, {ten.peak_mib:.0f} MiB",
            f"{ten.seconds / one.seconds:.1f}×",
        ]


def plain_python_join(left: Iterable[Record], right: Iterable[Record], on: str) -> Iterator[Record]:
    lefts, rights = (
        ((key, list(rows)) for key, rows in itertools.groupby(side, lambda row: row[on]))
        for side in (left, right)
    )
    one, other = next(lefts, None), next(rights, None)
    while one and other:
        left_key, right_key = one[0], other[0]
        if left_key == right_key:
            yield from ({**a, **b} for a in one[1] for b in other[1])
        if left_key <= right_key:
            one = next(lefts, None)
        if left_key >= right_key:
            other = next(rights, None)


def measure_stream_join(exports: Exports) -> Iterator[list[str]]:
    from rowjoin import stream_join

    orders, customers = (
        [dict(zip(table.columns, row, strict=True)) for row in table.rows]
        for table in exports.plain
    )
    joins: dict[str, Callable[[list[Record], list[Record], str], Iterator[Record]]] = {
        "`stream_join`": stream_join,
        "a plain generator": plain_python_join,
    }
    ours, plain = (list(join(orders, customers, "customer_id")) for join in joins.values())
    if not ours or ours != plain:
        raise SystemExit("stream_join gives other rows than the plain generator")
    del ours, plain

    for name, join in joins.items():
        start = time.perf_counter()
        count = sum(1 for _ in join(orders, customers, "customer_id"))
        yield [name, f"{count:,}", f"{count / (time.perf_counter() - start):,.0f}"]
