"""Gives every test a time-out, and reports in TAP where pytest's own reporter is turned off."""

import faulthandler
import os
import sys
from pathlib import Path

import pytest
import web_servers

TIME_OUT_SECONDS = 300

pytest.register_assert_rewrite("dataset_cases")


@pytest.fixture(autouse=True)
def time_out():
    faulthandler.dump_traceback_later(TIME_OUT_SECONDS, exit=True, file=sys.__stderr__)
    yield
    faulthandler.cancel_dump_traceback_later()


@pytest.fixture
def real_data():
    folder = Path(os.environ.get("ROWJOIN_TEST_DATA", "/nonexistent"))
    if not folder.is_dir():
        pytest.skip("needs real exports in meson's test-data folder; see docs/architecture.md")
    return folder


@pytest.fixture(scope="session")
def web_server(tmp_path_factory):
    web_servers.install()
    with web_servers.WebServer(tmp_path_factory.mktemp("web")) as server:
        yield server


@pytest.fixture(scope="session")
def s3_server(tmp_path_factory):
    web_servers.install()
    if not web_servers.MINIO.exists():
        pytest.skip("needs conda-forge's MinIO, which is installed if micromamba is on the PATH")
    with web_servers.S3Server(tmp_path_factory.mktemp("s3")) as server:
        yield server


@pytest.fixture
def web(web_server):
    """The web server, with an empty log. Its files stay from test to test."""
    web_server.take_requests()
    return web_server


@pytest.fixture
def s3(s3_server, monkeypatch):
    """The S3 server, with the AWS_ variables set for it."""
    for name, value in s3_server.variables.items():
        monkeypatch.setenv(name, value)
    return s3_server


class TapReporter:
    def __init__(self):
        self.count = 0

    def report(self, report):
        self.count += 1
        name = report.nodeid.replace("#", "_")
        print(f"{'not ok' if report.failed else 'ok'} {self.count} {name}", end="")
        reason = report.longrepr[2].removeprefix("Skipped: ") if report.skipped else ""
        print(f" # SKIP {reason}" if report.skipped else "", flush=True)
        if report.failed:
            print(report.longreprtext, report.capstderr, file=sys.stderr)

    def pytest_collectreport(self, report):
        if not report.passed:
            self.report(report)

    def pytest_runtest_logreport(self, report):
        if report.when == "call" or not report.passed:
            self.report(report)

    def pytest_sessionfinish(self):
        print(f"1..{self.count}")


def pytest_configure(config):
    for name in list(filter(web_servers.is_network_variable, os.environ)):
        del os.environ[name]
    if not config.pluginmanager.has_plugin("terminal"):
        config.option.verbose = 0  # failed assertions read it
        config.pluginmanager.register(TapReporter())
