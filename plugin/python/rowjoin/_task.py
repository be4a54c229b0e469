# SPDX-License-Identifier: LGPL-2.1-or-later
"""Work on a thread of its own, so that Ctrl-C or an event loop can give it up."""

import asyncio
import contextlib
import os
import sys
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from ._errors import Error
from ._gst import Gio

T = TypeVar("T")

# A signal that comes just before a wait, or to another thread, does not end that wait.
_SIGNAL_CHECK_SECONDS = 0.1


class Task:
    def __init__(self, given_warnings: set[str] | None = None) -> None:
        self._given_warnings = set() if given_warnings is None else given_warnings
        self.cancellable = Gio.Cancellable()
        self.warnings: list[str] = []
        self.undo: Callable[[], None] | None = None  # drops the result of a cancelled call

    def check(self) -> None:
        if self.cancellable.is_cancelled():
            raise Error("The operation was cancelled.")

    def run(self, work: Callable[["Task"], T]) -> T:
        future: Future[T] = Future()
        try:
            _start(future, lambda: work(self))
            while not future.done():
                wait([future], _SIGNAL_CHECK_SECONDS)
        except BaseException:
            self._abandon(future)
            raise
        self.warn()
        return future.result()

    async def run_async(self, work: Callable[["Task"], T]) -> T:
        future: Future[T] = Future()
        _start(future, lambda: work(self))
        try:
            await asyncio.wait([_watch(future)])
        except asyncio.CancelledError:
            abandoned: Future[None] = Future()
            _start(abandoned, lambda: self._abandon(future))
            await asyncio.wait([_watch(abandoned)])
            raise
        self.warn()
        return future.result()

    def warn(self) -> None:
        """Raises the pipelines' warnings on this thread, at the line that called the package."""
        level, frame = 1, sys._getframe()
        while frame.f_back and os.path.dirname(frame.f_code.co_filename) == _PACKAGE:
            level, frame = level + 1, frame.f_back
        while self.warnings:
            # A file is read again for each use, so give each of its warnings only once.
            if (message := self.warnings.pop(0)) not in self._given_warnings:
                warnings.warn(message, stacklevel=level)
                self._given_warnings.add(message)

    def _abandon(self, future: "Future[T]") -> None:
        self.cancellable.cancel()
        if not future.cancel():
            wait([future])
        if self.undo is not None:
            with contextlib.suppress(Error):
                self.undo()


_PACKAGE = os.path.dirname(__file__)


def _start(future: "Future[T]", work: Callable[[], T]) -> None:
    def serve() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work())
            except BaseException as failure:
                future.set_exception(failure)

    threading.Thread(target=serve, name="rowjoin").start()


def _watch(future: "Future[T]") -> "asyncio.Future[T]":
    watched = asyncio.wrap_future(future)
    # The outcome is taken from the thread's future, so asyncio need not log this one's.
    watched.add_done_callback(lambda done: done.cancelled() or done.exception())
    return watched
