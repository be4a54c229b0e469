"""The life of datasets on a database: names, the registry, dropping, order and traffic."""

import asyncio
import urllib.parse
from concurrent.futures import ThreadPoolExecutor

import databases
import pandas as pd
import pytest
import rowjoin

pytestmark = pytest.mark.filterwarnings("error")

PEOPLE = pd.DataFrame({"id": pd.Series([1, 2], dtype="int8"), "name": ["Ada", "Bo"]})
ODD_NAMES = ["a.b", "it's", 'say "hi"', "tick`s", "two words", "back\\slash", "x; DROP TABLE y"]


@pytest.fixture(params=databases.NAMES)
def server(request, tmp_path):
    opened = databases.open_server(request.param, tmp_path)
    yield opened
    opened.close()


@pytest.fixture
def db(server):
    with server.connect() as connection:
        yield connection


def make_numbers(server, name, count):
    select = f"SELECT number AS id, number * 2 AS twice FROM {server.numbers(count)}"
    server.create(f"{server.own}.{name}", select)
    return f"{server.own}.{name}"


def test_later_connection(server, db):
    people = db.upload_df(PEOPLE, "people")
    first = people.merge(people, on="id")
    assert first.name == "people__op_1"
    with server.connect() as later:
        assert later.set_active("people__op_1").to_pandas().dtypes["id_x"] == "int8"
        again = later.set_active("people")
        assert again.merge(again, on="id").name == "people__op_2"
        assert later.upload_df(PEOPLE, "people").name == "people_2"
        later.delete_table("people")
    assert server.list_tables() == ["people_2", "rowjoin_registry"]
    with pytest.raises(rowjoin.DataNotFound):
        first.head()


def test_connections_at_once(server, db):
    numbers = make_numbers(server, "numbers", 20000)

    def merge(_):
        with server.connect() as own:
            return own.table(numbers).merge(own.table(numbers), on="id").name

    with ThreadPoolExecutor() as pool:
        names = set(pool.map(merge, range(3)))
    assert len(names) == 3
    assert set(server.list_tables()) == {*names, "rowjoin_registry"}


def test_users_tables_are_never_dropped(server, db):
    numbers = db.table(make_numbers(server, "numbers", 3))
    people = db.upload_df(PEOPLE, "people")
    server.create(f"{server.schema}.people__op_1", "SELECT 1 AS mine")
    assert people.merge(numbers, on="id").name == "people__op_2"
    assert people.merge(numbers, on="id").name == "people__op_3"

    server.sql(f"DROP TABLE {server.schema}.people__op_2")
    server.create(f"{server.schema}.people__op_2", "SELECT 1 AS mine")
    with pytest.raises(rowjoin.DataNotFound):
        db.delete_table("people__op_2")
    db.delete_table(numbers)
    db.clear_cache()
    assert server.list_tables() == ["people", "people__op_1", "people__op_2", "rowjoin_registry"]
    assert server.sql(f"SELECT count(*) FROM {server.own}.numbers") == ["3"]


def test_select_runs_on_the_server_and_keeps_the_order(db, monkeypatch):
    frame = pd.DataFrame({"id": pd.Series(range(99, 0, -1), dtype="int8"), "a b": "x"})
    rows = db.upload_df(frame)
    monkeypatch.setattr("rowjoin._database.Database.store", None)
    chosen = rows.select("id as n", where="id < 50 and `a b` = 'x'").to_pandas()
    pd.testing.assert_frame_equal(chosen, pd.DataFrame({"n": range(49, 0, -1)}, dtype="int8"))
    assert rows.select("a b").columns == ["a b"]


def test_what_the_server_cannot_promise_is_streamed(db):
    people = db.upload_df(PEOPLE, "people")
    twice = db.upload_df(pd.DataFrame({"id": [10, 1, 9, 1], "n": [1, 2, 3, 4]}))
    assert [row["n"] for row in twice.sort("id", ascending=False)] == [1, 3, 2, 4]
    assert [row["n"] for row in twice.select(where="id = 1", limit=1)] == [2]
    for operate, expected in [
        (lambda: twice.select(where="id / 3 = 3"), [3]),
        (lambda: twice.select("n + 1 as n"), [2, 3, 4, 5]),
        (lambda: people.merge(twice, on="id", match="last"), [4]),
        (lambda: people.merge_asof(twice, on="id", direction="forward"), [2, 3]),
    ]:
        with pytest.warns(UserWarning, match="pass through this machine"):
            assert [row["n"] for row in operate()] == expected


def test_results_are_not_kept(server):
    with server.connect(deep_cache=False) as db:
        people = db.upload_df(PEOPLE, "people")
        with pytest.raises(rowjoin.DataNotFound, match="was not kept"):
            people.merge(people, on="id").head()
    assert server.list_tables() == ["people", "rowjoin_registry"]


def test_registry_format(server, db):
    """The row is written by hand, as plugin/db/registry.c describes it."""
    db.upload_df(PEOPLE, "people")
    registry = f"{server.schema}.rowjoin_registry"
    (mark,) = server.sql(f"SELECT mark FROM {registry}")
    server.sql(f"TRUNCATE TABLE {registry}")
    note = (
        '{"kind": "upload", "parents": [], "later": 1, "columns": ['
        '{"name": "id", "type": "integer", "dtype": null}, '
        '{"name": "name", "type": "text", "dtype": null}]}'
    )
    server.sql(f"INSERT INTO {registry} VALUES (1, 1, 'people', '{mark}', '{note}')")
    assert db.set_active("people").head(1) == [{"id": 1, "name": "Ada"}]
    server.sql(f"INSERT INTO {registry} VALUES (2, 2, 'next', '', '')")
    with pytest.raises(rowjoin.Error, match='the registry has the format "2"'):
        server.connect()


def test_odd_names(server):
    def tick(name):
        return "`" + name.replace("`", "``") + "`"

    odd = "".join(ODD_NAMES[:6])
    columns = ", ".join(f"{i} AS {server.quote(name)}" for i, name in enumerate(ODD_NAMES))
    server.create(f"{server.own}.{server.quote(odd + ',')}", f"SELECT {columns}")
    row = {name: i for i, name in enumerate(ODD_NAMES)}
    with server.connect(schema=server.schema + odd) as db:
        table = db.table(f"{server.own}.{tick(odd + ',')}")
        upload = db.upload_df(pd.DataFrame([row]), "it's a `frame`")
        test = f"left.{tick('tick`s')} > right.{tick('a.b')}"
        joined = upload.join(table, "outer", condition=test, validate="1:1", limit=5)
        assert list(joined) == [{**row, **{f"{name}_right": i for name, i in row.items()}}]
        assert list(table.concat([upload])) == [row, row]
        db.delete_table(table)
        db.delete_table(upload)


def test_long_names(server, db):
    people = db.upload_df(PEOPLE, "é" * 40)
    names = [people.name, *(people.merge(people, on="id").name for _ in range(2))]
    assert names == ["é" * 31, "é" * 28 + "__op_1", "é" * 28 + "__op_2"]
    assert set(server.list_tables()) == {*names, "rowjoin_registry"}


def test_column_names_are_never_changed(server, db):
    people = db.upload_df(PEOPLE, "people")
    names = ["x" * 70, "name", "NAME"]
    select = ", ".join(f"left.id as {name}" for name in names)
    if server.uri.startswith("clickhouse"):
        assert people.merge(people, on="id", select=select).columns == names
    else:
        with pytest.raises(rowjoin.Error, match="cannot give a column the name"):
            people.merge(people, on="id", select=select)
        assert server.list_tables() == ["people", "rowjoin_registry"]


def test_missing_table(db):
    with pytest.raises(rowjoin.DataNotFound, match="nowhere"):
        db.table("nowhere")


def test_sides_in_different_places(server, db, tmp_path):
    (tmp_path / "pets.csv").write_text("id,pet\n01,cat\n3,eel\n")
    people = db.upload_df(PEOPLE, "people")
    merged = people.merge(db.read(tmp_path / "pets.csv"), on="id")
    assert list(merged) == [{"id_x": 1, "name": "Ada", "id_y": "01", "pet": "cat"}]
    assert merged.name in server.list_tables()
    with rowjoin.connect() as embedded:
        frame = embedded.upload_df(PEOPLE[:1])
        assert [row["name"] for row in people.concat([frame])] == ["Ada", "Bo", "Ada"]
        assert [row["name_y"] for row in frame.merge(people, on="id")] == ["Ada"]


def test_uploads_keep_their_order(db):
    """With more rows than one of ClickHouse's blocks, or DuckDB's row groups."""
    count = 140_000
    shuffled = pd.Series(range(count)).sample(frac=1, random_state=1).tolist()
    one = db.upload_df(pd.DataFrame({"a": shuffled}))
    other = db.upload_df(pd.DataFrame({"b": range(count - 1)}))
    one.head()
    rows = [tuple(row.values()) for row in one.concat([other], axis=1, ignore_index=True)]
    assert rows == list(zip(range(1, count + 1), shuffled, [*range(count - 1), None], strict=True))


def test_cancelling(server, db):
    numbers = db.table(make_numbers(server, "numbers", 50_000))

    async def give_up():
        endless = numbers.amerge(numbers, "cross", condition="left.id + right.id < 0")
        await asyncio.wait_for(endless, 2)

    with pytest.raises(asyncio.TimeoutError):
        asyncio.run(give_up())
    assert set(server.list_tables()) <= {"rowjoin_registry"}


@pytest.mark.parametrize("server", ["postgresql", "clickhouse"], indirect=True)
def test_no_row_travels(server):
    table = f"{server.own}.secrets"
    server.create(table, f"SELECT number AS id, 'classified' AS word FROM {server.numbers(100)}")
    with (
        databases.relaying(server.uri) as (uri, answers),
        rowjoin.connect(uri, schema=server.schema) as db,
    ):
        side = db.table(table)
        result = side.merge(side, "outer", on="id", validate="1:1").join(side, "cross")
        result = result.concat([side]).concat([side], axis=1)
        assert b"classified" not in b"".join(answers)
        assert sum(1 for _ in result) == 100 * 100 + 100
        assert b"classified" in b"".join(answers)


@pytest.mark.parametrize(
    ("uri", "message"),
    [
        ("mysql://me:hunter2@127.0.0.1/shop", "Unsupported database backend for merge operation"),
        ("duckdb::memory:", "Name a file"),
    ],
)
def test_bad_uri(uri, message):
    with pytest.raises(rowjoin.Error, match=message) as raised:
        rowjoin.connect(uri)
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize("server", ["postgresql", "clickhouse"], indirect=True)
def test_password_is_never_shown(server, db):
    password = urllib.parse.urlsplit(server.uri).password
    assert password not in repr(db) + repr(db.upload_df(PEOPLE))
    with pytest.raises(rowjoin.Error, match="cannot connect") as raised:
        rowjoin.connect(server.uri.replace(password, "hunter2"))
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize("server", ["postgresql", "duckdb"], indirect=True)
def test_an_upload_keeps_its_nanoseconds(db):
    frame = pd.DataFrame({"at": pd.to_datetime(["2025-03-31 09:30:00.000000001"])})
    upload = db.upload_df(frame)
    pd.testing.assert_frame_equal(upload.to_pandas(), frame)
    with pytest.warns(UserWarning, match="pass through this machine"):
        joined = upload.merge(upload, on="at").to_pandas()
    assert pd.to_datetime(joined["at_y"]).tolist() == frame["at"].tolist()


def test_an_arrow_stream_is_uploaded(db):
    """A dataset is such a stream, and needs no library. Arrow does not carry pandas 3's `str`."""
    copy = db.upload_df(db.upload_df(PEOPLE))
    pd.testing.assert_frame_equal(copy.to_pandas(), PEOPLE.astype({"name": object}))
