# SPDX-License-Identifier: LGPL-2.1-or-later
"""Join large exports without loading them, on the elements of the rowjoin GStreamer plugin."""

from ._errors import Error
from ._stream import stream_join

__all__ = ["Error", "stream_join"]
