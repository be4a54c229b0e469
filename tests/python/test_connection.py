"""The life of datasets: names, deletion, temporary files, failures, and being interrupted."""

import asyncio
import gc
import signal
import subprocess
import sys
import time

import open_files
import pandas as pd
import pytest
import rowjoin
from dataset_cases import BOTH, Uploads


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    folder = tmp_path / "scratch"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder


@pytest.fixture
def db(scratch):
    with rowjoin.connect() as connection:
        yield connection


@pytest.fixture
def keys_file(tmp_path):
    """Its cross join with itself under ENDLESS outlasts any test, and writes nothing."""
    path = tmp_path / "keys.csv"
    path.write_text("id\n" + "".join(f"{n}\n" for n in range(300_000)))
    return path


ENDLESS = {"how": "cross", "condition": "left.id + right.id < 0"}


def list_files(scratch):
    return list(scratch.glob("*/*"))


def count_open(path):
    return sum(name.startswith(str(path)) for name, _size in open_files.list_all())


def assert_gone(*datasets):
    for dataset in datasets:
        with pytest.raises(rowjoin.DataNotFound, match=dataset.name):
            dataset.head()


def test_names(db):
    d = Uploads(db)
    first = d.people.merge(d.scores, on="id")
    db.upload_df(pd.DataFrame({"a": [1]}), filename="people__op_3")
    later = [first.concat([first]), d.people.join(d.scores)]
    assert [each.name for each in (first, *later)] == [
        "people__op_1",
        "people__op_1__op_2",
        "people__op_4",
    ]
    assert db.set_active("people__op_1").head() == first.head()
    assert db.upload_df(pd.DataFrame({"a": [1]}), filename="people.csv").name == "people_2"
    assert d.people.columns == ["id", "name", "val"]
    with pytest.raises(rowjoin.DataNotFound, match="no dataset 'score'. Did you mean 'scores'"):
        db.set_active("score")


def test_delete_table_drops_what_was_derived(db, scratch):
    d = Uploads(db)
    child = d.people.merge(d.scores, on="id")
    grandchild, unrelated = d.pets.concat([child]), d.people.concat([d.pets])
    db.delete_table("scores")
    db.upload_df(pd.DataFrame({"a": [1]}), filename="scores")
    assert_gone(d.scores, child, grandchild)
    assert len(unrelated.head(9)) == 6
    assert len(list_files(scratch)) == 4
    assert (
        repr(child)
        == f"Dataset {child.name} cannot be read: The dataset {child.name!r} was deleted."
    )


def test_a_file_that_was_only_read_stays(db, keys_file):
    keys = db.read(keys_file)
    result = keys.merge(keys, on="id", limit=1)
    db.delete_table(keys)
    assert_gone(keys, result)
    assert db.read(keys_file).head(1) == [{"id": "0"}]


def test_clear_cache(db, keys_file, scratch):
    keys, people = db.read(keys_file), Uploads(db).people
    result = people.merge(keys, on="id")
    db.clear_cache()
    assert_gone(result)
    assert len(list_files(scratch)) == 1
    assert len(people.merge(keys, on="id").head()) == 3


def test_without_deep_cache(scratch):
    with rowjoin.connect(deep_cache=False) as db:
        d = Uploads(db)
        result = d.people.merge(d.scores, on="id")
        assert len(list_files(scratch)) == 2
        for use in (list, lambda r: r.columns, d.people.join, lambda r: db.set_active(r.name)):
            with pytest.raises(rowjoin.DataNotFound, match="people__op_1"):
                use(result)


def test_errors_can_be_returned(scratch):
    def failure(message):
        return {"is_error": True, "error_message": message}

    with rowjoin.connect(errors="return") as db:
        d = Uploads(db)
        assert d.people.merge(d.scores, how="up") == failure("Unsupported join type: up")
        assert asyncio.run(d.people.aconcat([])) == failure("Need at least 2 tables to concat")
        assert d.people.join(d.people.join(d.pets)) == failure("No common columns for join")
        assert db.read("/nonexistent.csv")["is_error"] is True
    assert d.people.join(d.scores) == failure("backend and data_id required")


def test_a_closed_connection(db, scratch):
    d = Uploads(db)
    people = d.people
    assert [each.stat().st_mode & 0o777 for each in scratch.iterdir()] == [0o700]
    db.close()
    assert list(scratch.iterdir()) == []
    for use in (lambda: people.merge(people, on="id"), people.head, lambda: d.scores):
        with pytest.raises(rowjoin.Error, match="^backend and data_id required$"):
            use()


def test_sides_from_two_connections(db):
    with rowjoin.connect() as other:
        result = Uploads(db).people.merge(Uploads(other).scores, on="id")
    assert [tuple(row.values()) for row in result] == BOTH


def test_a_dataset_keeps_its_connection_alive(scratch):
    people = Uploads(rowjoin.connect()).people
    gc.collect()
    assert len(people.head()) == 3
    del people
    gc.collect()
    assert list(scratch.iterdir()) == []


def test_an_abandoned_iteration_stops(db, keys_file):
    rows = iter(db.read(keys_file))
    assert count_open(keys_file) == 0
    assert next(rows) == {"id": "0"}
    assert count_open(keys_file) == 1
    del rows
    assert count_open(keys_file) == 0


def test_async_twins(db):
    async def main():
        d = Uploads(db)
        keys = await db.aupload_df(pd.DataFrame({"id": [2]}), filename="keys")
        return await asyncio.gather(
            keys.amerge(d.people, on="id"), keys.ajoin(d.people), keys.aconcat([keys])
        )

    results = asyncio.run(main())
    assert {each.name for each in results} == {f"keys__op_{n}" for n in (1, 2, 3)}
    assert [each.head() for each in results] == [
        [{"id_x": 2, "id_y": 2, "name": "Bo", "val": 20}],
        [{"id": 2, "id_right": 2, "name": "Bo", "val": 20}],
        [{"id": 2}, {"id": 2}],
    ]


async def start_endless(db, keys_file):
    keys = db.read(keys_file)
    running = asyncio.create_task(keys.amerge(keys, **ENDLESS))
    while count_open(keys_file) == 0:
        await asyncio.sleep(0.001)
    return running


def test_cancelling_leaves_nothing(db, keys_file, scratch):
    async def main():
        running = await start_endless(db, keys_file)
        running.cancel()
        with pytest.raises(asyncio.CancelledError):
            await running

    asyncio.run(main())
    assert (count_open(keys_file), list_files(scratch)) == (0, [])


def test_cancelling_drops_a_result_that_was_just_made(db, scratch):
    async def main():
        people = Uploads(db).people
        running = asyncio.create_task(people.ajoin(people))
        await asyncio.sleep(0)
        while len(list_files(scratch)) < 2:
            time.sleep(0.001)  # holds up the loop, which so cannot deliver the result
        running.cancel()
        with pytest.raises(asyncio.CancelledError):
            await running

    asyncio.run(main())
    assert len(list_files(scratch)) == 1


def test_closing_stops_an_operation(db, keys_file, scratch):
    async def main():
        running = await start_endless(db, keys_file)
        db.close()
        with pytest.raises(rowjoin.Error, match="cancelled"):
            await running

    asyncio.run(main())
    assert list(scratch.iterdir()) == []


def start_script(script, *arguments):
    return subprocess.Popen(
        [sys.executable, "-c", f"import rowjoin, sys\n{script}", *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill"])
def test_a_signal_ends_an_operation(keys_file, scratch, number):
    script = f"keys = rowjoin.connect().read(sys.argv[1]); keys.merge(keys, **{ENDLESS})"
    with start_script(script, keys_file) as process:
        while not list(scratch.glob("rowjoin-datasets-*")) and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(number)
        assert process.wait() == -number
    if number == signal.SIGKILL:  # the next connection that needs a folder clears up
        with rowjoin.connect() as first, rowjoin.connect() as second:
            people = Uploads(first).people
            assert len(Uploads(second).scores.join(people).head()) == 3
    assert list(scratch.iterdir()) == []


def test_ctrl_c_that_another_thread_receives(keys_file, scratch):
    script = f"""
import signal, threading
keys = rowjoin.connect().read(sys.argv[1])
threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
keys.merge(keys, **{ENDLESS})
"""
    with start_script(script, keys_file) as process:
        try:
            assert process.wait(60) == -signal.SIGINT
        finally:
            process.kill()


def test_exit_without_pandas_and_with_an_open_iteration(keys_file, scratch):
    script = """
import os, warnings
warnings.filterwarnings("ignore", ".* is multi-threaded")  # Python 3.12 says so at any fork
sys.modules["pandas"] = sys.modules["numpy"] = None
keys = rowjoin.connect(errors="return").read(sys.argv[1])
result = keys.merge(keys, on="id")
if os.fork() == 0:
    sys.exit()
os.wait()
rows = iter(result)
print(next(rows), result.to_pandas()["error_message"].splitlines()[0])
"""
    output = start_script(script, keys_file).communicate()
    assert output == ("{'id_x': '0', 'id_y': '0'} to_pandas() needs pandas.\n", "")
    assert list(scratch.iterdir()) == []
