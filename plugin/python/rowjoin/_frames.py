# SPDX-License-Identifier: LGPL-2.1-or-later
"""pandas frames, in and out. pandas is imported only when one is needed."""

import importlib
import json
import sys
from collections import Counter
from contextlib import closing
from typing import Any

from ._backend import Table
from ._columns import Column
from ._dtypes import describe_series, make_series
from ._errors import Error
from ._task import Task
from ._values import read_cells

# Between chunks, other threads run and a cancellation is noticed.
_CHUNK_CELLS = 100_000


def is_frame(given: object) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(given, pandas.DataFrame)


def _list_levels(frame: Any, task: Task) -> list[tuple[str, Any]]:
    """An index with a name is data. Integers without one are taken for row numbers."""
    named = []
    for level, name in enumerate(frame.index.names):
        series = frame.index.get_level_values(level).to_series(index=frame.index)
        if name is not None and name not in frame.columns:
            named.append((str(name), series))
        elif name is not None and not series.equals(frame[name]):
            task.warnings.append(
                f"The frame's index {name!r} is left out, since a column has that name.\n"
                "To keep it, give it another with rename_axis()."
            )
        elif name is None and series.dtype.kind not in "iu" and not series.empty:
            task.warnings.append(
                "The frame's index has no name, and is left out.\n"
                "To keep it, name it with rename_axis(). To drop it, use reset_index(drop=True)."
            )
    return named


def _list_series(frame: Any, task: Task) -> list[tuple[str, Any]]:
    if not is_frame(frame):
        raise Error(
            f"upload_df() takes a pandas DataFrame, not {type(frame).__name__}.\n"
            "Use to_frame() for a Series, or read(path) for a file."
        )
    named = _list_levels(frame, task)
    named += [(str(name), series) for name, series in frame.items()]
    for name, count in Counter(name for name, _ in named).items():
        if count > 1:
            raise Error(f"The frame has {count} columns named {name!r}.\nRename all but one.")
        if "\0" in name or name != name.encode(errors="replace").decode():
            raise Error(f"A column's name cannot contain NUL or a surrogate: {name!r}.")
    return named


def write_json_lines(frame: Any, path: str, task: Task) -> list[Column]:
    named = _list_series(frame, task)
    described = [describe_series(name, series) for name, series in named]
    labels = [json.dumps(name, ensure_ascii=False).replace("%", "%%") for name, _ in named]
    line = "{" + ",".join(f"{label}:%s" for label in labels) + "}\n"
    step = _CHUNK_CELLS // (len(named) + 1) + 1

    with open(path, "wb") as file:
        for start in range(0, len(frame), step):
            task.check()
            cells = [
                spell(series.iloc[start : start + step])
                for (_, series), (_, spell) in zip(named, described, strict=True)
            ]
            try:
                file.write("".join([line % row for row in zip(*cells, strict=True)]).encode())
            except UnicodeEncodeError as failure:
                raise Error(
                    f"The frame has text with the surrogate {failure.object[failure.start]!r}, "
                    "which UTF-8 cannot hold.\nDecode it properly, or store it as bytes."
                ) from None
    return [column for column, _ in described]


def read_frame(table: Table, task: Task) -> object:
    try:
        pandas = importlib.import_module("pandas")
    except ImportError:
        raise Error(
            "to_pandas() needs pandas.\nInstall it, as with: apt install python3-pandas"
        ) from None

    cells: dict[str, list[Any]] = {column.name: [] for column in table.columns}
    with closing(read_cells(table, task)) as chunks:
        for chunk in chunks:
            for name, taken in cells.items():
                taken += [row[name] for row in chunk]
    series = {}
    for column in table.columns:
        task.check()
        series[column.name] = make_series(column, cells.pop(column.name))
    return pandas.DataFrame(series)
