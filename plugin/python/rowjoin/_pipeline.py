# SPDX-License-Identifier: LGPL-2.1-or-later
"""Pipelines: describing them, running them, and taking their messages."""

import os
import select
from collections.abc import Generator, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from ._columns import Column, read_schema
from ._errors import Error
from ._gst import GLib, Gst, GstRow, Rules, make_element
from ._link import Link
from ._messages import to_exception, word, word_for_datasets
from ._task import Task

_PIPE_READ_SIZE = 1 << 16

Stats = dict[str, int | bool]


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
    empty_input: str | None = None  # a failed export that the rows were made from


def _read_stats(structure: Any) -> Stats:
    names = map(structure.nth_field_name, range(structure.n_fields()))
    values = {name.replace("-", "_"): structure.get_value(name) for name in names}
    return {name: value for name, value in values.items() if isinstance(value, int)}


class _Pipeline:
    def __init__(self, sink: Node, task: Task) -> None:
        self._task = task
        self._labels: dict[str, tuple[str, str]] = {}
        self._stats: dict[str, Stats] = {}  # by the element's name
        self._empty_input: str | None = None
        self._bin = make_element("pipeline")
        self._bus = self._bin.get_bus()
        self.sink = self._add(sink)

    def _add(self, node: Node) -> Any:
        try:
            element = make_element(node.factory, **node.properties)
        except (ValueError, OverflowError) as failure:
            raise Error(str(failure)) from None
        self._bin.add(element)
        self._empty_input = self._empty_input or node.empty_input
        if node.link is not None:
            node.link.give_to(element)
        if node.stats is not None:
            self._stats[element.get_name()] = node.stats
        if node.label is not None:
            # CSV has lines that are no rows.
            unit = "row" if node.properties["format"] == "jsonl" else "line"
            self._labels[str(node.properties["location"])] = (node.label, unit)
        for i, upstream in enumerate(node.inputs):
            pad = ("left", "right")[i] if element.get_static_pad("left") else None
            self._add(upstream).link_pads("src", element, pad)
        return element

    @contextmanager
    def playing(self) -> Iterator[None]:
        try:
            if Rules.play(self._bin, self._empty_input) == Gst.StateChangeReturn.FAILURE:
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
                self._task.warnings.append(word(message, word_for_datasets(self._labels)))
            if message.type == Gst.MessageType.ELEMENT and message.src.get_name() in self._stats:
                self._stats[message.src.get_name()].update(_read_stats(message.get_structure()))
            if message.type == Gst.MessageType.EOS:
                self._conclude()
                return True
        return False

    def _conclude(self) -> None:
        self._task.empty_input = self._task.empty_input or Rules.dup_empty_input(self._bin)
        for name, stats in self._stats.items():
            element = self._bin.get_by_name(name)
            if element.get_factory().get_name() == "rowconcat":
                stats["empty_rows"] = sum(map(Rules.count_empty_rows, element.sinkpads))

    def wait(self, *descriptors: int) -> None:
        """Until there is a message, the task is cancelled, or a descriptor can be read."""
        poll = select.poll()
        try:
            cancelled = self._task.cancellable.get_fd()
            for descriptor in (cancelled, self._bus.get_pollfd().fd, *descriptors):
                poll.register(descriptor, select.POLLIN)
            poll.poll()
        finally:
            self._task.cancellable.release_fd()

    def peek(self) -> Any:
        try:
            batch = GstRow.Sink.pull(self.sink, 1, self._task.cancellable)
        except GLib.Error as error:
            self.has_ended()  # the bus has the error with its parts
            raise Error(error.message) from None
        self.has_ended()
        return batch


def run(sink: Node, task: Task) -> tuple[Column, ...]:
    """Runs a pipeline to its end. Returns the columns that were written, if to a file."""
    pipeline = _Pipeline(sink, task)
    try:
        with pipeline.playing():
            while not pipeline.has_ended():
                pipeline.wait()
    except Error:
        if not Rules.has_committed(pipeline.sink):  # a cancellation can come too late
            raise
    is_file = sink.factory == "rowfilesink"
    return read_schema(pipeline.sink.get_property("schema")) if is_file else ()


def peek_columns(rows: Node, task: Task) -> tuple[Column, ...]:
    """The columns that the first row has, or the header."""
    pipeline = _Pipeline(Node("rowsink", {}, (rows,)), task)
    with pipeline.playing():
        batch = pipeline.peek()
        return read_schema(batch.get_schema()) if batch is not None else ()


def to_json_lines(rows: Node, location: str, **properties: object) -> Node:
    return Node("rowfilesink", {"location": location, "format": "jsonl", **properties}, (rows,))


def read_json_lines(rows: Node, task: Task) -> Generator[bytes, None, None]:
    """Whole JSON Lines, some at a time. A pipe holds the pipeline back until more are taken."""
    ends = os.pipe2(os.O_CLOEXEC | os.O_NONBLOCK)
    with open(ends[0], "rb", buffering=0) as pipe, open(ends[1], "wb", buffering=0):
        pipeline = _Pipeline(to_json_lines(rows, f"/dev/fd/{ends[1]}"), task)
        with pipeline.playing():
            unfinished: list[bytes] = []
            for block in _read_blocks(pipeline, pipe):
                lines, line_end, rest = block.rpartition(b"\n")
                if line_end:
                    yield b"".join([*unfinished, lines])
                    task.check_process()  # or a child would take its parent's rows
                    unfinished.clear()
                unfinished.append(rest)


def _read_blocks(pipeline: _Pipeline, pipe: Any) -> Iterator[bytes]:
    """The rows that came before a failure go out before it is raised."""
    while True:
        failure = None
        try:
            has_ended = pipeline.has_ended()
        except Error as error:
            failure = error
        while block := pipe.read(_PIPE_READ_SIZE):
            yield block
        if failure is not None:
            raise failure
        if has_ended:
            return
        pipeline.wait(pipe.fileno())
