# SPDX-License-Identifier: LGPL-2.1-or-later
"""A connection's datasets: their names, what each was made from, and how long they live."""

import itertools
import threading
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from copy import deepcopy
from dataclasses import replace
from typing import NamedTuple

from . import _files, _frames
from ._arrow_types import list_with_nanoseconds
from ._backend import Backend, Draft, Table
from ._columns import Column
from ._errors import CountError, DataNotFound, Error, NameTakenError
from ._gst import native, quote_name
from ._operations import Plan
from ._options import suggest, to_properties
from ._pipeline import Node, Stats, peek_columns, read_batches
from ._scratch import Scratch, make_rows_source, remove
from ._task import Task


class Shape(NamedTuple):
    """The options that a table and a frame share with a file."""

    rename: object = None
    explode: object = None


_UNCHANGED = Shape()


class Catalog:
    def __init__(self, backend: Backend, scratch: Scratch, *, keeps_results: bool) -> None:
        self.backend = backend
        self.is_closed = False
        self._scratch = scratch
        self._keeps_results = keeps_results
        self._files: dict[str, _files.File] = {}
        self._user_tables: dict[str, Table] = {}
        self._stats: dict[str, Stats] = {}  # of results and uploads, by their identity
        self._lock = threading.Condition()  # for what follows
        self._tasks: list[Task] = []
        self._reserved: set[str] = set()
        self._last_number = 0

    @contextmanager
    def using(self, task: Task) -> Iterator[None]:
        """Registers a running task, so that close() can cancel it and wait for it."""
        with self._lock:
            self.check_open()
            self._tasks.append(task)
        try:
            yield
        finally:
            with self._lock:
                self._tasks.remove(task)
                self._lock.notify_all()

    def check_open(self) -> None:
        if self.is_closed:
            raise Error("backend and data_id required")

    def close(self) -> None:
        with self._lock:
            if self.is_closed:
                return
            self.is_closed = True
            self._tasks = [task for task in self._tasks if not task.is_inherited]
            for task in self._tasks:
                task.cancel()
            self._lock.wait_for(lambda: not self._tasks)
        try:
            self.backend.close()
        finally:
            self._scratch.close()

    def list_names(self) -> list[str]:
        made = [table.name for table in self.backend.list_tables()]
        return [*self._files, *self._user_tables, *made]

    def find(self, name: str, task: Task) -> Table:
        if (file := self._files.get(name)) is not None:
            return file.refresh(task)
        if (table := self.backend.find(name, task) or self._user_tables.get(name)) is not None:
            return table
        raise DataNotFound(f"There is no dataset {name!r}.{suggest(name, self.list_names())}")

    def refresh(self, known: Table, task: Task) -> Table:
        """The table as it is now."""
        self.check_open()
        table: Table | None = None
        if known.kind == "file" and (file := self._files.get(known.name)) is not None:
            table = file.refresh(task)
        elif known.kind == "table" and known.name in self._user_tables:
            table = self.backend.open_table(known.name, task)
            given = known.source.properties
            table = _reshape_table(table, Shape(given.get("rename"), given.get("explode")), task)
        elif known.kind in ("upload", "result"):
            table = self.backend.find(known.name, task)
        if table is not None and table.identity == known.identity:
            return table
        if known.kind == "result" and not self._keeps_results:
            raise DataNotFound(
                f"The result {known.name!r} was not kept.\nConnect with deep_cache=True to use it."
            )
        raise DataNotFound(f"The dataset {known.name!r} was deleted.")

    @contextmanager
    def _reserving(self, stem: str, endings: Iterator[str], task: Task) -> Iterator[str]:
        """Reserves the first name that no dataset and no running operation has."""
        with self._lock:
            names = (self._fit(stem, ending) for ending in endings)
            name = next(name for name in names if self._is_free(name, task))
            self._reserved.add(name)
        try:
            yield name
        finally:
            with self._lock:
                self._reserved.remove(name)

    def _is_free(self, name: str, task: Task) -> bool:
        own = (self._reserved, self._files, self._user_tables)
        return not any(name in names for names in own) and not self.backend.is_taken(name, task)

    def _fit(self, stem: str, ending: str) -> str:
        limit = self.backend.max_name_size
        room = None if limit is None else limit - len(ending)
        return stem.encode(errors="replace")[:room].decode(errors="ignore") + ending

    def _count_results(self) -> Iterator[str]:
        while True:
            self._last_number += 1
            yield f"__op_{self._last_number}"

    def read(self, properties: Mapping[str, object], task: Task) -> Table:
        for file in list(self._files.values()):
            if file.table.identity == _files.identify(properties):
                return file.refresh(task)
        stem = _files.name_after(str(properties["location"]))
        with self._reserving(stem, _count_copies(), task) as name:
            file = self._files[name] = _files.File(name, properties, self._scratch, task)
        return file.table

    def open_table(self, name: str, shape: Shape, task: Task) -> Table:
        table = self.backend.open_table(name, task)
        if table.kind == "table":
            self._user_tables[table.name] = table
        elif shape.rename is not None:
            raise Error(f"{name!r} is a dataset, not a table.\nRename its columns with select().")
        elif shape.explode is not None:
            raise Error(
                f"{name!r} is a dataset, not a table.\nGive explode to read(), as its file is read."
            )
        return _reshape_table(table, shape, task)

    def _make(
        self, stem: str, endings: Iterator[str], make: Callable[[str], Table], task: Task
    ) -> Table:
        """Makes a table under the first free name. Retries if another connection takes it."""
        while True:
            with self._reserving(stem, endings, task) as name, suppress(NameTakenError):
                return make(name)

    def _read_upload(self, rows: Node, columns: Sequence[Column], task: Task) -> Node:
        """Timestamps that the database would round are stored as text."""
        names = [] if self.backend.has_nanoseconds else list_with_nanoseconds(rows, columns, task)
        if not names:
            return rows
        types = ",".join(f"{quote_name(each)}:text" for each in names)
        return replace(rows, properties={**rows.properties, "column-types": types})

    def upload(self, frame: object, stem: str, task: Task, shape: Shape = _UNCHANGED) -> Table:
        rows, columns = _frames.open_frame(frame)
        plain = [replace(column, native_type=None) for column in columns]

        def make(name: str) -> Table:
            draft = Draft(name, "upload", uuid.uuid4().hex, (), lambda _: columns)
            source = _reshape(make_rows_source(path, name), shape)
            return self.backend.adopt(self._read_upload(source, columns, task), draft, task)

        # Only once, however many names are tried: a stream may not give its rows again.
        with self._scratch.new_file() as path:
            rows.save(path, columns if self.backend.keeps_native_types else plain, task)
            if shape != _UNCHANGED:
                columns = _reshape_columns(columns, make_rows_source(path, stem), shape, task)
            table = self._make(stem, _count_copies(), make, task)
        if table.source.properties.get("location") != path:
            remove(make_rows_source(path, stem))
        return self._keep(table, task)

    def run(self, plan: Plan, chunk_size: int | None, task: Task) -> Table:
        operation = plan.operation
        parents = tuple(side.identity for side in operation.sides)

        def make(name: str) -> Table:
            draft = Draft(name, "result", uuid.uuid4().hex, parents, plan.add_dtypes, chunk_size)
            made = self.backend.run(operation, draft, task)
            return made or self.backend.store(operation.rows, draft, task)

        table = self._make(operation.sides[0].name, self._count_results(), make, task)
        if operation.stats:
            self._stats[table.identity] = operation.stats
        if self._keeps_results:
            return self._keep(table, task)
        self.backend.drop(table)
        return table

    def find_stats(self, known: Table, task: Task) -> Stats | None:
        """Where no join of this connection has left any, the rows are counted."""
        if known.kind != "result":
            return None
        if "rows_out" not in self._stats.get(known.identity, {}):
            self.count_rows(known, task)
        return deepcopy(self._stats[known.identity])

    def count_rows(self, known: Table, task: Task) -> int:
        """Uploads and results never change, and so are counted only once."""
        table = self.refresh(known, task)
        is_own = table.kind in ("upload", "result")
        stats = self._stats.setdefault(table.identity, {}) if is_own else {}
        if "rows_out" not in stats:
            try:
                stats["rows_out"] = sum(map(native.count_rows, read_batches(table.source, task)))
            except Error as failure:
                raise CountError(str(failure)) from None
        return int(stats["rows_out"])

    @contextmanager
    def uploading(self, frame: object, task: Task) -> Iterator[Table]:
        """An upload that lasts for one operation."""
        table = self.upload(frame, "frame", task)
        task.undo = None
        try:
            yield table
        finally:
            with suppress(Error):  # the operation's own outcome counts
                self.backend.drop(table)

    def _keep(self, table: Table, task: Task) -> Table:
        def undo() -> None:
            with self.using(task):
                self.backend.drop(table)

        task.undo = undo
        return table

    def find_to_delete(self, name: str, task: Task) -> Table:
        """A file need not exist any more to be forgotten."""
        return self._files[name].table if name in self._files else self.find(name, task)

    def delete(self, target: Table) -> None:
        made = self.backend.list_tables()
        identities = {target.identity}
        for table in made:  # parents are older than their results
            if identities.intersection(table.parents):
                identities.add(table.identity)
        self._drop(made, lambda table: table.identity in identities)
        if target.kind == "file":
            self._files.pop(target.name).forget()
        elif target.kind == "table":
            del self._user_tables[target.name]

    def clear_results(self) -> None:
        self._drop(self.backend.list_tables(), lambda table: table.kind == "result")

    def _drop(self, tables: list[Table], is_doomed: Callable[[Table], bool]) -> None:
        """Newest first, so that a failure leaves no result without its parents."""
        for table in filter(is_doomed, reversed(tables)):
            self.backend.drop(table)


def _reshape(source: Node, shape: Shape) -> Node:
    given = to_properties(source.factory, shape._asdict(), reserved=())
    return replace(source, properties={**source.properties, **given})


def _reshape_columns(
    columns: Sequence[Column], source: Node, shape: Shape, task: Task
) -> list[Column]:
    """A column keeps what is known of it, unless it now holds the elements of its lists."""
    before = peek_columns(source, task)
    after = peek_columns(_reshape(source, shape), task)
    return [
        replace(own, name=new.name)
        if (old.type, old.native_type) == (new.type, new.native_type)
        else new
        for own, old, new in zip(columns, before, after, strict=True)
    ]


def _reshape_table(table: Table, shape: Shape, task: Task) -> Table:
    if shape == _UNCHANGED:
        return table
    source = _reshape(table.source, shape)
    found = peek_columns(replace(source, properties={**source.properties, "limit": 0}), task)
    return replace(table, source=source, columns=found)


def _count_copies() -> Iterator[str]:
    return itertools.chain([""], (f"_{number}" for number in itertools.count(2)))
