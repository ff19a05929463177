"""Tables whose columns only white space parts."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median

from sagewire.parsing.pdf.lines import line_of
from sagewire.parsing.pdf.model import Box, Cell, Line, Span, Table, bounds, overlap
from sagewire.parsing.pdf.stops import parted_at_stops
from sagewire.parsing.pdf.tables import has_figures, table_of

_CURRENCIES = frozenset("$€£¥")
_LONGEST_NAME = 60
_LOWEST_NAME = 2


def with_tables(lines: Sequence[Line]) -> Iterator[list[Line] | Table]:
    """Cut lines that run down the page into tables and the stretches of text between them."""
    start = done = 0
    while start < len(lines):
        end = _table_end(lines, start)
        if found := _read(parted_at_stops(lines[start:end])):
            yield list(lines[done:start])
            yield from found
            done = end
        start = max(end, start + 1)
    yield list(lines[done:])


def _table_end(lines: Sequence[Line], start: int) -> int:
    """Past the last line that could be a row. A short line may be a label or a wrapped cell."""
    if len(lines[start].spans) < 2:
        return start
    end = start + 1
    for index in range(start + 1, len(lines)):
        line, above, row = lines[index], lines[index - 1], lines[end - 1]
        gap, size = line.top - above.bottom, line.style.size
        if not -size < gap < 3 * size:
            break
        if len(line.spans) > 1:
            if line.style.bold and not above.style.bold and end < index and gap > size:
                break
            end = index + 1
            continue
        under = [span for span in row.spans if overlap(span, line) > 0]
        if len(under) > 1 or index - end > 5 or line.style.size > 1.1 * row.style.size:
            break
        if gap < size / 2 and line.left > row.spans[0].right and end == index:
            if under:
                end = index + 1
        elif (
            gap > size
            and line.style.bold
            and index + 1 < len(lines)
            and lines[index + 1].style.bold
        ):
            break
    return end


def _read(lines: Sequence[Line]) -> list[list[Line] | Table]:
    rows = [line for line in lines if len(line.spans) > 1]
    if len(rows) < 2:
        return []
    columns = _columns(rows)
    if len(columns) < 2 or len(rows) + len(columns) < 5:
        return []
    placed = [_placed(line, columns) for line in lines]
    stacks = [[span for row in placed for span in row[i]] for i in range(len(columns))]
    if all(map(_is_prose, stacks)):
        # Each span goes to one column only, so that a heading across them is not read twice.
        homes = {id(span): index for index, stack in enumerate(stacks) for span in stack}
        return [
            [line_of([s]) for s in stack if homes[id(s)] == i] for i, stack in enumerate(stacks)
        ]
    spans = [span for line in rows for span in line.spans]
    crowded = sum(len(held) > 1 for row in placed for held in row)
    worded = sum(any(c.isalnum() for span in stack for c in span.text) for stack in stacks)
    # The parts of a formula or the labels of a diagram may line up by chance.
    symbols = len(rows) < 6 and median(len(span.text) for span in spans) < 2
    if crowded > len(spans) / 5 or worded < 2 or symbols:
        return []
    cells = _rows(lines, placed)
    first_figures = next((i for i, row in enumerate(cells) if has_figures(row)), 0)
    named = sum(all(cell.bold for cell in row if cell.text) for row in cells[:3])
    depth = 1
    while depth < min(first_figures, 3) and (
        (depth < named and any(cell.text for cell in cells[depth][1:]))
        or (not cells[depth - 1][0].text and any(cell.text for cell in cells[depth][1:]))
    ):
        depth += 1
    for row in cells[depth:]:
        row[1:] = [Cell() if cell is before else cell for before, cell in pairwise(row)]
    table = table_of(cells, bounds(lines), lines[0].order, depth)
    return [table] if table else []


def _is_prose(stack: Sequence[Span]) -> bool:
    """Running text fills its column, and most of its lines begin in mid-sentence."""
    runs_on = sum(span.text[0].islower() for span in stack)
    return runs_on > len(stack) / 2 and median(len(span.words) for span in stack) >= 4


def _columns(rows: Sequence[Line]) -> list[Box]:
    """Start from the fullest rows, and widen a column by each span that touches no other."""
    columns: list[Box] = []
    for row in sorted(rows, key=lambda row: -len(row.spans)):
        for span in row.spans:
            if span.text in _CURRENCIES:
                continue
            touched = [
                i
                for i, box in enumerate(columns)
                if box.left < span.right and span.left < box.right
            ]
            if not touched:
                columns.append(bounds([span]))
            elif len(touched) == 1:
                columns[touched[0]] = bounds([columns[touched[0]], span])
    columns.sort()
    # A name need not touch the figures under it, and may itself stand under a note or two.
    for index in reversed(range(len(columns) - 1)):
        pair = columns[index : index + 2]
        users = [
            {i for i, row in enumerate(rows) if any(overlap(s, box) > 0 for s in row.spans)}
            for box in pair
        ]
        name, body = sorted(users, key=lambda used: max(used, default=0))
        if name and max(name) < min([*body, _LOWEST_NAME + 1]):
            columns[index : index + 2] = [bounds(pair)]
    return columns


def _placed(line: Line, columns: Sequence[Box]) -> list[list[Span]]:
    """The line's spans by column. One that stretches over several stands in each, if short."""
    row: list[list[Span]] = [[] for _ in columns]
    for span in line.spans:
        touched = [
            i for i, box in enumerate(columns) if box.left < span.right and span.left < box.right
        ]
        if span.text in _CURRENCIES:
            touched = [i for i, box in enumerate(columns) if box.right > span.right][:1]
        if touched[1:] and row[touched[0]]:
            del touched[0]
        if len(span.text) > _LONGEST_NAME:
            del touched[1:]
        for index in touched or [max(range(len(row)), key=lambda i: overlap(span, columns[i]))]:
            row[index].append(span)
    return row


def _rows(lines: Sequence[Line], placed: Sequence[list[list[Span]]]) -> list[list[Cell]]:
    """The cells of each row, with the lines of a wrapped cell put back together."""
    rows: list[list[list[Span]]] = []
    initials = [row[0][0].text[0] for row in placed if all(row)]
    capitalised = 2 * sum(map(str.islower, initials)) <= len(initials)
    for index, (line, row) in enumerate(zip(lines, placed, strict=True)):
        close = index > 0 and line.top - lines[index - 1].bottom < line.style.size / 2
        if close and _wraps(rows[-1], row, capitalised=capitalised):
            rows[-1] = [above + below for above, below in zip(rows[-1], row, strict=True)]
        else:
            rows.append(row)
    cells: dict[tuple[int, ...], Cell] = {}
    return [
        [cells.setdefault(tuple(map(id, held)), Cell.of(held)) if held else Cell() for held in row]
        for row in rows
    ]


def _wraps(above: list[list[Span]], row: list[list[Span]], *, capitalised: bool) -> bool:
    """A small first letter marks the rest of a label, unless that is how all the labels begin."""
    spans = [span for held in row for span in held]
    runs_on = capitalised and bool(row[0]) and row[0][0].text[0].islower()
    if not any(above[1:]):
        return runs_on
    under_text = all(upper for upper, held in zip(above, row, strict=True) if held)
    if has_figures([Cell(span.text) for span in spans]) or not under_text:
        return False
    fewer = sum(map(bool, row)) < sum(map(bool, above))
    return fewer and (not row[0] or runs_on)
