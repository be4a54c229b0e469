"""One seed for each subject. tests/differential/run takes more."""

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
