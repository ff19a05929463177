"""Writing one document to three stores that share no transaction."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from sagewire.core.documents import DocumentRecord, EmbeddedChunk, Reference, Vector
from sagewire.core.errors import InvalidInput
from sagewire.core.ports import Backend, DocumentStore, LexicalStore, StoreView, VectorStore
from sagewire.core.scope import Scope


@dataclass(frozen=True)
class SeparateStores:
    """The document is saved last, so one that is listed is whole, and a failure is undone."""

    vector_store: VectorStore
    lexical_store: LexicalStore
    document_store: DocumentStore

    async def link(self, scope: Scope, reference: Reference) -> Sequence[str] | None:
        if reference.groups:
            raise InvalidInput("Separate stores cannot limit a document to groups.")
        found = await self.document_store.get(Scope(scope.namespace), reference.document_id)
        return None if found is None else ()

    async def put(self, scope: Scope, record: DocumentRecord, reference: Reference) -> None:
        # With no references to look up, each store needs its own copy of the metadata.
        metadata = {**record.document.metadata, **reference.metadata}
        chunks = [
            replace(one.chunk, source=reference.name, metadata={**one.chunk.metadata, **metadata})
            for one in record.chunks
        ]
        vectors = (tuple(one.vector) for one in record.chunks)
        try:
            await self.vector_store.upsert(scope, list(map(EmbeddedChunk, chunks, vectors)))
            await self.lexical_store.index(scope, chunks)
            await self.document_store.save(
                scope, replace(record.document, metadata=metadata), chunks
            )
        except BaseException:
            await self._undo(Scope(scope.namespace), record.document.id)
            raise

    async def vectors(self, scope: Scope, document_id: str) -> Mapping[str, Vector]:
        """The ports give no way to read vectors back."""
        return {}

    async def _undo(self, scope: Scope, document_id: str) -> None:
        with suppress(Exception):
            # Another ingestion of the same bytes may have finished meanwhile.
            if await self.document_store.get(scope, document_id):
                return
        stores = (self.lexical_store, self.vector_store)
        await asyncio.gather(
            *(s.delete(scope, document_id) for s in stores), return_exceptions=True
        )


def writer_for(
    vectors: VectorStore, keywords: LexicalStore, documents: DocumentStore
) -> Backend | SeparateStores:
    """The one backend behind all three stores, if there is one."""
    stores = (vectors, keywords, documents)
    # A wrapper that forwards attributes is not a view: its own methods must still be called.
    backends = [s.backend for s in stores if isinstance(s, StoreView) and "backend" in dir(s)]
    if len(backends) == len(stores) and all(backend is backends[0] for backend in backends):
        return backends[0]
    return SeparateStores(vectors, keywords, documents)
