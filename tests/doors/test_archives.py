"""Packed files are found by their content, and members by their names, through every door."""

import bz2
import gzip
import io
import lzma
import random
import struct
import subprocess
import tarfile
import warnings
import zipfile
import zlib
from pathlib import Path

import doors
import pytest
import rowjoin

CSV = b"id,name\n1,Ada\n2,Bo\n"
ROWS = [("1", "Ada"), ("2", "Bo")]
JSONL = b'{"id":1,"name":"Ada"}\n{"id":2,"name":"Bo"}\n'
OTHER = b"id,name\n9,Cy\n"
TAR = tarfile.TarInfo("a.csv").tobuf()
OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1".ljust(1024, b"\0")


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def pack(*members, method=zipfile.ZIP_DEFLATED, zip64=False):
    """A ZIP archive of names and contents, by turns."""
    out = io.BytesIO()
    with warnings.catch_warnings(), zipfile.ZipFile(out, "w", method) as archive:
        warnings.simplefilter("ignore")  # of a repeated name
        for name, content in zip(members[::2], members[1::2], strict=True):
            with archive.open(name, "w", force_zip64=zip64) as member:
                member.write(content)
    return out.getvalue()


def run(*words, stdin=b"", env=()):
    return subprocess.run(
        ["env", *env, "rowjoin", *words], input=stdin, capture_output=True, timeout=doors.TIME_OUT
    )


def assert_reads(*words, rows=CSV, **options):
    done = run("select", *words, **options)
    assert (done.stdout, done.stderr, done.returncode) == (rows, b"", 0)


def assert_fails(message, *words, **options):
    done = run("select", *words, **options)
    assert done.returncode in (1, 2)
    assert message in done.stderr.decode()


PACKED = {
    "gzip": gzip.compress(CSV),
    "xz": lzma.compress(CSV),
    "xz-streams": lzma.compress(CSV[:9]) + lzma.compress(CSV[9:]),
    "bzip2-1": bz2.compress(CSV, 1),
    "bzip2-streams": bz2.compress(b"") + bz2.compress(CSV[:9], 5) + bz2.compress(CSV[9:]),
    "zip": pack("a.csv", CSV),
    "zip64": pack("a.csv", CSV, zip64=True),
    "litter": pack("d/", b"", "__MACOSX/d/._a", b"x", "d/.DS_Store", b"x", "e", b"", "d/a", CSV),
    "nested": gzip.compress(pack("b.zip", pack("a.csv.xz", lzma.compress(CSV)))),
}


@pytest.mark.parametrize("kind", PACKED)
def test_packing_is_found_by_content(kind):
    Path("data.csv").write_bytes(PACKED[kind])
    assert_reads("data.csv")
    assert_reads("-", stdin=PACKED[kind])


def test_other_programs_pack_a_pipe():
    for packer in (["zstd"], ["zip", "-q", "-", "-"]):
        assert_reads("-", stdin=subprocess.check_output(packer, input=CSV))


@pytest.mark.parametrize("door", doors.ALL)
def test_members_are_named_in_the_location_or_the_property(door):
    Path("b.zip").write_bytes(pack("d/a.jsonl", JSONL, "in.zip", pack("a#1", CSV, "c", OTHER)))
    Path("b.zip#real").write_bytes(OTHER)
    outcome = door("concat", ["b.zip#in.zip#a#1", "b.zip#real", "b.zip#d/a.jsonl"], {})
    assert outcome == doors.Outcome([*ROWS, ("9", "Cy"), *ROWS])
    assert door("concat", ["b.zip", "b.zip"], {"input-member": "d/a.jsonl"}).rows == ROWS * 2
    assert '"d/a.jsonl", "in.zip"' in door("concat", ["b.zip", "b.zip"], {}).error


def test_members_work_in_steps_and_among_many_files():
    Path("b.zip").write_bytes(pack("a.csv", CSV, "t.tsv", b"id\tx,y\n1\t2,3\n"))
    words = "b.zip b.zip#a.csv --left-member a.csv --on id --then b.zip#t.tsv --on id -o b.csv"
    assert run(*words.split()).returncode == 0
    assert Path("b.csv").read_bytes() == b'id,name,name_right,"x,y"\n1,Ada,Ada,"2,3"\n'
    assert run("concat", *["b.zip#a.csv"] * 40).stdout == CSV + CSV[8:] * 39


def test_python_reads_a_member_where_it_is():
    Path("b.zip").write_bytes(pack("late.jsonl", b'{"a":"1"}\n{"a":"2","b":"3"}\n'))
    with rowjoin.connect() as db:
        assert list(db.read("b.zip", column_types={"b": "integer"}).head()[1].values()) == ["2", 3]
        rows = db.read("b.zip#late.jsonl")
        Path("b.zip").write_bytes(pack("late.jsonl", b'{"a":"new"}\n'))
        assert (rows.name, rows.head()[0]["a"]) == ("late", "new")


def test_names_beyond_ascii_are_listed_in_any_locale():
    archive = pack("Köln.csv", CSV, "M_nchen.csv", OTHER, "Z__rich.csv", OTHER)
    archive = archive.replace(b"M_n", b"M\x81n").replace(b"Z__r", "Zür".encode())
    Path("b.zip").write_bytes(archive)
    assert_fails('"Köln.csv", "München.csv", "Zürich.csv"', "b.zip", env=["LC_ALL=C"])
    assert_reads("b.zip#Ko\u0308ln.csv", env=["LC_ALL=C"])
    assert_reads("b.zip#München.csv", rows=OTHER, env=["LC_ALL=C"])


def test_names_as_windows_programs_write_them():
    member, folder, link = map(zipfile.ZipInfo, ["d\\Lodz.csv", "d", "link"])
    name = b"\1" + struct.pack("<I", zlib.crc32(b"d\\Lodz.csv")) + "d\\Łódź.csv".encode()
    member.extra = struct.pack("<HH", 0x7075, len(name)) + name
    member.create_system = folder.create_system = 0
    folder.external_attr, link.external_attr = 0x10, 0o120777 << 16
    with zipfile.ZipFile("a.zip", "w") as archive:
        for entry in (member, folder, link):
            archive.writestr(entry, CSV)
    Path("a.zip").write_bytes(Path("a.zip").read_bytes() + bytes(100))
    assert_reads("a.zip#d/Łódź.csv")
    assert_fails('It has "d/Łódź.csv".', "a.zip#other")
    Path("b.zip").write_bytes(pack("d\\a.csv", CSV))
    assert_reads("b.zip#d/a.csv")


def make_noise(size):
    return b"id\n" + random.Random(size).randbytes(size // 2).hex("\n", 30).encode() + b"\n"


def test_of_a_remote_archive_only_the_member_is_fetched(web):
    wanted, small = make_noise(3_000_000), [x for i in range(200) for x in (f"{i}", CSV)]
    members = [*small, "a.csv", wanted, "b.csv", make_noise(2_000_000)]
    url = web.put("members.zip", pack(*members, method=zipfile.ZIP_STORED))
    for flags in ([], ["--input-compression=zip"]):
        assert_reads(f"{url}#a.csv", *flags, rows=wanted)
        requests = web.take_requests()
        assert len(requests) <= 8
        assert sum(request.sent for request in requests) < len(wanted) + 70_000
    assert_reads(f"{web.url}/no-ranges/members.zip#a.csv", rows=wanted)
    assert len(web.take_requests()) == 1


def test_of_a_remote_workbook_only_the_sheet_is_fetched(web):
    Path("a.csv").write_bytes(CSV)
    run("select", "a.csv", "-o", "a.xlsx")
    with zipfile.ZipFile("a.xlsx", "a") as book:
        book.writestr("xl/media/image1.png", make_noise(1_000_000))
    assert_reads(web.put("picture.xlsx", Path("a.xlsx").read_bytes()))
    requests = web.take_requests()
    assert len(requests) <= 8
    assert sum(request.sent for request in requests) < 80_000


STORED = pack("a.csv", CSV, method=zipfile.ZIP_STORED)
REFUSED = {
    "cut-xz": ("f", PACKED["xz"][:-1], "is cut off"),
    "cut-bzip2": ("f", PACKED["bzip2-1"][:-1], "damaged or cut off"),
    "cut-second-stream": ("f", bz2.compress(CSV) + b"BZh9", "damaged or cut off"),
    "damaged-second-stream": ("f", bz2.compress(CSV) + b"?" + bz2.compress(CSV)[1:], "damaged"),
    "xz-checksum": ("f", PACKED["xz"][:-25] + b"?" + PACKED["xz"][-24:], "damaged"),
    "cut-zip": ("f", STORED[:-30], "damaged or cut off"),
    "zip-checksum": ("f", STORED.replace(b"Ada", b"Eve"), "f#a.csv is damaged"),
    "empty-zip": ("f", pack(), "no files"),
    "unknown-member": ("f#b", STORED, 'has no member "b".\nIt has "a.csv"'),
    "repeated-member": ("f#a", pack("a", CSV, "a", OTHER), "2 members named"),
    "member-of-text": ("f#a", CSV, "not a ZIP archive, a workbook or JSON"),
    "tar": ("f.tar.gz", gzip.compress(TAR), "is a tar archive"),
    "7z": ("f", b"7z\xbc\xaf\x27\x1c\0\4", "is a 7z archive"),
    "rar": ("f", b"Rar!\x1a\x07\1\0", "is a RAR archive"),
    "xls": ("f", OLE, "an old Excel workbook (.xls)"),
    "encrypted-workbook": ("f", OLE + "EncryptedPackage\0".encode("utf-16le"), "encrypted work"),
    "xlsb": ("f", pack("[Content_Types].xml", b"x", "xl/workbook.bin", b"x"), "(.xlsb)"),
    "ods": ("f", pack("mimetype", b"x", "content.xml", b"x"), "(.ods)"),
    "html": ("f.xls", b"\xef\xbb\xbf\r\n<table><tr><td>1", "HTML or XML"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_what_cannot_be_read_is_named(case):
    location, content, message = REFUSED[case]
    Path(location.partition("#")[0]).write_bytes(content)
    assert_fails(message, location)


def test_an_encrypted_member_is_refused():
    Path("a.csv").write_bytes(CSV)
    subprocess.check_call(["zip", "-q", "-P", "word", "locked.zip", "a.csv"])
    assert_fails("locked.zip#a.csv is encrypted", "locked.zip")


def test_text_under_a_workbook_name_is_text():
    Path("a.xlsx").write_bytes(CSV)
    assert_reads("a.xlsx")


def test_a_short_line_does_not_wait_for_more():
    words = ["rowjoin", "select", "-", "--delimiter=,", "--skip-lines=0", "--limit=1"]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(b"BZh\n1\n")
        process.stdin.flush()
        assert process.wait(doors.TIME_OUT) == 0
        assert process.stdout.read() == b"BZh\n1\n"


@pytest.mark.parametrize("name", ["a.zip", "a.csv.bz2", "a.xlsm#Sheet"])
def test_what_is_only_read_is_not_written(name):
    assert_fails("does not write", "-", "-o", name, stdin=CSV)
    assert not Path(name).exists()


def test_bom_starts_csv_once():
    for encoding, python in (("utf-8", "utf-8-sig"), ("utf-8-sig",) * 2, ("utf-16",) * 2):
        marked = CSV.decode().encode(python)
        assert_reads("-", "--bom", "--output-encoding", encoding, stdin=CSV, rows=marked)
    assert_reads("-", "--bom", "--input-format=jsonl", stdin=JSONL, rows=JSONL)
    assert_fails("no byte order mark", "-", "--bom", "--output-encoding=latin1", stdin=CSV)


@pytest.mark.parametrize("door", doors.ALL)
def test_column_types_go_by_name(door):
    Path("a.csv").write_bytes(b'id,"n, m:"\n1,007\n')
    settings = {"on": "id", "condition": "left.`n, m:` = '7'"}
    typed = settings | {"input-column-types": "`n, m:`:integer"}
    assert door("join", ["a.csv", "a.csv"], settings).rows == []
    assert len(door("join", ["a.csv", "a.csv"], typed).rows) == 1


def test_a_type_needs_its_column():
    assert_fails('"total"', "-", "--column-types=total:decimal", stdin=CSV)
    assert_fails('"total"', "-", "--column-types=total:date", "--input-format=jsonl", stdin=JSONL)
    assert_fails('"id"', "-", "--select=name", "--output-column-types=id:integer", stdin=CSV)
    assert_reads("-", "--select=id,name", "--output-column-types=id:integer", stdin=CSV)


@pytest.mark.parametrize("door", [doors.command, doors.launch_line, doors.application])
def test_a_type_needs_its_column_in_one_input_only(door):
    Path("a.csv").write_bytes(CSV)
    Path("b.csv").write_bytes(b"id,total\n1,07\n")
    typed = {"on": "id", "input-column-types": "total:integer"}
    for side, inputs in (("right", ["a.csv", "b.csv"]), ("left", ["b.csv", "a.csv"])):
        assert len(door("join", inputs, typed | {"condition": f"{side}.total = '7'"}).rows) == 1
    failed = door("join", inputs, {"on": "id", "input-column-types": "total:integer,sum:date"})
    assert 'no column "sum"' in failed.error and "No other input has it" in failed.error


def test_a_type_needs_its_column_in_one_of_many_files():
    Path("a.csv").write_bytes(CSV)
    Path("b.csv").write_bytes(b"id,total\n1,07\n")
    many = ["concat", "--column-types=total:integer", *["a.csv"] * 40]
    assert run(*many, "b.csv").stdout.endswith(b"2,Bo,\n1,,07\n")
    assert b'no column "total"' in run(*many).stderr


@pytest.mark.parametrize("zip64", [False, True])
@pytest.mark.parametrize(
    "comment", [b"c" * 20_000, b"c" * 65_535, b"PK\5\6" + b"c" * 30], ids=["long", "most", "magic"]
)
def test_an_archive_with_a_comment(comment, zip64):
    def add_comment(archive):
        return archive[:-2] + len(comment).to_bytes(2, "little") + comment

    Path("a.zip").write_bytes(add_comment(pack("a.csv", CSV, zip64=zip64)))
    assert_reads("a.zip")
    assert_reads("-", stdin=Path("a.zip").read_bytes())
    assert run("select", "-", stdin=add_comment(pack())).stderr == (
        run("select", "-", stdin=pack()).stderr
    )


@pytest.mark.parametrize("mark", [b"PK\7\x08", b"PK00"])
def test_an_archive_that_starts_with_a_spanning_mark(mark):
    Path("prefixed.zip").write_bytes(mark + pack("a.csv", CSV))
    Path("counted.zip").write_bytes(mark)  # whose offsets count the mark
    with zipfile.ZipFile("counted.zip", "a") as archive:
        archive.writestr("a.csv", CSV)
    for name in ("prefixed.zip", "counted.zip"):
        assert_reads(name)
        assert_reads("-", stdin=Path(name).read_bytes())
    Path("a.csv").write_bytes(CSV)
    run("select", "a.csv", "-o", "a.xlsx")
    assert_reads("-", stdin=mark + Path("a.xlsx").read_bytes())
    assert_reads("-", stdin=b"PK001,a\n1,2\n", rows=b"PK001,a\n1,2\n")
