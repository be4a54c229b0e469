# SPDX-License-Identifier: LGPL-2.1-or-later
"""The files that read() was given. They stay where they are."""

import hmac
import os
import stat
from collections.abc import Mapping
from dataclasses import replace
from itertools import takewhile

from ._backend import Table
from ._columns import list_names
from ._gst import native
from ._pipeline import Node, peek, run, to_json_lines
from ._scratch import Scratch, remove
from ._task import Task

_DIGEST_KEY = os.urandom(16)


def name_after(path: str) -> str:
    path = native.redact_url(path) or path
    if (folder := native.find_set_folder(path)) is not None:
        return os.path.basename(os.path.normpath(folder)) or "files"
    named = path[len(native.find_file(path)) + 1 :] or path  # the member, if it has one
    return "stdin" if path == "-" else native.cut_suffixes(os.path.basename(named))


def identify(properties: Mapping[str, object]) -> str:
    """A registry stores this, so a URL's secrets count only by a digest."""
    location = str(properties["location"])
    if (shown := native.redact_url(location) or location) != location:
        shown += " " + hmac.digest(_DIGEST_KEY, os.fsencode(location), "sha256").hex()
    return f"file:{sorted(dict(properties, location=shown).items())}"


def _find_set_version(location: str) -> object:
    """None if JSON is mixed with other formats, which cannot be told the fields to expect."""
    files = native.list_set(location)
    kinds = {"json" in path[len(native.cut_suffixes(path)) :].lower() for path, *_ in files}
    return hash(tuple(files)) if len(kinds) < 2 else None


def _reads_json(source: Node) -> bool:
    if (given := source.properties.get("format", "auto")) != "auto":
        return given in ("jsonl", "json")
    parts = (source.properties.get(name) for name in ("location", "member"))
    return native.find_format("#".join(str(part) for part in parts if part)) == "jsonl"


class File:
    def __init__(self, name: str, properties: Mapping[str, object], scratch: Scratch, task: Task):
        source = Node("rowfilesrc", properties)
        self._given = source
        self._version = self._find_version()
        self.table = Table(name, "file", identify(properties), (), source, ())
        self.is_copy = self._version is None  # a pipe can be read only once
        if not self.is_copy and self._describe(task) == "jsonl":
            # A URL's name may not tell that it has JSON.
            self.is_copy = native.redact_url(str(properties["location"])) is not None
        if self.is_copy:
            source, columns = scratch.save(source, name, task)
            identity = f"file:{source.properties['location']}"
            self.table = replace(self.table, identity=identity, source=source, columns=columns)

    def _find_version(self) -> object:
        path = native.find_file(str(self._given.properties["location"]))
        if native.redact_url(path) is not None:
            # It may change at any time. JSON's fields are known only at its end, so keep it.
            return None if _reads_json(self._given) else object()
        if native.find_set_folder(path) is not None:
            return _find_set_version(path)
        try:
            status = os.stat(path)
        except OSError:
            return None
        if native.names_descriptor(path) or not stat.S_ISREG(status.st_mode):
            return None
        return (status.st_ino, status.st_size, status.st_mtime_ns)

    def _fix_fields(self, task: Task) -> Node:
        """Reads the whole JSON file to list its fields: one may first appear on the last line."""
        properties = dict(self._given.properties)
        types = str(properties.pop("column-types", "untyped")).split(",")
        plain = {name: value for name, value in properties.items() if name != "rename"}
        if plain.pop("explode", None) is not None:
            plain["format"] = "jsonl"  # one object with a list is a row, as it is for explode
        fields = run(to_json_lines(Node("rowfilesrc", plain), os.devnull), task)
        if fields:
            properties["columns"] = list_names([field.name for field in fields])
            in_order = list(takewhile(lambda item: ":" not in item and "`" not in item, types))
            rest = ["untyped"] * (len(fields) - len(in_order))
            properties["column-types"] = ",".join(in_order + rest + types[len(in_order) :])
        return Node("rowfilesrc", properties)

    def _describe(self, task: Task) -> object:
        """Returns the format."""
        source = self._fix_fields(task) if _reads_json(self._given) else self._given
        columns, found_format = peek(source, task)
        self.table = replace(self.table, source=source, columns=columns)
        return found_format

    def refresh(self, task: Task) -> Table:
        """The file as it is now."""
        if not self.is_copy and (version := self._find_version()) != self._version:
            self._describe(task)
            self._version = version
        return self.table

    def forget(self) -> None:
        if self.is_copy:
            remove(self.table.source)
