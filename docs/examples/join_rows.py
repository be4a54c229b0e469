#!/usr/bin/python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Joins orders.csv with rows that the script makes, and prints the result."""

import sys
from collections.abc import Iterator

import gi

gi.require_version("Gst", "1.0")
gi.require_version("GstRow", "1.0")
from gi.repository import GLib, Gst, GstRow  # noqa: E402

DISCOUNTS = [["C01", "10%"], ["C03", None]]


def give_row(src: GstRow.Src, _wanted: int, rows: Iterator[list[str | None]]) -> None:
    if (row := next(rows, None)) is None:
        src.end_of_stream()
    else:
        src.push_row(["customer_id", "discount"], row)


Gst.init([])
pipeline = Gst.parse_launch(
    "mergejoin name=j on=customer_id check-order=all ! rowsink name=sink "
    "rowfilesrc location=orders.csv ! j.left  rowsrc name=discounts ! j.right"
)
pipeline.get_by_name("discounts").connect("need-rows", give_row, iter(DISCOUNTS))
sink = pipeline.get_by_name("sink")

pipeline.set_state(Gst.State.PLAYING)
try:
    while (batch := sink.pull(1000, None)) is not None:
        names = batch.get_schema().dup_names()
        for row in range(batch.get_n_rows()):
            print(dict(zip(names, batch.dup_row(row), strict=True)))
except GLib.Error as error:
    sys.exit(error.message)
finally:
    pipeline.set_state(Gst.State.NULL)
