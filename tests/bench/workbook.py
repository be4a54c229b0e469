"""Reading a large sheet, against calamine, as Polars' read_excel uses it."""

import datetime
import random
import shlex
import subprocess
from pathlib import Path

from measure import time_in_turn

HEADER = ["job", "against the peer", "rowjoin", "calamine (Polars)", "CPU: rowjoin", "CPU: peer"]
COLUMNS = ["order_id", "customer", "city", "day", "quantity", "price", "note"]
PYTHON = str(Path(__file__).parents[2] / ".cache/peers/bin/python")
POLARS = "import polars, sys; frame = polars.read_excel(sys.argv[1], engine='calamine')"


def write_orders(path: Path, n_rows: int) -> None:
    """With shared strings, as Excel writes them; each note is another."""
    import xlsxwriter  # type: ignore[import]

    chance = random.Random(1)
    partial = path.with_suffix(".partial")
    path.parent.mkdir(parents=True, exist_ok=True)
    with xlsxwriter.Workbook(partial, {"default_date_format": "yyyy-mm-dd"}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, COLUMNS)
        for n in range(1, n_rows + 1):
            customer = f"C{chance.randrange(n_rows // 5):07}"
            city = chance.choice(["Oslo", "Lyon", "Köln", "Porto"])
            day = datetime.date(2025, 1, 1) + datetime.timedelta(chance.randrange(365))
            quantity, price = chance.randrange(1, 20), chance.randrange(10**5) / 100
            sheet.write_row(n, 0, [n, customer, city, day, quantity, price, f"parcel {n}, by post"])
    partial.rename(path)


def measure_reading(folder: Path, rounds: int, n_rows: int = 500_000) -> list[str]:
    path = folder / f"orders-{n_rows}.xlsx"
    if not path.exists():
        write_orders(path, n_rows)
    ours = ["rowjoin", "select", str(path), "--format=csv", "-q"]
    peer = [PYTHON, "-Wignore", "-c", POLARS, str(path)]
    # Polars would write a whole price as 12.0.
    as_csv = POLARS + (
        "; price = polars.col('price').cast(str).str.strip_suffix('.0')"
        "; frame.with_columns(price).write_csv(sys.stdout.buffer)"
    )
    if subprocess.check_output(ours) != subprocess.check_output([*peer[:3], as_csv, path]):
        raise SystemExit("calamine reads other rows from the workbook")

    own, other = time_in_turn({"own": shlex.join(ours), "peer": shlex.join(peer)}, rounds).values()
    return [
        f"reading a sheet of {n_rows:,} rows",
        f"**{other.seconds / own.seconds:.1f}×**",
        *(f"{each.seconds:.2f} s, {each.peak_mib:.0f} MiB" for each in (own, other)),
        *(f"{each.cpu_seconds:.2f} s" for each in (own, other)),
    ]
