"""A parser for plain UTF-8."""

from sagewire.core.documents import Document, Page, ParsedDocument, RawSource
from sagewire.core.errors import UnreadableDocument


class FakeParser:
    """A form feed starts a new page."""

    def parse(self, source: RawSource) -> ParsedDocument:
        content = source.read()
        try:
            texts = content.decode("utf-8-sig").split("\f")
        except UnicodeDecodeError as error:
            raise UnreadableDocument("It is not UTF-8 text.") from error
        pages = [Page(number, text) for number, text in enumerate(texts, 1)]
        return ParsedDocument(Document.of(source.name, content), pages)
