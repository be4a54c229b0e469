"""Random joins: their settings, inputs and flags."""

from dataclasses import replace

import files
import join_model
from case import Case, Output
from join_model import ONE_SIDED, OTHERS, RANGES, Join, TooLarge
from tables import VALUES, Table, Tables, add_late_column, nulls_first, number, pick_late_places

HOWS = ["inner", "left", "right", "outer"] * 2
HOWS += ["left-semi", "left-anti", "right-semi", "right-anti"]
CONDITIONS = {"none": [None], "range": RANGES, "one-sided": ONE_SIDED, "other": OTHERS}
SIDES = ("left", "right")

# The rows of the left and the right. 4,000 make several pieces, and spill at a tiny limit.
SIZES = {"large": (4000, 4000), "small-left": (60, 6000), "small-right": (4000, 60)}
FEW_ROWS = [0, 1, 7, 60, 600]
BAD_CELL = "oops"


def pick_join(choices, letter, may_sort):
    pick, chance = choices.pick, choices.chance
    how = pick("how", *HOWS)
    if how == "cross":
        return Join(how, "all", 0, None)
    match = pick("match", "all", "all", "all", "first", "last", "once", "asof", "asof", "asof")
    condition = choices.choice(list(CONDITIONS[pick("condition", "none", "none", *CONDITIONS)]))
    key_count = pick("keys", 1, 1, 2, *[0] * bool(condition or match == "asof"))
    join = Join(how, match, key_count, condition)
    join.is_once = match == "once" or (match == "asof" and chance("once", 0.35))
    if key_count:
        join.null_keys = pick("null_keys", "skip", "skip", "match")
        join.empty_keys = pick("empty_keys", *["auto"] * 3 * may_sort, "match", "skip")
    if match == "asof":
        join.direction = pick("direction", "backward", "forward", "nearest")
        join.takes_exact = chance("takes_exact", 0.6)
        join.tolerance = pick("tolerance", None, None, 0, 1, 25)
    if match == "asof" or join.is_once:
        join.validate = pick("validate", *[None] * 9, "one-to-one")
    elif key_count:
        join.validate = pick("validate", *[None] * 20, "one-to-one", "one-to-many", "many-to-one")
    can_merge = not join.is_once if match == "asof" else key_count
    if may_sort and can_merge and chance("sorted", 0.15):
        join.order = "key" if match != "asof" or (key_count and chance("by_key", 0.5)) else "asof"
    elif match == "all" or (match == "once" and not condition):
        join.build = pick("build", "right", "right", "left")
    join.filtered = tuple(side for side in SIDES if chance(side + "_where", 0.15))
    if "-" not in how and chance("indicator", 0.3):
        join.indicator = "in_" + letter
    return join


def list_key_flags(choices, tables, join, left, right):
    flags = [*tables.list_key_flags(join.key_count), "--null-keys", join.null_keys]
    flags += ["--empty-keys", join.empty_keys] * (join.empty_keys != "auto")
    form, ending = "{}", "on"
    if left.key != right.key and choices.chance("computed_keys", 0.3):
        forms = {"text": "{} || ''", "loose": "lower(trim({}))"}
        form, ending = forms.get(tables.key_type, tables.key_type + "({})"), "key"
    for side, table in zip(SIDES, (left, right), strict=True):
        columns = [form.format(table.key), table.letter + "k2"][: join.key_count]
        flags += [f"--{side}-{ending}", ",".join(columns)]
    return flags


def list_flags(choices, tables, join, left, right):
    flags = ["--how", join.how]
    if join.key_count:
        flags += list_key_flags(choices, tables, join, left, right)
    if join.condition:
        test = join.condition.replace("L.", "left." + left.letter)
        flags += ["--condition", test.replace("R.", "right." + right.letter)]
    if join.match == "asof":
        flags += ["--left-asof", left.letter + "t", "--right-asof", right.letter + "t"]
        flags += ["--direction", join.direction, "--asof-type", tables.asof_type]
        flags += ["--no-exact-matches"] * (not join.takes_exact)
        flags += ["--tolerance", str(join.tolerance)] * (join.tolerance is not None)
        flags += ["--asof-order", "key"] * (join.order == "key")
    flags += ["--match", join.match] * (join.match in ("first", "last"))
    flags += ["--match", "once"] * join.is_once
    flags += ["--sorted"] * bool(join.order) + ["--build", "left"] * (join.build == "left")
    flags += ["--validate", join.validate] * bool(join.validate)
    flags += ["--indicator", join.indicator] * bool(join.indicator)
    flags += ["--right-suffix", "_" + right.letter] * ("-" not in join.how)
    for side in join.filtered:
        flags += [f"--{side}-where", f"{(left, right)[side == 'right'].letter}lo > -4.5"]
    return flags


def make_input(choices, tables, join, side, key, count, key_range):
    """The table of one side, in the order and with the keys that the join asks for."""
    keys = choices.choices(range(key_range), k=count)
    if choices.chance(side + "_huge_key", 0.1):
        keys = [1 if choices.random() < 0.7 else key for key in keys]
    elif count > 7:
        keys[count // 3] = 1
    letter = "ab"[side == "right"]
    if join.must_be_unique(side):
        keys = choices.sample(range(max(key_range, count)), count)
    table = tables.make(letter, key, keys)
    if join.must_be_unique(side):
        found = tables.list_keys(table, join.key_count, join.empty_keys)
        table.rows = list(dict(zip(found, table.rows, strict=True)).values())
        if len(table.rows) > 7 and choices.chance(side + "_repeats_key", 0.3):
            for place in pick_late_places(choices, table):
                table.rows[place] = dict(choices.choice(table.rows[:place]))
    if join.order and join.match == "asof":
        times = VALUES[tables.asof_type]
        table.rows.sort(key=lambda row: nulls_first([times.get(row[letter + "t"])]))
    if join.order == "key":
        found = tables.list_keys(table, join.key_count, join.empty_keys)
        keyed = sorted(zip(found, table.rows, strict=True), key=lambda pair: nulls_first(pair[0]))
        table.rows = [row for _, row in keyed]
    if table.format == "jsonl" and choices.chance(letter + "_late_column", 0.4):
        add_late_column(choices, table)
    return table


def spoil(choices, tables, join, table, fault):
    """Puts three faults late in the table. Returns the rows that a join then skips or fails at."""
    if len(table.rows) < 60:
        return []
    places = pick_late_places(choices, table)
    if fault == "line":
        table.bad_lines = places
    has_typed_key = join.key_count and tables.key_type not in ("text", "loose")
    if fault == "key" and not has_typed_key and join.match != "asof":
        return []
    column = table.key if has_typed_key else table.letter + "t"
    if fault in ("key", "value"):
        for place in places:
            table.rows[place][column if fault == "key" else table.letter + "v"] = BAD_CELL + str(
                place
            )
    return [table.rows[place] for place in places] if fault == "key" else []


def pick_where(choices, letters):
    """A test on the joined columns, and its function."""
    one, other = choices.choice(letters), letters[-1]
    tests = {
        f"{one}v > -4.5": lambda row: (
            (value := number(row[one + "v"])) is not None and value > -4.5
        ),
        f"{one}lo is null": lambda row: not row[one + "lo"],
        f"{one}k2 = 'x' or {other}k2 = 'y'": lambda row: (
            row[one + "k2"] == "x" or row[other + "k2"] == "y"
        ),
    }
    return choices.choice(list(tests.items()))


def select(choices, case, output, letters, side, indicator):
    """Keeps the ids, and computes a number and a text. `side` is that of the column s."""
    one, other = choices.choice(letters), letters[-1]

    def compute(row):
        x, y = number(row[one + "v"]), number(row[other + "lo"])
        total = None if None in (x, y) else f"{x * y + 1 + 0.0:.4f}".rstrip("0").rstrip(".")
        return {**row, "total": total, "upper": row["s"] and row["s"].upper()}

    ids = [letter + "id" for letter in letters]
    items = [*ids, f"{one}v * {other}lo + 1 as total", f"upper({side}.s) as upper"]
    case.arguments += ["--select", ", ".join(items)]
    names = [*ids, "total", "upper", *[indicator] * bool(indicator)]
    return replace(output, names=names, rows=list(map(compute, output.rows)))


def shape_result(choices, case, join, output):
    """Adds what the last step may do to the joined rows."""
    letters = [letter for letter in "abc" if letter + "id" in output.names]
    if choices.chance("where", 0.2):
        text, passes = pick_where(choices, letters)
        case.arguments += ["--where", text]
        output.rows = list(filter(passes, output.rows))
    if choices.chance("select", 0.3):
        side = "right" if join.how.startswith("right-") else "left"
        output = select(choices, case, output, letters, side, join.indicator)
    return output


def add_step(choices, tables, case, join, left, right, is_ordered, has_limit):
    result = join_model.run(join, tables, left, right)
    case.arguments += list_flags(choices, tables, join, left, right)
    for side, table in result.unmatched.items():
        if not has_limit and join.how != "cross" and choices.chance("unmatched_" + side, 0.3):
            output = Output(table.names, table.rows, is_ordered)
            case.expect(choices, f"--unmatched-{side}", f"{side}-of-{right.letter}", output)
    if result.is_invalid:
        case.errors.append("--validate")
        case.must_fail |= not has_limit
    return result


def make_with_sizes(choices, folder, divisor):
    tables, case = Tables(choices), Case(marks_nulls=choices.random() < 0.5)
    join = pick_join(choices, "b", may_sort=True)
    sizes = SIZES.get(choices.pick("size", "large", "large", "few", *SIZES))
    counts = list(sizes or choices.choices(FEW_ROWS, k=2))
    counts[join.build == "left"] //= divisor
    key_range = max(2, max(sizes or counts) // choices.pick("rows_per_key", 1, 1, 2, 30))
    names = choices.pick("key_names", ("k", "k"), ("ak", "bk"))
    inputs = [
        make_input(choices, tables, join, *each, key_range)
        for each in zip(SIDES, names, counts, strict=True)
    ]

    fault = choices.pick("fault", *[None] * 7, "line", "key", "value")
    skips = fault in ("line", "key") and choices.chance("skips", 0.5)
    faulty, readable = choices.pick("faulty", "a", "b", "ab"), []
    for table in inputs:
        bad = spoil(choices, tables, join, table, fault) if table.letter in faulty else []
        readable.append(replace(table, rows=[row for row in table.rows if row not in bad]))
    case.errors += [BAD_CELL] * (fault == "value" or (fault == "key" and not skips))
    case.arguments += ["--bad-rows", "skip"] * skips
    if fault == "key":
        choices.fixed["computed_keys"] = False

    is_ordered = not join.order
    has_limit = is_ordered and choices.chance("limit", 0.15)
    result = add_step(choices, tables, case, join, *readable, is_ordered, has_limit)
    reads_all = not has_limit and all(table.rows for table in readable)
    if choices.chance("then", 0.2) and fault != "key":
        table = inputs[join.how.startswith("right-") if "-" in join.how else choices.randrange(2)]
        left = Table(table.letter, table.key, "joined", result.names, result.rows)
        choices.fixed |= choices.fixed.get("next_step", {})
        join = pick_join(choices, "c", may_sort=False)
        keys = choices.choices(range(key_range), k=choices.pick("third_rows", 60, 4000) // divisor)
        third = tables.make("c", "ck", keys)
        written = files.write(choices, folder, third, "right-")
        case.arguments += ["--then", written.path, *written.flags]
        result = add_step(choices, tables, case, join, left, third, is_ordered, has_limit)
        reads_all = case.must_fail = False
        case.ends_steps_early = has_limit
    elif reads_all:
        case.counts = result.counts

    output = shape_result(choices, case, join, Output(result.names, result.rows, is_ordered))
    if has_limit:
        limit = 1 + int(len(output.rows) * choices.pick("limit_share", 0, 0.3, 0.9))
        case.arguments += ["--limit", str(limit)]
        output.rows = output.rows[:limit]
    case.expect(choices, "-o", "out", output)

    paths, flags = [], []
    for side, table, rest in zip(SIDES, inputs, readable, strict=True):
        written = files.write(choices, folder, table, side + "-")
        paths.append(written.path)
        flags += written.flags
        if table.bad_lines and skips and case.counts:
            case.counts[side + "-unreadable-rows"] = len(table.bad_lines)
        elif table.bad_lines and not skips:
            case.errors.append(f"line {written.first_bad_line}:")
        has_fault = table.bad_lines or (len(rest.rows) < len(table.rows) and not join.filtered)
        case.must_fail |= bool(has_fault and reads_all and not skips)
    if paths[0] == "a.csv" and choices.chance("piped", 0.15):
        case.piped, paths[0] = paths[0], "-"
    case.arguments[:0] = paths + flags
    return case


def make(choices, folder):
    """Makes the side that is not held smaller until the result is of a size to check."""
    fixed, state, divisor = choices.fixed, choices.getstate(), 1
    while True:
        choices.fixed = dict(fixed)
        choices.setstate(state)
        try:
            return make_with_sizes(choices, folder, divisor)
        except TooLarge:
            divisor *= 4
