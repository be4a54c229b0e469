"""Describes the public interface of the build in use, one fact a line.

Run as a program, it prints those about names that the manual shows. A later release may lose
one only with an upgrade step.
"""

import functools
import inspect
import re
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import gi
import rowjoin

gi.require_version("Gst", "1.0")
from gi.repository import GObject, Gst  # noqa: E402

PROJECT = Path(__file__).resolve().parents[2]
PLUGINS = ("rowjoin", "rowjoinsql")
GIR = "{http://www.gtk.org/introspection/core/1.0}"
C = "{http://www.gtk.org/introspection/c/1.0}"
FLAG = re.compile(r"^  (?:(-\w), )?(--[\w-]+)(?: (\S+))?(?:  |$)(.*(?:\n {3,}.*)*)", re.MULTILINE)


def output_of(*command):
    return subprocess.run(command, check=True, text=True, capture_output=True, timeout=60).stdout


def find_library():
    folder = output_of("pkg-config", "--libs-only-L", "gstreamer-row-1.0").strip()
    return Path(folder.removeprefix("-L").replace("\\", ""), "libgstrow-1.0.so")


def list_symbols():
    """Each exported name, with its version."""
    listing = output_of("nm", "-D", "--defined-only", find_library())
    return re.findall(r"^\w+ [^A] (\w+)(?:@@(\S+))?$", listing, re.MULTILINE)


def describe_value(value):
    passed = value[-1]  # its type, after any documentation
    notes = [value.get(note, "-") for note in ("transfer-ownership", "nullable")]
    return f"{passed.get(f'{C}type')} ({', '.join(notes)})"


def describe_library():
    library = find_library()
    yield "soname " + re.search(r"SONAME +(\S+)", output_of("objdump", "-p", library))[1]
    for name, version in list_symbols():
        if not version.startswith("GST_ROW_PRIVATE"):
            yield f"symbol {name}@{version}"
    for node in ElementTree.parse(library.with_name("GstRow-1.0.gir")).iter():
        name = node.get(f"{C}identifier")
        if node.tag == f"{GIR}member":
            yield f"constant {name} = {node.get('value')}"
        elif name is not None and node.find(f"{GIR}return-value") is not None:
            parameters = ", ".join(map(describe_value, node.iterfind(f"{GIR}parameters/*")))
            result = describe_value(node.find(f"{GIR}return-value"))
            throws = " throws" if node.get("throws") else ""
            yield f"function {name} ({parameters}){throws} -> {result}"


def describe_property(name, spec, value):
    access = "".join(letter for bit, letter in enumerate("rw") if spec.flags & 1 << bit)
    if spec.value_type.fundamental.name != "GEnum":
        shown = repr(value) if spec.flags & GObject.ParamFlags.WRITABLE else "-"
        yield f"property {name} {spec.value_type.name} {access} {shown}"
        return
    yield f"property {name} enum {access} {value.value_nick}"
    for choice in type(value).__enum_values__.values():
        yield f"choice {name} {choice.value_nick}"


def list_properties(element):
    return [spec for spec in element.list_properties() if spec.owner_type.name.startswith("GstRow")]


def describe_element(factory):
    name, element = factory.get_name(), factory.create()
    for pad in factory.get_static_pad_templates():
        kind = f"{pad.direction.value_nick} {pad.presence.value_nick}"
        yield f"pad {name}.{pad.name_template} {kind} {pad.get_caps().to_string()}"
    for spec in list_properties(element):
        yield from describe_property(f"{name}.{spec.name}", spec, element.get_property(spec.name))
    for number in GObject.signal_list_ids(element.__gtype__):
        signal = GObject.signal_query(number)
        parameters = ", ".join(each.name for each in signal.param_types)
        yield f"signal {name}.{signal.signal_name} ({parameters}) -> {signal.return_type.name}"
    if element.find_property("stats") is not None:
        stats = element.get_property("stats")
        for field in map(stats.nth_field_name, range(stats.n_fields())):
            yield f"statistic {name}.{field} {stats.get_field_type(field).name}"


def list_factories():
    Gst.init([])
    for plugin in PLUGINS:
        features = Gst.Registry.get().get_feature_list_by_plugin(plugin)
        yield from (each for each in features if isinstance(each, Gst.ElementFactory))


def describe_elements():
    for factory in list_factories():
        yield f"element {factory.get_name()} in {factory.get_plugin_name()}"
        yield from describe_element(factory)


def describe_verb(*words):
    verb, text = " ".join(words), re.sub(r"\|\n +", "|", output_of(*words, "--help-all"))
    for letter, flag, operand, explanation in FLAG.findall(text):
        default = re.search(r"\(default: (.*)\)$", " ".join(explanation.split()))
        if not operand.startswith("--"):
            yield f"flag {verb} {flag} {'takes a value' if operand else 'is a switch'}"
        if letter:
            yield f"flag {verb} {flag} is also {letter}"
        if default:
            yield f"flag {verb} {flag} defaults to {default[1]}"
        if "|" in operand:
            yield from (f"flag {verb} {flag} takes {choice}" for choice in operand.split("|"))
    for names in re.findall(r"^The same for .*\n((?:  .*\n)+)", text, re.MULTILINE):
        yield from (f"flag {verb} {flag} exists" for flag in names.split())


def describe_command():
    yield from describe_verb("rowjoin")
    verbs = output_of("rowjoin", "--help").partition("\nVerbs")[2]
    for verb in re.findall(r"^  (\w+) ", verbs, re.MULTILINE):
        yield from describe_verb("rowjoin", verb)


def describe_function(name, function):
    yield f"python {name} is {'async' if inspect.iscoroutinefunction(function) else 'a function'}"
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        if each.name == "self":
            continue
        default = "" if each.default is each.empty else f"={each.default!r}"
        where = f" at {place}" if each.kind <= each.POSITIONAL_OR_KEYWORD else ""
        yield f"python {name} takes {each.name}{default}, {each.kind.description}{where}"


def describe_class(name, kind):
    yield from (f"python {name} is a {base.__name__}" for base in kind.__mro__)
    for member, value in vars(kind).items():
        if re.match(r"_[a-z]|__init__", member):
            continue
        if inspect.isfunction(value):
            yield from describe_function(f"{name}.{member}", value)
        elif isinstance(value, property):
            yield f"python {name}.{member} is a property"


def describe_package():
    for name in rowjoin.__all__:
        value = getattr(rowjoin, name)
        yield from (describe_class if inspect.isclass(value) else describe_function)(name, value)


def describe():
    parts = (describe_library, describe_elements, describe_command, describe_package)
    return {line for part in parts for line in part()}


# Finds the names in each kind of line.
NAMES = {
    "soname": "",
    "symbol": r"(\w+)@",
    "function": r"(\w+) ",
    "constant": r"(\w+) ",
    "element": r"(\w+) ",
    "pad": r"(\w+)\.(\S+) ",
    "property": r"(\w+)\.(\S+) ",
    "signal": r"(\w+)\.(\S+) ",
    "statistic": r"(\w+)\.(\S+) ",
    "choice": r"(\w+)\.(\S+) (\S+)",
    "flag": r"rowjoin(?: (\w+))? (--\S+)(?: takes (?!a value)(\S+)| is also (\S+))?",
    "python": r"(?:\w+\.)?(\w+)(?: takes (\w+)| is a (?!function|property)(\w+))?",
}
# What the manual's Python examples leave out of a name in C.
C_PREFIX = (
    r"gst_row_(?:batch_builder_|batch_|schema_|index_|sink_|src_)?"
    r"|GST_ROW_(?:COLUMN_TYPE_|CELL_KIND_|ERROR_)"
)


@functools.cache
def list_words_of_manual():
    pages = [PROJECT / "README.md", *PROJECT.glob("docs/*.md"), *PROJECT.glob("docs/examples/*.c")]
    words = re.findall(r"[\w-]+", "\n".join(page.read_text() for page in pages))
    return {*words, *(word.strip("-").replace("_", "-") for word in words)}


def is_shown(name):
    """A flag, a property and a keyword are one name. Python's syntax stands for its protocols."""
    spellings = {name, name.strip("-").replace("_", "-"), re.sub(C_PREFIX, "", name)}
    return name.startswith("__") or not spellings.isdisjoint(list_words_of_manual())


def is_in_manual(line):
    kind, _, rest = line.partition(" ")
    names = re.match(NAMES[kind], rest.replace("%u", "0")).groups()
    return all(map(is_shown, filter(None, names)))


if __name__ == "__main__":
    print("\n".join(sorted(filter(is_in_manual, describe()))))
