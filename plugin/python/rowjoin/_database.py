# SPDX-License-Identifier: LGPL-2.1-or-later
"""The back end on a database. The elements of the SQL plugin write every statement."""

import contextlib
import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

from ._arrow import Import
from ._backend import Backend, Draft, Operation, Table
from ._columns import Column, Type, list_stored
from ._embedded import Embedded
from ._errors import (
    DataNotFound,
    DeniedError,
    Error,
    MissingTableError,
    NameTakenError,
    UnsupportedError,
)
from ._gst import make_element, native, quote_name
from ._link import Link
from ._pipeline import Node, make_node, peek_columns, read_batches, run, to_json_lines
from ._scratch import Scratch
from ._task import Input, Task
from ._values import read_records

DEFAULT_SCHEMA = "rowjoin_datasets"

_REGISTRY = "rowjoin_registry"
_DUCKDB = "duckdb:"
_TRAITS_OF_EMPTY = 0b11  # GST_ROW_TRAITS_OF_EMPTY
_TYPES = {each.nick: each for each in Type}
_PASSED_ON = "The rows pass through this machine instead."


def _pin_file(uri: str) -> str:
    """A DuckDB file may be opened again, perhaps from another working directory."""
    if not uri.startswith(_DUCKDB):
        return uri
    path = uri.removeprefix(_DUCKDB).removeprefix("//")
    if not path or path.startswith(":memory:"):
        raise Error(
            "Datasets cannot live in a DuckDB database in memory.\n"
            "Name a file, as in duckdb:sales.duckdb, or call connect() without a URI."
        )
    return _DUCKDB + os.path.abspath(os.path.expanduser(path))


def _describe(source: Node, task: Task) -> tuple[Column, ...]:
    return peek_columns(replace(source, properties={**source.properties, "limit": 0}), task)


def _write_note(table: Table) -> str:
    columns = [
        {"name": each.name, "type": each.type.nick, "dtype": each.dtype, "traits": each.traits}
        | ({"arrow_type": each.arrow_type} if each.arrow_type else {})
        for each in table.columns
    ]
    note = {"kind": table.kind, "parents": table.parents, "columns": columns}
    inputs = [dict(facts) for facts in table.source.made_from or ()]
    return json.dumps({**note, "inputs": inputs})


def _move_field(column: Column) -> Column:
    """A release stored an upload's Arrow field in its dtype."""
    dtype = json.loads(column.dtype or "{}")
    if "arrow" not in dtype:
        return column
    if column.type == Type.JSON:  # a nested type was not kept
        return replace(column, dtype=None)
    form, has_dictionary, metadata = dtype["arrow"]
    schema = native.make_schema(form, "", bytes.fromhex(metadata), [], None)
    if has_dictionary:
        schema = native.make_schema("i", "", b"", [], schema)
    [found] = Import.of_arrays([schema], iter(())).columns
    if found.type != column.type:  # Arrow's JSON was text
        return column
    kept = json.dumps({"is_arrow_backed": True}) if "is_arrow_backed" in dtype else None
    return replace(column, dtype=kept, native_type=found.native_type)


def _read_column(facts: Mapping[str, Any], note: Mapping[str, Any]) -> Column:
    column = Column(facts["name"], _TYPES[facts["type"]], facts["dtype"])
    column = _move_field(replace(column, native_type=facts.get("arrow_type")))
    if column.name in note.get("empty_for_null", ()):  # as a release marked what came from CSV
        kind = Type.UNTYPED if column.type == Type.TEXT else column.type
        return replace(column, type=kind, traits=_TRAITS_OF_EMPTY)
    return replace(column, traits=facts.get("traits", 0))


def _find_shared_notation(rows: Node) -> dict[str, object]:
    """What holds for all of an operation's inputs, since a sink cannot tell them apart."""
    shared: dict[str, object] = {}
    for name in ("decimal-mark", "time-zone"):
        left, right = (
            rows.properties.get(f"{side}-{name}", rows.properties.get(name))
            for side in ("left", "right")
        )
        if left is not None and left == right:
            shared[name] = left
    return shared


def _read_inputs(note: Mapping[str, Any]) -> frozenset[Input]:
    inputs = list(note.get("inputs", ()))
    if note.get("empty_input"):  # as the first release stored it
        inputs.append({"name": note["empty_input"], "lacks-header": ""})
    return frozenset(frozenset(facts.items()) for facts in inputs)


def _list_inputs(side: Table) -> frozenset[Input]:
    """No pipeline reads a user's table that the server operates on; see complete_inputs()."""
    if side.source.made_from is not None:
        return side.source.made_from
    table = str(side.source.properties["table"])
    return frozenset([frozenset([("name", side.name), ("unread-table", table)])])


def _take_first_row(source: Node) -> Node:
    return replace(source, properties={**source.properties, "limit": 1})


class Database(Backend):
    # PostgreSQL's limit. ClickHouse's files then have names short enough too.
    max_name_size = 63
    keeps_native_types = False

    def __init__(self, uri: str, schema: str, scratch: Scratch, task: Task) -> None:
        if not schema or "\0" in schema or len(schema.encode()) > self.max_name_size:
            raise Error(f"schema must be a name of 1 to {self.max_name_size} bytes.")
        self._uri = _pin_file(uri)
        self._schema = schema
        self.label = native.get_property(make_element("sqlsrc", uri=self._uri), "uri")
        self.has_nanoseconds = not uri.startswith((_DUCKDB, "postgres"))
        self._has_registry = False
        self._local = Embedded(scratch)  # for what the user may not store in the database
        self._diffs = Embedded(scratch)  # copies with the highlights, which a table cannot hold
        self._listings: WeakKeyDictionary[Task, list[dict[str, str]]] = WeakKeyDictionary()
        self._link = Link()
        try:
            self._list(task)
        except Error:
            self.disconnect()  # the traceback keeps this object
            raise

    def _ask(self, action: str, task: Task, **properties: str) -> list[dict[str, str]]:
        request = {"uri": self._uri, "schema": self._schema, "action": action, **properties}
        return read_records(Node("sqlregistry", request, link=self._link), task)

    def _qualify(self, name: str) -> str:
        return f"{quote_name(self._schema)}.{quote_name(name)}"

    def _make_source(self, table: str) -> Node:
        return Node("sqlsrc", {"uri": self._uri, "table": table}, link=self._link)

    def _read_entry(self, entry: Mapping[str, str]) -> Table:
        name, note = entry["name"], json.loads(entry["note"])
        columns = tuple(_read_column(facts, note) for facts in note["columns"])
        source = self._make_source(self._qualify(name))
        source = replace(source, made_from=_read_inputs(note), stored=(list_stored(columns),))
        return Table(name, note["kind"], entry["mark"], tuple(note["parents"]), source, columns)

    def _list(self, task: Task) -> list[dict[str, str]]:
        """A call lists the schema once, however many datasets and names it asks about."""
        if task not in self._listings:
            self._listings[task] = self._ask("list", task)
        return self._listings[task]

    def list_tables(self) -> list[Table]:
        stored = (self._read_entry(row) for row in self._list(Task()) if row.get("mark"))
        return [*stored, *self._local.list_tables()]

    def find(self, name: str, task: Task) -> Table | None:
        rows = (row for row in self._list(task) if row["name"] == name and row.get("mark"))
        return self._local.find(name, task) or next(map(self._read_entry, rows), None)

    def is_taken(self, name: str, task: Task) -> bool:
        """DuckDB ignores letter case in names."""
        taken = (row["name"].lower() for row in self._list(task))
        return name.lower() in (_REGISTRY, *taken) or self._local.is_taken(name, task)

    def open_table(self, name: str, task: Task) -> Table:
        source = self._make_source(name)
        try:
            columns = _describe(source, task)
        except Error as failure:
            task.check()
            if (made := self.find(name, task)) is not None:
                return made
            is_missing = isinstance(failure, MissingTableError)
            raise (DataNotFound(str(failure)) if is_missing else failure) from None
        return Table(name, "table", f"table:{name}", (), source, columns)

    def complete_inputs(self, source: Node, task: Task) -> Node:
        inputs = source.made_from or frozenset()
        unread = {text for facts in inputs for name, text in facts if name == "unread-table"}
        if not unread or source.link is None:
            return source
        if sum(map(native.count_rows, read_batches(_take_first_row(source), task))) > 0:
            return source
        for table in unread:
            with contextlib.suppress(MissingTableError):
                run(to_json_lines(_take_first_row(self._make_source(table)), os.devnull), task)
        return replace(source, made_from=inputs | task.inputs)

    def _holds(self, side: Table) -> bool:
        given = side.source.properties
        return given.get("uri") == self._uri and not given.keys() & {"rename", "explode"}

    def find_highlighted(self, table: Table, task: Task) -> Table:
        copy = self._diffs.find(table.name, task)
        return copy if copy is not None and copy.identity == table.identity else table

    def run(self, operation: Operation, draft: Draft, task: Task) -> Table | None:
        with contextlib.suppress(DeniedError):
            return self._run_on_server(operation, draft, task)
        return None

    def _run_on_server(self, operation: Operation, draft: Draft, task: Task) -> Table | None:
        taken = native.list_sql_properties(operation.factory)
        if not taken or operation.side_sinks or not all(map(self._holds, operation.sides)):
            return None
        streaming = make_node(Node(operation.factory, operation.properties))
        if obstacle := native.find_sql_obstacle(streaming):
            if operation.factory == "hashjoin":
                argument = obstacle.replace("-", "_")
                reason = f"The database cannot give the exact result with {argument}=."
                task.warnings.append(f"{reason}\n{_PASSED_ON}")
            return None
        properties = {name: value for name, value in operation.properties.items() if name in taken}

        stacking = {("is-stacked", "")} if operation.factory == "rowconcat" else set()
        for side in operation.sides:
            task.inputs.update(facts | stacking for facts in _list_inputs(side))
        tables = [str(side.source.properties["table"]) for side in operation.sides]
        stored = tuple(list_stored(side.columns) for side in operation.sides)

        def make(factory: str, **inputs: object) -> Table:
            return self._make(Node(factory, properties | inputs, stored=stored), draft, task)

        if operation.factory == "rowconcat":
            return make("sqlconcat", inputs=",".join(tables))
        try:
            if operation.factory == "rowselect":
                return make("sqlselect", input=tables[0])
            return make("sqljoin", left=tables[0], right=tables[1])
        except UnsupportedError as reason:
            task.warnings.append(f"{reason}\n{_PASSED_ON}")
            return None

    def store(self, rows: Node, draft: Draft, task: Task) -> Table:
        notation = _find_shared_notation(rows)
        if rows.factory == "rowdiff":
            rows = self._diffs.store(rows, draft, task).source
        try:
            return self._make(Node("sqlsink", notation, (rows,)), draft, task)
        except DeniedError as denial:
            reason = str(denial).partition("\n")[0]
        table = self._local.store(rows, draft, task)
        task.warnings.append(
            f"{reason}\nThe dataset is kept on this machine instead, until the connection closes."
        )
        return table

    def _make(self, writer: Node, draft: Draft, task: Task) -> Table:
        if not self._has_registry:
            self._ask("create", task)
            self._has_registry = True
        source = self._make_source(self._qualify(draft.name))
        target: dict[str, object] = {
            **writer.properties,
            **source.properties,
            "mark": draft.identity,
        }
        with self._dropping_on_failure(draft, task):
            written = run(replace(writer, properties=target, link=self._link), task)
            source = replace(source, made_from=frozenset(task.inputs))
            columns = _describe(replace(source, stored=(list_stored(written),)), task)
            table = draft.finish(source, columns)
            table = replace(table, source=replace(source, stored=(list_stored(table.columns),)))
            entry = {"table": quote_name(table.name), "mark": table.identity}
            self._ask("add", Task(), **entry, note=_write_note(table))
        return table

    @contextlib.contextmanager
    def _dropping_on_failure(self, draft: Draft, task: Task) -> Iterator[None]:
        """A cancellation can come just after the commit."""
        try:
            yield
        except Error as failure:
            is_taken = False
            with contextlib.suppress(Error):
                self.drop(draft)
                is_taken = self.is_taken(draft.name, Task())
            if is_taken:
                self._listings.pop(task, None)
                raise NameTakenError(str(failure)) from None
            raise

    def drop(self, table: Table | Draft) -> None:
        copy = self._diffs.find(table.name, Task())
        if copy is not None and isinstance(table, Table) and copy.identity == table.identity:
            self._diffs.drop(copy)
        if isinstance(table, Table) and table.source.factory != "sqlsrc":
            self._local.drop(table)
        else:
            self._ask("drop", Task(), table=quote_name(table.name), mark=table.identity)

    def disconnect(self) -> None:
        self._link.close()

    def close(self) -> None:
        """The tables stay, for later connections."""
        self._local.close()
        self._diffs.close()
        self.disconnect()
