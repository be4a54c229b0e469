# SPDX-License-Identifier: LGPL-2.1-or-later
"""Frames in, and pandas frames out. pandas is imported only when one is needed."""

import importlib
import itertools
import json
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from typing import Any

from . import _arrow
from ._arrow_types import is_arrow_backed
from ._backend import Table
from ._columns import Column
from ._dtypes import describe_series, make_series
from ._errors import Error
from ._task import Task
from ._values import read_cells

# Between chunks, other threads run and a cancellation is noticed.
_CHUNK_CELLS = 100_000


def _is_pandas(given: object) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(given, pandas.DataFrame)


def is_frame(given: object) -> bool:
    return _is_pandas(given) or _arrow.has_stream(given)


def _list_levels(frame: Any) -> list[tuple[str, Any]]:
    """An index with a name is data. Integers without one are taken for row numbers."""
    named = []
    for level, name in enumerate(frame.index.names):
        series = frame.index.get_level_values(level).to_series(index=frame.index)
        if name is not None and name not in frame.columns:
            named.append((str(name), series))
        elif name is not None and not series.equals(frame[name]):
            raise Error(
                f"The frame's index {name!r} differs from the column of that name.\n"
                "Rename it with rename_axis(), or drop it with reset_index(drop=True)."
            )
        elif name is None and series.dtype.kind not in "iu" and not series.empty:
            raise Error(
                "The frame's index has no name, so it cannot be a column.\n"
                "To keep it, name it with rename_axis(). To drop it, use reset_index(drop=True)."
            )
    return named


def _check_names(names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise Error(f"The frame has {count} columns named {name!r}.\nRename all but one.")
        if "\0" in name or name != name.encode(errors="replace").decode():
            raise Error(f"A column's name cannot contain NUL or a surrogate: {name!r}.")


def _describe(name: str, series: Any) -> tuple[Column, Callable[[Any], list[str]]]:
    """As describe_series(). The slices of an Arrow-backed series have to come in order."""
    if type(series.dtype).__name__ != "ArrowDtype":
        return describe_series(name, series)
    table = sys.modules["pyarrow"].table({name: series.array.__arrow_array__()})
    (column,), pieces = _arrow.open_frame(table, is_in_pandas=True)
    start = len("{" + json.dumps(name, ensure_ascii=False) + ":")
    cells = (line[start:-1] for piece in pieces for line in piece.decode().split("\n")[:-1])
    return column, lambda part: list(itertools.islice(cells, len(part)))


def _open_pandas(frame: Any) -> tuple[list[Column], Iterator[bytes]]:
    named = _list_levels(frame)
    named += [(str(name), series) for name, series in frame.items()]
    _check_names(name for name, _ in named)
    described = [_describe(name, series) for name, series in named]
    labels = [json.dumps(name, ensure_ascii=False).replace("%", "%%") for name, _ in named]
    line = "{" + ",".join(f"{label}:%s" for label in labels) + "}\n"
    step = _CHUNK_CELLS // (len(named) + 1) + 1

    def spell_rows() -> Iterator[bytes]:
        for start in range(0, len(frame), step):
            cells = [
                spell(series.iloc[start : start + step])
                for (_, series), (_, spell) in zip(named, described, strict=True)
            ]
            try:
                yield "".join([line % row for row in zip(*cells, strict=True)]).encode()
            except UnicodeEncodeError as failure:
                raise Error(
                    f"The frame has text with the surrogate {failure.object[failure.start]!r}, "
                    "which UTF-8 cannot hold.\nDecode it properly, or store it as bytes."
                ) from None

    return [column for column, _ in described], spell_rows()


def write_json_lines(frame: Any, path: str, task: Task) -> list[Column]:
    if _is_pandas(frame):
        columns, pieces = _open_pandas(frame)
    elif _arrow.has_stream(frame):
        columns, pieces = _arrow.open_frame(frame)
        _check_names(column.name for column in columns)
    else:
        raise Error(
            f"upload_df() takes a pandas DataFrame, not {type(frame).__name__}, or else a table "
            "of Polars, pyarrow or DuckDB.\n"
            "Use to_frame() for a Series, collect() for a lazy frame, or read(path) for a file."
        )
    with open(path, "wb") as file:
        for piece in pieces:
            task.check()
            file.write(piece)
    return columns


def _read_series(table: Table, task: Task) -> dict[str, Any]:
    cells: dict[str, list[Any]] = {column.name: [] for column in table.columns}
    with closing(read_cells(table, task)) as chunks:
        for chunk in chunks:
            for name, taken in cells.items():
                taken += [row[name] for row in chunk]
    series = {}
    for column in table.columns:
        task.check()
        series[column.name] = make_series(column, cells.pop(column.name))
    return series


def read_frame(table: Table, task: Task) -> object:
    try:
        pandas = importlib.import_module("pandas")
    except ImportError:
        raise Error(
            "to_pandas() needs pandas.\nInstall it, as with: apt install python3-pandas"
        ) from None

    backed = tuple(filter(is_arrow_backed, table.columns))
    others = tuple(itertools.filterfalse(is_arrow_backed, table.columns))
    series = _read_series(replace(table, columns=others), task) if others else {}
    if backed:
        arrays: Any = _arrow.read_table(replace(table, columns=backed), task, "to_pandas")
        for column, array in zip(backed, arrays.columns, strict=True):
            series[column.name] = pandas.Series(pandas.arrays.ArrowExtensionArray(array))
    return pandas.DataFrame({column.name: series[column.name] for column in table.columns})
