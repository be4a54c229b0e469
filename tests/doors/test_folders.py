# SPDX-License-Identifier: LGPL-2.1-or-later
"""Folders, globs and prefixes in S3 as inputs, and their partition columns."""

import gzip
import json
import os
import zipfile
from pathlib import Path

import doors
import pytest
import rowjoin

DAMAGED = 'a,b\n1,2,3,"\n\xff'
SALES = {
    "sales/year=2024/month=12/a.csv": "id,total\n1,5\n",
    "sales/year=2025/month=01/a.csv": "id,total\n2,6\n3,7\n",
    "sales/year=2025/month=02/a.csv": "id,total\n4,8\n",
    "sales/_SUCCESS": "",
}
ALL_SALES = [
    ("1", "5", "2024", "12"),
    ("2", "6", "2025", "01"),
    ("3", "7", "2025", "01"),
    ("4", "8", "2025", "02"),
]
in_all_doors = pytest.mark.parametrize("door", doors.ALL)


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())


def name_themselves(*names):
    return {name: f"name\n{name}\n" for name in names}


def select(location, **settings):
    return doors.application("select", [location], settings)


def read(location, **settings):
    outcome = select(location, **settings)
    assert (outcome.error, outcome.warnings) == (None, [])
    return outcome.rows


def print_csv(*words):
    done = doors.run("rowjoin", *words)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


# Finding the files

SHOWN = ["d/B.csv", "d/a-1.csv", "d/a/x.csv", "d/a/y/z.csv", "d/a10.csv", "d/a2.csv", "d/é.csv"]
HIDDEN = ["d/.a.csv", "d/_a.csv", "d/_temporary/0/a.csv", "d/.git/a.csv", "d/~$a.csv"]
PATTERNS = {
    "d": SHOWN,
    "d/": SHOWN,
    "d/*": SHOWN,
    "d/**": SHOWN,
    "d/**/*.csv": SHOWN,
    "d/*.csv": ["d/B.csv", "d/a-1.csv", "d/a10.csv", "d/a2.csv", "d/é.csv"],
    "d/?.csv": ["d/B.csv", "d/é.csv"],
    "d/a[0-9]*": ["d/a10.csv", "d/a2.csv"],
    "d/[!a-z].csv": ["d/B.csv", "d/é.csv"],
    "d/*/": ["d/a/x.csv", "d/a/y/z.csv"],
    "d/*/*.csv": ["d/a/x.csv"],
    "d/**/z.csv": ["d/a/y/z.csv"],
    "d/**/**/[xz].*": ["d/a/x.csv", "d/a/y/z.csv"],
    "d/_*.csv": ["d/_a.csv"],
    "d/_temporary/": ["d/_temporary/0/a.csv"],
}


def test_patterns_give_files_in_the_order_of_their_bytes():
    write(name_themselves(*SHOWN, *HIDDEN))
    for pattern, names in {**PATTERNS, "*/a2.csv": ["d/a2.csv"]}.items():
        assert read(pattern) == [(name,) for name in names], pattern


def test_a_name_that_looks_like_a_glob_stays_that_name():
    write(name_themselves("a[1].csv", "a1.csv", "*.csv", "[d]/x.csv", "d/x.csv", "C#/x.csv"))
    for name in ("a[1].csv", "*.csv"):
        assert read(name) == [(name,)]
    assert read("[d]/") == read("[d]/*.csv") == [("[d]/x.csv",)]
    assert read("C#") == read("C[#]/*.csv") == [("C#/x.csv",)]


def test_a_member_follows_a_glob_or_a_folder():
    os.mkdir("zips")
    for name in "ab":
        with zipfile.ZipFile(f"zips/{name}.zip", "w") as archive:
            archive.writestr("in/x.csv", f"id\n{name}\n")
            archive.writestr("y.csv", "id\nother\n")
    for location in ("zips/*.zip#in/x.csv", "zips/#in/x.csv", "zips#in/x.csv"):
        assert read(location) == [("a",), ("b",)]


def test_files_may_be_packed_or_have_no_suffix():
    write({"d/a.csv": "id\n1\n", "d/b.CSV.gz": gzip.compress(b"id\n2\n")})
    write({"hive/000000_0": "id\n1\n", "hive/000001_0": "id\n2\n"})
    write({"mixed/a.csv": "id\n1\n", "mixed/b.jsonl": '{"id":2}\n'})
    assert read("d") == read("hive") == read("mixed/*") == [("1",), ("2",)]
    assert "mixed/b.jsonl is of another kind than the .csv files" in select("mixed").error
    assert rowjoin.read("mixed/*").columns == ["id"]


REFUSED = {
    "d/README.txt": ("d/", "d/README.txt is of another kind than the .csv files in d/"),
    "d/notes.md": ("d/*", "d/notes.md is of another kind"),
    "d/_delta_log/0.json": ("d/k=1/*.csv", "d/ is a Delta table"),
    "d/.hoodie/hoodie.properties": ("**/*.csv", "d/ is a Hudi table"),
    "d/metadata/v1.metadata.json": ("d", "d/ is an Iceberg table"),
    "d/k=1/c.csv": ("d/", "d/k=1/c.csv, line 2"),
    "d/k=%FF/c.csv": ("d/", "d/k=%FF/c.csv stands for a column, but its name is not UTF-8"),
    "e/_SUCCESS": ("e", "e has no files to read"),
    "e/a.csv": ("e/*.tsv", "no file matches e/*.tsv"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_cannot_be_read_is_named(name):
    write({"d/k=1/a.csv": "id\n1\n", "d/k=1/b.csv": "id\n2\n", name: "id\n1,2\n"})
    location, message = REFUSED[name]
    assert message in select(location).error


def test_links_and_special_files():
    write({"d/sub/a.csv": "id\n1\n", "elsewhere/b.csv": "id\n2\n"})
    os.symlink("../elsewhere", "d/to")
    assert read("d") == [("1",), ("2",)]
    for name, target, message in [
        ("d/sub/up", "..", "d/sub/up/ leads back"),
        ("d/self.csv", "self.csv", "Cannot read d/self.csv"),
        ("d/gone.csv", "nowhere", "Cannot read d/gone.csv"),
        ("d/latest.csv", "sub/a.csv", "d/latest.csv is a link to d/sub/a.csv"),
        ("d/latest", "sub", "d/latest/a.csv is a link to d/sub/a.csv"),
    ]:
        os.symlink(target, name)
        assert message in select("d").error
        os.unlink(name)
    os.mkfifo("d/pipe.csv")
    assert "d/pipe.csv is a pipe" in select("d").error


@pytest.mark.skipif(os.geteuid() == 0, reason="root reads every folder")
def test_an_unreadable_subfolder_is_an_error():
    write({"d/a.csv": "id\n1\n"})
    os.mkdir("d/locked", 0)
    assert "Cannot read d/locked/: Permission denied" in select("d/**/*.csv").error
    assert read("d/*.csv") == [("1",)]
    os.rmdir("d/locked")


def test_s3_has_the_same_patterns_and_partitions(s3):
    objects = name_themselves(*SHOWN, *HIDDEN, "g/a[1].csv", "g/a1.csv") | SALES
    objects |= {"d/a/": "", "d/a_$folder$": "", "t/k=1/a.csv": "a\n1\n", "t/_delta_log/0.json": ""}
    bucket = s3.put({key: text.encode() for key, text in objects.items()})
    for pattern in PATTERNS.keys() - {"d"}:
        assert read(f"{bucket}/{pattern}") == [(name,) for name in PATTERNS[pattern]], pattern
    assert read(f"{bucket}/g/a[1].csv") == [("g/a[1].csv",)]
    assert "no file matches" in select(f"{bucket}/d/*.tsv").error
    for table in ("t/", "t/k=1/"):
        assert f"{bucket}/t/ is a Delta table" in select(f"{bucket}/{table}").error
    assert doors.python("select", [f"{bucket}/sales/"], {}).rows == ALL_SALES
    s3.put({"sales/year=2024/month=12/a.csv": DAMAGED.encode()}, bucket.removeprefix("s3://"))
    assert read(f"{bucket}/sales/", where="year = 2025") == ALL_SALES[1:]


# Partition columns


@in_all_doors
def test_a_partitioned_folder_in_each_door(door):
    write(SALES | {"months.csv": "month,name\n01,January\n"})
    joined = door("join", ["sales/", "months.csv"], {"on": "month", "select": "id, year, name"})
    assert joined == doors.Outcome([("2", "2025", "January"), ("3", "2025", "January")])
    assert door("concat", ["sales/year=2024", "sales/*5/*/*.csv"], {}).rows == ALL_SALES
    one_by_one = door("concat", list(SALES)[1:3], {})
    assert one_by_one.rows == [(*row[:2], row[3]) for row in ALL_SALES[1:]]


def test_which_folders_are_columns(monkeypatch):
    write({"run=7/" + name: text for name, text in SALES.items()})
    assert read("run=7/sales") == ALL_SALES
    assert read("run=7/sales/year=2025/") == ALL_SALES[1:]
    assert read("run=7/sales/year=2025/month=02/*.csv") == ALL_SALES[3:]
    assert read("run=7/sales/year=2025/month=02/a.csv") == [("4", "8")]
    monkeypatch.chdir("run=7/sales/year=2025")
    assert rowjoin.read("month=02").columns == ["id", "total", "month"]


def test_values_are_unescaped_and_stay_as_spelled():
    values = {
        "": "",
        "%22a%2Cb%22%0A%2F": '"a,b"\n/',
        "007": "007",
        "50%": "50%",
        "S%C3%A3o+P=": "São+P=",
        "__HIVE_DEFAULT_PARTITION__": None,
        "a,b": "a,b",
    }
    write({f"d/the%20key={spelled}/a.csv": "id\n1\n" for spelled in values})
    assert sorted(read("d"), key=str) == sorted((("1", v) for v in values.values()), key=str)
    for output in ("out.csv", "out.parquet"):
        assert select("d", **{"output-location": output}).error is None
        assert [key or None for _, key in read(output)] == [key or None for _, key in read("d")]
    assert rowjoin.read("d").columns == ["id", "the key"]


def test_paths_with_different_keys_get_nulls():
    write({"d/a.csv": "id\n1\n", "d/x=1/y=2/a.csv": "id\n2\n", "d/y=3/a.csv": "id\n3\n"})
    assert read("d") == [("1", None, None), ("2", "1", "2"), ("3", None, "3")]
    assert read("d", where="x is null and y = 3") == [("3", None, "3")]


@pytest.mark.parametrize("door", [doors.application, doors.python])
def test_late_fields_of_json_follow_the_partition_columns(door):
    write({"d/k=01/a.jsonl": '{"a":1}\n{"a":2,"b":3}\n{"k":"1"}\n', "d/k=2/a.jsonl": '{"a":4}\n'})
    assert door("select", ["d"], {"output-location": "out.jsonl"}) == doors.Outcome()
    lines = ['{"a":1,"k":"01"}', '{"a":2,"k":"01","b":3}', '{"k":"1"}']
    assert Path("out.jsonl").read_text().splitlines()[:3] == lines


def test_a_file_that_has_the_column_keeps_its_cells():
    write({"in.csv": "id,Month\n1,1\n", "d/month=02/a.csv": "id,Month\n2,2\n"})
    os.mkdir("d/month=01")
    types = {"input-column-types": "integer,integer"}
    select("in.csv", **types, **{"output-location": "d/month=01/a.parquet"})
    assert read("d/*/*") == [("1", "1"), ("2", "2")]
    assert read("d/*/*.parquet", where="month = '1'") == [("1", "1")]

    write({"d/month=03/a.csv": "id,month\n3,3\n4,4\n"})
    conflict = (
        'd/month=03/a.csv, line 3, column "month": the file has "4", but its folder says "03"'
    )
    outcome = select("d/*/*.csv")
    assert len(outcome.rows) == 3 and [conflict in text for text in outcome.warnings] == [True]
    assert conflict in select("d/*/*.csv", where="month > 2").error


def test_a_filter_skips_files_without_opening_them():
    write(SALES | {"sales/year=2024/month=12/a.csv": DAMAGED})
    for where in (
        "year = 2025",
        "year = '2025' and total > 0",
        "not year < 2025",
        "year in (2025, 2026) or month = 3",
        "year * 100 + month between 202501 and 202502",
    ):
        assert read("sales", where=where) == ALL_SALES[1:], where
    assert read("sales", where="y = 2025", **{"input-rename": "year:y"}) == ALL_SALES[1:]
    assert read("sales", where="year = 2025", **{"input-column-types": "year:integer"})
    assert "year=2024" in select("sales", where="year = 2025 or total = 5").error
    joined = print_csv("sales/", "sales/*5/*2", "--on=id", "--left-where=year=2025", "--select=id")
    assert joined == "id\n4\n"
    assert print_csv("concat", "sales", "--where=month=2") == "id,total,year,month\n4,8,2025,02\n"


def test_skipping_files_changes_no_result():
    own = {"01": "1", "9": "9", "10": "10", "True": "true", "__HIVE_DEFAULT_PARTITION__": ""}
    for i, (value, cell) in enumerate(own.items()):
        write({f"own/k={value}/a.csv": f"id,k\n{i},{cell}\n", f"d/k={value}/a.csv": f"id\n{i}\n"})
    tests = ["k = 'true'", "k != '9'", "k = ''", "length(k) = 1", "k like '1%'", "k < '1'"]
    for folder, types in [("own", "untyped"), ("d", "untyped"), ("d", "k:text")]:
        for where in [*tests, "not k in ('01', '10') or k is null"]:
            settings = {"input-column-types": types}
            unskipped = read(folder, where=f"({where}) or id < 0", **settings)
            assert read(folder, where=where, **settings) == unskipped, (folder, types, where)


@pytest.mark.parametrize(("value", "cell"), [("1", "01"), ("__HIVE_DEFAULT_PARTITION__", "a")])
def test_a_cell_that_a_filter_would_judge_otherwise_is_a_contradiction(value, cell):
    write({f"d/k={value}/a.csv": f"k\n{cell}\n"})
    assert "but its folder says" in select("d", where="k = '5'").error


def test_keys_match_in_any_letter_case():
    write({"d/Year=1/a.csv": "id\n1\n", "d/year=2/a.csv": "id\n2\n"})
    assert read("d") == [("1", "1"), ("2", "2")]


def test_empty_part_files_do_not_stand_for_the_columns():
    write({"d/k=1/part-0.csv": "", "d/k=2/part-0.csv": "", "d/k=2/part-1.csv": "id\n1\n"})
    for where in ("k=1", "k=3"):
        assert print_csv("select", "d", "--allow-empty", "--where", where) == "id,k\n"


def test_a_filter_that_skips_all_files_leaves_the_columns():
    write(SALES | {"out.csv": "old\n1\n", "ids.csv": "id\n1\n"})
    assert print_csv("select", "sales", "--where=year=1", "-o", "out.csv") == ""
    assert Path("out.csv").read_text() == "id,total,year,month\n"
    joined = print_csv("ids.csv", "sales", "--on=id", "--how=left", "--right-where=year=1", "-q")
    assert joined == "id,total,year,month\n1,,,\n"
    assert "totl" in select("sales", where="year = 1 and totl = 1").error


def test_errors_name_the_file_and_the_line():
    rows = "".join(f'{i},"a\nb"\n\n' if i % 1000 == 0 else f"{i},c\n" for i in range(30000))
    write({"d/k=1/a.csv": "id,t\n1,a\n", "d/k=2/a.csv": f"id,t\n{rows}x,y\n", "r.csv": "id\n1\n"})
    place = 'd/k=2/a.csv, line 30062, column "id"'
    assert place in select("d", where="id > 0").error
    assert (
        place in doors.application("join", ["d", "r.csv"], {"on": "id", "key-type": "number"}).error
    )


def test_files_with_other_columns_keep_their_lines_and_the_folder_its_name():
    write({"d/1.csv": "id,a\n1,x\n", "d/2.csv": "a,id\ny,\n\nz,bad\n", "r.csv": "id\n1\n"})
    numbers = {"on": "id", "key-type": "number"}
    for verb, inputs in [("join", ["d", "r.csv"]), ("join", ["r.csv", "d"]), ("sort", ["d"])]:
        assert 'd/2.csv, line 4, column "id"' in doors.application(verb, inputs, numbers).error
    (warning,) = doors.application("join", ["d/", "r.csv"], {"on": "id"}).warnings
    assert warning.startswith("d/: 1 row had a blank key")


def test_settings_of_a_concatenation_count_a_folder_as_one_input():
    write(SALES | {"more.csv": "id\n9\n"})
    named = {"source-column": "from", "source-names": "old,new"}
    rows = doors.application("concat", ["sales", "more.csv"], named).rows
    assert [row[0] for row in rows] == ["old"] * 4 + ["new"]
    beside = doors.application("concat", ["more.csv", "sales"], {"axis": 1}).rows
    assert beside[:2] == [("9", *ALL_SALES[0]), (None, *ALL_SALES[1])]


@pytest.mark.parametrize("n_files", [2, 40])
def test_the_rows_that_a_folder_skips_count_as_those_of_one_input(n_files):
    write({f"d/{i:02}.csv": "id,a\n\n1,x\n2,y,z\n\n3,x\n4,y,z\n" for i in range(n_files)})
    write({"r.csv": "id\n1\n"})
    print_csv("d", "r.csv", "--on=id", "--bad-rows=skip", "--report=d.json", "-q")
    report = json.loads(Path("d.json").read_text())
    assert report["left-empty-rows"] == report["left-unreadable-rows"] == 2 * n_files
    write({"d/00.csv": "id,a\n1,x\n\n", "d/01.csv": "id,a\n2,x\n\n3,x\n"})
    for door in (doors.command, doors.application):
        beside = door("concat", ["d/0[01].csv", "r.csv"], {"axis": 1})
        assert "d/01.csv, line 3: the row is empty" in beside.error


def test_a_folder_shares_names_and_types_with_the_other_input():
    write(SALES | {"r.csv": "id,old\n4,1\n"})
    shared = {"on": "id", "input-rename": "old:new", "input-column-types": "new:integer"}
    assert doors.application("join", ["sales", "r.csv"], shared).rows == [(*ALL_SALES[3], "1")]
    for setting in ("input-rename", "input-column-types"):
        outcome = doors.application("join", ["sales", "r.csv"], {"on": "id", setting: "no:text"})
        assert "No other input has it either" in outcome.error


# Outputs


@pytest.mark.parametrize("door", [doors.command, doors.application])
def test_an_output_is_not_among_the_inputs(door):
    write({"d/1.csv": "id\n1\n", "d/2.csv": "id\n2\n"})
    to_all = {"output-location": "d/all.csv"}
    assert door("concat", ["d"], to_all) == doors.Outcome()
    write({"d/3.csv": "id\n3\n"})
    again = door("select", ["d/*.csv"], to_all)
    assert again.error is None and "d/all.csv is an output" in again.warnings[0]
    assert Path("d/all.csv").read_text() == "id\n1\n2\n3\n"

    os.unlink("d/all.csv")
    to_data = {"output-location": "d/2.csv"}
    assert "d/2.csv may be one of the data files of d" in door("select", ["d"], to_data).error
    assert Path("d/2.csv").read_text() == "id\n2\n"
    assert door("select", ["d"], to_data | {"output-if-exists": "replace"}).error is None
    assert Path("d/2.csv").read_text() == "id\n1\n3\n"


def test_side_outputs_and_redirections_are_left_out():
    write({"d/1.csv": "id\n1\n2\n", "r.csv": "id\n1\n"})
    line = "rowjoin d r.csv --on id --unmatched-left d/rest.csv --report d/report.json > d/out.csv"
    assert doors.run("sh", "-c", f"{line} && {line}").returncode == 0
    assert [Path(f"d/{name}.csv").read_text() for name in ("out", "rest")] == ["id\n1\n", "id\n2\n"]
    to_data = ("rowjoin", "d/?.csv", "r.csv", "--on=id", "--report=d/2.csv")
    write({"d/2.csv": "id\n3\n"})
    assert "d/2.csv may be one of the data files" in doors.run(*to_data).stderr
    assert Path("d/2.csv").read_text() == "id\n3\n"
    assert doors.run(*to_data, "--if-exists=replace").returncode == 0
    line = "rowfilesrc location=d/[1x].csv ! csvenc ! filesink location=d/x.csv"
    done = doors.run("gst-launch-1.0", *line.split())
    assert "WARNING" not in done.stdout and Path("d/x.csv").read_text() == "id\n1\n2\n"


def test_a_stored_result_does_not_replace_a_file_of_its_folder():
    write({"d/1.csv": "id\n1\n", "d/2.csv": "id\n2\n"})
    with pytest.raises(rowjoin.Error, match="both the output and one of the inputs"):
        rowjoin.read("d").sort("id").write("d/2.csv")


# The command and datasets


def test_the_output_takes_the_format_of_the_files():
    write({"d/k=a/1.jsonl": '{"id":1}\n'})
    assert print_csv("select", "d") == '{"id":1,"k":"a"}\n'


def test_show_counts_the_files():
    write(SALES)
    facts = [
        "files          3",
        "partitions     year, month",
        f"first file     {next(iter(SALES))}",
    ]
    assert print_csv("show", "sales").splitlines()[1:4] == facts


def test_a_dataset_follows_its_folder():
    write(SALES)
    with rowjoin.connect() as db:
        sales = db.read("sales/")
        assert (sales.name, len(sales)) == ("sales", 4)
        write({"sales/year=2026/month=01/a.csv": "id,new\n5,x\n"})
        assert (sales.columns, len(sales)) == (["id", "total", "year", "month", "new"], 5)


# Messages


@pytest.mark.parametrize("flags", [[], ["--build=left"], ["--sorted"]])
def test_a_repeated_key_has_the_file_of_each_row(flags):
    write({"d/a.csv": "id\n1\n2\n", "b.csv": "id\n2\n3\n"})
    print_csv("select", "b.csv", "-o", "d/b.parquet")
    done = doors.run("rowjoin", "d/*", "b.csv", "--on=id", "--validate=one-to-one", *flags)
    assert "at line 3 of d/a.csv and row 1 of d/b.parquet." in done.stderr


def test_a_part_of_zero_bytes_must_be_allowed():
    write({"d/a.parquet": "", "b.csv": "id\n2\n"})
    print_csv("select", "b.csv", "-o", "d/b.parquet")
    assert print_csv("select", "d", "--allow-empty", "--format=csv") == "id\n2\n"
    done = doors.run("rowjoin", "select", "d")
    assert done.returncode == 1 and "d/a.parquet is empty" in done.stderr
