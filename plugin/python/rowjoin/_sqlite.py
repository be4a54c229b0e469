# SPDX-License-Identifier: LGPL-2.1-or-later
"""The back end on a SQLite file, which is only read. Uploads and results are temporary files."""

import os

from ._backend import Table
from ._embedded import Embedded
from ._errors import DataNotFound, MissingTableError
from ._pipeline import Node, peek_columns
from ._scratch import Scratch
from ._task import Task

SQLITE = "sqlite:"


class Sqlite(Embedded):
    def __init__(self, uri: str, scratch: Scratch, task: Task) -> None:
        super().__init__(scratch)
        path = uri.removeprefix(SQLITE).removeprefix("//")
        if path and not path.startswith(":memory:"):  # or else sqlsrc refuses it
            path = os.path.abspath(os.path.expanduser(path))
        self.label = self._uri = SQLITE + path
        peek_columns(Node("sqlsrc", {"uri": self._uri, "query": "SELECT 1"}), task)

    def open_table(self, name: str, task: Task) -> Table:
        given = {"uri": self._uri, "table": name}
        try:
            columns = peek_columns(Node("sqlsrc", {**given, "limit": 0}), task)
        except MissingTableError as failure:
            if (made := self.find(name, task)) is not None:
                return made
            raise DataNotFound(str(failure)) from None
        return Table(name, "table", f"table:{name}", (), Node("sqlsrc", given), columns)
