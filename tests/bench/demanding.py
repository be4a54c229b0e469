"""Joins that compute columns, have a small left input, or outgrow the memory limit."""

import itertools
import string
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import commands
import comparing
from exports import Exports, write_once
from measure import time_in_turn

SMALL_MEMORY = "64M"
FEW_CUSTOMERS = 10_000
JOIN = commands.Workload("", "shuffled", "hash")
TENFOLD_HEADER = ["job", "the exports", "ten times as much", "time"]


@dataclass
class Job:
    title: str
    paths: list[Path]
    commands: dict[str, str]
    amounts: tuple[str, ...] = ()  # columns that the programs spell differently


def list_join_commands(paths: list[Path], peers: Path, *flags: str) -> dict[str, str]:
    return {
        "rowjoin": commands.rowjoin(JOIN, paths, *flags),
        "DuckDB": commands.duckdb(JOIN, paths, peers),
        "Polars": commands.polars(JOIN, paths, peers),
    }


def compute_value(paths: list[Path], peers: Path) -> dict[str, str]:
    """Polars is faster with floats, rounded to give the same values, than with decimals."""
    orders, customers = paths
    types = "types={quantity: 'INTEGER', total: 'DECIMAL(9, 2)'}"
    items = "order_id, name, quantity * total as value"
    query = (
        f"SELECT {items} FROM read_csv('{orders}', all_varchar=true, {types})"
        f" JOIN {comparing.read(customers)} USING (customer_id) WHERE total > 100"
    )
    frame = (
        f"pl.scan_csv('{orders}', infer_schema=False,"
        " schema_overrides=dict(quantity=pl.Int32, total=pl.Float64))"
        f".filter(pl.col('total') > 100).join({comparing.scan(customers)}, on='customer_id')"
        ".select('order_id', 'name', value=(pl.col('quantity') * pl.col('total')).round(2))"
    )
    return {
        "rowjoin": commands.rowjoin(JOIN, paths, "--where=total > 100", f"--select={items}"),
        "DuckDB": commands.copy_with_duckdb(query, peers),
        "Polars": commands.sink_with_polars(frame, peers),
    }


def join_with_later(paths: list[Path], peers: Path, *flags: str) -> dict[str, str]:
    old, new = paths
    key = comparing.KEY
    renamed = ", ".join(f"n.{name} AS {name}_right" for name in comparing.COMPARED)
    query = (
        f"SELECT o.*, {renamed} FROM {comparing.read(old)} o"
        f" JOIN {comparing.read(new)} n USING ({key})"
    )
    frame = f"{comparing.scan(old)}.join({comparing.scan(new)}, on={key!r})"
    return {
        "rowjoin": commands.rowjoin(
            commands.Workload("", method="hash", keys=(key,)), paths, *flags
        ),
        "DuckDB": commands.copy_with_duckdb(query, peers),
        "Polars": commands.sink_with_polars(frame, peers),
    }


def take_few(customers: Path) -> Path:
    def write(path: Path) -> None:
        with customers.open("rb") as lines:
            path.write_bytes(b"".join(itertools.islice(lines, 1 + FEW_CUSTOMERS)))

    return write_once(customers.with_name("few-customers.csv"), write)


def list_jobs(exports: Exports, peers: Path) -> Iterator[Job]:
    both = orders, customers = exports.get("shuffled")
    yield Job("a filter and a computed column", both, compute_value(both, peers), ("value",))

    few = [take_few(customers), orders]
    title = f"{FEW_CUSTOMERS:,} customers with all orders"
    yield Job(title, few, list_join_commands(few, peers))

    title, limit = f"orders with customers, in {SMALL_MEMORY}", f"--memory-limit={SMALL_MEMORY}"
    yield Job(title, both, list_join_commands(both, peers, limit))

    copies = [orders, comparing.make_later(orders, False, peers)]
    limit = "--memory-limit=256M"
    yield Job("orders with a changed copy, in 256M", copies, join_with_later(copies, peers, limit))

    diffs = {
        "rowjoin": comparing.rowjoin(copies[0], copies[1], limit),
        "DuckDB": comparing.duckdb(copies[0], copies[1], peers),
        "Polars": comparing.polars(copies[0], copies[1], peers),
    }
    yield Job("their diff, in 256M", copies, diffs)


def multiply(source: Path) -> Path:
    """Each row ten times, with ten different letters at the start of its customer's key."""

    def write(path: Path) -> None:
        with source.open("rb") as file, path.open("wb") as tenfold:
            tenfold.write(file.readline())
            while lines := file.readlines(1 << 20):
                text = b"\n" + b"".join(lines)
                for letter in string.ascii_uppercase[:10]:
                    tenfold.write(text.replace(b"\nC", f"\n{letter}".encode())[1:])

    return write_once(source.with_name("tenfold-" + source.name), write)


def count_rows(command: str) -> int:
    counting = ["bash", "-o", "pipefail", "-c", f"{command} | wc -l"]
    return int(subprocess.run(counting, stdout=subprocess.PIPE, check=True).stdout) - 1


def measure_tenfold(exports: Exports, rounds: int) -> list[str]:
    paths = exports.get("shuffled")
    small, large = (
        commands.rowjoin(JOIN, each, f"--memory-limit={SMALL_MEMORY}")
        for each in (paths, list(map(multiply, paths)))
    )
    if count_rows(large) != 10 * count_rows(small):
        raise SystemExit(f"ten times the input does not give ten times the rows: {large}")
    one, ten = time_in_turn({"small": small, "large": large}, rounds).values()
    return [
        f"orders with customers, in {SMALL_MEMORY}",
        *map(comparing.describe, (one, ten)),
        f"{ten.seconds / one.seconds:.1f}×",
    ]
