"""The files that this process has open."""

import contextlib
import os
from pathlib import Path


def list_all():
    """Each one's name and size. Another thread may close one while they are listed."""
    files = []
    for descriptor in Path("/proc/self/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            files.append((os.readlink(descriptor), descriptor.stat().st_size))
    return files
