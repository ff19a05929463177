"""OpenDocument spreadsheets, which save each cell's text as it was shown."""

from collections.abc import Iterator

from sagewire.parsing.package import Element, Package, attribute, local_name, open_document
from sagewire.parsing.tabular.sheet import Sheet, cell_name

_OFFICE, _TABLE, _STYLE, _FO = open_document("office", "table", "style", "xsl-fo-compatible")
_VALUES = ("value", "date-value", "time-value", "boolean-value", "string-value")


def sheets(package: Package) -> Iterator[Sheet]:
    sheet, number = Sheet(), 0
    bold: set[str | None] = set()
    hidden: set[str | None] = set()
    for element in package.elements("content.xml", "style", "table", "table-row", "shapes"):
        match local_name(element):
            case "style":
                if attribute(element, "{*}text-properties", f"{_FO}font-weight") == "bold":
                    bold.add(element.get(f"{_STYLE}name"))
                if attribute(element, "{*}table-properties", f"{_TABLE}display") == "false":
                    hidden.add(element.get(f"{_STYLE}name"))
            case "shapes":
                sheet.notes += map(_text, element.iter("{*}p"))
            case "table-row":
                number += _put_rows(sheet, number, element, bold)
            case _:
                sheet.name = element.get(f"{_TABLE}name", "")
                sheet.hidden = element.get(f"{_TABLE}style-name") in hidden
                yield sheet
                sheet, number = Sheet(), 0


def _put_rows(sheet: Sheet, number: int, row: Element, bold_styles: set[str | None]) -> int:
    """Add a row as often as it is repeated, and return how often that is."""
    texts: dict[int, str] = {}
    bold: list[int] = []
    column = 0
    for cell in row:
        repeats = _count(cell, "columns-repeated")
        text = _shown(sheet, number, column, cell)
        if text.strip() and local_name(cell) == "table-cell":
            sheet.check_room(len(texts) + repeats)
            columns = range(column, column + repeats)
            texts |= dict.fromkeys(columns, text)
            bold += columns if cell.get(f"{_TABLE}style-name") in bold_styles else ()
            down, across = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
            if down * across > 1:
                sheet.merge(number, column, number + down - 1, column + across - 1)
        column += repeats
    copies = _count(row, "rows-repeated")
    sheet.check_room(copies * len(texts))
    for copy in range(copies if texts else 0):
        sheet.put(number + copy, texts, tuple(bold))
    return copies


def _shown(sheet: Sheet, row: int, column: int, cell: Element) -> str:
    """A cell's text. Its comments and shapes go to the sheet's notes."""
    lines = []
    for child in cell:
        if (name := local_name(child)) in ("p", "h"):
            lines.append(_text(child))
        elif name == "annotation":
            sheet.comment(row, column, " ".join(map(_text, child.iter("{*}p"))))
        else:
            sheet.notes += map(_text, child.iter("{*}p"))
    if lines:
        return " ".join(lines)
    for name in _VALUES:
        if (value := cell.get(_OFFICE + name)) is not None:
            return value
    if formula := cell.get(f"{_TABLE}formula", ""):
        sheet.uncalculated.append(cell_name(row, column))
    return formula.removeprefix("of:")


def _text(element: Element) -> str:
    if not len(element):
        is_space = not element.text and local_name(element) in ("s", "tab", "line-break")
        return " " if is_space else element.text or ""
    return (element.text or "") + "".join(_text(child) + (child.tail or "") for child in element)


def _count(element: Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))
