"""Turns a seed into a case. Seeds go through SUBJECTS in turn, so that a few of them cover much."""

import diff_cases
import expression_cases
import join_cases
from case import Choices

# Choices that leave a join plain, and large enough to spill.
PLAIN = {"size": "large", "match": "all", "condition": "none", "keys": 1, "validate": None}
PLAIN |= {"sorted": False, "fault": None, "limit": False, "then": False, "build": "right"}
PLAIN |= {"left_huge_key": False, "right_huge_key": False, "rows_per_key": 1}
PLAIN |= {"left_where": False, "right_where": False, "where": False, "a_gzip": False}


def join(**fixed):
    return join_cases.make, PLAIN | fixed


def asof(**fixed):
    return join(**{"match": "asof", "once": False, "rows_per_key": 30, "tolerance": None} | fixed)


def diff(**fixed):
    return diff_cases.make, {"rows": 6000, "sorted": False, "bad_lines": False} | fixed


def expressions(**fixed):
    return expression_cases.make, {"rows": 3000} | fixed


NEXT_STEP = {"how": "outer", "third_rows": 4000, "null_keys": "skip", "empty_keys": "skip"}
BOTH_UNMATCHED = {"unmatched_left": True, "unmatched_right": True}

# What each case fixes. The seed chooses the rest.
SUBJECTS = {
    "inner": join(how="inner", a_format="csv", b_format="csv", key_type="text", select=False),
    "outer": join(how="outer", keys=2, **BOTH_UNMATCHED),
    "left-held": join(how="left", build="left", condition="other"),
    "right-with-blank-keys": join(
        how="right", null_share=0.3, null_keys="skip", empty_keys="auto", key_type="text"
    ),
    "left-semi-in-ranges": join(how="left-semi", condition="range", keys=0),
    "left-anti": join(how="left-anti", condition="one-sided"),
    "right-semi": join(how="right-semi", left_where=True),
    "right-anti": join(how="right-anti", build="left"),
    "cross": join(how="cross", size="small-left"),
    "first": join(match="first", rows_per_key=30, condition="one-sided"),
    "last": join(match="last", rows_per_key=30, condition="other", unmatched_right=True),
    "ranges-with-key": join(how="outer", condition="range", rows_per_key=2, span=5),
    "ranges-without-key": join(how="right", condition="range", keys=0, size="small-left"),
    "backward": asof(direction="backward", how="left", tolerance=25),
    "forward-with-condition": asof(
        direction="forward", condition="one-sided", how="outer", span=200
    ),
    "nearest-without-key": asof(
        direction="nearest", keys=0, takes_exact=False, span=5, how="inner"
    ),
    "once-in-ranges": join(match="once", condition="range", keys=0, size="small-left"),
    "once-nearest": asof(once=True, direction="nearest", how="outer", span=200),
    "validate": join(validate="one-to-one", left_repeats_key=False, right_repeats_key=False),
    "repeated-key": join(validate="many-to-one", right_repeats_key=True, null_share=0),
    "limit": join(how="outer", limit=True, rows_per_key=2),
    "limit-before-bad-line": join(
        limit=True,
        limit_share=0.3,
        how="left",
        fault="line",
        faulty="a",
        skips=False,
        a_format="csv",
    ),
    "computed-columns": join(how="left", select=True, where=True, null_share=0.02),
    "then": join(then=True, left_where=True, how="left", null_share=0, next_step=PLAIN | NEXT_STEP),
    "huge-key": join(how="outer", right_huge_key=True, null_share=0),
    "wide-cells": join(how="outer", a_wide_cells=True, b_wide_cells=True),
    "small-left": join(size="small-left", how="left", piped=False, unmatched_right=False),
    "bad-key": join(fault="key", key_type="number", skips=False, faulty="ab"),
    "bad-value": join(fault="value", faulty="ab", condition="other", rows_per_key=2),
    "skipped-lines": join(fault="line", skips=True, faulty="ab", a_format="csv", b_format="jsonl"),
    "skipped-keys": join(fault="key", key_type="date", skips=True, faulty="ab"),
    "late-columns": join(
        how="outer",
        a_format="jsonl",
        b_format="jsonl",
        a_late_column=True,
        b_late_column=True,
        select=False,
    ),
    "merge": join(sorted=True),
    "diff": diff(repeats="none"),
    "diff-of-repeats": diff(repeats="pair"),
    "diff-without-key": diff(repeats="keyless"),
    "diff-with-repeated-key": diff(repeats="error"),
    "short-numbers": expressions(digits="short"),
    "medium-numbers": expressions(digits="medium"),
    "long-numbers": expressions(digits="long"),
}
# These fix nothing.
FREE = {
    "any-join": (join_cases.make, {}),
    "any-once": (join_cases.make, {"match": "once"}),
    "any-once-asof": (join_cases.make, {"match": "asof", "once": True}),
    "any-diff": (diff_cases.make, {}),
    "any-expression": (expression_cases.make, {}),
}
ROUND = [*SUBJECTS, *["any-join"] * 29, *["any-diff"] * 6, *["any-expression"] * 4]
ROUND += ["any-once", "any-once-asof"] * 4


def get_subject(seed):
    return ROUND[seed % len(ROUND)]


def make_case(seed, folder):
    """Writes the inputs into the folder."""
    make, fixed = (SUBJECTS | FREE)[get_subject(seed)]
    return make(Choices(seed, fixed), folder)
