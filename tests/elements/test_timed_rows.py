"""Rows beside media: rowtimedec and rowtimeenc, seeks, preroll, EOS and queries."""

import json
import os
import queue
import subprocess
import threading
import time
from pathlib import Path

import gi
import pytest
from databases import open_server

gi.require_versions({"Gst": "1.0", "GstRow": "1.0", "GstVideo": "1.0"})
from gi.repository import Gst, GstRow, GstVideo  # noqa: E402, F401

Gst.init([])

PATIENCE = 60
VIDEO = "video/x-raw,format=I420,width=64,height=48,framerate=10/1"
SOURCE = f"videotestsrc num-buffers=50 pattern=black ! {VIDEO}"
FILM = "filesrc location=drive.mkv ! decodebin"
PLAYER = f"{FILM} ! tee name=t ! queue ! fakesink name=screen t. ! queue"
LOG = "rowfilesrc location=gps.csv"
CUES = "rowtimeenc name=cues time=t template={speed}"
GPS = "t,speed\n0,50\n1,51\n2,52\n3,53\n4,54\n"
ACCURATE = Gst.SeekFlags.FLUSH | Gst.SeekFlags.ACCURATE
SUBTITLES = "1\n00:00:01,000 --> 00:00:02,500\nHello\n\n2\n00:00:03,000 --> 00:00:04,000\nBye\n\n"


class Run:
    def __init__(self, line):
        self.pipeline = Gst.parse_launch(line)

    def __enter__(self):
        return self

    def __exit__(self, *_exception):
        self.pipeline.set_state(Gst.State.NULL)

    def __getitem__(self, name):
        return self.pipeline.get_by_name(name)

    def settle(self, state):
        self.pipeline.set_state(state)
        result, reached, _ = self.pipeline.get_state(PATIENCE * Gst.SECOND)
        assert reached == state
        return result

    def pause(self):
        assert self.settle(Gst.State.PAUSED) == Gst.StateChangeReturn.SUCCESS

    def play(self):
        self.settle(Gst.State.PLAYING)

    def seek(self, start, stop=None, rate=1.0, flags=ACCURATE):
        at = Gst.SeekType.SET
        stop = -1 if stop is None else int(stop * Gst.SECOND)
        return self.pipeline.seek(
            rate, Gst.Format.TIME, flags, at, int(start * Gst.SECOND), at, stop
        )

    def finish(self):
        """Gives the error, or None at a good end."""
        self.pipeline.set_state(Gst.State.PLAYING)
        ends = Gst.MessageType.EOS | Gst.MessageType.ERROR
        message = self.pipeline.get_bus().timed_pop_filtered(PATIENCE * Gst.SECOND, ends)
        assert message is not None
        return message.parse_error()[0].message if message.type == Gst.MessageType.ERROR else None

    def probe(self, place, kind, callback):
        name, pad = place.split(".")
        return self[name].get_static_pad(pad).add_probe(kind, lambda _, info: callback(info))

    def record(self, place):
        """A list of the start, the duration and the bytes of each buffer since the last flush."""
        buffers = []

        def note(info):
            if info.type & Gst.PadProbeType.BUFFER:
                buffer = info.get_buffer()
                is_open = buffer.duration == Gst.CLOCK_TIME_NONE
                duration = None if is_open else buffer.duration / Gst.SECOND
                data = buffer.extract_dup(0, buffer.get_size())
                buffers.append((buffer.pts / Gst.SECOND, duration, data))
            elif info.get_event().type == Gst.EventType.FLUSH_STOP:
                buffers.clear()
            return Gst.PadProbeReturn.OK

        self.probe(place, Gst.PadProbeType.BUFFER | Gst.PadProbeType.EVENT_FLUSH, note)
        return buffers

    def hold_end(self, place):
        """Drops the EOS there until a flush. The result is set once one has been dropped."""
        held = threading.Event()

        def hold(info):
            if info.get_event().type == Gst.EventType.FLUSH_STOP:
                return Gst.PadProbeReturn.REMOVE
            if info.get_event().type != Gst.EventType.EOS:
                return Gst.PadProbeReturn.OK
            held.set()
            return Gst.PadProbeReturn.HANDLED

        self.probe(place, Gst.PadProbeType.EVENT_DOWNSTREAM | Gst.PadProbeType.EVENT_FLUSH, hold)
        return held

    def watch_buffers(self, place):
        """A semaphore that counts them."""
        passed = threading.Semaphore(0)
        self.probe(
            place, Gst.PadProbeType.BUFFER, lambda _: passed.release() or Gst.PadProbeReturn.OK
        )
        return passed

    def watch_end(self, name):
        """The result is set once that sink has ended."""
        ended = threading.Event()

        def note(_bus, message):
            inner = message.get_structure()
            if inner.has_name("GstBinForwarded"):
                inner = inner.get_value("message")
                if inner.type == Gst.MessageType.EOS and inner.src.name == name:
                    ended.set()

        self.pipeline.props.message_forward = True
        self.pipeline.get_bus().enable_sync_message_emission()
        self.pipeline.get_bus().connect("sync-message::element", note)
        return ended


def launch(line):
    with Run(line) as run:
        return run.finish()


def lines(name="out.csv"):
    return Path(name).read_text().splitlines()


def write(line):
    assert launch(f"{line} ! rowfilesink location=out.csv") is None
    return lines()


def pull_all(sink):
    rows = []
    while (batch := sink.pull(1000, None)) is not None:
        rows += [batch.dup_row(row) for row in range(batch.get_n_rows())]
    return rows


def times(first=0, end=50):
    return [f"{frame / 10:g}" for frame in range(first, end)]


@pytest.fixture(scope="module")
def film(tmp_path_factory):
    path = tmp_path_factory.mktemp("film") / "drive.mkv"
    assert launch(f"{SOURCE} ! jpegenc ! matroskamux ! filesink location={path}") is None
    return path


@pytest.fixture(autouse=True)
def folder(film, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("drive.mkv").symlink_to(film)
    Path("gps.csv").write_text(GPS)


# rowtimedec


@pytest.mark.parametrize("demuxer", ["decodebin", "matroskademux"])
def test_a_late_pad_needs_no_queue(demuxer):
    rows = write(f"filesrc location=drive.mkv ! {demuxer} ! rowtimedec")
    assert rows[0] == "index,pts,duration,size"
    assert [row.split(",")[:3] for row in rows[1:]] == [
        [str(index), pts, "0.1"] for index, pts in enumerate(times())
    ]


def test_no_frames_give_the_columns():
    assert write("videotestsrc num-buffers=0 ! rowtimedec") == ["index,pts,duration,size"]


@pytest.mark.parametrize(
    ("origin", "stamp"),
    [
        ("2025-03-31T23:59:59+02:00", "2025-03-31 22:00:00.5+00"),
        ("2025-03-31T23:59:59", "2025-04-01 00:00:00.5"),
    ],
)
def test_origin_adds_the_time(origin, stamp):
    assert write(f"{SOURCE} ! rowtimedec origin={origin} ! rowselect select=time")[16] == stamp


def test_origin_is_a_timestamp():
    assert "not a timestamp" in launch(f"{SOURCE} ! rowtimedec origin=5 ! fakesink")


def test_regions():
    line = f"appsrc name=in format=time caps={VIDEO} ! rowtimedec regions=true"
    with Run(f"{line} ! rowfilesink location=out.csv") as run:
        for index, labels in enumerate([["car", "a,b"], [], ["dog"]]):
            buffer = Gst.Buffer.new_allocate(None, 4, None)
            buffer.pts = index * Gst.SECOND
            for x, label in enumerate(labels):
                GstVideo.buffer_add_video_region_of_interest_meta(buffer, label, x, 2, 30, 40)
            run["in"].emit("push-buffer", buffer)
        run["in"].emit("end-of-stream")
        assert run.finish() is None
    assert lines() == [
        "index,pts,duration,size,label,x,y,width,height",
        "0,0,,4,car,0,2,30,40",
        '0,0,,4,"a,b",1,2,30,40',
        "2,2,,4,dog,0,2,30,40",
    ]


def test_subtitles_become_rows():
    Path("in.srt").write_text(SUBTITLES)
    rows = write("filesrc location=in.srt ! subparse ! rowtimedec")
    assert rows == ["index,pts,duration,size,text", "0,1,1.5,5,Hello", "1,3,1,3,Bye"]


def test_two_pads_of_one_demuxer_join_without_queues():
    Path("in.csv").write_text("t,end,text\n1,2,Hello\n90,91,Bye\n")
    assert not launch(
        f"videotestsrc num-buffers=1000 pattern=black ! {VIDEO} ! matroskamux name=m "
        "! filesink location=both.mkv "
        "rowfilesrc location=in.csv ! rowtimeenc time=t end=end template={text} ! m.subtitle_0"
    )
    rows = write(
        "filesrc location=both.mkv ! matroskademux name=d d.video_0 ! rowtimedec ! j.left "
        "d.subtitle_0 ! rowtimedec ! j.right mergejoin name=j asof=pts how=left select=text"
    )
    assert rows[1:] == ['""'] * 10 + ["Hello"] * 890 + ["Bye"] * 100


# rowtimeenc


def encode(text, settings):
    Path("in.csv").write_text(text)
    with Run(f"rowfilesrc location=in.csv ! rowtimeenc name=e {settings} ! fakesink") as run:
        cues = run.record("e.src")
        return run.finish() or cues


def test_a_row_lasts_until_its_end_or_the_next():
    cues = encode("t,u,v\n1,1.5,a\n2,,b\n4,,c\n", "time=t end=u template={{{v}}}")
    assert cues == [(1, 0.5, b"{a}"), (2, 2, b"{b}"), (4, 1, b"{c}")]


def test_without_a_template_a_row_is_json():
    cues = encode("t,v\n2025-03-31 09:30:02,007\n", "time=t origin=2025-03-31T09:30:00")
    assert [(pts, json.loads(text)) for pts, _, text in cues] == [
        (2, {"t": "2025-03-31 09:30:02", "v": "007"})
    ]


@pytest.mark.parametrize(
    ("text", "settings", "part"),
    [
        ("t\n2\n1\n", "time=t", "line 3"),
        ("t\n2025-03-31 09:30:02\n", "time=t", "origin"),
        ("t,v\n,1\n", "time=t", "no time"),
        ("t,u\n2,1\n", "time=t end=u", "ends before"),
        ("t\n1\n", "time=t template={sped}", "sped"),
        ("t\n1\n", "time=t template={t", "lone brace"),
        ("t\n1\n", "", "Name its column"),
    ],
)
def test_bad_cues(text, settings, part):
    assert part in encode(text, settings)


def test_cues_go_into_a_muxer_and_back():
    Path("in.csv").write_text("t,end,text\n0,1.5,Hello\n3,4,Bye\n")
    assert not launch(
        "rowfilesrc location=in.csv ! rowtimeenc time=t end=end template={text} "
        "! m.subtitle_0 matroskamux name=m ! filesink location=text.mkv"
    )
    rows = write("filesrc location=text.mkv ! matroskademux ! rowtimedec")
    assert rows[1:] == ["0,0,1.5,5,Hello", "1,3,1,3,Bye"]


def draw(text):
    """The first frame of a paused player."""
    Path("gps.csv").write_text(f"t,speed\n0,{text}\n9,\n")
    with Run(
        "videotestsrc pattern=black ! video/x-raw,format=I420,width=320,height=240 "
        f"! textoverlay name=o ! fakesink name=screen {LOG} ! {CUES} ! o.text_sink"
    ) as run:
        run.pause()
        buffer = run["screen"].props.last_sample.get_buffer()
        return buffer.extract_dup(0, buffer.get_size())


def test_a_paused_player_shows_a_cell_as_text():
    # As markup, the first two would look the same, and the last like nothing.
    frames = [draw(text) for text in ["a", "<span>a</span>", "", "<span></span>"]]
    assert len(set(frames)) == len(frames)


# Seeks


@pytest.mark.parametrize(
    "rows",
    [
        LOG,
        f"{LOG} ! queue",
        "filesrc location=gps.csv ! queue ! csvdec",
        f"{LOG} ! tee name=u ! queue ! rowtimeenc time=t ! fakesink u. ! queue",
        f"{LOG} ! tee name=u ! queue name=q u. ! queue ! rowtimeenc time=t ! fakesink q.",
    ],
)
def test_cues_resume_at_the_row_in_force(rows):
    with Run(f"{rows} ! {CUES} ! fakesink") as run:
        cues = run.record("cues.src")
        run.pause()
        assert run.seek(1) and run.seek(2.5)
        assert run.finish() is None
        assert cues == [(2.5, 0.5, b"52"), (3, 1, b"53"), (4, 1, b"54")]
        run.pause()
        assert run.seek(0.5, stop=1.5, rate=2)
        assert run.finish() is None
        assert cues == [(0.5, 0.5, b"50"), (1, 0.5, b"51")]
        assert run["cues"].get_static_pad("src").get_sticky_event(
            Gst.EventType.SEGMENT, 0
        ).parse_segment().rate == pytest.approx(2)


def test_a_paused_player_seeks_after_the_last_cue():
    Path("gps.csv").write_text("t,speed\n0,50\n")
    with Run(f"{FILM} ! textoverlay name=o ! fakesink {LOG} ! {CUES} ! o.text_sink") as run:
        cues, held = run.record("cues.src"), run.hold_end("cues.src")
        run.pause()
        assert held.wait(PATIENCE)
        assert run.seek(2)
        assert run.finish() is None
        assert cues == [(2, 3, b"50")]


def test_a_paused_overlay_shows_the_text_of_a_seek():
    Path("gps.csv").write_text("t,speed\n0,50\n1,\n2,52\n3,\n")
    with Run(
        f"{FILM} ! videoscale ! video/x-raw,width=320,height=240 ! textoverlay name=o "
        f"! fakesink name=screen {LOG} ! {CUES} ! o.text_sink"
    ) as run:
        run.pause()
        frames = []
        for position in [2.5, 1.5, 0.5, 3.5] * 3:
            for target in run["cues"], run.pipeline:
                assert target.seek_simple(Gst.Format.TIME, ACCURATE, int(position * Gst.SECOND))
            run.pause()
            buffer = run["screen"].props.last_sample.get_buffer()
            frames.append(buffer.extract_dup(0, buffer.get_size()))
    assert [frames.index(frame) for frame in frames] == [0, 1, 2, 1] * 3


def test_seeks_that_are_refused():
    with Run(f"{LOG} ! {CUES} ! fakesink") as run:
        run.pause()
        assert not run.seek(0, stop=3, rate=-1)
        assert not run.seek(1, flags=Gst.SeekFlags.NONE)
        assert run.finish() is None


def test_a_pipe_refuses_a_seek_and_loses_nothing():
    reader, writer = os.pipe()
    os.write(writer, GPS.encode())
    os.close(writer)
    with Run(f"rowfilesrc location=/dev/fd/{reader} ! {CUES} ! fakesink") as run:
        cues = run.record("cues.src")
        run.pause()
        query = Gst.Query.new_seeking(Gst.Format.TIME)
        assert run.pipeline.query(query) and not query.parse_seeking()[1]
        assert not run.seek(2)
        assert run.finish() is None
        assert len(cues) == 5
    os.close(reader)


def test_a_flush_fails_a_join_with_rows_that_cannot_come_again():
    with Run(
        f"{PLAYER} ! rowtimedec name=d ! j.left rowsrc name=in ! j.right "
        "hashjoin name=j on=index build=right ! rowfilesink location=out.csv"
    ) as run:
        asked = threading.Event()
        run["in"].connect("need-rows", lambda *_: asked.set())
        run.pause()
        run.play()
        assert asked.wait(PATIENCE)
        assert not run.seek(0)
        assert "cannot start again" in run.finish()
    assert not Path("out.csv").exists()


@pytest.mark.parametrize("rest", ["", "! queue", "! queue ! rowselect limit=1"])
@pytest.mark.parametrize("seek", [{"start": 2}, {"start": 0, "stop": 2}])
def test_a_seek_that_leaves_part_out_commits_nothing(rest, seek):
    with Run(f"{FILM} ! rowtimedec {rest} ! rowfilesink location=out.csv") as run:
        run.pause()
        assert run.seek(**seek)
        assert "allow-partial=true" in run.finish()
    assert not Path("out.csv").exists()


def test_a_seek_without_a_flush_commits_nothing():
    with Run(f"{PLAYER} ! rowtimedec ! rowfilesink location=out.csv") as run:
        run.pause()
        assert run.seek(0, flags=ACCURATE | Gst.SeekFlags.SEGMENT)
        run.play()
        bus = run.pipeline.get_bus()
        assert bus.timed_pop_filtered(PATIENCE * Gst.SECOND, Gst.MessageType.SEGMENT_DONE)
        assert not run.seek(0, flags=Gst.SeekFlags.ACCURATE)
        assert "allow-partial=true" in run.finish()
    assert not Path("out.csv").exists()


@pytest.mark.parametrize(
    "sink", ["rowfilesink location=out.csv", "csvenc ! filesink location=out.csv"]
)
def test_a_file_is_written_anew_after_a_seek(sink):
    with Run(f"{PLAYER} ! rowtimedec name=d ! rowselect select=pts ! {sink}") as run:
        held = run.hold_end("d.sink")
        run.play()
        assert held.wait(PATIENCE)
        run.pause()
        assert run.seek(0)
        assert run.finish() is None
    assert lines() == ["pts", *times()]


@pytest.mark.parametrize("place", range(3))
@pytest.mark.parametrize("link", ["!", "! queue !"])
def test_sources_that_flush_for_each_sink(link, place):
    parts = [
        f"videotestsrc ! {VIDEO} ! tee name={side} ! queue ! fakesink "
        f"{side}. ! queue ! rowtimedec {link} j.{side}"
        for side in ("left", "right")
    ]
    # A pipeline's sinks get a seek in an order that follows from this one.
    parts.insert(
        place,
        "mergejoin name=j on=index key-type=number select=left.pts "
        "! rowfilesink location=out.csv allow-partial=true",
    )
    with Run(" ".join(parts)) as run:
        run.pause()
        assert run.seek(1, stop=1.95)
        assert run.finish() is None
    assert lines()[1:] == times(10, 20)


def test_unmatched_rows_start_again_too():
    Path("in.csv").write_text("index\n" + "".join(f"{index}\n" for index in range(48)))
    with Run(
        f"{FILM} ! rowtimedec name=d ! j.left rowfilesrc location=in.csv ! j.right "
        "hashjoin name=j on=index build=right select=pts ! rowfilesink location=out.csv "
        "j.unmatched_left ! queue ! rowselect select=pts ! rowfilesink location=rest.csv"
    ) as run:
        held = run.hold_end("d.sink")
        run.play()
        assert held.wait(PATIENCE)
        assert run.seek(0)
        assert run.finish() is None
    assert (lines()[1:], lines("rest.csv")[1:]) == (times(0, 48), times(48))


@pytest.mark.parametrize("database", ["postgresql", "duckdb", "clickhouse"])
def test_a_table_is_never_doubled(database, tmp_path):
    with open_server(database, tmp_path) as server:
        table = f'uri="{server.uri}" table={server.own}.'
        assert launch(f"{LOG} ! sqlsink {table}gps") is None
        with Run(
            f"{PLAYER} ! rowtimedec name=d ! j.left sqlsrc {table}gps ! j.right "
            "hashjoin name=j left-asof=pts right-asof=t select=pts,speed "
            f"! sqlsink {table}frames if-exists=append"
        ) as run:
            held = run.hold_end("d.sink")
            run.play()
            assert held.wait(PATIENCE)
            run.pause()
            for _ in "before the commit", "after it":
                assert run.seek(0)
                assert run.finish() is None
                run.pause()
        assert len(server.sql(f"SELECT pts FROM {server.own}.frames")) == 50


def test_a_sink_that_has_ended_waits_for_the_other():
    with Run(
        f"{FILM} ! rowtimedec name=d ! rowfilesink location=out.csv "
        f"{LOG} ! rowfilesink name=copy location=copy.csv"
    ) as run:
        held, ended = run.hold_end("d.sink"), run.watch_end("copy")
        run.play()
        assert held.wait(PATIENCE) and ended.wait(PATIENCE)
        assert not Path("copy.csv").exists()
        assert run.seek(0)
        assert run.finish() is None
    assert (len(lines()), Path("copy.csv").read_text()) == (51, GPS)


@pytest.mark.parametrize("sink", ["rowfilesink location=out.csv", "rowsink"])
def test_a_sink_that_is_done_holds_up_no_other_branch(sink):
    Path("gps.csv").write_text("t,speed\n" + "".join(f"{t},{t:0999}\n" for t in range(2000)))
    with Run(
        f"{LOG} ! tee name=u ! queue max-size-buffers=0 max-size-bytes=0 ! {CUES} ! fakesink "
        f"u. ! queue max-size-buffers=1 ! {sink} name=out"
    ) as run:
        cues = run.record("cues.src")
        run.play()
        if sink == "rowsink":
            run["out"].close()
        assert run.finish() is None
        assert run.seek(1999)
        assert run.finish() is None
        assert [pts for pts, *_ in cues] == [1999]


def test_a_pull_goes_on_with_the_rows_after_a_seek():
    with Run(f"{PLAYER} ! rowtimedec name=d ! rowselect select=pts ! rowsink name=out") as run:
        held = run.hold_end("d.sink")
        pulled = queue.Queue()

        def pull():
            while (batch := run["out"].pull(1, None)) is not None:
                pulled.put(batch.dup_row(0)[0])
            pulled.put(None)

        run.play()
        thread = threading.Thread(target=pull)
        thread.start()
        assert [pulled.get(timeout=PATIENCE) for _ in range(50)] == times()
        assert held.wait(PATIENCE)
        assert run.seek(4.5)
        assert list(iter(lambda: pulled.get(timeout=PATIENCE), None)) == times(45)
        thread.join()
        run.pause()
        assert run.seek(4.8)
        run.play()
        assert pull_all(run["out"]) == [["4.8"], ["4.9"]]


# States and queries


def test_a_paused_player_has_a_frame_and_its_own_position():
    with Run(f"{PLAYER} ! rowtimedec ! rowfilesink location=out.csv") as run:
        run.pause()
        assert run.seek(2)
        run.pause()
        assert run["screen"].props.last_sample.get_buffer().pts == 2 * Gst.SECOND
        assert run.pipeline.query_position(Gst.Format.TIME) == (True, 2 * Gst.SECOND)
        assert run.pipeline.query_duration(Gst.Format.TIME) == (True, 5 * Gst.SECOND)


def test_playing_overtakes_the_end_of_the_preroll():
    with Run(f"{FILM} ! rowtimedec ! rowfilesink location=out.csv") as run:
        is_set, is_paused, is_playing = (threading.Event() for _ in range(3))

        def hold(_bus, message):
            if message.src == run.pipeline and message.parse_state_changed()[1] == Gst.State.PAUSED:
                is_paused.set()
                is_playing.wait(PATIENCE)

        decoder = next(each for each in run.pipeline.children if "decodebin" in each.name)
        decoder.connect("pad-added", lambda *_: is_set.wait(PATIENCE))
        run.pipeline.get_bus().enable_sync_message_emission()
        run.pipeline.get_bus().connect("sync-message::state-changed", hold)
        run.pipeline.set_state(Gst.State.PAUSED)
        is_set.set()
        assert is_paused.wait(PATIENCE)
        run.play()
        is_playing.set()
        ends = Gst.MessageType.EOS
        assert run.pipeline.get_bus().timed_pop_filtered(PATIENCE * Gst.SECOND, ends)


def test_in_playbin():
    sink = Gst.parse_bin_from_description(
        "tee name=t ! queue ! fakesink t. ! queue ! rowtimedec ! rowselect select=pts "
        "! rowfilesink location=out.csv allow-partial=true",
        True,
    )
    with Run(f"playbin uri={Path('drive.mkv').absolute().as_uri()}") as run:
        run.pipeline.props.video_sink = sink
        run.pause()
        assert run.seek(4)
        assert run.finish() is None
    assert lines() == ["pts", *times(40)]


def test_nothing_is_read_while_paused():
    line = f"{LOG} ! j.left {LOG} ! j.right mergejoin name=j on=t ! csvenc ! fakesink"
    with Run(line) as run:
        run.pause()
        assert (run["j"].props.left_pulled, run["j"].props.right_pulled) == (0, 0)


def test_a_sink_that_the_application_feeds_from_the_rows():
    with Run(
        f"{LOG} ! csvenc ! appsink name=out appsrc name=in ! filesink location=out.csv"
    ) as run:
        run.pipeline.set_state(Gst.State.PLAYING)
        while (sample := run["out"].emit("pull-sample")) is not None:
            run["in"].emit("push-buffer", sample.get_buffer())
        run["in"].emit("end-of-stream")
        assert run.finish() is None
    assert lines() == GPS.splitlines()


@pytest.mark.parametrize("state", [Gst.State.READY, Gst.State.PAUSED])
def test_a_sink_that_is_linked_late(state):
    with Run(f"{LOG} ! csvenc ! identity name=last") as run:
        run.settle(state)
        sink = Gst.parse_launch("filesink location=out.csv")
        run.pipeline.add(sink)
        assert run["last"].link(sink)
        assert run.finish() is None
    assert lines() == GPS.splitlines()


def test_unmatched_rows_as_cues():
    Path("in.csv").write_text("t\n0\n1\n2\n3\n")
    with Run(
        f"{LOG} ! j.left rowfilesrc location=in.csv ! j.right mergejoin name=j on=t "
        f"! rowfilesink location=out.csv j.unmatched_left ! {CUES} ! fakesink"
    ) as run:
        cues = run.record("cues.src")
        assert run.finish() is None
        assert cues == [(4, 1, b"54")]


def test_progress():
    line = f"{LOG} ! progressreport format=percent ! rowfilesink location=out.csv"
    assert "(100.0 %)" in subprocess.check_output(["gst-launch-1.0", *line.split()], text=True)


# EOS


@pytest.mark.parametrize("allows", [False, True])
def test_rows_through_appsink_and_appsrc(allows):
    with Run(
        f"{LOG} ! appsink name=out appsrc name=in caps=application/x-rows "
        f"! rowfilesink location=out.csv allow-partial={allows}"
    ) as run:
        run.play()
        while (sample := run["out"].emit("pull-sample")) is not None:
            run["in"].emit("push-buffer", sample.get_buffer())
        run["in"].emit("end-of-stream")
        error = run.finish()
    if allows:
        assert (error, lines()) == (None, GPS.splitlines())
    else:
        assert "allow-partial=true" in error and not Path("out.csv").exists()


def interrupt(line, last):
    """Sends EOS once three buffers have passed the pad. Gives the error."""
    with Run(line) as run:
        passed = run.watch_buffers(last)
        run.play()
        assert all(passed.acquire(timeout=PATIENCE) for _ in range(3))
        run.pipeline.send_event(Gst.Event.new_eos())
        return run.finish()


@pytest.mark.parametrize("allows", [False, True])
@pytest.mark.parametrize("is_live", [False, True])
def test_eos_ends_a_recording(is_live, allows):
    error = interrupt(
        f"videotestsrc is-live={is_live} ! video/x-raw,width=16,height=16,framerate=100/1 "
        f"! rowtimedec name=d ! rowfilesink location=out.csv allow-partial={allows}",
        "d.sink",
    )
    if is_live or allows:
        indexes = [row.split(",")[0] for row in lines()[1:]]
        assert error is None and len(indexes) >= 2
        assert indexes == [str(index) for index in range(len(indexes))]
    else:
        assert "allow-partial=true" in error and not Path("out.csv").exists()


def test_eos_does_not_end_a_file_that_is_played_by_the_clock():
    with Run(f"{FILM} ! clocksync ! rowtimedec name=d ! rowfilesink location=out.csv") as run:
        run.hold_end("d.sink")
        passed = run.watch_buffers("d.sink")
        run.play()
        assert passed.acquire(timeout=PATIENCE)
        run.pipeline.send_event(Gst.Event.new_eos())
        assert "allow-partial=true" in run.finish()


def test_eos_ends_a_video_with_cues_well():
    Path("gps.csv").write_text("t,speed\n" + "".join(f"{t}000000,5\n" for t in range(99)))
    assert not interrupt(
        f"videotestsrc ! {VIDEO} ! textoverlay name=o silent=true ! fakesink "
        f"{LOG} ! {CUES} ! o.text_sink",
        "o.src",
    )


@pytest.mark.parametrize("allows", [False, True])
@pytest.mark.parametrize("is_busy", [False, True])
def test_eos_ends_a_pipe_between_lines(is_busy, allows):
    script = "yes 12,345" if is_busy else "printf '12,345\\n12,345\\n'; read _"
    with subprocess.Popen(
        ["sh", "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as writer:
        line = f"rowfilesrc location=/dev/fd/{writer.stdout.fileno()} ! identity name=i"
        with Run(f"{line} ! rowfilesink location=out.csv allow-partial={allows}") as run:
            passed = run.watch_buffers("i.src")
            run.play()
            assert passed.acquire(timeout=PATIENCE)
            run.pipeline.send_event(Gst.Event.new_eos())
            error = run.finish()
    if allows:
        assert (error, set(lines())) == (None, {"12,345"})
    else:
        assert "allow-partial=true" in error and not Path("out.csv").exists()


CAMERA = "videotestsrc is-live=true ! video/x-raw,width=16,height=16,framerate=100/1"
ASOF = "mergejoin name=j left-asof=pts right-asof=t how=left"
REPEATS = range(3)


@pytest.mark.parametrize("_repeat", REPEATS)
@pytest.mark.parametrize("join", [ASOF, f"{ASOF} latency=0", ASOF.replace("merge", "hash")])
def test_eos_ends_a_recording_that_is_joined_with_a_file(join, _repeat):
    Path("gps.csv").write_text("t,speed\n" + "".join(f"{t},{t}\n" for t in range(50000)))
    assert not interrupt(
        f"{CAMERA} ! rowtimedec name=d ! j.left {LOG} ! j.right "
        f"{join} select=pts,speed ! rowfilesink location=out.csv",
        "d.sink",
    )
    rows = [row.split(",") for row in lines()[1:]]
    assert len(rows) >= 2 and all(int(float(pts)) == int(speed) for pts, speed in rows)


@pytest.mark.parametrize(
    ("media", "log"), [(f"videotestsrc ! {VIDEO}", LOG), (CAMERA, "rowsrc")], ids=["media", "log"]
)
def test_eos_fails_a_join_with_an_input_that_it_cuts(media, log):
    assert "allow-partial=true" in interrupt(
        f"{media} ! rowtimedec name=d ! j.left {log} ! j.right {ASOF} "
        "! rowfilesink location=out.csv",
        "d.sink",
    )
    assert not Path("out.csv").exists()


@pytest.mark.parametrize("place", ["beside", "in a bin", "added later"])
def test_a_slow_sender_of_eos_commits_nothing(place):
    """Another source holds the sender up, until the media's end has had time to commit."""
    rows = "rowtimedec name=d ! rowfilesink location=out.csv"
    with Run(
        (f"( {rows} )" if place == "in a bin" else rows)
        + " videotestsrc name=slow ! fakesink async=false"
        + ("" if place == "added later" else f" videotestsrc ! {VIDEO} ! d.")
        + (" matroskademux" if place == "added later" else "")
    ) as run:
        passed, is_held, is_free = run.watch_buffers("d.sink"), threading.Event(), threading.Event()

        def hold(_info):
            is_held.set()
            is_free.wait(PATIENCE)
            return Gst.PadProbeReturn.REMOVE

        run.probe("slow.src", Gst.PadProbeType.BUFFER, hold)
        run.pipeline.set_state(Gst.State.PLAYING)
        if place == "added later":
            source = Gst.parse_launch("videotestsrc")
            run.pipeline.add(source)
            assert source.link(run["d"]) and source.set_state(Gst.State.PLAYING)
        assert passed.acquire(timeout=PATIENCE) and is_held.wait(PATIENCE)
        sender = threading.Thread(target=run.pipeline.send_event, args=[Gst.Event.new_eos()])
        sender.start()
        message = run.pipeline.get_bus().timed_pop_filtered(
            PATIENCE * Gst.SECOND, Gst.MessageType.ERROR
        )
        is_free.set()
        sender.join()
        assert "allow-partial=true" in message.parse_error()[0].message
    assert not Path("out.csv").exists()


@pytest.mark.parametrize("_repeat", REPEATS)
@pytest.mark.parametrize("media", [SOURCE, FILM])
def test_eos_after_the_real_end_interrupts_nothing(media, _repeat):
    with Run(f"{media} ! rowtimedec name=d ! rowsink name=out") as run:
        has_ended = threading.Event()

        def note(info):
            if info.get_event().type == Gst.EventType.EOS:
                has_ended.set()
            return Gst.PadProbeReturn.OK

        run.probe("d.sink", Gst.PadProbeType.EVENT_DOWNSTREAM, note)
        run.play()
        assert has_ended.wait(PATIENCE)
        run.pipeline.send_event(Gst.Event.new_eos())
        assert len(pull_all(run["out"])) == 50
        assert run.finish() is None


# Latency


@pytest.fixture
def sensor():
    """A source that reads a pipe, and the pipe's other end."""
    reader, writer = os.pipe()
    with open(writer, "wb", buffering=0) as pipe:
        yield f"rowfilesrc location=/dev/fd/{reader} skip-lines=0 delimiter=,", pipe
    os.close(reader)


def next_row(sink):
    while (batch := sink.try_pull(1, PATIENCE * Gst.SECOND)).get_n_rows() == 0:
        pass
    return batch.dup_row(0)


@pytest.mark.parametrize("link", ["!", "! queue !", "! rowselect where=t>=0 !"])
@pytest.mark.parametrize("direction", ["backward", "nearest"])
@pytest.mark.parametrize("start", [b"", b"t,speed\n0,50\n"])
def test_a_silent_sensor_holds_up_no_frame(sensor, start, direction, link):
    source, pipe = sensor
    pipe.write(start)
    with Run(
        f"{CAMERA} ! rowtimedec ! j.left {source} {link} j.right {ASOF} latency=20000000 "
        f"direction={direction} select=index,speed ! rowsink name=out allow-partial=true"
    ) as run:
        run.play()
        rows = [next_row(run["out"]) for _ in range(5)]
        # Both readings are older than frames that have gone out.
        pipe.write((b"" if start else b"t,speed\n") + b"0.001,51\n0.002,52\n")
        while rows[-1][1:] != ["52"] and len(rows) < 1000:
            rows.append(next_row(run["out"]))
        assert rows[-1][1] == "52"
        assert [row[0] for row in rows] == [str(index) for index in range(len(rows))]
        run.pipeline.send_event(Gst.Event.new_eos())
        assert all(row[1] == "52" for row in pull_all(run["out"]))
        assert run.finish() is None


@pytest.mark.parametrize("link", ["!", "! queue !", "! rowselect where=t>=0 !"])
def test_waits_do_not_add_up_and_the_left_ends_the_join(sensor, link):
    source, pipe = sensor
    pipe.write(b"t,speed\n0,50\n")
    began = time.monotonic()
    rows = write(
        f"{SOURCE} ! rowtimedec ! j.left {source} {link} j.right {ASOF} latency={Gst.SECOND} "
        "select=speed"
    )
    assert 1 <= time.monotonic() - began < 25  # a wait for each frame would make it 50
    assert rows[1:] == ["50"] * 50


def test_a_sensor_that_is_left_behind_holds_up_no_other_branch():
    with Run(
        f"{SOURCE} ! rowtimedec ! j.left appsrc name=in ! tee name=t ! queue max-size-buffers=1 "
        f"! csvdec skip-lines=0 delimiter=, ! j.right {ASOF} latency=0 ! rowsink name=out "
        "t. ! queue ! fakesink async=false"
    ) as run:
        run.play()
        assert len(pull_all(run["out"])) == 50
        for _ in range(20):
            run["in"].emit("push-buffer", Gst.Buffer.new_wrapped(b"0,50\n" * 20000))
        run["in"].emit("end-of-stream")
        assert run.finish() is None


def test_a_reading_within_the_latency_counts(sensor):
    source, pipe = sensor
    pipe.write(b"t,speed\n0,50\n")
    with Run(
        f"{SOURCE} ! rowtimedec ! j.left {source} ! j.right {ASOF} "
        f"latency={PATIENCE * Gst.SECOND} select=speed ! rowsink name=out"
    ) as run:
        run.play()
        threading.Timer(0.1, pipe.write, [b"1,51\n9,59\n"]).start()
        assert pull_all(run["out"]) == [["50"]] * 10 + [["51"]] * 40


def test_a_late_reading_is_still_checked_for_order(sensor):
    source, pipe = sensor
    pipe.write(b"t,speed\n0.002,50\n")
    with Run(
        f"{CAMERA} ! rowtimedec ! j.left {source} ! j.right {ASOF} latency=0 "
        "! identity name=i ! fakesink"
    ) as run:
        passed = run.watch_buffers("i.src")
        run.play()
        assert all(passed.acquire(timeout=PATIENCE) for _ in range(5))
        pipe.write(b"0.001,51\n")
        assert "line 3" in run.finish()


@pytest.mark.parametrize("log", [LOG, f"{LOG} ! queue", "filesrc location=gps.csv ! csvdec"])
def test_a_file_is_never_late(log):
    rows = write(f"{SOURCE} ! rowtimedec ! j.left {log} ! j.right {ASOF} latency=0 select=speed")
    assert rows[1:] == [str(50 + frame // 10) for frame in range(50)]


@pytest.mark.parametrize(
    ("settings", "part"),
    [
        ("on=t latency=1", "as-of join"),
        ("asof=t latency=-2", "negative"),
        ("asof=t on=speed asof-order=key latency=1", "order of time"),
    ],
)
def test_bad_latency(settings, part):
    assert part in launch(f"{LOG} ! j.left {LOG} ! j.right mergejoin name=j {settings} ! fakesink")


def test_the_command_takes_a_time_for_the_latency():
    reader, writer = os.pipe()
    command = ["rowjoin", "gps.csv", "-", "--sorted", "--asof", "t", "--select", "left.t,v"]
    command += ["--right-skip-lines", "0", "--delimiter", ",", "--check-order", "read", "--latency"]
    with open(reader, "rb") as stdin, open(writer, "wb", buffering=0) as pipe:
        pipe.write(b"t,v\n0,a\n2,b\n")
        printed = subprocess.check_output([*command, "1000ms"], stdin=stdin, timeout=PATIENCE)
    assert printed.split() == b"t,v 0,a 1,a 2,b 3,b 4,b".split()
    refused = subprocess.run([*command, "soon"], capture_output=True, text=True, timeout=PATIENCE)
    assert refused.returncode != 0 and "such as 200ms" in refused.stderr


def test_a_file_waits_for_a_right_that_keeps_coming():
    command = "rowjoin gps.csv - --sorted --asof t --select left.t,v --right-skip-lines 0"
    with subprocess.Popen(
        [*command.split(), "--delimiter=,", "--latency=2s"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        bufsize=0,
    ) as job:
        job.stdin.write(b"t,v\n")
        for early in range(-30, 0):
            job.stdin.write(b"%d,early\n" % early)
            time.sleep(0.1)
        assert job.communicate(b"0,a\n", PATIENCE)[0].split()[1] == b"0,a"


# Durations of cues


def test_the_last_cue_reaches_an_mp4_file():
    assert not launch(f"{LOG} ! {CUES} ! mp4mux ! filesink location=text.mp4")
    rows = write("filesrc location=text.mp4 ! qtdemux ! rowtimedec ! rowselect select=pts,text")
    assert rows[1:] == GPS.splitlines()[1:]


def test_a_duration_limits_a_row_without_an_end():
    cues = encode("t,u\n0,\n1,\n5,9\n9,\n", "time=t end=u template=x duration=2000000000")
    assert [cue[:2] for cue in cues] == [(0, 1), (1, 2), (5, 4), (9, 2)]
    assert "more than 0" in encode("t\n1\n", "time=t duration=0")


@pytest.mark.parametrize("_repeat", REPEATS)
def test_a_live_reading_with_a_duration_goes_out_at_once(sensor, _repeat):
    source, pipe = sensor
    pipe.write(b"t,speed\n")
    with Run(f"{source} ! {CUES} duration=500000000 ! fakesink") as run:
        cues, passed = run.record("cues.src"), run.watch_buffers("cues.src")
        run.pipeline.set_state(Gst.State.PLAYING)
        for reading in b"0,50\n", b"1,51\n":
            pipe.write(reading)
            assert passed.acquire(timeout=PATIENCE)
        assert cues == [(0, 0.5, b"50"), (1, 0.5, b"51")]


# Pads that never appear


@pytest.mark.parametrize("_repeat", REPEATS)
@pytest.mark.parametrize(
    "branch",
    [
        "matroskademux name=d d.subtitle_0 ! rowtimedec",
        "matroskademux name=d d.subtitle_0 ! queue ! rowtimedec",
        f"matroskademux name=d d.subtitle_0 ! rowtimedec ! rowtimeenc time=pts ! fakesink {LOG}",
        "decodebin name=d d. ! audio/x-raw ! rowtimedec",
    ],
)
def test_a_pad_that_never_appears(branch, _repeat):
    error = launch(
        f"filesrc location=drive.mkv ! {branch} ! rowfilesink location=out.csv "
        "d. ! queue ! fakesink"
    )
    assert "no more pads" in error and not Path("out.csv").exists()


def test_a_pad_of_a_slower_demuxer_is_waited_for():
    rows = write(
        "filesrc location=drive.mkv ! matroskademux ! fakesink async=false "
        "filesrc location=drive.mkv ! identity sleep-time=20000 ! queue ! decodebin ! rowtimedec"
    )
    assert len(rows) == 51


def test_an_application_links_a_pad_while_paused():
    with Run(
        "filesrc location=drive.mkv ! matroskademux name=d ! tee name=t ! queue ! fakesink "
        "queue name=q ! rowtimedec ! rowfilesink location=out.csv"
    ) as run:
        run.pause()
        assert run["t"].link(run["q"]) and run.seek(0)
        assert run.finish() is None
    assert len(lines()) == 51
