# SPDX-License-Identifier: LGPL-2.1-or-later
"""The package's exceptions."""


class Error(Exception):
    """An operation failed. The message names the place, the cause and the way out."""
