# SPDX-License-Identifier: LGPL-2.1-or-later
"""Datasets: rows in a file or a table, and the operations on them."""

import itertools
import os
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from datetime import timedelta
from decimal import Decimal
from numbers import Integral
from typing import Any, TypeVar

from . import _arrow, _frames
from ._arrow_types import Field, list_fields
from ._backend import Table
from ._display import Preview, Rows
from ._errors import Error
from ._gst import is_c_string, native
from ._operations import (
    Keys,
    Plan,
    Tolerance,
    check_chunk_size,
    plan_apply,
    plan_concat,
    plan_diff,
    plan_find_keys,
    plan_group_by,
    plan_join,
    plan_merge,
    plan_merge_asof,
    plan_select,
    plan_sort,
    plan_unique,
)
from ._options import to_location, to_path, to_properties
from ._pipeline import Node, run
from ._session import Session, Work
from ._task import Task
from ._values import read_rows

T = TypeVar("T")

# A dataset, a path or a frame. The libraries of frames may be absent, and so cannot be named.
Other = object

_PREVIEW_ROWS = 5


class Dataset:
    """Rows that stay in their file or table. Operations run at once, and give a new dataset.

    An operation's other side is a dataset, a file's path or a frame.
    """

    __module__ = "rowjoin"

    def __init__(self, session: Session, table: Table) -> None:
        self._session = session
        self._known = table
        self._arrow_fields: tuple[Table, list[Field]] | None = None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Dataset) and self._identify() == other._identify()

    def __hash__(self) -> int:
        return hash(self._identify())

    def _identify(self) -> tuple[object, ...]:
        given = self._known.source.properties
        return self._session, self._known.identity, given.get("rename"), given.get("explode")

    def _find(self, task: Task) -> Table:
        return self._session.catalog.refresh(self._known, task)

    @property
    def name(self) -> str:
        """What set_active() and delete_table() know it by."""
        return self._known.name

    @property
    def columns(self) -> list[str]:
        """The columns' names, in order."""
        return [column.name for column in self._session.get(self._find).columns]

    @property
    def dtypes(self) -> dict[str, str]:
        """Each column's type by its name, as ``column_types`` spells it."""
        return {column.name: column.type.nick for column in self._session.get(self._find).columns}

    def __len__(self) -> int:
        """The number of rows. A file or a user's table is read for it each time."""
        return self._session.get(lambda task: self._session.catalog.count_rows(self._known, task))

    def __bool__(self) -> bool:
        """Always true, so that a test reads no rows."""
        return True

    @property
    def stats(self) -> dict[str, Any] | None:
        """What the operation that made this result read and matched. None for other datasets."""
        return self._session.get(lambda task: self._session.catalog.find_stats(self._known, task))

    def __iter__(self) -> Generator[dict[str, Any], None, None]:
        """The rows as dicts, read as they are taken."""
        return self._iterate(self._session.get(self._find))

    def _iterate(self, table: Table) -> Generator[dict[str, Any], None, None]:
        task = self._session.new_task()
        with closing(read_rows(table, task)) as rows:
            yield from self._attend(rows, task)

    def _attend(self, items: Iterator[T], task: Task) -> Iterator[T]:
        """For what is read outside of a call: gives its warnings, and fails after close()."""
        self._session.catalog.check_open()
        for item in items:
            if task.warnings:
                task.warn()
            yield item
            self._session.catalog.check_open()
        task.warn()

    def _head(self, n: int, task: Task) -> Rows:
        if not isinstance(n, Integral) or n < 0:
            raise Error(f"n must be a whole number, and not negative: {n!r}.")
        table = self._find(task)
        with closing(read_rows(table, task)) as rows:
            return Rows(itertools.islice(rows, n), [column.name for column in table.columns])

    def head(self, n: int = 5) -> list[dict[str, Any]]:
        """The first rows, as a list of dicts that prints as a table."""
        return self._session.call(lambda task: self._head(n, task))

    def to_pandas(self) -> Any:
        """All rows as a pandas frame, in memory."""
        return self._session.call(lambda task: _frames.read_frame(self._find(task), task))

    def to_arrow(self) -> Any:
        """All rows as a pyarrow table, in memory."""
        return self._session.call(lambda task: _arrow.read_table(self._find(task), task))

    def to_polars(self) -> Any:
        """All rows as a Polars frame, in memory."""
        return self._session.call(lambda task: _arrow.read_polars(self._find(task), task))

    def _describe_for_arrow(self, task: Task) -> tuple[Table, list[Field]]:
        """Finding the fields may take a pass, so they are kept while the rows stay the same."""
        table = self._find(task)
        known = self._arrow_fields
        if known is None or (known[0] is not table and table.kind in ("file", "table")):
            known = self._arrow_fields = (table, list_fields(table, task))
        return table, known[1]

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """A new Arrow stream of the rows, which are read as they are taken."""
        table, fields = self._session.get(self._describe_for_arrow)
        task = self._session.new_task()
        return _arrow.make_stream(table, fields, task, lambda arrays: self._attend(arrays, task))

    def _open_for_writing(self, task: Task, *, is_workbook: bool) -> Node:
        backend, table = self._session.catalog.backend, self._find(task)
        if is_workbook:
            table = backend.find_highlighted(table, task)
        return backend.complete_inputs(table.source, task)

    def write(self, path: str | os.PathLike[str], **options: object) -> dict[str, int] | None:
        """Write a file in the format that its name gives, or ``URI#table``, if all goes well.

        The options are the properties of rowfilesink, such as ``delimiter``, ``null_text``,
        ``encoding``, ``escape_formulas``, ``format``, ``allow_empty`` and ``if_exists``. For a
        table they are those of sqlsink, such as ``if_exists``, ``output_key`` and ``blanks``.
        ``book.xlsx#Name`` writes that sheet, and keeps the workbook's others.
        An upsert returns the numbers of rows that were ``updated`` and ``added``.
        """

        def work(task: Task) -> dict[str, int] | None:
            if isinstance(path, str) and is_c_string(path) and native.is_database_uri(path):
                factory, target = "sqlsink", {"uri": path}
            else:
                factory, target = "rowfilesink", {"location": to_path(path)}
            reserved = ("location", "uri", "mark")
            properties = {**to_properties(factory, options, reserved), **target}
            counts: dict[str, int] | None = {} if properties.get("if-exists") == "upsert" else None
            name = target.get("location", "")
            is_workbook = properties.get("format") == "xlsx" or native.names_workbook(name)
            rows = self._open_for_writing(task, is_workbook=is_workbook)
            run(Node(factory, properties, (rows,), stats=counts), task)
            return counts

        return self._session.call(work)

    def _preview(self) -> Preview:
        try:
            rows = self._session.get(lambda task: self._head(_PREVIEW_ROWS + 1, task))
        except Error as failure:
            return Preview(f"Dataset {self.name} cannot be read: {failure}", [], [])
        count = len(rows.columns)
        title = f"Dataset {self.name}: {count} column{'' if count == 1 else 's'}"
        return Preview(title, rows.columns, rows[:_PREVIEW_ROWS], len(rows) > _PREVIEW_ROWS)

    def __repr__(self) -> str:
        return self._preview().to_text()

    def _repr_html_(self) -> str:
        return self._preview().to_html()

    def _open_side(self, given: Other, uploads: ExitStack, task: Task) -> Table:
        catalog = self._session.catalog
        if isinstance(given, Dataset):
            return given._find(task)
        if isinstance(given, str | os.PathLike):
            return catalog.read({"location": to_location(given)}, task)
        return uploads.enter_context(catalog.uploading(given, task))

    def _operate(
        self, others: object, chunk_size: object, make_plan: Callable[[Any], Plan]
    ) -> Work["Dataset"]:
        def work(task: Task) -> Dataset:
            task.is_operation = True
            size = check_chunk_size(chunk_size)
            given = [self, *map(_check_side, _list_sides(others))]
            with ExitStack() as uploads:
                plan = make_plan(tuple(self._open_side(each, uploads, task) for each in given))
                task.inputs.clear()  # opening a side may have run a pipeline of its own
                result = self._session.catalog.run(plan, size, task)
            return Dataset(self._session, result)

        return work

    def merge(
        self,
        right_ops: Other,
        how: str = "inner",
        on: Keys = None,
        left_on: Keys = None,
        right_on: Keys = None,
        suffixes: Sequence[str | None] = ("_x", "_y"),
        chunk_size: int | None = None,
        *,
        semi: str | None = None,
        **options: object,
    ) -> "Dataset":
        """Join with another dataset. Every column that both have gets a suffix, keys too.

        Args:
            how: inner, left, right, outer, cross, left_anti or right_anti.
            on: the key, as a name or a list; or give ``left_on`` and ``right_on``.
            chunk_size: rows to move at a time. It never changes the result.
            semi: "left" or "right", for only that side's rows that have a match.
            options: the other join properties, such as ``key_type``, ``trim``, ``ignore_case``,
                ``null_keys``, ``condition``, ``select``, ``indicator``, ``validate``, ``limit``,
                ``drop``, ``match``, ``left_key``, ``right_key``, ``min_matched`` and
                ``memory_limit``.
                ``similar`` pairs the rows whose text in those columns is most alike; with it go
                ``min_score``, ``score``, and the paths ``review`` and ``decisions``.
        """
        keys = (on, left_on, right_on)
        work = self._operate(
            [right_ops], chunk_size, lambda s: plan_merge(s, how, keys, suffixes, semi, options)
        )
        return self._session.call(work)

    __call__ = merge

    async def amerge(
        self,
        right_ops: Other,
        how: str = "inner",
        on: Keys = None,
        left_on: Keys = None,
        right_on: Keys = None,
        suffixes: Sequence[str | None] = ("_x", "_y"),
        chunk_size: int | None = None,
        *,
        semi: str | None = None,
        **options: object,
    ) -> "Dataset":
        """As merge(), but it leaves the event loop free and can be cancelled."""
        keys = (on, left_on, right_on)
        work = self._operate(
            [right_ops], chunk_size, lambda s: plan_merge(s, how, keys, suffixes, semi, options)
        )
        return await self._session.call_async(work)

    def join(
        self,
        right_ops: Other,
        how: str = "left",
        on: Keys = None,
        lsuffix: str = "",
        rsuffix: str = "",
        chunk_size: int | None = None,
        *,
        semi: str | None = None,
        **options: object,
    ) -> "Dataset":
        """As merge(), but without ``on`` the common columns are the key.

        Shared left columns other than keys get ``lsuffix``. Shared right columns get
        ``rsuffix``, or ``_right`` when that is empty.
        """
        suffixes = (lsuffix, rsuffix)
        work = self._operate(
            [right_ops], chunk_size, lambda s: plan_join(s, how, on, suffixes, semi, options)
        )
        return self._session.call(work)

    async def ajoin(
        self,
        right_ops: Other,
        how: str = "left",
        on: Keys = None,
        lsuffix: str = "",
        rsuffix: str = "",
        chunk_size: int | None = None,
        *,
        semi: str | None = None,
        **options: object,
    ) -> "Dataset":
        """As join(), but it leaves the event loop free and can be cancelled."""
        suffixes = (lsuffix, rsuffix)
        work = self._operate(
            [right_ops], chunk_size, lambda s: plan_join(s, how, on, suffixes, semi, options)
        )
        return await self._session.call_async(work)

    def merge_asof(
        self,
        right: Other,
        on: str | None = None,
        left_on: str | None = None,
        right_on: str | None = None,
        *,
        by: Keys = None,
        left_by: Keys = None,
        right_by: Keys = None,
        suffixes: Sequence[str | None] = ("_x", "_y"),
        tolerance: float | Decimal | str | timedelta | None = None,
        allow_exact_matches: bool = True,
        direction: str = "backward",
        how: str = "left",
        chunk_size: int | None = None,
        **options: object,
    ) -> "Dataset":
        """Give each row the right row that is closest in a column. Neither side need be sorted.

        Args:
            on: that column, of numbers or times; or give ``left_on`` and ``right_on``.
            by: columns that have to be equal; or give ``left_by`` and ``right_by``.
            tolerance: the greatest distance: a number, a timedelta, or a text such as "90s".
            direction: "backward" for the last row at or before, "forward" or "nearest".
            options: the other join properties, as in merge().
        """
        ons, bys = (on, left_on, right_on), (by, left_by, right_by)
        options.update(tolerance=tolerance, direction=direction)
        options.setdefault("exact_matches", allow_exact_matches)
        work = self._operate(
            [right], chunk_size, lambda s: plan_merge_asof(s, how, ons, bys, suffixes, options)
        )
        return self._session.call(work)

    async def amerge_asof(
        self,
        right: Other,
        on: str | None = None,
        left_on: str | None = None,
        right_on: str | None = None,
        *,
        by: Keys = None,
        left_by: Keys = None,
        right_by: Keys = None,
        suffixes: Sequence[str | None] = ("_x", "_y"),
        tolerance: float | Decimal | str | timedelta | None = None,
        allow_exact_matches: bool = True,
        direction: str = "backward",
        how: str = "left",
        chunk_size: int | None = None,
        **options: object,
    ) -> "Dataset":
        """As merge_asof(), but it leaves the event loop free and can be cancelled."""
        ons, bys = (on, left_on, right_on), (by, left_by, right_by)
        options.update(tolerance=tolerance, direction=direction)
        options.setdefault("exact_matches", allow_exact_matches)
        work = self._operate(
            [right], chunk_size, lambda s: plan_merge_asof(s, how, ons, bys, suffixes, options)
        )
        return await self._session.call_async(work)

    def diff(
        self,
        new: Other,
        on: Keys = None,
        *,
        left_on: Keys = None,
        right_on: Keys = None,
        ignore: Keys = None,
        compare: Keys = None,
        tolerance: Tolerance | Mapping[str, Tolerance] | None = None,
        chunk_size: int | None = None,
        **options: object,
    ) -> "Dataset":
        """The rows that were added, removed or changed in ``new``. Its ``stats`` count them.

        Args:
            on: the key, as a name or a list; or give ``left_on`` and ``right_on``. Without one,
                whole rows are compared.
            ignore: columns not to compare; or give the only ones as ``compare``.
            tolerance: quantities this close are equal. A dict gives it by column, as in
                ``{"total": 0.01, "rate": "0.1%"}``.
            options: the other properties of rowdiff, such as ``layout="cells"``,
                ``compare_as={"total": "number"}``, ``repeats="pair"``, ``sorted``,
                ``left_key``, ``right_key``, ``select``, ``drop`` and ``limit``.
        """
        options.update(ignore=ignore, compare=compare, tolerance=tolerance)
        keys = (on, left_on, right_on)
        work = self._operate([new], chunk_size, lambda s: plan_diff(s, keys, options))
        return self._session.call(work)

    async def adiff(
        self,
        new: Other,
        on: Keys = None,
        *,
        left_on: Keys = None,
        right_on: Keys = None,
        ignore: Keys = None,
        compare: Keys = None,
        tolerance: Tolerance | Mapping[str, Tolerance] | None = None,
        chunk_size: int | None = None,
        **options: object,
    ) -> "Dataset":
        """As diff(), but it leaves the event loop free and can be cancelled."""
        options.update(ignore=ignore, compare=compare, tolerance=tolerance)
        keys = (on, left_on, right_on)
        work = self._operate([new], chunk_size, lambda s: plan_diff(s, keys, options))
        return await self._session.call_async(work)

    def apply(
        self,
        changes: Other,
        on: Keys = None,
        *,
        left_on: Keys = None,
        right_on: Keys = None,
        latest: str | None = None,
        delete_where: str | None = None,
        chunk_size: int | None = None,
        **options: object,
    ) -> "Dataset":
        """These rows, updated, added to and deleted as ``changes`` say. Its ``stats`` count that.

        Args:
            changes: rows with the key and the columns to set, or the result of diff().
            on: the key, as a name or a list; or give ``left_on`` and ``right_on``.
            latest: a column of times or numbers that orders the changes. One that is older than
                the row here is skipped.
            delete_where: a test for the changes that delete their rows, such as ``"op = 'D'"``.
            options: the other properties of rowapply, such as ``blanks="clear"`` and
                ``extra_columns="add"``.
        """
        options.update(latest=latest, delete_where=delete_where)
        keys = (on, left_on, right_on)
        work = self._operate([changes], chunk_size, lambda s: plan_apply(s, keys, options))
        return self._session.call(work)

    async def aapply(
        self,
        changes: Other,
        on: Keys = None,
        *,
        left_on: Keys = None,
        right_on: Keys = None,
        latest: str | None = None,
        delete_where: str | None = None,
        chunk_size: int | None = None,
        **options: object,
    ) -> "Dataset":
        """As apply(), but it leaves the event loop free and can be cancelled."""
        options.update(latest=latest, delete_where=delete_where)
        keys = (on, left_on, right_on)
        work = self._operate([changes], chunk_size, lambda s: plan_apply(s, keys, options))
        return await self._session.call_async(work)

    def find_keys(self, other: Other = None, **options: object) -> "Dataset":
        """The likeliest keys to join ``other`` on, or without it the columns that are unique.

        Args:
            options: ``temp_dir``.
        """
        others = None if other is None else [other]
        return self._session.call(self._operate(others, None, lambda s: plan_find_keys(s, options)))

    async def afind_keys(self, other: Other = None, **options: object) -> "Dataset":
        """As find_keys(), but it leaves the event loop free and can be cancelled."""
        others = None if other is None else [other]
        work = self._operate(others, None, lambda s: plan_find_keys(s, options))
        return await self._session.call_async(work)

    def sort(
        self,
        by: str | Sequence[str],
        ascending: bool | Sequence[bool] = True,
        *,
        chunk_size: int | None = None,
        **options: object,
    ) -> "Dataset":
        """The rows in the order of some columns. Ties keep their order, and null is the least.

        Args:
            ascending: for all keys, or a list with one for each.
            options: the other properties of rowsort, such as ``key_type`` and ``memory_limit``.
        """
        work = self._operate(None, chunk_size, lambda s: plan_sort(s[0], by, ascending, options))
        return self._session.call(work)

    async def asort(
        self,
        by: str | Sequence[str],
        ascending: bool | Sequence[bool] = True,
        *,
        chunk_size: int | None = None,
        **options: object,
    ) -> "Dataset":
        """As sort(), but it leaves the event loop free and can be cancelled."""
        work = self._operate(None, chunk_size, lambda s: plan_sort(s[0], by, ascending, options))
        return await self._session.call_async(work)

    def unique(
        self,
        on: Keys = None,
        *,
        keep: str = "first",
        latest: str | None = None,
        dropped: str | os.PathLike[str] | None = None,
        chunk_size: int | None = None,
        **options: object,
    ) -> "Dataset":
        """One row for each key, in this dataset's order. Its ``stats`` count the dropped rows.

        Args:
            on: the key, as a name or a list. Without one, whole rows are compared.
            keep: the "first" or the "last" of a key's rows; with ``latest``, of a tie.
            latest: keeps the row with the greatest value in this column.
            dropped: a file that gets the other rows.
            options: the other properties of rowgroup, such as ``ignore_case``, ``trim``,
                ``null_keys`` and ``sorted``.
        """
        options["keep"] = keep
        work = self._operate(
            None, chunk_size, lambda s: plan_unique(s[0], on, latest, dropped, options)
        )
        return self._session.call(work)

    async def aunique(
        self,
        on: Keys = None,
        *,
        keep: str = "first",
        latest: str | None = None,
        dropped: str | os.PathLike[str] | None = None,
        chunk_size: int | None = None,
        **options: object,
    ) -> "Dataset":
        """As unique(), but it leaves the event loop free and can be cancelled."""
        options["keep"] = keep
        work = self._operate(
            None, chunk_size, lambda s: plan_unique(s[0], on, latest, dropped, options)
        )
        return await self._session.call_async(work)

    def group_by(
        self,
        by: Keys = None,
        select: str | None = None,
        *,
        chunk_size: int | None = None,
        **options: object,
    ) -> "Dataset":
        """A row of totals for each group, in the order in which the groups first appear.

        Args:
            by: a name or a list, of columns or of items in ``select``. With None, all rows are
                one group.
            select: those columns and aggregates, as in "city, count(*) as n, sum(total) as total".
                There are count, count(distinct x), sum, avg, min and max.
            options: the other properties of rowgroup, such as ``decimal_mark``, ``ignore_case``
                and ``sorted``.
        """
        work = self._operate(None, chunk_size, lambda s: plan_group_by(s[0], by, select, options))
        return self._session.call(work)

    async def agroup_by(
        self,
        by: Keys = None,
        select: str | None = None,
        *,
        chunk_size: int | None = None,
        **options: object,
    ) -> "Dataset":
        """As group_by(), but it leaves the event loop free and can be cancelled."""
        work = self._operate(None, chunk_size, lambda s: plan_group_by(s[0], by, select, options))
        return await self._session.call_async(work)

    def select(
        self,
        columns: Keys = None,
        where: str | None = None,
        *,
        chunk_size: int | None = None,
        **options: object,
    ) -> "Dataset":
        """Some of the columns, of the rows that pass a test.

        Args:
            columns: a list of names, or a select list such as "id, qty * price as total".
            where: a condition on this dataset's columns, such as "total > 10".
            options: ``drop``, ``limit``, ``date_order`` and ``decimal_mark``.
        """
        work = self._operate(None, chunk_size, lambda s: plan_select(s[0], columns, where, options))
        return self._session.call(work)

    async def aselect(
        self,
        columns: Keys = None,
        where: str | None = None,
        *,
        chunk_size: int | None = None,
        **options: object,
    ) -> "Dataset":
        """As select(), but it leaves the event loop free and can be cancelled."""
        work = self._operate(None, chunk_size, lambda s: plan_select(s[0], columns, where, options))
        return await self._session.call_async(work)

    def concat(
        self,
        other_ops_list: Iterable[Other] | Other,
        axis: int = 0,
        join: str = "outer",
        ignore_index: bool = False,
        chunk_size: int | None = None,
        *,
        match_names: str | None = None,
        source_column: str | None = None,
    ) -> "Dataset":
        """Put other datasets below this one (axis 0) or beside it (axis 1).

        Args:
            join: "outer" fills gaps with nulls; "inner" keeps the columns or rows that all have.
            ignore_index: adds a first column, ``__index__``, that counts the rows from 1.
            match_names: "exact" keeps columns apart whose names differ only in letter case or
                outer spaces. The default, "loose", stacks them.
            source_column: adds a first column of this name, with the name of each row's dataset.
        """
        work = self._operate(
            other_ops_list,
            chunk_size,
            lambda s: plan_concat(s, axis, join, ignore_index, match_names, source_column),
        )
        return self._session.call(work)

    async def aconcat(
        self,
        other_ops_list: Iterable[Other] | Other,
        axis: int = 0,
        join: str = "outer",
        ignore_index: bool = False,
        chunk_size: int | None = None,
        *,
        match_names: str | None = None,
        source_column: str | None = None,
    ) -> "Dataset":
        """As concat(), but it leaves the event loop free and can be cancelled."""
        work = self._operate(
            other_ops_list,
            chunk_size,
            lambda s: plan_concat(s, axis, join, ignore_index, match_names, source_column),
        )
        return await self._session.call_async(work)


def _list_sides(given: Any) -> Iterable[Other]:
    if given is None:
        return []
    is_one = isinstance(given, Dataset | str | Mapping) or _frames.is_frame(given)
    return given if isinstance(given, Iterable) and not is_one else [given]


def _check_side(given: Other) -> Other:
    if isinstance(given, Dataset | str | os.PathLike) or _frames.is_frame(given):
        return given
    if isinstance(given, Mapping) and given.get("is_error") is True:
        raise Error(given.get("error_message"))
    raise Error(
        f"The other side must be a dataset, a frame or a path, not {type(given).__name__}.\n"
        "Use to_frame() for a Series, or collect() for a lazy frame."
    )
