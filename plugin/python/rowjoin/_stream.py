# SPDX-License-Identifier: LGPL-2.1-or-later
"""A lazy merge join of two Python iterables."""

from collections.abc import Generator, Iterable, Mapping
from functools import partial
from itertools import chain
from typing import Literal

from ._errors import Error
from ._gst import is_c_string, make_element, native, quote_name

# In place of the join's own advice, which names settings that stream_join() lacks.
_DISORDER_ADVICE = "Sort the rows as Python orders strings, or use datasets, which take any order."


def _encode_row(key: str, row: Mapping[str, str]) -> dict[str, bytes]:
    names, cells = list(row.keys()), list(row.values())
    if not all(isinstance(each, str) for each in names + cells):
        raise TypeError(f"a row's names and values must be strings: {row!r}")
    if not is_c_string("".join(names)):
        raise ValueError(f"a field's name cannot contain NUL or a surrogate: {names!r}")
    # A row without the key must match nothing, so drop fields that differ from it only loosely.
    has_key = key in row
    return {
        name: str.encode(cell, errors="surrogatepass")
        for name, cell in zip(names, cells, strict=True)
        if has_key or native.find_column([name], key) < 0
    }


def stream_join(
    left: Iterable[Mapping[str, str]],
    right: Iterable[Mapping[str, str]],
    on: str,
    *,
    check_order: Literal["read", "all", "none"] = "read",
) -> Generator[dict[str, str], None, None]:
    """Yield ``{**left_row, **right_row}`` for each pair of rows with the same ``on`` field.

    Both inputs ascend by that field. They are read only as far as the rows taken need, and
    a row without the field matches nothing. ``check_order="all"`` also reads the rest of the
    longer input, where disorder could hide matches.

    Raises:
        Error: an input is out of order, or none of its rows has the field.
    """
    element = make_element(
        "mergejoin",
        on=quote_name(on),
        key_type="text",
        overlap="right-wins",
        check_order=check_order,
    )
    lefts, rights = chain(left), chain(right)  # these call iter() only for their first row
    encode = partial(_encode_row, on)
    try:
        join = native.open_join(element, on)
        try:
            while (pairs := native.pull_join(join, lefts, rights, encode)) is not None:
                yield from pairs
        finally:
            del join  # a traceback would keep its memory and files
    except native.Failure as failure:
        text, is_disorder, _ = failure.args
        raise Error(f"{text}\n{_DISORDER_ADVICE}" if is_disorder else text) from None
