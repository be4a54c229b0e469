# SPDX-License-Identifier: LGPL-2.1-or-later
"""Pipelines: describing them, running them, and taking their messages."""

import os
import re
import select
from collections.abc import Generator, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from ._columns import Column, read_schema
from ._errors import Error, UnsupportedError
from ._gst import GLib, Gst, GstRow, make_element
from ._task import Task

_PIPE_READ_SIZE = 1 << 16
_SETTING = re.compile(r"(?<![\w\"`=-])([a-z]+(?:-[a-z]+)*)=(\.\.\.|\w[\w-]*)")


@dataclass(frozen=True)
class Node:
    """An element, with all that is upstream of it."""

    factory: str
    # Spelled as in a launch line. A database's URI may hold a password.
    properties: Mapping[str, object] = field(repr=False)
    inputs: tuple["Node", ...] = ()
    label: str | None = None  # what messages say in place of a temporary file's location


def spell_for_python(message: str) -> str:
    """Turns the advice ``key-type=number`` into ``key_type="number"``."""

    def spell(setting: re.Match[str]) -> str:
        name, value = setting.groups()
        if value in ("true", "false"):
            value = value.title()
        elif value != "..." and not value.isdigit():
            value = f'"{value}"'
        return f"{name.replace('-', '_')}={value}"

    cause, newline, advice = message.partition("\n")
    # Only at its start does a cause name a property. Further on it may quote a cell.
    cause = re.sub(r"^[a-z-]+(?==)", lambda name: name[0].replace("-", "_"), cause)
    advice = advice.replace("sort with rowsort", "leave out check_order")
    advice = re.sub(r"Sort with rowsort, or use hashjoin.*", "Leave out check_order.", advice)
    return cause + newline + _SETTING.sub(spell, advice)


class _Pipeline:
    def __init__(self, sink: Node, task: Task) -> None:
        self._task = task
        self._labelled: list[Node] = []
        self._bin = make_element("pipeline")
        self._bus = self._bin.get_bus()
        self.sink = self._add(sink)

    def _add(self, node: Node) -> Any:
        try:
            element = make_element(node.factory, **node.properties)
        except (ValueError, OverflowError) as failure:
            raise Error(str(failure)) from None
        self._bin.add(element)
        if node.label is not None:
            self._labelled.append(node)
        for i, upstream in enumerate(node.inputs):
            pad = ("left", "right")[i] if node.factory.endswith("join") else None
            self._add(upstream).link_pads("src", element, pad)
        return element

    @contextmanager
    def playing(self) -> Iterator[None]:
        try:
            if self._bin.set_state(Gst.State.PLAYING) == Gst.StateChangeReturn.FAILURE:
                self.has_ended()
                raise Error("The pipeline did not start.")
            yield
        finally:
            self._bin.set_state(Gst.State.NULL)

    def _explain(self, error: Any) -> str:
        message: str = error.message
        for node in self._labelled:
            location, label = str(node.properties["location"]), str(node.label)
            if node.properties["format"] == "jsonl":  # CSV has lines that are no rows
                message = message.replace(f"{location}, line", f"{label}, row")
            message = message.replace(location, label)
        return spell_for_python(message)

    def has_ended(self) -> bool:
        """Takes the messages that have come, and raises an error among them."""
        self._task.check()
        while (message := self._bus.pop()) is not None:
            if message.type == Gst.MessageType.ERROR:
                error = message.parse_error()[0]
                is_unsupported = error.matches(GstRow.error_quark(), GstRow.Error.UNSUPPORTED)
                raise (UnsupportedError if is_unsupported else Error)(self._explain(error))
            if message.type == Gst.MessageType.WARNING:
                self._task.warnings.append(self._explain(message.parse_warning()[0]))
            if message.type == Gst.MessageType.EOS:
                return True
        return False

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
            raise Error(self._explain(error)) from None
        self.has_ended()
        return batch


def run(sink: Node, task: Task) -> tuple[Column, ...]:
    """Runs a pipeline to its end. Returns the columns that were written, if to a file."""
    pipeline = _Pipeline(sink, task)
    with pipeline.playing():
        while not pipeline.has_ended():
            pipeline.wait()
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
