"""Jobs that keep tables, on the shuffled exports."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from commands import copy_with_duckdb, sink_with_polars
from comparing import read, scan
from demanding import Job
from exports import ORDER_COLUMNS, Exports, export_once

CHANGES = 50_000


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


def total_by_city(paths: list[Path], peers: Path) -> Job:
    """Polars is faster with floats, rounded to give the same sums, than with decimals."""
    orders, customers = paths
    items = "city, count(*) as n, sum(total) as total"
    typed = f"read_csv('{orders}', all_varchar=true, types={{total: 'DECIMAL(9, 2)'}})"
    query = f"SELECT {items} FROM {typed} JOIN {read(customers)} USING (customer_id) GROUP BY city"
    frame = (
        f"pl.scan_csv('{orders}', infer_schema=False, schema_overrides=dict(total=pl.Float64))"
        f".join({scan(customers)}, on='customer_id').group_by('city')"
        ".agg(n=pl.len(), total=pl.col('total').sum().round(2))"
    )
    flags = ["--quiet", "--on=customer_id", "--group-by=city", f"--select={items}"]
    commands = {
        "rowjoin": shlex.join(["rowjoin", str(orders), str(customers), *flags]),
        "DuckDB": copy_with_duckdb(query, peers),
        "Polars": sink_with_polars(frame, peers),
    }
    return Job("the totals by city", paths, commands, ("total",))


def make_changes(orders: Path, peers: Path) -> Path:
    """Of each ten changes, eight set a status and a total, one deletes, and one adds a row."""
    picked = (
        f"SELECT *, row_number() OVER (ORDER BY hash(order_id)) AS n FROM {read(orders)}"
        f" QUALIFY n <= {CHANGES}"
    )
    query = (
        "SELECT if(n % 10 = 0, 'D', 'U') AS op, if(n % 10 = 1, 'N', '') || order_id AS order_id,"
        f" 'returned' AS status, n || '.50' AS total FROM ({picked}) ORDER BY n"
    )
    return export_once(orders.with_name("changes-to-" + orders.name), query, peers)


def apply_changes(orders: Path, peers: Path) -> Job:
    """The peers get one change for each key, and may give the rows in any order."""
    changes, changed = make_changes(orders, peers), ["order_id", "status", "total"]
    cells = (f"coalesce(c.{c}, o.{c}) AS {c}" if c in changed else c for c in ORDER_COLUMNS)
    query = (
        f"SELECT {', '.join(cells)} FROM {read(orders)} o FULL JOIN {read(changes)} c"
        " ON o.order_id = c.order_id WHERE op IS DISTINCT FROM 'D'"
    )
    columns = (
        f"{c}=pl.coalesce('{c}_right', '{c}')" if c in changed else f"{c}='{c}'"
        for c in ORDER_COLUMNS
    )
    frame = (
        f"{scan(orders)}.join({scan(changes)}, on='order_id', how='full')"
        f".filter(pl.col('op').ne_missing('D')).select({', '.join(columns)})"
    )
    flags = ["--quiet", "--on=order_id", "--delete-where=op = 'D'"]
    commands = {
        "rowjoin": shlex.join(["rowjoin", "apply", str(orders), str(changes), *flags]),
        "DuckDB": copy_with_duckdb(query, peers),
        "Polars": sink_with_polars(frame, peers),
    }
    return Job(f"{CHANGES:,} changes applied to the orders", [orders, changes], commands)


def list_jobs(exports: Exports, peers: Path) -> Iterator[Job]:
    paths = exports.get("shuffled")
    yield keep_first_orders(paths[0], peers)
    yield total_by_city(paths, peers)
    yield apply_changes(paths[0], peers)
