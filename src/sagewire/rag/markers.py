"""Finds citation markers in an answer: `[1]`, `[1, 2]` and `[1-3]`, but never inside code."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from sagewire.core.segments import Kind, segment

_RUN = r"\d{1,4}(?: ?[-–] ?\d{1,4})?"
MARKER = re.compile(rf"(?<!\\)[\[【] ?({_RUN}(?: ?[,;，] ?{_RUN})*) ?[\]】]")
_INLINE_CODE = re.compile(r"(?<![`\\])(`++)(?:[^\n]|\n(?![ \t]*\n))+?(?<!`)\1(?!`)")
_LONGEST_RANGE = 50


@dataclass(frozen=True, slots=True)
class Marker:
    """`text[start:end]`, and the source numbers that it names."""

    start: int
    end: int
    numbers: tuple[int, ...]


def find_markers(text: str) -> list[Marker]:
    if not MARKER.search(text):
        return []
    return [
        Marker(found.start(), found.end(), tuple(_numbers(found[1])))
        for found in MARKER.finditer(_without_code(text))
    ]


def _numbers(group: str) -> Iterator[int]:
    for run in re.findall(_RUN, group):
        ends = [int(number) for number in re.findall(r"\d+", run)]
        if ends[-1] - ends[0] < _LONGEST_RANGE:
            yield from range(ends[0], ends[-1] + 1)


def _without_code(text: str) -> str:
    """`text` with its code blanked out, so that offsets stay as they are."""
    kept, at = [], 0
    for _, members in groupby(segment(text), lambda one: one.block):
        block = list(members)
        start, end = block[0].start, block[-1].end
        indent = text[text.rfind("\n", 0, start) + 1 : start]
        indented = block[0].kind is Kind.SENTENCE and indent.startswith(("    ", "\t"))
        if block[0].kind is Kind.CODE or indented:
            kept += [text[at:start], " " * (end - start)]
            at = end
    return _INLINE_CODE.sub(lambda code: " " * len(code[0]), "".join([*kept, text[at:]]))
