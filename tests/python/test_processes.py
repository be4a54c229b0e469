"""Forks and Ctrl-C hang nothing. Each case is a program of its own, with a time-out."""

import os
import subprocess
import sys
import textwrap

START = """
import multiprocessing, os, sys, warnings, rowjoin
warnings.filterwarnings("ignore", ".* is multi-threaded")  # Python 3.12 says so at any fork
db = rowjoin.connect(temp_dir=".")
rows = db.read("rows.csv")
"""


def run(folder, program):
    (folder / "rows.csv").write_text("k\n" + "".join(f"{n}\n" for n in range(50_000)))
    done = subprocess.run(
        [sys.executable, "-c", START + textwrap.dedent(program)],
        cwd=folder,
        env={**os.environ, "GST_ROW_THREADS": "8"},
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_forked_workers_merge_after_their_parent(tmp_path):
    program = """
        def count(limit):
            result = rows.merge(rows, on="k", limit=limit)
            barrier.wait()  # so that both results exist at once
            return len(list(result))

        rows.merge(rows, on="k")
        barrier = multiprocessing.Barrier(2)
        with multiprocessing.get_context("fork").Pool(2) as pool:
            print(pool.map(count, [3, 5], chunksize=1))
    """
    assert run(tmp_path, program) == "[3, 5]\n"


def test_a_child_reads_rows_just_after_its_parent(tmp_path):
    program = """
        import signal
        with open("rows.csv", "a") as file:  # enough for the pool to take part
            file.writelines(f"{n:0100}\\n" for n in range(10_000))
        for _ in range(5):
            result = rows.merge(rows, on="k", key_type="text")
            if os.fork() == 0:
                signal.alarm(30)
                os._exit(len(list(rows)) != 60_000 or len(list(result)) != 60_000)
            assert os.wait()[1] == 0
    """
    run(tmp_path, program)


def test_a_fork_waits_for_the_thread_of_a_finished_call(tmp_path):
    program = """
        import threading, time
        local, ended = threading.local(), []

        class Ending:
            def __del__(self):
                time.sleep(0.2)
                ended.append(True)

        class Frame:
            def __arrow_c_stream__(self, requested_schema=None):
                local.ending = Ending()
                return rows.__arrow_c_stream__()

        db.upload_df(Frame())
        if os.fork() == 0:
            os._exit(not ended)
        assert os.wait()[1] == 0
    """
    run(tmp_path, program)


def test_ctrl_c_ends_a_wait_for_rows(tmp_path):
    program = """
        import signal
        iterator = iter(rows)
        os.remove("rows.csv")
        os.mkfifo("rows.csv")
        writer = os.open("rows.csv", os.O_RDWR)
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        try:
            signal.setitimer(signal.ITIMER_REAL, 0.2)
            next(iterator)
        except KeyboardInterrupt:
            print("interrupted")
    """
    assert run(tmp_path, program) == "interrupted\n"


def test_a_child_leaves_its_parents_iterator_alone(tmp_path):
    program = """
        iterator = iter(rows)
        next(iterator)
        for goes_on in (False, True):
            if os.fork() == 0:
                try:
                    goes_on and list(iterator)
                except rowjoin.Error as failure:
                    print("spawn" in str(failure))
                sys.exit()
            assert os.wait()[1] == 0
        print(len(list(iterator)))
    """
    assert run(tmp_path, program) == "True\n49999\n"


def test_ctrl_c_at_any_step_of_a_call(tmp_path):
    program = """
        def interrupt(frame, event, argument):
            global steps_left
            if event in ("call", "c_return"):  # where Python looks for signals
                steps_left -= 1
                if steps_left == 0:
                    raise KeyboardInterrupt

        count = 0
        for step in range(1, 120):
            steps_left = step
            try:
                sys.setprofile(interrupt)
                rows.head(1)
                sys.setprofile(None)
            except KeyboardInterrupt:
                count += 1
        print(count > 10, rows.head(1)[0])
    """
    assert run(tmp_path, program) == "True {'k': '0'}\n"
