"""Pages of every kind, what is left unread, and the memory that reading takes."""

import contextlib
import subprocess
from pathlib import Path

import pyarrow_pages
import pytest

# pyarrow refuses the first, and its nanoseconds wrap around in the second.
UNLIKE_PYARROW = {
    "incorrect_map_schema.parquet": '{"my_map":{"parent":"another","name":"report"}}',
    "int96_from_spark.parquet": '{"a":"290000-12-30 23:00:00"}',
}


def select(*words, **options):
    line = ["rowjoin", "select", *words]
    return subprocess.run(line, capture_output=True, timeout=60, **options)


def read(*words, **options):
    done = select(*words, **options)
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout.decode()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("pages")
    with contextlib.chdir(path):
        pyarrow_pages.write()
    return path


@pytest.fixture(autouse=True)
def enter_folder(folder, monkeypatch):
    monkeypatch.chdir(folder)


@pytest.fixture(scope="module")
def plain(folder):
    return read(folder / "plain.parquet", "--format=jsonl", "--threads=1")


def test_nulls_and_nested_values_are_pyarrows(plain):
    pyarrow_pages.compare("plain.parquet", plain)


@pytest.mark.parametrize("name", ["snappy", "gzip", "brotli", "lz4", "zstd"])
def test_encodings_and_codecs_change_nothing(plain, name):
    assert read(f"{name}.parquet", "--format=jsonl", "--threads=3") == plain


def test_other_writers_files_read_as_in_pyarrow(real_data):
    paths = sorted((real_data / "parquet-testing").glob("*.parquet"))
    if not paths:
        pytest.skip("the real files lack parquet-testing")
    for path in paths:
        lines = read(path, "--format=jsonl")
        if path.name in UNLIKE_PYARROW:
            assert UNLIKE_PYARROW[path.name] in lines.splitlines()
        else:
            pyarrow_pages.compare(path, lines)


def test_int96_keeps_its_nanoseconds():
    assert read("int96.parquet").splitlines()[1:] == [
        "1969-12-31 23:59:59.999999999",
        "2023-11-14 22:13:20.123456789",
    ]


@pytest.mark.parametrize(("name", "zone"), [("julian", "+00"), ("julian-int96", "")])
def test_sparks_julian_dates_keep_their_names(name, zone):
    days = ["0001-01-01", "1000-02-28", "1000-03-01", "1582-10-04", "1582-10-15"]
    rows = [f"{day},{day} 00:00:00.000001{zone}" for day in days]
    assert read(f"{name}.parquet").splitlines()[1:] == rows


@pytest.mark.parametrize("threads", [1, 3])
def test_a_flipped_bit_is_an_error_after_the_rows_before_it(threads):
    done = select("damaged.parquet", "--select=bad", f"--threads={threads}")
    assert done.returncode > 0
    assert done.stdout.split() == [b"bad", *(b"%d" % n for n in range(10))]
    assert b'damaged.parquet, column "bad": the file is damaged' in done.stderr
    assert b"checksum" in done.stderr


def test_a_column_that_is_not_needed_is_not_read():
    assert read("damaged.parquet", "--select=n").split()[1:] == [str(n) for n in range(30)]


@pytest.mark.parametrize(
    "test",
    [
        "n in (9, 20)",
        "price = -1 or price = 10",
        "day = '1970-01-10' or day = '1970-01-21'",
        "at = '1970-01-01 00:00:09' or at = '1970-01-01 00:00:20'",
        "name = 'n09' or name = 'n20'",
    ],
)
def test_a_row_group_that_is_ruled_out_is_not_read(test):
    assert read("damaged.parquet", "--select=bad", "--where", test) == "bad\n9\n20\n"


def test_a_bound_that_is_no_text_rules_nothing_out_and_rows_keep_their_numbers():
    done = select("damaged.parquet", "--where", "n >= 20 and text = 'u'")
    assert done.returncode > 0
    assert b'damaged.parquet, row 25, column "text"' in done.stderr


def test_with_every_group_ruled_out_the_columns_remain():
    assert read("damaged.parquet", "--where=n > 99") == "n,price,day,at,name,bad,text\n"


def test_an_input_whose_groups_are_all_ruled_out_is_not_empty():
    Path("old.csv").write_text("old\n")
    done = select("damaged.parquet", "--select=n", "--where=n > 99", "-o", "old.csv")
    assert done.returncode == 0, done.stderr
    assert Path("old.csv").read_text() == "n\n"


def test_a_descriptor_needs_no_name(plain):
    copy = Path("gone.parquet")
    copy.write_bytes(Path("plain.parquet").read_bytes())
    with copy.open("rb") as file:
        copy.chmod(0)
        copy.unlink()
        assert read("-", "--format=jsonl", stdin=file) == plain


@pytest.mark.parametrize("name", ["repeated", "columns"])
def test_the_memory_limit_covers_reading(name):
    line = ["time", "-o", "peak", "-qf", "%M", "rowjoin", f"{name}.parquet", "keys.csv"]
    line += ["--on=c0", "--how=left", "--build=right"]
    Path("keys.csv").write_text("c0,name\n1,Ada\n")
    subprocess.run([*line, "--memory-limit=64M"], stdout=subprocess.DEVNULL, check=True, timeout=60)
    assert int(Path("peak").read_text()) < 64 * 1024
