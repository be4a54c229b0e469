"""A connection keeps one session on its database, and is none the worse for it."""

import asyncio
import gc
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import databases
import pandas as pd
import pytest
import rowjoin

pytestmark = pytest.mark.filterwarnings("error")

PEOPLE = pd.DataFrame({"id": [1, 2], "name": ["Ada", "Bo"]})


def only_on(*names):
    return pytest.mark.parametrize("server", names, indirect=True)


@pytest.fixture(params=databases.NAMES)
def server(request, tmp_path):
    with databases.open_server(request.param, tmp_path) as opened:
        yield opened


def assert_works(people):
    assert sorted(row["name_y"] for row in people.merge(people, on="id")) == ["Ada", "Bo"]


def is_locked(server):
    """As DuckDB would find out in another process."""
    code = "import fcntl, sys; fcntl.lockf(open(sys.argv[1]), fcntl.LOCK_SH | fcntl.LOCK_NB)"
    done = subprocess.run([sys.executable, "-Sc", code, server.path], capture_output=True)
    assert done.returncode == 0 or b"BlockingIOError" in done.stderr
    return done.returncode != 0


@only_on("postgresql", "clickhouse")
def test_a_merge_needs_one_session(server):
    # PostgreSQL's AuthenticationOk, and ClickHouse's answer when asked for its time zone.
    greeting = b"R\0\0\0\x08\0\0\0\0" if server.uri.startswith("postgresql") else b"UTC\n"
    with databases.relaying(server.uri) as (uri, answers):
        with rowjoin.connect(uri, schema=server.schema) as db:
            assert_works(db.upload_df(PEOPLE))
        assert b"".join(answers).count(greeting) == 1


@only_on("duckdb")
def test_the_file_is_opened_once(server):
    """DuckDB writes its log into the file when it closes it."""
    with server.connect() as db:
        before = server.path.stat().st_mtime_ns
        assert_works(db.upload_df(PEOPLE))
        assert server.path.stat().st_mtime_ns == before
    assert server.path.stat().st_mtime_ns != before


@only_on("duckdb")
def test_closing_unlocks_the_file(server):
    with server.connect() as db:
        people = db.upload_df(PEOPLE)
        with pytest.raises(rowjoin.Error) as kept_with_its_traceback:
            people.merge(people, on="id", validate="1:1", select="left.none")
        assert is_locked(server)
    assert not is_locked(server), kept_with_its_traceback


@only_on("duckdb")
def test_forgetting_unlocks_the_file(server):
    db = server.connect()
    people = db.upload_df(PEOPLE)
    del db
    gc.collect()
    assert not is_locked(server)
    assert_works(people)
    assert not is_locked(server)


@only_on("duckdb")
def test_another_duckdb_in_the_process_is_kept_out(server):
    with server.connect() as db:
        people = db.upload_df(PEOPLE)
        with pytest.raises(AssertionError, match="cannot open"):
            server.sql_beside("SELECT 1")
        assert is_locked(server)
        assert_works(people)
    assert server.sql_beside("SELECT 1") == ["1"]


@only_on("duckdb")
def test_no_row_goes_to_a_deleted_file(server):
    with server.connect() as old:
        server.path.unlink()
        with pytest.raises(rowjoin.Error, match="Close that connection"):
            server.connect()
        old.upload_df(PEOPLE, "people")
    assert server.list_tables() == ["people", "rowjoin_registry"]


def test_threads_and_an_open_iterator(server):
    server.create(f"{server.own}.numbers", f"SELECT number FROM {server.numbers(50_000)}")
    with server.connect() as db, ThreadPoolExecutor(4) as pool:
        rows, people = iter(db.table(f"{server.own}.numbers")), db.upload_df(PEOPLE)
        first = next(rows)
        list(pool.map(assert_works, [people] * 8))
        assert sorted(row["number"] for row in [first, *rows]) == list(range(50_000))


def test_what_is_cut_short_spoils_nothing(server):
    server.create(f"{server.own}.numbers", f"SELECT number FROM {server.numbers(200_000)}")
    with server.connect() as db:
        numbers, people = db.table(f"{server.own}.numbers"), db.upload_df(PEOPLE)
        assert len(numbers.head(1)) == 1
        assert_works(people)

        with pytest.raises(rowjoin.Error, match="not a number"), pytest.warns(match="exact result"):
            people.merge(people, on="name", key_type="number")
        assert_works(people)

        endless = numbers.amerge(numbers, "cross", condition="left.number + right.number < 0")
        with pytest.raises(asyncio.TimeoutError):
            asyncio.run(asyncio.wait_for(endless, 0.3))
        assert_works(people)


@only_on("postgresql")
def test_the_server_drops_the_idle_session(server):
    uri = f"{server.uri}?application_name={server.schema}"
    sessions = f"FROM pg_stat_activity WHERE application_name = '{server.schema}'"
    with rowjoin.connect(uri, schema=server.schema) as db:
        people = db.upload_df(PEOPLE)
        assert server.sql(f"SELECT pg_terminate_backend(pid, 60000) {sessions}") == ["t"]
        assert_works(people)


@only_on("postgresql")
def test_a_view_cannot_change_the_session(server):
    server.sql(f"CREATE VIEW {server.own}.odd AS SELECT set_config('DateStyle', 'German', false)")
    server.create(f"{server.own}.days", "SELECT date '2025-03-31' AS day")
    with server.connect() as db:
        assert len(list(db.table(f"{server.own}.odd"))) == 1
        assert [str(row["day"]) for row in db.table(f"{server.own}.days")] == ["2025-03-31"]


def test_a_fork(server):
    with server.connect() as db:
        people = db.upload_df(PEOPLE)
        (from_child, to_parent), (from_parent, to_child) = os.pipe(), os.pipe()
        if (child := os.fork()) == 0:
            try:
                signal.alarm(60)
                os.close(to_child)
                columns = db.table(f"{server.schema}.{people.name}").columns
                os.write(to_parent, ",".join(columns).encode())
                os.read(from_parent, 1)
                db.close()
            finally:
                os._exit(0)
        os.close(to_parent)
        try:
            assert os.read(from_child, 100) == b"id,name"
            assert_works(people)
        finally:
            os.close(to_child)
            os.waitpid(child, 0)
        assert_works(people)
