# SPDX-License-Identifier: LGPL-2.1-or-later
"""What a connection needs of the place where its datasets live.

Argument checks, messages, naming, derivation, ``deep_cache``, ``errors="return"``, frames, the
files given to ``read`` and the async twins all lie above this interface. A back end says how
its tables are read, makes new ones, and keeps the registry of those that it made.

Its methods are called from any thread, also at the same time, and fail with ``Error``. One that
takes a task gives up when ``task.cancellable`` is cancelled, and then leaves nothing behind.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from ._columns import Column
from ._errors import DataNotFound
from ._pipeline import Node, Stats
from ._task import Task

# A "file" or a "table" is the user's own, and is never dropped.
Kind = Literal["file", "table", "upload", "result"]


@dataclass(frozen=True)
class Table:
    """A dataset's rows, and what is known of them."""

    name: str
    kind: Kind
    identity: str  # tells it from an earlier table of the same name
    parents: tuple[str, ...]  # the identities of the tables that it was made from
    source: Node  # the element that reads it, with its columns' types
    columns: tuple[Column, ...]


@dataclass(frozen=True)
class Operation:
    """An operation on datasets, as its element and its properties."""

    factory: Literal[
        "hashjoin",
        "mergejoin",
        "rowconcat",
        "rowsort",
        "rowselect",
        "rowdiff",
        "rowkeys",
        "rowgroup",
        "rowapply",
    ]
    properties: Mapping[str, object]  # spelled as in a launch line, enums too
    sides: tuple[Table, ...]  # may be files, or belong to other connections
    stats: Stats = field(default_factory=dict)  # filled when ``rows`` has run
    side_sinks: Mapping[str, Node] = field(default_factory=dict)  # by the pad's name

    @property
    def rows(self) -> Node:
        sources = tuple(side.source for side in self.sides)
        return Node(
            self.factory, self.properties, sources, stats=self.stats, side_sinks=self.side_sinks
        )


@dataclass(frozen=True)
class Draft:
    """A table that is about to be made."""

    name: str
    kind: Kind
    identity: str
    parents: tuple[str, ...]
    add_dtypes: Callable[[Sequence[Column]], Sequence[Column]]
    chunk_size: int | None = None  # rows to move at a time, where that can be set

    def finish(self, source: Node, columns: Sequence[Column]) -> Table:
        """The finished table. The registry has to store its columns' dtypes too."""
        labelled = tuple(self.add_dtypes(columns))
        return Table(self.name, self.kind, self.identity, self.parents, source, labelled)


class Backend(ABC):
    label: str  # for a connection's repr, so without a password
    max_name_size: int | None = None  # in bytes of UTF-8; longer names are shortened for it
    has_nanoseconds = True  # whether its timestamps can hold them
    keeps_native_types = True  # or else only its registry does, as a table has its own

    @abstractmethod
    def find(self, name: str, task: Task) -> Table | None:
        """The upload or result of that name, from the registry."""

    @abstractmethod
    def list_tables(self) -> list[Table]:
        """The whole registry, oldest first."""

    def is_taken(self, name: str, task: Task) -> bool:
        """Whether a new table cannot have this name."""
        return self.find(name, task) is not None

    def open_table(self, name: str, task: Task) -> Table:
        """One of the user's own tables, of the kind "table"."""
        raise DataNotFound(
            f"There is no table {name!r}: this connection has no database.\n"
            "Use read() for a file, or give connect() a database's URI."
        )

    def complete_inputs(self, source: Node, task: Task) -> Node:
        """Before an empty result is written: finds out which tables behind it have no rows."""
        return source

    def find_highlighted(self, table: Table, task: Task) -> Table:
        """The same rows with what a workbook shows of a diff, if this connection has kept that."""
        return table

    def run(self, operation: Operation, draft: Draft, task: Task) -> Table | None:
        """Makes and registers the result without a pipeline, or returns None if it cannot."""
        return None

    @abstractmethod
    def store(self, rows: Node, draft: Draft, task: Task) -> Table:
        """Runs ``rows`` into a new table, which keeps an upload's order, and registers it."""

    def adopt(self, source: Node, draft: Draft, task: Task) -> Table:
        """As store(), for an upload's temporary file, which may itself become the table."""
        return self.store(source, draft, task)

    @abstractmethod
    def drop(self, table: Table) -> None:
        """Removes an upload or a result, and its entry in the registry."""

    def disconnect(self) -> None:  # noqa: B027
        """Lets go of what it holds between calls. It can still be used."""

    @abstractmethod
    def close(self) -> None:
        """Called once, when no other call is under way."""
