import json
import unicodedata
from functools import cache

import pytest

from sagewire.core.documents import RawSource
from sagewire.core.segments import Kind, named_cells, segment
from sagewire.parsing import FileParser
from tests.outside import SHARED, needs_ocr, needs_shared

pytestmark = needs_shared

INDEX = SHARED / "data/documents.jsonl"
LINES = INDEX.read_text("utf-8").splitlines() if INDEX.exists() else []
LABELS = [x for x in map(json.loads, LINES) if x["file"].endswith((".pdf", ".png", ".md", ".txt"))]


@cache
def pages_of(name):
    parser = FileParser(passwords=[x["password"] for x in LABELS if "password" in x])
    return parser.parse(RawSource(name, path=str(SHARED / "data/documents" / name))).pages


def letters(text):
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


@pytest.mark.parametrize(
    "label",
    [pytest.param(x, id=x["file"], marks=[needs_ocr] if "needs_ocr" in x else []) for x in LABELS],
)
def test_a_labelled_phrase_is_on_its_page(label):
    text = pages_of(label["file"])[(label["page"] or 1) - 1].text
    if 'identi"ed' in text:
        pytest.xfail("The file's own font map gives a quotation mark for the ligature fi.")

    assert letters(label["phrase"]) in letters(text)
    assert any(letters(label["answer"]) in letters(text[s.start : s.end]) for s in segment(text))


@pytest.mark.parametrize(
    ("name", "page", "row", "reading"),
    [
        ("pdf-rotated-table-nics.pdf", 1, "Alabama", "; Handgun: 23,022;"),
        ("pdf-rotated-table-nics.pdf", 1, "Alabama", "; Redemption Handgun: 2,179;"),
        ("pdf-table-bordered-warn-report.pdf", 2, "Minno", "; No. Of: 255;"),
        ("pdf-table-borderless-inventory.pdf", 2, "SKU-9201", "; Unit Cost: $32.50;"),
        ("pdf-google-docs-export.pdf", 1, "Currency", "; Austria: EUR"),
    ],
)
def test_a_cell_is_read_under_its_column(name, page, row, reading):
    text = pages_of(name)[page - 1].text
    pieces = [(piece.kind, text[piece.start : piece.end]) for piece in segment(text)]
    columns = next(words for kind, words in pieces if kind is Kind.COLUMNS)
    found = next(words for kind, words in pieces if kind is Kind.ROW and row in words)
    assert reading in "; ".join(
        ": ".join(filter(None, pair)) for pair in named_cells(found, columns)
    )
