# SPDX-License-Identifier: LGPL-2.1-or-later
"""The database connection that pipelines share: see elements/sql/sql-context.h."""

import os
import weakref
from typing import TYPE_CHECKING

from ._gst import native

if TYPE_CHECKING:
    from ._native import Element

_CONTEXT_TYPE = "gst.row.sql.connection"


class Link:
    """Holds the only reference to the context, and the connection closes with that."""

    def __init__(self) -> None:
        self._contexts = [native.make_context(_CONTEXT_TYPE)]  # none once it is closed
        _links.add(weakref.ref(self, _links.discard))

    def give_to(self, element: "Element") -> None:
        for context in self._contexts:
            native.set_context(element, context)

    def reset(self) -> None:
        """Closes the connection, and keeps the next one."""
        contexts = self._contexts  # in place, so that a close() meanwhile is not undone
        contexts[:] = [native.make_context(_CONTEXT_TYPE) for _ in contexts]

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
