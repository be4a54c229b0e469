"""The datasets whose registry each registry-FORMAT folder holds, as SQL for each database."""

from datetime import date
from decimal import Decimal

import pandas as pd

SCHEMA = "stored_by_a_release"

ORDERS = pd.DataFrame(
    {
        "id": pd.Series([1, 2, 3], dtype="int8"),
        "size": pd.Categorical(["S", "L", "S"], ["S", "L"], ordered=True),
        "total": [Decimal("19.90"), Decimal("5.00"), None],
        "day": [date(2025, 3, 4), date(2025, 3, 5), date(2025, 3, 6)],
        "at": pd.to_datetime(["2025-03-04 14:30", "2025-07-01 08:00", None]).tz_localize("CET"),
    }
)
PEOPLE = pd.DataFrame({"id": [1, 2], "name": ["Åda", "it's 007"], "is_new": [True, False]})


def store(db):
    orders, people = db.upload_df(ORDERS, "orders"), db.upload_df(PEOPLE, "people")
    orders.merge(people, on="id").concat([people])
