"""A live row is not held back, and a bad one can be skipped."""

import json
import os
import random
import select
import subprocess
from pathlib import Path

import doors
import pytest

SKIP = {"bad-rows": "skip", "input-bad-rows": "skip"}
CAPTURE = {"capture_output": True, "check": True, "timeout": doors.TIME_OUT}
COMMAND = "rowjoin - right.csv --on k"
LAUNCH = "gst-launch-1.0 -q fdsrc ! csvdec ! j.left rowfilesrc location=right.csv ! j.right"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("right.csv").write_text("k,b\n1,x\n2,y\n3,z\n")
    Path("right.jsonl").write_text('{"k":1,"b":"x"}\n{"k":2,"b":"y"}\n')


def start(command):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen(command.split(), bufsize=0, **pipes)


def expect(process, text):
    """The pipe stays open, so a row that waits for the next runs into the time-out."""
    got = b""
    while len(got) < len(text) and select.select([process.stdout], [], [], doors.TIME_OUT)[0]:
        more = process.stdout.read(len(text) - len(got))
        assert more, process.stderr.read()
        got += more
    assert got == text


def converse(command, steps):
    with start(command) as process:
        for sent, wanted in steps:
            process.stdin.write(sent)
            expect(process, wanted)
        rest, said = process.communicate(timeout=doors.TIME_OUT)
    assert process.returncode == 0, said
    return rest, said.decode()


@pytest.mark.parametrize(
    "command",
    [
        COMMAND,
        "rowjoin - right.jsonl --on k",
        f"{COMMAND} --sorted --match first",
        f"{COMMAND} --sorted --match first --condition left.a!=right.b",
        f"{COMMAND} --sorted --validate many-to-one --bad-rows skip",
        f"{LAUNCH} mergejoin name=j on=k validate=many-to-one ! csvenc ! fdsink",
    ],
)
def test_each_row_comes_out_before_the_next_goes_in(command):
    steps = [(b"k,a\n1,p\n", b"k,a,b\n1,p,x\n"), (b"1,q\n", b"1,q,x\n"), (b"2,r\n", b"2,r,y\n")]
    assert converse(command, steps)[0] == b""


@pytest.mark.parametrize("row", [b"1", b"1,p", b"1\tp"])
def test_a_first_line_without_a_header_is_enough(row):
    steps = [(row + b"\n", row.replace(b"\t", b",") + b"\n")]
    converse("rowjoin select - --no-header --no-output-header", steps)


def test_a_late_repeat_on_a_live_right_is_an_error():
    with start("rowjoin right.csv - --on k --sorted --validate one-to-one") as process:
        process.stdin.write(b"k,a\n1,p\n")
        expect(process, b"k,b,a\n1,x,p\n")
        rest, said = process.communicate(b"1,q\n", timeout=doors.TIME_OUT)
    assert (rest, process.returncode) == (b"", 1)
    assert b"more than once" in said and b"at line 2 and line 3" in said


@pytest.mark.parametrize("how", ["outer", "left-semi", "right-semi", "right-anti"])
@pytest.mark.parametrize("condition", [[], ["--condition=left.a!='q'"]])
def test_a_live_group_gives_what_a_whole_one_does(how, condition):
    """Each bad row ends a batch."""
    rows = ["1,p", "1,q", "1,r", "2,q", "2,q", "25,s", "25,t"]
    Path("left.csv").write_text("k,a\n" + "".join(f"{row}\n,,,bad\n" for row in rows))

    def run(left):
        flags = f"--on k --sorted --validate many-to-one --left-bad-rows skip --how {how}".split()
        flags += ["--left-skip-lines=0", "--report=report.json", *condition]
        text = Path("left.csv").read_bytes()
        done = subprocess.run(["rowjoin", left, "right.csv", *flags], input=text, **CAPTURE)
        return done.stdout, Path("report.json").read_text()

    assert run("-") == run("left.csv")


BAD_CSV = b'k,a\n1,p\n1,"two\nlines",3\n2,"q"q\n2,"\xff\nx"\nN/A,n\n3,r\n1,late\n3,"open\n3,s\n'


@pytest.mark.parametrize("door", doors.ALL)
def test_bad_rows_are_skipped_with_their_lines(door):
    Path("left.csv").write_bytes(BAD_CSV)
    settings = {"on": "k", "key-type": "number", "select": "left.a, right.b"}
    outcome = door("merge", ["left.csv", "right.csv"], settings | SKIP)
    assert outcome.rows == [("p", "x"), ("r", "z"), ("s", "z")]
    lines = [text.partition("left.csv, line ")[2][:2].strip(":,") for text in outcome.warnings]
    assert [line for line in lines if line] == ["3", "5", "6", "8", "10", "11"]
    said = "".join(outcome.warnings)
    assert "4 rows in all that could not be read" in said
    assert "2 rows in all that could not be joined" in said


def test_a_warning_does_not_wait_for_the_next_row():
    with start(f"{COMMAND} --bad-rows skip") as process:
        process.stdin.write(b"k,a\n1,p\n1,2,3\n")
        assert b"line 3: too many cells" in process.stderr.readline()
        assert process.communicate(b"2,q\n")[0] == b"k,a,b\n1,p,x\n2,q,y\n"


def test_broken_json_lines():
    lines = [b'd":1}', b'{"k":1}', b'{"k":', b'{"k":2}', b'{"k":"\xc3"}', b"x" * 5000]
    lines += [b"{", b'  "k": oops [', b'    {"k":9}', b"}", b'{"k":3}', b'{"k":"cut']
    Path("a.jsonl").write_bytes(b"\n".join(lines))
    flags = ["--bad-rows=skip", "--max-row-size=1K"]
    done = subprocess.run(["rowjoin", "select", "a.jsonl", *flags], **CAPTURE)
    assert done.stdout == b'{"k":1}\n{"k":2}\n{"k":3}\n'
    assert b"skipped 6 rows in all" in done.stderr


def test_a_bad_first_as_of_value_does_not_set_the_type():
    Path("a.csv").write_text("t,a\n?,p\n2025-01-03,q\n2025-01-02,r\n2025-01-04,s\n")
    Path("b.csv").write_text("t,b\n2025-01-01,x\n")
    settings = {"asof": "t", "select": "left.a", **SKIP}
    assert doors.command("merge", ["a.csv", "b.csv"], settings).rows == [("q",), ("s",)]
    assert doors.command("join", ["a.csv", "b.csv"], settings).rows == [("q",), ("r",), ("s",)]


@pytest.mark.parametrize("flags", [[], ["--sorted"], ["--limit=20000"]])
def test_threads_and_demand_change_nothing(flags):
    pick, kinds = random.Random(16), [b"1,2,3", b'1,"a"b', b"1,\xff", b"x,key"]
    rows = [b"1,%030d" % i if pick.random() > 0.01 else pick.choice(kinds) for i in range(30000)]
    Path("left.csv").write_bytes(b"\n".join([b"k,a", b"1,first", *rows]))

    def run(threads, *more):
        command = [*COMMAND.split(), "--key-type=number", "--bad-rows=skip", *flags, *more]
        command[1] = "left.csv"
        done = subprocess.run(command, env=os.environ | {"GST_ROW_THREADS": threads}, **CAPTURE)
        return done.stdout, done.stderr

    out, said = run("4", "--report=report.json")
    assert (out, said) == run("1")
    good = [row + b",x" for row in [b"1,first", *rows] if row not in kinds]
    if "--limit=20000" in flags:
        good = good[:20000]
        rows = rows[: rows.index(good[-1][:-2])]
    assert out.splitlines()[1:] == good
    stats = json.loads(Path("report.json").read_text())
    assert stats["left-bad-rows"] == rows.count(kinds[3])
    assert stats["left-unreadable-rows"] == sum(map(rows.count, kinds[:3]))
    assert b"skipped 100 rows so far" in said and said.count(b"The row is skipped") == 10


def test_a_skipped_line_adds_no_column():
    words = ["rowjoin", "select", "-", "--input-format=jsonl", "--bad-rows=skip", "--format=csv"]
    lines = b'{"k":1}\n{"ghost": tru}\n{"k":2,"late":1}\n'
    done = subprocess.run(words, input=lines, capture_output=True, check=True, timeout=60)
    assert done.stdout == b"k,late\n1,\n2,1\n"
