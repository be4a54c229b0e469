"""Inputs on a web server and in S3."""

import gzip
import io
import os
import signal
import subprocess
import tarfile
import zipfile
from dataclasses import replace
from pathlib import Path

import doors
import pytest
import rowjoin
from doors import Gst
from faulty_server import Answer, FaultyServer

TEXT = b"id,name\n" + b"".join(b"%d,name %d\n" % (i, i) for i in range(300))
ROWS = [(str(i), f"name {i}") for i in range(300)]
WHOLE = Answer(TEXT)
DATED = {"Last-Modified": "Mon, 01 Jan 2024 00:00:00 GMT"}
SECRET = "s3cret"
CURRENT_LIBCURL = Path(__file__).resolve().parents[2] / ".cache/frames/lib/libcurl.so.4"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(place, door=doors.application):
    return door("select", [place], {})


def log_in(web, path):
    return f"http://{web.USER}:{web.PASSWORD}@127.0.0.1:{web.port}/{path}?token={SECRET}"


def pack(**members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in members.items():
            archive.writestr(f"{name}.csv", content)
    return packed.getvalue()


@pytest.mark.parametrize("door", doors.ALL)
def test_every_door_reads_and_hides_the_secrets(door, web, s3):
    web.put("doors/pets.tsv.gz", gzip.compress(b"id\tpet\n7\tcat\n"))
    web.put("doors/bad.csv", b"id,pet\n1,cat,dog\n")
    bucket = s3.put({"people.zip": pack(a=TEXT, b=b"")}, "doors")
    inputs = [log_in(web, "private/doors/pets.tsv.gz"), f"{bucket}/people.zip#a.csv"]
    settings = {"on": "id", "select": "pet,name"}
    assert door("join", inputs, settings) == doors.Outcome([("cat", "name 7")])

    error = read(log_in(web, "private/doors/bad.csv"), door).error
    assert f"{web.url}/private/doors/bad.csv, line 2" in error and SECRET not in error


@pytest.mark.parametrize("door", doors.ALL)
def test_writing_is_refused_before_any_request(door, web):
    Path("a.csv").write_bytes(TEXT)
    error = door("select", ["a.csv"], {"output-location": log_in(web, "a.csv")}).error
    assert "Write to a local file, and then upload it" in error and SECRET not in error
    assert web.take_requests() == []


def test_the_command_prints_no_secret(web, monkeypatch):
    web.put("shown/a.zip", pack(one=TEXT, two=b"id\n1\n"))
    archive = log_in(web, "shown/a.zip")
    one, two, bare = f"{archive}#one.csv", f"{archive}#two.csv", f"{web.url}/shown/a.zip"
    for words in (["show", archive], [one, two, "--on=id", "--explain"]):
        done = doors.run("rowjoin", *words)
        assert done.returncode == 0 and f"{bare}#two.csv" in done.stdout
        assert SECRET not in done.stdout + done.stderr

    monkeypatch.setenv("GST_DEBUG", "7")
    done = doors.run("rowjoin", "concat", one, two, "--source-column=from")
    assert done.returncode == 0 and bare in done.stdout
    assert SECRET not in done.stdout + done.stderr
    monkeypatch.delenv("GST_DEBUG")
    done = doors.run("rowjoin", one, two, "--on=id", "--report=report.json")
    assert done.returncode == 0
    assert SECRET not in done.stderr + Path("report.json").read_text()


def test_properties_read_back_without_secrets(web):
    Gst.init([])
    url = log_in(web, "a.csv")
    for factory, name in (("rowfilesrc", "location"), ("rowfileconcat", "locations")):
        element = Gst.ElementFactory.make(factory)
        element.set_property(name, url)
        assert element.get_property(name) == f"{web.url}/a.csv"


def test_a_list_of_urls(web):
    url = web.put("listed.csv", b"id\n1\n")

    def stack(locations):
        sink = ("rowfilesink", "location=-")
        return doors.run(
            "gst-launch-1.0", "-q", "rowfileconcat", f"locations={locations}", "!", *sink
        )

    assert stack(",".join([f"`{url}?a=1,2`"] + [f"{url}?*"] * 40)).stdout == "id\n" + "1\n" * 41
    said = stack(f"{url}?a=1,{SECRET}").stderr
    assert "Put the URL in backticks" in said and SECRET not in said


def test_a_dataset_follows_its_url(web):
    web.put("live.csv", b"id\n1\n")
    web.put("live.json", b'[{"a": 1}, {"b": 2}]')
    with rowjoin.connect() as db:
        live = db.read(log_in(web, "live.csv"))
        assert live.name == "live" and SECRET not in repr(live) + repr(live._known.identity)
        web.put("live.csv", b"id,more\n2,x\n")
        assert live.columns == ["id", "more"]
        assert db.read(log_in(web, "live.json")).columns == ["a", "b"]


def test_a_local_join_loads_no_libcurl(web, monkeypatch):
    Path("a.csv").write_bytes(TEXT)
    monkeypatch.setenv("LD_DEBUG", "files")
    for right, is_loaded in (("a.csv", False), (web.put("loaded.csv", TEXT), True)):
        done = doors.run("rowjoin", "a.csv", right, "--on=id")
        assert done.returncode == 0 and ("libcurl" in done.stderr) == is_loaded


@pytest.mark.parametrize("prefix", ["", "no-ranges/", "no-etag/", "gzip/", "moved/", "elsewhere/"])
def test_a_real_server(prefix, web):
    web.put("real/a b.csv", TEXT)
    web.put("real/a.zip", pack(a=TEXT))
    web.put("real/empty.jsonl", b"")
    for name, rows in (("empty.jsonl", []), ("a b.csv", ROWS), ("a.zip", ROWS)):
        assert read(f"{web.url}/{prefix}real/{name}?x=*.xlsx").rows == rows
    assert {request.method for request in web.take_requests()} == {"GET"}


def test_tls_is_verified(web, monkeypatch):
    web.put("tls.csv", TEXT)
    assert "SSL_CERT_FILE" in read(f"{web.tls_url}/tls.csv").error
    monkeypatch.setenv("SSL_CERT_FILE", str(web.ca))
    assert read(f"{web.tls_url}/tls.csv").rows == ROWS
    down = Answer(status=302, headers={"Location": f"{web.url}/tls.csv"})
    with FaultyServer(down, certificates=web.ca.parent) as server:
        assert "from HTTPS to HTTP" in read(f"{server.url}/a.csv").error


def test_a_login_stays_with_its_server(web, monkeypatch):
    web.put("stays.csv", TEXT)
    assert read(log_in(web, "moved/private/stays.csv")).rows == ROWS
    assert "answers 401" in read(log_in(web, "elsewhere/private/stays.csv")).error
    assert [bool(each.authorization) for each in web.take_requests()] == [True, True, True, False]

    for name in ("ACCESS_KEY_ID", "SECRET_ACCESS_KEY", "SESSION_TOKEN"):
        monkeypatch.setenv(f"AWS_{name}", SECRET)
    with (
        FaultyServer(WHOLE) as other,
        FaultyServer(Answer(status=307, headers={"Location": f"{other.url}/a"})) as store,
    ):
        monkeypatch.setenv("AWS_ENDPOINT_URL", store.url)
        assert read("s3://lake/a.csv").rows == ROWS
    assert "x-amz-security-token" in store.requests[0][1]["Authorization"]
    assert SECRET not in str(other.requests[0][1])


def cut(answer, size=1000, **changes):
    return replace(answer, cut=size, **changes)


PLAIN = Answer(TEXT, headers={}, has_ranges=False)
GZIPPED = gzip.compress(TEXT[:-1])
HTML = {"Content-Type": "text/html; charset=utf-8"}

# The answers, the number of requests, and the error if there is one.
TRANSFERS = {
    "resumed": ([cut(WHOLE), cut(WHOLE), WHOLE], 3, None),
    "resumed by date": ([cut(WHOLE, headers=DATED), replace(WHOLE, headers=DATED)], 2, None),
    "resumed without ranges": (
        [cut(WHOLE, has_ranges=False, framing="chunks"), replace(WHOLE, has_ranges=False)],
        2,
        None,
    ),
    "short ranges": ([replace(WHOLE, max_range=500)], 8, None),
    "short ranges untied": ([replace(WHOLE, max_range=500, headers={})], 2, None),
    "no length": ([replace(PLAIN, framing="close")], 1, None),
    "no length, cut": ([cut(PLAIN, 1005, framing="close")], 1, "may be cut off"),
    "no length, gzip": ([replace(PLAIN, body=GZIPPED, framing="close")], 1, None),
    "chunks": ([replace(PLAIN, body=TEXT[:-1], framing="chunks")], 1, None),
    "gzip": ([Answer(GZIPPED, headers={"Content-Encoding": "gzip"})], 1, None),
    "busy": ([Answer(status=429), Answer(status=503), cut(PLAIN, 0), WHOLE], 4, None),
    "labelled html": ([replace(WHOLE, headers=HTML)], 1, None),
    "always cut": ([cut(WHOLE, 100)], 6, "was cut off"),
    "no validator": ([cut(PLAIN), PLAIN], 1, "was cut off"),
    "weak validator": ([cut(WHOLE, headers={"ETag": 'W/"1"'}), WHOLE], 1, "was cut off"),
    "chunks cut": ([cut(PLAIN, framing="chunks")], 1, "was cut off"),
    "changed": ([cut(WHOLE), replace(WHOLE, headers={"ETag": '"2"'})], 2, "changed while"),
    "grown": ([cut(WHOLE), Answer(TEXT + b"1,x\n")], 2, "changed while"),
    "removed": ([cut(WHOLE), Answer(status=404)], 2, "changed while"),
    "too busy": ([Answer(status=503, headers={"Retry-After": "3600"})], 1, "again later"),
    "forbidden": ([Answer(SECRET.encode(), 403)], 1, "may have expired"),
    "web page": ([Answer(b"\n<!DOCTYPE html>\n<p>", headers=HTML)], 1, "is a web page"),
    "brotli": ([Answer(b"x", headers={"Content-Encoding": "br"})], 1, "curl --compressed"),
    "loop": ([Answer(status=302, headers={"Location": "/a"})], 11, "more than 10 times"),
    "to a file": ([Answer(status=302, headers={"Location": "file:///dev/null"})], 1, "other than"),
}


@pytest.mark.parametrize("case", TRANSFERS)
def test_transfers(case, monkeypatch):
    answers, n_requests, error = TRANSFERS[case]
    monkeypatch.setenv("GST_ROW_NETWORK_TIMEOUT", "8")  # the pauses follow from it
    with FaultyServer(*answers) as server:
        outcome = read(f"{server.url}/a.csv?token={SECRET}")
    assert len(server.requests) == n_requests
    if error is None:
        assert outcome == doors.Outcome(ROWS)
    else:
        assert error in outcome.error and SECRET not in outcome.error
        assert not os.path.exists(doors.OUTPUT)


def test_ranges_are_of_one_version_and_share_a_connection():
    packed = Answer(pack(a=TEXT))
    with FaultyServer(packed) as server:
        assert read(f"{server.url}/a.zip").rows == ROWS
    assert len(server.requests) > 1 and len({client for *_, client in server.requests}) == 1
    with FaultyServer(packed, replace(packed, headers={"ETag": '"2"'})) as server:
        assert "changed while" in read(f"{server.url}/a.zip").error


def test_a_small_export_that_is_made_anew_each_time():
    packed = Answer(pack(a=TEXT))
    with FaultyServer(packed, replace(packed, headers={"ETag": '"2"'})) as server:
        assert read(f"{server.url}/export").rows == ROWS


def test_json_without_a_suffix(web):
    url = web.put("api/rows", b'\xef\xbb\xbf[\r\n  {"a": 1}, {"b": 2}]')
    assert doors.application("select", [url], {"select": "a", "limit": 1}).rows == [("1",)]
    with rowjoin.connect() as db:
        assert db.read(url).columns == ["a", "b"]
        assert db.read(web.put("api/text", b"[a],b\n")).columns == ["[a]", "b"]
        assert db.read(web.put("api/text", b"[],b\n"), skip_lines=0).columns == ["[]", "b"]
        with pytest.raises(rowjoin.Error, match='with a list at "data"'):
            db.read(web.put("api/page", b'{"data": [{"a": 1}]}'))


def test_long_text_is_read_in_pieces():
    """With a break among them."""
    text = b"id,name\n" + b"".join(b'%d,"a\n%s"\n' % (i, b"b" * 50) for i in range(20_000))
    whole = Answer(text)
    with FaultyServer(cut(whole, 900_000), whole, Answer(text + b"1,2,3\n")) as server:
        assert doors.run("rowjoin", "select", f"{server.url}/a.csv").stdout == text.decode()
        assert "line 40002" in doors.run("rowjoin", "select", f"{server.url}/a.csv").stderr


def test_one_of_many_files_that_changes_is_noticed(web):
    others = [web.put("many.csv", b"id,name\n")] * 40
    with FaultyServer(Answer(TEXT + TEXT[8:] * 100), Answer(TEXT, headers=DATED)) as server:
        outcome = doors.command("concat", [*others, f"{server.url}/a.csv"], {})
    assert len(server.requests) == 2 and "changed while" in outcome.error


def test_a_stall_is_an_error(monkeypatch):
    monkeypatch.setenv("GST_ROW_NETWORK_TIMEOUT", "0.1")
    with FaultyServer(cut(WHOLE, stalls=True)) as server:
        assert "has sent nothing for 0.1 s" in read(f"{server.url}/a.csv").error


def test_a_stalled_run_can_be_interrupted(monkeypatch):
    monkeypatch.setenv("GST_ROW_NETWORK_TIMEOUT", "1000")
    with FaultyServer(cut(WHOLE, stalls=True)) as server:
        run = subprocess.Popen(["rowjoin", "select", f"{server.url}/a.csv", "-o", "out.csv"])
        assert server.is_stalling.wait(doors.TIME_OUT)
        run.send_signal(signal.SIGINT)
        assert run.wait(doors.TIME_OUT) == -signal.SIGINT
    assert os.listdir() == []


@pytest.mark.parametrize("size", [0, 1_000_000])
def test_a_stalled_pipeline_can_be_stopped(size, monkeypatch):
    monkeypatch.setenv("GST_ROW_NETWORK_TIMEOUT", "1000")
    Gst.init([])
    with FaultyServer(cut(Answer(TEXT * 300), size, stalls=True)) as server:
        pipeline = Gst.parse_launch(f"rowfilesrc location={server.url}/a ! rowfilesink location=b")
        pipeline.set_state(Gst.State.PLAYING)
        assert server.is_stalling.wait(doors.TIME_OUT)
        assert pipeline.set_state(Gst.State.NULL) == Gst.StateChangeReturn.SUCCESS
    assert os.listdir() == []


def test_a_reader_that_wants_few_rows_holds_the_server_back(web):
    url = web.put("endless.csv", TEXT * 300)
    os.truncate(web.root / "endless.csv", 1 << 30)
    assert doors.application("select", [url], {"limit": 2}).rows == ROWS[:2]
    assert sum(request.sent for request in web.take_requests()) < 1 << 26


@pytest.mark.parametrize("library", [None, CURRENT_LIBCURL], ids=["system", "current"])
def test_keys_are_signed_as_they_are_spelled(library, s3, monkeypatch):
    if library is not None:
        if not library.exists():
            pytest.skip("needs conda-forge's libcurl, which tests/support/frames-python installs")
        monkeypatch.setenv("LD_PRELOAD", str(library))
    keys = ["a b+c=d.csv", "é +%25/100% (é) 日本&~!$'@,;:.csv", "order #1.csv"]
    bucket = s3.put(dict.fromkeys(keys, b"id\n1\n"))
    places = [f"{bucket}/{key}" for key in [*keys, "é +%25/"]]
    assert doors.command("concat", places, {}) == doors.Outcome([("1",)] * 4)


def test_what_s3_refuses_has_a_way_out(s3, monkeypatch):
    bucket = s3.put({"a.csv": TEXT})
    assert "no such object" in read(f"{bucket}/b.csv").error
    assert "no such bucket" in read("s3://absent/a.csv").error
    for name, cause in (
        ("SECRET_ACCESS_KEY", "secret key is wrong"),
        ("ACCESS_KEY_ID", "not know"),
    ):
        monkeypatch.setenv(f"AWS_{name}", SECRET)
        error = read(f"{bucket}/a.csv").error
        assert cause in error and SECRET not in error
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    assert "Set AWS_ACCESS_KEY_ID" in read(f"{bucket}/a.csv").error
    s3.make_public(bucket.removeprefix("s3://"))
    assert read(f"{bucket}/a.csv").rows == ROWS

    moved = b"<Error><Code>PermanentRedirect</Code></Error>"
    with FaultyServer(Answer(moved, 301, {"x-amz-bucket-region": "eu-west-1"})) as server:
        monkeypatch.setenv("AWS_ENDPOINT_URL", server.url)
        assert "Set AWS_REGION=eu-west-1." in read(f"{bucket}/a.csv").error


def test_a_listing_of_several_pages(s3):
    folder = "a b+c%é"
    bucket, packed = s3.put({f"{folder}/": b""}), io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for i in range(1001):
            member, content = tarfile.TarInfo(f"{folder}/{i:04}.csv"), b"id\n%d\n" % i
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    # MinIO unpacks it, which is much faster than a request for each object.
    path = f"/{bucket.removeprefix('s3://')}/all.tar"
    s3.send("PUT", path, packed.getvalue(), snowball_auto_extract="true")
    rows = read(f"{bucket}/{folder}/*00.csv").rows
    assert [row[0] for row in rows] == [str(i) for i in range(0, 1001, 100)]


def test_a_broken_page_of_a_listing_is_fetched_again(monkeypatch):
    page = Answer(
        b"<ListBucketResult><Contents><Key>a.csv</Key><Size>9</Size></Contents></ListBucketResult>",
        headers={},
    )
    with FaultyServer(cut(page, 40), page, WHOLE) as server:
        monkeypatch.setenv("AWS_ENDPOINT_URL", server.url)
        assert read("s3://lake/").rows == ROWS
        assert "the answer is not S3's" in read("s3://lake/").error
        error = read(f"s3://key:{SECRET}@lake/").error
        assert "takes no login" in error and SECRET not in error
