"""Servers as people run them: pooled, read-only, current, and with tables that have a past."""

import os
import signal
import subprocess
import threading
import time
import urllib.parse
import uuid
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import databases
import doors
import open_files
import pytest
import rowjoin
from databases import on
from doors import run

every_door = pytest.mark.parametrize("door", doors.ALL)


def launch(*words):
    done = run("gst-launch-1.0", *words)
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


def load(server, text, if_exists="replace"):
    Path("in.csv").write_text(text)
    sink = ["sqlsink", f"uri={server.locate()}", f"if-exists={if_exists}"]
    return run("gst-launch-1.0", "-q", "rowfilesrc", "location=in.csv", "!", *sink)


def read(server, table, *properties):
    source = ["sqlsrc", f"uri={server.locate(table)}", *properties]
    launch(*source, "!", "rowfilesink", f"location={doors.OUTPUT}")
    return doors.read_output()


def make_people(server):
    server.create(f"{server.own}.people", "SELECT 1 AS id, 'Ada' AS name")


def assert_joins(door, server, uri):
    settings = {"on": "id", "select": "left.id,left.name,right.name as other"}
    outcome = door("join", [server.locate("people", uri)] * 2, settings)
    assert (outcome.error, outcome.rows) == (None, [("1", "Ada", "Ada")])
    return outcome


@every_door
@on("pgbouncer", "clickhouse_new")
def test_a_join(server, door):
    make_people(server)
    assert_joins(door, server, server.uri)


@on("pgbouncer")
def test_settings_reach_each_statement_and_no_other_client(server):
    pq = databases.load_libpq()
    others = [pq.PQconnectdb(server.uri.encode()) for _ in range(3)]

    def ask_all(statement):
        results = [pq.PQexec(other, statement) for other in others]
        return {pq.PQgetvalue(each, 0, 0) for each in results if pq.PQntuples(each)}

    ask_all(b"BEGIN")  # so that the pool has several sessions
    ask_all(b"COMMIT")
    server.create(f"{server.own}.t", "SELECT 1 AS a")
    server.sql(f"CREATE VIEW {server.own}.v AS SELECT current_setting('extra_float_digits')")
    assert read(server, "v") == [("3",)]
    assert load(server, "a\n2\n").returncode == 0
    ask_all(b"BEGIN")
    assert ask_all(b"SHOW extra_float_digits") == {b"1"}
    for other in others:
        pq.PQfinish(other)


@on("postgresql")
def test_a_copied_interval_keeps_its_sign(server):
    server.create(f"{server.own}.a", "SELECT interval '-1 day -2 hours' AS span")
    source = f"uri={server.uri}?options=-cIntervalStyle%3Dsql_standard#{server.own}.a"
    launch("sqlsrc", source, "!", "sqlsink", f"uri={server.uri}#{server.own}.b")
    assert server.sql(f"SELECT span FROM {server.own}.b") == ["-1 days -02:00:00"]


@pytest.fixture
def reader(server):
    """A URI that can only read the table people, beside another user's registry."""
    make_people(server)
    with rowjoin.connect(server.uri, schema=server.own) as db:
        db.table(f"{server.own}.people").merge(db.table(f"{server.own}.people"), on="id")
    parts = urllib.parse.urlsplit(server.uri)
    if parts.scheme == "clickhouse":
        yield server.log_in("reader")
    elif parts.scheme == "postgresql":
        role = f"reader_{server.name}"
        server.sql(f"CREATE ROLE {role} LOGIN PASSWORD '{parts.password}'")
        server.sql(f"GRANT USAGE ON SCHEMA {server.own} TO {role}")
        server.sql(f"GRANT SELECT ON {server.own}.people TO {role}")
        yield server.uri.replace("//rowjoin", f"//{role}")
        server.sql(f"DROP OWNED BY {role}; DROP ROLE {role}")
    else:
        # As DuckDB locks it for a reader in another process.
        code = "import fcntl, sys; f = open(sys.argv[1]); fcntl.lockf(f, fcntl.LOCK_SH); print()"
        words = ["python3", "-uSc", code + "; sys.stdin.read()", server.path]
        with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
            assert other.stdout.readline()
            yield server.uri


@every_door
@on(*databases.NAMES)
def test_a_read_only_user_joins(server, reader, door):
    outcome = assert_joins(door, server, reader)
    assert ["kept on this machine" in text for text in outcome.warnings] == (
        [True] if door is doors.python else []
    )


@on("duckdb")
def test_the_command_lets_others_read_the_file(server):
    server.create(f"{server.own}.t", f"SELECT number FROM {server.numbers(500_000)}")
    words = ["rowjoin", "concat", *[server.locate()] * 2]
    with subprocess.Popen(words, stdout=subprocess.PIPE) as first:
        assert first.stdout.readline() == b"number\n"
        assert read(server, "t", "limit=1") == [("0",)]
        first.kill()


@on("postgresql")
def test_replace_keeps_what_belongs_to_the_table(server):
    table = f"{server.own}.t"
    server.sql(f"""
        CREATE TABLE {server.own}.whole (id int, price numeric(4, 2)) PARTITION BY RANGE (id);
        CREATE TABLE {table} PARTITION OF {server.own}.whole FOR VALUES FROM (0) TO (9);
        INSERT INTO {table} VALUES (1, 1);
        ALTER TABLE {table} ENABLE ROW LEVEL SECURITY;
        CREATE POLICY few ON {table} USING (id > 5)""")
    assert load(server, "price,id\n2.5,2\n").stderr == ""
    for text, cause in [("id,more\n3,x\n", "has no column"), ("id,price\n3,1.239\n", "round")]:
        said = load(server, text).stderr
        assert cause in said
        assert "policies, a parent, row security" in said
    assert read(server, "whole") == [("2", "2.50")]
    assert server.sql(f"SELECT relrowsecurity FROM pg_class WHERE oid = '{table}'::regclass") == [
        "t"
    ]


@pytest.mark.parametrize(
    "statement",
    [
        "CREATE INDEX ON {} (id)",
        "GRANT SELECT ON {} TO PUBLIC",
        "ALTER TABLE {} ADD CHECK (id > 0)",
        "ALTER TABLE {} ALTER id SET NOT NULL",
        "COMMENT ON TABLE {} IS 'kept'",
        "COMMENT ON COLUMN {}.id IS 'kept'",
    ],
)
@on("postgresql")
def test_replace_refills(server, statement):
    table = f"{server.own}.t"
    server.create(table, "SELECT 1 AS id")
    server.sql(statement.format(table))
    before = server.sql(f"SELECT '{table}'::regclass::oid")
    place = f"{server.uri}#{table}"
    assert (
        run("rowjoin", "concat", place, place, "-o", place, "--if-exists=replace").returncode == 0
    )
    assert server.sql(f"SELECT id FROM {table}") == ["1", "1"]
    assert server.sql(f"SELECT '{table}'::regclass::oid") == before


# A type, the cells that it keeps with what they become, and those that it would change.
CASTS = [
    ("int", {"007": "7", "": ""}, ["1.5"]),
    ("numeric", {"1.50": "1.50", "1e2": "100"}, []),
    ("real", {"1.50": "1.5", "0.1": "0.1"}, ["1.23456789012", "16777217"]),
    ("date", {"2025-01-31 00:00": "2025-01-31"}, ["2025-01-31 10:30", "03/04/2025", "today"]),
    (
        "timestamp", {"2025-01-31T10:30": "2025-01-31 10:30:00"},
        ["2025-01-31 10:30+02", "2025-01-31 10:30:00.1234567"],
    ),
    ("time", {"9:30": "09:30:00"}, ["2025-01-31 10:30"]),
    ("boolean", {"true": "t"}, ["maybe"]),
    ("char(3)", {"abc": "abc"}, ["abcd"]),
    ("name", {"a": "a"}, ["a" * 64]),
    ("jsonb", {r'{"a":"\u0022"}': r'{"a": "\""}'}, ['{"a":1,"a":2}']),
    ("{}.cents", {"1.5": "1.50"}, ["1.239"]),
]  # fmt: skip


@pytest.mark.parametrize(("kind", "kept", "refused"), CASTS, ids=[case[0] for case in CASTS])
@on("postgresql")
def test_a_kept_table_changes_no_value(server, kind, kept, refused):
    def spell(cells):
        return "k,v$text\n" + "".join('k,"{}"\n'.format(cell.replace('"', '""')) for cell in cells)

    server.sql(f"""
        CREATE DOMAIN {server.own}.cents AS numeric(4, 2);
        CREATE TABLE {server.own}.t (k text NOT NULL, v$text {kind.format(server.own)})""")
    assert load(server, spell(kept)).stderr == ""
    for cell in refused:
        said = load(server, spell([cell])).stderr
        assert cell in said.replace('\\"', '"')
        for part in ('a value of "v$text"', "belongs to it: not-null", "alter the table"):
            assert part in said
    assert server.sql(f"SELECT v$text FROM {server.own}.t") == list(kept.values())


@on("postgresql")
def test_a_kept_table_counts_on_from_its_new_rows(server):
    table = f"{server.own}.t"
    server.sql(f"""CREATE TABLE {table} (a serial, b int GENERATED ALWAYS AS IDENTITY,
        c int GENERATED BY DEFAULT AS IDENTITY (INCREMENT -1), d serial, e serial)""")
    assert load(server, "a,b,c,d\n1,7,-4,0\n5,3,-2,-1\n").stderr == ""
    server.sql(f"INSERT INTO {table} DEFAULT VALUES")
    assert read(server, "t")[-1] == ("6", "8", "-5", "1", "3")


EVERY_SERVER = (*databases.NAMES, "clickhouse_new")


def make_accounts(server, has_key=False):
    """The table t, with the row 1, 2.50. Gives a function that describes it."""
    table = f"{server.own}.t"
    if isinstance(server, databases.Clickhouse):
        columns = (
            "id Int32, amt Nullable(Decimal(10, 2)), rate Nullable(Float32), day Nullable(Date)"
        )
        if has_key:
            rest = f"({columns}, note String DEFAULT 'new') ENGINE = MergeTree() ORDER BY id"
        else:
            rest = f"({columns}) ENGINE = MergeTree() ORDER BY tuple()"
        query = f"SHOW CREATE TABLE {table}"
    else:
        columns = "amt decimal(10, 2), rate real, day date"
        rest = (
            f"(id int PRIMARY KEY, {columns}, note text DEFAULT 'new')"
            if has_key
            else f"(id int, {columns})"
        )
        query = f"""SELECT concat_ws(' ', column_name, data_type, numeric_scale, is_nullable,
            column_default) FROM information_schema.columns
            WHERE table_schema = '{server.own}' AND table_name = 't' ORDER BY ordinal_position"""
    server.sql(f"CREATE TABLE {table} {rest}")
    server.sql(f"INSERT INTO {table} (id, amt) VALUES (1, 2.50)")
    return lambda: server.sql(query)


def update(server, text, output, *flags):
    Path("new.csv").write_text(text)
    join = ["--on=id", "--how=outer", "--overlap=right-wins", "--if-exists=replace", *flags]
    place = f"{server.uri}#{server.own}."
    return run("rowjoin", place + "t", "new.csv", *join, "-o", place + output)


@pytest.mark.parametrize("has_key", [False, True])
@on(*EVERY_SERVER)
def test_a_replaced_table_keeps_its_definition(server, has_key):
    describe = make_accounts(server, has_key)
    before, rest = describe(), ("new",) * has_key
    assert load(server, "id,amt,rate,day\n1,1.5,,\n02,,0.1,2025-01-31\n").stderr == ""
    rows = [("1", "1.50", None, None, *rest), ("2", None, "0.1", "2025-01-31", *rest)]
    assert sorted(read(server, "t")) == rows
    assert '"amt"' in load(server, "id,amt,rate,day\n3,1.239,,\n").stderr
    assert update(server, "id,amt\n1,7\n", "t").returncode == 0
    assert sorted(read(server, "t")) == [("1", "7.00", *rows[0][2:]), rows[1]]
    assert describe() == before


@on("postgresql", "duckdb")
def test_a_replaced_table_keeps_its_key_and_indexes(server):
    make_accounts(server, has_key=True)
    server.sql(f"CREATE UNIQUE INDEX once ON {server.own}.t (amt)")
    for text in ("id,amt\n2,1\n2,3\n", "id,amt\n2,1\n3,1\n", "id,more\n2,x\n"):
        assert "The table is kept" in load(server, text).stderr
    assert read(server, "t") == [("1", "2.50", None, None, "new")]


@on("duckdb")
def test_a_kept_table_of_several_row_groups_is_its_own_source(server):
    make_accounts(server, has_key=True)
    table = f"{server.own}.t"
    server.sql(f"INSERT INTO {table} (id, amt) SELECT range, 1 FROM range(2, 260000)")
    assert update(server, "id,amt\n2,7\n", "t").returncode == 0
    assert server.sql(f"SELECT count(*) || ' ' || sum(amt) FROM {table}") == ["259999 260006.50"]


@pytest.mark.parametrize(
    "engine, definition",
    [
        ("View", "VIEW {0}.t AS SELECT * FROM {0}.people"),
        ("View", "MATERIALIZED VIEW {0}.t ENGINE = Log POPULATE AS SELECT * FROM {0}.people"),
        (
            "Merge",
            "TABLE {0}.t (id UInt8, name String COMMENT ') ENGINE = Log ') "
            "ENGINE = Merge({0}, '^people')",
        ),
    ],
    ids=["view", "materialized-view", "merge"],
)
@on("clickhouse", "clickhouse_new")
def test_a_table_whose_rows_lie_elsewhere_is_not_replaced(server, engine, definition):
    make_people(server)
    server.sql("CREATE " + definition.format(server.own))
    assert f"has the engine {engine}," in load(server, "id,name\n2,Bo\n").stderr
    assert read(server, "t") == [("1", "Ada")]


@on("clickhouse", "clickhouse_new")
def test_an_engine_that_is_a_keyword_is_named(server):
    server.sql(f"CREATE TABLE {server.own}.t (id UInt8) ENGINE = Null")
    assert "has the engine Null," in load(server, "id\n2\n").stderr


@pytest.mark.parametrize(
    "columns, query",
    [
        ("id UInt8 STATISTICS(tdigest)", ""),
        ("id UInt8 SETTINGS (max_compress_block_size = 1000)", ""),
        (
            "id UInt8, `it's` String DEFAULT 'x'",
            "?show_create_query_identifier_quoting_style=DoubleQuotes",
        ),
    ],
    ids=["statistics", "settings", "double-quotes"],
)
@on("clickhouse_new")
def test_a_replaced_table_keeps_what_its_columns_have(server, columns, query):
    table = f"{server.own}.t"
    server.sql(f"CREATE TABLE {table} ({columns}) ENGINE = MergeTree() ORDER BY tuple()")
    before = server.sql(f"SHOW CREATE TABLE {table}")
    Path("in.csv").write_text("id\n2\n")
    output = f"--output={server.uri}{query}#{table}"
    assert run("rowjoin", "select", "in.csv", output, "--if-exists=replace").returncode == 0
    assert server.sql(f"SELECT id FROM {table}") == ["2"]
    assert server.sql(f"SHOW CREATE TABLE {table}") == before


@on(*EVERY_SERVER)
def test_an_append_changes_no_value(server):
    make_accounts(server)
    refused = {"amt": "1.239", "id": "1.5", "rate": "16777217", "day": "2025-01-31 10:30"}
    for name, cell in refused.items():
        done = load(server, f"{name}\n{cell}\n", "append")
        assert done.returncode != 0
        assert f'"{name}"' in done.stderr
    assert load(server, "id,amt,rate\n+2,1.230,0.10\n", "append").stderr == ""
    assert sorted(read(server, "t")) == [("1", "2.50", None, None), ("2", "1.23", "0.1", None)]


# As CASTS.
DUCKDB_CASTS = [
    ("double", {"0.10000000000000001": "0.1", "1e3": "1000.0"}, ["9007199254740993"]),
    ("timestamp_s", {"2025-01-31T10:30": "2025-01-31 10:30:00"}, ["2025-01-31 10:30:00.5"]),
    ("timestamp", {"2025-01-31": "2025-01-31 00:00:00"}, ["2025-01-31 10:30:00.1234567"]),
    ("time", {"9:30": "09:30:00"}, ["2025-01-31 10:30:00"]),
    ("decimal(4, 2)[]", {"[1.5,2]": "[1.50, 2.00]"}, ["[1.239]"]),
]


@pytest.mark.parametrize(("kind", "kept", "refused"), DUCKDB_CASTS)
@on("duckdb")
def test_duckdb_changes_no_value(server, kind, kept, refused):
    server.sql(f"CREATE TABLE {server.own}.t (k text, v {kind})")
    assert load(server, "k,v\n" + "".join(f'k,"{cell}"\n' for cell in kept), "append").stderr == ""
    for cell in refused:
        assert (
            f'a value of "v", from "{cell}"' in load(server, f'k,v\nk,"{cell}"\n', "append").stderr
        )
    assert server.sql(f"SELECT v::text FROM {server.own}.t") == list(kept.values())


@on("postgresql", "duckdb")
def test_a_column_of_a_typed_and_an_untyped_side_keeps_the_type(server):
    make_accounts(server)
    assert update(server, "id,amt\n2,7\n", "u").returncode == 0
    types = f"""SELECT lower(data_type) FROM information_schema.columns WHERE table_name = 'u'
        AND table_schema = '{server.own}' AND column_name IN ('id', 'amt')
        ORDER BY ordinal_position"""
    assert server.sql(types) in (["integer", "numeric"], ["integer", "decimal(10,2)"])
    assert sorted(row[:2] for row in read(server, "u")) == [("1", "2.50"), ("2", "7.00")]
    assert "1.239" in update(server, "id,amt\n2,1.239\n", "v").stderr
    assert update(server, "id,amt\n001,7\n", "w", "--key-type=text").returncode == 0
    assert sorted(row[0] for row in read(server, "w")) == ["001", "1"]


TWICE, BLANKS = "k,b\n1,x\n1,y\n2,z\n", "k,b\n,1\n,2\n3,3\n"
# The inputs, the arguments, and a part of each warning.
WARNINGS = [
    ("k,b\n1,p\n2,q\n", TWICE, {"how": "left"}, ['left row with the key "1"']),
    (TWICE, "k,b\n1,p\n", {"how": "right", "ignore_case": True}, ['right row with the key "1"']),
    ("k,b\n1,p\n", "k,b\n1,p\n1,p\n", {"how": "left", "on": ["k", "b"]}, ['("1", "p")']),
    ("k,b\n1,p\n", TWICE, {"how": "left", "validate": "1:m"}, []),
    ("k,b\n1,p\n", TWICE, {"how": "left", "condition": "right.b = 'x'"}, []),
    ("k,b\n1,p\n", TWICE, {"how": "left", "condition": "right.b != left.b"}, ["several"]),
    (BLANKS, BLANKS, {}, ["3 left rows and 3 right rows gave 5 rows", "4 of the 5"]),
    (BLANKS, BLANKS, {"limit": 3}, ["both sides.", "each other."]),
    (BLANKS, BLANKS, {"condition": "left.b = right.b"}, ["2 of the 3 rows"]),
    (BLANKS, BLANKS, {"empty_keys": "skip"}, []),
    (BLANKS, BLANKS, {"semi": "left"}, []),
    ("k,b\nA,p\n", "k,b\na,x\n", {}, ["differ in letter case"]),
    ("k,b\nA,p\n", "k,b\na,x\n", {"how": "left_anti"}, ["no rows matched"]),
]


@on(*databases.NAMES, "clickhouse_new")
def test_a_join_in_a_database_warns_as_a_pipeline_does(server):
    def list_warnings(left, right, arguments):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            left.merge(right, **{"on": "k", **arguments})
        return [str(warning.message) for warning in caught]

    texts = sorted({text for case in WARNINGS for text in case[:2]})
    for i, text in enumerate(texts):
        rows = [line.split(",") for line in text.splitlines()[1:]]
        # As in a table, and unlike in CSV, an empty text is a key there.
        Path(f"{i}.jsonl").write_text("".join(f'{{"k":"{k}","b":"{b}"}}\n' for k, b in rows))
        selects = (f"SELECT '{k}' AS k, '{b}' AS b" for k, b in rows)
        server.create(f"{server.own}.t{i}", " UNION ALL ".join(selects))

    with server.connect() as db, rowjoin.connect() as plain:
        tables = {text: db.table(f"{server.own}.t{i}") for i, text in enumerate(texts)}
        files = {text: plain.read(f"{i}.jsonl") for i, text in enumerate(texts)}
        for left, right, arguments, parts in WARNINGS:
            said = list_warnings(tables[left], tables[right], arguments)
            assert len(said) == len(parts), (arguments, said)
            assert all(part in text for part, text in zip(parts, said, strict=True)), said
            assert said == list_warnings(files[left], files[right], arguments)


@on("clickhouse", "clickhouse_new")
def test_no_first_row_is_taken_for_a_header(server):
    assert load(server, "a\nold\n").stderr == ""
    assert load(server, "a,b\nc0,c1\n1,2\n").stderr == ""
    assert read(server, "t") == [("c0", "c1"), ("1", "2")]
    assert server.sql(f"SHOW TABLES FROM {server.own}") == ["t"]


@on("clickhouse")
def test_a_load_drops_what_killed_ones_left(server):
    def leave(ending, age):
        name = "rowjoin_staging_" + str(uuid.uuid4()).replace("-", "_") + ending
        server.create(f"{server.own}.{name}", "SELECT 1 AS c0 WHERE 0")
        found = f"system.tables WHERE database = '{server.own}' AND name = '{name}'"
        [path] = server.sql(f"SELECT metadata_path FROM {found}")
        os.utime(path, (now - age,) * 2)
        return name

    now = time.time()
    leave("", 90_000), leave("_text", 90_000)
    # A table has the time 0 while it is being created.
    kept = [leave("_old", 90_000), leave("_text", 3600), leave("", now), "t"]
    assert load(server, "a\nx\n").stderr == ""
    assert server.sql(f"SHOW TABLES FROM {server.own}") == sorted(kept)


@on("clickhouse")
def test_loads_beside_a_table_that_is_being_renamed(server):
    def rename():
        while not is_done.is_set():
            server.sql(f"RENAME TABLE {server.own}.y TO {server.own}.z")
            server.sql(f"RENAME TABLE {server.own}.z TO {server.own}.y")

    for name in "abcdefghy":
        server.create(f"{server.own}.{name}", "SELECT 1 AS id")
    is_done = threading.Event()
    with rowjoin.connect() as db, ThreadPoolExecutor(1) as pool:
        renaming = pool.submit(rename)
        try:
            for number in range(40):
                Path("in.csv").write_text(f"a\n{number}\n")
                db.read("in.csv").write(server.locate(), if_exists="replace")
        finally:
            is_done.set()
        renaming.result()
    assert read(server, "t") == [("39",)]


@pytest.mark.parametrize(
    ("kind", "value", "cell"),
    [
        ("Variant(Int64, String)", "NULL", None),
        ("Variant(Int64, String)", "'x'", "x"),
        ("Dynamic", "NULL", None),
        ("Dynamic", "7", "7"),
        ("Point", "(1, 2)", "(1,2)"),
        ("Ring", "[(1, 2)]", "[(1,2)]"),
        ("Map(String, Int8)", "{'a': 1}", "{'a':1}"),
        ("JSON", """'{"a":"b"}'""", '{"a":"b"}'),
        ("SimpleAggregateFunction(max, Int8)", "3", "3"),
    ],
)
@on("clickhouse_new")
def test_newer_types(server, kind, value, cell):
    a, b = f"{server.own}.a", f"{server.own}.b"
    server.sql(f"CREATE TABLE {a} (k String, v {kind}, e Int8 EPHEMERAL) ENGINE = Memory")
    server.sql(f"INSERT INTO {a} (k, v) VALUES ('k', {value})")
    launch("sqlsrc", f"uri={server.uri}#{a}", "!", "sqlsink", f"uri={server.uri}#{b}")
    assert read(server, "b") == [("k", cell)]
    launch(
        "sqljoin",
        f"uri={server.uri}#{b}2",
        f"left={a}",
        f"right={b}",
        "on=k",
        "select=left.k,left.v,right.v as w",
    )
    assert read(server, "b2") == [("k", cell, cell)]


@pytest.mark.parametrize(("user", "n_keys"), [("default", 16), ("reader", 8)])
@on("clickhouse", "clickhouse_new")
def test_many_keys_that_ignore_case(server, user, n_keys):
    names = [f"k{i}" for i in range(n_keys)]
    cells = ", ".join(f"arrayElement(['Ü', 'ä'], number + 1) AS {name}" for name in names)
    server.create(f"{server.own}.t", f"SELECT {cells} FROM numbers(2)")
    source = f"uri={server.locate(uri=server.log_in(user))}"
    rows = read(server, "t", source, f"order-by={','.join(names)}", "ignore-case=true")
    assert rows == [("ä",) * n_keys, ("Ü",) * n_keys]


@on("clickhouse", "clickhouse_new")
def test_totals_are_refused_by_name(server):
    query = "query=SELECT number, count() AS n FROM numbers(2) GROUP BY number WITH TOTALS"
    done = run("gst-launch-1.0", "sqlsrc", f"uri={server.uri}", query, "!", "fakesink")
    assert "Leave out WITH TOTALS" in done.stderr


@on("clickhouse")
def test_rows_keep_coming_while_the_reader_pauses(server):
    table, count = f"{server.own}.t", 150_000
    server.create(table, f"SELECT number, '{'x' * 150}' AS text FROM numbers({count})")
    with server.connect() as db:
        rows, deadline = iter(db.table(table)), time.monotonic() + doors.TIME_OUT
        first = next(rows)
        # The spool is a file without a name.
        while not any("/rowjoin-spool-" in name and size for name, size in open_files.list_all()):
            assert time.monotonic() < deadline
            time.sleep(0.1)
        assert sorted(row["number"] for row in [first, *rows]) == list(range(count))


@on("clickhouse")
def test_a_kill_that_overtakes_its_query_is_repeated(server):
    tag, kills = uuid.uuid4().hex, []
    query = f"SELECT sum(number) AS n, 'tag{tag}' AS t FROM system.numbers"
    running = f"SELECT count() FROM system.processes WHERE query LIKE concat('%tag', '{tag}%')"
    is_held, is_free = threading.Event(), threading.Event()
    Path("n.csv").write_text("n\n1\n")

    def await_running(count):
        deadline = time.monotonic() + doors.TIME_OUT
        while server.sql(running) != [str(count)]:
            assert time.monotonic() < deadline
            time.sleep(0.01)

    def delay(request):
        if tag.encode() in request and b"DESCRIBE" not in request:
            is_held.set()
            is_free.wait(doors.TIME_OUT)
        elif b"KILL QUERY" in request:
            kills.append(request)
            if len(kills) == 2:
                is_free.set()
                await_running(1)

    with (
        databases.relaying(server.uri, delay) as (uri, _answers),
        subprocess.Popen(["rowjoin", uri, "n.csv", "--on=n", "--left-query", query]) as job,
    ):
        assert is_held.wait(doors.TIME_OUT)
        job.send_signal(signal.SIGINT)
        assert job.wait(doors.TIME_OUT) != 0
    assert len(kills) == 2
    await_running(0)


@on(*databases.NAMES)
def test_sqljoin_compares_as_text_only_when_told(server):
    a, b = f"{server.own}.a", f"{server.own}.b"
    server.create(a, "SELECT 1 AS id")
    server.create(b, "SELECT '1' AS id UNION ALL SELECT 'N/A' AS id")
    join = ["sqljoin", f"uri={server.uri}#{server.own}.c", f"left={a}", f"right={b}", "on=id"]
    assert "exact result" in run("gst-launch-1.0", *join).stderr
    launch(*join, "key-type=text")
    assert read(server, "c") == [("1",)]
    with server.connect() as db, pytest.warns(match="pass through this machine"):
        assert list(db.table(a).merge(db.table(b), on="id")) == [{"id_x": 1, "id_y": "1"}]
