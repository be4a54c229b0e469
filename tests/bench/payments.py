"""How well --match once pairs made-up payments as two banks saw them. The data is
`transactions` of github.com/moj-analytical-services/splink_datasets (Ministry of Justice, MIT
licence), as left.parquet and right.parquet. Equal values of ground_truth mark a true pair."""

import json
import subprocess
import tempfile
from pathlib import Path

HEADER = ["flags", "pairs", "correct", "partners used twice"]
NEAREST = "--on amount --asof transaction_date --direction nearest --tolerance 3d"
FORWARD = "--on amount --asof transaction_date --direction forward"


def measure_pairing(paths: list[str], flags: str) -> list[str]:
    select = "left.ground_truth as one, right.ground_truth as other"
    command = ["rowjoin", *paths, *flags.split(), "--quiet", "--select", select]
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.json")
        lines = subprocess.check_output([*command, "--report", report], text=True).split()[1:]
        reused = json.loads(report.read_text()).get("right-reused", 0)
    correct = sum(len(set(line.split(","))) == 1 for line in lines)
    shown = flags.removeprefix("--on amount --asof transaction_date ")
    return [f"`{shown}`", f"{len(lines):,}", f"{correct / len(lines):.1%}", f"{reused:,}"]


def measure_payments(folder: Path) -> list[list[str]]:
    paths = [str(folder / f"{side}.parquet") for side in ("left", "right")]
    ways = [flags + once for flags in (NEAREST, FORWARD) for once in ("", " --match once")]
    return [measure_pairing(paths, flags) for flags in ways]
