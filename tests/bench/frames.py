"""A join's result into Polars, against Polars reading the same rows from a CSV file; and two
pandas frames in, merged and out, against pandas.merge.

Run as a program, in the Python that has Polars, it times them and prints the table's rows.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from exports import Exports

PYTHON = Path(__file__).resolve().parents[1] / "support/frames-python"
MERGED_ROWS = 1_000_000
HEADER = ["workload", "rows", "rowjoin", "the library alone", "ratio"]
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


def race(title: str, n_rows: int, calls: Sequence[Callable[[], object]], rounds: int) -> list[str]:
    """The table's row for our call and theirs."""
    runs = [[time_call(call) for call in calls] for _ in range(rounds)]
    ours, theirs = (
        [statistics.median(values) for values in zip(*timings, strict=True)]
        for timings in zip(*runs, strict=True)
    )
    shown = [f"{seconds:.2f} s, CPU {cpu:.2f} s" for seconds, cpu in (ours, theirs)]
    return [title, f"{n_rows:,}", *shown, f"{theirs[0] / ours[0]:.1f}×"]


def compare_polars(title: str, paths: list[str], rounds: int, folder: str) -> list[str]:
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
        return race(f"`to_polars()` against `read_csv()`, {title}", n_rows, calls, rounds)


def make_frames(strings: str) -> list[Any]:
    """Orders and their customers, each in a random order and with texts of the dtype given."""
    import numpy
    import pandas  # type: ignore[import]

    random = numpy.random.default_rng(1)

    def spell(pattern: str, numbers: Any) -> Any:
        return pandas.Series([pattern.format(each) for each in numbers.tolist()], dtype=strings)

    orders = {
        "customer": spell("C{:08}", random.integers(MERGED_ROWS, size=MERGED_ROWS)),
        "quantity": random.integers(1, 100, size=MERGED_ROWS),
        "total": random.integers(100_000, size=MERGED_ROWS) / 100,
    }
    customers = {
        "customer": spell("C{:08}", random.permutation(MERGED_ROWS)),
        "city": spell("City {}", random.integers(500, size=MERGED_ROWS)),
        "points": random.integers(1_000_000, size=MERGED_ROWS),
    }
    return [pandas.DataFrame(orders), pandas.DataFrame(customers)]


def compare_pandas(strings: str, rounds: int, folder: str) -> list[str]:
    import rowjoin

    orders, customers = make_frames(strings)

    def merge() -> Any:
        with rowjoin.connect(temp_dir=folder) as db:
            left, right = db.upload_df(orders), db.upload_df(customers)
            return left.merge(right, on="customer", overlap="suffix").to_pandas()

    calls: Sequence[Callable[[], Any]] = (merge, lambda: orders.merge(customers, on="customer"))
    ours, theirs = (call().sort_values(list(orders), ignore_index=True) for call in calls)
    if not ours.equals(theirs):
        raise SystemExit(f"{strings}: pandas gives other rows than rowjoin")
    del ours, theirs
    title = f"two frames in, merged on text, and out, against `pandas.merge`, dtype `{strings}`"
    return race(title, MERGED_ROWS, calls, rounds)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(dir=Path(sys.argv[1]).parent) as scratch:
        n_rounds = int(sys.argv[3])
        rows = [compare_polars(title, sys.argv[1:3], n_rounds, scratch) for title in RESULTS]
        rows += [compare_pandas(strings, n_rounds, scratch) for strings in ("str", "object")]
        json.dump(rows, sys.stdout)
