"""Runs the manual's console and pycon blocks, a page at a time, beside the sample files.

A command has to succeed, unless it ends in the comment "# fails".
"""

import doctest
import gzip
import os
import re
import shutil
import subprocess
import urllib.parse
from pathlib import Path

import databases
import pytest

PROJECT = Path(__file__).resolve().parents[2]
PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]
# python/test_arrow.py runs this page, in the Python that has its libraries.
FRAMES = PROJECT / "docs/frames.md"
BLOCK = re.compile(r"^```(console|pycon)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*\n)((?:(?!\$ ).*\n)*)", re.MULTILINE)


def make_shop(monkeypatch):
    """Has postgresql:///shop mean an empty database on the tests' own server."""
    server = databases.open_server("postgresql", None)
    server.sql("DROP DATABASE IF EXISTS shop WITH (FORCE)")
    server.sql("CREATE DATABASE shop")
    for name in [name for name in os.environ if name.startswith("PG")]:
        monkeypatch.delenv(name)
    uri = urllib.parse.urlsplit(server.uri)
    login = {"HOST": uri.hostname, "PORT": uri.port, "USER": uri.username, "PASSWORD": uri.password}
    for name, value in login.items():
        monkeypatch.setenv(f"PG{name}", str(value))
    monkeypatch.setenv("PSQLRC", os.devnull)


def swap_hosts(block, request, monkeypatch):
    """Has https://example.com and s3://lake mean the tests' own servers."""
    samples = PROJECT / "docs/examples/remote"
    if "s3://" in block:
        files = samples.glob("orders/*")
        objects = {f"orders/{file.name}": file.read_bytes() for file in files}
        request.getfixturevalue("s3").put(objects, "lake")
    if "https://example.com" not in block:
        return block
    web = request.getfixturevalue("web")
    web.put("rates.csv.gz", gzip.compress((samples / "rates.csv").read_bytes()))
    monkeypatch.setenv("SSL_CERT_FILE", str(web.ca))
    return block.replace("https://example.com", web.tls_url)


def run_console(block):
    commands = COMMAND.findall(block)
    assert commands
    for command, expected in commands:
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", command],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=120,
            env=os.environ | {"LC_ALL": "C.UTF-8"},
        )
        assert done.stdout == expected, command
        assert (done.returncode != 0) == command.endswith("# fails\n"), command


def run_pycon(block, page, names):
    examples = doctest.DocTestParser().get_doctest(block, {}, page.name, str(page), 0)
    examples.globs = names
    report = []
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS, verbose=False)
    result = runner.run(examples, out=report.append, clear_globs=False)
    assert result.attempted and not result.failed, "".join(report)


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if page != FRAMES and BLOCK.search(page.read_text())],
    ids=lambda page: page.name,
)
def test_examples(page, tmp_path, monkeypatch, request):
    monkeypatch.chdir(shutil.copytree(PROJECT / "docs/examples", tmp_path / "examples"))
    names = {}
    blocks = BLOCK.findall(page.read_text())
    if any("postgresql:///shop" in block for _, block in blocks):
        make_shop(monkeypatch)
    # Without an S3 server, only the rest of the page is skipped.
    for language, written in sorted(blocks, key=lambda each: "s3://" in each[1]):
        block = swap_hosts(written, request, monkeypatch)
        if language == "console":
            run_console(block)
        else:
            run_pycon(block, page, names)


def list_anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in list_anchors(target), f"{name}#{anchor}"


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_quickstart(tmp_path):
    def quickstart(*arguments):
        command = [PROJECT / "docs/examples/quickstart", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=280)

    sample = quickstart()
    assert sample.stdout.splitlines()[1] == "C01,1001,19.90,Ada Berg,Oslo"
    steps = sample.stderr.split("\n\n")[-2]
    bare = {"HOME": str(tmp_path), "PATH": os.defpath}
    subprocess.run(["sh", "-ec", f"{steps}\nrowjoin --version"], env=bare, check=True, timeout=60)
    assert (tmp_path / ".local/bin/rowjoin").exists()

    (tmp_path / "-it's left.csv").write_text("the key,a\nx,1\n")
    (tmp_path / "right.csv").write_text("the key,b\nx,2\nz,4\ny,3\nx,5\n")
    unsorted = quickstart("-it's left.csv", "right.csv", "the key")
    assert (unsorted.returncode, unsorted.stdout) == (0, "the key,a,b\nx,1,2\nx,1,5\n")
