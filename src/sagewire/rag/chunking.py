"""Cuts pages into chunks that fit a model's window, along the lines that `outline` finds."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple
from zlib import crc32

from sagewire.core.documents import Chunk, Document, Page
from sagewire.core.segments import Kind, Segment
from sagewire.rag.outline import Section, sections_of, title_of

# Short paragraphs are gathered up to this share of the size. Smaller chunks are more sharply
# about one thing, and every model that reads them is faster for it.
_GATHERED_SHARE = 0.5


class _Piece(NamedTuple):
    kind: Kind
    start: int
    end: int
    tokens: int
    is_landmark: bool


class _Stretch(NamedTuple):
    start: int
    end: int
    columns: str = ""
    cut: bool = False


@dataclass(frozen=True)
class OutlineChunker:
    """Every chunk's `embed_text`, its title and headings included, fits the size and the limit."""

    count_tokens: Callable[[str], int]
    token_limit: Callable[[], float] = lambda: math.inf

    def chunk(
        self, document: Document, pages: Sequence[Page], *, size: int, overlap: int
    ) -> Sequence[Chunk]:
        size = int(min(size, self.token_limit()))
        title = self._clipped(title_of(pages), size // 6)
        blank = Chunk("", document.id, "", 0, 0, source=document.source, title=title)
        is_numbered = len(pages) > 1 and not any(page.location for page in pages)
        chunks: list[Chunk] = []
        for section in sections_of(pages):
            page, headings = section.page, section.headings
            location = page.location or (
                f"page {page.number}" if is_numbered else "".join(headings[-1:])
            )
            placed = replace(blank, page=page.number, headings=headings, location=location)
            while placed.headings and self.count_tokens(placed.place) > size // 3:
                placed = replace(placed, headings=placed.headings[1:])
            room = max(size - self.count_tokens(placed.place), size // 2, 1)
            for start, end, columns, cut in self._stretches(section, room, overlap):
                ordinal, text = len(chunks), page.text[start:end]
                chunk = replace(placed, text=text, start=start, columns=columns, cut=cut)
                fitted = replace(chunk, columns=self._clipped(columns, room // 2)).passage
                name = f"{document.id}:{ordinal}"
                chunks.append(replace(chunk, id=name, ordinal=ordinal, embed_text=fitted))
        return chunks

    def _stretches(self, section: Section, room: int, overlap: int) -> Iterator[_Stretch]:
        gathered: list[_Piece] = []
        for unit in section.units:
            pieces = self._pieces(section, unit, room)
            if gathered and _tokens(gathered) + _tokens(pieces) > room * _GATHERED_SHARE:
                yield _Stretch(gathered[0].start, gathered[-1].end)
                gathered = []
            if _tokens(pieces) <= room:
                gathered += pieces
            elif unit[-1].kind is Kind.ROW:
                yield from self._long_table(section, unit, room)
            else:
                yield from _even_stretches(pieces, room, overlap)
        if gathered:
            yield _Stretch(gathered[0].start, gathered[-1].end)

    def _long_table(
        self, section: Section, unit: Sequence[Segment], room: int
    ) -> Iterator[_Stretch]:
        """Runs of rows, each with the header, which like the headings needs no chunk itself."""
        table = [one for one in unit if one.block == unit[-1].block]
        lead = unit[: -len(table)]
        if not all(map(section.is_in_headings, lead)):
            yield from _even_stretches(self._pieces(section, lead, room), room, 0)
        header = ""
        if table[0].kind is Kind.COLUMNS:
            header = section.text_of(table.pop(0)).partition("\n")[0]
        room = max(room - self.count_tokens(self._clipped(header, room // 2)), 1)
        for stretch in _even_stretches(self._pieces(section, table, room), room, 0):
            yield stretch._replace(columns=header)

    def _pieces(self, section: Section, segments: Sequence[Segment], room: int) -> list[_Piece]:
        text = section.page.text
        return [p for s in segments for p in self._halved(text, s.kind, s.start, s.end, room)]

    def _halved(self, text: str, kind: Kind, start: int, end: int, room: int) -> Iterator[_Piece]:
        """A segment as it is or, if it is too long for a chunk, halved at a line end or a space."""
        # A tokenizer may count an endless word as one unknown token.
        tokens = self.count_tokens(text[start:end]) if end - start <= 32 * room else room + 1
        if tokens <= room or end - start < 2:
            yield _Piece(kind, start, end, tokens, crc32(text[start:end].encode()) % 4 == 0)
            return
        middle, quarter = (start + end) // 2, (end - start) // 4
        cuts = (text.rfind(gap, middle - quarter + 1, middle + 1) for gap in ("\n", " "))
        cut = next((at for at in cuts if at > start), middle)
        yield from self._halved(text, kind, start, start + len(text[start:cut].rstrip()), room)
        yield from self._halved(text, kind, end - len(text[cut:end].lstrip()), end, room)

    def _clipped(self, text: str, room: int) -> str:
        while text and self.count_tokens(text) > room:
            text = text[: len(text) * 3 // 4]
        return text


def _even_stretches(pieces: Sequence[_Piece], room: int, overlap: int) -> Iterator[_Stretch]:
    """Split into runs of about equal size. A run of prose repeats the sentence before it.

    Something long is cut at landmarks in its own text, so that an edit changes only nearby chunks.
    """
    goal = _tokens(pieces) / max(math.ceil(_tokens(pieces) / room), 1)
    is_long = _tokens(pieces) > 4 * room
    run: list[_Piece] = []
    tokens = 0
    for piece in pieces:
        if is_long:
            is_time = tokens > room / 2 and piece.is_landmark
        else:
            is_time = tokens + piece.tokens / 2 > goal + overlap
        if run and (is_time or tokens + piece.tokens > room):
            yield _Stretch(run[0].start, run[-1].end, cut=True)
            last = run[-1]
            repeats = last.kind is piece.kind is Kind.SENTENCE and len(run) > 1
            run = [last] if repeats and last.tokens <= min(overlap, room - piece.tokens) else []
            tokens = _tokens(run)
        run.append(piece)
        tokens += piece.tokens
    yield _Stretch(run[0].start, run[-1].end, cut=True)


def _tokens(pieces: Sequence[_Piece]) -> int:
    return sum(piece.tokens for piece in pieces)
