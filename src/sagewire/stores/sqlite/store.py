"""The embedded store's asynchronous face."""

import asyncio
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Self

from sagewire.core.documents import (
    Document,
    DocumentRecord,
    EmbeddedChunk,
    Page,
    Reference,
    ScoredChunk,
    Vector,
)
from sagewire.core.scope import Scope
from sagewire.core.syncing import PathNote
from sagewire.stores.sqlite import writes
from sagewire.stores.sqlite.amending import amend
from sagewire.stores.sqlite.database import Lane
from sagewire.stores.sqlite.embedders import EmbedderGuard
from sagewire.stores.sqlite.reads import Reads
from sagewire.stores.sqlite.rows import PackedDocument
from sagewire.stores.views import DocumentView, LexicalView, VectorView


class SqliteStore:
    """A `Backend` with its three views. Any number of processes may share the file."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path)
        self.vector_store = VectorView(self)
        self.lexical_store = LexicalView(self)
        self.document_store = DocumentView(self)
        self._reader = Lane(self.path, writes=False)
        self._writer = Lane(self.path, writes=True)
        self._reads = Reads()
        self._guard = EmbedderGuard(self.path)

    async def __aenter__(self) -> Self:
        """Create the file or check its format now, rather than on first use."""
        try:
            await self._reader.run(self._guard.check)
        except BaseException:
            await self.aclose()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        await self._reader.close()
        await self._writer.close()

    async def use_embedder(self, name: str, fingerprint: str) -> None:
        """Say whose vectors will be written and searched for. Raises if others are stored."""
        self._guard = EmbedderGuard(self.path, name, fingerprint)
        await self._reader.run(self._guard.check)

    async def put(self, scope: Scope, record: DocumentRecord, reference: Reference) -> None:
        packed = await asyncio.to_thread(PackedDocument.of, record, reference)
        await self._writer.run(writes.put, scope, packed, reference, self._guard)

    async def amend(
        self, scope: Scope, document: Document, chunks: Sequence[EmbeddedChunk]
    ) -> None:
        await self._writer.run(amend, scope, document, chunks, self._guard)

    async def link(self, scope: Scope, reference: Reference) -> Sequence[str] | None:
        return await self._writer.run(writes.link, scope, reference)

    async def unlink(self, scope: Scope, keys: Sequence[str]) -> None:
        if keys:
            await self._writer.run(writes.unlink, scope, keys)

    async def references(self, scope: Scope) -> Sequence[Reference]:
        return await self._reader.run(self._reads.references, scope)

    async def annotate(self, scope: Scope, notes: Mapping[str, PathNote]) -> None:
        await self._writer.run(writes.annotate, scope, notes)

    async def notes(self, scope: Scope) -> Mapping[str, PathNote]:
        return await self._reader.run(self._reads.notes, scope)

    async def vectors(self, scope: Scope, document_id: str) -> Mapping[str, Vector]:
        return await self._reader.run(self._reads.vectors, scope, document_id)

    async def documents(self, scope: Scope, document_id: str | None = None) -> Sequence[Document]:
        return await self._reader.run(self._reads.documents, scope, document_id)

    async def page(self, scope: Scope, document_id: str, number: int) -> Page | None:
        return await self._reader.run(self._reads.page, scope, document_id, number)

    async def nearest(self, scope: Scope, vector: Vector, k: int) -> Sequence[ScoredChunk]:
        return await self._reader.run(self._reads.nearest, scope, vector, k, self._guard)

    async def matching(self, scope: Scope, query: str, k: int) -> Sequence[ScoredChunk]:
        return await self._reader.run(self._reads.matching, scope, query, k)
