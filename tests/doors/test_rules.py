"""Each rule gives the same rows through the command, a launch line, an application and Python."""

import unicodedata
from pathlib import Path

import databases
import doors
import pytest

PICK = "left.a, right.b"
NFD = unicodedata.normalize("NFD", "Größe é")
FILES = {
    "padded.csv": "k,b\n000001,x\n000002,y\n000010,z\n",
    "in-text-order.csv": "k,b\n1,x\n10,y\n2,z\n",
    "respelled.csv": "k,b\n1,x\n2.0,y\n",
    "junk.csv": "k,b\n1,x\nN/A,y\n",
    "ambiguous.csv": 'k,b\n"1,234",x\n1,y\n',
    "commas.csv": "k;b\n1,5;x\n2,25;y\n",
    "days.csv": "k,b\n31/01/2025,x\n",
    "flags.csv": "k,b\nTRUE,x\n",
    "decomposed.csv": f"{NFD},a\n1,p\n2,q\n",
    "composed.csv": "größe É,b\n1,x\n",
    "plain.csv": "k,a\n1,p\n2,q\n3,r\n",
}
TABLES = {
    "integers": "(1, 'p'), (2, 'q'), (10, 'r')",
    "texts": "('000001', 'x'), ('000002', 'y'), ('000010', 'z')",
    "decimals": "(1.5::decimal(9,2), 'p'), (2::decimal(9,2), 'q'), (2.25::decimal(9,2), 'r')",
    "doubles": "(1.5::float8, 'x'), (2::float8, 'y'), (2.25::float8, 'z')",
    "dates": "('2025-01-31'::date, 'p')",
    "booleans": "(true, 'p'), (false, 'q')",
}
TWO, THREE = [("p", "x"), ("q", "y")], [("p", "x"), ("q", "y"), ("r", "z")]

# The inputs, further settings, the rows, and a part of the one warning.
CASES = {
    "integer-and-padded-file": ("integers", "padded.csv", {}, THREE, None),
    "integer-and-padded-table": ("integers", "texts", {}, THREE, None),
    "padded-file-and-integer": (
        "padded.csv", "integers", {"select": "right.a, left.b"}, THREE, None,
    ),
    "decimal-and-double": ("decimals", "doubles", {}, THREE, None),
    "decimal-and-commas": ("decimals", "commas.csv", {}, [("p", "x"), ("r", "y")], None),
    "date-and-file": ("dates", "days.csv", {}, [("p", "x")], None),
    "boolean-and-file": ("booleans", "flags.csv", {}, [("p", "x")], None),
    "text-if-set": ("decimals", "doubles", {"key-type": "text"}, [("r", "z")], None),
    "no-number": ("integers", "junk.csv", {}, [("p", "x")], '"N/A" is not a number'),
    "decomposed-name": ("decomposed.csv", "composed.csv", {"on": "größe é"}, [("p", "x")], None),
    "left-anti": ("plain.csv", "junk.csv", {"how": "left-anti"}, [("q", None), ("r", None)], None),
}  # fmt: skip


@pytest.fixture(scope="module", params=["postgresql", "duckdb"])
def server(request, tmp_path_factory):
    opened = databases.open_server(request.param, tmp_path_factory.mktemp("database"))
    for name, rows in TABLES.items():
        other = "b" if name in ("texts", "doubles") else "a"
        opened.create(f"{opened.own}.{name}", f"SELECT * FROM (VALUES {rows}) AS t (k, {other})")
    yield opened
    opened.close()


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)


def run(door, verb, server, left, right, settings):
    inputs = [
        name if name in FILES else f"{server.uri}#{server.own}.{name}" for name in (left, right)
    ]
    return door(verb, inputs, {"on": "k", "select": PICK, **settings})


@pytest.mark.parametrize("door", doors.ALL)
@pytest.mark.parametrize("name", CASES)
def test_join(server, door, name):
    *job, rows, warning = CASES[name]
    outcome = run(door, "join", server, *job)
    assert (outcome.error, sorted(outcome.rows)) == (None, rows)
    assert [warning in text for text in outcome.warnings] == [True] * (warning is not None)


@pytest.mark.parametrize("door", doors.ALL)
@pytest.mark.parametrize("name", list(CASES)[:4])
def test_merge(server, door, name):
    *job, rows, _ = CASES[name]
    assert sorted(run(door, "merge", server, *job).rows) == rows


@pytest.mark.parametrize("door", doors.ALL)
def test_a_merge_without_key_type_takes_numbers_in_text_order(server, door):
    outcome = run(door, "merge", server, "integers", "in-text-order.csv", {})
    assert outcome.rows == [("p", "x"), ("r", "y"), ("q", "z")]


@pytest.mark.parametrize("door", doors.ALL)
def test_a_late_spelling_finds_its_partner_in_a_merge(server, door):
    outcome = run(door, "merge", server, "integers", "respelled.csv", {})
    assert (outcome.rows, outcome.warnings) == (TWO, [])


@pytest.mark.parametrize("door", doors.ALL)
def test_a_table_merges_with_ids_in_number_order(server, door):
    Path("junk.csv").write_text("k,b\n1,x\n2,y\n10,z\n")
    outcome = door(
        "merge",
        [f"{server.uri}#{server.own}.integers", "junk.csv"],
        {"on": "k", "select": PICK, **({} if door is doors.python else {"check-order": "all"})},
    )
    assert sorted(outcome.rows) == THREE


@pytest.mark.parametrize("door", doors.ALL)
def test_an_ambiguous_number_against_a_typed_key_is_an_error(server, door):
    assert (
        '"1,234" is ambiguous' in run(door, "join", server, "integers", "ambiguous.csv", {}).error
    )


@pytest.mark.parametrize("door", doors.ALL)
def test_types_that_cannot_be_compared(server, door):
    error = run(door, "join", server, "integers", "dates", {"select": "left.a"}).error
    assert "Cannot compare" in error
    assert doors.name_setting(door, "key-type") in error


@pytest.mark.parametrize("door", doors.ALL)
def test_validate_sees_cells_that_are_not_of_the_keys_type(server, door):
    Path("junk.csv").write_text("k,b\nN/A,x\nN/A,y\n")
    error = run(door, "join", server, "integers", "junk.csv", {"validate": "one-to-one"}).error
    assert '"N/A" appears more than once' in error


def test_a_table_is_sorted_under_the_commands_notation(server):
    server.create(
        f"{server.own}.amounts", "SELECT * FROM (VALUES ('2,25', 'q'), ('1,5', 'p')) AS t (k, a)"
    )
    settings = {"key-type": "number", "decimal-mark": "comma"}
    assert run(doors.command, "merge", server, "amounts", "commas.csv", settings).rows == TWO


def test_an_error_carries_its_parts():
    settings = {"on": "k", "key-type": "number"}
    (message,) = doors.play("join", ["plain.csv", "ambiguous.csv"], settings)
    details = message.parse_error_details()
    assert {
        name: details.get_value(name)
        for name in map(details.nth_field_name, range(details.n_fields()))
    } == {
        "input": "ambiguous.csv",
        "line": 2,
        "column": "k",
        "values": ["1,234"],
        "settings": ["decimal-mark"],
    }


@pytest.mark.parametrize("door", doors.ALL)
def test_users_text_is_never_taken_for_a_setting(door):
    name, cell = "{trim} on=x [a].csv", "{key-type=text} trim=true [x]"
    Path(name).write_text(f"k\n{cell}\n")
    error = door("join", [name, "plain.csv"], {"on": "k", "key-type": "number"}).error
    assert f'{name}, line 2, column "k": "{cell}" is not a number.' in error
