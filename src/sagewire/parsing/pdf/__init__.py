"""PDF, page by page.

PDFium gives characters and strokes (`pdfium`, `glyphs`, `drawing`). Bordered tables are taken out
(`grids`), the other words are set into lines (`lines`, `fields`) and put in order (`order`), and
those become tables (`columns`) and paragraphs (`paragraphs`). `margins` and `writing` finish the
job with the whole document in view.
"""

from collections.abc import Sequence
from itertools import groupby, pairwise

from sagewire.core.errors import UnreadableDocument
from sagewire.parsing.pdf.columns import with_tables
from sagewire.parsing.pdf.fields import with_values
from sagewire.parsing.pdf.grids import ruled_tables
from sagewire.parsing.pdf.lines import lines_as_drawn, spans_of, without_line_numbers
from sagewire.parsing.pdf.margins import without_running_text
from sagewire.parsing.pdf.model import Block, Box, Paragraph, Sheet, Table
from sagewire.parsing.pdf.order import in_reading_order
from sagewire.parsing.pdf.paragraphs import paragraphs_of, rejoined
from sagewire.parsing.pdf.pdfium import sheets
from sagewire.parsing.pdf.tables import carry_header
from sagewire.parsing.pdf.writing import Writer, body_size
from sagewire.parsing.reading import Options, Reading


def read(content: bytes, options: Options) -> Reading:
    pages: list[list[Block]] = []
    boxes, failed, textless = [], [], []
    for number, sheet in enumerate(sheets(content, options.passwords), 1):
        options.progress()
        pages.append(_blocks(sheet) if sheet else [])
        boxes.append(sheet.box if sheet else Box(0, 0, 0, 0))
        if not sheet:
            failed.append(number)
        elif not pages[-1]:
            textless.append(number)
    if not any(pages):
        raise UnreadableDocument(
            "No text was found. The PDF may be a scan that needs OCR."
            if textless
            else "The PDF is corrupt: none of its pages can be loaded."
        )
    warnings = []
    if textless:
        warnings.append(f"No text was found on {_named(textless)}. A scanned page needs OCR.")
    if failed:
        warnings.append(f"The PDF is damaged, and {_named(failed)} could not be read.")
    return Reading(_written(pages, boxes), warnings, [f"page {n + 1}" for n in range(len(pages))])


def _blocks(sheet: Sheet) -> list[Block]:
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
    return blocks


def _written(pages: list[list[Block]], boxes: Sequence[Box]) -> list[str]:
    body = body_size(block for blocks in pages for block in blocks)
    pages = [rejoined(blocks) for blocks in without_running_text(pages, boxes, body)]
    for before, after in pairwise(pages):
        # A footer or a header that was kept may stand between the two parts of a table.
        ends = [block for block in before[-3:] if isinstance(block, Table)]
        if ends and after and isinstance(after[0], Table):
            carry_header(ends[-1], after[0])
    writer = Writer(pages, body)
    return [writer.page(blocks) for blocks in pages]


def _named(numbers: Sequence[int]) -> str:
    """`page 2`, or `pages 2, 5-9`."""
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda p: p[1] - p[0])]
    ranges = ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
    return f"{'pages' if numbers[1:] else 'page'} {ranges}"
