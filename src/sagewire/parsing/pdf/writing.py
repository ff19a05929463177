"""Writing paragraphs and tables as page text, with what only the whole document can tell."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby

from sagewire.parsing.pdf.highlights import Passage
from sagewire.parsing.pdf.model import BULLET, NUMBERING, UNSPACED, Block, Line, Paragraph, Table
from sagewire.parsing.pdf.paragraphs import CAPTION
from sagewire.parsing.pdf.tables import header_of
from sagewire.parsing.reading import LABELLED, fenced, heading, one_line, prose, table

_WORD = re.compile(r"[^\W\d]+(?:-[^\W\d]+)?")
_BROKEN_WORD = re.compile(r"\b([^\W\d]+)[-‐]\n(?=([^\W\d]+))")
_TIGHT_BREAK = re.compile(rf"(?<=\S[-‐–—/@])\n|(?<={UNSPACED.pattern})\n|\n(?={UNSPACED.pattern})")
_LETTERS = re.compile(rf"[^\W\d_]{{3}}|{UNSPACED.pattern}")
_CONJUNCTIONS = frozenset(["and", "or", "und", "oder"])
_PREFIXES = frozenset(["cross", "half", "non", "self", "well"])
_LONGEST_HEADING = 150


def body_size(blocks: Iterable[Block]) -> float:
    """The size in which most of the running text is set."""
    sizes: Counter[float] = Counter()
    for block in blocks:
        for line in block.lines if isinstance(block, Paragraph) else ():
            sizes[line.style.size] += len(line.text)
    return max(sizes, key=sizes.__getitem__, default=10.0)


class Writer:
    def __init__(self, pages: Sequence[Sequence[Block]], body: float) -> None:
        paragraphs = [b for blocks in pages for b in blocks if isinstance(b, Paragraph)]
        whole_words = (re.sub(r"(?<!\S)\S+-\n\S+", "", p.text) for p in paragraphs)
        self._vocabulary = set(_WORD.findall(" ".join(set(" ".join(whole_words).lower().split()))))
        fixed = [line.style.fixed for paragraph in paragraphs for line in paragraph.lines]
        self._typewritten = sum(fixed) > 0.6 * len(fixed)
        self._headings = {id(p): p for blocks in pages for p in _headings(blocks, body)}
        # Sizes that occur once, as on a cover, would use up the six levels.
        sizes = Counter(map(_size, self._headings.values()))
        self._sizes = [n for n in sizes if sizes[n] > 1 or n == max(sizes) or len(sizes) < 5]

    def page(self, blocks: Sequence[Block]) -> Iterator[Passage]:
        for is_code, run in groupby(blocks, self._is_code):
            if is_code:
                lines = [x for b in run if isinstance(b, Paragraph) for x in b.lines]
                yield _code(lines), [(line.text, line) for line in lines]
                continue
            for block in run:
                if isinstance(block, Table):
                    yield from self._table(block)
                else:
                    yield self._paragraph(block), _kept(block.lines)

    def _is_code(self, block: Block) -> bool:
        if self._typewritten or isinstance(block, Table) or id(block) in self._headings:
            return False
        return all(line.style.fixed for line in block.lines) and block.text[0] != "•"

    def _table(self, block: Table) -> Iterator[Passage]:
        for title in block.titles:
            text = self._unwrapped(title.text)
            yield prose(text), [(text, title.box)]
        rows = [header_of(block), *block.rows[block.depth :]]
        texts = [[self._unwrapped(cell.text) for cell in row] for row in rows]
        cells = zip(chain(*texts), chain(*rows), strict=True)
        yield table(texts), [(one_line(text).replace("|", "\\|"), x.box) for text, x in cells]

    def _paragraph(self, block: Paragraph) -> str:
        text = self._unwrapped(block.text)
        if id(block) in self._headings:
            return heading(min(6, 1 + sum(size > _size(block) for size in self._sizes)), text)
        bullet = BULLET.match(text)
        if bullet and bullet.end() < len(text):
            return f"- {text[bullet.end() :]}"
        return f"- {text}" if NUMBERING.match(text) and text[0] == "(" else prose(text)

    def _unwrapped(self, text: str) -> str:
        if "\n" not in text:
            return text
        if "-\n" in text or "‐\n" in text:
            text = _BROKEN_WORD.sub(self._mended, text)
        return _TIGHT_BREAK.sub("", text).replace("\n", " ")

    def _mended(self, match: re.Match[str]) -> str:
        """Keep a hyphen at a line's end if the document suggests that it belongs to the word."""
        start, end = match[1].lower(), match[2].lower()
        if start + end in self._vocabulary:
            return match[1]
        if end in _CONJUNCTIONS:
            return f"{match[1]}- "
        compound = (
            f"{start}-{end}" in self._vocabulary
            or start in _PREFIXES
            or (min(len(start), len(end)) > 3 and {start, end} <= self._vocabulary)
            or match[1].isupper()
            or not match[2].islower()
        )
        return f"{match[1]}-" if compound else match[1]


def _kept(lines: Sequence[Line]) -> list[tuple[str, Line]]:
    """Of each line of a paragraph, the part that is written as it stands."""
    texts = [line.text.rstrip("-‐") for line in lines]
    if bullet := BULLET.match(texts[0]):
        texts[0] = texts[0][bullet.end() :]
    return list(zip(texts, lines, strict=True))


def _code(lines: Sequence[Line]) -> str:
    margin = min(line.left for line in lines)
    indents = (round((line.left - margin) / (0.6 * line.style.size)) for line in lines)
    return fenced("\n".join(" " * min(n, 40) + x.text for n, x in zip(indents, lines, strict=True)))


def _size(paragraph: Paragraph) -> int:
    return round(paragraph.lines[0].style.size)


def _headings(blocks: Sequence[Block], body: float) -> Iterator[Paragraph]:
    """Short paragraphs whose type stands out, from the document's and from their own page's."""
    if sum(len(block.text) for block in blocks if isinstance(block, Paragraph)) > 500:
        body = max(body, body_size(blocks))
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        if not isinstance(block, Paragraph) or not _could_head(block):
            continue
        style = block.lines[0].style
        after = following.lines[0].style if isinstance(following, Paragraph) else None
        stressed = all(line.style.bold for line in block.lines) or (
            style.italic and len(block.text) < 60 and after is not None and not after.italic
        )
        if style.size >= 1.15 * body or (
            stressed and style.size >= 0.95 * body and following and not LABELLED.match(block.text)
        ):
            yield block


def _could_head(block: Paragraph) -> bool:
    text, first = block.text, block.lines[0]
    return (
        len(text) <= _LONGEST_HEADING
        and text[-1] not in ".,;。，"
        and bool(_LETTERS.search(text))
        and not (first.style.turns or first.spans[0].alone or len(first.spans) > 2)
        and not (text[0].islower() or BULLET.match(text) or CAPTION.match(text))
    )
