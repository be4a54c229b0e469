"""Jobs that keep tables, on the shuffled exports."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from commands import copy_with_duckdb, sink_with_polars
from comparing import read, scan
from demanding import Job
from exports import Exports


def keep_first_orders(orders: Path, peers: Path) -> Job:
    """The peers may give the rows in any order, which is faster for them."""
    numbered = f"SELECT *, row_number() OVER () AS line FROM {read(orders)}"
    query = (
        f"SELECT * EXCLUDE line FROM ({numbered})"
        " QUALIFY row_number() OVER (PARTITION BY customer_id ORDER BY line) = 1"
    )
    commands = {
        "rowjoin": shlex.join(["rowjoin", "unique", str(orders), "--quiet", "--on=customer_id"]),
        "DuckDB": copy_with_duckdb(query, peers),
        "Polars": sink_with_polars(f"{scan(orders)}.unique('customer_id', keep='first')", peers),
    }
    return Job("the first order of each customer", [orders], commands)


def list_jobs(exports: Exports, peers: Path) -> Iterator[Job]:
    paths = exports.get("shuffled")
    yield keep_first_orders(paths[0], peers)
