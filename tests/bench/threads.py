"""How the work is shared between threads, which bounds the gain from more cores."""

import contextlib
import shlex
import statistics
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from measure import Timing, count_cpu_seconds, time_in_turn


def list_header(peers: list[str]) -> list[str]:
    header = ["workload", "time on 1 thread", "busiest of 8", "memory with 8"]
    return header + [f"CPU: {name}" for name in ("rowjoin", *peers)]


def measure_busiest_share(command: str) -> float:
    """A thread's time is gone with the thread, so it is read while the command runs."""
    start = count_cpu_seconds()
    nanoseconds = {}
    with subprocess.Popen(shlex.split(command), stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with contextlib.suppress(OSError):
                for thread in Path(f"/proc/{process.pid}/task").iterdir():
                    nanoseconds[thread] = int((thread / "schedstat").read_text().split()[0])
            time.sleep(0.002)
    if process.returncode != 0:
        raise SystemExit(f"{command} failed")
    return max(nanoseconds.values()) / 1e9 / (count_cpu_seconds() - start)


def measure_threads(
    commands: dict[str, str], results: dict[str, dict[str, Timing]], peers: list[str], rounds: int
) -> Iterator[list[str]]:
    """Both dicts are by title: rowjoin's command, and each program's timing."""
    for title, timings in results.items():
        one, eight = (f"{commands[title]} --threads {n}" for n in (1, 8))
        alone, shared = time_in_turn({"one": one, "eight": eight}, rounds).values()
        share = statistics.median(measure_busiest_share(eight) for _ in range(rounds))
        others = [f"{timings[n].cpu_seconds:.2f} s" if n in timings else "–" for n in peers]
        yield [
            title,
            f"{alone.seconds:.3f} s",
            f"{share:.0%}",
            f"{shared.peak_mib:.0f} MiB",
            f"{timings['rowjoin'].cpu_seconds:.2f} s",
            *others,
        ]
