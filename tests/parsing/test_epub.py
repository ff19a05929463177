import pytest

from sagewire.core.errors import UnreadableDocument
from tests.parsing.containers import zipped
from tests.parsing.files import parse

BOOK = {
    "META-INF/container.xml": '<container><rootfile full-path="o/book.opf"/></container>',
    "o/book.opf": """<package><title>Tides</title>
        <item id="b" href="a.xhtml"/><item id="a" href="z%201.xhtml"/><item id="c" href="c.xhtml"/>
        <item id="n" href="n/nav.xhtml" properties="nav"/>
        <itemref idref="a"/><itemref idref="b"/><itemref idref="c"/></package>""",
    "o/n/nav.xhtml": '<html><nav><a href="../z%201.xhtml#top">1. Ebb</a></nav></html>',
    "o/z 1.xhtml": '<title/><h2>Ebb</h2><p>Out<span epub:type="pagebreak">7</span>.</p>',
    "o/a.xhtml": "<p>Further out.</p>",
    "o/c.xhtml": "<h2>Flow</h2><p>In.</p>",
}


def read(changes):
    members = {name: text for name, text in (BOOK | changes).items() if text}
    return parse("a.epub", zipped(members))


def encrypting(name):
    return {"META-INF/encryption.xml": f'<e><CipherReference URI="{name}"/></e>'}


def test_chapters_come_in_the_order_of_the_spine_under_their_titles():
    assert [(page.location, page.text) for page in read({}).pages] == [
        ("1. Ebb", "# Tides\n\n## Ebb\n\nOut."),
        ("1. Ebb", "Further out."),
        ("Flow", "## Flow\n\nIn."),
    ]


def test_a_file_of_several_chapters_has_a_page_for_each():
    pages = read({"o/c.xhtml": "<p>II<h2>Flow</h2>In.<h3>Far</h3>Up.<h2>Slack</h2>Still."}).pages
    assert [(page.location, page.text) for page in pages[2:]] == [
        ("Flow", "II\n\n## Flow\n\nIn.\n\n### Far\n\nUp."),
        ("Slack", "## Slack\n\nStill."),
    ]


def test_a_missing_chapter_is_named():
    (warning,) = read({"o/c.xhtml": None}).warnings
    assert "o/c.xhtml was not read" in warning


def test_drm_is_named_but_a_scrambled_font_is_not_drm():
    assert len(read(encrypting("o/font.otf")).pages) == 3
    with pytest.raises(UnreadableDocument, match="DRM"):
        read(encrypting("o/a.xhtml"))
