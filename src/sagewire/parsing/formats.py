"""Which module reads which kind of file."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from pathlib import PurePosixPath
from types import MappingProxyType
from typing import Literal

from sagewire.core.documents import Document, Page, PageImage, ParsedDocument, RawSource, as_names
from sagewire.core.errors import InvalidInput, SagewireError, UnreadableDocument, UnsupportedFormat
from sagewire.core.ports import DocumentParser
from sagewire.core.text import clean_text
from sagewire.parsing.reading import NotText, Options, Reading


@dataclass(frozen=True, slots=True)
class _Format:
    """`module` has a function `read(content: bytes) -> Reading`, and is imported on first use.

    With `takes_options`, the function is `read(content: bytes, options: Options) -> Reading`.
    """

    module: str
    suffixes: tuple[str, ...]
    media_types: tuple[str, ...]
    takes_options: bool = False


_PLAIN = _Format("plain", (".txt", ".text", ".rst", ".log"), ("text/plain",))
_FORMATS = (
    _Format("pdf", (".pdf",), ("application/pdf",), takes_options=True),
    _Format("markdown", (".md", ".markdown"), ("text/markdown", "text/x-markdown")),
    _Format(
        "image",
        (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp", ".bmp"),
        ("image/png", "image/jpeg", "image/tiff", "image/webp", "image/bmp"),
        takes_options=True,
    ),
    _Format("web.html", (".html", ".htm", ".xhtml"), ("text/html", "application/xhtml+xml")),
    _Format("web.epub", (".epub",), ("application/epub+zip",)),
    _Format(
        "office.docx",
        (".docx", ".docm", ".dotx", ".doc"),
        ("application/vnd.openxmlformats-officedocument.wordprocessingml.document",),
    ),
    _Format(
        "office.pptx",
        (".pptx", ".pptm", ".ppsx", ".ppt"),
        ("application/vnd.openxmlformats-officedocument.presentationml.presentation",),
    ),
    _Format("office.odt", (".odt", ".ott"), ("application/vnd.oasis.opendocument.text",)),
    _Format("mail", (".eml",), ("message/rfc822",), takes_options=True),
    _Format(
        "tabular.delimited",
        (".csv", ".tsv", ".tab", ".psv"),
        ("text/csv", "text/tab-separated-values"),
    ),
    _Format(
        "tabular.workbook",
        (".xlsx", ".xlsm", ".xltx", ".xls", ".ods", ".ots"),
        (
            "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
            "application/vnd.ms-excel",
            "application/vnd.oasis.opendocument.spreadsheet",
        ),
    ),
    _Format(
        "json_data",
        (".json", ".jsonc", ".jsonl", ".ndjson"),
        ("application/json", "application/jsonl", "application/x-ndjson"),
    ),
    _Format(
        "source",
        (
            *(".py", ".pyi", ".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx", ".vue", ".svelte"),
            *(".c", ".h", ".cc", ".cpp", ".cxx", ".hpp", ".cs", ".go", ".rs", ".zig", ".swift"),
            *(".java", ".kt", ".kts", ".scala", ".groovy", ".gradle", ".dart", ".m", ".vb", ".fs"),
            *(".rb", ".php", ".pl", ".pm", ".lua", ".r", ".jl", ".ex", ".exs", ".erl", ".hs"),
            *(".clj", ".ml", ".sh", ".bash", ".zsh", ".ps1", ".bat", ".cmd", ".mk", ".cmake"),
            *(".sql", ".graphql", ".proto", ".css", ".scss", ".less", ".tf", ".hcl", ".nix"),
            *(".yaml", ".yml", ".toml", ".ini", ".cfg", ".conf", ".properties", ".xml", ".json5"),
        ),
        ("text/javascript", "text/x-python", "application/yaml", "application/xml", "text/xml"),
    ),
    _PLAIN,
)
_NAMES = {"makefile": ".mk", "dockerfile": ".sh", "gemfile": ".rb", "cmakelists.txt": ".cmake"}


class FileParser:
    """Reads documents in the calling thread. One parser may serve many threads.

    `passwords` are tried on locked PDFs. `scans` says what becomes of a page that is only a
    picture: "ocr" reads it if the `ocr` extra is installed, "image" returns it in `Page.image` for
    a model to transcribe, and "none" reports it. `parsers` maps a suffix, such as ".xyz", to a
    parser of your own, which is used instead of ours.
    """

    def __init__(
        self,
        *,
        passwords: Sequence[str] = (),
        scans: Literal["ocr", "image", "none"] = "ocr",
        parsers: Mapping[str, DocumentParser] = MappingProxyType({}),
    ) -> None:
        if scans not in ("ocr", "image", "none"):
            raise InvalidInput(f"scans must be 'ocr', 'image' or 'none', not {scans!r}.")
        for suffix in parsers:
            if not suffix or _suffix(f"name{suffix}") != suffix.lower():
                raise InvalidInput(f"A parser is given for a suffix like '.xyz', not {suffix!r}.")
        able = scans == "image" or (scans == "ocr" and find_spec("rapidocr"))
        self.options = Options(as_names(passwords, "passwords"), scans if able else "")
        self._parsers = {suffix.lower(): parser for suffix, parser in parsers.items()}

    @property
    def reads_scans(self) -> str:
        """How scans are read: "ocr", "image", or "" if they are not."""
        return self.options.scans

    def registered(self, name: str) -> DocumentParser | None:
        """The one of `parsers` that reads files of this name, if any does."""
        return self._parsers.get(_suffix(name))

    def check(self, name: str) -> None:
        """Raise `UnsupportedFormat` if no file of this name would be read."""
        if not self.registered(name):
            _format_of(name, None)

    def parse(self, source: RawSource) -> ParsedDocument:
        """Read the source into pages, or raise `UnreadableDocument` with the cause."""
        parser = self.registered(source.name)
        with _failing_alone():
            return parser.parse(source) if parser else parse(source, self.options)


def parse(source: RawSource, options: Options) -> ParsedDocument:
    """Read a source in one of our formats. A format that holds other files calls this for them."""
    known = _format_of(source.name, source.media_type)
    content = source.read()
    if not content:
        raise UnreadableDocument("The file is empty.")
    read = import_module(f"sagewire.parsing.{known.module}").read
    try:
        with _failing_alone():
            reading: Reading = read(content, options) if known.takes_options else read(content)
    except NotText as error:
        if _suffix(source.name):
            raise UnreadableDocument(str(error)) from error
        # With no suffix, it never claimed to be text.
        raise UnsupportedFormat(str(error)) from error
    document = Document.of(source.name, content)
    pages = [_page(document, reading, index) for index in range(len(reading.pages))]
    if not any(page.image or page.text.strip() for page in pages):
        raise UnreadableDocument("No text was found in the file.")
    return ParsedDocument(document, pages, reading.warnings)


@contextmanager
def _failing_alone() -> Iterator[None]:
    """One odd file must not stop the rest of its folder."""
    try:
        yield
    except (SagewireError, MemoryError):
        raise
    except Exception as error:
        raise UnreadableDocument(f"The parser failed on it: {error!r:.200}.") from error


def _page(document: Document, reading: Reading, index: int) -> Page:
    number, image = index + 1, reading.images.get(index)
    return Page(
        number,
        clean_text(reading.pages[index]),
        PageImage(f"{document.id}/{number}", image) if image else None,
        location=clean_text(reading.locations[index]) if reading.locations else "",
        boxes=reading.boxes[index] if reading.boxes else (),
    )


def _suffix(name: str) -> str:
    """The ".0" of "Apache-2.0" is none, and a Makefile's name says as much as ".mk" would."""
    path = PurePosixPath(name.replace("\\", "/").lower())
    return _NAMES.get(path.name) or ("" if path.suffix[1:].isdigit() else path.suffix)


def _format_of(name: str, media_type: str | None) -> _Format:
    suffix = _suffix(name)
    essence = (media_type or "").partition(";")[0].strip().lower()
    matches = [known for known in _FORMATS if suffix in known.suffixes]
    matches += [known for known in _FORMATS if essence in known.media_types]
    if matches:
        return matches[0]
    if not suffix:
        return _PLAIN
    raise UnsupportedFormat(f"{suffix} files are not read. Convert it to PDF, DOCX, XLSX or text.")
