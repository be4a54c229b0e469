"""if-exists=upsert, on the real servers."""

import json
import shlex
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import rowjoin
from databases import on
from doors import run
from terminal import on_terminal

ODD = "no\"te'); --"


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def upsert(place, text, name="changes.csv", **options):
    Path(name).write_text(text)
    with rowjoin.connect() as files:
        return files.read(name).write(place, if_exists="upsert", **options)


def read(server, columns, table="t"):
    cells = ", ".join(f"coalesce(CAST({column} AS text), '-')" for column in columns.split(","))
    return sorted(server.sql(f"SELECT concat_ws('|', {cells}) FROM {server.own}.{table}"))


@on("pgbouncer", "duckdb")
def test_rows_apply_in_order_or_not_at_all(server):
    server.sql(f"""CREATE TABLE {server.own}.t (id int PRIMARY KEY,
        name text NOT NULL DEFAULT 'new', total decimal(6, 2) CHECK (total >= 0),
        place text, wait interval, {server.quote(ODD)} text, photo bytea);
        INSERT INTO {server.own}.t VALUES (1, 'Ada', 1, 'Oslo', '1 day', 'a', NULL),
        (2, 'Bo', 2, 'Rome', '2 days', 'b', NULL), (3, 'Cy', 3, NULL, NULL, 'c', NULL)""")
    place, columns = server.locate(), f"id,name,total,place,wait,{server.quote(ODD)}"

    rows = "1,5,Bern,,\n9,,Kyiv,,x\n01,6,,,'); --\n9,9,,,\n2,,,,\n8,,,,\n"
    header = f"ID,total,place,wait,{server.quote(ODD)}\n"
    assert upsert(place, header + rows) == {"updated": 2, "added": 2}
    kept = ["2|Bo|2.00|Rome|2 days|b", "3|Cy|3.00|-|-|c", "8|new|-||-|", "9|new|9.00|Kyiv|-|x"]
    assert read(server, columns) == ["1|Ada|6.00|Bern|1 day|'); --", *kept]

    upsert(place, "id,total,place,wait,photo\n1,7,Graz,3 days,\\x01\n1,,,,\n", blanks="clear")
    assert read(server, "photo") == ["-"] * 5
    before = read(server, columns)
    assert before == ["1|Ada|-||-|'); --", *kept]

    for text, message in [
        ("id,total\n2,5\n7,1.239\n", "would round, cut or change"),
        ("id,total\n2,5\n7,-1\n", "(?i)check"),
        ("id,total\n2.5,5\n", "2.5"),
        ("id,total\n2,5\n,1\n", 'row 2 .* blank in its key, "id"'),
        ("id,totl\n2,5\n", "totl"),
        ("total\n5\n", 'lack the key column "id"'),
    ]:
        with pytest.raises(rowjoin.Error, match=message):
            upsert(place, text)
    late = '{"id": 3, "total": 4}\n' * 9000 + '{"id": 2, "place": "Riga"}\n'
    with pytest.raises(rowjoin.Error, match="line 9002"):
        upsert(place, late + "{\n", "late.jsonl")
    assert read(server, columns) == before
    assert upsert(place, late, "late.jsonl") == {"updated": 2, "added": 0}
    assert read(server, "id,total,place")[1:3] == ["2|2.00|Riga", "3|4.00|-"]
    assert server.list_tables(server.own) == ["t"]


@on("postgresql", "duckdb")
def test_a_table_without_a_primary_key(server):
    place = server.locate()
    with pytest.raises(rowjoin.Error, match=r"no table .*\n.*output_key"):
        upsert(place, "a,b\n1,2\n")
    made = upsert(place, "a,b,place\nx,1,p\nx,2,q\nx,1,r\nx,1,\n", output_key=["a", "b"])
    assert made == {"updated": 0, "added": 2}
    assert read(server, "a,b,place") == ["x|1|r", "x|2|q"]
    for options, message in [({}, "no primary key"), ({"output_key": "a"}, 'several rows .* "x"')]:
        with pytest.raises(rowjoin.Error, match=message):
            upsert(place, "a,place\nx,s\n", **options)

    def add(name):
        rows = "".join(f"y,{number},{name}\n" for number in range(2000))
        return upsert(place, f"a,b,place\n{rows}", f"{name}.csv", output_key="a,b")["added"]

    with ThreadPoolExecutor() as pool:
        assert sorted(pool.map(add, "klm")) == [0, 0, 2000]
    assert len(read(server, "a")) == 2002


@on("postgresql", "duckdb")
def test_the_command_upserts_a_join_with_the_table_itself(server):
    server.sql(f"""CREATE TABLE {server.own}.t (id int PRIMARY KEY, name text NOT NULL, n int);
        CREATE TABLE {server.own}.a (id int); CREATE TABLE {server.own}.b (id int, n int);
        INSERT INTO {server.own}.t VALUES (1, 'Ada', 0), (2, 'Bo', 0);
        INSERT INTO {server.own}.a VALUES (1); INSERT INTO {server.own}.b VALUES (1, 5)""")
    t, a, b = map(server.locate, "tab")
    flags = ("--on=id", "-o", t, "--if-exists=upsert")

    assert " sqljoin " in run("rowjoin", t, b, *flags, "--explain").stdout
    done = run("rowjoin", t, b, *flags, "--overlap=right-wins")
    assert (done.returncode, done.stderr) == (0, "")
    assert read(server, "id,name,n") == ["1|Ada|5", "2|Bo|0"]

    # A server's join has no order in which to apply these.
    server.sql(f"INSERT INTO {server.own}.b VALUES (1, 6), (1, 7)")
    said = on_terminal(shlex.join(["rowjoin", a, b, *flags]))
    assert "pass through this machine" in said
    assert "updated 1 row of the table, and added 0." in said
    assert read(server, "id,name,n") == ["1|Ada|7", "2|Bo|0"]

    run("rowjoin", t, a, *flags, "--how=left", "--select=id + 1 as id, name", "--report=r.json")
    assert read(server, "id,name,n") == ["1|Ada|7", "2|Ada|0", "3|Bo|-"]
    report = json.loads(Path("r.json").read_text())
    assert (report["table-rows-updated"], report["table-rows-added"]) == (1, 1)


@on("postgresql")
def test_an_update_that_a_trigger_drops_fails(server):
    server.sql(f"""CREATE TABLE {server.own}.t
            (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, n int);
        CREATE FUNCTION {server.own}.f() RETURNS trigger
            AS 'BEGIN RETURN NULL; END' LANGUAGE plpgsql;
        CREATE TRIGGER f BEFORE UPDATE ON {server.own}.t
            FOR EACH ROW EXECUTE FUNCTION {server.own}.f()""")
    upsert(server.locate(), "id,n\n1,1\n")
    with pytest.raises(rowjoin.Error, match="took 0 of the 1 rows"):
        upsert(server.locate(), "id,n\n1,2\n2,2\n")
    assert read(server, "id,n") == ["1|1"]


@on("clickhouse")
def test_what_cannot_upsert_refuses(server):
    with pytest.raises(rowjoin.Error, match="needs a transaction"):
        upsert(server.locate(), "id\n1\n", output_key="id")
    assert server.list_tables(server.own) == []
    with pytest.raises(rowjoin.Error, match="rowjoin apply"):
        upsert("out.csv", "id\n1\n")
    for flags, message in [
        (("-o", "out.csv", "--if-exists=upsert"), "rowjoin apply"),
        (("-o", server.locate(), "--output-key=id"), "Set --if-exists upsert"),
    ]:
        done = run("rowjoin", "select", "changes.csv", *flags)
        assert done.returncode != 0
        assert message in done.stderr
    assert not Path("out.csv").exists()
