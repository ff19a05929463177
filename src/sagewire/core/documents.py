"""What ingestion works on: a source's bytes, its pages, and the chunks cut from them."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path, PurePath
from types import MappingProxyType
from typing import Any, NamedTuple, Self

from sagewire.core.errors import InvalidInput

Vector = tuple[float, ...]
Metadata = Mapping[str, Any]


def freeze(value: object, name: str) -> None:
    """Replace a frozen dataclass's mapping with a read-only copy."""
    object.__setattr__(value, name, MappingProxyType(dict(getattr(value, name))))


def as_names(names: Sequence[str], what: str) -> tuple[str, ...]:
    """Return `names` as a tuple, refusing the bare string that would be read letter by letter."""
    listed = isinstance(names, list | tuple | set | frozenset)
    if not listed or not all(isinstance(name, str) for name in names):
        raise InvalidInput(f"{what} must be a list of strings, not {names!r:.80}.")
    return tuple(names)


def name_as_title(name: str) -> str:
    return PurePath(name).stem.replace("_", " ")


@dataclass(frozen=True, slots=True)
class RawSource:
    """A file to ingest, given as bytes or as a path."""

    name: str
    content: bytes | None = field(default=None, repr=False)
    path: str | None = None
    media_type: str | None = None
    metadata: Metadata = field(default_factory=dict, hash=False)
    groups: Sequence[str] = ()

    def __post_init__(self) -> None:
        if self.content is None and self.path is None:
            raise InvalidInput(f"The source {self.name!r} needs either content or a path.")
        if isinstance(self.content, str):
            raise InvalidInput(f"The content of {self.name!r} must be bytes: use text.encode().")
        freeze(self, "metadata")
        object.__setattr__(self, "groups", as_names(self.groups, "groups"))

    def read(self) -> bytes:
        return Path(str(self.path)).read_bytes() if self.content is None else self.content


@dataclass(frozen=True, slots=True)
class Document:
    """Content, identified by its hash. A store's listing also fills in the two counts."""

    id: str
    source: str
    content_hash: str
    metadata: Metadata = field(default_factory=dict, hash=False)
    pages: int = field(default=0, compare=False)
    chunks: int = field(default=0, compare=False)

    def __post_init__(self) -> None:
        freeze(self, "metadata")

    @classmethod
    def of(cls, name: str, content: bytes) -> Self:
        content_hash = hashlib.sha256(content).hexdigest()
        return cls(content_hash[:16], name, content_hash)


@dataclass(frozen=True, slots=True)
class Reference:
    """One way that a document entered a namespace: an upload, or a synced file.

    `path` is the file's absolute path and `stamp` changes whenever the file does. An upload has
    neither, and is told from other uploads of the same content by its name and groups. A store
    fills in the document's `warnings`.
    """

    document_id: str
    name: str
    metadata: Metadata = field(default_factory=dict, hash=False)
    groups: tuple[str, ...] = ()
    path: str | None = None
    stamp: str = ""
    warnings: tuple[str, ...] = field(default=(), compare=False)

    def __post_init__(self) -> None:
        freeze(self, "metadata")

    @property
    def key(self) -> str:
        """What a later reference must share to replace this one."""
        return self.path or f"{self.document_id}:{self.name!r}:{sorted(self.groups)}"


class PageRoute(StrEnum):
    TEXT = "text"
    VISION = "vision"


@dataclass(frozen=True, slots=True)
class PageImage:
    ref: str
    data: bytes | None = field(default=None, repr=False)


@dataclass(frozen=True, slots=True)
class PageLayout:
    text_chars: int = 0
    image_area_ratio: float = 0.0
    bitmap_area: float = 0.0


class TextBox(NamedTuple):
    """Where `text[start:end]` is on the page as displayed, in shares of its width and height."""

    start: int
    end: int
    left: float
    top: float
    right: float
    bottom: float


@dataclass(frozen=True, slots=True)
class Page:
    """One page, numbered from 1. `sagewire.core.segments` describes how `text` shows structure.

    `location` is what a person calls it, such as "slide 3", if the format has such a thing.
    """

    number: int
    text: str = ""
    image: PageImage | None = None
    layout: PageLayout | None = None
    location: str = ""
    boxes: Sequence[TextBox] = field(default=(), repr=False)

    def __post_init__(self) -> None:
        if self.number < 1:
            raise InvalidInput(f"Pages are numbered from 1, not {self.number}.")


@dataclass(frozen=True, slots=True)
class ParsedDocument:
    """A parser's result. `warnings` name whatever it could not read."""

    document: Document
    pages: Sequence[Page]
    warnings: Sequence[str] = ()


@dataclass(frozen=True, slots=True)
class Chunk:
    """A searchable stretch of one page: `text` is exactly `page.text[start:end]`.

    `headings` lead down to it from the document's `title`. `columns` is the header row of the
    table that it begins inside, if it does. `cut` says that its paragraph, list or table was too
    long for one chunk. `location` is its page's, or else its nearest heading.
    """

    id: str
    document_id: str
    text: str
    page: int
    ordinal: int
    embed_text: str = ""
    metadata: Metadata = field(default_factory=dict, hash=False)
    source: str = ""
    start: int = 0
    title: str = ""
    headings: tuple[str, ...] = ()
    columns: str = ""
    cut: bool = False
    location: str = ""

    def __post_init__(self) -> None:
        freeze(self, "metadata")
        if not self.embed_text:
            object.__setattr__(self, "embed_text", self.text)

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def place(self) -> str:
        """The title and headings on one line. The file's name stands in for a missing title."""
        title = self.title or name_as_title(self.source)
        return " > ".join(dict.fromkeys(filter(None, (title, *self.headings))))

    @property
    def passage(self) -> str:
        """The text with what it takes to understand it alone, as models are shown it."""
        return "\n".join(filter(None, (self.place, self.columns, self.text)))


@dataclass(frozen=True, slots=True)
class EmbeddedChunk:
    chunk: Chunk
    vector: Vector


@dataclass(frozen=True, slots=True)
class ScoredChunk:
    chunk: Chunk
    score: float


@dataclass(frozen=True, slots=True)
class DocumentRecord:
    """Everything that is stored for one document, to be written all at once or not at all."""

    document: Document
    content: bytes = field(repr=False)
    pages: Sequence[Page]
    chunks: Sequence[EmbeddedChunk]
    warnings: Sequence[str] = ()


@dataclass(frozen=True, slots=True)
class IngestionConfig:
    """Sizes are in tokens. A chunker may cut smaller chunks, to fit its embedder's window."""

    chunk_size: int = 512
    chunk_overlap: int = 64
    contextualize: bool = True

    def __post_init__(self) -> None:
        if not 0 <= self.chunk_overlap < self.chunk_size:
            raise InvalidInput(
                f"chunk_overlap ({self.chunk_overlap}) must be at least 0 "
                f"and less than chunk_size ({self.chunk_size})."
            )


@dataclass(frozen=True, slots=True)
class IngestionResult:
    """What one ingestion stored. Content that was already there reports no chunks."""

    document: Document
    chunk_count: int
    route_counts: Mapping[PageRoute, int] = field(default_factory=dict, hash=False)
    deduplicated: bool = False
    warnings: Sequence[str] = ()

    def __post_init__(self) -> None:
        freeze(self, "route_counts")
