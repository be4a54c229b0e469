# SPDX-License-Identifier: LGPL-2.1-or-later
"""The extension module of plugin/python/native. It takes a GObject as its ``__gpointer__``."""

from collections.abc import Callable, Iterator
from typing import Any, NewType

Batch = NewType("Batch", object)
Join = NewType("Join", object)

class Failure(Exception):
    """Its arguments: the message without advice on settings, and whether it is of disorder."""

def pull(sink: object, cancellable: object, /) -> Batch | None:
    """Waits for a rowsink's next batch, without the GIL."""

def count_rows(batch: Batch, /) -> int: ...
def list_names(batch: Batch, /) -> tuple[str, ...]: ...
def make_rows(
    batch: Batch,
    start: int,
    stop: int,
    names: tuple[str, ...],
    types: tuple[int, ...],
    convert: Callable[[str, bool, int], object],
    /,
) -> list[dict[str, Any]]:
    """``convert`` gets a cell's text, whether that is JSON, and its column's type."""

def open_join(mergejoin: object, key: str, /) -> Join:
    """A join with the element's properties. The element has to outlive it."""

def pull_join(
    join: Join,
    left: Iterator[Any],
    right: Iterator[Any],
    encode: Callable[[Any], dict[str, bytes]],
    /,
) -> list[dict[str, str]] | None:
    """Some pairs of one key. ``encode`` gets each row that is not a plain dict with the key."""
