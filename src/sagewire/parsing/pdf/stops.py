"""Parting neighbouring cells that stand as close together as two words do.

A spreadsheet sets figures to the right of their cells and words to the left, so a quantity all but
touches the name in the next column. Only the alignment from row to row shows the edge.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from sagewire.parsing.pdf.lines import span_of
from sagewire.parsing.pdf.model import RIGHT_TO_LEFT, Line, Span, Word
from sagewire.parsing.pdf.tables import is_figure

_SLACK = 0.2
# A subscript starts a word of its own, but touches the one before.
_LEAST_GAP = 0.8
_FEWEST_ROWS = 3
_DATE = re.compile(r"\d{1,4}([-./])\d\d?\1\d{2,4}")


class _Start(NamedTuple):
    """A word, with the one before it in its span, and where that span ends."""

    word: Word
    before: Word | None
    end: float


def parted_at_stops(lines: Sequence[Line]) -> list[Line]:
    """Cut the spans of rows at each word that begins a column."""
    rows = [line for line in lines if len(line.spans) > 1]
    cuts = {
        id(start.word)
        for starts in _aligned(rows)
        if _is_stop(starts, len(rows))
        for start in starts
        if start.before
    }
    if not cuts:
        return list(lines)
    return [
        replace(line, spans=[part for span in line.spans for part in _parts(span, cuts)])
        for line in lines
    ]


def _aligned(rows: Sequence[Line]) -> list[list[_Start]]:
    """The words that begin at one place, apart from the first of each row."""
    starts = [
        _Start(word, before, span.right)
        for row in rows
        if not RIGHT_TO_LEFT.search(row.text)
        for span in row.spans
        if not span.alone
        for before, word in zip([None, *span.words], span.words, strict=False)
        if word.left > row.left and (not before or word.left - before.right > _LEAST_GAP)
    ]
    groups: dict[float, list[_Start]] = defaultdict(list)
    edge = float("-inf")
    for start in sorted(starts, key=lambda start: start.word.left):
        if start.word.left - edge > _SLACK:
            edge = start.word.left
        groups[edge].append(start)
    return list(groups.values())


def _is_stop(starts: Sequence[_Start], rows: int) -> bool:
    if len(starts) < max(_FEWEST_ROWS, 0.8 * rows):
        return False
    # Cells that are set to the right, such as `not paid` over `paid`, also have words in line.
    if max(start.end for start in starts) - min(start.end for start in starts) < _SLACK:
        return False
    joints = [(start.before.text, start.word.text) for start in starts if start.before]
    figures = [(before, word) for before, word in joints if is_figure(before)]
    if any(is_figure(word) for _, word in figures):  # The thousands of `1 200`.
        return False
    if len(joints) < len(starts):
        return True
    # With no row to show the gap, it takes dates, or figures of several widths, that end there.
    widths = {len(before) for before, _ in figures}
    dated = all(_DATE.fullmatch(before) for before, _ in figures)
    return len(figures) >= len(starts) - 1 and (dated or len(widths) > 1)


def _parts(span: Span, cuts: set[int]) -> list[Span]:
    places = [index for index, word in enumerate(span.words) if id(word) in cuts]
    if not places:
        return [span]
    return [span_of(span.words[a:b]) for a, b in pairwise([0, *places, len(span.words)])]
