"""Writes workbooks, and reads them back with openpyxl."""

import io
import json
import os
import pty
import random
import re
import subprocess
import zipfile
from datetime import datetime
from pathlib import Path

import doors
import openpyxl
import pytest

DATE = r"yyyy\-mm\-dd"
TIMESTAMP = DATE + r"\ hh:mm:ss"

# An untyped cell's text, and its value and format in the sheet.
VALUES = {
    "0": (0, "General"),
    "-12": (-12, "General"),
    "1.5": (1.5, "General"),
    "0.0": (0, "0.0"),
    "19.90": (19.9, "0.00"),
    "-5.000": (-5, "0.000"),
    "0.0001": (0.0001, "General"),
    "0.00001": (0.00001, "0.00000"),
    "12345678901": (12345678901, "General"),
    "123456789012": (123456789012, "0"),
    "999999999999999": (999999999999999, "0"),
    "0.123456789012345": (0.123456789012345, "0." + "0" * 15),
    "1900-03-01": (datetime(1900, 3, 1), DATE),
    "2024-02-29": (datetime(2024, 2, 29), DATE),
    "2025-03-31T00:00:00": (datetime(2025, 3, 31), TIMESTAMP),
    "9999-12-31T23:59:59": (datetime(9999, 12, 31, 23, 59, 59), TIMESTAMP),
    "2025-03-31T01:02:03.25": (datetime(2025, 3, 31, 1, 2, 3, 250000), TIMESTAMP + ".000"),
}
TEXTS = [
    *["007", "+1", "1e5", "-0", "-0.0", "-", ".5", "5.", "1.2.3", "1,5", " 1", "1 ", "NaN"],
    *["1234567890123456", "0.30000000000000004", "0." + "0" * 20 + "1", "true"],
    *["2025-03-31 01:02:03", "2025-03-31T01:02:03.50"],
    *["1900-02-28", "2025-02-29", "0000-01-01", "2025-03-31T24:00:00", "2025-03-31T23:59:60"],
    *["2025-03-31T01:02:03+00", "2025-03-31T01:02:03.0001", "2025-03-31T01:02", "31/03/2025"],
    *["=1+1", "@SUM(A1)", "#N/A", '<a href="b">&amp;</a>'],
]


def run(*words, given="", **more):
    more = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | more
    return subprocess.run(["rowjoin", "select", *words], input=given.encode(), timeout=60, **more)


def convert(text, *flags, name="in.csv", **more):
    Path(name).write_text(text)
    done = run(name, "--format=xlsx", *flags, **more)
    assert (done.returncode, done.stderr) == (0, b"")
    assert zipfile.ZipFile(io.BytesIO(done.stdout)).testzip() is None
    return done.stdout


def write(text, *flags, **more):
    return openpyxl.load_workbook(io.BytesIO(convert(text, *flags, **more))).active


def write_objects(objects, *flags):
    return write("".join(json.dumps(row) + "\n" for row in objects), *flags, name="in.jsonl")


def quote(texts):
    return "a\n" + "".join('"' + text.replace('"', '""') + '"\n' for text in texts)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_numbers_and_dates_keep_their_look():
    cells = write(quote(VALUES))["A"][1:]
    assert [(cell.value, cell.number_format) for cell in cells] == list(VALUES.values())


def test_all_else_is_text_and_never_a_formula():
    cells = write(quote(TEXTS))["A"][1:]
    assert [(cell.value, cell.data_type) for cell in cells] == [(text, "s") for text in TEXTS]
    assert {cell.number_format for cell in cells if cell.value in ("007", "=1+1")} == {"@"}


def test_types_decide():
    sheet = write(
        "a,b,c,d,e,f\n1,2025-03-31,true,2.50,2025-03-31,12\n,,false,,infinity,\n",
        "--column-types=text,text,boolean,decimal,date,json",
    )
    assert list(sheet.values)[1] == ("1", "2025-03-31", True, 2.5, datetime(2025, 3, 31), "12")
    assert [cell.value for cell in sheet[3][2:]] == [False, None, "infinity", None]
    assert [cell.data_type for cell in sheet[3][:4]] == ["s", "s", "b", "n"]


def test_a_typed_timestamp_is_a_date_unless_it_has_a_zone():
    sheet = write(
        "a,b\n2025-03-31 01:02:03,2025-03-31 01:02:03+00\n", "--column-types=timestamp,timestamp-tz"
    )
    assert list(sheet.values)[1] == (datetime(2025, 3, 31, 1, 2, 3), "2025-03-31 01:02:03+00")


def test_json_keeps_its_kinds_and_may_add_columns_late():
    first = {"a": "1", "b": 1, "c": "2025-03-31", "d": True, "e": [1]}
    sheet = write_objects([first, *[{"b": 2}] * 5000, {"f": "late"}, {"a": None}])
    rows = list(sheet.values)
    assert rows[:2] == [tuple("abcdef"), ("1", 1, "2025-03-31", True, "[1]", None)]
    assert rows[5002:] == [(None,) * 5 + ("late",), (None,) * 6]


def test_any_text_survives():
    pieces = [*'_x0 \t\n\r\0\x1f&<>"é漢😀\ufffe\uffff\ufffd', "_x0041", "_x005F_", "_x000D_"]
    chance = random.Random(1)
    texts = ["".join(chance.choices(pieces, k=chance.randint(1, 6))) for _ in range(1000)]

    def unescape(text):  # openpyxl leaves that to its user
        return re.sub("_x([0-9A-Fa-f]{4})_", lambda found: chr(int(found[1], 16)), text)

    sheet = write_objects({"\x01=": text} for text in texts)
    assert [unescape(cell.value) for cell in sheet["A"]] == ["\x01=", *texts]


def test_outer_spaces_are_marked():
    xml = zipfile.ZipFile(io.BytesIO(convert("a\n b\nc \n"))).read("xl/worksheets/sheet1.xml")
    assert re.findall(rb'<t xml:space="preserve">(.*?)<', xml) == [b" b", b"c "]


def test_the_header_is_bold_and_frozen_and_widths_fit():
    sheet = write(f"a,2025,c,d\n1,x,y,z\n{'x' * 20},{'漢' * 15},{'x' * 200},\n")
    assert [(cell.value, cell.font.b) for cell in sheet["B"][:2]] == [("2025", True), ("x", False)]
    assert sheet.freeze_panes == "A2"
    assert [sheet.column_dimensions[letter].width for letter in "ABCD"] == [22, 32, 60, 6]


def test_chosen_columns_keep_their_types_without_a_header():
    flags = ["--no-output-header", "--output-columns=c,a", "--column-types=text"]
    sheet = write("a,b,c\n1,2,3\n", *flags)
    assert (list(sheet.values), sheet.freeze_panes, sheet["A1"].font.b) == ([(3, "1")], None, False)


def test_no_rows():
    assert list(write("a,b\n").values) == [("a", "b")]
    assert list(write("", "--allow-empty", name="in.jsonl").values) == []


def test_the_same_rows_give_the_same_plain_archive():
    east, west = (convert("a\n1\n", env=os.environ | {"TZ": zone}) for zone in ("A-12", "B+12"))
    assert east == west
    members = zipfile.ZipFile(io.BytesIO(east)).infolist()
    assert {(member.date_time, member.extract_version) for member in members} == {
        ((1980, 1, 1, 0, 0, 0), 20)
    }
    assert east[-22:].startswith(b"PK\5\6")


def name_columns(count):
    return ",".join(f"c{i}" for i in range(count)) + "\n"


def test_the_widest_sheet_and_the_longest_cell_fit():
    longest = "😀" * 16383 + "x"
    book = io.BytesIO(convert(name_columns(16384) + longest + "," * 16383 + "1\n"))
    header, row = openpyxl.load_workbook(book, read_only=True).active.values
    assert (header[-1], row[0], row[-1], len(row)) == ("c16383", longest, 1, 16384)


def test_the_last_row_fits():
    book = io.BytesIO(convert("a\n" + "1\n" * 1048576, "--no-output-header"))
    assert openpyxl.load_workbook(book, read_only=True).active.max_row == 1048576


TOO_MUCH = {
    "rows": ("a\n" + "1\n" * 1048576, "row 1,048,577 with its header"),
    "columns": (name_columns(16385), "16,385 columns"),
    "cell": ("a,b\n1,2\n3," + "😀" * 16384, 'column "b": the cell B3 would have 32,768'),
    "name": ("a" * 32768 + "\n1\n", "the cell A1"),
}


@pytest.mark.parametrize("case", TOO_MUCH)
def test_too_much_is_an_error_that_writes_nothing(case):
    text, cause = TOO_MUCH[case]
    Path("out.xlsx").write_text("old")
    for output in ("out.xlsx", "-"):
        done = run("-", "--format=xlsx", "-o", output, given=text)
        assert (done.returncode != 0, done.stdout) == (True, b"")
        assert cause in done.stderr.decode()
        assert "Write CSV" in done.stderr.decode()
    assert Path("out.xlsx").read_text() == "old"


def test_rows_wait_in_the_temporary_folder():
    done = run("-", "-o", "out.xlsx", "--temp-dir=missing", given="a\n1\n")
    assert done.returncode != 0
    assert b"temporary file in missing" in done.stderr
    assert os.listdir() == []


def test_a_terminal_gets_no_workbook():
    ends = pty.openpty()
    try:
        done = run("-", "--format=xlsx", given="a\n1\n", stdout=ends[1])
    finally:
        for end in ends:
            os.close(end)
    assert done.returncode == 2
    assert b"the output is a terminal" in done.stderr


def test_the_name_of_a_workbook_with_macros_is_refused():
    done = run("-", "-o", "out.xlsm", given="a\n1\n")
    assert done.returncode == 2
    assert b"does not write" in done.stderr


@pytest.mark.parametrize("door", doors.ALL)
def test_every_door_writes_a_workbook(door, monkeypatch):
    monkeypatch.setattr(doors, "OUTPUT", "out.xlsx")
    monkeypatch.setattr(
        doors, "read_output", lambda: list(openpyxl.load_workbook("out.xlsx").active.values)
    )
    Path("l.csv").write_text("id,total\n007,19.90\n8,5\n")
    Path("r.csv").write_text("id,day\n007,2025-03-31\n")
    settings = {"on": "id", "how": "left", "select": "left.id, total, day"}
    assert door("merge", ["l.csv", "r.csv"], settings) == doors.Outcome(
        [("id", "total", "day"), ("007", 19.9, datetime(2025, 3, 31)), (8, 5, None)]
    )
