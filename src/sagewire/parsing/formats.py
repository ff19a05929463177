"""Which module reads which kind of file."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import PurePosixPath

from sagewire.core.documents import Document, Page, ParsedDocument, RawSource
from sagewire.core.errors import SagewireError, UnreadableDocument, UnsupportedFormat
from sagewire.core.text import clean_text
from sagewire.parsing.reading import Reading


@dataclass(frozen=True, slots=True)
class _Format:
    """`module` has a function `read(content: bytes) -> Reading`, and is imported on first use."""

    label: str
    module: str
    suffixes: tuple[str, ...]
    media_types: tuple[str, ...]


_PLAIN = _Format("plain text", "plain", (".txt", ".text", ".rst", ".log"), ("text/plain",))
_FORMATS = (
    _Format("PDF", "pdf", (".pdf",), ("application/pdf",)),
    _Format("Markdown", "markdown", (".md", ".markdown"), ("text/markdown", "text/x-markdown")),
    _PLAIN,
)


class FileParser:
    """Reads PDF, Markdown and plain text. One parser may serve many threads."""

    def check(self, name: str) -> None:
        """Raise `UnsupportedFormat` if no file of this name would be read."""
        _format_of(name, None)

    def parse(self, source: RawSource) -> ParsedDocument:
        """Read the source into pages, or raise `UnreadableDocument` with the cause."""
        module = _format_of(source.name, source.media_type).module
        content = source.read()
        if not content:
            raise UnreadableDocument("The file is empty.")
        read = import_module(f"sagewire.parsing.{module}").read
        try:
            reading: Reading = read(content)
        except SagewireError:
            raise
        except Exception as error:  # One odd file must not stop the rest of its folder.
            raise UnreadableDocument(f"The parser failed on it: {error!r:.200}.") from error
        pages = [Page(number, clean_text(text)) for number, text in enumerate(reading.pages, 1)]
        if not any(page.text.strip() for page in pages):
            raise UnreadableDocument("No text was found in the file.")
        return ParsedDocument(Document.of(source.name, content), pages, reading.warnings)


def _format_of(name: str, media_type: str | None) -> _Format:
    suffix = PurePosixPath(name.replace("\\", "/")).suffix.lower()
    essence = (media_type or "").partition(";")[0].strip().lower()
    matches = [known for known in _FORMATS if suffix in known.suffixes]
    matches += [known for known in _FORMATS if essence in known.media_types]
    if matches:
        return matches[0]
    if not suffix:
        return _PLAIN
    offer = ", ".join(f"{known.label} ({' '.join(known.suffixes)})" for known in _FORMATS)
    raise UnsupportedFormat(f"{suffix} files are not read. Convert it to one of: {offer}.")
