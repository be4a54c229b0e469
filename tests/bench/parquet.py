"""Joins that read or write Parquet: their data, and each program's command."""

import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from commands import copy_with_duckdb, sink_with_polars
from exports import Exports, export_once

TYPES = {"orders": ", types={total: 'DECIMAL(10,2)'}", "customers": ""}

# DuckDB's and Polars'.
READERS = {
    ".csv": ("read_csv('{}', all_varchar=true)", "pl.scan_csv('{}', infer_schema=False)"),
    ".parquet": ("read_parquet('{}')", "pl.scan_parquet('{}')"),
}


def convert(source: Path, peers: Path) -> Path:
    """The export as a warehouse would give it, with numbers and dates as such."""
    types = TYPES[source.stem.partition("-")[2]]
    return export_once(source.with_suffix(".parquet"), f"FROM read_csv('{source}'{types})", peers)


def list_commands(
    paths: list[Path], output: str, peers: Path, columns: Sequence[str] = ()
) -> dict[str, str]:
    read, scan = READERS[paths[0].suffix]
    left, right = map(read.format, paths)
    query = f"SELECT {', '.join(columns) or '*'} FROM {left} l JOIN {right} r USING (customer_id)"
    left, right = map(scan.format, paths)
    frame = f"{left}.join({right}, on='customer_id').select({list(columns) or 'pl.all()'})"
    flags = ["--quiet", "--on=customer_id", f"--format={output}"]
    flags += [f"--select={','.join(columns)}"] * bool(columns)
    return {
        "rowjoin": shlex.join(["rowjoin", *map(str, paths), *flags]),
        "DuckDB": copy_with_duckdb(query, peers, output),
        "Polars": sink_with_polars(frame, peers, output),
    }


def list_jobs(exports: Exports, peers: Path) -> Iterator[tuple[str, list[Path], dict[str, str]]]:
    """Each job's title, files and commands."""
    texts = exports.get("shuffled")
    files = [convert(path, peers) for path in texts]
    yield "Parquet to CSV", files, list_commands(files, "csv", peers)
    yield "two columns of that", files, list_commands(files, "csv", peers, ["order_id", "name"])
    yield "Parquet to Parquet", files, list_commands(files, "parquet", peers)
    yield "CSV to Parquet", texts, list_commands(texts, "parquet", peers)
