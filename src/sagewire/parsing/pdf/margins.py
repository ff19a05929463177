"""Dropping page numbers, and the headers and footers that run from page to page."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from sagewire.parsing.pdf.model import Block, Box, Paragraph

# The 7 of `Page 7` or `Annual report | 7`, but not that of `Invoice 7`.
_PAGE_NUMBER = re.compile(r"(?:^|[|/·•第–—-]|\b(?:p[aá]g\w*|p|seite|sida)\.?) ?(\d{1,5})\b", re.I)
_MARGIN = 0.12


def without_running_text(
    pages: Sequence[list[Block]], boxes: Sequence[Box], body: float
) -> list[list[Block]]:
    """Keep words that recur in a margin the first time only, and bare page numbers never."""
    sightings: dict[tuple[str, bool], dict[int, Paragraph]] = defaultdict(dict)
    for number, (blocks, box) in enumerate(zip(pages, boxes, strict=True)):
        margin = (box.bottom - box.top) * _MARGIN
        for block in blocks:
            if isinstance(block, Paragraph) and block.lines[0].style.size <= 1.25 * body:
                high = max(line.bottom for line in block.lines) < box.top + margin
                if high or block.lines[0].top > box.bottom - margin or block.lines[0].style.turns:
                    for pattern in _patterns(block, number):
                        sightings[pattern, high][number] = block
    dropped: set[int] = set()
    for seen in sightings.values():
        if len(seen) >= min(3, max(2, len(pages))):
            first, *others = seen.values()
            dropped.update(map(id, others if any(map(str.isalpha, first.text)) else seen.values()))
    return [[b for b in blocks if id(b) not in dropped] or blocks for blocks in pages]


def _patterns(block: Paragraph, page: int) -> Iterator[str]:
    """The text as it is, and with each number in turn read as a count of pages."""
    text = "|".join(span.text for line in block.lines for span in line.spans)
    yield text
    for number in _PAGE_NUMBER.finditer(text[:200]):
        yield f"{text[: number.start(1)]}\0{int(number[1]) - page}\0{text[number.end() :]}"
