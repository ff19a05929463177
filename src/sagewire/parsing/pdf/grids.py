"""Tables whose cells have drawn borders."""

from bisect import bisect, insort
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sagewire.parsing.pdf.lines import line_of, rows_of, spans_of
from sagewire.parsing.pdf.model import (
    Box,
    Cell,
    Field,
    Line,
    Placed,
    Sheet,
    Style,
    Table,
    Word,
    bounds,
)
from sagewire.parsing.pdf.tables import is_figure, table_of

_SLACK = 3.0
_MOST_RULES = 2_000


class _Rule(NamedTuple):
    """A border at `at` on one axis, which runs from `start` to `end` on the other."""

    at: float
    start: float
    end: float


def ruled_tables(sheet: Sheet) -> tuple[list[Table], list[Word], list[Field]]:
    """The page's bordered tables, and the words and fields outside them."""
    wide = [r for r in sheet.rules if r.right - r.left > r.bottom - r.top]
    tall = [r for r in sheet.rules if r.right - r.left <= r.bottom - r.top]
    across = _merged(_Rule((r.top + r.bottom) / 2, r.left, r.right) for r in wide)
    down = _merged(_Rule((r.left + r.right) / 2, r.top, r.bottom) for r in tall)
    tables, words, fields = [], sheet.words, sheet.fields
    for grid in _grids(across, down):
        inside = [word for word in words if grid.holds(word)]
        filled = [field for field in fields if grid.holds(field.box)]
        if inside and (table := grid.table(inside, filled)):
            tables.append(table)
            words = [word for word in words if not grid.holds(word)]
            fields = [field for field in fields if not grid.holds(field.box)]
    return tables, words, fields


def _merged(rules: Iterable[_Rule]) -> list[_Rule]:
    """Join the pieces in which a border is drawn."""
    tracks: list[list[_Rule]] = []
    for rule in sorted(rules):
        if not tracks or rule.at - tracks[-1][0].at > _SLACK:
            tracks.append([])
        tracks[-1].append(rule)
    merged: list[_Rule] = []
    for track in tracks:
        at = track[0].at
        for _, start, end in sorted(track, key=lambda rule: rule.start):
            if merged and merged[-1].at == at and start <= merged[-1].end + _SLACK:
                merged[-1] = _Rule(at, merged[-1].start, max(end, merged[-1].end))
            else:
                merged.append(_Rule(at, start, end))
    return merged


def _grids(across: list[_Rule], down: list[_Rule]) -> Iterator["_Grid"]:
    """Each set of rules that touch one another."""
    if not (0 < len(across) <= _MOST_RULES and 0 < len(down) <= _MOST_RULES):
        return
    y, left, right = np.array(across).T[:, :, None]
    x, top, bottom = np.array(down).T[:, None, :]
    touch = (
        (left - _SLACK <= x) & (x <= right + _SLACK) & (top - _SLACK <= y) & (y <= bottom + _SLACK)
    )
    waiting = touch.any(1)
    while waiting.any():
        rows = np.arange(len(across)) == waiting.argmax()
        while (grown := touch[:, touch[rows].any(0)].any(1)).sum() > rows.sum():
            rows = grown
        waiting &= ~rows
        columns = np.flatnonzero(touch[rows].any(0))
        grid = _Grid([across[i] for i in np.flatnonzero(rows)], [down[i] for i in columns])
        if len(grid.xs) > 2 and len(grid.ys) > 2:
            yield grid


def _edges(borders: Sequence[_Rule], crossing: Sequence[_Rule]) -> list[float]:
    """Where the borders stand, and the table's sides if those are left open."""
    edges = sorted({rule.at for rule in borders})
    start, end = min(rule.start for rule in crossing), max(rule.end for rule in crossing)
    return (
        [start] * (start < edges[0] - 3 * _SLACK) + edges + [end] * (end > edges[-1] + 3 * _SLACK)
    )


def _drawn(rules: Sequence[_Rule], edges: Sequence[float]) -> set[tuple[float, int]]:
    """Each border's position, with the number of each row or column that it runs past."""
    middles = [(start + end) / 2 for start, end in pairwise(edges)]
    return {
        (rule.at, index)
        for rule in rules
        for index in range(bisect(middles, rule.start), bisect(middles, rule.end))
    }


class _Grid:
    def __init__(self, across: list[_Rule], down: list[_Rule]) -> None:
        self.across, self.down = across, down
        self.xs, self.ys = _edges(down, across), _edges(across, down)
        # Under a heading that spans several columns, their borders may begin with no rule above.
        for y, count in Counter(round(rule.start) for rule in down).items():
            if count > 1 and all(abs(y - edge) > 2 * _SLACK for edge in self.ys):
                insort(self.ys, y)
        self.box = Box(self.xs[0], self.ys[0], self.xs[-1], self.ys[-1])

    def holds(self, word: Placed) -> bool:
        left, top, right, bottom = self.box
        x, y = (word.left + word.right) / 2, (word.top + word.bottom) / 2
        return left < x < right and top < y < bottom

    def table(self, words: list[Word], fields: list[Field]) -> Table | None:
        """The words as a table, unless the rules turn out to be a chart, a frame or a form."""
        height, width = len(self.ys) - 1, len(self.xs) - 1
        if height * width > 20 * len(words):
            return None
        owners = self._owners()
        contents: dict[tuple[int, int], list[Word]] = defaultdict(list)
        for word in words:
            contents[owners[self._place(word)]].append(word)
        if any(owners[self._place(field.box)] in contents for field in fields):
            return None
        for field in fields:
            value = Word(field.value, *field.box, Style(words[0].style.size), words[0].order)
            contents[owners[self._place(value)]].append(value)
        lines = {owner: _lines(held) for owner, held in contents.items()}
        # Columns that only white space parts are found later, as in a table with no borders.
        parted = sum(any(len(line.spans) > 2 for line in held) for held in lines.values())
        framed = max(map(len, contents.values())) > max(150, len(words) / 3)
        if len(lines) < 4 or framed or parted > len(lines) / 4:
            return None
        cells = {owner: Cell.of(held) for owner, held in lines.items()}
        rows: list[list[Cell]] = []
        for row in range(height):
            keys = [owners[row, column] for column in range(width)]
            fresh = [lines.get(key, []) if key[0] == row else [] for key in keys]
            if any(fresh):
                whole = [cells.setdefault(key, Cell()) for key in keys]
                rows += _unstacked(fresh, whole)
        return table_of(rows, bounds(words), min(word.order for word in words))

    def _place(self, word: Placed) -> tuple[int, int]:
        x, y = (word.left + word.right) / 2, (word.top + word.bottom) / 2
        return bisect(self.ys, y) - 1, bisect(self.xs, x) - 1

    def _owners(self) -> dict[tuple[int, int], tuple[int, int]]:
        """For each place in the grid, the first place of the cell that covers it."""
        walls, floors = _drawn(self.down, self.ys), _drawn(self.across, self.xs)
        owners: dict[tuple[int, int], tuple[int, int]] = {}
        above: set[range] = set()
        for row, y in enumerate(self.ys[:-1]):
            cuts = [i for i, x in enumerate(self.xs[:-1]) if i == 0 or (x, row) in walls]
            cells = {range(*ends) for ends in pairwise([*cuts, len(self.xs) - 1])}
            for cell in cells:
                merged = cell in above and not any((y, column) in floors for column in cell)
                owner = owners[row - 1, cell[0]] if merged else (row, cell[0])
                owners.update(((row, column), owner) for column in cell)
            above = cells
        return owners


def _lines(words: list[Word]) -> list[Line]:
    return [line_of(row) for row in rows_of(spans_of(words))]


def _is_list(lines: Sequence[Line]) -> bool:
    """Whether the lines are entries of their own: ragged, and not all broken for want of room."""
    edge = max((line.right for line in lines), default=0)
    roomy = sum(edge - line.right > line.style.size for line in lines)
    early = sum(a.right + b.spans[0].words[0].right - b.left < edge for a, b in pairwise(lines))
    return len(lines) > 3 and early > 0 and roomy > len(lines) / 2


def _unstacked(lines: list[list[Line]], whole: list[Cell]) -> list[list[Cell]]:
    """Part rows that share a pair of borders, as a stack of figures or of short labels shows."""
    stacks = [held for held in lines if len(held) > 1]
    figures = [held for held in stacks if all(is_figure(line.text) for line in held)]
    bands = lines[0] if _is_list(lines[0]) else max(figures, key=len, default=[])
    if len({id(held) for held in stacks}) < 2 or not bands:
        return [whole]
    cuts = [above.bottom + min(0, below.top - above.bottom) / 2 for above, below in pairwise(bands)]
    rows = [list(whole) for _ in bands]
    for column, held in enumerate(lines):
        for index, row in enumerate(rows if held else []):
            row[column] = Cell.of(
                [x for x in held if bisect(cuts, (x.top + x.bottom) / 2) == index]
            )
    return rows
