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
print(*rowjoin.stream_join([{"k": "a"}], [{"k": "a", "v": "b"}], on="k"))
"""


@pytest.mark.parametrize("order", ORDERS)
def test_an_order_of_imports(order, tmp_path):
    done = subprocess.run(
        [sys.executable, "-c", "\n".join([*ORDERS[order], USE])],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert (done.returncode, done.stderr, done.stdout) == (0, "", "True\n{'k': 'a', 'v': 'b'}\n")


def test_an_unknown_encoding_is_an_error_with_any_iconv(tmp_path):
    (tmp_path / "a.csv").write_bytes(b"price\n5 \xa4\n")
    with rowjoin.connect() as db:
        assert list(db.read(tmp_path / "a.csv", encoding="latin-9")) == [{"price": "5 €"}]
        with pytest.raises(rowjoin.Error, match="is not known"):
            db.read(tmp_path / "a.csv", encoding="latin-99")
