"""Hosted embedders: OpenAI and the servers that imitate it, and Voyage."""

from collections.abc import Sequence
from typing import Unpack

import msgspec

from sagewire.core.documents import Vector
from sagewire.providers.batching import Limits, in_batches, in_order
from sagewire.providers.endpoint import Endpoint, bearer, find_key, join, openai_endpoint
from sagewire.providers.failures import Failure
from sagewire.providers.hosted import Client, Json, Settings


class _Embedding(msgspec.Struct):
    embedding: Vector
    # Servers that write JSON from protocol buffers leave a zero out.
    index: int = 0


class _Embeddings(msgspec.Struct):
    data: list[_Embedding]


_EMBEDDINGS = msgspec.json.Decoder(_Embeddings)


def voyage_endpoint(base_url: str | None, path: str, api_key: str | None) -> Endpoint:
    url = join(base_url or "https://api.voyageai.com", path, version="v1")
    return bearer(url, find_key(api_key, ["VOYAGE_API_KEY"]))


class _Embedder(Client):
    async def _embed(self, texts: Sequence[str], fields: Json, limits: Limits) -> list[Vector]:
        async def send(batch: Sequence[str]) -> list[Vector]:
            payload = fields | {"input": batch} | self._extra_body
            reply = await self._transport.call(payload, _EMBEDDINGS)
            return in_order(len(batch), [(one.index, one.embedding) for one in reply.data])

        vectors = await in_batches(texts, send, limits)
        if not all(vectors) or len(set(map(len, vectors))) > 1:
            raise Failure("invalid_reply", message="The service sent empty or uneven vectors.")
        return vectors


class OpenAIEmbedder(_Embedder):
    """`dimensions` shortens the vectors, and is part of the name that a store records."""

    def __init__(
        self,
        model: str,
        *,
        base_url: str | None = None,
        api_key: str | None = None,
        dimensions: int | None = None,
        name: str | None = None,
        **settings: Unpack[Settings],
    ) -> None:
        name = (name or f"openai:{model}") + (f"@{dimensions}" if dimensions else "")
        super().__init__(name, openai_endpoint(base_url, "embeddings", api_key), **settings)
        self._fields = {"model": model} | ({"dimensions": dimensions} if dimensions else {})

    async def embed(self, texts: Sequence[str]) -> Sequence[Vector]:
        return await self._embed(texts, self._fields, Limits(texts=2048, tokens=300_000))


class VoyageEmbedder(_Embedder):
    def __init__(
        self,
        model: str,
        *,
        base_url: str | None = None,
        api_key: str | None = None,
        **settings: Unpack[Settings],
    ) -> None:
        endpoint = voyage_endpoint(base_url, "embeddings", api_key)
        super().__init__(f"voyage:{model}", endpoint, **settings)
        self._model = model

    async def embed(self, texts: Sequence[str]) -> Sequence[Vector]:
        return await self._embed_as("document", texts)

    async def embed_query(self, text: str) -> Vector:
        return (await self._embed_as("query", [text]))[0]

    async def _embed_as(self, kind: str, texts: Sequence[str]) -> list[Vector]:
        # The lowest of the limits that Voyage's models have.
        limits = Limits(texts=1000, tokens=120_000)
        return await self._embed(texts, {"model": self._model, "input_type": kind}, limits)
