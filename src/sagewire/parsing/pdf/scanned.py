"""Making of a page's picture the sheet that a PDF with text would have given.

The rest of the layout trusts a file for the size of its type and the order of its lines, so those
two are worked out here.
"""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from statistics import median

import numpy as np
from PIL import Image

from sagewire.parsing.ocr import Found, lines_in
from sagewire.parsing.pdf.lines import rows_of
from sagewire.parsing.pdf.model import UNSPACED, Box, Sheet, Style, Text, Word, bounds, overlap

# OCR draws its boxes with room around the letters.
_TYPE_SHARE = 0.8
# In multiples of a line's height. A shorter mark that cannot be read may be part of a picture.
_SHORTEST_LINE = 5
_NARROWEST_COLUMN = 11
_SHORTEST_TEXT = 4


def recognised(picture: Image.Image, page: Box) -> tuple[Sheet, bool]:
    """The sheet, and whether the picture has text that could not be read."""
    found, angle = lines_in(picture)
    lost = sum(x.length for x in found if x.length > _SHORTEST_LINE and not x.whole)
    read = sum(x.length for x in found if x.whole)
    incomplete = lost > max(2 * _SHORTEST_LINE, read / 8)
    # Where most is lost, what seems to be read is likely to be look-alike letters.
    kept = [x for x in found if (x.whole and read > lost / 2 if incomplete else x.sure)]
    # Shapes in a photograph are often taken for a letter or two.
    if all(x.letters < _SHORTEST_TEXT for x in kept):
        kept = []

    cos, sin = math.cos(angle), math.sin(angle)
    points = max(page.right - page.left, page.bottom - page.top) / max(picture.size)
    upright = points * np.array([[cos, -sin], [sin, cos]])
    outline = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * picture.size @ upright
    view = np.vstack([np.linalg.inv(upright) / picture.size, (0, 0)])
    lines = _evened([_line(x, x.corners @ upright) for x in kept])
    pieces = (word for line in _ordered(lines) for word in _words(line))
    words = [replace(word, order=order) for order, word in enumerate(pieces)]
    return Sheet(Box(*outline.min(0), *outline.max(0)), words, view=view), incomplete


def _line(found: Found, corners: np.ndarray) -> Text:
    across, down = corners[1] - corners[0], corners[3] - corners[0]
    turns = round(math.atan2(-across[1], across[0]) / (math.pi / 2)) % 4
    size = _TYPE_SHARE * math.hypot(*down)
    (left, top), (right, bottom) = corners.min(0).tolist(), corners.max(0).tolist()
    room = min(size, right - left) / 8
    return Text(found.text, left + room, top, right - room, bottom, Style(size, turns=turns), 0)


def _evened(lines: Sequence[Text]) -> list[Text]:
    """Give the lines of a paragraph one size, since a box's height depends on its letters."""
    stacks: list[list[Text]] = []
    for line in sorted(lines, key=lambda line: line.top):
        stack = next((stack for stack in stacks if _continues(stack[-1], line)), None)
        if stack:
            stack.append(line)
        else:
            stacks.append([line])
    usual = median([line.style.size for line in lines for _ in line.text] or [0])
    for stack in stacks:
        size = median(line.style.size for line in stack)
        size = round(usual if 0.7 < size / usual < 1.3 else size, 1)
        for line in stack:
            line.style = line.style._replace(size=size)
            if not line.style.turns:
                middle = (line.top + line.bottom) / 2
                line.top, line.bottom = middle - size / 2, middle + size / 2
    return list(lines)


def _continues(above: Text, line: Text) -> bool:
    size = line.style.size
    if line.top - above.bottom > size / 2 or overlap(above, line) <= 0:
        return False
    # A superscript makes the box taller, but leaves the letters as wide as they were.
    widths = [(x.right - x.left) / len(x.text) for x in (above, line)]
    return 0.75 < above.style.size / size < 1.33 or max(widths) < 1.1 * min(widths)


def _ordered(lines: Sequence[Text]) -> Iterator[Text]:
    """Row by row, as a table is read, except where running text stands in columns."""
    rows = rows_of(lines)
    gutters = {line.left + line.style.size / 4 for row in rows if row[1:] for line in row}
    bands = [(start, end, x) for x in sorted(gutters) for start, end in _bands(rows, x)]
    for start, end, x in sorted(bands, key=lambda band: band[0] - band[1]):
        band = _flat(rows[start:end])
        left, right = [t for t in band if t.right <= x], [t for t in band if t.right > x]
        if _are_columns(left, right):
            for part in (_flat(rows[:start]), left, right, _flat(rows[end:])):
                yield from _ordered(part)
            return
    yield from _flat([sorted(row, key=lambda line: line.left) for row in rows])


def _bands(rows: Sequence[Sequence[Text]], x: float) -> Iterator[tuple[int, int]]:
    """The runs of rows that leave a gutter at `x`, less a header, a footer or the next heading."""

    def apart(index: int) -> bool:
        gap = bounds(rows[index]).top - bounds(rows[index - 1]).bottom
        return gap > rows[index][0].style.size

    end = 0
    for crossed, run in groupby(rows, lambda row: any(_crosses(line, x) for line in row)):
        start, end = end, end + len(list(run))
        if not crossed and end - start > 2:
            yield start + (start == 0 and apart(1)), end - apart(end - 1)


def _flat(rows: Sequence[Sequence[Text]]) -> list[Text]:
    return [line for row in rows for line in row]


def _crosses(line: Text, x: float) -> bool:
    return line.left < x - line.style.size and x < line.right


def _are_columns(left: Sequence[Text], right: Sequence[Text]) -> bool:
    """Running text on the right may also be a table's last column, level with its labels."""
    if min(len(left), len(right)) < 2:
        return False
    if _runs_on(left):
        return True
    if not _runs_on(right):
        return False
    level = sum(any(abs(a.top - b.top) < a.style.size / 5 for b in right) for a in left)
    return level < 0.7 * len(left) or sum(map(_is_wide, left)) > len(left) / 2


def _is_wide(line: Text) -> bool:
    return line.right - line.left > _NARROWEST_COLUMN * line.style.size


def _runs_on(lines: Sequence[Text]) -> bool:
    """Whether most lines fill one column, and many begin in mid-sentence."""
    box = bounds(lines)
    full = sum(_is_wide(x) and x.right - x.left > 0.7 * (box.right - box.left) for x in lines)
    midway = sum(x.text[0].islower() or bool(UNSPACED.match(x.text)) for x in lines)
    return len(lines) > 2 and full > len(lines) / 2 and midway > len(lines) / 4


def _words(line: Text) -> Iterator[Word]:
    """The words, placed as if all letters were equally wide."""
    if line.style.turns:
        yield Word(line.text, *bounds([line]), line.style, 0)
        return
    step = (line.right - line.left) / len(line.text)
    for word in re.finditer(r"\S+", line.text):
        left, right = line.left + step * word.start(), line.left + step * (word.end() + 1)
        yield Word(word[0], left, line.top, min(right, line.right), line.bottom, line.style, 0)
