"""The steps from a sheet's words to its paragraphs and tables, and on to a document's text."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from sagewire.core.documents import TextBox
from sagewire.parsing.pdf.columns import with_tables
from sagewire.parsing.pdf.fields import with_values
from sagewire.parsing.pdf.grids import ruled_tables
from sagewire.parsing.pdf.highlights import with_boxes
from sagewire.parsing.pdf.lines import lines_as_drawn, spans_of, without_line_numbers
from sagewire.parsing.pdf.margins import without_running_text
from sagewire.parsing.pdf.model import Block, Box, Paragraph, Sheet, Table, View
from sagewire.parsing.pdf.order import in_reading_order
from sagewire.parsing.pdf.paragraphs import paragraphs_of, rejoined
from sagewire.parsing.pdf.tables import carry_header
from sagewire.parsing.pdf.writing import Writer, body_size


class Layout(NamedTuple):
    blocks: list[Block]
    box: Box
    view: View


def laid_out(sheet: Sheet) -> Layout:
    tables, words, fields = ruled_tables(sheet)
    spans = spans_of(without_line_numbers(words, sheet.box.bottom - sheet.box.top))
    if fields:
        spans = with_values(spans, fields)
    blocks: list[Block] = []
    for part in in_reading_order(lines_as_drawn(spans), tables, sheet.box):
        for piece in [part] if isinstance(part, Table) else with_tables(part):
            blocks += [piece] if isinstance(piece, Table) else paragraphs_of(piece)
    # Words take most of a page's memory, and a long document holds every page until the end.
    for block in blocks:
        for line in block.lines if isinstance(block, Paragraph) else ():
            for span in line.spans:
                del span.words[1:]
    return Layout(blocks, sheet.box, sheet.view)


def written(layouts: Sequence[Layout]) -> list[tuple[str, list[TextBox]]]:
    pages, boxes = [layout.blocks for layout in layouts], [layout.box for layout in layouts]
    body = body_size(block for blocks in pages for block in blocks)
    pages = [rejoined(blocks) for blocks in without_running_text(pages, boxes, body)]
    for before, after in pairwise(pages):
        # A footer or a header that was kept may stand between the two parts of a table.
        ends = [block for block in before[-3:] if isinstance(block, Table)]
        if ends and after and isinstance(after[0], Table):
            carry_header(ends[-1], after[0])
    writer = Writer(pages, body)
    return [
        with_boxes(writer.page(blocks), layout.view)
        for blocks, layout in zip(pages, layouts, strict=True)
    ]
