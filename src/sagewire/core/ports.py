"""The seams of the engine. Anything with these methods can be plugged in."""

from collections.abc import AsyncIterator, Mapping, Sequence
from types import TracebackType
from typing import Any, Protocol, runtime_checkable

from sagewire.core.answers import Excerpt, Support, Turn
from sagewire.core.documents import (
    Chunk,
    Document,
    DocumentRecord,
    EmbeddedChunk,
    Page,
    PageImage,
    PageRoute,
    ParsedDocument,
    RawSource,
    Reference,
    ScoredChunk,
    Vector,
)
from sagewire.core.scope import Scope
from sagewire.core.syncing import PathNote

# Ingestion


@runtime_checkable
class DocumentParser(Protocol):
    def parse(self, source: RawSource) -> ParsedDocument:
        """Read the source into pages, or raise `UnreadableDocument`. Runs in a thread."""


class FolderParser(DocumentParser, Protocol):
    """What a sync needs to know of its parser."""

    @property
    def reads_scans(self) -> str:
        """The way in which scans are read, or "" if they are not."""

    def check(self, name: str) -> None:
        """Raise `UnsupportedFormat` for a file that need not even be opened."""


@runtime_checkable
class PageClassifier(Protocol):
    def classify(self, page: Page) -> PageRoute:
        """Say whether the page's text will do, or a model must transcribe its image."""


@runtime_checkable
class Chunker(Protocol):
    def chunk(
        self, document: Document, pages: Sequence[Page], *, size: int, overlap: int
    ) -> Sequence[Chunk]:
        """Cut the pages into chunks of at most `size` tokens. Runs in a thread."""


@runtime_checkable
class Contextualizer(Protocol):
    async def contextualize(self, document: Document, chunk: Chunk, *, full_text: str) -> str:
        """Return the complete text to embed for this chunk."""


# Models


@runtime_checkable
class Embedder(Protocol):
    async def embed(self, texts: Sequence[str]) -> Sequence[Vector]:
        """Return one vector for each text, in order."""


@runtime_checkable
class QueryEmbedder(Embedder, Protocol):
    """An embedder that treats questions differently from passages."""

    async def embed_query(self, text: str) -> Vector: ...


@runtime_checkable
class Reranker(Protocol):
    async def rerank(
        self, query: str, candidates: Sequence[ScoredChunk], *, top_k: int
    ) -> Sequence[ScoredChunk]:
        """Return the best `top_k` candidates, best first, with the reranker's own scores."""


@runtime_checkable
class Reader(Protocol):
    async def read(self, question: str, parts: Sequence[str], *, context: str) -> Sequence[float]:
        """For each part of a passage, by how many logits its best answer beats "no answer"."""


@runtime_checkable
class Judge(Protocol):
    async def relevance(self, question: str, texts: Sequence[str]) -> Sequence[float]:
        """For each text, the logit that it bears on the question."""


@runtime_checkable
class LLMClient(Protocol):
    def generate(self, prompt: str) -> AsyncIterator[str]:
        """Stream the reply's text, and raise if it does not end properly."""

    async def transcribe(self, image: PageImage) -> str: ...


@runtime_checkable
class Answerer(Protocol):
    def answer(self, question: str, sources: Sequence[ScoredChunk]) -> AsyncIterator[str | Excerpt]:
        """Stream a reply in which `[1]` cites the first source, or else `NOT_FOUND_MESSAGE`."""


@runtime_checkable
class SupportChecker(Protocol):
    async def check(self, claim: str, chunks: Sequence[Chunk]) -> Support:
        """Say whether the chunks, alone or together, back one sentence of an answer."""


class Entailment(Protocol):
    async def entailment(self, premises: Sequence[str], claim: str) -> Sequence[float]:
        """For each premise, the chance that the claim follows from it."""


@runtime_checkable
class QueryRewriter(Protocol):
    async def rewrite(self, question: str, history: Sequence[Turn]) -> str:
        """Return a question that means the same without the history."""


# Stores


@runtime_checkable
class VectorStore(Protocol):
    async def upsert(self, scope: Scope, records: Sequence[EmbeddedChunk]) -> None: ...

    async def search(self, scope: Scope, query_vector: Vector, *, k: int) -> Sequence[ScoredChunk]:
        """Return the `k` nearest chunks among those that the scope admits."""

    async def delete(self, scope: Scope, document_id: str) -> None: ...


@runtime_checkable
class LexicalStore(Protocol):
    async def index(self, scope: Scope, chunks: Sequence[Chunk]) -> None: ...

    async def search(self, scope: Scope, query: str, *, k: int) -> Sequence[ScoredChunk]:
        """Return the best `k` admitted chunks that have any of the query's words."""

    async def delete(self, scope: Scope, document_id: str) -> None: ...


@runtime_checkable
class DocumentStore(Protocol):
    async def save(self, scope: Scope, document: Document, chunks: Sequence[Chunk]) -> None: ...

    async def find_by_hash(self, scope: Scope, content_hash: str) -> Document | None: ...

    async def get(self, scope: Scope, document_id: str) -> Document | None: ...

    async def list(self, scope: Scope) -> Sequence[Document]: ...

    async def delete(self, scope: Scope, document_id: str) -> None: ...


@runtime_checkable
class Backend(Protocol):
    """What stands behind three store views: writes that are whole or absent, and references."""

    async def put(self, scope: Scope, record: DocumentRecord, reference: Reference) -> None:
        """Store a document and a reference to it in one transaction."""

    async def link(self, scope: Scope, reference: Reference) -> Sequence[str] | None:
        """Add a reference to stored content and return its warnings, or None if it is not there."""

    async def unlink(self, scope: Scope, keys: Sequence[str]) -> None:
        """Remove references. Here and above, a document goes when its last reference does."""

    async def references(self, scope: Scope) -> Sequence[Reference]: ...

    async def vectors(self, scope: Scope, document_id: str) -> Mapping[str, Vector]:
        """A document's vectors, by the text that each was made from."""

    async def notes(self, scope: Scope) -> Mapping[str, PathNote]: ...

    async def annotate(self, scope: Scope, notes: Mapping[str, PathNote]) -> None:
        """Replace the notes of these paths. A blank note is the same as none."""


@runtime_checkable
class StoreView(Protocol):
    """A vector, lexical or document store that shares its backend with the other two."""

    @property
    def backend(self) -> Backend: ...


@runtime_checkable
class Cache(Protocol):
    """A place for results that can be made again. A failure counts as a miss."""

    async def get(self, key: str) -> str | None: ...

    async def set(self, key: str, value: str) -> None: ...


# Tracing


@runtime_checkable
class Span(Protocol):
    def __enter__(self) -> "Span": ...

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
        /,
    ) -> bool | None: ...

    def set(self, **attributes: Any) -> None: ...

    def child(self, name: str, **attributes: Any) -> "Span": ...


@runtime_checkable
class Tracer(Protocol):
    def event(self, name: str, **fields: Any) -> None: ...

    def span(self, name: str, **attributes: Any) -> Span: ...
