"""Small spreadsheets, written as their programs write them."""

import zipfile
from functools import cache
from io import BytesIO

import openpyxl
import xlwt
from openpyxl.styles import Font


def saved(book):
    file = BytesIO()
    book.save(file)
    return file.getvalue()


def xlsx(rows, *, merges=(), bold=()):
    """One sheet named Data. A cell is a value, or a value and its format code."""
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Data"
    for row, column, value, code in _cells(rows):
        cell = sheet.cell(row + 1, column + 1, value)
        cell.number_format = code or cell.number_format
        cell.font = Font(bold=row in bold)
    for top, left, bottom, right in merges:
        sheet.merge_cells(None, top + 1, left + 1, bottom + 1, right + 1)
    return saved(book)


def xls(rows, *, merges=(), bold=()):
    book = xlwt.Workbook()
    style = cache(xlwt.easyxf)
    sheet = book.add_sheet("Data", cell_overwrite_ok=True)
    for row, column, value, code in _cells(rows):
        sheet.write(row, column, value, style(f"font: bold {int(row in bold)}", code))
    for top, left, bottom, right in merges:
        sheet.merge(top, bottom, left, right)
    return saved(book)


def ods(rows, *, merges=(), bold=()):
    spans = {(top, left): (low - top + 1, right - left + 1) for top, left, low, right in merges}

    def cell(row, column, value):
        down, across = spans.get((row, column), (1, 1))
        return (
            f'<t:table-cell t:style-name="{"b" * (row in bold)}" t:number-rows-spanned="{down}" '
            f't:number-columns-spanned="{across}"><x:p>{"" if value is None else value}</x:p>'
            "</t:table-cell>"
        )

    lines = (
        "".join(cell(r, c, value) for c, value in enumerate(row)) for r, row in enumerate(rows)
    )
    return raw_ods("".join(f"<t:table-row>{line}</t:table-row>" for line in lines))


def raw_ods(rows, doctype=""):
    spaces = {"o": "office", "t": "table", "x": "text", "s": "style", "f": "xsl-fo-compatible"}
    declared = " ".join(
        f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for prefix, name in spaces.items()
    )
    content = (
        f"{doctype}<o:document-content {declared}><o:automatic-styles>"
        '<s:style s:name="b"><s:text-properties f:font-weight="bold"/></s:style>'
        f'</o:automatic-styles><o:body><o:spreadsheet><t:table t:name="Data">{rows}</t:table>'
        "</o:spreadsheet></o:body></o:document-content>"
    )
    return _zipped({"content.xml": content})


def raw_xlsx(rows):
    """A workbook whose sheet holds this XML."""
    with zipfile.ZipFile(BytesIO(xlsx([]))) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    parts["xl/worksheets/sheet1.xml"] = (
        '<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">'
        f"<sheetData>{rows}</sheetData></worksheet>"
    )
    return _zipped(parts)


def _zipped(parts):
    file = BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def _cells(rows):
    for row, values in enumerate(rows):
        for column, value in enumerate(values):
            if value is not None:
                yield row, column, *(value if isinstance(value, tuple) else (value, None))
