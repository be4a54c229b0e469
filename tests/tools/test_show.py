"""rowjoin show, and what rowfilesrc tells of a file."""

import gzip
import zipfile
from pathlib import Path

import pytest
from doors import Gst
from terminal import on_terminal, width_of

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_zip(path, members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def relate(kind, targets):
    items = (
        f'<Relationship Id="{name}" Type="{RELATIONS}/{kind}" Target="{target}"/>'
        for name, target in targets.items()
    )
    space = "http://schemas.openxmlformats.org/package/2006/relationships"
    return f'<Relationships xmlns="{space}">{"".join(items)}</Relationships>'


def write_workbook(path, names):
    sheets = "".join(f'<sheet name="{name}" r:id="{name}"/>' for name in names)
    parts = {
        "[Content_Types].xml": "<Types/>",
        "_rels/.rels": relate("officeDocument", {"book": "xl/workbook.xml"}),
        "xl/workbook.xml": f'<workbook xmlns="{MAIN}" xmlns:r="{RELATIONS}">'
        f"<sheets>{sheets}</sheets></workbook>",
        "xl/_rels/workbook.xml.rels": relate("worksheet", {name: f"{name}.xml" for name in names}),
    }
    for name in names:
        rows = (f'<row><c t="inlineStr"><is><t>{v}</t></is></c></row>' for v in ("v", f"in {name}"))
        parts[f"xl/{name}.xml"] = (
            f'<worksheet xmlns="{MAIN}"><sheetData>{"".join(rows)}</sheetData></worksheet>'
        )
    write_zip(path, parts)


def test_what_was_found():
    text = "Sales report\n\nid;city;n\n1;東京;5\n2; Oslo;6\n3;Rome;7\n"
    Path("a.csv.gz").write_bytes(gzip.compress(b"\xff\xfe" + text.encode("utf-16-le")))
    assert on_terminal("rowjoin show a.csv.gz -q --limit 2").splitlines() == [
        "a.csv.gz",
        "compression    gzip",
        "format         csv",
        "encoding       UTF-16LE",
        'delimiter      ";"',
        "header line    3, after 2 lines skipped",
        "columns        3, untyped",
        "",
        "   id  city     n",
        "1  1   東京     5",
        '2  2   " Oslo"  6',
        "Stopped after 2 rows; --limit shows more.",
    ]


def test_endless_pipe():
    text = on_terminal("yes 'a|b' | rowjoin show - --no-header --columns x,y")
    assert text.startswith("standard input\n")
    assert 'delimiter      "|"\n' in text
    assert text.endswith("10  a  b\nStopped after 10 rows; --limit shows more.\n")


def test_types_of_a_table():
    Path("a.csv").write_text("id,day\n1,2025-01-02\n")
    on_terminal("rowjoin select a.csv --column-types integer,date -o 'duckdb:d.duckdb#t'")
    text = on_terminal("rowjoin show 'duckdb:d.duckdb#t'")
    assert text.endswith("   integer  date\n1  1        2025-01-02\n1 row in all.\n")


@pytest.mark.parametrize("width", [20, 80])
def test_wide_table(width):
    names, cells = [f"name{i}x" for i in range(40)], [f"cell{i}x" for i in range(40)]
    Path("a.csv").write_text(f"{','.join(names)}\n{','.join(cells)}\n")
    text = on_terminal("rowjoin show a.csv", width=width)
    assert set(names + cells) <= set(text.split())
    assert max(map(width_of, text.splitlines()[6:])) <= width


def test_each_member_and_sheet():
    write_workbook("b.xlsx", ["North", "South"])
    book = Path("b.xlsx").read_bytes()
    write_zip("a.zip", {"\033.png": b"\x89PNG\xff\n", "b.xlsx": book, "c.csv": "v\nin c\n"})
    lines = on_terminal("rowjoin show a.zip").splitlines()
    assert [
        line for line in lines if line.startswith(("a.zip", "1 ", "sheets")) and "row" not in line
    ] == [
        "a.zip",
        r"a.zip#\u001b.png",
        "a.zip#b.xlsx",
        "sheets         North, South",
        "a.zip#b.xlsx#North",
        "1  in North",
        "a.zip#b.xlsx#South",
        "1  in South",
        "a.zip#c.csv",
        "1  in c",
    ]
    assert "".join(lines).isprintable()
    piped = on_terminal("cat b.xlsx | rowjoin show -")
    assert piped.endswith("North, South\n\nTo see one, name it with --member.\n")
    assert "has no sheet" in on_terminal("rowjoin show b.xlsx#West", status=2)


@pytest.mark.parametrize(("good", "shown"), [("", "columns        a, b\n"), ("1,2\n", "1  1  2\n")])
def test_error_follows_what_was_found(good, shown):
    Path("a.csv").write_text(f"a,b\n{good}3,4,5\n")
    text = on_terminal("rowjoin show a.csv --skip-lines 0", status=1)
    found, _, error = text.partition("rowjoin: ")
    assert 'delimiter      ","' in found
    assert found.endswith(shown)
    assert "too many cells" in error


def test_an_application_can_ask_what_was_found():
    Path("a.csv").write_text("a;b\n1;2\n")
    Gst.init([])
    pipeline = Gst.parse_launch("rowfilesrc name=in location=a.csv ! rowsink name=out")
    pipeline.set_state(Gst.State.PLAYING)
    pipeline.get_by_name("out").emit("pull", 1, None)
    found = pipeline.get_by_name("in").props.found
    pipeline.set_state(Gst.State.NULL)
    names = ("format", "delimiter", "header-line")
    assert [found.get_value(name) for name in names] == ["csv", ";", 1]
