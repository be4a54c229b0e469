"""What goes wrong around a run changes no output, and the status says what became of them."""

import errno
import json
import os
import shutil
import signal
import stat
import struct
import subprocess
import threading
import zipfile
from pathlib import Path

import databases
import doors
import openpyxl
import pytest
import rowjoin

OUTPUT = Path(doors.OUTPUT)
OLD = '{"k":"old"}\n'
MANY = "k,a\n" + "".join(f"{n},{n:040}\n" for n in range(100_000))
ACCESS_LIST = "system.posix_acl_access"
JOIN = "rowjoin a.csv b.csv --on k"
LAUNCH = "gst-launch-1.0 -q"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {"a.csv": "k,a\n1,p\n2,q\n", "b.csv": "k,b\n1,x\n", "many.csv": MANY, OUTPUT: OLD}
    for name, text in files.items():
        Path(name).write_text(text)


def shell(line):
    return subprocess.run(
        ["bash", "-c", line], capture_output=True, text=True, timeout=doors.TIME_OUT
    )


def start(line):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen(["bash", "-c", f"exec {line}"], text=True, **pipes)


def copy_empty(door, name, settings, data=b""):
    Path(name).write_bytes(data)
    return door("concat", [name, "b.csv"], settings)


@pytest.mark.filterwarnings("ignore:.*is empty")
@pytest.mark.parametrize("door", doors.ALL)
@pytest.mark.parametrize("name", ["none.csv", "none"])
def test_zero_bytes_replace_no_file(door, name):
    error = copy_empty(door, name, {}).error
    assert "is not replaced" in error
    assert doors.name_setting(door, "allow-empty") in error
    assert OUTPUT.read_text() == OLD


@pytest.mark.parametrize("door", doors.ALL)
@pytest.mark.parametrize(
    ("data", "settings"),
    [
        (b"\n", {}),
        (b"\xef\xbb\xbf", {}),
        (b"\xff\xfe\r\0\n\0", {}),
        (b"sep=;\r\n;;\r\n", {}),
        (b"Title\n\n", {"input-skip-lines": 1}),
        (b"\n", {"input-columns": "k,b"}),
        (b"\n", {"input-dialect": "postgresql"}),
    ],
)
def test_no_header_replaces_no_file(door, data, settings):
    Path("b.csv").write_text("k,b\n1,x\n2,y\n")
    assert "is not replaced" in copy_empty(door, "none.csv", settings, data).error
    assert OUTPUT.read_text() == OLD


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("uri", [None, "duckdb:data.duckdb"])
def test_datasets_made_from_an_empty_input_replace_no_file(uri):
    Path("none.csv").touch()
    with rowjoin.connect(uri) as db:
        empty, whole = db.read("none.csv"), db.read("b.csv")
        first = empty.concat([whole])
        for dataset in (empty, first, first.merge(first, on="k"), whole.concat(first)):
            with pytest.raises(rowjoin.Error, match=r"none\.csv is empty, so .* is not replaced"):
                dataset.write(OUTPUT)
        assert OUTPUT.read_text() == OLD
        whole.concat(whole).write(OUTPUT)
        assert doors.read_output() == [("1", "x")] * 2


@pytest.mark.parametrize("door", doors.ALL)
def test_zero_bytes_give_a_warning_for_a_new_file(door):
    OUTPUT.unlink()
    Path("none.csv").touch()
    outcome = door("concat", ["b.csv", "none.csv"], {})
    assert outcome.rows == [("1", "x")]
    assert ["none.csv is empty" in text for text in outcome.warnings] == [True]


@pytest.mark.parametrize("door", doors.ALL)
@pytest.mark.parametrize(
    ("name", "settings"), [("none.csv", {"input-allow-empty": True}), ("none.jsonl", {})]
)
def test_zero_bytes_may_be_meant(door, name, settings):
    outcome = copy_empty(door, name, settings)
    assert (outcome.error, outcome.warnings) == (None, [])
    assert OUTPUT.read_text() != OLD


@pytest.mark.parametrize(
    "reader", ["rowjoin sort - --on k -o ", f"{LAUNCH} fdsrc ! csvdec ! rowfilesink location="]
)
def test_a_failed_producer_replaces_no_file(reader):
    assert shell(f"false | {reader}{OUTPUT}").returncode == 1
    assert OUTPUT.read_text() == OLD


@pytest.mark.parametrize("name", databases.NAMES)
def test_a_failed_producer_replaces_no_table(name, tmp_path):
    server = databases.open_server(name, tmp_path)
    table = f"{server.own}.kept"
    try:
        server.create(table, "SELECT 7 AS k")
        Path("k.csv").write_text("k\n1\n")
        done = shell(
            f"false | rowjoin concat k.csv - -o '{server.uri}#{table}' --if-exists replace"
        )
        assert "so kept is not replaced" in done.stderr
        assert server.sql(f"SELECT k FROM {table}") == ["7"]
    finally:
        server.close()


def rewrite(door, verb, inputs, settings, output, **writing):
    """The error, if any, of a job with this output and these settings of its sink."""
    sink = {f"output-{name.replace('_', '-')}": value for name, value in writing.items()}
    return door(verb, inputs, {**settings, "output-location": str(output), **sink}).error


@pytest.mark.parametrize("door", doors.ALL)
@pytest.mark.parametrize(
    ("right", "output"),
    [("k,b\n", "a.csv"), ("k,b\n9,x\n", "a.csv"), ("k,b\n9,x\n", "link.csv"), ("k,b\n", OUTPUT)],
)
def test_no_rows_replace_no_rows(door, right, output):
    Path("b.csv").write_text(right)
    os.symlink("a.csv", "link.csv")
    before, job = Path(output).read_text(), ("join", ["a.csv", "b.csv"], {"on": "k"}, output)
    error = rewrite(door, *job)
    assert f"{output} is not replaced" in error
    assert doors.name_setting(door, "allow-empty") in error
    assert Path(output).read_text() == before
    assert rewrite(door, *job, allow_empty=True) is None
    assert Path(output).read_text().count("\n") == (output != OUTPUT)


@pytest.mark.parametrize("door", doors.ALL)
def test_no_rows_may_be_written_where_none_are_lost(door):
    Path("none.csv").write_text("k,b\n")
    Path("b.csv").write_text("k,b\n9,x\n")
    for right, output in [("none.csv", "new.csv"), ("none.csv", "none.csv"), ("b.csv", OUTPUT)]:
        assert rewrite(door, "join", ["a.csv", right], {"on": "k"}, output) is None
        assert Path(output).read_text().count("\n") == (output != OUTPUT)


@pytest.mark.parametrize(
    "line",
    [
        "rowjoin select - --where 'k = 9' -o a.csv < a.csv",
        "rowjoin a.csv a.csv --on k --unmatched-left a.csv",
        "printf '' | rowjoin select - --input-format jsonl -o a.csv",
        f"{LAUNCH} filesrc location=a.csv ! csvdec ! rowselect limit=0 "
        "! rowfilesink location=a.csv",
        f"{LAUNCH} filesrc location=/dev/null ! jsonldec ! rowfilesink location=a.csv",
    ],
)
def test_no_rows_replace_no_rows_by_other_ways(line):
    assert "a.csv is not replaced" in shell(line).stderr
    assert Path("a.csv").read_text() == "k,a\n1,p\n2,q\n"


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", databases.NAMES)
def test_no_rows_replace_no_table(name, tmp_path):
    server = databases.open_server(name, tmp_path)
    kept, none = (f"{server.own}.{table}" for table in ("kept", "none"))
    Path("none.csv").write_text("k\n")
    try:
        server.create(kept, "SELECT 7 AS k")
        server.create(none, f"SELECT k FROM {kept} WHERE k = 0")
        table = f"'{server.uri}#{kept}'"
        semi = f"{table} b.csv --on k --how left-semi"
        for job in (semi, "select none.csv", f"select '{server.uri}#{none}'"):
            line = f"rowjoin {job} -o {table} --if-exists replace"
            assert "kept is not replaced" in shell(line).stderr
            assert server.sql(f"SELECT k FROM {kept}") == ["7"]
        assert "none has no rows" in rewrite(
            doors.python, "join", [f"{server.uri}#{t}" for t in (kept, none)], {"on": "k"}, OUTPUT
        )
        assert shell(f"{line} --allow-empty").returncode == 0
        assert server.sql(f"SELECT count(*) FROM {kept}") == ["0"]
    finally:
        server.close()


@pytest.mark.parametrize("door", doors.ALL)
@pytest.mark.parametrize("n_others", [1, 40])
def test_a_concatenation_does_not_take_in_its_own_output(door, n_others):
    job = ("concat", [*["b.csv"] * n_others, "a.csv"], {}, "a.csv")
    assert doors.name_setting(door, "if-exists") in rewrite(door, *job)
    assert Path("a.csv").read_text().count("\n") == 3
    assert rewrite(door, *job, if_exists="replace") is None
    assert Path("a.csv").read_text().count("\n") == 3 + n_others


@pytest.mark.parametrize("uri", [None, "duckdb:data.duckdb"])
def test_datasets_know_which_files_were_concatenated(uri):
    with rowjoin.connect(uri) as db:
        a, b = db.read("a.csv"), db.read("b.csv")
        joined = a.merge(b.concat(b), on="k")
        with pytest.raises(rowjoin.Error, match="if_exists"):
            joined.concat(joined).write("a.csv")
        joined.write("a.csv")
    assert Path("a.csv").read_text().count("\n") == 3


# A file with the keys 1 and 2, how it is read and written, and what is left of it by a semi join.
IN_PLACE = {
    "excel": ('\ufeffk;"a\nb"\r\n1;ä,x\r\n2;q\r\n', "utf-8", {}, {}, '\ufeffk;"a\nb"\r\n1;ä,x\r\n'),
    "utf-16": ("\ufeffk\ta\r\n1\tä\r\n2\tq\r\n", "utf-16-be", {}, {}, "\ufeffk\ta\r\n1\tä\r\n"),
    "mac": ("k|a\r1|ä\r2|q\r", "latin-1", {"input-encoding": "latin-1"}, {}, "k|a\r1|ä\r"),
    "null-text": ("k,a\n1,NA\n2,q\n", "utf-8", {"input-null-text": "NA"}, {}, "k,a\n1,NA\n"),
    "overruled": (
        "\ufeffk;a\r\n1;p\r\n2;q\r\n", "utf-8", {},
        {"delimiter": ",", "bom": False, "line_end": "lf"}, "k,a\n1,p\n",
    ),
}  # fmt: skip


@pytest.mark.parametrize("door", doors.ALL)
@pytest.mark.parametrize("name", IN_PLACE)
def test_a_file_that_is_rewritten_keeps_its_layout(door, name):
    text, encoding, reading, writing, expected = IN_PLACE[name]
    Path("a.csv").write_bytes(text.encode(encoding))
    settings = {"on": "k", "condition": "left.k = right.k", "select": "left.*", **reading}
    assert rewrite(door, "join", ["a.csv", "b.csv"], settings, "a.csv", **writing) is None
    assert Path("a.csv").read_bytes() == expected.encode(encoding)


@pytest.mark.parametrize(
    ("name", "text", "flags"),
    [
        ("f.csv", "1;p\n2;q\n", "--no-header"),
        ("f.csv", "k\ta\n1\t\\N\n", "--dialect postgresql"),
        ("f.csv", "\ufeffk,a\n1,=1+1\n", ""),
        ("f.csv", "k;a\r\n" + "1;p\r\n" * 100_000, ""),
        ("f.json", '{"k":1}\n{"k":2}\n', ""),
        ("f.json", '[\n{"k":1},\n{"k":2}\n]\n', ""),
    ],
    ids=["no-header", "postgresql", "own-formula", "long", "json-lines", "json-array"],
)
def test_a_copy_onto_itself_changes_nothing(name, text, flags):
    Path(name).write_bytes(text.encode())
    assert shell(f"rowjoin select {name} {flags} -o {name}").stderr == ""
    assert Path(name).read_bytes() == text.encode()


@pytest.mark.parametrize("door", doors.ALL)
@pytest.mark.parametrize(
    "mark", [{"bom": True}, {"encoding": "utf-8-sig"}, {"encoding": "utf-16"}, {}]
)
def test_a_formula_for_excel_needs_a_choice(door, mark):
    """Without a setting, the mark is that of the input which is replaced."""
    Path("b.csv").write_text("k,b\n1,-1.5e-7\n2,=1+1\n")
    output = "out.csv" if mark else "a.csv"
    job = ("join", ["a.csv", "b.csv"], {"on": "k", "select": "b"}, output)
    for choice, cell in {None: None, True: "'=1+1", False: "=1+1"}.items():
        Path("a.csv").write_text("\ufeffk\n1\n2\n")
        error = rewrite(door, *job, **mark, **({"escape_formulas": choice} if cell else {}))
        if cell is None:
            assert '"=1+1"' in error
            assert doors.name_setting(door, "escape-formulas") in error
        else:
            text = Path(output).read_text(mark.get("encoding", "utf-8-sig"))
            assert text == f"b\n-1.5e-7\n{cell}\n"


def test_only_formulas_that_are_written_count():
    Path("f.csv").write_text("k,=a\n1,p\n")
    assert "--escape-formulas" in shell("rowjoin select f.csv --bom").stderr
    assert shell("rowjoin select f.csv --bom --output-columns k").stdout == "\ufeffk\n1\n"


@pytest.mark.parametrize("door", doors.ALL)
@pytest.mark.parametrize(("right", "n_rows"), [("many.csv", 100_000), ("none.csv", 0)])
def test_a_json_file_is_an_array(door, right, n_rows):
    Path("none.csv").write_text("k\nx\n")
    settings = {"on": "k", "select": "left.*"}
    assert rewrite(door, "join", ["many.csv", right], settings, "out.json") is None
    rows = json.loads(Path("out.json").read_text())
    assert rows == [{"k": str(n), "a": f"{n:040}"} for n in range(n_rows)]


def test_json_lines_stay_where_no_array_is_named():
    assert shell("rowjoin select b.csv -o b.json --format jsonl").returncode == 0
    assert Path("b.json").read_text() == shell("rowjoin select b.json").stdout
    assert Path("b.json").read_text() == '{"k":"1","b":"x"}\n'


def test_a_name_promises_no_compression_that_is_not_there():
    line = "rowjoin select a.csv --format csv -o out.xz"
    assert "would not be compressed" in shell(line).stderr
    assert not Path("out.xz").exists()
    assert shell(f"{line} --compression none").returncode == 0


@pytest.mark.parametrize(("name", "chance"), [("many.csv", 0.7), ("a.csv", 1)])
def test_dropped_buffers(name, chance):
    line = (
        f"{LAUNCH} rowfilesrc location={name} ! queue ! identity drop-probability={chance} "
        f"! rowfilesink location={OUTPUT}"
    )
    assert "rows were dropped" in shell(line).stderr
    assert OUTPUT.read_text() == OLD
    assert shell(f"{line} allow-gaps=true").returncode == 0
    assert OUTPUT.read_text() != OLD


@pytest.mark.parametrize("mixer", ["concat", "funnel"])
def test_several_sources_on_one_link_are_no_gap(mixer):
    sources = "rowfilesrc location=many.csv ! m. " * 2
    assert shell(f"{LAUNCH} {mixer} name=m ! rowfilesink location={OUTPUT} {sources}").stderr == ""
    assert OUTPUT.read_text().count("\n") == 200_000


def list_access(user):
    """The owner and ``user`` may write, and the group may only read."""
    entries = [(1, 6, -1), (2, 6, user), (4, 4, -1), (0x10, 6, -1), (0x20, 0, -1)]
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)


def set_attribute(path, name, value):
    try:
        os.setxattr(path, name, value)
    except OSError as failure:
        if failure.errno != errno.ENOTSUP:
            raise
        pytest.skip(f"this file system has no {name}")


@pytest.mark.parametrize("door", doors.ALL)
def test_a_replaced_file_keeps_its_attributes(door):
    attributes = {ACCESS_LIST: list_access(1234), "user.origin": b"shop"}
    for name, value in attributes.items():
        set_attribute(OUTPUT, name, value)
    assert door("join", ["a.csv", "b.csv"], {"on": "k"}).error is None
    assert {name: os.getxattr(OUTPUT, name) for name in attributes} == attributes
    assert stat.S_IMODE(OUTPUT.stat().st_mode) == 0o660


def test_a_replaced_file_gains_no_list_from_its_folder():
    set_attribute(".", "system.posix_acl_default", list_access(1234))
    assert shell(f"{JOIN} -o {OUTPUT}").returncode == 0
    assert ACCESS_LIST not in os.listxattr(OUTPUT)


def test_a_mount_point_is_refused_before_the_input_is_read():
    if shell("unshare -rm mount --bind b.csv a.csv").returncode != 0:
        pytest.skip("mount namespaces are not allowed")
    line = f"mount --bind b.csv {OUTPUT} && rowjoin sort - --on k -o {OUTPUT}"
    with start(f"unshare -rm sh -c '{line}'") as process:
        assert process.wait(doors.TIME_OUT) == 1
        assert "it is a mount point" in process.stderr.read()


CHANGES = {
    "truncated": ("w", "k,a\n"),
    "rewritten": ("r+", MANY.replace("0", "1")),
    "rewritten-longer": ("w", MANY.replace("0", "1") + "5,x\n"),
    "appended": ("a", "5,x\n"),
}


def change(kind):
    mode, text = CHANGES[kind]
    with open("many.csv", mode) as file:
        file.write(text)


@pytest.mark.parametrize("kind", CHANGES)
@pytest.mark.parametrize(
    "line",
    [
        "rowjoin concat many.csv b.csv",
        f"{LAUNCH} rowfilesrc location=many.csv ! rowfilesink location=-",
        f"{LAUNCH} filesrc location=many.csv ! csvdec ! rowfilesink location=-",
    ],
)
def test_an_input_that_changes(line, kind):
    with start(line) as process:
        process.stdout.read(1)  # the full pipe holds the run back
        change(kind)
        errors = process.communicate(timeout=doors.TIME_OUT)[1]
    assert ("many.csv changed while it was read" in errors) == (kind != "appended")
    assert (process.returncode == 0) == (kind == "appended")


def test_an_input_that_changes_under_python():
    with rowjoin.connect() as db:
        rows = iter(db.read("many.csv"))
        next(rows)
        change("truncated")
        with pytest.raises(rowjoin.Error, match="changed while it was read"):
            list(rows)


def test_a_change_is_noticed_when_reading_ends_early():
    with start(f"rowjoin many.csv - --on k --build right --limit 1 -o {OUTPUT}") as process:
        process.stdin.write(MANY)  # returns once the run reads it
        change("rewritten")
        assert "changed while" in process.communicate(timeout=doors.TIME_OUT)[1]
    assert OUTPUT.read_text() == OLD


@pytest.mark.parametrize(
    "line",
    [
        "rowjoin concat b.csv a.csv",
        "rowjoin concat b.csv - < a.csv",
        f"{LAUNCH} rowfilesrc location=a.csv ! rowfilesink location=-",
        f"{LAUNCH} filesrc location=a.csv ! csvdec ! rowfilesink location=/dev/stdout",
        """/usr/bin/python3 -c 'import rowjoin; rowjoin.connect().read("a.csv").write("-")'""",
    ],
)
def test_appending_to_an_input_is_refused(line):
    done = shell(f"ulimit -f 100; {line} >> a.csv")
    assert done.returncode != 0
    assert "is both an input and" in done.stderr
    assert Path("a.csv").read_text() == "k,a\n1,p\n2,q\n"


@pytest.mark.parametrize(
    "outputs",
    [
        f"-o gone/out.csv --unmatched-left {OUTPUT}",
        f"-o {OUTPUT} --unmatched-left gone/out.csv",
        f"-o {OUTPUT} --report gone/report.json",
    ],
)
def test_no_output_is_replaced_if_the_folder_of_another_has_gone(outputs):
    os.mkdir("gone")
    with start(f"rowjoin - b.csv --on k {outputs}") as process:
        process.stdin.write(MANY)
        shutil.rmtree("gone")
        process.communicate(timeout=doors.TIME_OUT)
    assert (process.returncode, OUTPUT.read_text()) == (1, OLD)
    assert not list(Path().glob(".rowjoin-*"))


def test_a_closed_standard_error_does_not_fail_the_run():
    Path("b.csv").write_text("k,b\nnone,x\n")  # gives a warning
    with start(f"rowjoin - b.csv --on k -o {OUTPUT}") as process:
        process.stderr.close()
        process.stdin.write(MANY)
    assert (process.returncode, OUTPUT.read_text()) == (0, "")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_after_the_rename_does_not_fail_the_run(number):
    with start(f"{JOIN} -o {OUTPUT}") as process:
        while OUTPUT.read_text() == OLD and process.poll() is None:
            continue
        process.send_signal(number)
    assert process.returncode == 0


def test_python_raises_only_if_close_came_before_the_rename():
    def close_once_replaced(db):
        while OUTPUT.read_text() == OLD and not is_over:
            continue
        db.close()

    for _ in range(20):
        OUTPUT.write_text(OLD)
        db, is_over = rowjoin.connect(), False
        rows = db.read("b.csv")
        closer = threading.Thread(target=close_once_replaced, args=(db,))
        closer.start()
        try:
            rows.write(OUTPUT)
        finally:
            is_over = True
            closer.join()
        assert doors.read_output() == [("1", "x")]


def make_workbook(*titles, state="visible"):
    book = openpyxl.Workbook()
    book.active.title = titles[0]
    book.active.append(["k"])
    for title in titles[1:]:
        book.create_sheet(title).sheet_state = state
    book.save("book.xlsx")
    return Path("book.xlsx").read_bytes()


@pytest.mark.parametrize("door", doors.ALL)
def test_a_workbook_loses_no_other_sheet(door):
    settings = {"output-location": "book.xlsx"}
    for state, more in [("visible", {}), ("veryHidden", {"output-format": "csv"})]:
        before = make_workbook("Sheet1", "Notes", state=state)
        error = door("select", ["a.csv"], settings | more).error
        assert '"Notes"' in error
        assert "Write to another file" in error
        assert Path("book.xlsx").read_bytes() == before
    make_workbook("Alone")
    for _ in range(2):
        assert door("diff", ["a.csv", "b.csv"], settings | {"on": "k"}).error is None
    assert openpyxl.load_workbook("book.xlsx").sheetnames == ["Changes", "Summary"]


def test_a_workbook_whose_sheets_cannot_be_listed_stays():
    with zipfile.ZipFile("book.xlsx", "w") as book:
        for name in ("xl/workbook.bin", "xl/worksheets/sheet1.bin", "xl/worksheets/sheet2.bin"):
            book.writestr(name, "")
    assert "several sheets" in shell("rowjoin select a.csv -o book.xlsx").stderr
    Path("book.xlsx").write_bytes(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1")  # as with a password
    assert "several sheets" in shell("rowjoin select a.csv -o book.xlsx").stderr


def test_a_header_that_resembles_a_short_escape_is_escaped():
    header = "bbox_x1_px,a_x01F_,b_x_,c_x12345_,d_x1\n"
    Path("boxes.csv").write_text(header + "1,2,3,4,5\n")
    done = shell("rowjoin select boxes.csv -o book.xlsx && rowjoin select book.xlsx")
    assert done.stdout.startswith(header)
    with zipfile.ZipFile("book.xlsx") as book:
        sheet = book.read("xl/worksheets/sheet1.xml").decode()
    for text in ("bbox_x005F_x1_px", "a_x005F_x01F_", "b_x_", "c_x12345_", "d_x1"):
        assert f"<t>{text}</t>" in sheet
