"""Runs within the limits that a process is given, and on any number of threads."""

import os
import random
import resource
import subprocess
import sys
import zlib
from pathlib import Path

import pytest

MIB = 1 << 20
THREADS = (1, 2, 3, 8)
SORT = ["rowjoin", "sort", "--on=id", "--quiet"]
LAUNCH = "gst-launch-1.0 -q rowfilesrc location=narrow.csv ! {} ! rowfilesink location=out.csv"


def run(words, **limits):
    def restrict():
        for name, value in limits.items():
            resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (value, value))

    return subprocess.run(words, capture_output=True, preexec_fn=restrict, timeout=60)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TMPDIR", str(tmp_path))


@pytest.fixture
def narrow():
    """Writes narrow.csv, and gives its bytes in stable order."""
    dice = random.Random(1)
    lines = [b"%04d,%d\n" % (dice.getrandbits(13), i) for i in range(150_000)]
    Path("narrow.csv").write_bytes(b"id,n\n" + b"".join(lines))
    return b"id,n\n" + b"".join(sorted(lines, key=lambda line: line[:4]))


def write_wide(n_rows, width):
    with Path("wide.csv").open("wb") as file:
        file.write(b"id,text\n")
        file.writelines(b"%06d,%s\n" % (n_rows - i, b"x" * width) for i in range(n_rows))


@pytest.mark.parametrize("threads", THREADS)
def test_a_spill_is_stable_small_and_takes_few_descriptors(narrow, threads):
    words = [*SORT, "narrow.csv", "--memory-limit=2M", f"--threads={threads}"]
    done = run(words, NOFILE=24, FSIZE=2 * len(narrow))
    assert (done.returncode, done.stderr) == (0, b"")
    assert done.stdout == narrow


def test_gzip_is_one_member_and_the_same_on_any_threads(narrow):
    files = set()
    for threads in THREADS:
        assert run([*SORT, "narrow.csv", f"--threads={threads}", "-o", "o.csv.gz"]).returncode == 0
        files.add(Path("o.csv.gz").read_bytes())
    (only,) = files
    member = zlib.decompressobj(wbits=31)
    assert member.decompress(only) == narrow
    assert member.eof
    assert member.unused_data == b""


@pytest.mark.parametrize("memory", ["1G", "1M"])
def test_a_limit_on_file_size_is_named(narrow, memory):
    for words in (
        [*SORT, "narrow.csv", f"--memory-limit={memory}", "-o", "out.csv"],
        LAUNCH.format(f"rowsort on=id memory-limit={memory}").split(),
    ):
        done = run(words, FSIZE=MIB)
        assert done.returncode > 0
        assert b"ulimit -f" in done.stderr
        assert not Path("out.csv").exists()


def test_a_small_address_space_spills():
    write_wide(150_000, 2000)
    Path("keys.csv").write_text("id\n000007\n")
    script = (
        "import rowjoin\nwith rowjoin.connect() as db:\n"
        " db.read('keys.csv').merge(db.read('wide.csv'), on='id').write('/dev/stdout')"
    )
    for words, keys in (
        (["rowjoin", "keys.csv", "wide.csv", "--on=id", "--threads=8"], b"000007,"),
        ([sys.executable, "-c", script], b"000007,000007,"),
    ):
        done = run(words, AS=300_000 << 10)
        assert done.returncode == 0, done.stderr
        assert done.stdout.split(b"\n")[1:] == [keys + b"x" * 2000, b""]


def test_too_little_address_space_is_refused(narrow):
    done = run([*SORT, "narrow.csv"], AS=32 * MIB)
    assert done.returncode == 1
    assert b"ulimit -v" in done.stderr


def test_a_thread_that_cannot_start_is_an_error(narrow):
    """Each thread asks for a stack as large as the limit on the main one."""
    done = run([*SORT, "narrow.csv"], AS=500 * MIB, STACK=1024 * MIB)
    assert done.returncode == 1
    assert b"Cannot start a thread" in done.stderr


def test_long_rows_stay_near_the_limit():
    write_wide(30, 4_000_000)
    words = [*SORT, "wide.csv", "--memory-limit=32M", "--threads=2", "-o", "out.csv"]
    # A child of this process would count the memory of pytest as its own.
    script = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    done = run([sys.executable, "-c", script, *words])
    assert done.returncode == 0, done.stderr
    assert int(done.stdout) << 10 < 96 * MIB
    with Path("out.csv").open("rb") as file:
        rows = [(line[:6], len(line)) for line in file][1:]
    assert rows == [(b"%06d" % i, 4_000_008) for i in range(1, 31)]


def write_rows_with_late_fault():
    rows = [f"{n},{'€' if n == 20_000 else 'e'}{'x' * 40}\n" for n in range(32_000)]
    Path("late.csv").write_text("".join(["id,text\n", *rows, "1,2,3\n"]))
    Path("ids.csv").write_text("id\n0\n")


LATE_JOIN = ["rowjoin", "late.csv", "ids.csv", "--on=id", "--how=left"]


@pytest.mark.parametrize("threads", "1238")
def test_an_output_fault_comes_before_one_read_ahead(threads):
    write_rows_with_late_fault()
    words = [*LATE_JOIN, "--output-encoding=latin1", "--threads", threads]
    done = subprocess.run(words, capture_output=True, timeout=60)
    assert (done.returncode, b"has no character" in done.stderr) == (1, True)


@pytest.mark.parametrize("program", ["gzip", "zstd"])
def test_compressed_rows_before_a_fault_do_not_look_whole(program):
    write_rows_with_late_fault()
    words = [*LATE_JOIN, "--compression", program, "--threads=8"]
    packed = subprocess.run(words, capture_output=True, timeout=60).stdout
    done = subprocess.run([program, "-dc"], input=packed, capture_output=True, timeout=60)
    assert done.returncode != 0
    assert done.stdout.count(b"\n") > 28_000


def test_a_file_s_rows_do_not_wait_for_a_pipe_after_it():
    Path("first.csv").write_text("id\n" + "1234567890\n" * 90_000)
    line = (
        "timeout 60 gst-launch-1.0 -q concat name=c ! csvenc ! fdsink"
        " rowfilesrc location=first.csv ! c. rowfilesrc location=- ! c."
    )
    pipe = subprocess.PIPE
    environment = {**os.environ, "GST_ROW_THREADS": "8"}
    with subprocess.Popen(line.split(), stdin=pipe, stdout=pipe, env=environment) as process:
        assert all(process.stdout.readline() for _ in range(90_001))
        process.communicate(b"id\n1\n")
    assert process.returncode == 0
