# SPDX-License-Identifier: LGPL-2.1-or-later
"""The back end without a server: each upload and result is a temporary file."""

from ._backend import Backend, Draft, Table
from ._pipeline import Node
from ._scratch import Scratch, remove
from ._task import Task


class Embedded(Backend):
    label = "embedded"

    def __init__(self, scratch: Scratch) -> None:
        self._scratch = scratch
        self._tables: dict[str, Table] = {}

    def find(self, name: str, task: Task) -> Table | None:
        return self._tables.get(name)

    def list_tables(self) -> list[Table]:
        return list(self._tables.values())

    def store(self, rows: Node, draft: Draft, task: Task) -> Table:
        source, columns = self._scratch.save(rows, draft.name, task, draft.chunk_size)
        table = self._tables[draft.name] = draft.finish(source, columns)
        return table

    def adopt(self, source: Node, draft: Draft, task: Task) -> Table:
        table = self._tables[draft.name] = draft.finish(source, ())
        return table

    def drop(self, table: Table) -> None:
        self._tables.pop(table.name, None)
        remove(table.source)

    def close(self) -> None:
        self._tables.clear()
