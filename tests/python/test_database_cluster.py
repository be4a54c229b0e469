"""Distributed tables on two ClickHouse servers, where no row has its partners on its own shard."""

import databases
import dataset_cases as cases
import doors
import option_cases as options
import pandas as pd
import pytest
import rowjoin

# The keys repeat on purpose.
pytestmark = pytest.mark.filterwarnings("error", "ignore:.*several partners")

# The (key, value) rows of each side, for each shard.
SHARES = {
    "left": ([(1, 10), (1, 11), (3, 12), (None, 13)], [(2, 14), (4, 15), (None, 16)]),
    "right": ([(2, 20), (2, 5), (5, 22)], [(1, 11), (6, 24), (None, 25)]),
}


@pytest.fixture(scope="module")
def shards():
    first = databases.Clickhouse(databases.get_variable("ROWJOIN_TEST_CLICKHOUSE"))
    uri = databases.get_variable("ROWJOIN_TEST_CLICKHOUSE_2")
    both = [first, databases.Clickhouse(uri, first.name)]
    for side, shares in SHARES.items():
        for shard, rows in zip(both, shares, strict=True):
            local = f"{shard.own}.{side}_local"
            columns = "(k Nullable(Int64), v Int64)"
            shard.sql(f"CREATE TABLE {local} {columns} ENGINE = MergeTree() ORDER BY tuple()")
            shard.sql(f"INSERT INTO {local} VALUES {str(rows)[1:-1].replace('None', 'NULL')}")
        engine = f"Distributed(two_shards, {first.own}, {side}_local)"
        first.sql(f"CREATE TABLE {first.own}.{side}_all AS {local} ENGINE = {engine}")
    yield both
    for shard in both:
        shard.close()


@pytest.fixture(scope="module")
def sides(shards):
    frames = [pd.DataFrame(a + b, columns=["k", "v"], dtype="Int64") for a, b in SHARES.values()]
    with shards[0].connect() as db, rowjoin.connect() as embedded:
        tables = [db.table(f"{shards[0].own}.{side}_all") for side in SHARES]
        yield tables, list(map(embedded.upload_df, frames))


@pytest.mark.parametrize(
    "arguments",
    [{}, {"condition": "left.v < right.v"}, {"null_keys": "match", "overlap": "suffix"}],
    ids=["plain", "condition", "nulls"],
)
@pytest.mark.parametrize("how", [*options.HOWS, "cross"])
def test_merge(sides, how, arguments):
    actual, expected = (left.merge(right, how, "k", **arguments) for left, right in sides)
    assert cases.in_any_order(actual) == cases.in_any_order(expected)


@pytest.mark.parametrize("how", ["left_semi", "left_anti"])
def test_no_limit_ends_a_shards_join_early(shards, how):
    """Now and then, ClickHouse 18 would fail with "Table default._data1 doesn't exist"."""
    requests = []
    with (
        databases.relaying(shards[0].uri, requests.append) as (uri, _answers),
        rowjoin.connect(uri, schema=shards[0].schema) as db,
    ):
        left, right = (db.table(f"{shards[0].own}.{side}_all") for side in SHARES)
        left.merge(right, how, "k")
        with pytest.warns(Warning, match="matched"):
            left.merge(right, how, left_on="v", right_on="k")
    joins = [request for request in requests if b"GLOBAL" in request]
    assert joins and not [join for join in joins if b"LIMIT" in join]


def test_concat(sides):
    actual, expected = (left.concat([right]) for left, right in sides)
    assert cases.in_any_order(actual) == cases.in_any_order(expected)


def test_validate_sees_all_shards(sides):
    left, right = sides[0]
    with pytest.raises(rowjoin.Error, match="appears more than once"):
        left.merge(right, on="k", key_type="text", null_keys="match", validate="1:m")


def count_joins(shard):
    shard.sql("SYSTEM FLUSH LOGS")
    logged = f"SELECT query FROM system.query_log WHERE query LIKE '%{shard.own}.left_local%'"
    return sum("JOIN" in query for query in shard.sql(logged))


def test_the_other_shard_joins_too(shards):
    first, second = shards
    with rowjoin.connect(first.uri + "?log_queries=1", schema=first.schema) as db:
        left, right = (db.table(f"{first.own}.{side}_all") for side in SHARES)
        name = left.merge(right, on="k").name
    assert count_joins(second) > 0
    described = f"SELECT engine FROM system.tables WHERE database = '{first.schema}' AND name = "
    assert first.sql(f"{described} '{name}'") == ["MergeTree"]


def test_the_command_joins_on_the_cluster(shards):
    first, second = shards
    uri = f"{first.uri}?log_queries=1#{first.own}."
    join = ["rowjoin", uri + "left_all", uri + "right_all", "--on=k", "--how=outer"]
    streamed = doors.run(*join).stdout.splitlines()[1:]
    before = count_joins(second)
    for if_exists, count in [("fail", 1), ("append", 2), ("replace", 1)]:
        done = doors.run(*join, "-o", uri + "joined", f"--if-exists={if_exists}")
        assert done.returncode == 0 and "this machine" not in done.stderr
        stored = doors.run("rowjoin", "select", uri + "joined").stdout.splitlines()[1:]
        assert sorted(stored) == sorted(streamed * count) != []
    assert count_joins(second) > before
