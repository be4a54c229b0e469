"""The elements beside stock ones: several files, decodebin, logs and gst-inspect-1.0."""

import os
import subprocess
from pathlib import Path

import gi
import pytest

gi.require_version("Gst", "1.0")
gi.require_version("GstBase", "1.0")
from gi.repository import Gst, GstBase  # noqa: E402

Gst.init([])

MULTIFILE = "multifilesrc location=%d.csv"
CONCAT = "".join(f"filesrc location={i}.csv blocksize=2 ! c. " for i in (0, 1)) + "concat name=c"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def launch(line, **variables):
    """Whether it succeeded, what it said, and the file out.csv."""
    done = subprocess.run(
        ["gst-launch-1.0", *line.split(), "!", "rowfilesink", "location=out.csv"],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=60,
        env=os.environ | variables,
    )
    assert "CRITICAL" not in done.stdout
    return done.stdout, Path("out.csv").read_text() if done.returncode == 0 else None


@pytest.mark.parametrize("source", [MULTIFILE, CONCAT])
def test_a_later_header_is_an_error(source):
    Path("0.csv").write_text("id,a\n1,p\n")
    Path("1.csv").write_text("\ufeffid,a\r\n2,q\r\n")
    said, rows = launch(f"{source} ! csvdec")
    assert rows is None and "rowconcat" in said and "rowfileconcat" in said


@pytest.mark.parametrize(("header", "n_warnings"), [("true", 1), ("false", 0)])
def test_the_pieces_of_a_file_are_read(header, n_warnings):
    for number, piece in enumerate(["id,a\n1,", "p\n2,q\n", "3,r\n"]):
        Path(f"{number}.csv").write_text(piece)
    said, rows = launch(f"{MULTIFILE} ! queue ! csvdec header={header}")
    assert rows.endswith("id,a\n1,p\n2,q\n3,r\n") and said.count("WARNING") == n_warnings


TABLE = "id,a\n" + "".join(f"{i},p\n" for i in range(20000))
OBJECTS = "".join(f'{{"id":{i},"a":"p"}}\n' for i in range(20000))


@pytest.mark.parametrize("text", [TABLE, TABLE.replace(",", "\t"), OBJECTS], ids=range(3))
def test_decodebin_finds_a_decoder(text):
    Path("input").write_text(text)
    assert launch("filesrc location=input ! decodebin caps=application/x-rows")[1] == TABLE


def test_two_decodebins_feed_a_join():
    Path("a").write_text("id,a\n1,p\n2,q\n")
    Path("b").write_text('{"id":2,"b":"x"}\n{"id":3,"b":"y"}\n')
    line = "filesrc location={} ! queue ! decodebin caps=application/x-rows ! j.{} "
    sources = line.format("a", "left") + line.format("b", "right")
    assert launch(f"{sources} hashjoin name=j on=id")[1] == "id,a,b\n2,q,x\n"


@pytest.mark.parametrize(
    "text",
    [
        "1\n00:00:01,000 --> 00:00:02,000\nWell,hello\n\n",
        "{1}{25}Hello|there\n",
        "[10][25]Hello|there\n",
        "0:00:01.000,0:00:02.000\nHello,there\n\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:10\n#EXTINF:10,a\na.ts\n",
        "#EXTINF:10,Title\nsong,live.mp3\n",
        "http://example.org/a,b\n",
        "v=0\r\no=- 1 1 IN IP4 127.0.0.1\r\ns=a,b\r\n",
        '<?xml version="1.0"?><a>b,c</a>\n',
        "It rained, and we stayed in.\n",
        "one();\ntwo();\n",
        '{\n  "a": 1,\n  "b": 2\n}\n',
    ],
)
def test_other_text_is_left_alone(text):
    for count in (2, 2000):
        caps, _ = GstBase.type_find_helper_for_data(None, (text * count).encode())
        name = caps.to_string() if caps is not None else ""
        assert not any(ours in name for ours in ("csv", "tab-separated", "ndjson"))


def test_an_element_logs_under_its_own_name():
    Path("a.csv").write_text("id,a\n1,p\n2,q,r\n")
    line = "filesrc location=a.csv ! csvdec name=d skip-lines=0"
    said, _ = launch(line, GST_DEBUG="csvdec:4", GST_DEBUG_NO_COLOR="1")
    logged = [text.partition("<d> ")[2] for text in said.splitlines() if " csvdec " in text]
    assert logged[:2] == ["starting; properties set: skip-lines", "columns of src: id, a"]
    assert logged[2].startswith("error: a.csv, line 3")


@pytest.mark.parametrize("name", ["rowjoin", "rowjoinsql"])
def test_every_element_describes_itself(name):
    plugin = Gst.Registry.get().find_plugin(name)
    assert plugin.get_package() == "rowjoin" and "Unknown" not in plugin.get_origin()
    features = Gst.Registry.get().get_feature_list_by_plugin(name)
    factories = [each for each in features if isinstance(each, Gst.ElementFactory)]
    assert factories
    for factory in factories:
        element = factory.create()
        assert factory.get_name() in {each.get_name() for each in Gst.debug_get_all_categories()}
        kind = factory.get_metadata("klass").split("/")[0]
        pads = {pad.direction.value_nick for pad in factory.get_static_pad_templates()}
        kinds = {(): ["Generic"], ("src",): ["Source"], ("sink",): ["Sink"]}
        assert kind in kinds.get(tuple(pads), ["Filter", "Codec"]), factory.get_name()
        for spec in element.list_properties():
            assert spec.nick[0].isupper() and spec.blurb, spec.name
            if spec.value_type.fundamental.name == "GEnum":
                for value in type(element.get_property(spec.name)).__enum_values__.values():
                    assert value.value_name[0].isupper() and "_" not in value.value_name, spec.name
