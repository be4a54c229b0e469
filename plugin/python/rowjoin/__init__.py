# SPDX-License-Identifier: LGPL-2.1-or-later
"""Join large exports without loading them, on the elements of the rowjoin GStreamer plugin."""

from ._connection import Connection, connect, read
from ._dataset import Dataset
from ._errors import DataNotFound, Error
from ._sheets import write_sheets
from ._stream import stream_join

__all__ = [
    "Connection",
    "DataNotFound",
    "Dataset",
    "Error",
    "connect",
    "read",
    "stream_join",
    "write_sheets",
]
