# SPDX-License-Identifier: LGPL-2.1-or-later
"""Work on a thread of its own, so that Ctrl-C or an event loop can give it up."""

import _thread
import contextlib
import os
import sys
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TYPE_CHECKING, Generic, TypeVar

from ._errors import Error
from ._gst import native

if TYPE_CHECKING:
    import asyncio

T = TypeVar("T")
# The facts about an input that decide what an output may replace; see pads/job-inputs.h.
Input = frozenset[tuple[str, str]]

# A signal that comes just before a wait, or to another thread, does not end that wait.
_SIGNAL_CHECK_SECONDS = 0.1

_ENDING_SECONDS = 5


class _Call(Generic[T]):
    """Work that the main thread can wait for.

    KeyboardInterrupt can come between any two steps of Python code. Inside a Future, an Event or
    Thread.start() it can leave a lock held that the worker needs, so this uses only bare locks.
    """

    def __init__(self, work: Callable[[], T]) -> None:
        self.outcome: Future[T] = Future()  # not to be touched before wait() has returned
        self._work = work
        self._claim = threading.Lock()  # taken by the worker, or by withdraw() before it
        self._bell = threading.Lock()
        self._bell.acquire()
        self._is_done = False

    def start(self) -> None:
        _thread.start_new_thread(self._serve, ())

    def _serve(self) -> None:
        if self._claim.acquire(blocking=False):
            _settle(self.outcome, self._work)
            self._is_done = True
            self._bell.release()

    def wait(self) -> None:
        while not self._is_done:
            self._bell.acquire(timeout=_SIGNAL_CHECK_SECONDS)

    def withdraw(self) -> None:
        """Keeps the work from starting, or waits for its end."""
        if not self._claim.acquire(blocking=False):
            self.wait()


class Task:
    def __init__(self, given_warnings: set[str] | None = None) -> None:
        self._given_warnings = set() if given_warnings is None else given_warnings
        self.cancellable = native.make_cancellable()
        self.warnings: list[str] = []
        self.file_warnings: set[str] = set()  # those of the warnings that reading a file gave
        self.is_operation = False
        self.inputs: set[Input] = set()  # of the pipelines that it has run
        self.undo: Callable[[], None] | None = None  # drops the result of a cancelled call
        self._process = os.getpid()

    @property
    def is_inherited(self) -> bool:
        """Whether this is a forked child's copy, which has none of the task's threads."""
        return self._process != os.getpid()

    def check_process(self) -> None:
        if self.is_inherited:
            raise Error(
                "A forked process cannot go on with its parent's iterator.\n"
                'Iterate anew in the child, or start it with the method "spawn".'
            )

    def cancel(self) -> None:
        native.cancel(self.cancellable)

    def check(self) -> None:
        if native.is_cancelled(self.cancellable):
            raise Error("The operation was cancelled.")

    def run(self, work: Callable[["Task"], T]) -> T:
        outcome = self._await(lambda: work(self))
        self.warn()
        return outcome.result()

    def block(self, work: Callable[[], T]) -> T:
        """Calls C code that waits until it is done or cancelled, so that Ctrl-C can cancel it."""
        is_main = threading.get_ident() == threading.main_thread().ident
        return self._await(work).result() if is_main else work()

    def _await(self, work: Callable[[], T]) -> "Future[T]":
        call = _Call(work)
        try:
            call.start()
            call.wait()
        except BaseException:
            self._abandon(call.withdraw)
            raise
        return call.outcome

    async def run_async(self, work: Callable[["Task"], T]) -> T:
        import asyncio  # slow to import, and a caller of this has it already

        future: Future[T] = Future()
        _start(future, lambda: work(self))
        try:
            await asyncio.wait([_watch(future)])
        except asyncio.CancelledError:
            abandoned: Future[None] = Future()
            _start(abandoned, lambda: self._abandon(lambda: future.cancel() or wait([future])))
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
            message = self.warnings.pop(0)
            is_of_result = self.is_operation and message not in self.file_warnings
            if is_of_result or message not in self._given_warnings:
                warnings.warn(message, stacklevel=level)
                self._given_warnings.add(message)

    def _abandon(self, withdraw: Callable[[], object]) -> None:
        self.cancel()
        withdraw()
        if self.undo is not None:
            with contextlib.suppress(Error):
                self.undo()


_PACKAGE = os.path.dirname(__file__)


# The system's ids of the latest threads that have done their work.
_ending: deque[int] = deque(maxlen=256)


def _await_ending_threads() -> None:
    """Waits until those threads are gone, which is later than Thread.join() would return.

    An ending thread takes locks of GLib's, which a forked child would never see released. The wait
    is limited, since the system reuses ids.
    """
    deadline = time.monotonic() + _ENDING_SECONDS
    with contextlib.suppress(IndexError):  # none is left
        while True:
            folder = f"/proc/self/task/{_ending.popleft()}"
            while os.path.exists(folder) and time.monotonic() < deadline:
                time.sleep(0.001)


os.register_at_fork(before=_await_ending_threads)


def _run_and_note_ending(work: Callable[[], T]) -> T:
    """The note comes before the result, since the caller may fork as soon as it has that."""
    try:
        return work()
    finally:
        _ending.append(threading.get_native_id())


def _settle(future: "Future[T]", work: Callable[[], T]) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(_run_and_note_ending(work))
        except BaseException as failure:
            future.set_exception(failure)


def _start(future: "Future[T]", work: Callable[[], T]) -> None:
    threading.Thread(target=_settle, args=(future, work), name="rowjoin").start()


def _watch(future: "Future[T]") -> "asyncio.Future[T]":
    import asyncio

    watched = asyncio.wrap_future(future)
    # The outcome is taken from the thread's future, so asyncio need not log this one's.
    watched.add_done_callback(lambda done: done.cancelled() or done.exception())
    return watched
