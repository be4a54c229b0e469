"""A join's result into Polars, against Polars reading the same rows from a CSV file.

Run as a program, in the Python that has Polars, it times both and prints the table's rows.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from exports import Exports

PYTHON = Path(__file__).resolve().parents[1] / "support/frames-python"
# The types of the orders' and the customers' columns.
RESULTS = {
    "all text": (None, None),
    "with numbers and dates": (
        "text,integer,date,text,integer,float,text",
        "text,text,text,text,text,date",
    ),
}


def measure_frames(exports: Exports, rounds: int) -> list[list[str]]:
    command = [str(each) for each in (PYTHON, __file__, *exports.get("plain"), rounds)]
    return list(json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout))


def time_call(call: Callable[[], object]) -> tuple[float, float]:
    """Its seconds and its CPU seconds, without those for freeing what it gives."""
    start, cpu_start = time.perf_counter(), time.process_time()
    _frame = call()
    return time.perf_counter() - start, time.process_time() - cpu_start


def compare(title: str, paths: list[str], rounds: int, folder: str) -> list[str]:
    import polars  # type: ignore[import]
    import rowjoin

    with rowjoin.connect(temp_dir=folder) as db:
        orders, customers = (
            db.read(path, **({"column_types": types} if types else {}))
            for path, types in zip(paths, RESULTS[title], strict=True)
        )
        result = orders.merge(customers, on="customer_id", overlap="suffix")
        result.write(path := Path(folder, "result.csv"))
        frame = result.to_polars()
        schema, n_rows = frame.schema, len(frame)
        if not frame.equals(polars.read_csv(path, schema=schema)):
            raise SystemExit(f"{title}: Polars reads other rows than rowjoin gives")
        del frame
        calls = (result.to_polars, lambda: polars.read_csv(path, schema=schema))
        runs = [[time_call(call) for call in calls] for _ in range(rounds)]

    ours, theirs = (
        [statistics.median(values) for values in zip(*timings, strict=True)]
        for timings in zip(*runs, strict=True)
    )
    shown = [f"{seconds:.2f} s, CPU {cpu:.2f} s" for seconds, cpu in (ours, theirs)]
    return [title, f"{n_rows:,}", *shown, f"{theirs[0] / ours[0]:.1f}×"]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(dir=Path(sys.argv[1]).parent) as scratch:
        json.dump(
            [compare(t, sys.argv[1:3], int(sys.argv[3]), scratch) for t in RESULTS], sys.stdout
        )
