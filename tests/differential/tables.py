"""Random tables, whose cells spell one value in several ways."""

import datetime
import functools
from dataclasses import dataclass, field

EPOCH = datetime.datetime(2024, 2, 25)
PLAIN_TEXTS = ["x", "007", "1.10", "some words in a row", "-0", "1e5", "Łódź", "é" * 9]
TEXTS = [*PLAIN_TEXTS, "", "a,b", 'say "hi"', "two\nlines", " pad ", "😀", "a;b|c", '"', "\\"]
TEXTS += ["q\n1,2,3,4\n", "=1+1", "<&>"]
FORMATS = ["csv", "csv", "csv", "null-text", "jsonl", "jsonl"]

# The value of each spelling, by its type. Blank and bad cells have none.
VALUES = {kind: {} for kind in ("text", "loose", "number", "date", "timestamp")}


@dataclass
class Table:
    letter: str  # starts the names of its own columns
    key: str
    format: str  # "csv" has empty cells for nulls, and "null-text" is CSV that marks them
    names: list[str]
    rows: list[dict]
    bad_lines: list[int] = field(default_factory=list)  # the rows that one stands before

    @property
    def is_csv(self):
        return self.format in ("csv", "null-text")


@functools.cache
def list_spellings(kind, n, prefix=""):
    if kind == "number":
        value = (n - 20) / 4
        texts = [f"{value:.2f}", f"{value:09.4f}", str(value), f"{(n - 20) * 25}e-2"]
    elif kind == "date":
        value, day = n, EPOCH.date() + datetime.timedelta(n)
        texts = [str(day), day.strftime("%d %b %Y"), f"{day}T10:00:00"]
    elif kind == "timestamp":
        value, time = n, EPOCH + datetime.timedelta(seconds=n)
        texts = [f"{time.isoformat()}Z", f"{time}Z", f"{time + datetime.timedelta(hours=2)}+02:00"]
    else:
        value = f"{prefix}{n}" if n != 3 else ""
        texts = [value]
        if kind == "loose":
            texts += [value.upper(), f" {value}", f"{value}\u00a0"]
    VALUES[kind].update(dict.fromkeys(texts, value))
    return texts


def number(cell):
    return VALUES["number"].get(cell)


def nulls_first(key):
    """A sort key for a tuple of values. Code points ascend as their UTF-8 does."""
    return [() if part is None else (part,) for part in key]


class Tables:
    """Makes the tables of one case, which share the types and the range of their values."""

    def __init__(self, choices):
        self.choices = choices
        pick = choices.pick
        self.key_type = pick("key_type", "text", "text", "loose", "number", "date", "timestamp")
        self.asof_type = pick("asof_type", "number", "timestamp")
        self.prefix = pick("prefix", "", "k", "a-prefix-longer-than-sixteen-bytes-")
        self.null_share = pick("null_share", 0, 0, 0.02, 0.3)
        self.span = pick("span", 5, 200, 200, 4000)
        self.texts = pick("texts", PLAIN_TEXTS, TEXTS)

    def spell(self, kind, numbers):
        prefix, random = self.prefix * (kind in ("text", "loose")), self.choices.random
        spellings = (list_spellings(kind, n, prefix) for n in numbers)
        return [texts[int(random() * len(texts))] for texts in spellings]

    def make(self, letter, key, keys, file_format=None):
        """A row for each of the numbers `keys`. It has a second key k2, an as-of value t, a
        number v and a range from lo to hi, each behind the letter, and a text s."""
        choices, count = self.choices, len(keys)
        file_format = file_format or choices.pick(letter + "_format", *FORMATS)
        if count == 0 and file_format == "jsonl":
            file_format = "csv"

        def draw(options):
            return choices.choices(options, k=count)

        lows, widths = draw(range(self.span)), draw(range(-1, choices.choice([2, 30, self.span])))
        columns = {
            letter + "id": [f"{letter}{i}" for i in range(count)],
            key: self.spell(self.key_type, keys),
            letter + "k2": draw("xy"),
            letter + "t": self.spell(self.asof_type, draw(range(self.span))),
            letter + "v": self.spell("number", draw(range(self.span))),
            letter + "lo": self.spell("number", lows),
            letter + "hi": self.spell("number", map(sum, zip(lows, widths, strict=True))),
            "s": draw([text * n for text in self.texts for n in (1, 1, 9)]),
        }
        for cells in list(columns.values())[1:]:
            for i in choices.sample(range(count), int(count * self.null_share)):
                cells[i] = "" if file_format == "csv" else None
        if count and choices.chance(letter + "_wide_cells", 0.1):
            for i in choices.choices(range(count), k=3):
                text = choices.choice(self.texts) + "w"
                columns["s"][i] = text * (choices.randrange(100_000, 300_000) // len(text.encode()))
        if count < 1000 and choices.chance(letter + "_many_columns", 0.1):
            columns |= {f"{letter}p{i}": draw(self.texts) for i in range(70)}
        rows = [
            dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)
        ]
        return Table(letter, key, file_format, list(columns), rows)

    def list_key_flags(self, count):
        if self.key_type == "loose":
            return ["--trim", "--ignore-case"]
        return ["--key-type", ",".join([self.key_type, "text"][:count])]

    def list_keys(self, table, count, empty_keys="auto"):
        """Each row's key of `count` columns, as a tuple of values."""
        skips_empty = empty_keys == "skip" or (empty_keys == "auto" and table.is_csv)
        values, second = VALUES[self.key_type], table.letter + "k2"
        keys = [(values.get(row[table.key]), row[second])[:count] for row in table.rows]
        if skips_empty:
            keys = [
                tuple(None if p == "" else p for p in key) if "" in key else key for key in keys
            ]
        return keys


def add_late_column(choices, table):
    """A JSON field that only some of the last rows have."""
    name = table.letter + "late"
    table.names.append(name)
    for row in choices.choices(table.rows[len(table.rows) * 9 // 10 :], k=20):
        row[name] = "at last"


def pick_late_places(choices, table):
    """Three rows of the second half, in order."""
    return sorted(choices.sample(range(len(table.rows) // 2, len(table.rows)), 3))
