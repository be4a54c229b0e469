"""How often `--similar` is right with its default settings, on labelled sets."""

import csv
import io
import os
import random
import subprocess
import tempfile
from pathlib import Path
from statistics import fmean

HEADER = ["set", "precision", "recall", "F1"]
TITLES = {
    "autofj": "Auto-FuzzyJoin: names of things",
    "abt-buy": "Abt-Buy: products",
    "febrl": "Febrl: people, in five columns",
}

Figures = tuple[float, ...]


def find_sets() -> Path:
    return Path(os.environ.get("ROWJOIN_TEST_DATA", "/nonexistent")) / "matching"


def read(path: Path) -> list[list[str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def match(left: Path, right: list[list[str]], truth: set[tuple[str, str]]) -> Figures:
    """Precision, recall and F1. A left row with several true partners needs only one."""
    with tempfile.NamedTemporaryFile("w", suffix=".csv", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(right)
        file.flush()
        command = ["rowjoin", str(left), file.name, "--quiet", "--similar", ",".join(right[0][1:])]
        output = subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", check=True)
    pairs = [(row["id"], row["id_right"]) for row in csv.DictReader(io.StringIO(output.stdout))]
    n_correct, n_wanted = len(truth.intersection(pairs)), len({left_id for left_id, _ in truth})
    return (
        n_correct / max(len(pairs), 1),
        n_correct / n_wanted,
        2 * n_correct / (len(pairs) + n_wanted),
    )


def average(figures: list[Figures]) -> Figures:
    return tuple(map(fmean, zip(*figures, strict=True)))


def measure_task(task: Path) -> Figures:
    """Once whole, and once with half of the true partners removed from the right."""
    header, *right = read(task / "right.csv")
    truth = {(left_id, right_id) for left_id, right_id in read(task / "truth.csv")[1:]}
    partners = sorted({right_id for _, right_id in truth})
    half = set(random.Random(1).sample(partners, len(partners) // 2))
    return average(
        [
            match(
                task / "left.csv",
                [header, *(row for row in right if row[0] not in removed)],
                {pair for pair in truth if pair[1] not in removed},
            )
            for removed in (set[str](), half)
        ]
    )


def measure_accuracy(folder: Path) -> list[list[str]]:
    """A task is a folder with left.csv, right.csv and truth.csv, and a set has one or more."""
    results = {}
    for name, title in TITLES.items():
        tasks = sorted(path.parent for path in (folder / name).glob("**/truth.csv"))
        results[title] = average([measure_task(task) for task in tasks])
    results["average"] = average(list(results.values()))
    return [[title, *(f"{figure:.3f}" for figure in row)] for title, row in results.items()]
