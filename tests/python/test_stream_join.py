import ctypes
import gc
import itertools
import random
import signal
import types
import weakref

import pytest
import rowjoin
from rowjoin import stream_join


class Counted:
    """An iterable that logs what is asked of it."""

    def __init__(self, rows, name="", log=None):
        self.rows, self.name = rows, name
        self.log = [] if log is None else log
        self.iterations = self.read = 0

    def __iter__(self):
        self.iterations += 1
        return self.generate()

    def generate(self):
        for row in self.rows:
            self.read += 1
            self.log.append(self.name)
            yield row
        self.log.append(f"{self.name} ends")


def rows(*keys):
    return [{"k": key} for key in keys]


def endless():
    yield {"k": "a"}
    for number in itertools.count():
        yield {"k": f"z{number:06}"}


def model_groups(source):
    group = []
    for row in source:
        if group and row["k"] != group[0]["k"]:
            yield group
            group = []
        group.append(row)
    if group:
        yield group


def model_join(left, right):
    lefts, rights = model_groups(left), model_groups(right)
    one, other = next(lefts, None), next(rights, None)
    while one and other:
        if one[0]["k"] < other[0]["k"]:
            one = next(lefts, None)
        elif one[0]["k"] > other[0]["k"]:
            other = next(rights, None)
        else:
            yield from ({**a, **b} for a in one for b in other)
            one, other = next(lefts, None), next(rights, None)


def test_four_rows_read_five_from_each_side():
    left, right = Counted(endless()), Counted(endless())
    assert len(list(itertools.islice(stream_join(left, right, "k"), 4))) == 4
    assert (left.read, right.read, left.iterations, right.iterations) == (5, 5, 1, 1)


def test_nothing_is_touched_before_the_first_request():
    left, right = Counted(endless()), Counted(endless())
    stream_join(left, right, "k").close()
    assert (left.iterations, right.iterations) == (0, 0)


def test_an_empty_left_still_takes_the_rights_first_group():
    right = Counted(rows("a", "a", "b", "c"))
    assert list(stream_join([], right, "k")) == []
    assert right.read == 3


@pytest.mark.parametrize("seed", range(40))
def test_rows_and_reads_follow_the_model(seed):
    rng = random.Random(seed)
    keys = ["", "a", "a\0", "ab", "b" * 20, "b" * 20 + "c", "é", "\ud800", "\uffff", "😀"]
    tables = [
        [
            {name: rng.choice(keys) for name in rng.sample("wxyz", rng.randrange(5))} | {"k": key}
            for key in sorted(rng.choices(keys, k=rng.randrange(15)))
        ]
        for _ in range(2)
    ]
    logs = []
    for join in (model_join, lambda left, right: stream_join(left, right, "k")):
        log = []
        for row in join(Counted(tables[0], "left", log), Counted(tables[1], "right", log)):
            log.append(row)
        logs.append(log)
    assert logs[0] == logs[1]


@pytest.mark.parametrize("name", ["a,b", " a ", "`", ""])
def test_on_is_one_literal_name(name):
    assert list(stream_join([{name: "1", "l": "x"}], [{name: "1"}], name)) == [
        {name: "1", "l": "x"}
    ]


@pytest.mark.parametrize("other", ["K", " k"])
def test_a_similar_name_is_not_the_key(other):
    left = [{other: "a"}, {"k": "b", other: "x"}]
    assert list(stream_join(left, rows("a", "b"), "k")) == [{"k": "b", other: "x"}]


def test_disorder_is_an_error_unless_unchecked():
    with pytest.raises(rowjoin.Error, match='left input, row 2: not sorted by "k"'):
        list(stream_join(rows("b", "a"), rows("b"), "k"))
    assert list(stream_join(rows("b", "a"), rows("b"), "k", check_order="none")) == rows("b")


def test_disorder_names_a_way_out_that_exists():
    with pytest.raises(rowjoin.Error, match=r'after "9"\.\nSort the rows as Python orders'):
        list(stream_join(rows("9", "10"), rows("9"), "k"))


def test_check_order_all_sees_the_rest():
    left, right = rows("a"), rows("a", "x", "y", "z", "a")
    assert list(stream_join(left, right, "k")) == rows("a")
    with pytest.raises(rowjoin.Error, match="right input, row 5"):
        list(stream_join(left, right, "k", check_order="all"))


def test_bad_arguments():
    with pytest.raises(ValueError, match="check_order"):
        next(stream_join([], [], "k", check_order="sometimes"))
    with pytest.raises(TypeError, match="must be strings"):
        next(stream_join([{"k": 1}], rows("1"), "k"))
    with pytest.raises(rowjoin.Error, match='no column "id"'):
        next(stream_join(rows("1"), rows("1"), "id"))


@pytest.mark.parametrize("failure", [OSError("gone"), KeyboardInterrupt()])
def test_an_inputs_exception_reaches_the_caller_after_the_good_rows(failure):
    def failing():
        yield from rows("a", "b")
        raise failure

    joined = stream_join(rows("a", "b"), failing(), "k")
    assert next(joined) == {"k": "a"}
    with pytest.raises(type(failure)) as caught:
        next(joined)
    assert caught.value is failure


def test_an_abandoned_generator_frees_its_join(monkeypatch):
    pointers = []
    make_element = rowjoin._stream.make_element

    def watch(factory, **properties):
        element = make_element(factory, **properties)
        get_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
            ("PyCapsule_GetPointer", ctypes.pythonapi)
        )
        pointer = ctypes.c_void_p(get_pointer(element, b"rowjoin.object"))
        ctypes.CDLL("libgobject-2.0.so.0").g_object_add_weak_pointer(pointer, ctypes.byref(pointer))
        pointers.append(pointer)
        return element

    monkeypatch.setattr(rowjoin._stream, "make_element", watch)
    left = Counted(endless())
    left_alive = weakref.ref(left)
    joined = stream_join(left, endless(), "k")
    next(joined)
    assert pointers[0].value is not None
    del joined, left
    gc.collect()
    assert [pointer.value for pointer in pointers] == [None]
    assert left_alive() is None


def test_large_groups_are_read_no_earlier():
    left = [{"k": key, "l": str(n)} for key in "ab" for n in range(100)]
    right = [{"k": key, "r": str(n)} for key in "abc" for n in range(3)]
    logs = [[], []]
    for join, log in zip((model_join, lambda *sides: stream_join(*sides, "k")), logs, strict=True):
        for row in join(Counted(left, "left", log), Counted(right, "right", log)):
            log.append(dict(row))
            row.clear()  # no other pair may notice
    assert logs[0] == logs[1]


def test_rows_may_be_any_mapping():
    left = [types.MappingProxyType({"k": "a", "l": "é"})]
    assert list(stream_join(left, rows("a"), "k")) == [{"k": "a", "l": "é"}]


def test_a_signal_ends_a_search_that_runs_no_python_code():
    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.05)
            next(stream_join(itertools.cycle(rows("a", "b")), rows("c"), "k", check_order="none"))
    finally:
        signal.signal(signal.SIGALRM, before)
