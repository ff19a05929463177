"""The smallest quotable pieces of a page: headings, sentences, list items, rows and code.

Parsers show structure in a page's text with a few of Markdown's block marks, and no inline ones:

    ## A heading                 - a list item            | Name | Price |
                                 1. a numbered one        |---|---|
    Blank lines end paragraphs.    - a nested one         | Tea | 3 |

and code between ``` fences. Plain text needs none of them.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from sagewire.core.sentences import sentence_spans


class Kind(Enum):
    HEADING = auto()
    SENTENCE = auto()
    ITEM = auto()
    COLUMNS = auto()
    ROW = auto()
    CODE = auto()


@dataclass(frozen=True, slots=True)
class Segment:
    """`text[start:end]`. The segments of one paragraph, list or table share a `block`."""

    kind: Kind
    start: int
    end: int
    block: int


_BULLET = r"[ \t]*(?:[-*+•◦▪]|\d{1,3}[.)])[ \t]+(?=\S)"
_FENCE = r"[ \t]*(?:```|~~~)"
_HEADING = r"\#{1,6}[ \t]+(?=\S)"
_ROW = r"\|[^\n]*\|[ \t]*$"
_MORE_LINES = rf"(?:\n(?!{_BULLET}|{_FENCE}|{_HEADING}|{_ROW})[^\S\n]*\S[^\n]*)*"
_PIECE = re.compile(
    rf"""^(?:
        (?P<CODE>[ \t]*(?P<fence>`{{3,}}+(?![^\n]*`)|~{{3,}}+)
            (?s:.*?)(?:\n[ \t]*(?P=fence)[`~]*[ \t]*$|\Z))
      | (?P<HEADING>{_HEADING}[^\n]*|\w[^\n]{{0,100}}\n(?:={{3,}}|-{{3,}})[ \t]*$)
      | (?P<COLUMNS>{_ROW}\n\|[ :|]*+-[-:| ]*$)
      | (?P<ROW>{_ROW})
      | (?P<ITEM>(?P<bullet>{_BULLET})[^\n]*{_MORE_LINES})
      | (?P<SENTENCE>[^\S\n]*\S[^\n]*{_MORE_LINES})
    )""",
    re.MULTILINE | re.VERBOSE,
)
_LABEL = re.compile(r"[^\W\d][^\d.!:;,。\n]{2,50}")
_TERM = re.compile(r"`+\n(?:--?\w[^\n]{0,40}|[A-Z][A-Z\d]*_[A-Z\d_]+)\n`+")
_CELL_BORDER = re.compile(r"(?<!\\)\|")


def segment(text: str) -> list[Segment]:
    """Cut `text` into segments that, between them, hold all of it but white space."""
    return list(_segments(text))


def _segments(text: str) -> Iterator[Segment]:
    block, previous, previous_end = 0, Kind.HEADING, 0
    for piece in _PIECE.finditer(text):
        kind = Kind[str(piece.lastgroup)]
        in_table = previous in (Kind.COLUMNS, Kind.ROW) and piece.start() == previous_end + 1
        in_list = previous is Kind.ITEM and (kind is Kind.ITEM or piece[0][0] in " \t")
        if not (in_list or (in_table and kind is Kind.ROW)):
            block += 1
        if kind in (Kind.SENTENCE, Kind.ITEM):
            spans = list(sentence_spans(text, max(piece.start(), piece.end("bullet")), piece.end()))
        else:
            spans = [(piece.start(), piece.start() + len(piece[0].rstrip()))]
        if kind is Kind.ITEM and spans:
            spans[0] = (piece.end() - len(piece[0].lstrip()), spans[0][1])
        for start, end in spans:
            yield Segment(
                Kind.ITEM if in_list and kind is Kind.SENTENCE else kind, start, end, block
            )
        previous, previous_end = Kind.ITEM if in_list else kind, piece.end()


def leads_in(text: str, segments: Sequence[Segment], at: int) -> bool:
    """Whether a segment only introduces what follows it.

    A heading does; so does a list's lead-in, a question in an FAQ, and a few words on a line of
    their own, which is how plain text writes a heading. So does an option or a constant that
    stands above its description.
    """
    if at + 1 == len(segments):
        return False
    one, following = segments[at : at + 2]
    own = text[one.start : one.end]
    if one.kind is Kind.HEADING:
        return True
    if own.endswith((":", "：", "?", "？")):
        return one.block != following.block or own.startswith("Q:") or following.kind is Kind.CODE
    if one.kind is Kind.CODE:
        return following.kind is Kind.SENTENCE and is_term(text, one)
    opens_block = at == 0 or segments[at - 1].block != one.block
    is_line = one.kind is Kind.SENTENCE and opens_block and "\n" in text[one.end : following.start]
    is_body = following.kind is not Kind.SENTENCE or text[following.end - 1] in ".:"
    return is_line and is_body and bool(_LABEL.fullmatch(own)) and len(own.split()) <= 5


def is_term(text: str, one: Segment) -> bool:
    """Whether a segment is a block of code that holds only an option or a constant."""
    return bool(_TERM.fullmatch(text, one.start, one.end))


def heading_of(text: str) -> tuple[int, str]:
    """The level and the words of a heading segment."""
    line, _, underline = text.partition("\n")
    if underline:
        return (1 if underline[0] == "=" else 2), line.strip()
    words = line.lstrip("#")
    return len(line) - len(words), words.strip()


def _cells(row: str) -> list[str]:
    """The cells of a row segment, or the names in a columns segment."""
    line = row.partition("\n")[0].strip().removeprefix("|").removesuffix("|")
    return [cell.strip().replace("\\|", "|") for cell in _CELL_BORDER.split(line)]


def named_cells(row: str, columns: str) -> list[tuple[str, str]]:
    """The filled cells of a row, each after its column's name."""
    names = iter(_cells(columns))
    pairs = [(next(names, ""), cell) for cell in _cells(row)]
    return [(name, cell) for name, cell in pairs if cell]
