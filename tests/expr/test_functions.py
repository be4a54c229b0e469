"""The functions of expressions agree with DuckDB's. support/frames-python runs it."""

import datetime
import random

import duckdb
import pyarrow as pa
import pytest
import rowjoin

N_ROWS = 600
LETTERS = "aaabbAB1 ,,_%!\néÉ名😀"
ATOMS = [
    *"aab1,é名.^$",
    *("\\" + letter for letter in "dDwWsSb.Az"),
    *(r"\pL", r"\p{Lu}", r"\x41", r"\Qa,\E", "[ab]", "[^a]", r"[\W_]", r"[^\d\s]", r"[\w-]"),
    *("[]a]", "[[:alpha:]]", "[[:^alpha:]]", "[^[:upper:]]", "[à-ÿ]"),
]
ANCHORS = ("^", "$", r"\b", r"\A", r"\z")
UNITS = ["year", "quarter", "month", "week", "day"]


def make_table(rng):
    def text(letters, most):
        return "".join(rng.choices(letters, k=rng.randint(0, most)))

    def time():
        return datetime.datetime(1900, 1, 1) + datetime.timedelta(seconds=rng.uniform(0, 7e9))

    makers = {
        "s": lambda: text(LETTERS, 12),
        "t": lambda: text(LETTERS, 2),
        "p": lambda: text([*"%%%%__abAé,", "!%", "!_", "!!"], 5),
        "m": lambda: rng.randint(-4, 4),
        "n": lambda: rng.randint(-4, 4),
        "d": lambda: time().date(),
        "ts": time,
    }
    return pa.table(
        {
            name: [make() if rng.random() > 0.1 else None for _ in range(N_ROWS)]
            for name, make in makers.items()
        }
    )


def make_regex(rng, depth=0):
    """No group that repeats can be empty: engines differ in what such a group holds."""
    parts = []
    for _ in range(rng.randint(1, 3)):
        if depth < 2 and rng.random() < 0.25:
            inner = "|".join(make_regex(rng, depth + 1) for _ in range(rng.randint(1, 2)))
            parts.append(rng.choice(["({})", "({})?", "(?i:{})", "(a(?:{}))+"]).format(inner))
        else:
            atom = rng.choice(ATOMS)
            repeats = ["", "", "*", "+", "?", "*?", "+?", "{2}", "{1,2}"]
            parts.append(atom + ("" if atom in ANCHORS else rng.choice(repeats)))
    return "".join(parts)


def list_regexes(rng):
    for _ in range(40):
        pattern, options = make_regex(rng), rng.choice(["", "", "i", "s", "ic"])
        yield f"regexp_matches(s, '{pattern}', '{options}')"
        yield f"regexp_extract(s, '{pattern}', {rng.randint(0, 2)}, '{options}')"
        yield rf"regexp_replace(s, '({pattern})', '<\1\\\0>', '{options}{rng.choice('g ')}')"
    for pattern in (".*a", ".+?b|1", "(.*?),", "(.+)a", "(.+)?a", "(.*1|b)", ".*", ".*?"):
        yield from (f"regexp_replace(s, '{pattern}', '<\\0>', '{flags}')" for flags in ("g", "gs"))
    yield "regexp_extract(s, 'a{,2}|b{')"
    yield "regexp_replace(s, 'a', t)"
    yield "regexp_replace(s, '.', '', 'gl')"


def list_texts(rng):
    for word in ("like", "ilike", "not like", "not ilike"):
        yield f"s {word} p"
        yield f"s {word} p escape '!'"
        for _ in range(8):
            yield f"s {word} '{''.join(rng.choices('%%%_abÉ名', k=rng.randint(0, 5)))}'"
    for name in ("contains", "starts_with", "ends_with"):
        yield f"{name}(s, t)"
    for separator in ("t", "','", "''", "'aa'"):
        yield f"split_part(s, {separator}, n)"


def list_choices(_):
    yield "case when m > n then s when m = n then t end"
    yield "case m when 1 then n when n then m * 2 when null then 7 else -1 end"
    yield "case when m > 0 then case t when 'a' then d end else ts end"
    yield "case when s like 'a%' then m > 0 else n > 0 end"
    for operands in ("m, n", "s, t", "d, ts", "m, null, n, 2"):
        yield f"least({operands})"
        yield f"greatest({operands})"
    yield from ("nullif(m, n)", "nullif(t, 'a')", "nullif(m, null)", "nullif(nullif(m, 1), 2)")


def list_dates(_):
    for column in ("d", "ts"):
        yield from (f"{part}({column})" for part in ("year", "month", "day"))
        # DuckDB gives midnight of that date.
        yield from (f"date(date_trunc('{unit}', {column}))" for unit in UNITS)
        yield from (f"date_trunc('{unit}', {column})" for unit in ("hour", "MINUTES", "second"))


@pytest.mark.parametrize("list_expressions", [list_regexes, list_texts, list_choices, list_dates])
def test_agrees_with_duckdb(list_expressions):
    rng = random.Random(1)
    table = make_table(rng)
    expressions = list(list_expressions(rng))
    select = ", ".join(f"{text} as c{i}" for i, text in enumerate(expressions))
    ours = rowjoin.read(table).select(select).to_arrow()
    theirs = pa.table(duckdb.from_arrow(table).select(select))
    for text, got, wanted in zip(expressions, ours.columns, theirs.columns, strict=True):
        for row, (a, b) in enumerate(zip(got.to_pylist(), wanted.to_pylist(), strict=True)):
            assert a == b, (text, table.slice(row, 1).to_pylist())


def compute(tmp_path, text, select):
    (tmp_path / "in.csv").write_text(text)
    return rowjoin.read(tmp_path / "in.csv").select(select).to_arrow().to_pydict()


def test_keywords_still_name_columns(tmp_path):
    select = """case, end, case - end as a, like like like as b, year + year(day) as c,
        case when case in (5) then end else case end as d, case (case) when when then like end as e,
        case is null or case not between end and when as f"""
    text = "case,end,like,year,day,when\n5,2,x,1,2025-03-09,5\n"
    values = [column[0] for column in compute(tmp_path, text, select).values()]
    assert values == ["5", "2", 3, True, 2026, "2", "x", False]


def test_blank_cells(tmp_path):
    select = """least(a, b) as least, contains(a, b) as sought, b not like 'x%' as searched,
        year(b) as year"""
    assert compute(tmp_path, "a,b\nx,\n", select) == {
        "least": ["x"],
        "sought": [None],
        "searched": [True],
        "year": [None],
    }


def test_a_leading_wildcard_searches_a_long_cell(tmp_path):
    select = r"regexp_matches(a, '.*urgent.*') as found, regexp_extract(a, '(.+)\d', 1) as part"
    text = "a\n" + "urgen t " * 2000 + "\n"
    assert compute(tmp_path, text, select) == {"found": [False], "part": [""]}


def test_a_hyphen_before_a_set_is_a_member(tmp_path):
    select = r"regexp_extract(a, '[+-\d]+') as b, regexp_extract(a, '[+-[:digit:]]+') as c"
    assert compute(tmp_path, "a\nx-12.5\n", select) == {"b": ["-12"], "c": ["-12"]}
