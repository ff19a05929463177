"""From a source's bytes to a searchable document."""

import asyncio
import hashlib
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from sagewire.core import ports
from sagewire.core.documents import (
    Chunk,
    Document,
    DocumentRecord,
    EmbeddedChunk,
    IngestionConfig,
    IngestionResult,
    Page,
    PageRoute,
    ParsedDocument,
    RawSource,
    Reference,
)
from sagewire.core.errors import InvalidInput, TooLarge, UnreadableDocument
from sagewire.core.limits import MAX_FILE_BYTES, MIB
from sagewire.core.scope import Scope
from sagewire.core.text import clean_metadata, clean_text
from sagewire.rag.separate_stores import writer_for
from sagewire.rag.tracing import Untraced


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
        stamp: str | None = None,
    ) -> IngestionResult:
        """Store the source as an upload or, given a `stamp`, as the synced file at its path."""
        config = config or IngestionConfig()
        with (self.tracer or Untraced()).span("ingest", namespace=scope.namespace) as span:
            source, document = await asyncio.to_thread(read_once, source)
            reference = Reference(document.id, source.name, source.metadata, tuple(source.groups))
            if stamp is not None:
                reference = replace(reference, path=source.path, stamp=stamp)
            writer = writer_for(self.vector_store, self.lexical_store, self.document_store)
            if (warnings := await writer.link(scope, reference)) is not None:
                span.set(document_id=document.id, deduplicated=True)
                return IngestionResult(document, 0, deduplicated=True, warnings=tuple(warnings))
            with span.child("parse"):
                parsed = await asyncio.to_thread(self.parser.parse, source)
                pages, routes = await self._read_pages(parsed)
            own = replace(document, metadata=clean_metadata(parsed.document.metadata))
            with span.child("embed"):
                chunks = await self._embedded_chunks(scope, own, pages, config)
            warnings = tuple(map(clean_text, parsed.warnings))
            with span.child("store"):
                record = DocumentRecord(own, source.read(), pages, chunks, warnings)
                await writer.put(scope, record, reference)
            span.set(document_id=document.id, pages=len(pages), chunks=len(chunks))
            shown = replace(own, metadata={**own.metadata, **source.metadata})
            return IngestionResult(shown, len(chunks), routes, warnings=warnings)

    async def _read_pages(self, parsed: ParsedDocument) -> tuple[list[Page], Counter[PageRoute]]:
        pages: list[Page] = []
        routes: Counter[PageRoute] = Counter()
        for page in parsed.pages:
            route = self.classifier.classify(page) if self.classifier else PageRoute.TEXT
            routes[route] += 1
            text = page.text
            if route is PageRoute.VISION and page.image and self.llm:
                text = await self.llm.transcribe(page.image)
            pages.append(Page(page.number, await asyncio.to_thread(clean_text, text)))
        return pages, routes

    async def _embedded_chunks(
        self, scope: Scope, document: Document, pages: Sequence[Page], config: IngestionConfig
    ) -> list[EmbeddedChunk]:
        chunks = await asyncio.to_thread(
            self.chunker.chunk,
            document,
            pages,
            size=config.chunk_size,
            overlap=config.chunk_overlap,
        )
        if not chunks:
            raise UnreadableDocument("No text was found in it.")
        if self.contextualizer and config.contextualize:
            full_text = "\n\n".join(page.text for page in pages)
            chunks = [await self._in_context(scope, document, chunk, full_text) for chunk in chunks]
        vectors = await self.embedder.embed([chunk.embed_text for chunk in chunks])
        if len(vectors) != len(chunks):
            raise InvalidInput(f"The embedder gave {len(vectors)} vectors for {len(chunks)} texts.")
        return list(map(EmbeddedChunk, chunks, vectors))

    async def _in_context(
        self, scope: Scope, document: Document, chunk: Chunk, full_text: str
    ) -> Chunk:
        assert self.contextualizer is not None
        inputs = f"{scope.namespace}\n{document.content_hash}\n{chunk.page}\n{chunk.embed_text}"
        key, text = f"context:{hashlib.sha256(inputs.encode()).hexdigest()}", None
        with suppress(Exception):
            text = await self.cache.get(key) if self.cache is not None else None
        if text is None:
            text = await self.contextualizer.contextualize(document, chunk, full_text=full_text)
            with suppress(Exception):
                if self.cache is not None:
                    await self.cache.set(key, text)
        return replace(chunk, embed_text=clean_text(text))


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
        raise UnreadableDocument(f"It cannot be opened: {error.strerror}.") from error
    name, metadata = clean_text(source.name), clean_metadata(source.metadata)
    document = replace(Document.of(name, content), metadata=metadata)
    return replace(source, name=name, content=content, metadata=metadata), document
