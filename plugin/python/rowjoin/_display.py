# SPDX-License-Identifier: LGPL-2.1-or-later
"""A few rows as a table, for a terminal or a notebook."""

import html
import shutil
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

_MAX_CELL_LENGTH = 32
_GAP = "  "


def _show(value: object) -> str:
    """Control characters are spelled out, so that a cell cannot command a terminal."""
    text = str(value)
    if len(text) > _MAX_CELL_LENGTH:
        text = text[: _MAX_CELL_LENGTH - 1] + "…"
    return _make_printable(text)


def _make_printable(text: str) -> str:
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in text)


def _measure(text: str) -> int:
    wide = sum(unicodedata.east_asian_width(each) in "WF" for each in text)
    return len(text) + wide - sum(unicodedata.combining(each) > 0 for each in text)


@dataclass(frozen=True)
class Preview:
    title: str | None
    columns: Sequence[str]
    rows: Sequence[Mapping[str, object]]
    has_more: bool = False

    def _list_cells(self, name: str) -> list[str]:
        return [_make_printable(name), *(_show(row.get(name)) for row in self.rows)]

    def to_text(self) -> str:
        lines = [""] * (len(self.rows) + 1) if self.columns else []
        room = shutil.get_terminal_size((100, 0)).columns
        hidden: Sequence[str] = []
        for i, name in enumerate(self.columns):
            cells = self._list_cells(name)
            width = max(map(_measure, cells))
            if i > 0 and width > room:
                hidden = self.columns[i:]
                break
            room -= width + len(_GAP)
            for row, cell in enumerate(cells):
                lines[row] += cell + " " * (width - _measure(cell)) + _GAP

        lines = [line.rstrip() for line in lines] + ["…"] * self.has_more
        if hidden:
            lines.append("More columns: " + ", ".join(map(_show, hidden)))
        title = [] if self.title is None else map(_make_printable, self.title.split("\n"))
        return "\n".join([*title, *lines])

    def to_html(self) -> str:
        def line(tag: str, cells: Iterable[str]) -> str:
            return f"<tr>{''.join(f'<{tag}>{html.escape(cell)}</{tag}>' for cell in cells)}</tr>"

        body = [line("td", (_show(row.get(name)) for name in self.columns)) for row in self.rows]
        if self.has_more:
            body.append(line("td", "…" * len(self.columns)))
        caption = "" if self.title is None else f"<caption>{html.escape(self.title)}</caption>"
        # The classes keep a notebook from typesetting what lies between two dollar signs.
        return (
            f'<table class="tex2jax_ignore mathjax_ignore">{caption}'
            f"<thead>{line('th', self.columns)}</thead><tbody>{''.join(body)}</tbody></table>"
        )


class Rows(list[dict[str, Any]]):
    """A list of rows that prints as a table."""

    def __init__(self, rows: Iterable[dict[str, Any]], columns: Sequence[str]) -> None:
        super().__init__(rows)
        self.columns = columns

    def __repr__(self) -> str:
        return Preview(None, self.columns, self).to_text()

    def _repr_html_(self) -> str:
        return Preview(None, self.columns, self).to_html()
