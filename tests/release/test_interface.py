"""What the manual of a release shows stays."""

import re
import subprocess
from pathlib import Path

import interface
import pytest
from gi.repository import GObject

RELEASED = Path(__file__).with_name("interface.txt").read_text().splitlines()


def declared_functions():
    code = "".join(
        header.read_text() for header in (interface.PROJECT / "include/gst/row").glob("*.h")
    )
    code = re.sub(r"/\*.*?\*/", "", code, flags=re.DOTALL)
    return set(re.findall(r"\b(gst_row_\w+) \(", code))


def test_the_version_script_lists_the_declared_functions():
    (script,) = (interface.PROJECT / "plugin").glob("libgstrow.map*")
    assert set(re.findall(r"(gst_row_\w+);", script.read_text())) == declared_functions()


def test_the_library_exports_them_as_stable_and_the_rest_as_private():
    symbols = interface.list_symbols()
    stable = {name for name, version in symbols if not version.startswith("GST_ROW_PRIVATE")}
    assert stable == declared_functions()


def test_nothing_released_has_changed():
    assert RELEASED
    assert sorted(set(RELEASED) - interface.describe()) == []


def test_only_names_in_the_manual_are_held_to():
    assert [line for line in RELEASED if not interface.is_in_manual(line)] == []
    assert not interface.is_in_manual("property hashjoin.no-such-name gboolean rw False")


def test_each_element_starts_with_the_defaults_that_it_declares():
    for factory in interface.list_factories():
        element = factory.create()
        for spec in interface.list_properties(element):
            if spec.flags & GObject.ParamFlags.WRITABLE and not spec.value_type.is_a(
                GObject.GBoxed
            ):
                assert element.get_property(spec.name) == spec.default_value, spec.name


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ("a.csv a.csv --on id", 0),
        ("a.csv other.csv --on id", 0),  # with a warning
        ("sort a.csv --on id", 0),
        ("concat a.csv a.csv", 0),
        ("--help", 0),
        ("--version", 0),
        ("a.csv missing.csv --on id", 1),
        ("a.csv a.csv --on missing", 1),
        ("a.csv a.csv --on id --sorted", 1),
        ("a.csv a.csv", 2),
        ("a.csv --on id", 2),
        ("a.csv a.csv --on id --how sideways", 2),
        ("a.csv a.csv --on id --no-such-flag", 2),
    ],
)
def test_exit_status(tmp_path, arguments, status):
    (tmp_path / "a.csv").write_text("id\n2\n1\n")
    (tmp_path / "other.csv").write_text("id\n3\n")
    done = subprocess.run(["rowjoin", *arguments.split()], cwd=tmp_path, timeout=60)
    assert done.returncode == status
