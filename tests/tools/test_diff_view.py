"""rowjoin diff as a command: on a terminal, in a pipe and in a script."""

import json
from pathlib import Path

import pytest
from terminal import on_terminal, width_of

DIFF = "rowjoin diff old.csv new.csv --on id"
SIDES = ("left", "right")
ROWS = """\
change,changed_columns,id,name,total
changed,total,2,Bo,25
removed,,3,Cy,30
added,,4,Di,40
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(
        "id,name,total\n1,Ada,10\n2,Bo,20\n3,Cy,30\n", "id,name,total\n1,Ada,10\n2,Bo,25\n4,Di,40\n"
    )


def write(old, new):
    Path("old.csv").write_text(old)
    Path("new.csv").write_text(new)


def test_summary_and_changes():
    assert on_terminal(f"{DIFF} --sorted").splitlines() == [
        "1 added, 1 removed, 1 changed, 1 same",
        "",
        "column  changes",
        "total         1",
        "",
        "change   id  column  old  new",
        "changed  2   total   20   25",
        "",
        "change   id  name  total",
        "removed  3   Cy    30",
        "added    4   Di    40",
    ]
    by_cell = on_terminal(f"{DIFF} --sorted --layout cells").splitlines()
    assert by_cell[-1].split() == ["added", "4", "total", "40"]
    chosen = on_terminal(f"{DIFF} --sorted --select total --limit 2").splitlines()
    assert "--limit 2 leaves out changes" in chosen[0]
    assert (chosen[1], chosen[-3:]) == (
        "1 added, 1 removed, 1 changed, 1 same",
        ["total", "25", "30"],
    )


def test_colour():
    assert "\033[31m20\033[0m   \033[32m25\033[0m" in on_terminal(DIFF, NO_COLOR="")
    assert "\033" not in on_terminal(DIFF, NO_COLOR="", TERM="dumb")


@pytest.mark.parametrize("end", ["| cat", "--format csv", "--explain | sh", "--explain >l; sh l"])
def test_rows_when_asked(end):
    assert on_terminal(f"{DIFF} --sorted -q {end}") == ROWS


def test_summary_beside_a_file():
    text = on_terminal(f"{DIFF} --sorted -o out.csv --exit-code", status=3)
    assert text.startswith(
        'rowjoin: 1 added, 1 removed, 1 changed, 1 same.\nrowjoin: changes: 1 in "total".\n'
    )
    assert Path("out.csv").read_text() == ROWS


def test_more_changes_and_advice():
    write(
        "id,total,gone\n" + "".join(f"{i},1.5,\n" for i in range(5000)),
        "id,total\n" + "".join(f"{i},1.50\n" for i in range(5000)),
    )
    text = on_terminal(DIFF)
    assert "Only in old.csv, and not compared: gone\n" in text
    assert "… and 4,980 more changes. For all, add -o" in text
    assert text.endswith("Set --compare-as total:number to compare the values.\n")
    assert "warning" not in text
    on_terminal(f"{DIFF} --compare-as total:number --exit-code", status=3)
    same = on_terminal(f"{DIFF} --compare-as total:number --ignore gone --exit-code")
    assert same == "0 added, 0 removed, 0 changed, 5,000 same\n"


def test_advice_can_be_copied_into_a_shell():
    write('id,"a, b",it\'s $x\n1,1.0,2.0\n', 'id,"a, b",it\'s $x\n1,1,2\n')
    flag = on_terminal(DIFF).rpartition("Set ")[2].removesuffix(" to compare the values.\n")
    assert on_terminal(f"{DIFF} {flag}") == "0 added, 0 removed, 0 changed, 1 same\n"


@pytest.mark.parametrize("end", ["", ">/dev/null"])
def test_report(end):
    write("id,a b,gone\n1,x,\n", "id,a b\n1,y\n2,z\n")
    on_terminal(f"{DIFF} --report r.json {end}")
    assert json.loads(Path("r.json").read_text()) == {
        **{"added": 1, "removed": 0, "changed": 1, "same": 0, "rows-out": 2, "complete": True},
        **{"changes": {"a b": 1}, "removed-columns": ["gone"], "added-columns": []},
        **{f"{side}-{kind}-rows": 0 for side in SIDES for kind in ("empty", "unreadable")},
    }


def test_report_counts_skipped_rows():
    write("id,v\n1,a\n,\n2,b,c,d\n", "id,v\n,\n1,a\n,\n2,b\n")
    on_terminal(f"{DIFF} --bad-rows skip --report r.json")
    report = json.loads(Path("r.json").read_text())
    assert [report[f"{side}-empty-rows"] for side in SIDES] == [1, 2]
    assert [report[f"{side}-unreadable-rows"] for side in SIDES] == [1, 0]


def test_null_against_empty_text():
    Path("a.jsonl").write_text('{"id":1,"v":null}\n{"id":2,"v":""}\n')
    Path("b.jsonl").write_text('{"id":1,"v":""}\n{"id":2,"v":null}\n')
    line = "rowjoin diff a.jsonl b.jsonl --on id --layout cells"
    assert on_terminal(f"{line} -q --format csv").splitlines() == [
        "change,id,column,old,new,null_in",
        "changed,1,v,,,old",
        "changed,2,v,,,new",
    ]
    assert on_terminal(line).splitlines()[-3:] == [
        "change   id  column  old   new",
        'changed  1   v       null  ""',
        'changed  2   v       ""    null',
    ]


def test_disorder_without_a_key_gives_no_advice_on_keys():
    write("id\nb\nC\n", "id\nb\nC\n")
    text = on_terminal("rowjoin diff old.csv new.csv --sorted", status=1)
    assert text.endswith("Leave out --sorted to compare in any order.\n")


def test_failure_leaves_no_summary_or_report():
    write("id\n1\n1\n", "id\n1\n")
    text = on_terminal(f"{DIFF} --report r.json --exit-code", status=1)
    assert "--repeats pair" in text
    assert "same" not in text
    assert not Path("r.json").exists()


def test_values_can_be_told_apart():
    values = [None, "", " a", "null", "\033[2J", "\u202eab", "a\nb"]
    for name, cells in ("a\033.jsonl", values), ("b.jsonl", ["x"] * len(values)):
        rows = [{"id": i, "v\a": cell, name: 1} for i, cell in enumerate(cells)]
        Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))
    text = on_terminal("rowjoin diff a*.jsonl b.jsonl --on id --sorted")
    shown = [line.split("  ") for line in text.splitlines() if line.startswith("changed")]
    olds = [[cell for cell in cells if cell][3].strip() for cells in shown]
    assert olds == ["null", '""', '" a"', '"null"', r'"\u001b[2J"', r'"\u202eab"', r'"a\nb"']
    text += on_terminal("rowjoin diff a*.jsonl b.jsonl --on id -o out.csv")
    assert text.replace("\n", "").isprintable()


def test_width():
    start = "the same long start " * 9
    write(f"id,v\n1,{'東京' * 30}\n2,e\u0301\n3,{start}A\n", f"id,v\n1,N\n2,N\n3,{start}B\n")
    lines = on_terminal(f"{DIFF} --sorted", width=50).splitlines()
    assert max(map(width_of, lines)) <= 50
    assert width_of(lines[-3]) == width_of(lines[-2])
    assert lines[-1].split()[-4:] == ["…start", "A", "…start", "B"]


def test_old_stays_beside_new_on_a_narrow_terminal():
    write(f"id,length_ft\n246649,{'a' * 30}\n", f"id,length_ft\n246649,{'b' * 30}\n")
    assert on_terminal(DIFF, width=50).splitlines()[-2].split()[-2:] == ["old", "new"]


def test_where_is_for_both_inputs():
    text = on_terminal(f"{DIFF} --where 'id > 1' --right-where 'id < 4'")
    assert text.startswith("0 added, 1 removed, 1 changed, 0 same\n")
    assert "--where" in on_terminal(f"{DIFF} --where 'id >'", status=2)


def test_sorted_table():
    write("id,v\n2,b\n1,a\n", "id,v\n1,a\n2,c\n")
    line = "rowjoin diff 'duckdb:d.duckdb#t' new.csv --sorted"
    on_terminal("rowjoin select old.csv -o 'duckdb:d.duckdb#t'")
    assert on_terminal(f"{line} --on id").startswith("0 added, 0 removed, 1 changed, 1 same\n")
    assert "Set --on" in on_terminal(line, status=2)


@pytest.mark.parametrize("name", ["diff", "show"])
def test_file_named_as_a_verb(name):
    Path(name).write_text("id,x\n4,y\n")
    assert on_terminal(f"rowjoin {name} new.csv --on id -q") == "id,x,name,total\n4,y,Di,40\n"
    assert on_terminal(DIFF).startswith("1 added")
