"""The functions of the public typelib that the manual names without an example."""

import threading
from pathlib import Path

import gi
import pytest

gi.require_versions({"Gst": "1.0", "GstRow": "1.0"})
from gi.repository import Gio, GLib, Gst, GstRow  # noqa: E402

Gst.init([])

FILE = "rowfilesrc location=items.jsonl"


@pytest.fixture
def play(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("items.jsonl").write_text('{"id": "007", "price": 1.10}\n{"id": "008", "price": null}\n')
    pipelines = []

    def start(line):
        pipeline = Gst.parse_launch(f"{line} name=src ! rowsink name=sink")
        pipelines.append(pipeline)
        pipeline.set_state(Gst.State.PLAYING)
        return pipeline.get_by_name("src"), pipeline.get_by_name("sink")

    yield start
    for pipeline in pipelines:
        pipeline.set_state(Gst.State.NULL)


def test_a_time_out_loses_no_row(play):
    src, sink = play("rowsrc")
    with pytest.raises(GLib.Error) as caught:
        sink.try_pull(10, Gst.MSECOND)
    assert caught.value.matches(Gio.io_error_quark(), Gio.IOErrorEnum.TIMED_OUT)
    assert src.push_row(["id"], ["1"])
    assert sink.try_pull(10, Gst.CLOCK_TIME_NONE).dup_row(0) == ["1"]


def test_a_cancelled_asynchronous_pull_loses_no_row(play):
    _, sink = play(FILE)

    def pull(cancellable):
        results = []
        sink.pull_async(1, cancellable, lambda _, result: results.append(result))
        if cancellable:
            cancellable.cancel()
        while not results:
            GLib.MainContext.default().iteration(True)
        return sink.pull_finish(results[0])

    with pytest.raises(GLib.Error, match="cancelled"):
        pull(Gio.Cancellable())
    assert [pull(None).dup_text(0, 0), pull(None).dup_text(0, 0), pull(None)] == [
        "007",
        "008",
        None,
    ]


def test_a_pull_lets_another_thread_cancel_it(play):
    _, sink = play("rowsrc")
    cancellable = Gio.Cancellable()
    threading.Timer(0.01, cancellable.cancel).start()
    with pytest.raises(GLib.Error) as caught:
        sink.pull(1, cancellable)
    assert caught.value.matches(Gio.io_error_quark(), Gio.IOErrorEnum.CANCELLED)


def test_cells_keep_their_kinds_and_nulls(play):
    batch = play(FILE)[1].pull(1, None)
    builder = GstRow.BatchBuilder.new()
    builder.add_column("count", GstRow.ColumnType.INTEGER)
    builder.set_text("count", None, -1)
    builder.copy_cells(batch, 0)
    builder.end_row()
    built = builder.finish()
    assert built.dup_row(0) == [None, "007", "1.10"]
    assert built.get_kind(0, 2) == GstRow.CellKind.JSON


def test_signals(play):
    src, sink = play("rowsrc max-rows=1")
    told = []
    src.connect("enough-data", told.append)
    assert src.emit("push-row", ["id", "name"], ["1", "Ada"])
    assert told == [src]
    assert sink.emit("pull", 10, None).dup_row(0) == ["1", "Ada"]


def test_an_index_takes_key_properties(play):
    keys = Gst.Structure.new_from_string("keys, ignore-case=true")
    assert GstRow.Index.new(play(FILE)[1], "id", keys, None).get_n_rows() == 2


def test_a_probe_reads_rows(play):
    _, sink = play(FILE)
    seen = []

    def watch(pad, info):
        batch = GstRow.buffer_get_batch(info.get_buffer())
        seen.extend(batch.dup_row(row) for row in range(batch.get_n_rows()))
        return Gst.PadProbeReturn.OK

    sink.get_static_pad("sink").add_probe(Gst.PadProbeType.BUFFER, watch)
    sink.pull(1, None)
    assert seen == [["007", "1.10"]]


def test_appsrc_as_a_source_of_rows(play):
    _, file_sink = play(FILE)
    first, second = file_sink.pull(1, None), file_sink.pull(1, None)
    src, sink = play(f"appsrc caps={GstRow.CAPS}")
    pad = src.get_static_pad("src")
    src.emit("push-buffer", GstRow.buffer_new_replacing(GstRow.buffer_new(pad, first, 0), second))
    src.send_event(GstRow.event_new_complete(pad, 1))
    src.emit("end-of-stream")
    assert sink.pull(10, None).dup_row(0) == ["008", None]
    assert sink.pull(10, None) is None
