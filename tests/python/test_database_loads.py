"""Whatever a server is set to do, all rows arrive with their meaning, or the run fails."""

import subprocess
import time
from pathlib import Path

import databases
import doors
import pytest
import rowjoin
from databases import on
from doors import run

NUMBERS = "n\n" + "".join(f"{n}\n" for n in range(50))
BREAK = "?max_block_size=7&max_rows_to_{0}=20&{0}_overflow_mode=break"


def load(server, text, *flags, uri=None, verb="concat"):
    """The error, or "" if there is none."""
    Path("in.csv").write_text(text)
    done = run("rowjoin", verb, "in.csv", "-q", "-o", server.locate(uri=uri), *flags)
    assert (done.returncode != 0) == (done.stderr != "")
    return done.stderr


def read(server, column="n", uri=None):
    done = run("rowjoin", "select", server.locate(uri=uri), "--select", column)
    return sorted(done.stdout.splitlines()[1:]) if done.returncode == 0 else done.stderr


@pytest.mark.parametrize(
    ("server", "user", "settings"),
    [
        ("clickhouse", "capped", ""),
        ("clickhouse", "default", BREAK.format("read")),
        ("clickhouse", "default", "?max_block_size=7&max_rows_in_join=5&join_overflow_mode=break"),
        ("clickhouse_new", "capped", ""),
        ("clickhouse_new", "default", "?limit=10"),
        ("clickhouse_new", "default", "?offset=3"),
        ("clickhouse_new", "default", BREAK.format("read")),
    ],
    indirect=["server"],
)
def test_settings_that_cut_results(server, user, settings):
    uri, expected = server.log_in(user) + settings, sorted(NUMBERS.split()[1:])
    may_fail = "break" in settings or (
        user == "capped" and "18.16" in server.sql("SELECT version()")[0]
    )
    assert load(server, NUMBERS) == ""
    for if_exists, count in [("append", 2), ("replace", 1)]:
        before = read(server)
        error = load(server, NUMBERS, f"--if-exists={if_exists}", uri=uri)
        assert not error or (may_fail and "exceeded" in error)
        assert read(server) == (before if error else sorted(expected * count))
    got = read(server, uri=uri)
    assert got == read(server) or (may_fail and "exceeded" in got)

    def join(uri):
        with rowjoin.connect(uri, schema=server.schema) as db:
            db.table(f"{server.own}.t").merge(db.table(f"{server.own}.t"), on="n").write("o.csv")
        return sorted(Path("o.csv").read_text().splitlines())

    whole = join(server.uri)
    try:
        got = join(uri)
    except rowjoin.Error as error:
        got = str(error)
    assert got == whole or (may_fail and "exceeded" in got)


@pytest.mark.parametrize(
    ("server", "user", "setting"),
    [
        ("clickhouse", "capped_reader", "result_overflow_mode"),
        ("clickhouse_new", "capped_reader", "limit"),
        ("clickhouse_new", "offset_reader", "offset"),
    ],
    indirect=["server"],
)
def test_a_user_who_cannot_undo_them_is_refused(server, user, setting):
    assert load(server, NUMBERS) == ""
    error = read(server, uri=server.log_in(user))
    assert setting in error.partition("leave rows out")[2].splitlines()[0]
    assert len(read(server, uri=server.log_in("reader"))) == 50


def add_trigger(server, body, table="t"):
    server.sql(f"""
        CREATE FUNCTION {server.own}.f() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN {body} END$$;
        CREATE TRIGGER f BEFORE INSERT ON {server.own}.{table}
            FOR EACH ROW EXECUTE FUNCTION {server.own}.f()""")


@pytest.mark.parametrize("kind", ["int", "text", "int) PARTITION BY LIST (n"])
@on("postgresql")
def test_a_row_that_a_trigger_drops_fails_the_load(server, kind):
    server.sql(f"CREATE TABLE {server.own}.t (n {kind})")
    if "PARTITION" in kind:
        server.sql(f"CREATE TABLE {server.own}.part PARTITION OF {server.own}.t DEFAULT")
    add_trigger(server, "RETURN CASE WHEN NEW.n::text <> '7' THEN NEW END;")
    for if_exists in ("append", "replace"):
        assert load(server, "n\n1\n", f"--if-exists={if_exists}") == ""
        assert "took 49 of the 50 rows" in load(server, NUMBERS, f"--if-exists={if_exists}")
        assert read(server) == ["1"]


@on("postgresql")
def test_a_trigger_may_send_rows_to_a_child(server):
    own = server.own
    server.sql(
        f"CREATE TABLE {own}.t (n int); CREATE TABLE {own}.c (UNIQUE (n)) INHERITS ({own}.t)"
    )
    route = f"INSERT INTO {own}.c VALUES (NEW.n); RETURN NULL;"
    add_trigger(server, route + " EXCEPTION WHEN unique_violation THEN RETURN NULL;")
    assert load(server, NUMBERS, "--if-exists=append") == ""
    assert "took 1 of the 2 rows" in load(server, "n\n7\n77\n", "--if-exists=append")
    assert len(read(server)) == 50


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("CREATE PUBLICATION {0} FOR TABLES IN SCHEMA {0}", "a publication"),
        ("ALTER TABLE {0}.t REPLICA IDENTITY FULL", "a replica identity"),
        ("ALTER TABLE {0}.t SET (fillfactor = 50)", "storage options"),
        ("ALTER TABLE {0}.t SET (toast.autovacuum_enabled = off)", "storage options"),
        ("ALTER TABLE {0}.t ALTER n SET STORAGE EXTERNAL", "storage options"),
        ("ALTER TABLE {0}.t ALTER n SET COMPRESSION pglz", "storage options"),
        ("ALTER TABLE {0}.t SET UNLOGGED", "storage options"),
        ("CREATE VIEW {0}.v AS SELECT n FROM {0}.t", "views"),
    ],
)
@on("postgresql")
def test_a_replace_keeps_the_table(server, statement, words):
    server.create(f"{server.own}.t", "SELECT 'old' AS n")
    server.sql(statement.format(server.own))
    identify = f"SELECT '{server.own}.t'::regclass::oid"
    before = server.sql(identify)
    assert load(server, "n\nnew\n", "--if-exists=replace") == ""
    assert words in load(server, "n,more\n1,2\n", "--if-exists=replace")
    assert (server.sql(identify), read(server)) == (before, ["new"])
    server.sql(f"DROP PUBLICATION IF EXISTS {server.own}")


@on("postgresql")
def test_a_replace_under_a_publication_of_all_tables(server):
    # In a database of its own, since the publication would cover other tests' tables.
    server.sql(f"CREATE DATABASE {server.schema}")
    try:
        other = databases.Postgresql(server.uri.rpartition("/")[0] + f"/{server.schema}")
        other.create(f"{other.own}.t", "SELECT 'old' AS n")
        other.sql("CREATE PUBLICATION everything FOR ALL TABLES")
        identify = f"SELECT '{other.own}.t'::regclass::oid"
        before = other.sql(identify)
        assert load(other, "n\nnew\n", "--if-exists=replace") == ""
        assert (other.sql(identify), read(other)) == (before, ["new"])
    finally:
        server.sql(f"DROP DATABASE {server.schema} WITH (FORCE)")


@on("postgresql")
def test_a_publication_that_is_dropped_during_a_replace(server):
    server.create(f"{server.own}.t", "SELECT 'old' AS n")
    server.sql(f"CREATE PUBLICATION {server.own}")
    # At this level the load goes on seeing the publication, as one statement does in a race.
    options = "-cdefault_transaction_isolation%3Dserializable"
    place = f"{server.uri}?options={options}&application_name={server.own}#{server.own}.t"
    words = ["rowjoin", "concat", "-", "-o", place, "--if-exists=replace"]
    has_snapshot = (
        f"SELECT 1 FROM pg_stat_activity WHERE application_name = '{server.own}' "
        "AND state = 'idle in transaction' AND backend_xmin IS NOT NULL AND query LIKE 'DROP %'"
    )
    with subprocess.Popen(words, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as loading:
        while not server.sql(has_snapshot) and loading.poll() is None:
            time.sleep(0.01)
        server.sql(f"DROP PUBLICATION {server.own}")
        assert loading.communicate(b"n\nnew\n", timeout=doors.TIME_OUT)[1] == b""
    assert read(server) == ["new"]


@on("postgresql")
def test_a_replace_computes_generated_columns(server):
    server.sql(f"CREATE TABLE {server.own}.t (twice int GENERATED ALWAYS AS (2 * n) STORED, n int)")
    for text, twice in [("n\n2\n", "4"), ("twice,n\n4,3\n", "6")]:
        assert load(server, text, "--if-exists=replace") == ""
        assert read(server, "twice") == [twice]


def make_table(server, column):
    is_clickhouse = isinstance(server, databases.Clickhouse)
    engine = "ENGINE = MergeTree() ORDER BY k" if is_clickhouse else ""
    key = "k String" if is_clickhouse else "k text PRIMARY KEY"
    server.sql(f"CREATE TABLE {server.own}.t ({key}, {column}) {engine}")


@pytest.mark.parametrize(
    ("server", "flag"),
    [
        *((name, "--column-types=n:decimal") for name in databases.NAMES),
        ("postgresql", "--if-exists=append"),
    ],
    indirect=["server"],
)
def test_a_point_in_a_semicolon_file(server, flag):
    if "append" in flag:
        make_table(server, "n Decimal(10, 3)")
    for verb in ("concat", "select"):
        error = load(server, "k;n\na;1.200\n", flag, verb=verb)
        assert '"1.200"' in error
        assert "--decimal-mark" in error
    assert load(server, "k;n\na;1.200\n", flag, "--decimal-mark=comma") == ""
    more = "--if-exists=append"
    if "append" in flag:
        assert load(server, "k;n\nb;1.200\n", more, "--decimal-mark=point", verb="select") == ""
        assert "--decimal-mark" in load(server, "k;n\nc;2,5\nd;3.000\n", more)
        assert load(server, "k;n\nc;2,5\nd;3.000,0\n", more) == ""
        assert load(server, "k;n\ne;0.5\nf;1.250\n", more) == ""
        Path("more.csv").write_text("k;n\nh;1.200\n")
        assert "--decimal-mark" in load(server, "k,n\ng,2.5\n", more, "more.csv")
    expected = [0.5, 1.2, 1.25, 2.5, 1200, 3000] if "append" in flag else [1200]
    assert sorted(map(float, read(server))) == expected


@pytest.mark.parametrize("if_exists", ["append", "replace"])
@on(*databases.NAMES, "clickhouse_new")
def test_a_time_without_a_zone_needs_one(server, if_exists):
    is_clickhouse = isinstance(server, databases.Clickhouse)
    make_table(server, "n DateTime('Asia/Tokyo')" if is_clickhouse else "n timestamptz")
    text = "k,n\na,2025-07-01 12:00\nb,2025-01-01\nc,2025-03-01 00:00:00Z\n"
    flag, oslo = f"--if-exists={if_exists}", "--time-zone=Europe/Oslo"
    assert "--time-zone" in load(server, text, flag)
    assert "has no zone" in load(server, text, flag, "--column-types=n:timestamp", verb="select")
    assert "02:30" in load(server, "k,n\na,2025-10-26 02:30\n", flag, oslo)
    assert load(server, text, flag, oslo, verb="select") == ""
    times = ["2024-12-31 23:00:00+00", "2025-03-01 00:00:00+00", "2025-07-01 10:00:00+00"]
    assert read(server) == times


@on("postgresql")
def test_a_join_passes_on_only_a_zone_of_all_inputs(server):
    make_table(server, "n timestamptz")
    Path("a.csv").write_text("k,n\na,2025-07-01 12:00\n")
    Path("b.csv").write_text("k\na\n")
    join = ["rowjoin", "a.csv", "b.csv", "--on=k", "--if-exists=append", "--time-zone=+02:00"]
    join += ["-o", f"{server.uri}#{server.own}.t"]
    assert "has no zone" in run(*join, "--left-time-zone=UTC").stderr
    assert run(*join).returncode == 0
    assert read(server) == ["2025-07-01 10:00:00+00"]


@on("postgresql")
def test_a_dataset_keeps_the_zone_that_its_join_was_given(server):
    server.create(f"{server.own}.t", "SELECT timestamptz '2025-01-01 00:00Z' AS n")
    Path("a.csv").write_text("n\n2025-07-01 12:00\n")
    inputs = [f"{server.uri}#{server.own}.t", "a.csv"]
    settings = {"on": "n", "how": "outer", "overlap": "right-wins", "time-zone": "Europe/Oslo"}
    outcome = doors.python("join", inputs, settings)
    assert outcome.error is None
    assert sorted(outcome.rows) == [("2025-01-01 00:00:00+00",), ("2025-07-01 10:00:00+00",)]


@on("postgresql")
def test_a_table_s_point_is_never_read_as_a_file_s(server):
    server.create(f"{server.own}.t", "SELECT 'a' AS k, 2.50 AS n")
    Path("a.csv").write_text("k;n\nb;1.200\n")
    place = f"{server.uri}#{server.own}.t"
    join = ["rowjoin", place, "a.csv", "--on=k", "--how=outer", "--overlap=right-wins"]
    for flags in ([], ["--decimal-mark=comma"]):
        assert run(*join, "-o", place, "--if-exists=replace", *flags).returncode == 1
    assert read(server) == ["2.50"]
