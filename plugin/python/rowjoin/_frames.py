# SPDX-License-Identifier: LGPL-2.1-or-later
"""Frames in, and pandas frames out. pandas is imported only when one is needed."""

import importlib
import json
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, TypeVar

from ._arrow import Import, check_names, has_stream
from ._backend import Table
from ._columns import ARROW_PREFIX, Column, Type
from ._errors import Error
from ._pandas_in import Layout, lay_out
from ._pandas_out import read_series
from ._task import Task

T = TypeVar("T")

# Between chunks, other threads run and a cancellation is noticed.
_CHUNK_CELLS = 1 << 18
_LEAST_CHUNK_ROWS = 1024

# pandas warns of a frame with more than 100 blocks when a column is added.
_MOST_SEPARATE_COLUMNS = 50


def _is_pandas(given: object) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(given, pandas.DataFrame)


def is_frame(given: object) -> bool:
    return _is_pandas(given) or has_stream(given)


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


def _attempt(name: str, action: Callable[[Any], T], series: Any) -> T:
    try:
        return action(series)
    except UnicodeEncodeError as failure:
        raise Error(
            f"The frame has text with the surrogate {failure.object[failure.start]!r}, "
            "which UTF-8 cannot hold.\nDecode it properly, or store it as bytes."
        ) from None
    except (TypeError, ValueError, OverflowError) as failure:
        raise Error(
            f"Cannot upload the column {name!r}: {failure}.\nConvert it first, as with astype(str)."
        ) from None


def _is_json_text(column: Column) -> bool:
    """Whether it has Arrow's JSON type, whose values are strings."""
    return column.type == Type.JSON and str(column.arrow_type).startswith(ARROW_PREFIX + "u")


def _label(column: Column, layout: Layout, dtype: dict[str, Any]) -> Column:
    if layout.plain_type is not None:
        column = Column(column.name, layout.plain_type)
    is_nested = (
        column.type == Type.JSON and "is_arrow_backed" in dtype and not _is_json_text(column)
    )
    return column if is_nested else replace(column, dtype=json.dumps(dtype))


def _open_pandas(frame: Any) -> tuple[Import, list[Column]]:
    named = _list_levels(frame)
    named += [(str(name), series) for name, series in frame.items()]
    check_names(name for name, _ in named)
    laid_out = {name: _attempt(name, lay_out, series) for name, series in named}
    step = max(_CHUNK_CELLS // (len(named) + 1), _LEAST_CHUNK_ROWS)

    def make_chunks() -> Iterator[tuple[int, list[object]]]:
        for start in range(0, len(frame), step):
            arrays = [
                _attempt(name, laid_out[name][0].make_array, series.iloc[start : start + step])
                for name, series in named
            ]
            yield min(step, len(frame) - start), arrays

    schemas = [layout.make_schema(name) for name, (layout, _) in laid_out.items()]
    rows = Import.of_arrays(schemas, make_chunks())
    return rows, [_label(column, *laid_out[column.name]) for column in rows.columns]


def open_frame(frame: Any) -> tuple[Import, list[Column]]:
    """Its rows, and its columns with their dtypes."""
    if _is_pandas(frame):
        return _open_pandas(frame)
    if not has_stream(frame):
        raise Error(
            f"upload_df() takes a pandas DataFrame, not {type(frame).__name__}, or else a table "
            "of Polars, pyarrow or DuckDB.\n"
            "Use to_frame() for a Series, collect() for a lazy frame, or read(path) for a file."
        )
    rows = Import.of_table(frame)
    as_text = json.dumps({"name": "object", "of": "json"})
    return rows, [
        replace(each, dtype=as_text) if _is_json_text(each) else each for each in rows.columns
    ]


def read_frame(table: Table, task: Task) -> object:
    try:
        pandas = importlib.import_module("pandas")
    except ImportError:
        raise Error(
            "to_pandas() needs pandas.\nInstall it, as with: apt install python3-pandas"
        ) from None
    series = read_series(pandas, table, task)
    return pandas.DataFrame(series, copy=len(series) > _MOST_SEPARATE_COLUMNS)
