"""A document's title and sections, and what within a section belongs together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from sagewire.core.documents import Page
from sagewire.core.segments import Kind, Segment, heading_of, is_term, leads_in, segment

_HEADING_CHARS = 100

_Block = list[Segment]


@dataclass(frozen=True)
class Section:
    """A stretch of one page under the same headings. A table's caption counts as its heading.

    Each unit is a paragraph, list or table, with the heading or lead-in that introduces it.
    """

    page: Page
    headings: tuple[str, ...]
    units: list[list[Segment]]

    def text_of(self, one: Segment) -> str:
        return self.page.text[one.start : one.end]

    def is_in_headings(self, one: Segment) -> bool:
        text = self.text_of(one)
        return (heading_of(text)[1] if one.kind is Kind.HEADING else text) in self.headings


def title_of(pages: Sequence[Page]) -> str:
    """A top-level heading at the very start of the document, if there is one."""
    opening = pages[0].text[:1000] if pages else ""
    for one in segment(opening)[:1]:
        level, words = heading_of(opening[one.start : one.end])
        if one.kind is Kind.HEADING and level == 1:
            return words[:_HEADING_CHARS]
    return ""


def sections_of(pages: Sequence[Page]) -> Iterator[Section]:
    trail: dict[int, str] = {}

    def placed_units(text: str) -> Iterator[tuple[tuple[str, ...], list[Segment]]]:
        for blocks in _units(text):
            for first in (block[0] for block in blocks if block[0].kind is Kind.HEADING):
                level, words = heading_of(text[first.start : first.end])
                for deeper in [known for known in trail if known >= level]:
                    del trail[deeper]
                trail[level] = words[:_HEADING_CHARS]
            captioned = len(blocks) > 1 and _is_caption(blocks[-2], blocks[-1])
            caption = [text[blocks[-2][0].start : blocks[-2][0].end]] if captioned else []
            yield (*trail.values(), *caption), [one for block in blocks for one in block]

    for page in pages:
        for headings, placed in groupby(placed_units(page.text), lambda pair: pair[0]):
            yield Section(page, headings, [unit for _, unit in placed])


def _units(text: str) -> Iterator[list[_Block]]:
    unit: list[_Block] = []
    for _, members in groupby(segment(text), lambda one: one.block):
        block = list(members)
        if unit and not _introduces(text, unit[-1], block):
            yield unit
            unit = []
        unit.append(block)
    if unit:
        yield unit


def _introduces(text: str, block: _Block, following: _Block) -> bool:
    last, kind = block[-1], following[0].kind
    if last.kind is Kind.HEADING or kind is Kind.HEADING:
        return last.kind is Kind.HEADING
    return (
        leads_in(text, [*block[-2:], following[0]], len(block[-2:]) - 1)
        or (kind is Kind.CODE and last.kind is Kind.SENTENCE and not is_term(text, following[0]))
        or _is_caption(block, following)
    )


def _is_caption(block: _Block, following: _Block) -> bool:
    """Whether this is one short line by itself, just above a table."""
    one = block[0]
    is_line = (
        len(block) == 1 and one.kind is Kind.SENTENCE and one.end - one.start <= _HEADING_CHARS
    )
    return is_line and following[0].kind is Kind.COLUMNS
