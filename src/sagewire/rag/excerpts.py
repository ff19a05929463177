"""A passage as an extractive answerer sees it: parts to choose from, and what to quote for each."""

import re
from dataclasses import dataclass
from typing import Self

from sagewire.core.documents import Chunk
from sagewire.core.segments import Kind, Segment, heading_of, segment, spell_row
from sagewire.rag.markers import find_markers

_FOOTNOTES = re.compile(r"(?<=[.,;:!?)\"”])(?:\[\d+\])+(?=\s|$)")


@dataclass(frozen=True)
class Passage:
    """`parts[i]` is `segments[i]` as it reads alone, a row with its column names."""

    chunk: Chunk
    segments: list[Segment]
    parts: list[str]

    @classmethod
    def of(cls, chunk: Chunk) -> Self:
        segments, parts, columns = [], [], chunk.columns
        for one in segment(chunk.text):
            text = chunk.text[one.start : one.end]
            if one.kind is Kind.COLUMNS:
                columns = text
                continue
            if one.kind is Kind.HEADING:
                text = heading_of(text)[1]
                if text in chunk.place.split(" > ") and not re.search(r"[:\d]", text):
                    continue
            segments.append(one)
            parts.append(spell_row(text, columns) if one.kind is Kind.ROW else text)
        return cls(chunk, segments, parts)

    def around(self, part: int, *, whole_list: bool) -> range:
        """The parts to quote so that this one makes sense."""
        kinds = [one.kind for one in self.segments]
        first = last = part
        if self._introduces_next(part):
            last = self._block(part + 1)[-1]
        elif kinds[part] is Kind.ITEM and whole_list:
            first, last = self._block(part)[0], self._block(part)[-1]
        while last + 1 < len(kinds) and self.parts[last].endswith(":"):
            last = self._block(last + 1)[-1]
        opens_block = first == self._block(first)[0] and kinds[first] in (Kind.ITEM, Kind.CODE)
        if first and opens_block and self._introduces_next(first - 1):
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
                text += gap if gap.isspace() or not gap else "\n\n"
            text += self.parts[at] if one.kind is Kind.CODE else _as_prose(self.parts[at])
        if len(parts) == 1:
            text = re.sub(r"^(?:[-*+•◦▪]|\d{1,3}[.)]) ", "", text)
        for marker in reversed(find_markers(text)):
            numbers = text[marker.start + 1 : marker.end - 1]
            text = f"{text[: marker.start]}({numbers}){text[marker.end :]}"
        return text

    def _introduces_next(self, part: int) -> bool:
        one = self.segments[part]
        if part + 1 == len(self.segments):
            return False
        ends_in = self.parts[part][-1:]
        return one.kind is Kind.HEADING or ends_in in (":", "：", "?")

    def _block(self, part: int) -> list[int]:
        return [
            at for at, one in enumerate(self.segments) if one.block == self.segments[part].block
        ]


def _as_prose(text: str) -> str:
    return _FOOTNOTES.sub("", " ".join(text.split()))
