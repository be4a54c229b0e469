"""A registry that a release stored opens whole, and can be worked on."""

from pathlib import Path

import databases
import pytest
import stored
from pandas.testing import assert_frame_equal

FORMATS = sorted(Path(__file__).parent.glob("registry-*"))
MERGED, STACKED = "orders__op_1", "orders__op_1__op_2"


@pytest.fixture(params=FORMATS, ids=lambda folder: folder.name)
def folder(request):
    return request.param


@pytest.fixture(params=databases.NAMES)
def server(request, folder, tmp_path):
    opened = databases.open_server(request.param, tmp_path)
    statements = (folder / f"{request.param}.sql").read_text()
    for statement in statements.replace(stored.SCHEMA, opened.schema).splitlines():
        opened.sql(statement)
    yield opened
    opened.close()


def test_stored_datasets(server):
    with server.connect() as db:
        orders, people = db.set_active("orders"), db.set_active("people")
        assert_frame_equal(orders.to_pandas(), stored.ORDERS)
        assert_frame_equal(people.to_pandas(), stored.PEOPLE)

        merged = db.set_active(MERGED).to_pandas().sort_values("id_x", ignore_index=True)
        assert list(merged["name"]) == ["Åda", "it's 007"]
        assert (merged["id_x"].dtype, merged["size"].dtype) == tuple(stored.ORDERS.dtypes[:2])
        assert len(list(db.set_active(STACKED))) == 4

        assert len(list(people.merge(orders, on="id"))) == 2
        db.delete_table(people)  # and all that was derived from it, then or now
    assert server.list_tables() == ["orders", "rowjoin_registry"]
