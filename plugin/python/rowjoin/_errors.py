# SPDX-License-Identifier: LGPL-2.1-or-later
"""The package's exceptions."""


class Error(Exception):
    """An operation failed. The message names the place, the cause and the way out."""

    __module__ = "rowjoin"


class DataNotFound(Error):  # noqa: N818
    """A dataset does not exist, was deleted, or was not kept."""

    __module__ = "rowjoin"


class UnsupportedError(Error):
    """A database cannot give the exact result, but a pipeline can."""


class MissingTableError(Error):
    """The database has no such table."""


class DeniedError(Error):
    """The database does not let this user do it."""


class NameTakenError(Error):
    """Another connection was quicker to make a table of that name."""


class CountError(Error, TypeError):
    """list() and extend() ask for len() first, and go on to the rows only after a TypeError."""
