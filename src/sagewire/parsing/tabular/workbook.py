"""Spreadsheets of any kind, each sheet as a page."""

import re
from collections.abc import Iterator

from sagewire.core.errors import TooLarge, UnreadableDocument, UnsupportedFormat
from sagewire.core.limits import MAX_PAGES
from sagewire.parsing.archives import COMPOUND_FILE, is_old_office
from sagewire.parsing.package import Package
from sagewire.parsing.reading import NotText, Reading
from sagewire.parsing.tabular import delimited, ods, xlsx
from sagewire.parsing.tabular.layout import page_of
from sagewire.parsing.tabular.sheet import Sheet

_HTML_TABLE = re.compile(rb"<(?:table|html)\b", re.IGNORECASE)
_NAMED_CELLS = 5


def read(content: bytes) -> Reading:
    """Goes by the content, since many a program exports a web page or a CSV file as `.xls`."""
    if not content.startswith((b"PK", COMPOUND_FILE)):
        return _read_text(content)
    pages: list[str] = []
    warnings, locations = [], []
    is_blank = True
    for sheet in _sheets(content):
        if len(pages) == MAX_PAGES:
            raise TooLarge(f"A workbook may have at most {MAX_PAGES:,} sheets. Split it.")
        pages.append(page_of(sheet))
        locations.append(f"sheet {sheet.name}")
        is_blank &= sheet.is_blank
        if sheet.uncalculated:
            warnings.append(_uncalculated(sheet))
    if is_blank:
        raise UnreadableDocument("No text was found in any of its sheets.")
    return Reading(pages, warnings, locations)


def _read_text(content: bytes) -> Reading:
    if b"<Workbook" in content[:4096]:
        raise UnsupportedFormat("The file is an Excel 2003 XML spreadsheet. Save it as .xlsx.")
    if _HTML_TABLE.search(content[:4096]):
        from sagewire.parsing.web import html

        return html.read(content)
    try:
        return delimited.read(content)
    except NotText:
        raise UnreadableDocument(
            "The file is corrupt, or is not a spreadsheet. Open it and save it again."
        ) from None


def _sheets(content: bytes) -> Iterator[Sheet]:
    if is_old_office(content):
        from sagewire.parsing.tabular import xls

        return xls.sheets(content)
    package = Package(content)
    return ods.sheets(package) if "content.xml" in package else xlsx.sheets(package)


def _uncalculated(sheet: Sheet) -> str:
    more = len(sheet.uncalculated) - _NAMED_CELLS
    cells = ", ".join(sheet.uncalculated[:_NAMED_CELLS]) + (f" and {more:,} more" * (more > 0))
    return (
        f"Sheet {sheet.name} has formulas with no saved result, in {cells}. "
        "Open the file in a spreadsheet program and save it."
    )
