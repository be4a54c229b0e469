"""Times whole processes, and checks that they give the same rows."""

import filecmp
import resource
import shlex
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Timing:
    seconds: float  # the median
    peak_mib: float  # of the largest process
    cpu_seconds: float  # the median


def count_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_once(command: str) -> Timing:
    with tempfile.NamedTemporaryFile("r") as usage:
        timed = ["/usr/bin/time", "-f", "%M", "-o", usage.name, "bash", "-c", command]
        cpu_start, start = count_cpu_seconds(), time.perf_counter()
        subprocess.run(timed, stdout=subprocess.DEVNULL, check=True)
        seconds = time.perf_counter() - start
        return Timing(seconds, int(usage.read()) / 1024, count_cpu_seconds() - cpu_start)


def time_in_turn(commands: dict[str, str], rounds: int) -> dict[str, Timing]:
    runs = [{name: run_once(command) for name, command in commands.items()} for _ in range(rounds)]
    return {
        name: Timing(
            statistics.median(run[name].seconds for run in runs),
            max(run[name].peak_mib for run in runs),
            statistics.median(run[name].cpu_seconds for run in runs),
        )
        for name in commands
    }


def fingerprint(path: Path, is_json: bool, duckdb: Path, amounts: Sequence[str]) -> str:
    """The same for the same rows, whatever their order, their columns' order, the quoting and
    the trailing zeros in the columns ``amounts``."""
    rows = f"read_ndjson('{path}')" if is_json else f"read_csv('{path}', all_varchar=true)"
    with path.open("rb") as file:
        if file.read(4) == b"PAR1":
            rows = f"read_parquet('{path}')"

    def ask(query: str) -> str:
        command = [str(duckdb), "-list", "-noheader", "-c", query]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()

    columns = sorted(ask(f"SELECT column_name FROM (DESCRIBE FROM {rows})").split())
    cells = (f"{name}::DECIMAL(38, 20)" if name in amounts else name for name in columns)
    count, total = ask(f"SELECT count(*), sum(hash({', '.join(cells)})) FROM {rows}").split("|")
    if count == "0":
        raise SystemExit("a join gave no rows")
    return f"{columns} {count} {total}"


def check_same_rows(
    commands: dict[str, str], is_json: bool, duckdb: Path, folder: Path, amounts: Sequence[str] = ()
) -> None:
    """Also warms the files. Exits if a peer's rows differ from those of rowjoin."""
    with tempfile.TemporaryDirectory(dir=folder) as scratch:

        def produce(name: str, file: str) -> Path:
            output = Path(scratch, file)
            command = f"set -o pipefail; {commands[name]} | cat > {shlex.quote(str(output))}"
            subprocess.run(["bash", "-c", command], check=True)
            return output

        ours = produce("rowjoin", "ours")
        expected = fingerprint(ours, is_json, duckdb, amounts)
        for name in commands.keys() - {"rowjoin"}:
            theirs = produce(name, "theirs")
            is_identical = filecmp.cmp(ours, theirs, shallow=False)
            if not is_identical and fingerprint(theirs, is_json, duckdb, amounts) != expected:
                raise SystemExit(f"{name} gives other rows than rowjoin: {commands[name]}")
