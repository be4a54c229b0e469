"""Runs a case in several settings. All must give the same bytes, and those what the model says."""

import difflib
import itertools
import json
import re
import shlex
import subprocess
from dataclasses import dataclass

import files

SETTINGS = ("1", "3", "8", "tiny")  # numbers of threads, and a tiny memory limit
REPORT = "report.json"
TIME_OUT = 60


class Mismatch(Exception):
    pass


@dataclass
class Run:
    command: str
    status: int
    messages: str
    files: dict[str, bytes]
    has_spilled: bool


def make_command(case, setting, seed):
    words = ["rowjoin", *case.arguments]
    if case.marks_nulls and any(path.endswith(".csv") for path in case.outputs):
        words += ["--output-null-text", files.NULL_TEXT]
    if case.arguments[0] != "select":
        words += ["--report", REPORT]
        words += ["--memory-limit", ("64K", "256K", "1M")[seed % 3]] * (setting == "tiny")
    words += ["--threads", "138"[seed // 3 % 3] if setting == "tiny" else setting]
    return shlex.join(words) + (f" < <(cat {case.piped})" if case.piped else "")


def run(case, folder, setting, seed):
    """Leaves the outputs in a folder that is named after the setting."""
    command = make_command(case, setting, seed)
    try:
        done = subprocess.run(
            ["bash", "-c", f"exec {command}"], cwd=folder, capture_output=True, timeout=TIME_OUT
        )
    except subprocess.TimeoutExpired:
        raise Mismatch(f"no end after {TIME_OUT} s\n  {command}") from None
    kept = folder / setting
    kept.mkdir()
    made = [name for name in (*case.outputs, REPORT) if (folder / name).exists()]
    written = {name: (folder / name).rename(kept / name).read_bytes() for name in made}
    has_spilled = b'"spilled" : true' in written.get(REPORT, b"")
    if REPORT in written:
        written[REPORT] = re.sub(rb'"spilled" : \w+', b'"spilled" : null', written[REPORT])
    return Run(command, done.returncode, done.stderr.decode(errors="replace"), written, has_spilled)


def describe_difference(expected, found):
    pairs = enumerate(itertools.zip_longest(expected, found), 1)
    place, (one, other) = next((place, pair) for place, pair in pairs if pair[0] != pair[1])
    same = (
        ", the same in another order"
        if sorted(map(repr, expected)) == sorted(map(repr, found))
        else ""
    )
    return (
        f"{len(found)} for {len(expected)}{same}. Number {place} is\n"
        f"    {other!r:.400}\n  in place of\n    {one!r:.400}"
    )


def check_output(case, path, data):
    output = case.outputs[path]
    names, rows = files.parse(path, data)
    # Where a late column stands, and whether a result without its cells has it, is left open.
    early, wanted = ([n for n in each if not n.endswith("late")] for each in (names, output.names))
    if (early != wanted and (rows or path.endswith(".csv"))) or set(names) - set(output.names):
        raise Mismatch(f"{path} has the columns {names} in place of {output.names}")
    null = None if path.endswith(".jsonl") else files.NULL_TEXT * case.marks_nulls
    expected, found = (
        [[null if cell is None else cell for cell in map(row.get, output.names)] for row in each]
        for each in (output.rows, rows)
    )
    if not output.is_ordered:
        expected.sort(key=repr)
        found.sort(key=repr)
    if expected != found:
        raise Mismatch(
            f"{path} has other rows than the model: {describe_difference(expected, found)}"
        )


def check_with_model(case, done):
    if done.status != 0:
        error = done.messages.rpartition("rowjoin: ")[2]
        if done.status != 1 or not any(text in error for text in case.errors):
            raise Mismatch(
                f"exit {done.status}, where {case.errors} may occur: {done.messages:.900}"
            )
        if done.files:
            raise Mismatch(f"a failed run left {list(done.files)}")
        return
    if case.must_fail:
        raise Mismatch(f"no error, where one of {case.errors} has to occur")
    for path in case.outputs:
        check_output(case, path, done.files[path])
    for name, count in case.counts.items():
        if (found := json.loads(done.files[REPORT]).get(name)) != count:
            raise Mismatch(f"{name} is {found} in place of {count}")


def check_equal(first, other, has_same_progress):
    def compare_texts(what, one, two):
        if one != two:
            lines = difflib.unified_diff(one.splitlines(), two.splitlines(), n=0, lineterm="")
            shown = (f"    {line:.400}" for line in lines if line[:2] not in ("--", "++", "@@"))
            raise Mismatch("\n".join([f"other {what}:", *shown]))

    # A spilled join reads its input before it pairs, so a reader's warning may precede its own.
    def list_messages(run):
        return "rowjoin: ".join(sorted(run.messages.split("rowjoin: ")))

    compare_texts("status", str(first.status), str(other.status))
    if has_same_progress:
        compare_texts("messages", list_messages(first), list_messages(other))
    for path in sorted(first.files | other.files, key=REPORT.__eq__):
        one, two = (each.files.get(path, b"(no file)") for each in (first, other))
        if path == REPORT and has_same_progress:
            compare_texts("statistics", one.decode(), two.decode())
        elif path != REPORT and one != two:
            lines = one.split(b"\n"), two.split(b"\n")
            raise Mismatch(f"{path} has other lines: {describe_difference(*lines)}")


def check(case, folder, seed, settings=SETTINGS):
    """Returns the runs, or raises Mismatch."""
    runs = []
    for setting in settings:
        runs.append(done := run(case, folder, setting, seed))
        try:
            if done is runs[0]:
                check_with_model(case, done)
            else:
                check_equal(runs[0], done, setting != "tiny" or not case.ends_steps_early)
        except Mismatch as problem:
            against = "" if done is runs[0] else f"setting {setting} against {settings[0]}: "
            raise Mismatch(f"{against}{problem}\n  cd {folder}; {done.command}") from None
    return runs
