import json
import unicodedata
from functools import cache

import pytest

from tests.outside import SHARED, needs_shared
from tests.parsing.files import parse

pytestmark = needs_shared

INDEX = SHARED / "data/documents.jsonl"
LINES = INDEX.read_text("utf-8").splitlines() if INDEX.exists() else []
SUFFIXES = (".docx", ".pptx", ".html", ".epub", ".eml")
LABELS = [label for label in map(json.loads, LINES) if label["file"].endswith(SUFFIXES)]


@cache
def text_in(name, number=None):
    pages = parse(name, (SHARED / "data/documents" / name).read_bytes()).pages
    return "\n".join(page.text for page in pages if number in (None, page.number))


def letters(text):
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


@pytest.mark.parametrize("label", LABELS, ids=lambda label: label["file"])
def test_a_labelled_phrase_is_on_its_page(label):
    assert letters(label["phrase"]) in letters(text_in(label["file"], label["page"]))


@pytest.mark.parametrize(
    ("name", "text", "times"),
    [
        ("html-sec-10k.html", "| Licensing fees | $19,984,378 | $10,230,316 |", 1),
        ("html-sec-10k.html", "| Common Stock Shares | Common Stock Amount |", 1),
        ("html-wikipedia.html", "Random article", 0),
        ("docx-text-boxes.docx", "Student falls ill", 1),
        ("eml-multipart-alternative.eml", "393 recipients", 1),
    ],
)
def test_text_appears_as_often_as_a_reader_sees_it(name, text, times):
    assert text_in(name).count(text) == times
