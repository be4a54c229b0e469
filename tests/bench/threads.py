"""How the work is shared between threads, which bounds the gain from more cores."""

import contextlib
import shlex
import statistics
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from commands import PEERS, Workload, rowjoin
from exports import Exports
from measure import Timing, count_cpu_seconds, time_in_turn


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
    results: dict[Workload, dict[str, Timing]], exports: Exports, rounds: int
) -> Iterator[list[str]]:
    for work, timings in results.items():
        one, eight = (rowjoin(work, exports.get(work.shape), "--threads", n) for n in "18")
        alone, shared = time_in_turn({"one": one, "eight": eight}, rounds).values()
        share = statistics.median(measure_busiest_share(eight) for _ in range(rounds))
        peers = [f"{timings[name].cpu_seconds:.2f} s" if name in timings else "–" for name in PEERS]
        yield [
            work.title,
            f"{alone.seconds:.3f} s",
            f"{share:.0%}",
            f"{shared.peak_mib:.0f} MiB",
            f"{timings['rowjoin'].cpu_seconds:.2f} s",
            *peers,
        ]
