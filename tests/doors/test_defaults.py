"""With no settings, blank keys, numbers, dates and zones give the right rows or an error."""

import csv
import random
import subprocess
from pathlib import Path

import doors
import pytest
import rowjoin

PICK = "left.a, right.b"
ANN, BOB = "mail,phone,a / ,,Ann / m,1,Cy", "mail,phone,b / ,,Bob / m,1,Di"
TWELVE = "k,a / " + " / ".join(f"{k},l{k}" for k in range(1, 13))
GERMAN = "k;v / a;1,5 / b;1.000"
QUOTED = 'k,v / a,"1,5" / b,1.000'
LOCAL = "t,a / 2025-07-01 12:00:00,x"
ZONED = "t,b / 2025-07-01T09:30:00Z,early / 2025-07-01T11:30:00Z,late"
ONLY_B = "k,b / b,x"


def where(test):
    return {"where": test, "select": "k"}


def column(*cells):
    """A file whose k has these cells."""
    return "k,x / " + " / ".join(f'"{cell}",x' for cell in cells)


# The verb, the inputs with / for a line break, the settings, and each row's cells with bars
# between them. A text in place of the rows is a part of the error.
CASES = {
    "blank-keys": ("join", [ANN, BOB], {"on": "mail,phone", "select": PICK}, ["Cy|Di"]),
    "blank-key-with-a-null-text": (
        "join",
        [ANN, BOB],
        {"on": "mail", "select": PICK, "input-null-text": "NA"},
        ["Cy|Di"],
    ),
    "blank-keys-as-asked": (
        "join",
        [ANN, BOB],
        {"on": "mail", "select": PICK, "empty-keys": "match"},
        ["Ann|Bob", "Cy|Di"],
    ),
    "blank-computed-keys": (
        "join",
        [ANN, BOB],
        {"left-key": "lower(mail)", "right-key": "trim(mail)", "select": PICK},
        ["Cy|Di"],
    ),
    "blanks-in-a-condition": (
        "join",
        [ANN, BOB],
        {"condition": "left.mail = right.mail", "select": PICK},
        ["Cy|Di"],
    ),
    "blanks-through-functions": (
        "join",
        [ANN, BOB],
        {"condition": "lower(left.mail) in (right.mail)", "select": PICK},
        ["Cy|Di"],
    ),
    "blank-is-null": ("select", ["k,v / a, / b,x"], where("v is null and v = ''"), ["a"]),
    "blank-differs-from-a-value": ("select", ["k,v / a, / b,x"], where("v != 'x'"), ["a"]),
    "blank-has-no-order": ("select", ["k,v / a, / b,2024-05-01"], where("v < '2025-01-01'"), ["b"]),
    "blank-bound-is-open": (
        "join",
        ["v,a / 10,x", "low,high,b / 9,,open / 2,9,low"],
        {
            "condition": "left.v >= right.low and (right.high is null or left.v < right.high)",
            "select": PICK,
        },
        ["x|open"],
    ),
    "a-diff-pairs-blanks": ("diff", ["k,v / ,1", "k,v / ,2"], {"on": "k"}, ["changed|v||2"]),
    "numbers-compare": (
        "select",
        ["k,a,b / x,10,9 / y,-2,-1 / z,1e3,999"],
        where("a > b"),
        ["x", "z"],
    ),
    "dates-compare": ("select", ["k,a,b / x,1.2.2025,28.1.2025"], where("a > b"), ["x"]),
    "equality-is-exact": ("select", ["k,a,b / x,007,7 / y,7,7"], where("a = b"), ["y"]),
    "codes-compare-as-text": ("select", ["k,a,b / x,10A,9A / y,9A,10"], where("a > b"), ["y"]),
    "ambiguous-dates-do-not-compare": (
        "select",
        ["k,a,b / x,03/04/2025,04/03/2025"],
        where("a > b"),
        "is ambiguous",
    ),
    "codes-of-digits": (
        "select",
        ["k,zip / a,100011234 / b,30301"],
        where("text(zip) < '20000'"),
        ["a"],
    ),
    "compact-dates": (
        "select",
        ["k,d / a,2023-12-01 / b,2024-03-01"],
        where("d < '20240201'"),
        ["a"],
    ),
    "start-of-a-date": (
        "select",
        ["k,d / a,2023-12-01 / b,2024-03-01"],
        where("d >= '2024-02'"),
        ["b"],
    ),
    "word-against-a-date": (
        "select",
        ["k,d / a,unknown"],
        where("d > '2025-01-01'"),
        "is not a date",
    ),
    "mark-in-a-computed-column": (
        "select",
        [QUOTED],
        {"where": "k = 'b'", "select": "v = 1000 as e"},
        ["true"],
    ),
    "ranges-of-numbers": (
        "join",
        ["v,a / 10,x / 120,y / n/a,z", "low,high,b / 9,19,small / 19,200,large"],
        {"condition": "left.v between right.low and right.high", "select": PICK},
        ["x|small", "y|large"],
    ),
    "ids-in-number-order": (
        "merge",
        [TWELVE, "k,b / 1,x / 10,y"],
        {"on": "k", "select": PICK},
        ["l1|x", "l10|y"],
    ),
    "ids-in-text-order": (
        "merge",
        ["k,a / 1,p / 2,q", "k,b / 1,x / 10,y / 2,z"],
        {"on": "k", "select": PICK},
        ["p|x", "q|z"],
    ),
    "ids-in-neither-order": (
        "merge",
        ["k,a / 9,p / 10,q / 2,r", "k,b / 2,x"],
        {"on": "k", "how": "left"},
        '"2" comes after "10"',
    ),
    "mark-of-an-untested-cell": ("select", [GERMAN], where("k = 'b' and v > 999"), ["b"]),
    "mark-of-a-later-cell": ("select", ['k,v / b,1.000 / a,"1,5"'], where("v > 999"), ["b"]),
    "mark-of-an-unmatched-cell": (
        "join",
        [QUOTED, ONLY_B],
        {"on": "k", "condition": "left.v > 999", "select": "k"},
        ["b"],
    ),
    "mark-in-a-spilled-join": (
        "join",
        [ONLY_B, QUOTED],
        {"on": "k", "select": "right.v * 2 as w", "memory-limit": "1"},
        ["2000"],
    ),
    "mark-in-a-diff": (
        "diff",
        [QUOTED, 'k,v / a,"1,5" / b,1'],
        {"on": "k", "compare-as": "v:number"},
        ["changed|v|b|1"],
    ),
    "two-marks": (
        "select",
        ['k,v / a,1.5 / b,1.000 / c,"1,5"'],
        where("k = 'b' and v > 999"),
        "decimal.mark",
    ),
    "unsettled-point-among-semicolons": (
        "select",
        ["k;v / a;1.200"],
        where("v > 999"),
        '"1.200" is ambiguous',
    ),
    "unsettled-point-among-commas": ("select", ["k,v / a,1.200"], where("v < 2"), ["a"]),
    "order-of-an-untested-date": (
        "select",
        ["k,d / a,04/03/2025 / b,04/13/2025"],
        where("k = 'a' and date(d) = '2025-04-03'"),
        ["a"],
    ),
    "as-of-without-a-zone": ("join", [LOCAL, ZONED], {"asof": "t"}, "time.zone"),
    "as-of-in-a-zone": (
        "join",
        [LOCAL, ZONED],
        {"asof": "t", "time-zone": "Europe/Oslo", "select": PICK},
        ["x|early"],
    ),
    "as-of-in-a-sides-zone": (
        "merge",
        [LOCAL, ZONED.replace("Z", "")],
        {"asof": "t", "left-time-zone": "+02:00", "right-time-zone": "UTC", "select": PICK},
        ["x|early"],
    ),
    "key-without-a-zone": (
        "join",
        [LOCAL, ZONED],
        {"on": "t", "key-type": "timestamp"},
        "time.zone",
    ),
    "range-without-a-zone": (
        "join",
        [LOCAL, ZONED],
        {"condition": "timestamp(left.t) > right.t"},
        "time.zone",
    ),
    "difference-without-a-zone": (
        "select",
        ["k,a,b / x,2025-07-01 12:00,2025-07-01T12:00Z"],
        where("timestamp(a) - b = 0"),
        "time.zone",
    ),
    "diff-without-a-zone": (
        "diff",
        ["k,t / a,2025-07-01 12:00", "k,t / a,2025-07-01T12:00Z"],
        {"on": "k", "compare-as": "t:timestamp"},
        "time.zone",
    ),
    "diff-in-a-zone": (
        "diff",
        ["k,t / a,2025-07-01 14:00", "k,t / a,2025-07-01T12:00Z"],
        {"on": "k", "compare-as": "t:timestamp", "time-zone": "Europe/Oslo"},
        [],
    ),
    "constant-day-is-local": (
        "select",
        ["k,t / a,2025-07-01T00:30+02:00 / b,2025-06-30T23:30-02:00"],
        where("t >= '2025-07-01'"),
        ["a"],
    ),
    "computed-time-gains-no-zone": (
        "select",
        [LOCAL],
        {"select": "t + duration('1h') as u"},
        ["2025-07-01 13:00:00"],
    ),
    "hour-that-occurs-twice": (
        "join",
        ["t,a / 2025-10-26 02:30,x", ZONED],
        {"asof": "t", "time-zone": "Europe/Oslo"},
        "occurs twice",
    ),
    "hour-that-is-skipped": (
        "join",
        ["t,a / 2025-03-30 02:30,x", ZONED],
        {"asof": "t", "time-zone": "Europe/Oslo"},
        "does not occur",
    ),
    "zone-with-a-posix-sign": (
        "join",
        [LOCAL, ZONED],
        {"asof": "t", "time-zone": "UTC+2"},
        "not a known zone",
    ),
    "bare-tolerance-on-dates-and-times": (
        "join",
        ["t,a / 2025-07-01,x / 2025-07-02 10:00,y", "t,b / 2025-06-30,z"],
        {"asof": "t", "tolerance": "5"},
        "could be days or seconds",
    ),
}

# Cells in the order that a sort gives them, or else a part of its error.
SORTS = {
    "numbers": ["-3", "0.5", "7", "007", "19", "120", "1e3"],
    "numbers-and-words": ["-", "19", "120", "n/a"],
    "codes": ["00AA", "10", "1E5", "9"],
    "commas": ["1,5", "20", "1.000"],
    "dates": ["28.1.2025", "1.2.2025", "2025-02-03"],
    "dates-that-one-settles": ["04/03/2025", "03/04/2025", "13/04/2025"],
    "zones": ["2025-07-01T12:00+02:00", "2025-07-01T11:00Z"],
}
BAD_SORTS = {
    "ambiguous-dates": (["04/03/2025", "03/04/2025"], "date.order"),
    "ambiguous-numbers": (["1,234", "999"], "decimal.mark"),
    "two-marks": (["1.5", "1,5"], "decimal.mark"),
    "some-zones": (["2025-07-01T12:00", "2025-07-01T11:00Z"], "time.zone"),
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(*texts):
    names = [f"{number}.csv" for number in range(len(texts))]
    for name, text in zip(names, texts, strict=True):
        Path(name).write_text(text.replace(" / ", "\n") + "\n")
    return names


def check(outcome, expected):
    if isinstance(expected, str):
        said = outcome.error or ""
        assert expected in said or any(expected.replace(".", mark) in said for mark in "-_")
    else:
        assert outcome.error is None
        assert ["|".join(row) for row in outcome.rows] == expected


def run(*words):
    done = subprocess.run(["rowjoin", *words], capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("door", doors.ALL)
@pytest.mark.parametrize("name", CASES)
def test_case(door, name):
    verb, texts, settings, expected = CASES[name]
    if door is doors.python and "compare-as" in settings:
        settings = {**settings, "compare-as": dict([settings["compare-as"].split(":")])}
    check(door(verb, save(*texts), settings), expected)


@pytest.mark.parametrize("door", doors.ALL)
@pytest.mark.parametrize("name", SORTS)
def test_sort(door, name):
    cells = SORTS[name]
    check(door("sort", save(column(*cells[::-1])), {"on": "k"}), [f"{cell}|x" for cell in cells])


@pytest.mark.parametrize("name", BAD_SORTS)
def test_a_sort_stops_at_what_it_cannot_read(name):
    cells, way_out = BAD_SORTS[name]
    outcome = doors.command("sort", save(column(*cells)), {"on": "k"})
    check(outcome, way_out)
    assert "0.csv, line" in outcome.error


@pytest.mark.parametrize("door", doors.ALL)
def test_a_typed_column_sorts_by_its_type(door):
    inputs = save("k,t / 120,120 / 19,19")
    types = {"input-column-types": "integer,text"}
    check(door("sort", inputs, {"on": "k", **types}), ["19|19", "120|120"])
    check(door("sort", inputs, {"on": "t", **types}), ["120|120", "19|19"])


@pytest.mark.parametrize("limit", ["1G", "64K"])
def test_a_late_code_makes_the_whole_sort_one_of_text(limit):
    dice = random.Random(1)
    rows = [(str(dice.randrange(3000)), str(row)) for row in range(30_000)] + [("0A", "last")]
    (name,) = save("k,row / " + " / ".join(map(",".join, rows)))
    result = doors.application("sort", [name], {"on": "k", "memory-limit": limit})
    assert result.rows == sorted(rows, key=lambda row: row[0])


@pytest.mark.parametrize("right", [*SORTS.values(), ["9", "10", "19"]], ids=[*SORTS, "ids"])
def test_what_a_sort_writes_merges(right):
    left = [*right[1:], "A1"] if right == ["9", "10", "19"] else right[1:]
    for name, cells in {"l.csv": left, "r.csv": right}.items():
        run("sort", *save(column(*cells[::-1])), "--on", "k", "-o", name)
    for inputs in (["l.csv", "r.csv"], ["r.csv", "l.csv"]):
        joined = run(*inputs, "--on", "k", "--sorted", "--select", "k").splitlines()
        assert sorted(row[0] for row in csv.reader(joined[1:])) == sorted(right[1:])


@pytest.mark.parametrize("door", doors.ALL)
@pytest.mark.parametrize("match", ["all", "last"])
def test_inputs_in_two_orders_merge(door, match):
    ids = [str(number) for number in range(1000, 12_000, 7)]
    inputs = save(column(*ids), column(*sorted(ids)))
    outcome = door("merge", inputs, {"on": "k", "select": "k", "match": match})
    assert sorted(outcome.rows) == sorted((cell,) for cell in ids)


@pytest.mark.parametrize("flag", ["--column-types", "--output-column-types"])
def test_a_typed_output_has_the_columns_mark(flag):
    run("select", *save(QUOTED), "--where", "k = 'b'", flag, "v:integer", "-o", "o.parquet")
    assert run("select", "o.parquet") == "k,v\nb,1000\n"
    line = ["rowjoin", "select", *save("k;v / a;1.200"), flag, "v:float", "-o", "o.parquet"]
    assert b"is ambiguous" in subprocess.run(line, capture_output=True, timeout=60).stderr


@pytest.mark.parametrize("door", doors.ALL)
def test_blank_keys_are_counted(door):
    (warning,) = door("join", save(ANN + " / ,2,Ed", "mail / m"), {"on": "mail"}).warnings
    assert "0.csv: 2 rows had a blank key" in warning


@pytest.mark.parametrize("door", [doors.command, doors.python])
def test_sorted_inputs_have_the_same_blank_keys(door):
    check(door("merge", save(ANN, BOB), {"on": "mail", "select": PICK}), ["Cy|Di"])


def test_mergejoin_keeps_empty_text_as_a_key():
    outcome = doors.application("merge", save(ANN, BOB), {"on": "mail", "select": PICK})
    check(outcome, ["Ann|Bob", "Cy|Di"])


def test_empty_text_of_json_is_a_key():
    Path("j.jsonl").write_text('{"k": "", "a": "x"}\n')
    check(doors.command("join", ["j.jsonl", "j.jsonl"], {"on": "k", "select": "left.a"}), ["x"])


@pytest.mark.parametrize(
    "flags",
    [
        ["--where", "v_right > 999"],
        ["--select", "k, right.v as w", "--where", "w > 999"],
        ["--right-where", "k = 'b'", "--condition", "right.v > 999"],
    ],
)
def test_the_mark_reaches_past_other_steps(flags):
    assert "\nb," in run(*save("k,v / b,x", QUOTED), "--on", "k", *flags)


def test_a_pipe_stops_at_a_mark_that_contradicts_an_earlier_reading():
    rows = "k,v\n" + "b,1.000\n" * 50_000 + 'a,"1,5"\n'
    done = subprocess.run(
        ["rowjoin", "select", "-", "--where", "k = 'b' and v > 999"],
        input=rows,
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert done.returncode == 1
    assert 'line 50002, column "v": "1,5" needs a decimal comma' in done.stderr


def test_a_dataset_counts_its_blank_keys():
    left, right = map(rowjoin.read, save(ANN, BOB))
    stats = left.merge(right, on="mail", empty_keys="skip").stats
    assert (stats["left_blank_keys"], stats["right_blank_keys"]) == (1, 1)
