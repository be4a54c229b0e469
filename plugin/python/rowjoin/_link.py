# SPDX-License-Identifier: LGPL-2.1-or-later
"""The database connection that pipelines share: see elements/sql/sql-context.h."""

import os
import weakref
from typing import Any

from ._gst import Gst

_CONTEXT_TYPE = "gst.row.sql.connection"


class Link:
    """Holds the only reference to the context, and the connection closes with that."""

    def __init__(self) -> None:
        self._contexts = [Gst.Context.new(_CONTEXT_TYPE, True)]  # none once it is closed
        _links.add(weakref.ref(self, _links.discard))

    def give_to(self, element: Any) -> None:
        for context in self._contexts:
            element.set_context(context)

    def reset(self) -> None:
        """Closes the connection, and keeps the next one."""
        contexts = self._contexts  # in place, so that a close() meanwhile is not undone
        contexts[:] = [Gst.Context.new(_CONTEXT_TYPE, True) for _ in contexts]

    def close(self) -> None:
        """From now on, each element connects for itself."""
        self._contexts = []


_links: set["weakref.ref[Link]"] = set()


def _list_links() -> list[Link]:
    return [link for reference in _links.copy() if (link := reference()) is not None]


def reset_all() -> None:
    for link in _list_links():
        link.reset()


def _close_all() -> None:
    for link in _list_links():
        link.close()


# A child cannot use a DuckDB file that was open at the fork, and is not to lock its parent out.
os.register_at_fork(before=reset_all, after_in_child=_close_all)
