"""The three store ports, as views of one backend.

Whichever view a chunk is written through, it belongs to its document; and whichever view a
document is deleted through, it goes from all three.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Protocol

from sagewire.core.documents import Chunk, Document, EmbeddedChunk, ScoredChunk, Vector
from sagewire.core.ports import Backend
from sagewire.core.scope import Scope


class ViewedBackend(Backend, Protocol):
    async def amend(
        self, scope: Scope, document: Document, chunks: Sequence[EmbeddedChunk]
    ) -> None:
        """Merge into what is stored. An empty vector or content hash means "not given"."""

    async def nearest(self, scope: Scope, vector: Vector, k: int) -> Sequence[ScoredChunk]: ...

    async def matching(self, scope: Scope, query: str, k: int) -> Sequence[ScoredChunk]: ...

    async def documents(self, scope: Scope, document_id: str | None = None) -> Sequence[Document]:
        """The documents that the scope admits, or only the one with this id."""


@dataclass(frozen=True)
class _View:
    backend: ViewedBackend

    async def delete(self, scope: Scope, document_id: str) -> None:
        references = await self.backend.references(scope)
        keys = [one.key for one in references if one.document_id == document_id]
        await self.backend.unlink(scope, keys)

    async def _add(self, scope: Scope, records: Sequence[EmbeddedChunk]) -> None:
        for document_id, group in groupby(records, lambda record: record.chunk.document_id):
            own = list(group)
            first = own[0].chunk
            unsaved = Document(document_id, first.source, "", first.metadata)
            await self.backend.amend(scope, unsaved, own)


class VectorView(_View):
    async def upsert(self, scope: Scope, records: Sequence[EmbeddedChunk]) -> None:
        await self._add(scope, records)

    async def search(self, scope: Scope, query_vector: Vector, *, k: int) -> Sequence[ScoredChunk]:
        return await self.backend.nearest(scope, query_vector, k)


class LexicalView(_View):
    async def index(self, scope: Scope, chunks: Sequence[Chunk]) -> None:
        await self._add(scope, [EmbeddedChunk(chunk, ()) for chunk in chunks])

    async def search(self, scope: Scope, query: str, *, k: int) -> Sequence[ScoredChunk]:
        return await self.backend.matching(scope, query, k)


class DocumentView(_View):
    async def save(self, scope: Scope, document: Document, chunks: Sequence[Chunk]) -> None:
        await self.backend.amend(scope, document, [EmbeddedChunk(chunk, ()) for chunk in chunks])

    async def find_by_hash(self, scope: Scope, content_hash: str) -> Document | None:
        documents = await self.backend.documents(scope)
        return next((one for one in documents if one.content_hash == content_hash), None)

    async def get(self, scope: Scope, document_id: str) -> Document | None:
        return next(iter(await self.backend.documents(scope, document_id)), None)

    async def list(self, scope: Scope) -> Sequence[Document]:
        return await self.backend.documents(scope)
