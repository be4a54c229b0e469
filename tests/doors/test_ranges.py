"""Range joins stay quick in every shape, and joins that choose partners say what went wrong."""

import json
import subprocess
from pathlib import Path

import pytest

N = 60_000
OPEN = "number(left.x) >= right.lo and (right.hi is null or number(left.x) <= right.hi)"
BETWEEN = "number(left.x) between right.lo and right.hi"


def write(name, header, lines):
    Path(name).write_text("\n".join([header, *lines, ""]))


def run(*flags):
    words = ["rowjoin", "left.csv", "right.csv", *flags]
    return subprocess.run(words, capture_output=True, text=True, timeout=60)


# More ranges, the condition, and the pairs that those add to one for each left row.
SHAPES = {
    "apart": ([], BETWEEN, 0),
    "one-spans-all": ([f"0,{10 * N}"], BETWEEN, N),
    "nested": ([f"{n},{50 - n}" for n in range(5)], BETWEEN, 23),
    "open-by-null": (["0,"], OPEN, N),
    "open-by-coalesce": (
        ["0,"],
        "number(left.x) between right.lo and coalesce(number(right.hi), 1e9)",
        N,
    ),
    "overlap": ([], "left.x + 0 <= right.hi and right.lo + 0 <= left.x + 10", N - 1),
}


@pytest.mark.parametrize("memory", ["1G", "8M"])
@pytest.mark.parametrize("shape", SHAPES)
def test_no_shape_tries_all_pairs(shape, memory):
    """All pairs are more than a billion, which would be warned of."""
    more, condition, n_more = SHAPES[shape]
    write("left.csv", "x", (str(n * 7919 % N * 10 + 2) for n in range(N)))
    write("right.csv", "lo,hi", [*more, *(f"{n * 10},{n * 10 + 5}" for n in reversed(range(N)))])
    done = run("--condition", condition, "--memory-limit", memory, "--report", "report.json")
    report = json.loads(Path("report.json").read_text())
    assert (done.stderr, report["rows-out"], report["spilled"]) == ("", N + n_more, memory == "8M")


def test_all_pairs_are_announced():
    write("left.csv", "x", (f"{n:06}" for n in range(N)))
    write("right.csv", "y", (f"{n:06}" for n in range(N)))
    done = run("--condition", "left.x + right.y = 0 or left.x + 0 = right.y", "--limit", "25")
    assert "more than a billion pairs" in done.stderr


@pytest.mark.parametrize(
    ("flags", "status", "part"),
    [
        (["--asof=t"], 0, 'first right as-of value: "7"'),
        (["--asof=t", "--sorted"], 0, "--direction"),
        (["--condition=left.t + 0 > right.t"], 0, "No pair passes --condition"),
        (["--condition=left.k + 0 > right.t"], 1, "left.csv, line 2"),
        (["--asof=t", "--tolerance=-2"], 2, "is not a distance"),
        (["--on=k", "--tolerance=2"], 2, "--asof"),
        (["--left-asof=t"], 2, "--right-asof"),
        (["--asof=t,k"], 2, "takes one column"),
        (["--asof=t", "--match=last"], 2, "Leave --match out"),
        (["--asof=when"], 1, '"when"'),
    ],
)
def test_messages(flags, status, part):
    write("left.csv", "k,t", ["a,1"])
    write("right.csv", "k,t", ["a,7"])
    done = run(*flags)
    assert (done.returncode, part in done.stderr) == (status, True), done.stderr


@pytest.mark.parametrize(("match", "chosen"), [("first", "0"), ("last", "{}")])
def test_one_of_many_ranges_is_chosen_at_once(match, chosen):
    """Listing them all would outlast the time-out."""
    values = [str(n) for n in range(4 * N)]
    write("left.csv", "x", values)
    write("right.csv", "lo", values)
    done = run("--condition", "number(left.x) >= right.lo", "--match", match, "--select", "lo")
    assert done.stdout.split() == ["lo", *map(chosen.format, values)]


def test_rows_keep_their_order_on_the_disk():
    write("left.csv", "k,x", (f"{n % 5},{n}" for n in range(5000)))
    write("right.csv", "k,lo,hi", (f"{n % 4},{n},{n + 1}" for n in range(N)))
    flags = ["--on=k", "--how=left", "--validate=none", "--condition", BETWEEN, "--select=k,x,lo"]
    held, spilled = (run(*flags, "--memory-limit", size).stdout.split() for size in ("1G", "2M"))
    assert len(held) == 5001 and held == spilled


def test_bounds_without_a_type_order_numbers_by_value():
    write("left.csv", "x", ["9", "25", "100"])
    write("right.csv", "hi", ["30"])
    assert run("--condition", "left.x <= right.hi").stdout == "x,hi\n9,30\n25,30\n"
