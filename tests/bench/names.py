"""Matching made-up names and addresses: the data, and the times of rowjoin and its peers."""

import csv
import random
import shlex
import statistics
import string
import subprocess
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from measure import time_in_turn

HEADER = ["rows a side", "against the faster peer", "rowjoin", "scikit-learn", "RapidFuzz"]
PYTHON = Path(__file__).parents[2] / ".cache/name-peers/bin/python"
PEER_SHARE = 20  # the peers match one in so many left rows


def read_column(path: Path, name: str) -> list[str]:
    with path.open(encoding="utf-8", newline="") as file:
        return [row[name].lower() for row in csv.DictReader(file) if row[name]]


def mistype(text: str, chance: random.Random) -> str:
    words = text.split()
    if chance.random() < 0.2:
        words[:2] = words[1], words[0]
    if chance.random() < 0.2:
        del words[chance.randrange(len(words))]
    text = " ".join(words)
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(text))
        typed = chance.choice(["", chance.choice(string.ascii_lowercase)])
        text = text[:at] + typed + text[at + chance.randint(0, 1) :]
    return text


def write_rows(path: Path, rows: Iterable[Iterable[object]]) -> None:
    partial = path.with_suffix(".partial")
    with partial.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)
    partial.rename(path)


def get_names(folder: Path, sets: Path, n_rows: int) -> list[str]:
    """Four in five left rows are a right row with typing errors. Words keep their frequencies."""
    left_path, right_path = (folder / f"{side}-{n_rows}.csv" for side in ("left", "right"))
    if not left_path.exists():
        chance = random.Random(1)
        given, family, streets, towns = (
            read_column(sets / "febrl/right.csv", name)
            for name in ("given_name", "surname", "address_1", "suburb")
        )
        family += read_column(sets.parent / "ourairports/navaids.csv", "name")
        parts = [given, family, [str(n) for n in range(1, 300)], streets, towns]

        def make_person() -> str:
            return " ".join(map(chance.choice, parts))

        right = [make_person() for _ in range(n_rows)]
        left = [
            (str(n), mistype(name, chance)) if chance.random() < 0.8 else ("", make_person())
            for n, name in enumerate(right)
        ]
        chance.shuffle(left)
        folder.mkdir(parents=True, exist_ok=True)
        write_rows(right_path, [("id", "name"), *enumerate(right)])
        write_rows(left_path, [("partner", "name"), *left])
    return [str(left_path), str(right_path)]


def check_pairs(name: str, n_correct: int, n_left_rows: int) -> None:
    if n_correct < 0.7 * n_left_rows:
        raise SystemExit(f"{name} finds the true partner of {n_correct} in {n_left_rows} rows")


def estimate_peer(name: str, paths: list[str], n_rows: int) -> float:
    """The seconds for all left rows: only the search is scaled up."""
    n_searched = n_rows // PEER_SHARE
    command = [str(PYTHON), str(Path(__file__).with_name("name_peers.py")), name, *paths]
    start = time.perf_counter()
    searching, n_correct = subprocess.check_output([*command, str(n_searched)]).split()
    seconds = time.perf_counter() - start
    check_pairs(name, int(n_correct), n_searched)
    return seconds + float(searching) * (n_rows / n_searched - 1)


def measure_names(folder: Path, sets: Path, largest: int, rounds: int) -> Iterator[list[str]]:
    for n_rows in largest // 10, largest:
        paths = get_names(folder, sets, n_rows)
        command = ["rowjoin", *paths, "--quiet", "--similar=name"]
        pairs = csv.DictReader(subprocess.check_output(command, encoding="utf-8").splitlines())
        check_pairs("rowjoin", sum(pair["partner"] == pair["id"] for pair in pairs), n_rows)
        ours = time_in_turn({"rowjoin": shlex.join(command)}, rounds)["rowjoin"]

        ratio, peers = "–", ["–", "–"]
        if n_rows < largest:
            seconds = [
                statistics.median(estimate_peer(name, paths, n_rows) for _ in range(rounds))
                for name in HEADER[-2:]
            ]
            ratio = f"**{min(seconds) / ours.seconds:.0f}×**"
            peers = [f"{each:.0f} s" for each in seconds]
        yield [f"{n_rows:,}", ratio, f"{ours.seconds:.2f} s, {ours.peak_mib:.0f} MiB", *peers]
