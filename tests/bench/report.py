"""The tables and the chart of the manual's performance page."""

import re
from collections.abc import Collection, Iterable
from html import escape
from pathlib import Path

from commands import PEERS
from measure import Timing

Results = dict[str, dict[str, Timing]]


def table(header: list[str], rows: Iterable[list[str]]) -> str:
    lines = [header, ["---", *["---:"] * (len(header) - 1)], *rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def compare(title: str, timings: dict[str, Timing], names: Collection[str] = PEERS) -> list[str]:
    ours = timings["rowjoin"]
    best = min(timings[name].seconds for name in names if name in timings)
    peers = [
        f"{timings[name].seconds:.2f} s, {timings[name].peak_mib:.0f} MiB"
        if name in timings
        else "–"
        for name in names
    ]
    return [
        title,
        f"**{best / ours.seconds:.1f}×**",
        f"{ours.seconds:.3f} s, {ours.peak_mib:.0f} MiB",
        *peers,
        f"{timings['cat'].seconds:.3f} s",
    ]


def comparison(results: Results, peers: Collection[str] = PEERS) -> str:
    header = ["workload", "against the fastest peer", "rowjoin", *peers, "`cat`"]
    return table(header, (compare(title, timings, peers) for title, timings in results.items()))


def chart(results: Results) -> str:
    longest = max(timing.seconds for timings in results.values() for timing in timings.values())
    shapes, y = [], 4
    for title, timings in results.items():
        y += 24
        shapes.append(f'<text x="12" y="{y}" font-weight="bold">{escape(title)}</text>')
        for name, timing in sorted(timings.items(), key=lambda item: item[1].seconds):
            y += 18
            width = 520 * timing.seconds / longest
            colour = "#1f6feb" if name == "rowjoin" else "#afb8c1"
            shapes += [
                f'<text x="84" y="{y}" text-anchor="end">{name}</text>',
                f'<rect x="92" y="{y - 11}" width="{width:.1f}" height="13" fill="{colour}"/>',
                f'<text x="{width + 98:.1f}" y="{y}">{timing.seconds:.2f} s</text>',
            ]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="680" height="{y + 14}"'
        ' font-family="sans-serif" font-size="13">\n'
        '<rect width="100%" height="100%" fill="white"/>\n' + "\n".join(shapes) + "\n</svg>\n"
    )


def replace_section(page: Path, name: str, text: str) -> None:
    """Rewrites what stands between the page's two comments of that name."""
    marked = re.compile(f"(<!-- {name} -->\n).*?(<!-- /{name} -->)", re.DOTALL)
    page.write_text(marked.sub(lambda found: found[1] + text + found[2], page.read_text()))
