"""Dropping page numbers, and the headers and footers that run from page to page."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from sagewire.parsing.pdf.model import Block, Box, Paragraph

_NUMBER = re.compile(r"\d{1,5}")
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
                    for pattern in _patterns(block.text, number):
                        sightings[pattern, high][number] = block
    dropped = set()
    for seen in sightings.values():
        if len(seen) >= min(3, max(2, len(pages))):
            first, *others = seen.values()
            dropped.update(map(id, others if any(map(str.isalpha, first.text)) else seen.values()))
    return [[b for b in blocks if id(b) not in dropped] or blocks for blocks in pages]


def _patterns(text: str, page: int) -> Iterator[str]:
    """The text as it is, and with each number in turn read as a count of pages."""
    yield text
    for number in _NUMBER.finditer(text[:200]):
        yield f"{text[: number.start()]}\0{int(number[0]) - page}\0{text[number.end() :]}"
