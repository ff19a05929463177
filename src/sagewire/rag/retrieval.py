"""Hybrid search: keywords and vectors side by side, fused, then reranked."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from sagewire.core import ports
from sagewire.core.answers import QueryOptions
from sagewire.core.documents import Chunk, Reference, ScoredChunk, Vector
from sagewire.core.scope import Scope


@dataclass(frozen=True)
class Retriever:
    embedder: ports.Embedder
    vector_store: ports.VectorStore
    lexical_store: ports.LexicalStore
    reranker: ports.Reranker

    async def sources(self, query: str, scope: Scope, options: QueryOptions) -> list[ScoredChunk]:
        """The passages to answer from, best first."""
        k = min(options.rerank_k, options.context_k)
        found = await self.search(query, scope, k=k, candidates=options.retrieve_k)
        return [one for one in found if one.score >= options.min_score]

    async def search(
        self, query: str, scope: Scope, *, k: int, candidates: int
    ) -> list[ScoredChunk]:
        """The best `k` of `candidates` passages, with the reranker's scores."""

        async def by_meaning() -> Sequence[ScoredChunk]:
            vector = await embed_query(self.embedder, query)
            return await self.vector_store.search(scope, vector, k=candidates)

        rankings = await asyncio.gather(
            self.lexical_store.search(scope, query, k=candidates), by_meaning()
        )
        # A store of somebody else's may not know every kind of filter.
        admitted = [[one for one in found if _passes(one.chunk, scope)] for found in rankings]
        fused = _fuse(admitted)[:candidates]
        return list(await self.reranker.rerank(query, fused, top_k=k))[:k] if fused else []


async def embed_query(embedder: ports.Embedder, text: str) -> Vector:
    # The same test as isinstance(embedder, QueryEmbedder), which is slow for every question.
    if for_queries := getattr(embedder, "embed_query", None):
        return tuple(await for_queries(text))
    return (await embedder.embed([text]))[0]


def _passes(chunk: Chunk, scope: Scope) -> bool:
    return not scope.filters or scope.admits(Reference(chunk.document_id, "", chunk.metadata))


def _fuse(rankings: Sequence[Sequence[ScoredChunk]]) -> list[ScoredChunk]:
    """Average each ranking's scores, scaled from 0 to 1. This beats fusing by rank alone."""
    fused: dict[tuple[str, str], ScoredChunk] = {}
    for ranking in filter(None, rankings):
        low, high = min(one.score for one in ranking), max(one.score for one in ranking)
        for one in ranking:
            score = ((one.score - low) / (high - low) if high > low else 1) / len(rankings)
            key = (one.chunk.document_id, one.chunk.id)
            fused[key] = ScoredChunk(one.chunk, score + (fused[key].score if key in fused else 0))
    return sorted(fused.values(), key=lambda one: -one.score)
