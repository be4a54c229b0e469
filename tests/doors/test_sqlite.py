"""SQLite: values of any class, affinity, loads, locks, and what is left on disk."""

import json
import os
import shlex
import signal
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import databases
import pytest
import rowjoin

VALUES = [
    (None, None),
    (-(2**63), -(2**63)),
    (1.0, 1.0),
    (0.1 + 0.2, 0.30000000000000004),
    (5e-324, 5e-324),
    (float("-inf"), "-Infinity"),
    ("Infinity", "Infinity"),
    ("007", "007"),
    ("", ""),
    ('a\0"é\n', 'a\0"é\n'),
    (b"", "\\x"),
    (b"\0\xff", "\\x00ff"),
    ("\\x00", "\\x00"),
]
DECLARED = ["", "INTEGER", "REAL", "TEXT", "BLOB", "DECIMAL(10,2)", "DATE", "BOOLEAN"]
COUNT = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n{}) "


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module", autouse=True)
def locked_out(tmp_path_factory):
    """A run that waits for a lock, while the other tests go on."""
    path = tmp_path_factory.mktemp("locked") / "a.db"
    with closing(sqlite3.connect(path)) as db:
        db.executescript("CREATE TABLE t (k); BEGIN EXCLUSIVE")
        with start("select sqlite:a.db#t", cwd=path.parent) as process:
            yield process
            process.kill()


def change(script, path="a.db"):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)


def ask(sql, path="a.db"):
    with closing(sqlite3.connect(path)) as db:
        return db.execute(sql).fetchall()


def start(line, **options):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen(["rowjoin", *shlex.split(line)], text=True, **pipes, **options)


def run(line, given=""):
    process = start(line)
    out, messages = process.communicate(given)
    assert process.returncode == 0, messages
    return out, messages


def list_files():
    return {path: path.read_bytes() for path in Path().iterdir()}


def fail(line, given=""):
    """The message of a run that has to leave every file as it was."""
    before, process = list_files(), start(line)
    messages = process.communicate(given)[1]
    assert process.returncode in (1, 2), messages
    assert list_files() == before
    return messages


def load(text, table, **options):
    Path("in.csv").write_text(text)
    with rowjoin.connect() as files:
        return files.read("in.csv").write(f"sqlite:a.db#{table}", **options)


def test_any_cell_comes_out_as_it_is():
    columns = ", ".join(f"c{i} {name}" for i, name in enumerate(DECLARED))
    with closing(sqlite3.connect("a.db")) as db, db:
        db.execute(f"CREATE TABLE t ({columns})")
        marks = ", ".join(["?1"] * len(DECLARED))
        db.executemany(f"INSERT INTO t VALUES ({marks})", [(value,) for value, _ in VALUES])
        db.execute("CREATE VIEW v AS SELECT c1 FROM t UNION ALL SELECT '007'")
    lines = run("select sqlite:a.db#t --format jsonl")[0].splitlines()
    assert repr([json.loads(line)["c0"] for line in lines]) == repr([text for _, text in VALUES])

    with rowjoin.connect("sqlite:a.db") as db:
        db.table("t").write("sqlite:b.db#t")
        db.table("v").write("sqlite:b.db#v")
        db.table("t").write("t.csv")
        for name in ("t.parquet", "t.xlsx"):
            db.table("t").write(name)
        db.read("t.parquet").write("back.csv")
    for sql in ("SELECT * FROM t", "SELECT * FROM v", "PRAGMA table_info(t)"):
        assert repr(ask(sql, "b.db")) == repr(ask(sql))
    assert Path("back.csv").read_bytes() == Path("t.csv").read_bytes()


def test_types_follow_the_values():
    change(
        "PRAGMA encoding = 'UTF-16';"
        "CREATE TABLE t (a TEXT, b, c NUMERIC, d INT, e INT, f REAL, g);"
        "INSERT INTO t VALUES ('é', 1, 1, NULL, 'x', 2, x'ff'),"
        "(1, NULL, 1.5, NULL, 1, 9e999, NULL)"
    )
    lines = [line.split() for line in run("show sqlite:a.db#t")[0].splitlines()]
    assert ["text", "integer", "float", "integer", "untyped", "float", "binary"] in lines
    assert (
        run("select sqlite:a.db#t")[0] == "a,b,c,d,e,f,g\né,1,1,,x,2.0,\\xff\n1,,1.5,,1,Infinity,\n"
    )
    change("CREATE TABLE t (a TEXT); INSERT INTO t VALUES (CAST(x'e9' AS TEXT))", "b.db")
    assert 'row 1, the value of "a" is text that is not UTF-8' in fail("select sqlite:b.db#t")


def test_a_query_runs_once_and_a_view_has_to_keep_its_types():
    columns = ", ".join(f"iif(random() > 0, 7, '007') AS c{i}" for i in range(100))
    change(f"CREATE TABLE t AS SELECT 1 AS k; CREATE VIEW v AS SELECT 1 AS k, {columns}")
    run("sqlite:a.db sqlite:a.db#t --on k --left-query 'SELECT * FROM v' -o sqlite:b.db#t")
    declared = [column[2] for column in ask("PRAGMA table_info(t)", "b.db")[1:]]
    expected = [{"INTEGER": 7, "TEXT": "007"}[name] for name in declared]
    assert ask("SELECT * FROM t", "b.db") == [(1, *expected)]
    assert "another type than in the first pass" in fail("select sqlite:a.db#v")


def test_new_tables_keep_every_value():
    Path("in.csv").write_text("t,i,f,d,b,x\n007,7,1.5,1.10,true,\\x00\nx,,,,,\n")
    types = "i:integer,f:float,d:decimal,b:boolean,x:binary"
    run(f"""select in.csv --column-types {types} -o 'sqlite:a.db#`A "b".c`'""")
    assert ask('SELECT * FROM "a ""B"".C"') == [
        ("007", 7, 1.5, "1.10", 1, b"\0"),
        ("x", None, None, None, None, b""),
    ]


def test_affinity_changes_nothing_in_silence():
    change("CREATE TABLE t (i INTEGER, r REAL, n NUMERIC, d DATE, u); INSERT INTO t (u) VALUES (1)")
    append = "select - -o sqlite:a.db#t --if-exists append"
    assert run(append, "i,r,n,d,u\n-7,0.5,x,2025-01-31,2\n,,,,02\n")[1] == ""
    assert ask("SELECT * FROM t")[1:] == [(-7, 0.5, "x", "2025-01-31", 2), (None,) * 4 + ("02",)]
    warnings = run(append, "i,r\n007,1.10\n008,2.20\n")[1]
    assert '"007" is stored as 7.' in warnings
    assert '"1.10" is stored as 1.1.' in warnings
    assert warnings.count("warning") == 2
    for column, value in [
        ("i", "12345678901234567890"),
        ("n", " 9223372036854775808"),
        ("r", "9007199254740993"),
        ("n", "0.1234567890123456789"),
        ("d", "1e999"),
    ]:
        with pytest.raises(rowjoin.Error, match=f'change a value of "{column}": "{value}"'):
            load(f"{column}\n{value}\n", "t", if_exists="append")
    assert "would round" in fail(f"{append} --column-types n:decimal", "n\n0.12345678901234567\n")
    assert ask("SELECT count(*) FROM t") == [(5,)]


@pytest.mark.parametrize("key", ["INTEGER PRIMARY KEY", "INT UNIQUE", "INT", ""])
def test_upsert(key):
    change(
        f"CREATE TABLE t (k {key}, a TEXT, n REAL, z DEFAULT 9); INSERT INTO t VALUES (1,'x',1,0)"
    )
    options = {"if_exists": "upsert"} | ({} if "KEY" in key else {"output_key": "k"})
    assert load("K,a,n\n2,p,\n1,,5\n2,,6\n", "T", **options) == {"updated": 1, "added": 1}
    assert ask("SELECT * FROM t") == [(1, "x", 5, 0), (2, "p", 6, 9)]
    load("k,a,n\n1,,\n", "t", blanks="clear", **options)
    assert ask("SELECT * FROM t")[0] == (1, "", None, 0)
    with pytest.raises(rowjoin.Error, match="has a blank in its key"):
        load("k,a\n,q\n", "t", **options)


@pytest.mark.parametrize("key", ["", "PRIMARY KEY"])
def test_upsert_compares_keys_in_their_collation(key):
    change(f"CREATE TABLE t (k TEXT {key} COLLATE NOCASE, v); INSERT INTO t VALUES ('Ada', 0)")
    counts = load("k,v\nada,a\nbo,b\nADA,c\nBO,d\n", "t", if_exists="upsert", output_key="k")
    assert counts == {"updated": 1, "added": 1}
    assert ask("SELECT * FROM t") == [("Ada", "c"), ("bo", "d")]


def test_upsert_creates_a_table_and_refuses_repeats():
    load("k,a\n1,x\n2,y\n1,z\n", "t", if_exists="upsert", output_key="k")
    assert ask("SELECT * FROM t") == [("1", "z"), ("2", "y")]
    load("k,a\n1,x\n", "t", if_exists="append")
    with pytest.raises(rowjoin.Error, match='several rows with the key "1"'):
        load("k,a\n1,x\n", "t", if_exists="upsert", output_key="k")


def test_what_belongs_to_a_table_stays_and_drops_no_row():
    change(
        'CREATE TABLE plain (k INT, "default"); CREATE VIEW v AS SELECT k FROM plain;'
        "CREATE TABLE kept (k INT UNIQUE ON CONFLICT REPLACE); INSERT INTO kept VALUES (9);"
        "CREATE TRIGGER skip BEFORE INSERT ON kept WHEN new.k = 0 BEGIN SELECT RAISE(IGNORE); END;"
        "CREATE TABLE child (k); INSERT INTO child VALUES (9);"
        "CREATE TRIGGER stay BEFORE DELETE ON child BEGIN SELECT RAISE(IGNORE); END;"
        "CREATE TABLE other (k REFERENCES kept (k) ON DELETE CASCADE); INSERT INTO other VALUES (9)"
    )
    load("k,new\n1,x\n", "plain", if_exists="replace")
    load("k\n1\n", "kept", if_exists="replace")
    for text, table, mode, message in [
        ("k\n1\n", "kept", "fail", "exists"),
        ("k\n1\n", "kept", "append", "UNIQUE constraint failed"),
        ("k\n0\n2\n", "kept", "replace", "took only 1 of 2 rows"),
        ("k,new\n1,x\n", "kept", "replace", "belongs to it: triggers, constraints"),
        ("k\n1\n", "child", "replace", "keeps old rows"),
        ("k\n1\n", "v", "replace", "is a view"),
        ("k\n1\n", "a.b", "fail", "no schemas"),
    ]:
        with pytest.raises(rowjoin.Error, match=message):
            load(text, table, if_exists=mode)
    assert ask("SELECT * FROM v, kept, plain, other") == [(1, 1, 1, "x", 9)]


@pytest.mark.parametrize("journal", ["delete", "wal"])
def test_one_file_as_inputs_and_outputs(journal):
    change(
        f"PRAGMA journal_mode = {journal}; CREATE TABLE r (k INT CHECK (k > 0));"
        f"CREATE TABLE l AS {COUNT.format(' LIMIT 30000')} SELECT i AS k, hex(zeroblob(40)) FROM n;"
        "INSERT INTO r VALUES (10), (9), (40000); INSERT INTO l (k) VALUES (-1)"
    )
    join = "sqlite:a.db#l sqlite:./a.db#r --on k"
    before = list_files()
    assert run(f"{join} --sorted --select k")[0] == "k\n10\n9\n"
    assert run(f"{join} --sorted --key-type number --select k --limit 1")[0] == "k\n9\n"
    assert list_files() == before
    outputs = (
        "--left-rename 'hex(zeroblob(40)):h' --if-exists replace --unmatched-right sqlite:a.db#l"
    )
    assert "CHECK constraint" in fail(f"{join} --how left --select k -o sqlite:a.db#r {outputs}")
    assert "two outputs go to" in fail(f"{join} -o sqlite:./a.db#L {outputs}")
    run("select sqlite:a.db#l --limit 2 -o sqlite:a.db#l --if-exists append")
    run(f"{join} -o sqlite:a.db#both {outputs}")
    assert ask("SELECT k FROM both UNION ALL SELECT k FROM l") == [(9,), (10,), (40000,)]
    assert os.listdir() == ["a.db"]


def test_a_failed_or_interrupted_run_leaves_no_file():
    Path("in.csv").write_text("k,K\n1,2\n")
    assert "duplicate column" in fail("select in.csv -o sqlite:a.db#t")
    Path("in.csv").write_text("k\n1\n")
    outputs = "-o sqlite:a.db#t --unmatched-left out.csv --unmatched-right sqlite:a.db#sqlite_x"
    assert "reserved" in fail(f"in.csv in.csv --on k {outputs}")
    process = start("select - -o sqlite:a.db#t")
    process.stdin.write("k\n" + "some text\n" * 100_000)  # more than a pipe holds
    process.stdin.flush()
    process.send_signal(signal.SIGINT)
    process.communicate()
    assert (process.returncode, os.listdir()) == (-signal.SIGINT, ["in.csv"])


def test_queries_only_read():
    change('CREATE TABLE t (k); INSERT INTO t VALUES (1), (2); CREATE TABLE "vacuum" (k)')
    join = "sqlite:a.db sqlite:a.db#t --on k --left-query"
    assert run(f"{join} 'SELECT k, -k AS m FROM t ORDER BY m; '")[0] == "k,m\n2,-2\n1,-1\n"
    late = COUNT.format(" LIMIT 100001") + "SELECT i > 1e5 AS k, iif(i > 1e5, '007', i) v FROM n"
    run(f'{join} "{late}" -o late.parquet')
    assert run("select late.parquet")[0] == "k,v\n1,007\n"
    for query in (
        "DELETE FROM t RETURNING k",
        "ATTACH 'b.db' AS b",
        "VACUUM INTO 'b.db'",
        "VACUUM",
        "SELECT 1); DROP TABLE t; SELECT (1",
    ):
        assert "one SELECT" in fail(f'{join} "{query}"')


def test_a_log_is_read_and_left():
    with closing(sqlite3.connect("a.db")) as db:
        db.executescript("PRAGMA journal_mode = wal; CREATE TABLE t AS SELECT 1 AS k")
        for name in ("db", "db-wal"):  # as a writer that was killed leaves them
            Path(f"b.{name}").write_bytes(Path(f"a.{name}").read_bytes())
    before = list_files()
    assert run("select sqlite:b.db#t")[0] == "k\n1\n"
    assert before.items() <= list_files().items()
    os.chmod(".", 0o555)
    try:
        assert run("select sqlite:a.db#t")[0] == "k\n1\n"
    finally:
        os.chmod(".", 0o755)


def test_writers_wait_for_each_other():
    Path("in.csv").write_text("k\n1\n")
    change("CREATE TABLE t (k)")
    processes = [start("select in.csv -o sqlite:a.db#t --if-exists append") for _ in range(4)]
    assert [each.communicate()[1] for each in processes] == [""] * 4
    assert ask("SELECT count(*) FROM t") == [(4,)]


def test_tables_are_listed_and_a_bare_file_is_told_its_uri():
    change('CREATE TABLE "a.b" (k INTEGER PRIMARY KEY AUTOINCREMENT); CREATE VIEW v AS SELECT 1')
    listed = ["sqlite:a.db#`a.b`", "sqlite:a.db#v  (view)", "To see a table, give its URI."]
    for name in ("a.db", "sqlite:a.db"):
        assert run(f"show {name}")[0].splitlines() == listed
    Path("in.csv").write_text("k\n" + "1\n" * 100)
    Path("d.db").write_bytes(b"checksumDUCK@" + bytes(100))
    for line, message in [
        ("select a.db#v", "'sqlite:a.db#table'"),
        ("select d.db", "'duckdb:d.db#table'"),
        ("select in.csv -o new.sqlite#t", "'sqlite:new.sqlite#t'"),
        ("select in.csv -o new.duckdb", "'duckdb:new.duckdb#table'"),
        ("select sqlite:a.db#v -o a.db --format csv", "'sqlite:a.db#table'"),
        ("select sqlite:a.db", "rowjoin show"),
        ("select sqlite:a.db#nothing", "no such table"),
        ("select sqlite:none.db#t", "no such file"),
        ("select in.csv -o sqlite:in.csv#t", "not a database"),
        ("select in.csv -o sqlite::memory:#t", "names no file"),
        ("select in.csv -o sqlite:none/a.db#t", "cannot write"),
    ]:
        assert message in fail(line)


def test_datasets_stay_out_of_the_file():
    change("CREATE TABLE t (k, v); INSERT INTO t VALUES (1, x'ff'), (2, x'')")
    before = list_files()
    with rowjoin.connect("sqlite:a.db") as db:
        joined = db.table("t").merge(db.table("t", rename={"v": "w"}), on="k")
        assert [(row["v"], row["w"]) for row in joined] == [(b"\xff", b"\xff"), (b"", b"")]
        with pytest.raises(rowjoin.DataNotFound, match="no such table"):
            db.table("nothing")
        with pytest.raises(rowjoin.Error, match=r"connect\('sqlite:a.db'\).table\('t'\)"):
            db.read("sqlite:a.db#t")
    with pytest.raises(rowjoin.Error, match="cannot live in SQLite"):
        rowjoin.connect("sqlite:a.db", schema="mine")
    assert list_files() == before


def test_launch_lines():
    change("CREATE TABLE t (k); INSERT INTO t VALUES (3), (10), (2)")

    def launch(line):
        words = ["gst-launch-1.0", "-q", *line.split()]
        return subprocess.run(words, capture_output=True, text=True, check=False).stderr

    launch("sqlsrc uri=sqlite:a.db table=t order-by=k limit=2 ! sqlsink uri=sqlite:a.db table=u")
    assert ask("SELECT * FROM u") == [(10,), (2,)]
    assert "in the pipeline" in launch("sqljoin uri=sqlite:a.db left=t right=u on=k table=j")
    assert "cannot keep datasets" in launch("sqlregistry uri=sqlite:a.db schema=s ! fakesink")


def test_into_duckdb_whose_tables_are_listed_too():
    databases.get_variable("ROWJOIN_DUCKDB_LIBRARY")
    uri = "duckdb:b.duckdb"
    change("CREATE TABLE t (k INT, v REAL); INSERT INTO t VALUES (1, 9e999), ('007x', 2)")
    run(f"select sqlite:a.db#t -o {uri}#t")
    assert run(f"select {uri}#t")[0] == "k,v\n1,Infinity\n007x,2\n"
    assert f"{uri}#t" in run(f"show {uri.removeprefix('duckdb:')}")[0].splitlines()


def test_a_lock_is_not_waited_for_for_ever(locked_out):
    assert "database is locked" in locked_out.communicate()[1]
