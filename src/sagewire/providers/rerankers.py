"""Hosted rerankers: Cohere and Voyage. Both score a passage from 0 to 1, whatever its batch."""

from collections.abc import Sequence
from typing import Unpack

import msgspec

from sagewire.core.documents import ScoredChunk
from sagewire.providers.batching import Limits, in_batches, in_order, most_tokens
from sagewire.providers.embedders import voyage_endpoint
from sagewire.providers.endpoint import bearer, find_key, join
from sagewire.providers.hosted import Client, Settings


class _Score(msgspec.Struct):
    index: int
    relevance_score: float


class _Scores(msgspec.Struct):
    results: tuple[_Score, ...] = ()
    data: tuple[_Score, ...] = ()


_SCORES = msgspec.json.Decoder(_Scores)
# Both take 1,000 documents. The limit on tokens is Voyage's, which counts the query with each.
_LIMITS = Limits(texts=1000, tokens=600_000)


class _Reranker(Client):
    _model: str

    async def rerank(
        self, query: str, candidates: Sequence[ScoredChunk], *, top_k: int
    ) -> Sequence[ScoredChunk]:
        async def send(batch: Sequence[str]) -> list[float]:
            payload = {"model": self._model, "query": query, "documents": batch}
            reply = await self._transport.call(payload | self._extra_body, _SCORES)
            scores = [(one.index, one.relevance_score) for one in reply.results or reply.data]
            return in_order(len(batch), scores)

        chunks = [candidate.chunk for candidate in candidates]
        passages = [chunk.passage for chunk in chunks]
        scores = await in_batches(passages, send, _LIMITS, tokens_beside_each=most_tokens(query))
        return sorted(map(ScoredChunk, chunks, scores), key=lambda one: -one.score)[:top_k]


class CohereReranker(_Reranker):
    """With a base URL the key is optional, since vLLM and llama.cpp serve the same format."""

    def __init__(
        self,
        model: str,
        *,
        base_url: str | None = None,
        api_key: str | None = None,
        **settings: Unpack[Settings],
    ) -> None:
        key = find_key(api_key, ["CO_API_KEY", "COHERE_API_KEY"], required=not base_url)
        url = join(base_url or "https://api.cohere.com", "rerank", version="v2")
        super().__init__(f"cohere:{model}", bearer(url, key), **settings)
        self._model = model


class VoyageReranker(_Reranker):
    def __init__(
        self,
        model: str,
        *,
        base_url: str | None = None,
        api_key: str | None = None,
        **settings: Unpack[Settings],
    ) -> None:
        super().__init__(
            f"voyage:{model}", voyage_endpoint(base_url, "rerank", api_key), **settings
        )
        self._model = model
