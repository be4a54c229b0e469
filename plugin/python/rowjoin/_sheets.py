# SPDX-License-Identifier: LGPL-2.1-or-later
"""Several datasets as the sheets of one workbook."""

import os
from collections.abc import Mapping
from contextlib import ExitStack

from ._dataset import Dataset
from ._errors import Error
from ._options import to_path, to_properties
from ._pipeline import Node, run
from ._task import Task


def write_sheets(
    path: str | os.PathLike[str], sheets: Mapping[str, Dataset], **options: object
) -> None:
    """Write each dataset as the sheet of its name: all of them, or none if one fails.

    An existing workbook keeps its other sheets. The options are as in Dataset.write().
    """
    if not isinstance(sheets, Mapping) or not sheets:
        raise Error("sheets must map names to datasets, as in {'Matched': matched}.")
    for name, rows in sheets.items():
        if not isinstance(name, str) or not isinstance(rows, Dataset):
            raise Error(
                "sheets must map names to datasets, "
                f"not {type(name).__name__} to {type(rows).__name__}."
            )

    def work(task: Task) -> None:
        book = to_path(path)
        if not book.lower().endswith(".xlsx"):
            raise Error(f"{os.fsdecode(path)} is no workbook.\nEnd the name in .xlsx.")
        properties = to_properties("rowfilesink", options, ("location",))
        with ExitStack() as connections:
            sinks = []
            for name, rows in sheets.items():
                connections.enter_context(rows._session.catalog.using(task))
                source = rows._open_for_writing(task, is_workbook=True)
                place = {"location": to_path(f"{book}#{name}")}
                sinks.append(Node("rowfilesink", {**properties, **place}, (source,)))
            run(sinks[0], task, *sinks[1:])

    return next(iter(sheets.values()))._session.call(work)
