# SPDX-License-Identifier: LGPL-2.1-or-later
"""Pipelines: describing them, running them, and taking their messages."""

from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from ._columns import Column, Stored, to_columns
from ._errors import Error
from ._gst import make_element, native
from ._link import Link
from ._messages import to_exception, word_for_datasets
from ._task import Input, Task

if TYPE_CHECKING:
    from ._native import Batch, Cancellable, Element

Stats = dict[str, Any]

T = TypeVar("T")
Pull = Callable[["Element", "Cancellable"], T | None]  # the element is a rowsink


@dataclass(frozen=True)
class Node:
    """An element, with all that is upstream of it."""

    factory: str
    # Spelled as in a launch line. A database's URI may hold a password.
    properties: Mapping[str, object] = field(repr=False)
    inputs: tuple["Node", ...] = ()
    label: str | None = None  # what messages say in place of a temporary file's location
    link: Link | None = field(default=None, compare=False)  # for an SQL element
    stats: Stats | None = field(default=None, compare=False)  # takes an operation's, at its end
    made_from: frozenset[Input] | None = None  # for a source of stored rows
    stored: tuple[Stored, ...] = ()  # for each table that the element itself reads
    has_rows_file: bool = False  # its location is a temporary file of _scratch
    side_sinks: Mapping[str, "Node"] = field(default_factory=dict)  # by the pad's name


def make_node(node: Node) -> "Element":
    """The element alone."""
    try:
        return make_element(node.factory, **node.properties)
    except ValueError as failure:
        raise Error(str(failure)) from None


def _read_stats(factory: str, fields: Stats) -> Stats:
    values = {name.replace("-", "_"): value for name, value in fields.items()}
    if factory in ("rowdiff", "rowapply"):
        del values["complete"]  # a result always is
        return values
    return {name: value for name, value in values.items() if isinstance(value, int)}


class _Pipeline:
    def __init__(self, sink: Node, task: Task) -> None:
        self._task = task
        self._labels: dict[str, str] = {}
        self._wording = word_for_datasets(self._labels)
        # The factory, the element and what takes its statistics, by the element's name.
        self._operations: dict[str, tuple[str, Element, Stats]] = {}
        self._bin = make_element("pipeline")
        self.file: Element | None = None  # the last rowfilesrc
        self.sink = self.add_sink(sink)

    def add_sink(self, sink: Node) -> "Element":
        element = self._make(sink)
        self._add(sink, element)
        return element

    def _make(self, node: Node) -> "Element":
        if node.label is not None:
            self._labels[str(node.properties["location"])] = node.label
        element = make_node(node)
        if node.factory == "rowfilesrc":
            self.file = element
        if node.made_from is not None:
            native.set_made_from(element, sorted(sorted(facts) for facts in node.made_from))
        if node.stored:
            native.set_stored_columns(element, node.stored)
        if node.has_rows_file:
            native.use_rows_file(element)
        if node.link is not None:
            node.link.give_to(element)
        if node.stats is not None:
            name = native.get_property(element, "name")
            self._operations[name] = (node.factory, element, node.stats)
        return element

    def _add(self, node: Node, element: "Element") -> None:
        native.add_element(self._bin, element)
        for place, upstream in enumerate(node.inputs):
            source = self._make(upstream)
            if node.factory == "rowconcat" and native.add_file(element, source):
                continue
            self._add(upstream, source)
            native.link(source, element, place)
        for pad, side_sink in node.side_sinks.items():
            sink = self._make(side_sink)
            self._add(side_sink, sink)
            native.link(element, sink, 0, pad)

    @contextmanager
    def playing(self) -> Iterator[None]:
        try:
            if not native.play(self._bin):
                self.has_ended()
                raise Error("The pipeline did not start.")
            yield
        finally:
            if not self._task.is_inherited:  # a forked child has no threads to stop
                native.stop(self._bin)

    def has_ended(self) -> bool:
        """Takes the messages that have come, and raises an error among them."""
        self._task.check()
        while (message := native.pop_message(self._bin, self._wording)) is not None:
            kind, source, content = message
            if kind == "eos":
                self._conclude()
                return True
            if kind == "warning":
                self._task.warnings.append(content)
                if source.startswith(("rowfile", "rowconcat")):
                    self._task.file_warnings.add(content)
            elif kind != "element":
                raise to_exception(kind, content)
            elif source in self._operations:
                factory, _, stats = self._operations[source]
                stats.update(_read_stats(factory, content))
        return False

    def _conclude(self) -> None:
        for factory, element, stats in self._operations.values():
            if factory == "rowconcat":
                stats["empty_rows"] = native.get_property(element, "skipped-rows")

    def list_inputs(self) -> Iterator[Input]:
        for pairs in native.list_inputs(self._bin):
            facts = dict(pairs)
            facts["name"] = self._labels.get(facts["name"], facts["name"])
            yield frozenset(facts.items())

    def wait(self) -> None:
        native.wait(self._bin, self._task.cancellable)

    def pull(self, pull: Pull[T]) -> T | None:
        try:
            return self._task.block(lambda: pull(self.sink, self._task.cancellable))
        except native.Failure as failure:
            self.has_ended()  # the bus has the error with its parts
            raise Error(failure.args[0]) from None


def run(sink: Node, task: Task, *others: Node) -> tuple[Column, ...]:
    """Runs a pipeline to its end. Returns the columns that the first sink has written."""
    pipeline = _Pipeline(sink, task)
    sinks = [pipeline.sink, *map(pipeline.add_sink, others)]
    try:
        with pipeline.playing():
            while not pipeline.has_ended():
                pipeline.wait()
            task.inputs.update(pipeline.list_inputs())
    except Error:
        if not all(map(native.has_committed, sinks)):  # a cancellation can come too late
            raise
    if sink.factory == "rowfilesink":
        return to_columns(native.get_property(pipeline.sink, "schema"))
    if sink.stats is not None:
        for name in ("updated", "added"):
            sink.stats[name] = native.get_property(pipeline.sink, f"rows-{name}")
    return to_columns(native.get_written_columns(pipeline.sink))


def peek(rows: Node, task: Task) -> tuple[tuple[Column, ...], object]:
    """The columns that the first row has, or the header, and the format of a file."""
    pipeline = _Pipeline(Node("rowsink", {}, (rows,)), task)
    with pipeline.playing():
        facts = pipeline.pull(native.pull_columns)
        pipeline.has_ended()
        found = native.get_property(pipeline.file, "found") if pipeline.file else {}
        return to_columns(facts or ()), found.get("format")


def peek_columns(rows: Node, task: Task) -> tuple[Column, ...]:
    return peek(rows, task)[0]


def to_json_lines(rows: Node, location: str, **properties: object) -> Node:
    return Node("rowfilesink", {"location": location, "format": "jsonl", **properties}, (rows,))


def read_batches(rows: Node, task: Task) -> Generator["Batch", None, None]:
    return pull_all(rows, task, native.pull)


def pull_all(rows: Node, task: Task, pull: Pull[T]) -> Generator[T, None, None]:
    """Pulls each batch when it is taken. The rows before a failure go out before it is raised."""
    pipeline = _Pipeline(Node("rowsink", {}, (rows,)), task)
    with pipeline.playing():
        while (batch := pipeline.pull(pull)) is not None:
            try:
                pipeline.has_ended()
            except Error:
                task.check()
                yield batch
                raise
            yield batch
            task.check_process()  # a child has none of the threads that read ahead
        pipeline.has_ended()
