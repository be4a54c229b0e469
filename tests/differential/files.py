"""Writes a case's inputs and reads its outputs, with Python's own csv and json."""

import csv
import functools
import gzip
import io
import itertools
import json
import random
import zlib
from dataclasses import dataclass, replace

NULL_TEXT = "NULL"
BAD_JSON = [b'{"s": tru}', b"[1]", b'{"s": "\xff"}', b'{"s": "open']

csv.field_size_limit(1 << 30)


@dataclass
class Input:
    path: str
    flags: list[str]
    first_bad_line: int | None


def format_csv(choices, table):
    """The header and the rows, and lines that cannot be read."""
    quotes_all, end = choices.random() < 0.2, choices.choice(["\n", "\n", "\r\n"])

    @functools.cache
    def quote(cell):
        if cell is None:
            return NULL_TEXT
        if quotes_all or "," in cell or '"' in cell or "\n" in cell:
            return '"' + cell.replace('"', '""') + '"'
        return cell

    rows = [table.names, *(row.values() for row in table.rows)]
    rest = b",1" * (len(table.names) - 1) + end.encode()
    bad = [start + rest for start in (b"1,2,3", b"\xff", b'"a"b')]
    return [(",".join(map(quote, cells)) + end).encode() for cells in rows], bad


def format_json_lines(choices, table):
    encode = json.JSONEncoder(ensure_ascii=choices.random() < 0.5).encode
    return [(encode(row) + "\n").encode() for row in table.rows], [b + b"\n" for b in BAD_JSON]


def write_parts(choices, folder, table):
    """Files that stack up to the table. After the first, they have their columns in any order."""
    folder.mkdir()
    cuts = sorted({0, len(table.rows), *choices.choices(range(len(table.rows)), k=4)})
    for number, (start, end) in enumerate(itertools.pairwise(cuts)):
        names = choices.sample(table.names, len(table.names)) if number else table.names
        rows = [{name: row[name] for name in names if name in row} for row in table.rows[start:end]]
        formatter = format_csv if table.is_csv else format_json_lines
        lines, _ = formatter(choices, replace(table, names=names, rows=rows))
        (folder / f"{number}.{'csv' if table.is_csv else 'jsonl'}").write_bytes(b"".join(lines))


def write(choices, folder, table, side):
    """`side` starts the flags for reading it, as "left-" does."""
    is_csv = table.is_csv
    lines, bad = (format_csv if is_csv else format_json_lines)(choices, table)
    places = [is_csv + place for place in table.bad_lines]
    for place in reversed(places):
        lines.insert(place, choices.choice(bad))
    first_bad_line = b"".join(lines[: places[0]]).count(b"\n") + 1 if places else None

    path, data = table.letter + (".csv" if is_csv else ".jsonl"), b"".join(lines)
    if choices.chance(table.letter + "_gzip", 0.1):
        path, data = path + ".gz", gzip.compress(data, 1)
    # The data seeds this choice, which so leaves the case's other choices as they are.
    own = random.Random(zlib.crc32(b"".join(lines)))
    if table.rows and not places and own.random() < 0.2:
        write_parts(own, folder / (path := table.letter), table)
    else:
        (folder / path).write_bytes(data)
    flags = [f"--{side}null-text", NULL_TEXT] * (table.format == "null-text")
    return Input(path, flags, first_bad_line)


def parse(path, data):
    """The columns' names in their order, and the rows as dicts."""
    if path.endswith(".jsonl"):
        lines = data.decode().split("\n")[:-1]
        rows = json.loads(f"[{','.join(lines)}]", parse_float=str, parse_int=str)
        return list({name: None for row in rows for name in row}), rows
    names, *rows = list(csv.reader(io.StringIO(data.decode(), newline=""))) or [[]]
    return names, [dict(zip(names, cells, strict=True)) for cells in rows]
