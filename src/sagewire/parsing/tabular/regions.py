"""Telling apart the tables on a sheet.

An empty row or column is often only spacing, so it divides nothing without further evidence.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from sagewire.parsing.tabular.headers import (
    SAMPLE,
    Kind,
    column_kind,
    has_amounts,
    is_header,
    is_year,
)
from sagewire.parsing.tabular.sheet import Row

# Tables side by side that each hold a stack of tables, and so on, to this depth.
_MAX_DEPTH = 3


def regions(rows: list[Row], depth: int = _MAX_DEPTH) -> Iterator[list[Row]]:
    """The rows of each table, with the titles above it and the notes below, in reading order."""
    for stack in _stacked(rows):
        sides = _side_by_side(stack) if depth else [stack]
        if len(sides) == 1:
            yield stack
        else:
            for side in sides:
                yield from regions(side, depth - 1)


def columns_of(rows: Sequence[Row]) -> list[int]:
    return sorted({column for row in rows for column in row.cells})


def _stacked(rows: list[Row]) -> Iterator[list[Row]]:
    start = last = 0
    table: list[Row] = []
    for at, row in enumerate(rows):
        if row.is_lone:
            continue
        if table and row.number > rows[last].number + 1:
            # Lines that touch the table above, and not the one below, are its notes.
            gaps = (n for n in range(last + 1, at + 1) if rows[n].number > rows[n - 1].number + 1)
            cut = next(gaps, last + 1)
            is_titled = (
                cut < at and rows[start].is_lone and rows[cut].number > rows[cut - 1].number + 1
            )
            has_sections = table[1:] and rows[at - 1].is_lone and _has_label(rows, start, table)
            if _begins_table(row, _run_after(rows, at), table, is_titled and not has_sections):
                yield rows[start:cut]
                start, table = cut, []
        if len(table) < SAMPLE:
            table.append(row)
        last = at
    if rows:
        yield rows[start:]


def _has_label(rows: list[Row], start: int, table: list[Row]) -> bool:
    """Whether a line of its own follows the table's header, as the name of a section does."""
    opening = rows[start : start + SAMPLE]
    return any(row.is_lone and table[0].number < row.number < table[1].number for row in opening)


def _run_after(rows: list[Row], at: int) -> list[Row]:
    """The next rows of several cells, as far as they follow each other without a break."""
    run: list[Row] = []
    for row in rows[at + 1 : at + SAMPLE]:
        if run and row.number > run[-1].number + 1:
            break
        if not row.is_lone:
            run.append(row)
    return run


def _begins_table(row: Row, below: list[Row], above: list[Row], is_titled: bool) -> bool:
    if row.cells == above[0].cells:
        return len(above) > 1 and not has_amounts(row)
    known = set(columns_of(above))
    if not known & row.cells.keys():
        return True
    if has_amounts(row):
        # Such as a few labelled totals, which owe nothing to the columns that they stand in.
        strays = (column_kind(above[1:], c) is Kind.WORDS for c in row.cells)
        return len(row.cells) * 2 <= len(known) and all(strays)
    # A remark such as `on leave` may stand among figures, but is not written like their names.
    is_remark = any(
        text[0].islower() and above[0].cells.get(column, "")[:1].isupper()
        for column, text in row.cells.items()
    )
    if not below or (is_remark and not is_titled and not row.is_bold):
        return False
    verdict = is_header(row, below)
    if verdict is not None:
        return verdict and (len(above) > 1 or not above[0].reach)
    width = len(columns_of([row, *below]))
    is_far = row.number > above[-1].number + 2 and len(above) < SAMPLE
    is_other_shape = not row.cells.keys() <= known or (is_far and width < len(known))
    return is_header(row, above[1:]) is not False and (is_titled or is_other_shape)


def _side_by_side(rows: list[Row]) -> list[list[Row]]:
    body = [row for row in rows if not row.is_lone]
    used = columns_of(body)
    merged = {c: last for row in body[:SAMPLE] for c, last in row.reach.items()}
    starts = [b for a, b in pairwise(used) if b > merged.get(a, a) + 1]
    if not starts or len(starts) > SAMPLE:
        return [rows]
    edges = [0, *starts, max(columns_of(rows)) + 1]
    cuts = [0]
    for before, start, end in zip(edges, edges[1:], edges[2:], strict=False):
        left = _slice(body, before, start)
        if _is_apart(left, _slice(body, start, end), start - columns_of(left)[-1] - 1):
            cuts.append(start)
    return [_slice(rows, *bounds) for bounds in pairwise([*cuts, edges[-1]])]


def _slice(rows: list[Row], start: int, end: int) -> list[Row]:
    return [part for row in rows if (part := row.between(start, end - 1)).cells]


def _is_apart(left: list[Row], right: list[Row], gap: int) -> bool:
    """Whether the right side is a table with its own subjects, rather than more of the left's."""
    one, other = ([row for row in side if not row.is_lone] for side in (left, right))
    if len(one) < 2 or len(other) < 2:
        return False
    key = min(other[0].cells)
    if other[0].cells[key] == one[0].cells[min(one[0].cells)] and not has_amounts(other[0]):
        return column_kind(other[1:SAMPLE], key) is not Kind.NUMBER or _has_subjects(other, key)
    if not _has_subjects(other, key):
        return abs(one[0].number - other[0].number) > 1
    shorter = min(left, right, key=len)
    is_solid = shorter[-1].number - shorter[0].number < len(shorter)
    return (
        gap > 1
        or one[0].number != other[0].number
        or (left[0].is_lone and right[0].is_lone)
        or (left[-1].number != right[-1].number and is_solid)
    )


def _has_subjects(rows: list[Row], column: int) -> bool:
    """Whether a column names each row: with words, a date or a year, all different."""
    names = [row.cells.get(column, "") for row in rows[1:SAMPLE]]
    is_figures = column_kind(rows[1:SAMPLE], column) is Kind.NUMBER and not all(map(is_year, names))
    return all(names) and len(set(names)) == len(names) and not is_figures
