"""Writes named sheets, several at once and into workbooks that exist."""

import fcntl
import os
import re
import signal
import struct
import subprocess
import zipfile
from datetime import datetime
from pathlib import Path

import doors
import openpyxl
import pytest
import rowjoin
from gi.repository import Gst
from openpyxl.chart import BarChart
from openpyxl.comments import Comment
from openpyxl.styles import Font
from openpyxl.utils.datetime import CALENDAR_MAC_1904
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.workbook.protection import WorkbookProtection
from openpyxl.worksheet.table import Table

BOOK = "book.xlsx"
BANK = "ref,day,amount\n1,2025-03-03,49.00\n2,2025-03-04,7.500\n"
LEDGER = "ref,code\n1,007\n"
MATCHED = [("ref", "day", "amount", "code"), (1, datetime(2025, 3, 3), 49, "007")]
BANK_ONLY = [("ref", "day", "amount"), (2, datetime(2025, 3, 4), 7.5)]
JOIN = ["bank.csv", "ledger.csv", "--on=ref"]
MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("bank.csv").write_text(BANK)
    Path("ledger.csv").write_text(LEDGER)


def succeed(*words):
    done = doors.run("rowjoin", *words)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def list_files():
    return {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}


def refusal(*words):
    before = list_files()
    done = doors.run("rowjoin", *words)
    assert done.returncode != 0
    assert list_files() == before
    return done.stderr


def write(sheet, source="bank.csv", **options):
    rowjoin.read(source).write(f"{BOOK}#{sheet}", **options)


def refused(sheet, **options):
    before = list_files()
    with pytest.raises(rowjoin.Error) as failure:
        write(sheet, **options)
    assert list_files() == before
    return str(failure.value)


def load():
    return {sheet.title: list(sheet.values) for sheet in openpyxl.load_workbook(BOOK)}


def read_text(sheet):
    rowjoin.read(f"{BOOK}#{sheet}").write("back.csv")
    return Path("back.csv").read_text()


def read_parts():
    with zipfile.ZipFile(BOOK) as book:
        return {name: book.read(name).decode() for name in book.namelist()}


def write_parts(parts):
    with zipfile.ZipFile(BOOK, "w") as book:
        for name, text in parts.items():
            book.writestr(name, text)


def make_book(change=lambda book: None):
    book = openpyxl.Workbook()
    notes = book.active
    notes.title = "Notes"
    notes.append(["text", 0.25, datetime(2020, 1, 2)])
    notes["A1"].font, notes["B1"].number_format = Font(italic=True), "0.0%"
    book.create_sheet("Result").append(["old"])
    book.create_sheet("Last").sheet_state = "hidden"
    change(book)
    book.save(BOOK)


# Several outputs


def test_outputs_become_sheets_under_any_spelling_of_the_path():
    os.symlink(BOOK, "link.xlsx")
    words = [*JOIN, "--unmatched-right=link.xlsx#None", "-o", f"{BOOK}#Matched"]
    words += ["--unmatched-left", f"{os.getcwd()}/./{BOOK}#Bank only"]
    succeed(*words)
    expected = {"Matched": MATCHED, "Bank only": BANK_ONLY, "None": [("ref", "code")]}
    assert list(load().items()) == list(expected.items())
    assert read_text("Bank only") == "ref,day,amount\n2,2025-03-04,7.500\n"
    assert [sheet["A1"].font.b for sheet in openpyxl.load_workbook(BOOK)] == [True] * 3
    first = Path(BOOK).read_bytes()
    succeed(*words)
    assert Path(BOOK).read_bytes() == first


def test_large_sheets_that_fill_at_once_keep_each_cell_its_format():
    rows = [f'{i},{i}.{"0" * (1 + i % 4)},"<c r=""A1"" s=""1"">"\n' for i in range(12000)]
    Path("bank.csv").write_text("ref,n,text\n" + "".join(rows))
    Path("ledger.csv").write_text("ref\n" + "".join(f"{i}\n" for i in range(0, 12000, 3)))
    succeed(*JOIN, "-o", f"{BOOK}#A", "--unmatched-left", f"{BOOK}#B")
    assert read_text("A") == "ref,n,text\n" + "".join(rows[::3])
    del rows[::3]
    assert read_text("B") == "ref,n,text\n" + "".join(rows)


def play(line):
    Gst.init([])
    pipeline = Gst.parse_launch(line)
    pipeline.set_state(Gst.State.PLAYING)
    ends = Gst.MessageType.EOS | Gst.MessageType.ERROR
    message = pipeline.get_bus().timed_pop_filtered(doors.TIME_OUT * Gst.SECOND, ends)
    pipeline.set_state(Gst.State.NULL)
    return message.parse_error()[0].message if message.type == Gst.MessageType.ERROR else None


def test_a_pipeline_puts_main_outputs_first_and_else_keeps_its_order():
    line = (
        "hashjoin name=j on=ref j.unmatched_left ! queue ! rowfilesink location={} "
        "j.src ! rowfilesink location=book.xlsx#Z "
        "rowfilesrc location=bank.csv ! j.left rowfilesrc location=ledger.csv ! j.right "
        "rowfilesrc location=ledger.csv ! rowfilesink location=book.xlsx#A"
    )
    assert "not all of them name a sheet" in play(line.format(BOOK))
    assert "letter case does not count" in play(line.format(f"./{BOOK}#z"))
    assert not Path(BOOK).exists()
    assert play(line.format(f"{BOOK}#Side")) is None
    assert list(load()) == ["Z", "A", "Side"]


@pytest.mark.parametrize("door", doors.ALL)
def test_each_door_adds_a_sheet(door):
    make_book()
    outcome = door("select", ["ledger.csv"], {"output-location": f"{BOOK}#R&D.csv"})
    assert outcome == doors.Outcome()
    assert list(load()) == ["Notes", "Result", "Last", "R&D.csv"]
    assert read_text("R&D.csv") == LEDGER


def test_python_writes_all_sheets_or_none():
    with rowjoin.connect() as other:
        sheets = {"Z": rowjoin.read("bank.csv"), "A": other.read("ledger.csv")}
        rowjoin.write_sheets(BOOK, sheets)
        assert (list(load()), read_text("Z"), read_text("A")) == (["Z", "A"], BANK, LEDGER)
        Path("long.csv").write_text("a\n" + "x" * 40000 + "\n")
        before = list_files()
        for path, more, cause in [
            (BOOK, {"New": sheets["A"], "B": other.read("long.csv")}, "Excel holds"),
            (BOOK, {"z": sheets["A"]}, "letter case"),
            (BOOK, {"B": "bank.csv"}, "names to datasets"),
            ("book", {}, "End the name in .xlsx"),
        ]:
            with pytest.raises(rowjoin.Error, match=cause):
                rowjoin.write_sheets(path, sheets | more)
        assert list_files() == before


def test_a_run_that_fails_or_is_interrupted_changes_nothing():
    make_book()
    outputs = ["-o", f"{BOOK}#Result", "--unmatched-left", f"{BOOK}#New"]
    Path("bank.csv").write_text(BANK + "3,," + "x" * 40000 + "\n")
    assert "Excel holds" in refusal(*JOIN, *outputs, "--unmatched-right=rest.csv")
    os.mkfifo("pipe")
    before = list_files()
    words = ["rowjoin", "pipe", *JOIN[1:], *outputs]
    with subprocess.Popen(words) as process, open("pipe", "w") as pipe:
        print(BANK, end="", file=pipe, flush=True)
        process.send_signal(signal.SIGINT)
        assert process.wait(doors.TIME_OUT) != 0
    assert list_files() == before


def test_a_workbook_that_is_saved_during_the_run_is_not_replaced():
    make_book()
    os.mkfifo("pipe")
    Gst.init([])
    pipeline = Gst.parse_launch(
        f"rowfilesrc location=bank.csv ! rowfilesink name=sheet location={BOOK}#New "
        "rowfilesrc location=pipe ! rowfilesink location=out.csv"
    )
    # A bin keeps each sink's EOS to itself, unless it is told to forward it.
    pipeline.set_property("message-forward", True)
    pipeline.set_state(Gst.State.PLAYING)
    bus, time_out = pipeline.get_bus(), doors.TIME_OUT * Gst.SECOND
    try:
        while True:
            forwarded = bus.timed_pop_filtered(time_out, Gst.MessageType.ELEMENT).get_structure()
            if forwarded.get_value("message").type == Gst.MessageType.EOS:
                break
        write("Other")
        Path("pipe").write_text(LEDGER)
        error = bus.timed_pop_filtered(time_out, Gst.MessageType.ERROR).parse_error()[0]
    finally:
        pipeline.set_state(Gst.State.NULL)
    assert "saved by another program" in error.message
    assert list(load())[3:] == ["Other"]


def test_a_workbook_that_another_run_is_committing_is_not_replaced():
    folder = os.open(".", os.O_RDONLY)
    try:
        # All bytes, so also the one that a run locks for this name.
        fcntl.fcntl(folder, fcntl.F_OFD_SETLK, struct.pack("hhqqi", fcntl.F_RDLCK, 0, 0, 0, 0))
        assert "saved by another program" in refused("New")
    finally:
        os.close(folder)
    write("New")


# Names


def test_names_are_kept_or_refused():
    for name, cause in {
        "": "is empty",
        "x" * 32: "31 characters",
        "😀" * 16: "31 characters",
        **{f"a{sign}b": "Excel forbids" for sign in "\\/?*:[]"},
        "'a": "apostrophe",
        "a\tb": "control character",
        "a_x0041_": "another character",
        "hiSTory": "reserved",
    }.items():
        assert cause in refused(name)
    assert "Leave out format" in refused("a", format="csv")
    assert "Leave out compression" in refused("a", compression="gzip")
    names = ["x" * 31, ' <Köln\'s> "#1" ', "b.xlsx#c"]
    rowjoin.write_sheets(BOOK, dict.fromkeys(names, rowjoin.read("bank.csv")))
    assert list(load()) == names


def test_outputs_of_one_workbook_need_names_of_their_own():
    assert "Name a sheet for each" in refusal(*JOIN, "-o", BOOK, f"--unmatched-left={BOOK}#B")
    assert "two outputs" in refusal(*JOIN, "-o", f"{BOOK}#B", f"--unmatched-left={BOOK}#B")
    assert "--report is JSON" in refusal(*JOIN, "-o", f"{BOOK}#A", f"--report={BOOK}#B")


def test_other_formats_have_no_sheets_but_may_have_the_sign_in_their_names():
    assert "only an .xlsx file has sheets" in refusal(*JOIN, "-o", "out.csv#Matched")
    rows = rowjoin.read("bank.csv")
    os.mkdir("a.xlsx#b")
    for name in ("report#1.csv", "report#1", "a.csv#1.csv", "a.xlsx#b/c.csv"):
        rows.write(name)
        assert Path(name).read_text() == BANK
    rows.write("out.csv#1", format="csv")
    assert Path("out.csv#1").read_text() == BANK


# Workbooks that exist


def test_other_parts_are_copied_and_styles_are_added_once():
    def add_objects(book):
        book["Notes"].add_chart(BarChart())
        book["Notes"]["A1"].comment = Comment("mine", "me")
        book["Result"]["A1"].hyperlink = "notes.txt"

    make_book(add_objects)
    before = read_parts()
    write("Result")
    after = read_parts()
    assert {name for name in before if before[name] != after.get(name)} == {
        "xl/styles.xml",
        "xl/worksheets/sheet2.xml",
        "xl/worksheets/_rels/sheet2.xml.rels",
    }
    book = openpyxl.load_workbook(BOOK)
    assert (book["Notes"]["A1"].font.i, book["Notes"]["B1"].number_format) == (True, "0.0%")
    assert (book["Result"]["A1"].font.b, book["Result"]["C3"].number_format) == (True, "0.000")
    assert read_text("Result") == BANK
    write("Result")
    assert read_parts() == after


def test_a_workbook_with_prefixes_and_other_defaults():
    make_book()
    parts = read_parts()
    for name in ("xl/workbook.xml", "xl/styles.xml"):
        text = re.sub("<bookViews>.*</bookViews>", "", parts[name])
        text = re.sub('(<cellXfs[^>]*><xf numFmtId=)"0"', r'\1"14"', text)
        text = text.replace("<numFmt ", '<numFmt numFmtId="2" formatCode="d"/><numFmt ', 1)
        parts[name] = re.sub(r"<(/?)(?=\w)", r"<\1x:", text).replace("xmlns=", "xmlns:x=")
    write_parts(parts)
    write("New")
    assert (read_text("New"), load()["New"][2]) == (BANK, BANK_ONLY[1])
    assert "<x:workbookView/></x:bookViews><x:sheets>" in read_parts()["xl/workbook.xml"]


def test_formulas_that_refer_to_a_replaced_sheet_are_not_read_until_computed():
    stale = {"A": "SUM(result!C:C)", "B": "A!A1", "C": "2*total", "D": "INDIRECT(Z1)"}

    def add_formulas(book):
        book.calculation.fullCalcOnLoad = False
        book.defined_names.append(DefinedName("Total", attr_text="A!$A$1"))
        for name, formula in (stale | {"Own": "SUBTOTAL(9,Z:Z)"}).items():
            book.create_sheet(name).append(["n"])
            book[name].append([f"={formula}"])

    make_book(add_formulas)
    write_parts({name: re.sub("<v ?/>|<v></v>", "<v>5</v>", x) for name, x in read_parts().items()})
    write("New")
    assert read_text("A") == "n\n5\n"
    with pytest.warns(UserWarning, match='formulas that refer to "Result"'):
        write("Result")
    assert openpyxl.load_workbook(BOOK).calculation.fullCalcOnLoad
    for name in stale:
        with pytest.raises(rowjoin.Error, match=f'formulas on "{name}" may have old values'):
            read_text(name)
    assert (read_text("Own"), read_text("Result")) == ("n\n5\n", BANK)
    assert succeed("select", f"{BOOK}#A", "--uncomputed-formulas=saved") == "n\n5\n"


def test_a_replaced_sheet_loses_its_filter_and_print_area():
    def add_layout(book):
        book["Notes"].print_area = book["Result"].print_area = "A1:A2"
        book["Result"].auto_filter.ref = "A1:A2"
        book["Notes"]["D1"] = "=Last!A1+MyResult!A1"

    make_book(add_layout)
    write("Result")
    text = read_parts()["xl/workbook.xml"]
    assert (re.findall(r'localSheetId="(\d)"', text), "calcCompleted" in text) == (["0"], False)


def test_what_cannot_be_kept_is_refused():
    def chart_sheet(book):
        del book["Result"]
        book.create_chartsheet("Result").add_chart(BarChart())

    for change, cause in [
        (lambda book: book["Result"].add_table(Table(displayName="T", ref="A1:A2")), "a table"),
        (lambda book: book["Result"].add_chart(BarChart()), "a chart"),
        (lambda book: setattr(book["Result"]["A1"], "comment", Comment("a", "b")), "comments"),
        (lambda book: book["Result"].append(["=1+1"]), "has formulas"),
        (lambda book: book["Result"].protection.enable(), "has protection"),
        (lambda book: setattr(book, "epoch", CALENDAR_MAC_1904), "from 1904"),
        (lambda book: setattr(book["Result"], "title", "x") or book.create_sheet("RESULT"), "case"),
        (chart_sheet, "not one of cells"),
    ]:
        make_book(change)
        assert cause in refused("Result")
    make_book(lambda book: setattr(book, "security", WorkbookProtection(lockStructure=True)))
    assert "protected against new sheets" in refused("New")
    write("Result")
    parts = read_parts()
    sharing = '<fileSharing reservationPassword="CC1A"/><workbookPr '
    write_parts({name: re.sub(r"<workbookPr\b", sharing, text) for name, text in parts.items()})
    assert "password for changes" in refused("Result")
    write_parts({name: text.replace(MAIN, "strict") for name, text in read_parts().items()})
    assert "Strict" in refused("New")
    for content, cause in [
        (Path(BOOK).read_bytes()[:-30], "cut off"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "password"),
        (b"a,b\n", "not a workbook"),
    ]:
        Path(BOOK).write_bytes(content)
        assert re.search(f"{cause}.*\nWrite to another file", refused("New"))


def test_the_workbook_may_be_an_input():
    write("Bank")
    write("Ledger", "ledger.csv")
    sheets = [f"{BOOK}#Bank", f"{BOOK}#Ledger"]
    for _ in range(2):
        succeed(*sheets, "--on=ref", "-o", f"{BOOK}#Both", f"--unmatched-right={BOOK}#None")
    succeed("concat", *sheets, "-o", f"{BOOK}#Both")
    assert [len(rows) for rows in load().values()] == [3, 2, 4, 1]
    assert "each run would add" in refusal("concat", *sheets, "-o", sheets[0])
    assert "has no rows" in refusal("select", sheets[0], "--where=ref = 9", "-o", sheets[0])


def test_a_workbook_in_a_folder_that_is_read_is_an_earlier_result_or_refused():
    os.mkdir("months")
    for name in ("jan", "feb"):
        rowjoin.read("bank.csv").write(f"months/{name}.xlsx")
    before = Path("months/jan.xlsx").read_bytes()
    assert "data files" in refusal("select", "months/", "-o", "months/jan.xlsx#All")
    assert Path("months/jan.xlsx").read_bytes() == before
    words = ["select", "months/", "-o", "months/year.xlsx#All"]
    succeed(*words)
    again = doors.run("rowjoin", *words)
    assert (again.returncode, "is not read as a part" in again.stderr) == (0, True)
    assert len(rowjoin.read("months/year.xlsx#All")) == 4


def test_a_diff_brings_its_summary():
    Path("new.csv").write_text(BANK.replace("49.00", "50.00"))
    make_book(lambda book: book.create_sheet("Notes summary").append(["mine"]))
    changes = rowjoin.read("bank.csv").diff("new.csv", on="ref")
    for name in ("March", "March", "Changes"):
        changes.write(f"{BOOK}#{name}")
    assert list(load())[4:] == ["March", "March summary", "Changes", "Summary"]
    assert load()["March summary"][0] == ("item", "name", "rows")
    assert openpyxl.load_workbook(BOOK)["March"]["E2"].fill.fgColor.rgb == "FFFFEB9C"
    with pytest.raises(rowjoin.Error, match="two outputs"):
        rowjoin.write_sheets(BOOK, {"A": changes, "a Summary": rowjoin.read("bank.csv")})
    words = ["diff", "bank.csv", "new.csv", "--on=ref", "-o"]
    assert "no summary of a diff" in refusal(*words, f"{BOOK}#Notes")
    os.mkfifo("silent")
    assert "at most 23" in refusal("diff", "silent", *words[2:], f"{BOOK}#{'x' * 24}")


def test_a_review_sheet_keeps_its_answers():
    Path("a.csv").write_text("name\nChen Trading\n")
    Path("b.csv").write_text("name\nChen Trading East\nChen Trading West\n")
    words = ["a.csv", "b.csv", "--similar=name", "-q", f"--review={BOOK}#Review", "-o"]
    succeed(*words, f"{BOOK}#Pairs")
    book = openpyxl.load_workbook(BOOK)
    book["Review"]["A2"] = "yes"
    book.save(BOOK)
    assert "1 answer that a new review would lose" in refusal(*words, f"{BOOK}#Pairs")
    decisions = f"--decisions={BOOK}#Review"
    assert "would replace the decisions" in refusal(*words, f"{BOOK}#Review", decisions)
    succeed(*words, f"{BOOK}#Pairs", decisions)
    assert (len(load()["Pairs"]), load()["Review"][1][0]) == (2, "yes")
