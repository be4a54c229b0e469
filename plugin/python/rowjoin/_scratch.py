# SPDX-License-Identifier: LGPL-2.1-or-later
"""Private temporary files of rows.

Rows from CSV hold only text and null. They stay CSV, with a null text, so that their lines are
copied. All others are JSON Lines, which also has absent fields, and keeps raw JSON as it is.
The columns, their types and their traits stay in memory, and are given to the element that
reads them.
"""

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
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from ._columns import Column, list_names, list_stored
from ._errors import Error
from ._gst import Rules
from ._pipeline import Node, run
from ._task import Task

_MAX_BATCH_SIZE = 1 << 20
_PREFIX = "rowjoin-datasets-"
_JSON_LINES = {"format": "jsonl"}
# Any null text would do. A single rare byte is the quickest to look for.
_CSV = {"format": "csv", "delimiter": ",", "null-text": "\x1f"}


def reads_json(source: Node) -> bool:
    if (given := source.properties.get("format", "auto")) != "auto":
        return given in ("jsonl", "json")
    parts = (source.properties.get(name) for name in ("location", "member"))
    return bool(Rules.find_format("#".join(str(part) for part in parts if part)) == "jsonl")


def _gives_only_text(rows: Node) -> bool:
    if rows.factory == "rowfilesrc":
        has_native_types = any(column.native_type for each in rows.stored for column in each)
        is_typed = has_native_types or rows.properties.get("format") == "parquet"
        return not is_typed and not reads_json(rows)
    adds_numbers = rows.properties.get("ignore-index")
    return bool(rows.inputs) and not adds_numbers and all(map(_gives_only_text, rows.inputs))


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
        form = _CSV if _gives_only_text(rows) else _JSON_LINES
        with self.new_file() as path:
            columns = run(Node("rowfilesink", {"location": path, **form, **demand}, (rows,)), task)
        source = make_source(path, columns, label, form)
        return replace(source, made_from=frozenset(task.inputs)), columns

    def close(self) -> None:
        self._remove()


def make_source(
    path: str, columns: Sequence[Column], label: str, form: Mapping[str, object] = _JSON_LINES
) -> Node:
    properties = {**form, "location": path, "max-row-size": "256M", "skip-lines": 0}
    if columns:
        properties["columns"] = list_names([column.name for column in columns])
        properties["column-types"] = ",".join(column.type.nick for column in columns)
    return Node("rowfilesrc", properties, label=label, stored=(list_stored(columns),))


def remove(source: Node) -> None:
    """Removes the file of a source that make_source() gave, unless it is another process's."""
    path = str(source.properties["location"])
    if os.path.basename(path).startswith(f"{os.getpid()}-"):
        with contextlib.suppress(FileNotFoundError):
            os.unlink(path)
