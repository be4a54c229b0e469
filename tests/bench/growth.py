"""How time and memory grow with the input, and how soon the first rows come."""

import csv
import itertools
import shlex
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from commands import Workload, rowjoin
from exports import Exports, Table, write_csv
from measure import time_in_turn

Record = dict[str, str]
Rows = Callable[[], Iterable[Record]]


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


def compare_speeds(name: str, ours: Rows, peer_name: str, peer: Rows) -> list[str]:
    """The best of three runs in turn, by the CPU time of all threads."""
    speeds = [0.0, 0.0]
    for _ in range(3):
        for i, rows in enumerate((ours, peer)):
            start = time.process_time()
            count = sum(1 for _ in rows())
            speeds[i] = max(speeds[i], count / (time.process_time() - start))
    own, other = speeds
    return [name, f"{count:,}", f"{own:,.0f}", peer_name, f"{other:,.0f}", f"{own / other:.2f}×"]


def measure_stream_join(exports: Exports) -> Iterator[list[str]]:
    from rowjoin import stream_join

    orders, customers = (
        [dict(zip(table.columns, row, strict=True)) for row in table.rows]
        for table in exports.plain
    )
    ours = list(stream_join(orders, customers, "customer_id"))
    plain = list(plain_python_join(orders, customers, "customer_id"))
    if not ours or ours != plain:
        raise SystemExit("stream_join gives other rows than the plain generator")
    del ours, plain

    yield compare_speeds(
        "`stream_join`",
        lambda: stream_join(orders, customers, "customer_id"),
        "a plain generator",
        lambda: plain_python_join(orders, customers, "customer_id"),
    )


def measure_iteration(exports: Exports) -> Iterator[list[str]]:
    import rowjoin

    with tempfile.TemporaryDirectory() as folder, rowjoin.connect() as connection:
        orders, customers = map(connection.read, exports.get("plain"))
        result = orders.join(customers, how="inner", on="customer_id")
        path = Path(folder) / "result.csv"
        result.write(path)

        def read_csv() -> Iterator[Record]:
            with path.open(encoding="utf-8", newline="") as file:
                yield from csv.DictReader(file)

        if any(one != other for one, other in zip(result, read_csv(), strict=True)):
            raise SystemExit("a result gives other rows than csv.DictReader")
        yield compare_speeds("iterating a result", lambda: result, "`csv.DictReader`", read_csv)


def measure_python(exports: Exports) -> Iterator[list[str]]:
    yield from measure_stream_join(exports)
    yield from measure_iteration(exports)
