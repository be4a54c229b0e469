"""The servers of support/with-databases, and SQL on them by clients other than rowjoin's."""

import contextlib
import ctypes
import functools
import os
import select
import socket
import threading
import urllib.parse
import urllib.request
import uuid
from pathlib import Path

import pytest
import rowjoin


def get_variable(name):
    if name not in os.environ:
        pytest.skip(f"{name} is unset: run this under tests/support/with-databases")
    return os.environ[name]


class Server:
    """Has a schema for rowjoin's datasets, and one for the user's own tables."""

    def __init__(self, uri, name=None):
        self.uri, self.name = uri, name or uuid.uuid4().hex[:8]
        self.schema = f"datasets_{self.name}"

    def __enter__(self):
        return self

    def __exit__(self, *_exception):
        self.close()

    @functools.cached_property
    def own(self):
        self.sql(f"CREATE {self.SCHEMA} own_{self.name}")
        return f"own_{self.name}"

    def open_another(self, folder):
        """Fresh schemas on the same server."""
        return open_server(type(self).__name__.lower(), folder)

    def connect(self, **options):
        return rowjoin.connect(self.uri, **{"schema": self.schema, **options})

    def locate(self, table="t", uri=None):
        """One of the user's own tables, as an input or an output."""
        return f"{uri or self.uri}#{self.own}.{table}"

    def quote(self, name):
        return '"' + name.replace('"', '""') + '"'

    def create(self, table, select):
        self.sql(f"CREATE TABLE {table} AS {select}")

    def list_tables(self, schema=None):
        query = "SELECT table_name FROM information_schema.tables WHERE table_schema = "
        return sorted(self.sql(f"{query} '{schema or self.schema}'"))

    def close(self):
        self.sql(f"DROP SCHEMA IF EXISTS {self.schema}, own_{self.name} CASCADE")


@functools.cache
def load_libpq():
    pq = ctypes.CDLL("libpq.so.5")
    pq.PQconnectdb.restype = pq.PQexec.restype = ctypes.POINTER(ctypes.c_void_p)
    pq.PQerrorMessage.restype = pq.PQgetvalue.restype = ctypes.c_char_p
    return pq


@functools.cache
def connect_to_postgresql(uri):
    connection = load_libpq().PQconnectdb(uri.encode())
    load_libpq().PQexec(connection, b"SET client_min_messages = error")
    return connection


@functools.cache
def make_http_client():
    return urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Postgresql(Server):
    SCHEMA = "SCHEMA"

    def sql(self, statement):
        """Gives the first column."""
        pq, connection = load_libpq(), connect_to_postgresql(self.uri)
        result = pq.PQexec(connection, statement.encode())
        try:
            assert not pq.PQerrorMessage(connection), pq.PQerrorMessage(connection)
            return [pq.PQgetvalue(result, i, 0).decode() for i in range(pq.PQntuples(result))]
        finally:
            pq.PQclear(result)

    def numbers(self, count):
        return f"(SELECT generate_series(0, {count - 1})::bigint AS number) AS numbers"


class Duckdb(Server):
    SCHEMA = "SCHEMA"

    @property
    def path(self):
        return Path(self.uri.partition(":")[2])

    def sql(self, statement):
        """Gives the first column."""
        rowjoin._link.reset_all()  # an open connection holds the file's lock
        return self.sql_beside(statement)

    def sql_beside(self, statement):
        duck = ctypes.CDLL(get_variable("ROWJOIN_DUCKDB_LIBRARY"))
        duck.duckdb_result_error.restype = duck.duckdb_value_varchar.restype = ctypes.c_char_p
        database, connection = ctypes.c_void_p(), ctypes.c_void_p()
        result, index = (ctypes.c_uint64 * 8)(), ctypes.c_uint64
        assert duck.duckdb_open(bytes(self.path), ctypes.byref(database)) == 0, "cannot open"
        try:
            assert duck.duckdb_connect(database, ctypes.byref(connection)) == 0
            failed = duck.duckdb_query(connection, statement.encode(), result)
            assert not failed, duck.duckdb_result_error(result)
            rows = range(duck.duckdb_row_count(result))
            return [duck.duckdb_value_varchar(result, index(0), index(i)).decode() for i in rows]
        finally:
            duck.duckdb_destroy_result(result)
            duck.duckdb_disconnect(ctypes.byref(connection))
            duck.duckdb_close(ctypes.byref(database))

    def numbers(self, count):
        return f"range({count}) AS numbers (number)"

    def close(self):
        pass


class Clickhouse(Server):
    SCHEMA = "DATABASE"

    def sql(self, statement):
        uri = urllib.parse.urlsplit(self.uri)
        login = {"X-ClickHouse-User": uri.username, "X-ClickHouse-Key": uri.password}
        request = urllib.request.Request(
            f"http://{uri.hostname}:{uri.port}/", statement.encode(), login
        )
        with make_http_client().open(request) as answer:
            return answer.read().decode().splitlines()

    def log_in(self, user):
        """The URI for another user."""
        return self.uri.replace("//default", f"//{user}")

    def quote(self, name):
        return "`" + name.replace("\\", "\\\\").replace("`", "\\`") + "`"

    def create(self, table, select):
        self.sql(f"CREATE TABLE {table} ENGINE = MergeTree() ORDER BY tuple() AS {select}")

    def numbers(self, count):
        return f"(SELECT toInt64(number) AS number FROM numbers({count}))"

    def list_tables(self, schema=None):
        query = "SELECT name FROM system.tables WHERE database = "
        return sorted(self.sql(f"{query} '{schema or self.schema}'"))

    def close(self):
        for schema in (self.schema, f"own_{self.name}"):
            self.sql(f"DROP DATABASE IF EXISTS {schema}")


@contextlib.contextmanager
def relaying(uri, delay=lambda _request: None):
    """A URI that leads to the same server, and the list of all that the server answers.
    What the client sends goes on once `delay` has returned."""
    parts, answers = urllib.parse.urlsplit(uri), []

    def relay(client):
        remote = socket.create_connection((parts.hostname, parts.port))
        with client, remote, contextlib.suppress(OSError):
            while data := (end := select.select([client, remote], [], [])[0][0]).recv(65536):
                if end is client:
                    delay(data)
                answers.append(data if end is remote else b"")
                (client if end is remote else remote).sendall(data)

    def accept(listener):
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=relay, args=listener.accept()[:1], daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, args=[listener], daemon=True).start()
        yield uri.replace(f":{parts.port}/", f":{listener.getsockname()[1]}/"), answers
        listener.shutdown(socket.SHUT_RDWR)


NAMES = ("postgresql", "duckdb", "clickhouse")


def on(*names):
    """Runs a test on each of these servers, which the fixture `server` gives it."""
    return pytest.mark.parametrize("server", names, indirect=True)


def open_server(name, folder):
    if name == "postgresql":
        return Postgresql(get_variable("ROWJOIN_TEST_POSTGRESQL"))
    if name == "pgbouncer":
        return Postgresql(get_variable("ROWJOIN_TEST_PGBOUNCER"))
    if name == "clickhouse_new":
        return Clickhouse(get_variable("ROWJOIN_TEST_CLICKHOUSE_NEW"))
    if name == "clickhouse":
        return Clickhouse(get_variable("ROWJOIN_TEST_CLICKHOUSE"))
    return Duckdb(f"duckdb:{folder}/test.duckdb")
