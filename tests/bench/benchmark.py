"""Compares rowjoin with its peers. Start it with tests/bench/run."""

import argparse
import os
import re
import shlex
import subprocess
from collections.abc import Sequence
from pathlib import Path

import accuracy
import comparing
import demanding
import frames
import growth
import keeping
import live
import names
import parquet
import partners
import payments
import report
import sources
import threads
import workbook
from commands import MAIN_WORKLOADS, OTHER_SHAPES, PEERS, Workload, rowjoin
from exports import Exports
from measure import Timing, check_same_rows, time_in_turn

PROJECT = Path(__file__).resolve().parents[2]
PAGE = PROJECT / "docs/performance.md"
PEER_PROGRAMS = PROJECT / ".cache/peers/bin"
# The parts that read the sets in matching/, and their pages.
MATCHING_PAGES = {
    "accuracy": PROJECT / "docs/matching.md",
    "names": PAGE,
    "payments": PROJECT / "docs/partners.md",
}
CUSTOMERS = 1_000_000
PARTS = ["main", "partners", "diff", "demanding", "tenfold", "parquet", "workbook", "frames"]
PARTS += ["keeping", "shapes", "growth", "live", "python", "accuracy", "names", "payments"]
PARTS += ["sources"]


def time_job(
    title: str,
    paths: Sequence[Path | str],
    commands: dict[str, str],
    rounds: int,
    amounts: Sequence[str] = (),
) -> dict[str, Timing]:
    first, duckdb = Path(paths[0]), PEER_PROGRAMS / "duckdb"
    check_same_rows(commands, first.suffix == ".jsonl", duckdb, first.parent, amounts)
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


def tabulate_threads(
    commands: dict[str, str], results: report.Results, peers: list[str], rounds: int
) -> str:
    rows = threads.measure_threads(commands, results, peers, rounds)
    return report.table(threads.list_header(peers), rows)


def measure_main(exports: Exports, rounds: int) -> dict[str, str]:
    results = compare(MAIN_WORKLOADS, exports, rounds)
    commands = {work.title: rowjoin(work, exports.get(work.shape)) for work in MAIN_WORKLOADS}
    return {
        "chart": report.chart(results),
        "main": report.comparison(results) + "\n" + describe_machine(),
        "threads": tabulate_threads(commands, results, list(PEERS), rounds),
    }


def measure_demanding(exports: Exports, rounds: int) -> dict[str, str]:
    results, commands, peers = {}, {}, ["DuckDB", "Polars"]
    for job in demanding.list_jobs(exports, PEER_PROGRAMS):
        results[job.title] = time_job(job.title, job.paths, job.commands, rounds, job.amounts)
        commands[job.title] = job.commands["rowjoin"]
    return {
        "demanding": report.comparison(results, peers),
        "demanding-threads": tabulate_threads(commands, results, peers, rounds),
    }


def measure_table(part: str, folder: Path, size: int, rounds: int) -> str:
    full, tenth = Exports(folder, size), Exports(folder, size // 10)
    match part:
        case "tenfold":
            return report.table(demanding.TENFOLD_HEADER, [demanding.measure_tenfold(full, rounds)])
        case "partners":
            jobs = partners.list_jobs(folder / "partners", PEER_PROGRAMS)
            return report.comparison({job[0]: time_job(*job, rounds) for job in jobs})
        case "diff":
            return report.table(
                comparing.HEADER, comparing.measure_comparing(full, PEER_PROGRAMS, rounds)
            )
        case "keeping":
            results = {
                job.title: time_job(job.title, job.paths, job.commands, rounds, job.amounts)
                for job in keeping.list_jobs(full, PEER_PROGRAMS)
            }
            return report.comparison(results, ["DuckDB", "Polars"])
        case "parquet":
            joins = parquet.list_jobs(full, PEER_PROGRAMS)
            results = {job[0]: time_job(*job, rounds) for job in joins}
            return report.comparison(results, ["DuckDB", "Polars"])
        case "sources":
            rows = sources.measure_sources(full, PEER_PROGRAMS, rounds)
            return report.table(sources.HEADER, rows)
        case "shapes":
            return report.comparison(compare(OTHER_SHAPES, Exports(folder, size // 4), rounds))
        case "growth":
            header = ["job", "a tenth of the input", "all of it", "time"]
            return report.table(header, growth.measure_growth(full, tenth, rounds))
        case "accuracy":
            return report.table(accuracy.HEADER, accuracy.measure_accuracy(accuracy.find_sets()))
        case "names":
            times = names.measure_names(folder / "names", accuracy.find_sets(), size, rounds)
            return report.table(names.HEADER, times)
        case "payments":
            rows = payments.measure_payments(accuracy.find_sets() / "transactions")
            return report.table(payments.HEADER, rows)
        case "live":
            return report.table(live.HEADER, live.measure_live(folder / "live", live.ROWS))
        case "workbook":
            return report.table(workbook.HEADER, [workbook.measure_reading(folder, rounds)])
        case "frames":
            return report.table(frames.HEADER, frames.measure_frames(full, rounds))
        case _:
            header = ["job", "rows", "rows a second", "against", "its rows a second", "ratio"]
            return report.table(header, growth.measure_python(tenth))


def measure(part: str, folder: Path, size: int, rounds: int) -> dict[str, str]:
    """The texts of the part's sections, by name."""
    if part == "main":
        return measure_main(Exports(folder, size), rounds)
    if part == "demanding":
        return measure_demanding(Exports(folder, size), rounds)
    return {part: measure_table(part, folder, size, rounds)}


def publish(name: str, text: str) -> None:
    if name == "chart":
        PAGE.with_suffix(".svg").write_text(text)
    else:
        report.replace_section(MATCHING_PAGES.get(name, PAGE), name, text)


def main() -> None:
    parser = argparse.ArgumentParser(prog="tests/bench/run", description=__doc__)
    parser.add_argument("--only", action="append", choices=PARTS, help="one part of the page")
    parser.add_argument("--rounds", type=int, default=3, help="runs of each command")
    parser.add_argument("--data", type=Path, default=PROJECT / ".cache/exports", help="7 GB")
    parser.add_argument(
        "--customers", type=int, default=CUSTOMERS, help="with another number, the page stays"
    )
    arguments = parser.parse_args()

    for part in arguments.only or PARTS:
        if part in MATCHING_PAGES and not accuracy.find_sets().is_dir():
            print(f"Skipped {part}: ROWJOIN_TEST_DATA names no folder that holds matching/.")
            continue
        sections = measure(part, arguments.data.resolve(), arguments.customers, arguments.rounds)
        for name, text in sections.items():
            if arguments.customers == CUSTOMERS:
                publish(name, text)
            if name != "chart":
                print(text)


if __name__ == "__main__":
    main()
