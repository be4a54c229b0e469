"""What is fetched of a Parquet file on a web server, going by the server's log."""

import random
import subprocess

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

N_ROWS, N_GROUPS = 120_000, 4


def select(location, *flags):
    done = subprocess.run(["rowjoin", "select", location, *flags], capture_output=True, timeout=120)
    return done.returncode, done.stdout, done.stderr.replace(str(location).encode(), b"INPUT")


@pytest.fixture(scope="module")
def path(web_server):
    """Seven columns, in about 30 pages a chunk."""
    noise = random.Random(1)
    columns = {"id": pa.array(range(N_ROWS))}
    for name in "abcdef":
        numbers = pa.py_buffer(noise.randbytes(8 * N_ROWS))
        columns[name] = pa.Array.from_buffers(pa.int64(), N_ROWS, [None, numbers])
    path = web_server.root / "seven.parquet"
    options = {"row_group_size": N_ROWS // N_GROUPS, "data_page_size": 8192}
    pq.write_table(pa.table(columns), path, use_dictionary=False, **options)
    return path


def measure_chunks(path, columns, groups=range(N_GROUPS)):
    metadata = pq.read_metadata(path)
    return sum(
        metadata.row_group(i).column(k).total_compressed_size for i in groups for k in columns
    )


def fetch(web, path, *flags, prefix=""):
    """Checks the outcome against that of the local file. Returns the bytes of each response."""
    outcome = select(f"{web.url}/{prefix}{path.name}", *flags)
    assert outcome == select(path, *flags)
    assert outcome[0] == 0
    return [request.sent for request in web.take_requests()]


@pytest.mark.parametrize("threads", [1, 3])
def test_two_of_seven_columns(web, path, threads):
    sent = fetch(web, path, "--select=a,d", f"--threads={threads}")
    assert sum(sent) <= 1.2 * measure_chunks(path, [1, 4])
    assert len(sent) == 2 + 2 * N_GROUPS


def test_neighbouring_chunks_share_a_request(web, path):
    assert len(fetch(web, path, "--select=a,b", "--threads=2")) == 2 + N_GROUPS


def test_row_groups_that_a_filter_rules_out(web, path):
    sent = fetch(web, path, "--where=id = 40000")
    assert sum(sent) <= 1.1 * measure_chunks(path, range(7), [1])


def test_the_first_rows_need_only_the_first_row_group(web, path):
    assert len(fetch(web, path, "--select=a,d", "--limit=3")) == 2 + 2


def test_a_server_that_ignores_ranges(web, path):
    assert fetch(web, path, "--select=a", prefix="no-ranges/") == [path.stat().st_size]


def test_a_url_without_a_suffix(web, path):
    url = web.put("download", path.read_bytes())
    assert select(url, "--select=a") == select(path, "--select=a")
    assert len(web.take_requests()) == 2 + N_GROUPS


def test_a_small_file_takes_two_requests(web):
    table = pa.table({"a": [[1, None], [], None] * 30, "b": [{"c": "x", "d": 1.5}] * 90})
    pq.write_table(table, web.root / "small.parquet", row_group_size=7)
    assert len(fetch(web, web.root / "small.parquet")) == 2


def test_a_long_footer_takes_one_request_more(web):
    table = pa.table({f"c{i}": ["x", "y"] * 10 for i in range(200)})
    pq.write_table(table, web.root / "wide.parquet", row_group_size=2)
    assert pq.read_metadata(web.root / "wide.parquet").serialized_size > 100_000
    assert len(fetch(web, web.root / "wide.parquet", "--select=c0", "--where=c0 = 'z'")) == 3


def test_damage_is_reported_as_of_a_local_file(web, path):
    content = bytearray(path.read_bytes())
    start = pq.read_metadata(path).row_group(1).column(1).data_page_offset
    content[start : start + 20] = b"\xff" * 20
    outcome = select(web.put("damaged.parquet", content), "--select=a")
    assert outcome == select(web.root / "damaged.parquet", "--select=a")
    assert b"a page's header cannot be decoded" in outcome[2]
