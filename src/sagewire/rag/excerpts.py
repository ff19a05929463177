"""A passage as an extractive answerer sees it: parts to choose from, and what to quote for each."""

import re
from dataclasses import dataclass
from typing import Self

from sagewire.core.documents import Chunk
from sagewire.core.overlap import overlaps
from sagewire.core.segments import Kind, Segment, heading_of, leads_in, named_cells, segment
from sagewire.core.terms import key_terms, terms
from sagewire.rag.markers import find_markers
from sagewire.rag.questions import Form, form_of

_FOOTNOTES = re.compile(r"(?:(?<=[a-z)][.,;!?])|(?<=\d[.!?]))(?:\[\d+\])+(?=\s|$)")
_CODE_BEFORE = re.compile(r"(?<!\S)[A-Za-z_][\w.()]*$")
_BULLET = re.compile(r"^(?:[-*+•◦▪]|\d{1,3}[.)]) ")
_WIDE_ROW = 12
_SHORT_RUN_UP = 200
_STEP = re.compile(r"\d{1,3}[.)] ")
# "Yes." and "E102 Battery overheated." say too little without the sentence after them.
_FRAGMENT = re.compile(r"\w+\W*|[A-Z]+-?\d+\W+(?:\w+\W*?\s){0,4}\w+\.")


@dataclass(frozen=True)
class Passage:
    """`parts[i]` is `segments[i]` as it reads alone, a row with its column names."""

    chunk: Chunk
    segments: list[Segment]
    parts: list[str]

    @classmethod
    def of(cls, chunk: Chunk, question: str) -> Self:
        segments, parts, columns = [], [], chunk.columns
        for one in segment(chunk.text):
            text = chunk.text[one.start : one.end]
            if one.kind is Kind.COLUMNS:
                columns = text
                continue
            if one.kind is Kind.HEADING:
                text = heading_of(text)[1]
                # A heading is context, unless it states something, like "Report date: 3 May".
                if text in chunk.place and not re.search(r": .*\d", text):
                    continue
            if text := _spelled(text, columns, question) if one.kind is Kind.ROW else text:
                segments.append(one)
                parts.append(text)
        return cls(chunk, segments, parts)

    def context(self, part: int) -> str:
        """The title and headings, and the lead-in or FAQ question above the part's block."""
        above = range(max(self._block(part)[0] - 1, 0), part)
        lead_ins = [self.parts[at] for at in above if self._introduces_next(at)]
        return "\n".join([self.chunk.place, *lead_ins[-1:]])

    def quoted(self, part: int, question: str) -> range:
        """The parts that it takes to answer the question with this one."""
        kind, block = self.segments[part].kind, self._block(part)
        how_to = form_of(question) is Form.HOW_TO
        first = last = part
        if kind is Kind.ITEM and (how_to or not self.singles_out(part, question)):
            first, last = block[0], block[-1]
        elif kind is Kind.SENTENCE and how_to:
            last = block[-1]
            if self.segments[part].start - self.segments[block[0]].start < _SHORT_RUN_UP:
                first = block[0]
            if last + 1 < len(self.parts) and self._is_step(last + 1):
                last = self._block(last + 1)[-1]
        elif (
            kind is Kind.SENTENCE
            and len(self.parts[part]) < 60
            and _FRAGMENT.fullmatch(self.parts[part])
        ):
            last = min(part + 1, block[-1])
        while self._introduces_next(last):
            last = self._block(last + 1)[-1]
        is_whole = first == block[0] and last >= block[-1] and kind in (Kind.ITEM, Kind.CODE)
        if first and is_whole and self._introduces_next(first - 1):
            first -= 1
        return range(first, last + 1)

    def span(self, parts: range) -> tuple[int, int]:
        return self.segments[parts[0]].start, self.segments[parts[-1]].end

    def wording(self, parts: range) -> str:
        """The parts as an answer, in which nothing of the source's own can pass for a marker."""
        text = ""
        for at in parts:
            one = self.segments[at]
            if at != parts[0]:
                gap = self.chunk.text[self.segments[at - 1].end : one.start]
                flows_on = one.kind is Kind.SENTENCE and one.block == self.segments[at - 1].block
                text += "\n\n" if gap.strip() else " " * bool(gap) if flows_on else gap
            text += _fenced(self.parts[at]) if one.kind is Kind.CODE else _as_prose(self.parts[at])
        if len(parts) == 1:
            text = _BULLET.sub("", text)
        text = _unmistakable(text)
        last = self.segments[parts[-1]].kind
        text += "\n[1]" if last is Kind.CODE else " [1]"
        if self.chunk.cut and last is not Kind.SENTENCE and (len(parts) > 1 or last is Kind.CODE):
            text += "\n\n(This is only part of it: the source has the rest.)"
        return text

    def _is_step(self, part: int) -> bool:
        first = self._block(part)[0]
        return self.segments[part].kind is Kind.CODE or bool(_STEP.match(self.parts[first]))

    def singles_out(self, part: int, question: str) -> bool:
        """Whether the question has a word of this item or row that the whole is not about."""
        one = self.segments[part]
        own = set(terms(self.chunk.text[one.start : one.end])) - set(terms(self.context(part)))
        return not own.isdisjoint(key_terms(question))

    def _introduces_next(self, part: int) -> bool:
        return leads_in(self.chunk.text, self.segments, part)

    def _block(self, part: int) -> list[int]:
        return [
            at for at, one in enumerate(self.segments) if one.block == self.segments[part].block
        ]


def with_full_stop(part: str) -> str:
    """A full stop keeps a model from running one row or line into the next."""
    return f"{part}." if part[-1].isalnum() else part


def _spelled(row: str, columns: str, question: str) -> str:
    """`Name: Tea; Price: 3`. A wide row keeps its label and the cells that were asked about."""
    cells = [f"{name}: {cell}" if name else cell for name, cell in named_cells(row, columns)]
    if len(cells) > _WIDE_ROW and any(shares := overlaps(question, cells)[1:]):
        # Of two columns that both match, "Total" is meant sooner than "Total of returned items".
        ranked = sorted(range(1, len(cells)), key=lambda at: (-shares[at - 1], len(cells[at])))
        cells = [cells[at] for at in sorted([0, *ranked[: _WIDE_ROW // 2]])]
    return "; ".join(cells)


def _unmistakable(text: str) -> str:
    """Make `argv[1]` code, and give "from [0, 1]" brackets that only look the same."""
    for own in reversed(find_markers(text)):
        before, after = text[: own.start], text[own.end :]
        if word := _CODE_BEFORE.search(before[-80:]):
            text = f"{before.removesuffix(word[0])}`{word[0]}{text[own.start : own.end]}`{after}"
        else:
            text = f"{before}［{text[own.start + 1 : own.end - 1]}］{after}"
    return text


def _as_prose(text: str) -> str:
    return _FOOTNOTES.sub("", " ".join(text.split()))


def _fenced(code: str) -> str:
    """Close a fence that the chunk's end left open, which would swallow the marker."""
    opening = code.lstrip()
    fence = opening.removesuffix(opening.lstrip("`~"))
    closed = "\n" in code and code.rpartition("\n")[2].strip().startswith(fence)
    return code if closed else f"{code}\n{fence}"
