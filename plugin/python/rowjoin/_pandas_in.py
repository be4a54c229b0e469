# SPDX-License-Identifier: LGPL-2.1-or-later
"""From a pandas series to Arrow's arrays, with or without pyarrow."""

import importlib
import json
import struct
import uuid
from collections.abc import Callable, Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any, NamedTuple

from ._arrow import Import
from ._arrow_types import NUMBER_FORMATS, spell_zone
from ._columns import Type
from ._gst import native
from ._values import INT64

Dtype = dict[str, Any]


def _pack_metadata(key: str, value: str) -> bytes:
    pair = key.encode(), value.encode()
    return struct.pack("=i", 1) + b"".join(struct.pack("=i", len(each)) + each for each in pair)


_JSON_METADATA = _pack_metadata("ARROW:extension:name", "arrow.json")
_FINE_YEARS = range(1678, 2262)  # those that 64 bits of nanoseconds cover
# Outside these, pytz and dateutil may round an offset or lack summer time, unlike GLib.
_AGREED_YEARS = range(1973, 2038)


class Layout(NamedTuple):
    """How a series is handed over. Both functions give capsules."""

    make_schema: Callable[[str], object]  # takes the column's name
    make_array: Callable[[Any], object]  # takes a slice of the series
    plain_type: Type | None = None  # the column's type, if Arrow's only carries its cells


def _numpy() -> Any:
    return importlib.import_module("numpy")


def _describe(form: str, metadata: bytes = b"") -> Callable[[str], object]:
    return lambda name: native.make_schema(form, name, metadata, [], None)


def _make_fixed(values: Any, is_null: Any, dictionary: object = None) -> object:
    numpy = _numpy()
    validity = numpy.packbits(~is_null, bitorder="little") if is_null.any() else None
    if values.dtype.kind == "b":
        values = numpy.packbits(values, bitorder="little")
    buffer = numpy.ascontiguousarray(values).view("u1")
    return native.make_array(len(is_null), [validity, buffer], [], dictionary)


def _make_texts(objects: Any) -> object:
    return native.make_array(len(objects), native.pack_texts(objects), [], None)


def _lay_out_numbers(dtype: Any) -> Layout:
    numbers = _numpy().dtype(dtype.type)

    def make(part: Any) -> object:
        filling = {} if isinstance(dtype, type(numbers)) else {"na_value": numbers.type(0)}
        return _make_fixed(part.to_numpy(numbers, **filling), part.isna().to_numpy(bool))

    return Layout(_describe("b" if numbers.kind == "b" else NUMBER_FORMATS[numbers.name]), make)


def _lay_out_times(series: Any, zone: str, metadata: bytes = b"") -> Layout:
    numpy = _numpy()
    unit = numpy.datetime_data(numpy.asarray(series.values).dtype)[0][0]
    return Layout(
        _describe(f"tD{unit}" if series.dtype.kind == "m" else f"ts{unit}:{zone}", metadata),
        lambda part: _make_fixed(numpy.asarray(part.values), part.isna().to_numpy()),
    )


def _lay_out_backed(series: Any, plain_type: Type | None = None) -> Layout:
    pyarrow = importlib.import_module("pyarrow")
    kind = series.array.__arrow_array__().type

    def make(part: Any) -> object:
        chunked = part.array.__arrow_array__()
        array = chunked.chunk(0) if chunked.num_chunks == 1 else chunked.combine_chunks()
        return array.__arrow_c_array__()[1]

    return Layout(lambda name: pyarrow.field(name, kind).__arrow_c_schema__(), make, plain_type)


def _make_strings(part: Any) -> object:
    return _make_texts(_numpy().asarray(part.array, object))


def _make_printed(part: Any) -> object:
    return _make_strings(part.astype(str).astype(object).mask(part.isna().to_numpy()))


def _convert_objects(part: Any, convert: Callable[[Any], Any], null: Any) -> tuple[list[Any], Any]:
    is_null = part.isna().to_numpy()
    pairs = zip(part.tolist(), is_null.tolist(), strict=True)
    return [null if is_missing else convert(value) for value, is_missing in pairs], is_null


def _lay_out_converted(form: str, numbers: str, convert: Callable[[Any], Any]) -> Layout:
    def make(part: Any) -> object:
        values, is_null = _convert_objects(part, convert, 0)
        return _make_fixed(_numpy().array(values, numbers), is_null)

    return Layout(_describe(form), make)


def _lay_out_spelled(column_type: Type, spell: Callable[[Any], str], *, is_json: bool) -> Layout:
    """For values that no type of Arrow's can stand for."""

    def make(part: Any) -> object:
        return _make_texts(_numpy().array(_convert_objects(part, spell, None)[0], object))

    return Layout(_describe("U", _JSON_METADATA if is_json else b""), make, column_type)


def _make_binary(part: Any) -> object:
    numpy = _numpy()
    values, is_null = _convert_objects(part, bytes, b"")
    offsets = numpy.cumsum([0, *map(len, values)], dtype="i8")
    buffers = [numpy.packbits(~is_null, bitorder="little"), offsets, b"".join(values)]
    return native.make_array(len(values), buffers, [], None)


def _to_plain(value: Any) -> Any:
    # For numpy's dates and spans, tolist() may give a count of nanoseconds.
    if type(value).__module__ == "numpy" and value.dtype.kind not in "Mm":
        return value.tolist()
    raise TypeError(f"{type(value).__name__} is not among the types that can be mixed or nested")


_spell_json = json.JSONEncoder(
    ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=_to_plain
).encode


def _spell_decimal(value: Any) -> str:
    number = value if isinstance(value, Decimal) else Decimal(int(value))
    return str(number) if number.is_finite() else f'"{number}"'


def _count_span(span: timedelta, nanoseconds: int | None) -> int:
    """In microseconds, or else in nanoseconds with those that pandas has beyond them."""
    count = (span.days * 86_400 + span.seconds) * 1_000_000 + span.microseconds
    return count if nanoseconds is None else count * 1000 + nanoseconds


def _count_clock(value: Any) -> timedelta:
    if not isinstance(value, datetime | time):
        return timedelta()
    return timedelta(0, (value.hour * 60 + value.minute) * 60 + value.second, value.microsecond)


def _count_days(value: date) -> int:
    return value.toordinal() - date(1970, 1, 1).toordinal()


def _count_since_epoch(value: date) -> timedelta:
    return timedelta(_count_days(value)) + _count_clock(value)


def _spell_moment(value: date) -> str:
    return value.isoformat().replace("T", " ")


def _lay_out_spans(
    form: str, values: Sequence[Any], to_span: Callable[[Any], Any], finest: str
) -> Layout:
    """``form`` has a place for the unit. ``finest`` is the attribute with the nanoseconds."""
    is_fine = any(getattr(value, finest, 0) for value in values)

    def count(value: Any) -> int:
        ticks = _count_span(to_span(value), getattr(value, finest, 0) if is_fine else None)
        if ticks not in INT64:
            unit = "nanoseconds" if is_fine else "microseconds"
            raise ValueError(f"{value} is more {unit} than 64 bits can count")
        return ticks

    return _lay_out_converted(form.format("n" if is_fine else "u"), "i8", count)


def _lay_out_moments(values: Sequence[Any]) -> Layout:
    """Each keeps its own offset, where an Arrow column has one zone."""
    zoned = {getattr(value, "tzinfo", None) is not None for value in values}
    is_fine = any(getattr(value, "nanosecond", 0) for value in values)
    if True in zoned or (is_fine and any(value.year not in _FINE_YEARS for value in values)):
        column_type = Type.TIMESTAMP_TZ if zoned == {True} else Type.TIMESTAMP
        return _lay_out_spelled(column_type, _spell_moment, is_json=False)
    return _lay_out_spans("ts{}:", values, _count_since_epoch, "nanosecond")


def _lay_out_objects(values: Sequence[Any]) -> tuple[Layout, str | None]:
    """For values that are not null. Also their class, where the column's type does not tell it."""
    numpy = _numpy()
    classes = set(map(type, values))

    def are(*bases: Any) -> bool:
        return bool(classes) and all(issubclass(each, bases) for each in classes)

    as_text = _lay_out_spelled(Type.TEXT, str, is_json=False)
    as_decimal = _lay_out_spelled(Type.DECIMAL, _spell_decimal, is_json=True)
    if are(bool, numpy.bool_):
        return _lay_out_converted("b", "bool", bool), None
    if are(int, numpy.integer) and bool not in classes:
        fits = int(min(values)) in INT64 and int(max(values)) in INT64
        return _lay_out_converted("l", "i8", int) if fits else as_decimal, "int"
    if are(date) and any(issubclass(each, datetime) for each in classes):
        is_fine = any(getattr(value, "nanosecond", 0) for value in values)
        return _lay_out_moments(values), "timestamp" if is_fine else None
    if are(time) and all(value.tzinfo is None for value in values):
        return _lay_out_spans("tt{}", (), _count_clock, "nanosecond"), "time"
    if are(timedelta):
        return _lay_out_spans("tD{}", values, lambda span: span, "nanoseconds"), "timedelta"
    if are(Decimal, int) and bool not in classes:
        return as_decimal, None
    for bases, layout, of in (
        ((str,), _lay_out_spelled(Type.TEXT, str.__str__, is_json=False), None),
        ((float, numpy.floating), _lay_out_converted("g", "f8", float), None),
        ((date,), _lay_out_converted("tdD", "i4", _count_days), None),
        ((bytes, bytearray, memoryview), Layout(_describe("Z"), _make_binary, Type.BINARY), None),
        ((time,), as_text, "time"),
        ((uuid.UUID,), as_text, "uuid"),
    ):
        if are(*bases):
            return layout, of
    column_type = Type.JSON if are(list, tuple, dict, numpy.ndarray) else Type.UNTYPED
    return _lay_out_spelled(column_type, _spell_json, is_json=True), None


def _name_zone(zone: Any) -> str | float:
    """Its name in the time zone database, else its offset in seconds."""
    name = getattr(zone, "zone", None) or getattr(zone, "key", None)
    if hasattr(zone, "_filename"):  # dateutil's zones have no other name
        name = f"dateutil/{zone._filename}"
    offset = zone.utcoffset(None)
    return str(name or ("UTC" if not offset else "")) or float(offset.total_seconds())


def _lay_out_zoned(series: Any, zone: str | float) -> Layout:
    """Spelled in its own zone, which decides the day. pandas spells what GLib has no rules for."""
    name, offset = spell_zone(zone), series.dtype.tz.utcoffset(None)
    if zone == "UTC" and offset is not None:
        return _lay_out_times(series, name)
    is_named = zone != "UTC" if isinstance(zone, str) else zone % 60 == 0
    if offset is None and not hasattr(series.dtype.tz, "key"):
        ends = series.agg(["min", "max"]).dropna()
        is_named = is_named and all(end.year in _AGREED_YEARS for end in ends)
    if is_named and native.knows_time_zone(name):
        return _lay_out_times(series, name, _pack_metadata("rowjoin:local_zone", name))
    return _lay_out_spelled(Type.TIMESTAMP_TZ, _spell_moment, is_json=False)


def _pack(index: Any) -> Dtype:
    """A categorical's categories, as _dtypes unpacks them."""
    if index.dtype.name.startswith("interval"):
        return {"ends": [_pack(index.left), _pack(index.right)], "closed": index.closed}
    series = index.to_series()
    layout, dtype = lay_out(series)
    rows = Import.of_arrays(
        [layout.make_schema("")], iter([(len(series), [layout.make_array(series)])])
    )
    column_type = rows.columns[0].type if layout.plain_type is None else layout.plain_type
    return {"type": column_type, "dtype": dtype, "cells": rows.spell_cells()}


def _lay_out_categorical(categories: Any) -> Layout:
    """The categories of pandas.cut() are text in the rows."""
    if categories.dtype.name.startswith("interval"):
        categories = categories.map(str).astype(object)
    values = categories.to_series()
    layout, _ = lay_out(values)

    def make(part: Any) -> object:
        codes, used = part.array.codes, values
        is_null = codes < 0
        if len(values) > len(part):  # each array's dictionary is spelled whole
            places, codes = _numpy().unique(codes, return_inverse=True)
            used = values.iloc[places]
        return _make_fixed(codes.astype("i4"), is_null, layout.make_array(used))

    def describe(name: str) -> object:
        return native.make_schema("i", name, b"", [], layout.make_schema(""))

    return Layout(describe, make, layout.plain_type)


def _has_only_texts(series: Any) -> bool:
    pandas = importlib.import_module("pandas")
    return native.count_texts(series.to_numpy(), (None, pandas.NA, pandas.NaT)) > 0


def lay_out(series: Any) -> tuple[Layout, Dtype]:
    """Also gives the series' dtype as _dtypes describes it."""
    dtype = series.dtype
    described: Dtype = {"name": str(dtype)}
    strings = Layout(_describe("U"), _make_strings, Type.TEXT)
    if type(dtype).__name__ == "ArrowDtype":
        return _lay_out_backed(series), {"is_arrow_backed": True}
    if dtype.name == "category":
        described |= {"ordered": bool(dtype.ordered), "categories": _pack(dtype.categories)}
        return _lay_out_categorical(dtype.categories), described
    if dtype.name == "object":
        is_text = _has_only_texts(series)
        layout, of = (strings, None) if is_text else _lay_out_objects(series.dropna().tolist())
        return layout, {**described, "of": of}
    if type(dtype).__name__ == "StringDtype":
        is_backed = dtype.storage.startswith("pyarrow")
        return _lay_out_backed(series, Type.TEXT) if is_backed else strings, described
    if getattr(dtype, "tz", None) is not None:
        zone = _name_zone(dtype.tz)
        return _lay_out_zoned(series, zone), {**described, "zone": zone}
    if dtype.kind == "c" or dtype.name.startswith(("interval", "float128")):
        raise TypeError(f"its dtype is {dtype}")
    if dtype.kind in "Mm":
        return _lay_out_times(series, ""), {"name": str(getattr(dtype, "subtype", dtype))}
    if dtype.kind in "biuf":
        return _lay_out_numbers(dtype), described
    return strings._replace(make_array=_make_printed), described
