"""Review files and their decisions, as spreadsheet programs hand them back; and min-matched."""

import csv
import json
import re
from pathlib import Path

import doors
import openpyxl
import pytest
import rowjoin

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

# Each of the first three left rows has two equally good partners.
LEFT = """id,name,since
007,Müller Bau,2024-03-04
12345678901234567890,"=Acme ""Tools"" Ltd",2023-12-01
3,Nordic Fisheries,2022-01-31
4,Zenith Optics,
5,Qqq,
"""
RIGHT = """ref,name
a1,Müller Bau
a2,Müller Bau
b1,Acme Tools Ltd
b2,Acme Tools Ltd
c1,Nordic Fisheries
c2,Nordic Fisheries
d1,Zenith Optics
"""
LONG_ID = "12345678901234567890"


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("l.csv").write_text(LEFT)
    Path("r.csv").write_text(RIGHT)


def join(**options):
    """Each matched left row's partner."""
    result = rowjoin.read("l.csv").merge("r.csv", similar="name", **options)
    return {row["id"]: row["ref"] for row in result}


def command(words):
    return doors.run("rowjoin", "l.csv", "r.csv", *words.split())


def load(name):
    return list(rowjoin.read(name))


def save(rows, name="f.csv", encoding="utf-8", **dialect):
    with open(name, "w", newline="", encoding=encoding) as file:
        writer = csv.DictWriter(file, list(rows[0]), **dialect)
        writer.writeheader()
        writer.writerows(rows)


def answer(name="f.csv", **answers):
    rows = load(name)
    save([row | {"accept": answers.get(row["ref"], row["accept"])} for row in rows], name)


def list_answers(name):
    return [(row["ref"], row["accept"] or None) for row in load(name)]


def fingerprint(row):
    """As docs/matching.md states it."""
    value = 0xCBF29CE484222325
    for byte in b"".join(
        f"{name}\0{text}\0".encode() for name, text in sorted(row.items()) if text
    ):
        value = (value ^ byte) * 0x100000001B3 % 2**64
    return f"{value:016x}"


def test_a_review_has_the_doubtful_rows_side_by_side_with_fixed_ids():
    done = command("--similar name --review f.csv --select ref --report r.json --no-output-header")
    assert done.stdout == "d1,1.000\n"
    rows = load("f.csv")
    assert list(rows[0]) == [
        "accept",
        "score",
        "name",
        "name_right",
        "id",
        "since",
        "ref",
        "pair_id",
    ]
    assert list_answers("f.csv") == [(ref, None) for ref in ["a1", "a2", "b1", "b2", "c1", "c2"]]
    assert rows[2]["name"] == '\'=Acme "Tools" Ltd'
    left, right = load("l.csv"), load("r.csv")
    assert [row["pair_id"] for row in rows] == [
        f"L{fingerprint(left[i // 2])}-R{fingerprint(right[i])}" for i in range(6)
    ]
    assert json.loads(Path("r.json").read_text())["left-doubtful"] == 3

    line = command("--similar name --review g.csv --explain -o out.csv").stdout
    assert doors.run("sh", "-c", line).returncode == 0
    assert load("g.csv") == rows


def test_an_accepted_pair_still_needs_equal_keys():
    """So many that some with different keys share a partition."""
    left = [{"id": f"l{i}", "name": "x", "k": f"a{i}"} for i in range(500)]
    right = [{"ref": f"r{i}", "name": "y", "k": f"b{i}" if i else "a0"} for i in range(500)]
    ids = [f"L{fingerprint(left[i])}-R{fingerprint(right[i])}" for i in range(500)]
    save(left, "l.csv")
    save(right, "r.csv")
    save([{"accept": "yes", "pair_id": pair} for pair in ids])
    assert join(on="k", decisions="f.csv") == {"l0": "r0"}


def test_the_rows_on_both_sides_of_min_score_are_doubtful():
    Path("l.csv").write_text("id,name\n1,Zenith Optical\n")
    score = float(
        rowjoin.read("l.csv").merge("r.csv", similar="name", min_score=0).head()[0]["score"]
    )
    for min_score, matched, listed in [(0, 1, 0), (score, 1, 1), (score + 0.001, 0, 1)]:
        assert len(join(min_score=min_score, review="f.csv")) == matched
        assert len(load("f.csv")) == listed


def test_columns_of_the_inputs_give_way_to_those_of_the_review():
    Path("l.csv").write_text("id,name,Accept,pair_id\n1,Nordic Fisheries,x,y\n")
    join(review="f.csv")
    assert list(load("f.csv")[0])[4:] == ["id", "Accept_left", "pair_id_left", "ref", "pair_id"]
    answer(c2="yes")
    assert join(decisions="f.csv") == {"1": "c2"}


@pytest.mark.parametrize("door", doors.ALL)
def test_decisions_reach_every_door(door):
    join(review="f.csv")
    answer(a2=" Yes ", b1="NO", b2="no")
    settings = {"similar": "name", "decisions": "f.csv", "select": "id,ref", "min-score": 0.9}
    rows = door("join", ["l.csv", "r.csv"], settings).rows
    assert rows == [("007", "a2", "1.000"), ("4", "d1", "1.000")]


@pytest.mark.parametrize(
    "dialect",
    [
        {"encoding": "windows-1252", "delimiter": ";"},
        {"encoding": "cp850"},  # its ü is no character of windows-1252
        {"encoding": "utf-16", "delimiter": "\t"},
        {"encoding": "utf-8-sig", "quoting": csv.QUOTE_ALL},
    ],
    ids=lambda dialect: dialect["encoding"],
)
def test_a_review_survives_being_saved_as_csv(dialect):
    join(review="f.csv")
    answer(a2="yes", b1="yes")
    changed = {"id": "1,23457E+19", "since": "04.03.24", "score": "0,4", "note": "asked Bo"}
    rows = [dict(reversed((row | changed).items())) for row in reversed(load("f.csv"))]
    save([*rows, {}], **dialect)
    assert join(decisions="f.csv") == {"007": "a2", LONG_ID: "b1", "4": "d1"}
    if dialect["encoding"].startswith("utf"):
        join(decisions="f.csv", review="g.csv")
        assert [row["note"] for row in load("g.csv")] == ["", "", "asked Bo", "asked Bo"]
    else:
        with pytest.raises(rowjoin.Error, match="CSV in UTF-8"):
            join(decisions="f.csv", review="g.csv")


def test_a_review_survives_being_edited_as_a_workbook():
    join(review="f.xlsx")
    book = openpyxl.load_workbook("f.xlsx")
    sheet = book.active
    assert (sheet["C4"].value, sheet["C4"].data_type) == ('=Acme "Tools" Ltd', "s")
    sheet["A3"], sheet["A4"], sheet["E3"] = "YES", "yes", 7
    sheet.row_dimensions[3].hidden = True
    sheet.auto_filter.ref = sheet.dimensions
    sheet.move_range("A3:H3", rows=6)
    book.save("f.xlsx")
    assert join(decisions="f.xlsx") == {"007": "a2", LONG_ID: "b1", "4": "d1"}


@pytest.mark.parametrize("name", ["g.csv", "g.jsonl", "g.parquet", "g.xlsx"])
def test_rounds_keep_earlier_answers_and_ask_only_the_rest(name):
    join(review="f.csv")
    answer(a2="yes", b1="no")
    join(decisions="f.csv", review=name)
    for _ in range(2):
        assert join(decisions=name, review=name) == {"007": "a2", LONG_ID: "b2", "4": "d1"}
        assert list_answers(name) == [("c1", None), ("c2", None), ("a2", "yes"), ("b1", "no")]


@pytest.mark.parametrize("memory_limit", [None, "1"])
def test_decisions_hold_when_the_inputs_grow_and_move(memory_limit):
    join(review="f.csv")
    answer(a1="yes", c2="yes", c1="no")
    # These push the accepted partner out of the candidates.
    more = [{"ref": f"n{i}", "name": "Nordic Fisheries"} for i in range(9)]
    save([{"name": row["name"], "ref": row["ref"]} for row in more + load("r.csv")], "r.csv")
    save([row | {"new": ""} for row in reversed(load("l.csv"))], "l.csv")
    found = join(decisions="f.csv", memory_limit=memory_limit)
    assert found == {"4": "d1", "3": "c2", "007": "a1"}


def test_a_refused_match_gives_way_only_to_a_sure_one():
    Path("r.csv").write_text(RIGHT + "d2,Zenith Foods and Drinks\n")
    pair = f"L{fingerprint(load('l.csv')[3])}-R{fingerprint(load('r.csv')[6])}"
    save([{"accept": "no", "pair_id": pair}])
    assert join(decisions="f.csv") == {}


def test_a_changed_row_is_counted_and_asked_again():
    join(review="f.csv")
    answer(a1="yes", c1="yes")
    Path("r.csv").write_text(RIGHT.replace("a1", "a3"))
    with pytest.warns(UserWarning, match="1 decision in .*f.csv fits no pair of rows, at line 2"):
        assert join(decisions="f.csv", review="f.csv") == {"3": "c1", "4": "d1"}
    answer(a3="yes")
    assert join(decisions="f.csv")["007"] == "a3"


@pytest.mark.parametrize("side", ["l.csv", "r.csv"])
def test_an_input_without_rows_loses_no_answers(side):
    join(review="f.csv")
    answer(a1="yes")
    Path(side).write_text("id,name\n")
    assert command("--similar name --decisions f.csv --review f.csv").returncode == 0
    assert list_answers("f.csv") == [("a1", "yes")]


@pytest.mark.parametrize(
    ("edit", "options", "message"),
    [
        (lambda rows: rows[1].update(accept="y"), {}, 'line 3, column "accept": "y" is not an'),
        (lambda rows: rows[0].update(pair_id="L1"), {}, 'line 2, column "pair_id": "L1" is not'),
        (lambda rows: rows[1].update(accept="yes"), {}, "line 3: two partners .* at line 2"),
        (lambda rows: rows.append(rows[0] | {"accept": "no"}), {}, "line 10: one pair is both"),
        (lambda rows: rows[6].update(accept="yes"), {"match": "once"}, "line 8: one right row"),
        (lambda rows: [row.pop("pair_id") for row in rows], {}, 'has no column "pair_id"'),
    ],
)
def test_a_slip_in_the_answers_is_an_error_with_its_line(edit, options, message):
    Path("l.csv").write_text(LEFT + "6,Müller Bau,\n")
    join(review="f.csv")
    rows = load("f.csv")
    rows[0]["accept"] = "yes"
    edit(rows)
    save(rows)
    with pytest.raises(rowjoin.Error, match=message):
        join(decisions="f.csv", **options)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--similar name --review f.csv", "f.csv has 1 answer that a new review would lose"),
        ("--similar name --review f.csv --decisions g.csv", "Give that file to --decisions"),
        ("--similar name --decisions f.csv -o f.csv", "would replace the decisions"),
        ("--similar name --decisions f.csv --review f.csv --min-matched 90%", "2 of 5 left rows"),
        ("--similar name --decisions f.csv --review f.csv --limit 0", "would leave the review"),
        ("--similar name --decisions none.csv", "none.csv: No such file"),
        ("--on name --review f.csv", "--review is for a join by likeness"),
        ("--on name --decisions f.csv", "--decisions is for a join by likeness"),
        ("--on name --sorted --review f.csv", "--review does not apply with --sorted"),
    ],
)
def test_a_refused_run_leaves_the_answers(words, message):
    join(review="f.csv")
    save(load("f.csv"), "g.csv")
    answer(a1="yes")
    before = Path("f.csv").read_bytes()
    done = command(words)
    assert done.returncode != 0 and message in done.stderr
    assert Path("f.csv").read_bytes() == before


@pytest.fixture
def keyed():
    """Three of eight left rows match, and the others come after the right's end."""
    Path("l.csv").write_text("k,a\n" + "".join(f"{k},1\n" for k in "11256789"))
    Path("r.csv").write_text("k,b\n1,1\n1,2\n2,3\n")


@pytest.mark.parametrize("door", doors.ALL)
def test_min_matched_fails_a_run_and_changes_no_output(door, keyed):
    Path(doors.OUTPUT).write_text("old")
    failure = door("join", ["l.csv", "r.csv"], {"on": "k", "min-matched": "37.6%"}).error
    assert "3 of 8 left rows (37.5%) found a partner" in failure
    assert Path(doors.OUTPUT).read_text() == "old"


@pytest.mark.parametrize(
    "way", [{}, {"build": "left"}, {"memory_limit": 1}, {"check_order": "read"}]
)
def test_min_matched_counts_left_rows_in_every_kind_of_join(way, keyed):
    left = rowjoin.read("l.csv")
    hows = ["inner", "outer", "right", "left_semi", "right_semi", "left_anti", "right_anti"]
    for kind in [*({"how": how} for how in hows), {"match": "last"}]:
        left.merge("r.csv", on="k", min_matched="37.5%", **kind, **way)
        with pytest.raises(rowjoin.Error, match="3 of 8 left rows"):
            left.merge("r.csv", on="k", min_matched="37.500001%", **kind, **way)


def test_min_matched_is_not_met_by_an_empty_left(keyed):
    Path("l.csv").write_text("k,a\n")
    done = command("--on k --min-matched 1%")
    assert done.returncode == 1 and "the left input has no rows, so --min-matched" in done.stderr


def test_min_matched_sees_the_rows_that_the_output_does_not_need(keyed):
    done = command("--on k --sorted --check-order read --where a<b --limit 1 --min-matched 50%")
    assert done.returncode == 1 and "3 of 8 left rows" in done.stderr
    assert "--limit would stop the join" in command("--on k --limit 1 --min-matched 1%").stderr


@pytest.mark.parametrize("text", ["99", "0.99", "100.1%", "-1%", "%", "1e1%", "9" * 30 + "%"])
def test_min_matched_needs_a_percentage(text, keyed):
    with pytest.raises(rowjoin.Error, match=re.escape("is not a share of the left rows")):
        rowjoin.read("l.csv").merge("r.csv", on="k", min_matched=text)
