# SPDX-License-Identifier: LGPL-2.1-or-later
"""Pipelines: describing them, running them, and taking their messages."""

import select
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from ._columns import Column, Stored, read_schema
from ._errors import Error
from ._gst import GLib, Gst, GstRow, Rules, make_element, native
from ._link import Link
from ._messages import to_exception, word, word_for_datasets
from ._task import Input, Task

if TYPE_CHECKING:
    from ._native import Batch

Stats = dict[str, Any]

T = TypeVar("T")
Pull = Callable[[object, object], T | None]  # takes a rowsink and a cancellable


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


def make_node(node: Node) -> Any:
    """The element alone."""
    try:
        return make_element(node.factory, **node.properties)
    except (ValueError, OverflowError) as failure:
        raise Error(str(failure)) from None


def _read_fields(structure: Any) -> Stats:
    names = map(structure.nth_field_name, range(structure.n_fields()))
    return {name: structure.get_value(name) for name in names}


def _read_stats(structure: Any) -> Stats:
    values = {name.replace("-", "_"): value for name, value in _read_fields(structure).items()}
    if structure.has_name("rowdiff-stats"):
        del values["complete"]  # a result always is
        return {**values, "changes": _read_fields(values["changes"])}
    return {name: value for name, value in values.items() if isinstance(value, int)}


class _Pipeline:
    def __init__(self, sink: Node, task: Task) -> None:
        self._task = task
        self._labels: dict[str, str] = {}
        self._stats: dict[str, Stats] = {}  # by the element's name
        self._bin = make_element("pipeline")
        self._bus = self._bin.get_bus()
        self.sink = self._make(sink)
        self._add(sink, self.sink)

    def _make(self, node: Node) -> Any:
        if node.label is not None:
            self._labels[str(node.properties["location"])] = node.label
        element = make_node(node)
        if node.made_from is not None:
            inputs = sorted(sorted(facts) for facts in node.made_from)
            Rules.set_made_from(element, GLib.Variant("aa(ss)", inputs))
        if node.stored:
            Rules.set_stored_columns(element, GLib.Variant("aa(suu)", node.stored))
        if node.has_rows_file:
            Rules.use_rows_file(element)
        if node.link is not None:
            node.link.give_to(element)
        if node.stats is not None:
            self._stats[element.get_name()] = node.stats
        return element

    def _add(self, node: Node, element: Any) -> None:
        self._bin.add(element)
        for i, upstream in enumerate(node.inputs):
            source = self._make(upstream)
            if node.factory == "rowconcat" and element.emit("add-file", source):
                continue
            self._add(upstream, source)
            pad = ("left", "right")[i] if element.get_static_pad("left") else None
            source.link_pads("src", element, pad)

    @contextmanager
    def playing(self) -> Iterator[None]:
        try:
            if self._bin.set_state(Gst.State.PLAYING) == Gst.StateChangeReturn.FAILURE:
                self.has_ended()
                raise Error("The pipeline did not start.")
            yield
        finally:
            if not self._task.is_inherited:  # a forked child has no threads to stop
                self._bin.set_state(Gst.State.NULL)

    def has_ended(self) -> bool:
        """Takes the messages that have come, and raises an error among them."""
        self._task.check()
        while (message := self._bus.pop()) is not None:
            if message.type == Gst.MessageType.ERROR:
                raise to_exception(message, word_for_datasets(self._labels))
            if message.type == Gst.MessageType.WARNING:
                text = word(message, word_for_datasets(self._labels))
                self._task.warnings.append(text)
                if message.src.get_factory().get_name().startswith(("rowfile", "rowconcat")):
                    self._task.file_warnings.add(text)
            if message.type == Gst.MessageType.ELEMENT and message.src.get_name() in self._stats:
                self._stats[message.src.get_name()].update(_read_stats(message.get_structure()))
            if message.type == Gst.MessageType.EOS:
                self._conclude()
                return True
        return False

    def _conclude(self) -> None:
        for name, stats in self._stats.items():
            element = self._bin.get_by_name(name)
            if element.get_factory().get_name() == "rowconcat":
                stats["empty_rows"] = element.get_property("skipped-rows")

    def list_inputs(self) -> Iterator[Input]:
        for pairs in Rules.list_inputs(self._bin).unpack():
            facts: dict[str, str] = dict(pairs)
            facts["name"] = self._labels.get(facts["name"], facts["name"])
            yield frozenset(facts.items())

    def wait(self) -> None:
        """Until there is a message, or the task is cancelled."""
        poll = select.poll()
        try:
            cancelled = self._task.cancellable.get_fd()
            for descriptor in (cancelled, self._bus.get_pollfd().fd):
                poll.register(descriptor, select.POLLIN)
            poll.poll()
        finally:
            self._task.cancellable.release_fd()

    def pull(self, pull: Pull[T]) -> T | None:
        sink, cancellable = self.sink.__gpointer__, self._task.cancellable.__gpointer__
        try:
            return self._task.block(lambda: pull(sink, cancellable))
        except native.Failure as failure:
            self.has_ended()  # the bus has the error with its parts
            raise Error(failure.args[0]) from None

    def peek(self) -> Any:
        try:
            batch = GstRow.Sink.pull(self.sink, 1, self._task.cancellable)
        except GLib.Error as error:
            self.has_ended()  # the bus has the error with its parts
            raise Error(error.message) from None
        self.has_ended()
        return batch


def run(sink: Node, task: Task) -> tuple[Column, ...]:
    """Runs a pipeline to its end. Returns the columns that were written."""
    pipeline = _Pipeline(sink, task)
    try:
        with pipeline.playing():
            while not pipeline.has_ended():
                pipeline.wait()
            task.inputs.update(pipeline.list_inputs())
    except Error:
        if not Rules.has_committed(pipeline.sink):  # a cancellation can come too late
            raise
    if sink.factory == "rowfilesink":
        return read_schema(pipeline.sink.get_property("schema"))
    return read_schema(Rules.get_written_columns(pipeline.sink))


def peek_columns(rows: Node, task: Task) -> tuple[Column, ...]:
    """The columns that the first row has, or the header."""
    pipeline = _Pipeline(Node("rowsink", {}, (rows,)), task)
    with pipeline.playing():
        batch = pipeline.peek()
        return read_schema(batch.get_schema()) if batch is not None else ()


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
