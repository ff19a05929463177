"""From a source's bytes to a searchable document."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from sagewire.core import ports
from sagewire.core.documents import (
    Chunk,
    Document,
    DocumentRecord,
    IngestionConfig,
    IngestionResult,
    Page,
    PageRoute,
    ParsedDocument,
    RawSource,
    Reference,
)
from sagewire.core.errors import InaccessibleFile, TooLarge, UnreadableDocument
from sagewire.core.limits import MAX_FILE_BYTES, MIB
from sagewire.core.scope import Scope
from sagewire.core.text import clean_metadata, clean_text
from sagewire.rag.embedding import CachedContext, embed_chunks
from sagewire.rag.separate_stores import SeparateStores, writer_for
from sagewire.rag.tracing import Untraced


@dataclass(frozen=True)
class Synced:
    """A synced file's stamp, and the id of its version before, whose vectors may serve again.

    With `reread`, content that is stored with warnings is parsed once more.
    """

    stamp: str
    earlier_id: str | None
    reread: bool


class ScanClassifier:
    """The default `PageClassifier`: a page that is only a picture needs a model's eyes."""

    def classify(self, page: Page) -> PageRoute:
        return PageRoute.VISION if page.image and not page.text.strip() else PageRoute.TEXT


@dataclass(frozen=True, kw_only=True)
class IngestionPipeline:
    """Parses, chunks, embeds and stores. A document is stored whole or not at all."""

    parser: ports.DocumentParser
    chunker: ports.Chunker
    embedder: ports.Embedder
    vector_store: ports.VectorStore
    lexical_store: ports.LexicalStore
    document_store: ports.DocumentStore
    classifier: ports.PageClassifier | None = None
    contextualizer: ports.Contextualizer | None = None
    llm: ports.LLMClient | None = None
    cache: ports.Cache | None = None
    tracer: ports.Tracer | None = None

    async def ingest(
        self,
        source: RawSource,
        scope: Scope,
        config: IngestionConfig | None = None,
        *,
        synced: Synced | None = None,
    ) -> IngestionResult:
        """Store the source as an upload or, given `synced`, as the file at its path."""
        with (self.tracer or Untraced()).span("ingest", namespace=scope.namespace) as span:
            source, document = await asyncio.to_thread(read_once, source)
            reference = Reference(document.id, source.name, source.metadata, tuple(source.groups))
            if synced:
                reference = replace(reference, path=source.path, stamp=synced.stamp)
            warnings = await self._writer.link(scope, reference)
            if warnings is not None and not (warnings and synced and synced.reread):
                span.set(document_id=document.id, deduplicated=True)
                return IngestionResult(document, 0, deduplicated=True, warnings=tuple(warnings))
            with span.child("parse"):
                parsed = await asyncio.to_thread(self.parser.parse, source)
                pages, routes = await self._read_pages(parsed)
            own = replace(document, metadata=clean_metadata(parsed.document.metadata))
            with span.child("embed"):
                chunks = await self._chunks(scope, own, pages, config or IngestionConfig())
                earlier = synced and synced.earlier_id
                known = await self._writer.vectors(scope, earlier) if earlier else {}
                embedded = await embed_chunks(self.embedder, chunks, known)
            warnings = tuple(map(clean_text, parsed.warnings))
            with span.child("store"):
                record = DocumentRecord(own, source.read(), pages, embedded, warnings)
                await self._writer.put(scope, record, reference)
            span.set(document_id=document.id, pages=len(pages), chunks=len(chunks))
            metadata = {**own.metadata, **source.metadata}
            shown = replace(own, metadata=metadata, pages=len(pages), chunks=len(chunks))
            return IngestionResult(shown, len(chunks), routes, warnings=warnings)

    @cached_property
    def _writer(self) -> ports.Backend | SeparateStores:
        return writer_for(self.vector_store, self.lexical_store, self.document_store)

    async def _read_pages(self, parsed: ParsedDocument) -> tuple[list[Page], Counter[PageRoute]]:
        pages: list[Page] = []
        routes: Counter[PageRoute] = Counter()
        for page in parsed.pages:
            route = (self.classifier or ScanClassifier()).classify(page)
            routes[route] += 1
            if route is PageRoute.VISION and page.image and self.llm:
                page = replace(page, text=await self.llm.transcribe(page.image), boxes=())
            pages.append(replace(page, image=None))
        return await asyncio.to_thread(list, map(_cleaned, pages)), routes

    async def _chunks(
        self, scope: Scope, document: Document, pages: Sequence[Page], config: IngestionConfig
    ) -> Sequence[Chunk]:
        def cut() -> list[Chunk]:
            size, overlap = config.chunk_size, config.chunk_overlap
            texts = {page.number: page.text for page in pages}
            chunks = self.chunker.chunk(document, pages, size=size, overlap=overlap)
            return [_located(chunk, texts.get(chunk.page, "")) for chunk in chunks]

        if not (chunks := await asyncio.to_thread(cut)):
            raise UnreadableDocument("No text was found in it.")
        if not (self.contextualizer and config.contextualize):
            return chunks
        context = CachedContext(self.contextualizer, self.cache, scope.namespace)
        full_text = "\n\n".join(page.text for page in pages)
        return [await context.add_to(chunk, document, full_text) for chunk in chunks]


def _cleaned(page: Page) -> Page:
    return replace(page, text=clean_text(page.text), location=clean_text(page.location))


def _located(chunk: Chunk, page: str) -> Chunk:
    """A chunker need not say where its chunks start, but citations must."""
    if page.startswith(chunk.text, chunk.start):
        return chunk
    return replace(chunk, start=max(page.find(chunk.text), 0))


def read_once(source: RawSource) -> tuple[RawSource, Document]:
    """Read the source once, so that what is hashed is what is parsed and stored."""
    try:
        size = (
            Path(str(source.path)).stat().st_size if source.content is None else len(source.content)
        )
        if size > MAX_FILE_BYTES:
            raise TooLarge(f"It has {size // MIB:,} MiB; the limit is {MAX_FILE_BYTES // MIB} MiB.")
        content = source.read()
    except OSError as error:
        raise InaccessibleFile(f"It cannot be opened: {error.strerror}.") from error
    name, metadata = clean_text(source.name), clean_metadata(source.metadata)
    document = replace(Document.of(name, content), metadata=metadata)
    return replace(source, name=name, content=content, metadata=metadata), document
