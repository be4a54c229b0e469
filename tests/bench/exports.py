"""Made-up orders and customers in each shape that the benchmark joins. The files depend on
the number of customers alone: about five orders each, and some on each side without a partner.
"""

import csv
import gzip
import io
import json
import random
import subprocess
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import BinaryIO, cast

Row = Sequence[str]

GIVEN_NAMES = ["Alba", "Bao", "Cyrus", "Dara", "Elif", "Femi", "Greta", "Hugo", "Imani", "Joao"]
FAMILY_NAMES = ["Achebe", "Brandt", "Castillo", "Devi", "Ek", "Fontaine", "Greco", "Hayashi"]
STATES = ["new", "packed", "delivered", "refunded", "on hold"]
SEGMENTS = ["private", "business", "school", "reseller"]
ORDER_COLUMNS = ["customer_id", "order_id", "ordered_at", "status", "quantity", "total", "note"]
CUSTOMER_COLUMNS = ["customer_id", "name", "email", "city", "segment", "since"]
NUMBER_COLUMNS = {"order_id", "quantity", "total"}

# Cities, and then notes.
PLAIN = (
    ["Bergen", "Accra", "Quito", "Nagoya", "Cape Town", "Ho Chi Minh", "Linz"],
    ["none", "as a gift", "ring at the gate", "phone ahead", "second delivery", "breakable"],
)
AWKWARD = (
    ["Bergen", "Accra", "Bogotá", "名古屋", "Portland, Oregon", "Malmö", "Linz"],
    [
        "none",
        "as a gift",
        "gate, then ring",
        'the 32" monitor',
        "top floor\nno lift",
        "très urgent",
    ],
)
NON_ASCII = (
    ["Θεσσαλονίκη", "Владивосток", "名古屋市中区", "القاهرة", "서울특별시"],
    [
        "玄関の前に置いてください",
        "Позвоните заранее",
        "Εύθραυστο περιεχόμενο",
        "선물 포장 부탁드립니다",
    ],
)


@dataclass
class Table:
    columns: Row
    rows: Sequence[Row]

    def changed(self, columns: Row, change: Callable[[Row], Row]) -> "Table":
        return Table(columns, [change(row) for row in self.rows])

    def shuffled(self) -> "Table":
        return Table(self.columns, random.Random(2).sample(self.rows, len(self.rows)))


def make_tables(size: int, words: tuple[list[str], list[str]]) -> list[Table]:
    rng = random.Random(1)
    cities, notes = words
    days = [f"{2019 + n // 336}-{n // 28 % 12 + 1:02}-{n % 28 + 1:02}" for n in range(7 * 336)]
    prices = [f"{cents // 100}.{cents % 100:02}" for cents in range(90_000)]
    amounts = [str(n) for n in range(1, 21)]
    orders: list[Row] = []
    customers: list[Row] = []

    def pick(choices: list[str]) -> str:
        return choices[int(rng.random() * len(choices))]

    for number in range(size):
        key = f"C{7 * number:09}"
        if rng.random() < 0.95:
            given, family = pick(GIVEN_NAMES), pick(FAMILY_NAMES)
            email = f"{given}.{family}{number}@example.com".lower()
            details = (pick(cities), pick(SEGMENTS), pick(days))
            customers.append((key, f"{given} {family}", email, *details))
        for _ in range(rng.randrange(11)):
            order = (str(10_000_000 + len(orders)), pick(days), pick(STATES), pick(amounts))
            orders.append((key, *order, pick(prices), pick(notes)))

    return [Table(ORDER_COLUMNS, orders), Table(CUSTOMER_COLUMNS, customers)]


def write_csv(path: Path, table: Table, line_end: str = "\n") -> None:
    with path.open("wb") as raw:
        packed = (
            gzip.GzipFile(fileobj=raw, mode="wb", compresslevel=6) if path.suffix == ".gz" else raw
        )
        with io.TextIOWrapper(cast(BinaryIO, packed), encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator=line_end).writerows([table.columns, *table.rows])


def write_json_lines(path: Path, table: Table) -> None:
    escaped = {text: json.dumps(text, ensure_ascii=False)[1:-1] for text in sum(AWKWARD, [])}
    members = (f'"{c}":%s' if c in NUMBER_COLUMNS else f'"{c}":"%s"' for c in table.columns)
    line = "{" + ",".join(members) + "}\n"
    with path.open("w", encoding="utf-8") as file:
        file.writelines(line % tuple(map(escaped.get, row, row)) for row in table.rows)


def write_once(path: Path, write: Callable[[Path], object]) -> Path:
    """Keeps a file that is there. A new one gets its name when it is whole."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_name("unfinished-" + path.name)
        write(unfinished)
        unfinished.rename(path)
    return path


def export_once(path: Path, query: str, peers: Path) -> Path:
    def write(target: Path) -> None:
        subprocess.run([peers / "duckdb", "-c", f"COPY ({query}) TO '{target}'"], check=True)

    return write_once(path, write)


class Exports:
    """Writes each pair of files, orders and customers, when it is first asked for."""

    def __init__(self, folder: Path, size: int) -> None:
        self.folder = folder / str(size)
        self.size = size

    @cached_property
    def plain(self) -> list[Table]:
        return make_tables(self.size, PLAIN)

    def get(self, shape: str) -> list[Path]:
        suffix = {"jsonl": ".jsonl", "gzip": ".csv.gz"}.get(shape, ".csv")
        paths = [self.folder / f"{shape}-{name}{suffix}" for name in ("orders", "customers")]
        if not all(path.exists() for path in paths):
            self.folder.mkdir(parents=True, exist_ok=True)
            for path, table in zip(paths, self.make(shape), strict=True):
                unfinished = path.with_name("unfinished-" + path.name)
                if shape == "jsonl":
                    write_json_lines(unfinished, table)
                else:
                    write_csv(unfinished, table, "\r\n" if shape == "crlf" else "\n")
                unfinished.rename(path)
        return paths

    def make(self, shape: str) -> Iterable[Table]:
        if shape in ("quoted", "jsonl", "non-ascii"):
            return make_tables(self.size, NON_ASCII if shape == "non-ascii" else AWKWARD)
        return [reshape(shape, table, side) for side, table in enumerate(self.plain)]


def reshape(shape: str, table: Table, side: int) -> Table:
    columns = table.columns
    match shape:
        case "shuffled":
            return table.shuffled()
        case "wide":
            added = [f"{'oc'[side]}{n}" for n in range(100 - len(columns))]
            cells = [str(n * 37 % 1000) for n in range(len(added))]
            fifth = Table(columns, table.rows[: len(table.rows) // 5])
            return fifth.changed([*columns, *added], lambda row: [*row, *cells])
        case "key-last":
            return table.changed([*columns[1:], columns[0]], lambda row: [*row[1:], row[0]])
        case "number":
            return table.changed(columns, lambda row: [str(int(row[0][1:])), *row[1:]])
        case "two-keys":
            return table.changed(["region", *columns], lambda r: [r[0][:6], r[0][6:], *r[1:]])
        case "rare" if side == 1:
            return table.changed(columns, lambda r: [r[0] + "x" * (r[0][-3:] != "000"), *r[1:]])
        case "many":
            return table.changed(columns, lambda row: [f"C{int(row[0][1:]) // 28:09}", *row[1:]])
    return table
