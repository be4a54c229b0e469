"""Joins whose orders lie somewhere else than in one file."""

import itertools
import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import parquet
from commands import copy_with_duckdb, sink_with_polars
from exports import Exports, write_once
from measure import check_same_rows, run_once, time_in_turn

sys.path.append(str(Path(__file__).resolve().parents[1] / "support"))
import web_servers

HEADER = ["source", "rowjoin", "against", "ratio", "DuckDB", "Polars"]
FILES = 1000


@dataclass
class Baseline:
    title: str
    command: str


def time_source(
    title: str, commands: dict[str, str], baseline: Baseline, folder: Path, peers: Path, rounds: int
) -> list[str]:
    """A row of the table. ``commands`` give the same rows, and the baseline runs in turn."""
    check_same_rows(commands, False, peers / "duckdb", folder)
    timings = time_in_turn({**commands, "baseline": baseline.command}, rounds)
    cells = {name: f"{t.seconds:.2f} s, {t.peak_mib:.0f} MiB" for name, t in timings.items()}
    return [
        title,
        cells["rowjoin"],
        f"{baseline.title}: {cells['baseline']}",
        f"{timings['rowjoin'].seconds / timings['baseline'].seconds:.2f}",
        *(cells.get(name, "–") for name in HEADER[-2:]),
    ]


def split_lines(source: Path, count: int) -> Path:
    def write(folder: Path) -> None:
        with source.open("rb") as file:
            size = -(-(sum(1 for _ in file) - 1) // count)
            file.seek(0)
            header = next(file)
            folder.mkdir()
            for number in range(count):
                lines = b"".join(itertools.islice(file, size))
                (folder / f"{number:04}.csv").write_bytes(header + lines)

    return write_once(source.with_name(f"{source.stem}-in-{count}"), write)


def partition_by_month(source: Path, peers: Path) -> Path:
    def write(folder: Path) -> None:
        rows = f"SELECT *, strftime(ordered_at, '%Y-%m') AS month FROM '{source}'"
        copy = f"COPY ({rows}) TO '{folder}' (FORMAT parquet, PARTITION_BY (month, status))"
        setting = "SET partitioned_write_max_open_files=1000"
        subprocess.run([peers / "duckdb", "-c", f"{setting}; {copy}"], check=True)

    return write_once(source.with_name(f"{source.stem}-by-month"), write)


def join_folder(
    folder: Path, customers: Path, peers: Path, columns: Sequence[str] = ()
) -> dict[str, str]:
    read, scan = parquet.READERS[customers.suffix]
    files = f"{folder}/**/*{customers.suffix}"
    query = (
        f"SELECT {', '.join(columns) or '*'} FROM {read.format(files)} l"
        f" JOIN {read.format(customers)} r USING (customer_id)"
    )
    frame = (
        f"{scan.format(folder if customers.suffix == '.parquet' else files)}"
        f".join({scan.format(customers)}, on='customer_id').select({list(columns) or 'pl.all()'})"
    )
    return {
        "rowjoin": join_with_rowjoin(folder, customers, columns),
        "DuckDB": copy_with_duckdb(query, peers),
        "Polars": sink_with_polars(frame, peers),
    }


def join_with_rowjoin(orders: Path | str, customers: Path, columns: Sequence[str] = ()) -> str:
    flags = ["--quiet", "--on=customer_id", "--format=csv"]
    flags += [f"--select={','.join(columns)}"] * bool(columns)
    return shlex.join(["rowjoin", str(orders), str(customers), *flags])


def measure_chunks(path: Path, columns: Sequence[str], peers: Path) -> int:
    chunks = f"parquet_metadata('{path}') WHERE path_in_schema IN {list(columns)}"
    query = f"SELECT sum(total_compressed_size) FROM {chunks}"
    return int(subprocess.check_output([peers / "duckdb", "-list", "-noheader", "-c", query]))


def measure_url(exports: Exports, peers: Path, rounds: int) -> Iterator[list[str]]:
    """Without DuckDB, which would download an extension."""
    orders, customers = (parquet.convert(path, peers) for path in exports.get("shuffled"))
    columns, own = ["order_id", "name"], measure_chunks(orders, ["order_id", "customer_id"], peers)
    for name in list(filter(web_servers.is_network_variable, os.environ)):
        del os.environ[name]
    web_servers.install()
    with tempfile.TemporaryDirectory() as folder, web_servers.WebServer(Path(folder)) as web:
        (web.root / orders.name).symlink_to(orders.resolve())
        url = f"{web.url}/{orders.name}"
        left, right = map(parquet.READERS[".parquet"][1].format, [url, customers])
        frame = f"{left}.join({right}, on='customer_id').select({columns})"
        commands = {
            "rowjoin": join_with_rowjoin(url, customers, columns),
            "Polars": sink_with_polars(frame, peers),
        }
        run_once(commands["rowjoin"])
        fetched = sum(request.sent for request in web.take_requests())
        title = f"two of seven columns by HTTP, fetching {fetched / own:.3f} times their bytes"
        local = Baseline("a local file", join_with_rowjoin(orders, customers, columns))
        yield time_source(title, commands, local, exports.folder, peers, rounds)


def measure_folders(exports: Exports, peers: Path, rounds: int) -> Iterator[list[str]]:
    texts = exports.get("shuffled")
    files = [parquet.convert(path, peers) for path in texts]
    hive = partition_by_month(files[0], peers)
    jobs: list[tuple[str, Path, list[Path], list[str]]] = [
        (f"{FILES:,} CSV files", split_lines(texts[0], FILES), texts, []),
        ("a Hive folder of Parquet files", hive, files, []),
        ("two columns of that", hive, files, ["order_id", "name"]),
    ]
    for title, folder, (orders, customers), columns in jobs:
        commands = join_folder(folder, customers, peers, columns)
        one_file = Baseline("one file", join_with_rowjoin(orders, customers, columns))
        yield time_source(title, commands, one_file, exports.folder, peers, rounds)


def load_sqlite(orders: Path, customers: Path) -> Path:
    """The customers are there for sqlite3's own join, which also gets an index."""

    def write(path: Path) -> None:
        steps = [
            "CREATE TABLE orders (customer_id TEXT, order_id INTEGER, ordered_at TEXT,"
            " status TEXT, quantity INTEGER, total REAL, note TEXT)",
            f'.import --csv --skip 1 "{orders}" orders',
            f'.import --csv "{customers}" customers',
            "CREATE INDEX by_key ON customers (customer_id)",
        ]
        subprocess.run(["sqlite3", path, *steps], check=True)

    return write_once(orders.with_suffix(".db"), write)


def measure_sqlite(exports: Exports, peers: Path, rounds: int) -> Iterator[list[str]]:
    """DuckDB and Polars need an extension or a driver for SQLite, so sqlite3 is the peer."""
    orders, customers = exports.get("shuffled")
    path = load_sqlite(orders, customers)
    commands = {"rowjoin": join_with_rowjoin(Path(f"sqlite:{path}#orders"), customers)}
    printing, joining = (
        shlex.join(["sqlite3", "-csv", "-header", str(path), f"SELECT * FROM orders{rest}"])
        for rest in ("", " JOIN customers USING (customer_id)")
    )
    check_same_rows({**commands, "sqlite3": joining}, False, peers / "duckdb", exports.folder)
    for baseline in (Baseline("sqlite3 printing it", printing), Baseline("its join", joining)):
        yield time_source("a SQLite table", commands, baseline, exports.folder, peers, rounds)


# Each gives rows of the table.
SOURCES: list[Callable[[Exports, Path, int], Iterator[list[str]]]] = [
    measure_folders,
    measure_url,
    measure_sqlite,
]


def measure_sources(exports: Exports, peers: Path, rounds: int) -> list[list[str]]:
    return [row for measure in SOURCES for row in measure(exports, peers, rounds)]
