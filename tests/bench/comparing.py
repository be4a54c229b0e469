"""`rowjoin diff` of the orders against a later copy, with DuckDB and `qsv diff`."""

import shlex
import subprocess
from collections.abc import Iterator
from pathlib import Path

from exports import ORDER_COLUMNS, Exports
from measure import Timing, check_same_rows, time_in_turn

HEADER = ["inputs", "against DuckDB", "rowjoin", "DuckDB", "`qsv diff`"]
KEY = "order_id"
COMPARED = [name for name in ORDER_COLUMNS if name != KEY]


def read(path: Path) -> str:
    return f"read_csv('{path}', all_varchar=true)"


def make_later(old: Path, is_sorted: bool, peers: Path) -> Path:
    """One row in 100 has another status, and one in 200 is gone."""
    path = old.with_name("later-" + old.name)
    if not path.exists():
        unfinished = path.with_name("unfinished-" + path.name)
        status = f"if(hash({KEY}) % 200 < 2, 'lost', status)"
        rows = (
            f"SELECT * REPLACE ({status} AS status) FROM {read(old)} WHERE hash({KEY}) % 200 != 2"
        )
        order = KEY if is_sorted else f"hash({KEY}, 1)"
        query = f"COPY ({rows} ORDER BY {order}) TO '{unfinished}'"
        subprocess.run([peers / "duckdb", "-c", query], check=True)
        unfinished.rename(path)
    return path


def duckdb(old: Path, new: Path, peers: Path) -> str:
    differs = {name: f"o.{name} IS DISTINCT FROM n.{name}" for name in COMPARED}
    names = ", ".join(f"if({test}, '{name}', NULL)" for name, test in differs.items())
    cells = ", ".join(f"if(n.{KEY} IS NULL, o.{c}, n.{c}) AS {c}" for c in ORDER_COLUMNS)
    query = (
        f"SET preserve_insertion_order=false; COPY (SELECT CASE WHEN o.{KEY} IS NULL THEN 'added'"
        f" WHEN n.{KEY} IS NULL THEN 'removed' ELSE 'changed' END AS change,"
        f" if(change = 'changed', concat_ws(',', {names}), NULL) AS changed_columns, {cells}"
        f" FROM {read(old)} o FULL JOIN {read(new)} n ON o.{KEY} = n.{KEY}"
        f" WHERE {' OR '.join(differs.values())}) TO '/dev/stdout' (FORMAT csv, USE_TMP_FILE false)"
    )
    return shlex.join([str(peers / "duckdb"), "-c", query])


def describe(timing: Timing) -> str:
    return f"{timing.seconds:.2f} s, {timing.peak_mib:.0f} MiB"


def measure_comparing(exports: Exports, peers: Path, rounds: int) -> Iterator[list[str]]:
    for title, shape, is_sorted in (("sorted", "plain", True), ("shuffled", "shuffled", False)):
        flags = ["--sorted"] if is_sorted else []
        old = exports.get(shape)[0]
        new = make_later(old, is_sorted, peers)
        ours = ["rowjoin", "diff", str(old), str(new), "--quiet", f"--on={KEY}", *flags]
        commands = {"rowjoin": shlex.join(ours), "DuckDB": duckdb(old, new, peers)}
        check_same_rows(commands, False, peers / "duckdb", old.parent)
        qsv = [str(peers / "qsv"), "diff", f"--key={ORDER_COLUMNS.index(KEY)}", str(old), str(new)]
        # Each row's title, and which runs of rowjoin and DuckDB it compares.
        rows = {title: ("rowjoin", "DuckDB")}
        if not is_sorted:
            commands = {name + run: commands[name] for name in commands for run in ("", " again")}
            commands["in 256M"] = shlex.join([*ours, "--memory-limit=256M"])
            rows["shuffled, again at once"] = ("rowjoin again", "DuckDB again")
            rows["shuffled, in 256M"] = ("in 256M", "DuckDB")
        timings = time_in_turn({**commands, "qsv": shlex.join(qsv)}, rounds)
        for row, (name, peer) in rows.items():
            yield [
                row,
                f"**{timings[peer].seconds / timings[name].seconds:.1f}×**",
                *(describe(timings[each]) for each in (name, peer, "qsv")),
            ]
