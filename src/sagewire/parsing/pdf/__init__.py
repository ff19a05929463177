"""PDF, page by page.

PDFium gives characters and strokes (`pdfium`, `glyphs`, `drawing`). Bordered tables are taken out
(`grids`), the other words are set into lines (`lines`, `fields`) and put in order (`order`), and
those become tables (`columns`) and paragraphs (`paragraphs`). `margins` and `writing` finish the
job with the whole document in view, and `highlights` keeps each line's place. `layout` runs those
steps, and `assembly` first gives a scanned page its words (`scanned`).
"""

from sagewire.core.errors import UnreadableDocument
from sagewire.parsing.pdf.assembly import assembled
from sagewire.parsing.pdf.pdfium import sheets
from sagewire.parsing.reading import Options, Reading


def read(content: bytes, options: Options) -> Reading:
    reading = assembled(sheets(content, options), options)
    if reading.warnings and not (any(reading.pages) or reading.images):
        raise UnreadableDocument(" ".join(reading.warnings))
    return reading
