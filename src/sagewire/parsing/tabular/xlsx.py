"""Excel's XML workbooks.

calamine gives no number formats and expands a sparse sheet in memory. openpyxl gives merged cells
only if it loads every cell as an object.
"""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from sagewire.core.errors import UnreadableDocument, UnsupportedFormat
from sagewire.parsing.office.parts import Part
from sagewire.parsing.package import Element, Package, attribute, local_name, words
from sagewire.parsing.tabular.dates import DAY_ZERO
from sagewire.parsing.tabular.display import BUILT_IN, show
from sagewire.parsing.tabular.sheet import Sheet, cell_name

_ESCAPED = re.compile(r"_x([0-9A-Fa-f]{4})_")
_DIGITS = "0123456789"


class _Style(NamedTuple):
    code: str = ""
    bold: bool = False


def sheets(package: Package) -> Iterator[Sheet]:
    book = next(Part(package).related("officeDocument"), Part(package, "xl/workbook.xml"))
    if book.name.endswith(".bin"):
        raise UnsupportedFormat("The file is a binary workbook (.xlsb). Save it as .xlsx.")
    cells = _Cells(book)
    for entry in book.root.iterfind("{*}sheets/{*}sheet"):
        sheet = Sheet(entry.get("name", ""), hidden=entry.get("state", "visible") != "visible")
        link = next((str(value) for key, value in entry.items() if key.endswith("}id")), "")
        if part := book.linked(link):
            cells.fill(sheet, package.elements(part.name, "row", "mergeCell"))
            _add_notes(sheet, part)
        elif link:
            raise UnreadableDocument(
                f"The file is corrupt: sheet {sheet.name!r:.80} is missing. Restore it from a copy."
            )
        yield sheet


class _Cells:
    """Reads cells with the strings and styles that all of a workbook's sheets share."""

    def __init__(self, book: Part) -> None:
        self._from_1904 = attribute(book.root, "{*}workbookPr", "date1904") in ("1", "true")
        self._strings = [
            _text(item)
            for part in book.related("sharedStrings")
            for item in book.package.elements(part.name, "si")
        ]
        self._styles = {
            str(number): style
            for part in book.related("styles")
            for number, style in enumerate(_styles(part.root))
        }

    def fill(self, sheet: Sheet, found: Iterator[Element]) -> None:
        number = -1
        for element in found:
            if local_name(element) == "row":
                number = int(element.get("r") or number + 2) - 1
                self._put_row(sheet, number, element)
            else:
                first, _, last = element.get("ref", "A1").partition(":")
                sheet.merge(*_place(first), *_place(last or first))

    def _put_row(self, sheet: Sheet, number: int, row: Element) -> None:
        texts, bold, column, plain = {}, [], -1, _Style()
        for cell in row:
            name = cell.get("r")
            column = _column(name.rstrip(_DIGITS)) if name else column + 1
            if not len(cell):
                continue
            style = self._styles.get(cell.get("s", "0"), plain)
            text = self._shown(cell, style.code)
            if text is None:
                sheet.uncalculated.append(cell_name(number, column))
                text = f"={cell.findtext('{*}f') or '…'}"
            texts[column] = text
            if style.bold:
                bold.append(column)
        sheet.put(number, texts, tuple(bold))

    def _shown(self, cell: Element, code: str) -> str | None:
        """What a cell shows, or `None` for a formula that was saved without its result."""
        kind, first = cell.get("t", "n"), cell[0]
        if kind == "inlineStr":
            return "".join(map(_text, cell.iterfind("{*}is")))
        value = first.text if str(first.tag).endswith("}v") else cell.findtext("{*}v")
        if not value:
            is_due = local_name(first) == "f" and (kind != "str" or value is None)
            return None if is_due else ""
        if kind == "s":
            return self._strings[int(value)]
        if kind == "b":
            return "FALSE" if value in ("0", "false") else "TRUE"
        try:
            if kind == "n":
                return show(float(value), code, from_1904=self._from_1904)
            if kind == "d" and code:
                moment = datetime.fromisoformat(value).replace(tzinfo=None)
                return show((moment - DAY_ZERO) / timedelta(days=1), code)
        except ValueError:
            return value
        return _unescaped(value)


def _styles(root: Element) -> Iterator[_Style]:
    codes = {str(number): code for number, code in BUILT_IN.items()}
    for custom in root.iterfind("{*}numFmts/{*}numFmt"):
        codes[custom.get("numFmtId", "")] = custom.get("formatCode", "")
    bold = {
        str(number)
        for number, font in enumerate(root.iterfind("{*}fonts/{*}font"))
        if any(mark.get("val") not in ("0", "false") for mark in font.iterfind("{*}b"))
    }
    for style in root.iterfind("{*}cellXfs/{*}xf"):
        yield _Style(codes.get(style.get("numFmtId", ""), ""), style.get("fontId") in bold)


def _add_notes(sheet: Sheet, part: Part) -> None:
    # Excel repeats each threaded comment as an old-style one, behind a paragraph of boilerplate.
    threaded = set()
    for listing in part.related("threadedComment"):
        for comment in listing.root:
            threaded.add(comment.get("ref"))
            sheet.comment(*_place(comment.get("ref", "A1")), words(comment.find("{*}text")))
    for listing in part.related("comments"):
        for comment in listing.root.iterfind(".//{*}comment"):
            if comment.get("ref") not in threaded:
                text = "".join(map(_text, comment.iterfind("{*}text")))
                sheet.comment(*_place(comment.get("ref", "A1")), text)
    for drawing in part.related("drawing"):
        for paragraph in drawing.root.iter("{*}p"):
            pieces = paragraph.iter("{*}t", "{*}br")
            sheet.notes.append("".join(piece.text or " " for piece in pieces))


def _text(item: Element) -> str:
    """Plain or rich text, without the guide to pronunciation that Japanese Excel adds."""
    if len(item) == 1 and not len(item[0]):
        return _unescaped(item[0].text or "")
    runs = (run for run in item if local_name(run) in ("t", "r"))
    return _unescaped("".join(piece.text or "" for run in runs for piece in run.iter("{*}t")))


def _unescaped(text: str) -> str:
    return _ESCAPED.sub(lambda code: chr(int(code[1], 16)), text) if "_x" in text else text


@lru_cache(maxsize=1024)
def _column(letters: str) -> int:
    return (_column(letters[:-1]) + 1) * 26 + ord(letters[-1].upper()) - ord("A") if letters else -1


def _place(name: str) -> tuple[int, int]:
    letters = name.rstrip(_DIGITS)
    return int(name[len(letters) :] or 1) - 1, _column(letters.strip("$"))
