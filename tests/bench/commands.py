"""One join, as each program is asked for it. Every command writes to its standard output."""

import shlex
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from exports import CUSTOMER_COLUMNS, ORDER_COLUMNS

# The types, in DuckDB and in Polars, of what has to stay a number in JSON.
NUMBER_TYPES = {
    "order_id": ("BIGINT", "pl.Int64"),
    "quantity": ("BIGINT", "pl.Int64"),
    "total": ("DOUBLE", "pl.Float64"),
}
TEXT_TYPES = ("VARCHAR", "pl.String")


@dataclass(frozen=True)
class Workload:
    title: str
    shape: str = "plain"
    method: str = "merge"  # or hash
    keys: tuple[str, ...] = ("customer_id",)
    how: str = "inner"
    select: tuple[str, ...] = ()
    through_pipes: bool = False

    @property
    def is_json(self) -> bool:
        return self.shape == "jsonl"

    def name_inputs(self, paths: list[Path]) -> list[str]:
        """The inputs as shell words."""
        words = [shlex.quote(str(path)) for path in paths]
        return [f"<(cat {word})" for word in words] if self.through_pipes else words


def rowjoin(work: Workload, paths: list[Path], *more: str) -> str:
    flags = ["--quiet", "--on", ",".join(work.keys), *more]
    if work.method == "merge":
        flags += ["--sorted"]
    if work.how != "inner":
        flags += ["--how", work.how]
    if work.shape == "number":
        flags += ["--key-type", "number"]
    if work.select:
        flags += ["--select", ",".join(work.select)]
    return " ".join(["rowjoin", *work.name_inputs(paths), shlex.join(flags)])


def with_inputs(command: str, work: Workload, paths: list[Path]) -> str:
    left, right = work.name_inputs(paths)
    return f"{command} 3< {left} 4< {right}" if work.through_pipes else command


def list_sources(work: Workload, paths: list[Path]) -> list[str]:
    return ["/dev/fd/3", "/dev/fd/4"] if work.through_pipes else [str(path) for path in paths]


def list_json_schemas(peer: int, member: str) -> list[str]:
    """Each side's columns and their types, each pair written as ``member``."""
    return [
        ", ".join(member.format(c, NUMBER_TYPES.get(c, TEXT_TYPES)[peer]) for c in columns)
        for columns in (ORDER_COLUMNS, CUSTOMER_COLUMNS)
    ]


def copy_with_duckdb(query: str, peers: Path, file_format: str = "csv") -> str:
    copy = f"COPY ({query}) TO '/dev/stdout' (FORMAT {file_format}, USE_TMP_FILE false)"
    return shlex.join([str(peers / "duckdb"), "-c", f"SET preserve_insertion_order=false; {copy}"])


def sink_with_polars(frame: str, peers: Path, file_format: str = "csv") -> str:
    sink = f"{frame}.sink_{file_format}('/dev/stdout', maintain_order=False)"
    return shlex.join([str(peers / "python"), "-c", f"import polars as pl; {sink}"])


def duckdb(work: Workload, paths: list[Path], peers: Path) -> str:
    reader = (
        "read_ndjson('{}', columns={{{}}})" if work.is_json else "read_csv('{}', all_varchar=true)"
    )
    left, right = map(reader.format, list_sources(work, paths), list_json_schemas(0, "{}: '{}'"))
    how = {"outer": "full"}.get(work.how, work.how)
    query = (
        f"SELECT {', '.join(work.select) or '*'}"
        f" FROM {left} l {how} JOIN {right} r USING ({', '.join(work.keys)})"
    )
    command = copy_with_duckdb(query, peers, "json" if work.is_json else "csv")
    return with_inputs(command, work, paths)


def polars(work: Workload, paths: list[Path], peers: Path) -> str:
    scan = (
        "pl.scan_ndjson({}, schema=dict({}))"
        if work.is_json
        else "pl.scan_csv({}, infer_schema=False)"
    )
    if work.method == "merge" and work.shape != "number":
        scan += f".set_sorted({work.keys[0]!r})"
    opened = "open({!r}, 'rb').read()" if work.through_pipes else "{!r}"
    sources = map(opened.format, list_sources(work, paths))
    left, right = map(scan.format, sources, list_json_schemas(1, "{}={}"))
    how = {"outer": "full"}.get(work.how, work.how)
    frame = (
        f"{left}.join({right}, on={list(work.keys)}, how={how!r},"
        f" coalesce=True, maintain_order='none').select({list(work.select) or 'pl.all()'})"
    )
    command = sink_with_polars(frame, peers, "ndjson" if work.is_json else "csv")
    return with_inputs(command, work, paths)


def gnu(work: Workload, paths: list[Path], peers: Path) -> str | None:
    """None for what GNU join cannot read: quotes, CRLF, JSON, two keys and numeric order."""
    if work.shape in ("quoted", "jsonl", "crlf", "two-keys", "number"):
        return None
    inputs = work.name_inputs(paths)
    if work.shape == "gzip":
        inputs = [f"<(gzip -dc {word})" for word in inputs]
    if work.method != "merge":
        sort = "LC_ALL=C sort -s -t, -k1,1 -S 2G"
        inputs = [f"<(head -n 1 {word}; tail -n +2 {word} | {sort})" for word in inputs]
    options = {"inner": "", "left": "-a1 -o auto", "outer": "-a1 -a2 -o auto"}[work.how]
    if work.shape == "key-last":
        options += " -1 7 -2 6"
    if work.select:
        options += " -o 1.2,1.6,2.2"
    # Waiting for the sorts makes their memory count.
    return f"(LC_ALL=C join --header -t, {options} {' '.join(inputs)} && wait)"


PEERS: dict[str, Callable[[Workload, list[Path], Path], str | None]]
PEERS = {"DuckDB": duckdb, "Polars": polars, "GNU join": gnu}

MAIN_WORKLOADS = [
    Workload("shuffled CSV", "shuffled", "hash"),
    Workload("sorted plain CSV"),
    Workload("sorted quoted CSV", "quoted"),
    Workload("sorted JSON Lines", "jsonl"),
    Workload("sorted gzip", "gzip"),
]

OTHER_SHAPES = [
    Workload("100 columns a side", "wide"),
    Workload("3 of those columns, unsorted", "wide", "hash", select=("order_id", "total", "name")),
    Workload("key in the last column", "key-last"),
    Workload("number keys", "number"),
    Workload("two-column keys", "two-keys", keys=("region", "customer_id")),
    Workload("almost no matches", "rare"),
    Workload("many-to-many keys", "many"),
    Workload("left join", how="left"),
    Workload("outer join", how="outer"),
    Workload("three selected columns", select=("order_id", "total", "name")),
    Workload("CRLF", "crlf"),
    Workload("mostly non-ASCII text", "non-ascii"),
    Workload("pipes", through_pipes=True),
]
