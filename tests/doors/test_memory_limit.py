"""Large joins give the same rows in the same order, whatever part of them is held."""

import json
import random
import subprocess
from pathlib import Path

import pytest

N = 30_000


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, header, lines):
    Path(name).write_text("\n".join([header, *lines, ""]))


def join(*flags):
    """The result's lines without the header, the messages, and whether it spilled."""
    words = ["rowjoin", "left.csv", "right.csv", "--report=report.json", *flags]
    done = subprocess.run(words, capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stderr
    spilled = json.loads(Path("report.json").read_text())["spilled"]
    return done.stdout.splitlines()[1:], done.stderr, spilled


@pytest.mark.parametrize("how, spills", [("inner", False), ("left", False), ("right", True)])
def test_a_small_left_holds_only_what_may_match(how, spills):
    keys = random.Random(1).sample(range(11 * N), 500)
    write("left.csv", "k", (f"k{key}" for key in keys))
    write("right.csv", "k,v", (f"k{n % (10 * N)},{n}" for n in range(12 * N)))
    lines, _, spilled = join("--on=k", f"--how={how}", "--memory-limit=16M")

    expected = []
    for key in keys:
        partners = range(key, 12 * N, 10 * N) if key < 10 * N else [""] * (how == "left")
        expected += [f"k{key},{partner}" for partner in partners]
    assert lines[: len(expected)] == expected
    assert (len(lines), spilled) == (12 * N if how == "right" else len(expected), spills)


RANGES = "number(left.v) between right.lo and right.hi"

# The left's k and v for each row, the right's k, v, lo, hi and ok, and the flags.
SHAPES = {
    "many-keys": (
        lambda n: (n * 7 % N, n),
        lambda n: (n * 11 % N // 2, n, 0, 0, 1),
        ["--on=k", "--how=outer"],
    ),
    "few-without-a-partner": (
        lambda n: (n * 7 % N if n % 50 else -n, n),
        lambda n: (n, n, 0, 0, 1),
        ["--on=k", "--how=outer"],
    ),
    "one-huge-key": (
        lambda n: (n, n),
        lambda n: (n % 3 and 7, n, 0, 0, 1),
        ["--on=k", "--how=outer"],
    ),
    "keyed-ranges": (
        lambda n: (n % 2, n * 7 % N * 10),
        lambda n: (n % 2, n, n * 10, n * 10 + 5, 1),
        ["--on=k", "--how=outer", "--condition", RANGES],
    ),
    "nested-ranges": (
        lambda n: (0, n * 3),
        lambda n: (0, n, n, 2 * N - n, 1),
        ["--how=left-anti", "--condition", RANGES],
    ),
    "nested-ranges-of-text": (
        lambda n: (0, f"t{n * 3:06}"),
        lambda n: (0, n, f"t{n:06}", f"t{2 * N - n:06}", 1),
        ["--how=left-semi", "--condition=left.v between right.lo and right.hi and right.v > 5"],
    ),
    "limit-of-a-product": (
        lambda n: (0, n),
        lambda n: (0, n, 0, 0, 1),
        ["--how=cross", f"--limit={N + 5}"],
    ),
    "few-rows-pass": (
        lambda n: (0, n * 7 % N),
        lambda n: (0, n, 0, 0, int(n % 9000 == 1)),
        ["--asof=v", "--condition=right.ok = 1"],
    ),
    **{
        f"ties-{direction}": (
            lambda n: (0, n % 120),
            lambda n: (0, n % 50 * 2, n, 0, 1),
            ["--asof=v", f"--direction={direction}", "--condition=left.v <> right.lo"],
        )
        for direction in ("backward", "forward", "nearest")
    },
    "last-of-one-key": (
        lambda n: (0, n),
        lambda n: (0, n, 0, 0, 1),
        ["--on=k", "--match=last", "--condition=left.v <> right.v"],
    ),
    "nearest-of-equals": (
        lambda n: (0, n % 3),
        lambda n: (0, 1 if n else 5, n, 0, 1),
        ["--asof=v", "--direction=nearest", "--no-exact-matches"],
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_spill_changes_nothing(shape):
    left, right, flags = SHAPES[shape]
    write("left.csv", "k,v", (",".join(map(str, left(n))) for n in range(N)))
    write("right.csv", "k,v,lo,hi,ok", (",".join(map(str, right(n))) for n in range(N)))
    lines, messages, spilled = join(*flags)
    assert len(lines) > N // 4 and not spilled
    assert join(*flags, "--memory-limit=1M") == (lines, messages, True)


def test_results_take_the_room_of_matched_rows():
    write("left.csv", "k", (str(n * 7 % (10 * N)) for n in range(10 * N) if n % 100))
    write("right.csv", "k,v", (f"{n},{n:040}" for n in range(10 * N)))
    lines, messages, _ = join("--on=k", "--how=right")
    assert len(lines) == 10 * N
    assert join("--on=k", "--how=right", "--memory-limit=24M") == (lines, messages, True)


def test_a_filter_keeps_empty_text():
    write("left.csv", "k,a", (f'{n},""' for n in range(N)))
    write("right.csv", "k,b", (f"{n},NULL" for n in range(N)))
    lines, _, _ = join("--on=k", "--null-text=NULL", "--where=k >= 0", "--format=jsonl")
    assert lines == [f'{{"k":"{n}","a":"","b":null}}' for n in range(1, N)]


@pytest.mark.parametrize("memory", ["1G", "1M"])
def test_a_filter_and_a_computed_column_read_both_sides(memory):
    write("left.csv", "k,a", (f"{n},{n % 7}" for n in range(N)))
    write("right.csv", "k,b,note", (f'{n},{n % 5},"x,{n}"' for n in range(N // 2, 2 * N)))
    flags = ["--where=k > 9 and coalesce(a, 1) <> 0", "--select=note, k + coalesce(b, 0) as c, k"]
    lines, _, _ = join("--on=k", "--how=outer", f"--memory-limit={memory}", *flags)
    assert lines == [
        f'"x,{n}",{n + n % 5},{n}' if n >= N // 2 else f",{n},{n}"
        for n in range(10, 2 * N)
        if n % 7 or n >= N
    ]
