"""The library's stable symbols are exactly the functions of its public headers."""

import re
import subprocess
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]


def declared_functions():
    code = "".join(header.read_text() for header in (PROJECT / "include/gst/row").glob("*.h"))
    code = re.sub(r"/\*.*?\*/", "", code, flags=re.DOTALL)
    return set(re.findall(r"\b(gst_row_\w+) \(", code))


def test_the_version_script_lists_the_declared_functions():
    script = (PROJECT / "plugin/libgstrow.map").read_text()
    assert set(re.findall(r"(gst_row_\w+);", script)) == declared_functions()


def test_the_library_exports_them_as_stable_and_the_rest_as_private():
    flags = subprocess.check_output(["pkg-config", "--libs-only-L", "gstreamer-row-1.0"], text=True)
    library = Path(flags.strip().removeprefix("-L").replace("\\", ""), "libgstrow-1.0.so")
    listing = subprocess.check_output(["nm", "-D", "--defined-only", library], text=True)
    exported = re.findall(r"^\w+ [^A] (\w+)(?:@@(\S+))?$", listing, re.MULTILINE)

    stable = {name for name, version in exported if version != "GST_ROW_PRIVATE"}
    assert stable == declared_functions()
