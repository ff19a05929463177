"""Finds citation markers in an answer: `[1]`, `[1, 2]` and `[1-3]`, but never inside code."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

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
    kept, at, block, indented = [], 0, 0, False
    for one in segment(text):
        if one.block != block:
            indent = text[text.rfind("\n", 0, one.start) + 1 : one.start]
            block, indented = one.block, indent.startswith(("    ", "\t"))
        if one.kind is Kind.CODE or (one.kind is Kind.SENTENCE and indented):
            kept += [text[at : one.start], " " * (one.end - one.start)]
            at = one.end
    return _INLINE_CODE.sub(lambda code: " " * len(code[0]), "".join([*kept, text[at:]]))
