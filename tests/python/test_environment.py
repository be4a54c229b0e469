"""The package works beside whatever a program imports, and on any build of GLib."""

import importlib.util
import subprocess
import sys

import pytest
import rowjoin

GST = """
import gi
gi.require_version("Gst", "1.0")
from gi.repository import Gst
Gst.init([])
"""
# Debian has only pandas.
FRAMES = [
    f"import {name}"
    for name in ("pandas", "pyarrow", "polars", "duckdb")
    if importlib.util.find_spec(name)
]
ROWJOIN = "import rowjoin"
ORDERS = {
    "frames-gst-rowjoin": [*FRAMES, GST, ROWJOIN],
    "gst-frames-rowjoin": [GST, *reversed(FRAMES), ROWJOIN],
    "rowjoin-frames-gst": [ROWJOIN, *FRAMES, GST],
    # As a typelib loads a C++ library: nothing of it is bound yet.
    "lazy-gst-rowjoin": [
        "import ctypes, os; ctypes.CDLL(None).dlopen(b'libstdc++.so.6', os.RTLD_LAZY)",
        GST,
        ROWJOIN,
    ],
}
# A file that is no database is a C++ exception within DuckDB.
USE = """
with open("shop.duckdb", "w") as file:
    file.write("no database")
try:
    rowjoin.connect("duckdb:shop.duckdb")
except rowjoin.Error as error:
    print("not a valid DuckDB database" in str(error))
"""
JOIN = 'print(*rowjoin.stream_join([{"k": "a"}], [{"k": "a", "v": "b"}], on="k"))'
JOINED = "{'k': 'a', 'v': 'b'}\n"
# fakesink is a stock element, which only the registry knows.
LAUNCH = """
pipeline = Gst.parse_launch("rowfilesrc location=a.csv ! csvenc ! fakesink")
pipeline.set_state(Gst.State.PLAYING)
ends = Gst.MessageType.EOS | Gst.MessageType.ERROR
print(pipeline.get_bus().timed_pop_filtered(Gst.CLOCK_TIME_NONE, ends).type == Gst.MessageType.EOS)
pipeline.set_state(Gst.State.NULL)
"""
READ = 'print(*rowjoin.read("a.csv"))'


def run(folder, *parts):
    done = subprocess.run(
        [sys.executable, "-c", "\n".join(parts)],
        cwd=folder,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.mark.parametrize("order", ORDERS)
def test_an_order_of_imports(order, tmp_path):
    assert run(tmp_path, *ORDERS[order], USE, JOIN) == "True\n" + JOINED


def test_gi_has_its_stock_elements_after_the_package_has_run(tmp_path):
    (tmp_path / "a.csv").write_text("k\n1\n")
    before = """
import ctypes, itertools, sys
def list_variables():  # os.environ does not see what C sets
    entries = ctypes.POINTER(ctypes.c_char_p).in_dll(ctypes.CDLL(None), "environ")
    return list(itertools.takewhile(bool, entries))
variables = list_variables()
"""
    check = 'print(list_variables() == variables, {"gi", "asyncio"} & set(sys.modules))'
    printed = run(tmp_path, before, ROWJOIN, READ, check, GST, LAUNCH, READ)
    assert printed == "{'k': '1'}\nTrue set()\nTrue\n{'k': '1'}\n"


def test_the_package_runs_between_pipelines_of_gi(tmp_path):
    (tmp_path / "a.csv").write_text("k\n1\n")
    assert run(tmp_path, GST, LAUNCH, ROWJOIN, READ, LAUNCH) == "True\n{'k': '1'}\nTrue\n"


def test_an_unknown_encoding_is_an_error_with_any_iconv(tmp_path):
    (tmp_path / "a.csv").write_bytes(b"price\n5 \xa4\n")
    with rowjoin.connect() as db:
        assert list(db.read(tmp_path / "a.csv", encoding="latin-9")) == [{"price": "5 €"}]
        with pytest.raises(rowjoin.Error, match="is not known"):
            db.read(tmp_path / "a.csv", encoding="latin-99")
