"""Excel's binary workbooks, from before 2007."""

import struct
from collections.abc import Iterator
from io import StringIO
from typing import Any

import xlrd  # type: ignore[import-untyped]

from sagewire.core.errors import UnreadableDocument
from sagewire.parsing.tabular.display import BUILT_IN, show
from sagewire.parsing.tabular.sheet import Sheet

_DAMAGE = (xlrd.XLRDError, xlrd.compdoc.CompDocError, struct.error, IndexError, AssertionError)


def sheets(content: bytes) -> Iterator[Sheet]:
    try:
        # Without a log of its own, xlrd prints its remarks to standard output.
        book = xlrd.open_workbook(
            file_contents=content,
            logfile=StringIO(),
            formatting_info=True,
            ragged_rows=True,
            on_demand=True,
        )
        styles = [_style(book, style) for style in book.xf_list]
        for index in range(book.nsheets):
            yield _sheet(book.sheet_by_index(index), styles, bool(book.datemode))
            book.unload_sheet(index)
    except _DAMAGE as error:
        raise UnreadableDocument(
            "The workbook is locked with a password. Save a copy without one."
            if "encrypted" in str(error)
            else "The file is corrupt, or is not a workbook. Open it and save it as .xlsx."
        ) from None


def _style(book: Any, style: Any) -> tuple[str, bool]:
    """A format's code, and whether it is bold. xlrd spells the built-in dates the American way."""
    own = getattr(book.format_map.get(style.format_key), "format_str", None)
    is_standard = own == xlrd.formatting.std_format_strings.get(style.format_key)
    code = BUILT_IN.get(style.format_key, own) if is_standard else own
    fonts = book.font_list[style.font_index : style.font_index + 1]
    return code or "", any(font.weight >= 700 for font in fonts)


def _sheet(source: Any, styles: list[tuple[str, bool]], from_1904: bool) -> Sheet:
    sheet = Sheet(source.name, hidden=bool(source.visibility))
    for number in range(source.nrows):
        texts, bold = {}, []
        for column, value in enumerate(source.row_values(number)):
            if value != "":
                code, is_bold = styles[source.cell_xf_index(number, column)]
                texts[column] = _shown(source.cell_type(number, column), value, code, from_1904)
                bold += [column] * is_bold
        sheet.put(number, texts, tuple(bold))
    for top, past_bottom, left, past_right in source.merged_cells:
        sheet.merge(top, left, past_bottom - 1, past_right - 1)
    for (row, column), note in sorted(source.cell_note_map.items()):
        sheet.comment(row, column, note.text)
    return sheet


def _shown(kind: int, value: Any, code: str, from_1904: bool) -> str:
    if kind == xlrd.XL_CELL_BOOLEAN:
        return "TRUE" if value else "FALSE"
    if kind == xlrd.XL_CELL_ERROR:
        return str(xlrd.error_text_from_code.get(value, "#N/A"))
    return value if isinstance(value, str) else show(value, code, from_1904=from_1904)
