"""As-of and range joins: their data, and each program's command."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from commands import copy_with_duckdb, sink_with_polars
from exports import export_once

N_ROWS, N_SYMBOLS, N_RANGES = 4_000_000, 2_000, 500_000
TIME_FORMAT = "%Y-%m-%dT%H:%M:%S.%fZ"


def list_events(salt: int, columns: str) -> str:
    """No two have the same time, so that all programs choose the same partners."""
    offset = f"to_microseconds((i * 5000 + hash(i, {salt}) % 5000)::BIGINT)"
    time = f"strftime(TIMESTAMP '2025-03-03 09:30:00' + {offset}, '{TIME_FORMAT}')"
    return (
        f"SELECT 'S' || hash(i, {salt + 1}) % {N_SYMBOLS} sym, {time} ts,"
        f" {columns} FROM range({N_ROWS}) t(i)"
    )


PRICE = "(hash(i, {}) % 90000 / 100)::DECIMAL(5, 2)"
TRADES = list_events(1, f"{PRICE.format(5)} price, hash(i, 6) % 1000 size")
QUOTES = list_events(3, f"{PRICE.format(7)} bid, {PRICE.format(8)} ask")
TABLES = {
    "trades": f"{TRADES} ORDER BY i",
    "quotes": f"{QUOTES} ORDER BY i",
    "shuffled-trades": f"{TRADES} ORDER BY hash(i, 9)",
    "shuffled-quotes": f"{QUOTES} ORDER BY hash(i, 10)",
    "visits": f"SELECT i visit, hash(i) % {N_RANGES * 8000} ip FROM range({N_ROWS}) t(i)",
    "networks": "SELECT i * 8000 lo, i * 8000 + 6000 + hash(i) % 2000 hi, 'net' || i network"
    f" FROM range({N_RANGES}) t(i) ORDER BY hash(i, 11)",
}


def get(name: str, folder: Path, peers: Path) -> str:
    return str(export_once(folder / f"{name}.csv", TABLES[name], peers))


def duckdb(columns: str, join: str, test: str, paths: list[str], peers: Path) -> str:
    left, right = (f"read_csv('{path}', all_varchar=true)" for path in paths)
    return copy_with_duckdb(f"SELECT {columns} FROM {left} l {join} {right} r ON {test}", peers)


def asof(paths: list[str], is_sorted: bool, peers: Path) -> dict[str, str]:
    left, right = (
        f"pl.scan_csv({path!r}, infer_schema=False)"
        ".with_columns(t=pl.col('ts').str.to_datetime('%Y-%m-%dT%H:%M:%S%.fZ'))"
        + (".set_sorted('t')" if is_sorted else ".sort('t')")
        for path in paths
    )
    frame = f"{left}.join_asof({right}, on='t', by='sym', check_sortedness=False).drop('t')"
    flags = ["--quiet", "--on=sym", "--asof=ts", "--how=left", *["--sorted"] * is_sorted]
    test = "l.sym = r.sym AND l.ts::TIMESTAMP >= r.ts::TIMESTAMP"
    return {
        "rowjoin": shlex.join(["rowjoin", *paths, *flags]),
        "DuckDB": duckdb("l.*, r.ts ts_right, bid, ask", "ASOF LEFT JOIN", test, paths, peers),
        "Polars": sink_with_polars(frame, peers),
    }


def list_jobs(folder: Path, peers: Path) -> Iterator[tuple[str, list[str], dict[str, str]]]:
    """Each job's title, files and commands."""
    for title, prefix in (("as-of, in time order", ""), ("as-of, shuffled", "shuffled-")):
        paths = [get(prefix + name, folder, peers) for name in ("trades", "quotes")]
        yield title, paths, asof(paths, not prefix, peers)

    paths = [get(name, folder, peers) for name in ("visits", "networks")]
    condition = "--condition=number(left.ip) between right.lo and right.hi"
    commands = {
        "rowjoin": shlex.join(["rowjoin", *paths, "--quiet", condition]),
        "DuckDB": duckdb("*", "JOIN", "ip::BIGINT BETWEEN lo::BIGINT AND hi::BIGINT", paths, peers),
    }
    yield "ranges, shuffled", paths, commands
