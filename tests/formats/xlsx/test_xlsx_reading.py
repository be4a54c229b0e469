"""Reads workbooks that openpyxl and XlsxWriter wrote, and raw XML for what they cannot write."""

import csv
import datetime as dt
import io
import json
import random
import re
import subprocess
import zipfile
from decimal import Decimal
from pathlib import Path

import doors
import openpyxl
import pytest
import xlsxwriter

BOOK = "book.xlsx"
RELATIONS = "http://purl.oclc.org/ooxml/officeDocument/relationships"
STRICT = f'xmlns:x="http://purl.oclc.org/ooxml/spreadsheetml/main" xmlns:rel="{RELATIONS}"'


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*words, **more):
    done = subprocess.run(["rowjoin", *words], capture_output=True, timeout=60, **more)
    return done.returncode, done.stdout.decode(), done.stderr.decode()


def read(*flags, **more):
    status, output, said = run("select", BOOK, "--format=csv", *flags, **more)
    assert (status, "warning" in said) == (0, False), said
    return list(csv.reader(io.StringIO(output, newline="")))


def refusal(*flags):
    status, _, said = run("select", BOOK, "--format=csv", *flags)
    assert status > 0
    return said


def write(**sheets):
    """With openpyxl. A sheet whose name starts with "hidden" is hidden."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name.startswith("hidden") else "visible"
        for row in rows:
            sheet.append(row)
    book.save(BOOK)


def write_raw(
    rows,
    strings="",
    styles="",
    prolog="",
    compression=zipfile.ZIP_DEFLATED,
    application="",
    more=None,
    link='rel:id="worksheet"',
):
    """Strict OOXML with prefixes, and parts with unusual names. Strings may be an iterable."""

    def relations(**targets):
        links = (
            f'<Relationship Id="{kind}" Type="{RELATIONS}/{kind}" Target="{target}"/>'
            for kind, target in targets.items()
        )
        return f"<Relationships>{''.join(links)}</Relationships>"

    parts = {
        "_rels/.rels": relations(
            officeDocument="/a/main.xml", **{"extended-properties": "app.xml"}
        ),
        "app.xml": f"<Properties><Application>{application}</Application></Properties>",
        **{f"a/{kind}.xml": text for kind, text in (more or {}).items()},
        "a/main.xml": f'<x:workbook {STRICT}><x:sheets><x:sheet name="S" sheetId="7"'
        f" {link}/></x:sheets></x:workbook>",
        "a/_rels/main.xml.rels": relations(
            worksheet="/b/my%20sheet.xml",
            sharedStrings="../TEXTS.xml",
            styles="looks.xml",
            **{kind: f"{kind}.xml" for kind in more or {}},
        ),
        "a/looks.xml": f"<styleSheet>{styles}</styleSheet>",
        "b/my sheet.xml": f'{prolog}<x:worksheet {STRICT}><x:dimension ref="A1"/>'
        f"<x:sheetData>{rows}</x:sheetData><x:extLst><row><c><v>9</v></c></row></x:extLst>"
        "</x:worksheet>",
    }
    with zipfile.ZipFile(BOOK, "w", compression, compresslevel=1) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
        with archive.open("texts.xml", "w") as part:
            for piece in (b"<sst>", *([strings.encode()] if isinstance(strings, str) else strings)):
                part.write(piece)
            part.write(b"</sst>")


def check_formats(cases, **options):
    """Each case is a number, its format or a built-in one's id, and its text."""
    with xlsxwriter.Workbook(BOOK, options) as book:
        sheet = book.add_worksheet()
        for row, (number, code, _) in enumerate(cases):
            sheet.write_number(row, 0, number, book.add_format({"num_format": code}))
        red = {"type": "no_blanks", "format": book.add_format({"num_format": "yyyy-mm"})}
        sheet.conditional_format("A1:A9", red)
    assert read("--no-header")[1:] == [[text] for *_, text in cases]


def check_cells(cases, **parts):
    """Each case is a cell's XML and its text."""
    write_raw("".join(f"<x:row>{cell}<c><v>1</v></c></x:row>" for cell, _ in cases), **parts)
    assert read("--no-header")[1:] == [[text, "1"] for _, text in cases]


# Cells


def test_values_of_openpyxl():
    cells = {
        "007": "007",
        ' a, "b"\nc ': ' a, "b"\nc ',
        "Größe <&> 😀": "Größe <&> 😀",
        12: "12",
        -1.1: "-1.1",
        True: "TRUE",
        False: "FALSE",
        "#N/A": "#N/A",
        dt.date(2025, 1, 31): "2025-01-31",
        dt.datetime(2025, 1, 31): "2025-01-31T00:00:00",
        dt.datetime(2025, 1, 31, 23, 59, 59, 250_000): "2025-01-31T23:59:59.25",
        dt.time(8, 30): "08:30:00",
        dt.timedelta(hours=36, seconds=1): "36:00:01",
    }
    write(Sheet=[[cell] for cell in cells])
    assert read("--no-header")[1:] == [[text] for text in cells.values()]


def test_dates_and_times():
    check_formats(
        [
            (1, 14, "1900-01-01"),
            (59, 14, "1900-02-28"),
            (60, 14, "1900-02-29"),
            (61, 14, "1900-03-01"),
            (-2, 14, "1899-12-28"),
            (2958465, 14, "9999-12-31"),
            (2958466, 14, "2958466"),
            (45688, 31, "2025-01-31"),
            (45688, "mmm", "2025-01-31"),
            (45688, "[$-F800]dddd\\,\\ mmmm\\ dd", "2025-01-31"),
            (45688.5, "DD.MM.YYYY", "2025-01-31T12:00:00"),
            (45688.999999999, 22, "2025-02-01T00:00:00"),
            (45688.25, "h:mm", "2025-01-31T06:00:00"),
            (0, "h:mm AM/PM", "00:00:00"),
            (1.5 / 86400, "mm:ss.0", "00:00:01.5"),
            (1.5, 46, "36:00:00"),
            (-0.25, "[mm]:ss", "-06:00:00"),
        ]
    )


def test_dates_from_1904():
    cases = [(0, 14, "1904-01-01"), (60, 14, "1904-03-01"), (0.5, 20, "12:00:00")]
    check_formats(cases, date_1904=True)


def test_only_zeros_pad_and_nothing_rounds():
    check_formats(
        [
            (501, "00000", "00501"),
            (-42, "00000", "-00042"),
            (1234567, "00000", "1234567"),
            (1.5, "0.00", "1.50"),
            (3, 2, "3.00"),
            (1.125, "0.00", "1.125"),
            (1234.5, "#,##0.00", "1234.5"),
            (0.25, "0%", "0.25"),
            (5, '"day "0', "5"),
            (5, "[Red]\\d\\a\\y0", "5"),
            (5, "_(* #,##0_)", "5"),
            (5, "0.00E+00", "5"),
            (5, "General", "5"),
            (5, "Rs #,##0.00", "5"),
            (5, "USD 0.00", "5"),
        ]
    )


def test_numbers_have_their_shortest_digits():
    texts = {
        "1.1000000000000001": "1.1",
        "0.30000000000000004": "0.30000000000000004",
        "1E+21": "1" + "0" * 21,
        "1.2345678901234568E+17": "123456789012345680",
        "12345678901234567891": "12345678901234567891",
        "7.0000000000000007E-2": "0.07",
        "-1.5E-30": "-1.5e-30",
        " 2.0 ": "2",
        "0.0": "0",
    }
    chance = random.Random(1)
    for _ in range(500):
        number = chance.uniform(-1, 1) * 10 ** chance.randrange(-12, 25)
        texts[f"{number:.16E}"] = f"{Decimal(repr(number)).normalize():f}"
    check_cells([(f"<c><v>{stored}</v></c>", text) for stored, text in texts.items()])


def test_kinds_of_cell():
    runs = '<r><rPr><b/></rPr><t>東</t></r>\n<r><t xml:space="preserve">京 </t></r>'
    rich = f"{runs}<rPh><t>トウ</t></rPh>"
    escapes = "a_x000D_\nb_x005F_x0041__xD83D__xDE00__xD800__x12_"
    unescaped = "a\r\nb_x0041_😀_xD800__x12_"
    check_cells(
        [
            ('<c t="s"><v>0</v></c>', "東京 "),
            ('<c t="s"><v>1</v></c>', ""),
            ('<c t="s"><v>2</v></c>', unescaped),
            (f'<x:c t="inlineStr"><x:is>{rich}</x:is></x:c>', "東京 "),
            (f'<c t="inlineStr"><is><t>{escapes}</t></is></c>', unescaped),
            (f'<c t="str"><f>A1</f><v>{escapes}</v></c>', unescaped),
            ('<c t="str"><f>""</f><v></v></c>', ""),
            ('<c><f t="shared" si="0"/><v>0</v></c>', "0"),
            ('<c t="e"><f>1/0</f><v>#DIV/0!</v></c>', "#DIV/0!"),
            ('<c t="b"><v>true</v></c>', "TRUE"),
            ('<c t="d"><v>2025-01-31T10:00:00</v></c>', "2025-01-31T10:00:00"),
            ('<c t="d" s="1"><v>2025-01-31T00:00:00.000</v></c>', "2025-01-31"),
            ('<c s="1"/>', ""),
        ],
        strings=f"<si>{rich}</si><si/><si><t>{escapes}</t></si>",
        styles='<cellStyleXfs><xf/></cellStyleXfs><cellXfs><xf/><xf numFmtId="14"/></cellXfs>',
    )


def test_sparse_cells_and_missing_references():
    write_raw(
        "<row><c><v>1</v></c><c r='C1'><v>3</v></c><c><v>4</v></c></row>"
        "<row><c r='B3'><v>5</v></c></row><row><c><v>6</v></c></row>"
    )
    rows = [["1", "", "3", "4"], [""] * 4, ["", "5", "", ""], ["6", "", "", ""]]
    assert read("--no-header", "--empty-rows=keep")[1:] == rows


def test_a_formula_that_was_never_computed():
    write(Sheet=[["=TODAY()"], ["a", "b"], [1, 2], [3, "=A4*2"]])
    assert "line 4, cell B4: its formula was never computed" in refusal("--skip-lines=1")
    write(Sheet=[["Report"], ["by Ada"], [], ["a", "b", "c"], [1, 2, "=A5"]])
    assert "cell C5: its formula was never computed" in refusal()


@pytest.mark.parametrize("door", doors.ALL)
def test_a_zero_that_stands_in_for_a_value(door):
    with xlsxwriter.Workbook(BOOK) as book:
        book.add_worksheet().write_column("A1", ["a", 1, "=A2*2"])
    refused = door("select", [BOOK], {})
    assert "cell A3: its formula has the value 0" in refused.error
    assert "uncomputed-formulas" in refused.error.replace("_", "-")
    assert door("select", [BOOK], {"input-uncomputed-formulas": "saved"}).rows == [("1",), ("0",)]


def test_formulas_of_apache_poi():
    write_raw("<row><c><f>1+1</f><v>0.0</v></c></row>", application="Apache POI")
    assert "may never have been computed" in refusal()
    cells = [("<c><v>0.0</v></c>", "0"), ('<c t="str"><f>""</f></c>', "")]
    check_cells(cells, application="Apache POI")


def test_masks_conditions_and_eras():
    zip_code = "[<=99999]00000;00000\\-0000"
    check_formats(
        [
            (21340001, "00000\\-0000", "02134-0001"),
            (1234567890, '000"-"00"-"0000', "1234-56-7890"),
            (1.5, "00000\\-0000", "1.5"),
            (5550100, "\\(000\\)\\ 000-0000", "(000) 555-0100"),
            (950, "0\\ 000", "950"),
            (1234, "0\\.00", "1234"),
            (46454286, "000\\ 000\\ 000", "046 454 286"),
            (501, "00000_)", "00501"),
            (501, "[$-409]00000", "00501"),
            (501, '"No. "00000', "00501"),
            (1.5, "0.00_);[Red]\\(0.00\\)", "1.50"),
            (501, zip_code, "00501"),
            (21340001, zip_code, "02134-0001"),
            (5, "0 0/0", "5"),
            (45688, '[=0]"";yyyy-mm-dd', "2025-01-31"),
            (0, '[=0]"";yyyy-mm-dd', "0"),
            (45688, '[$-411]ggge"年"', "2025-01-31"),
            (45688, "bbbb", "2025-01-31"),
            (5, "G/標準", "5"),
        ]
    )


def test_strict_dates_and_durations():
    texts = {
        (2, "2014-01-16T15:59:59.99999979045242400"): "2014-01-16T16:00:00",
        (1, "2014-12-31T23:59:59.9999997"): "2015-01-01",
        (0, "2014-01-16"): "2014-01-16",
        (0, "2014-01-16T08:00:00.250Z"): "2014-01-16T08:00:00.25Z",
        (0, "2014-01-16T08:00:00+01:00"): "2014-01-16T08:00:00+01:00",
        (3, "08:29:59.9999999"): "08:30:00",
        (3, "1899-12-31T08:30:00"): "08:30:00",
        (0, "PT0H11M0.000S"): "00:11:00",
        (0, "-P1DT12H"): "-36:00:00",
        (0, "P1M"): "P1M",
    }
    styles = "".join(f'<xf numFmtId="{number}"/>' for number in (0, 14, 22, 21))
    check_cells(
        [(f'<c t="d" s="{s}"><v>{stored}</v></c>', text) for (s, stored), text in texts.items()],
        styles=f"<cellXfs>{styles}</cellXfs>",
    )


def test_early_dates_of_libreoffice():
    days = {2: "1900-01-01", 60: "1900-02-28", 61: "1900-03-01"}
    check_cells(
        [(f"<c s='1'><v>{serial}</v></c>", text) for serial, text in days.items()],
        styles='<cellXfs><xf/><xf numFmtId="14"/></cellXfs>',
        application="LibreOffice/7.4.7.2$Linux_X86_64",
    )


def test_alternate_styles_count_once():
    date = '<xf numFmtId="14"/>'
    both = f"<mc:Choice>{date}</mc:Choice><mc:Fallback>{date}</mc:Fallback>"
    check_cells(
        [('<c s="1"><v>20301</v></c>', "1955-07-31"), ('<c s="2"><v>20301</v></c>', "20301")],
        styles=f"<cellXfs><xf/><mc:AlternateContent>{both}</mc:AlternateContent><xf/></cellXfs>",
    )


def test_rich_values():
    blocks = "".join(f'<bk><extLst><ext><x:rvb i="{i}"/></ext></extLst></bk>' for i in (1, 2, 3))
    records = "".join(f'<bk><rc t="1" v="{i}"/></bk>' for i in range(3))
    more = {
        "sheetMetadata": f'<metadata><futureMetadata name="XLRICHVALUE">{blocks}</futureMetadata>'
        f"<valueMetadata>{records}</valueMetadata></metadata>",
        "rdRichValueStructure": '<rvStructures><s t="_linkedentity2core"><k n="%EntityId"/>'
        '<k n="_DisplayString"/></s><s t="_linkedentity2"><k n="%cvi"/></s>'
        '<s t="_localImage"><k n="CalcOrigin"/></s><s t="_error"/></rvStructures>',
        "rdRichValue": '<rvData><rv s="0"><v>7</v><v>Norway</v></rv><rv s="1"><v>0</v></rv>'
        '<rv s="2"><v>5</v></rv><rv s="3"/></rvData>',
    }
    texts = ["#VALUE!", "Norway", "[picture]", "#VALUE!", "[rich value]"]
    cells = [(f'<c t="e" vm="{vm}"><v>#VALUE!</v></c>', text) for vm, text in enumerate(texts)]
    check_cells(cells, more=more)


# Rows

TABLE = [["id", "name", "city"], [1, "Ada", "Oslo"], [2, None, "NA"], [3, "Cy", None]]
LAYOUTS = {
    "title": ([["Report"], [], *TABLE], []),
    "skipped": ([["a", "b", "c"], [], *TABLE], ["--skip-lines=2"]),
    "two-header-rows": ([["who", None, None], *TABLE], []),
    "merged": ([["who", None, "what", None], [*TABLE[0], "n"], [1, 2, 3, 4]], []),
    "blank-and-repeated-names": ([["a", None, "a", None], [1, 2, 3, 4]], []),
    "notes": ([["Report"], ["note", None, "see below"], *TABLE], []),
    "empty-rows": ([[], *TABLE, [], [4, "Di", "Rome"], [""], [""]], []),
    "empty-rows-kept": ([*TABLE, [], [4, "Di", "Rome"], [""]], ["--empty-rows=keep"]),
    "no-header": (TABLE[1:], ["--no-header", "--columns=x,y,z"]),
    "null-text": (TABLE, ["--null-text=NA"]),
    "only-header": (TABLE[:1], []),
    "empty": ([], []),
}


@pytest.mark.parametrize("rows, flags", LAYOUTS.values(), ids=LAYOUTS)
def test_rows_read_as_in_csv(rows, flags):
    def outcome(name):
        join = [name, name, "--how=cross", "--format=jsonl", "--report=report.json"]
        status, output, said = run(*join, *flags)
        stats = json.loads(Path("report.json").read_text()) if status == 0 else {}
        counts = {key: value for key, value in stats.items() if "rows" in key or "read" in key}
        return status, output, sorted(said.replace(name, "input").splitlines()), counts

    write(Sheet=rows)
    width = max(map(len, rows), default=0)
    with open("same.csv", "w", newline="") as file:
        csv.writer(file).writerows(row + [None] * (width - len(row)) for row in rows)
    expected = outcome("same.csv")
    assert expected[0] == 0 or "could be the header" in str(expected[2])
    assert outcome(BOOK) == expected


def test_a_merged_header_of_two_rows():
    write(Sheet=[["id", "name", None, "city"], [None, "first", "last", None], [1, "A", "B", "C"]])
    assert "line 2: this seems to be a second row of the header" in refusal()
    assert read("--skip-lines=1", "--columns=a,b,c,d") == [list("abcd"), list("1ABC")]
    assert len(read("--skip-lines=0")) == 3
    write(Sheet=[["id", "name", None, "city"], ["x", "A", "B", None]])
    assert len(read()) == 2


def test_a_title_above_a_table_that_stands_in_from_the_edge():
    write(Sheet=[[None, None, *row] for row in [["Report"], [], ["id", "name"], [1, "Ada"]]])
    assert run("select", BOOK, "--select=id,name")[1] == "id,name\n1,Ada\n"


def test_a_title_above_a_table_with_a_note_far_to_its_right():
    write(Sheet=[["Report"], [], *TABLE, [4, "Di", "Rome", *[None] * 5, "check"]])
    assert run("select", BOOK, "--select=id")[1] == "id\n1\n2\n3\n4\n"


def test_settings_for_text_files_do_not_apply():
    write(Sheet=[["{}", "a;b"], ['"é"', "x,y"]])
    assert (
        run("select", BOOK, "--delimiter=;", "--quote=none", "--encoding=latin1", "-o", "o.jsonl")[
            0
        ]
        == 0
    )
    assert json.loads(Path("o.jsonl").read_text()) == {"{}": '"é"', "a;b": "x,y"}


def test_line_breaks_do_not_shift_row_numbers():
    rows = [[f"{n:05}", "a\nb" * (n % 20)] for n in range(5000)]
    with xlsxwriter.Workbook(BOOK, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        for n, row in enumerate([["A\rlong\ntitle"], ["k", "two\nlines"], *rows, ["0", "x"]]):
            sheet.write_row(n, 0, row)
    assert read("--skip-lines=1") == [["k", "two\nlines"], *rows, ["0", "x"]]
    Path("keys.csv").write_text("k\n9\n")
    said = run(BOOK, "keys.csv", "--on=k", "--sorted", "--format=csv")[2]
    assert "took line 2 for the header" in said
    assert "book.xlsx, line 5003: not sorted" in said


def test_a_late_cell_right_of_the_header():
    write(Sheet=[["a", "b"], *[[1, "x\ny"]] * 30, [1, 2, None, "note"]])
    rows = read()
    assert (rows[0], rows[-1]) == (["a", "b", "column_3", "column_4"], ["1", "2", "", "note"])
    assert read("--columns=a,b,c,d")[-1] == ["1", "2", "", "note"]
    assert "line 32: too many cells" in refusal("--columns=a,b")


def test_a_table_that_starts_in_column_b():
    table = [[None, "a", "b"], *[[None, 1, 2]] * 30]
    write(Sheet=table)
    assert read()[:2] == [["a", "b"], ["1", "2"]]
    assert read("--columns=x,y")[1] == ["1", "2"]
    assert read("--columns=w,x,y")[1] == ["", "1", "2"]
    assert read("--no-header")[:2] == [["column_2", "column_3"], ["a", "b"]]
    assert "too many cells" in refusal("--no-header", "--columns=x,y")
    write(Sheet=[["Report"], *table])
    assert read("--skip-lines=1")[0] == ["a", "b"]
    write(Sheet=[*table, ["late", 1, 2]])
    assert read()[-1] == ["late", "1", "2"]


def test_a_note_between_the_title_and_the_header():
    top = [["Report"], ["note", None, "see below"], ["name", "age", "job"]]
    write(Sheet=[*top, ["Ada", 36, "cook"]])
    assert run("select", BOOK, "--format=csv")[1] == "name,age,job\nAda,36,cook\n"
    write(Sheet=top)
    assert "a title above a header on line 3" in refusal()


def test_odd_row_and_cell_numbers():
    def rows(*pairs):
        return "".join(
            f'<row r="{r}"><c r="{c}"><v>{n}</v></c></row>' for n, (r, c) in enumerate(pairs)
        )

    for second in (1, 2):
        write_raw(rows((1, "A1"), (1, "B1"), (second, "A2"), (second, "B2")))
        assert read() == [["0", "1"], ["2", "3"]]
    write_raw('<row r="0"><c r="0"><v>1</v></c><c r="0"><v>2</v></c></row>' * 2, link="")
    assert read() == [["1", "2"], ["1", "2"]]


def test_row_numbers_pass_a_filter():
    write(Sheet=[["k"], ["b"], [], ["x"], ["a"]])
    assert "line 5" in refusal("--select=k + 1 as n", "--where=k = 'a'")


@pytest.mark.parametrize("door", doors.ALL)
def test_merged_cells(door):
    with xlsxwriter.Workbook(BOOK) as book:
        sheet = book.add_worksheet()
        sheet.merge_range("A1:C1", "Report")
        sheet.write_row("A3", ["k", "a", "b"])
        sheet.merge_range("A4:A6", "x")
        sheet.write_column("B4", [1, 2])
        sheet.merge_range("B6:C6", "wide")
    Path("keys.csv").write_text("k\nx\n")
    settings = {"on": "k", "select": "left.k, a, b"}
    first = door("join", [BOOK, "keys.csv"], settings)
    assert first.rows == [("x", "1", "")]
    assert "merged-cells" in first.warnings[-1].replace("_", "-")
    filled = door("join", [BOOK, "keys.csv"], {**settings, "input-merged-cells": "fill"})
    assert sorted(filled.rows) == [("x", "1", ""), ("x", "2", ""), ("x", "wide", "wide")]
    assert "merged" not in run(BOOK, BOOK, "--on=a", "--format=csv")[2]


def test_hidden_rows_and_columns_are_named():
    with xlsxwriter.Workbook(BOOK) as book:
        sheet = book.add_worksheet()
        for n, row in enumerate(TABLE):
            sheet.write_row(n, 0, row)
        sheet.set_column("B:B", None, None, {"hidden": True})
        sheet.set_column("F:Z", None, None, {"hidden": True})
        sheet.set_row(2, None, None, {"hidden": True})
    _, output, said = run("select", BOOK, "--format=csv")
    assert len(output.splitlines()) == 4
    assert 'the hidden column "name"' in said and "rows too, starting on line 3" in said
    shown = " ".join(run("show", BOOK)[1].split())
    assert "hidden columns name" in shown and "hidden row line 3" in shown


def test_any_threads_and_any_xml_give_the_same_rows():
    """The scanner takes only double quotes, so expat reads all of the second workbook."""
    cells = [
        '<c t="s"><v>{n}</v></c>',
        '<c s="1"><v>{n}.5</v></c>',
        '<c t="b"><f t="shared" si="0"/><v>1</v></c>',
        '<c t="str"><f>A1&amp;"x"</f><v>a&lt;b&#10;é]\r\n_x0041_</v></c>',
        '<c t="inlineStr"><is><t xml:space="preserve"> {n} </t></is></c>',
        '<c s="1"/>',
        "<c><v>1.1000000000000001</v></c>",
    ]
    chance = random.Random(1)
    rows = [
        f'<row r="{2 * n + 1}" spans="1:4">{"".join(chance.choices(cells, k=4))}</row>'.format(n=n)
        for n in range(16_000)
    ]
    rows[5000] = f"<!--{''.join(rows[:4000])}-->"
    rows[9000] = '<row r="18001"><c t="inlineStr"><is><t><![CDATA[</row>]]></t></is></c></row>'
    rows[15_000] = '<row r="30001"><c><v>one</v></c></row>'
    strings = "".join(f'<si><t xml:space="preserve">{n} &amp; co</t></si>' for n in range(30_000))
    outcomes = set()
    for quote, threads in [("'", "1"), ('"', "1"), ('"', "4")]:
        write_raw(
            re.sub('="([^"]*)"', f"={quote}\\1{quote}", "".join(rows)),
            strings.replace('"', quote),
            '<cellXfs><xf/><xf numFmtId="22"/></cellXfs>',
        )
        outcomes.add(run("select", BOOK, "--format=csv", "--no-header", "--threads", threads))
    [(status, output, said)] = outcomes
    assert status == 1 and "line 30001, cell A30001" in said
    assert len(list(csv.reader(io.StringIO(output)))) > 14_900


# Sheets


def test_the_only_visible_sheet_with_rows():
    with xlsxwriter.Workbook(BOOK) as book:
        chart = book.add_chart({"type": "bar"})
        chart.add_series({"values": "=Data!$A$2:$A$2"})
        book.add_chartsheet("Chart").set_chart(chart)
        book.add_worksheet("Blank").write_blank("B2", None, book.add_format({"bold": True}))
        book.add_worksheet("Lists").write("A1", "x")
        book.get_worksheet_by_name("Lists").hide()
        book.add_worksheet("Data").write_column("A1", ["a", 1])
    assert read() == [["a"], ["1"]]
    assert read("--member=Lists") == [["x"]]
    assert 'has no cells on "Chart"' in refusal("--member=Chart")


def test_choosing_among_sheets():
    write(Köln=[["a"]], Lyon=[["b"]], hidden=[["c"]])
    listed = 'Its sheets: "Köln", "Lyon", "hidden" (hidden).'
    assert f"has several sheets with rows. {listed}" in refusal()
    assert f'has no sheet "Rome". {listed}' in refusal("--member=Rome")
    assert read("--member=KÖLN") == [["a"]]
    write(Blank=[], hidden=[["c"]])
    assert "has no visible sheet with rows" in refusal()


def test_the_output_does_not_replace_other_sheets():
    write(Old=[["a"]], New=[["b"]])
    before = Path(BOOK).read_bytes()
    for source in ([f"{BOOK}#New"], [BOOK, "--member=New"]):
        status, _, said = run("select", *source, "-o", f"./{BOOK}")
        assert (status, "would replace all of book.xlsx" in said) == (2, True)
    assert Path(BOOK).read_bytes() == before


def test_from_a_pipe():
    write(Sheet=TABLE[:2])
    done = run(
        "select", "/dev/stdin", "--input-format=xlsx", "--format=csv", input=Path(BOOK).read_bytes()
    )
    assert done[:2] == (0, "id,name,city\n1,Ada,Oslo\n")


@pytest.mark.parametrize("door", doors.ALL)
def test_each_door(door):
    write(Other=[["x"]], Days=[["Title"], [], ["k", "day"], [1, dt.date(2025, 1, 31)]])
    settings = {"on": "k", "select": "left.k, right.day", "input-member": "Days"}
    outcome = door("join", [BOOK, BOOK], settings)
    assert (outcome.error, outcome.rows) == (None, [("1", "2025-01-31")])
    assert "took line 3 for the header" in outcome.warnings[0]


# Damage and limits

ONE = "<row><c><v>1</v></c></row>"
BAD = {
    "unclosed": ({"rows": "<row>"}, "mismatched tag"),
    "dtd": ({"rows": ONE, "prolog": '<!DOCTYPE a [<!ENTITY b "c">]>'}, "it has a DTD"),
    "entity": ({"rows": "<row><c><v>&b;</v></c></row>"}, "undefined entity"),
    "nesting": ({"rows": ONE, "strings": "<a>" * 100}, "nested more than 64 levels"),
    "long-tag": ({"rows": f"<row a='{'b' * 5_000_000}'/>"}, "a tag of more than 4 MiB"),
    "row-order": ({"rows": "<row r='2'><c/></row><row r='1'/>"}, "a row is out of order"),
    "far-row": ({"rows": "<row r='1048577'/>"}, "a row is out of order or of range"),
    "cell-order": ({"rows": "<row><c r='B1'/><c r='A1'/></row>"}, "a cell is out of order"),
    "far-cell": ({"rows": "<row><c r='XFE1'/></row>"}, "a cell is out of order or of range"),
    "no-string": ({"rows": "<row><c t='s'><v>0</v></c></row>"}, "cell A1: it is damaged"),
    "no-number": ({"rows": "<row><c r='AB1'><v>1,5</v></c></row>"}, "cell AB1: it is damaged"),
    "no-value": ({"rows": "<row><c t='str'><f>B1</f></c></row>"}, "never computed"),
}


@pytest.mark.parametrize("parts, cause", BAD.values(), ids=BAD)
def test_bad_xml(parts, cause):
    write_raw(**parts)
    assert cause in refusal()


def test_too_many_shared_strings():
    strings = [b"<si><t>" + b"a" * 2**20 + b"</t></si>"] * 256
    write_raw(ONE, strings, compression=zipfile.ZIP_STORED)
    said = refusal()
    Path(BOOK).unlink()
    assert "shared strings take more than 256 MiB" in said


@pytest.mark.parametrize("old, new", [(b">1<", b">2<"), (b"text<", b"next<"), (b"<a/>", b"<b/>")])
def test_each_checksum_is_checked(old, new):
    write_raw(ONE, "<si><t>text</t></si>", "<a/>", compression=zipfile.ZIP_STORED)
    assert read() == [["1"]]
    Path(BOOK).write_bytes(Path(BOOK).read_bytes().replace(old, new))
    assert "is damaged" in refusal()


def test_a_cut_file():
    write(Sheet=TABLE)
    whole = Path(BOOK).read_bytes()
    for size in (0, 30, len(whole) // 2, len(whole) - 5):
        Path(BOOK).write_bytes(whole[:size])
        assert "damaged or cut off" in refusal()


# From one workbook to another


def load_cells(name):
    return [[(c.value, c.data_type) for c in row] for row in openpyxl.load_workbook(name).active]


@pytest.mark.parametrize(
    "job",
    [
        ["select", BOOK],
        ["sort", BOOK, "--on=k", "--memory-limit=1M"],
        [BOOK, "keys.csv", "--on=k", "--memory-limit=1M"],
    ],
    ids=["select", "sort", "join"],
)
def test_a_cell_keeps_its_kind(job):
    values = [1 / 3, 1e21, -1.5e-30, True, False, "TRUE", "12345", "-1.5", "2025-01-31", "#N/A"]
    values += [dt.datetime(2025, 1, 31, 8), dt.time(8, 30, 0, 500_000), dt.timedelta(hours=36)]
    # The long texts make the rows spill.
    write(Sheet=[["k", "v", "w"], *([n, v, "w" * 30_000] for n, v in enumerate(values * 8))])
    Path("keys.csv").write_text("k\n" + "".join(f"{n}\n" for n in range(50_000)))
    assert run(*job, "-o", "out.xlsx")[0] == 0
    assert sorted(load_cells("out.xlsx")[1:]) == load_cells(BOOK)[1:]
    as_json = run("select", BOOK, "--format=jsonl")[1].splitlines()
    assert [json.loads(line)["v"] for line in as_json] == [row[1] for row in read()[1:]]
    assert run("select", BOOK, "-o", "out.csv")[0] == run("diff", BOOK, "out.csv")[0] == 0


def test_a_padded_number_stays_one():
    check_formats([(501, "00000", "00501"), (1.5, "000.00", "001.50")])
    assert run("select", BOOK, "--no-header", "-o", "out.xlsx")[0] == 0
    assert load_cells("out.xlsx")[1:] == [[(501, "n")], [(1.5, "n")]]
    assert run("select", "out.xlsx", "--format=csv")[1] == "column_1\n00501\n001.50\n"


def test_floats_are_numbers_and_doubtful_points_text():
    Path("a.csv").write_text("f;p\n0.3333333333333333;1.200\n1e-07;1.25\nNaN;0.125\n")
    assert run("select", "a.csv", "--column-types=f:float", "-o", BOOK)[0] == 0
    values = [[value for value, _ in row] for row in load_cells(BOOK)[1:]]
    assert values == [[1 / 3, "1.200"], [1e-7, 1.25], ["NaN", 0.125]]
