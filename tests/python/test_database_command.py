"""The command joins in a database, and stores what the streaming join would."""

import functools
import os

import databases
from databases import on
from doors import Gst, run
from terminal import on_terminal

EVERY_SERVER = (*databases.NAMES, "clickhouse_new")
PASSED_ON = "pass through this machine"


def place(server, table):
    return f"{server.uri}#{server.own}.{table}"


def join(server, output, *flags, left="a", right="b"):
    tables = [place(server, name) for name in (left, right, output)]
    return run("rowjoin", *tables[:2], "-o", tables[2], *flags)


def read(server, table):
    """The names and the rows, in any order."""
    done = run("rowjoin", "select", place(server, table), "--format=jsonl")
    return sorted(done.stdout.splitlines()) if done.returncode == 0 else None


def describe(server, table):
    if isinstance(server, databases.Clickhouse):
        query = f"SELECT name, type FROM system.columns WHERE database = '{server.own}' AND table"
    else:
        query = f"""SELECT concat_ws(' ', column_name, data_type, numeric_scale, is_nullable)
            FROM information_schema.columns WHERE table_schema = '{server.own}' AND table_name"""
    return sorted(server.sql(f"{query} = '{table}'"))


def compare(server, *flags, left="a", is_declined=False):
    """Joins into "there" on the server, and into "here" by streaming. Gives the first run."""
    there = join(server, "there", *flags, left=left.format("there"))
    here = join(server, "here", *flags, "--report", os.devnull, left=left.format("here"))
    assert (PASSED_ON in there.stderr, PASSED_ON in here.stderr) == (is_declined, False)
    assert there.returncode == here.returncode, there.stderr + here.stderr
    assert read(server, "there") == read(server, "here")
    return there


def make_typed_inputs(server):
    columns = "k int, amt decimal(10, 2), rate real, big double precision, day date, tags int[]"
    rows = "(1, 2.5, 0.1, 1e300, '2025-01-31', '{1,2}'), (2, NULL, 0, NULL, NULL, '{}')"
    other, ending = "k bigint, name text", ""
    if isinstance(server, databases.Clickhouse):
        columns = """k Int32, amt Nullable(Decimal(10, 2)), rate Float32, big Nullable(Float64),
            day Nullable(Date), tags Array(Int32)"""
        other, ending = "k Int64, name String", "ENGINE = MergeTree() ORDER BY tuple()"
        rows = rows.replace("'{", "[").replace("}'", "]")
    elif isinstance(server, databases.Duckdb):
        rows = rows.replace("{", "[").replace("}", "]")
    server.sql(f"CREATE TABLE {server.own}.a ({columns}) {ending}")
    server.sql(f"INSERT INTO {server.own}.a VALUES {rows}")
    server.sql(f"CREATE TABLE {server.own}.b ({other}) {ending}")
    server.sql(f"INSERT INTO {server.own}.b VALUES (1, 'Ada'), (2, ''), (3, 'Cy')")


def make_outputs(server, standard, clickhouse):
    for name in ("there", "here"):
        is_clickhouse = isinstance(server, databases.Clickhouse)
        server.sql(f"CREATE TABLE {server.own}.{name} {clickhouse if is_clickhouse else standard}")


@on(*EVERY_SERVER)
def test_a_new_table_and_each_if_exists(server):
    make_typed_inputs(server)
    assert " sqljoin " in join(server, "there", "--on=k", "--explain").stdout
    for flags, count, said in [
        ([], 2, ""),
        ([], 2, "--if-exists append"),
        (["--if-exists=append"], 4, ""),
        (["--if-exists=replace", "--select=k,name,big", "--how=outer"], 3, ""),
    ]:
        done = compare(server, "--on=k", *flags)
        assert said in done.stderr and (done.stderr == "") == (said == "")
        assert len(read(server, "there")) == count
        assert describe(server, "there") == describe(server, "here")
    assert server.list_tables(server.own) == ["a", "b", "here", "there"]


@on(*EVERY_SERVER)
def test_a_kept_table_with_types_of_its_own_is_also_an_input(server):
    make_typed_inputs(server)
    make_outputs(
        server,
        "(k smallint PRIMARY KEY, amt decimal(4, 1), note text DEFAULT 'new')",
        "(k Int16, amt Nullable(Decimal(4, 1)), note String DEFAULT 'new') "
        "ENGINE = MergeTree() ORDER BY k",
    )
    before = describe(server, "there")
    assert compare(server, "--on=k", "--select=k,amt", "--if-exists=append").stderr == ""
    flags = ["--on=k", "--how=left-semi", "--condition=right.name = 'Ada'", "--if-exists=replace"]
    assert compare(server, *flags, left="{}").stderr == ""
    assert read(server, "there") == ['{"k":1,"amt":2.5,"note":"new"}']
    assert describe(server, "there") == before

    server.sql(f"INSERT INTO {server.own}.a (k, amt, rate) VALUES (3, 1.25, 0)")
    assert '"amt"' in compare(server, "--on=k", "--select=k,amt", "--if-exists=replace").stderr
    assert "no column" in compare(server, "--on=k", "--if-exists=append").stderr
    assert len(read(server, "there")) == 1


@on("postgresql")
def test_an_empty_result_replaces_no_input(server):
    make_typed_inputs(server)
    compare(server, "--on=k", "--select=k")
    flags = ["--on=k", "--how=left-anti", "--if-exists=replace"]
    assert "--allow-empty" in compare(server, *flags, left="{}").stderr
    server.create(f"{server.own}.none", f"SELECT k FROM {server.own}.a WHERE k < 0")
    assert "none has no rows, so" in compare(server, *flags, left="none").stderr
    assert len(read(server, "there")) == 2
    assert compare(server, *flags, "--allow-empty", left="{}").returncode == 0
    assert read(server, "there") == []


@on("postgresql", "clickhouse")
def test_what_the_server_declines_is_streamed(server):
    make_typed_inputs(server)
    flags = ["--on=k", "--if-exists=replace"]
    done = compare(server, *flags, "--select=k,amt / 2 as half", is_declined=True)
    assert done.returncode == 0 and "sqlsrc" not in done.stderr
    server.sql(f"DROP TABLE {server.own}.there")
    assert join(server, "there", *flags, "--condition=left.amt / 2 > 1", "-q").stderr == ""
    assert len(read(server, "there")) == 1


@on("postgresql")
def test_a_time_for_a_column_with_zones_is_streamed(server):
    make_typed_inputs(server)
    make_outputs(server, "(day timestamptz)", None)
    flags = ["--on=k", "--select=day", "--if-exists=append", "--time-zone=Europe/Oslo"]
    compare(server, *flags, is_declined=True)
    assert '{"day":"2025-01-30 23:00:00+00"}' in read(server, "there")


@on("clickhouse")
def test_a_join_that_is_too_large_for_the_server_is_streamed(server):
    make_typed_inputs(server)
    server.uri += "?max_rows_in_join=1"
    done = compare(server, "--on=k", is_declined=True)
    assert done.returncode == 0 and "exceeded" in done.stderr


@on("postgresql")
def test_no_row_leaves_the_server(server):
    make_typed_inputs(server)
    with databases.relaying(server.uri) as (uri, answers):
        a, b, c = (f"{uri}#{server.own}.{name}" for name in "abc")
        for if_exists in ("fail", "append", "replace"):
            assert run("rowjoin", a, b, "-o", c, "--on=k", f"--if-exists={if_exists}").stderr == ""
        said = on_terminal(f"rowjoin '{a}' '{b}' -o '{c}' --on k --if-exists append")
        assert said.startswith("rowjoin: wrote 2 rows in ")
        assert b"\tAda" not in b"".join(answers)
        run("rowjoin", a, b, "-o", place(server, "d"), "--on=k")
        assert b"\tAda" in b"".join(answers)


# Each property of hashjoin

# For those that SQL follows: flags, and a value that changes their outcome.
MATCH = ["--on=k"]
BY_DAY = ["--on=day", "--key-type=date"]
BY_NUMBER = ["--on=n", "--key-type=number"]
BY_TIME = ["--on=at", "--key-type=timestamp"]
FOLLOWED = {
    "on": (["--how=left"], "k"),
    "left-on": (["--right-on=k"], "k"),
    "right-on": (["--left-on=k"], "k"),
    "how": (MATCH, "outer"),
    "condition": (MATCH, "left.n = '7'"),
    "select": (MATCH, "k"),
    "limit": (MATCH, "1"),
    "indicator": (MATCH, "side"),
    "overlap": (MATCH, "right-wins"),
    "left-suffix": (MATCH, "_a"),
    "right-suffix": (MATCH, "_b"),
    "validate": (MATCH, "one-to-one"),
    "trim": (MATCH, "true"),
    "ignore-case": (MATCH, "true"),
    "empty-keys": (MATCH, "skip"),
    "null-keys": (MATCH, "match"),
    "key-type": (["--on=n"], "number"),
    "date-order": (BY_DAY, "dmy"),
    "left-date-order": ([*BY_DAY, "--right-date-order=dmy"], "dmy"),
    "right-date-order": ([*BY_DAY, "--left-date-order=dmy"], "dmy"),
    **{f"{side}decimal-mark": (BY_NUMBER, "comma") for side in ("", "left-", "right-")},
    "time-zone": (BY_TIME, "UTC"),
    "left-time-zone": ([*BY_TIME, "--right-time-zone=UTC"], "UTC"),
    "right-time-zone": ([*BY_TIME, "--left-time-zone=UTC"], "UTC"),
}
HINTS = {"memory-limit": "64M", "temp-dir": ".", "build": "left"}
NO_FLAGS = {"name", "parent", "index", "allow-gaps", "allow-partial"}


def list_properties():
    Gst.init([])
    specs = Gst.ElementFactory.make("hashjoin").list_properties()
    return {spec.name: spec for spec in specs if spec.flags & 2 and spec.name not in NO_FLAGS}


def choose_other_value(spec):
    kind = spec.value_type.fundamental.name
    if kind == "GEnum":
        values = spec.default_value.__enum_values__.values()
        return next(value.value_nick for value in values if value != spec.default_value)
    return str(not spec.default_value).lower() if kind == "gboolean" else "1"


@on("duckdb")
def test_any_other_property_is_declined(server):
    def explain(*flags):
        return join(server, "c", "--on=k", "--explain", *flags).stdout

    specs = list_properties()
    assert FOLLOWED.keys() | HINTS.keys() < specs.keys()
    assert " sqljoin " in explain(*(f"--{name}={value}" for name, value in HINTS.items()))
    assert " hashjoin " in explain("--build=left", "--limit=1")
    for name in specs.keys() - FOLLOWED.keys() - HINTS.keys():
        setting = f"{name}={choose_other_value(specs[name])}"
        assert " hashjoin " in explain(f"--{setting}"), name
        if Gst.ElementFactory.make("sqljoin").find_property(name):
            done = run("gst-launch-1.0", "sqljoin", setting)
            assert f"cannot give the exact result with {name}" in done.stderr


@on("postgresql")
def test_each_listed_property_is_followed(server):
    rows = {
        "a": "('a', '7'), ('a', '1.200'), ('B', '8'), (' c', '8'), ('', '8'), (NULL, '8')",
        "b": "('a', '07'), ('b', '1.200'), ('c', '1200'), ('', '9'), (NULL, '9')",
    }
    for name, values in rows.items():
        others = "'03/04/2025'::text AS day, '2025-01-31 10:00'::text AS at"
        server.create(f"{server.own}.{name}", f"SELECT *, {others} FROM (VALUES {values}) v (k, n)")
    server.sql(f"""UPDATE {server.own}.a SET at = '2025-01-31 09:00Z' WHERE k = 'B';
        UPDATE {server.own}.b SET at = '2025-01-31 09:00Z' WHERE k = 'b'""")

    @functools.cache
    def store(*flags):
        server.sql(f"DROP TABLE IF EXISTS {server.own}.t")
        done = join(server, "t", *flags)
        if done.returncode != 0:
            return done.stderr.rpartition("rowjoin: ")[2][-40:]
        return sorted(server.sql(f"SELECT row_to_json(t) FROM {server.own}.t AS t"))

    for name, (flags, value) in FOLLOWED.items():
        given = [*flags, f"--{name}={value}"]
        assert f" {name}=" in join(server, "t", *given, "--explain").stdout.partition("sqljoin")[2]
        assert store(*given) == store(*given, "--report", os.devnull) != store(*flags), name


@on("clickhouse", "clickhouse_new")
def test_an_enum_without_a_partner_is_null(server):
    for table, columns, rows in [
        ("a", "k String", "('a'), ('z')"),
        ("b", "k String, e Enum8('x' = 1, 'y' = 2)", "('z', 'x')"),
    ]:
        server.sql(f"CREATE TABLE {server.own}.{table} ({columns}) ENGINE = Memory")
        server.sql(f"INSERT INTO {server.own}.{table} VALUES {rows}")
    compare(server, "--on=k", "--how=left", is_declined=True)
    assert read(server, "there") == ['{"k":"a","e":null}', '{"k":"z","e":"x"}']
