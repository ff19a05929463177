"""Deciding where paragraphs end."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from sagewire.parsing.pdf.model import (
    BULLET,
    NUMBERING,
    RIGHT_TO_LEFT,
    UNSPACED,
    Block,
    Line,
    Paragraph,
)
from sagewire.parsing.reading import LABELLED

CLOSED = re.compile(r"[.!?:。！？：؟।][\"'”’»)\]）]* ?[⁰¹²³⁴-⁹]*$")
CAPTION = re.compile(r"(?:Fig(?:ure|\.)|Tab(?:le|elle|\.)|Abb(?:ildung|\.)|[表图図]) ?\d", re.I)
_CONTENTS_ENTRY = re.compile(r" … \S+$")

# In ems: a shorter line is taken to have been ended on purpose.
_NARROWEST_COLUMN = 11
_FURTHEST_SEQUEL = 12


def paragraphs_of(lines: Sequence[Line]) -> Iterator[Paragraph]:
    """Cut lines that run down one column into paragraphs."""
    pitches = [below.bottom - above.bottom for above, below in pairwise(lines)]
    start = 0
    for index in range(1, len(lines)):
        nearby = sorted(pitches[max(0, index - 4) : index + 3])
        usual = max(nearby[len(nearby) // 4], lines[index].style.size)
        # Text may be double-spaced, but headings seldom are.
        widest = lines[index].style.size * (1.7 if lines[index - 1].style.bold else 2.6)
        spaced = pitches[index - 1] > min(1.25 * usual, widest)
        if _parts(lines, start, index, spaced):
            yield Paragraph(list(lines[start:index]))
            start = index
    if lines:
        yield Paragraph(list(lines[start:]))


def _parts(lines: Sequence[Line], start: int, index: int, spaced: bool) -> bool:
    last, line = lines[index - 1], lines[index]
    size, closed = last.style.size, bool(CLOSED.search(last.text))
    if last.spans[0].alone or line.spans[0].alone or _CONTENTS_ENTRY.search(last.text):
        return True
    full = _is_full(last, line, lines[max(0, index - 2) : index + 2])
    ending, opening = last.spans[-1].words[-1].style, line.spans[0].words[0].style
    if abs(line.style.size - size) > 0.12 * size and (closed or ending.size != opening.size):
        return True
    if last.style.fixed != line.style.fixed and (closed or not full):
        return True
    if BULLET.match(line.text) or NUMBERING.match(line.text):
        # A dash or a number may also fall at the start of a line in mid-sentence.
        in_list = BULLET.match(lines[start].text) or NUMBERING.match(lines[start].text)
        symbol = BULLET.match(line.text) and line.text[0] not in "-–o"
        return bool(
            symbol
            or in_list
            or closed
            or spaced
            or not full
            or last.text.endswith((";", " and", " or"))
        )
    if LABELLED.match(line.text) and (closed or (LABELLED.match(last.text) and not full)):
        return True
    if line.text[0].islower() and not closed:
        aligned = abs(last.left - line.left) < 4 * size
        return (spaced or last.style.bold > line.style.bold) and not (full and aligned)
    if spaced or (LABELLED.match(line.text) and LABELLED.match(last.text)):
        return True
    if (last.style.bold, last.style.italic) != (line.style.bold, line.style.italic):
        return closed or not full or (last.style.bold > opening.bold and index - start < 3)
    indented = line.left - last.left > 0.7 * size and index - start > 1
    return not (full or last.text[-1] in "-–/,") or (closed and indented)


def _is_full(line: Line, below: Line, neighbours: Sequence[Line]) -> bool:
    """Whether the next word was moved down for want of room."""
    size = line.style.size
    if RIGHT_TO_LEFT.search(line.text):
        room, word = line.left - min(x.left for x in neighbours), below.spans[-1].words[0]
        needed = max(word.right - word.left, 4 * size)
    else:
        room, word = max(x.right for x in neighbours) - line.right, below.spans[0].words[0]
        needed = size if UNSPACED.match(word.text) else word.right - word.left
    return room < needed + size and line.right - line.left > _NARROWEST_COLUMN * size


def rejoined(blocks: Iterable[Block]) -> list[Block]:
    """Put together a sentence that a column's end, a figure or a table cut in two."""
    result: list[Block] = []
    for block in blocks:
        opening = _opening(block, result) if isinstance(block, Paragraph) else None
        if opening and isinstance(block, Paragraph):
            opening.lines += block.lines
        else:
            result.append(block)
    return result


def _opening(sequel: Paragraph, earlier: Sequence[Block]) -> Paragraph | None:
    first = sequel.lines[0]
    if first.spans[0].alone or any(mark.match(first.text) for mark in (BULLET, NUMBERING, CAPTION)):
        return None
    for distance, block in enumerate(reversed(earlier[-_FURTHEST_SEQUEL:])):
        if not isinstance(block, Paragraph) or CAPTION.match(block.lines[0].text):
            continue
        last = block.lines[-1]
        size = last.style.size
        wide = last.right - last.left > _NARROWEST_COLUMN * size
        if abs(first.style.size - size) > 0.05 * size or (len(block.lines) == 1 and not wide):
            continue
        if CLOSED.search(last.text) or last.spans[0].alone or last.style.bold != first.style.bold:
            return None
        next_column = first.top < last.top and len(block.lines) > 1
        if first.text[0].islower():
            adjacent = distance == 0 and (
                len(block.lines) > 1 or 0 < first.top - last.top < 2 * size
            )
            return block if wide and (next_column or adjacent) else None
        runs_on = next_column and _is_full(last, first, block.lines[-3:])
        return block if runs_on and len(sequel.lines) > 1 else None
    return None
