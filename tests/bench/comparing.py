"""`rowjoin diff` of the orders against a later copy, with DuckDB and `qsv diff`."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from commands import copy_with_duckdb, sink_with_polars
from exports import ORDER_COLUMNS, Exports, export_once
from measure import Timing, check_same_rows, time_in_turn

HEADER = ["inputs", "against DuckDB", "rowjoin", "DuckDB", "`qsv diff`"]
KEY = "order_id"
COMPARED = [name for name in ORDER_COLUMNS if name != KEY]


def read(path: Path) -> str:
    return f"read_csv('{path}', all_varchar=true)"


def scan(path: Path) -> str:
    return f"pl.scan_csv('{path}', infer_schema=False)"


def make_later(old: Path, is_sorted: bool, peers: Path) -> Path:
    """One row in 100 has another status, and one in 200 is gone."""
    status = f"if(hash({KEY}) % 200 < 2, 'lost', status)"
    rows = f"SELECT * REPLACE ({status} AS status) FROM {read(old)} WHERE hash({KEY}) % 200 != 2"
    order = KEY if is_sorted else f"hash({KEY}, 1)"
    return export_once(old.with_name("later-" + old.name), f"{rows} ORDER BY {order}", peers)


def rowjoin(old: Path, new: Path, *flags: str) -> str:
    return shlex.join(["rowjoin", "diff", str(old), str(new), "--quiet", f"--on={KEY}", *flags])


def duckdb(old: Path, new: Path, peers: Path) -> str:
    differs = {name: f"o.{name} IS DISTINCT FROM n.{name}" for name in COMPARED}
    names = ", ".join(f"if({test}, '{name}', NULL)" for name, test in differs.items())
    cells = ", ".join(f"if(n.{KEY} IS NULL, o.{c}, n.{c}) AS {c}" for c in ORDER_COLUMNS)
    query = (
        f"SELECT CASE WHEN o.{KEY} IS NULL THEN 'added'"
        f" WHEN n.{KEY} IS NULL THEN 'removed' ELSE 'changed' END AS change,"
        f" if(change = 'changed', concat_ws(',', {names}), NULL) AS changed_columns, {cells}"
        f" FROM {read(old)} o FULL JOIN {read(new)} n ON o.{KEY} = n.{KEY}"
        f" WHERE {' OR '.join(differs.values())}"
    )
    return copy_with_duckdb(query, peers)


def polars(old: Path, new: Path, peers: Path) -> str:
    differs = {name: f"pl.col('{name}').ne_missing(pl.col('{name}_right'))" for name in COMPARED}
    names = ", ".join(f"pl.when({test}).then(pl.lit('{name}'))" for name, test in differs.items())
    added, removed = (f"pl.col('{KEY}{suffix}').is_null()" for suffix in ("", "_right"))
    cells = (f"{c}=pl.when({removed}).then('{c}').otherwise('{c}_right')" for c in ORDER_COLUMNS)
    frame = (
        f"{scan(old)}.join({scan(new)}, on='{KEY}', how='full')"
        f".filter({' | '.join(differs.values())}).select(change=pl.when({added})"
        f".then(pl.lit('added')).when({removed}).then(pl.lit('removed'))"
        f".otherwise(pl.lit('changed')), changed_columns=pl.when(~{added} & ~{removed})"
        f".then(pl.concat_str({names}, separator=',', ignore_nulls=True)), {', '.join(cells)})"
    )
    return sink_with_polars(frame, peers)


def describe(timing: Timing) -> str:
    return f"{timing.seconds:.2f} s, {timing.peak_mib:.0f} MiB"


def measure_comparing(exports: Exports, peers: Path, rounds: int) -> Iterator[list[str]]:
    for title, shape, is_sorted in (("sorted", "plain", True), ("shuffled", "shuffled", False)):
        flags = ["--sorted"] if is_sorted else []
        old = exports.get(shape)[0]
        new = make_later(old, is_sorted, peers)
        commands = {"rowjoin": rowjoin(old, new, *flags), "DuckDB": duckdb(old, new, peers)}
        check_same_rows(commands, False, peers / "duckdb", old.parent)
        qsv = [str(peers / "qsv"), "diff", f"--key={ORDER_COLUMNS.index(KEY)}", str(old), str(new)]
        # Each row's title, and which runs of rowjoin and DuckDB it compares.
        rows = {title: ("rowjoin", "DuckDB")}
        if not is_sorted:
            commands = {name + run: commands[name] for name in commands for run in ("", " again")}
            rows["shuffled, again at once"] = ("rowjoin again", "DuckDB again")
        timings = time_in_turn({**commands, "qsv": shlex.join(qsv)}, rounds)
        for row, (name, peer) in rows.items():
            yield [
                row,
                f"**{timings[peer].seconds / timings[name].seconds:.1f}×**",
                *(describe(timings[each]) for each in (name, peer, "qsv")),
            ]
