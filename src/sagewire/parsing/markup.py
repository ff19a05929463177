"""Writing a document's headings, paragraphs, lists, tables and notes as the text of a page."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from sagewire.parsing.blocks import Block, Cell, Role
from sagewire.parsing.grid import arranged
from sagewire.parsing.reading import fenced, heading, one_line, prose, table

_MAX_INDENT = 9
_WRAPPED_CHARS = 30
_ITEM_MARK = re.compile(r"-|\d{1,3}[.)]")
_TYPED_BULLET = re.compile(r"[•●○◦▪■·\uf000-\uf0ff] ?(?=[^\s•●○◦▪■·])")
_HEADING_LIKE = re.compile(r"(?=.*[^\W\d]{2})[^:：]{2,90}(?<![.,;!。])")
_RAISED = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")


def raised(text: str) -> str:
    """A superscript. Run into the line, ten to the sixth would read as 106."""
    return text.translate(_RAISED) if re.fullmatch(r"\s*[-+−]?[\d,]*\s*", text) else text


def struck(text: str) -> str:
    """Without a sign, words that were struck out would be quoted as if they still held."""
    return f"(struck out: {text})" if text.strip() else text


class Outline:
    """The blocks of a page, or of a cell or a note on it."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []

    def heading(self, level: int, text: str) -> None:
        if text := one_line(text):
            self.blocks.append(Block(Role.HEADING, text, min(max(level, 1), 6)))

    def paragraph(self, text: str, *, depth: int = 0, label: str = "", bold: bool = False) -> None:
        """Add text that stands in `depth` lists. With a `label`, "-" or a number, it is an item."""
        for line in _lines(text):
            if not label and (bullet := _TYPED_BULLET.match(line)):
                self.blocks.append(Block(Role.PARAGRAPH, line[bullet.end() :], depth or 1, "-"))
            else:
                self.blocks.append(Block(Role.PARAGRAPH, line, depth, label, bold))
            label = ""

    def code(self, text: str, language: str = "") -> None:
        if text.strip():
            self.blocks.append(Block(Role.CODE, text, label=language))

    def code_line(self, text: str) -> None:
        """Add a line to the code just above: a word processor makes each one a paragraph."""
        if self.blocks and self.blocks[-1].role is Role.CODE:
            text = f"{self.blocks.pop().text}\n{text}"
        self.code(text)

    def table(self, rows: Sequence[Sequence[Cell]], *, layout: bool = False) -> None:
        self.blocks += arranged(rows, layout=layout)

    def note(self, name: str, body: "Outline") -> None:
        """Add a footnote or the like. It is written after the list or table that it is in."""
        if text := body.line():
            self.blocks.append(Block(Role.NOTE, f"{name}: {text}"))

    def entitle(self, title: str) -> None:
        """Open with `title`, or with the top heading if that is a part of it."""
        first = next((block for block in self.blocks if block.role is Role.HEADING), None)
        if first and first.depth == 1 and _folded(first.text) in _folded(title):
            self.blocks.remove(first)
            title = first.text
        if title.strip():
            self.blocks.insert(0, Block(Role.HEADING, one_line(title), 1))

    def infer_headings(self) -> None:
        """Where the author marked at most a title, take short bold lines for the headings."""
        if sum(block.role is Role.HEADING for block in self.blocks) > 1:
            return
        level = 0
        for index, (block, following) in enumerate(pairwise(self.blocks)):
            is_line = block.bold and not block.depth and _HEADING_LIKE.fullmatch(block.text)
            if is_line and not block.text[0].islower() and following.role is not Role.HEADING:
                # Of lines that are stacked, each narrows the one above it.
                level = min(max(level + 1, 2 if block.text.isupper() else 3), 6)
                self.blocks[index] = replace(block, role=Role.HEADING, depth=level)
            else:
                level = 0

    def line(self) -> str:
        return one_line(" ".join(block.text for block in self.blocks))

    def text(self) -> str:
        pieces, in_list = [], False
        for block in _notes_after_lists(self.blocks):
            is_item = block.role is Role.PARAGRAPH and bool(block.label)
            pieces += ["\n" if is_item and in_list else "\n\n", _written(block)]
            in_list = is_item
        return "".join(pieces[1:])


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", one_line(text)).casefold()


def _lines(text: str) -> list[str]:
    """The lines of a paragraph, less the breaks that only wrap a sentence."""
    lines: list[list[str]] = []
    last = ""
    for line in map(one_line, text.split("\n")):
        runs_on = len(last) >= _WRAPPED_CHARS and (last[-1].isalpha() or last[-1] == ",")
        if runs_on and line[:1].islower():
            lines[-1].append(line)
        elif line:
            lines.append([line])
        last = line
    return [" ".join(parts) for parts in lines]


def _notes_after_lists(blocks: Sequence[Block]) -> Iterator[Block]:
    notes: list[Block] = []
    for block in blocks:
        if block.role is Role.NOTE:
            notes.append(block)
            continue
        if not (block.role is Role.PARAGRAPH and block.depth):
            yield from notes
            notes = []
        yield block
    yield from notes


def _written(block: Block) -> str:
    if block.role is Role.HEADING:
        return heading(block.depth, block.text)
    if block.role is Role.CODE:
        return fenced(block.text, block.label)
    if block.role is Role.TABLE:
        return table(block.rows)
    indent = "  " * min(block.depth, _MAX_INDENT)
    if not block.label:
        return indent + prose(block.text)
    mark = block.label if _ITEM_MARK.fullmatch(block.label) else f"- {block.label}"
    return f"{indent[2:]}{mark} {block.text}"
