"""Random expressions for `rowjoin select`, each with a Python function that does the same."""

import decimal
import operator
from collections.abc import Callable
from decimal import Decimal
from typing import NamedTuple

import files
from case import Case, Output
from tables import TEXTS, Table

# The lengths of numbers: within 64 bits, around 64 bits, and around 128 bits.
DIGITS = {
    "short": [1, 2, 4],
    "medium": [1, 2, 9, 10, 18, 19],
    "long": [1, 9, 19, 20, 37, 38, 39, 45],
}
EXACT = decimal.Context(prec=4000, rounding=decimal.ROUND_HALF_UP)


class Expression(NamedTuple):
    text: str
    evaluate: Callable[[dict], object]


def apply(form, function, *operands):
    """An operation that gives null if an operand is null."""

    def evaluate(row):
        values = [operand.evaluate(row) for operand in operands]
        return None if None in values else function(*values)

    return Expression(form.format(*(operand.text for operand in operands)), evaluate)


def apply_to_nulls(form, function, *operands):
    text = form.format(*(operand.text for operand in operands))
    return Expression(text, lambda row: function(*(each.evaluate(row) for each in operands)))


def connect(decisive):
    """`or` for True, and `and` for False."""
    return lambda *both: decisive if decisive in both else None if None in both else not decisive


class Expressions:
    def __init__(self, choices):
        self.choices = choices
        self.digits = DIGITS[choices.pick("digits", *DIGITS)]
        self.format = choices.pick("format", "null-text", "jsonl")

    def is_missing(self, value):
        return value is None or (value == "" and self.format != "jsonl")

    def order(self, function):
        return lambda *both: None if any(map(self.is_missing, both)) else function(*both)

    def is_equal(self, p, q):
        return None if self.is_missing(p) and self.is_missing(q) else p == q

    def is_distinct(self, p, q):
        return p != q and not (self.is_missing(p) and self.is_missing(q))

    def constant(self):
        choice = self.choices.choice
        power = 10 ** choice(self.digits)
        edges = [n for n in (0, 1, 2**63, 2**64 - 1, 2**127) if n < 10 ** self.digits[-1]]
        whole = choice([self.choices.randrange(power), power - 1, power // 2, choice(edges)])
        return format(Decimal(whole * choice([1, -1])).scaleb(-choice([0, 0, *self.digits])), "f")

    def number(self, depth):
        choice = self.choices.choice
        if depth == 0:
            name, constant = choice("abc"), self.constant()
            column = Expression(f"number({name})", lambda row: row[name] and Decimal(row[name]))
            return choice([column] * 3 + [Expression(f"({constant})", lambda _: Decimal(constant))])
        x, y = self.number(depth - 1), self.number(self.choices.randrange(depth))
        places = choice([-20, -2, 0, 1, 2, 18, 37])
        options = [
            apply("({} + {})", operator.add, x, y),
            apply("({} - {})", operator.sub, x, y),
            apply("({} * {})", operator.mul, x, y),
            apply("abs({})", abs, x),
            apply("(- {})", operator.neg, x),
            apply(f"round({{}}, {places})", lambda p: p.quantize(Decimal(1).scaleb(-places)), x),
            apply_to_nulls("coalesce({}, {})", lambda p, q: q if p is None else p, x, y),
            apply("length({})", lambda s: Decimal(len(s)), self.text(depth - 1)),
        ]
        return choice(options)

    def text(self, depth):
        if depth == 0:
            name = self.choices.choice("st")
            return Expression(name, operator.itemgetter(name))
        x, y = self.text(depth - 1), self.text(self.choices.randrange(depth))
        start, count = self.choices.randint(1, 6), self.choices.randint(0, 6)
        options = [
            apply("({} || {})", operator.add, x, y),
            apply("upper({})", str.upper, x),
            apply("lower({})", str.lower, x),
            apply("trim({})", str.strip, x),
            apply(f"substr({{}}, {start}, {count})", lambda s: s[start - 1 :][:count], x),
            apply("replace({}, 'é', 'éé,')", lambda s: s.replace("é", "éé,"), x),
            apply(f"lpad({{}}, {count}, 'ó')", lambda s: s.rjust(count, "ó")[:count], x),
            apply_to_nulls("coalesce({}, {})", lambda p, q: p or q, x, y),
        ]
        return self.choices.choice(options)

    def comparison(self):
        choices = self.choices
        if choices.random() < 0.5:
            x, y = (self.number(choices.randrange(3)) for _ in "xy")
        else:
            x, y = (apply("text({})", str, self.text(choices.randrange(3))) for _ in "xy")
        constants = [self.constant() for _ in range(choices.choice([1, 3, 80]))]
        members = set(map(Decimal, constants))
        options = [
            apply("({} < {})", self.order(operator.lt), x, y),
            apply("({} >= {})", self.order(operator.ge), x, y),
            apply("({} = {})", self.is_equal, x, y),
            apply_to_nulls("({} is null)", self.is_missing, x),
            apply_to_nulls("({} is distinct from {})", self.is_distinct, x, y),
            apply(f"({{}} in ({', '.join(constants)}))", members.__contains__, self.number(0)),
        ]
        return choices.choice(options)

    def test(self, depth):
        if depth == 0:
            return self.comparison()
        x, y = self.test(depth - 1), self.test(self.choices.randrange(depth))
        options = [
            apply_to_nulls("({} and {})", connect(False), x, y),
            apply_to_nulls("({} or {})", connect(True), x, y),
            apply("(not {})", operator.not_, x),
        ]
        return self.choices.choice(options)


def make_table(choices, expressions):
    count = choices.pick("rows", 50, 300, 3000)
    numbers = [expressions.constant() for _ in range(200)] + [None] * 10
    options = {**dict.fromkeys("abc", numbers), **dict.fromkeys("st", [*TEXTS, None])}
    rows = [
        {"id": f"r{i}", **{name: choices.choice(cells) for name, cells in options.items()}}
        for i in range(count)
    ]
    return Table("in", "id", expressions.format, ["id", *options], rows)


def make(choices, folder):
    with decimal.localcontext(EXACT):
        expressions = Expressions(choices)
        table, test = make_table(choices, expressions), expressions.test(choices.randrange(3))
        while not any(map(test.evaluate, table.rows[:20])):
            test = expressions.test(choices.randrange(3))
        items = {"id": Expression("id", operator.itemgetter("id"))}
        for i in range(4):
            value = expressions.number(choices.randint(1, 3))
            items[f"n{i}"] = apply("{}", lambda p: format(p.normalize() + 0, "f"), value)
            items[f"t{i}"] = expressions.text(choices.randint(1, 3))
        rows = [
            {name: item.evaluate(row) for name, item in items.items()}
            for row in filter(test.evaluate, table.rows)
        ]
    written = files.write(choices, folder, table, "")
    listed = ", ".join(f"{item.text} as {name}" for name, item in items.items())
    arguments = ["select", written.path, *written.flags, "--where", test.text, "--select", listed]
    case = Case(arguments, marks_nulls=True)
    case.expect(choices, "-o", "out", Output(list(items), rows))
    return case
