"""Cuts pages into chunks along their headings, paragraphs and sentences."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from sagewire.core.documents import Chunk, Document, Page
from sagewire.core.segments import Kind, Segment, heading_of, segment

# Short paragraphs are gathered up to this share of the size. Smaller chunks are more sharply
# about one thing, and every model that reads them is faster for it.
_GATHERED_SHARE = 0.5
_HEADING_CHARS = 100


@dataclass(frozen=True, slots=True)
class _Piece:
    kind: Kind
    start: int
    end: int
    tokens: int


@dataclass(frozen=True)
class OutlineChunker:
    """Every chunk's `passage`, its title and headings included, fits the size and the limit."""

    count_tokens: Callable[[str], int]
    token_limit: Callable[[], float] = lambda: math.inf

    def chunk(
        self, document: Document, pages: Sequence[Page], *, size: int, overlap: int
    ) -> Sequence[Chunk]:
        size = int(min(size, self.token_limit()))
        segments = [segment(page.text) for page in pages]
        blank = Chunk("", document.id, "", 0, 0, source=document.source)
        blank = replace(blank, title=_title(pages, segments))
        outline: dict[int, str] = {}
        chunks: list[Chunk] = []
        for page, of_page in zip(pages, segments, strict=True):
            for section in _sections(of_page):
                _follow_headings(outline, page.text, section)
                placed = self._placed(replace(blank, page=page.number), outline, size // 3)
                room = max(size - self.count_tokens(placed.place), size // 2, 1)
                for start, end, columns in self._stretches(page.text, section, room, overlap):
                    chunk = replace(placed, text=page.text[start:end], start=start, columns=columns)
                    name, ordinal = f"{document.id}:{len(chunks)}", len(chunks)
                    chunks.append(
                        replace(chunk, id=name, ordinal=ordinal, embed_text=chunk.passage)
                    )
        return chunks

    def _placed(self, chunk: Chunk, outline: dict[int, str], room: int) -> Chunk:
        """Give the chunk as many of its nearest headings as there is room for."""
        chunk = replace(chunk, title=self._clipped(chunk.title, room // 2))
        chunk = replace(chunk, headings=tuple(outline.values()))
        while chunk.headings and self.count_tokens(chunk.place) > room:
            chunk = replace(chunk, headings=chunk.headings[1:])
        return chunk

    def _clipped(self, text: str, room: int) -> str:
        while text and self.count_tokens(text) > room:
            text = text[: len(text) * 3 // 4]
        return text

    def _stretches(
        self, text: str, section: Sequence[Segment], room: int, overlap: int
    ) -> Iterator[tuple[int, int, str]]:
        """The start, end and table header of each chunk of one section."""
        gathered: list[_Piece] = []
        for unit in _units(text, section):
            header = next((text[s.start : s.end] for s in unit if s.kind is Kind.COLUMNS), "")
            header = self._clipped(header.partition("\n")[0], room // 2)
            spare = room - self.count_tokens(header)
            pieces = [p for s in unit for p in self._pieces(text, s.kind, s.start, s.end, spare)]
            if gathered and _tokens(gathered) + _tokens(pieces) > room * _GATHERED_SHARE:
                yield gathered[0].start, gathered[-1].end, ""
                gathered = []
            if _tokens(pieces) <= room:
                gathered += pieces
                continue
            for run in _even_runs(pieces, spare, overlap):
                inside_table = run[0].kind is Kind.ROW
                yield run[0].start, run[-1].end, header if inside_table else ""
        if gathered:
            yield gathered[0].start, gathered[-1].end, ""

    def _pieces(self, text: str, kind: Kind, start: int, end: int, room: int) -> Iterator[_Piece]:
        """A segment as it is or, if it is too long for a chunk, halved at a line end or a space."""
        # A tokenizer may count an endless word as one unknown token.
        tokens = self.count_tokens(text[start:end]) if end - start <= 32 * room else room + 1
        if tokens <= room or end - start < 2:
            yield _Piece(kind, start, end, tokens)
            return
        middle, quarter = (start + end) // 2, (end - start) // 4
        cuts = (text.rfind(gap, middle - quarter + 1, middle + 1) for gap in ("\n", " "))
        cut = next((at for at in cuts if at > start), middle)
        yield from self._pieces(text, kind, start, start + len(text[start:cut].rstrip()), room)
        yield from self._pieces(text, kind, end - len(text[cut:end].lstrip()), end, room)


def _title(pages: Sequence[Page], segments: Sequence[Sequence[Segment]]) -> str:
    """A top-level heading at the very start of the document."""
    for page, of_page in zip(pages[:1], segments, strict=False):
        for one in of_page[:1]:
            level, words = heading_of(page.text[one.start : one.end])
            if one.kind is Kind.HEADING and level == 1:
                return words[:_HEADING_CHARS]
    return ""


def _sections(segments: Sequence[Segment]) -> Iterator[Sequence[Segment]]:
    """Each run of headings, with all that follows it up to the next."""
    start = 0
    for at in range(1, len(segments) + 1):
        if at == len(segments) or (segments[at].kind is Kind.HEADING is not segments[at - 1].kind):
            yield segments[start:at]
            start = at


def _follow_headings(outline: dict[int, str], text: str, section: Sequence[Segment]) -> None:
    for one in section:
        if one.kind is Kind.HEADING:
            level, words = heading_of(text[one.start : one.end])
            for deeper in [known for known in outline if known >= level]:
                del outline[deeper]
            outline[level] = words[:_HEADING_CHARS]


def _units(text: str, section: Sequence[Segment]) -> Iterator[list[Segment]]:
    """What should stay in one chunk: a block, with the heading or lead-in that introduces it."""
    unit: list[Segment] = []
    for _, members in groupby(section, lambda one: one.block):
        block = list(members)
        if unit and not (
            unit[-1].kind is Kind.HEADING
            or (text[unit[-1].end - 1] in ":：" and all(s.kind is not Kind.COLUMNS for s in unit))
            or (unit[-1].kind in (Kind.SENTENCE, Kind.ITEM) and block[0].kind is Kind.CODE)
        ):
            yield unit
            unit = []
        unit += block
    yield unit


def _even_runs(pieces: Sequence[_Piece], room: int, overlap: int) -> Iterator[list[_Piece]]:
    """Split into runs of about equal size. A run of prose repeats the sentence before it."""
    goal = _tokens(pieces) / math.ceil(_tokens(pieces) / room)
    run: list[_Piece] = []
    tokens = 0
    for piece in pieces:
        if run and (tokens + piece.tokens > room or tokens + piece.tokens / 2 > goal + overlap):
            yield run
            last = run[-1]
            repeats = last.kind is piece.kind is Kind.SENTENCE and len(run) > 1
            run = [last] if repeats and last.tokens <= min(overlap, room - piece.tokens) else []
            tokens = _tokens(run)
        run.append(piece)
        tokens += piece.tokens
    yield run


def _tokens(pieces: Sequence[_Piece]) -> int:
    return sum(piece.tokens for piece in pieces)
