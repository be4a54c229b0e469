# SPDX-License-Identifier: LGPL-2.1-or-later
"""Private temporary files, which hold rows with their schema: see formats/rows/rows-file.h."""

import contextlib
import fcntl
import glob
import itertools
import os
import shutil
import tempfile
import threading
import uuid
import weakref
from collections.abc import Callable, Iterator
from dataclasses import replace

from ._columns import Column
from ._errors import Error
from ._pipeline import Node, run
from ._task import Task

_MAX_BATCH_SIZE = 1 << 20
_PREFIX = "rowjoin-datasets-"


def _remove_folder(folder: str, lock: int, owner: int) -> None:
    if os.getpid() == owner:  # a forked child leaves its parent's files alone
        shutil.rmtree(folder, ignore_errors=True)
    os.close(lock)


def _remove_if_orphaned(folder: str) -> None:
    """Removes the folder of a killed process, which is known by its released lock."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        if os.fstat(descriptor).st_uid == os.getuid():
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            shutil.rmtree(folder)
    finally:
        os.close(descriptor)


class Scratch:
    def __init__(self, parent: str | None) -> None:
        # As in the elements: /tmp is often memory.
        self._parent = os.path.abspath(parent or os.environ.get("TMPDIR") or "/var/tmp")
        self._lock = threading.Lock()
        self._numbers = itertools.count(1)
        self._folder: str | None = None
        self._remove: Callable[[], object] = lambda: None

    def _make_folder(self) -> str:
        # The name has the host in it, since locks on a network folder do not reach other machines.
        prefix = os.path.join(self._parent, f"{_PREFIX}{os.uname().nodename}.")
        for other in glob.glob(glob.escape(prefix) + "?" * 32):
            with contextlib.suppress(OSError):
                _remove_if_orphaned(other)

        # Rename the folder only once it is locked, or another process could take it for an orphan.
        fresh = tempfile.mkdtemp(prefix="rowjoin-", dir=self._parent)
        lock = os.open(fresh, os.O_RDONLY | os.O_DIRECTORY)
        folder = prefix + uuid.uuid4().hex
        self._remove = weakref.finalize(self, _remove_folder, folder, lock, os.getpid())
        fcntl.flock(lock, fcntl.LOCK_SH)
        os.rename(fresh, folder)
        return folder

    def _new_path(self) -> str:
        with self._lock:
            if self._folder is None:
                self._folder = self._make_folder()
            # Forked children share the folder, and count on from the same number.
            return os.path.join(self._folder, f"{os.getpid()}-{next(self._numbers)}.rows")

    @contextlib.contextmanager
    def new_file(self) -> Iterator[str]:
        """A path to write to. The file goes away if that fails."""
        try:
            path = self._new_path()
            try:
                yield path
            except BaseException:
                with contextlib.suppress(FileNotFoundError):
                    os.unlink(path)
                raise
        except OSError as failure:
            raise Error(
                f"Cannot write a temporary file in {self._parent}: {failure.strerror}.\n"
                "Give connect() a folder with room as temp_dir=..."
            ) from None

    def save(
        self, rows: Node, label: str, task: Task, chunk_size: int | None = None
    ) -> tuple[Node, tuple[Column, ...]]:
        """Runs ``rows`` into a file. Returns the element that reads it, and its columns."""
        demand = {"batch-size": min(chunk_size, _MAX_BATCH_SIZE)} if chunk_size else {}
        with self.new_file() as path:
            sink = Node("rowfilesink", {"location": path, **demand}, (rows,), has_rows_file=True)
            columns = run(sink, task)
        return replace(make_rows_source(path, label), made_from=frozenset(task.inputs)), columns

    def close(self) -> None:
        self._remove()


def make_rows_source(path: str, label: str) -> Node:
    """The element that reads what save() or gst_row_rows_file_save() has written."""
    return Node("rowfilesrc", {"location": path}, label=label, has_rows_file=True)


def remove(source: Node) -> None:
    """Removes the file of such a source, unless it is another process's."""
    path = str(source.properties["location"])
    if os.path.basename(path).startswith(f"{os.getpid()}-"):
        with contextlib.suppress(FileNotFoundError):
            os.unlink(path)
