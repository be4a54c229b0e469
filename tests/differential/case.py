"""What a seed makes: a command, and what the model expects of it."""

import random
from dataclasses import dataclass, field


class Choices(random.Random):
    """Random choices, some of which are fixed by name."""

    def __init__(self, seed, fixed):
        super().__init__(seed)
        self.fixed = dict(fixed)

    def pick(self, name, *options):
        """A fixed choice holds the first time that it is asked for."""
        return self.fixed.pop(name, self.choice(options))

    def chance(self, name, probability):
        return self.fixed.pop(name, self.random() < probability)


@dataclass
class Output:
    names: list[str]
    rows: list[dict]  # of text, or None for null
    is_ordered: bool = True


@dataclass
class Case:
    arguments: list[str] = field(default_factory=list)
    piped: str | None = None  # the file that comes through standard input
    outputs: dict[str, Output] = field(default_factory=dict)
    marks_nulls: bool = False  # whether CSV outputs have a null text
    counts: dict[str, int] = field(default_factory=dict)  # of the report
    errors: list[str] = field(default_factory=list)  # a failure has to say one of these
    must_fail: bool = False
    # A later step has a limit. If it spills, the steps before it run further, and say so.
    ends_steps_early: bool = False

    def expect(self, choices, flag, stem, output):
        path = f"{stem}.{choices.pick(stem + '_format', 'csv', 'csv', 'jsonl')}"
        self.outputs[path] = output
        self.arguments += [flag, path]
