"""Each database gives the rows that the embedded back end gives, and does the work itself."""

import warnings

import databases
import dataset_cases as cases
import option_cases as options
import pytest
import rowjoin

# A result that has to pass through a pipeline comes with a warning.
# The cases have repeated and blank keys and empty inputs on purpose.
MEANT = (
    ".*(repeated on both sides|blank keys matched|several partners|has no rows|no rows matched"
    "|keys without a partner differ)"
)
pytestmark = pytest.mark.filterwarnings("error", f"ignore:{MEANT}")


@pytest.fixture(scope="module", params=databases.NAMES)
def server(request, tmp_path_factory):
    opened = databases.open_server(request.param, tmp_path_factory.mktemp("database"))
    yield opened
    opened.close()


@pytest.fixture(scope="module")
def sides(server):
    with server.connect() as db, rowjoin.connect() as embedded:
        yield options.upload(db), options.upload(embedded)


@pytest.fixture
def db(server, tmp_path):
    with server.open_another(tmp_path) as own, own.connect() as connection:
        yield connection


@pytest.mark.parametrize("case", cases.RESULTS + cases.ROUND_TRIPS, ids=lambda case: case.name)
def test_case(db, case):
    case.check(db)


@pytest.mark.parametrize("case", cases.LIKE_PANDAS, ids=lambda case: case.name)
def test_like_pandas(db, case):
    case.check(db, seeds=[1])


def assert_same_rows(actual, expected):
    assert actual.columns == expected.columns
    assert cases.in_any_order(actual) == cases.in_any_order(expected)


@pytest.mark.parametrize("name", options.MERGES)
def test_merge(sides, name):
    assert_same_rows(*(left.merge(right, **options.MERGES[name]) for left, right in sides))


@pytest.mark.parametrize("name", options.DECLINED)
def test_declined_merge(server, db, sides, name):
    own_sides = (options.upload(db), sides[1])  # a connection gives each warning once
    arguments, declining = options.DECLINED[name]
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        warnings.filterwarnings("ignore", MEANT)
        assert_same_rows(*(left.merge(right, "outer", **arguments) for left, right in own_sides))
    said = ["pass through this machine" in str(warning.message) for warning in caught]
    assert said == [True] * server.uri.startswith(declining)


@pytest.mark.parametrize("name", options.CONCATS)
def test_concat(sides, name):
    actual, expected = (
        list(left.concat([right, left], **options.CONCATS[name])) for left, right in sides
    )
    assert list(map(repr, actual)) == list(map(repr, expected))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"on": "n", "validate": "1:m"}, 'the key "1" appears more than once in "n".*the left'),
        ({"on": "day", "validate": "m:1"}, '"2025-03-02" appears more than once.*the right'),
        ({"on": "flag", "validate": "m:1", "null_keys": "match"}, "appears more than once"),
        ({"on": "t", "key_type": "number"}, "is not a number"),
        ({"on": "n", "condition": "left.tt = 1"}, 'no column "tt"'),
        ({"on": "n", "condition": "left.day > 'soon'"}, '"soon" is not a date'),
        ({"left_on": "at", "right_on": "zoned"}, "times in 'at' have no zone, and those of"),
        ({"on": "n", "condition": "left.at < right.zoned"}, "no zone, and .* one"),
        ({"on": "n", "condition": "right.zoned < '2025-03-02 10:00'"}, "has no zone"),
        ({"on": "n", "right_time_zone": "Nowhere"}, "is not a known zone"),
        ({"on": "n", "select": "left.none"}, 'no column "none"'),
    ],
)
def test_failure(server, sides, arguments, message):
    # As a mark, this would lose to the module's.
    warnings.filterwarnings("ignore", ".*exact result")
    before = server.list_tables()
    for left, right in sides:
        with pytest.raises(rowjoin.Error, match=f"(?s){message}"):
            left.merge(right, **arguments)
    assert server.list_tables() == before
