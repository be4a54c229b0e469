"""Joins that read or write Parquet: their data, and each program's command."""

import shlex
import subprocess
from collections.abc import Iterator
from pathlib import Path

from exports import Exports

TYPES = {"orders": ", types={total: 'DECIMAL(10,2)'}", "customers": ""}


def convert(source: Path, peers: Path) -> Path:
    """The export as a warehouse would give it, with numbers and dates as such."""
    path = source.with_suffix(".parquet")
    if not path.exists():
        unfinished = path.with_name("unfinished-" + path.name)
        types = TYPES[source.stem.partition("-")[2]]
        query = f"COPY (FROM read_csv('{source}'{types})) TO '{unfinished}'"
        subprocess.run([peers / "duckdb", "-c", query], check=True)
        unfinished.rename(path)
    return path


def list_commands(paths: list[Path], reader: str, output: str, peers: Path) -> dict[str, str]:
    left, right = map(reader.format, paths)
    query = (
        f"SET preserve_insertion_order=false; COPY (FROM {left} l JOIN {right} r"
        f" USING (customer_id)) TO '/dev/stdout' (FORMAT {output}, USE_TMP_FILE false)"
    )
    flags = ["--quiet", "--on=customer_id", f"--format={output}"]
    return {
        "rowjoin": shlex.join(["rowjoin", *map(str, paths), *flags]),
        "DuckDB": shlex.join([str(peers / "duckdb"), "-c", query]),
    }


def list_jobs(exports: Exports, peers: Path) -> Iterator[tuple[str, list[Path], dict[str, str]]]:
    """Each job's title, files and commands."""
    texts = exports.get("shuffled")
    files = [convert(path, peers) for path in texts]
    yield "shuffled Parquet to CSV", files, list_commands(files, "read_parquet('{}')", "csv", peers)
    reader = "read_csv('{}', all_varchar=true)"
    yield "shuffled CSV to Parquet", texts, list_commands(texts, reader, "parquet", peers)
