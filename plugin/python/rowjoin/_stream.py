# SPDX-License-Identifier: LGPL-2.1-or-later
"""A lazy merge join of two Python iterables."""

from collections.abc import Generator, Iterable, Iterator, Mapping
from typing import Any, Literal

from ._errors import Error
from ._gst import GLib, Gst, GstRow, Rules, is_c_string, make_element, quote_name
from ._messages import word

_END = object()


class _Input:
    """Gives an iterable's rows to a rowsrc, one for each request."""

    def __init__(self, rows: Iterable[Mapping[str, str]], key: str) -> None:
        self.element = make_element("rowsrc")
        self.failure: BaseException | None = None
        self.has_raw_bytes = False  # some cell cannot travel as a C string
        self._rows = rows
        self._key = key
        self._iterator: Iterator[Mapping[str, str]] | None = None
        self._handler = self.element.connect("need-rows", self._give_row)

    def disconnect(self) -> None:
        self.element.disconnect(self._handler)

    def _give_row(self, _element: Any, _wanted: int) -> None:
        try:
            if self._iterator is None:
                self._iterator = iter(self._rows)
            row: Any = next(self._iterator, _END)
            if row is _END:
                self.element.end_of_stream()
            else:
                self._push(row)
        except BaseException as failure:  # it cannot cross the C code, so it is raised later
            self.failure = failure
            self.element.fail("an input raised an exception")

    def _push(self, row: Mapping[str, str]) -> None:
        names, cells = list(row.keys()), list(row.values())
        try:
            all_names, all_cells = "".join(names), "".join(cells)
        except TypeError:
            raise TypeError(f"a row's names and values must be strings: {row!r}") from None

        if not is_c_string(all_names):
            raise ValueError(f"a field's name cannot contain NUL or a surrogate: {names!r}")
        if self._key not in row:
            # The row must match nothing, so drop fields that differ from the key only loosely.
            names = [name for name in names if Rules.find_column([name], self._key) < 0]
            cells = [row[name] for name in names]
        if is_c_string(all_cells):
            self.element.push_row(names, cells)
        else:
            self.has_raw_bytes = True
            encoded = [GLib.Bytes(cell.encode(errors="surrogatepass")) for cell in cells]
            self.element.push_row_bytes(names, encoded)


def _read_raw_cell(batch: Any, column: int) -> str | None:
    cell = batch.dup_bytes(0, column)
    return None if cell is None else bytes(cell.get_data()).decode(errors="surrogatepass")


def _pull_rows(sink: Any, inputs: list[_Input]) -> Iterator[dict[str, str]]:
    names: list[str] = []
    while (batch := GstRow.Sink.pull(sink, 1, None)) is not None and batch.get_n_rows() > 0:
        if inputs[0].has_raw_bytes or inputs[1].has_raw_bytes:
            columns = range(batch.get_schema().get_n_columns())
            cells = [_read_raw_cell(batch, column) for column in columns]
        else:
            cells = batch.dup_row(0)
        if len(cells) != len(names):
            names = batch.get_schema().dup_names()
        yield {name: cell for name, cell in zip(names, cells, strict=True) if cell is not None}


def _explain(pipeline: Any, error: Any) -> str:
    """Rewords the error, since stream_join() lacks the settings that the join's advice names."""
    message = pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR)
    text: str = error.message if message is None else word(message, lambda *_piece: None)
    if not error.matches(GstRow.error_quark(), GstRow.Error.ORDER):
        return text
    return f"{text}\nSort the rows as Python orders strings, or use datasets, which take any order."


def stream_join(
    left: Iterable[Mapping[str, str]],
    right: Iterable[Mapping[str, str]],
    on: str,
    *,
    check_order: Literal["read", "all", "none"] = "read",
) -> Generator[dict[str, str], None, None]:
    """Yield ``{**left_row, **right_row}`` for each pair of rows with the same ``on`` field.

    Both inputs ascend by that field. They are read only as far as the rows taken need, and
    a row without the field matches nothing. ``check_order="all"`` also reads the rest of the
    longer input, where disorder could hide matches.

    Raises:
        Error: an input is out of order, or none of its rows has the field.
    """
    join = make_element(
        "mergejoin",
        on=quote_name(on),
        key_type="text",
        overlap="right-wins",
        check_order=check_order,
    )
    sink = make_element("rowsink")
    inputs = [_Input(left, on), _Input(right, on)]
    pipeline = Gst.Pipeline()
    try:
        for element in (inputs[0].element, inputs[1].element, join, sink):
            pipeline.add(element)
        inputs[0].element.link_pads("src", join, "left")
        inputs[1].element.link_pads("src", join, "right")
        join.link(sink)
        pipeline.set_state(Gst.State.PLAYING)
        yield from _pull_rows(sink, inputs)
        return
    except GLib.Error as error:
        failure = inputs[0].failure or inputs[1].failure or Error(_explain(pipeline, error))
    finally:
        pipeline.set_state(Gst.State.NULL)
        for each in inputs:
            each.disconnect()
    raise failure
