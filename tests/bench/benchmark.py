"""Compares rowjoin with its peers. Start it with tests/bench/run."""

import argparse
import os
import re
import shlex
import subprocess
from collections.abc import Sequence
from pathlib import Path

import comparing
import frames
import growth
import live
import parquet
import partners
import report
import threads
import workbook
from commands import MAIN_WORKLOADS, OTHER_SHAPES, PEERS, Workload, rowjoin
from exports import Exports
from measure import Timing, check_same_rows, time_in_turn

PROJECT = Path(__file__).resolve().parents[2]
PAGE = PROJECT / "docs/performance.md"
PEER_PROGRAMS = PROJECT / ".cache/peers/bin"
CUSTOMERS = 1_000_000
PARTS = ["main", "partners", "diff", "parquet", "workbook", "frames"]
PARTS += ["shapes", "growth", "live", "python"]


def time_job(
    title: str, paths: Sequence[Path | str], commands: dict[str, str], rounds: int
) -> dict[str, Timing]:
    first = Path(paths[0])
    check_same_rows(commands, first.suffix == ".jsonl", PEER_PROGRAMS / "duckdb", first.parent)
    os.sync()

    timings = time_in_turn({**commands, "cat": shlex.join(["cat", *map(str, paths)])}, rounds)
    print(" | ".join(report.compare(title, timings)), flush=True)
    return timings


def compare(workloads: list[Workload], exports: Exports, rounds: int) -> report.Results:
    results = {}
    for work in workloads:
        paths = exports.get(work.shape)
        commands = {"rowjoin": rowjoin(work, paths)}
        for name, make_command in PEERS.items():
            if command := make_command(work, paths, PEER_PROGRAMS):
                commands[name] = command
        results[work.title] = time_job(work.title, paths, commands, rounds)
    return results


def describe_machine() -> str:
    def ask(*command: str | Path) -> str:
        output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        return str(re.findall(r"\d+(?:\.\d+)+", output)[0])

    processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    polars = ask(PEER_PROGRAMS / "python", "-c", "import polars; print(polars.__version__)")
    return (
        f"Measured on {os.cpu_count()} cores of {(processor or ['an unnamed processor'])[0]},"
        f" with DuckDB {ask(PEER_PROGRAMS / 'duckdb', '--version')}, Polars {polars}"
        f" and GNU coreutils {ask('join', '--version')}.\n"
    )


def measure(part: str, folder: Path, rounds: int) -> str:
    full, tenth = Exports(folder, CUSTOMERS), Exports(folder, CUSTOMERS // 10)
    match part:
        case "main":
            results = compare(MAIN_WORKLOADS, full, rounds)
            PAGE.with_suffix(".svg").write_text(report.chart(results))
            header = ["workload", "time on 1 thread", "busiest of 8", "memory with 8"]
            header += [f"CPU: {name}" for name in ("rowjoin", *PEERS)]
            by_work = {work: results[work.title] for work in MAIN_WORKLOADS}
            shares = report.table(header, threads.measure_threads(by_work, full, rounds))
            report.replace_section(PAGE, "threads", shares)
            print(shares)
            return report.comparison(results) + "\n" + describe_machine()
        case "partners":
            jobs = partners.list_jobs(folder / "partners", PEER_PROGRAMS)
            return report.comparison({job[0]: time_job(*job, rounds) for job in jobs})
        case "diff":
            return report.table(
                comparing.HEADER, comparing.measure_comparing(full, PEER_PROGRAMS, rounds)
            )
        case "parquet":
            joins = parquet.list_jobs(full, PEER_PROGRAMS)
            return report.comparison({job[0]: time_job(*job, rounds) for job in joins})
        case "shapes":
            return report.comparison(compare(OTHER_SHAPES, Exports(folder, CUSTOMERS // 4), rounds))
        case "growth":
            header = ["job", "a tenth of the input", "all of it", "time"]
            return report.table(header, growth.measure_growth(full, tenth, rounds))
        case "live":
            return report.table(live.HEADER, live.measure_live(folder / "live", live.ROWS))
        case "workbook":
            return report.table(workbook.HEADER, [workbook.measure_reading(folder, rounds)])
        case "frames":
            header = ["result", "rows", "to_polars()", "Polars reading it as CSV", "ratio"]
            return report.table(header, frames.measure_frames(full, rounds))
        case _:
            header = ["job", "rows", "rows a second", "against", "its rows a second", "ratio"]
            return report.table(header, growth.measure_python(tenth))


def main() -> None:
    parser = argparse.ArgumentParser(prog="tests/bench/run", description=__doc__)
    parser.add_argument("--only", action="append", choices=PARTS, help="one part of the page")
    parser.add_argument("--rounds", type=int, default=3, help="runs of each command")
    parser.add_argument("--data", type=Path, default=PROJECT / ".cache/exports", help="3 GB")
    arguments = parser.parse_args()

    for part in arguments.only or PARTS:
        text = measure(part, arguments.data.resolve(), arguments.rounds)
        report.replace_section(PAGE, part, text)
        print(text)


if __name__ == "__main__":
    main()
