"""The rowjoin command, as a user runs it."""

import gzip
import json
import os
import pty
import random
import re
import select
import shlex
import shutil
import signal
import subprocess
import uuid
from pathlib import Path

import pytest

COMMAND = shutil.which("rowjoin")
TOOLS = Path(__file__).parents[2] / "plugin" / "tools"
TIME_OUT = 60
VERBS = ["join", "concat", "sort", "select", "unique", "diff", "apply", "keys", "show"]

FILES = {
    "l.csv": "id,v\n2,b\n1,a\n3,c\n",
    "r.csv": "id,w\n1,x\n2,y\n4,z\n",
    "sorted.csv": "id,v\n1,a\n2,b\n3,c\n",
    "late-disorder.csv": "id,w\n1,x\n8,y\n9,z\n2,q\n",
    "l.tsv": "id\tv\n1\ta,b\n",
    "l.jsonl": '{"id":1,"v":null}\n{"id":2,"v":[1.10]}\n',
    "late.jsonl": '{"id":1}\n' * 5000 + '{"id":2,"late":true}\n',
    "bare.txt": "1;x\n2;y\n",
    "ragged.csv": "id,w\n1,x\n2,y\n3,z,surplus\n",
    "on=... or sort with rowsort.csv": "id,w\n2,x\n1,y\n",
}
JOINED = "id,v,w\n2,b,y\n1,a,x\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)


def shell(line, **options):
    return subprocess.run(
        ["bash", "-o", "pipefail", "-c", line],
        capture_output=True,
        encoding="utf-8",
        errors="surrogateescape",
        timeout=TIME_OUT,
        **options,
    )


def output_of(line, **options):
    done = shell(line, **options)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def new_files():
    return sorted(set(os.listdir()) - set(FILES))


def cases(names, table):
    return pytest.mark.parametrize(names, table.values(), ids=table.keys())


RESULTS = {
    "left-order": ("l.csv r.csv --on id", JOINED),
    "flags-first": ("--on=id -- l.csv r.csv", JOINED),
    "how": ("l.csv r.csv --on id --how left_anti", "id,v\n3,c\n"),
    "verb": ("join l.csv r.csv --on id", JOINED),
    "keeps-shared-columns": ("l.tsv l.csv --on id", "id\tv\tv_right\n1\ta,b\ta\n"),
    "overlap-as-asked": ("l.tsv l.csv --on id --overlap right-wins", "id\tv\n1\ta\n"),
    "decimal-limit": ("late.jsonl r.csv --on id --limit 010", '{"id":1,"w":"x"}\n' * 10),
    "sorted": ("sorted.csv r.csv --on id --sorted", "id,v,w\n1,a,x\n2,b,y\n"),
    "limit-ends-order-check": (
        "sorted.csv late-disorder.csv --on id --sorted --limit 1",
        "id,v,w\n1,a,x\n",
    ),
    "standard-input": ("- r.csv --on id < l.csv", JOINED),
    "pipes": ("<(cat l.csv) <(gzip < r.csv) --on id --right-compression gzip", JOINED),
    "json-stays": (
        "l.jsonl r.csv --on id",
        '{"id":1,"v":null,"w":"x"}\n{"id":2,"v":[1.10],"w":"y"}\n',
    ),
    "piped-json": ("- r.csv --on id < l.jsonl", "id,v,w\n1,,x\n2,[1.10],y\n"),
    "piped-tsv-stays": ("- r.csv --on id --left-format tsv < l.tsv", "id\tv\tw\n1\ta,b\tx\n"),
    "tabs-stay": ("- r.csv --on id --left-delimiter tab < l.tsv", "id\tv\tw\n1\ta,b\tx\n"),
    "late-field": (
        "late.jsonl r.csv --on id --format csv",
        "id,w,late\n" + "1,x,\n" * 5000 + "2,y,true\n",
    ),
    "one-side": (
        "l.csv bare.txt --on id --no-right-header --right-columns id,w --right-delimiter ';'",
        JOINED,
    ),
    "side-overrides-all": (
        "l.csv bare.txt --on id --no-header --left-header --right-columns id,w",
        JOINED,
    ),
    "writing": (
        "l.csv r.csv --on id --how left --output-delimiter ';' --output-null-text NULL "
        "--no-output-header",
        "2;b;y\n1;a;x\n3;c;NULL\n",
    ),
    "tiny-memory": ("l.csv r.csv --on id --memory-limit 1 | sort", "1,a,x\n2,b,y\nid,v,w\n"),
    "concat": ("concat l.tsv r.csv --join inner", "id\n1\n1\n2\n4\n"),
    "concat-beside": ("concat l.tsv r.csv --axis 1 --join inner | wc -l", "2\n"),
    "sort": ("sort l.csv --on id --key-type number", FILES["sorted.csv"]),
    "descending": ("sort l.csv --descending id", "id,v\n3,c\n2,b\n1,a\n"),
    "select": ("select l.csv --where 'id != 2' --select 'v as x' --limit 1", "x\na\n"),
    "select-converts": ("select l.tsv --format jsonl", '{"id":"1","v":"a,b"}\n'),
    "select-no-rows": ("select l.csv --limit 0", "id,v\n"),
    "drop": ("select l.jsonl --drop v", '{"id":1}\n{"id":2}\n'),
    "limit-follows-where": ("l.csv r.csv --on id --where 'id = 1' --limit 1", "id,v,w\n1,a,x\n"),
    "where-sees-dropped": ("l.csv r.csv --on id --where 'id = 1' --select 'w as z'", "z\nx\n"),
    "where-sees-suffixed": (
        "l.csv l.tsv --on id --how left --where 'v_right is null' --select id --indicator f",
        "id,f\n2,left_only\n3,left_only\n",
    ),
    "where-sees-alias": (
        """l.csv r.csv --on id --where "z = 'x' or v = 'c'" --select 'w as z'""",
        "z\nx\n",
    ),
    "where-with-sides": (
        """l.csv r.csv --on id --where "right.w = 'x' and id = 1 and v != w" --select 'left.*'""",
        "id,v\n1,a\n",
    ),
    "filtered-sides": (
        "l.csv r.csv --on id --how outer --left-where 'id != 3' --right-where 'id > 1'",
        "id,v,w\n2,b,y\n1,a,\n4,,z\n",
    ),
    "then": (
        "l.csv r.csv --on id --how left --then bare.txt --left-on w --right-on t --empty-keys skip "
        "--no-right-header --right-columns n,t --where 'n > 1' --select 'v, n'",
        "v,n\nb,2\n",
    ),
    "steps-have-own-flags": (
        "sorted.csv r.csv --on id --sorted --select 'id, w' --then l.tsv --on id --how left "
        "--then l.csv --on id --left-where 'v is null'",
        "id,w,v,v_right\n2,y,,b\n",
    ),
}


@cases("arguments, expected", RESULTS)
def test_result(arguments, expected):
    assert output_of(f"rowjoin {arguments}") == expected


@cases("arguments, expected", {k: v for k, v in RESULTS.items() if k != "pipes"})
def test_explained_line_gives_the_result(arguments, expected):
    arguments, rest = re.fullmatch(r"(.*?)( [<|] .*)?", arguments).groups("")
    words = shlex.split(arguments)
    words.insert(words[0] in VERBS, "--explain")
    line = output_of(shlex.join(["rowjoin", *words]))
    assert line.startswith("gst-launch-1.0 ")
    assert output_of(line.rstrip("\n") + rest) == expected


ODD_TEXTS = {
    "spaces": " a  b ",
    "single-quote": "it's",
    "single-quoted": "'a'",
    "double-quote": 'a "b c',
    "double-quoted": '"a b"',
    "backslashes": "a\\ b\\N\\",
    "launch-syntax": "a ! b=c, (d); e.f",
    "shell-syntax": "$(touch x) `touch y` * ~ #",
    "null": "NULL",
    "line-end": "a\nb\tc",
    "unicode": "São 東京",
}


@cases("text", ODD_TEXTS)
def test_explain_quotes_file_names(text):
    shutil.copy("l.csv", text)
    name = shlex.quote(text)
    line = output_of(f"rowjoin {name} - --on id --unmatched-left {name}.rest --explain")
    assert output_of(line, input=FILES["r.csv"]) == JOINED
    assert new_files() == [text, f"{text}.rest"]
    assert Path(f"{text}.rest").read_text() == "id,v\n3,c\n"


@cases("text", {**ODD_TEXTS, "empty": ""})
def test_values_reach_the_join_as_typed(text):
    command = f"rowjoin l.jsonl l.csv --on id --left-suffix _l --right-suffix {shlex.quote(text)}"
    for line in command, output_of(f"{command} --explain"):
        assert list(json.loads(output_of(line).splitlines()[0])) == ["id", "v_l", f"v{text}"]


def test_needs_no_environment():
    bare = {"PATH": os.defpath, "HOME": os.getcwd()}
    assert output_of(f"{COMMAND} l.csv r.csv --on id", env=bare) == JOINED
    assert new_files() == []
    line = output_of(f"{COMMAND} l.csv r.csv --on id --explain", env=bare)
    assert output_of(line, env=bare) == JOINED


def test_all_outputs_in_one_pass():
    output_of(
        "cat l.tsv | rowjoin l.csv - --on id --right-format tsv -o out.jsonl.gz "
        "--unmatched-left left.csv --unmatched-right right --report report.json"
    )
    assert gzip.decompress(Path("out.jsonl.gz").read_bytes()) == (
        b'{"id":"1","v":"a","v_right":"a,b"}\n'
    )
    assert Path("left.csv").read_text() == "id,v\n2,b\n3,c\n"
    assert Path("right").read_text() == "id\tv\n"
    report = json.loads(Path("report.json").read_text())
    wanted = {"left-read": 3, "left-unmatched": 2, "right-complete": True, "rows-out": 1}
    assert wanted.items() <= report.items()


def test_each_step_has_its_outputs_and_its_share():
    line = (
        "rowjoin l.csv r.csv --on id --unmatched-left a --report report.json --then l.tsv --on id "
        "--unmatched-left b --where 'id = 7' --memory-limit 8M"
    )
    assert output_of(line) == "id,v,w,v_right\n"
    assert [Path(name).read_text() for name in "ab"] == ["id,v\n3,c\n", "id,v,w\n2,b,y\n"]
    report = json.loads(Path("report.json").read_text())
    assert ([step["rows-out"] for step in report["steps"]], report["rows-written"]) == ([2, 1], 0)
    assert re.findall(r"memory-limit=(\S+)", output_of(f"{line} --explain")) == ["1M", "1M"]


def test_a_file_named_like_a_verb_is_still_joined():
    shutil.copy("l.csv", "select")
    assert output_of("rowjoin select r.csv --on id") == JOINED
    assert output_of("rowjoin select r.csv --select w --limit 1") == "w\nx\n"
    shutil.copy("l.csv", "join")
    for inputs in "join r.csv", "join join r.csv":
        assert output_of(f"rowjoin {inputs} --on id") == JOINED
    assert output_of("rowjoin join r.csv join --on id") == "id,w,v\n1,x,a\n2,y,b\n"


@pytest.mark.parametrize("flags", ["", "--memory-limit 1"])
def test_descending_is_the_mirror_but_for_ties(flags):
    texts, numbers = [None, "", "a", "a\0", "ab", "b" * 20], [None, -10, -1.5, 0, 1, 1.5, 10]
    choose = random.Random(1).randrange
    ranks = [(choose(len(texts)), choose(len(numbers)), i) for i in range(500)]
    rows = (json.dumps({"t": texts[t], "n": numbers[n], "i": i}) for t, n, i in ranks)
    Path("in.jsonl").write_text("\n".join(rows))
    for keys, order in {
        "--descending t": lambda rank: -rank[0],
        "--descending n --key-type number": lambda rank: -rank[1],
        "--on t,n --key-type text,number --descending t": lambda rank: (-rank[0], rank[1]),
        "--on n,t --key-type number,text --descending t": lambda rank: (rank[1], -rank[0]),
    }.items():
        lines = output_of(f"rowjoin sort in.jsonl {keys} {flags}").splitlines()
        assert [json.loads(line)["i"] for line in lines] == [r[2] for r in sorted(ranks, key=order)]


FAILURES = {
    "step-lacks-key": ("l.csv r.csv --on id --then l.tsv", 2, "joining l.tsv: the join has no key"),
    "step-needs-sorted": ("l.csv r.csv --on id --then l.tsv --check-order none", 2, "only with"),
    "step-input-twice": ("- r.csv --on id --then - --on id", 2, "can be read only once"),
    "where-unknown": ("l.csv r.csv --on id --where x=1", 1, 'the joined rows: no column "x"'),
    "bad-where": ("l.csv r.csv --on id --where 'id >'", 2, ": --where, character 5"),
    "bad-side-where": ("l.csv r.csv --on id --right-where 'id >'", 2, ": --right-where, char"),
    "query-of-file": ("l.csv r.csv --on id --left-query 'select 1'", 2, "use --left-where."),
    "descending-no-key": ("sort l.csv --on id --descending v", 2, "List it in --on too."),
    "drop-unknown": ("select l.jsonl --drop x -o a", 1, 'no column "x"'),
    "drop-all": ("select l.csv --drop id,v", 1, "--drop leaves no column."),
    "no-input": ("", 2, "a join takes 2 inputs, but got 0."),
    "one-to-join": ("join l.csv --on id", 2, "a join takes 2 inputs, but got 1."),
    "none-to-concat": ("concat", 2, "takes at least 1 input, but got 0."),
    "no-key": (
        "l.csv r.csv",
        2,
        "Set --on, or both --left-on and --right-on. To find one, use rowjoin keys",
    ),
    "no-sort-key": ("sort l.csv", 2, "Set --on.\n"),
    "join-flag-in-sort": ("sort l.csv --on id --how left", 2, 'no flag "--how"'),
    "no-value": ("l.csv r.csv --on --trim", 2, "--on needs a value."),
    "twice": ("l.csv r.csv --on id --on v", 2, "--on is given twice."),
    "bad-choice": ("l.csv r.csv --how both", 2, "one of inner, left, right, outer"),
    "bad-number": ("l.csv r.csv --limit ten", 2, '--limit cannot be "ten".'),
    "bad-size": ("l.csv r.csv --on id --memory-limit lots", 2, '--memory-limit "lots" is not'),
    "needs-sorted": ("l.csv r.csv --on id --check-order none", 2, "only with --sorted"),
    "needs-table": ("l.csv r.csv --on id --if-exists append", 2, "is for writing a table"),
    "empty-name": ("l.csv r.csv --on id -o ''", 2, "name is empty"),
    "input-twice": ("- /dev/stdin --on id", 2, "can be read only once"),
    "output-twice": ("l.csv r.csv --on id -o a --report ./a", 2, "where another output goes"),
    "stdout-twice": ("l.csv r.csv --on id --unmatched-left -", 2, "where another output goes"),
    "given-for-all": ("l.csv r.csv --on id --delimiter ab", 2, ': --delimiter "ab" cannot'),
    "given-for-side": ("l.csv r.csv --on id --right-delimiter ab", 2, ": --right-delimiter "),
    "given-for-output": ("l.csv r.csv --on id --output-delimiter ab", 2, ": --output-delimiter "),
    "expression-stays": ("l.csv r.csv --on id --condition '1 how=3'", 2, "\n  1 how=3\n"),
    "explain-latin-1": ("$'caf\\xe9' r.csv --on id --explain", 2, '"caf\\xe9" is not UTF-8'),
    "database-file": ("l.jsonl r.csv --on id -o a.duckdb", 2, "duckdb:a.duckdb#table"),
    "workbook": ("l.csv r.csv --on id -o a.ODS", 2, "a format that rowjoin does not write"),
    "closed-output": ("l.csv r.csv --on id >&-", 1, "Cannot write standard output"),
    "closed-input": ("- r.csv --on id <&-", 1, "Cannot read standard input"),
    "missing-file": ("l.csv none.csv --on id", 1, "none.csv: No such file"),
    "report-nowhere": ("l.csv r.csv --on id -o a --report none/r", 1, "Cannot write none/r"),
    "report-full": ("l.csv r.csv --on id -o a --report /dev/full", 1, "No space left"),
    "help-full": ("--help > /dev/full", 1, "No space left"),
    "quoted-text-stays": ("l.csv r.csv --on 'a how=left'", 1, 'no column "a how=left"'),
    "side-of-reader": ("l.csv ragged.csv --on id", 1, "check --right-delimiter. If"),
    "side-of-join": ("r.csv l.csv --left-on id --right-on v --key-type number", 1, "--right-null"),
    "disorder-at-end": (
        "sorted.csv late-disorder.csv --on id --sorted -o a --unmatched-left b --report c",
        1,
        "late-disorder.csv, line 5: not sorted",
    ),
    "file-name-stays": (
        "sorted.csv on=* --on id --sorted",
        1,
        'rowjoin: on=... or sort with rowsort.csv, line 3: not sorted by "id": "1" comes after '
        '"2".\nLeave out --sorted',
    ),
}


@cases("arguments, status, message", FAILURES)
def test_failure(arguments, status, message):
    done = shell(f"rowjoin {arguments}", stdin=subprocess.DEVNULL)
    assert message in done.stderr
    assert done.returncode == status
    assert new_files() == []


def test_only_what_is_close_is_suggested():
    Path("wide.csv").write_text("id,date,total,Customer Name,東京\n")
    wanted = {
        "--ignorecase": "--ignore-case",
        "-on id": "--on",
        "--hwo": "--how",
        "--no-heder": "--no-header",
        "--delim": "--delimiter",
        "--distinct": None,
        "--right-sep": None,
        "--left": None,
        "--how letf": "left",
        "--how anti": None,
        "dif l.csv r.csv": "diff",
        "merge l.csv r.csv": None,
        "sort wide.csv --on idd": '"id"',
        "sort wide.csv --on customername": '"Customer Name"',
        "sort wide.csv --on name": None,
        "sort wide.csv --on 京都": None,
    }
    found = {}
    for arguments in wanted:
        done = shell(f"rowjoin {arguments}")
        assert done.returncode in (1, 2)
        found[arguments] = (re.findall(r"Did you mean (.*)\?", done.stderr) or [None])[0]
    assert found == wanted


WARNINGS = {
    "samples": ("a b", "c d", "", 'left keys:  "a", "b"\n  right keys: "c", "d"\nCheck'),
    "trim": ("a_ b_", "c a", "", "try --trim."),
    "case": ("ab cd", "XY AB", "", "try --ignore-case."),
    "zeros": ("007 008", "9 7", "", "try --key-type number."),
    "decimals": ("7 8", "9.0 7.0", "", "try --key-type number."),
    "dates": ("2025-01-31", "31.01.2025", "", "try --key-type date."),
    "repeats": ("a a", "a a a", "", "so 2 left rows and 3 right rows gave 6 rows."),
    "blanks": ("a ", "a ", "", "b.csv: 1 row had a blank key"),
    "advice-taken": ("007 008", "9 7", "--key-type number", None),
    "blanks-as-asked": ("a ", "a ", "--empty-keys match", None),
    "semi-does-not-grow": ("a a", "a a", "--how left-semi", None),
    "cut-by-limit": ("a b", "b", "--how left --limit 1", None),
    "quiet": ("a", "b", "-q", None),
}


@cases("left, right, flags, message", WARNINGS)
def test_warning(left, right, flags, message):
    for name, keys in ("a.csv", left), ("b.csv", right):
        rows = "".join(f"{key.replace('_', ' ')},1\n" for key in keys.split(" "))
        Path(name).write_text(f"id,n\n{rows}")
    done = shell(f"rowjoin a.csv b.csv --on id {flags}")
    assert done.returncode == 0
    assert message in done.stderr if message else done.stderr == ""
    assert done.stderr.count("try --") == (message or "").count("try --")


@pytest.mark.parametrize("flags", ["", "--sorted"])
def test_empty_input_is_pointed_out(flags):
    done = shell(f"echo id | rowjoin sorted.csv - --on id {flags}")
    assert (done.returncode, done.stderr) == (0, "rowjoin: warning: the right input has no rows.\n")


def test_closed_pipe_is_quiet():
    done = shell("rowjoin late.jsonl late.jsonl --on id | head -n 1")
    assert (done.stdout, done.stderr) == ('{"id":1}\n', "")
    assert done.returncode == 128 + signal.SIGPIPE


def test_closed_pipe_tells_of_lost_files():
    done = shell("rowjoin late.jsonl late.jsonl --on id --report r | head -n 1")
    assert "no output file is kept" in done.stderr
    assert (done.returncode, new_files()) == (1, [])


def read_until(terminal, pattern):
    text = ""
    while not re.search(pattern, text):
        assert select.select([terminal], [], [], TIME_OUT)[0], text
        text += os.read(terminal, 4096).decode()
    return text


@pytest.fixture
def start_on_terminal():
    terminal, screen = pty.openpty()
    processes = []

    def start(arguments):
        processes.append(
            subprocess.Popen(
                ["env", "--default-signal=INT", COMMAND, *arguments.split()],
                stdin=subprocess.PIPE,
                stderr=screen,
                bufsize=0,
            )
        )
        return processes[-1], terminal

    yield start
    for process in processes:
        with process:
            process.kill()
    os.close(screen)
    os.close(terminal)


def test_progress_and_summary(start_on_terminal):
    process, terminal = start_on_terminal("- r.csv --on id -o out.csv")
    process.stdin.write(b"id,v\n" + b"1,a\n" * 1000 + b"7,b\n")
    read_until(terminal, "1,004 rows read, 1,000 rows written")
    process.stdin.close()
    text = read_until(terminal, r"wrote 1,000 rows in [\d.]+ s\.")
    assert "\r\033[Krowjoin: matched 1,000 of 1,001 left rows and 1 of 3 right rows." in text
    assert process.wait(TIME_OUT) == 0


INTERRUPTS = {
    "idle-pipe": ("- r.csv --on id", signal.SIGINT),
    "long-run": ("big.csv big.csv --how cross --condition left.n!=right.n", signal.SIGINT),
    "terminated": ("- r.csv --on id", signal.SIGTERM),
}


@cases("arguments, number", INTERRUPTS)
def test_interrupt(start_on_terminal, arguments, number):
    Path("big.csv").write_text("n\n" + "1\n" * 500_000)
    process, terminal = start_on_terminal(f"{arguments} -o l.csv --unmatched-left a --report b")
    read_until(terminal, "rows read")
    process.send_signal(number)
    assert process.wait(TIME_OUT) == -number
    assert new_files() == ["big.csv"]
    assert Path("l.csv").read_text() == FILES["l.csv"]


def test_interrupt_that_also_ends_the_input(start_on_terminal):
    for _ in range(20):
        process, _terminal = start_on_terminal("- r.csv --on id -o out.csv")
        process.stdin.write(b"id,v\n" + b"1,a\n" * 50_000)
        process.send_signal(signal.SIGINT)
        process.stdin.close()
        assert process.wait(TIME_OUT) == -signal.SIGINT
        assert new_files() == []


def test_memory_limit_is_the_total():
    with open("big.csv", "w") as file:
        file.write("id,text\n")
        file.writelines(f"{n * 7919 % 600_000},{'x' * 100}\n" for n in range(600_000))
    peak = output_of(
        "command time -f %M -o /dev/stdout rowjoin big.csv big.csv --on id --memory-limit 48M "
        "-o /dev/null --report report.json"
    )
    report = json.loads(Path("report.json").read_text())
    assert (report["rows-out"], report["spilled"]) == (600_000, True)
    assert int(peak) <= 48 * 1024


def list_flags(text):
    """Those that start an entry of the help, and those for one side."""
    lines = re.findall(r"^  (?:-\w, )?((?:--[a-z-]+ ?)+)", text, re.MULTILINE)
    return set(" ".join(lines).split())


def read_man_page():
    return Path(COMMAND).with_name("rowjoin.1").read_text().replace("\\-", "-")


@pytest.mark.parametrize("word", VERBS)
def test_help_man_page_and_completion_agree(word):
    brief, full = output_of(f"rowjoin {word} --help"), output_of(f"rowjoin {word} --help-all")
    assert brief.startswith("Usage: rowjoin ") and "\nExamples:\n  rowjoin " in brief
    assert len(brief.splitlines()) <= 60
    assert max(map(len, (brief + full).splitlines())) <= 80
    assert {"--delimiter"} < list_flags(brief) < list_flags(full)
    assert list_flags(full) <= set(re.findall(r"--[a-z-]+", read_man_page()))
    assert set(complete(f"{word} --")) == list_flags(full)


def list_properties(element):
    text = output_of(f"gst-inspect-1.0 {element}")
    names = set(re.findall(r"^  ([a-z-]+) *: .*\n +flags: readable, writable", text, re.MULTILINE))
    return names - {"name", "parent", "index", "allow-gaps", "allow-partial", "batch-size"}


@pytest.mark.parametrize(
    "word, element, heading",
    [
        ("join", "hashjoin", "Joining"),
        ("join", "mergejoin", "Joining"),
        ("diff", "rowdiff", "Comparing"),
        ("apply", "rowapply", "Applying"),
        ("concat", "rowconcat", "Stacking"),
        ("show", "rowfilesrc", "Reading files"),
        ("select", "rowfilesink", "Writing files"),
    ],
)
def test_every_property_is_in_the_full_help_even_without_a_subject(word, element, heading):
    text = re.sub(r"--(no-)?(input-|output-)?", "--", output_of(f"rowjoin {word} --help-all"))
    # One --allow-empty and one --memory-limit serve the inputs and the outputs.
    names = list_properties(element) - {"location", "allow-empty", "memory-limit"}
    assert names and {f"--{name}" for name in names} <= list_flags(text)

    table = (TOOLS / "flag-table.c").read_text()
    without_row = {f"--{name}" for name in names if not re.search(f'"(\\w+put-)?{name}"', table)}
    assert without_row or word == "join"
    assert without_row <= list_flags(text.partition(f"\n{heading}:\n")[2].partition("\n\n")[0])


def test_every_function_is_in_the_full_help_and_the_man_page():
    refusal = shell("rowjoin select l.csv --where 'none(id)'").stderr
    names = re.search(r"Use one of (.*)\.", refusal)[1].split(", ")
    text = output_of("rowjoin --help-all").partition("\nExpressions:\n")[2]
    assert re.findall(r"^  (\w+)\(", text, re.MULTILINE) == names
    assert re.findall(r"^\\fB\\&(\w+)\(", read_man_page(), re.MULTILINE) == names


def complete(typed):
    return output_of(
        f"source {TOOLS}/completion.bash; COMP_WORDS=(rowjoin {typed}); "
        'COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _rowjoin rowjoin; echo "${COMPREPLY[@]}"'
    ).split()


COMPLETIONS = {
    "command-or-file": ("so", ["sort", "sorted.csv"]),
    "choice": ("a b --how left-", ["left-semi", "left-anti"]),
    "verb": ("j", ["join"]),
    "choice-on-second-line": ("join a b --how f", ["full"]),
    "choice-after-equals": ("a b --how = o", ["outer"]),
    "choice-of-side": ("a b --right-format j", ["jsonl", "json"]),
    "file-is-left-to-bash": ("a b -o l", []),
}


@cases("typed, expected", COMPLETIONS)
def test_completion(typed, expected):
    assert complete(typed) == expected


def test_real_data(real_data):
    data = real_data / "ourairports"
    for flags in "", "--sorted":
        shell(
            f"rowjoin {data}/runways.csv {data}/airport-frequencies.csv --on airport_ident "
            f"{flags} -o out.csv --report report.json",
            check=True,
        )
        report = json.loads(Path("report.json").read_text())
        counts = [report[name] for name in ("rows-out", "left-unmatched", "right-unmatched")]
        assert counts == [49_403, 32_437, 448]


SECRET_USES = {
    "explain": ("{uri}#t r.csv --on id -o {uri}#u --explain", 0, "me@localhost/db#t"),
    "no-table": ("{uri} r.csv --on id", 2, "names no table"),
    "same-table": ("l.csv r.csv --on id -o {uri}#t --unmatched-left {uri}#t", 2, "another"),
    "report": ("l.csv r.csv --on id --report {uri}#t", 2, "cannot go to a database"),
    "as-a-choice": ("l.csv --how {uri}#t", 2, "--how cannot be"),
    "as-a-key": ("l.csv r.csv --on {uri}#t", 2, "--on needs a value"),
    "as-a-test": ("select l.csv --where {uri}#t", 2, "--where needs a value"),
    "url-as-a-type": (
        "sort l.csv --key-type 'https://localhost/a?sig=hunter2'",
        2,
        "needs a value",
    ),
    "unknown-flag": ("l.csv --uri={uri}", 2, "no flag"),
    "file-flag": ("{uri}#t r.csv --on id --left-delimiter , --explain", 2, "not a table"),
}


@cases("arguments, status, message", SECRET_USES)
def test_password_is_never_shown(arguments, status, message):
    done = shell("rowjoin " + arguments.format(uri="postgresql://me:hunter2@localhost/db"))
    assert done.returncode == status
    assert message in done.stdout + done.stderr
    assert "hunter2" not in done.stdout + done.stderr


@pytest.mark.parametrize("name, mark", [("https://example.org/a", " "), ("https://a.org/?b", "=")])
def test_column_may_be_named_like_a_url(name, mark):
    Path("links.csv").write_text(f"{name}\nb\na\n")
    assert shell(f"rowjoin sort links.csv --on{mark}'{name}'").stdout == f"{name}\na\nb\n"


@pytest.fixture(params=["POSTGRESQL", "CLICKHOUSE", "DUCKDB"])
def database(request):
    is_embedded = request.param == "DUCKDB"
    variable = "ROWJOIN_DUCKDB_LIBRARY" if is_embedded else f"ROWJOIN_TEST_{request.param}"
    if variable not in os.environ:
        pytest.skip("needs tests/support/with-databases")
    return "duckdb:shop.duckdb" if is_embedded else os.environ[variable]


def test_table_as_output_and_input(database):
    table = f"'{database}#t{uuid.uuid4().hex}'"
    output_of(f"rowjoin l.csv r.csv --on id -o {table}")
    done = shell(f"rowjoin l.csv r.csv --on id -o {table}")
    assert (done.returncode, "--if-exists" in done.stderr) == (1, True)
    output_of(f"rowjoin l.csv r.csv --on id --how left -o {table} --if-exists replace")

    expected = "id,w,v,w_right\n1,x,a,x\n2,y,b,y\n"
    assert output_of(f"rowjoin r.csv {table} --on id") == expected
    assert output_of(f"rowjoin r.csv {table} --on id --sorted") == expected


def test_query_as_input(database):
    name = f"t{uuid.uuid4().hex}"
    output_of(f"rowjoin select r.csv -o '{database}#{name}'")
    query = shlex.quote(f"select * from {name} where w > 'x'")
    line = f"rowjoin sorted.csv '{database}' --right-query {query}"
    for flags in "", "--sorted":
        assert output_of(f"{line} --on id {flags}") == "id,v,w\n2,b,y\n"


@pytest.mark.parametrize("order", ["asof", "key"])
def test_table_is_sorted_for_an_asof_merge(database, order):
    table = f"'{database}#t{uuid.uuid4().hex}'"
    Path("q.csv").write_text("k,t\nb,10\na,100\nb,9\na,8\n")
    Path("p.csv").write_text("k,t\na,9\nb,11\n")
    output_of(f"rowjoin select q.csv --column-types text,integer -o {table}")
    line = f"rowjoin p.csv {table} --on k --asof t --sorted --asof-order {order}"
    assert output_of(line) == "k,t,t_right\na,9,8\nb,11,10\n"


@pytest.mark.parametrize("database", ["POSTGRESQL", "CLICKHOUSE"], indirect=True)
def test_refused_login(database):
    done = shell(f"rowjoin '{re.sub(':[^:@]*@', ':hunter2@', database)}#t' r.csv --on id")
    assert done.returncode == 1
    assert "127.0.0.1" in done.stderr
    assert "hunter2" not in done.stderr


def test_it_loads_only_the_library_of_its_own_release():
    release = output_of("rowjoin --version").split()[1]
    versions = re.findall(r"GST_ROW_PRIVATE\S*", output_of(f"nm -D {shlex.quote(COMMAND)}"))
    assert set(versions) == {f"GST_ROW_PRIVATE_{release}"}
