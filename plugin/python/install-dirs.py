# SPDX-License-Identifier: LGPL-2.1-or-later
"""Prints the folder that the package goes in, and the way from the package to the library."""

import os
import site
import sys
import sysconfig
from pathlib import Path


def find_site(prefix: Path) -> str:
    """A folder under the prefix that this Python searches, or else the customary one."""
    for folder in [*site.getsitepackages(), site.getusersitepackages()]:
        if Path(folder).is_relative_to(prefix / "lib"):
            return folder
    return sysconfig.get_path("purelib", "posix_prefix", {"base": str(prefix)})


prefix, chosen, libdir = Path(sys.argv[1]), sys.argv[2], sys.argv[3]
folder = prefix / (chosen or find_site(prefix))
print(folder)
print(os.path.relpath(prefix / libdir, folder / "rowjoin"))
