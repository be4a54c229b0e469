"""Datasets on the embedded back end: results, files, frames and how they are shown."""

import gzip
import json
import os
import threading
import warnings
from datetime import date
from decimal import Decimal

import dataset_cases as cases
import numpy as np
import pandas as pd
import pytest
import rowjoin


@pytest.fixture
def db(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with rowjoin.connect(temp_dir=tmp_path) as connection:
        yield connection


@pytest.fixture
def read(db, tmp_path):
    def write_and_read(name, text, **options):
        (tmp_path / name).write_text(text)
        return db.read(name, **options)

    return write_and_read


def each_of(table):
    return pytest.mark.parametrize("case", table, ids=lambda case: case.name)


@each_of(cases.RESULTS)
def test_result(db, case):
    case.check(db)


@each_of(
    [
        *cases.REFUSALS,
        cases.Refusal(
            "left-without-columns",
            lambda d: d.nothing.merge(d.people, on="id"),
            "No columns found in left table: nothing",
        ),
        cases.Refusal(
            "right-without-columns",
            lambda d: d.people.join(d.nothing),
            "No columns found in right table: nothing",
        ),
    ]
)
def test_refusal(db, case):
    case.check(db)


@each_of(cases.ROUND_TRIPS + cases.EMBEDDED_ROUND_TRIPS)
def test_round_trip(db, case):
    case.check(db)


@each_of(cases.LIKE_PANDAS)
def test_like_pandas(db, case):
    case.check(db)


@pytest.mark.parametrize(
    ("text", "values", "matches"),
    [
        pytest.param("007\n7.0\n8\n", [7], ["007", "7.0"], id="integer"),
        pytest.param("007\n7\n", ["7"], ["7"], id="text"),
        pytest.param("1.5\n1.51\n", [Decimal("1.50")], ["1.5"], id="decimal"),
        pytest.param("TRUE\nfalse\n", [True], ["TRUE"], id="boolean"),
        pytest.param(
            "1.3.2025 09:00\n2.3.2025\n", [date(2025, 3, 1)], ["1.3.2025 09:00"], id="day"
        ),
        pytest.param(
            "2025-03-01T11:00Z\n2025-03-01T12:00Z\n",
            [pd.Timestamp("2025-03-01 12:00", tz="Europe/Oslo")],
            ["2025-03-01T11:00Z"],
            id="timestamp",
        ),
    ],
)
def test_the_typed_side_decides(db, read, text, values, matches):
    file, frame = read("file.csv", "k\n" + text), db.upload_df(pd.DataFrame({"k": values}))
    assert [row["k_x"] for row in file.merge(frame, on="k")] == matches
    assert [row["k_y"] for row in frame.merge(file, on="k")] == matches


def test_values_reach_a_file_as_written(read, tmp_path):
    left = read(
        "left.jsonl",
        '{"k":"a","v":1.10,"w":[1, {"x":1e2}]}\n{"k":"b","v":null,"w":""}\n{"k":"c"}\n',
    )
    right = read("right.csv", 'k,n\na,007\nb,\nc,"x,""y"""\n')
    left.join(right).merge(right, on="k", semi="left").write("out.jsonl.gz")
    assert gzip.decompress((tmp_path / "out.jsonl.gz").read_bytes()).decode().splitlines() == [
        '{"k":"a","v":1.10,"w":[1, {"x":1e2}],"k_right":"a","n":"007"}',
        '{"k":"b","v":null,"w":"","k_right":"b","n":""}',
        '{"k":"c","k_right":"c","n":"x,\\"y\\""}',
    ]


@pytest.mark.parametrize("width", [1, 2])
@pytest.mark.parametrize("name", ["\ufeffk", "\x1f", " k", "{k}", "a\tb\r\n"])
def test_text_rests_unchanged(db, read, name, width):
    cells = ["\ufeffa", "", None, "\x1f", " ", ",", '"', "a\tb\r\nc\r", "\0", "007", "true", "#"]
    names = [name, "other"][:width]
    lines = [
        ",".join("NA" if cell is None else '"' + cell.replace('"', '""') + '"' for cell in row)
        for row in [names, *([cell] * width for cell in cells)]
    ]
    rows = read("a.csv", "\n".join(lines), null_text="NA", skip_lines=0)
    twice = rows.concat([read("empty.csv", "")]).concat([rows], chunk_size=1)
    assert list(twice) == [dict.fromkeys(names, cell) for cell in cells] * 2


@pytest.mark.parametrize("how", ["inner", "outer"])
def test_copied_lines_rest_unchanged(read, how):
    left = read("l.csv", 'k,v\n1,\x1f\n2\n3,\n4,5" disk\n5, \n,\x1f\n')
    right = read("r.csv", "k\n1\n2\n3\n4\n5\n")
    expected = ["\x1f", None, "", '5" disk', " "] + ["\x1f"] * (how == "outer")
    for select in ("v", "v, right.k"):
        assert [row["v"] for row in left.merge(right, how, "k", select=select)] == expected


def test_a_result_of_csv_takes_the_room_of_csv(read, tmp_path):
    rows = read("a.csv", "a_long_name\n" + "007\n" * 5000, column_types="integer")
    result = rows.concat([rows])
    assert sum(path.stat().st_size for path in tmp_path.glob("*/*")) < 40_500
    result.write("out.jsonl")
    assert (tmp_path / "out.jsonl").read_text() == '{"a_long_name":"007"}\n' * 10_000


def test_a_fault_in_a_result_of_csv_names_the_dataset(read):
    rows = read("a.csv", 'k,v\n1,"two\nlines"\nx,\n')
    with pytest.raises(rowjoin.Error, match=r"^a__op_1, row 2\b"):
        rows.concat([rows]).merge(read("b.csv", "k\n1\n"), on="k", key_type="number")


def test_a_damaged_result_is_an_error(read, tmp_path):
    result = read("a.csv", "k\nsome text\n").sort("k")
    (path,) = tmp_path.glob("*/*")
    path.write_bytes(path.read_bytes().replace(b"some", b"same"))
    with pytest.raises(rowjoin.Error, match=r"temporary file of a__op_1 is cut off or damaged"):
        result.head()


def test_len_and_dtypes(db, read):
    rows = read("a.csv", "k,v\n1,x\n2,y\n", column_types="integer")
    upload = db.upload_df(pd.DataFrame({"k": [2.5]}))
    none = rows.select(where="k > 2")
    assert list(map(len, (rows, upload, none, rows(rows, "cross", limit=3)))) == [2, 1, 0, 3]
    assert (rows.dtypes, upload.dtypes) == ({"k": "integer", "v": "untyped"}, {"k": "float"})
    assert (none.dtypes, bool(none), upload.stats) == (rows.dtypes, True, None)
    read("a.csv", "k,v\n1,x\n")
    assert len(rows) == 1
    db.delete_table(upload)
    with pytest.raises(rowjoin.DataNotFound):
        len(upload)


def test_the_other_side_is_a_path_or_a_frame(read, tmp_path):
    rows, frame = read("a.csv", "k\n1\n2\n"), pd.DataFrame({"k": [2], "v": ["x"]})
    (tmp_path / "b.jsonl").write_text('{"k":2,"v":"x"}\n')
    with pytest.raises(rowjoin.Error, match="no column 'w'"):
        rows.merge(frame, left_on="k", right_on="w")
    assert list(tmp_path.glob("*/*")) == []
    for other in ("b.jsonl", tmp_path / "b.jsonl", frame):
        assert [row["v"] for row in rows.join(other)] == [None, "x"]
        assert [row["v"] for row in rows.concat(other)] == [None, None, "x"]
    assert len(list(tmp_path.glob("*/*"))) == 6


def test_json_values(read):
    rows = read("a.jsonl", '{"a":1.10,"b":0.12345678901234567890123}\n{"a":[0.5],"c":true}\n')
    assert list(rows) == [
        {"a": 1.1, "b": Decimal("0.12345678901234567890123"), "c": None},
        {"a": [0.5], "b": None, "c": True},
    ]
    assert list(map(str, rows.to_pandas().dtypes)) == ["object", "object", "boolean"]


def test_extreme_json_values(read):
    [row] = read("a.jsonl", f'{{"long":{"9" * 5000},"deep":{"[" * 400}{"]" * 400}}}')
    assert (row["long"], str(row["deep"])) == (Decimal("9" * 5000), "[" * 400 + "]" * 400)
    assert str(read("b.jsonl", '{"zero":-0}', column_types="float").head()[0]["zero"]) == "-0.0"


def test_a_late_field_gets_its_suffix_and_its_column(read, tmp_path):
    left = read("left.jsonl", '{"k":"a"}\n' * 50_000 + '{"k":"b","v":1}\n')
    left.merge(read("right.csv", "k,v\nb,2\n"), on="k").write("out.csv", delimiter=";")
    assert (tmp_path / "out.csv").read_text() == "k_x;v_x;k_y;v_y\nb;1;b;2\n"


def test_stacking_on_a_json_file_keeps_a_frames_types(db, read):
    stacked = read("a.jsonl", '{"k":1}').concat([cases.Uploads(db).days])
    assert [row["at"] for row in stacked] == [None, *cases.FRAMES["days"]["at"]]


def test_stacking_on_floats_keeps_a_long_integer(db):
    integers = db.upload_df(pd.DataFrame({"v": [2**60 + 1, 2]}))
    stacked = integers.concat([db.upload_df(pd.DataFrame({"v": [1.5]}))])
    assert [row["v"] for row in stacked] == [2**60 + 1, 2, 1.5]
    assert stacked.to_pandas()["v"].tolist() == [2**60 + 1, 2, 1.5]


def test_a_result_without_rows_keeps_its_header(read, tmp_path):
    read("a.csv", "k,v\n").merge(read("b.csv", "k\n1\n"), on="k").write("out.csv")
    assert (tmp_path / "out.csv").read_text() == "k_x,v,k_y\n"


def test_reading_options(read):
    options = {"header": False, "columns": ["n", "a,b"], "null_text": "-"}
    rows = read("a.txt", "007|-\n", delimiter="|", column_types=["integer"], **options)
    assert list(rows) == [{"n": 7, "a,b": None}]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"distinct": True}, "Unknown option 'distinct'.\nThe options"),
        ({"delimeter": ";"}, "Unknown option 'delimeter'. Did you mean 'delimiter'?"),
        ({"header": "no"}, "header must be True or False, not 'no'."),
        ({"column_types": "int"}, 'has the unknown type "int".'),
        ({"column_types": "text,text"}, "has 2 types, and .*a.csv has 1 columns."),
    ],
)
def test_bad_reading_options(read, options, message):
    with pytest.raises(rowjoin.Error, match=message.replace("?", r"\?")):
        read("a.csv", "k\n1\n", **options)


def test_typed_blanks_are_null_and_dates_are_not_guessed(read):
    rows = read("a.csv", "n,at\n007,03/04/2025\n,2025-03-04\n", column_types="integer,timestamp")
    frame = rows.to_pandas()
    assert frame["n"].equals(pd.Series([7, None], dtype="Int64"))
    assert frame["at"].tolist() == ["03/04/2025", pd.Timestamp("2025-03-04")]


def test_a_missing_file_fails_at_once(db):
    with pytest.raises(rowjoin.Error, match=r"absent\.csv.*No such file"):
        db.read("absent.csv")


def test_a_file_is_read_as_it_is_now(db, read, tmp_path):
    rows = read("a.csv", "k\n1\n")
    (tmp_path / "a.csv").write_text("k,v\n2,3\n")
    os.chdir("/")
    assert rows.head() == [{"k": "2", "v": "3"}]
    assert db.read(tmp_path / "a.csv") == rows


def test_a_pipe_can_be_used_twice(db, tmp_path):
    os.mkfifo("pipe")
    threading.Thread(target=(tmp_path / "pipe").write_text, args=["k\n1\n"]).start()
    rows = db.read("pipe")
    assert list(rows.merge(rows, on="k")) == [{"k_x": "1", "k_y": "1"}]


def test_iteration_gives_the_rows_before_a_fault(read):
    rows = read("a.csv", "k,v\n" + "1,2\n" * 100_000 + "1,2,3\n")
    assert len(rows.head()) == 5
    taken = []
    with pytest.raises(rowjoin.Error, match=r"a\.csv, line 100002"):
        taken.extend(rows)
    assert len(taken) == 100_000


def test_a_failed_write_leaves_the_file(read, tmp_path):
    (tmp_path / "out.csv").write_text("old")
    with pytest.raises(rowjoin.Error, match="line 100002"):
        read("a.csv", "k,v\n" + "1,2\n" * 100_000 + "1,2,3\n").write("out.csv")
    assert (tmp_path / "out.csv").read_text() == "old"


def test_messages_name_datasets_and_keywords(db):
    text = db.upload_df(pd.DataFrame({"k": ["1", "1,234"]}), filename="text")
    with pytest.raises(rowjoin.Error, match=r'(?s)^text, row 2.*decimal_mark="point"'):
        text.merge(text, on="k", key_type="number")


def test_disorder_names_a_keyword(read):
    rows = read("a.csv", "k\nb\na\n")
    with pytest.raises(rowjoin.Error, match=r"\nLeave out check_order\.$"):
        rows.merge(rows, on="k", check_order="all")


def test_each_operation_warns_anew_but_not_of_its_files(read):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        left, right = read("a.csv", "Report\n\nk,v\n1,a\n"), read("b.csv", "k,w\n2,b\n")
        assert len(caught) == 1
        left.merge(right, on="k")
        left.merge(right, on="k")
    assert len(caught) == 3 and str(caught[1].message) == str(caught[2].message)


def test_json_values_at_the_edge_of_a_float(read):
    values = {
        "0": 0,
        "-0": -0.0,
        "-0.0": -0.0,
        "-12.50": -12.5,
        "0.1": 0.1,
        "1e2": 100.0,
        "999999999999999": 999999999999999,
        "12345678901234567890": 12345678901234567890,
        "0.1234567890123": 0.1234567890123,
        "0.12345678901234567890": Decimal("0.12345678901234567890"),
        "false": False,
        '"true"': "true",
        '"a\\u0000\\ud83d\\ude00"': "a\0😀",
        "[1.5, null]": [1.5, None],
    }
    rows = read("a.jsonl", "".join(f'{{"v":{text}}}\n' for text in values))
    assert [repr(row["v"]) for row in rows] == list(map(repr, values.values()))


def test_a_skipped_title_warns_once_at_the_caller(read):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        rows = read("a.csv", "Sales report\n\nk,v\n1,2\n3,4\n")
        assert len(caught) == 1
        assert len(rows.merge(rows, on="k").head()) == 2
    assert [(each.filename, "a.csv" in str(each.message)) for each in caught] == [(__file__, True)]


def test_spilling_and_sorted_inputs_give_the_same_rows(db):
    rows = db.upload_df(pd.DataFrame({"k": range(20_000)}))
    expected = [{"k_x": k, "k_y": k} for k in range(20_000)]
    assert list(rows.merge(rows, on="k", memory_limit="64K")) == expected
    assert list(rows.merge(rows, on="k", check_order="all")) == expected


def test_counts_may_be_numpys(read):
    rows, two = read("a.csv", "k\n1\n2\n3\n"), np.int64(2)
    assert len(rows.head(two)) == len(list(rows.merge(rows, on="k", limit=two))) == 2


def test_validate(db):
    pets = cases.Uploads(db).pets
    with pytest.raises(rowjoin.Error, match='pets: the key "1" appears more than once'):
        pets.merge(pets, on="owner", validate="m:1")


def test_dtypes_follow_a_select_list(db):
    left = db.upload_df(pd.DataFrame({"k": [1], "v": [1]}, dtype="int8"))
    right = db.upload_df(pd.DataFrame({"k": [1], "v": [1000]}, dtype="int16"))
    frame = left.merge(right, on="k", select="right.v as k, left.`v`").to_pandas()
    pd.testing.assert_frame_equal(
        frame, pd.DataFrame({"k": [1000], "v": [1]}).astype({"k": "int16", "v": "int8"})
    )


def test_a_frame_of_several_chunks(db):
    numbers = np.arange(100_001)[::-1]
    labels = pd.Series(numbers.astype(str), dtype=object)
    frame = pd.DataFrame(
        {
            "n": pd.Series(numbers, dtype="Int32").mask(numbers % 7 == 0),
            "flag": numbers % 3 == 0,
            "text": pd.Series(np.array(["", "é", "\0", None, "x" * 31, "x" * 32])[numbers % 6]),
            "label": labels,
            "category": labels.mask(numbers == 5).astype("category"),
        }
    )[::-1]
    back = db.upload_df(frame).to_pandas()
    pd.testing.assert_frame_equal(back, frame.reset_index(drop=True))
    assert back["text"][1] is back["text"][7]


def test_strings_among_mixed_values_are_text(db, tmp_path):
    frame = pd.DataFrame({"v": ["1", 1, 'a"', ""], "d": [Decimal("Infinity"), 2, None, None]})
    db.upload_df(frame).write("out.csv")
    assert (tmp_path / "out.csv").read_text().split()[:4] == ["v,d", "1,Infinity", "1,2", '"a""",']


def test_a_late_cell_that_fits_no_dtype_is_kept(read):
    rows = read("a.csv", "n,day\n" + "1,2025-03-04\n" * 20_000 + "x,", column_types="integer,date")
    assert rows.to_pandas()[-2:].values.tolist() == [[1, date(2025, 3, 4)], ["x", None]]


def test_a_named_index_is_kept_and_the_frame_untouched(db):
    frame = pd.DataFrame({0: [5], "": [6]}, index=pd.Index(["a"], name="k"))
    assert list(db.upload_df(frame)) == [{"k": "a", "0": 5, "": 6}]
    assert list(frame.columns) == [0, ""]


SALES = pd.DataFrame({"shop": ["a", "a", "b"], "total": [1, 2, 3]})


@pytest.mark.parametrize(
    "frame",
    [
        pytest.param(SALES.set_index("shop", drop=False), id="copy-of-a-column"),
        pytest.param(SALES[SALES.total != 2], id="row-numbers"),
        pytest.param(pd.DataFrame(columns=["a"]), id="no-rows"),
    ],
)
def test_an_index_without_data_is_left_out(db, recwarn, frame):
    assert db.upload_df(frame).columns == list(frame.columns)
    assert not recwarn


def test_ordered_categories_are_not_sorted_by_their_text(db):
    sizes = pd.Categorical(["S", "L"], ["S", "L"], ordered=True)
    frame = db.upload_df(
        pd.DataFrame({"size": sizes, "code": sizes.reorder_categories(["L", "S"])})
    )
    with pytest.raises(rowjoin.Error, match="ordered categories in 'size'"):
        frame.sort("size")
    assert [row["code"] for row in frame.sort("code")] == ["L", "S"]


def test_a_row_keeps_its_nanoseconds(db):
    frame = pd.DataFrame({"at": pd.to_datetime(["2025-03-31 09:30:00.123456789"])})
    assert list(db.upload_df(frame)) == [{"at": "2025-03-31 09:30:00.123456789"}]


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (SALES.describe(), "index has no name"),
        (SALES.groupby("shop").agg({"shop": "count"}), "index 'shop' differs from the column"),
        ([1], "takes a pandas DataFrame, not list"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "has 2 columns named 'a'"),
        (pd.DataFrame({"a": [object()]}), "Cannot upload the column 'a': object is not"),
        (pd.DataFrame({"a": ["x", np.datetime64(1, "ns")]}), "'a': datetime64 is not"),
        (pd.DataFrame({"a": np.longdouble([1])}), "'a': its dtype is float128"),
        (pd.DataFrame({"a": [1j]}), "Cannot upload the column 'a': its dtype is complex128"),
        (pd.DataFrame({"a": ["\ud800"]}, dtype=object), "has text with the surrogate"),
    ],
)
def test_bad_frames_leave_nothing(db, tmp_path, frame, message):
    with pytest.raises(rowjoin.Error, match=message):
        db.upload_df(frame)
    assert list(tmp_path.glob("*/*")) == []


def test_repr(read):
    rows = read("a.csv", "k,note\n" + "1,\x1b[2J\n" + "22,東京\n" * 5)
    assert repr(rows.head(2)) == "k   note\n1   \\x1b[2J\n22  東京"
    assert repr(rows).splitlines()[::7] == ["Dataset a: 2 columns", "…"]


def test_html_escapes(read):
    page = read("<i>.csv", "<b>\n<script>&\n")._repr_html_()
    for escaped in ("Dataset &lt;i&gt;", "<th>&lt;b&gt;</th>", "<td>&lt;script&gt;&amp;</td>"):
        assert escaped in page


def test_real_exports(db, real_data):
    paths = [real_data / "ourairports" / f"{name}.csv" for name in ("regions", "countries")]
    keys = {"how": "left", "left_on": "iso_country", "right_on": "code"}
    left, right = (pd.read_csv(path, dtype=str, keep_default_na=False) for path in paths)
    actual = db.read(paths[0]).merge(db.read(paths[1]), **keys).to_pandas()
    pd.testing.assert_frame_equal(actual, left.merge(right, **keys))

    path = real_data / "chinook" / "invoices.jsonl"
    assert list(db.read(path)) == list(map(json.loads, path.read_text().splitlines()))
