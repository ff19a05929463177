"""What all tables need: finding the header, merging its rows, and carrying it to the next page."""

import re
from collections.abc import Sequence
from itertools import groupby

from sagewire.parsing.pdf.model import Box, Cell, Table, bounds

_FIGURE = re.compile(r"[^\w]{0,3}\d[\d\s.,:/%)$€£¥*–-]*")
_YEAR = re.compile(r"(?:19|20)\d\d(?:[-–/]\d\d(?:\d\d)?)?")
_DEEPEST_HEADER = 3


def is_figure(text: str) -> bool:
    return bool(_FIGURE.fullmatch(text))


def has_figures(row: Sequence[Cell]) -> bool:
    """Years do not count, because they often name columns."""
    return any(is_figure(cell.text) and not _YEAR.fullmatch(cell.text) for cell in row)


def table_of(rows: list[list[Cell]], box: Box, order: int, depth: int = 1) -> Table | None:
    """Make a table whose header, if it has one, is at least `depth` rows deep."""
    titles = []
    while rows and len(_distinct(rows[0])) == 1 and rows[0][0] is rows[0][-1]:
        titles.append(rows.pop(0)[0])
    rows = _without_idle_columns(rows)
    if not rows or len(rows[0]) < 2:
        return None
    marked = _bold(rows[0]) and not all(map(_bold, rows))
    # Two plain columns of words are more often labels and their values than a list with a header.
    pairs = len(rows[0]) == 2 and not all(is_figure(row[1].text) for row in rows[1:3])
    if len(rows) == 1 or (not marked and (has_figures(rows[0]) or pairs)):
        depth = 0
    while 0 < depth < min(_DEEPEST_HEADER, len(rows) - 1) and _divides(
        *rows[depth - 1 : depth + 1]
    ):
        depth += 1
    for row in rows[depth:]:
        if row[0] is row[-1]:
            row[1:] = [Cell()] * (len(row) - 1)
    return Table(rows, depth, marked, box, order, titles)


def _distinct(row: Sequence[Cell]) -> list[Cell]:
    return [cell for cell in dict.fromkeys(row) if cell.text]


def _bold(row: Sequence[Cell]) -> bool:
    return all(cell.bold for cell in _distinct(row))


def _without_idle_columns(rows: list[list[Cell]]) -> list[list[Cell]]:
    """Drop the columns that hold nothing of their own, such as the gap in a double border."""
    kept: list[tuple[Cell, ...]] = []
    for column in zip(*rows, strict=True):
        before = kept[-1] if kept else [None] * len(column)
        if any(cell.text and cell is not other for cell, other in zip(column, before, strict=True)):
            kept.append(column)
    return [list(row) for row in zip(*kept, strict=True)]


def _divides(above: Sequence[Cell], below: Sequence[Cell]) -> bool:
    """Whether `below` names the parts of a cell that spans several columns in `above`."""
    return not has_figures(below) and any(
        above[i] is above[i + 1] and above[i].text and below[i] is not below[i + 1]
        for i in range(len(above) - 1)
    )


def header_of(table: Table) -> list[Cell]:
    """One name for each column, which is empty if the table has no header."""
    header = []
    for index in range(len(table.rows[0])):
        parts = [row[index] for row in table.rows[: table.depth] if row[index].text]
        name = "\n".join(text for text, _ in groupby(_texts(parts)))
        boxes = [part.box for part in parts if part.box]
        header.append(Cell(name, box=bounds(boxes) if boxes else None))
    return header


def carry_header(earlier: Table, table: Table) -> None:
    """Give the table that opens a page the header of the one that it continues."""
    names = _texts(header_of(earlier))
    own = table.titles or _texts(header_of(table)) == names or (table.marked and table.depth)
    if earlier.depth and len(names) == len(table.rows[0]) and not own:
        if _texts(table.rows[0]) != names:
            table.rows.insert(0, list(map(Cell, names)))
        table.depth = 1


def _texts(cells: Sequence[Cell]) -> list[str]:
    return [cell.text for cell in cells]
