"""The memory of a lookup on an endless pipe, and the delay that a row suffers."""

import os
import re
import statistics
import subprocess
import threading
import time
from collections.abc import Iterator
from pathlib import Path

HEADER = ["job", "memory after a tenth", "after all rows", "median delay", "99th percentile"]
HEADER += ["`cat`: median", "99th percentile"]
ROWS = 10_000_000
KEYS = 100_000
TIMED_ROWS = 2_000
ROWS_PER_WRITE = 1_000
JOBS: dict[str, list[str]] = {
    "hash join": [],
    "hash join, `--bad-rows skip`": ["--bad-rows=skip"],
    "merge, `--match first`": ["--sorted", "--match=first"],
    "merge, `--validate many-to-one`": ["--sorted", "--validate=many-to-one"],
}


def make_row(key: int) -> bytes:
    return b"K%06d,2025-01-31T12:00:00,19.90\n" % key


def start(command: list[str]) -> subprocess.Popen[bytes]:
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    send(process, b"key,time,total\n" + make_row(0))
    receive(process, 2)
    return process


def send(process: subprocess.Popen[bytes], rows: bytes) -> None:
    assert process.stdin is not None
    process.stdin.write(rows)
    process.stdin.flush()


def receive(process: subprocess.Popen[bytes], n_rows: int) -> None:
    assert process.stdout is not None
    while n_rows > 0 and (text := os.read(process.stdout.fileno(), 1 << 16)):
        n_rows -= text.count(b"\n")
    if n_rows != 0:
        raise SystemExit(f"{process.args!r} gave another number of rows than were sent")


def finish(process: subprocess.Popen[bytes]) -> None:
    if process.communicate()[0] or process.returncode != 0:
        raise SystemExit(f"{process.args!r} failed, or gave rows that were not sent")


def pass_rows(process: subprocess.Popen[bytes], rows: range, n_all: int) -> float:
    """The peak memory in MiB, once all these rows have come out again."""

    def feed() -> None:
        for first in rows[::ROWS_PER_WRITE]:
            numbers = range(first, min(first + ROWS_PER_WRITE, rows.stop))
            send(process, b"".join(make_row(number * KEYS // n_all) for number in numbers))

    feeder = threading.Thread(target=feed)
    feeder.start()
    receive(process, len(rows))
    feeder.join()
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1024


def measure_memory(command: list[str], n_rows: int) -> list[str]:
    process = start(command)
    parts = (range(n_rows // 10), range(n_rows // 10, n_rows))
    peaks = [pass_rows(process, part, n_rows) for part in parts]
    finish(process)
    return [f"{peak:.1f} MiB" for peak in peaks]


def measure_delays(command: list[str]) -> Iterator[str]:
    delays: dict[subprocess.Popen[bytes], list[float]] = {start(command): [], start(["cat"]): []}
    for key in range(TIMED_ROWS):
        for process, seconds in delays.items():
            time.sleep(0.0005)  # so that the row finds every thread asleep
            began = time.perf_counter()
            send(process, make_row(key))
            receive(process, 1)
            seconds.append(time.perf_counter() - began)
    for process, seconds in delays.items():
        finish(process)
        percentiles = statistics.quantiles(seconds, n=100)
        yield from (f"{percentiles[rank - 1] * 1e6:,.0f} µs" for rank in (50, 99))


def measure_live(folder: Path, n_rows: int) -> Iterator[list[str]]:
    folder.mkdir(parents=True, exist_ok=True)
    lookup = folder / "lookup.csv"
    lookup.write_text("key,name\n" + "".join(f"K{key:06},Name {key}\n" for key in range(KEYS)))
    for title, flags in JOBS.items():
        command = ["rowjoin", "-", str(lookup), "--on=key", "--quiet", *flags]
        yield [title, *measure_memory(command, n_rows), *measure_delays(command)]
