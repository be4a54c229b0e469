"""Runs one job through each of the four doors, so that a table of cases holds for all.

An input is a file's name or URI#table. Settings are the elements' properties; one that starts
with "input-" is set on each file that is read, and one with "output-" on the sink. Rows are read
back only from the default output.
"""

import json
import subprocess
import warnings
from dataclasses import dataclass, field
from pathlib import Path

import gi
import rowjoin

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

TIME_OUT = 60
OUTPUT = "doors-output.jsonl"
FACTORIES = {"join": "hashjoin", "merge": "mergejoin", "concat": "rowconcat", "sort": "rowsort"}
FACTORIES |= {"diff": "rowdiff", "select": "rowselect", "keys": "rowkeys", "apply": "rowapply"}
FACTORIES |= {"totals": "rowgroup", "unique": "rowgroup"}
WRITING_FLAGS = {
    "location": "output",
    "delimiter": "output-delimiter",
    "encoding": "output-encoding",
}


@dataclass
class Outcome:
    rows: list[tuple] | None = None  # of each cell's text, or None for null
    warnings: list[str] = field(default_factory=list)
    error: str | None = None


def run(*words):
    return subprocess.run(words, capture_output=True, text=True, timeout=TIME_OUT)


def read_result(settings):
    return None if "output-location" in settings else read_output()


def read_output():
    def spell(cell):
        return cell if cell is None or isinstance(cell, str) else json.dumps(cell)

    lines = Path(OUTPUT).read_text().splitlines()
    rows = (json.loads(line, parse_float=str, parse_int=str) for line in lines)
    return [tuple(map(spell, row.values())) for row in rows]


def split(settings):
    """Those of the operation, and those of the files."""
    own = {name: v for name, v in settings.items() if not name.startswith(("input-", "output-"))}
    return own, pick(settings, "input-")


def pick(settings, prefix):
    return {name.removeprefix(prefix): v for name, v in settings.items() if name.startswith(prefix)}


def list_writing(settings):
    return {"location": OUTPUT, **pick(settings, "output-")}


def is_table(place):
    return "#" in place and ":" in place and not place.startswith(("http:", "https:", "s3:"))


def spell(value):
    return str(value).lower() if isinstance(value, bool) else str(value)


def command(verb, inputs, settings):
    own, reading = split(settings)
    words = {"join": [], "merge": ["--sorted"], "totals": ["select"]}.get(verb, [verb])
    flags = [f"--{name}={spell(value)}" for name, value in (own | reading).items()]
    for name, value in list_writing(settings).items():
        flags.append(f"--{WRITING_FLAGS.get(name, name)}={spell(value)}")
    done = run("rowjoin", *words, *inputs, *flags)
    said = ("\n" + done.stderr.rstrip()).split("\nrowjoin: ")[1:]
    warned = [text.removeprefix("warning: ") for text in said if text.startswith("warning: ")]
    if done.returncode != 0:
        return Outcome(None, warned, said[-1])
    return Outcome(read_result(settings), warned)


def list_elements(verb, inputs, settings):
    """The operation, its sink, and each source with its pad."""
    own, reading = split(settings)
    sources = []
    for i, place in enumerate(inputs):
        pad = {"concat": f"sink_{i}", "sort": "sink", "select": "sink"}.get(verb)
        pad = "sink" if verb in ("totals", "unique") else pad or ("left", "right")[i]
        if not is_table(place):
            sources.append(("rowfilesrc", {"location": place, **reading}, pad))
        elif verb == "merge":
            keys = {"key-type", "decimal-mark", "date-order", "trim", "ignore-case"}
            order = {name: own[name] for name in keys & own.keys()}
            sources.append(("sqlsrc", {"uri": place, "order-by": own["on"], **order}, pad))
        else:
            sources.append(("sqlsrc", {"uri": place}, pad))
    return (FACTORIES[verb], own), ("rowfilesink", list_writing(settings)), sources


def launch_line(verb, inputs, settings):
    def words(factory, properties):
        return [factory, *(f"{name}={spell(value)}" for name, value in properties.items())]

    operation, sink, sources = list_elements(verb, inputs, settings)
    line = ["gst-launch-1.0", *words(*operation), "name=op", "!", *words(*sink)]
    for factory, properties, pad in sources:
        line += [*words(factory, properties), "!", f"op.{pad}"]
    done = subprocess.run(
        line, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=TIME_OUT
    )
    warned = done.stdout.split("WARNING: from element ")[1:]
    if done.returncode != 0:
        return Outcome(None, warned, done.stdout.partition("ERROR: from element ")[2])
    return Outcome(read_result(settings), warned)


def play(verb, inputs, settings):
    """The errors and warnings of an application's pipeline."""
    Gst.init([])
    pipeline = Gst.Pipeline()

    def add(factory, properties):
        element = Gst.ElementFactory.make(factory)
        for name, value in properties.items():
            element.set_property(name, value)
        pipeline.add(element)
        return element

    operation, sink, sources = list_elements(verb, inputs, settings)
    element = add(*operation)
    assert element.link(add(*sink))
    for factory, properties, pad in sources:
        assert add(factory, properties).link_pads("src", element, pad)

    pipeline.set_state(Gst.State.PLAYING)
    wanted = Gst.MessageType.EOS | Gst.MessageType.ERROR | Gst.MessageType.WARNING
    messages = []
    try:
        while not messages or messages[-1].type == Gst.MessageType.WARNING:
            messages.append(pipeline.get_bus().timed_pop_filtered(TIME_OUT * Gst.SECOND, wanted))
    finally:
        pipeline.set_state(Gst.State.NULL)
    return [message for message in messages if message.type != Gst.MessageType.EOS]


def application(verb, inputs, settings):
    outcome = Outcome()
    for message in play(verb, inputs, settings):
        if message.type == Gst.MessageType.WARNING:
            outcome.warnings.append(message.parse_warning()[0].message)
        else:
            outcome.error = message.parse_error()[0].message
    outcome.rows = read_result(settings) if outcome.error is None else None
    return outcome


def operate(verb, inputs, settings):
    own, reading = (
        {name.replace("-", "_"): value for name, value in part.items()} for part in split(settings)
    )
    uri = next((place.partition("#")[0] for place in inputs if is_table(place)), None)
    schema = next(
        (place.partition("#")[2].partition(".")[0] for place in inputs if "#" in place), ""
    )
    with rowjoin.connect(uri, schema=schema or "unused") as db:
        first, *others = (
            db.table(place.partition("#")[2]) if is_table(place) else db.read(place, **reading)
            for place in inputs
        )
        if verb == "concat":
            result = first.concat(others, **own)
        elif verb == "sort":
            result = first.sort(own.pop("on").split(","), **own)
        elif verb == "unique":
            result = first.unique(own.pop("on").split(",") if "on" in own else None, **own)
        elif verb == "select":
            result = first.select(own.pop("select", None), **own)
        elif verb == "totals":
            by = own.pop("group_by").split(",") if "group_by" in own else None
            result = first.group_by(by, **own)
        elif verb == "keys":
            result = first.find_keys(*others, **own)
        elif verb == "apply":
            own |= {"on": own["on"].split(",")} if "on" in own else {}
            result = first.apply(*others, **own)
        elif verb == "diff":
            lists = {
                name: own[name].split(",") for name in own.keys() & {"on", "ignore", "compare"}
            }
            result = first.diff(*others, **(own | lists))
        else:
            own |= {"on": own["on"].split(",")} if "on" in own else {}
            result = first.merge(
                *others, **own, **({"check_order": "all"} if verb == "merge" else {})
            )
        writing = {name.replace("-", "_"): value for name, value in list_writing(settings).items()}
        result.write(writing.pop("location"), **writing)


def python(verb, inputs, settings):
    outcome = Outcome()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            operate(verb, inputs, settings)
            outcome.rows = read_result(settings)
        except rowjoin.Error as failure:
            outcome.error = str(failure)
    said = [str(warning.message) for warning in caught]
    outcome.warnings = [text for text in said if "pass through this machine" not in text]
    return outcome


ALL = (command, launch_line, application, python)


def name_setting(door, name):
    """How the door's messages start to spell a property."""
    if door is command:
        return name
    return f"{name.replace('-', '_') if door is python else name}="
