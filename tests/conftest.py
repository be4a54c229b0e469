"""Gives every test a time-out, and reports in TAP where pytest's own reporter is turned off."""

import faulthandler
import os
import sys
from pathlib import Path

import pytest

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
    if not config.pluginmanager.has_plugin("terminal"):
        config.option.verbose = 0  # failed assertions read it
        config.pluginmanager.register(TapReporter())
