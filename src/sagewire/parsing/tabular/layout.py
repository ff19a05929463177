"""Writing a sheet as the tables, captions and notes of a page."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from sagewire.parsing.reading import heading, one_line, prose, table
from sagewire.parsing.tabular.headers import (
    SAMPLE,
    Kind,
    column_kind,
    column_names,
    has_amounts,
    header_height,
    is_header,
    kind_of,
)
from sagewire.parsing.tabular.regions import columns_of, regions
from sagewire.parsing.tabular.sheet import Row, Sheet

_TITLE_CHARS = 100
_NOTE_WORDS = 6
# A table with this many places for each filled cell is written without its empty ones.
_SPARSE = 20


def page_of(sheet: Sheet) -> str:
    found = list(regions(sheet.rows()))
    widths = [max(len(row.cells) for row in rows) for rows in found]
    # Not level 1, or the first sheet's name would be taken for the title of them all.
    blocks = [heading(2, f"{sheet.name} (hidden)" if sheet.hidden else sheet.name)]
    for rows, width, next_width in zip(found, widths, [*widths[1:], 0], strict=False):
        blocks += _blocks(rows, is_preamble=width < next_width, is_alone=len(found) == 1)
    blocks += [prose(one_line(note)) for note in sheet.notes]
    return "\n\n".join(filter(None, blocks))


def _blocks(rows: list[Row], *, is_preamble: bool, is_alone: bool) -> Iterator[str]:
    start, end = _extent(rows)
    above = [_line(row) for row in rows[:start]]
    # Only the line just above a table is its caption. A title further up must be a heading to
    # stay with the rows.
    if is_alone and 1 < start < end and rows[0].is_lone and _is_title(above[0]):
        yield heading(3, above.pop(0))
    yield from map(prose, above)
    if _is_pairs(rows[start:end], is_preamble):
        yield from (prose(_line(row)) for row in rows[start:end])
    elif start < end:
        yield _table(rows[start:end])
    yield from (prose(_line(row)) for row in rows[end:])


def _extent(rows: list[Row]) -> tuple[int, int]:
    """Where the table starts and ends, among its titles and notes."""
    full = [at for at, row in enumerate(rows) if not row.is_lone]
    if not full:
        return _column_extent(rows)
    start, end = _first_row(rows, full), full[-1] + 1
    while end < len(rows) and not _is_note(rows[end], rows[end - 1]):
        end += 1
    return start, end


def _column_extent(rows: list[Row]) -> tuple[int, int]:
    """Single cells are a table only if they are figures under a name. Otherwise they are lines."""
    kinds = [kind_of(_line(row)) for row in rows[:SAMPLE]]
    start = next((at for at, kind in enumerate(kinds) if kind is not Kind.WORDS), 0) - 1
    is_column = start >= 0 and len(columns_of(rows[start:])) == 1
    is_named = is_column and is_header(rows[start], rows[start + 1 : start + SAMPLE])
    return (start, len(rows)) if is_named else (0, 0)


def _first_row(rows: list[Row], full: list[int]) -> int:
    """Passes over notes and details such as `Exported, 4 May`, but not over names of groups."""
    start = full[0]
    widest = max(full[:SAMPLE], key=lambda at: len(rows[at].cells))
    header, below = rows[widest], rows[widest + 1 : widest + SAMPLE]
    verdict = False if has_amounts(header) else is_header(header, below)
    has_details = all(_is_detail(rows[at], header) for at in full[:SAMPLE] if at < widest)
    if below and (verdict or (verdict is None and has_details and len(header.cells) > 3)):
        start = widest
    while start and _is_group(rows[start - 1], rows[start]):
        start -= 1
    return start


def _is_detail(row: Row, header: Row) -> bool:
    left = min(header.cells)
    is_pair = row.cells.keys() == {left, left + 1} and row.cells[left] != header.cells[left]
    return is_pair or row.cells.get(left, "").startswith("# ")


def _is_group(row: Row, header: Row) -> bool:
    """Whether a row's cells mostly stand over several of the columns that `header` names."""
    if row.number + 1 < header.number or _is_detail(row, header):
        return False
    starts = sorted(c for c, text in row.cells.items() if header.cells.get(c, text) != text)
    if row.is_lone:
        return bool(row.reach) and min(row.cells) > min(header.cells)
    last = max([*header.cells, *header.reach.values()])
    spans = [end - start for start, end in pairwise([*starts, last + 1])]
    is_repeated = len(set(row.cells.values())) < len(row.cells)
    return is_repeated or sum(span > 1 for span in spans) * 2 >= len(spans)


def _is_note(row: Row, previous: Row) -> bool:
    ((column, text),) = row.cells.items()
    if kind_of(text) is not Kind.WORDS:
        return False
    is_apart = row.number > previous.number + 1
    reads_as_note = len(text.split()) >= _NOTE_WORDS or ": " in text or text[0] in "*#"
    return is_apart or column in row.reach or (reads_as_note and column <= min(previous.cells))


def _is_title(line: str) -> bool:
    return len(line) <= _TITLE_CHARS and ": " not in line and not line.endswith(".")


def _is_pairs(rows: list[Row], is_preamble: bool) -> bool:
    """Whether these are labels with a value each, as on a form, rather than two columns."""
    columns = columns_of(rows)
    if len(columns) != 2 or column_kind(rows[:SAMPLE], columns[0]) is not Kind.WORDS:
        return False
    first, below = rows[0], rows[1:SAMPLE]
    if first.cells.get(columns[0], "").endswith((":", "：")):
        return True
    if first.is_bold:
        return False
    verdict = is_header(first, below)
    if is_preamble and len(rows) < SAMPLE and (len(rows) < 3 or not verdict):
        return True
    kinds = {kind_of(row.cells.get(columns[1], "-")) for row in rows[:SAMPLE]} - {Kind.MISSING}
    return verdict is False or (len(rows) < SAMPLE and len(kinds) > 2)


def _line(row: Row) -> str:
    label, *values = (row.cells[column] for column in sorted(row.cells))
    return f"{label.rstrip(':： ')}: {', '.join(values)}" if values else label


def _table(rows: list[Row]) -> str:
    columns = columns_of(rows)
    height = header_height(rows)
    names, body = column_names(rows[:height], columns), rows[height:]
    if len(body) * len(columns) > _SPARSE * sum(len(row.cells) for row in body):
        return _listed(dict(zip(columns, names, strict=True)), body)
    # A cell merged across a row of its own names a section, and is no value of any column.
    lines = (Row(row.number, row.cells) if row.is_lone else row for row in body)
    return table([names, *(row.across(columns) for row in lines)])


def _listed(names: dict[int, str], rows: Sequence[Row]) -> str:
    def named(column: int, text: str) -> str:
        return f"{names[column]}: {text}" if names[column] else text

    lines = ("; ".join(named(*cell) for cell in sorted(row.cells.items())) for row in rows)
    return "\n\n".join(map(prose, lines))
