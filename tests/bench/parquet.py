"""Joins that read or write Parquet: their data, and each program's command."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from commands import copy_with_duckdb
from exports import Exports, export_once

TYPES = {"orders": ", types={total: 'DECIMAL(10,2)'}", "customers": ""}


def convert(source: Path, peers: Path) -> Path:
    """The export as a warehouse would give it, with numbers and dates as such."""
    types = TYPES[source.stem.partition("-")[2]]
    return export_once(source.with_suffix(".parquet"), f"FROM read_csv('{source}'{types})", peers)


def list_commands(paths: list[Path], reader: str, output: str, peers: Path) -> dict[str, str]:
    left, right = map(reader.format, paths)
    query = f"FROM {left} l JOIN {right} r USING (customer_id)"
    flags = ["--quiet", "--on=customer_id", f"--format={output}"]
    return {
        "rowjoin": shlex.join(["rowjoin", *map(str, paths), *flags]),
        "DuckDB": copy_with_duckdb(query, peers, output),
    }


def list_jobs(exports: Exports, peers: Path) -> Iterator[tuple[str, list[Path], dict[str, str]]]:
    """Each job's title, files and commands."""
    texts = exports.get("shuffled")
    files = [convert(path, peers) for path in texts]
    yield "shuffled Parquet to CSV", files, list_commands(files, "read_parquet('{}')", "csv", peers)
    reader = "read_csv('{}', all_varchar=true)"
    yield "shuffled CSV to Parquet", texts, list_commands(texts, reader, "parquet", peers)
