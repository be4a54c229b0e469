# SPDX-License-Identifier: LGPL-2.1-or-later
"""connect(), the connection that it gives, and read(), which needs none."""

import functools
import os
import weakref
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from ._backend import Backend
from ._catalog import Catalog, Shape
from ._database import DEFAULT_SCHEMA, Database
from ._dataset import Dataset
from ._embedded import Embedded
from ._errors import Error
from ._files import name_after
from ._frames import is_frame
from ._options import to_location, to_path, to_properties
from ._scratch import Scratch
from ._session import Session, Work, describe_failure
from ._sqlite import SQLITE, Sqlite
from ._task import Task

Rename = Mapping[str, str] | str | None
Explode = Sequence[str] | str | None


class Connection:
    """A place for datasets. Get one from connect(), and close it or use it in ``with``."""

    __module__ = "rowjoin"

    def __init__(self, session: Session) -> None:
        self._session = session
        self._catalog = session.catalog
        # Its datasets may live on, and have no close().
        weakref.finalize(self, self._catalog.backend.disconnect)

    def __repr__(self) -> str:
        state = ", closed" if self._catalog.is_closed else ""
        return f"<rowjoin.Connection: {self._catalog.backend.label}{state}>"

    def __enter__(self) -> "Connection":
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop the operations that are running, and remove the temporary files."""
        self._catalog.close()

    def read(self, path: str | os.PathLike[str], **options: object) -> Dataset:
        """A file, folder, glob or URL, or its ``#member``, as a dataset. It is not loaded.

        The options are the properties of rowfilesrc, such as ``delimiter``, ``encoding``,
        ``null_text``, ``header``, ``columns``, ``skip_lines``, ``format``,
        ``rename={"old": "new"}`` and ``explode="items"``.
        """

        def work(task: Task) -> Dataset:
            if isinstance(path, str) and path.startswith((SQLITE, "duckdb:")):
                uri, _, name = path.partition("#")
                raise Error(
                    f"{path!r} is a URI, where a path is needed.\n"
                    f"Open the table with connect({uri!r}).table({name or 'name'!r})."
                )
            properties = to_properties("rowfilesrc", options, reserved=("location",))
            table = self._catalog.read({"location": to_location(path), **properties}, task)
            return Dataset(self._session, table)

        return self._session.call(work)

    def table(self, name: str, *, rename: Rename = None, explode: Explode = None) -> Dataset:
        """One of the database's tables as a dataset: ``name`` or ``schema.name``.

        ``rename`` gives columns new names as they are read, and ``explode`` a row for each element
        of a list. The table stays as it is.
        """
        shape = Shape(rename, explode)
        return self._session.call(
            lambda task: Dataset(self._session, self._catalog.open_table(name, shape, task))
        )

    def _upload(self, df: object, filename: str | None, shape: Shape) -> Work[Dataset]:
        stem = name_after(str(filename or "")) or "frame"
        return lambda task: Dataset(self._session, self._catalog.upload(df, stem, task, shape))

    def upload_df(
        self,
        df: object,
        filename: str | None = None,
        *,
        rename: Rename = None,
        explode: Explode = None,
    ) -> Dataset:
        """A copy of a frame as a dataset, named after ``filename``.

        It is a pandas DataFrame, or any table with ``__arrow_c_stream__``, as those of Polars,
        pyarrow and DuckDB are. ``rename`` gives columns of the copy new names, and ``explode`` a
        row for each element of a list.
        """
        return self._session.call(self._upload(df, filename, Shape(rename, explode)))

    async def aupload_df(
        self,
        df: object,
        filename: str | None = None,
        *,
        rename: Rename = None,
        explode: Explode = None,
    ) -> Dataset:
        """As upload_df(). Leave the frame unchanged until it returns."""
        return await self._session.call_async(self._upload(df, filename, Shape(rename, explode)))

    def set_active(self, name: str) -> Dataset:
        """Reopen the dataset of that name."""
        return self._session.call(
            lambda task: Dataset(self._session, self._catalog.find(str(name), task))
        )

    def delete_table(self, name: str | Dataset) -> None:
        """Drop a dataset and all that was derived from it.

        A file, or a table that rowjoin did not create, is only forgotten.
        """

        def work(task: Task) -> None:
            is_dataset = isinstance(name, Dataset)
            text = name.name if isinstance(name, Dataset) else str(name)
            table = self._catalog.find_to_delete(text, task)
            if is_dataset and name != Dataset(self._session, table):
                raise Error(f"This connection's {text!r} is another dataset than the one given.")
            self._catalog.delete(table)

        return self._session.call(work)

    def clear_cache(self) -> None:
        """Drop the results of all operations. Files and uploads stay."""
        return self._session.call(lambda _task: self._catalog.clear_results())


def _open_backend(uri: str | None, schema: str, scratch: Scratch, task: Task) -> Backend:
    if uri is None:
        return Embedded(scratch)
    if not str(uri).startswith(SQLITE):
        return Database(str(uri), str(schema), scratch, task)
    if schema != DEFAULT_SCHEMA:
        raise Error(
            "Datasets cannot live in SQLite, so schema does not apply.\n"
            "Leave it out, and keep a result with write('sqlite:FILE#table')."
        )
    return Sqlite(str(uri), scratch, task)


def connect(
    uri: str | None = None,
    *,
    deep_cache: bool = True,
    errors: Literal["raise", "return"] = "raise",
    temp_dir: str | os.PathLike[str] | None = None,
    schema: str = DEFAULT_SCHEMA,
) -> Connection:
    """Open a connection: to a database, or without a URI to files and pipelines alone.

    Args:
        deep_cache: whether results are kept. If not, using one raises DataNotFound.
        errors: with "return", a failed call gives ``{"is_error": True, "error_message": ...}``.
        temp_dir: the folder for temporary files, in place of $TMPDIR or /var/tmp.
        schema: where a database keeps the uploads and results.
    """
    if errors not in ("raise", "return"):
        raise Error("errors must be 'raise' or 'return'")
    try:
        scratch = Scratch(None if temp_dir is None else to_path(temp_dir))
        backend = Task().run(lambda task: _open_backend(uri, schema, scratch, task))
    except Error as failure:
        if errors == "raise":
            raise
        returned: Connection = describe_failure(failure)
        return returned
    catalog = Catalog(backend, scratch, keeps_results=deep_cache)
    return Connection(Session(catalog, returns_errors=errors == "return"))


@functools.cache
def _get_default() -> Connection:
    return connect()


def read(source: object, /, **options: object) -> Dataset:
    """A file or a frame as a dataset, on a connection that lasts as long as the process.

    A path and its options are as in Connection.read(), and a frame as in upload_df().
    """
    if isinstance(source, str | os.PathLike):
        return _get_default().read(source, **options)
    if not is_frame(source):
        raise Error(f"read() takes a path or a frame, not {type(source).__name__}.")
    rename: Any = options.pop("rename", None)
    explode: Any = options.pop("explode", None)
    if options:
        raise Error(f"{next(iter(options))} is an option for files, and this is a frame.")
    return _get_default().upload_df(source, rename=rename, explode=explode)
