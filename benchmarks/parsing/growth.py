"""The same kind of file at one size and at ten times that size."""

import csv
import json
from collections.abc import Iterator
from pathlib import Path

import docx
import openpyxl
import pypdfium2

from benchmarks.speed.workload import DOCUMENTS

_COLUMNS = ["Order", "Customer", "Item", "Count", "Price"]


def pairs(folder: Path, rows: int) -> Iterator[tuple[str, Path, Path]]:
    """What is counted, the small file and the large one."""
    for suffix, unit, count, write in (
        ("pdf", "pages", rows // 100, _pdf),
        ("docx", "paragraphs", rows, _docx),
        ("xlsx", "rows", rows, _xlsx),
        ("csv", "rows", rows, _csv),
        ("json", "rows", rows, _json),
        ("html", "rows", rows, _html),
    ):
        small, large = folder / f"small.{suffix}", folder / f"large.{suffix}"
        write(small, count)
        write(large, 10 * count)
        yield f"{suffix.upper()}, {count:,} {unit}", small, large


def _rows(count: int) -> list[list[object]]:
    return [[f"A-{n}", f"Customer {n % 97}", f"Part {n % 13}", n % 9, n / 4] for n in range(count)]


def _pdf(path: Path, count: int) -> None:
    source = pypdfium2.PdfDocument(DOCUMENTS / "pdf-two-column-with-table.pdf")
    document = pypdfium2.PdfDocument.new()
    document.import_pages(source, [0] * count)
    document.save(path)


def _docx(path: Path, count: int) -> None:
    document = docx.Document()
    last = document.add_paragraph("That is all.")
    for order, customer, item, *_ in _rows(count):
        last.insert_paragraph_before(f"{customer} asked for {item} in order {order}.")
    document.save(str(path))


def _xlsx(path: Path, count: int) -> None:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Orders")
    for row in [_COLUMNS, *_rows(count)]:
        sheet.append(row)
    book.save(path)


def _csv(path: Path, count: int) -> None:
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([_COLUMNS, *_rows(count)])


def _json(path: Path, count: int) -> None:
    path.write_text(json.dumps([dict(zip(_COLUMNS, row, strict=True)) for row in _rows(count)]))


def _html(path: Path, count: int) -> None:
    rows = ("".join(f"<td>{cell}" for cell in row) for row in [_COLUMNS, *_rows(count)])
    path.write_text(f"<table><tr>{'<tr>'.join(rows)}</table>")
