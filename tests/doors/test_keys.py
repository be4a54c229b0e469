"""Finding the key: through the four doors, and against the joins that it suggests."""

import csv
import io
import random
import shlex
import subprocess
from pathlib import Path

import doors
import pytest
import rowjoin
from terminal import on_terminal

# The two inputs, and the flags and the shares of the best key.
CASES = {
    "plain": ("k,x\na,1\nb,1\nb,1\nz,1\n", "y,K\n1,a\n1,b\n", "--on k", 0.75, 1),
    "case": ("k\nStraße\nÅS\n", "k\nSTRASSE\nås\n", "--on k --ignore-case", 1, 1),
    "spaces": ("k\n a\nb \n", "k\na\nb\n", "--on k --trim", 1, 1),
    "both": ("k\n a\nB\n", "k\na\nb\n", "--on k --trim --ignore-case", 1, 1),
    "numbers": ("k\n007\n 80\n9\n", "k\n7.0\n8E1\n90\n", "--on k --key-type number", 2 / 3, 2 / 3),
    "not-all-numbers": ("k\n007\n8\nn/a\n", "k\n7\n8\n", "--on k", 1 / 3, 0.5),
    "marks": ("k;x\n1.234,5;\n2,25;\n", "k\n1234.50\n2.25\n", "--on k --key-type number", 1, 1),
    "open-mark": (
        'k\n"1,234"\n"2,500"\n', "k\n1234\n2500\n",
        "--on k --key-type number --left-decimal-mark point", 1, 1,
    ),
    "dates": (
        "k\n13/04/2025\n1/2/2025\n", "k\n20250413\n20250201\n", "--on k --key-type date", 1, 1,
    ),
    "open-order": (
        "k\n2025-03-04\n2025-01-02\n", "k\n03/04/2025\n01/02/2025\n",
        "--on k --key-type date --right-date-order mdy", 1, 1,
    ),
    "times": (
        "k\n2025-03-04T23:30:00-01:00\n2025-03-04T10:00:00Z\n",
        "k\n2025-03-05 00:30Z\n2025-03-04 11:00Z\n", "--on k --key-type timestamp", 0.5, 0.5,
    ),
    "blanks": ("k,x\n,1\na,2\n", "k,y\n,3\na,4\n", "--on k", 0.5, 0.5),
    "long": (
        f"k\n{'a' * 300}\n{'b' * 130}\n", f"k\n{'a' * 300}\n{'b' * 129}c\n", "--on k", 0.5, 0.5,
    ),
    "pair": (
        "shop,day\na,2025-01-13\na,2025-01-14\nb,2025-01-13\nb,2025-01-14\n",
        "on,at\n13.1.2025,a\n14.1.2025,a\n13.1.2025,b\n13.1.2025,b\n",
        "--left-on shop,day --right-on at,on --key-type text,date", 0.75, 1,
    ),
    "odd-names": (
        '"it\'s, $(so) `x`"\na\nb\n', "--k\na\nb\n",
        "--left-on '`it'\\''s, $(so) ``x```' --right-on=--k", 1, 1,
    ),
    "counters": (
        "id,qty,user_id\n" + "".join(f"{i},{i % 4 + 1},{i % 30 + 1}\n" for i in range(1, 91)),
        "id,active\n" + "".join(f"{i},{i % 2}\n" for i in range(1, 41)),
        "--left-on user_id --right-on id", 1, 0.75,
    ),
}  # fmt: skip

REAL = {
    ("chinook/albums.csv", "chinook/tracks.csv"): "--on AlbumId",
    ("chinook/invoices.csv", "chinook/customers.csv"): "--on CustomerId",
    ("chinook/invoice-lines.jsonl", "chinook/tracks.csv"): "--on TrackId",
    ("ourairports/navaids.csv", "ourairports/regions.csv"): "--on iso_country",
    ("ourairports/regions.csv", "ourairports/countries.csv"): (
        "--left-on iso_country --right-on code"
    ),
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(left, right):
    Path("l.csv").write_text(left)
    Path("r.csv").write_text(right)


def shell(line):
    return subprocess.run(["bash", "-c", line], capture_output=True, text=True, check=True).stdout


def find(words):
    return list(csv.DictReader(io.StringIO(shell(f"rowjoin keys {words} --format csv"))))


def count_matched(flags, how):
    return shell(f"rowjoin l.csv r.csv {flags} --how {how} --format jsonl").count("\n")


@pytest.mark.parametrize("name", CASES)
def test_the_flags_give_the_shares(name):
    left, right, flags, *shares = CASES[name]
    write(left, right)
    best = find("l.csv r.csv")[0]
    assert (best["flags"], best["shares"]) == (flags, "exact")
    for side, text, share in zip(("left", "right"), (left, right), shares, strict=True):
        assert best[f"{side}_share"] == f"{share:.4f}"
        assert count_matched(flags, f"{side}-semi") == round(share * (text.count("\n") - 1))


@pytest.mark.parametrize("door", doors.ALL)
def test_each_door(door):
    write("id,x\n007,a\n8,a\n8,b\n9,b\n", "ref\n7\n8\n")
    outcome = door("keys", ["l.csv", "r.csv"], {})
    (row,) = outcome.rows
    flags = "--left-on id --right-on ref --key-type number"
    assert (*row[:2], *row[4:]) == ("id", "ref", "exact", "no", "yes", flags)
    assert [float(share) for share in row[2:4]] == [0.75, 1]
    assert door("keys", ["l.csv"], {}).rows == [("id,x", "yes", "--on id,x")]

    write("name\nAda Berg\n", "name\nBerg Ada\n")
    outcome = door("keys", ["l.csv", "r.csv"], {})
    assert outcome.rows == []
    assert [doors.name_setting(door, "similar").rstrip("=") in w for w in outcome.warnings] == [
        True
    ]


def test_typed_columns_need_no_key_type():
    write("k\n7\n8\n", "k\n007\n008\n")
    with rowjoin.connect() as db:
        db.read("l.csv", column_types="k:integer").write("l.parquet")
    assert find("l.parquet r.csv")[0]["flags"] == "--on k"


def test_fields_that_come_late_are_tried():
    Path("l.jsonl").write_text('{"x":0}\n' * 20_000 + '{"x":0,"k":"a"}\n')
    Path("r.csv").write_text("k\na\n")
    (best,) = find("l.jsonl r.csv")
    assert (best["left_share"], best["right_share"]) == ("0.0001", "1.0000")


def test_large_inputs_are_estimated_alike_on_any_threads():
    chance = random.Random(1)
    # A third of the rows have one value, which a plain sample of values would miss.
    refs = [0 if i % 3 == 0 else chance.randrange(1, 50_000) for i in range(60_000)]
    ids = chance.sample(range(1, 50_000), 30_000)
    write("ref\n" + "".join(f"C{n}\n" for n in refs), "id\n" + "".join(f"c{n}\n" for n in ids))
    (best,) = find("l.csv r.csv --threads 1")
    assert find("l.csv r.csv --threads 4") == [best]
    assert best["flags"].endswith("id --ignore-case")
    assert (best["shares"], best["left_unique"], best["right_unique"]) == (
        "estimated", "no", "probably",
    )  # fmt: skip
    common = set(refs) & set(ids)
    assert float(best["left_share"]) == pytest.approx(
        sum(n in common for n in refs) / len(refs), abs=0.03
    )
    assert float(best["right_share"]) == pytest.approx(len(common) / len(ids), abs=0.03)


@pytest.mark.parametrize("line", ["l.csv r.csv", "r.csv l.csv", "<(cat l.csv) <(cat r.csv)"])
def test_a_small_table_against_a_large_one_is_exact(line):
    write("k\nA5\nA77\nA19999\nB1\n", "k\n" + "".join(f"A{n}\n" for n in range(30_000)))
    (best,) = find(line)
    assert sorted([best["left_share"], best["right_share"]]) == ["0.0001", "0.7500"]
    assert best["shares"] == "exact"


def test_a_wide_table_says_what_was_left_out():
    write("".join(",".join(f"{row}{i}" for i in range(300)) + "\n" for row in "cab"), "")
    outcome = doors.command("keys", ["l.csv"], {})
    assert len(outcome.rows) == 256
    assert "first 256 of the 300 columns" in outcome.warnings[0]


def test_a_terminal_gets_words():
    write(*CASES["plain"][:2])
    assert on_terminal("rowjoin keys l.csv r.csv").startswith(
        "--on k\n  l.csv: 75% of the rows match; repeats\n  r.csv: 100% of the rows match; unique\n"
    )
    assert on_terminal("rowjoin keys r.csv") == "--on K  (unique)\n"


def test_the_command_leads_to_the_verb_and_a_file_may_have_its_name():
    write("k\na\n", "k\na\n")
    assert "use rowjoin keys" in doors.run("rowjoin", "l.csv", "r.csv").stderr
    assert "keys takes at most 2 inputs" in doors.run("rowjoin", "keys", "a", "b", "c").stderr
    Path("keys").write_text("k\na\n")
    assert shell("rowjoin keys r.csv --on k") == "k\na\n"


def test_a_merge_without_a_key_leads_to_find_keys():
    write("k\na\n", "k\na\n")
    with pytest.raises(rowjoin.Error) as failure:
        rowjoin.read("l.csv").merge("r.csv")
    assert "find_keys" in failure.value.__notes__[0]


@pytest.mark.parametrize("names", REAL)
def test_real_exports(names, real_data):
    assert find(shlex.join(f"{real_data}/{name}" for name in names))[0]["flags"] == REAL[names]
