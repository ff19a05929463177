"""Writing one document to three stores that share no transaction."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sagewire.core.documents import DocumentRecord, Reference
from sagewire.core.errors import InvalidInput
from sagewire.core.ports import Backend, DocumentStore, LexicalStore, StoreView, VectorStore
from sagewire.core.scope import Scope


@dataclass(frozen=True)
class SeparateStores:
    """The document is saved last, so one that is listed is whole, and a failure is undone."""

    vectors: VectorStore
    keywords: LexicalStore
    documents: DocumentStore

    async def link(self, scope: Scope, reference: Reference) -> Sequence[str] | None:
        if reference.groups:
            raise InvalidInput("Separate stores cannot limit a document to groups.")
        found = await self.documents.get(Scope(scope.namespace), reference.document_id)
        return None if found is None else ()

    async def put(self, scope: Scope, record: DocumentRecord, reference: Reference) -> None:
        # With no references to look up, each store needs its own copy of the metadata.
        metadata = {**record.document.metadata, **reference.metadata}
        chunks = [
            replace(one.chunk, source=reference.name, metadata={**one.chunk.metadata, **metadata})
            for one in record.chunks
        ]
        embedded = [replace(one, chunk=c) for one, c in zip(record.chunks, chunks, strict=True)]
        try:
            await self.vectors.upsert(scope, embedded)
            await self.keywords.index(scope, chunks)
            await self.documents.save(scope, replace(record.document, metadata=metadata), chunks)
        except BaseException:
            stores = (self.documents, self.keywords, self.vectors)
            deletes = (store.delete(Scope(scope.namespace), record.document.id) for store in stores)
            await asyncio.gather(*deletes, return_exceptions=True)
            raise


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
