"""Pages, refusals and warnings."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sagewire.core.documents import RawSource
from sagewire.core.errors import TooLarge, UnreadableDocument
from sagewire.core.limits import MAX_PAGES
from sagewire.parsing import FileParser
from tests.parsing.files import Pdf, mapped, parse, raw_pdf, text_of

HELLO = "BT /F 10 Tf 50 700 Td (Hello there) Tj ET"


def test_a_damaged_page_is_named_and_the_rest_is_read():
    parsed = parse("a.pdf", raw_pdf(HELLO, kids="99 0 R 3 0 R"))

    assert [page.text for page in parsed.pages] == ["", "Hello there"]
    assert parsed.warnings == ["The file is damaged, and page 1 could not be read."]


def test_a_password_is_needed_only_if_it_guards_opening():
    locked, restricted = Pdf().lines(["Secret"]), Pdf().lines(["Open"])
    locked.set_encryption("owner", "user")
    restricted.set_encryption("owner")

    assert restricted.texts() == ["Open"]
    with pytest.raises(UnreadableDocument, match="--password"):
        locked.texts()


def test_each_password_is_tried():
    pdf = Pdf().lines(["Secret"])
    pdf.set_encryption("owner", "user")
    source = RawSource("a.pdf", pdf.bytes())

    assert FileParser(passwords=["wrong", "user"]).parse(source).pages[0].text == "Secret"
    with pytest.raises(UnreadableDocument, match="none of those given"):
        FileParser(passwords=["wrong"]).parse(source)


@pytest.mark.parametrize(
    ("content", "cause"), [(b"%PDF-1.4 x", "corrupt"), (b"<html>", "not a PDF")]
)
def test_a_broken_file_is_refused_with_its_cause(content, cause):
    with pytest.raises(UnreadableDocument, match=cause):
        parse("a.pdf", content)


def test_a_nul_in_the_text_parts_words_and_is_gone():
    assert (
        text_of("a.pdf", mapped("BT /F 10 Tf 50 700 Td (leave#policy) Tj ET", {"#": 0}))
        == "leave policy"
    )


def test_a_nul_in_the_metadata_reaches_nothing():
    parsed = parse("a.pdf", raw_pdf(HELLO, info="/Title(Leave\\000)/Producer(Office\\000)"))
    assert (parsed.pages[0].text, dict(parsed.document.metadata)) == ("Hello there", {})


def test_every_page_of_a_long_file_is_read():
    pdf = Pdf().lines(["Invoice 1"], y=40)
    for number in range(2, 1102):
        pdf.add_page()
        pdf.lines([f"Invoice {number}"], y=40)
    assert pdf.texts() == [f"Invoice {number}" for number in range(1, 1102)]


def test_too_many_pages_are_refused():
    with pytest.raises(TooLarge, match="20,001 pages"):
        parse("a.pdf", raw_pdf(HELLO, kids="3 0 R " * (MAX_PAGES + 1)))


def test_threads_may_parse_at_once():
    files = [Pdf().lines([f"File {n}."] * 30).bytes() for n in range(40)]
    with ThreadPoolExecutor(8) as pool:
        texts = list(pool.map(lambda content: text_of("a.pdf", content), files))
    assert [text.count(f"File {n}.") for n, text in enumerate(texts)] == [30] * 40


@given(st.lists(st.tuples(st.integers(0, 10_000), st.sampled_from(b"0 9-(/[.")), max_size=6))
def test_damage_gives_text_or_a_refusal(changes):
    content = bytearray(raw_pdf(f"1 0 0 1 0 0 cm 40 690 90 30 re S {HELLO} {HELLO}"))
    for position, byte in changes:
        content[position % len(content)] = byte
    with suppress(UnreadableDocument):
        parsed = FileParser(scans="none").parse(RawSource("a.pdf", bytes(content)))
        assert any(page.text for page in parsed.pages)
