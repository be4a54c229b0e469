"""One seed for each subject. tests/differential/run takes more."""

import os
import subprocess
import sys
from pathlib import Path

import checking
import pytest
import seeds


@pytest.mark.parametrize("seed", range(len(seeds.SUBJECTS)), ids=seeds.get_subject)
def test_seed(seed, tmp_path):
    case = seeds.make_case(seed, tmp_path)
    assert list(case.outputs.values())[-1].rows, "the case would check nothing"
    runs = checking.check(case, tmp_path, seed)
    if seeds.get_subject(seed) == "outer":
        assert [run.has_spilled for run in runs] == [False, False, False, True]


@pytest.mark.parametrize("threads, first, last", [(1, 1, 30), (3, 31, 70)])
def test_groups(threads, first, last, tmp_path):
    script = Path(__file__).with_name("group_cases.py")
    environment = os.environ | {"GST_ROW_THREADS": str(threads)}
    words = [sys.executable, script, str(first), str(last)]
    done = subprocess.run(words, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
