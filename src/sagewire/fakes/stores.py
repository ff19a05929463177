"""Three separate stores and a cache, in dictionaries."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from sagewire.core.documents import Chunk, Document, EmbeddedChunk, Reference, ScoredChunk, Vector
from sagewire.core.overlap import overlaps
from sagewire.core.scope import Scope

Item = TypeVar("Item")


@dataclass
class _Store(Generic[Item]):
    """`items` is keyed by namespace, then by document id, then by the item's own id."""

    items: dict[str, dict[str, dict[str, Item]]] = field(default_factory=dict)

    async def delete(self, scope: Scope, document_id: str) -> None:
        self.items.get(scope.namespace, {}).pop(document_id, None)

    def _put(self, scope: Scope, document_id: str, item_id: str, item: Item) -> None:
        self.items.setdefault(scope.namespace, {}).setdefault(document_id, {})[item_id] = item

    def _all(self, scope: Scope) -> Iterable[Item]:
        return (
            item for own in self.items.get(scope.namespace, {}).values() for item in own.values()
        )


class FakeVectorStore(_Store[EmbeddedChunk]):
    async def upsert(self, scope: Scope, records: Sequence[EmbeddedChunk]) -> None:
        for record in records:
            self._put(scope, record.chunk.document_id, record.chunk.id, record)

    async def search(self, scope: Scope, query_vector: Vector, *, k: int) -> Sequence[ScoredChunk]:
        admitted = (one for one in self._all(scope) if _admits(scope, one.chunk))
        return _top(
            (ScoredChunk(one.chunk, _cosine(one.vector, query_vector)) for one in admitted), k
        )


class FakeLexicalStore(_Store[Chunk]):
    async def index(self, scope: Scope, chunks: Sequence[Chunk]) -> None:
        for chunk in chunks:
            self._put(scope, chunk.document_id, chunk.id, chunk)

    async def search(self, scope: Scope, query: str, *, k: int) -> Sequence[ScoredChunk]:
        chunks = [chunk for chunk in self._all(scope) if _admits(scope, chunk)]
        scored = map(ScoredChunk, chunks, overlaps(query, [chunk.embed_text for chunk in chunks]))
        return _top((one for one in scored if one.score), k)


class FakeDocumentStore(_Store[Document]):
    async def save(self, scope: Scope, document: Document, chunks: Sequence[Chunk]) -> None:
        self._put(scope, document.id, document.id, document)

    async def find_by_hash(self, scope: Scope, content_hash: str) -> Document | None:
        return next(
            (one for one in await self.list(scope) if one.content_hash == content_hash), None
        )

    async def get(self, scope: Scope, document_id: str) -> Document | None:
        return next((one for one in await self.list(scope) if one.id == document_id), None)

    async def list(self, scope: Scope) -> Sequence[Document]:
        documents = self._all(scope)
        return [
            one for one in documents if scope.admits(Reference(one.id, one.source, one.metadata))
        ]


@dataclass
class FakeCache:
    items: dict[str, str] = field(default_factory=dict)

    async def get(self, key: str) -> str | None:
        return self.items.get(key)

    async def set(self, key: str, value: str) -> None:
        self.items[key] = value


def _admits(scope: Scope, chunk: Chunk) -> bool:
    return scope.admits(Reference(chunk.document_id, chunk.source, chunk.metadata))


def _cosine(a: Vector, b: Vector) -> float:
    return sum(x * y for x, y in zip(a, b, strict=True)) / (math.hypot(*a) * math.hypot(*b) or 1)


def _top(scored: Iterable[ScoredChunk], k: int) -> list[ScoredChunk]:
    return sorted(scored, key=lambda one: -one.score)[:k]
