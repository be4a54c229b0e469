# SPDX-License-Identifier: LGPL-2.1-or-later
"""The elements' errors and warnings in Python's words: arguments, never elements."""

from collections.abc import Callable, Mapping

from ._errors import DeniedError, Error, MissingTableError, UnsupportedError

# Gives the words for a setting or a term, or None if the caller has no such thing.
Wording = Callable[[bool, str, str | None], str | None]

_ERRORS = {
    "unsupported": UnsupportedError,
    "denied": DeniedError,
    "missing-table": MissingTableError,
}
_TERMS = {
    "any-order": "Leave out check_order",
    "key-finder": "find_keys()",
    "likeness": "similar=...",
    "resort": "leave out check_order",
    "unsorted": "Leave out check_order",
}
# The package sets these itself.
_HIDDEN = ("location", "mark", "query", "uri")


def _spell_setting(name: str, value: str | None) -> str:
    if value in ("true", "false"):
        value = value.title()
    elif value is not None and not value.lstrip("-").isdigit() and not value.startswith('"'):
        value = f'"{value}"'
    return f"{name.replace('-', '_')}={value or '...'}"


def word_for_datasets(labels: Mapping[str, str]) -> Wording:
    """``labels`` has, for a temporary file, its dataset's name."""

    def word(is_setting: bool, name: str, text: str | None) -> str | None:
        if is_setting:
            return None if name in _HIDDEN else _spell_setting(name, text)
        if name == "input":
            return labels.get(str(text), text)
        if name == "name" and not set(str(text)) & set("'\\"):
            return f"'{str(text)[1:-1]}'"
        return _TERMS.get(name)

    return word


def to_exception(kind: str, text: str) -> Error:
    return _ERRORS.get(kind, Error)(text)
