"""PDF, page by page."""

import re
import threading

from liteparse import LiteParse, ParseError
from liteparse.types import LayoutBlock

from sagewire.core.errors import TooLarge, UnreadableDocument
from sagewire.core.limits import MAX_PAGES
from sagewire.parsing.reading import Reading, heading, table

_PDFIUM = threading.Lock()
_MARKUP = re.compile(r"\\(.)|\*+|</?(?:sup|sub|u)>")


def read(content: bytes) -> Reading:
    if b"%PDF-" not in content[:1024]:
        raise UnreadableDocument("The file is not a PDF, despite its name.")
    parser = LiteParse(
        ocr_enabled=False, quiet=True, extract_blocks=True, extract_links=False, max_pages=MAX_PAGES
    )
    try:
        with _PDFIUM:
            result = parser.parse(content)
    except ParseError as error:
        if "password" in str(error):
            raise UnreadableDocument("The PDF is locked with a password.") from error
        raise UnreadableDocument("The PDF is corrupt or cut short.") from error
    if result.total_pages > MAX_PAGES:
        raise TooLarge(f"The PDF has more than {MAX_PAGES:,} pages. Split it.")
    pages = ["\n\n".join(filter(None, map(_text, page.blocks or []))) for page in result.pages]
    if not any(pages):
        raise UnreadableDocument("No text was found. The PDF may be a scan that needs OCR.")
    return Reading(pages)


def _text(block: LayoutBlock) -> str:
    if block.rows:
        rows = [block.header, *block.rows] if block.header else block.rows
        return table([[_MARKUP.sub(r"\1", cell.text) for cell in row] for row in rows])
    text = _MARKUP.sub(r"\1", block.text or "\n".join(block.lines or []))
    if block.kind == "heading":
        return heading(block.level or 1, text)
    return f"- {text}" if block.kind == "list_item" else text
