"""Reading a table as a person does: which rows name the columns, and what is only layout."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from sagewire.parsing.blocks import Block, Cell, Role
from sagewire.parsing.reading import one_line

_MAX_SPAN = 1000
_MAX_HEADER_ROWS = 5
_LABEL_CHARS = 80
_REPEATED_CHARS = 300
_LAYOUT_CHARS = 1000
_PLACES_PER_CELL = 200
_PREFIX = re.compile(r"\(?(?:[A-Z]{0,2}\$|[€£¥₹])\(?|\(")
_SUFFIX = re.compile(r"\)%?|%\)?")
_AMOUNT = re.compile(r"(?!(?:19|20)\d\d$)[-−+($€£¥₹ ]*\d[\d., ]*[%)$€ ]*")
_QUANTITY = re.compile(r"(?!(?:19|20)\d\d\b)[$€£¥₹]?\d")
_BULLET = re.compile(r"[•●○◦▪■·\uf000-\uf0ff]")


@dataclass(frozen=True, slots=True)
class _Placed:
    """A cell with text, over the columns from `start` up to `end`, and rows up to `bottom`."""

    cell: Cell
    text: str
    start: int
    end: int
    top: int
    bottom: int

    @property
    def stands_out(self) -> bool:
        return self.cell.header or all(block.bold for block in self.cell.blocks)


_Row = list[_Placed]


def arranged(cells: Sequence[Sequence[Cell]], *, layout: bool = False) -> list[Block]:
    """A table with one header row and no merged cells, or else the prose that `cells` lay out."""
    rows = _join_signs([row for row in _place(cells) if row])
    columns = _columns(rows)
    titles = list(takewhile(lambda row: _is_title(row, columns), rows))
    body = rows[len(titles) :]
    if layout or _is_layout(body, columns):
        return [block for row in rows for block in _as_prose(row)]
    blocks = [replace(block, bold=False) for row in titles for block in _as_prose(row)]
    height = _header_height(body, columns)
    if not height and len(columns) == 2:
        blocks += [Block(Role.PARAGRAPH, _as_pair(row)) for row in body]
    else:
        lines = [_names(body[:height], columns), *_lines(body[height:], columns)]
        text = "; ".join(" ".join(one.text for one in row) for row in body)
        blocks.append(Block(Role.TABLE, text, rows=lines))
    inside = (block for row in body for one in row for block in one.cell.blocks)
    return blocks + [block for block in inside if block.role is Role.NOTE]


def _place(cells: Sequence[Sequence[Cell]]) -> Iterator[_Row]:
    covered: dict[int, tuple[int, int]] = {}
    for top, given in enumerate(cells):
        row, start = [], 0
        for cell in given:
            while start in covered and covered[start][0] > top:
                start = covered[start][1]
            end = start + min(max(cell.across, 1), _MAX_SPAN)
            if cell.down > 1:
                covered[start] = (top + cell.down, end)
            if text := _text(cell):
                row.append(_Placed(cell, text, start, end, top, top + cell.down))
            start = end
        yield row


def _text(cell: Cell) -> str:
    text: list[str] = []
    for block in cell.blocks:
        if block.role is not Role.NOTE:
            is_item = block.role is Role.PARAGRAPH and block.label
            if text:
                text.append("; " if is_item and text[-1][-1:].isalnum() else " ")
            text.append(f"{block.label} {block.text}" if is_item and is_item != "-" else block.text)
    return one_line("".join(text))


def _join_signs(rows: list[_Row]) -> list[_Row]:
    """Accounts give `$`, `)` and `%` unnamed columns of their own, to line the digits up."""
    named = {
        one.start
        for row in rows
        for one in row
        if one.end == one.start + 1
        and not (_PREFIX.fullmatch(one.text) or _SUFFIX.fullmatch(one.text))
    }
    joined = []
    for first, *rest in rows:
        row = [first]
        for one in rest:
            last = row[-1]
            opens = last.start not in named and _PREFIX.fullmatch(last.text)
            closes = one.start not in named and _SUFFIX.fullmatch(one.text)
            if (opens and not _PREFIX.fullmatch(one.text)) or (closes and last.text[-1].isdigit()):
                text = last.text + one.text
                cell = replace(one.cell, blocks=[Block(Role.PARAGRAPH, text)])
                row[-1] = replace(last, cell=cell, text=text, end=one.end if opens else last.end)
            else:
                row.append(one)
        joined.append(row)
    return joined


def _columns(rows: Sequence[_Row]) -> list[int]:
    """The fewest columns that give every cell a place, which leaves the spacers out."""
    columns: list[int] = []
    for end, start in sorted({(one.end, one.start) for row in rows for one in row}):
        if not columns or columns[-1] < start:
            columns.append(end - 1)
    return columns


def _under(one: _Placed, columns: Sequence[int]) -> range:
    return range(bisect_left(columns, one.start), bisect_left(columns, one.end))


def _is_title(row: _Row, columns: Sequence[int]) -> bool:
    return len(row) == 1 and len(_under(row[0], columns)) == len(columns) > 1


def _is_layout(rows: Sequence[_Row], columns: Sequence[int]) -> bool:
    if len(rows) < 2 or len(rows) * len(columns) > _PLACES_PER_CELL * sum(map(len, rows)):
        return True
    if all(one.cell.header for one in rows[0]):
        return False
    if all(len(row) == 1 for row in rows) or all(_BULLET.fullmatch(row[0].text) for row in rows):
        return True
    if len(rows[0]) > 1 and all(one.stands_out and _is_label(one) for one in rows[0]):
        return False
    roles = {block.role for row in rows for one in row for block in one.cell.blocks}
    if len(rows[0]) == len(columns) and all(map(_is_label, rows[0])):
        return Role.HEADING in roles and len(rows) < 4
    longest = max(len(one.text) for row in rows for one in row)
    return Role.HEADING in roles or Role.TABLE in roles or longest > _LAYOUT_CHARS


def _is_label(one: _Placed) -> bool:
    return len(one.text) <= _LABEL_CHARS and not _AMOUNT.fullmatch(one.text)


def _header_height(rows: Sequence[_Row], columns: Sequence[int]) -> int:
    marked = takewhile(
        lambda row: all(one.cell.header for one in row) and not _is_title(row, columns), rows
    )
    height = len(list(marked))
    if not 0 < height < len(rows):
        if not _names_columns(rows, columns):
            return 0
        height = 1
    while height < min(len(rows) - 1, _MAX_HEADER_ROWS):
        if not _continues_header(rows[:height], rows[height], columns):
            break
        height += 1
    return height


def _names_columns(rows: Sequence[_Row], columns: Sequence[int]) -> bool:
    """Whether a first row that the file does not mark is a header, rather than data."""
    first, *others = rows[0]
    if _under(first, columns).start > 0:
        return True
    if others and all(one.stands_out for one in rows[0]):
        return not all(one.stands_out for one in rows[1]) or all(map(_is_label, rows[0]))
    if len(columns) == 2:
        keyed = all(row[0].stands_out for row in rows) or first.text.endswith((":", "："))
        named = bool(others) and not _QUANTITY.match(others[0].text)
        return named and not keyed and all(map(_is_label, rows[0]))
    return not others or not all(_AMOUNT.fullmatch(one.text) for one in others)


def _continues_header(header: Sequence[_Row], row: _Row, columns: Sequence[int]) -> bool:
    above, stands_out = header[-1], all(one.stands_out for one in row)
    if any(_AMOUNT.fullmatch(one.text) for one in row):
        return False
    if not stands_out and (any(x.cell.header for x in row) or not all(map(_is_label, row))):
        return False
    open_above, open_here = (_under(one[0], columns).start > 0 for one in (above, row))
    if open_above and (open_here or (stands_out and len(row) > len(above))):
        return True
    starts = [one.start for one in row]
    divides = any(bisect_left(starts, x.end) - bisect_left(starts, x.start) > 1 for x in above)
    return divides and (stands_out or open_here or (open_above and len(header) == 1))


def _names(header: Sequence[_Row], columns: Sequence[int]) -> list[str]:
    names: list[dict[str, None]] = [{} for _ in columns]
    for row in header:
        for one in row:
            for index in _under(one, columns):
                names[index][one.text] = None
    return [" ".join(parts) for parts in names]


def _lines(rows: Sequence[_Row], columns: Sequence[int]) -> Iterator[list[str]]:
    """Each row is quoted alone, so a cell is repeated in the rows that it covers."""
    tall: _Row = []
    for row in rows:
        tall = [one for one in tall if one.bottom > row[0].top]
        line = [""] * len(columns)
        for one in tall + row:
            line[bisect_left(columns, one.start)] = one.text
        tall += [one for one in row if one.cell.down > 1 and len(one.text) <= _REPEATED_CHARS]
        yield line


def _as_pair(row: _Row) -> str:
    return f"{row[0].text.rstrip(':： ')}: {row[1].text}" if len(row) > 1 else row[0].text


def _as_prose(row: _Row) -> list[Block]:
    blocks = [block for one in row for block in one.cell.blocks]
    if len(row) > 1 and _BULLET.fullmatch(row[0].text) and blocks[1].role is Role.PARAGRAPH:
        return [replace(blocks[1], depth=1, label="-"), *blocks[2:]]
    simple = all(block.role is Role.PARAGRAPH and not block.label for block in blocks)
    if simple and len(blocks) == len(row) and all(len(x.text) <= _LABEL_CHARS for x in row[:-1]):
        text = " ".join(one.text for one in row)
        return [Block(Role.PARAGRAPH, text, bold=all(one.stands_out for one in row))]
    return blocks
