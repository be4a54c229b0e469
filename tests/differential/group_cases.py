"""Checks rowgroup against a model, at several demands and memory limits.

group_cases.py FIRST LAST runs those seeds in the current folder, on GST_ROW_THREADS threads.
"""

import json
import random
import sys
from dataclasses import dataclass, field
from pathlib import Path

import gi

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

TOTALS = "count(*) as n, sum(v) as total"
Row = dict[str, str]


@dataclass
class Case:
    rows: list[Row]
    keys: list[str]  # none for whole rows
    settings: dict[str, str]
    is_json: bool
    has_view: bool
    bad_row: int | None = None


@dataclass
class Outcome:
    kept: list[Row]
    dropped: list[Row] = field(default_factory=list)
    error: str | None = None


def find_key(case: Case, row: Row) -> tuple:
    """With None for a blank."""
    cells = [row.get(name) or None for name in case.keys or "kjv"]
    if "key-type" in case.settings:
        return tuple(cell and float(cell) for cell in cells)
    return tuple(
        cell and cell.lower() if "ignore-case" in case.settings else cell for cell in cells
    )


def sort_rows(case: Case, by_value: bool) -> None:
    def order(row: Row) -> list:
        cells = find_key(case, row)
        return [(0,) if c is None else (1, float(c) if by_value else c) for c in cells]

    case.rows.sort(key=order)


def make_case(seed: int) -> Case:
    """Every eighth has several pieces."""
    rng = random.Random(seed)
    n_rows = 5000 if seed % 8 == 0 else rng.choice([0, 1, 30, 300, 300])
    n_keys = max(1, n_rows // rng.choice([1, 3, 40]))
    kind = rng.choice(["first", "last", "latest", "latest", "whole", "totals", "totals"])
    keys = [] if kind == "whole" else rng.choice([["k"], ["k"], ["j", "k"]])
    prefixes = rng.choice([[""], [""], ["k", "K", "a key that is longer than its head "]])
    settings = {"ignore-case": "true"} if rng.random() < 0.3 else {}
    if keys and prefixes == [""] and rng.random() < 0.4:
        settings["key-type"] = "number"

    def or_blank(cell: object) -> str:
        return "" if rng.random() < 0.1 else str(cell)

    rows = [
        {
            "k": or_blank(f"{rng.choice(prefixes)}{rng.randrange(n_keys)}"),
            "j": or_blank(rng.randrange(2)),
            "v": or_blank(rng.randrange(2 if kind == "whole" else 12)),
        }
        | ({"id": f"{n:060}"} if keys else {})
        for n in range(n_rows)
    ]
    rows = [row for row in rows if any(row.values())]  # a reader of CSV skips the others
    case = Case(rows, keys, settings, rng.random() < 0.3 and n_rows > 1, rng.random() < 0.4)
    if kind == "totals":
        settings |= {"group-by": ",".join(keys), "select": f"{','.join(keys)}, {TOTALS}"}
    elif keys:
        settings |= {"on": ",".join(keys), "null-keys": rng.choice(["skip", "match"])}
    if kind in ("last", "latest", "whole"):
        settings["keep"] = "last" if kind == "last" else rng.choice(["first", "last"])
    if kind == "latest":
        settings["latest"] = "v"
    if rng.random() < 0.4 and not (case.is_json and not keys):
        settings["sorted"] = "true"
        sort_rows(case, prefixes == [""] and ("key-type" in settings or rng.random() < 0.5))
        for row in rows:
            if settings.get("null-keys") == "skip" and rng.random() < 0.1:
                row["k"] = ""
    elif kind == "latest" and rows and rng.random() < 0.4:
        rows[-1]["v"] = "7b"
    if "key-type" in settings and rows and rng.random() < 0.4:
        case.bad_row = rng.randrange(len(rows))
        rows[case.bad_row]["k"] = "bad"
    return case


def add_up(case: Case) -> Outcome:
    groups: dict[tuple, list[Row]] = {}
    for row in case.rows:
        groups.setdefault(find_key(case, row), []).append(row)

    def describe(rows: list[Row]) -> Row:
        values = [int(row["v"]) for row in rows if row["v"]]
        totals = {"n": str(len(rows)), "total": str(sum(values)) if values else ""}
        return {name: rows[0][name] for name in case.keys} | totals

    return Outcome([describe(rows) for rows in groups.values()])


def keep_unique(case: Case) -> Outcome:
    read = str if any(row["v"] == "7b" for row in case.rows) else int
    best: dict[object, tuple] = {}
    for n, row in enumerate(case.rows):
        key = find_key(case, row)
        group = n if None in key and case.settings.get("null-keys") == "skip" else key
        value = (1, read(row["v"])) if "latest" in case.settings and row["v"] else (0,)
        rank = (value, n if case.settings.get("keep") == "last" else -n)
        best[group] = max(best.get(group, rank), rank)
    kept = {abs(n) for _, n in best.values()}
    return Outcome(*([row for n, row in enumerate(case.rows) if (n in kept) == k] for k in (1, 0)))


def without_blanks(rows: list[Row]) -> list[Row]:
    return [{name: cell for name, cell in row.items() if cell} for row in rows]


def write_input(case: Case) -> str:
    """JSON leaves out the blanks, so that columns may appear late."""
    if case.is_json:
        Path("in.jsonl").write_text(
            "".join(json.dumps(r) + "\n" for r in without_blanks(case.rows))
        )
        return "in.jsonl"
    names = ["k", "j", "v", *["id"] * bool(case.keys)]
    lines = [names, *(row.values() for row in case.rows)]
    Path("in.csv").write_text("".join(",".join(line) + "\n" for line in lines))
    return "in.csv"


def read_output(name: str) -> list[Row]:
    lines = ",".join(Path(name).read_text().splitlines())
    return without_blanks(json.loads(f"[{lines}]", parse_int=str))


def run(case: Case, path: str, demand: int, limit: str, has_dropped: bool) -> Outcome:
    settings = " ".join(f'{name}="{value}"' for name, value in case.settings.items())
    line = (
        f"rowfilesrc location={path} ! {'rowselect select=* !' * case.has_view}"
        f" rowgroup name=g memory-limit={limit} {settings}"
        f" ! jsonlenc batch-size={demand}"
        # A filesink that is stopped right after an error may drop what it has buffered.
        " ! filesink location=kept async=false buffer-mode=unbuffered"
    )
    if has_dropped:
        line += " g.dropped ! rowfilesink location=dropped.jsonl allow-empty=true"
    pipeline = Gst.parse_launch(line)
    pipeline.set_state(Gst.State.PLAYING)
    wanted = Gst.MessageType.EOS | Gst.MessageType.ERROR
    message = pipeline.get_bus().timed_pop_filtered(60 * Gst.SECOND, wanted)
    pipeline.set_state(Gst.State.NULL)
    if message.type == Gst.MessageType.ERROR:
        return Outcome(read_output("kept"), error=message.parse_error()[0].message)
    outcome = Outcome(read_output("kept"), read_output("dropped.jsonl") if has_dropped else [])
    stats = pipeline.get_by_name("g").get_property("stats")
    assert stats.get_value("rows-read") == len(case.rows)
    assert stats.get_value("rows-out") == len(outcome.kept)
    if "group-by" not in case.settings:
        assert stats.get_value("dropped") == len(case.rows) - len(outcome.kept)
    return outcome


def check(seed: int) -> None:
    case = make_case(seed)
    path, is_unique = write_input(case), "group-by" not in case.settings
    ways = [(4096, "1G", is_unique), (1 if len(case.rows) < 1000 else 700, "1K", is_unique)]
    outcomes = [run(case, path, *way) for way in [*ways, (7, "20K", False)]]
    about = f"seed {seed}: {case.settings}"
    if case.bad_row is not None:
        assert '"bad"' in (outcomes[0].error or ""), about
        if is_unique and case.has_view:
            assert f"row {case.bad_row + 1}," in outcomes[0].error, about
        else:
            assert f"line {case.bad_row + 2 - case.is_json}," in outcomes[0].error, about
        assert all(outcome == outcomes[0] for outcome in outcomes), about
        return
    expected = keep_unique(case) if is_unique else add_up(case)
    for outcome in outcomes:
        assert outcome.error is None, f"{about}: {outcome.error}"
        assert outcome.kept == without_blanks(expected.kept), about
    for outcome in outcomes[:2]:
        assert outcome.dropped == without_blanks(expected.dropped), about


if __name__ == "__main__":
    Gst.init([])
    for each in range(int(sys.argv[1]), int(sys.argv[2]) + 1):
        check(each)
