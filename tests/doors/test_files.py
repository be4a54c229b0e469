"""Awkward files are read rightly, or refused with the way out, through every door."""

import gzip
import json
import lzma
import os
import pty
import subprocess
from pathlib import Path

import databases
import doors
import pytest
from rowjoin import Error, connect

DITTOS = b'id\tby\tqty\n1\t"\t5\n2\t"\t6\n'
ADJACENT = b'id\tby\tqty\tz\n1\tAnn\t5\ta\n2\t"\t"\tb\n'
INCHES = b'id\tsize\r\n1\t"big\r\n2\tsmall\r\n3\t5"\r\n'
BLUE = b'id\tname\tpath\n1\t"Blue" two\tC:\\new\\data\n'
BOX = b'id,name\n1,"a \\"big\\" box"\n'
NUMBERS = "n\n1\n2\n3\n"

# A file's name and bytes, its settings, and its rows or the setting that its error names.
READINGS = {
    "dittos": ("f.tsv", DITTOS, {}, "quote"),
    "dittos-as-text": ("f.tsv", DITTOS, {"quote": "none"}, [("1", '"', "5"), ("2", '"', "6")]),
    "dittos-as-quotes": ("f.tsv", DITTOS, {"quote": "double"}, [("1", "\t5\n2\t", "6")]),
    "one-ditto": ("f.tsv", b'id\tby\n1\t"\n', {}, "quote"),
    "adjacent-dittos": ("f.tsv", ADJACENT, {}, "quote"),
    "adjacent-dittos-as-text": (
        "f.tsv", ADJACENT, {"quote": "none"}, [("1", "Ann", "5", "a"), ("2", '"', '"', "b")],
    ),
    "dittos-in-a-short-row": ("f.tsv", b'a\tb\tc\td\n1\t2\t3\t4\n2\t"\t"\n', {}, "quote"),
    "inches-and-short-row": ("f.tsv", b'id\tby\tqty\n1\t"big\t5\n2\tx\n3\t12"\t6\n', {}, "quote"),
    "inches-and-long-row": ("f.tsv", b'id\tby\n1\t"big\n2\tx\ty\n3\t12"\n', {}, "quote"),
    "inches-in-a-short-row": ("f.tsv", b'id\tby\tqty\n1\t"big\t5\n3\t12"\n', {}, "quote"),
    "quoted-tab": ("f.tsv", b'a\tb\tc\n1\t"\t"\t3\n', {}, [("1", "\t", "3")]),
    "lines-with-a-tab": ("f.tsv", b'id\tnote\n1\t"a\nb\tc\nd"\n', {}, [("1", "a\nb\tc\nd")]),
    "indented-lines": ("f.tsv", b'id\tcode\n1\t"a\nb\n\tc\n\td"\n', {}, [("1", "a\nb\n\tc\n\td")]),
    "inches": ("f.txt", INCHES, {}, "quote"),
    "quote-in-header": ("f.tsv", b'id\t"size\n1\t5"\n', {}, "quote"),
    "line-break": ("f.tsv", b'id\tnote\n1\t"a\nb"\n', {}, [("1", "a\nb")]),
    "commas": ("f.csv", b'id,by,qty\n1,",5\n2,",6\n', {}, [("1", ",5\n2,", "6")]),
    "blue": ("f.tsv", BLUE, {}, "quote"),
    "blue-as-text": ("f.tsv", BLUE, {"quote": "none"}, [("1", '"Blue" two', "C:\\new\\data")]),
    "box": ("f.csv", BOX, {}, "escape"),
    "box-unclosed": ("f.csv", b'id,name\n1,"5\\""\n', {}, "escape"),
    "box-escaped": ("f.csv", BOX, {"escape": "backslash"}, [("1", 'a "big" box')]),
    "other-backslashes": (
        "f.csv", b'id,"\\"a",b\n1,"C:\\new\\\\",\\\\x\n', {"escape": "backslash"},
        [("1", "C:\\new\\", "\\\\x")],
    ),
    "no-last-line-end": ("f.csv", b"id,name\n1,a\n2,", {}, [("1", "a"), ("2", "")]),
    "short-before-a-cr": ("f.csv", b"id,name\r1,a\r2\r", {}, [("1", "a"), ("2", None)]),
    "cut-and-skipped": ("f.csv", b"id,name\n1,a\n2", {"bad-rows": "skip"}, [("1", "a")]),
    "row-names-in-txt": ("f.txt", b"depth\nnorth\t12\nsouth\t15\n", {}, "delimiter"),
    "tabs-without-a-header": ("f.txt", b"a\nb\tc\nd\te\n", {"header": False}, "delimiter"),
    "tabs-as-text": ("f.txt", b"a\nx\t1\ny\t2\n", {"delimiter": ","}, [("x\t1",), ("y\t2",)]),
    "row-names": ("f.tsv", b"depth\nnorth\t12\nsouth\t15\n", {}, "columns"),
    "row-names-named": (
        "f.tsv", b"depth\nnorth\t12\nsouth\t15\n", {"columns": "id,depth"},
        [("north", "12"), ("south", "15")],
    ),
    "empty-rows-first": (
        "f.csv", b"\r\nx\r\n\r\n", {"header": False, "empty-rows": "keep"}, [("",), ("x",), ("",)],
    ),
    "copy-one-column": (
        "f.txt", b"\n\\N\nx\n\n\\N\n", {"dialect": "postgresql", "header": False},
        [("",), (None,), ("x",), ("",), (None,)],
    ),
    "copy-empty-row": (
        "f.txt", b"a\tb\n\n1\t2\n", {"dialect": "postgresql", "empty-rows": "keep"},
        [("", None), ("1", "2")],
    ),
    "not-finite": (
        "f.jsonl", b'{"a": NaN, "b": Infinity, "c": [-Infinity]}\n', {},
        [("NaN", "Infinity", "[-Infinity]")],
    ),
    "latin-1": ("f.csv", b"a\nK\xf6ln\n", {"encoding": "latin-1"}, [("Köln",)]),
    "utf-8-sig": ("f.csv", "a\nKöln\n".encode("utf-8-sig"), {"encoding": "utf-8-sig"}, [("Köln",)]),
    "utf-16-le": ("f.csv", "a\nKöln\n".encode("utf-16-le"), {"encoding": "utf-16-le"}, [("Köln",)]),
    "padded-gzip": ("f.csv.gz", gzip.compress(b"a\n1\n") + bytes(512), {}, [("1",)]),
}  # fmt: skip


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("n.csv").write_text(NUMBERS)


@pytest.fixture
def server(tmp_path):
    opened = databases.open_server("postgresql", tmp_path)
    yield opened
    opened.close()


def rowjoin(*words, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.run(["rowjoin", *words], timeout=doors.TIME_OUT, check=False, **options)


def concat(door, inputs, reading, **own):
    return door("concat", inputs, {**own, **{f"input-{k}": v for k, v in reading.items()}})


def assert_names(door, outcome, setting):
    assert doors.name_setting(door, setting) in outcome.error


@pytest.mark.parametrize("door", doors.ALL)
@pytest.mark.parametrize("name", READINGS)
def test_reading(door, name):
    path, data, settings, expected = READINGS[name]
    Path(path).write_bytes(data)
    outcome = concat(door, [path, path], settings)
    if isinstance(expected, str):
        assert_names(door, outcome, expected)
        assert "dialect" not in outcome.error
    else:
        assert (outcome.error, outcome.rows) == (None, expected * 2)


@pytest.mark.parametrize("door", doors.ALL)
@pytest.mark.parametrize(("n_rows", "end"), [(1, "\n"), (1, "\r"), (100_000, "\r\n")])
def test_a_cut_last_row_is_an_error(door, n_rows, end):
    Path("f.csv").write_text(f"id,name,amt{end}" + f"1,a,100{end}" * n_rows + "2,b")
    error = concat(door, ["f.csv", "n.csv"], {}).error
    assert f"f.csv, line {n_rows + 2}: the input is cut off" in error


@pytest.mark.parametrize("door", doors.ALL)
def test_short_rows_are_counted(door):
    Path("f.csv").write_text("n,a\n" + ("0,whole\n" * 100_000 + "1\n\n") * 3)
    outcome = door("join", ["f.csv", "n.csv"], {"on": "n", "select": "a"})
    assert outcome.rows == [(None,)] * 3
    assert len(outcome.warnings) == 1
    assert "f.csv: filled 3 short rows with nulls, starting on line 100002." in outcome.warnings[0]


@pytest.mark.parametrize("door", doors.ALL)
@pytest.mark.parametrize("text", ["x,y\n1,2\n,\n5,6\n", "x\r\n1\r\n\r\n5\r\n"])
def test_an_empty_row_shifts_no_others(door, text):
    Path("f.csv").write_text(text)

    def pair(**reading):
        return concat(door, ["f.csv", "n.csv"], reading, axis=1)

    refused = pair()
    assert "f.csv, line 3" in refused.error
    assert_names(door, refused, "empty-rows")
    for choice, column in {"keep": ["1", "", "5"], "skip": ["1", "5", None]}.items():
        assert [row[0] for row in pair(**{"empty-rows": choice}).rows] == column


@pytest.mark.parametrize("door", doors.ALL)
def test_empty_rows_at_the_end_shift_nothing(door):
    Path("f.csv").write_text("x\r\n1\r\n\r\n\r\n")
    rows = concat(door, ["f.csv", "n.csv"], {}, axis=1).rows
    assert rows == [("1", "1"), (None, "2"), (None, "3")]


def test_skipped_rows_are_counted():
    Path("f.csv").write_text("n,x\r\n" + "1,2\r\n,\r\n\r\n" * 50_000)
    screen, terminal = pty.openpty()
    rowjoin("f.csv", "n.csv", "--on=n", "--report=r.json", stderr=terminal)
    os.close(terminal)
    with open(screen, "rb", buffering=0) as said:
        assert b"skipped 100,000 empty rows." in said.read(4096)
    stats = json.loads(Path("r.json").read_text())
    assert (stats["left-empty-rows"], stats["right-empty-rows"]) == (100_000, 0)


def report(*words):
    assert rowjoin(*words, "--report=r.json").returncode == 0
    return json.loads(Path("r.json").read_text())


@pytest.mark.parametrize("more", [[], ["--sorted"]])
@pytest.mark.parametrize("test", ["n = '1'", "n = '0'"])
def test_skipped_rows_are_counted_through_filters(test, more):
    Path("f.csv").write_text("n,x\n1,a\n" + "2,b\n" * 100_000 + "\n3,c\n,\n3,too,many\n")
    filters = [f"--left-where={test}", f"--right-where={test}", "--on=n", *more]
    steps = report("f.csv", "f.csv", "--bad-rows=skip", *filters, "--then=f.csv", *filters[1:])
    counts = [
        (step.get(f"{side}-empty-rows"), step.get(f"{side}-unreadable-rows"))
        for step in steps["steps"]
        for side in ("left", "right")
    ]
    assert counts == [(2, 1), (2, 1), (None, None), (2, 1)]


@pytest.mark.parametrize("more", [[], ["--sorted"]])
def test_a_side_that_is_not_complete_counts_the_empty_rows_before_its_last_row(more):
    Path("f.csv").write_text("n,x\n" + "".join(f",\n{n:06},a\n" for n in range(300_000)))
    stats = report("f.csv", "f.csv", "--on=n", "--limit=100000", *more)
    assert not stats["left-complete"]
    assert 100_000 <= stats["left-read"] <= stats["left-empty-rows"] < 300_000


def test_counts_that_were_not_taken_are_left_out():
    join = ("n.csv", "n.csv", "--on=n")
    fields = report(*join).keys()
    assert fields - report(*join, "--limit=1").keys() == {"left-unmatched", "right-unmatched"}
    assert fields - report(*join, "--match=first").keys() >= {
        "left-repeated-keys",
        "right-repeated-keys",
        "many-to-many-keys",
    }


def test_a_stored_dataset_has_no_count_of_skipped_rows():
    Path("f.csv").write_text("n\n1\n\n2\n")
    with connect() as db:
        rows = db.read("f.csv")
        stats = rows.concat(db.read("n.csv")).merge(rows, on="n", validate="many_to_one").stats
    assert (stats.get("left_empty_rows"), stats["right_empty_rows"]) == (None, 1)


def test_a_limit_cuts_no_unmatched_rows_short():
    Path("f.csv").write_text("n\n1\n2\n" + "9\n" * 10_000)
    job = ("f.csv", "n.csv", "--on=n", "--limit=1", "--unmatched-left=u.csv")
    assert b"--limit would leave" in rowjoin(*job).stderr
    assert not Path("u.csv").exists()
    assert rowjoin(*job, "--where=n = '1'").stdout == b"n\n1\n"
    assert Path("u.csv").read_text() == "n\n" + "9\n" * 10_000


@pytest.mark.parametrize("door", doors.ALL)
def test_a_long_preamble_gets_a_hint(door):
    Path("f.csv").write_text("Some remark\n" * 30 + "n;x\n1;2\n")
    assert_names(door, door("join", ["f.csv", "n.csv"], {"on": "n"}), "skip-lines")


@pytest.mark.parametrize("door", doors.ALL)
def test_a_plain_header_gets_no_hint(door):
    Path("f.csv").write_text("alpha,beta\n1,2\n")
    error = door("join", ["f.csv", "n.csv"], {"on": "n"}).error
    assert "no column" in error
    assert doors.name_setting(door, "skip-lines") not in error


def test_one_column_is_singular():
    Path("r.tsv").write_text("depth\nnorth\t12\nsouth\t15\n")
    assert b"there is 1 column." in rowjoin("sort", "r.tsv", "--on=depth").stderr


@pytest.mark.parametrize("cell", ["\ufeffa", "PAR1\x15"])
def test_a_first_cell_that_starts_like_a_file_is_kept(server, cell):
    Path("f.jsonl").write_text(json.dumps({"a": cell}) + "\n")
    for output, writing, reading in [
        ("o.csv", ["--no-output-header"], ["--columns=a", "--no-header"]),
        (
            "o.txt",
            ["--no-output-header", "--output-dialect=postgresql"],
            ["--columns=a", "--no-header", "--dialect=postgresql"],
        ),
        (f"{server.uri}#{server.own}.first_cell_{len(cell)}", [], []),
    ]:
        assert rowjoin("select", "f.jsonl", "-o", output, *writing).returncode == 0
        assert rowjoin("select", output, "-o", "o.jsonl", *reading).returncode == 0
        assert json.loads(Path("o.jsonl").read_text()) == {"a": cell}


@pytest.mark.parametrize("door", doors.ALL)
def test_one_column_keeps_its_null_and_empty_rows(server, door):
    server.create(f"{server.own}.lone", "SELECT * FROM (VALUES (NULL), (''), ('x')) AS t (a)")
    table = f"{server.uri}#{server.own}.lone"
    outcome = concat(door, [table, table], {})
    assert sorted(outcome.rows, key=repr) == sorted([(None,), ("",), ("x",)] * 2, key=repr)


def test_quotes_that_are_text_are_quoted_in_csv():
    Path("f.csv").write_text('"id,b\n1,"\n')
    done = rowjoin("sort", "f.csv", "--on=b", "--quote=none", "--output-encoding=utf-8-sig")
    assert done.stdout == '"""id",b\n1,""""\n'.encode("utf-8-sig")


def test_a_long_zstd_window_counts_as_far_as_it_is_filled():
    data = b"n\n" + b"123456789\n" * 400_000
    packed = subprocess.check_output(["zstd", "-1", "--long=31"], input=data)
    Path("f.csv.zst").write_bytes(packed)
    assert rowjoin("sort", "f.csv.zst", "--on=n", "--memory-limit=64M").stdout == data
    refused = rowjoin("sort", "f.csv.zst", "--on=n", "--max-window-size=1M")
    assert b"Raise --max-window-size" in refused.stderr


def test_an_xz_window_counts_as_far_as_it_is_filled():
    data = b"n\n" + b"123456789\n" * 400_000
    filters = [{"id": lzma.FILTER_LZMA2, "preset": 0, "dict_size": 16 << 20}]
    Path("f.csv.xz").write_bytes(lzma.compress(data, filters=filters))
    assert rowjoin("select", "f.csv.xz", "--max-window-size=8M").stdout == data
    refused = rowjoin("select", "f.csv.xz", "--max-window-size=1M")
    assert b"for its xz window.\nRaise --max-window-size" in refused.stderr


def test_a_mistyped_verb_is_told_the_verbs():
    done = rowjoin("head", "n.csv")
    assert done.returncode == 2
    assert b"The verbs are join, concat, sort" in done.stderr
    assert b"See rowjoin --help." in done.stderr


def measure_mib(*words):
    line = ["time", "-o", "peak", "-qf", "%M", "rowjoin", *words]
    subprocess.run(line, capture_output=True, timeout=doors.TIME_OUT, check=False)
    return int(Path("peak").read_text()) / 1024


def test_an_unclosed_quote_takes_no_more_memory_in_the_first_rows():
    peaks = []
    for n_before in (0, 50):
        Path("f.csv").write_text("a,b\n" + "1,2\n" * n_before + '1,"' + "2,three\n" * 4_500_000)
        peaks.append(measure_mib("sort", "f.csv", "--on=a", "--max-row-size=32M"))
    assert peaks[0] < peaks[1] + 12


@pytest.mark.parametrize("memory", ["1G", "1M"])
def test_thousands_of_names(memory):
    rows = [{"n": i, f"a{i}": i, f"a{i // 2}x": None} for i in range(8000)]
    rows.append({"n": 8000, **{f"a{i}": [i] for i in range(7999, 0, -20)}})
    rows.append({"a7000": "no key"})
    Path("f.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    Path("g.jsonl").write_text('{"n": 7000, "b": 1}\n')
    words = ["f.jsonl", "--on=n", "--key-type=number", f"--memory-limit={memory}"]

    ordered = [json.loads(line) for line in rowjoin("sort", *words).stdout.splitlines()]
    assert sorted(ordered, key=lambda row: row.get("n", 9000)) == rows
    assert json.loads(rowjoin(*words, "g.jsonl").stdout) == {**rows[7000], "b": 1}


def test_a_row_takes_no_memory_for_names_that_it_lacks():
    peaks = []
    for n_names in (1, 8000):
        lines = (json.dumps({"n": i, f"a{i % n_names}": i}) + "\n" for i in range(8000))
        Path("f.jsonl").write_text("".join(lines))
        peaks.append(measure_mib("sort", "f.jsonl", "--on=n"))
    assert peaks[1] < peaks[0] + 100


def test_a_name_twice_among_thousands():
    lines = [json.dumps({f"a{i}": i}) for i in range(1000)] + ['{"a900": 1, "a900": 2}']
    Path("f.jsonl").write_text("\n".join(lines))
    assert b'two fields named "a900"' in rowjoin("sort", "f.jsonl", "--on=a0").stderr


URIS = [
    "postgresql://me:secret@%2Fnowhere/shop#t",
    "postgresql://me:secret,secret@%2Fnowhere/shop#t",
    "postgresql://me@%2Fnowhere/shop?password=secret#t",
]


@pytest.mark.parametrize("uri", URIS)
@pytest.mark.parametrize(
    "line",
    [
        "rowfilesrc location={0} ! rowfilesink location=o.csv",
        "rowfilesrc location=n.csv ! rowfilesink location={0}",
        "rowfileconcat locations=n.csv,{0},{0} ! rowfilesink location=o.csv",
        "rowfileconcat locations=`{0} ! rowfilesink location=o.csv",
    ],
)
def test_a_file_element_refuses_a_uri_without_its_password(line, uri):
    done = doors.run("gst-launch-1.0", *line.format(uri).split())
    assert done.returncode != 0
    assert '"postgresql://me@%2Fnowhere/shop#t" is a URI' in done.stderr
    assert "sqlsrc or sqlsink" in done.stderr
    assert "secret" not in done.stdout + done.stderr


@pytest.mark.parametrize("uri", [*URIS, Path(URIS[0])])
def test_python_refuses_a_uri_for_a_path_without_its_password(uri):
    with connect() as db:
        rows = db.read("n.csv")
        for call in (
            db.read,
            lambda path: rows.write(Path(path)),
            lambda path: rows.concat([path]),
            lambda path: connect(temp_dir=path),
        ):
            with pytest.raises(Error, match=r"(?s)/me@%2Fnowhere.*connect\(uri\)") as caught:
                call(uri)
            assert "secret" not in str(caught.value)


@pytest.mark.parametrize("flag", ["output", "report", "temp-dir", "unmatched-left"])
def test_a_file_flag_shows_no_password(flag):
    output = [] if flag == "output" else ["--output=o.xlsx"]
    done = rowjoin("n.csv", "n.csv", "--on=n", f"--{flag}={URIS[0]}", *output)
    assert done.returncode != 0
    assert b"secret" not in done.stdout + done.stderr
